"""Fields as callers give, spell, pick and correct them."""

from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.slots import read_fields
from haanji.pipeline.dialogue.state import State, Wait
from haanji.pipeline.record import CallInfo
from tests.pipeline.dialogue.talk import INDIA, MONDAY_NOON, bundled, make_profile, talking

FORM = """
persona: Sam
languages: [en-IN]
fields:
  name: {type: name, ask: "Name?"}
  email: {type: email, ask: "Email?"}
  phone: {type: phone, ask: "Phone?"}
  mobile: {type: digits, length: 10, ask: "Mobile?", read_back: "{{ mobile }}?"}
  flat: {type: number, ask: "Flat?", read_back: "{{ flat }}?"}
  size: {type: choice, ask: "Size?", choices: {small: [], large: []}}
  day: {type: date, ask: "Day?"}
  session: {type: choice, ask: "Session?", choices: {Monday 9 AM: [], Tuesday 3 PM: [], Tuesday 7 PM: []}}
  visit: {type: choice, ask: "Visit?", choices_from: settings.visits}
settings:
  visits:
    - {value: a, label: the first visit, doctor: Dr Rao, branch: Baner, at: "2027-03-02T10:00"}
    - {value: b, label: the next visit, doctor: Dr Mehta, branch: Baner, at: "2027-03-02T17:00"}
    - {value: c, label: the other visit, doctor: Dr Mehta, branch: Wakad, at: "2027-03-04T10:00"}
flow:
  steps:
"""


def fields_of(talk):
    latest = {event["name"]: event["value"] for event in talk.events("field")}
    return {name: value for name, value in latest.items() if value is not None}


def form(tmp_path, *steps):
    return make_profile(tmp_path, FORM + "".join(f"    {step}\n" for step in steps))


@pytest.mark.parametrize(
    ("name", "turns", "value"),
    [
        ("name", ["My name is Asha Rau", "No, Rao not Rau"], "Asha Rao"),
        ("name", ["Asha Rao", "No, it's A A S H A"], "Aasha Rao"),
        ("name", ["It's Will Smith", "No, the surname is Smythe"], "Will Smythe"),
        ("name", ["mera naam Ravi Das hai", "R for Romeo, A for apple, V, double E"], "Ravee Das"),
        ("name", ["Catherine", "No, K not C"], "Katherine"),
        ("name", ["A K Sharma", "Yes, that's right"], "A K Sharma"),
        ("name", ["I don't want to say"], None),
        ("name", ["Asha Rao, for tomorrow"], "Asha Rao"),
        ("name", ["Yeah sure it's Mary-Anne O'Neil"], "Mary-Anne O'Neil"),
        ("name", ["My first name is John and my last name is Smith"], "John Smith"),
        ("name", ["Maybe"], None),
        ("name", ["Asha", "No"], None),
        (
            "email",
            ["asha dot rao at gmail dot com", "No, yahoo not gmail", "No, dot in"],
            "asha.rao@yahoo.in",
        ),
        ("email", ["My email is Asha.Rau92@gmail.com.", "No, it's R A O"], "asha.rao92@gmail.com"),
        ("email", ["a s h a underscore nine two at the rate g mail dot com"], "asha_92@gmail.com"),
        ("email", ["m dot patel at acme dot com", "No, at acme hyphen labs dot in"], "m.patel@acme-labs.in"),
        ("email", ["ए एस एच ए एट जीमेल डॉट कॉम"], "asha@gmail.com"),
        ("email", ["asha at gmail"], None),
        ("phone", ["+91 98765 43210", "No, the last two digits are 01"], "9876543201"),
        ("phone", ["zero nine eight seven six five four three two one zero", "not 987, 978"], "9786543210"),
        ("phone", ["plus 44 20 7946 0958"], "+442079460958"),
        ("phone", ["12345"], None),
        ("mobile", ["plus nine one 98765 43210", "nahi 43 nahi 34"], "9876534210"),
        ("mobile", ["098765 43210"], "9876543210"),
        ("mobile", ["My number is 98765 5:06 21."], "9876550621"),
        ("flat", ["302", "nahi 302 nahi 203"], 203),
        ("flat", ["302", "203 hai, 302 nahi"], 203),
        ("session", ["The evening one"], "Tuesday 7 PM"),
        ("session", ["Tuesday afternoon"], "Tuesday 3 PM"),
        ("session", ["Tuesday", "The second"], "Tuesday 7 PM"),
        ("session", ["The Friday one"], None),
        ("session", ["Monday at 4 pm"], None),
        ("session", ["At two"], None),
        ("session", ["The blue one"], None),
        ("size", ["The cheap one"], None),
        ("size", ["Number one"], "small"),
        ("visit", ["The one with Doctor Rao"], "a"),
        ("visit", ["Mehta, in the morning"], "c"),
        ("visit", ["Tomorrow after four"], "b"),
        ("visit", ["Not Baner"], "c"),
        ("visit", ["The earliest with Mehta"], "b"),
        ("visit", ["With Mehta"], None),
        ("visit", ["The second one"], "b"),
        ("visit", ["On the fourth"], "c"),
    ],
)
async def test_a_field_is_given_and_corrected(tmp_path, name, turns, value):
    async with talking(form(tmp_path, f"ask: {{collect: [{name}], end: true}}")) as talk:
        await talk.say(*turns)
        assert fields_of(talk).get(name) == value


async def test_an_email_is_spelt_back_unasked(tmp_path):
    async with talking(form(tmp_path, "ask: {collect: [email], end: true}")) as talk:
        assert (
            await talk.say("asha92 at gmail dot com")
            == "I have A S H A, 9 2, at gmail dot com. Is that right?"
        )


async def test_a_summary_is_corrected_in_part(tmp_path):
    step = 'ask: {collect: [name, email, phone], confirm: "{{ name }} {{ email }} {{ phone }}?", end: true}'
    async with talking(form(tmp_path, step)) as talk:
        await talk.say("Asha Rau", "asha at gmail dot com", "9876543210", "No, Rao not Rau")
        assert (
            await talk.say("No, yahoo not gmail", "The last digit is 1")
            == "Asha Rao asha@yahoo.com 9876543211?"
        )
        assert await talk.say("No", "The email") == "Email?"


async def test_an_answer_given_early_is_not_asked_for(tmp_path):
    steps = ("one: {collect: [size], next: two}", "two: {collect: [flat], next: three}")
    async with talking(form(tmp_path, *steps, "three: {collect: [day], end: true}")) as talk:
        await talk.say("Large, for tomorrow", "302", "Yes")
        assert talk.hung_up and fields_of(talk) == {"size": "large", "day": "2027-03-02", "flat": 302}


async def test_another_train_is_picked_over_the_question():
    async with talking("rail-enquiry") as talk:
        await talk.say("Delhi to Mumbai tomorrow third AC", "Yes", "The evening one")
        assert "Morning Express" in await talk.say("Actually the morning one")


@pytest.mark.parametrize("turns", [["Call me at 9 pm"], ["Call me later", "Any time"]])
@pytest.mark.parametrize("name", ["cod-confirm", "appointment-remind"])
async def test_a_callback_is_promised_for_when_it_will_be_made(monkeypatch, name, turns):
    morning = MONDAY_NOON + timedelta(hours=22)
    monkeypatch.setattr(
        "tests.pipeline.dialogue.talk.CallInfo",
        lambda *given, **named: replace(CallInfo(*given, **named), may_ring_at=lambda at: max(at, morning)),
    )
    payload = {"appointment_at": "2027-03-02T17:00"} if name == "appointment-remind" else {}
    async with talking(name, payload=payload) as talk:
        assert "tomorrow at 10 AM" in await talk.say(*turns)
        assert ("can't call at that hour" in talk.reply) == (len(turns) == 1) and talk.outcome == "callback"


async def test_no_outcome_stands_for_words_that_cannot_be_said(tmp_path):
    text = FORM + '    tell: {outcome: told, say: "Due: {{ settings.due }}", end: true}\noutcomes: [told]'
    async with talking(make_profile(tmp_path, text)) as talk:
        assert "technical trouble" in talk.reply and talk.outcome is None


WORDS = "no nahi not 302 203 two oh double flat address pin A at dot @ - . , size Road to last दो 5:06"


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9), st.sampled_from(["new_address", "other_phone"]))
def test_any_correction_is_read_without_a_fault(said, checking):
    profile = bundled("cod-confirm")
    call = CallInfo(
        "c", "a", profile.name, "+919800000001", "en-IN", profile.example_payload(), MONDAY_NOON, INDIA
    )
    values = {"new_address": "Flat 302, MG Road", "other_phone": "9876543210"}
    state = State("en-IN", "change", Wait.READ_BACK, checking, values=values)
    names = profile.spec.flow.steps["change"].wanted
    assert read_fields(Script(profile, call), state, Heard(" ".join(said)), names).keys() <= set(names)
