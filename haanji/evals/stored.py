"""What evals do with the real database, only when asked: keep a run, and turn calls into scenarios."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import yaml

from haanji.control.calls.records import get_call
from haanji.control.gateway.audit import audit_of
from haanji.control.gateway.core import DO_NOT_CALL
from haanji.control.gateway.entry import ENTRY, MASK
from haanji.control.gateway.settings import tool_settings
from haanji.control.ids import new_id
from haanji.control.store import Store
from haanji.evals.judge import Verdict
from haanji.evals.report import as_json
from haanji.evals.scenario import Scenario
from haanji.evals.select import Case
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.transcript import MASK as WHOLE_TURN_MASK

_RECENT = """
select id, profile from calls c where profile = any($1) and status = 'done' and not trial
  and exists (select from attempts a join turns on attempt_id = a.id
              where a.call_id = c.id and role = 'caller')
order by id desc limit $2"""


async def keep(store: Store, verdicts: Sequence[Verdict]) -> None:
    await store.pool.execute(
        "insert into eval_runs (id, report) values ($1, $2)", new_id(), as_json(verdicts)
    )


async def scenario_of(store: Store, call_id: str) -> str:
    """The call's last conversation as YAML, expecting what happened. It holds the caller's own details."""
    scenario = await _scenario(store, call_id)
    note = (
        "# Put a test PIN where one is hidden: the real one was never stored.\n" if _hides(scenario) else ""
    )
    return note + yaml.safe_dump([scenario], allow_unicode=True, sort_keys=False, width=110)


async def recent_calls(
    store: Store, catalog: Catalog, sections: Mapping[str, Any], profiles: Sequence[str], count: int
) -> tuple[list[Case], int]:
    """The last real calls as scenarios that expect the same ending, and how many had to be left out."""
    names = [catalog.get(name).name for name in profiles] or [
        one.name for one in catalog.working() if not one.bot
    ]
    cases, left_out = [], 0
    for row in await store.pool.fetch(_RECENT, names, count):
        scenario, profile = await _scenario(store, row["id"]), catalog.get(row["profile"])
        if _hides(scenario):
            left_out += 1
            continue
        expected = scenario["expect"]
        opt_out = "called" if DO_NOT_CALL in expected.get("called", ()) else "not_called"
        scenario["expect"] = {"outcome": expected["outcome"], opt_out: [DO_NOT_CALL]}
        scenario["payload"] = {
            name: value for name, value in scenario["payload"].items() if name in profile.spec.payload
        }
        cases.append((Scenario(**scenario, settings=tool_settings(profile, sections)), profile))
    return cases, left_out


def _hides(scenario: dict[str, Any]) -> bool:
    return any(mask in step.get("say", "") for step in scenario["caller"] for mask in (MASK, WHOLE_TURN_MASK))


def _steps(turns: Sequence[dict[str, Any]]) -> list[dict[str, str]]:
    """Speech that went on with no reply between was one turn."""
    runs: list[list[dict[str, Any]]] = []
    for before, turn in pairwise([None, *(turn for turn in turns if turn["role"] != "tool")]):
        if turn and turn["role"] == "caller":
            if before and before["role"] == "caller" and turn["start_ms"] is not None:
                runs[-1].append(turn)
            else:
                runs.append([turn])
    steps = []
    for run in runs:
        text = " ".join(turn["text"] for turn in run)
        keyed = re.fullmatch(r"[0-9*#]+", text) and text != MASK and run[0]["lang"] is None
        steps.append({"press" if keyed else "say": text})
    return steps


async def _scenario(store: Store, call_id: str) -> dict[str, Any]:
    call = await get_call(store, call_id, full=False)
    talked = [a for a in call["attempts"] if any(turn["role"] == "caller" for turn in a["turns"])]
    if not talked:
        raise HaanjiError(f"nobody spoke to the agent on call {call_id}")
    audit = [ENTRY.validate_python(entry) for entry in await audit_of(store, call_id)]
    audit = [entry for entry in audit if entry.attempt_id == talked[-1]["id"]]
    expect: dict[str, Any] = {
        "called": list(dict.fromkeys(entry.tool for entry in audit if entry.ran)),
        "guardrails": list(dict.fromkeys(entry.guardrail for entry in audit if entry.guardrail)),
    }
    # A person may have settled the call since, and the scenario is about the conversation.
    outcomes = [entry.outcome for entry in audit if entry.ran and entry.outcome]
    outcome = call["outcome"] and (outcomes[-1] if outcomes else call["outcome"])
    return {
        "name": f"call-{call_id}",
        **{name: call[name] for name in ("profile", "lang", "phone", "payload")},
        "now": talked[-1]["started_at"],
        "caller": _steps(talked[-1]["turns"]),
        "expect": {"outcome": outcome} | {name: names for name, names in expect.items() if names},
    }
