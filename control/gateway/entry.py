"""An audit row: one request, and everything that the gateway decided about it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from pydantic import TypeAdapter

from haanji.pipeline.actions.policy import Guardrail
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.pins import MASK as MASK
from haanji.pipeline.secrets import Redact
from haanji.pipeline.toolbox import ActionResult, Source, Status

TOOK_EFFECT = ("done", "escalated")
_FREE_TEXT = ("words", "arguments", "facts", "data", "say", "follow_up", "timeline")


@dataclass(slots=True)
class Entry:
    id: str
    at: datetime
    call_id: str
    attempt_id: str
    profile: str
    phone: str
    lang: str
    source: Source
    tool: str
    words: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    caller: str | None = None
    caller_name: str = ""
    key: str = ""
    """Equal for requests that ask for the same thing."""
    turn: str | None = None
    """Equal for requests that one turn of the caller's led to."""
    exceeded: list[dict[str, Any]] = field(default_factory=list)
    """The limits that it is over, as `checks.exceeded` gives them."""
    status: Status | Literal["started"] = "started"
    """Stored as `started` only while an outside system is being called."""
    guardrail: str | None = None
    wrote: bool = False
    """A tool that may change something ran to its end."""
    data: dict[str, Any] = field(default_factory=dict)
    say: str = ""
    follow_up: str = ""
    missing: tuple[str, ...] = ()
    outcome: str | None = None
    sets_outcome: bool = False
    callback_at: datetime | None = None
    do_not_call: bool = False
    timeline: list[dict[str, Any]] = field(default_factory=list)

    @property
    def ran(self) -> bool:
        """The tool ran to its end, as opposed to a repeat being given the first answer."""
        return self.status in TOOK_EFFECT and self.guardrail != Guardrail.DUPLICATE_REQUEST

    @property
    def is_held(self) -> bool:
        return self.status == "approval" and self.guardrail != Guardrail.DUPLICATE_REQUEST

    def hide(self, redact: Redact) -> bool:
        """Take the call's secrets out of what a caller or a tool gave. True if any was there."""
        before = [getattr(self, name) for name in _FREE_TEXT]
        after = redact(before)
        for name, value in zip(_FREE_TEXT, after, strict=True):
            setattr(self, name, value)
        return bool(after != before)

    def step(self, name: str, **detail: Any) -> None:
        self.timeline.append({"step": name, **detail})

    def lose_outcome(self) -> None:
        """Another attempt of the same call got its outcome in first."""
        self.status, self.guardrail = "blocked", Guardrail.OUTCOME_TAKEN
        self.wrote = self.sets_outcome = False
        self.outcome, self.say, self.follow_up = None, "", ""
        self.step("policy", decision=self.status, guardrail=self.guardrail)

    def result(self, expectation: Expectation | None = None) -> ActionResult:
        return ActionResult(
            "failed" if self.status == "started" else self.status,
            self.data,
            self.say,
            self.missing,
            self.guardrail,
            self.outcome,
            self.tool,
            self.arguments,
            expectation,
            tuple(self.timeline),
            self.callback_at,
        )


ENTRY = TypeAdapter(Entry)
