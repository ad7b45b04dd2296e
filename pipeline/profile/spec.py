"""profile.yaml as a whole. The JSON Schema and the reference are made from these models."""

from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field

from haanji.pipeline.actions.context import Text
from haanji.pipeline.actions.http import HttpTool
from haanji.pipeline.actions.policy import Policy, Section
from haanji.pipeline.calling import Calling
from haanji.pipeline.profile.flow import Flow, Slot
from haanji.pipeline.profile.payload import PayloadField
from haanji.pipeline.speech.settings import SpeechChoice
from haanji.pipeline.turns.settings import TurnSettings

Language = Annotated[str, Field(pattern=r"^[a-z]{2,3}(-[A-Z]{2})?$")]


class ProfileSpec(Section):
    description: str = Field("", description="One line, for lists of profiles.")
    persona: Text = Field(description="The agent's name.")
    languages: list[Language] = Field(min_length=1, description="Such as `en-IN`. The first is the default.")
    timezone: ZoneInfo | None = Field(None, description="The zone of its dates. Default: the caller's own.")
    needs_model: bool = Field(False, description="Refuse a dispatch when no language model is configured.")
    outcomes: list[str] = Field([], description="What a call can end in. `human` is always possible.")
    routes: list[str] = Field([], description="The routes to prefer, in order.")
    payload: dict[str, PayloadField] = Field({}, description="What each dispatch brings.")
    turns: TurnSettings = Field(TurnSettings.model_validate({}), description="Turn-taking.")
    speech: SpeechChoice = Field(SpeechChoice(), description="Recognisers and voices.")
    calling: Calling = Field(Calling(), description="When and how often to ring.")
    policy: Policy = Field(Policy.model_validate({}), description="Who may do what.")
    http_tools: dict[str, HttpTool] = Field({}, description="Tools that are one HTTP request.")
    lines: dict[str, Text] = Field({}, description="Replacements for the built-in lines.")
    intents: dict[str, list[str]] = Field({}, description="Example phrases for each intent, in any language.")
    fields: dict[str, Slot] = Field({}, description="What the caller can be asked for.")
    flow: Flow = Field(description="The conversation.")
