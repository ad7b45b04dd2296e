"""Where the gateway reads history and writes audit rows: the contract, and the one for trial calls."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from haanji.control.gateway.entry import TOOK_EFFECT, Entry
from haanji.pipeline.actions.policy import Guardrail

if TYPE_CHECKING:
    import asyncpg


@dataclass(frozen=True, slots=True)
class Approval:
    """A person's decision to let a held request through."""

    held: Entry
    by: str
    note: str = ""
    seen: list[dict[str, Any]] = field(default_factory=list)
    """The exceeded limits that the person was shown."""


class Ledger(ABC):
    """Serves one call, one action at a time.

    An action's transaction begins only when something needs the database, and `close` ends it. So a tool
    without tables keeps working through an outage.
    """

    schema: str | None = None
    """Where the profile's tables are, if it has any."""

    @abstractmethod
    async def connection(self) -> "asyncpg.Connection":
        """The action's transaction."""

    @abstractmethod
    async def earlier(self, entry: Entry, since: datetime) -> Entry | None:
        """A request with the same key that stands. Rivals for the key wait until `close`."""

    @abstractmethod
    async def identity_tries(self, entry: Entry, since: datetime) -> int:
        """Failed tries from this number. Rival tries wait until `close`."""

    @abstractmethod
    async def close(self, entry: Entry) -> bool:
        """Commit the entry together with the tool's writes. False if another attempt's outcome stands."""

    @abstractmethod
    async def abandon(self) -> None:
        """Roll back. Never raises."""

    async def writes(self, entry: Entry, conversation: str) -> list[Entry]:
        """What an outside call's earlier requests wrote, in order. Its other requests wait until `close`."""
        return []

    def amend(self, entry: Entry) -> None:  # noqa: B027
        """Store a closed entry again, as part of it has turned out to be a secret."""

    async def lock(self, name: str) -> None:  # noqa: B027
        """Make other calls that lock `name` wait until `close`."""

    async def reserve(self, entry: Entry) -> None:  # noqa: B027
        """An outside system is about to be called: commit the entry as `started`, which claims its key."""

    @asynccontextmanager
    async def tables(self, *, writable: bool) -> AsyncIterator["ProfileTables | None"]:
        """The profile's tables. What is written stands only if the block ends well."""
        if self.schema is None:
            yield None
            return
        tables = ProfileTables(self, writable)
        try:
            yield tables
        except Exception:
            await tables.end(keep=False)
            raise
        await tables.end(keep=writable)


class ProfileTables:
    """A savepoint in which only the profile's own schema is on the search path."""

    def __init__(self, ledger: Ledger, writable: bool) -> None:
        self._ledger = ledger
        self._writable = writable
        self._open: asyncpg.Connection | None = None

    async def _connection(self) -> "asyncpg.Connection":
        if self._open is None:
            connection = await self._ledger.connection()
            mode = "" if self._writable else "; SET LOCAL transaction_read_only = on"
            await connection.execute(f"SAVEPOINT tool; SET LOCAL search_path = {self._ledger.schema}{mode}")
            self._open = connection
        return self._open

    async def end(self, *, keep: bool) -> None:
        if self._open is not None:
            undo = "ROLLBACK TO tool; RELEASE tool"
            await self._open.execute("RELEASE tool; SET LOCAL search_path TO DEFAULT" if keep else undo)

    async def execute(self, query: str, *args: Any) -> str:
        return str(await (await self._connection()).execute(query, *args))

    async def fetch(self, query: str, *args: Any) -> list[Any]:
        return list(await (await self._connection()).fetch(query, *args))

    async def fetchrow(self, query: str, *args: Any) -> Any:
        return await (await self._connection()).fetchrow(query, *args)

    async def fetchval(self, query: str, *args: Any) -> Any:
        return await (await self._connection()).fetchval(query, *args)


class TrialLedger(Ledger):
    """Keeps entries in memory. `scratch` is a connection to a throwaway copy of the profile's tables."""

    def __init__(self, scratch: "asyncpg.Connection | None" = None, schema: str | None = None) -> None:
        self.entries: list[Entry] = []
        self.schema = schema
        self._scratch = scratch
        self._begun = False

    async def connection(self) -> "asyncpg.Connection":
        assert self._scratch is not None
        if not self._begun:
            await self._scratch.execute("SAVEPOINT action")
            self._begun = True
        return self._scratch

    async def earlier(self, entry: Entry, since: datetime) -> Entry | None:
        standing = (e for e in self.entries if e.status in (*TOOK_EFFECT, "approval"))
        return next((e for e in standing if e.key == entry.key and e.at >= since), None)

    async def identity_tries(self, entry: Entry, since: datetime) -> int:
        return sum(e.guardrail == Guardrail.IDENTITY_FAILED and e.at >= since for e in self.entries)

    async def close(self, entry: Entry) -> bool:
        await self._end("RELEASE action")
        self.entries.append(entry)
        return True

    async def abandon(self) -> None:
        await self._end("ROLLBACK TO action; RELEASE action")

    async def _end(self, statement: str) -> None:
        if self._begun and self._scratch is not None:
            self._begun = False
            await self._scratch.execute(statement)
