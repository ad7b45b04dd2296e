"""Routes for what a person can do about a finished call."""

from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from haanji.control.api.common import Plane, Who, json_response
from haanji.control.calls.operator import apply_action, offered_actions

router = APIRouter(prefix="/calls/{call_id:uuid}/actions", tags=["calls"])


class Edits(BaseModel):
    model_config = ConfigDict(extra="forbid")

    values: dict[str, str] = Field(default={}, description="Those of the offered values that should differ.")


@router.get("")
async def actions(plane: Plane, call_id: UUID) -> Response:
    """The operator actions that apply to a call, with the values that each would use."""
    return json_response({"actions": await offered_actions(plane, str(call_id))})


@router.post("/{name}")
async def apply(plane: Plane, who: Who, call_id: UUID, name: str, body: Edits | None = None) -> Response:
    """Carry an operator action out."""
    edits = body.values if body else {}
    return json_response(await apply_action(plane, str(call_id), name, edits, by=who.name))
