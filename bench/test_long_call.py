"""Memory over long calls: Python's heap for half an hour of virtual time, and a whole server in real time."""

import asyncio
import gc
import itertools
import tracemalloc

import numpy as np
import uvloop

from bench.calls import recordings, runs, script
from bench.calls.caller import Observed
from bench.calls.processes import cores, vendors
from bench.calls.systems import haanji
from haanji.media.g711 import PCMU
from haanji.media.memory import MemoryWire
from haanji.media.recorder import Recorder
from haanji.pipeline.llm.chat import open_model
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.turns.settings import TurnSettings
from haanji.pipeline.voice.rehearsal import Humming, MemoryLine, Rehearsal
from haanji.telephony.events import Answered
from tests.doubles.chat import ChatDouble
from tests.doubles.speech import KEYS, speech_process, speech_settings
from tests.pipeline.dialogue.talk import talking

MARKS_MIN = (20, 25, 30)
"""Tracing is slow, so it starts at the first. By the second, every bounded buffer has turned over."""
LONG_CALLS, WARM_S, WATCH_S = 20, 90, 150


async def hold(url, folder):
    """Real speech through the media layer, the pipeline, a vendor's socket, a model and the recorder."""
    clips = itertools.cycle(PCMU.decode(b"".join(each.frames)) for each in recordings.sentences())
    settings, held_kb, turns = speech_settings(url, recognition="deepgram", voice="cartesia"), [], 0
    async with (
        SpeechEngine(settings, KEYS, real_time=False) as engine,
        ChatDouble([script.answer("")]) as chat,
    ):
        model, wire, recorder = open_model(chat.settings(), {}), MemoryWire(), Recorder(folder)
        async with talking("concierge", greet=False, model=model) as talk:
            parts = talk.dialogue, Humming(engine.for_call("en-US", None, talk.log)), talk.log
            async with Rehearsal(MemoryLine(wire), *parts, TurnSettings(max_call_s=3600), recorder) as call:
                call.line.emit(Answered())
                for minute in MARKS_MIN:
                    while call.now_ms < minute * 60_000:
                        await call.hear_out()
                        assert not call.over
                        wire.feed(next(clips))
                        await call.wait(wire.pending_ms)
                        turns += sum(turn.role == "caller" for turn in talk.log.turns)
                        for kept_by_the_test in (wire._heard, chat.requests, talk.log.turns, talk.log.events):
                            kept_by_the_test.clear()
                    gc.collect()
                    held_kb.append(tracemalloc.get_traced_memory()[0] / 1024)
                    tracemalloc.start()
        await model.close()
    assert await recorder.finish(folder / "call.flac")
    return {"turns": turns, "growth_kb_in_the_last_5_minutes": round(held_kb[-1] - held_kb[-2])}


def test_no_growth_over_half_an_hour(benchmark, tmp_path, monkeypatch):
    # Its model uses no tool, so the call would be ended after ten minutes as going nowhere.
    monkeypatch.setattr("haanji.pipeline.dialogue.progress.MAX_IDLE_TURNS", 1000)
    with speech_process(final_s=0, first_audio_s=0, script=["Which account is that for?"]) as url:
        try:
            figures = benchmark.pedantic(lambda: uvloop.run(hold(url, tmp_path)), rounds=1)
        finally:
            tracemalloc.stop()
    benchmark.extra_info.update(figures)
    assert figures["turns"] > 100
    assert figures["growth_kb_in_the_last_5_minutes"] < 100  # Their audio alone would be 9,600.


async def watch_a_server(folder, core):
    observed, sizes_mb = Observed(), []

    async def talk(system, number):
        await asyncio.sleep(number * runs.STAGGER_S)
        sentences = itertools.islice(itertools.cycle(recordings.sentences()), number, None)
        async with system.call(script.order(number), observed, scripted=False) as caller:
            await caller.talk(sentences)

    with vendors(300) as doubles:
        async with haanji("sip", folder, [core], doubles) as system:
            calls = [asyncio.create_task(talk(system, number)) for number in range(LONG_CALLS)]
            await asyncio.sleep(WARM_S)
            for _ in range(WATCH_S):
                sizes_mb.append(system.server.memory_mb())
                await asyncio.sleep(1)
            still_up = sum(not call.done() for call in calls)
            for call in calls:
                call.cancel()
            await asyncio.gather(*calls, return_exceptions=True)
    growth_kb = 1024 * 60 * np.polyfit(range(WATCH_S), sizes_mb, 1)[0] / LONG_CALLS
    return {"still_up": still_up, "turns": len(observed.turns), "kb_a_call_minute": round(growth_kb)}


def test_a_whole_server_hardly_grows_while_calls_go_on(benchmark, tmp_path):
    recordings.sentences()  # Skips, if the recordings are absent.
    with cores() as (core, _):
        figures = benchmark.pedantic(lambda: uvloop.run(watch_a_server(tmp_path, core)), rounds=1)
    benchmark.extra_info.update(figures)
    assert figures["still_up"] == LONG_CALLS
    assert figures["kb_a_call_minute"] < 200  # Its audio alone would be 1,920.
