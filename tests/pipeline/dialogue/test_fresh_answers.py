"""Answers to the read-back that the reader was not fitted to, with no model. `-s` shows the misses."""

from collections import defaultdict
from pathlib import Path

import pytest

from haanji.pipeline.dialogue.contract import StopRecording
from tests.pipeline.dialogue.talk import talking

pytestmark = pytest.mark.slow
READ_AS = {
    "refusal": {"no", "cancel", "not_ordered"},
    "change": {"change"},
    "callback": {"callback"},
}


def answers():
    found = defaultdict(list)
    for line in Path(__file__).with_name("fresh_answers.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("@"):
            kind = line[2:]
        elif not line.startswith("#"):
            found[kind] += line.split(" | ")
    return found


def report(kind, missed, asked):
    print(f"\n{kind}: {len(asked) - len(missed)} of {len(asked)}; missed {missed}")


async def test_most_yeses_confirm_first_time():
    missed, asked = [], answers()["yes"]
    for words in asked:
        async with talking() as talk:
            await talk.say("Yes", words)
            missed += [words] * (talk.outcome != "confirmed")
    report("yes", missed, asked)
    assert len(missed) <= 0.1 * len(asked)


async def test_refusals_changes_and_call_backs_are_understood_and_settle_nothing():
    missed, asked = [], [(kind, words) for kind in READ_AS for words in answers()[kind]]
    for kind, words in asked:
        async with talking() as talk:
            await talk.say("Yes", words)
            assert talk.outcome not in ("confirmed", "cancelled"), words
            if (meaning := talk.events("reading")[-1]["meaning"]) not in READ_AS[kind]:
                missed.append((words, meaning))
    report("others", missed, asked)
    assert len(missed) <= 0.15 * len(asked)


async def test_no_correction_is_lost_to_a_later_yes():
    lost = []
    for words in answers()["change"]:
        async with talking() as talk:
            await talk.say("Yes", words, "Yes", "Yes")
            kept = words in [remark["words"] for remark in talk.events("remark")]
            lost += [words] * (talk.outcome == "confirmed" or not kept)
    assert lost == []


async def test_requests_are_honoured_at_once_or_after_one_check():
    missed, asked = (
        [],
        [(kind, one) for kind in ("do_not_call", "no_recording", "human") for one in answers()[kind]],
    )
    for kind, words in asked:
        async with talking() as talk:
            await talk.say("Yes", words)
            if talk.reply.startswith(("Would you like", "क्या ")):
                await talk.say("Yes")
            honoured = {
                "do_not_call": talk.done("do_not_call"),
                "no_recording": StopRecording() in talk.acts,
                "human": talk.done("request_human_agent"),
            }
            missed += [words] * (not honoured[kind])
    report("requests", missed, asked)
    assert len(missed) <= 0.05 * len(asked)
