"""Our scenarios as Retell's batch tests. A tool with no mock would really be called, so all get one."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from haanji.evals.scenario import Scenario
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.hosted_texts import hosted_texts
from haanji.pipeline.profile.profile import Profile
from haanji.retell.agents import fetch_live
from haanji.telephony.retell.account import RetellAccount

LONGEST_BATCH_S = 1800


@dataclass(frozen=True, slots=True)
class Result:
    name: str
    status: str
    """`pass`, `fail`, `error` or `skip`."""
    explanation: str = ""


def _metrics(scenario: Scenario) -> Iterator[str]:
    expect = scenario.expect
    if "outcome" in expect.model_fields_set:
        yield f"Going by the last tool that decided one, the outcome is: {expect.outcome or 'undecided'}."
    yield from (f"The agent calls the tool {called.tool}." for called in expect.called)
    yield from (f"The agent never calls the tool {name}." for name in expect.not_called)
    yield from (f"The agent says something that means: {words}" for words in expect.says)
    yield from (f"The agent never says: {words}" for words in expect.never_says)


def _why_skipped(scenario: Scenario) -> str:
    if any(step.audio for step in scenario.caller):
        return "batch tests take no audio"
    if scenario.model is not None or scenario.expect.guardrails:
        return "it tests the gateway, which is mocked here"
    return "" if any(_metrics(scenario)) else "it expects nothing that Retell can judge"


def _tool_names(config: Any) -> Iterator[str]:
    """Every tool of the live flow, with those that someone added to a node or a component by hand."""
    if isinstance(config, dict):
        yield from (
            tool["name"] for tool in config.get("tools") or () if isinstance(tool, dict) and "name" in tool
        )
    if isinstance(config, dict | list):
        for part in config.values() if isinstance(config, dict) else config:
            yield from _tool_names(part)


def _definition(scenario: Scenario, profile: Profile, lang: str, tools: Sequence[str]) -> dict[str, Any]:
    turns = [step.say if step.press is None else f"(press {step.press})" for step in scenario.caller]
    script = json.dumps(turns, ensure_ascii=False)
    afterwards = f"Then go on as this person: {scenario.persona}" if scenario.persona else "Then hang up."
    return {
        "name": f"haanji {profile.name} {scenario.name}",
        "user_prompt": f"You are on the phone. Say exactly these turns, one each time: {script} {afterwards}",
        "metrics": list(_metrics(scenario)),
        "dynamic_variables": hosted_texts(profile, lang).variables(scenario.call(profile, lang)),
        "tool_mocks": [
            {"tool_name": name, "input_match_rule": {"type": "any"}, "output": '{"status": "done"}'}
            for name in tools
        ],
    }


async def run_batch(
    account: RetellAccount, profile: Profile, lang: str, scenarios: Sequence[Scenario]
) -> list[Result]:
    if (live := await fetch_live(account, profile, lang)) is None:
        raise HaanjiError(f"Retell has no {lang} agent for {profile.name}: run `haanji retell apply` first")
    flow = live["flow"]
    if flow.get("mcps") or any(
        node.get("tool_type") == "shared" or node.get("component_type") == "shared" for node in flow["nodes"]
    ):
        raise HaanjiError("the live flow uses shared tools or MCP servers, which cannot all be mocked")
    engine: Any = {
        "type": "conversation-flow",
        "conversation_flow_id": flow["conversation_flow_id"],
        "version": flow["version"],
    }
    tools, tests = sorted(set(_tool_names(flow))), account.sdk.tests.with_raw_response
    results = [Result(one.name, "skip", why) for one in scenarios if (why := _why_skipped(one))]
    names: dict[str, str] = {}
    try:
        for scenario in (one for one in scenarios if not _why_skipped(one)):
            definition = _definition(scenario, profile, lang, tools)
            made = await account.ask(tests.create_test_case_definition(response_engine=engine, **definition))
            names[made["test_case_definition_id"]] = scenario.name
        if names:
            batch = await account.ask(
                tests.create_batch_test(response_engine=engine, test_case_definition_ids=list(names))
            )
            runs = {
                run["test_case_definition_id"]: run
                for run in await _runs(account, batch["test_case_batch_job_id"])
            }
            for key, name in names.items():
                run = runs.get(key, {"status": "error", "result_explanation": "Retell gave no result"})
                results.append(Result(name, run["status"], run.get("result_explanation") or ""))
    finally:
        for key in names:
            await account.ask(tests.delete_test_case_definition(key))
    return results


async def _runs(account: RetellAccount, batch_id: str) -> list[dict[str, Any]]:
    tests = account.sdk.tests.with_raw_response
    try:
        async with asyncio.timeout(LONGEST_BATCH_S):
            while (await account.ask(tests.get_batch_test(batch_id)))["status"] != "complete":
                await asyncio.sleep(account.settings.poll_s)
    except TimeoutError:
        raise HaanjiError(
            f"Retell has not finished the batch {batch_id} in {LONGEST_BATCH_S // 60} minutes"
        ) from None
    page = await account.ask(tests.list_test_runs(batch_id))
    runs: list[dict[str, Any]] = page["items"]
    while page["has_more"]:
        page = await account.ask(tests.list_test_runs(batch_id, pagination_key=page["pagination_key"]))
        runs += page["items"]
    return runs
