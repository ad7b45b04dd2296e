"""The order-confirmation call, as customers talk."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from haanji.pipeline.dialogue.contract import Hangup, Heard, StopRecording
from haanji.telephony.events import EndReason
from tests.pipeline.dialogue.talk import make_profile, talking

TO_THE_LAST_QUESTION = ("Yes", "Cancel it", "It costs too much")


async def test_the_plain_path_has_two_questions():
    async with talking() as talk:
        greeting = talk.reply
        assert all(words in greeting for words in ("Demo Store", "automated", "recorded"))
        assert not any(words in greeting for words in ("sunglasses", "2,350", "MG Road", "1042"))
        read_back = await talk.say("Yes, go ahead")
        assert all(words in read_back for words in ("sunglasses", "₹2,350", "14 MG Road, Pune"))
        assert "two thousand" in " ".join(say.spoken for say in talk.acts)
        farewell = await talk.say("Yes")
        assert [line.count("?") for line in (greeting, read_back, farewell)] == [1, 1, 0]
        assert greeting.endswith("minute?") and read_back.endswith("confirm this order?")
        assert talk.outcome == "confirmed" and talk.hung_up


async def test_the_outcome_is_committed_before_the_farewell():
    async with talking() as talk:
        await talk.say("Yes")
        assert {talk.outcome async for _ in talk.dialogue.respond(Heard("Yes"))} == {"confirmed"}


async def test_hindi_is_all_in_devanagari():
    payload = {"customer_name": "आशा", "address": "14 गांधी मार्ग, पुणे", "store_name": None}
    async with talking(lang="hi", payload=payload) as talk:
        spoken = list(talk.dialogue.upcoming())
        for words in ("कौन बोल रहा है", "हाँ जी", "नहीं चाहिए", "बहुत महंगा है", "हाँ कैंसिल कर दो"):
            await talk.say(words)
            spoken += talk.acts
        assert talk.outcome == "cancelled"
        assert not re.search("[A-Za-z0-9]", " ".join(getattr(say, "spoken", "") for say in spoken))


@pytest.mark.parametrize(
    ("lang", "turns", "outcome"),
    [
        ("en", [*TO_THE_LAST_QUESTION, "Yes"], "cancelled"),
        ("en", ["Yes", "No", "I ordered it by mistake", "Yes, cancel it"], "cancelled"),
        ("en", ["Cancel my order", "Wrong size", "Yes"], "cancelled"),
        ("en", ["Yes", "No", "No", "Yes"], "cancelled"),
        ("en", ["No"], None),
        ("en", ["Yes", "No"], None),
        ("en", ["Yes", "No", "Yes, cancel it, it costs too much"], None),
        ("en", ["Yes", "Cancel it, I found it cheaper, yes I am sure"], None),
        ("en", [*TO_THE_LAST_QUESTION, "Maybe"], None),
        ("en", [*TO_THE_LAST_QUESTION, "Yes, if I get a refund"], "human"),
        ("en", [*TO_THE_LAST_QUESTION, "No", "Yes"], "confirmed"),
        ("en", [*TO_THE_LAST_QUESTION, "No", "No"], "human"),
        ("en", ["Yes", "No", "Don't cancel it", "Yes"], "confirmed"),
        ("en", ["Confirm my order"], None),
        ("en", ["Yes", "No, the address is wrong"], "human"),
        ("en", ["Yes", "Yes, but not to that address"], "human"),
        ("en", ["Yes", "I never ordered this"], "human"),
        ("en", ["Wrong number"], "human"),
        ("en", ["Yes", "Let me talk to a person"], "human"),
        ("en", ["Yes", "Purple", "Monkey"], None),
        ("en", ["Yes", "Purple", "Monkey", "Dishwasher"], "human"),
        ("en", ["Hello?", "Who is this?", "Okay", "How much?", "Yes"], "confirmed"),
        ("en", ["Yes", "Hold on", "Okay"], None),
        ("en", ["Yes", "Yes " * 1000 + "but no"], None),
        ("en", ["No", "Any time"], "callback"),
        ("en", ["No", "Not today"], None),
        ("en", ["No", "Actually, go ahead now", "Yes"], "confirmed"),
        ("en", ["Yes, this is Asha", "Yes"], "confirmed"),
        ("en", ["Okay, but be quick", "Okay, but be quick"], None),
        ("en", ["Yes", "No", "Sorry, I meant yes", "Yes"], "confirmed"),
        ("en", ["Yes", "No", "I want to cancel, it's the wrong size", "Yes"], "cancelled"),
        ("en", ["Yes", "Confirm it, and don't call me again", "Yes"], "confirmed"),
        ("en", ["Stop calling me"], "human"),
        ("en", ["Yes", "Yes Priya, the sunglasses"], "confirmed"),
        ("en", [*TO_THE_LAST_QUESTION, "Yes, the address is correct"], None),
        ("hi", ["हाँ", "cancel नहीं करना"], "confirmed"),
        ("hi", ["जी बोलिए", "क्यों नहीं"], "confirmed"),
        ("hi", ["haan", "कंपं"], "confirmed"),
        ("hi", ["हाँ", "मैंने नहीं किया था"], "human"),
    ],
)
async def test_outcomes(lang, turns, outcome):
    async with talking(lang=lang) as talk:
        await talk.say(*turns)
        assert talk.outcome == outcome


@pytest.mark.parametrize(
    ("lang", "turns", "time"),
    [
        ("en", ["No", "After six"], "2027-03-01T18:00"),
        ("en", ["I'm busy, call me back tomorrow at 11"], "2027-03-02T11:00"),
        ("hi", ["abhi nahi", "kal shaam paanch baje"], "2027-03-02T17:00"),
        ("en", ["No", "At five", "No, make it six"], "2027-03-01T18:00"),
    ],
)
async def test_callback_times(lang, turns, time):
    async with talking(lang=lang) as talk:
        await talk.say(*turns)
        assert talk.outcome == "callback" and talk.done("request_callback")[-1]["time"].startswith(time)


WORDS = [
    "Yes",
    "No",
    "Cancel it",
    "Too costly",
    "Maybe",
    "Wait",
    "Say that again",
    "Don't cancel",
    "Who is this?",
]


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(WORDS), st.booleans()), max_size=9))
async def test_nothing_is_settled_without_a_yes_to_its_own_question(turns):
    async with talking() as talk:
        for words, early in turns:
            question, before = talk.reply, talk.outcome
            await talk.say(words, early=early)
            assert talk.acts
            if talk.outcome != before and talk.outcome in ("confirmed", "cancelled"):
                verb, says_so = (
                    ("confirm", "Don't cancel") if talk.outcome == "confirmed" else ("cancel", "Cancel it")
                )
                assert f"{verb} this order?" in question and words in ("Yes", says_so) and not early


async def test_an_early_yes_is_no_consent_and_the_details_are_read_again():
    async with talking() as talk:
        await talk.say("Yes", cut_after=6)
        assert "MG Road" in await talk.say("Yes")
        assert await talk.say("Yes", early=True) == "Shall I confirm this order?"
        assert talk.outcome is None
        await talk.say("Yes")
        assert talk.outcome == "confirmed"


async def test_a_turn_that_goes_on_the_same_way_repeats_no_tool():
    async with talking() as talk:
        await talk.say("Yes")
        await talk.say("Yes, go ahead", continues=True)
        assert talk.outcome is None and "MG Road" in talk.reply
        await talk.say("Yes", cut_after=0)
        await talk.say("Yes, please", continues=True)
        assert len(talk.done("confirm_order")) == 1 and talk.outcome == "confirmed" and talk.hung_up


@pytest.mark.parametrize(
    "joined", ["Yes, but not to that address", "Yes, if it comes by Friday", "Yes, no, wait"]
)
async def test_a_yes_that_goes_on_is_decided_again(joined):
    async with talking() as talk:
        await talk.say("Yes", "Yes")
        await talk.say(joined, continues=True)
        assert talk.outcome == "human"


@pytest.mark.parametrize(
    ("lead_up", "first", "rest", "outcome"),
    [
        (["Yes"], "Yes.", "Please.", "confirmed"),
        (["Yes"], "Yes, go.", "Ahead.", "confirmed"),
        (["Yes"], "Yes", "but not to that address", "human"),
        (["Yes"], "हाँ।", "बोलिए।", "human"),
        (["Yes"], "Don't.", "Cancel it.", None),
        (TO_THE_LAST_QUESTION, "Yes.", "Please.", "cancelled"),
        (TO_THE_LAST_QUESTION, "Yes, go ahead.", "With the order.", "human"),
        (TO_THE_LAST_QUESTION, "हाँ।", "हेलो।", "human"),
    ],
)
async def test_an_answer_in_two_parts(lead_up, first, rest, outcome):
    async with talking() as talk:
        await talk.say(*lead_up)
        await talk.say(first, cut_after=0)
        await talk.say(f"{first} {rest}", continues=True)
        assert talk.outcome == outcome


async def test_a_farewell_that_was_withdrawn_is_not_repeated():
    async with talking() as talk:
        read_back = await talk.say("Yes")
        await talk.say("Yes", cut_after=0)
        assert await talk.say("Yes, say that again", continues=True) == read_back


async def test_someone_checking_the_line_is_asked_again():
    async with talking() as talk:
        await talk.say(*TO_THE_LAST_QUESTION)
        assert await talk.say("hello yes") == "Yes, I can hear you. Do you want me to cancel this order?"
        await talk.say("Yes")
        assert talk.outcome == "cancelled"
        await talk.say("Hello? Hello?", early=True)
        assert talk.outcome == "human" and not talk.hung_up


@pytest.mark.parametrize(
    ("settled", "after", "outcome"),
    [
        *(([*TO_THE_LAST_QUESTION, "Yes"], [words], "human") for words in ("बोलिए", "Who is this?", "क्यों")),
        (["Yes", "Yes"], ["what no"], "human"),
        (["Yes", "Yes"], ["maine kab bola"], "human"),
        (["Yes", "Yes"], ["Thanks, bye"], "confirmed"),
        (["Yes", "Yes"], ["Okay thank you"], "confirmed"),
        (["Yes", "Yes"], ["No problem"], "confirmed"),
        (["Yes", "Yes"], ["When will it arrive?"], "confirmed"),
        (["Yes", "Yes"], ["No, wait"], "human"),
        (["Yes", "Yes"], ["Wait, how much?"], "human"),
        (["Yes", "Yes"], ["No, how much?"], "human"),
        ([*TO_THE_LAST_QUESTION, "Yes"], ["Don't cancel it, and don't call me again"], "human"),
        (["Yes", "Yes"], ["No, wait", "Yes"], "confirmed"),
        (["Yes", "Yes"], ["Actually cancel it"], "human"),
        (["Yes", "Yes"], ["Actually cancel it", "I changed my mind", "Yes"], "cancelled"),
        ([*TO_THE_LAST_QUESTION, "Yes"], ["Yes, cancel it"], "cancelled"),
        ([*TO_THE_LAST_QUESTION, "Yes"], ["No no, don't cancel"], "human"),
        ([*TO_THE_LAST_QUESTION, "Yes"], ["Keep it"], "human"),
        ([*TO_THE_LAST_QUESTION, "Yes"], ["No no, don't cancel", "Yes"], "confirmed"),
        (["Cancel it", "Too costly", "Yes"], ["Wait"], "human"),
        (["Cancel it", "Too costly", "Yes"], ["Wait", "Yes"], "cancelled"),
        (["Cancel it", "Too costly", "Yes"], ["No, keep it", "Yes"], "confirmed"),
    ],
)
async def test_corrections_after_the_farewell(settled, after, outcome):
    async with talking() as talk:
        await talk.say(*settled, *after)
        assert talk.outcome == outcome


async def test_an_objection_that_never_became_a_turn_is_for_a_person():
    async with talking() as talk:
        await talk.say("Yes", "Yes")
        await talk.dialogue.close(unresolved_speech=True)
        assert talk.outcome == "human"


@pytest.mark.parametrize(("keys", "outcome"), [("11", "confirmed"), ("121", None), ("1211", "cancelled")])
async def test_the_keypad_follows_the_same_rules(keys, outcome):
    async with talking() as talk:
        await talk.say(*keys, keypad=True)
        assert talk.outcome == outcome


async def test_repeat_robot_and_language():
    async with talking() as talk:
        read_back = await talk.say("Yes")
        assert await talk.say("Sorry, say that again") == read_back
        assert "not a person" in await talk.say("Are you a robot?")
        assert "पता है" in await talk.say("Hindi mein boliye")
        await talk.say("What is the delivery date?")
        assert talk.dialogue.lang == "en-IN" and talk.outcome is None


async def test_one_okay_does_not_switch_language():
    async with talking(lang="hi") as talk:
        await talk.say("okay")
        assert talk.dialogue.lang == "hi-IN"


async def test_silence_is_nudged_and_then_ends_the_call():
    async with talking() as talk:
        assert (await talk.cue("silence")).endswith("minute?")
        await talk.cue("silence")
        assert not talk.hung_up
        await talk.cue("silence")
        assert talk.acts[-1] == Hangup(EndReason.SILENCE) and talk.outcome is None


async def test_a_screener_hears_name_and_purpose_only():
    async with talking(greet=False) as talk:
        assert "Priya" in await talk.cue("screener") and "sunglasses" not in talk.reply
        await talk.cue("greeting")
        assert "sunglasses" in await talk.say("Yes")


async def test_refusing_calls_and_recording():
    async with talking() as talk:
        await talk.say("Don't record this call")
        assert talk.acts[0] == StopRecording() and talk.reply.endswith("minute?")
        await talk.say("No, don't call me again")
        assert talk.done("do_not_call") and talk.hung_up and not talk.done("request_callback")


@pytest.mark.parametrize(
    ("first", "rest", "asked"),
    [
        ("Don't call me", "before six", [{}, {"withdrawn": True}]),
        ("फोन मत करना", "छह बजे से पहले", [{}, {"withdrawn": True}]),
        ("फोन मत करना", "अभी", [{}, {"withdrawn": True}]),
        ("फोन मत करना", "आज के बाद", [{}, {}]),
        ("Don't call me", "ever again", [{}]),
        ("Don't call me", "I don't want to hear from you", [{}]),
        ("Don't call me", "today or any other day", [{}]),
        ("Don't call me again", "I am sick and tired of you people", [{}]),
        ("Don't call me again", "and cancel the order", [{}, {}]),
    ],
)
async def test_an_opt_out_in_two_parts(first, rest, asked):
    async with talking() as talk:
        await talk.say(first, cut_after=0)
        await talk.say(f"{first} {rest}", continues=True)
        assert talk.done("do_not_call") == asked


@pytest.mark.parametrize("words", ["Don't call me before six", "फोन मत करना छह बजे से पहले।"])
async def test_not_before_six_is_a_callback_at_six(words):
    async with talking() as talk:
        await talk.say(words)
        assert talk.outcome == "callback" and "T18:00" in str(talk.done("request_callback"))


async def test_payload_text_stays_text():
    async with talking(payload={"customer_name": "{{ amount }} {% raw %}", "store_name": None}) as talk:
        assert "2350" not in talk.reply and "{" not in talk.reply and "the store" in talk.reply


async def test_fixed_phrases_are_shared_between_calls_and_ready_ahead():
    async with talking(greet=False) as one, talking(payload={"customer_name": "Ravi"}) as other:
        ahead = one.dialogue.upcoming()
        assert other.acts[0] not in ahead and set(other.acts[1:]) <= set(ahead)
        await one.cue("greeting")
        for _ in range(2):
            assert one.dialogue.is_clear(Heard("Yes")) and not one.dialogue.is_clear(Heard("Yes but"))
            await one.say("Yes")
            assert set(one.acts) - {Hangup()} <= set(ahead)


async def test_no_outcome_stands_when_the_voice_fails_before_any_answer(tmp_path):
    steps = "flow: {steps: {tell: {outcome: told, say: Your parcel is here., end: true}}}"
    profile = make_profile(tmp_path, f"persona: Sam\nlanguages: [en-IN]\noutcomes: [told]\n{steps}")
    async with talking(profile) as talk:
        await talk.cue("apology")
        assert talk.outcome is None
