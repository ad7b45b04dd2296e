"""Wake-ups between processes, on LISTEN/NOTIFY. They only save waiting: every listener also polls."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import asyncpg

from haanji.control.db.pool import Database, surviving

QUEUE = "queue"
OUTBOX = "outbox"
HANGUP = "hangup"
CHANNEL = "haanji"


async def notify(connection: asyncpg.Connection, *topics: str) -> None:
    """Sent when the transaction commits. A call's id is the topic for changes to that call."""
    await connection.execute(f"select pg_notify('{CHANNEL}', topic) from unnest($1::text[]) topic", topics)


async def nap(wake: asyncio.Event, seconds: float) -> None:
    """Sleep until woken, or for `seconds`."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await wake.wait()
    wake.clear()


class Signals:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._watchers: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    @contextmanager
    def watch(self, topic: str, wake: asyncio.Event | None = None) -> Iterator[asyncio.Event]:
        wake = wake or asyncio.Event()
        self._watchers[topic].add(wake)
        try:
            yield wake
        finally:
            self._watchers[topic].discard(wake)
            if not self._watchers[topic]:
                del self._watchers[topic]

    async def run(self) -> None:
        while True:
            with surviving("listen for wake-ups"):
                connection = await self._database.connect()
                try:
                    await connection.add_listener(CHANNEL, self._heard)
                    while True:
                        await asyncio.sleep(2)
                        await connection.execute("select", timeout=10)
                finally:
                    connection.terminate()
            await asyncio.sleep(1)

    def _heard(self, _connection: Any, _pid: int, _channel: str, topic: str) -> None:
        for wake in self._watchers.get(topic, ()):
            wake.set()
