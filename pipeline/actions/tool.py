"""The decorators that a profile's `tools.py` is written with."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_type_hints, overload

from pydantic import BaseModel, ConfigDict, SecretStr, create_model

from haanji.pipeline.actions.context import Caller, Result, ToolContext
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.secrets import PLACEHOLDER_HINT
from haanji.pipeline.toolbox import ToolSpec

ARGUMENTS = ConfigDict(
    extra="forbid",
    str_strip_whitespace=True,
    str_max_length=2000,
    coerce_numbers_to_str=True,
    allow_inf_nan=False,
)
Function = Callable[..., Any]
Trial = bool | dict[str, Any] | Result
"""In a trial an outside tool does nothing, gives this result, or (True) runs and heeds `ctx.call.trial`."""


@dataclass
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    function: Function
    outside: bool = False
    """It reaches another system, so it runs outside the database transaction."""
    read_only: bool = False
    """It changes nothing. The policy's own `read_only` outranks this."""
    trial: Trial = False
    find_facts: Function | None = None
    schema: dict[str, Any] | None = None
    """What a model is shown, when that is not made from `arguments`."""

    def facts(self, function: Function) -> Function:
        """Decorate `async (ctx, arguments) -> dict`, which works out what the policy needs, such as a cost.

        It runs before the policy, and cannot write.
        """
        self.find_facts = function
        return function

    @cached_property
    def spec(self) -> ToolSpec:
        schema = self.schema or self.arguments.model_json_schema()
        for name in self.secrets:
            described = schema["properties"][name]
            described["description"] = f"{described.get('description', '')} {PLACEHOLDER_HINT}".strip()
        return ToolSpec(self.name, self.description, schema)

    @cached_property
    def secrets(self) -> frozenset[str]:
        """Arguments typed `SecretStr`, which are never stored."""
        fields = self.arguments.model_fields.items()
        return frozenset(name for name, info in fields if info.annotation in (SecretStr, SecretStr | None))

    async def run(self, ctx: ToolContext, arguments: dict[str, Any]) -> Result:
        if ctx.call.trial and not isinstance(self.trial, bool):
            value: Any = self.trial
        elif inspect.iscoroutinefunction(self.function):
            value = await self.function(ctx, **arguments)
        else:  # Plain functions may block, and the loop carries every call's audio.
            value = await asyncio.to_thread(self.function, ctx, **arguments)
        if isinstance(value, Result):
            return value
        if value is None or isinstance(value, dict):
            return Result(value or {})
        raise HaanjiError(f"{self.name} returned a {type(value).__name__}: return a Result, a dict or None")


@overload
def tool(function: Function, /) -> Tool: ...
@overload
def tool(
    *, outside: bool = False, read_only: bool = False, trial: Trial = False
) -> Callable[[Function], Tool]: ...
def tool(
    function: Function | None = None,
    /,
    *,
    outside: bool = False,
    read_only: bool = False,
    trial: Trial = False,
) -> Tool | Callable[[Function], Tool]:
    """Make a tool of `f(ctx, typed, arguments)`. Its docstring is what a model reads.

    Give `outside=True` to one that calls another system, so that it holds no database transaction open.
    Unless it is `read_only`, a trial does not run it: `trial` is the result to give there instead, or True if
    the function checks `ctx.call.trial` itself.
    """

    def build(function: Function) -> Tool:
        name = function.__name__
        parameters = list(inspect.signature(function).parameters.values())
        hints = get_type_hints(function, include_extras=True)
        if not parameters or hints.get(parameters[0].name, ToolContext) is not ToolContext:
            raise HaanjiError(f"the first parameter of the tool {name} must be `ctx: ToolContext`")
        fields: dict[str, Any] = {}
        for parameter in parameters[1:]:
            if parameter.name not in hints:
                raise HaanjiError(f"the parameter {parameter.name} of the tool {name} needs a type")
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[parameter.name] = (hints[parameter.name], default)
        arguments = create_model(name, __config__=ARGUMENTS, **fields)
        return Tool(name, inspect.getdoc(function) or name, arguments, function, outside, read_only, trial)

    return build(function) if function else build


@dataclass(frozen=True, slots=True)
class CallerLookup:
    function: Callable[[ToolContext], Awaitable[Caller | None]]


def caller_lookup(function: Callable[[ToolContext], Awaitable[Caller | None]]) -> CallerLookup:
    """Decorate the function that finds `ctx.call.phone` in the profile's records."""
    return CallerLookup(function)


@dataclass(frozen=True, slots=True)
class Intent:
    """A tool and the fields for it that a caller's words gave."""

    tool: str
    fields: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict, compare=False)
    """Likely values of fields that may have to be asked for, which helps the recogniser with names."""


@dataclass(frozen=True, slots=True)
class Pending:
    """The request that the caller is part way through, and the field they were just asked for."""

    intent: Intent
    asked: str


@dataclass(frozen=True, slots=True)
class Extractor:
    function: Callable[[ToolContext, str, Pending | None], Awaitable[Intent | None]]


def extractor(function: Callable[[ToolContext, str, Pending | None], Awaitable[Intent | None]]) -> Extractor:
    """Decorate `async (ctx, words, pending) -> Intent | None`. None leaves it to a model or a question."""
    return Extractor(function)
