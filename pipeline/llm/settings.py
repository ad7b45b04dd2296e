"""The `[model]` settings."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, model_validator

from haanji.pipeline.service_loader import ImportPath
from haanji.pipeline.speech.settings import Url

PRESETS = ("openai", "groq", "compatible")
KEY_NAMES = {"openai": "OPENAI_API_KEY", "groq": "GROQ_API_KEY"}


def _listed(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Server(BaseModel):
    """One server that speaks OpenAI's chat-completions protocol."""

    model_config = ConfigDict(extra="forbid")

    url: Url | None = Field(
        default=None, description="The API's base, with `/v1`. OpenAI and Groq default to their own."
    )
    name: str | None = Field(
        default=None,
        description="The model. Defaults: `gpt-6-luna` at OpenAI, `openai/gpt-oss-120b` at Groq.",
    )
    strong: str | None = Field(
        default=None, description="The model for steps marked `model: strong`. Default: `name`."
    )
    api_key: SecretStr | None = Field(
        default=None,
        description="For a compatible server that wants a key; or in place of the vendor's usual variable.",
    )
    options: dict[str, Any] = Field(
        default_factory=dict, description="More request fields, such as `temperature` or `reasoning_effort`."
    )


class Service(BaseModel):
    """A `[model.NAME]` table that names one of Pipecat's LLM services, or your own."""

    model_config = ConfigDict(extra="forbid")

    llm: ImportPath = Field(description="The class, as `package.module:Class`.")
    llm_args: dict[str, Any] = Field(
        default_factory=dict,
        repr=False,
        description="Its arguments. A `settings` table becomes its `Settings`.",
    )


class ModelSettings(BaseModel):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Service] = Field(init=False)

    providers: Annotated[list[str] | None, BeforeValidator(_listed)] = Field(
        default=None,
        description="In order of failover; `[]` for no model. Default: your own services and `compatible` "
        "server if there are any, else each vendor that has a key.",
    )
    openai: Server = Field(default_factory=Server, description="OpenAI.")
    groq: Server = Field(default_factory=Server, description="Groq.")
    compatible: Server = Field(
        default_factory=Server, description="llama.cpp, vLLM, Ollama or the like. Needs `url` and `name`."
    )
    first_token_s: float = Field(
        default=2.5, gt=0, description="How long a reply may take to start. The next is asked at half of it."
    )
    stall_s: float = Field(default=2.0, gt=0, description="How long it may pause within a reply.")
    reply_s: float = Field(default=30.0, gt=0, description="How long a whole reply may take.")
    max_tokens: int = Field(
        default=1024,
        gt=0,
        description="A guard against runaway replies. It counts reasoning and tool arguments too.",
    )

    @property
    def services(self) -> dict[str, Service]:
        return self.__pydantic_extra__

    @model_validator(mode="after")
    def _providers_exist(self) -> Self:
        known = dict.fromkeys([*PRESETS, *self.services])
        if unknown := [name for name in self.providers or () if name not in known]:
            raise ValueError(f"`providers` names {unknown[0]!r}, but there are only {', '.join(known)}")
        return self

    @model_validator(mode="after")
    def _compatible_is_whole(self) -> Self:
        server = self.compatible
        if (server.url or server.name or "compatible" in (self.providers or ())) and not (
            server.url and server.name
        ):
            raise ValueError("model.compatible needs both `url` and `name`")
        return self
