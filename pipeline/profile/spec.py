"""profile.yaml as a whole. The JSON Schema and the reference are made from these models."""

from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationInfo, field_validator, model_validator

from haanji.pipeline.actions.context import Text
from haanji.pipeline.actions.http import HttpTool
from haanji.pipeline.actions.mcp_client import McpServer
from haanji.pipeline.actions.policy import Policy
from haanji.pipeline.calling import Calling
from haanji.pipeline.profile.flow import Flow, Slot
from haanji.pipeline.profile.payload import PayloadField
from haanji.pipeline.profile.prompt_agent import ModelKeys
from haanji.pipeline.speech.settings import SpeechChoice
from haanji.pipeline.turns.settings import TurnSettings

Language = Annotated[str, Field(pattern=r"^[a-z]{2,3}(-[A-Z]{2})?$")]


class ProfileSpec(ModelKeys):
    description: str = Field("", description="One line, for lists of profiles.")
    extends: str = Field("", description="A profile to start from. This one holds only what differs.")
    persona: Text = Field(description="The agent's name.")
    gender: Literal["female", "male"] | None = Field(
        None, description="Picks the voice, and the verbs of languages that mark it. Default: feminine verbs."
    )
    languages: list[Language] = Field(min_length=1, description="Such as `en-IN`. The first is the default.")
    timezone: ZoneInfo | None = Field(None, description="The zone of its dates. Default: the caller's own.")
    needs_model: bool = Field(False, description="Refuse a dispatch when no language model is configured.")
    outcomes: list[str] = Field([], description="What a call can end in. `human` is always possible.")
    routes: list[str] = Field([], description="The routes to prefer, in order.")
    payload: dict[str, PayloadField] = Field({}, description="What each dispatch brings.")
    settings: dict[str, Any] = Field(
        {}, description="Values for templates and tools. `[profiles.NAME]` in haanji.toml overrides them."
    )
    turns: TurnSettings = Field(TurnSettings.model_validate({}), description="Turn-taking.")
    speech: SpeechChoice = Field(SpeechChoice(), validate_default=True, description="Recognisers and voices.")
    calling: Calling = Field(Calling(), description="When and how often to ring.")
    policy: Policy = Field(Policy.model_validate({}), description="Who may do what.")
    http_tools: dict[str, HttpTool] = Field({}, description="Tools that are one HTTP request.")
    mcp_servers: dict[str, McpServer] = Field({}, description="Servers whose tools a model may use.")
    lines: dict[str, Text] = Field({}, description="Replacements for the built-in lines.")
    intents: dict[str, list[str]] = Field({}, description="Example phrases for each intent, in any language.")
    fields: dict[str, Slot] = Field({}, description="What the caller can be asked for.")
    flow: Flow = Field(description="The conversation.")
    bot: str = Field(
        "", pattern=r"^(\w+\.py:\w+)?$", description="A Pipecat bot in place of a flow, such as `bot.py:run`."
    )

    @field_validator("settings")
    @classmethod
    def _switches(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """As text, `false` would count as true in a template."""
        switches = {"true": True, "yes": True, "false": False, "no": False}
        return {name: switches.get(str(value).lower(), value) for name, value in settings.items()}

    @field_validator("speech")
    @classmethod
    def _voice_follows_gender(cls, speech: SpeechChoice, info: ValidationInfo) -> SpeechChoice:
        return speech.model_copy(update={"gender": speech.gender or info.data.get("gender")})

    @model_validator(mode="before")
    @classmethod
    def _bot_stands_alone(cls, data: Any) -> Any:
        """The engine never walks a bot's flow, so it gets an empty one."""
        if not (isinstance(data, dict) and data.get("bot")):
            return data
        if others := [key for key in ("flow", "prompt", "greeting") if key in data]:
            raise ValueError(f"a `bot` runs the whole call, so it cannot go with `{others[0]}`")
        return {"persona": "Agent", **data, "flow": {"steps": {"bot": {"end": True}}}}
