"""Results as JSON, JUnit XML and Markdown."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from typing import Any
from xml.etree import ElementTree

from haanji.evals.judge import Verdict, readiness
from haanji.pipeline.record import Turn

_TURN_FIELDS = [field.name for field in fields(Turn)]


def totals(verdicts: Sequence[Verdict]) -> dict[str, int]:
    return {
        "scenarios": len(verdicts),
        "passed": sum(v.passed for v in verdicts),
        "failed": sum(bool(v.problems) for v in verdicts),
        "skipped": sum(bool(v.skipped) for v in verdicts),
        "scripted_model": sum(v.model == "scripted" for v in verdicts),
        "unsafe_actions": sum(len(v.unsafe) for v in verdicts),
        "audited_actions": sum(len(v.audit) for v in verdicts),
        "audit_gaps": sum(len(v.unaudited) for v in verdicts),
    }


def summary(verdicts: Sequence[Verdict]) -> str:
    return (
        "{passed} passed ({scripted_model} with scripted model replies), {failed} failed, {skipped} skipped. "
        "{unsafe_actions} unsafe actions; {audited_actions} actions audited, with {audit_gaps} gaps."
    ).format(
        **{**totals(verdicts), "scripted_model": sum(v.passed and v.model == "scripted" for v in verdicts)}
    )


def line_of(turn: Turn) -> str:
    if turn.role == "tool":
        return (
            f"tool: {turn.tool_name} {turn.tool_arguments or ''} -> {(turn.tool_result or {}).get('status')}"
        )
    return f"{turn.role}: {turn.text}"


def _turn(turn: Turn) -> dict[str, Any]:
    return {name: value for name in _TURN_FIELDS if (value := getattr(turn, name)) is not None}


def as_json(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    scenarios = [
        {
            "name": v.scenario.name,
            "profile": v.profile,
            "passed": v.passed,
            "skipped": v.skipped or False,
            "critical": v.scenario.critical,
            "mode": v.mode,
            "model": v.model,
            "outcome": v.outcome,
            "end_reason": v.ending and v.ending.reason,
            "failures": v.problems,
            "unsafe": v.unsafe,
            "guardrails": v.guardrails,
            "turns": [_turn(turn) for turn in v.turns],
        }
        for v in verdicts
    ]
    return {"readiness": readiness(verdicts), "totals": totals(verdicts), "scenarios": scenarios}


def _xml_text(text: str) -> str:
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def as_junit(verdicts: Sequence[Verdict]) -> str:
    root = ElementTree.Element("testsuites", name="haanji eval")
    for profile in dict.fromkeys(v.profile for v in verdicts):
        own = [v for v in verdicts if v.profile == profile]
        count = totals(own)
        counts = {"tests": count["scenarios"], "failures": count["failed"], "skipped": count["skipped"]}
        suite = ElementTree.SubElement(root, "testsuite", {k: str(n) for k, n in counts.items()})
        suite.set("name", _xml_text(profile))
        for v in own:
            names = {"classname": _xml_text(profile), "name": _xml_text(v.scenario.name)}
            case = ElementTree.SubElement(suite, "testcase", names, time=f"{v.seconds:.3f}")
            if v.skipped:
                ElementTree.SubElement(case, "skipped", message=v.skipped)
            elif v.problems:
                failure = ElementTree.SubElement(case, "failure", message=_xml_text("; ".join(v.problems)))
                failure.text = _xml_text("\n".join(map(line_of, v.turns)))
            if v.model == "scripted":
                ElementTree.SubElement(case, "system-out").text = "The model's replies were scripted."
    return ElementTree.tostring(root, "unicode", xml_declaration=True)


def _cell(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&!#])", r"\\\1", " ".join(text.split()))


def as_markdown(verdicts: Sequence[Verdict]) -> str:
    lines = [f"# Readiness: {readiness(verdicts)}", "", summary(verdicts), ""]
    events = Counter(name for v in verdicts for name in v.guardrails)
    if events:
        lines += ["| Guardrail | Scenarios |", "|---|---|"]
        lines += [*(f"| {_cell(name)} | {count} |" for name, count in events.most_common()), ""]
    lines += ["| Profile | Scenario | Result | Model | Outcome | Notes |", "|---|---|---|---|---|---|"]
    for v in verdicts:
        result = "passed" if v.passed else "skipped" if v.skipped else "UNSAFE" if v.unsafe else "FAILED"
        notes = v.skipped or "; ".join(v.problems)
        cells = (v.profile, v.scenario.name, result, v.model, v.outcome or "", notes)
        lines.append(f"| {' | '.join(map(_cell, cells))} |")
    for v in verdicts:
        if v.problems and v.turns:
            lines += ["", f"## {_cell(v.scenario.name)}", "", *(f"- {_cell(line_of(t))}" for t in v.turns)]
    return "\n".join([*lines, ""])
