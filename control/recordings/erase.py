"""Erasing calls: one person's on request, and everyone's when they pass the retention settings."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta

import asyncpg

from haanji.control.campaigns.erase import forget_rows
from haanji.control.db.signals import OUTBOX, notify
from haanji.control.gateway.forget import forget_in_tables
from haanji.control.outbox.queue import ERASE, UPLOAD
from haanji.control.recordings.carriers import erase_at_carriers
from haanji.control.settings import RetentionSettings
from haanji.control.store import Conflict, Store

_BATCH = 500

_ERASE_RECORDINGS = f"""
with doomed as (
    select id, call_id, recording, recording_node from attempts
    where call_id = any($1) and recording is not null for no key update),
unlinked as (update attempts set recording = null, recording_node = null where id in (select id from doomed)),
unsent as (delete from outbox where kind = '{UPLOAD}' and call_id = any($1))
insert into outbox (kind, node, data)
select '{ERASE}', recording_node, jsonb_build_object('name', recording, 'uploaded', recording_node is null)
from doomed returning id"""

_OLD_RECORDINGS = f"""
select array(select id from calls where id = any(array(
    select call_id from attempts where recording is not null and started_at < moment() - $1::interval
    order by started_at limit {_BATCH})) for no key update skip locked)"""

_OLD_CALLS = f"""
select array(select id from calls c
    where created_at < moment() - $1::interval and finished_at < moment() - $1::interval
      and not exists (select from outbox where call_id = c.id and status = 'pending' and kind <> '{UPLOAD}')
    order by created_at limit {_BATCH} for update skip locked)"""

# A call that could not be dialled has no phone, and its reason may quote the number as typed.
_CALLS_OF = r"""
select id, status from calls where id = any(array(
    select id from calls where phone = $1 union select call_id from attempts where phone = $1
    union select id from calls
    where phone = '' and strpos(regexp_replace(reason, '\D', '', 'g'), right($1, 10)) > 0))
order by id for update"""


@dataclass(frozen=True, slots=True)
class Forgotten:
    calls: int
    erasures: list[int]
    """The deliveries that erase its recordings."""
    still_in: list[str]
    """Profiles' tables that hold the number in a way that only the profile can undo."""


async def forget(store: Store, phone: str) -> Forgotten:
    """Erase a number's calls, all that hangs on them, and its rows in profiles' tables."""
    await store.journal.replay()
    async with store.transaction() as connection:
        calls = await connection.fetch(_CALLS_OF, phone)
        if any(call["status"] == "active" for call in calls):
            raise Conflict("that number is on a call now: try again when the call has ended")
        ids = [call["id"] for call in calls]
        # A repeated webhook or a backfill must not bring the person back.
        await connection.execute(
            """insert into withdrawn select reference, coalesce(tenant, ''), profile, 'its calls were erased'
               from calls where id = any($1) and reference is not null and strpos(reference, right($2, 8)) = 0
               group by 1, 2, 3
               on conflict (reference, tenant, profile) do update set created_at = moment()""",
            ids,
            phone,
        )
        await forget_rows(connection, phone)
        attempts = await connection.fetchval(
            "select array(select id from attempts where call_id = any($1))", ids
        )
        await asyncio.to_thread(store.journal.spool.erase_rejected, [phone, *ids, *attempts])
        await erase_at_carriers(connection, ids)
        erasures = await _erase(connection, ids, whole=True)
        return Forgotten(len(ids), erasures, await forget_in_tables(connection, phone))


async def unfinished(store: Store, forgotten: Forgotten) -> int:
    """How many of the recordings are still there, after a moment for a running server to erase them."""
    for _ in range(20):
        left: int = await store.pool.fetchval(
            "select count(*) from outbox where id = any($1)", forgotten.erasures
        )
        if not left:
            break
        await asyncio.sleep(0.1)
    return left


async def sweep(store: Store, retention: RetentionSettings) -> None:
    passes = ((_OLD_RECORDINGS, retention.recordings_days, False), (_OLD_CALLS, retention.calls_days, True))
    for query, days, whole in passes:
        while days:
            async with store.transaction() as connection:
                if not (ids := await connection.fetchval(query, timedelta(days=days))):
                    break
                await _erase(connection, ids, whole=whole)
    if retention.calls_days:
        await store.pool.execute(
            """delete from campaigns where created_at < moment() - $1::interval
               and not exists (select from calls where campaign_id = campaigns.id)""",
            timedelta(days=retention.calls_days),
        )


async def _erase(connection: asyncpg.Connection, call_ids: list[str], *, whole: bool) -> list[int]:
    erasures = [row["id"] for row in await connection.fetch(_ERASE_RECORDINGS, call_ids)]
    if whole:
        await connection.execute("delete from calls where id = any($1)", call_ids)
    await notify(connection, OUTBOX)
    return erasures
