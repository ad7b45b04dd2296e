"""`bot:` profiles through the whole engine: the dialler, real SIP, the gateway and the call's record."""

import asyncio
from contextlib import asynccontextmanager

import aiohttp
import pytest

from haanji.pipeline.bots import host
from haanji.pipeline.speech.settings import CUSTOMER_VOICE
from haanji.simulator.customer import Customer
from haanji.simulator.rig import loopback
from tests.doubles.carrier import PUBLIC_URL
from tests.doubles.realtime import RealtimeDouble
from tests.doubles.twilio import TwilioDouble
from tests.haanji.test_engine import dispatch, ended
from tests.media.rig import utterance
from tests.pipeline.bots.examples import example
from tests.support import until

pytestmark = pytest.mark.slow

FAULTY = """
import asyncio, sys
from pipecat.processors.frame_processor import FrameProcessor
from tests.pipeline.bots import rig

class Stuck(FrameProcessor):
    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        await self.push_frame(frame, direction)
        if type(frame).__name__ == "InputAudioRawFrame":
            await asyncio.Future()

async def run(transport, call):
    match call.payload.get("fault", "none"):
        case "raises": raise KeyError("API_KEY")
        case "exits": sys.exit(1)
        case "hangs": await asyncio.Future()
        case "sticks": await rig.run(rig.worker_for(transport.input(), Stuck(), transport.output()))
        case "none":
            await call.set_outcome("told")
            worker = rig.worker_for(transport.input(), transport.output())
            await worker.queue_frames(rig.phrase(200))
            await worker.stop_when_done()
            await rig.run(worker)
"""


@asynccontextmanager
async def serving(tmp_path, database_url, profile, bot, **tables):
    (folder := tmp_path / "profiles" / "tables").mkdir(parents=True)
    (folder / "profile.yaml").write_text(profile)
    (folder / "bot.py").write_text(bot)
    async with (
        loopback(tmp_path, database_url=database_url, profile_dirs=[folder.parent], **tables) as (
            engine,
            phone,
        ),
        aiohttp.ClientSession(engine.url, headers={"Authorization": f"Bearer {engine.token}"}) as http,
    ):
        yield engine, phone, http


async def test_a_speech_to_speech_model_books_only_after_the_callers_yes(tmp_path, database_url, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "double")
    book = ("book_table", {"guests": 4})
    replies = ["Hello, how can I help?", book, "Shall I book a table for four?", book, "It is booked."]
    said = ["A table for four.", "Yes please."]
    async with RealtimeDouble(replies, said) as model:
        bot = example("# profiles/tables/bot.py").replace("api_key=", f"base_url={model.url!r}, api_key=")
        async with serving(tmp_path, database_url, example("bot: bot.py"), bot) as (engine, phone, http):
            clips = [await engine.speech.synthesize(text, voice=CUSTOMER_VOICE) for text in said]
            _, queued = await dispatch(http, profile="tables", payload={})
            line = await phone.rung()
            talking = asyncio.create_task(Customer(line, engine.clock, clips, patient=True).run())
            await until(lambda: not model.replies, 90)
            await asyncio.sleep(2)
            await line.hangup()
            await talking
            record = await ended(http, queued["id"])
    (attempt,) = record["attempts"]
    assert [result["status"] for result in model.tool_results] == ["confirm", "done"]
    assert [(turn["role"], turn["text"] or turn["tool_name"]) for turn in attempt["turns"]] == [
        ("agent", replies[0]),
        ("caller", said[0]),
        ("tool", "book_table"),
        ("agent", replies[2]),
        ("caller", said[1]),
        ("tool", "book_table"),
        ("agent", replies[4]),
    ]
    assert (record["outcome"], attempt["end_reason"]) == ("booked", "caller_hangup") and attempt["recording"]


async def test_a_faulty_bot_ends_only_its_own_call_with_the_cause(tmp_path, database_url, monkeypatch):
    monkeypatch.setattr(host, "START_S", 3)
    monkeypatch.setattr(host, "FINISH_S", 0.2)
    monkeypatch.setattr(host, "SILENCES", 2)
    profile = (
        "{languages: [en-IN], bot: 'bot.py:run', outcomes: [told], payload: {fault: {}},"
        " turns: {silence_s: 1}, calling: {attempts: 1}}"
    )
    endings = {
        "raises": ("failed", "KeyError: 'API_KEY'"),
        "exits": ("failed", "SystemExit"),
        "returns": ("failed", "returned without starting"),
        "hangs": ("failed", "did not start"),
        "sticks": ("failed", "went silent"),
        "none": ("completed", ""),
    }
    async with serving(tmp_path, database_url, profile, FAULTY) as (_, phone, http):
        for fault, (reason, cause) in endings.items():
            _, queued = await dispatch(http, profile="tables", payload={"fault": fault})
            line = await asyncio.wait_for(phone.rung(), 30)
            await line.answer()
            await line.wait_ended()
            record = await ended(http, queued["id"])
            attempt = record["attempts"][0]
            assert attempt["end_reason"] == reason and cause in (attempt["detail"] or ""), fault
    assert record["outcome"] == "told"


async def test_a_bot_answers_on_a_twilio_stream_too(tmp_path, database_url):
    async with TwilioDouble() as twilio:
        tables = {
            "twilio": twilio.settings(inbound_profile="tables"),
            "http": {"port": 0, "public_url": PUBLIC_URL},
        }
        profile = "{languages: [en-IN], bot: 'bot.py:run', outcomes: [told]}"
        async with serving(tmp_path, database_url, profile, FAULTY, **tables) as (engine, _, http):
            twilio.engine_url = engine.url
            call = await twilio.call_in()
            engine.clock.open(call.wire, lambda event: None, listen=False)
            await call.wait_ended()
            async with http.get("/calls") as response:
                (listed,) = (await response.json())["calls"]
            record = await ended(http, listed["id"])
    assert (record["outcome"], record["attempts"][0]["end_reason"]) == ("told", "completed")
    assert call.wire.frames_heard in (10, 11)


async def test_an_opt_out_that_the_caller_hangs_up_on_is_still_heeded(tmp_path, database_url, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "double")
    words = "Don't call me again."
    async with RealtimeDouble(["Hello.", "Sorry."], [words], transcription_s=0) as model:
        bot = example("# profiles/tables/bot.py").replace("api_key=", f"base_url={model.url!r}, api_key=")
        async with serving(tmp_path, database_url, example("bot: bot.py"), bot) as (engine, phone, http):
            speech = utterance(await engine.speech.synthesize(words, voice=CUSTOMER_VOICE))
            _, queued = await dispatch(http, profile="tables", payload={})
            line = await phone.rung()
            await line.answer()
            await until(lambda: len(model.replies) == 1)
            engine.clock.open(line.wire, lambda event: None, listen=False).playout.add(speech)
            await until(lambda: speech.complete)
            await line.hangup()
            (attempt,) = (await ended(http, queued["id"]))["attempts"]
    said = [(turn["role"], turn["text"] or turn["tool_name"]) for turn in attempt["turns"]]
    assert ("caller", words) in said and ("tool", "do_not_call") in said and ("agent", "Sorry.") not in said
