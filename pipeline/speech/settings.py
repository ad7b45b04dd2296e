"""The `[speech]` settings, and the part of them that a profile may choose for itself."""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, model_validator

from haanji.pipeline.language.packs import language_code
from haanji.pipeline.service_loader import ImportPath

Job = Literal["recognition", "voice"]

BUNDLED: dict[Job, tuple[str, ...]] = {
    "recognition": ("local", "sarvam", "openai", "deepgram", "elevenlabs", "compatible"),
    "voice": ("local", "elevenlabs", "sarvam", "cartesia", "compatible"),
}
KEY_NAMES = {
    "sarvam": "SARVAM_API_KEY",
    "openai": "OPENAI_API_KEY",
    "deepgram": "DEEPGRAM_API_KEY",
    "elevenlabs": "ELEVENLABS_API_KEY",
    "cartesia": "CARTESIA_API_KEY",
}
AGENT_VOICE = "en_US-kristin-medium"
CUSTOMER_VOICE = "en_US-john-medium"
"""The simulated customer's local voice."""
ANY_LANGUAGE = "default"
_LEFT_OUT = "Left out, those with a key are used (OpenAI only with a `[speech.openai]` table), then local."
_KOKORO = "pipecat.services.kokoro."
_MODELS_IN_PROCESS = tuple(
    f"pipecat.services.{name}."
    for name in ("whisper", "kokoro", "moonshine", "piper", "funasr", "pocket_tts")
)


def _by_language(value: Any) -> Any:
    return value if isinstance(value, dict) else {ANY_LANGUAGE: value}


def _listed(value: Any) -> Any:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _language_keys(table: dict[str, Any]) -> dict[str, Any]:
    keys = {key: key.lower().replace("_", "-") for key in table}
    for key, tag in keys.items():
        if tag != ANY_LANGUAGE and not (len(code := language_code(tag)) in (2, 3) and code.isalpha()):
            raise ValueError(f"{key!r} is not a language such as hi or en-IN, or {ANY_LANGUAGE!r}")
    return {keys[key]: value for key, value in table.items()}


def _http_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must start with http:// or https:// and name a host")
    return url.rstrip("/")


_PER_LANGUAGE = (BeforeValidator(_by_language), AfterValidator(_language_keys))
_CHAIN = (BeforeValidator(_listed), Field(min_length=1))
Names = Annotated[dict[str, str], *_PER_LANGUAGE]
Url = Annotated[str, AfterValidator(_http_url)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SpeechChoice(_Strict):
    """Which providers to use. A profile's choice wins over the settings'."""

    recognition: Annotated[dict[str, Annotated[list[str], *_CHAIN]], *_PER_LANGUAGE] = Field(
        default={},
        description=f"Recognisers in failover order, as a list or a table of lists by language: "
        f"{', '.join(BUNDLED['recognition'])}, or a table of your own. {_LEFT_OUT}",
    )
    voice: Annotated[dict[str, Annotated[list[str], *_CHAIN]], *_PER_LANGUAGE] = Field(
        default={},
        description=f"Voice providers in failover order, as a list or a table of lists by language: "
        f"{', '.join(BUNDLED['voice'])}, or a table of your own. {_LEFT_OUT}",
    )
    speakers: dict[str, Names] = Field(
        default={},
        description="Each provider's speaker (a voice id or name), or a table of them by language. "
        "For local, a Piper voice's name or the path of its .onnx file.",
    )
    gender: Literal["female", "male"] | None = Field(
        default=None,
        description="Picks the speakers that `speakers` leaves out. A profile's `gender` sets it.",
    )


class Vendor(_Strict):
    """A speech vendor. Its key comes from the environment, under its usual name."""

    url: Url | None = Field(default=None, description="Replaces the vendor's origin: a region or a proxy.")
    recognition_model: str | None = Field(default=None, description="Replaces the default recognition model.")
    voice_model: str | None = Field(default=None, description="Replaces the default voice model.")


class CompatibleServer(_Strict):
    """Your own server with OpenAI's `/audio/transcriptions` or `/audio/speech`."""

    url: Url = Field(description="The base URL, usually ending in /v1.")
    voice_url: Url | None = Field(default=None, description="The voice's base URL, if it is another server.")
    api_key: SecretStr | None = Field(default=None, description="Sent as a bearer token.")
    recognition_model: str | None = Field(default=None, description="Set this to use it for recognition.")
    voice_model: str | None = Field(default=None, description="Set this to use it as a voice.")
    voice_rate: int = Field(
        default=24000, ge=8000, le=96000, description="The voice's sample rate, if it sends no WAV header."
    )
    languages: list[str] = Field(default=["en"], description="The languages that its models can do.")


class CustomProvider(_Strict):
    """A provider made of any Pipecat services. Its table's name goes in `recognition` or `voice`."""

    stt: ImportPath | None = Field(default=None, description="A Pipecat STT service, as `module:Class`.")
    stt_args: dict[str, Any] = Field(default={}, repr=False, description="Its constructor's arguments.")
    tts: ImportPath | None = Field(default=None, description="A Pipecat TTS service, as `module:Class`.")
    tts_args: dict[str, Any] = Field(default={}, repr=False, description="Its constructor's arguments.")
    languages: list[str] = Field(default=["en"], description="The languages that it can do.")
    streams_text: bool = Field(
        default=False, description="The voice takes a sentence in pieces, as a model writes it."
    )
    english_apart: bool | None = Field(
        default=None,
        description="In an Indian language, words in Latin letters go to the voice separately, as English. "
        "Left out, this is true for Kokoro, which would otherwise say language codes around them.",
    )
    local: bool | None = Field(
        default=None,
        description="It runs a model on this machine, so it is loaded at start and has no vendor's deadline. "
        "Left out, this is true for Pipecat's own local services, such as Whisper and Kokoro.",
    )

    @model_validator(mode="after")
    def _has_a_service(self) -> Self:
        if not (self.stt or self.tts):
            raise ValueError("a provider of your own needs stt or tts, as in my_package.services:MyService")
        return self

    def path(self, job: Job) -> str | None:
        return self.stt if job == "recognition" else self.tts

    def arguments(self, job: Job) -> dict[str, Any]:
        return self.stt_args if job == "recognition" else self.tts_args

    @property
    def says_english_apart(self) -> bool:
        return (self.tts or "").startswith(_KOKORO) if self.english_apart is None else self.english_apart

    def is_local(self, job: Job) -> bool:
        path = self.path(job) or ""
        return (
            path.startswith(_MODELS_IN_PROCESS) and "Http" not in path if self.local is None else self.local
        )


class SpeechSettings(SpeechChoice):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, CustomProvider] = Field(init=False)

    models_dir: Path | None = Field(
        default=None,
        description="A folder filled by `haanji models download`. With it, nothing is ever downloaded.",
    )
    local_processes: int = Field(
        default=1,
        ge=1,
        le=64,
        description="Processes for each local model. Add one for every two more cores.",
    )
    background_renders: int = Field(
        default=3,
        ge=1,
        description="Phrases rendered ahead at once, per provider. Keep it under your plan's concurrency.",
    )
    cache_mb: int = Field(default=64, ge=1, description="Memory for rendered phrases; 1 MB holds a minute.")
    deadline_s: float = Field(
        default=2.5,
        gt=0,
        le=4,  # Under `limits.PATIENCE_S`.
        description="How long a caller waits for silent vendors, up to 4. The next is asked at half of it.",
    )
    sarvam: Vendor = Field(default=Vendor(), description="Sarvam: Saaras and Bulbul.")
    openai: Vendor | None = Field(default=None, description="OpenAI: recognition.")
    deepgram: Vendor = Field(default=Vendor(), description="Deepgram: recognition.")
    elevenlabs: Vendor = Field(default=Vendor(), description="ElevenLabs: recognition and voice.")
    cartesia: Vendor = Field(default=Vendor(), description="Cartesia: voice.")
    compatible: CompatibleServer | None = Field(default=None, description="An OpenAI-compatible server.")

    @property
    def custom(self) -> dict[str, CustomProvider]:
        return self.__pydantic_extra__

    def problem(self, job: Job, name: str) -> str | None:
        """Why a name cannot stand in a list of providers."""
        own = [name for name, table in self.custom.items() if table.path(job)]
        if name in (known := [*BUNDLED[job], *own]):
            return None
        if (job, name) == ("voice", "openai"):
            return "OpenAI shut its speech models down on 6 January 2027, so take openai out of the voices"
        if name in self.custom:
            return f"{job} names {name}, but [speech.{name}] has no {'tts' if job == 'voice' else 'stt'}"
        close = get_close_matches(name, known, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the known ones are {', '.join(known)}"
        return f"{job} names {name}, which is no provider of that kind; {hint}"

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        if "local" in self.custom:
            raise ValueError("local is the bundled models' name, so give [speech.local] another")
        named = [(job, name) for job in BUNDLED for names in getattr(self, job).values() for name in names]
        for job, name in [*named, *(("voice", name) for name in self.speakers)]:
            if problem := self.problem(job, name):
                raise ValueError(problem)
        return self
