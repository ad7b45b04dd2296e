"""The kinds of step in a flow. In profile.yaml, one key such as `collect` or `tool` says which kind it is."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, model_validator

from haanji.pipeline.actions.context import Text
from haanji.pipeline.actions.policy import Section
from haanji.pipeline.yaml_file import Place

Exits = Iterator[tuple[Place, str]]


class Branch(Section):
    when: str = Field(alias="if", description="An expression.")
    next: str = Field(description="The step to take if it is true.")


class Open(Section):
    tools: list[str] = Field([], description="The only tools that the model is offered.")
    goal: str = Field("", description="Added to the prompt during this step.")


class Step(Section):
    """A step that only speaks, or asks a question of its own. The other kinds add to it."""

    say: Text = Field("", description="Spoken on arrival.")
    outcome: str = Field("", description="Set on arrival, before anything is said.")
    assign: dict[str, str] = Field({}, alias="set", description="Texts to record as fields on arrival.")
    forget: list[str] = Field([], description="Fields to clear on arrival.")

    ask: Text = Field("", description="The question to wait on.")
    again: Text = Field("", description="The question when it has to be asked again.")
    about: str = Field("", description="The intent that a yes carries out, so that naming it is a yes too.")
    lenient: bool = Field(False, description="Take any answer that opens with a yes. For harmless questions.")
    undoes: bool = Field(
        False, description="A yes takes something back, so it must be firm. `about: cancel` implies it."
    )
    optional: bool = Field(
        False, description="An extra after the outcome: whatever is not a yes or an objection takes `no`."
    )
    model: str = Field("", description="The model for this step: `strong`, or a model's name.")

    yes: str = Field("", description="The step after a clear yes, or the key 1.")
    no: str = Field("", description="The step after a clear no, or the key 2.")
    on: dict[str, str] = Field({}, description="The step for each intent, `not intent`, key or tool status.")
    next: str = Field("", description="The step after this one.")
    end: bool = Field(False, description="Hang up after this step.")

    @model_validator(mode="before")
    @classmethod
    def _cancelling_undoes(cls, data: Any) -> Any:
        return {"undoes": data.get("about") == "cancel", **data} if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _leads_somewhere(self) -> Self:
        if self.next and self.end:
            raise ValueError("a step has `next` or `end`, not both")
        if self.is_question:
            if self.next or self.end or not (self.yes or self.no or self.on):
                raise ValueError("a question leaves by `yes`, `no` or `on`, not by `next` or `end`")
        elif not (self.next or self.end or isinstance(self, FreeStep)):
            raise ValueError("this step leads nowhere: add `next`, `end: true` or a question")
        may_branch = self.waits or isinstance(self, ToolStep)
        if (self.yes and not self.waits) or ((self.no or self.on) and not may_branch):
            raise ValueError("`yes`, `no` and `on` need a question to answer: add `ask`")
        if self.optional and not (self.ask and self.no):
            raise ValueError("`optional` goes with `ask` and `no`")
        return self

    @property
    def is_question(self) -> bool:
        """Whether it waits for the answer to its own `ask`."""
        return bool(self.ask)

    @property
    def waits(self) -> bool:
        """Whether it may wait for the caller."""
        return bool(self.ask)

    @property
    def only_speaks(self) -> bool:
        """Whether it goes straight on to `next`, or to the end, whatever happens."""
        return type(self) is Step and not self.ask

    @property
    def wanted(self) -> list[str]:
        """The fields that it collects."""
        return []

    def texts(self) -> Iterator[tuple[Place, Text]]:
        """Its templates, with the key of each."""
        yield from (((key,), getattr(self, key, "")) for key in _TEXT_KEYS)
        yield from ((("set", name), text) for name, text in self.assign.items())

    def exits(self) -> Exits:
        """Each step that this one leads to, likeliest first, with the key that names it."""
        yield from (((key,), getattr(self, key)) for key in ("yes", "next", "no") if getattr(self, key))
        yield from ((("on", key), target) for key, target in self.on.items())


class CollectStep(Step):
    collect: list[str] = Field(description="Fields to ask for, unless they are known.")
    changes: bool = Field(False, description="Collect only the fields that the caller wants changed.")
    confirm: Text = Field("", description="A read-back of all the fields.")

    @property
    def waits(self) -> bool:
        return True

    @property
    def wanted(self) -> list[str]:
        return self.collect


class ToolStep(Step):
    tool: str = Field(description="A tool to run through the gateway.")
    arguments: dict[str, str] = Field(
        {}, alias="with", description="An expression for each argument that no field is named after."
    )
    confirm: Text = Field("", description="The question to ask if the tool's policy wants a yes.")


class BranchStep(Step):
    branch: list[Branch] = Field(description="The first that is true is taken; else `next`.")

    def exits(self) -> Exits:
        yield from super().exits()
        yield from ((("branch", index, "next"), one.next) for index, one in enumerate(self.branch))


class TransferStep(Step):
    transfer: str = Field(description="A phone number or SIP address. `next` is taken on failure.")
    summary: Text = Field("", description="What the person is told first. It makes the transfer warm.")


class FreeStep(Step):
    """A step in which the caller may say anything. Its `ask` only opens the talk."""

    @property
    def is_question(self) -> bool:
        return False

    @property
    def waits(self) -> bool:
        return True


class OpenStep(FreeStep):
    open: Open = Field(description="A model, or else the FAQ, answers each turn.")

    def texts(self) -> Iterator[tuple[Place, Text]]:
        yield from super().texts()
        yield ("open", "goal"), self.open.goal


class RequestsStep(FreeStep):
    requests: bool = Field(description="The gateway works out a tool from each turn.")


_TEXT_KEYS = ("say", "ask", "again", "confirm", "transfer", "summary")
_KINDS: dict[str, type[Step]] = {
    "collect": CollectStep,
    "tool": ToolStep,
    "branch": BranchStep,
    "transfer": TransferStep,
    "open": OpenStep,
    "requests": RequestsStep,
}


def _keys(kind: type[Step]) -> set[str]:
    return {field.alias or name for name, field in kind.model_fields.items()}


def _of_its_kind(data: Any) -> Step:
    if not isinstance(data, dict):
        return Step.model_validate(data)
    data = {key: value for key, value in data.items() if key not in _KINDS or value not in ("", [], "false")}
    named = [key for key in _KINDS if key in data]
    if len(named) > 1:
        raise ValueError(f"a step does one thing, but this has `{named[0]}` and `{named[1]}`")
    kind = _KINDS[named[0]] if named else Step
    if named and data.get("ask") and not issubclass(kind, FreeStep):
        raise ValueError(f"`ask` cannot go with `{named[0]}`: give the question a step of its own")
    strays = data.keys() - _keys(kind)
    owners = {key: [name for name, other in _KINDS.items() if key in _keys(other)] for key in strays}
    if owners and all(owners.values()):  # Any other stray key is a misspelling, and is the likelier cause.
        raise ValueError(f"`{min(owners)}` goes with `{'` or `'.join(owners[min(owners)])}`")
    return kind.model_validate(data)


_AS_WRITTEN = Step | CollectStep | ToolStep | BranchStep | TransferStep | OpenStep | RequestsStep
AnyStep = Annotated[Step, PlainValidator(_of_its_kind, json_schema_input_type=_AS_WRITTEN)]
