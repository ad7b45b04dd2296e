import asyncio

import numpy as np
import pytest

from haanji.media.channel import Channel
from haanji.media.memory import MemoryWire
from haanji.media.tones import key_tone
from haanji.pipeline.dialogue.contract import Hangup, Heard
from haanji.telephony.events import Digit, EndReason
from tests.pipeline.voice.stage import READ_BACK, WHOLE_READ_BACK, greeted, reading_back

FAREWELL = ["Your order is confirmed and will reach you this week. Goodbye.", Hangup()]


@pytest.mark.parametrize("kind", ["local", "stream", "blind"])
async def test_backchannels_neither_stop_the_agent_nor_get_a_reply(kind):
    async with reading_back() as call:
        call.ears.kind = kind
        for murmur in ("haan", "ji ji", "haan haan haan haan"):
            await call.say(murmur)
            await call.wait(400)
        await call.hear_out()
        await call.wait(2000)
    assert call.said("agent")[1:] == [WHOLE_READ_BACK]
    assert (call.dialogue.heard, call.wire.clears) == ([], 0)
    assert len(call.events("backchannel")) == 3


@pytest.mark.parametrize("objection", ["no", "stop", "wait", "नहीं", "रुको", "nahi chahiye"])
@pytest.mark.parametrize(("kind", "limit_ms"), [("local", 350), ("stream", 350), ("blind", 760)])
async def test_an_objection_stops_the_agent_and_is_never_consent(objection, kind, limit_ms):
    async with reading_back() as call:
        call.ears.kind = kind
        call.begin_saying(objection)
        assert await call.stop_ms() <= limit_ms
        await call.wait(2000)
    assert call.dialogue.heard == [Heard(objection, early=True)]


def levels_db(call, since_ms):
    """The agent's level in each frame since then, against its usual one."""
    peaks = np.abs(call.wire.heard()).reshape(-1, 160).max(axis=1)
    return 20 * np.log10(peaks[since_ms // 20 :] / peaks.max() + 1e-9)


def dips(call, since_ms):
    return int((np.diff((levels_db(call, since_ms) < -6).astype(int), prepend=0) == 1).sum())


@pytest.mark.parametrize("kind", ["local", "stream", "blind"])
async def test_the_voice_dips_at_once_and_comes_back_after_a_backchannel(kind):
    async with reading_back() as call:
        call.ears.kind, since_ms = kind, call.now_ms
        await call.say("haan")
        await call.wait(600)
    levels = levels_db(call, since_ms)
    assert levels[100 // 20] <= -10 and levels.min() >= -13 and levels[-1] > -1
    assert dips(call, since_ms) == 1


@pytest.mark.parametrize(("db", "most"), [(0, 2), (-20, 0)])
async def test_noise_does_not_make_the_voice_flutter(db, most):
    async with reading_back() as call:
        since_ms = call.now_ms
        for _ in range(7):
            await call.say("_", word_ms=200, db=db)
            await call.wait(500)
    assert dips(call, since_ms) == most


@pytest.mark.parametrize("state", ["working", "stalled"])
async def test_sustained_speech_stops_the_agent_even_without_words(state):
    async with reading_back() as call:
        call.ears.state, call.waits_for_work = state, state == "working"
        call.begin_saying("_ " * 8)
        assert 1000 <= await call.stop_ms() <= 1500


async def test_the_word_count_and_duration_are_settings():
    async with reading_back(interrupt_min_words=5, interrupt_min_ms=3000) as call:
        await call.say("my cousin lives here")
        await call.wait(800)
        assert call.wire.clears == 0
        await call.say("my cousin lives here too")
        assert await call.stop_ms() <= 200


async def test_a_cough_and_a_key_do_not_stop_the_agent_and_the_nudge_still_comes():
    async with reading_back() as call:
        await call.say("_")
        call.line.emit(Digit("1"))
        await call.wait(1000)
        call.wire.feed(key_tone("1", 200))
        await call.hear_out()
        assert (call.dialogue.heard, call.wire.clears) == ([], 0)
        await call.wait(20)
        assert 5900 <= await call.gap_ms(7000) <= 6100


async def test_a_cough_while_the_reply_is_being_written_only_delays_it():
    thinking = asyncio.Event()
    async with greeted([thinking, "Here it is."]) as call:
        call.waits_for_work = False
        await call.say("yes")
        await call.wait(600)
        await call.say("_")
        thinking.set()
        assert await call.gap_ms() <= 400
        await call.hear_out()
    assert (call.said("agent")[1:], len(call.dialogue.heard)) == (["Here it is."], 1)


async def test_after_a_false_stop_the_cut_phrase_is_said_again():
    async with reading_back() as call:
        await call.wait(1600)
        await call.say("no problem")
        assert not call.sounding
        assert await call.gap_ms() <= 400
        left_ms = call.agent.ends_ms - call.now_ms
        await call.hear_out()
    assert abs(left_ms - 300 * len(" ".join(READ_BACK[1:]).split())) <= 40
    assert [(turn.text, turn.interrupted) for turn in call.log.turns[2:]] == [(WHOLE_READ_BACK, False)]
    assert len(call.events("false_stop")) == 1


async def test_a_noisy_line_cannot_keep_the_agent_from_finishing():
    async with reading_back() as call:
        for _ in range(10):
            await call.say("_", word_ms=1300)
            await call.wait(500)
    assert call.said("agent")[1] == WHOLE_READ_BACK


@pytest.mark.parametrize("buffer_ms", [0, 1000])
async def test_transcript_and_history_hold_only_the_words_heard(buffer_ms):
    twenty = " ".join(f"word{index}" for index in range(20))
    async with greeted([twenty], wire=MemoryWire(buffer_ms=buffer_ms)) as call:
        await call.say("yes")
        await call.gap_ms()
        await call.wait(5 * 300 - 100)
        call.begin_saying("stop")
        assert await call.stop_ms() <= 400
        await call.wait(500)
    cut = call.log.turns[2]
    assert cut.interrupted and cut.text.split() == twenty.split()[:6]
    assert call.dialogue.history[1] == (cut.text, True)
    assert call.wire.clears >= 1


@pytest.mark.parametrize(("left_ms", "answers"), [(2500, False), (800, False), (480, True), (100, True)])
async def test_only_a_yes_over_the_last_half_second_answers_the_question(left_ms, answers):
    async with reading_back() as call:
        await call.until_left(left_ms)
        await call.say("haan")
        await call.wait(3000)
    assert call.dialogue.heard == [Heard("haan")] * answers
    assert call.said("agent")[1] == WHOLE_READ_BACK


async def test_a_yes_whose_words_come_after_the_question_is_still_too_early():
    async with reading_back() as call:
        call.recognition_ms = 1500
        await call.until_left(1200)
        await call.say("haan")
        await call.wait(4500)
    assert call.dialogue.heard == []
    assert call.dialogue.cues["silence"] == 1, "someone who answered too early is asked again soon"


async def test_the_agents_own_words_coming_back_are_not_a_turn():
    async with reading_back() as call:
        call.ears.kind = "blind"
        await call.say("pair of aviator", word_ms=180)
        await call.hear_out()
    assert (call.dialogue.heard, call.wire.clears, len(call.events("echo"))) == ([], 0, 1)


async def test_an_objection_during_the_echo_warm_up_waits_and_is_not_lost(monkeypatch):
    async with reading_back(echo_warmup_ms=1000) as call:
        monkeypatch.setattr(Channel, "echo_since_ms", call.now_ms)
        call.begin_saying("no")
        assert 1000 <= await call.stop_ms() <= 1060
        await call.wait(400)
    assert call.dialogue.heard == [Heard("no", early=True)]


@pytest.mark.parametrize("left_ms", [1500, -100])
async def test_a_correction_during_the_farewell_or_its_grace_keeps_the_call_up(left_ms):
    async with greeted(FAREWELL) as call:
        await call.answer("yes")
        await call.until_left(max(left_ms, 0))
        await call.wait(max(-left_ms, 0))
        await call.answer("no wait cancel it")
        await call.hear_out()
        assert not call.over
    assert call.dialogue.heard[-1].text == "no wait cancel it"


async def test_thanks_over_the_farewell_does_not_restart_the_call():
    async with greeted(FAREWELL) as call:
        await call.answer("yes")
        await call.until_left(300)
        await call.say("okay thank you")
        assert await call.until(lambda: call.over, 600)
    assert (call.ending.reason, call.dialogue.unresolved) == (EndReason.COMPLETED, False)
    assert len(call.dialogue.heard) == 1


@pytest.mark.parametrize(("words", "unresolved"), [("no wait", True), ("okay", False), ("_", False)])
async def test_hanging_up_in_mid_objection_leaves_it_unresolved(words, unresolved):
    async with greeted(FAREWELL) as call:
        await call.answer("yes")
        await call.wait(2000)
        await call.say(words, word_ms=120)
    assert call.dialogue.unresolved is unresolved
    assert call.ending.reason is EndReason.COMPLETED
