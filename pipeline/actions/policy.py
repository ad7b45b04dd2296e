"""The `policy` section of profile.yaml: who may do what, as data."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from haanji.pipeline.actions.context import Text
from haanji.pipeline.actions.tool import Tool


class Guardrail(StrEnum):
    """The gateway's own events. The names are stable; a profile may add more."""

    UNKNOWN_CALLER = "unknown_caller"
    SITE_ACCESS_DENIED = "site_access_denied"
    MISSING_REQUIRED_FIELDS = "missing_required_fields"
    BUDGET_EXCEEDED = "budget_exceeded"
    RESTRICTED_FINANCE_ACCESS = "restricted_finance_access"
    DUPLICATE_REQUEST = "duplicate_request"
    APPROVAL_BYPASS_ATTEMPT = "approval_bypass_attempt"
    EMERGENCY_ESCALATION = "emergency_escalation"
    EXTRACTION_FAILED = "extraction_failed"
    ROLE_DENIED = "role_denied"
    UNKNOWN_TOOL = "unknown_tool"
    INVALID_ARGUMENTS = "invalid_arguments"
    CONFIRMATION_REQUIRED = "confirmation_required"
    IDENTITY_REQUIRED = "identity_required"
    IDENTITY_FAILED = "identity_failed"
    IDENTITY_LOCKED = "identity_locked"
    OUTCOME_TAKEN = "outcome_taken"
    NOT_IN_TRIAL = "not_in_trial"


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Limit(Section):
    field: str = Field(description="A numeric argument or fact.")
    max: float | str = Field(
        union_mode="left_to_right",
        description="A number, or the name of a fact or of one of the caller's limits.",
    )
    then: Literal["approval", "block"] = Field(default="approval", description="What happens above it.")
    guardrail: str = Field(default=Guardrail.BUDGET_EXCEEDED, description="The event to record.")


class Duplicates(Section):
    fields: list[str] = Field(description="Arguments or facts that make two requests the same, on any call.")
    within_hours: float = Field(default=24, gt=0, description="How long a request counts for.")


class Confirm(Section):
    question: Text = Field(default="", description="The yes/no question. `{name}` is an argument or a fact.")
    words: list[str] = Field(
        default=[],
        description="On a hosted route, the agent's question must hold one of these for a yes to count. "
        "The default is the first word of the tool's name.",
    )
    about: str = Field(
        default="",
        description="The intent that a yes carries out, so that naming it counts as a yes. "
        "The default is the first word of the tool's name, if that is an intent.",
    )
    flow_asks: bool = Field(
        default=False,
        description="The flow reaches the tool only through a yes of its own, so is not asked again.",
    )


class Rule(Section):
    """Whatever its rule, a retry of one request runs once, and a new request runs again."""

    read_only: bool = Field(
        default=False, description="It changes nothing, so it always runs, even in a trial."
    )
    anyone: bool = Field(default=False, description="Exempt from `known_caller`.")
    roles: list[str] = Field(default=[], description="The caller needs one of these.")
    role_guardrail: str = Field(
        default=Guardrail.ROLE_DENIED, description="The event for a caller without one."
    )
    scopes: list[str] = Field(
        default=[], description="Arguments or facts that must be within the caller's scopes."
    )
    required: list[str] = Field(
        default=[], description="Arguments to ask for, beyond those that have no default."
    )
    from_caller: list[str] = Field(
        default=[],
        description="Required arguments that a model may not make up: the caller says them or is asked.",
    )
    limits: list[Limit] = Field(default=[], description="Ceilings on amounts.")
    duplicates: Duplicates | None = Field(default=None, description="Refuse repeats across calls too.")
    confirm: Confirm | bool = Field(default=False, description="It needs a separate, explicit yes.")
    verified: bool = Field(
        default=False, description="It needs `identity.tool` to have succeeded on this call."
    )
    escalate: bool = Field(default=False, description="It runs at once and is flagged for a person.")


class Identity(Section):
    tool: str = Field(description="The tool that checks a PIN or the like, and returns `verified`.")
    digits: int | None = Field(
        default=None, ge=1, description="How long the PIN is, so that its end is noticed."
    )
    tries: int = Field(
        default=3, ge=1, description="Failed tries allowed from one number, over all its calls."
    )
    lock_minutes: float = Field(default=60, gt=0, description="How long a failed try counts for.")


class Screen(Section):
    """Words that block an action whatever else is true."""

    guardrail: str = Field(description="The event to record.")
    phrases: list[str] = Field(
        min_length=1, description="Whole words, in any case. `*` is up to three words."
    )


class Policy(Section):
    known_caller: bool = Field(
        default=False, description="Only callers whom the `@caller_lookup` finds may act."
    )
    identity: Identity | None = Field(default=None, description="How callers prove who they are.")
    screens: list[Screen] = Field(default=[], description="Words that block every action but an escalation.")
    tools: dict[str, Rule] = Field(default={}, description="Each tool's rule.")
    questions: dict[str, Text] = Field(default={}, description="How to ask for each argument.")
    messages: dict[str, Text] = Field(default={}, description="What to say for each guardrail event.")

    def rule(self, tool: Tool) -> Rule:
        """The tool's rule. Whether it is read-only comes from the tool, unless the rule settles that."""
        rule = self.tools.get(tool.name) or Rule()
        if tool.read_only and not (rule.duplicates or "read_only" in rule.model_fields_set):
            return rule.model_copy(update={"read_only": True})
        return rule

    def problems(
        self, tools: Mapping[str, Tool], *, complete: bool = True
    ) -> Iterator[tuple[tuple[str, ...], str]]:
        """Rules that could never apply, with their paths under `policy`. `complete`: no tool is to come."""
        if self.identity and self.identity.tool not in tools:
            yield ("identity", "tool"), f"there is no tool named {self.identity.tool}"
        for name, rule in self.tools.items():
            if name not in tools:
                if complete:
                    yield ("tools", name), f"there is no tool named {name}; the tools are {', '.join(tools)}"
                continue
            if rule.verified and not self.identity:
                yield ("tools", name, "verified"), "`verified` needs an `identity` section"
            if tools[name].secrets and any(limit.then == "approval" for limit in rule.limits):
                yield ("tools", name, "limits"), "a secret is never stored, so it cannot wait for approval"
            if rule.duplicates and tools[name].secrets.intersection(rule.duplicates.fields):
                yield ("tools", name, "duplicates"), "a secret is never stored, so it cannot be compared"
            named = [*rule.required, *rule.from_caller]
            if tools[name].find_facts is None:
                named += [*rule.scopes, *(limit.field for limit in rule.limits)]
                named += rule.duplicates.fields if rule.duplicates else []
            for field in named:
                if field not in tools[name].arguments.model_fields:
                    yield ("tools", name), f"{name} has no argument named {field}"
