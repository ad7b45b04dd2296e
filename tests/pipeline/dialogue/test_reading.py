"""The three readers together: what each may decide, what is asked about, and what is kept."""

import pytest

from haanji.pipeline.dialogue.contract import Heard, StopRecording, Transfer
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.reader import Reader
from tests.pipeline.dialogue.talk import make_profile, talking, write_profile

BOOKING = """
persona: Sam
languages: [en-IN]
outcomes: [kept, dropped, left]
intents:
  parking: [Where can I park?, Is there a car park?, Do you have parking for my scooter?]
  unsubscribe: [end my membership]
flow:
  anytime: {human: desk, unsubscribe: leave}
  answers: {parking: Park behind the building.}
  steps:
    ask: {ask: "A table for two at eight. Shall I keep it?", yes: kept, no: dropped}
    leave: {ask: "End it for good?", about: unsubscribe, undoes: true, yes: left, no: ask}
    kept: {outcome: kept, end: true}
    dropped: {outcome: dropped, end: true}
    left: {outcome: left, end: true}
    desk: {transfer: "+918040000000", end: true}
"""
CORRECTION = "Yes, but make it the terrace"
ANYTHING = "Is there something to change?"


@pytest.fixture
def booking(tmp_path):
    return make_profile(tmp_path, BOOKING)


@pytest.fixture
def no_encoder(monkeypatch):
    async def unavailable(*_, **__):
        return None

    monkeypatch.setattr(Reader, "read", unavailable)


def remarks(talk):
    return [event["words"] for event in talk.events("remark")]


async def test_a_clear_yes_is_the_rules_alone(booking, monkeypatch):
    monkeypatch.setattr(Reader, "prepare", lambda _: pytest.fail("the encoder was loaded"))
    async with talking(booking) as talk:
        await talk.say("Yes please")
        reading = talk.events("reading")[0]
        assert talk.outcome == "kept"
        assert (reading["step"], reading["meaning"], reading["reader"]) == ("ask", "yes", "rules")


async def test_examples_reach_words_that_no_phrase_matches(booking):
    async with talking(booking) as talk:
        assert (await talk.say("Is there somewhere to park my bike?")).startswith("Park behind")
        assert talk.events("reading")[0]["reader"] == "encoder"


async def test_a_bare_yes_after_a_correction_goes_to_a_person(booking):
    async with talking(booking) as talk:
        assert await talk.say(CORRECTION) == ANYTHING
        await talk.say("Yes")
        assert talk.outcome == "human" and remarks(talk) == [CORRECTION]


@pytest.mark.parametrize("words", ["No", "Nothing", "No changes", "It's all correct", "kuch nahi"])
async def test_a_caller_with_nothing_to_change_goes_on_and_the_remark_stays(booking, words):
    async with talking(booking) as talk:
        assert (await talk.say(CORRECTION, words)).endswith("Shall I keep it?")
        await talk.say("Yes")
        assert talk.outcome == "kept" and remarks(talk) == [CORRECTION]


async def test_a_correction_outlasts_a_silence_and_another_question(booking):
    async with talking(booking) as talk:
        await talk.say(CORRECTION)
        await talk.cue("silence")
        assert await talk.say("Where can I park?", "Yes") == ANYTHING
        assert talk.outcome is None


@pytest.mark.parametrize("words", ["Definitely count on us being there", "I'd be delighted to dine"])
async def test_the_encoder_never_consents_by_itself(booking, words):
    async with talking(booking) as talk:
        await talk.say(words)
        assert talk.outcome is None


@pytest.mark.parametrize(
    "words",
    [
        "Please remove my number from the parcel label",
        "The camera cannot record in 4K",
        "I need a human resources letter",
        "Is it real leather?",
        "I have all I want, thanks",
    ],
)
async def test_a_few_words_of_a_sentence_decide_nothing(booking, words):
    async with talking(booking) as talk:
        await talk.say(words)
        assert not any(isinstance(act, StopRecording | Transfer) for act in talk.acts)
        assert talk.outcome is None and not talk.done("do_not_call") and "automated" not in talk.reply


@pytest.mark.parametrize(("answer", "listed"), [("Yes", True), ("Yes, don't", True), ("No", False)])
async def test_a_request_that_only_the_encoder_sees_gets_one_check(booking, answer, listed):
    async with talking(booking) as talk:
        assert (
            await talk.say("Erase my number from your database") == "Would you like us to stop calling you?"
        )
        await talk.say(answer)
        assert bool(talk.done("do_not_call")) == listed and talk.outcome not in ("kept", "dropped")


async def test_a_doubtful_or_early_yes_does_not_answer_a_check(booking):
    async with talking(booking) as talk:
        check = await talk.say("Erase my number from your database")
        assert await talk.say("Yes", doubtful=True) == await talk.say("Yes", early=True) == check
        assert not talk.done("do_not_call")


async def test_a_likely_refusal_stands_when_the_caller_hangs_up_on_it(booking):
    async with talking(booking) as talk:
        await talk.dialogue.close(Heard("I never want to get a call from your company"))
        assert talk.done("do_not_call")


@pytest.mark.parametrize(
    ("words", "outcome"), [("Okay", None), ("Yes", "left"), ("End my membership", "left")]
)
async def test_any_step_that_undoes_needs_a_firm_yes(booking, words, outcome):
    async with talking(booking) as talk:
        await talk.say("End my membership", words)
        assert talk.outcome == outcome


async def test_a_question_with_no_answer_is_a_miss_and_is_passed_on(booking):
    async with talking(booking) as talk:
        await talk.say("Do you serve jain food?")
        assert talk.events("reading")[0]["meaning"] is None and talk.events("remark")[0]["why"] == "question"


@pytest.mark.parametrize(("words", "outcome"), [("y", "kept"), ("N", "dropped"), ("Y.", None)])
async def test_a_typed_letter_answers(booking, words, outcome):
    async with talking(booking) as talk:
        await talk.say(words)
        assert talk.outcome == outcome


@pytest.mark.parametrize("words", ["No, the flat number is 203, not 302", "Yes, but leave it at gate two"])
async def test_with_no_encoder_a_correction_is_still_asked_about(no_encoder, words):
    async with talking() as talk:
        assert await talk.say("Yes", words) == ANYTHING
        await talk.say("Yes")
        assert talk.outcome == "human" and words in remarks(talk)


async def test_with_no_encoder_only_a_whole_clause_opts_out(no_encoder):
    async with talking() as talk:
        await talk.say("Please remove my number from the parcel label", "No")
        assert not talk.done("do_not_call")
        await talk.say("Don't call me again, you scoundrels")
        assert talk.done("do_not_call")


async def test_a_turn_is_read_by_the_rules_when_the_model_cannot_be_loaded(monkeypatch, caplog):
    def offline(_):
        raise HaanjiError("Cannot download it")

    monkeypatch.setattr("haanji.pipeline.language.reader.load_encoder", offline)
    assert await Reader({}, None).read("Anything", "en") is None
    assert "Cannot download it" in caplog.text


def test_an_unknown_meaning_in_a_language_pack_is_named(tmp_path):
    pack = write_profile(tmp_path, BOOKING) / "languages/bn"
    pack.mkdir(parents=True)
    (pack / "examples.yaml").write_text("calback: [pore phone korun]")
    with pytest.raises(HaanjiError, match="did you mean `callback`"):
        make_profile(tmp_path, BOOKING)


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        (["Yes, but leave it at gate two"], "human"),
        (["The address is wrong"], "human"),
        (["Yes, the purple giraffe is on the balcony"], "human"),
        (["Yes, blorf wug zim"], "human"),
        (["Yes, blorf wug zim", "No, nothing to change"], None),
        (["Sorry, what was that?"], None),
        ([], None),
    ],
)
async def test_a_hang_up_with_a_change_still_open_goes_to_a_person_and_not_to_a_redial(said, outcome):
    async with talking("cod-confirm", lang="en-IN") as talk:
        await talk.say("Yes", *said)
        await talk.dialogue.close()
        assert talk.outcome == outcome


@pytest.mark.parametrize(
    ("whole", "outcome"),
    [("Yes. Please.", "confirmed"), ("Yes. But not that address.", "human"), ("Yes. Cancel it.", "human")],
)
async def test_faint_words_after_a_clear_yes_undo_it_only_if_they_would_change_something(whole, outcome):
    async with talking("cod-confirm", lang="en-IN") as talk:
        await talk.say("Yes", "Yes.")
        async for _ in talk.dialogue.respond(Heard(whole, continues=True, doubtful=True)):
            pass
        assert (talk.outcome, len(talk.done("confirm_order"))) == (outcome, 1)
