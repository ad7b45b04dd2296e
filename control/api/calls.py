"""Routes for placing, reading and ending calls."""

import hashlib
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Header, Query
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field
from starlette.responses import FileResponse, Response
from starlette.types import Receive, Scope, Send

from haanji.control.access.rules import check_profile
from haanji.control.api.common import Plane, Who, json_response
from haanji.control.calls.closing import call_off
from haanji.control.calls.records import get_call, list_calls
from haanji.control.ids import new_id
from haanji.control.phones import parse_phone
from haanji.control.store import NotFound
from haanji.pipeline.hooks import CallRequest

router = APIRouter(tags=["calls"])
_AUDIO_TYPES = {".opus": "audio/ogg", ".ogg": "audio/ogg", ".flac": "audio/flac", ".wav": "audio/wav"}


class Dispatch(BaseModel):
    model_config = ConfigDict(extra="forbid")

    profile: str
    phone: str
    lang: str | None = Field(
        default=None, description="The default is the profile's first that can be served."
    )
    payload: dict[str, Any] = {}
    tenant: str | None = Field(default=None, description="Whose call it is. A tenant's key implies it.")
    reference: str | None = Field(default=None, description="Your own id for what the call is about.")
    zone: str | None = Field(default=None, description="The callee's time zone, if not that of the number.")
    not_before: AwareDatetime | None = None
    not_after: AwareDatetime | None = None


@router.post("/calls/dispatch", status_code=202)
async def dispatch(
    plane: Plane, who: Who, body: Dispatch, idempotency_key: Annotated[str | None, Header()] = None
) -> Response:
    """Queue a call. Repeating a request with its `Idempotency-Key` gives the first call."""
    fields: dict[str, Any] = dict(body) | {"tenant": who.scope(body.tenant)}
    profile = fields.pop("profile")
    check_profile(plane, who.tenant, profile)
    if who.tenant and idempotency_key:  # Two tenants may well choose the same key.
        idempotency_key = hashlib.sha256(f"{who.tenant}\n{idempotency_key}".encode()).hexdigest()
    request = CallRequest(**fields, key=idempotency_key or None)
    call = await plane.dispatcher.dispatch(profile, request, same_request=True)
    return json_response(await get_call(plane.store, call.id), 202)


class Filters(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A misspelt filter would give every call.

    limit: int = Field(default=50, ge=1, le=200)
    before: UUID | None = Field(default=None, description="`next` from the page before.")
    profile: str | None = None
    status: Literal["queued", "active", "done", "cancelled", "dry_run"] | None = None
    outcome: str | None = None
    tenant: str | None = None
    reference: str | None = None
    phone: str | None = None
    campaign_id: UUID | None = None


@router.get("/calls")
async def calls(plane: Plane, who: Who, filters: Annotated[Filters, Query()]) -> Response:
    """Calls, newest first."""
    limit, filters.tenant = filters.limit, who.scope(filters.tenant)
    phone = parse_phone(filters.phone, plane.dialer.default_country)[0] if filters.phone else None
    wanted: dict[str, Any] = filters.model_dump(mode="json") | {"limit": limit + 1, "phone": phone}
    page = await list_calls(plane.store, **wanted)
    return json_response({"calls": page[:limit], "next": page[limit - 1]["id"] if page[limit:] else None})


@router.get("/calls/{call_id:uuid}")
async def call(plane: Plane, call_id: UUID) -> Response:
    """One call, with its events, line reports and deliveries."""
    return json_response(await get_call(plane.store, str(call_id)))


@router.post("/calls/{call_id:uuid}/cancel", status_code=202)
async def cancel(plane: Plane, call_id: UUID, only_queued: bool = False) -> Response:
    """Take a call off the queue, or hang it up. With `only_queued`, one that was dialled gives 409."""
    await (call_off(plane.store, str(call_id)) if only_queued else plane.dispatcher.cancel(str(call_id)))
    return json_response(await get_call(plane.store, str(call_id)), 202)


@router.get("/attempts/{attempt_id:uuid}/recording")
async def recording(plane: Plane, attempt_id: UUID) -> Response:
    """An attempt's audio. Range requests work."""
    name = await plane.store.pool.fetchval("select recording from attempts where id = $1", attempt_id)
    if name is None:
        raise NotFound("that attempt has no recording")
    copy = plane.recordings.scratch / f"{new_id()}{Path(name).suffix}"
    await plane.recordings.copy_to(name, copy)  # An upload may remove the original at any moment.
    return _Download(copy, media_type=_AUDIO_TYPES.get(copy.suffix))


class _Download(FileResponse):
    """Sends a temporary file, and deletes it however the request ends."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            Path(self.path).unlink()
