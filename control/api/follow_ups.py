"""Routes for what needs a person."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from haanji.control.api.common import Plane, Who, json_response, spreadsheet
from haanji.control.calls import follow_ups
from haanji.control.calls.follow_ups import Filters, Status
from haanji.control.phones import zones_of

router = APIRouter(prefix="/follow-ups", tags=["follow-ups"])
Id = Annotated[int, Path(ge=0, lt=2**63)]


class Change(BaseModel):
    model_config = ConfigDict(extra="forbid")

    status: Status | None = None
    note: str | None = Field(default=None, max_length=2000)


@router.get("")
async def page(plane: Plane, who: Who, filters: Annotated[Filters, Query()]) -> Response:
    """Hand-overs, corrections, escalations, unanswered questions and bad numbers, newest first."""
    filters.tenant = who.scope(filters.tenant)
    found, before = await follow_ups.list_follow_ups(plane.store, filters)
    return json_response({"follow_ups": found, "next": before})


@router.get(".{suffix}")
async def export(
    plane: Plane, who: Who, suffix: Literal["csv", "xlsx"], filters: Annotated[Filters, Query()]
) -> Response:
    """Every follow-up that the filters match, as a spreadsheet."""
    filters.tenant = who.scope(filters.tenant)
    zone = zones_of("", None, plane.dialer.default_country)[0]
    return spreadsheet(follow_ups.follow_up_rows(plane.store, filters, zone), "follow-ups", suffix)


@router.get("/{follow_up_id}")
async def one(plane: Plane, follow_up_id: Id) -> Response:
    return json_response(await follow_ups.get_follow_up(plane.store, follow_up_id))


@router.post("/{follow_up_id}")
async def change(plane: Plane, who: Who, follow_up_id: Id, body: Change) -> Response:
    """Mark it done, open it again, or change its note. The key's name is recorded."""
    changed = await follow_ups.change_follow_up(plane.store, follow_up_id, by=who.name, **dict(body))
    return json_response(changed)
