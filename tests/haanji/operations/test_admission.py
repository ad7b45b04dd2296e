"""What a running server takes and refuses: incoming calls, and reloads."""

import asyncio
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from haanji.control.store import background
from tests.haanji.operations.servers import START_S, TOKEN, Server, tables
from tests.haanji.operations.town import new_number
from tests.support import free_port, program, until
from tests.telephony.sip.live import free_ports, running

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]


def incoming_only(database_url, **more):
    trunk = {"uri": "sip:127.0.0.1:5070", "caller_id": "+918040000000", "max_calls": 100}
    return {
        "database_url": database_url,
        "token": TOKEN,
        "knowledge": {"enabled": False},
        "trunks": {"main": trunk | {"inbound_profile": "loyalty-support"}},
    } | more


async def sipp_calls(server, folder, count):
    """SIPp's stock caller, at five calls a second of two seconds each. Returns whether all were answered."""
    port = free_ports(6)
    ours = ["-i", "127.0.0.1", "-p", port, "-mi", "127.0.0.1", "-mp", port + 2, "-ci", "127.0.0.1"]
    load = ["-sn", "uac", "-r", 5, "-d", 2000, "-m", count, "-nostdin", f"127.0.0.1:{server.sip_port}"]
    async with running(program("sipp"), *ours, *load, folder=folder, port=port + 2) as process:
        return await asyncio.wait_for(process.wait(), 90) == 0


async def test_a_nearly_idle_worker_answers_every_call(tmp_path, database_url):
    async with Server(tmp_path / "server", incoming_only(database_url), environment={}) as server:
        assert await sipp_calls(await server.ready(), tmp_path, 50)
        assert "was refused" not in server.log


async def test_a_refusal_is_logged_and_counted(tmp_path, database_url):
    settings = incoming_only(database_url, worker={"max_calls": 1})
    async with Server(tmp_path / "server", settings, environment={}) as server:
        assert not await sipp_calls(await server.ready(), tmp_path, 3)
        refusals = server.log.count("was refused: max_calls")
        assert refusals and (await server.metrics())["haanji_calls_refused_total"] == {"main": refusals}


async def test_nobody_is_rung_while_the_speech_processes_are_stopped(tmp_path, database_url, town):
    settings = incoming_only(database_url, dialer={"mode": "live", "quiet_hours": "none"})
    settings |= {"trunks": {"main": town.trunk}, "profile_dirs": [str(Path(__file__).with_name("profiles"))]}
    async with Server(tmp_path / "server", settings, environment={}) as server:
        main = psutil.Process((await server.ready()).process.pid)

        async def keep_stopped():
            while True:
                for child in main.children():
                    with suppress(psutil.Error):
                        if "speech.local" in " ".join(child.cmdline()):
                            child.suspend()
                await asyncio.sleep(0.05)

        async def readiness(wanted):
            await asyncio.sleep(0.2)
            status, checks = await server.get("/ready")
            return checks.items() >= wanted.items() and status

        async with background(keep_stopped()):
            assert await until(lambda: readiness({"speech": "down"})) == 503
            await server.dispatch(new_number())
            await until(lambda: readiness({"queue": "held"}))
            assert not town.talks
        for child in main.children():
            with suppress(psutil.Error):
                child.resume()
        await until(lambda: town.talks, 120)


async def test_a_reload_keeps_a_profiles_last_good_version_and_names_what_it_cannot_change(
    tmp_path, town, double
):
    profiles = shutil.copytree(Path(__file__).with_name("profiles"), tmp_path / "profiles")
    settings = tables(None, double, town, profile_dirs=[str(profiles)])
    del settings["trunks"]["main"]["inbound_profile"]
    async with Server(tmp_path / "server", settings, "--workers=1") as server:
        (old,) = (await server.ready()).workers
        (profiles / "quick/profile.yaml").write_text("persona: [")
        server.configure(settings | {"http": {"port": free_port()}})
        server.signal(signal.SIGHUP)
        await until(lambda: "the profile quick keeps its last good version" in server.log, START_S)
        assert "A reload cannot change http.port" in server.log
        await server.dispatch(new_number())
        await until(lambda: town.talks)
        await town.finished()
        assert [(talk.served, talk.worker) for talk in town.talks] == [(True, old)]
