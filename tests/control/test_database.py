import os
import signal
import stat

import asyncpg
import pytest

from haanji.control.db import account
from haanji.control.db.pool import OUTAGE
from haanji.control.store import open_store
from haanji.pipeline.errors import HaanjiError
from tests.support import free_port, until


def server_pid(data):
    return int((data / "postgres/cluster/postmaster.pid").read_text().split()[0])


async def answers(store):
    try:
        return await store.pool.fetchval("select count(*) from do_not_call")
    except OUTAGE:
        return False


@pytest.mark.slow
@pytest.mark.parametrize("namespaces", [True, False])
async def test_embedded_server_is_private_shared_and_survives_a_kill(tmp_path, monkeypatch, namespaces):
    if not namespaces:
        monkeypatch.setattr(account, "user_namespace", list)
    home = tmp_path / "home"
    home.mkdir(mode=0o700)
    data = home / ("long name " * 20).strip() / "data"
    modes = {folder: folder.stat().st_mode for folder in (home, *home.parents)}
    async with open_store(data) as first:
        async with open_store(data) as second:
            await second.pool.execute("insert into do_not_call values ('+919800000001')")
        assert await first.pool.fetchval("show unix_socket_directories") == ""
        with pytest.raises(asyncpg.InvalidPasswordError):
            await asyncpg.connect(first.database.url.replace("haanji:", "haanji:x"))
        killed = server_pid(data)
        os.kill(killed, signal.SIGKILL)
        await first.pool.expire_connections()
        assert await until(lambda: answers(first), 90) == 1
        assert server_pid(data) != killed
    assert not (data / "postgres/cluster/postmaster.pid").exists()
    assert stat.S_IMODE(data.stat().st_mode) == 0o700
    assert modes == {folder: folder.stat().st_mode for folder in modes}


async def test_a_newer_database_is_refused(store, database_url, tmp_path):
    await store.pool.execute("insert into migrations values (999)")
    with pytest.raises(HaanjiError, match="schema 999"):
        async with open_store(tmp_path, database_url):
            pass


async def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    with pytest.raises(HaanjiError, match="DATABASE_URL") as raised:
        async with open_store(tmp_path, f"postgresql://me:hunter22@127.0.0.1:{free_port()}/x"):
            pass
    assert "hunter22" not in str(raised.value)


async def test_json_that_postgres_cannot_hold_is_cleaned(store):
    value = {"a": "x\0y\ud800", "b": "\\u0000 हाँ"}
    assert await store.pool.fetchval("select $1::jsonb", value) == {"a": "xy", "b": "\\u0000 हाँ"}
