"""Words that may be someone else's, and words that a hang-up cut short of a turn."""

import pytest

from haanji.pipeline.dialogue.contract import Heard, StopRecording
from tests.pipeline.dialogue.talk import talking


@pytest.mark.parametrize(
    "words", ["Yes", "Don't call me again", "Stop recording", "Let me talk to a person", "Call me at six"]
)
async def test_doubtful_words_do_nothing_lasting_and_the_question_is_asked_again(words):
    async with talking() as talk:
        await talk.say("Yes")
        await talk.say(words, doubtful=True)
        assert talk.reply.endswith("Shall I confirm this order?") and StopRecording() not in talk.acts
        assert talk.outcome is None and not talk.done("do_not_call")
        await talk.say("Yes")
        assert talk.outcome == "confirmed"


async def test_a_doubtful_yes_still_leads_to_the_next_question():
    async with talking() as talk:
        assert "MG Road" in await talk.say("Yes", doubtful=True)


async def test_a_yes_just_before_the_hang_up_confirms():
    async with talking() as talk:
        await talk.say("Yes")
        assert not await talk.dialogue.close(Heard("Yes"))
        assert talk.outcome == "confirmed"


@pytest.mark.parametrize("how", ["early", "doubtful"])
async def test_a_last_yes_needs_what_any_yes_needs(how):
    async with talking() as talk:
        await talk.say("Yes")
        await talk.dialogue.close(Heard("Yes", **{how: True}))
        assert talk.outcome is None


async def test_last_words_opt_out_and_refuse_the_recording():
    async with talking() as talk:
        assert await talk.dialogue.close(Heard("Don't record this and don't call me again", early=True))
        assert talk.done("do_not_call")


async def test_a_last_objection_withdraws_the_outcome():
    async with talking() as talk:
        await talk.say("Yes", "Yes")
        await talk.dialogue.close(Heard("No, wait"))
        assert talk.outcome == "human"
