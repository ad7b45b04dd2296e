"""`haanji db`: backup, restore and move."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

import asyncpg
import typer

from haanji.cli.common import ConfigOption, run
from haanji.control.db.backup import Table, back_up, restore
from haanji.control.db.embedded import EmbeddedServer
from haanji.control.db.pool import OUTAGE
from haanji.control.db.url import for_asyncpg
from haanji.control.gateway.tables import schema_of, script
from haanji.control.store import open_store
from haanji.pipeline.errors import HaanjiError
from haanji.settings import Settings, load_profiles, load_settings

app = typer.Typer(help="Back up, restore and move the database.")
_CONNECT_S = 10


@app.command("backup")
def backup_command(file: Path, config: ConfigOption = None) -> None:
    """Write the whole database to a new file, while calls go on. Recordings are not in it."""
    settings = load_settings(config)
    if not (settings.postgres_url or _embedded(settings).exists):
        raise HaanjiError(f"there is no database in {settings.data_dir}, and DATABASE_URL is not set")

    async def work() -> None:
        async with _connected(settings, settings.postgres_url) as connection:
            print(f"Wrote {_size(await back_up(connection, file, _scripts(settings)))} to {file}.")

    run(work())


@app.command("restore")
def restore_command(
    file: Path,
    keep_queue: Annotated[
        bool,
        typer.Option("--keep-queue", help="Dial the calls that were waiting. Only if none was rung since."),
    ] = False,
    config: ConfigOption = None,
) -> None:
    """Load a backup into an empty database. Calls that were waiting in it are cancelled."""
    settings = load_settings(config)

    async def work() -> None:
        async with _connected(settings, settings.postgres_url) as connection:
            restored = await restore(connection, file, keep_queue=keep_queue)
        print(f"Restored {_size(restored.tables)}.")
        if restored.cancelled:
            print(f"{restored.cancelled:,} waiting calls were cancelled, as they may have been rung since.")

    run(work())


@app.command()
def move(
    url: Annotated[str, typer.Argument(envvar="TARGET_DATABASE_URL", help="An empty Postgres database.")],
    config: ConfigOption = None,
) -> None:
    """Move the embedded database to an external one. Stop the server first."""
    run(_move(load_settings(config), url))


async def _move(settings: Settings, url: str) -> None:
    server = _embedded(settings)
    if not server.exists:
        raise HaanjiError(f"there is no embedded database in {settings.data_dir}")
    if server.in_use:
        raise HaanjiError("the embedded database is in use: stop `haanji serve` and any other command first")
    async with _connected(settings, url) as target, open_store(settings.data_dir) as store:
        with tempfile.TemporaryDirectory(dir=settings.data_dir) as folder:
            async with store.pool.acquire() as source:
                await back_up(source, file := Path(folder, "backup"), _scripts(settings))
            restored = await restore(target, file, keep_queue=True)
    # Left in its place, it would ring its queue a second time whenever DATABASE_URL was forgotten.
    kept = server.retire()
    print(
        f"Moved {_size(restored.tables)}; every table's count agrees. Now set DATABASE_URL to that address."
    )
    print(f"The old database is in {kept}, which you may delete.")


def _embedded(settings: Settings) -> EmbeddedServer:
    return EmbeddedServer(settings.data_dir / "postgres")


def _scripts(settings: Settings) -> dict[str, str]:
    profiles = load_profiles(settings).working()
    return {schema: script(one, "tables.sql") or "" for one in profiles if (schema := schema_of(one))}


def _size(tables: list[Table]) -> str:
    return f"{sum(table.rows for table in tables):,} rows of {len(tables)} tables"


@asynccontextmanager
async def _connected(settings: Settings, url: str | None) -> AsyncIterator[asyncpg.Connection]:
    """Nothing is migrated, so a backup made after installing an upgrade is still of the old schema."""
    server = _embedded(settings)
    try:
        if not url:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            url = await asyncio.to_thread(server.start)
        connection = await asyncpg.connect(for_asyncpg(url), timeout=_CONNECT_S)
        try:
            yield connection
        finally:
            connection.terminate()
    except (*OUTAGE, asyncpg.PostgresError, ValueError) as error:
        raise HaanjiError(f"cannot use the database: {str(error) or 'no answer'}") from error
    finally:
        await asyncio.to_thread(server.stop)
