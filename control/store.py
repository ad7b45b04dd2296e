"""The shared state, as one process sees it."""

import asyncio
import fcntl
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import asyncpg

from haanji.control.db.journal import Journal
from haanji.control.db.pool import Database, open_database, surviving
from haanji.control.db.signals import Signals
from haanji.control.ids import new_id
from haanji.pipeline.errors import HaanjiError


class NotFound(HaanjiError):
    """There is no such record."""


class Conflict(HaanjiError):
    """The request contradicts what is stored."""


class Store:
    def __init__(self, database: Database, data_dir: Path) -> None:
        self.database = database
        self.data_dir = data_dir
        self.node = _node_id(data_dir)
        self.pool: asyncpg.Pool = database.pool
        self.journal = Journal(self.pool, data_dir / "spool")
        self.signals = Signals(database)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[asyncpg.Connection]:
        async with self.pool.acquire() as connection, connection.transaction():
            yield connection


def _node_id(data_dir: Path) -> str:
    """Names this data folder, for work on files that only it holds."""
    path = data_dir / "node"
    with path.open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        if not (node := file.read().strip()):
            file.write(node := new_id())
    return node


@asynccontextmanager
async def background(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run `work` for the length of a block."""
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def repeat(job: str, every_s: float, work: Callable[[], Awaitable[None]]) -> None:
    """Now, and again after each pause, whatever went wrong."""
    while True:
        with surviving(job):
            await work()
        await asyncio.sleep(every_s)


@asynccontextmanager
async def open_store(data_dir: Path, url: str | None = None) -> AsyncIterator[Store]:
    """Connect to `url`, or else to the embedded database in `data_dir`, and migrate it."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise HaanjiError(f"cannot make the data folder {data_dir}: {error.strerror}") from error
    async with open_database(data_dir, url) as database:
        store = Store(database, data_dir.absolute())
        await store.journal.replay()
        writing = asyncio.create_task(store.journal.run())
        try:
            async with background(store.signals.run()):
                yield store
        finally:
            store.journal.close()
            await writing
