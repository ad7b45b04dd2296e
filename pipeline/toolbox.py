"""How a dialogue reaches the action gateway. Understanding does not authorise: the gateway decides."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Protocol

from haanji.pipeline.expectation import Expectation
from haanji.pipeline.secrets import Secrets

Source = Literal["flow", "model", "retell", "bland", "approval"]
Status = Literal["done", "blocked", "ask", "confirm", "approval", "escalated", "failed"]


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]
    """JSON Schema."""


@dataclass(frozen=True, slots=True)
class ActionResult:
    """`ask`: the fields in `missing` are needed. `confirm`: the caller must first say yes to this action."""

    status: Status
    data: dict[str, Any] = field(default_factory=dict)
    say: str = ""
    missing: tuple[str, ...] = ()
    guardrail: str | None = None
    outcome: str | None = None
    tool: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    """As they may be stored, with secrets masked: log these, never the ones that were passed in."""
    expectation: Expectation | None = None
    """When `say` is a question, the kind of answer it wants."""
    timeline: tuple[dict[str, Any], ...] = ()
    callback_at: datetime | None = None

    def brief(self) -> dict[str, Any]:
        """What a model is told and a tool turn stores."""
        parts = {name: getattr(self, name) for name in ("status", "data", "say", "guardrail", "outcome")}
        return {name: part for name, part in {**parts, "missing": list(self.missing)}.items() if part}


class Toolbox(Protocol):
    """One call's way into the gateway."""

    lang: str
    """The language of `say`. The dialogue sets it when the call changes language."""
    secrets: Secrets
    settings: Mapping[str, Any]
    """The profile's part of the settings, as its tools see it."""

    @property
    def specs(self) -> list[ToolSpec]: ...

    @property
    def outcome(self) -> str | None: ...

    async def run(
        self, name: str, arguments: dict[str, Any], *, source: Source, words: str = ""
    ) -> ActionResult:
        """Check, run and audit a tool. An outcome is committed before this returns. Never raises.

        `words` is the caller's turn that led here.
        """

    async def request(self, words: str, *, early: bool = False) -> ActionResult:
        """Work out the tool and its fields from a caller's words, and run it. Never raises.

        Speak the result's `say`. While it has an `expectation`, the next turn belongs here too: the gateway
        collects missing fields, the PIN and the explicit yes itself.
        """

    def new_request(self, *, continues: bool = False) -> None:
        """What is run from now on is newly asked for, and so is no retry of what went before.

        The dialogue calls this at each of the caller's turns. One that `continues` is still the same request.
        """

    def consent(self, name: str) -> None:
        """The caller heard the question that `confirm` called for, and clearly said yes.

        Only dialogue code calls this, never a model. It is good for one run with the same arguments.
        """

    async def set_outcome(self, outcome: str | None, *, reason: str) -> None:
        """An audited outcome that no tool gave, such as `human` after an unresolved correction."""
