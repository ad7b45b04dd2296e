"""What a voice session costs the loop, and what it adds to the vendors' own time on a model-written turn."""

import asyncio
import gc
import time
import tracemalloc
from statistics import median

import numpy as np
import uvloop

from bench.turn_trials import clips
from haanji.logs import configure_logging
from haanji.media.clock import MediaClock
from haanji.media.memory import MemoryWire
from haanji.media.samples import FRAME_MS, RATE
from haanji.pipeline.llm.chat import open_model
from haanji.pipeline.record import MemoryLog
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.settings import CUSTOMER_VOICE, SpeechSettings
from haanji.pipeline.turns.settings import TurnSettings
from haanji.pipeline.voice.rehearsal import MemoryLine
from haanji.pipeline.voice.session import VoiceSession
from haanji.simulator.customer import Customer
from haanji.telephony.events import Answered, EndReason
from tests.doubles.chat import ChatDouble
from tests.doubles.speech import KEYS, speech_process, speech_settings
from tests.pipeline.dialogue.talk import make_profile, talking
from tests.pipeline.voice.stage import READ_BACK, Ears, Script, Speech

CALLS, TURN_S, TURNS = 100, 9, 3
QUESTIONS = ["When will it arrive?", "How long does the delivery take?", "Can I pay by card at the door?"]
# They differ, so that no call is served by a rendering that another began.
ANSWERS = [f"Parcel {number}, that usually takes about five days." for number in range(10, 60)]
PROFILE = """
persona: Priya
languages: [en-IN]
flow:
  start: talk
  steps:
    talk: {say: Hello., ask: "How can I help?", open: {}}
"""


async def load(clip, with_sessions):
    """Each call speaks once in nine seconds. Without sessions, this is the media layer's share alone."""
    clock, wires = MediaClock(), [MemoryWire() for _ in range(CALLS)]
    started = time.process_time()
    sessions, running = [], []
    for wire in wires:
        if not with_sessions:
            clock.open(wire, lambda event: None)
            continue
        line, dialogue = MemoryLine(wire), Script([READ_BACK] * TURNS, greeting="Ready?")
        sessions.append(VoiceSession(line, dialogue, Speech(), clock, MemoryLog(), TurnSettings()))
        running.append(asyncio.create_task(sessions[-1].run()))
        line.emit(Answered())
    while not clock.calls or any(session.working for session in sessions):
        await asyncio.sleep(0)
    set_up = time.process_time()
    for tick in range(TURNS * TURN_S * 1000 // FRAME_MS):
        if 0 <= (turn := tick % (TURN_S * 1000 // FRAME_MS) - 100) < CALLS:
            wires[turn].feed(clip)
        clock.tick(tick * FRAME_MS / 1000)
        for _ in range(3):
            await asyncio.sleep(0)
        for wire in wires:
            wire._heard.clear()
    talked, held = time.process_time(), tracemalloc.get_traced_memory()[0]
    assert all(session._dialogue.heard for session in sessions)
    for session in sessions:
        session.stop(EndReason.COMPLETED)
    await asyncio.gather(*running)
    return (set_up - started) * 1000 / CALLS, (talked - set_up) * 1000 / CALLS / TURNS / TURN_S, held / CALLS


def test_cost_of_a_session(benchmark, monkeypatch):
    """With a recogniser and a voice that cost nothing. The session's share includes playing its replies."""
    configure_logging()
    monkeypatch.setattr(Ears, "_words", lambda ears: "Yes.")
    clip = clips("speech-commands", "yes/*.flac")[0]
    uvloop.run(load(clip, True))
    gc.collect()
    _, media_ms, _ = uvloop.run(load(clip, False))
    set_up_ms, both_ms, _ = benchmark.pedantic(lambda: uvloop.run(load(clip, True)), rounds=1)
    tracemalloc.start()
    try:
        *_, held = uvloop.run(load(clip, True))
    finally:
        tracemalloc.stop()
    figures = {
        "set_up_ms": set_up_ms,
        "cpu_ms_per_call_second": both_ms - media_ms,
        "kb_per_call": held / 1024,
    }
    benchmark.extra_info.update({name: round(value, 2) for name, value in figures.items()})
    print(benchmark.extra_info)
    assert set_up_ms < 3 and both_ms - media_ms < 1 and held < 500_000


async def ask(profile, engine, model, clock, question, delay_s):
    await asyncio.sleep(delay_s)
    agent_line, customer_line = map(MemoryLine, MemoryWire.pair())
    async with talking(profile, lang="en", greet=False, model=model) as talk:
        speech = engine.for_call("en-IN", None, talk.log)
        session = VoiceSession(agent_line, talk.dialogue, speech, clock, talk.log, TurnSettings())
        running = asyncio.create_task(session.run())
        agent_line.emit(Answered())
        (exchange,) = await Customer(customer_line, clock, [question]).run()
        session.stop(EndReason.COMPLETED)
        await running
    return exchange.gap_ms, next(turn for turn in talk.log.turns if turn.timing)


def test_gap_of_a_model_written_turn(benchmark, tmp_path):
    """The vendors take 100 ms for the transcript, 400 for the first token and 150 for the first audio."""

    async def calls(url):
        async with SpeechEngine(SpeechSettings()) as local:
            questions = [await local.synthesize(text, voice=CUSTOMER_VOICE) for text in QUESTIONS]
        questions = [np.pad(clip, (0, RATE // 2)) for clip in questions]
        settings, clock = speech_settings(url, recognition="openai", voice="elevenlabs"), MediaClock()
        async with (
            SpeechEngine(settings, KEYS) as engine,
            ChatDouble(ANSWERS, first_token_s=0.4, word_s=0.02) as chat,
        ):
            model = open_model(chat.settings(), {})
            await model.warm()
            clock.start()
            try:
                asked = (
                    ask(profile, engine, model, clock, clip, 0.7 * n) for n, clip in enumerate(4 * questions)
                )
                return await asyncio.gather(*asked)
            finally:
                clock.close()
                await model.close()

    configure_logging()
    profile = make_profile(tmp_path, PROFILE)
    with speech_process(script=[QUESTIONS[0]]) as url:
        results = benchmark.pedantic(lambda: uvloop.run(calls(url)), rounds=1)
    benchmark.extra_info["gap_p50_ms"] = gap_ms = round(median(gap_ms for gap_ms, _ in results))
    benchmark.extra_info["logged_gap_p50_ms"] = median(turn.gap_ms for _, turn in results)
    for stage in results[0][1].timing:
        benchmark.extra_info[f"{stage}_ms"] = median(turn.timing[stage] for _, turn in results)
    print(benchmark.extra_info)
    assert {turn.text for _, turn in results} <= set(ANSWERS)
    assert gap_ms <= 800
