"""What the gateway commits during a call. Each function runs in the caller's transaction."""

from datetime import datetime

import asyncpg

from haanji.control.calls.closing import close_call, lock_call_of
from haanji.control.db.signals import notify


async def commit_outcome(
    connection: asyncpg.Connection,
    attempt_id: str,
    outcome: str | None,
    sequence: int,
    callback_at: datetime | str | None = None,
) -> bool:
    """Between attempts the first outcome wins; within one, a higher `sequence` corrects a lower.

    False means that another attempt's outcome stands.
    """
    call = await lock_call_of(connection, attempt_id)
    if call is None or call["outcome_attempt"] not in (None, attempt_id):
        return False
    attempt = await connection.fetchrow(
        "update attempts set outcome_sequence = $2 where id = $1 and outcome_sequence < $2"
        " returning end_reason",
        attempt_id,
        sequence,
    )
    if attempt is None:
        return True
    await connection.execute(
        "update calls set outcome = $2, outcome_attempt = $3, callback_at = $4 where id = $1",
        call["id"],
        outcome,
        attempt_id if outcome else None,
        datetime.fromisoformat(callback_at) if isinstance(callback_at, str) else callback_at,
    )
    await notify(connection, call["id"])
    if attempt["end_reason"] and outcome and call["status"] != "active":
        # It arrived from the spool after the attempt was given up for lost.
        await close_call(connection, call["id"], "done", None)
    return True


async def block_number(connection: asyncpg.Connection, phone: str) -> None:
    """Add a number to the do-not-call list. A withheld number cannot be called anyway."""
    if phone.startswith("+"):
        await connection.execute("insert into do_not_call (phone) values ($1) on conflict do nothing", phone)


async def withdraw_block(connection: asyncpg.Connection, phone: str, attempt_id: str) -> None:
    """Undo an opt-out that was misheard in this attempt. An earlier one stands."""
    await connection.execute(
        "delete from do_not_call where phone = $1"
        " and created_at >= (select started_at from attempts where id = $2)",
        phone,
        attempt_id,
    )
