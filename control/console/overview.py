"""Outcomes, answer rate, reply gaps and cost over time, from the running totals."""

import asyncio
from typing import Any, Literal
from zoneinfo import ZoneInfo

from haanji.control.calls.records import planned
from haanji.control.console.settings import Prices
from haanji.control.console.versions import FOLD_VERSIONS, VERSIONS
from haanji.control.db.pool import surviving
from haanji.control.store import Store

Period = Literal["24h", "7d", "30d", "90d"]
_FOLD_EVERY_S = 60
_BATCH = 20_000
_MOST_TENANTS = 200

_FOLD = f"""
with moved as (
    delete from tally_log where ctid = any(array(select ctid from tally_log limit {_BATCH})) returning *),
added as (
    insert into tallies
    select span, whose, date_trunc(span, at, $1), which, kind, label, sum(n)
    from moved, unnest('{{hour,day}}'::text[]) span, unnest(array['', tenant]) whose,
         unnest(array['', profile]) which
    where whose is not null and (span = 'day' or at > moment() - interval '2 days') and kind <> 'reading'
    group by 1, 2, 3, 4, 5, 6
    on conflict (span, tenant, profile, start, kind, label) do update set n = tallies.n + excluded.n),
by_version as ({FOLD_VERSIONS})
select count(*) from moved"""

_FIGURES = """
coalesce(sum(n) filter (where kind = 'outcome'), 0) as calls,
coalesce(sum(n) filter (where kind = 'outcome' and label <> ''), 0) as settled,
coalesce(sum(n) filter (where kind = 'ring'), 0) as rung,
coalesce(sum(n) filter (where kind = 'ring' and label = 'answered'), 0) as answered,
coalesce(sum(n) filter (where kind = 'minutes'), 0) as minutes,
sum(n * coalesce(($6::jsonb ->> label)::float, $7::float)) filter (where kind = 'minutes') as cost"""

# Places count the period's hours or days from 1. Place 0 is the whole period.
_OVERVIEW = f"""
with period as materialized (
    select array_agg((date_trunc($1, moment() at time zone $3) - back * ('1 ' || $1)::interval)
                     at time zone $3 order by back desc) as starts
    from generate_series(0, $2::integer - 1) back),
chosen as not materialized (
    select * from tallies where span = $1 and start >= (select starts[1] from period)),
merged as (
    select width_bucket(start, (select starts from period)) as place, kind, label, n::float
    from chosen where tenant = $5 and profile = $4),
summed as (
    select place, kind, label, sum(n) as n from merged group by 1, 2, 3
    union all select 0, kind, label, sum(n) from merged group by 2, 3),
gaps as (
    select place, min(ms) filter (where share >= 0.5) as p50, min(ms) filter (where share >= 0.95) as p95,
           min(ms) filter (where share >= 0.99) as p99
    from (select place, label::integer as ms,
                 sum(n) over (partition by place order by label::integer) / sum(n) over (partition by place)
                 as share
          from summed where kind = 'gap') shares group by place),
points as (
    select *, (select starts from period)[place] as start from generate_series(0, $2::integer) place
    left join (
        select place, {_FIGURES},
               jsonb_object_agg(label, n) filter (where kind = 'outcome' and n > 0) as outcomes,
               jsonb_object_agg(label, n) filter (where kind = 'reason' and n > 0) as reasons
        from summed where kind <> 'gap' group by place) figures using (place)
    left join gaps using (place))
select jsonb_build_object(
    'total', (select to_jsonb(points) - 'place' - 'start' from points where place = 0),
    'series', (select jsonb_agg(to_jsonb(points) - 'place' order by place) from points where place > 0),
    'profiles', (select coalesce(jsonb_agg(rows order by calls desc, name), '[]') from (
        select profile as name, {_FIGURES} from (
            select profile, kind, label, sum(n::float) as n from chosen
            where tenant = $5 and profile <> '' and $4 in ('', profile) and kind <> 'gap'
            group by 1, 2, 3) sums
        group by 1) rows),
    'tenants', (select coalesce(jsonb_agg(rows order by calls desc, name), '[]') from (
        select tenant as name, {_FIGURES} from (
            select tenant, kind, label, sum(n::float) as n from chosen
            where profile = $4 and tenant <> '' and ($5 = '' or tenant = $5) and kind <> 'gap'
            group by 1, 2, 3) sums
        group by 1 order by calls desc limit {_MOST_TENANTS}) rows))"""


class Overview:
    def __init__(self, store: Store, zone: ZoneInfo, prices: Prices) -> None:
        self._store, self._zone, self._prices = store, zone.key, prices

    async def read(self, period: Period, profile: str, tenant: str) -> dict[str, Any]:
        await self.fold()
        span, prices = "hour" if period.endswith("h") else "day", self._prices
        async with planned(self._store) as connection:
            await connection.execute("set local work_mem = '16MB'")
            figures: dict[str, Any] = await connection.fetchval(
                _OVERVIEW,
                span,
                int(period[:-1]),
                self._zone,
                profile,
                tenant,
                prices.routes,
                prices.per_minute,
            )
            figures["versions"] = await connection.fetchval(
                VERSIONS, tenant, profile, figures["series"][0]["start"]
            )
        priced = prices.per_minute is not None or bool(prices.routes)
        return figures | {"span": span, "zone": self._zone, "currency": prices.currency if priced else None}

    async def fold(self) -> bool:
        """Move a batch of the log into the totals, unless another process is. True if there may be more."""
        async with self._store.transaction() as connection:
            await connection.execute("set local synchronous_commit = off; set local jit = off")
            if not await connection.fetchval("select pg_try_advisory_xact_lock(hashtext('tallies'))"):
                return False
            return bool(await connection.fetchval(_FOLD, self._zone) == _BATCH)

    async def keep_folding(self) -> None:
        while True:
            await asyncio.sleep(_FOLD_EVERY_S)
            with surviving("add up the overview"):
                while await self.fold():
                    pass
                await self._store.pool.execute(
                    "delete from tallies where span = 'hour' and start < moment() - interval '2 days'"
                )
