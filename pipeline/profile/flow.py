"""The `fields` and `flow` sections of profile.yaml: what is said, and where each answer leads."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from haanji.pipeline.actions.context import Text
from haanji.pipeline.actions.policy import Section
from haanji.pipeline.profile.steps import AnyStep, CollectStep, ToolStep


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
    steps: dict[str, AnyStep] = Field(min_length=1, description="The steps, by name.")

    @property
    def first(self) -> str:
        return self.start or next(iter(self.steps))

    @cached_property
    def changeable(self) -> frozenset[str]:
        """The fields of the steps that take changes."""
        steps = (step for step in self.steps.values() if isinstance(step, CollectStep) and step.changes)
        return frozenset(name for step in steps for name in step.collect)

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
            fields += [one for one in step.wanted if one not in forgotten and one not in self.changeable]
        return fields

    def commits(self, target: str) -> bool:
        """Whether going to this step may run a tool or set an outcome, with no further question."""
        seen, ahead = set(), [target]
        while ahead:
            seen.add(name := ahead.pop())
            step = self.steps[name]
            if isinstance(step, ToolStep) or step.outcome:
                return True
            if not (step.ask or step.wanted):
                ahead += [after for _, after in step.exits() if after not in seen]
        return False
