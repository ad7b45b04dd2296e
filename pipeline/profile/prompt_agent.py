"""The keys of profile.yaml that are about a language model: a prompt agent, and analysis after the call."""

from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from haanji.pipeline.actions.context import Text
from haanji.pipeline.actions.policy import Section

STEP = "prompt_agent"
"""The one open step that a prompt agent is made of."""
REMEMBERED_EXCHANGES = 40


class Handover(Section):
    """Where the model's `transfer_call` tool puts a caller through."""

    to: str | dict[str, str] = Field(
        min_length=1, description="A phone number or SIP address, or several by name for the model to choose."
    )
    warm: bool = Field(False, description="The person first hears a summary, and accepts the call.")


class AnalysisField(Section):
    description: str = Field("", description="What to look for in the call.")
    type: Literal["text", "number", "integer", "boolean", "date", "choice"] = Field(
        "text", description="A value of another type becomes null."
    )
    choices: list[str] = Field([], description="The values that it may have.")

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"description": given}
        return {"type": "choice"} | given if isinstance(given, dict) and "choices" in given else given

    @model_validator(mode="after")
    def _has_choices(self) -> Self:
        if (self.type == "choice") != bool(self.choices):
            raise ValueError("`type: choice` goes with `choices`")
        return self


class Analysis(Section):
    """What a model works out from the transcript once the call is over. A summary is always written."""

    goal: str = Field("", description="What the call was meant to achieve, for `goal_met`.")
    summary: str = Field("", description="What the summary should cover.")
    fields: dict[str, AnalysisField] = Field({}, description="Values to extract, each with its description.")
    model: str = Field("strong", description="`strong`, or a model's name.")


def _flow_is_optional(schema: dict[str, Any]) -> None:
    schema["required"] = [key for key in schema["required"] if key != "flow"]


class ModelKeys(Section):
    """The base of `ProfileSpec`. A profile without steps is given one, in which the model takes each turn."""

    model_config = ConfigDict(json_schema_extra=_flow_is_optional)

    greeting: Text = Field("", description="A prompt agent's first words. Left out, the model writes them.")
    prompt: Text = Field("", description="What the model is told, in place of a file in `prompts/`.")
    rules: Text | None = Field(None, description="Replaces the fixed rules that follow the prompt.")
    tools: list[str] | None = Field(None, description="The tools that a prompt agent has. Default: all.")
    transfer: Handover | None = Field(None, description="Where the model may put a caller through.")
    analysis: Analysis | None = Field(
        None, description="Analysis after the call. `true`, a prompt agent's default, gives a summary."
    )

    @field_validator("transfer", mode="before")
    @classmethod
    def _only_an_address(cls, given: Any) -> Any:
        return {"to": given} if isinstance(given, str | int) else given

    @field_validator("analysis", mode="before")
    @classmethod
    def _on_or_off(cls, given: Any) -> Any:
        switch = str(given).lower()
        return {} if switch in ("true", "yes") else None if switch in ("false", "no") else given

    @model_validator(mode="before")
    @classmethod
    def _add_the_open_step(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(flow := given.get("flow") or {}, dict):
            return given
        if "steps" in flow:
            if key := next((key for key in ("greeting", "tools") if key in given), None):
                raise ValueError(f"`{key}` is for a prompt agent, which has no `flow.steps`")
            return given
        if not (given.get("prompt") or given.get("greeting")):
            return given
        step: dict[str, Any] = {"say": given.get("greeting") or "", "open": {"tools": []}}
        flow = {"history": REMEMBERED_EXCHANGES, **flow, "steps": {STEP: step}}
        return {"analysis": {}, **given, "needs_model": True, "flow": flow}

    @property
    def is_prompt_agent(self) -> bool:
        flow = getattr(self, "flow", None)
        return bool(flow and (self.prompt or self.greeting) and list(flow.steps) == [STEP])

    @property
    def transfer_targets(self) -> dict[str, str]:
        """Each address that the model may put a caller through to, by its name."""
        to = self.transfer.to if self.transfer else {}
        return {"a person": to} if isinstance(to, str) else to

    def offered_tools(self, of_step: list[str]) -> list[str] | None:
        """The names of the tools that an open step's model is offered. None is all of them."""
        return self.tools if self.is_prompt_agent else of_step
