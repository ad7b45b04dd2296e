"""Leads from a provider to what does its work: a local model, or a Pipecat service in the adapter."""

import asyncio
import logging
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager, aclosing, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import soundfile
from pipecat.transcriptions.language import Language

from haanji.media.samples import RATE
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.failover import ProviderError, describe
from haanji.pipeline.speech.adapter.factory import ServiceFactory
from haanji.pipeline.speech.adapter.host import Hosts
from haanji.pipeline.speech.adapter.pool import ConnectionPool, ModelPool
from haanji.pipeline.speech.adapter.stt import SegmentedStt, StreamingStt
from haanji.pipeline.speech.adapter.tts import Tts
from haanji.pipeline.speech.local.models import LocalModels, clauses
from haanji.pipeline.speech.phrases import Pcm, Pieces
from haanji.pipeline.speech.providers import LOCAL, Provider
from haanji.pipeline.speech.recognition import BatchStt, CallerUtterance, SttSession, Transcription
from haanji.pipeline.speech.sentence import Sentence
from haanji.pipeline.speech.settings import SpeechSettings

logger = logging.getLogger(__name__)

_PROBE_S, _LOCAL_PROBE_S = 10, 120
_PROBE_CLIP = Path(__file__).with_name("hello.wav")  # Piper's en_US-kristin-medium, which is public domain.
_ENGLISH = re.compile(r"([A-Za-z][ -~]*)")


def _parts(voice: Provider, text: str) -> list[str]:
    """A model on this machine renders nothing until it has rendered everything, so it gets clauses."""
    parts = clauses(text) if voice.is_local else [text]
    if voice.says_english_apart:
        parts = [run.strip() for part in parts for run in _ENGLISH.split(part) if any(map(str.isalnum, run))]
    return parts


class Services:
    def __init__(self, settings: SpeechSettings, models: LocalModels, presets: Iterable[str]) -> None:
        """This blocks while it imports the providers' code."""
        self._deadline_s = settings.deadline_s
        self._copies = settings.local_processes
        self._models = models
        self._factory = ServiceFactory(settings, presets)
        self._hosts = Hosts()
        self._pools: dict[Provider, ConnectionPool[Any] | ModelPool[Any]] = {}

    def stt_session(self, provider: Provider) -> SttSession:
        if provider.name == LOCAL:
            return BatchStt(provider, self._moonshine, nullcontext())
        if self._factory.is_segmented(provider):
            return BatchStt(provider, partial(self._transcribe, provider), self.warm(provider))
        return StreamingStt(self._hosts, provider, partial(self._factory.make, provider), self._deadline_s)

    def warm(self, provider: Provider) -> AbstractContextManager[None]:
        """Keeps a pooled service ready for as long as the result is held."""
        return self._pool(provider).warm() if self._is_pooled(provider) else nullcontext()

    async def load(self, providers: Iterable[Provider]) -> None:
        """Builds each of the user's own services, so that bad arguments show and local models are loaded."""
        for provider in providers:
            try:
                if provider.is_local and self._is_pooled(provider):
                    async with self._pool(provider).borrow(afresh=False) as host:
                        await host.service()
                else:
                    await self._factory.make(provider)
            except Exception as error:
                message = f"speech.{provider.name} cannot start: {provider.masked(describe(error))}"
                if provider.is_local or isinstance(error, HaanjiError | TypeError):
                    raise HaanjiError(message) from error
                logger.warning(message)  # It may be an outage, which failover deals with.

    async def synthesize(
        self, voice: Provider, text: str | Sentence, awaited: asyncio.Event, afresh: bool
    ) -> Pieces:
        if isinstance(text, Sentence) and not voice.streams_text:
            text = await text.whole()
        if voice.name == LOCAL:
            async for pcm in self._models.render(voice.speaker, str(text), awaited):
                yield Pcm(pcm, RATE)
            return
        parts = [text] if isinstance(text, Sentence) else _parts(voice, text)
        for part in parts:
            async with self._pool(voice).borrow(afresh) as host, aclosing(host.say(part)) as pieces:
                if voice.says_english_apart:
                    await host.switch(Language.EN if _ENGLISH.match(str(part)) else voice.language)
                async for piece in pieces:
                    if isinstance(piece, Pcm) or len(parts) == 1:  # Word times count from each part.
                        yield piece

    async def probe(self, provider: Provider) -> str:
        """Has a provider hear or say one real word, as a call would. Raises if it cannot."""
        async with asyncio.timeout(_LOCAL_PROBE_S if provider.is_local else _PROBE_S):
            if provider.job == "voice":
                word = "नमस्ते।" if provider.language == "hi" else "Hello."
                pieces = self.synthesize(provider, word, asyncio.Event(), afresh=True)
                if not [piece async for piece in pieces if isinstance(piece, Pcm) and piece.data]:
                    raise ProviderError("it sent no audio")
                return "speaks"
            audio = bytearray(soundfile.read(_PROBE_CLIP, dtype="int16")[0].tobytes())
            session = self.stt_session(provider)
            try:
                words = await session.commit(
                    CallerUtterance(Expectation(), provider.lang, 0, audio), len(audio)
                )
            finally:
                session.close()
            if not words.text:
                raise ProviderError("it was played a greeting and recognised no word")
            return f'heard "{words.text}"'

    async def close(self) -> None:
        for pool in self._pools.values():
            pool.close()
        await self._hosts.close()
        await self._factory.close()

    async def _moonshine(self, pcm: bytes, expectation: Expectation) -> Transcription:
        text, confidence = await self._models.transcribe(pcm, expectation)
        return Transcription.of(text, None, confidence)

    async def _transcribe(self, provider: Provider, pcm: bytes, _: Expectation) -> Transcription:
        async with self._pool(provider).borrow(afresh=False) as host:
            words: Transcription = await host.transcribe(pcm)
            return words

    def _is_pooled(self, provider: Provider) -> bool:
        return provider.name != LOCAL and (provider.job == "voice" or self._factory.is_segmented(provider))

    def _pool(self, provider: Provider) -> ConnectionPool[Any] | ModelPool[Any]:
        if provider not in self._pools:
            arguments = self._hosts, provider, partial(self._factory.make, provider)
            voice = provider.job == "voice"
            start = partial(Tts, *arguments, self._deadline_s) if voice else partial(SegmentedStt, *arguments)
            self._pools[provider] = (
                ModelPool(start, self._copies) if provider.is_local else ConnectionPool(start)
            )
        return self._pools[provider]
