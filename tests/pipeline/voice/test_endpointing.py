import asyncio

import pytest

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.expectation import Expectation
from tests.pipeline.voice.stage import GREETING, READ_BACK, WHOLE_READ_BACK, greeted

PIN = ["What is your PIN code?", Expectation("digits", 6)]


@pytest.mark.parametrize("kind", ["local", "stream"])
async def test_a_clear_answer_gets_its_reply_at_the_first_pause(kind):
    async with greeted(READ_BACK) as call:
        call.ears.kind = kind
        await call.say("yes")
        assert await call.gap_ms() <= 220
        await call.hear_out()
    assert [(turn.role, turn.text) for turn in call.log.turns] == [
        ("agent", GREETING),
        ("caller", "yes"),
        ("agent", WHOLE_READ_BACK),
    ]
    assert call.dialogue.speculated == []


@pytest.mark.parametrize("recognition_ms", [60, 400, 1500])
async def test_the_reported_gap_is_the_gap_at_the_ear_however_late_the_words(recognition_ms):
    async with greeted(["Good."]) as call:
        call.recognition_ms = recognition_ms
        await call.say("haan", word_ms=160)
        at_the_ear_ms = await call.gap_ms()
        await call.wait(1000)
    reply = call.log.turns[-1]
    assert call.said("caller") == ["haan"]
    assert abs(reply.gap_ms - at_the_ear_ms) <= 40
    assert reply.timing["recognition"] == recognition_ms
    assert at_the_ear_ms - recognition_ms <= 160


@pytest.mark.parametrize("pause_ms", [60, 80, 100])
async def test_a_word_that_has_just_begun_holds_a_clear_answer_open(pause_ms):
    async with greeted(READ_BACK) as call:
        await call.say("yes")
        await call.wait(pause_ms)
        await call.answer("please")
    assert call.dialogue.heard == [Heard("yes please")]


async def test_the_model_starts_before_a_hold_runs_out():
    async with greeted() as call:
        await call.say("I was away and")
        await call.wait(600)
        assert call.dialogue.speculated == []
        await call.wait(300)
        assert (call.dialogue.speculated, call.dialogue.heard) == (["I was away and"], [])


@pytest.mark.parametrize("opening", ["yes but", "हाँ लेकिन", "ठीक है और"])
async def test_a_trailing_word_holds_the_turn_open(opening):
    async with greeted() as call:
        await call.say(opening)
        await call.wait(1200)
        await call.answer("not that address")
    assert call.dialogue.heard == [Heard(f"{opening} not that address")]


@pytest.mark.parametrize("kind", ["local", "stream", "blind"])
async def test_open_words_are_drafted_early_in_the_pause_and_answered_at_its_end(kind):
    async with greeted() as call:
        call.ears.kind = kind
        await call.say("my cousin lives in Delhi")
        await call.wait(400 if kind == "blind" else 240)
        assert (call.dialogue.speculated, call.dialogue.heard) == (["my cousin lives in Delhi"], [])
        await call.gap_ms()
        await call.wait(1000)
    assert 550 <= call.log.turns[-1].gap_ms <= 620
    assert len(call.dialogue.speculated) == 1


@pytest.mark.parametrize("kind", ["stream", "blind"])
@pytest.mark.parametrize(("pause_ms", "undone"), [(100, []), (200, ["my"])])
async def test_a_stream_gets_a_sentence_whole_through_its_short_pauses(kind, pause_ms, undone):
    """A short start may be committed once, in case it is all. It is then sent again with the rest."""
    async with greeted(["Go on?", Expectation()]) as call:
        call.ears.kind = kind
        await call.answer("yes")
        await call.hear_out()
        for part in ("my", "cousin lives", "near"):
            await call.say(part)
            await call.wait(pause_ms)
        await call.answer("Delhi")
    assert call.ears.commits == ["yes", *undone, "my cousin lives near Delhi"]
    assert call.said("caller") == ["yes", "my cousin lives near Delhi"]


async def test_a_short_sentence_is_drafted_early_even_with_no_partial_results():
    async with greeted() as call:
        call.ears.kind = "blind"
        await call.say("my cousin lives there")
        await call.wait(260)
        assert (call.dialogue.speculated, call.dialogue.heard) == (["my cousin lives there"], [])


async def test_a_commit_for_what_seemed_one_word_is_undone_if_the_caller_goes_on():
    async with greeted() as call:
        call.ears.kind, call.ears.stop = "blind", "."
        for part in ("my", "cousin", "lives"):
            await call.say(part)
            await call.wait(200)
        await call.answer("here")
    assert call.ears.commits == ["my", "my cousin lives here"]
    assert call.said("caller") == ["my cousin lives here."]


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        ("Cancel", "मत करो", "Cancel मत करो."),
        ("Forty", "five", "Forty five."),
        ("No", "send it", "No. send it."),
    ],
)
async def test_the_full_stop_of_a_piece_does_not_change_what_the_turn_means(first, second, whole):
    async with greeted(READ_BACK) as call:
        call.ears.kind, call.ears.stop = "stream", "."
        await call.say(first)
        await call.wait(700)
        await call.answer(second)
    assert call.dialogue.heard[-1].text == whole


@pytest.mark.parametrize(("last", "wait_ms"), [("by?", 450), ("by,", 800), ("with", 1200), ("and", 1500)])
async def test_the_last_word_and_its_mark_set_the_wait(last, wait_ms):
    async with greeted() as call:
        await call.say(f"which courier does it come {last}")
        assert wait_ms <= await call.gap_ms() <= wait_ms + 60


@pytest.mark.parametrize(
    "groups", [["five six zero", "zero three four"], ["okay", "five", "_", "sticks", "six 0 0 3 4"]]
)
@pytest.mark.parametrize("recognition_ms", [60, 900])
async def test_digits_in_groups_are_one_turn(groups, recognition_ms):
    async with greeted(PIN) as call:
        await call.answer("yes")
        await call.hear_out()
        call.recognition_ms = recognition_ms
        for group in groups:
            await call.wait(900)
            await call.say(group)
        assert await call.gap_ms() <= recognition_ms + 300
    assert [heard.text for heard in call.dialogue.heard[1:]] == [" ".join(groups).replace("_ ", "")]


@pytest.mark.parametrize("first", ["0 9 8 7 6 5 4 3 2 1", "+91 9 8 7 6 5 4 3 2"])
async def test_a_mobile_numbers_prefix_is_not_counted_among_its_digits(first):
    async with greeted(["Your number?", Expectation("digits", 10)]) as call:
        await call.answer("yes")
        await call.hear_out()
        await call.say(first)
        assert await call.gap_ms(1000) == 1000


async def test_too_few_digits_are_answered_after_the_hold():
    async with greeted(PIN) as call:
        await call.answer("yes")
        await call.hear_out()
        await call.say("five six")
        assert 2500 <= await call.gap_ms() <= 2560


async def test_an_address_may_have_long_pauses():
    async with greeted(["Where to?", Expectation("address")]) as call:
        await call.answer("yes")
        await call.hear_out()
        await call.say("nine first street")
        await call.wait(1300)
        await call.answer("forest ranch")
    assert call.said("caller")[1:] == ["nine first street forest ranch"]


@pytest.mark.parametrize("pause_ms", [120, 300, 900])
async def test_going_on_just_after_the_reply_began_joins_the_two_parts(pause_ms):
    async with greeted(READ_BACK) as call:
        await call.say("yes")
        await call.wait(pause_ms)
        await call.answer("but not to that address")
    last = call.dialogue.heard[-1]
    assert (last.text, last.early) == ("yes but not to that address", False)
    assert last.continues == (len(call.dialogue.heard) == 2)
    assert " ".join(call.said("caller")) == last.text


async def test_a_reply_that_is_ready_waits_for_a_caller_who_has_gone_on():
    thinking = asyncio.Event()
    async with greeted([thinking, "Too early."], ["Understood."]) as call:
        call.waits_for_work = False
        await call.say("yes")
        await call.wait(800)
        await call.say("and send")
        thinking.set()
        await call.say("it on Monday")
        await call.wait(2000)
    assert call.said("agent") == [GREETING, "Understood."]
    assert call.dialogue.heard[-1] == Heard("yes and send it on Monday", continues=True)


async def test_speech_that_never_pauses_is_answered_in_the_end():
    async with greeted() as call:
        call.begin_saying("story " * 50, word_ms=1000)
        assert await call.gap_ms(50_000) < 47_000
