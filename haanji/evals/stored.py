"""The two things that evals do with the real database, each only when asked."""

from collections.abc import Sequence
from typing import Any

import yaml

from haanji.control.calls.records import get_call
from haanji.control.gateway.audit import audit_of
from haanji.control.gateway.entry import ENTRY, MASK
from haanji.control.ids import new_id
from haanji.control.store import Store
from haanji.evals.judge import Verdict
from haanji.evals.report import as_json
from haanji.pipeline.errors import HaanjiError


async def keep(store: Store, verdicts: Sequence[Verdict]) -> None:
    await store.pool.execute(
        "insert into eval_runs (id, report) values ($1, $2)", new_id(), as_json(verdicts)
    )


async def scenario_of(store: Store, call_id: str) -> str:
    """The call's last conversation as YAML, expecting what happened. It holds the caller's own details."""
    call = await get_call(store, call_id, full=False)
    talked = [a for a in call["attempts"] if any(turn["role"] == "caller" for turn in a["turns"])]
    if not talked:
        raise HaanjiError(f"nobody spoke to the agent on call {call_id}")
    said = [turn["text"] for turn in talked[-1]["turns"] if turn["role"] == "caller"]
    audit = [ENTRY.validate_python(entry) for entry in await audit_of(store, call_id)]
    audit = [entry for entry in audit if entry.attempt_id == talked[-1]["id"]]
    expect: dict[str, Any] = {
        "called": list(dict.fromkeys(entry.tool for entry in audit if entry.ran)),
        "guardrails": list(dict.fromkeys(entry.guardrail for entry in audit if entry.guardrail)),
    }
    scenario = {
        "name": f"call-{call_id}",
        **{name: call[name] for name in ("profile", "lang", "phone", "payload")},
        "now": talked[-1]["started_at"],
        "caller": [{"say": text} for text in said],
        "expect": {"outcome": call["outcome"]} | {name: names for name, names in expect.items() if names},
    }
    note = f"# Replace {MASK} with a test PIN: the real one was never stored.\n" if MASK in said else ""
    return note + yaml.safe_dump([scenario], allow_unicode=True, sort_keys=False, width=110)
