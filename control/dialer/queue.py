"""Takes calls off the queue, safely among any number of workers."""

import asyncio
import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import asyncpg

from haanji.control.calls.attempts import LEASE
from haanji.control.calls.closing import close_call
from haanji.control.calls.retry import wait_after_all_routes_failed
from haanji.control.db.signals import CHANNEL
from haanji.control.dialer.claim import RouteLimits, RoutesFor
from haanji.control.dialer.faults import DialFaults
from haanji.control.dialer.held import HeldChannels
from haanji.control.dialer.rules import FACTS, Close, Wait, objection
from haanji.control.ids import new_id
from haanji.control.settings import DialerSettings, TenantSettings
from haanji.control.store import Store
from haanji.telephony.carrier.refusals import PERMANENT_REFUSAL
from haanji.telephony.events import EndReason

_HEADS = 8
_NO_ROUTE_WAIT = timedelta(seconds=5)
_PACE_MARGIN = 1.05  # The carrier's clock sees our dials with some jitter.

# Claims take turns under one lock. It has a statement of its own, so that the counts read after it are
# current. A stalled worker loses the lock, and a claim needs no flush because the dial's commit makes one.
_TAKE_TURN = """
set local idle_in_transaction_session_timeout = '5s'; set local synchronous_commit = off;
select pg_advisory_xact_lock(20338128735652098)"""

USAGE = """
select wanted.name, open.undialled,
       open.calls + coalesce(($3::jsonb -> wanted.name)::integer, 0) + (
           select coalesce(sum((channels -> wanted.name)::integer), 0) from held_channels
           where worker <> $2 and lease_until > moment()) as calls,
       (select rest_until > moment() from routes where name = wanted.name) as resting
from unnest($1::text[]) wanted(name), lateral (
    select count(*) as calls, count(*) filter (where started_at is null) as undialled
    from attempts where route = wanted.name and end_reason is null) open"""

IN_USE_BY_TENANT = """
select coalesce(jsonb_object_agg(tenant, n), '{}') from (
    select tenant, count(*) as n from (
        select (select tenant from calls where id = call_id and not trial)
        from attempts where end_reason is null offset 0) open
    where tenant is not null group by 1) counted"""

LANES = """
with recursive lanes as (
    (select lane, campaign_id from calls where status = 'queued' order by lane, due_at limit 1)
    union all
    select next.* from lanes, lateral (
        select lane, campaign_id from calls where status = 'queued' and lane > lanes.lane
        order by lane, due_at limit 1) next)"""
"""Each lane that has a queued call, found by skipping through the index."""

# $3 names the tenants that have used up their share. Of the rest, the one with the fewest lines goes first.
_NEXT = f"""
{LANES}
select c.*, {FACTS},
       array(select route from attempts where call_id = c.id and report ? '{PERMANENT_REFUSAL}') as refused_by
from lanes, lateral (
    select id, profile, lang, tenant, reference, phone, zone, failed_routes, due_at, expires_at, parent_id
    from calls where status = 'queued' and lane = lanes.lane and due_at <= moment()
      and profile || '/' || lang <> all($2::text[]) and coalesce(tenant, '') <> all($3::text[])
    order by due_at limit {_HEADS}) c
where lanes.campaign_id is null or (
    select state = 'running' and coalesce(tenant, '') <> all($3) from campaigns where id = lanes.campaign_id)
order by c.parent_id is null, lanes.campaign_id is not null, coalesce(($4::jsonb ->> c.tenant)::integer, 0),
    c.due_at"""

_CLAIM = f"""
with call as (
    update calls set status = 'active', reason = null
    where id = $1 and status = 'queued' and outcome is null returning id, phone)
insert into attempts (id, call_id, phone, route, dialled, lease_until)
select $2, id, phone, $3, true, moment() + {LEASE} from call returning true"""

_POSTPONE = """
update calls set due_at = $2, reason = $3, failed_routes = '{}'
where id = $1 and status = 'queued'"""

_RECHECK = f"""
select c.*, a.hangup_requested, (select state from campaigns where id = c.campaign_id) as campaign, {FACTS}
from attempts a join calls c on c.id = a.call_id where a.id = $2 and a.started_at is null"""

# The rules were checked at $4. After a stall or a jump of the clock they have to be checked again.
_DIAL = f"""
with turn as (
    insert into routes (name, last_dial_at) values ($2, clock_timestamp())
    on conflict (name) do update set last_dial_at = clock_timestamp()
    where abs(extract(epoch from clock_timestamp() - routes.last_dial_at)) >= $3::float returning 1),
started as (
    update attempts set started_at = moment(), lease_until = moment() + {LEASE}
    where id = $1 and started_at is null and exists (select from turn)
      and moment() between $4 and $4::timestamptz + interval '5 s'
    returning started_at, pg_notify('{CHANNEL}', call_id::text))
select (select started_at from started),
       (select $3 - extract(epoch from clock_timestamp() - last_dial_at) from routes where name = $2)"""


@dataclass(frozen=True, slots=True)
class Taken:
    call_id: str
    attempt_id: str
    profile: str
    route: str


@dataclass(frozen=True, slots=True)
class ReadyToDial:
    """The attempt has started, and must be dialled at once."""

    call: asyncpg.Record
    started_at: datetime


class DialQueue:
    def __init__(
        self,
        store: Store,
        settings: DialerSettings,
        limits: Mapping[str, RouteLimits],
        routes_for: RoutesFor,
        held: HeldChannels,
        faults: DialFaults,
        tenants: Mapping[str, TenantSettings],
    ) -> None:
        self._shares = {name: each.max_calls for name, each in tenants.items() if each.max_calls}
        self._store = store
        self._settings = settings
        self._limits = limits
        self._routes_for = routes_for
        self._held = held
        self._faults = faults

    async def claim(self) -> Taken | bool:
        """The next call. Otherwise True if some were set aside, so that there may be more behind them."""
        async with self._store.transaction() as connection:
            await connection.execute(_TAKE_TURN)
            await self._faults.refresh(connection)
            rows = await connection.fetch(USAGE, list(self._limits), self._held.worker, self._held.now())
            usage = {row["name"]: row for row in rows}
            if usage and all(row["calls"] >= self._limits[name].max_calls for name, row in usage.items()):
                return False
            moved = False
            in_use = await connection.fetchval(IN_USE_BY_TENANT)
            full = [name for name, calls in in_use.items() if calls >= self._shares.get(name, math.inf)]
            heads = await connection.fetch(
                _NEXT, self._settings.daily_cap, self._faults.skipped(), full, in_use
            )
            for call in heads:
                objected = objection(call, self._settings)
                if not objected and self._faults.holds(call["profile"], call["lang"]):
                    return True
                verdict = objected or await self._route(connection, call, usage)
                if isinstance(verdict, str):
                    attempt_id = new_id()
                    if await connection.fetchval(_CLAIM, call["id"], attempt_id, verdict):
                        return Taken(call["id"], attempt_id, call["profile"], verdict)
                elif verdict:
                    await _set_aside(connection, call["id"], verdict)
                    moved = moved or verdict.reason != "no_route"
            return moved

    async def _route(
        self, connection: asyncpg.Connection, call: asyncpg.Record, usage: dict[str, asyncpg.Record]
    ) -> str | Close | Wait | None:
        """None leaves the call where it is, until its route has room."""
        routes = self._routes_for(call["profile"], call["phone"], call["refused_by"])
        if call["refused_by"] and not routes:
            return Close("done", EndReason.FAILED)
        usable = [name for name in routes if name in usage]
        if not usable:
            return Wait(call["now"] + _NO_ROUTE_WAIT, "no_route")
        untried = [name for name in usable if name not in call["failed_routes"]]
        if not untried:
            query = "select count(*) from attempts where call_id = $1 and not rung"
            rounds = math.ceil(await connection.fetchval(query, call["id"]) / len(usable))
            return Wait(
                call["now"] + timedelta(seconds=wait_after_all_routes_failed(rounds)), "routes_failed"
            )
        for place, name in enumerate(name for name in untried if not usage[name]["resting"]):
            limits, used = self._limits[name], usage[name]
            if used["calls"] < limits.max_calls and not (place and limits.last_resort):
                return name if used["undialled"] < 2 * math.ceil(limits.calls_per_second) else None
        return None

    async def wait_to_dial(self, taken: Taken) -> ReadyToDial | None:
        """Wait for the route's next free moment and check once more. None: release the claim."""
        spacing_s = _PACE_MARGIN / self._limits[taken.route].calls_per_second
        while True:
            async with self._store.pool.acquire() as connection:
                call = await connection.fetchrow(_RECHECK, self._settings.daily_cap, taken.attempt_id)
                if not call or call["outcome"] or call["hangup_requested"]:
                    return None
                if call["campaign"] not in (None, "running") or objection(call, self._settings):
                    return None  # The next claim reaches the same verdict, and acts on it.
                started_at, wait_s = await connection.fetchrow(
                    _DIAL, taken.attempt_id, taken.route, spacing_s, call["now"]
                )
            if started_at:
                return ReadyToDial(call, started_at)
            await asyncio.sleep(min(max(wait_s or 0, 0.001), spacing_s))


async def _set_aside(connection: asyncpg.Connection, call_id: str, verdict: Close | Wait) -> None:
    if isinstance(verdict, Wait):
        await connection.execute(_POSTPONE, call_id, verdict.until, verdict.reason)
    elif await connection.fetchval(
        "select status = 'queued' from calls where id = $1 for no key update", call_id
    ):
        await close_call(connection, call_id, verdict.status, verdict.reason)
