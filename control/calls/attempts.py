"""The journal writes that open, fill and end an attempt. Each is safe to repeat."""

from typing import Any

import asyncpg

from haanji.control.calls.closing import CANCELLED, close_call, lock_call_of
from haanji.control.calls.retry import Tried, wait_before_retry
from haanji.control.db.signals import CHANNEL, QUEUE, notify
from haanji.control.outbox.queue import ERASE, UPLOAD, enqueue, release
from haanji.telephony.events import EndReason

LEASE = "interval '15 s'"
EXPIRED = f"lease_until not between moment() and moment() + 2 * {LEASE}"
"""A lease far ahead was taken before the clock jumped back. A live worker renews it in time."""
_INSERT = """insert into {table} select * from jsonb_populate_recordset(null::{table}, {rows}) new
    where exists (select from attempts where id = new.attempt_id) on conflict do nothing"""
_APPEND = f"""with said as ({_INSERT.format(table="turns", rows="$1")}),
    noted as ({_INSERT.format(table="events", rows="$2")}) select pg_notify('{CHANNEL}', $3)"""


async def open_call(
    connection: asyncpg.Connection,
    *,
    call_id: str,
    attempt_id: str,
    profile: str,
    phone: str,
    lang: str,
    route: str,
    payload: dict[str, Any] | None = None,
    direction: str = "inbound",
    trial: bool = False,
    started_at: str | None = None,
    profile_version: str | None = None,
    tenant: str | None = None,
) -> None:
    """Record a call that the scheduler did not place."""
    await connection.execute(
        f"""with call as (
                insert into calls (id, profile, phone, lang, payload, direction, trial, status, created_at,
                                   profile_version, tenant)
                values ($1, $3, $4, $5, $7, $8, $9, 'active', coalesce($10::text::timestamptz, moment()),
                        $11, $12)
                on conflict do nothing returning created_at)
            insert into attempts (id, call_id, phone, route, dialled, started_at, lease_until)
            select $2, $1, case when not $9 then $4 end, $6, false, created_at, moment() + {LEASE}
            from call""",
        *(call_id, attempt_id, profile, phone, lang, route, payload or {}, direction, trial, started_at),
        *(profile_version, tenant),
    )


async def append(
    connection: asyncpg.Connection, *, call_id: str, turns: list[dict[str, Any]], events: list[dict[str, Any]]
) -> None:
    await connection.execute(_APPEND, turns, events, call_id)


async def rewrite(
    connection: asyncpg.Connection, *, call_id: str, turns: list[dict[str, Any]], events: list[dict[str, Any]]
) -> None:
    """Replace rows that turned out to hold a secret."""
    for table, rows in (("turns", turns), ("events", events)):
        places = [(row["attempt_id"], row["index"]) for row in rows]
        await connection.executemany(f"delete from {table} where attempt_id = $1 and index = $2", places)
    await append(connection, call_id=call_id, turns=turns, events=events)


async def attach_recording(
    connection: asyncpg.Connection, *, attempt_id: str, name: str, node: str, upload: bool
) -> None:
    attempt = await connection.fetchrow("select call_id, recording from attempts where id = $1", attempt_id)
    if attempt is None:  # The call was erased while this write waited.
        await enqueue(connection, ERASE, None, {"name": name}, node=node)
    elif attempt["recording"] is None:
        await connection.execute(
            "update attempts set recording = $2, recording_node = $3 where id = $1", attempt_id, name, node
        )
        if upload:
            data = {"attempt_id": attempt_id, "name": name}
            await enqueue(connection, UPLOAD, attempt["call_id"], data, node=node)


async def end_attempt(
    connection: asyncpg.Connection,
    *,
    attempt_id: str,
    reason: str,
    detail: str = "",
    answered: bool = True,
    rung: bool = True,
    retry_after_s: float | None = None,
    report: dict[str, Any] | None = None,
    ended_at: str | None = None,
) -> None:
    """End an attempt, and finish or requeue its call. The true ending may replace `lost`."""
    call = await lock_call_of(connection, attempt_id)
    ended = call and await connection.fetchrow(
        """update attempts set end_reason = $2, detail = $3, answered = $4, rung = $5, report = $6,
               lease_until = null, ended_at = coalesce($7::text::timestamptz, moment())
           where id = $1 and (end_reason is null or end_reason = 'lost' and $2 <> 'lost') returning route""",
        *(attempt_id, reason, detail, answered, rung, report or {}, ended_at),
    )
    if call is None or not ended:
        return
    await notify(connection, call["id"])  # The worker that ran it wakes itself to fill the place.
    if call["status"] == "done" and call["outcome_attempt"] == attempt_id:
        await release(connection, call["id"])
    attempts = await connection.fetch(
        "select end_reason, rung, hangup_requested from attempts where call_id = $1 order by id = $2",
        call["id"],
        attempt_id,
    )
    if call["status"] not in ("active", "queued") or any(row["end_reason"] is None for row in attempts):
        return
    if call["outcome"] is not None:
        await close_call(connection, call["id"], "done", None)
        return
    if attempts[-1]["hangup_requested"]:
        await close_call(connection, call["id"], "cancelled", CANCELLED)
        return
    wait_s = wait_before_retry(
        [Tried(row["end_reason"], row["rung"]) for row in attempts],
        call["max_attempts"],
        call["backoff_s"],
        retry_hangup=call["retry_hangup"],
    )
    if wait_s is None or call["direction"] == "inbound" or call["trial"]:
        await close_call(connection, call["id"], "done", reason)
    elif rung:
        await requeue(connection, call, max(wait_s, min(retry_after_s or 0, 86400)), reason, [])
    else:
        await requeue(connection, call, 0, reason, [*call["failed_routes"], ended["route"]])
        if retry_after_s:
            await _rest_route(connection, ended["route"], retry_after_s)


async def _rest_route(connection: asyncpg.Connection, route: str, seconds: float) -> None:
    await connection.execute(
        "update routes set rest_until = moment() + make_interval(secs => $2) where name = $1",
        route,
        min(seconds, 600),
    )


async def requeue(
    connection: asyncpg.Connection, call: asyncpg.Record, wait_s: float, reason: str, failed_routes: list[str]
) -> None:
    """With no wait, the call keeps its place at the front of the queue."""
    if (
        call["campaign_id"]
        and await connection.fetchval(
            "select state from campaigns where id = $1 for share", call["campaign_id"]
        )
        == "cancelled"
    ):
        await close_call(connection, call["id"], "cancelled", "the campaign was cancelled")
        return
    await connection.execute(
        """update calls set status = 'queued', reason = $3, failed_routes = $4,
               due_at = case when $2::float > 0 then moment() + make_interval(secs => $2) else due_at end
           where id = $1""",
        *(call["id"], wait_s, reason, failed_routes),
    )


async def release_claim(
    connection: asyncpg.Connection, *, attempt_id: str, reason: str, wait_s: float = 0, cancel: bool = False
) -> None:
    """Undo a claim that was never dialled. It leaves no attempt behind."""
    call = await lock_call_of(connection, attempt_id)
    cancelled = await connection.fetchval(
        "delete from attempts where id = $1 and started_at is null returning hangup_requested", attempt_id
    )
    if call is None or cancelled is None:
        return
    if call["outcome"] is not None:
        await close_call(connection, call["id"], "done", None)
    elif cancel or cancelled:
        await close_call(connection, call["id"], "cancelled", reason if cancel else CANCELLED)
    else:
        await requeue(connection, call, wait_s, reason, call["failed_routes"])
    await notify(connection, call["id"], QUEUE)


async def give_up_attempt(connection: asyncpg.Connection, attempt_id: str) -> None:
    """Close an attempt whose lease is still expired."""
    await lock_call_of(connection, attempt_id)
    attempt = await connection.fetchrow(
        f"""select started_at, exists (select from turns where attempt_id = $1) as answered
           from attempts where id = $1 and {EXPIRED} for update""",
        attempt_id,
    )
    detail = "its worker stopped answering"
    if attempt and attempt["started_at"]:
        await end_attempt(
            connection,
            attempt_id=attempt_id,
            reason=EndReason.LOST,
            detail=detail,
            answered=attempt["answered"],
        )
    elif attempt:
        await release_claim(connection, attempt_id=attempt_id, reason=detail)
