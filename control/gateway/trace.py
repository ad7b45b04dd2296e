"""Whether a call's audit trail is complete."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from haanji.control.gateway.entry import Entry

_ALWAYS = ("received", "policy", "audit", "follow_up")


def faults(audit: Sequence[Entry], tool_turns: Mapping[str, int], outcome: str | None) -> Iterator[str]:
    """Check one attempt's audit rows against each other, its transcript's tool turns, and its outcome."""
    for entry in audit:
        steps = {step["step"] for step in entry.timeline}
        if entry.status == "started":
            yield f"{entry.tool} was started and never finished: check the system that it calls"
        elif lacking := [name for name in (*_ALWAYS, *["effect"] * entry.wrote) if name not in steps]:
            yield f"the timeline of {entry.tool} lacks {', '.join(lacking)}"
    audited = Counter(entry.tool for entry in audit)
    for name, count in tool_turns.items():
        if count > audited[name]:
            yield f"{name} is in the transcript {count} times, and in the audit {audited[name]}"
    if outcome is not None and not any(entry.sets_outcome and entry.outcome == outcome for entry in audit):
        yield f"no audited action gave the outcome {outcome}"
