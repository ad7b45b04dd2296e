"""The speech that all of a process's calls share: models, vendor clients and rendered phrases."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import SecretStr

from haanji.media.samples import Samples
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.failover import ProviderError
from haanji.pipeline.record import CallLog
from haanji.pipeline.speech.chains import Chains
from haanji.pipeline.speech.disk_cache import DiskPhraseCache
from haanji.pipeline.speech.health import Health
from haanji.pipeline.speech.limits import PATIENCE_S, Limits
from haanji.pipeline.speech.local.models import LocalModels
from haanji.pipeline.speech.phrases import PhraseCache
from haanji.pipeline.speech.providers import JOBS, LOCAL, Provider, Providers
from haanji.pipeline.speech.settings import ANY_LANGUAGE, Job, SpeechChoice, SpeechSettings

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
        self._health = Health(self._probe, self._local_fault)
        self._running: tuple[Services, PhraseCache] | None = None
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
            await self._started()[0].load(self._custom_providers(everyone))
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        await self._health.close()
        if self._running:
            (services, phrases), self._running = self._running, None
            await phrases.close()
            await services.close()
        await self._models.close()

    def check(self, lang: str, choice: SpeechChoice | None = None) -> str:
        """Who would hear and speak a call in this language. Raises HaanjiError if nobody can."""
        stt, tts = (" or ".join(p.name for p in self._providers.chain(job, lang, choice)) for job in JOBS)
        return f"heard by {stt}, and spoken by {tts}"

    def fault(self, lang: str, choice: SpeechChoice | None = None) -> str | None:
        """Why a call in this language could not be heard or spoken just now. It is cheap to ask often.

        Asking about providers that are down has them tested in the background, so a fault clears by itself.
        """
        try:
            chains = {job: self._providers.chain(job, lang, choice) for job in JOBS}
        except HaanjiError as error:
            return str(error)
        faults = [f"no {job} works ({why})" for job in JOBS if (why := self._health.fault(chains[job]))]
        return "; ".join(faults) or None

    def unprepared(self) -> int:
        """The calls whose lines the local voice has yet to render."""
        return self._running[1].preparing[LOCAL] if self._running else 0

    def for_call(self, lang: str, choice: SpeechChoice | None, log: CallLog) -> "CallSpeech":
        from haanji.pipeline.speech.call import SpeechForCall
        from haanji.pipeline.speech.stt import SttProcessor

        services, phrases = self._started()
        recognisers = Chains(self._providers, "recognition", choice, log, self._health)
        recognisers.order(lang)
        limits = Limits(self._settings.deadline_s, self._patience_s)
        stt = SttProcessor(recognisers, services.stt_session, lang, limits)
        voices = Chains(self._providers, "voice", choice, log, self._health)
        return SpeechForCall(stt, voices, lang, phrases, services, limits)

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
        except ProviderError as error:
            raise HaanjiError(f"Cannot say {text!r}: {error}") from error
        return render.phrase().samples

    async def transcribe(self, samples: Samples, expectation: Expectation | None = None) -> str:
        """Recognise English with the local model."""
        return (await self._models.transcribe(samples.tobytes(), expectation or Expectation()))[0]

    def _started(self) -> tuple["Services", PhraseCache]:
        if self._running is None:
            raise RuntimeError("the speech engine is not running")
        return self._running

    async def _probe(self, provider: Provider) -> None:
        await self._started()[0].probe(provider)

    def _local_fault(self, provider: Provider) -> str | None:
        if provider.speaker in self._missing:
            return "its model could not be loaded"
        return self._models.fault(provider.speaker)

    def _custom_providers(self, choices: list[SpeechChoice]) -> list[Provider]:
        """The users' own services that any of these choices names."""
        found = []
        for table, job, choice in product(self._settings.custom.values(), JOBS, choices):
            for lang in table.languages:
                with suppress(HaanjiError):
                    found += self._providers.chain(job, lang, choice)
        return [provider for provider in dict.fromkeys(found) if provider.custom]

    def _check_settings(self) -> None:
        for job in JOBS:
            for lang in getattr(self._settings, job):
                self._providers.check(job, lang)

    async def _warm(
        self, job: Job, choices: list[SpeechChoice], start: Callable[[str], Awaitable[object]]
    ) -> None:
        """Start each local model that a chain has. Only one that leads the settings' own chain must work."""
        leads: dict[str, bool] = {}
        for choice in choices:
            for lang in {"en", *choice.speakers.get("local", ())} - {ANY_LANGUAGE}:
                with suppress(HaanjiError):
                    for place, provider in enumerate(self._providers.chain(job, lang, choice)):
                        if provider.name == LOCAL:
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
        def load() -> "Services":  # Pipecat takes a second to import.
            from haanji.pipeline.speech import call, services  # noqa: F401

            return services.Services(self._settings, self._models, self._providers.presets)

        services = await asyncio.to_thread(load)
        limit_bytes = self._settings.cache_mb * 2**20
        if self._disk_cache:
            await asyncio.to_thread(self._disk_cache.load)
        phrases = PhraseCache(
            services.synthesize, limit_bytes, self._settings.background_renders, self._disk_cache
        )
        self._running = services, phrases
