"""A full disk, a dead object store, a jumping clock and no model hub, each around a real call."""

import asyncio
import subprocess
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import aiohttp
import pytest
import soundfile
import time_machine

from haanji.control.calls.records import get_call
from haanji.engine import Engine
from haanji.pipeline.hooks import CallRequest
from haanji.settings import make_settings
from tests.control.test_outage import Cable
from tests.haanji.operations.servers import KEYS, Server, tables
from tests.haanji.operations.town import new_number
from tests.haanji.test_cli import haanji
from tests.seaweed import s3_settings, seaweed
from tests.support import free_port, missing_peer, program, until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]


@asynccontextmanager
async def engine_on(folder, settings):
    ports = {"http": {"port": 0}, "sip": {"port": 0}}
    async with Engine(make_settings(settings | ports, folder, KEYS)) as engine:
        yield engine


async def held_call(engine, town):
    town.speaking.clear()
    call = await engine.plane.dispatcher.dispatch("quick", CallRequest(new_number(), {}))
    await until(lambda: town.talking)
    return call.id


async def finished(read):
    async def done():
        await asyncio.sleep(0.1)
        return (record := await read()).get("status") == "done" and record

    record = await until(done, 60)
    (attempt,) = record["attempts"]
    assert (record["outcome"], attempt["end_reason"]) == ("confirmed", "completed")
    return attempt


async def served_record(server, call_id):
    return (await server.get(f"/calls/{call_id}"))[1]


async def readiness(server, **wanted):
    async def reached():
        status, body = await server.get("/ready")
        return wanted.items() <= body.items() and status

    return await until(reached)


async def test_a_full_disk_stops_new_calls_and_loses_no_outcome_even_with_the_database_away(
    tmp_path, database_url, town, double
):
    private = [program("unshare"), "--user", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], check=False).returncode:
        missing_peer("a kernel that allows user namespaces")
    wrapper = [*private, "sh", "-c", 'mkdir data && mount -t tmpfs -o size=8m disk data && exec "$@"', "sh"]
    async with Cable(database_url).laid() as cable:
        settings = tables(cable.url, double, town, worker={"min_free_mb": 2})
        async with Server(tmp_path / "server", settings, wrapper=wrapper) as server:
            await server.ready()
            data = Path(f"/proc/{server.process.pid}/cwd/data")
            town.speaking.clear()
            first = await server.dispatch(new_number())
            await until(lambda: town.talking)
            with pytest.raises(OSError, match="No space"):
                (data / "filler").write_bytes(bytes(9 << 20))
            assert await readiness(server, disk="full", database="ok") == 503
            second = await server.dispatch(new_number())
            refused = await town.call_in(server.sip_port)
            await until(lambda: refused.over)

            cable.cut("refuse")
            town.speaking.set()
            await town.finished()
            assert [talk.served for talk in town.talks] == [True, False]
            await until(lambda: "Neither the database nor the disk" in server.log)
            assert await readiness(server, database="unavailable") == 503
            assert (await server.metrics())["haanji_database_up"] == {None: 0}
            cable.cut(None)
            attempt = await finished(lambda: served_record(server, first))
            assert len(attempt["turns"]) == 4
            if attempt["recording"]:  # What was written before the disk filled may still fit.
                assert soundfile.info(data / "recordings" / attempt["recording"]).frames
            assert (await served_record(server, second))["status"] == "queued"
            assert not [*data.glob("spool/*.part"), *data.glob("recordings/in-progress/*")]

            (data / "filler").unlink()
            assert (await finished(lambda: served_record(server, second)))["recording"]
            assert await readiness(server, disk="ok") == 200


async def test_with_a_dead_object_store_calls_go_on_and_recordings_wait(tmp_path, database_url, town, double):
    s3 = s3_settings()
    async with engine_on(tmp_path, tables(database_url, double, town, recordings=s3)) as engine:
        call_id = await held_call(engine, town)
        town.speaking.set()
        name = (await finished(lambda: get_call(engine.store, call_id)))["recording"]
        await until(lambda: engine.store.pool.fetchval("select error from outbox where error is not null"))
        async with aiohttp.request("GET", f"{engine.url}/ready") as response:
            assert (response.status, (await response.json())["object_store"]) == (200, "unavailable")
        audio = engine.plane.recordings.local_path(name).read_bytes()
        async with seaweed(tmp_path / "s3", s3) as bucket:
            await engine.store.pool.execute("update outbox set due_at = now()")
            await until(lambda: not engine.plane.recordings.local_path(name), 60)
            assert await (await bucket.get_async(name)).bytes_async() == audio
            assert await engine.plane.recordings.check(30) == "ok"


async def shift_database_clock(store, jump):
    await store.pool.execute(
        "create or replace function moment() returns timestamptz language sql stable"
        f" as $$ select statement_timestamp() + interval '{jump.total_seconds()} s' $$"
    )


async def test_calls_ride_out_jumps_of_the_wall_clock(tmp_path, database_url, town, double):
    async with engine_on(tmp_path, tables(database_url, double, town)) as engine:
        call_id = await held_call(engine, town)
        orphan = await engine.store.pool.fetchval(
            """with call as (insert into calls (id, profile, phone, lang, status)
                             values (gen_random_uuid(), 'quick', '+919800000002', 'en-IN', 'active')
                             returning id)
               insert into attempts (id, call_id, route, dialled, started_at, lease_until)
               select id, id, 'main', true, moment(), moment() + interval '1 day 15 s'
               from call returning id"""
        )
        with time_machine.travel(datetime.now(UTC)) as clock:
            for jump in (timedelta(days=1), timedelta(days=-2)):
                clock.shift(jump)
                await shift_database_clock(engine.store, jump)
                await asyncio.sleep(4)
            # A dead worker's lease, taken before the jump back, is not believed for days.
            query = "select end_reason from attempts where id = $1"
            assert await until(lambda: engine.store.pool.fetchval(query, orphan)) == "lost"
            assert (await get_call(engine.store, call_id))["attempts"][0]["end_reason"] is None
            town.speaking.set()
            attempt = await finished(lambda: get_call(engine.store, call_id))
            await town.finished()
            later = await held_call(engine, town)
            town.speaking.set()
            await finished(lambda: get_call(engine.store, later))
        began, ended = (datetime.fromisoformat(str(attempt[key])) for key in ("started_at", "ended_at"))
        assert timedelta(0) < ended - began < timedelta(minutes=5)
        assert list(town.rings.values()) == [1, 1]


async def test_a_call_needs_no_model_hub_once_the_models_are_downloaded(tmp_path, database_url, town, double):
    download = await asyncio.to_thread(haanji, "models", "download", "--to", "models", cwd=tmp_path)
    assert download.returncode == 0, download.stderr
    asked = []
    hub = await asyncio.start_server(
        lambda _, writer: (asked.append(1), writer.close()), "127.0.0.1", port := free_port()
    )
    nowhere = str(tmp_path / "empty")
    offline = {
        "HF_ENDPOINT": f"http://127.0.0.1:{port}",
        "HF_HOME": nowhere,
        "HF_HUB_CACHE": nowhere,
        "HOME": nowhere,
    }
    settings = tables(
        database_url, double, town, speech={"models_dir": str(tmp_path / "models")}, knowledge={}
    )
    async with hub, Server(tmp_path / "server", settings, environment=offline) as server:
        await server.ready()
        call_id = await server.dispatch(new_number())
        await finished(lambda: served_record(server, call_id))
    assert (asked, double.sessions, '"ERROR"' in server.log) == ([], [], False)
