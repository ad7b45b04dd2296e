"""The order-confirmation profile, its gateway and the voice session together."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from haanji.pipeline.expectation import Expectation
from haanji.pipeline.record import MemoryLog
from haanji.pipeline.turns.settings import TurnSettings
from haanji.pipeline.voice.rehearsal import rehearse
from haanji.telephony.events import Digit, EndReason, Words
from tests.pipeline.dialogue.talk import talking
from tests.pipeline.voice.stage import Script, Speech, greeted


@asynccontextmanager
async def read_back(lang="en"):
    """A call in which the read-back has just begun."""
    async with talking(lang=lang, greet=False) as talk, greeted(dialogue=talk.dialogue, log=talk.log) as call:
        await call.answer("yes")
        yield talk, call


async def reply_to(call, text):
    await call.hear_out()
    await call.wait(200)
    await call.answer(text)


@pytest.mark.parametrize(("lang", "yes"), [("en", "yes"), ("hi", "हाँ")])
async def test_murmurs_during_the_read_back_confirm_nothing_and_a_yes_at_its_end_does(lang, yes):
    async with read_back(lang) as (talk, call):
        await call.wait(1500)
        await call.say(f"{yes} {yes}")
        await call.until_left(400)
        assert talk.outcome is None
        await call.answer(yes)
        assert await call.until(lambda: call.over, 15_000)
    assert (talk.outcome, call.ending.reason) == ("confirmed", EndReason.COMPLETED)
    assert [turn.role for turn in call.log.turns] == ["agent", "caller", "agent", "caller", "tool", "agent"]


async def test_a_yes_that_goes_on_to_agree_confirms_once():
    async with read_back() as (talk, call):
        await reply_to(call, "yes")
        await call.answer("please confirm it")
        assert await call.until(lambda: call.over, 15_000)
    assert (talk.outcome, len(talk.done("confirm_order"))) == ("confirmed", 1)


async def test_a_yes_that_goes_on_to_object_does_not_stay_confirmed():
    async with read_back() as (talk, call):
        await reply_to(call, "yes")
        await call.wait(400)
        await call.answer("but not to that address")
    assert talk.outcome == "human"


async def test_a_yes_that_proves_to_be_a_line_check_does_not_stay_confirmed():
    async with read_back("hi") as (talk, call):
        await reply_to(call, "हाँ")
        await call.wait(800)
        await call.say("बोलिए")
        await call.wait(1500)
    assert talk.outcome == "human"


async def test_a_correction_in_the_farewell_can_replace_the_outcome():
    async with read_back() as (talk, call):
        await reply_to(call, "yes")
        await call.wait(1800)
        await call.answer("wait cancel the order")
        await reply_to(call, "it is too expensive")
        await reply_to(call, "yes")
        assert await call.until(lambda: call.over, 15_000)
    assert talk.outcome == "cancelled"


async def test_hanging_up_in_mid_correction_leaves_the_order_to_a_person():
    async with read_back() as (talk, call):
        await reply_to(call, "yes")
        await call.wait(1800)
        await call.say("no", word_ms=160)
    assert talk.outcome == "human"


@pytest.mark.parametrize("how", ["interrupt", "hang up"])
async def test_a_slow_tool_runs_once_and_is_logged_whatever_the_caller_does(how):
    async def slowly(*arguments, **options):
        await release.wait()
        return await run(*arguments, **options)

    release = asyncio.Event()
    async with read_back() as (talk, call):
        run, talk.toolbox.run = talk.toolbox.run, slowly
        await call.hear_out()
        call.waits_for_work = False
        await call.say("yes")
        await call.wait(300)
        if how == "interrupt":
            await call.say("okay thanks")
            await call.wait(500)
        asyncio.get_running_loop().call_later(0.01, release.set)
    assert (talk.outcome, len(talk.done("confirm_order"))) == ("confirmed", 1)


async def test_one_press_of_2_does_not_cancel():
    async with read_back() as (talk, call):
        await call.hear_out()
        call.line.emit(Digit("2"))
        await call.hear_out()
        assert not call.over
    assert talk.done("cancel_order") == []


async def test_say_that_again_repeats_and_the_robot_question_is_answered():
    async with read_back() as (_, call):
        await reply_to(call, "say that again")
        await reply_to(call, "are you a robot")
        await call.hear_out()
    _, first, again, robot = call.said("agent")
    assert again == first
    assert "automated" in robot


async def test_a_rehearsal_takes_each_step_when_the_agent_has_finished():
    async with talking(greet=False) as talk:
        ending = await rehearse(talk.dialogue, Speech(), talk.log, TurnSettings(), [Words("yes"), Digit("1")])
    assert (talk.outcome, ending.reason) == ("confirmed", EndReason.COMPLETED)


async def test_keys_in_a_row_are_one_step_of_a_rehearsal():
    dialogue = Script([["Your code?", Expectation("digits", 4)]])
    await rehearse(dialogue, Speech(), MemoryLog(), TurnSettings(), [Words("yes"), *map(Digit, "1123")])
    assert [heard.text for heard in dialogue.heard] == ["yes", "1123"]
