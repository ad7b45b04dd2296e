from contextlib import asynccontextmanager

import pytest
from pipecat.frames.frames import (
    InterimTranscriptionFrame,
    InterruptionFrame,
    LLMContextFrame,
    STTMetadataFrame,
    TranscriptionFrame,
    UserBackchannelFrame,
)
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMUserAggregator, LLMUserAggregatorParams
from pipecat.turns.user_turn_strategies import UserTurnStrategies

from haanji.pipecat import BackchannelUserTurnStartStrategy, ShortAnswerUserTurnStopStrategy
from tests.pipeline.bots.rig import Call, phrase


@asynccontextmanager
async def bot(stop=None):
    context = LLMContext()
    strategies = UserTurnStrategies(
        [BackchannelUserTurnStartStrategy()], [stop or ShortAnswerUserTurnStopStrategy()]
    )
    user = LLMUserAggregator(context, params=LLMUserAggregatorParams(user_turn_strategies=strategies))
    async with Call().running(user, vad=True) as call:
        call.said = lambda: [message["content"] for message in context.messages]
        yield call


async def say(call, text, finalized=True):
    """Returns when the caller fell silent."""
    await call.speak(400)
    silent_ms = call.now_ms
    await call.wait(200)
    await call.worker.queue_frame(TranscriptionFrame(text, "", "", finalized=finalized))
    return silent_ms


@pytest.mark.parametrize("text", ["Okay.", "हाँ जी", "yeah yeah okay", "hmm"])
async def test_a_backchannel_neither_stops_the_bot_nor_reaches_its_model(text):
    async with bot() as call:
        await call.worker.queue_frames(phrase(2000))
        await call.wait(200)
        await say(call, text)
        await call.wait(2000)
        assert not call.tap.of(InterruptionFrame) and call.tap.of(UserBackchannelFrame)
        await say(call, "Yes.")
        await call.wait(200)
        assert call.said() == ["Yes."]


@pytest.mark.parametrize("text", ["No.", "रुको", "make it Tuesday"])
async def test_an_objection_or_a_statement_stops_the_bot(text):
    async with bot() as call:
        await call.worker.queue_frames(phrase(5000))
        await call.wait(200)
        await say(call, text)
        await call.wait(2000)
        assert call.tap.of(InterruptionFrame) and call.said() == [text]


@pytest.mark.parametrize(("partial", "stops"), [(None, True), ("okay okay", False)])
async def test_long_speech_stops_the_bot_unless_it_is_known_to_be_a_backchannel(partial, stops):
    async with bot() as call:
        await call.worker.queue_frames(phrase(5000))
        await call.wait(200)
        await call.speak(300)
        if partial:
            await call.worker.queue_frame(InterimTranscriptionFrame(partial, "", ""))
        await call.speak(1000)
        assert bool(call.tap.of(InterruptionFrame)) == stops


@pytest.mark.parametrize(
    ("text", "expected", "least_ms", "most_ms"),
    [
        ("Yes.", None, 200, 260),
        ("नहीं", None, 200, 260),
        ("I would like a table for four", None, 400, 760),
        ("yes but", None, 1200, 1600),
        ("four one one", ("digits", 6), 2400, 2600),
        ("four one one zero zero one", ("digits", 6), 200, 400),
    ],
)
async def test_the_pause_that_ends_a_turn_depends_on_the_words(text, expected, least_ms, most_ms):
    stop = ShortAnswerUserTurnStopStrategy()
    if expected:
        stop.expect(*expected)
    async with bot(stop) as call:
        silent_ms = await say(call, text)
        await call.until(lambda: call.tap.of(LLMContextFrame))
        assert least_ms <= call.tap.time_of(LLMContextFrame) - silent_ms <= most_ms


async def test_a_yes_waits_for_a_recogniser_that_may_have_more_to_say():
    async with bot() as call:
        await call.worker.queue_frame(STTMetadataFrame("stt", ttfs_p99_latency=0.6))
        await say(call, "Yes.", finalized=False)
        await call.wait(200)
        await call.worker.queue_frame(TranscriptionFrame("To my office.", "", "", finalized=True))
        await call.wait(1000)
        assert call.said() == ["Yes. To my office."] and len(call.tap.of(LLMContextFrame)) == 1
