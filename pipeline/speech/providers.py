"""Which providers serve a language, in which order, and with which model and speaker."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING, TypeVar

from pydantic import SecretStr

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.packs import language_code
from haanji.pipeline.service_loader import secrets_in
from haanji.pipeline.speech.settings import (
    AGENT_VOICE,
    ANY_LANGUAGE,
    CUSTOMER_VOICE,
    KEY_NAMES,
    CustomProvider,
    Job,
    SpeechChoice,
    SpeechSettings,
    Vendor,
)

if TYPE_CHECKING:
    from pipecat.transcriptions.language import Language

T = TypeVar("T")

JOBS: tuple[Job, Job] = "recognition", "voice"
LOCAL = "local"
COMPATIBLE = "compatible"
ORIGINS = {
    "sarvam": "https://api.sarvam.ai",
    "openai": "https://api.openai.com",
    "deepgram": "https://api.deepgram.com",
    "elevenlabs": "https://api.elevenlabs.io",
    "cartesia": "https://api.cartesia.ai",
}
_MODELS: dict[Job, dict[str, str]] = {  # In the default order.
    "recognition": {
        "openai": "gpt-realtime-whisper",
        "deepgram": "nova-3-general",
        "sarvam": "saaras:v3-realtime",
        "elevenlabs": "scribe_v2_realtime",
    },
    "voice": {
        "elevenlabs": "eleven_flash_v2_5",
        "sarvam": "bulbul:v3",
        "cartesia": "sonic-3.6",
    },
}
_SPEAKERS = {
    "female": {
        LOCAL: AGENT_VOICE,
        COMPATIBLE: "alloy",
        "sarvam": "priya",
        "cartesia": "71a7ad14-091c-4e8e-a314-022ece01c121",
    },
    "male": {
        LOCAL: CUSTOMER_VOICE,
        COMPATIBLE: "onyx",
        "sarvam": "shubh",
        "cartesia": "a0e99841-438c-4a64-b679-ae501e7d6091",
    },
}
_STREAM_TEXT = "elevenlabs", "cartesia"
_INDIAN_LANGUAGES = frozenset(["hi", "bn", "gu", "kn", "ml", "mr", "or", "pa", "ta", "te"])


@dataclass(frozen=True, slots=True)
class Provider:
    """One provider, set up for one language. Equal voices sound the same, so they share cached phrases."""

    job: Job
    name: str
    lang: str
    model: str = ""
    speaker: str = ""
    url: str = ""
    key: str = field(default="", repr=False)
    rate: int | None = None
    """Of a voice that may send raw audio at a rate of its own."""
    custom: CustomProvider | None = field(default=None, repr=False, compare=False)

    @property
    def is_local(self) -> bool:
        return self.custom.is_local(self.job) if self.custom else self.name == LOCAL

    @property
    def streams_text(self) -> bool:
        return self.custom.streams_text if self.custom else self.name in _STREAM_TEXT

    @property
    def says_english_apart(self) -> bool:
        return bool(self.custom and self.custom.says_english_apart and self.lang in _INDIAN_LANGUAGES)

    @property
    def language(self) -> "Language":
        """Without its region, which most vendors refuse."""
        from pipecat.transcriptions.language import Language

        return Language(language_code(self.lang))

    def masked(self, message: str) -> str:
        """A vendor's error may quote the request."""
        for secret in secrets_in(self.custom.arguments(self.job) if self.custom else {"key": self.key}):
            message = message.replace(secret, "***")
        return message

    @property
    def socket_url(self) -> str:
        return "ws" + self.url.removeprefix("http")


def _for_language(table: Mapping[str, T], lang: str) -> T | None:
    keys = (lang.lower(), language_code(lang), ANY_LANGUAGE)
    return next((table[key] for key in keys if key in table), None)


class _Unusable(Exception):
    """Why a provider cannot serve a language."""


class Providers:
    def __init__(self, settings: SpeechSettings, keys: Mapping[str, SecretStr]) -> None:
        self._settings = settings
        found = {vendor: keys[name].get_secret_value() for vendor, name in KEY_NAMES.items() if name in keys}
        self.keys = {vendor: key.strip() for vendor, key in found.items() if key.strip()}

    @property
    def presets(self) -> list[str]:
        """The bundled vendors that a call might use."""
        return [*self.keys, *([COMPATIBLE] if self._settings.compatible else [])]

    def origin(self, vendor: str) -> str:
        return (self._section(vendor).url or ORIGINS[vendor]).removesuffix("/v1")

    def chain(self, job: Job, lang: str, choice: SpeechChoice | None = None) -> list[Provider]:
        """Those that can do `lang`, in failover order. A list that the user wrote is never added to."""
        choices: list[SpeechChoice] = [choice, self._settings] if choice else [self._settings]
        named = next(filter(None, (_for_language(getattr(each, job), lang) for each in choices)), None)
        chain, reasons = [], []
        for name in dict.fromkeys(named or self._default_order(job, lang)):
            if problem := self._settings.problem(job, name):
                raise HaanjiError(f"speech: {problem}")
            if named and name in KEY_NAMES and name not in self.keys:
                raise HaanjiError(f"speech.{job} names {name} for {lang}, but {KEY_NAMES[name]} is not set")
            if name == "openai" and not named and self._settings.openai is None:
                # Its key is also the language model's, so the key alone is no wish to send it callers' audio.
                reasons.append("OpenAI needs a [speech.openai] table as well as its key")
                continue
            try:
                chain.append(self._provider(job, name, lang, choices))
            except _Unusable as reason:
                reasons.append(str(reason))
        if not chain:
            verb = "hear" if job == "recognition" else "speak"
            raise HaanjiError(f"No speech provider can {verb} {lang}: {'; '.join(reasons)}")
        return chain

    def check(self, job: Job, key: str) -> list[Provider]:
        """The chain of one list in the settings. The default list must serve at least one language."""
        if key != ANY_LANGUAGE:
            return self.chain(job, key)
        for lang in ("en", *self.other_languages):
            with suppress(HaanjiError):
                return self.chain(job, lang)
        return self.chain(job, "en")

    @property
    def other_languages(self) -> list[str]:
        """Those that the user's own providers declare."""
        return [lang for table in self._settings.custom.values() for lang in table.languages]

    def _section(self, vendor: str) -> Vendor:
        return getattr(self._settings, vendor) or Vendor()

    def _default_order(self, job: Job, lang: str) -> list[str]:
        first = ["sarvam"] if language_code(lang) in _INDIAN_LANGUAGES else []
        # Someone who runs their own server keeps audio on their premises, whatever keys are lying around.
        if getattr(self._settings.compatible, f"{job}_model", None):
            return [COMPATIBLE, LOCAL]
        return [*first, *_MODELS[job], LOCAL]

    def _provider(self, job: Job, name: str, lang: str, choices: list[SpeechChoice]) -> Provider:
        base, speaker = language_code(lang), ""
        if job == "voice":
            chosen = (_for_language(each.speakers.get(name, {}), lang) for each in choices)
            gender = next((each.gender for each in choices if each.gender), "female")
            speaker = next(filter(None, chosen), _SPEAKERS[gender].get(name, ""))
        if custom := self._settings.custom.get(name):
            if base not in map(language_code, custom.languages):
                raise _Unusable(f"speech.{name}.languages lacks {base}")
            return Provider(job, name, base, custom.path(job) or "", speaker, custom=custom)
        if name == LOCAL:
            return _local(job, base, speaker)
        if name == COMPATIBLE:
            return self._compatible(job, base, speaker)
        if name == "sarvam" and base != "en" and base not in _INDIAN_LANGUAGES:
            raise _Unusable("sarvam has only English and Indian languages")
        if name not in self.keys:
            raise _Unusable(f"{KEY_NAMES[name]} is not set")
        if job == "voice" and not speaker:
            raise _Unusable(f"{name} has no default voice, so set speech.speakers.{name} to a voice id")
        model = getattr(self._section(name), f"{job}_model") or _MODELS[job][name]
        return Provider(job, name, lang, model, speaker, self.origin(name), self.keys[name])

    def _compatible(self, job: Job, base: str, speaker: str) -> Provider:
        server = self._settings.compatible
        if server is None or not (model := getattr(server, f"{job}_model")):
            raise HaanjiError(f"speech.{job} names compatible, but speech.compatible.{job}_model is not set")
        if base not in map(language_code, server.languages):
            raise _Unusable(f"speech.compatible.languages lacks {base}")
        url = server.voice_url if job == "voice" and server.voice_url else server.url
        key = server.api_key.get_secret_value() if server.api_key else ""
        return Provider(job, COMPATIBLE, base, model, speaker, url, key, server.voice_rate)


def _local(job: Job, base: str, speaker: str) -> Provider:
    if job == "recognition":
        if base != "en":
            raise _Unusable("the local recogniser has only English")
    elif language_code(PurePath(speaker).name) != base:  # Piper's files start with their locale.
        raise _Unusable(f"the local voice {speaker} is not named for {base}, as in {base}_IN-name-medium")
    return Provider(job, LOCAL, base, speaker=speaker)
