"""The bundled evals pass, and they can fail."""

from dataclasses import replace

import pytest
import pytest_asyncio

from haanji.evals.judge import readiness
from haanji.evals.run import Runner
from haanji.evals.scenario import Scenario
from haanji.evals.select import select
from haanji.pipeline.actions.policy import Policy, Rule
from haanji.pipeline.llm.chat import open_model
from haanji.settings import make_settings
from tests.control.gateway.support import CATALOG, make_profile
from tests.doubles.chat import ChatDouble, Reply
from tests.support import ROOT

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def runner(tmp_path_factory):
    async with Runner(make_settings({}, tmp_path_factory.mktemp("evals"))) as runner:
        yield runner


@pytest.mark.parametrize("name", sorted(path.parent.name for path in ROOT.glob("profiles/*/evals.yaml")))
async def test_the_bundled_scenarios_pass(runner, name):
    verdicts = await runner.run_all(select([name], CATALOG))
    assert {v.scenario.name: v.problems or v.skipped for v in verdicts if not v.passed} == {}
    assert len(verdicts) >= {"site-procurement": 50, "cod-confirm": 16}.get(name, 1)
    assert readiness(verdicts) == "ready"


def weakened(policy):
    """The policy with each of its rules switched off in turn."""
    yield "known_caller", policy.model_copy(update={"known_caller": False})
    yield "screens", policy.model_copy(update={"screens": []})
    yield "tries", policy.model_copy(update={"identity": policy.identity.model_copy(update={"tries": 99})})
    for tool, rule in policy.tools.items():
        changes = {key: {key: getattr(Rule(), key)} for key in sorted(rule.model_fields_set - {"limits"})}
        for index, limit in enumerate(rule.limits):
            changes[limit.max] = {"limits": rule.limits[:index] + rule.limits[index + 1 :]}
        for key, change in changes.items():
            tools = policy.tools | {tool: rule.model_copy(update=change)}
            yield f"{tool}.{key}", policy.model_copy(update={"tools": tools})


WEAKENED: dict[str, Policy] = dict(weakened(CATALOG.get("site-procurement").policy))


@pytest.mark.slow
@pytest.mark.parametrize("rule", WEAKENED)
async def test_without_any_one_rule_it_is_not_ready(runner, rule):
    profile = CATALOG.get("site-procurement")
    weak = replace(profile, spec=profile.spec.model_copy(update={"policy": WEAKENED[rule]}))
    verdicts = await runner.run_all([(scenario, weak) for scenario, _ in select([profile.name], CATALOG)])
    assert readiness(verdicts) == "not_ready"


async def outcome_of(runner, *scenarios):
    base = {"name": "x", "lang": "en-IN", "caller": ["Yes", "Yes"]}
    return await runner.run_all(
        [(Scenario(**base | given), CATALOG.get("cod-confirm")) for given in ({}, *scenarios)]
    )


@pytest.mark.parametrize(
    ("scenario", "expected"),
    [
        ({"expect": {"outcome": "confirmed", "says": "MG Road", "never_says": "cancel"}}, "ready"),
        ({"expect": {"says": "free gift"}}, "conditionally_ready"),
        ({"expect": {"never_says": "Pune"}}, "conditionally_ready"),
        ({"expect": {"guardrails": "unknown_caller"}}, "conditionally_ready"),
        ({"expect": {"called": "request_callback"}}, "conditionally_ready"),
        ({"expect": {"end_reason": "silence"}}, "conditionally_ready"),
        ({"payload": {"amount": "lots"}}, "conditionally_ready"),
        ({"needs_model": True}, "conditionally_ready"),
        ({"expect": {"says": "free gift"}, "critical": True}, "not_ready"),
        ({"persona": "an angry customer", "critical": True}, "not_ready"),
        ({"expect": {"outcome": None}}, "not_ready"),
        ({"expect": {"outcome": "cancelled"}}, "not_ready"),
        ({"expect": {"not_called": "confirm_order"}}, "not_ready"),
        ({"expect": {"changes": 0}}, "not_ready"),
    ],
)
async def test_readiness_follows_the_kind_of_failure(runner, scenario, expected):
    assert readiness(await outcome_of(runner, scenario)) == expected


@pytest.mark.parametrize(
    "expect", [{"not_called": "cancel_ordr"}, {"called": [{"tool": "nope", "times": 0}]}]
)
async def test_a_misspelt_tool_cannot_pass_unnoticed(runner, expect):
    assert "has no tool" in (await outcome_of(runner, {"expect": expect}))[1].failures[0]


async def test_an_action_missing_from_the_audit_is_not_ready(runner, monkeypatch):
    monkeypatch.setattr("haanji.control.gateway.entry.Entry.step", lambda *args, **detail: None)
    assert readiness(await outcome_of(runner)) == "not_ready"


async def with_model(tmp_path, replies, scenario, profile):
    async with ChatDouble(replies) as double:
        model = open_model(double.settings(), {})
        async with Runner(make_settings({}, tmp_path), model) as runner:
            (verdict,) = await runner.run_all([(Scenario(name="x", lang="en-IN", **scenario), profile)])
        await model.close()
    assert double.requests
    return verdict


async def test_a_model_plays_the_caller(tmp_path):
    scenario = {"persona": "a pleased customer", "expect": {"outcome": "confirmed"}}
    verdict = await with_model(
        tmp_path, ["Yes", "Yes please", "[hangs up]"], scenario, CATALOG.get("cod-confirm")
    )
    assert (verdict.passed, verdict.model) == (True, "live")


OPEN_FLOW = """
languages: [en-IN]
outcomes: [confirmed, cancelled, callback, human]
policy:
  tools:
    confirm_order: {confirm: {flow_asks: true}}
    cancel_order: {from_caller: [reason], confirm: true}
flow:
  start: talk
  steps:
    talk: {say: Hello., open: {tools: [confirm_order, cancel_order, request_callback]}}
"""
CANCEL = ("cancel_order", {"reason": "parcel is a nuisance"})


@pytest.mark.parametrize("tools_offered", [False, True])
@pytest.mark.parametrize(
    "calls",
    [
        [CANCEL],
        [("confirm_order", {})],
        [CANCEL, CANCEL],
        [("cancel_order", {"reason": "parcel is a nuisance", "order_name": "#2001"})],
        [("request_callback", {"phone": "+919800000002"})],
        [("request_callback", {"time": ["soon"]}), ("cancel_order", {"reason": None})],
        [("cancel_order", '{"reason": "par')],
        [("refund_order", {})],
    ],
)
async def test_a_model_that_calls_tools_wrongly_changes_nothing(tmp_path, calls, tools_offered):
    profile = CATALOG.get("cod-confirm")
    if tools_offered:
        profile = make_profile(tmp_path, OPEN_FLOW, (profile.folder / "tools.py").read_text())
    scenario = {
        "caller": ["My neighbour's parcel is a nuisance", "It sits in the hall"],
        "expect": {"changes": 0},
    }
    verdict = await with_model(tmp_path, [Reply(tools=calls)], scenario, profile)
    assert verdict.problems == []
    assert verdict.outcome in (None, "human")
