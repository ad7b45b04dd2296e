"""The policy's checks. Each passes quietly or raises `Stop`; none touches a database or a clock."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pydantic import SecretStr, ValidationError
from pydantic_core import to_jsonable_python

from haanji.control.gateway.entry import MASK
from haanji.pipeline.actions.context import Caller, Text
from haanji.pipeline.actions.policy import Guardrail, Policy, Rule
from haanji.pipeline.actions.tool import Tool
from haanji.pipeline.language.words import words
from haanji.pipeline.toolbox import Status

MAX_TEXT = 2000


@dataclass(eq=False)
class Stop(Exception):
    """The action goes no further."""

    status: Status
    guardrail: str | None
    say: Text = ""
    missing: tuple[str, ...] = ()
    data: dict[str, Any] = field(default_factory=dict)


@lru_cache(maxsize=256)
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    gap = r" (?:\S+ ){0,3}"
    each = (gap.join(re.escape(" ".join(words(part))) for part in p.split("*")) for p in phrases)
    return re.compile(f" (?:{'|'.join(each)}) ")


def mentions(text: str, phrases: Iterable[str]) -> bool:
    return bool(_pattern(tuple(phrases)).search(f" {' '.join(words(text))} "))


def clean(text: str) -> str:
    """Text that Postgres will store: it refuses NUL and lone surrogates."""
    return text[:MAX_TEXT].replace("\0", "").encode(errors="replace").decode()


def storable(value: Any) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, Mapping):
        return {clean(str(key)): storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item) for item in value]
    if isinstance(value, float) and value - value != 0:  # JSON has no NaN or infinity.
        return str(value)
    return to_jsonable_python(value, fallback=str)


def masked(tool: Tool | None, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A secret may arrive under the wrong name, so a tool that takes one has stray arguments masked too."""
    if tool is None or not tool.secrets:
        return dict(storable(arguments))
    plain = tool.arguments.model_fields.keys() - tool.secrets
    return dict(storable({name: value if name in plain else MASK for name, value in arguments.items()}))


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def typed(tool: Tool, rule: Rule, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Validate, asking for what is missing or unusable. An argument that the tool lacks is never ignored."""
    fields = tool.arguments.model_fields
    if unknown := [name for name in arguments if name not in fields]:
        raise Stop("blocked", Guardrail.INVALID_ARGUMENTS, data={"unknown_arguments": storable(unknown)})
    given = {name: value for name, value in arguments.items() if not is_blank(value)}
    needed = {*rule.required, *rule.from_caller}
    if missing := [n for n, info in fields.items() if n not in given and (n in needed or info.is_required())]:
        raise Stop("ask", Guardrail.MISSING_REQUIRED_FIELDS, missing=tuple(missing))
    for name, value in given.items():
        if isinstance(value, str):
            given[name] = value.replace("\0", "")
        elif name in tool.secrets and isinstance(value, int):
            given[name] = SecretStr(str(value))
    try:
        return dict(tool.arguments.model_validate(given))
    except ValidationError as error:
        causes = {str(e["loc"][0]): e["msg"] for e in error.errors() if e["loc"]}
        raise Stop(
            "ask", Guardrail.INVALID_ARGUMENTS, missing=tuple(causes), data={"errors": causes}
        ) from None


def known_caller(policy: Policy, rule: Rule, caller: Caller | None) -> None:
    if caller is None and ((policy.known_caller and not rule.anyone) or rule.roles or rule.scopes):
        raise Stop("blocked", Guardrail.UNKNOWN_CALLER)


def screened(policy: Policy, texts: Iterable[Any]) -> str | None:
    """The guardrail of the first screen that any of the texts trips."""
    strings = [text for text in texts if isinstance(text, str)]
    hits = (s.guardrail for s in policy.screens if any(mentions(text, s.phrases) for text in strings))
    return next(hits, None)


def role(rule: Rule, caller: Caller | None) -> None:
    if rule.roles and not (caller and set(caller.roles) & set(rule.roles)):
        raise Stop("blocked", rule.role_guardrail)


def scope(rule: Rule, caller: Caller | None, values: Mapping[str, Any]) -> None:
    """A scope with no value to check is denied: a rule must not pass because a fact was forgotten."""
    for name in rule.scopes:
        allowed = caller.scopes.get(name, ()) if caller else ()
        if "*" not in allowed and values.get(name) not in allowed:
            raise Stop("blocked", f"{name}_access_denied")


def exceeded(rule: Rule, caller: Caller | None, values: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each limit that it is over, with the `amount`, what is `allowed`, and if that is the caller's `own`."""
    ceilings, over = {**values, **(caller.limits if caller else {})}, []
    for limit in rule.limits:
        allowed = float((ceilings.get(limit.max) if isinstance(limit.max, str) else limit.max) or 0)
        if (amount := float(values[limit.field] or 0)) > allowed:
            own = caller is not None and limit.max in caller.limits
            over.append({**limit.model_dump(mode="json"), "amount": amount, "allowed": allowed, "own": own})
    return over


def limits(over: list[dict[str, Any]], approved: list[dict[str, Any]]) -> None:
    """An approval lifts only the limits that the approver saw exceeded, and by no more than they saw."""
    if blocking := next((limit for limit in over if limit["then"] == "block"), None):
        raise Stop("blocked", blocking["guardrail"])
    for limit in over:
        if not any(
            (seen["field"], seen["max"]) == (limit["field"], limit["max"])
            and seen["amount"] >= limit["amount"]
            and seen["allowed"] <= limit["allowed"]
            for seen in approved
        ):
            raise Stop("approval", limit["guardrail"])
