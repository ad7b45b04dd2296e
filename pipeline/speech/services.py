"""From a provider to the Pipecat service that does its work."""

import asyncio
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from pipecat.frames.frames import TTSAudioRawFrame

from haanji.pipeline.speech.listening import BatchListener, Listener
from haanji.pipeline.speech.local.models import LocalModels
from haanji.pipeline.speech.local.services import MoonshineService, PiperService
from haanji.pipeline.speech.phrases import Pcm, Pieces
from haanji.pipeline.speech.providers import Provider

if TYPE_CHECKING:
    from haanji.pipeline.speech.vendors.clients import VendorClients


class Services:
    def __init__(self, models: LocalModels, vendors: "VendorClients | None") -> None:
        self._models = models
        self._optional_vendors = vendors
        self._moonshine = MoonshineService(models)
        self._pipers: dict[str, PiperService] = {}

    @property
    def _vendors(self) -> "VendorClients":
        assert self._optional_vendors, "only configured vendors get into a chain"
        return self._optional_vendors

    def listen(self, provider: Provider) -> Listener:
        if provider.is_local:
            return BatchListener(self._moonshine.run_stt, local=True)
        return self._vendors.listen(provider)

    def warm(self, voice: Provider) -> AbstractContextManager[None]:
        """Keeps a connection ready for as long as it is held."""
        return nullcontext() if voice.is_local else self._vendors.warm(voice)

    def synthesize(self, voice: Provider, text: str, awaited: asyncio.Event, afresh: bool) -> Pieces:
        if voice.is_local:
            return self._piper(voice.speaker, text, awaited)
        return self._vendors.synthesize(voice, text, afresh)

    async def close(self) -> None:
        if self._optional_vendors:
            await self._optional_vendors.close()

    async def _piper(self, speaker: str, text: str, awaited: asyncio.Event) -> Pieces:
        if speaker not in self._pipers:
            self._pipers[speaker] = PiperService(self._models, speaker)
        async for frame in self._pipers[speaker].run_tts(text, "", awaited):
            if isinstance(frame, TTSAudioRawFrame):
                yield Pcm(frame.audio, frame.sample_rate)
