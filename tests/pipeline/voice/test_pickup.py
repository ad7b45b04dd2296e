from contextlib import asynccontextmanager

import numpy as np
import pytest

from haanji.telephony.events import Answered, Digit, Ended, EndReason, MachineDetected, Ringing
from tests.pipeline.voice.stage import GREETING, Call, Script

BEEP = (8000 * np.sin(2 * np.pi * 1000 * np.arange(3200) / 8000)).astype(np.int16)
SCREENER = "if you record your name and reason for calling I'll see if this person is available"


@asynccontextmanager
async def answered(**options):
    async with Call(Script([]), **options) as call:
        call.line.emit(Answered())
        yield call


async def test_a_silent_callee_hears_the_whole_greeting_once_and_none_of_it_while_ringing():
    async with Call(Script([])) as call:
        call.line.emit(Ringing())
        await call.wait(5000)
        assert call.speech.prepared and not call.wire.heard().any()
        call.line.emit(Answered())
        assert await call.gap_ms() <= 1300
        await call.hear_out()
    assert call.said("agent") == [GREETING]
    assert call.log.turns[0].start_ms <= 1300, "times count from the answer"


@pytest.mark.parametrize("hello", ["hello", "hello yes this is Rahul speaking who is it please"])
async def test_the_greeting_waits_for_a_hello_however_long(hello):
    async with answered() as call:
        await call.wait(300)
        await call.say(hello)
        assert not call.wire.heard().any()
        assert await call.gap_ms() <= (500 if hello == "hello" else 1000)
        await call.hear_out()
        assert not call.over
    assert (call.said("agent"), call.dialogue.heard) == ([GREETING], [])


async def test_nothing_that_a_person_does_cuts_the_greeting():
    async with answered() as call:
        await call.gap_ms()
        await call.say("hello Rahul here", word_ms=160)
        call.line.emit(Digit("1"))
        await call.wait(700)
        await call.say("no stop")
        await call.hear_out()
        await call.wait(100)
    assert [(turn.text, turn.interrupted) for turn in call.log.turns[:1]] == [(GREETING, False)]
    assert [(heard.text, heard.early) for heard in call.dialogue.heard] == [("no stop", True)]


async def test_an_incoming_call_is_answered_and_greeted_at_once():
    async with Call(Script([]), direction="inbound") as call:
        assert await call.gap_ms() <= 100
        await call.hear_out()
        await call.answer("I want to leave a message after the beep")
    assert len(call.dialogue.heard) == 1


@pytest.mark.parametrize("pause_ms", [530, 1500])
async def test_a_greeting_a_pause_and_a_beep_are_voicemail_in_any_language(pause_ms):
    async with answered() as call:
        await call.say("_", word_ms=2300)
        await call.wait(pause_ms)
        await call.say("_", word_ms=1500)
        call.wire.feed(BEEP)
        assert await call.until(lambda: call.over, 1000)
    assert (call.ending.reason, call.dialogue.heard) == (EndReason.VOICEMAIL, [])
    assert call.dialogue.cues["greeting"] == (pause_ms > 900)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("please leave a message after the tone", EndReason.VOICEMAIL),
        ("कृपया बीप के बाद अपना संदेश छोड़ें", EndReason.VOICEMAIL),
        ("the number you have dialled is switched off", EndReason.UNREACHABLE),
    ],
)
@pytest.mark.parametrize("delay_ms", [300, 2000])
async def test_a_machine_is_known_by_its_words_also_during_the_greeting(words, reason, delay_ms):
    async with answered() as call:
        await call.wait(delay_ms)
        await call.say(words)
        assert await call.until(lambda: call.over, 500)
    assert (call.ending.reason, call.dialogue.heard) == (reason, [])


@pytest.mark.parametrize("length_ms", [7000, 14_000])
async def test_a_monologue_in_an_unknown_language_is_voicemail(length_ms):
    async with answered() as call:
        await call.say(" ".join(f"la{index}" for index in range(length_ms // 500)), word_ms=500)
        assert await call.until(lambda: call.over, 12_000)
    assert call.ending.reason is EndReason.VOICEMAIL
    assert all(heard.doubtful for heard in call.dialogue.heard)


async def test_a_person_in_a_noisy_street_is_greeted_and_stays_a_person():
    async with answered() as call:
        await call.say("_", word_ms=9000)
        await call.hear_out()
        await call.answer("yes")
        await call.wait(10_000)
        assert not call.over
    assert call.said("agent")[0] == GREETING


async def test_a_beep_alone_is_voicemail_only_if_nobody_speaks():
    for person in (True, False):
        async with answered() as call:
            call.wire.feed(BEEP)
            await call.hear_out()
            if person:
                await call.answer("yes")
            await call.wait(8000)
        assert call.ending.reason is (EndReason.CALLER_HANGUP if person else EndReason.VOICEMAIL)


@pytest.mark.parametrize("detect_machines", [True, False])
async def test_the_carriers_detector_is_believed_unless_detection_is_off(detect_machines):
    async with answered(detect_machines=detect_machines) as call:
        await call.wait(2000)
        call.line.emit(MachineDetected())
        assert call.over is detect_machines


async def test_a_screener_gets_name_and_purpose_and_the_person_gets_the_greeting():
    async with answered() as call:
        await call.say(SCREENER, word_ms=240)
        await call.wait(10_000)
        await call.say("hello")
        await call.hear_out()
        await call.answer("yes")
    assert call.said("agent")[:2] == ["This is Priya, about an order.", GREETING]
    assert [heard.text for heard in call.dialogue.heard] == ["yes"]


async def test_a_looping_hold_message_ends_in_a_timeout():
    async with answered(screening_wait_s=12) as call:
        for _ in range(5):
            await call.say("please stay on the line")
            await call.wait(2000)
        assert call.over
    assert call.ending.reason is EndReason.SCREENED
    assert not call.wire.heard().any()


async def test_an_announcement_before_the_answer_means_unreachable():
    async with Call(Script([])) as call:
        call.line.emit(Ringing(early_media=True))
        await call.say("the number you are calling is switched off")
        assert await call.until(lambda: call.over, 500)
    assert (call.ending.reason, call.ending.answered) == (EndReason.UNREACHABLE, False)


async def test_a_caller_tune_makes_no_turn_and_is_not_recognised_for_long():
    async with Call(Script([])) as call:
        call.line.emit(Ringing(early_media=True))
        for _ in range(20):
            await call.say("yes", word_ms=1200)
            await call.wait(200)
        assert call.ears.utterances <= 4
        call.line.emit(Answered())
        await call.hear_out()
    assert (call.said("agent"), call.said("caller")) == ([GREETING], [])


async def test_a_failed_dial_passes_on_the_lines_verdict():
    async with Call(Script([])) as call:
        call.line.emit(Ended(EndReason.CONGESTION, "503", rung=False, retry_after_s=5))
    ending = call.ending
    assert (ending.reason, ending.answered, ending.rung, ending.retry_after_s) == (
        "congestion",
        False,
        False,
        5,
    )
