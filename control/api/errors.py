"""Every error is `{"detail": "what went wrong"}` with a fitting status."""

import logging

import asyncpg
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import Response

from haanji.control.access.keys import Forbidden
from haanji.control.api.common import json_response
from haanji.control.db.pool import OUTAGE
from haanji.control.outbox.worker import describe
from haanji.control.store import Conflict, NotFound
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import Rejected

logger = logging.getLogger(__name__)


def explain_errors(app: FastAPI) -> None:
    for kind in (
        HaanjiError,
        HTTPException,
        RequestValidationError,
        ClientDisconnect,
        asyncpg.DataError,
        *OUTAGE,
    ):
        app.add_exception_handler(kind, explain)


async def explain(request: HTTPConnection, error: Exception) -> Response:
    headers = None
    match error:
        case HTTPException():
            status, message, headers = error.status_code, error.detail, error.headers
        case RequestValidationError():
            status, message = 422, "; ".join(map(_problem, error.errors()[:10]))
        case Rejected():
            status, message = error.status, str(error)
        case HaanjiError():
            status, message = {Forbidden: 403, NotFound: 404, Conflict: 409}.get(type(error), 422), str(error)
        case asyncpg.DataError() | ValueError():
            status, message = 422, "the request has a value that cannot be stored, such as a NUL character"
        case ClientDisconnect():
            status, message = 400, "the request was cut short"
        case _:
            logger.warning("%s failed: %s", request.url.path, describe(error))
            status, message, headers = 503, "storage is unavailable: try again", {"Retry-After": "5"}
    response = json_response({"detail": message}, status)
    response.headers.update(headers or {})
    return response


def _problem(problem: dict[str, object]) -> str:
    place = problem["loc"]
    assert isinstance(place, tuple)
    if problem["type"] == "json_invalid" or place == ("body",):
        return "the body must be a JSON object, sent with Content-Type: application/json"
    return f"{'.'.join(str(part)[:60] for part in place[1:])}: {problem['msg']}"
