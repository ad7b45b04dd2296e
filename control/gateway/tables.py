"""A profile's own tables: `tables.sql` in its folder, in a Postgres schema of their own."""

import asyncio
import itertools
import re
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from haanji.control.gateway.ledger import TrialLedger
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.yaml_file import read_text

if TYPE_CHECKING:
    import asyncpg

    from haanji.control.db.embedded import EmbeddedServer


@cache
def script(profile: Profile, name: str) -> str | None:
    path = profile.file(name)
    return read_text(path) if path.exists() else None


def schema_of(profile: Profile) -> str | None:
    has_tables = script(profile, "tables.sql") is not None
    return "profile_" + re.sub(r"[^a-z0-9]", "_", profile.name.lower()) if has_tables else None


async def create_tables(
    connection: "asyncpg.Connection", profile: Profile, schema: str, *, sample: bool = False
) -> None:
    """Run in a transaction. `tables.sql` is run at every start, so it must be safe to repeat."""
    import asyncpg

    await connection.execute(
        f"SELECT pg_advisory_xact_lock(hashtext('{schema}')); CREATE SCHEMA IF NOT EXISTS {schema};"
        f"SET LOCAL search_path = {schema}"
    )
    for name in ("tables.sql", "sample.sql")[: 1 + sample]:
        try:
            await connection.execute(f"{script(profile, name) or ''}\n;SELECT 1")
        except (
            asyncpg.SyntaxOrAccessError,
            asyncpg.DataError,
            asyncpg.IntegrityConstraintViolationError,
        ) as e:
            raise HaanjiError(f"{profile.file(name)}: {e.message}") from None
    await connection.execute("SET LOCAL search_path TO DEFAULT")


# A rollback leaves sequences where they got to, but a trial's numbers must not depend on earlier ones.
_REWIND = """
SELECT 'SELECT ' || coalesce(string_agg(format('setval(%L, %s, %L::boolean)',
    format('%I.%I', schemaname, sequencename), coalesce(last_value, start_value), last_value IS NOT NULL
), ', '), '1')
FROM pg_sequences WHERE schemaname = $1"""


@dataclass(frozen=True, slots=True)
class _Copy:
    connection: "asyncpg.Connection"
    schema: str
    rewind: str


class Scratch:
    """A throwaway Postgres for trial calls. It starts only if a profile with tables needs it."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._server: EmbeddedServer | None = None
        self._url = ""
        self._starting = asyncio.Lock()
        self._connections: list[asyncpg.Connection] = []
        self._idle: dict[Path, list[_Copy]] = {}
        self._numbers = itertools.count()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for connection in self._connections:
            connection.terminate()
        if self._server and self._folder:
            await asyncio.to_thread(self._server.stop)
            await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)

    async def _connect(self) -> "asyncpg.Connection":
        from haanji.control.db.embedded import EmbeddedServer
        from haanji.control.db.pool import Database

        async with self._starting:
            if self._server is None:
                self._folder = Path(tempfile.mkdtemp(prefix="haanji-trial-"))
                self._server = EmbeddedServer(self._folder, durable=False)
            self._url = self._url or await asyncio.to_thread(self._server.start)
        return await Database(self._url).connect()

    async def _new_copy(self, profile: Profile) -> _Copy:
        schema = f"trial_{next(self._numbers)}"
        connection = await self._connect()
        self._connections.append(connection)
        async with connection.transaction():
            await create_tables(connection, profile, schema, sample=True)
        return _Copy(connection, schema, await connection.fetchval(_REWIND, schema))

    @asynccontextmanager
    async def ledger(self, profile: Profile) -> AsyncIterator[TrialLedger]:
        """The sample data, in a transaction that is never committed. Trials at once each have a copy."""
        if schema_of(profile) is None:
            yield TrialLedger()
            return
        idle = self._idle.setdefault(profile.folder, [])
        copy = idle.pop() if idle else await self._new_copy(profile)
        await copy.connection.execute("BEGIN")
        yield TrialLedger(copy.connection, copy.schema)
        await copy.connection.execute(f"ROLLBACK; {copy.rewind}")
        idle.append(copy)
