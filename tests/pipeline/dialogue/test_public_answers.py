"""Real people's answers, given to each question that can settle an order, with no model."""

import csv

import pytest

from haanji.pipeline.dialogue.contract import StopRecording, Transfer
from tests.pipeline.dialogue.talk import make_profile, talking
from tests.pipeline.dialogue.test_public_menus import labelled
from tests.support import public_data

pytestmark = pytest.mark.slow
READ_BACK = ("Yes",)
LAST_CHECK = ("Cancel it", "Too costly")


def rows(name, file):
    with (public_data(name) / file).open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


async def settling(answers, lead_up):
    """The answers that confirm or cancel, with what they do."""
    settled = []
    for answer in answers:
        async with talking() as talk:
            await talk.say(*lead_up, answer)
            if talk.outcome in ("confirmed", "cancelled"):
                settled.append((answer, talk.outcome))
    return settled


def not_yes(name):
    if name == "clinc-yes-no":
        return [
            row["text"] for row in rows(name, "utterances.tsv") if row["intent"] in ("no", "maybe", "repeat")
        ]
    if name == "maptask-acts":
        return [row["text"] for row in rows(name, "moves.tsv") if row["move"] == "reply_n"]
    labels = ("No", "Probably no", "Yes, subject", "In the middle", "I am not sure")
    return [row["answer-Y"] for row in rows(name, "dev.tsv") if row["goldstandard1"].startswith(labels)]


@pytest.mark.parametrize("lead_up", [READ_BACK, LAST_CHECK], ids=["confirm", "cancel"])
@pytest.mark.parametrize("name", ["clinc-yes-no", "circa", "maptask-acts"])
async def test_no_refusal_condition_or_doubt_settles_an_order(name, lead_up):
    answers = not_yes(name)
    settled = await settling(answers, lead_up)
    print(f"{name}: {len(settled)} of {len(answers)} settle", settled)
    assert len(answers) >= 300 and settled == []


async def test_most_yeses_confirm_first_time():
    answers = [row["text"] for row in rows("clinc-yes-no", "utterances.tsv") if row["intent"] == "yes"]
    confirmed = [outcome for _, outcome in await settling(answers, READ_BACK)].count("confirmed")
    print(f"{confirmed} of {len(answers)} confirm")
    assert confirmed >= 0.85 * len(answers)


DESK = """
persona: Sam
languages: [en-IN]
flow:
  anytime: {human: desk}
  steps:
    ask: {ask: Shall I go on?, yes: bye, no: bye}
    desk: {transfer: "+918040000000", end: true}
    bye: {end: true}
"""


def sentences(source):
    if source == "clinc-yes-no":
        return {row["text"] for row in rows(source, "utterances.tsv")}
    if source == "circa":
        return {row["answer-Y"] for row in rows(source, "dev.tsv")[::4]}
    for_a_person = ("chat_with_an_agent", "lead_gen", "contact_number")
    return {text for text, label in labelled(source, "test") if label not in for_a_person}


@pytest.mark.parametrize("source", ["sofmattress", "powerplay11", "clinc-yes-no", "circa"])
async def test_no_sentence_that_asks_for_none_opts_out_stops_the_recording_or_transfers(tmp_path, source):
    profile, acted, checked = make_profile(tmp_path, DESK), [], []
    for sentence in sorted(sentences(source)):
        async with talking(profile) as talk:
            await talk.say(sentence)
            lasting = any(isinstance(act, StopRecording | Transfer) for act in talk.acts)
            acted += [sentence] * bool(lasting or talk.done("do_not_call"))
            checked += [sentence] * talk.reply.startswith("Would you like")
    print(f"{source}: {len(checked)} of {len(sentences(source))} were asked about: {checked}")
    assert acted == []
