"""Brings a database up to the numbered files in `migrations/`."""

from pathlib import Path

import asyncpg

from haanji.pipeline.errors import HaanjiError

MIGRATIONS = Path(__file__).with_name("migrations")
_LOCK = 0x4841414E4A4901


async def migrate(
    connection: asyncpg.Connection, folder: Path = MIGRATIONS, *, up_to: int | None = None
) -> None:
    """Apply what is missing in one transaction, under a lock, so that workers may start together."""
    known = {int(path.name.partition("_")[0]): path for path in folder.glob("*.sql")}
    async with connection.transaction():
        await connection.execute(
            f"select pg_advisory_xact_lock({_LOCK});"
            "create table if not exists migrations"
            " (number integer primary key, applied_at timestamptz not null default now())"
        )
        applied = {row["number"] for row in await connection.fetch("select number from migrations")}
        if newer := {*applied, up_to or min(known)} - known.keys():
            what = "database" if max(newer) in applied else "backup"
            raise HaanjiError(
                f"the {what} has schema {max(newer)}, and this Haanji knows only up to {max(known)}: "
                "upgrade Haanji, or restore a backup made with this version"
            )
        if up_to and max(applied, default=0) > up_to:
            raise HaanjiError("the target database has a newer schema than the backup: use a new database")
        for number in sorted(known.keys() - applied):
            if up_to and number > up_to:
                break
            await connection.execute(known[number].read_text(encoding="utf-8"))
            await connection.execute("insert into migrations (number) values ($1)", number)
