"""Connections to a migrated database, external or embedded."""

import asyncio
import json
import logging
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any

import asyncpg

from haanji.control.db.embedded import EmbeddedServer
from haanji.control.db.migrate import migrate
from haanji.control.db.url import for_asyncpg
from haanji.pipeline.errors import HaanjiError

OUTAGE = (
    OSError,  # Includes timeouts.
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.PostgresSystemError,
    asyncpg.InvalidTransactionStateError,  # A primary that became a standby.
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.TransactionRollbackError,
    asyncpg.ObjectNotInPrerequisiteStateError,
    asyncpg.InvalidCachedStatementError,  # A newer worker has migrated the schema.
)
"""Errors that say nothing against the statement, so that it is worth trying again."""

logger = logging.getLogger(__name__)
_CONNECT_TIMEOUT_S = 10
_UNSTORABLE = re.compile(r"(\\\\)|\\u0000|[\ud800-\udfff]")


@contextmanager
def surviving(job: str) -> Iterator[None]:
    """For one round of a loop that must outlive any error. An outage is reported elsewhere."""
    try:
        yield
    except OUTAGE as error:
        logger.debug("Cannot %s for now: %r", job, error)
    except Exception:
        logger.exception("Cannot %s", job)


def to_json(value: Any) -> str:
    """JSON that Postgres accepts: it has no NaN, no NUL and no half of a surrogate pair."""
    try:
        text = _ENCODER.encode(value)
    except ValueError:
        text = _ENCODER.encode(json.loads(json.dumps(value, default=_plain), parse_constant=lambda _: None))
    return text if text.isascii() and "\\u0000" not in text else _UNSTORABLE.sub(r"\1", text)


def _plain(value: Any) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False, default=_plain)


class Database:
    def __init__(self, url: str, server: EmbeddedServer | None = None) -> None:
        self.url = for_asyncpg(url)
        self._server = server
        self.pool: asyncpg.Pool = asyncpg.create_pool(
            min_size=0, max_size=10, connect=self.connect, reset=_keep_session
        )

    async def connect(self, *_: Any, **options: Any) -> asyncpg.Connection:
        """A connection outside the pool. JSON columns are Python values, and ids are strings."""
        try:
            connection = await asyncpg.connect(self.url, timeout=_CONNECT_TIMEOUT_S, **options)
        except ConnectionRefusedError:
            if self._server is None:
                raise
            try:
                self.url = await asyncio.to_thread(self._server.start)
            except HaanjiError as error:
                raise ConnectionError(str(error)) from error
            connection = await asyncpg.connect(self.url, timeout=_CONNECT_TIMEOUT_S, **options)
        await connection.set_type_codec(
            "jsonb", schema="pg_catalog", encoder=_encode_jsonb, decoder=_decode_jsonb, format="binary"
        )
        await connection.set_type_codec(
            "uuid", schema="pg_catalog", encoder=_encode_uuid, decoder=_decode_uuid, format="binary"
        )
        return connection


def _encode_jsonb(value: Any) -> bytes:
    return b"\x01" + to_json(value).encode()


def _decode_jsonb(data: bytes) -> Any:
    return json.loads(data[1:])


def _encode_uuid(value: Any) -> bytes:
    return bytes.fromhex(str(value).replace("-", ""))


def _decode_uuid(data: bytes) -> str:
    digits = data.hex()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


async def _keep_session(connection: asyncpg.Connection) -> None:
    """Pooled connections hold no session state, which saves a round trip on each release."""


@asynccontextmanager
async def open_database(data_dir: Path, url: str | None = None) -> AsyncIterator[Database]:
    server = None if url else EmbeddedServer(data_dir / "postgres")
    try:
        if server:
            url = await asyncio.to_thread(server.start)
        database = Database(str(url), server)
        await database.pool
        try:
            await _prepare(database)
            yield database
        finally:
            try:
                await asyncio.wait_for(database.pool.close(), _CONNECT_TIMEOUT_S)
            except OUTAGE:
                database.pool.terminate()
    finally:
        if server:
            await asyncio.to_thread(server.stop)


async def _prepare(database: Database) -> None:
    try:
        with suppress(TimeoutError):  # Loading the models may have starved it, or a managed server is waking.
            await database.pool.execute("select")
        async with database.pool.acquire() as connection:
            await migrate(connection)
    except (*OUTAGE, asyncpg.PostgresError, ValueError) as error:
        cause = str(error) or "no answer"
        raise HaanjiError(f"cannot use the database (check DATABASE_URL): {cause}") from error
