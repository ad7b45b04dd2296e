"""What vendor speech costs the calls' own process: CPU, memory and blocked loop, with doubles in another."""

import asyncio
import gc
import time
from contextlib import AsyncExitStack

import psutil
import pytest
import uvloop

from haanji.logs import configure_logging
from haanji.pipeline.speech.engine import SpeechEngine
from tests.doubles.speech import KEYS, speech_process, speech_settings
from tests.pipeline.speech.rig import calling, sound

CALLS, TURN_S, SPEECH_MS = 60, 9, 1500


async def turn(call, number):
    """One turn in nine seconds: the caller speaks in real time, and gets four seconds of fresh reply."""
    await asyncio.sleep(number * (TURN_S - 2.5) / CALLS)
    await call.begin()
    for _ in range(SPEECH_MS // 60):
        await call.feed(sound(60))
        await asyncio.sleep(0.06)
    assert (await call.flush()).text == "Yes."
    assert (await call.say(f"{number} " * 13, recurs=False)).chunks


async def measure(url, recogniser, voice):
    settings = speech_settings(url, recognition=recogniser, voice=voice)
    async with SpeechEngine(settings, KEYS) as engine, AsyncExitStack() as stack:
        async with calling(engine) as first:
            await turn(first, 0)
        gc.collect()
        memory, started = psutil.Process().memory_info().rss, time.process_time()
        calls = [await stack.enter_async_context(calling(engine)) for _ in range(CALLS)]
        await asyncio.sleep(0.5)
        connected = time.process_time()
        await asyncio.gather(*(turn(call, number) for number, call in enumerate(calls)))
        return {
            "setup_cpu_ms_per_call": round(1000 * (connected - started) / CALLS, 2),
            "cpu_ms_per_call_second": round(1000 * (time.process_time() - connected) / CALLS / TURN_S, 2),
            "kb_per_call": (psutil.Process().memory_info().rss - memory) // 1024 // CALLS,
        }


@pytest.mark.parametrize(
    ("recogniser", "voice"),
    [("sarvam", "elevenlabs"), ("openai", "sarvam"), ("deepgram", "cartesia"), ("elevenlabs", "elevenlabs")],
)
def test_cost_of_a_call(benchmark, recogniser, voice):
    configure_logging()
    with speech_process() as url:
        figures = benchmark.pedantic(lambda: uvloop.run(measure(url, recogniser, voice)), rounds=1)
    benchmark.extra_info.update(figures)
    assert figures["cpu_ms_per_call_second"] <= 1.5
    assert figures["setup_cpu_ms_per_call"] <= 3
    assert figures["kb_per_call"] <= 1024
