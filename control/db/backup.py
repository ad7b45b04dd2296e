"""Backups: a zip file with each table's rows in COPY's text format, and a manifest.

The embedded `pg_dump` has no TLS, and its output does not load into an older server. Here the rows pass
through our own connection, and the tables are made again by the migrations that first made them.
"""

import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import AsyncIterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO

import asyncpg

from haanji.control.db.migrate import migrate
from haanji.pipeline.errors import HaanjiError

_MANIFEST = "manifest.json"
_CHUNK_BYTES = 1 << 20
_OURS = r"(n.nspname = current_schema() or n.nspname like 'profile\_%')"
_TABLES = f"""
select c.oid::regclass::text as name,
       array_agg(format('%I', attname) order by attnum) as columns,
       array_agg(format_type(atttypid, atttypmod) order by attnum) as types,
       nullif(n.nspname, current_schema()) as schema, c.relname as bare_name,
       array_agg(attname order by attnum) as bare_columns
from pg_class c join pg_namespace n on n.oid = relnamespace
join pg_attribute on attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = ''
where relkind = 'r' and {_OURS} and c.oid::regclass::text <> 'migrations'
  and not exists (select from pg_depend where objid = c.oid and deptype = 'e')
group by c.oid, n.nspname, c.relname order by 1"""
_SEQUENCES = f"""
select c.oid::regclass::text, pg_sequence_last_value(c.oid) from pg_class c
join pg_namespace n on n.oid = relnamespace where relkind = 'S' and {_OURS}"""
_FOREIGN_KEYS = """
select conrelid::regclass::text, format('%I', conname), pg_get_constraintdef(oid) from pg_constraint
where contype = 'f' and conparentid = 0 and conrelid::regclass::text = any($1)"""
_PORTABLE = (
    "set local datestyle = 'ISO'; set local intervalstyle = 'postgres'; set local statement_timeout = 0"
)
# A call about something in another system frees its key, so that the other system can ask for it again.
_CANCEL_QUEUE = """
update calls set status = 'cancelled', reason = 'restored from a backup', finished_at = moment(),
    key = case when reference is null then key end
where status in ('queued', 'active') and outcome is null and direction = 'outbound'"""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: list[str]
    types: list[str]
    schema: str | None
    bare_name: str
    bare_columns: list[str]
    rows: int


@dataclass(frozen=True, slots=True)
class Restored:
    tables: list[Table]
    cancelled: int


async def back_up(connection: asyncpg.Connection, file: Path, scripts: Mapping[str, str]) -> list[Table]:
    """One consistent moment, while calls go on. `scripts` make the profiles' tables, by schema."""
    if file.exists():
        raise HaanjiError(f"{file} exists already; name a new file")
    try:
        with tempfile.NamedTemporaryFile(dir=file.parent, prefix=f".{file.name}.") as draft:
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                async with connection.transaction(isolation="repeatable_read", readonly=True):
                    tables = await _dump(connection, archive, scripts)
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).rename(file)
            Path(draft.name).touch()  # For the block to delete.
    except OSError as error:
        raise HaanjiError(f"cannot write {file}: {error.strerror or error}") from error
    return tables


async def _dump(
    connection: asyncpg.Connection, archive: zipfile.ZipFile, scripts: Mapping[str, str]
) -> list[Table]:
    if not await connection.fetchval("select to_regclass('migrations') is not null"):
        raise HaanjiError("this database has never been used by Haanji, so there is nothing to back up")
    await connection.execute(_PORTABLE)
    tables = []
    for found in await connection.fetch(_TABLES):
        with archive.open(f"{found['name']}.copy", "w", force_zip64=True) as entry:

            async def write(rows: bytes, entry: IO[bytes] = entry) -> None:
                entry.write(rows)

            query = f"select {', '.join(found['columns'])} from only {found['name']}"
            status = await connection.copy_from_query(query, output=write)
        tables.append(Table(**found, rows=int(status.split()[1])))
    schemas = {table.schema for table in tables}
    manifest = {
        "schema": await connection.fetchval("select max(number) from migrations"),
        "scripts": {schema: script for schema, script in scripts.items() if schema in schemas},
        "tables": [asdict(table) for table in tables],
        "sequences": dict(await connection.fetch(_SEQUENCES)),
    }
    archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
    return tables


async def restore(connection: asyncpg.Connection, file: Path, *, keep_queue: bool) -> Restored:
    """All or nothing, into an empty database. Calls that were waiting may have been rung since."""
    try:
        with zipfile.ZipFile(file) as archive:
            async with connection.transaction():
                tables = await _load(connection, archive)
                await migrate(connection)
                status = "0" if keep_queue else await connection.execute(_CANCEL_QUEUE)
    except OSError as error:
        raise HaanjiError(f"cannot read {file}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError) as error:
        raise HaanjiError(f"{file} is damaged, or is not from `haanji db backup`: {error}") from error
    await connection.execute(f"analyze {', '.join(table.name for table in tables)}")
    return Restored(tables, int(status.split()[-1]))


async def _load(connection: asyncpg.Connection, archive: zipfile.ZipFile) -> list[Table]:
    manifest = json.loads(archive.read(_MANIFEST))
    tables = [Table(**table) for table in manifest["tables"]]
    await connection.execute(_PORTABLE)
    for existing in await connection.fetch(_TABLES):
        if await connection.fetchval(f"select exists (select from {existing['name']})"):
            raise HaanjiError(f"the target database is not empty: its table {existing['name']} has rows")
    await migrate(connection, up_to=manifest["schema"])
    await _make_other_tables(connection, tables, manifest["scripts"])
    names = [table.name for table in tables]
    keys = await connection.fetch(_FOREIGN_KEYS, names)
    for name, key, _ in keys:
        await connection.execute(f"alter table {name} drop constraint {key}")
    for table in tables:
        # A profile's script may have put rows in, and its triggers have done their work once already.
        await connection.execute(f"truncate {table.name}; alter table {table.name} disable trigger user")
        with archive.open(f"{table.name}.copy") as entry:
            await connection.copy_to_table(
                table.bare_name, schema_name=table.schema, columns=table.bare_columns, source=_chunks(entry)
            )
        await connection.execute(f"alter table {table.name} enable trigger user")
        if (rows := await connection.fetchval(f"select count(*) from only {table.name}")) != table.rows:
            raise HaanjiError(
                f"{table.name} has {rows:,} rows in place of {table.rows:,}; nothing was changed"
            )
    for name, key, definition in keys:
        await connection.execute(f"alter table {name} add constraint {key} {definition}")
    for name, value in manifest["sequences"].items():
        await connection.execute("select setval(to_regclass($1), $2)", name, value)
    return tables


async def _make_other_tables(
    connection: asyncpg.Connection, tables: list[Table], scripts: Mapping[str, str]
) -> None:
    """A table that no script makes, as of a profile that has been removed, comes back with columns alone."""
    path = await connection.fetchval("show search_path")
    for schema in {table.schema for table in tables if table.schema}:
        await connection.execute(
            f'create schema if not exists "{schema}"; set local search_path = "{schema}"'
        )
        await connection.execute(f"{scripts.get(schema, '')}\n;select")
    await connection.execute("select set_config('search_path', $1, true)", path)
    for table in tables:
        columns = ", ".join(map(" ".join, zip(table.columns, table.types, strict=True)))
        await connection.execute(f"create table if not exists {table.name} ({columns})")


async def _chunks(entry: IO[bytes]) -> AsyncIterator[bytes]:
    while chunk := entry.read(_CHUNK_BYTES):
        yield chunk
