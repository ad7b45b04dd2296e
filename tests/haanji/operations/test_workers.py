"""`haanji serve --workers` on one machine, and separate roles behind nginx."""

import asyncio
import json
import os
import re
import shutil
import signal
from pathlib import Path

import aiohttp
import asyncpg
import pytest

from haanji.control.db.embedded import EmbeddedServer
from tests.doubles.carrier import PUBLIC_URL
from tests.doubles.twilio import TwilioDouble
from tests.haanji.operations.servers import START_S, TOKEN, Server, nginx, tables
from tests.haanji.operations.town import HeldCustomer, new_number
from tests.haanji.test_cli import haanji
from tests.support import until
from tests.telephony.sip.live import certificate, free_ports

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


def with_twilio(twilio, **more):
    return {
        "twilio": twilio.settings(inbound_profile="quick", prefixes=["+9197"], calls_per_second=20),
        "http": {"public_url": PUBLIC_URL},
    } | more


def converse(town, call):
    return asyncio.create_task(HeldCustomer(town, call, [town.yes] * 3).run())


async def outcomes(server, count):
    """Each call's outcome and ending, once `count` are over."""

    async def over():
        await asyncio.sleep(0.2)
        calls = (await server.get("/calls"))[1]["calls"]
        return sum(call["status"] == "done" for call in calls) >= count and calls

    return {(call["outcome"], call["attempts"][-1]["end_reason"]) for call in await until(over, 60)}


async def test_two_workers_share_the_ports_and_are_replaced_without_dropping_a_call(tmp_path, town, double):
    profiles = shutil.copytree(Path(__file__).with_name("profiles"), tmp_path / "profiles")
    pem, tls_port = certificate(tmp_path), free_ports()
    async with TwilioDouble() as twilio:
        sip = {"tls_certificate": str(pem), "tls_port": tls_port}
        settings = tables(None, double, town, **with_twilio(twilio, sip=sip, profile_dirs=[str(profiles)]))
        async with Server(tmp_path / "server", settings, "--workers=2") as server:
            twilio.engine_url = (await server.ready()).url
            old = server.workers
            town.speaking.clear()
            for transport in ("udp", "udp", "tcp", "tcp"):  # The last two come down one connection.
                talk = await town.call_in(server.sip_port, transport)
                await until(lambda talk=talk: talk.answered)
            await town.call_in(tls_port, "tls", ca_file=pem, srtp=False)
            await server.dispatch(new_number())
            streams = [converse(town, await twilio.call_in()) for _ in range(3)]
            await server.dispatch("+919700000001")
            ringing = await twilio.rung()
            await until(lambda: len(town.talking) == 6)
            assert (
                {talk.worker for talk in town.talks[:2]}
                == {talk.worker for talk in town.talks[2:4]}
                == set(old)
            )
            assert {talk.port for talk in town.talks} == {server.sip_port, tls_port}
            assert set((await server.metrics())["haanji_calls_active"]) == {f"w-{number}" for number in old}

            server.configure(settings | {"worker": {"max_cals": 1}})
            server.signal(signal.SIGHUP)
            await until(lambda: "did you mean worker.max_calls" in server.log, START_S)
            assert (await server.get("/ready"))[0] == 200

            # The upgrade changes a profile, and a table that the old workers have prepared statements on.
            spec = profiles / "quick/profile.yaml"
            spec.write_text(spec.read_text().replace("Hello,", "Welcome,"))
            await add_a_column(server.folder / "data/postgres")
            server.configure(settings)
            server.signal(signal.SIGHUP)
            await until(lambda: len(server.workers) == 4, START_S)
            await until(lambda: len(re.findall("Stopping once the [1-9]", server.log)) == 2)
            streams.append(converse(town, ringing))  # Its stream must find a worker that is draining.
            late = await town.call_in(server.sip_port)
            town.speaking.set()
            await asyncio.gather(town.finished(), *streams)
            assert all(talk.served for talk in town.talks) and late.worker not in old
            assert await outcomes(server, 11) == {("confirmed", "completed")}
            assert any("Welcome" in text for _, text in double.spoken)
            await until(lambda: not any(Path(f"/proc/{number}").exists() for number in old))
            assert await browser_call(server) == "confirmed"
            server.signal()
            assert await server.stopped() == 0
            assert not (server.folder / "data/postgres/cluster/postmaster.pid").exists()
    ended = [json.loads(line) for line in server.log.splitlines() if "The call ended" in line]
    assert len({line["call_id"] for line in ended}) == 12


async def add_a_column(folder):
    embedded = EmbeddedServer(folder)
    connection = await asyncpg.connect(await asyncio.to_thread(embedded.start))
    await connection.execute("alter table calls add column from_a_later_version text")
    await connection.close()
    embedded.stop()


async def browser_call(server):
    async with server.http.ws_connect("/calls/socket") as socket:
        await socket.send_json({"type": "start", "profile": "quick", "mode": "text"})
        async for message in socket:
            event = message.json()
            if event["type"] == "ended":
                return event["outcome"]
            if event["type"] == "listening":
                await socket.send_json({"type": "text", "text": "yes"})
    return None


async def test_a_killed_server_blocks_nothing_and_its_calls_finish(tmp_path, town, double):
    async with Server(tmp_path / "server", tables(None, double, town), "--workers=1") as server:
        await server.ready()
        town.speaking.clear()
        await server.dispatch(new_number())
        await until(lambda: town.talking)
        server.kill()
        town.speaking.set()
        server.launch()
        await town.finished()
        await server.ready()
        assert town.talks[0].served
        assert await outcomes(server, 1) == {("confirmed", "completed")}

        # As in a power cut: the database, the worker and the supervisor all go at once.
        postmaster = int((server.folder / "data/postgres/cluster/postmaster.pid").read_text().split()[0])
        server.kill()
        for number in (server.workers[-1], postmaster):
            os.kill(number, signal.SIGKILL)
        server.launch()
        await server.ready()
        await town.call_in(server.sip_port)
        assert await outcomes(server, 2) == {("confirmed", "completed")}


def test_a_worker_that_cannot_start_says_why_once(tmp_path, database_url):
    (tmp_path / "haanji.toml").write_text(
        f'database_url = "{database_url}"\nhttp.port = 0\nspeech.models_dir = "none"'
    )
    result = haanji("serve", "--workers=3", cwd=tmp_path)
    assert (result.returncode, result.stderr.count("Error: ")) == (2, 1), result.stderr
    assert "haanji models download" in result.stderr.splitlines()[-1]


async def test_nginx_returns_streams_to_their_machine_and_passes_over_one_that_drains(
    tmp_path, database_url, town, double
):
    async with TwilioDouble() as twilio:
        settings = tables(database_url, double, town, **with_twilio(twilio))
        async with (
            Server(tmp_path / "api", settings, "--role=api") as api,
            Server(tmp_path / "a", settings | {"worker": {"id": "a"}}, "--role=worker") as a,
            Server(tmp_path / "b", settings | {"worker": {"id": "b"}}, "--role=worker", "--workers=1") as b,
            nginx(tmp_path / "nginx", api.port, [a.port, b.port]) as twilio.engine_url,
            aiohttp.ClientSession(twilio.engine_url, headers={"Authorization": f"Bearer {TOKEN}"}) as http,
        ):
            await asyncio.gather(api.ready(), a.ready(), b.ready())
            assert (await a.get("/calls"))[0] == (await api.get("/twilio/voice"))[0] == 421
            assert (await http.get("/calls")).status == 200
            town.speaking.clear()
            streams = [converse(town, await twilio.call_in()) for _ in range(4)]
            await until(lambda: all(call.socket for call in twilio.calls.values()))
            assert 0 < (await a.metrics())["haanji_calls_active"]["a"] < 4
            a.signal()
            await until(lambda: "Stopping once" in a.log)
            assert (await a.get("/ready"))[1]["status"] == "draining"
            streams += [converse(town, await twilio.call_in()) for _ in range(3)]
            town.speaking.set()
            await asyncio.gather(*streams)
            assert await outcomes(api, 7) == {("confirmed", "completed")}
            assert await a.stopped() == 0
            api.http, direct = http, api.http
            assert await browser_call(api) == "confirmed"
            api.http = direct
