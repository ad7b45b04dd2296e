"""Copies the recordings that carriers make. They are finished after the call, so the outbox fetches them."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import asyncpg

from haanji.control.outbox.queue import enqueue
from haanji.control.outbox.worker import Delivery
from haanji.control.recordings.storage import Recordings
from haanji.pipeline.hooks import GiveUp, RetryLater
from haanji.telephony.carrier.account import Account

COPY = "copy_recording"
MOST_TRIES = 30
"""About eight hours."""


async def request_copy(connection: asyncpg.Connection, *, call_id: str, **data: Any) -> None:
    """A journal write. With `keep` false, the caller refused to be recorded and the carrier's is erased."""
    if await connection.fetchval(
        """select true from calls where id = $1 and not exists (
               select from outbox where call_id = $1 and kind = $2 and data = $3)""",
        *(call_id, COPY, data),
    ):
        await enqueue(connection, COPY, call_id, data)


async def erase_at_carriers(connection: asyncpg.Connection, call_ids: list[str]) -> None:
    """These calls are about to be erased. Each copy, made or owed, becomes an erasure that outlives them."""
    await connection.execute(
        """insert into outbox (kind, data) select kind, data || '{"keep": false}' from outbox
           where call_id = any($1) and kind = $2 and (status <> 'delivered' or data @> '{"keep": true}')""",
        *(call_ids, COPY),
    )


async def copy_recording(
    accounts: Mapping[str, Account[Any]], recordings: Recordings, delivery: Delivery
) -> None:
    data = delivery.data
    if (account := accounts.get(data["route"])) is None:
        raise GiveUp(f"[{data['route']}] is no longer in the settings")
    if not data["keep"]:
        if await account.erase_recording(data["provider_id"]):
            return
    elif file := await account.fetch_recording(
        data["provider_id"], recordings.scratch / f"{data['attempt_id']}.wav"
    ):
        await recordings.file(data["attempt_id"], datetime.fromisoformat(data["started_at"]), file)
        return
    if delivery.tries >= MOST_TRIES:
        raise GiveUp(f"{account.title} has no recording of the call")
    raise RetryLater(f"{account.title} has not finished the recording", min(2**delivery.tries, 1500))
