"""Hosts a Pipecat TTS service, which speaks one phrase at a time."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pipecat.clocks.base_clock import BaseClock
from pipecat.frames.frames import (
    AggregatedTextFrame,
    DataFrame,
    Frame,
    LLMFullResponseEndFrame,
    LLMFullResponseStartFrame,
    TTSAudioRawFrame,
    TTSTextFrame,
    TTSUpdateSettingsFrame,
)
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TTSService
from pipecat.transcriptions.language import Language

from haanji.pipeline.failover import ProviderError, describe
from haanji.pipeline.speech.adapter.host import Hosts, ServiceHost
from haanji.pipeline.speech.phrases import Pcm, Pieces, WordStart
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.sentence import Sentence

_MERGED_BYTES = 2**16  # Chunks that arrive together are handled together.
_NS_PER_MS = 10**6
_PHRASE_NS = 3600 * 10**9
_PIPECAT_IDLE_S = 3
"""Pipecat ends a phrase after this long with no audio, because some vendors never say that they are done."""
_LEAST_S_PER_LETTER = 0.035  # About half of what a voice takes.


@dataclass
class WordTimesFrame(DataFrame):
    starts_s: list[float]


class DirectOutput(TTSService):
    """A mixin for presets, which passes a vendor's audio and word times on as they come.

    Pipecat would queue each chunk behind a timer, and match each word against the text. That takes a
    four-second phrase from 3 ms of CPU to 9 ms.
    """

    _sounding: str | None = None

    async def append_to_audio_context(self, context_id: str | None, frame: Any) -> None:
        if isinstance(frame, TTSAudioRawFrame):
            await self.push_frame(frame)
            if context_id == self._sounding:
                return
            # Pipecat reports a context with no audio in it as an error.
            self._sounding, frame = context_id, TTSAudioRawFrame(b"", frame.sample_rate, 1)
        await super().append_to_audio_context(context_id, frame)

    async def add_word_timestamps(self, word_times: list[tuple[str, float]], *_: Any, **__: Any) -> None:
        await self.push_frame(WordTimesFrame([start_s for _, start_s in word_times]))


class _PhraseClock(BaseClock):
    """Stands still during a phrase, so that a word's timestamp gives its offset exactly."""

    now_ns = 0

    def get_time(self) -> int:
        return self.now_ns

    def start(self) -> None:
        """It moves only between phrases."""


class Tts(ServiceHost[TTSService]):
    """A phrase goes in as one model response, whose end frame comes out after all of its audio."""

    def __init__(
        self, hosts: Hosts, provider: Provider, make: Callable[[], Awaitable[TTSService]], deadline_s: float
    ) -> None:
        self._clock = _PhraseClock()
        super().__init__(hosts, provider, make, self._clock)
        self._deadline_s = deadline_s
        self._language: Language | None = None
        self._says_when_done = provider.custom is None
        self._pieces: deque[Pcm | WordStart | None] = deque()
        self._last_word_ms = -1
        self._audio_s = 0.0

    async def say(self, text: str | Sentence) -> Pieces:
        """The first sound may take the whole deadline. A gap after it leaves half for another voice."""
        self._clock.now_ns += _PHRASE_NS
        self._pieces.clear()
        self._last_word_ms, self._audio_s = -1, 0
        now = asyncio.get_running_loop().time
        writing = asyncio.create_task(self._write(text))
        try:
            while True:
                asked_at = now()
                if not self._pieces:
                    await self._more(text)
                if (piece := self._pieces.popleft()) is None:
                    break
                yield piece
            await writing
        except BaseException as error:
            self.close(describe(error))
            raise
        finally:
            writing.cancel()
        if self._says_when_done or now() - asked_at < _PIPECAT_IDLE_S / 2:
            self._says_when_done = True
        elif not self.provider.is_local and self._audio_s < _LEAST_S_PER_LETTER * len(str(text)):
            raise ProviderError("the voice broke off")

    async def switch(self, language: Language) -> None:
        """Changes the language of the phrases that follow."""
        if language != self._language:
            self._language = language
            await self.send(TTSUpdateSettingsFrame(delta=TTSSettings(language=language)))

    def on_frame(self, frame: Frame) -> None:
        if isinstance(frame, TTSAudioRawFrame):
            if frame.num_channels != 1:
                self.close("the voice's audio is not mono")
                return
            self._audio_s += frame.num_frames / frame.sample_rate
            if self._pieces and isinstance(last := self._pieces[-1], Pcm) and len(last.data) < _MERGED_BYTES:
                self._pieces[-1] = Pcm(last.data + frame.audio, last.rate)
            elif frame.audio:
                self._pieces.append(Pcm(frame.audio, frame.sample_rate))
        elif isinstance(frame, WordTimesFrame):
            self._pieces += [WordStart(round(1000 * start_s)) for start_s in frame.starts_s]
        elif isinstance(frame, TTSTextFrame) and frame.pts is not None:
            # Pipecat gives the words that a vendor left untimed the last time that it saw.
            if (offset_ms := (frame.pts - self._clock.now_ns) // _NS_PER_MS) > self._last_word_ms:
                self._last_word_ms = offset_ms
                self._pieces.append(WordStart(offset_ms))
        elif isinstance(frame, LLMFullResponseEndFrame):
            self._pieces.append(None)

    async def _more(self, text: str | Sentence) -> None:
        limit_s: float | None = self._deadline_s
        if self.provider.is_local:
            limit_s = None
        elif self._audio_s:
            limit_s = self._deadline_s / 2 + (0 if self._says_when_done else _PIPECAT_IDLE_S)
        while not self._pieces:
            unfinished = isinstance(text, Sentence) and not text.complete
            try:
                async with asyncio.timeout(limit_s):
                    await self.until(lambda: self._pieces)
            except TimeoutError:
                if not unfinished:  # Otherwise the voice was waiting for the model.
                    raise

    async def _write(self, text: str | Sentence) -> None:
        try:
            await self.send(LLMFullResponseStartFrame())
            if isinstance(text, str):
                await self.send(AggregatedTextFrame(text, "sentence"))
            else:
                async for piece in text:
                    await self.send(AggregatedTextFrame(f"{piece} ", "sentence"))
            await self.send(LLMFullResponseEndFrame())
        except Exception as error:
            self.close(describe(error))
