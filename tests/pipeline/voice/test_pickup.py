from contextlib import asynccontextmanager

import numpy as np
import pytest

from haanji.pipeline.dialogue.contract import Heard, PressKeys
from haanji.telephony.events import Answered, Digit, Ended, EndReason, MachineDetected, Ringing
from tests.pipeline.dialogue.talk import talking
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


@pytest.mark.parametrize(
    "words",
    [
        "the person you are calling is busy | may I know your name and what this is about",
        "I'm an assistant for the person you're trying to reach | can you say what you're calling about",
        "I'm using Bixby to turn your voice into text | if you want to go on please stay on the line",
        "please stay on the line | tell me who is calling and I will pass it on",
        "Asha does not pick up numbers she does not know | so please say who you are after this",
        "जिस व्यक्ति को आप कॉल कर रहे हैं वे व्यस्त हैं | कृपया अपना नाम बताइए",
    ],
)
async def test_any_makers_screener_is_told_who_we_are_and_waited_behind(words):
    async with answered() as call:
        for sentence in words.split("|"):
            await call.say(sentence, word_ms=240)
            await call.wait(600)
        await call.wait(15_000)
        assert not call.over
    assert call.said("agent") == ["This is Priya, about an order."]


@pytest.mark.parametrize("opening", [SCREENER, "if you re court your aim and raisin for calling"])
@pytest.mark.parametrize(
    ("thanks", "stay"), [("thanks", "please say online"), ("yes", "please stay on the line")]
)
async def test_the_mailbox_behind_a_screener_is_found_whatever_was_misheard(opening, thanks, stay):
    async with talking(greet=False) as talk, Call(talk.dialogue, log=talk.log) as call:
        call.line.emit(Answered())
        for words in (opening, thanks if opening == SCREENER else "tanks", stay):
            await call.say(words, word_ms=240)
            await call.wait(1500)
            await call.until(lambda: call.agent.over, 15_000)
        await call.say("this person is not available please reply after the tone", word_ms=240)
        assert await call.until(lambda: call.over, 1000)
    assert (call.ending.reason, talk.outcome) == (EndReason.VOICEMAIL, None)
    assert "sunglasses" not in " ".join(call.said("agent"))


@pytest.mark.parametrize(
    "words",
    [
        "I can't take your call now because I'm driving",
        "please try after some time",
        "sorry I missed your call my phone was switched off",
        "I am not available just leave me a message",
        "you have reached Rahul",
        "who is calling and what is the reason for your call",
        "मेरा फोन switch off है बाद में call करना",
    ],
)
@pytest.mark.parametrize("start_ms", [200, 2000, 5000], ids=["at once", "over the greeting", "after it"])
async def test_a_person_who_talks_like_a_recording_is_not_hung_up_on(words, start_ms):
    async with answered() as call:
        await call.wait(start_ms)
        await call.say(words, word_ms=240)
        await call.wait(1500)
        await call.until(lambda: call.agent.over, 15_000)
        await call.answer("yes")
        await call.wait(10_000)
        assert not call.over


async def test_a_mailbox_that_talks_like_a_person_is_known_by_its_silence():
    async with answered() as call:
        await call.say("hi I can't take your call leave a message")
        assert await call.until(lambda: call.over, 12_000)
    assert call.ending.reason is EndReason.VOICEMAIL


@pytest.mark.parametrize(
    "words", ["for bookings press 1 for anything else press 2", "please stay on the line"]
)
async def test_with_menus_on_a_menu_is_a_turn_and_is_not_greeted(words):
    async with Call(Script([[PressKeys("1")]]), menus=True) as call:
        call.line.emit(Answered())
        await call.say(words, word_ms=800)
        await call.wait(3000)
        assert not call.over
    assert (call.dialogue.heard, call.said("agent")) == ([Heard(words)], [])
    assert call.wire.heard().any(), "the key's tone"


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
