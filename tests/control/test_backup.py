"""Backup, restore, the move to another server, and databases of earlier versions."""

import asyncio
import os
import shutil
import signal
import zipfile
from contextlib import asynccontextmanager
from datetime import timedelta
from itertools import count
from pathlib import Path

import asyncpg
import pytest

from haanji.control.calls.records import get_call, list_calls
from haanji.control.db import account, backup, migrate
from haanji.control.db.url import for_asyncpg
from haanji.control.gateway.tables import create_tables
from haanji.control.store import open_store
from haanji.pipeline.errors import HaanjiError
from tests.control import schemas
from tests.control.rig import catalog, rigs
from tests.control.schemas.sample import BLOCKED, CONFIRMED, SAID, fill
from tests.haanji.test_cli import haanji
from tests.support import free_port, missing_peer, until
from tests.telephony.sip.live import certificate

DUMPS = sorted(schemas.FOLDER.glob("*.sql"))
_numbers = count()
_SHAPE = """
select format('%s.%s %s %s', table_name, column_name, data_type, is_nullable) from information_schema.columns
where table_schema = 'public' union all select indexdef from pg_indexes where schemaname = 'public'
union all select conname || pg_get_constraintdef(oid) from pg_constraint
where connamespace = 'public'::regnamespace and contype = 'f'
union all select prosrc from pg_proc where pronamespace = 'public'::regnamespace and proname <> 'moment'
union all select tgname || tgenabled::text from pg_trigger where not tgisinternal order by 1"""


@asynccontextmanager
async def connect(url):
    connection = await asyncpg.connect(for_asyncpg(url))
    yield connection
    await connection.close()


@pytest.fixture
async def empty_url(postgres_url):
    name = f"empty_{next(_numbers)}"
    async with connect(postgres_url) as admin:
        await admin.execute(f"create database {name} template template0")
    return postgres_url.replace("/postgres?", f"/{name}?")


async def contents(url):
    async with connect(url) as connection:
        await connection.execute("set timezone = 'UTC'")
        return {
            table["name"]: sorted(
                row[0] for row in await connection.fetch(f"select t::text from {table['name']} t")
            )
            for table in await connection.fetch(backup._TABLES)
        }


async def shape(url):
    async with connect(url) as connection:
        return [" ".join(row[0].split()) for row in await connection.fetch(_SHAPE)]


@pytest.fixture
async def saved(store, tmp_path):
    await fill(store)
    async with store.transaction() as connection:
        await create_tables(connection, catalog().get("site-procurement"), "profile_site", sample=True)
        await connection.execute(
            'create schema profile_gone; create table profile_gone."Odd name" as select 1 a'
        )
    scripts = {"profile_site": (catalog().get("site-procurement").folder / "tables.sql").read_text()}
    async with store.pool.acquire() as connection:
        await backup.back_up(connection, tmp_path / "backup.zip", scripts)
    return tmp_path / "backup.zip"


async def test_a_restored_database_is_the_same_and_goes_on_working(saved, database_url, empty_url, tmp_path):
    async with connect(empty_url) as connection:
        await backup.restore(connection, saved, keep_queue=True)
    assert await contents(empty_url) == await contents(database_url)
    assert await shape(empty_url) == await shape(database_url)
    assert saved.stat().st_mode & 0o077 == 0
    async with open_store(tmp_path / "restored", empty_url) as store, rigs(store) as make:
        assert await make().after(hours=4) == 2  # The retry and the callback.
        assert store.journal.dropped == 0


async def test_calls_that_waited_in_a_backup_are_not_rung_again(saved, empty_url, tmp_path):
    async with connect(empty_url) as connection:
        assert (await backup.restore(connection, saved, keep_queue=False)).cancelled == 2
    async with open_store(tmp_path / "restored", empty_url) as store, rigs(store) as make:
        assert await make().after(hours=4) == 0


async def test_a_bad_restore_names_the_cause_and_changes_nothing(saved, database_url, empty_url, tmp_path):
    def edited(name, change):
        with zipfile.ZipFile(saved) as old, zipfile.ZipFile(copy := tmp_path / f"{name}.zip", "w") as new:
            for entry in old.namelist():
                new.writestr(entry, change(old.read(entry)) if entry == name else old.read(entry))
        return copy

    (cut := tmp_path / "cut.zip").write_bytes(saved.read_bytes()[:-100])
    before = await contents(database_url)
    for url, file, cause in [
        (database_url, saved, "not empty"),
        (empty_url, cut, "damaged"),
        (empty_url, tmp_path / "missing", "No such file"),
        (empty_url, edited("turns.copy", lambda rows: rows.partition(b"\n")[2]), "1 rows in place of 2"),
        (
            empty_url,
            edited("manifest.json", lambda text: text.replace(b'"schema": ', b'"schema": 9', 1)),
            "backup has",
        ),
    ]:
        async with connect(url) as connection:
            with pytest.raises(HaanjiError, match=cause):
                await backup.restore(connection, file, keep_queue=True)
    assert (await contents(database_url), await contents(empty_url)) == (before, {})
    async with connect(database_url) as connection:
        with pytest.raises(HaanjiError, match="exists already"):
            await backup.back_up(connection, saved, {})


async def test_an_older_backup_is_migrated_after_its_rows_are_in(saved, empty_url, tmp_path, monkeypatch):
    folder = shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations")
    (folder / "900_later.sql").write_text("alter table do_not_call rename phone to number")
    monkeypatch.setattr(migrate.migrate, "__defaults__", (folder,))
    async with connect(empty_url) as connection:
        await backup.restore(connection, saved, keep_queue=True)
        assert await connection.fetchval("select number from do_not_call") == BLOCKED


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
async def test_the_database_of_every_version_opens(dump, empty_url, database_url, tmp_path):
    schemas.load(dump, empty_url)
    async with open_store(tmp_path, empty_url) as store, rigs(store) as make:
        assert await shape(empty_url) == await shape(database_url), "a migration was changed in place"
        (confirmed,) = [call for call in await list_calls(store, limit=10) if call["phone"] == CONFIRMED]
        record = await get_call(store, confirmed["id"])
        assert (record["outcome"], record["attempts"][0]["turns"][1]["text"]) == ("confirmed", SAID)
        rig = make()
        await rig.at(await store.pool.fetchval("select max(due_at) from calls") + timedelta(minutes=1))
        assert await rig.run() == 2


def test_the_newest_schema_has_a_dump():
    newest = max(path.name[:3] for path in migrate.MIGRATIONS.glob("*.sql"))
    assert newest in [dump.stem for dump in DUMPS], "run `python -m tests.control.schemas`"


@pytest.fixture
async def managed(tmp_path, monkeypatch):
    """Debian's Postgres, taking only TLS, for a user who is no superuser. Yields its URL and certificate."""
    installs = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres")) or missing_peer("postgresql")
    (cluster := tmp_path / "managed").mkdir(mode=0o700)
    pem, port = certificate(tmp_path), free_port()
    with (tmp_path / "managed.log").open("wb") as log, monkeypatch.context() as patch:
        patch.setattr(account, "binaries", lambda: installs[-1].parent)
        patch.setattr(account, "_public_binaries", lambda: installs[-1].parent)
        assert account.launch("initdb", cluster, ["-U", "admin", "-E", "UTF8", "--no-sync"], log).wait() == 0
        key = Path(shutil.copy(pem, cluster / "server.key"))
        key.chmod(0o600)
        shutil.chown(cluster, os.geteuid())  # So that the launch hands the new files over too.
        (cluster / "pg_hba.conf").write_text(
            "hostssl all admin all trust\nhostssl all all all scram-sha-256\n"
        )
        options = [f"--port={port}", "--ssl=on", "--ssl_cert_file=server.key", "--unix_socket_directories="]
        server = account.launch("postgres", cluster, [*options, "--listen_addresses=127.0.0.1"], log)
    try:
        await until(lambda: b"ready to accept" in (tmp_path / "managed.log").read_bytes(), 60)
        async with connect(f"postgresql://admin@127.0.0.1:{port}/postgres?sslmode=require") as admin:
            await admin.execute("create user shop password 'p@ss/word'")
            await admin.execute("create database calls owner shop")
        yield f"postgres://shop:p%40ss%2Fword@localhost:{port}/calls", pem
    finally:
        server.send_signal(signal.SIGQUIT)
        server.wait()


@pytest.mark.slow
async def test_managed_urls_connect_over_tls_and_check_what_they_ask_to(managed, tmp_path, monkeypatch):
    url, pem = managed

    async def opens(options):
        async with open_store(tmp_path / "data", f"{url}?{options}") as store:
            return await store.pool.fetchval("select ssl from pg_stat_ssl where pid = pg_backend_pid()")

    for options in [
        "",
        "ssl=true",
        "sslmode=require&connect_timeout=10&keepalives_idle=30&application_name=haanji",
        f"sslmode=verify-ca&sslrootcert={pem}",
        f"sslmode=verify-full&sslrootcert={pem}&channel_binding=require",
    ]:
        assert await opens(options), options
    for options, cause in [
        ("sslmode=disable", "no encryption"),
        (f"sslmode=verify-full&sslrootcert={certificate(tmp_path, 'other')}", "certificate verify failed"),
        ("sslmode=require&channel_binding=require", "certificate verify failed"),
        ("sslrootcert=system", "certificate verify failed"),
        ("sslmode=verify-full&sslrootcert=missing.pem", "No such file"),
        ("pgbouncer=true", "direct address"),
    ]:
        with pytest.raises(HaanjiError, match=cause):
            await opens(options)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    assert await opens("sslmode=require&channel_binding=require")


@pytest.mark.slow
async def test_the_embedded_database_moves_to_a_managed_one_and_comes_back_from_a_backup(managed, tmp_path):
    url = "{}?sslmode=verify-full&sslrootcert={}".format(*managed)

    async def db(*arguments, folder=tmp_path):
        result = await asyncio.to_thread(haanji, "db", *arguments, cwd=folder)
        return result.returncode, result.stdout + result.stderr

    assert "there is no database" in (await db("backup", "none.zip"))[1]
    async with open_store(tmp_path / "data") as store:
        await fill(store)
        before = await contents(store.database.url)
        assert "is in use" in (await db("move", url))[1]
    code, said = await db("move", url)
    assert (code, await contents(url)) == (0, before), said
    assert not (tmp_path / "data/postgres").exists()
    async with open_store(tmp_path / "data", url) as store, rigs(store) as make:
        assert await make().after(hours=4) == 2
    (tmp_path / ".env").write_text(f"DATABASE_URL={url}\n")
    assert (await db("backup", "all.zip"))[0] == 0
    (other := tmp_path / "other").mkdir()
    assert "Restored" in (await db("restore", "../all.zip", folder=other))[1]
    assert "is not empty" in (await db("move", url, folder=other))[1]
    async with open_store(other / "data") as store:
        assert await contents(store.database.url) == await contents(url)
