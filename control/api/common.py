"""What the routers share."""

from typing import Annotated, Any

from fastapi import Depends
from starlette.requests import HTTPConnection
from starlette.responses import Response, StreamingResponse

from haanji.control.access.keys import Principal
from haanji.control.campaigns.formats import FORMATS, Rows
from haanji.control.control_plane import ControlPlane
from haanji.control.db.pool import to_json


async def _plane(connection: HTTPConnection) -> ControlPlane:
    plane: ControlPlane = connection.app.state.plane
    return plane


async def _who(connection: HTTPConnection) -> Principal:
    who: Principal = connection.user
    return who


Plane = Annotated[ControlPlane, Depends(_plane)]
Who = Annotated[Principal, Depends(_who)]
"""Whoever the guard let in."""


def spreadsheet(rows: Rows, name: str, suffix: str) -> Response:
    write, media_type = FORMATS[suffix]
    headers = {"Content-Disposition": f'attachment; filename="{name}.{suffix}"'}
    return StreamingResponse(write(rows), headers=headers, media_type=media_type)


def json_response(value: Any, status: int = 200) -> Response:
    """Skips FastAPI's own encoder, which would hold the event loop for milliseconds on a page of calls."""
    return Response(to_json(value), status, media_type="application/json")
