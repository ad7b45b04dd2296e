"""What needs the owner's attention, and how trunks, providers and storage are doing."""

import asyncio
import shutil
from collections.abc import Sequence
from typing import Any

from haanji.control.calls.records import planned
from haanji.control.control_plane import ControlPlane
from haanji.control.outbox.queue import TROUBLED, UPLOAD
from haanji.control.routing import RoutingTable

MOST_COUNTED = 10_000
_RECENT = 500


def _count(rows: str) -> str:
    return f"(select count(*) from (select from {rows} limit {MOST_COUNTED}) counted)"


_OWN = "($1::text is null or tenant = $1)"
_HELD = "approvals a join audit using (id) join calls c on c.id = call_id"
_STATUS = f"""
select {_count(f"calls where status = 'active' and {_OWN} order by id")} as active,
       {_count(f"calls where status = 'queued' and {_OWN} order by case when $1 is null then lane end")}
           as queued,
       {_count(f"follow_ups where status = 'open' and {_OWN}")} as follow_ups,
       {_count(f"follow_ups where status = 'open' and kind = 'escalation' and {_OWN}")} as escalations,
       {_count(f"{_HELD} where a.status = 'pending' and {_OWN}")} as approvals,
       {_count(f"outbox where {TROUBLED}")} as deliveries"""

_LATELY = f"""
(select * from attempts where started_at > moment() - interval '1 hour'
 order by started_at desc limit {_RECENT})"""

_ROUTES = f"""
select name, (select count(*) from attempts where route = wanted.name and end_reason is null) as calls,
       (select rest_until > moment() from routes where routes.name = wanted.name) as resting,
       count(a.id) as attempts, count(*) filter (where fault) as faults,
       (array_agg(concat_ws(': ', end_reason, nullif(detail, '')) order by started_at desc)
        filter (where fault))[1] as last_fault
from unnest($1::text[]) wanted (name)
left join (select *, end_reason in ('congestion', 'media_timeout', 'failed', 'lost') as fault
           from {_LATELY} lately) a on route = name
group by name order by name"""

_PROVIDER_FAULTS = f"""
select name, count(*) as faults, (array_agg(reason order by started_at desc))[1] as last_fault from (
    select coalesce(data ->> 'provider', 'language model') as name, started_at,
           coalesce(data ->> 'reason', data ->> 'detail') as reason
    from {_LATELY} a, lateral (
        select data from events where attempt_id = a.id and kind in ('failover', 'model_failed') offset 0) e
    union all
    select 'speech', started_at, detail from {_LATELY} a where end_reason = 'provider_failed') faults
group by name"""

_STORAGE = f"""
select pg_database_size(current_database()) as database_bytes,
       {_count(f"outbox where error is not null and status <> 'delivered' and kind = '{UPLOAD}'")}
           as failed_uploads"""


async def status(plane: ControlPlane, tenant: str | None = None) -> dict[str, Any]:
    async with planned(plane.store) as connection:
        counts = await connection.fetchrow(_STATUS, tenant)
    return dict(counts) | {
        "most_counted": MOST_COUNTED,
        "mode": plane.dialer.mode,
        "quiet_hours": plane.dialer.quiet_hours,
        "test_numbers": len(plane.dialer.test_numbers),
    }


async def health(
    plane: ControlPlane, routing: RoutingTable, providers: Sequence[str], *, probes: bool
) -> dict[str, Any]:
    """Faults are those of the last hour's calls, on every worker. No provider is contacted.

    Only a process that takes calls `probes` its trunks. Elsewhere a route's `up` is null.
    """
    store, recordings = plane.store, plane.recordings.settings
    routes = [dict(row) for row in await store.pool.fetch(_ROUTES, list(routing.entries))]
    for route in routes:
        entry = routing.entries[route["name"]]
        route.update(up=entry.route.healthy if probes else None, max_calls=entry.limits.max_calls)
    faults = {row["name"]: dict(row) for row in await store.pool.fetch(_PROVIDER_FAULTS)}
    unharmed = {name: {"name": name, "faults": 0, "last_fault": None} for name in providers}
    disk = await asyncio.to_thread(shutil.disk_usage, store.data_dir)
    storage = dict(await store.pool.fetchrow(_STORAGE)) | {
        "spooling": store.journal.behind,
        "disk_free_bytes": disk.free,
        "recordings": (recordings.url or "local").partition(":")[0] if recordings.enabled else None,
    }
    return {"routes": routes, "providers": list((unharmed | faults).values()), "storage": storage}
