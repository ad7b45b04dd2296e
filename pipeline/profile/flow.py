"""The `fields` and `flow` sections of profile.yaml: what is said, and where each answer leads."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from haanji.pipeline.actions.context import Text
from haanji.pipeline.actions.policy import Section
from haanji.pipeline.yaml_file import Place


class Slot(Section):
    """Something to ask the caller for."""

    type: Literal[
        "choice", "date", "time", "datetime", "number", "digits", "text", "name", "email", "phone"
    ] = Field("text", description="How the answer is read.")
    ask: Text = Field("", description="The question. Only a field that `sorts` another has none.")
    again: Text = Field("", description="The question when it has to be asked again.")
    read_back: Text = Field("", description="A yes/no question that checks the value, and takes corrections.")
    optional: bool = Field(False, description="Go on without it if the caller will not or cannot say.")
    pauses: bool = Field(False, description="Wait through long pauses in a text, as an address needs.")
    choices: dict[str, list[str] | dict[str, Annotated[list[str], Field(min_length=1)]]] = Field(
        {},
        description="Each value, with other words for it; or with its names in each language, label first.",
    )
    in_order: bool = Field(
        True, description="The choices are read out, so `the second` or the key 2 picks one."
    )
    choices_from: str = Field("", description="An expression that gives a list, such as a tool's result.")
    follows: list[str] = Field([], description="Words said just before this choice, such as `from`.")
    precedes: list[str] = Field([], description="Words said just after this choice, such as `se`.")
    cues: list[str] = Field([], description="Words that name this field when a caller wants it changed.")
    starts_as: str = Field("", description="An expression for a text that the caller may correct in part.")
    volunteered: bool = Field(False, description="Take this text from the request, if that already says it.")
    sorts: str = Field("", description="A text field. This choice is never asked, but is that text's kind.")
    length: int | None = Field(None, ge=1, le=32, description="How many digits.")
    secret: bool = Field(False, description="Digits that stay out of transcripts, recordings and prompts.")
    minimum: float | None = Field(None, description="The least number.")
    maximum: float | None = Field(None, description="The greatest number.")
    past: bool = Field(False, description="Allow a date that has gone by.")
    within_days: int | None = Field(None, ge=0, description="How far ahead a date may be.")

    @model_validator(mode="after")
    def _suits_its_type(self) -> Self:
        if (self.type == "choice") != (bool(self.choices) != bool(self.choices_from)):
            raise ValueError("`type: choice` goes with either `choices` or `choices_from`")
        if self.type != "digits" and (self.length or self.secret):
            raise ValueError("`length` and `secret` need `type: digits`")
        if "ask" not in self.model_fields_set and not self.sorts:
            raise ValueError("`ask` is missing")
        if self.sorts and not (self.choices and all(isinstance(one, list) for one in self.choices.values())):
            raise ValueError("`sorts` goes with `type: choice`, and a list of phrases for each of `choices`")
        if self.type != "text" and (self.starts_as or self.volunteered):
            raise ValueError("`starts_as` and `volunteered` need `type: text`")
        if self.secret and self.read_back:
            raise ValueError("a secret is never read back")
        return self


class Branch(Section):
    when: str = Field(alias="if", description="An expression.")
    next: str = Field(description="The step to take if it is true.")


class Open(Section):
    tools: list[str] = Field([], description="The only tools that the model is offered.")
    goal: str = Field("", description="Added to the prompt during this step.")


KINDS = ("collect", "tool", "branch", "transfer", "open", "requests")


class Step(Section):
    say: Text = Field("", description="Spoken on arrival.")
    ask: Text = Field("", description="The question to wait on.")
    again: Text = Field("", description="The question when it has to be asked again.")
    yes: str = Field("", description="The step after a clear yes, or the key 1.")
    no: str = Field("", description="The step after a clear no, or the key 2.")
    on: dict[str, str] = Field({}, description="The step for each intent, `not intent`, key or tool status.")
    about: str = Field("", description="The intent that a yes carries out, so that naming it is a yes too.")
    lenient: bool = Field(False, description="Take any answer that opens with a yes. For harmless questions.")
    undoes: bool = Field(
        False, description="A yes takes something back, so it must be firm. `about: cancel` implies it."
    )
    optional: bool = Field(
        False, description="An extra after the outcome: whatever is not a yes or an objection takes `no`."
    )
    collect: list[str] = Field([], description="Fields to ask for, unless they are known.")
    changes: bool = Field(False, description="Collect only the fields that the caller wants changed.")
    confirm: Text = Field("", description="A read-back of the fields, or the question that a tool needs.")
    tool: str = Field("", description="A tool to run through the gateway.")
    arguments: dict[str, str] = Field(
        {}, alias="with", description="An expression for each argument that no field is named after."
    )
    branch: list[Branch] = Field([], description="The first that is true is taken; else `next`.")
    transfer: str = Field("", description="A phone number or SIP address. `next` is taken on failure.")
    summary: Text = Field("", description="What the person is told first. It makes a transfer warm.")
    open: Open | None = Field(None, description="A model, or else the FAQ, answers each turn.")
    requests: bool = Field(False, description="The gateway works out a tool from each turn.")
    model: str = Field("", description="The model for this step: `strong`, or a model's name.")
    outcome: str = Field("", description="Set on arrival, before anything is said.")
    assign: dict[str, str] = Field({}, alias="set", description="Texts to record as fields on arrival.")
    forget: list[str] = Field([], description="Fields to clear on arrival.")
    next: str = Field("", description="The step after this one.")
    end: bool = Field(False, description="Hang up after this step.")

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        kinds = [kind for kind in KINDS if getattr(self, kind)]
        if len(kinds) > 1:
            raise ValueError(f"a step does one thing, but this has `{kinds[0]}` and `{kinds[1]}`")
        if self.ask and kinds and kinds[0] not in ("open", "requests"):
            raise ValueError(f"`ask` cannot go with `{kinds[0]}`: give the question a step of its own")
        if self.next and self.end:
            raise ValueError("a step has `next` or `end`, not both")
        if self.ask and not kinds:
            if self.next or self.end or not (self.yes or self.no or self.on):
                raise ValueError("a question leaves by `yes`, `no` or `on`, not by `next` or `end`")
        elif not (self.next or self.end or self.open or self.requests):
            raise ValueError("this step leads nowhere: add `next`, `end: true` or a question")
        if self.confirm and not (self.collect or self.tool):
            raise ValueError("`confirm` goes with `collect` or `tool`")
        if (self.yes and not self.waits) or ((self.no or self.on) and not (self.waits or self.tool)):
            raise ValueError("`yes`, `no` and `on` need a question to answer: add `ask`")
        if self.optional and not (self.ask and self.no):
            raise ValueError("`optional` goes with `ask` and `no`")
        if self.changes and not self.collect:
            raise ValueError("`changes` goes with `collect`")
        if self.summary and not self.transfer:
            raise ValueError("`summary` goes with `transfer`")
        return self

    @model_validator(mode="before")
    @classmethod
    def _cancelling_undoes(cls, data: Any) -> Any:
        return {"undoes": data.get("about") == "cancel", **data} if isinstance(data, dict) else data

    @property
    def waits(self) -> bool:
        """Whether it may wait for the caller."""
        return bool(self.ask or self.collect or self.open or self.requests)

    def exits(self) -> Iterator[tuple[Place, str]]:
        """Each step that this one leads to, likeliest first, with the key that names it."""
        yield from (((key,), getattr(self, key)) for key in ("yes", "next", "no") if getattr(self, key))
        yield from ((("branch", index, "next"), one.next) for index, one in enumerate(self.branch))
        yield from ((("on", key), target) for key, target in self.on.items())


class Withhold(Section):
    fields: list[str] = Field(
        min_length=1, description="Payload fields that `answers` and models may not use."
    )
    until: list[str] = Field(min_length=1, description="The steps, any of which ends that.")


class Flow(Section):
    start: str = Field("", description="The first step. The default is the first one listed.")
    give_up: str = Field("", description="The step after too many clarifications, or a failed tool.")
    clarifications: int = Field(2, ge=0, le=5, description="How many times one question is clarified.")
    nudges: int = Field(2, ge=0, le=5, description="How many silences get a nudge before we hang up.")
    spoken_words: int = Field(60, ge=5, description="A model's turn stops at the sentence that passes this.")
    history: int = Field(10, ge=1, le=100, description="How many exchanges a model is shown.")
    anytime: dict[str, str] = Field({}, description="The step for each intent, at any question.")
    answers: dict[str, Text] = Field({}, description="A reply to each intent, then back to the question.")
    withhold: Withhold | None = Field(None, description="Details kept from whoever picks up.")
    steps: dict[str, Step] = Field(min_length=1, description="The steps, by name.")

    @property
    def first(self) -> str:
        return self.start or next(iter(self.steps))

    @cached_property
    def changeable(self) -> frozenset[str]:
        """The fields of the steps that take changes."""
        return frozenset(name for step in self.steps.values() if step.changes for name in step.collect)

    def plain_path(self, name: str) -> list[str]:
        """This step, and those that follow it if every answer is yes."""
        path = [name]
        while (after := self.steps[path[-1]].yes or self.steps[path[-1]].next) and after not in path:
            path.append(after)
        return path

    def fields_after(self, name: str) -> list[str]:
        """The fields that the plain path will ask for after this step, and not forget first."""
        fields: list[str] = []
        forgotten: set[str] = set()
        for step in (self.steps[later] for later in self.plain_path(name)[1:]):
            forgotten.update(step.forget)
            fields += [one for one in step.collect if one not in forgotten and not step.changes]
        return fields

    def commits(self, target: str) -> bool:
        """Whether going to this step may run a tool or set an outcome, with no further question."""
        seen, ahead = set(), [target]
        while ahead:
            seen.add(name := ahead.pop())
            step = self.steps[name]
            if step.tool or step.outcome:
                return True
            if not (step.ask or step.collect):
                ahead += [after for _, after in step.exits() if after not in seen]
        return False
