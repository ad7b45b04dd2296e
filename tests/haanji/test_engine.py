"""Whole calls: the HTTP API, the scheduler, real SIP and RTP, local speech and Postgres."""

import asyncio
import os
import shutil
import socket

import aiohttp
import pytest
import soundfile

from haanji.pipeline.speech.settings import CUSTOMER_VOICE
from haanji.simulator.customer import Customer
from haanji.simulator.phone import NUMBER
from haanji.simulator.rig import loopback
from tests.support import ROOT, until

pytestmark = pytest.mark.slow

ORDER = {"customer_name": "Asha", "order_name": "#7", "product": "Kurta", "amount": 900, "address": "Pune"}
REQUEST = {"profile": "cod-confirm", "phone": NUMBER, "lang": "en-IN", "payload": ORDER}


@pytest.fixture
async def rig(tmp_path, database_url):
    async with (
        loopback(tmp_path, database_url=database_url) as (engine, phone),
        aiohttp.ClientSession(engine.url, headers={"Authorization": f"Bearer {engine.token}"}) as http,
    ):
        yield engine, phone, http


async def dispatch(http, **changes):
    async with http.post("/calls/dispatch", json=REQUEST | changes) as response:
        return response.status, await response.json()


async def ended(http, call_id):
    async def record():
        async with http.get(f"/calls/{call_id}") as response:
            found = await response.json()
        return found if found["attempts"] and found["attempts"][-1]["end_reason"] else None

    return await until(record)


async def test_an_order_is_confirmed_while_bad_requests_and_packets_arrive(rig):
    engine, phone, http = rig
    yes = await engine.speech.synthesize("Yes.", voice=CUSTOMER_VOICE)
    status, queued = await dispatch(http)
    assert status == 202
    talking = asyncio.create_task(Customer(await phone.rung(), engine.clock, [yes, yes], patient=True).run())

    for changes, cause in [
        ({"phone": "12"}, "phone"),
        ({"profile": "cod-confrim"}, "cod-confirm"),
        ({"payload": ORDER | {"amount": "lots"}}, "amount"),
        ({"lang": "hi-IN"}, "SARVAM_API_KEY"),
    ]:
        status, refusal = await dispatch(http, **changes)
        assert status == 422
        assert cause in refusal["detail"]
    (line,) = engine.routes.sip.lines.values()
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        for size in range(1, 400, 7):
            for port in (engine.routes.sip.port, line.wire.port):
                stranger.sendto(os.urandom(size), ("127.0.0.1", port))
            await asyncio.sleep(0.02)

    await talking
    record = await ended(http, queued["id"])
    (attempt,) = record["attempts"]
    assert (record["status"], record["outcome"], attempt["end_reason"]) == ("done", "confirmed", "completed")
    assert [turn["role"] for turn in attempt["turns"]] == [
        "agent",
        "caller",
        "agent",
        "caller",
        "tool",
        "agent",
    ]
    assert engine.routes.sip.counters.total() > 0
    audio, rate = soundfile.read(engine.plane.recordings.local_path(attempt["recording"]))
    assert len(audio) / rate * 1000 >= attempt["turns"][-1]["end_ms"]
    assert (abs(audio).max(axis=0) > 0.05).tolist() == [True, True]


async def test_a_profiles_own_local_voice_is_loaded_before_any_call(tmp_path, database_url):
    folder = shutil.copytree(ROOT / "haanji/starter/flow", tmp_path / "profiles/own")
    with (folder / "profile.yaml").open("a") as file:
        file.write("\nspeech: {voice: local}\n")
    tables = {"profile_dirs": [folder], "speech": {"recognition": "sarvam", "voice": "sarvam"}}
    async with loopback(tmp_path, {"SARVAM_API_KEY": "unused"}, database_url=database_url, **tables) as (
        engine,
        _,
    ):
        assert engine.speech._models.voices and not engine.speech._models.recogniser


async def test_a_busy_line_is_tried_again_later_and_leaves_no_recording(rig):
    _, phone, http = rig
    _, queued = await dispatch(http)
    (await phone.rung()).reject(486)
    record = await ended(http, queued["id"])
    assert (record["status"], record["outcome"]) == ("queued", None)
    assert [(attempt["end_reason"], attempt["recording"]) for attempt in record["attempts"]] == [
        ("busy", None)
    ]


async def test_an_operator_can_hang_up(rig):
    engine, phone, http = rig
    _, queued = await dispatch(http)
    line = await phone.rung()
    await line.answer()
    await until(lambda: engine.clock.calls)
    async with http.post(f"/calls/{queued['id']}/cancel") as response:
        assert response.ok
    await line.wait_ended()
    record = await ended(http, queued["id"])
    assert record["attempts"][0]["end_reason"] == "operator_hangup"
    assert engine.clock.calls == 0
