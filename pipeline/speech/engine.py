"""The speech that all of a process's calls share: models, vendor clients and rendered phrases."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import SecretStr

from haanji.media.samples import Samples
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.record import CallLog
from haanji.pipeline.speech.chains import Chains
from haanji.pipeline.speech.disk_cache import DiskPhraseCache
from haanji.pipeline.speech.failover import PATIENCE_S, Limits, SpeechError
from haanji.pipeline.speech.local.models import LocalModels
from haanji.pipeline.speech.phrases import Phrases
from haanji.pipeline.speech.providers import COMPATIBLE, JOBS, LOCAL, Job, Providers
from haanji.pipeline.speech.settings import ANY_LANGUAGE, SpeechChoice, SpeechSettings

if TYPE_CHECKING:
    from haanji.pipeline.speech.contract import CallSpeech
    from haanji.pipeline.speech.services import Services

logger = logging.getLogger(__name__)


class SpeechEngine:
    def __init__(
        self,
        settings: SpeechSettings,
        keys: Mapping[str, SecretStr] | None = None,
        disk_cache: Path | None = None,
        *,
        real_time: bool = True,
    ) -> None:
        """The folder `disk_cache` keeps the apology's audio. A local model is late only in `real_time`."""
        self._patience_s = PATIENCE_S if real_time else None
        self._missing: set[str] = set()
        self._settings = settings
        self._disk_cache = DiskPhraseCache(disk_cache) if disk_cache else None
        self._providers = Providers(settings, keys or {})
        self._models = LocalModels(settings)
        self._running: tuple[Services, Phrases] | None = None
        self.timers = (self._models.recogniser_worked_s, self._models.voice_worked_s)
        """Each gives the seconds that a local model has worked so far."""

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def launch(self) -> None:
        """Set the local models loading in their processes, so that `start` has less to wait for."""
        self._check_settings()
        for job in JOBS:
            await self._warm(job, [self._settings], self._models.launch)
        await asyncio.sleep(0)  # Their supervisors' first step starts them.

    async def start(self, choices: Iterable[SpeechChoice] = ()) -> None:
        """Check the settings, and load everything that a call with any of these choices would wait for."""
        self._check_settings()
        everyone = [self._settings, *choices]
        try:
            loading = [self._warm(job, everyone, self._models.start) for job in JOBS]
            for outcome in await asyncio.gather(*loading, self._connect(), return_exceptions=True):
                if outcome:
                    raise outcome
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        if self._running:
            (services, phrases), self._running = self._running, None
            await phrases.close()
            await services.close()
        await self._models.close()

    def check(self, lang: str, choice: SpeechChoice | None = None) -> str:
        """Who would hear and speak a call in this language. Raises HaanjiError if nobody can."""
        ears, voice = (" or ".join(p.name for p in self._providers.chain(job, lang, choice)) for job in JOBS)
        return f"heard by {ears}, and spoken by {voice}"

    def unprepared(self) -> int:
        """The calls whose lines the local voice has yet to render."""
        return self._running[1].preparing[LOCAL] if self._running else 0

    def for_call(self, lang: str, choice: SpeechChoice | None, log: CallLog) -> "CallSpeech":
        from haanji.pipeline.speech.call import SpeechForCall
        from haanji.pipeline.speech.ears import Ears

        services, phrases = self._started()
        recognisers = Chains(self._providers, "recognition", choice, log)
        recognisers.order(lang)
        limits = Limits(self._settings.deadline_s, self._patience_s)
        ears = Ears(recognisers, services.listen, lang, limits)
        voices = Chains(self._providers, "voice", choice, log)
        return SpeechForCall(ears, voices, lang, phrases, services, limits)

    async def synthesize(self, text: str, lang: str = "en-IN", voice: str | None = None) -> Samples:
        """Speak with a local voice, whatever vendors are configured."""
        choice = SpeechChoice.model_validate(
            {"voice": "local", "speakers": {"local": voice} if voice else {}}
        )
        (provider,) = self._providers.chain("voice", lang, choice)
        _, phrases = self._started()
        if cached := phrases.cached(provider, text):
            return cached.samples
        render = phrases.render(provider, text, keep=True)
        try:
            with render.awaiting():
                await render.finished()
        except SpeechError as error:
            raise HaanjiError(f"Cannot say {text!r}: {error}") from error
        return render.phrase().samples

    async def transcribe(self, samples: Samples, expectation: Expectation | None = None) -> str:
        """Recognise English with the local model."""
        return (await self._models.transcribe(samples.tobytes(), expectation or Expectation()))[0]

    def _started(self) -> tuple["Services", Phrases]:
        if self._running is None:
            raise RuntimeError("the speech engine is not running")
        return self._running

    def _check_settings(self) -> None:
        for job in JOBS:
            for lang in getattr(self._settings, job):
                self._providers.chain(job, "en" if lang == ANY_LANGUAGE else lang)

    async def _warm(
        self, job: Job, choices: list[SpeechChoice], start: Callable[[str], Awaitable[object]]
    ) -> None:
        """Start each local model that a chain has. Only one that leads the settings' own chain must work."""
        leads: dict[str, bool] = {}
        for choice in choices:
            for lang in {"en", *choice.speakers.get("local", ())} - {ANY_LANGUAGE}:
                with suppress(HaanjiError):
                    for place, provider in enumerate(self._providers.chain(job, lang, choice)):
                        if provider.is_local:
                            needed = place == 0 and choice is self._settings
                            leads[provider.speaker] = leads.get(provider.speaker, False) or needed
        for speaker, needed in leads.items():
            try:
                if speaker not in self._missing:
                    await start(speaker)
            except HaanjiError as error:
                if needed:
                    raise
                self._missing.add(speaker)
                logger.warning("A local model for %s cannot be used: %s", job, error)

    async def _connect(self) -> None:
        await asyncio.to_thread(
            import_module, "haanji.pipeline.speech.call"
        )  # Pipecat takes a second to import.
        from haanji.pipeline.speech.services import Services

        vendors = None
        if names := [*self._providers.keys, *([COMPATIBLE] if self._settings.compatible else [])]:
            clients = await asyncio.to_thread(import_module, "haanji.pipeline.speech.vendors.clients")
            modules = await asyncio.to_thread(clients.load, names)
            vendors = clients.VendorClients(modules, self._settings.deadline_s)
        services = Services(self._models, vendors)
        limit_bytes = self._settings.cache_mb * 2**20
        if self._disk_cache:
            await asyncio.to_thread(self._disk_cache.load)
        phrases = Phrases(
            services.synthesize, limit_bytes, self._settings.background_renders, self._disk_cache
        )
        self._running = services, phrases
