"""The end of a call, which is when its result goes to webhooks and hooks."""

from datetime import timedelta

import asyncpg

from haanji.control.calls.retry import LOST_WAIT_S
from haanji.control.db.signals import QUEUE, notify
from haanji.control.ids import new_id
from haanji.control.outbox.queue import HOOKS, RESULT, enqueue
from haanji.control.store import Conflict, Store

CANCELLED = "cancelled by the operator"
_CALLBACK_GOOD_FOR = timedelta(days=1)


async def close_call(connection: asyncpg.Connection, call_id: str, status: str, reason: str | None) -> None:
    """Closing again, after a late outcome, reports the call again.

    A lost attempt's worker may only be cut off, with a correction in its spool. So hooks, whose effects may
    be past undoing, wait for its true ending.
    """
    call = await connection.fetchrow(
        """update calls set status = $2, reason = $3, finished_at = moment() where id = $1 returning *,
           exists (select from attempts where id = outcome_attempt and end_reason = 'lost') as in_doubt""",
        call_id,
        status,
        reason,
    )
    await notify(connection, call_id)
    if call["trial"] or status == "dry_run":
        return
    subject = f"{call['profile']}/{call['tenant']}/{call['reference']}" if call["reference"] else call_id
    if status == "done":
        wait_s = LOST_WAIT_S if call["in_doubt"] else 0
        await enqueue(connection, HOOKS, call_id, series=f"{HOOKS}/{subject}", wait_s=wait_s)
        await _arrange_callback(connection, call)
    await enqueue(connection, RESULT, call_id, series=f"{RESULT}/{subject}")


async def call_off(store: Store, call_id: str) -> None:
    """Takes a call off the queue. One that has left the queue meanwhile is not touched."""
    async with store.transaction() as connection:
        status = await connection.fetchval(
            "select status from calls where id = $1 for no key update", call_id
        )
        if status == "queued":
            await close_call(connection, call_id, "cancelled", CANCELLED)
        elif status == "active":
            raise Conflict("the call has been dialled meanwhile, and goes on: hang up if you want to end it")
        elif status not in ("cancelled", None):
            raise Conflict("the call is already over")


async def _arrange_callback(connection: asyncpg.Connection, call: asyncpg.Record) -> None:
    """A callback is a new call, since one with an outcome is never dialled again."""
    await connection.execute("delete from calls where parent_id = $1 and status = 'queued'", call["id"])
    if call["callback_at"] is None or not call["phone"].startswith("+"):
        return
    await connection.execute(
        """insert into calls (id, parent_id, status, due_at, expires_at, profile, tenant, reference, phone,
               lang, zone, payload, campaign_id, campaign_row, max_attempts, backoff_s, retry_hangup)
           select $2, id, 'queued', callback_at, callback_at + $3, profile, tenant, reference, phone, lang,
                  zone, payload, campaign_id, campaign_row, max_attempts, backoff_s, retry_hangup
           from calls where id = $1 and not exists
               (select from campaigns where id = campaign_id and state = 'cancelled')
           on conflict do nothing""",
        call["id"],
        new_id(),
        _CALLBACK_GOOD_FOR,
    )
    await notify(connection, QUEUE)


async def lock_call_of(connection: asyncpg.Connection, attempt_id: str) -> asyncpg.Record | None:
    """Whoever changes an attempt locks its call first, so that changes to one call never cross."""
    return await connection.fetchrow(
        "select * from calls where id = (select call_id from attempts where id = $1) for no key update",
        attempt_id,
    )
