"""Every queued call in the order that it falls due, with what it is waiting for now."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

import asyncpg

from haanji.control.calls.records import planned
from haanji.control.console.search import PAGE, ROWS
from haanji.control.control_plane import ControlPlane
from haanji.control.dialer.faults import CANNOT_DIAL
from haanji.control.dialer.queue import IN_USE_BY_TENANT, LANES, USAGE
from haanji.control.dialer.rules import FACTS, Close, objection
from haanji.control.routing import RoutingTable
from haanji.pipeline.errors import HaanjiError
from haanji.telephony.events import EndReason

_NO_ID = UUID(int=0)
_CAUSES = {
    "paused": "Its campaign is paused",
    "callback": "The customer asked to be rung back",
    "scheduled": "It is set for later",
    "quiet_hours": "It is quiet hours for the customer",
    "daily_cap": "The number has been rung enough for one day",
    "on_another_call": "The number is on another call",
    "no_route": "No trunk serves this number",
    "routes_failed": "Every route failed",
    "tenant_full": "Its client is using all of its lines",
    "route_resting": "The carrier asked us to wait",
    "no_free_line": "Every line is in use",
    "next": "It is due, and waits for a worker to take it",
}
_ENDINGS = {
    "do_not_call": "the number is on the do-not-call list",
    "expired": "its time has passed",
    "country_not_allowed": "its country may not be rung",
    "always_quiet_hours": "it is always quiet hours somewhere in its country",
}

# Only lanes are indexed by time, which keeps imports fast. So each lane gives a page, and the first ones win.
_PAGE = f"""
{LANES}
select id from lanes, lateral (
    select id, due_at from calls
    where status = 'queued' and lane = lanes.lane and ($1::text is null or tenant = $1)
      and due_at >= $2 and (due_at, id) > ($2, $3) order by due_at, id limit {PAGE + 1}) c
where $1 is null or campaign_id is null or $1 = (select tenant from campaigns where id = campaign_id)
order by due_at, id limit {PAGE + 1}"""

_STATE = f"""
select c.*, (select state from campaigns where id = c.campaign_id) as campaign, {FACTS}
from calls c where id = any($2) and status = 'queued' and ($3::text is null or tenant = $3)
order by due_at, id"""


async def waiting_calls(
    plane: ControlPlane, routing: RoutingTable, tenant: str | None, after: str | None, call_id: UUID | None
) -> dict[str, Any]:
    """A page of the queue, or just one call. `after` is the `next` of the page before."""
    async with planned(plane.store) as connection:
        ids = (
            [call_id]
            if call_id
            else [row[0] for row in await connection.fetch(_PAGE, tenant, *_place(after))]
        )
        calls = await connection.fetch(_STATE, plane.dialer.daily_cap, ids, tenant)
        rows = await connection.fetchval(ROWS, [call["id"] for call in calls[:PAGE]])
        usage = {row["name"]: row for row in await connection.fetch(USAGE, list(routing.entries), _NO_ID, {})}
        in_use = await connection.fetchval(IN_USE_BY_TENANT)
    states = {call["id"]: call for call in calls}
    for row in rows:
        call = states[row["id"]]
        cause, text, until = _cause(plane, call) or (_line(plane, routing, call, usage, in_use), None, None)
        row["waiting"] = {"cause": cause, "text": text or _CAUSES[cause], "until": until}
    last = calls[PAGE - 1] if calls[PAGE:] else None
    return {"calls": rows, "next": last and f"{last['due_at'].isoformat()},{last['id']}"}


def _place(after: str | None) -> tuple[datetime, UUID]:
    due_at, _, call_id = (after or f"2000-01-01T00:00Z,{_NO_ID}").partition(",")
    try:
        return datetime.fromisoformat(due_at), UUID(call_id)
    except ValueError:
        raise HaanjiError("after: pass the `next` of the page before") from None


def _cause(plane: ControlPlane, call: asyncpg.Record) -> tuple[str, str | None, datetime | None] | None:
    """What holds the call back other than the lines: a cause, its own text if it has one, and until when."""
    reason, due_at, objected = call["reason"] or "", call["due_at"], objection(call, plane.dialer)
    if isinstance(objected, Close):
        return "ending", f"It will not be dialled: {_ENDINGS.get(objected.reason, objected.reason)}", None
    if call["campaign"] == "paused":
        return "paused", None, None
    if reason.startswith(CANNOT_DIAL):
        return "fault", f"It {reason}", None
    if due_at <= call["now"]:
        return (objected.reason, None, objected.until) if objected else None
    until = plane.dialer.may_ring_at(call["phone"], call["zone"], due_at)
    if reason == "no_route":  # It is looked at every few seconds, which is no promise of a dial.
        return reason, None, None
    if reason in _CAUSES:
        return reason, None, until
    if reason in tuple(EndReason):
        return "retry", f"It will be tried again after: {reason.replace('_', ' ')}", until
    if reason:
        return "postponed", f"It was put off: {reason}", until
    return "callback" if call["parent_id"] else "scheduled", None, until


def _line(
    plane: ControlPlane,
    routing: RoutingTable,
    call: asyncpg.Record,
    usage: Mapping[str, asyncpg.Record],
    in_use: Mapping[str, int],
) -> str:
    share = plane.tenant(call["tenant"]).max_calls
    if share and in_use.get(call["tenant"], 0) >= share:
        return "tenant_full"
    wanted = next((each.spec.routes for each in plane.catalog.working() if each.name == call["profile"]), [])
    if not (routes := routing.routes_for(wanted, call["phone"])):
        return "no_route"
    if not (awake := [name for name in routes if not usage[name]["resting"]]):
        return "route_resting"
    limits = {name: routing.entries[name].limits for name in awake}
    usable = [name for place, name in enumerate(awake) if not (place and limits[name].last_resort)]
    return "next" if any(usage[name]["calls"] < limits[name].max_calls for name in usable) else "no_free_line"
