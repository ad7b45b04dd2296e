"""What a trunk and its callers do, through the whole engine: real SIP and RTP, local speech and Postgres."""

import asyncio
from contextlib import asynccontextmanager

import aiohttp
import numpy as np
import pytest

from haanji.control.runner import Runner
from haanji.media.samples import FRAME_SAMPLES, RATE
from haanji.pipeline.speech.settings import CUSTOMER_VOICE
from haanji.simulator.customer import Customer
from haanji.simulator.phone import Phone
from haanji.simulator.rig import loopback
from tests.haanji.test_engine import dispatch, ended
from tests.support import until

pytestmark = pytest.mark.slow


@pytest.fixture
def running(tmp_path, database_url):
    @asynccontextmanager
    async def start(**tables):
        async with (
            loopback(tmp_path, database_url=database_url, **tables) as (engine, phone),
            aiohttp.ClientSession(engine.url, headers={"Authorization": f"Bearer {engine.token}"}) as http,
        ):
            yield engine, phone, http

    return start


async def play(line, samples):
    """Send a clip and then silence, until the call ends."""
    loop = asyncio.get_running_loop()
    frames = iter(np.pad(samples, (RATE // 2, -len(samples) % FRAME_SAMPLES)).reshape(-1, FRAME_SAMPLES))
    due = loop.time()
    while not line.ended.done():
        line.wire.send(next(frames, None), due)
        due += FRAME_SAMPLES / RATE
        await asyncio.sleep(due - loop.time())


async def test_an_announcement_before_the_answer_ends_the_attempt_as_unreachable(running):
    async with running() as (engine, phone, http):
        words = "The number you are calling is currently switched off. Please try again later."
        announcement = await engine.speech.synthesize(words, voice=CUSTOMER_VOICE)
        _, queued = await dispatch(http)
        line = await phone.rung()
        line.ring(early_media=True)
        await play(line, announcement)
        record = await ended(http, queued["id"])
        (attempt,) = record["attempts"]
        assert (record["status"], attempt["end_reason"]) == ("queued", "unreachable")
        assert (attempt["answered"], attempt["turns"], attempt["recording"]) == (False, [], None)


async def test_the_longest_prefix_goes_first_and_key_tones_confirm_on_its_spare(running):
    async with Phone() as first, Phone() as spare, Phone() as abroad:
        trunks = {
            "abroad": abroad.trunk | {"prefixes": ["+1"]},
            "spare": spare.trunk,
            "first": first.trunk | {"prefixes": ["+9198"]},
        }
        first._endpoint.draining = True  # It answers 503, with no ringing.
        trunks["first"]["options_interval_s"] = 0
        async with running(trunks=trunks) as (engine, _, http):
            _, queued = await dispatch(http)
            await Customer(await spare.rung(), engine.clock, ["1", "1"], patient=True).run()
            record = await ended(http, queued["id"])
    assert [(each["route"], each["end_reason"], each["rung"]) for each in record["attempts"]] == [
        ("first", "congestion", False),
        ("spare", "completed", True),
    ]
    assert record["outcome"] == "confirmed"


async def test_after_a_failed_transfer_the_caller_is_promised_a_call(running):
    desk = "+918040000009"
    async with running(profiles={"loyalty-support": {"transfer_to": desk}}) as (engine, phone, http):
        asks = await engine.speech.synthesize("I want to speak to a person.", voice=CUSTOMER_VOICE)
        _, queued = await dispatch(http, profile="loyalty-support", payload={})
        line = await phone.rung()
        talking = asyncio.create_task(Customer(line, engine.clock, [asks], patient=True).run())
        second_leg = await asyncio.wait_for(phone.rung(), 60)  # The phone refuses REFER.
        assert (second_leg.info.local, engine.routes.sip.bridged_channels()) == (desk, {"loopback": 1})
        second_leg.reject(486)
        await talking
        record = await ended(http, queued["id"])
    (attempt,) = record["attempts"]
    assert (record["outcome"], attempt["end_reason"]) == ("human", "completed")
    assert [event["ok"] for event in attempt["events"] if event["kind"] == "transfer"] == [False]
    assert "call you back" in attempt["turns"][-1]["text"]


async def test_a_fault_before_the_answer_is_not_recorded_as_answered(running, monkeypatch):
    async def broken(*_):
        raise RuntimeError("broken")

    monkeypatch.setattr(Runner, "_talk", broken)
    async with running() as (engine, _, http):
        _, queued = await dispatch(http)
        (attempt,) = (await ended(http, queued["id"]))["attempts"]
        assert (attempt["end_reason"], attempt["answered"]) == ("failed", False)
        await until(lambda: not engine.routes.sip.lines)
