"""Routes for access keys. A tenant's owner manages that tenant's keys only."""

from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from haanji.control.access.keys import Role, add_key, list_keys, revoke_key
from haanji.control.api.common import Plane, Who, json_response

router = APIRouter(prefix="/keys", tags=["access keys"])


class NewKey(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(description="Recorded on whatever is done with the key.")
    role: Role
    tenant: str | None = Field(default=None, description="Without it, the key sees every tenant.")


@router.get("")
async def keys(plane: Plane, who: Who) -> Response:
    return json_response({"keys": await list_keys(plane.store, who.tenant)})


@router.post("", status_code=201)
async def add(plane: Plane, who: Who, body: NewKey) -> Response:
    """Make a key. Only this answer has the key itself."""
    return json_response(await add_key(plane.store, body.name, body.role, who.scope(body.tenant)), 201)


@router.delete("/{key_id:uuid}")
async def revoke(plane: Plane, key_id: UUID) -> Response:
    return json_response(await revoke_key(plane.store, str(key_id)))
