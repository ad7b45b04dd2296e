"""Delivers the outbox, at least once, from any number of processes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from haanji.control.db.pool import OUTAGE, surviving
from haanji.control.db.signals import OUTBOX, nap
from haanji.control.store import Store
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import GiveUp, RetryLater
from haanji.pipeline.record import current_call_id

logger = logging.getLogger(__name__)

_AT_ONCE = 16
_TIMEOUT_S = 60
_LEASE_S = 90
_LONGEST_WAIT_S = 3600
_MOST_TRIES = 82  # About three days.

_TAKE = f"""
with due as materialized (
    select id from outbox this
    where status = 'pending' and due_at <= moment() and kind = any($1) and (node is null or node = $2)
      and (lease_until is null or lease_until < moment())
      and not exists (select from outbox where status = 'pending' and series = this.series and id < this.id)
    order by due_at limit $3 for update skip locked)
update outbox set lease_until = moment() + interval '{_LEASE_S} s', tries = tries + 1
where id = any(array(select id from due)) returning id, kind, call_id, data, tries"""


@dataclass(frozen=True, slots=True)
class Delivery:
    id: int
    kind: str
    call_id: str | None
    data: dict[str, Any]
    tries: int


Handler = Callable[[Delivery], Awaitable[bool | None]]
"""Raises to be retried. Returns False if there was nothing to do, which leaves no trace."""


class Outbox:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._handlers: dict[str, Handler] = {}

    def handle(self, kind: str, handler: Handler) -> None:
        self._handlers[kind] = handler

    async def run(self) -> None:
        running: set[asyncio.Task[None]] = set()
        with self._store.signals.watch(OUTBOX) as wake:

            def finished(task: asyncio.Task[None]) -> None:
                running.discard(task)
                wake.set()

            try:
                while True:
                    with surviving("read the outbox"):
                        for delivery in await self._take(list(self._handlers), _AT_ONCE - len(running)):
                            task = asyncio.create_task(self._deliver(delivery))
                            running.add(task)
                            task.add_done_callback(finished)
                    await nap(wake, 1)
            finally:
                if running:
                    for task in (await asyncio.wait(running, timeout=5))[1]:
                        task.cancel()

    async def deliver_due(self, *kinds: str) -> None:
        """Try once what is due now, for commands that run without a server."""
        while batch := await self._take(list(kinds or self._handlers), _AT_ONCE):
            await asyncio.gather(*map(self._deliver, batch))

    async def _take(self, kinds: list[str], most: int) -> list[Delivery]:
        if not most:
            return []
        rows = await self._store.pool.fetch(_TAKE, kinds, self._store.node, most, timeout=30)
        return [Delivery(**row) for row in rows]

    async def _deliver(self, delivery: Delivery) -> None:
        current_call_id.set(delivery.call_id)
        with suppress(*OUTAGE):  # The lease runs out, and the delivery is made again.
            try:
                async with asyncio.timeout(_TIMEOUT_S):
                    done = await self._handlers[delivery.kind](delivery)
            except Exception as error:
                await self._note_failure(delivery, error)
                return
            if done is False:
                await self._store.pool.execute("delete from outbox where id = $1", delivery.id)
            else:
                await self._store.pool.execute(
                    "update outbox set status = 'delivered', delivered_at = moment(), error = null"
                    " where id = $1",
                    delivery.id,
                )

    async def _note_failure(self, delivery: Delivery, error: Exception) -> None:
        failed = isinstance(error, GiveUp) or delivery.tries >= _MOST_TRIES
        wait_s = max(error.seconds, 0.1) if isinstance(error, RetryLater) else 2**delivery.tries
        message = describe(error)
        logger.warning("Delivery %s (%s) failed: %s", delivery.id, delivery.kind, message)
        await self._store.pool.execute(
            """update outbox set status = $2, error = $3, lease_until = null,
                   due_at = moment() + make_interval(secs => $4)
               where id = $1 and status = 'pending'""",
            delivery.id,
            "failed" if failed else "pending",
            message,
            min(wait_s, _LONGEST_WAIT_S),
        )


def describe(error: BaseException) -> str:
    """One line that can be stored."""
    text = str(error) if isinstance(error, HaanjiError) else f"{type(error).__name__}: {error}"
    return " ".join(text.replace("\0", "").encode(errors="replace").decode().split()).rstrip(":")[:500]
