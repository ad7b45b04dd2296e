"""Menus, fields, tools, transfer and the FAQ, on a profile written for the purpose."""

import asyncio

import pytest

from haanji.pipeline.dialogue.contract import Hangup, Heard, Transfer
from haanji.pipeline.dialogue.knowledge import Passage
from haanji.pipeline.expectation import Expectation
from haanji.telephony.events import EndReason
from tests.pipeline.dialogue.talk import make_profile, talking

PROFILE = """
persona: Sam
languages: [en-IN]
intents:
  trains: [train, trains]
  balance: [balance]
  slow: [slow thing]
  broken: [broken thing]
fields:
  origin:
    type: choice
    ask: From where?
    choices: &stations {Delhi: [new delhi], Mumbai: [bombay], Pune: []}
    follows: [from]
    precedes: [se]
  destination: {type: choice, ask: "To where?", choices: *stations, follows: [to]}
  day: {type: date, ask: "Which day?", within_days: 60}
  train: {type: choice, ask: "Which train?", choices_from: search.trains, read_back: "{{ labels.train }}?"}
  seats: {type: number, minimum: 1, maximum: 6, ask: "How many seats?"}
  pin: {type: digits, length: 4, secret: true, ask: "Your PIN?"}
flow:
  anytime: {human: desk}
  steps:
    menu:
      ask: How can I help?
      on: {trains: route, balance: balance, slow: slow, broken: broken, 9: desk}
      no: bye
    route:
      collect: [origin, destination, day]
      confirm: "{{ origin }} to {{ destination }}, {{ day }}?"
      next: search
    search: {tool: search, on: {failed: down}, next: any}
    any: {branch: [{if: not result.trains, next: none}], next: pick}
    none: {say: No trains., forget: [origin, destination], next: menu}
    down: {say: The search is down., next: menu}
    pick: {collect: [train, seats], next: picked}
    picked: {say: "{{ seats }} on {{ train }}.", next: menu}
    balance: {tool: get_balance, next: menu}
    slow: {say: One moment., tool: take_long, next: menu}
    broken: {say: "{{ day }}", next: menu}
    desk: {say: Connecting., transfer: "+918040000000", next: menu}
    bye: {end: true}
"""
TOOLS = """
import asyncio
from datetime import date
from pydantic import SecretStr
from haanji import Result, tool

release = asyncio.Event()

@tool
async def search(ctx, origin: str, destination: str, day: date):
    if origin == destination:
        raise ConnectionError
    trains = [{"value": "12951", "label": "Rajdhani"}, {"value": "12953", "label": "Kranti"}]
    return {"trains": [] if origin == "Pune" else trains}

@tool
async def get_balance(ctx, pin: SecretStr):
    return Result(say="You have {{ 50 }} points." if pin.get_secret_value() == "4821" else "Wrong.")

@tool
async def take_long(ctx):
    await release.wait()
"""


@pytest.fixture
def profile(tmp_path):
    return make_profile(tmp_path, PROFILE, tools_py=TOOLS)


@pytest.mark.parametrize(
    "words",
    [
        "Trains from New Delhi to Bombay tomorrow",
        "I want a train to Mumbai from Delhi tomorrow",
        "kal Delhi se Mumbai train",
    ],
)
async def test_a_menu_takes_the_fields_from_the_same_words(profile, words):
    async with talking(profile) as talk:
        assert await talk.say(words) == "Delhi to Mumbai, 2027-03-02?"


async def test_missing_fields_are_asked_for_and_can_be_corrected(profile):
    async with talking(profile) as talk:
        assert await talk.say("Any trains to Pune?") == "From where?"
        assert await talk.say("Delhi") == "Which day?"
        assert await talk.say("Yesterday") == "That has already gone by. Which day?"
        assert await talk.say("5 March") == "Delhi to Pune, 2027-03-05?"
        assert await talk.say("No, to Mumbai") == "Delhi to Mumbai, 2027-03-05?"
        assert await talk.say("No") == "What should I change?"
        assert await talk.say("The day") == "Which day?"
        assert await talk.say("Tomorrow", "Yes") == "Which train?"
        assert talk.done("search") == [{"origin": "Delhi", "destination": "Mumbai", "day": "2027-03-02"}]
        assert talk.events("field")[-1]["value"] == "2027-03-02"


async def test_choices_come_from_a_tool_and_none_is_chosen_by_default(profile):
    async with talking(profile) as talk:
        await talk.say("Trains from Delhi to Mumbai tomorrow", "Yes")
        assert talk.events("choices")[-1]["choices"][0] == {"value": "12951", "label": "Rajdhani"}
        assert "Kranti" in talk.dialogue.expectation.phrases
        assert (await talk.say("Shatabdi")).endswith("Which train?")
        assert await talk.say("The second one") == "Kranti?"
        assert await talk.say("No, Rajdhani") == "Rajdhani?"
        assert "isn't possible" in await talk.say("Yes", "Twenty")
        assert (await talk.say("Two")).startswith("2 on 12951.")


@pytest.mark.parametrize(
    ("route", "said"), [("Pune to Delhi", "No trains."), ("Pune to Pune", "search is down.")]
)
async def test_a_tool_step_branches_on_its_result(profile, route, said):
    async with talking(profile) as talk:
        assert said in await talk.say(f"Trains from {route} tomorrow", "Yes")


async def test_a_tool_asks_for_a_secret_which_is_never_logged(profile):
    async with talking(profile) as talk:
        assert await talk.say("What's my balance?") == "Your PIN?"
        assert talk.dialogue.expectation == Expectation("digits", 4, (), True)
        assert not talk.dialogue.is_clear(Heard("four eight"))
        assert talk.dialogue.is_clear(Heard("four eight two one"))
        assert (await talk.say("four eight two one")).startswith("You have 50 points.")
        assert "4821" not in repr((talk.log, talk.toolbox.audit))
        assert await talk.say("Balance") == "Your PIN?"


async def test_an_interruption_neither_cancels_nor_repeats_a_tool(profile):
    async with talking(profile) as talk:
        reply = talk.dialogue.respond(Heard("The slow thing"))
        assert (await anext(reply)).text == "One moment."
        await reply.aclose()
        again = asyncio.create_task(talk.say("The slow thing please", continues=True))
        await asyncio.sleep(0)
        profile.members(asyncio.Event)[0].set()
        assert await again == "One moment. How can I help?"
        assert len(talk.done("take_long")) == 1


async def test_a_slow_tool_leaves_no_dead_air(profile, monkeypatch):
    monkeypatch.setattr("haanji.pipeline.dialogue.tool_runner.REASSURE_AGAIN_S", 0.001)
    async with talking(profile) as talk:
        reply = talk.dialogue.respond(Heard("The slow thing"))
        assert [(await anext(reply)).text for _ in range(2)] == ["One moment.", "One moment, please."]
        profile.members(asyncio.Event)[0].set()
        assert (await talk.hear(reply)).endswith("How can I help?")


async def test_a_failed_transfer_keeps_the_caller(profile):
    async with talking(profile) as talk:
        await talk.say("9", keypad=True)
        assert talk.acts[-1] == Transfer("+918040000000")
        assert (await talk.cue("transfer_failed")).endswith("put you through. How can I help?")


async def test_a_fault_in_a_line_ends_the_call_with_an_apology(profile):
    async with talking(profile) as talk:
        assert "technical trouble" in await talk.say("The broken thing")
        assert talk.acts[-1] == Hangup(EndReason.FAILED)


async def test_without_a_step_for_it_giving_up_is_still_human(profile):
    async with talking(profile) as talk:
        await talk.say("Purple", "Monkey", "Dishwasher")
        assert talk.outcome == "human" and talk.hung_up


async def test_an_address_is_given_time(tmp_path):
    text = """
        persona: Sam
        languages: [en-IN]
        fields: {home: {ask: "Where?", pauses: true}}
        flow: {steps: {ask: {collect: [home], end: true}}}
    """
    async with talking(make_profile(tmp_path, text)) as talk:
        assert talk.dialogue.expectation.kind == "address" and not talk.dialogue.is_clear(Heard("Flat 4"))


class Faq:
    async def search(self, question, lang):
        return [Passage("Pets", "faq.md", "Pets may travel in first class.")] if "dog" in question else []


async def test_with_no_model_the_faq_answers_or_the_agent_does_not_know(profile):
    async with talking(profile, knowledge=Faq()) as talk:
        assert await talk.say("Can my dog come?") == "Pets may travel in first class. How can I help?"
        assert talk.events("knowledge")[0]["sources"] == ["faq.md"]
        assert "don't have that information" in await talk.say("Is there a swimming pool?")
        assert await talk.say("No thanks") == "Thank you. Goodbye."


@pytest.mark.parametrize("words", ["I can hear you", "Go on", "Hello, yes"])
async def test_listening_is_no_consent_to_an_action_that_no_intent_names(tmp_path, words):
    text = """
        persona: Sam
        languages: [en-IN]
        outcomes: [booked]
        flow:
          steps:
            start: {ask: 'Do you have a minute?', yes: offer}
            offer: {ask: 'Shall I book it?', yes: book}
            book: {outcome: booked, end: true}
    """
    async with talking(make_profile(tmp_path, text)) as talk:
        assert await talk.say("Go on") == "Shall I book it?"
        await talk.say(words)
        assert talk.outcome is None
        await talk.say("Yes")
        assert talk.outcome == "booked"
