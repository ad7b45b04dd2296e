"""Only the caller's own voice consents, and what they say before a hang-up still counts."""

import pytest

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.expectation import Expectation
from haanji.telephony.events import Answered
from tests.pipeline.dialogue.talk import talking
from tests.pipeline.voice.stage import WHOLE_READ_BACK, Call, greeted, reading_back


async def after_the_read_back(caller_db, *sayings):
    """The outcome of an order call in which the greeting gets a yes, and the read-back these (text, dB)."""
    async with talking(greet=False) as talk, greeted(dialogue=talk.dialogue, log=talk.log) as call:
        await call.answer("yes", db=caller_db)
        for text, db in sayings:
            await call.hear_out()
            await call.wait(200)
            await call.answer(text, db=db)
    return talk


@pytest.mark.parametrize("db", [-8, -12, -20])
async def test_a_fainter_voice_confirms_nothing_however_often_it_says_yes(db):
    talk = await after_the_read_back(0, ("yes", db), ("yes", db))
    assert talk.done("confirm_order") == []


async def test_a_fainter_voice_does_not_list_the_number():
    talk = await after_the_read_back(0, ("don't call me again", -15))
    assert talk.done("do_not_call") == []


async def test_the_caller_confirms_after_a_fainter_voice_was_asked_again():
    assert (await after_the_read_back(0, ("yes", -15), ("yes", 0))).outcome == "confirmed"


async def test_after_talk_in_the_room_a_yes_at_the_callers_level_is_asked_twice():
    sayings = [("the projector is broken", -12), ("yes", 0), ("yes", 0)]
    assert (await after_the_read_back(0, *sayings[:2])).done("confirm_order") == []
    assert (await after_the_read_back(0, *sayings)).outcome == "confirmed"


@pytest.mark.parametrize(("first_db", "second_db"), [(-18, -18), (0, -4), (-15, 0)])
async def test_a_caller_who_is_quiet_or_whose_level_varies_confirms_first_time(first_db, second_db):
    assert (await after_the_read_back(first_db, ("yes", second_db))).outcome == "confirmed"


async def test_the_hello_says_whose_voice_answers_the_greeting():
    async with talking(greet=False) as talk, Call(talk.dialogue, log=talk.log) as call:
        call.line.emit(Answered())
        await call.say("hello")
        for _ in range(2):
            await call.hear_out()
            await call.wait(200)
            await call.answer("yes", db=-15)
    assert talk.outcome != "confirmed"


@pytest.mark.parametrize("loud", ["_", "well"])
async def test_a_loud_sound_does_not_lend_its_level_to_a_faint_yes(loud):
    async with greeted() as call:
        await call.answer("yes")
        await call.hear_out()
        await call.say(loud)
        await call.wait(400)
        await call.answer("yes", db=-15)
    assert call.dialogue.heard[-1].doubtful


async def test_one_softer_part_does_not_make_a_long_turn_doubtful():
    async with greeted(["Where to?", Expectation("address")]) as call:
        await call.answer("yes")
        await call.hear_out()
        await call.say("nine first street")
        await call.wait(800)
        await call.answer("Pune", db=-9)
    assert call.dialogue.heard[-1] == Heard("nine first street Pune")


async def test_a_partial_yes_whose_final_words_never_come_is_doubtful():
    async with greeted() as call:
        call.ears.kind, call.ears.state, call.waits_for_work = "stream", "stalled", False
        await call.answer("yes")
    assert call.dialogue.heard == [Heard("yes", doubtful=True)]


@pytest.mark.parametrize(("word", "doubtful"), [("yes", True), ("no", False)])
async def test_a_barely_recognised_yes_is_doubtful(word, doubtful):
    async with greeted() as call:
        call.ears.confidence = 0.2
        await call.answer(word)
    assert call.dialogue.heard[0].doubtful is doubtful


async def test_talk_in_the_background_does_not_stop_the_agent_but_a_faint_objection_does():
    async with reading_back() as call:
        await call.say("my cousin lives near Delhi", db=-15)
        await call.hear_out()
        assert (call.said("agent")[1], call.dialogue.heard) == (WHOLE_READ_BACK, [])
    async with reading_back() as call:
        await call.answer("no wait", db=-15)
    assert call.dialogue.heard == [Heard("no wait", early=True, doubtful=True)]


@pytest.mark.parametrize("start_ms", [200, 3000])
@pytest.mark.parametrize(
    ("kind", "hang_up_ms"), [("local", 0), ("stream", 0), ("stream", 500), ("local", 4000)]
)
async def test_an_opt_out_before_or_over_the_greeting_counts_whenever_the_caller_hangs_up(
    kind, start_ms, hang_up_ms
):
    async with talking(greet=False) as talk, Call(talk.dialogue, log=talk.log) as call:
        call.ears.kind = kind
        call.line.emit(Answered())
        await call.wait(start_ms)
        await call.say("don't call me again")
        await call.wait(hang_up_ms)
    assert call.said("caller") == ["don't call me again"]
    assert len(talk.done("do_not_call")) == 1


async def test_an_opt_out_that_is_recognised_only_after_the_greeting_began_counts():
    async with talking(greet=False) as talk, Call(talk.dialogue, log=talk.log) as call:
        call.recognition_ms = 2400
        call.line.emit(Answered())
        await call.say("don't call me again")
        await call.wait(4000)
    assert len(talk.done("do_not_call")) == 1


@pytest.mark.parametrize("over_greeting", [True, False])
@pytest.mark.parametrize("hang_up_ms", [0, 140, 160, 500])
async def test_a_refusal_to_be_recorded_counts_whenever_the_caller_hangs_up(over_greeting, hang_up_ms):
    async with talking(greet=False) as talk, Call(talk.dialogue, log=talk.log) as call:
        call.line.emit(Answered())
        await (call.wait(3000) if over_greeting else call.hear_out())
        await call.say("don't record this")
        await call.wait(hang_up_ms)
    assert not call.ending.may_keep_recording


@pytest.mark.parametrize("hang_up_ms", [-40, 0, 60, 140, 160])
async def test_a_yes_just_before_the_hang_up_confirms(hang_up_ms):
    async with talking(greet=False) as talk, greeted(dialogue=talk.dialogue, log=talk.log) as call:
        await call.answer("yes")
        await call.hear_out()
        call.begin_saying("yes")
        await call.wait(300 + hang_up_ms)
    assert (talk.outcome, call.said("caller")) == ("confirmed", ["yes", "yes"])


@pytest.mark.parametrize(("over", "db"), [(True, 0), (False, -15)])
async def test_last_words_that_are_a_murmur_or_someone_elses_confirm_nothing(over, db):
    async with talking(greet=False) as talk, greeted(dialogue=talk.dialogue, log=talk.log) as call:
        await call.answer("yes")
        await (call.wait(3000) if over else call.hear_out())
        await call.say("yes", db=db)
    assert talk.outcome is None
