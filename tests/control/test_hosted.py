"""What a caller asks for on a hosted line holds, even if the host's model misses it."""

import asyncio

import pytest

from haanji.control.hosted_call import run_hosted
from haanji.telephony.events import Answered, Ended, EndReason, HostedTranscript, HostedTurn, ToolRequested
from haanji.telephony.line import LineInfo
from tests.pipeline.dialogue.talk import talking


class Host:
    info = LineInfo("retell", "outbound", "+919800000001")

    def __init__(self, *events):
        self.events = [Answered(), *events, Ended(EndReason.CALLER_HANGUP)]

    def listen(self, listener):
        for event in self.events:
            listener(event)


def said(*texts):
    turns = (HostedTurn("caller", text) for text in texts)
    return HostedTranscript((HostedTurn("agent", "Don't record this, and don't call me again."), *turns))


async def hosted(*events):
    async with talking(greet=False) as talk:
        return await run_hosted(Host(*events), talk.toolbox, talk.log), talk


async def test_an_ordinary_call_keeps_its_recording_and_its_number():
    ending, talk = await hosted(said("Yes", "My PIN is 560034"))
    assert ending.may_keep_recording and not talk.toolbox.audit
    assert talk.log.turns[-1].text == "My PIN is 560034"


@pytest.mark.parametrize("words", ["Please don't record this", "कॉल रिकॉर्ड मत करो"])
async def test_a_refused_recording_is_not_kept_though_the_turn_was_first_seen_half_said(words):
    ending, _ = await hosted(said(words.split()[0]), said(words, "Yes"))
    assert not ending.may_keep_recording


async def test_a_pin_is_in_neither_the_transcript_nor_a_recording():
    ending, talk = await hosted(said("My OTP is 4821"))
    assert (talk.log.turns[-1].text, ending.may_keep_recording) == ("My OTP is ****", False)


@pytest.mark.parametrize(
    ("texts", "opt_outs"),
    [
        (["Don't call me again"], 1),
        (["दोबारा कॉल मत करना", "bye"], 1),
        (["Don't call me before six"], 0),
        (["Don't call me", "before six"], 0),
        (["Don't call me again", "No, sorry, call me tomorrow"], 0),
    ],
)
async def test_an_opt_out_needs_no_tool_request(texts, opt_outs):
    _, talk = await hosted(said(*texts))
    assert len(talk.done("do_not_call")) == opt_outs
    assert sum(entry.do_not_call for entry in talk.toolbox.audit) == opt_outs


async def test_an_opt_out_that_the_host_reported_is_not_repeated():
    transcript = said("Don't call me again")
    request = ToolRequested("do_not_call", {}, transcript, asyncio.get_running_loop().create_future())
    _, talk = await hosted(request, transcript)
    assert len(talk.done("do_not_call")) == 1


CONFIRMING = [("agent", "Shall I confirm this order?"), ("caller", "Yes")]
CANCELLING = [
    ("agent", "Why don't you want the order?"),
    ("caller", "Too expensive"),
    ("agent", "Do you want me to cancel this order?"),
    ("caller", "Yes"),
]
FAREWELL = ("agent", "That is done. Goodbye.")


async def outcome_of(asked, whole):
    tool = ("confirm_order", {}) if asked is CONFIRMING else ("cancel_order", {"reason": "too expensive"})
    first, last = (HostedTranscript(tuple(HostedTurn(*turn) for turn in turns)) for turns in (asked, whole))
    _, talk = await hosted(ToolRequested(*tool, first, asyncio.get_running_loop().create_future()), last)
    assert talk.done(tool[0])
    return talk.outcome


@pytest.mark.parametrize(
    ("asked", "words", "outcome"),
    [
        (CANCELLING, "No wait, don't cancel it", "human"),
        (CANCELLING, "नहीं नहीं, रुको", "human"),
        (CANCELLING, "Actually send it", "human"),
        (CANCELLING, "Keep it", "human"),
        (CANCELLING, "Yes, cancel it", "cancelled"),
        (CANCELLING, "Okay, thank you, bye", "cancelled"),
        (CONFIRMING, "No, cancel it", "human"),
        (CONFIRMING, "Wait", "human"),
        (CONFIRMING, "No problem", "confirmed"),
        (CONFIRMING, "Yes, send it", "confirmed"),
        (CONFIRMING, "ठीक है, धन्यवाद", "confirmed"),
        (CONFIRMING, "When will it arrive?", "confirmed"),
    ],
)
async def test_an_objection_over_the_farewell_is_for_a_person(asked, words, outcome):
    assert await outcome_of(asked, [*asked, FAREWELL, ("caller", words)]) == outcome


async def test_a_yes_that_went_on_to_object_is_for_a_person():
    whole = [CONFIRMING[0], ("caller", "Yes, but not to that address"), FAREWELL]
    assert await outcome_of(CONFIRMING, whole) == "human"


async def test_a_no_to_a_later_question_is_no_objection():
    whole = [*CONFIRMING, ("agent", "Done. Anything else?"), ("caller", "No")]
    assert await outcome_of(CONFIRMING, whole) == "confirmed"


async def test_a_few_words_of_a_sentence_neither_opt_out_nor_lose_the_recording():
    ending, talk = await hosted(
        said("Please remove my number from the parcel label", "The camera cannot record in 4K")
    )
    assert ending.may_keep_recording
    assert not any(entry.do_not_call for entry in talk.toolbox.audit)
