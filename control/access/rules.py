"""What an access key may reach. A route that is not listed here is only for an owner of the whole server."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import asyncpg

from haanji.control.access.keys import Forbidden, Principal, Role
from haanji.control.control_plane import ControlPlane
from haanji.control.store import NotFound

# `authorise` limits a route with an id to the tenant. One that lists or adds must use `Principal.scope`.
FOR_TENANTS: dict[Role, tuple[str, ...]] = {
    "viewer": (
        "GET /approvals",
        "GET /attempts/{attempt_id}/recording",
        "GET /calls",
        "GET /calls/capabilities",
        "GET /calls/{call_id}",
        "GET /calls/{call_id}/audit",
        "GET /calls/{call_id}/live",
        "GET /campaigns",
        "GET /campaigns/{campaign_id}",
        "GET /campaigns/{campaign_id}/results.{suffix}",
        "GET /console/calls",
        "GET /console/overview",
        "GET /console/owner/{file}",
        "GET /console/queue",
        "GET /console/session",
        "GET /console/status",
        "GET /console/talk/{file}",
        "GET /deliveries",
        "GET /follow-ups",
        "GET /follow-ups.{suffix}",
        "GET /follow-ups/{follow_up_id}",
        "DELETE /console/session",
    ),
    "operator": (
        "GET /calls/{call_id}/actions",
        "POST /approvals/{approval_id}/approve",
        "POST /approvals/{approval_id}/reject",
        "POST /calls/dispatch",
        "POST /calls/{call_id}/actions/{name}",
        "POST /calls/{call_id}/cancel",
        "POST /campaigns",
        "POST /campaigns/{campaign_id}/{action}",
        "POST /deliveries/retry",
        "POST /deliveries/{delivery_id}/retry",
        "POST /follow-ups/{follow_up_id}",
        "SOCKET /calls/socket",
    ),
    "owner": ("GET /export", "GET /keys", "POST /keys", "DELETE /keys/{key_id}"),
}
WHOLE_SERVER: dict[Role, tuple[str, ...]] = {
    "viewer": (
        "GET /console/health",
        "GET /do-not-call",
        "GET /evals",
        "GET /evals/{run_id}",
        "GET /metrics",
        "GET /openapi.json",
        "GET /profiles/{name}/contract",
    ),
    "operator": ("POST /do-not-call",),
}

_OF_ITS_CALL = "select tenant from calls where id = (select call_id from {} where id = $1::text::{})"
_TENANT_OF = {
    "call_id": "select tenant from calls where id = $1::text::uuid",
    "campaign_id": "select tenant from campaigns where id = $1::text::uuid",
    "key_id": "select tenant from access_keys where id = $1::text::uuid",
    "attempt_id": _OF_ITS_CALL.format("attempts", "uuid"),
    "approval_id": _OF_ITS_CALL.format("audit", "uuid"),
    "delivery_id": _OF_ITS_CALL.format("outbox", "bigint"),
    "follow_up_id": _OF_ITS_CALL.format("follow_ups", "bigint"),
}


async def authorise(plane: ControlPlane, who: Principal, route: str, params: Mapping[str, Any]) -> None:
    """Raises unless `who` may use the route. Another tenant's record looks like one that does not exist."""
    tables = [FOR_TENANTS] if who.tenant else [FOR_TENANTS, WHOLE_SERVER]
    role = next((role for table in tables for role, routes in table.items() if route in routes), None)
    if who.tenant and role is None:
        raise Forbidden("a tenant's key cannot be used for this")
    if not who.has(role or "owner"):
        raise Forbidden(f"this needs the role {role or 'owner'}, and the key's is {who.role}")
    for name in params.keys() & _TENANT_OF.keys() if who.tenant else ():
        tenant, wanted = None, str(params[name])
        with suppress(asyncpg.DataError):
            tenant = await plane.store.pool.fetchval(_TENANT_OF[name], wanted)
        if tenant != who.tenant:
            raise NotFound(f"there is no {name.removesuffix('_id').replace('_', '-')} {wanted[:40]!r}")


def may_use(plane: ControlPlane, tenant: str | None, profile: str) -> bool:
    """A profile holds a client's prompts, knowledge and tools, so a tenant gets only those named for it."""
    return tenant is None or profile in plane.tenant(tenant).profiles


def check_profile(plane: ControlPlane, tenant: str | None, profile: str) -> None:
    if not may_use(plane, tenant, profile):
        raise Forbidden(f"this key may not use {profile[:60]!r}: it is not in tenants.{tenant}.profiles")
