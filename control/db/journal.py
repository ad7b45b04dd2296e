"""Writes that a call must not wait long for, and must not lose.

An entry names an `async def write(connection, **data)` of `writes.py`, and holds its JSON arguments. Entries
reach Postgres in order. While it is away they go to files in the spool folder, which any process on that
folder delivers later. A crash can deliver an entry twice, so each write must be safe to repeat.
"""

import asyncio
import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import asyncpg

from haanji.control.db.pool import OUTAGE, surviving, to_json
from haanji.control.db.signals import nap
from haanji.control.db.spool import Spool, read
from haanji.control.db.writes import Write, name_of, write_named

logger = logging.getLogger(__name__)

_PATIENCE_S = 5.0
_CALLER_PATIENCE_S = 1.0  # A caller may be listening to silence meanwhile.
_RETRY_S = 1.0
_BATCH = 200
_MOST_WAITING = 100_000  # Reached only when both the database and the disk fail.


@dataclass(slots=True)
class _Entry:
    line: str
    done: asyncio.Future[Any]


class Journal:
    def __init__(self, pool: asyncpg.Pool, folder: Path) -> None:
        self._pool = pool
        self.spool = Spool(folder)
        self._waiting: list[_Entry] = []
        self._wake = asyncio.Event()
        self._hurry = asyncio.Event()
        self._own_files: list[Path] = []
        self._closing = False
        self._stuck = False
        """The disk has refused a write as well, so there is nowhere to hurry to."""
        self.dropped = 0

    @property
    def behind(self) -> bool:
        """True while some of our writes could not go to the database, and have yet to."""
        return bool(self._own_files) or self._stuck

    def post(self, write: Write, /, **data: Any) -> asyncio.Future[Any]:
        """Queue a write. The future gives its result, or None if it went to the spool."""
        done: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.append(_Entry(to_json([name_of(write), data]), done))
            self._wake.set()
        else:
            self.dropped += 1
            done.set_result(None)
        return done

    async def commit(self, write: Write, /, **data: Any) -> Any:
        """Return once the write is safe in the database (with its result) or on disk (with None).

        If neither takes it, it waits in memory and the caller goes on.
        """
        done = self.post(write, **data)
        await asyncio.wait([done], timeout=_CALLER_PATIENCE_S)
        if not done.done() and not self._stuck:
            self._hurry.set()
            await asyncio.wait([done], timeout=_PATIENCE_S)
        return done.result() if done.done() else None

    async def run(self) -> None:
        """Deliver until `close`, and leave nothing in memory."""
        replaying = asyncio.create_task(self._keep_replaying())
        try:
            while self._waiting or not self._closing:
                if not self._waiting:
                    await nap(self._wake, _RETRY_S)
                elif not await self._flush():
                    if self._closing:
                        return
                    await asyncio.sleep(_RETRY_S)
        finally:
            replaying.cancel()
            await asyncio.wait([replaying])

    def close(self) -> None:
        self._closing = True
        self._wake.set()

    async def _flush(self) -> bool:
        batch = self._waiting[:_BATCH]
        lines = [entry.line for entry in batch]
        results = None if self._own_files else await self._apply_unless_hurried(lines)
        if results is None:
            try:
                path = await asyncio.to_thread(self.spool.add, lines)
            except OSError as error:
                if not self._stuck:
                    logger.error("Neither the database nor the disk takes call records: %s", error)
                self._stuck = True
                self._hurry.clear()
                return False
            self._own_files.append(path)
        del self._waiting[: len(batch)]
        self._stuck = False
        self._hurry.clear()
        for entry, result in zip(batch, results or [None] * len(batch), strict=True):
            if not entry.done.done():
                entry.done.set_result(result)
        return True

    async def _apply_unless_hurried(self, lines: list[str]) -> list[Any] | None:
        applying = asyncio.create_task(self._apply(lines))
        hurried = asyncio.create_task(self._hurry.wait())
        await asyncio.wait([applying, hurried], timeout=_PATIENCE_S, return_when=asyncio.FIRST_COMPLETED)
        hurried.cancel()
        if not applying.cancel() and not applying.exception():
            return applying.result()
        if not self._stuck:
            logger.warning("The database is not answering; call records go to %s for now", self.spool.folder)
        return None

    async def _apply(self, lines: list[str]) -> list[Any]:
        """One transaction. An entry that is unreadable or rejected is kept, and the others still go in."""
        connection = None
        try:
            async with self._pool.acquire() as connection, connection.transaction():
                entries = map(json.loads, lines)
                return [await write_named(name)(connection, **data) for name, data in entries]
        except Exception as error:
            if isinstance(error, OUTAGE) and not isinstance(error, ValueError):
                raise
            if connection is None or isinstance(error, asyncpg.InsufficientPrivilegeError):
                raise ConnectionError(str(error)) from error  # The entries are not at fault, so they wait.
            if len(lines) > 1:
                return [(await self._apply([line]))[0] for line in lines]
            path = await asyncio.to_thread(self.spool.add, lines, rejected=True)
            self.dropped += 1
            logger.error("A record could not be stored (%s), and is kept in %s", type(error).__name__, path)
            return [None]

    async def _keep_replaying(self) -> None:
        while True:
            await asyncio.sleep(_RETRY_S)
            await self.replay()

    async def replay(self) -> None:
        """Deliver the spool, including what a dead process left, if the database is there."""
        with surviving("deliver the spool"):
            while paths := await asyncio.to_thread(self.spool.waiting):
                await self._deliver(paths)
        if delivered := await asyncio.to_thread(_missing, list(self._own_files)):
            self._own_files = [path for path in self._own_files if path not in delivered]

    async def retry_rejected(self) -> None:
        """This may be a later version than the one that could not store them."""
        if paths := await asyncio.to_thread(self.spool.rejected):
            await self._deliver(paths)

    async def _deliver(self, paths: list[Path]) -> None:
        with self.spool.locked():
            for path in paths:
                await asyncio.wait_for(self._apply(await asyncio.to_thread(read, path)), 6 * _PATIENCE_S)
                await asyncio.to_thread(path.unlink)


def _missing(paths: list[Path]) -> set[Path]:
    return {path for path in paths if not path.exists()}
