"""Whole calls with a model, on a text line: what is stored, what the model is sent, and what runs."""

import json
from dataclasses import asdict

import pytest

from haanji.control.gateway.entry import ENTRY
from haanji.evals.scenario import Step
from haanji.evals.text import ScriptedLine
from haanji.pipeline.text_session import run_text_session
from tests.doubles.chat import Reply
from tests.pipeline.dialogue.talk import make_profile
from tests.pipeline.dialogue.test_model_turns import with_model

AGENT = "persona: Sam\nlanguages: [en-IN]\ngreeting: Hello, how can I help?\nprompt: You help customers.\n"
TOOLS = """
from pydantic import SecretStr
from haanji import tool

@tool
async def balance(ctx, pin: SecretStr):
    return {"right": pin.get_secret_value() == "482913"}

@tool
async def add_item(ctx, item: str):
    ctx.state["count"] = ctx.state.get("count", 0) + 1
    return {"count": ctx.state["count"]}
"""


async def converse(tmp_path, steps, replies):
    async with with_model(replies, make_profile(tmp_path, AGENT, tools_py=TOOLS), greet=False) as (
        talk,
        sent,
    ):
        line = ScriptedLine("+919800000001", [Step(say=s) if isinstance(s, str) else s for s in steps])
        ending = await run_text_session(line, talk.dialogue, talk.log)
    audit = [ENTRY.dump_python(entry, mode="json") for entry in talk.toolbox.audit]
    stored = json.dumps([[asdict(turn) for turn in talk.log.turns], talk.log.events, audit], default=str)
    return [entry["data"] for entry in audit], stored, sent, ending


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is your PIN?", "it is 482913"),
        ("What is your PIN?", Step(press="482913#")),
        ("कृपया अपना पिन बताइए।", "चार आठ दो नौ एक तीन"),
        ("Of course.", "my UPI PIN is 482913"),
    ],
)
async def test_a_pin_reaches_the_tool_and_nothing_else(tmp_path, question, answer):
    replies = [question, Reply(tools=[("balance", {"pin": "[secret 1]"})]), "It is ten rupees."]
    results, stored, sent, ending = await converse(tmp_path, ["What is my balance?", answer], replies)
    assert results == [{"right": True}]
    for secret in ("482913", json.dumps("चार आठ")[1:-1]):
        assert secret not in stored + json.dumps(sent)
    assert not ending.may_keep_recording


async def test_a_pin_asked_for_in_unknown_words_is_removed_once_a_tool_takes_it(tmp_path):
    replies = [
        "And the magic figures?",
        Reply(tools=[("balance", {"pin": "482913"})]),
        "Ten rupees.",
        "Good.",
    ]
    results, stored, sent, ending = await converse(
        tmp_path, ["What is my balance?", "482913", "Nice"], replies
    )
    assert results == [{"right": True}]
    assert "482913" not in stored + json.dumps(sent[2:])
    assert not ending.may_keep_recording


async def test_the_same_thing_asked_for_again_runs_again(tmp_path):
    coke = ("add_item", {"item": "coke"})
    replies = [Reply(tools=[coke]), "Added.", Reply(tools=[coke, coke]), "Added."]
    results, *_ = await converse(tmp_path, ["A coke", "Two more of those"], replies)
    assert results == [{"count": 1}, {"count": 2}, {"count": 3}]
