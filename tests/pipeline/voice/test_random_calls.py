"""Whatever a caller and a line do, in whatever order, a call never jams, faults or outlasts its silence."""

import random

import pytest

from haanji.media.memory import MemoryWire
from haanji.media.tones import key_tone
from haanji.pipeline.dialogue.contract import Hangup, Transfer
from haanji.pipeline.expectation import Expectation
from haanji.telephony.events import Answered, Digit, EndReason, Hold, Words
from tests.pipeline.voice.stage import READ_BACK, Call, Script

SAYINGS = ["yes", "no", "_", "haan haan", "but", "five six", "hello", "my cousin", "please hold"]
REPLIES = [
    READ_BACK,
    [],
    ["Yes?", Expectation()],
    ["Your PIN?", Expectation("digits", 4, secret=True)],
    ["Shall I?", Expectation("yes_no")],
    ["One moment.", Transfer("+918040000001")],
    ["Thank you and goodbye to you.", Hangup()],
]


@pytest.mark.parametrize("seed", range(25))
async def test_a_random_call_ends_by_itself_once_the_caller_falls_silent(seed):
    pick = random.Random(seed).choice
    dialogue = Script([pick(REPLIES) for _ in range(20)], greeting="Do you have a minute?")
    wire = MemoryWire(buffer_ms=pick([0, 0, 400]))
    async with Call(dialogue, wire, pick(["inbound", "outbound"]), silence_s=2, screening_wait_s=5) as call:
        call.recognition_ms, call.ears.kind = pick([20, 60, 700]), pick(["local", "stream", "blind"])
        call.line.emit(Answered())
        for _ in range(20):
            action = pick(["say"] * 6 + ["key", "tone", "type", "hold", "unhold", "unhold"])
            if action == "say":
                call.begin_saying(pick(SAYINGS), pick([100, 300, 700]))
            elif action == "tone":
                wire.feed(key_tone(pick("12#")))
            else:
                events = {"key": Digit(pick("12#")), "type": Words("yes"), "hold": Hold(True)}
                call.line.emit(events.get(action, Hold(False)))
            await call.wait(pick([0, 100, 400, 1000, 2000]))
        call.line.emit(Hold(False))
        assert await call.until(lambda: call.over, 45_000)
    assert call.ending.reason is not EndReason.FAILED
    assert all(turn.text and turn.start_ms <= turn.end_ms for turn in call.log.turns)
