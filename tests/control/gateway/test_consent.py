"""A reason, then a separate yes, then the act: the same for flows, models and hosted routes."""

import asyncio

import pytest

from haanji.control.gateway.consent import Subject
from haanji.control.gateway.hosted_tools import answer
from haanji.pipeline.record import MemoryLog
from haanji.telephony.events import HostedTranscript, HostedTurn, ToolRequested
from tests.control.gateway.support import CATALOG

REASON = {"reason": "too expensive"}
WHY = ["Shall I confirm this order?", "No", "May I ask why?", "It costs too much"]


async def test_cancelling_takes_a_reason_and_then_a_yes(cod):
    assert (await cod.run("cancel_order", {"reason": " "}, source="flow")).missing == ("reason",)
    assert (await cod.run("cancel_order", REASON, source="flow")).status == "confirm"
    assert cod.outcome is None
    cod.consent("cancel_order")
    assert (await cod.run("cancel_order", REASON, source="flow")).status == "done"
    assert cod.outcome == "cancelled"


async def test_a_yes_before_the_question_counts_for_nothing(cod):
    cod.consent("cancel_order")
    assert (await cod.run("cancel_order", REASON, source="flow")).status == "confirm"


async def test_asking_twice_is_not_a_yes(cod):
    for _ in range(2):
        assert (
            await cod.run("cancel_order", REASON, source="model", words="too expensive")
        ).status == "confirm"


@pytest.mark.parametrize("between", [("cancel_order", {"reason": "other"}), ("request_callback", {})])
async def test_a_yes_is_good_only_for_the_next_action_and_its_arguments(cod, between):
    await cod.run("cancel_order", REASON, source="flow")
    cod.consent("cancel_order")
    await cod.run(*between, source="flow")
    assert cod.outcome != "cancelled"
    assert (await cod.run("cancel_order", REASON, source="flow")).status == "confirm"


async def test_a_model_cannot_make_the_reason_up(cod):
    made_up = {"reason": "customer wants to cancel the order"}
    for _ in range(2):
        assert (
            await cod.run("cancel_order", made_up, source="model", words="cancel the order")
        ).status == "ask"
    assert (await cod.run("cancel_order", REASON, source="model", words="बहुत महंगा है")).status == "confirm"


async def test_only_the_flow_confirms_without_being_asked(cod):
    assert (await cod.run("confirm_order", {}, source="model")).status == "confirm"
    assert (await cod.run("confirm_order", {}, source="flow")).status == "done"


async def hosted(gateway, name, arguments, said):
    turns = tuple(HostedTurn(("agent", "caller")[index % 2], text) for index, text in enumerate(said))
    log = MemoryLog()
    reply = await answer(
        gateway, ToolRequested(name, arguments, HostedTranscript(turns), asyncio.Future()), log
    )
    assert [turn.tool_result for turn in log.turns] == [reply]
    return reply["status"]


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ([*WHY, "I see. Do you want me to cancel this order?", "Yes"], "done"),
        ([*WHY, "Shall I cancel it? Please say yes or no.", "Yes, cancel it", "One moment."], "done"),
        (["आपको यह क्यों नहीं चाहिए?", "महंगा है", "धन्यवाद। क्या मैं यह ऑर्डर कैंसिल कर दूँ?", "हाँ"], "done"),
        (["Hello", "Cancel it, it's too expensive", "Shall I cancel the order?", "Yes"], "done"),
        ([], "ask"),
        (["Hello", "Cancel it", "Shall I cancel the order?", "Yes"], "ask"),
        (["Hello", "Cancel it", "Why do you want to cancel?", "Yes"], "confirm"),
        (WHY, "confirm"),
        ([*WHY, "I will cancel it for you.", "Okay"], "confirm"),
        ([*WHY, "Shall I cancel it?"], "confirm"),
        ([*WHY, "Shall I cancel it?", "No"], "confirm"),
        ([*WHY, "Shall I cancel it?", "Maybe"], "confirm"),
        ([*WHY, "Shall I cancel it?", "हाँ, cancel नहीं करना"], "confirm"),
        ([*WHY, "Shall I cancel it?", "Yes", "Are you sure?", "No"], "confirm"),
        ([*WHY, "I can cancel it. Can you still hear me?", "Yes"], "confirm"),
        ([*WHY, "Shall I confirm or cancel?", "Yes"], "confirm"),
        ([*WHY, "So you don't want me to cancel?", "Yes"], "confirm"),
    ],
)
async def test_a_hosted_route_needs_it_all_in_the_transcript(cod, said, status):
    assert await hosted(cod, "cancel_order", REASON, said) == status
    assert cod.outcome == ("cancelled" if status == "done" else None)


async def test_the_yes_to_the_greeting_confirms_nothing(cod):
    assert await hosted(cod, "confirm_order", {}, ["Do you have a minute?", "Yes"]) == "confirm"
    assert (
        await hosted(cod, "confirm_order", {}, ["That is Rs. 350. Shall I confirm this order?", "Yes"])
        == "done"
    )


@pytest.mark.parametrize(
    ("asked", "began_ms", "status"),
    [({}, 5200, "done"), ({"interrupted": True}, 5200, "confirm"), ({}, 3000, "confirm")],
)
async def test_a_hosted_yes_counts_only_after_the_whole_question(cod, asked, began_ms, status):
    question = HostedTurn("agent", "Shall I confirm this order?", 0, 5000, **asked)
    transcript = HostedTranscript((question, HostedTurn("caller", "Yes", began_ms, 5600)))
    reply = await answer(cod, ToolRequested("confirm_order", {}, transcript, asyncio.Future()), MemoryLog())
    assert reply["status"] == status


@pytest.mark.parametrize("words", ["I can hear you", "go on", "hello yes"])
def test_checking_the_line_is_no_consent(words):
    subject = Subject(CATALOG.get("site-procurement"), "request_material", "en-IN")
    assert subject.answer(words) is None
    assert subject.answer("yes") is True
