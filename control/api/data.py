"""Routes for deliveries, the do-not-call list, export and erasure."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Body, Query
from pydantic import AwareDatetime
from starlette.responses import Response, StreamingResponse

from haanji.control.api.common import Plane, Who, json_response
from haanji.control.calls import blocklist
from haanji.control.db.pool import to_json
from haanji.control.outbox import queue
from haanji.control.phones import parse_phone
from haanji.control.recordings.corpus import corpus
from haanji.control.recordings.erase import forget as forget_number

router = APIRouter(tags=["data"])
Phone = Annotated[str, Body(embed=True)]
"""In the body, so that numbers stay out of access logs."""


@router.get("/deliveries")
async def deliveries(plane: Plane, who: Who, before: int | None = None) -> Response:
    """Outside effects that failed, whether or not they are still being retried."""
    return json_response(
        {"deliveries": await queue.list_troubled(plane.store, before=before, tenant=who.tenant)}
    )


@router.post("/deliveries/retry")
async def retry_all(plane: Plane, who: Who) -> Response:
    return json_response({"retried": await queue.retry(plane.store, tenant=who.tenant)})


@router.post("/deliveries/{delivery_id}/retry")
async def retry(plane: Plane, delivery_id: int) -> Response:
    return json_response({"retried": await queue.retry(plane.store, delivery_id)})


@router.get("/do-not-call")
async def blocked(plane: Plane, offset: Annotated[int, Query(ge=0)] = 0) -> Response:
    return json_response({"numbers": await blocklist.list_blocked(plane.store, offset, 1000)})


@router.post("/do-not-call")
async def block(plane: Plane, phone: Phone) -> Response:
    number = parse_phone(phone, plane.dialer.default_country)[0]
    await blocklist.block(plane.store, number)
    return json_response({"phone": number})


@router.post("/do-not-call/remove")
async def unblock(plane: Plane, phone: Phone) -> Response:
    number = parse_phone(phone, plane.dialer.default_country)[0]
    await blocklist.unblock(plane.store, number)
    return json_response({"phone": number})


@router.post("/forget")
async def forget(plane: Plane, phone: Phone) -> Response:
    """Erase a number's calls, transcripts, recordings and profile rows. Its do-not-call entry stays."""
    forgotten = await forget_number(plane.store, parse_phone(phone, plane.dialer.default_country)[0])
    return json_response(
        {"calls": forgotten.calls, "recordings": len(forgotten.erasures), "still_in": forgotten.still_in}
    )


@router.get("/export")
async def export(
    plane: Plane, who: Who, profile: str | None = None, since: AwareDatetime | None = None
) -> Response:
    """Recorded attempts as JSON Lines."""

    async def lines() -> AsyncIterator[str]:
        async for item in corpus(plane.store, profile, since, who.tenant):
            yield to_json(item | {"audio": f"/attempts/{item['attempt_id']}/recording"}) + "\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson")
