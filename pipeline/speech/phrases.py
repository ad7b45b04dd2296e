"""Rendered phrases, shared by all calls: each is rendered once, however many ask while it is under way."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from haanji.media.resample import Resampler
from haanji.media.samples import RATE, Samples
from haanji.pipeline.failover import ProviderError, describe
from haanji.pipeline.speech.disk_cache import DiskPhraseCache
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.sentence import Sentence
from haanji.pipeline.speech.silence import SilenceTrimmer
from haanji.pipeline.tasks import BackgroundTasks

if TYPE_CHECKING:
    from haanji.pipeline.speech.contract import AudioSink

_LONGEST_SAMPLES = 300 * RATE
_ENTRY_BYTES = 1024  # An allowance for the text and the bookkeeping.


@dataclass(frozen=True, slots=True)
class Pcm:
    data: bytes
    rate: int


@dataclass(frozen=True, slots=True)
class WordStart:
    offset_ms: int


Pieces = AsyncGenerator[Pcm | WordStart, None]
Synthesize = Callable[[Provider, str | Sentence, asyncio.Event, bool], Pieces]
"""Takes a voice, a text, an event that is set while a caller waits, and whether to use a new connection."""


@dataclass(frozen=True, slots=True)
class Phrase:
    samples: Samples
    word_starts_ms: tuple[int, ...]

    def play(self, sink: "AudioSink") -> None:
        sink.append(self.samples)
        for offset_ms in self.word_starts_ms:
            sink.mark_word(offset_ms)
        sink.finish()


class Render:
    """A phrase that is being rendered. Any number of listeners may follow it, from its start."""

    def __init__(self) -> None:
        self.chunks: list[Samples] = []
        self.word_starts_ms: list[int] = []
        self.awaited = asyncio.Event()
        self.keep = False
        self._waiters = 0
        self._done = False
        self._error: str | None = None
        self._changed = asyncio.Event()

    @contextmanager
    def awaiting(self) -> Iterator[None]:
        """Makes it urgent. One that was hushed goes back to the background."""
        self._waiters += 1
        self.awaited.set()
        try:
            yield
        finally:
            self._waiters -= 1
            if not self._waiters:
                self.awaited.clear()

    async def started(self) -> None:
        while not self.chunks and not self._done:
            await self._changed.wait()
        self._check()

    async def finished(self) -> None:
        while not self._done:
            await self._changed.wait()
        self._check()

    async def stream(self, sink: "AudioSink", patience_s: float | None, *, with_words: bool) -> None:
        """Raises TimeoutError if nothing more comes for `patience_s`."""
        chunks = words = 0
        with self.awaiting():
            while True:
                for samples in self.chunks[chunks:]:
                    sink.append(samples)
                for offset_ms in self.word_starts_ms[words:] if with_words else ():
                    sink.mark_word(offset_ms)
                chunks, words = len(self.chunks), len(self.word_starts_ms)
                if self._done:
                    return self._check()
                async with asyncio.timeout(patience_s):
                    await self._changed.wait()

    def phrase(self) -> Phrase:
        samples = np.concatenate([np.zeros(0, np.int16), *self.chunks])
        samples.flags.writeable = False
        return Phrase(samples, tuple(self.word_starts_ms))

    async def fill(self, pieces: Pieces) -> None:
        trimmer, resampler, length = SilenceTrimmer(), None, 0
        words: list[int] = []  # Held until it is known how much silence was trimmed.
        async with aclosing(pieces):
            async for piece in pieces:
                if isinstance(piece, WordStart):
                    words.append(piece.offset_ms)
                else:
                    resampler = resampler or Resampler(piece.rate)
                    samples = resampler.feed(piece.data)
                    if (length := length + len(samples)) > _LONGEST_SAMPLES:
                        raise ProviderError("the phrase is over five minutes long")
                    if len(samples := trimmer.feed(samples)):
                        self.chunks.append(samples)
                if trimmer.audible:
                    self.word_starts_ms += [max(offset_ms - trimmer.lead_ms, 0) for offset_ms in words]
                    words.clear()
                    self._notify()
        if resampler and len(samples := trimmer.feed(resampler.flush())):
            self.chunks.append(samples)
        if not self.chunks:
            raise ProviderError("the voice gave no sound")

    def end(self, error: str | None) -> None:
        self._done, self._error = True, error
        self._notify()

    def _notify(self) -> None:
        self._changed.set()
        self._changed.clear()

    def _check(self) -> None:
        if self._error:
            raise ProviderError(self._error)


class PhraseCache:
    """Drops the least recently used first. Renders belong to the engine, so they outlive a hang-up."""

    def __init__(
        self,
        synthesize: Synthesize,
        limit_bytes: int,
        background_renders: int,
        disk_cache: DiskPhraseCache | None,
    ) -> None:
        self._synthesize = synthesize
        self._disk_cache = disk_cache
        self._limit_bytes = limit_bytes
        self._background_renders = background_renders
        self._cache: OrderedDict[tuple[Provider, str], Phrase] = OrderedDict()
        self._renders: dict[tuple[Provider, str], Render] = {}
        self._slots: dict[str, asyncio.Semaphore] = {}
        self._tasks = BackgroundTasks()
        self.size_bytes = 0
        self.vital: set[str] = set()
        """The texts whose audio also is kept on disk."""
        self.preparing: Counter[str] = Counter()
        """By provider, the calls that have a phrase waiting to be rendered ahead of time."""

    def cached(self, voice: Provider, text: str) -> Phrase | None:
        if phrase := self._cache.get((voice, text)):
            self._cache.move_to_end((voice, text))
        elif (
            self._disk_cache
            and text in self.vital
            and (samples := self._disk_cache.get(voice, text)) is not None
        ):
            return Phrase(samples, ())
        return phrase

    def render(self, voice: Provider, text: str, *, keep: bool, afresh: bool = False) -> Render:
        """Join the render that is under way, unless `afresh`, or start one."""
        if afresh or not (render := self._renders.get((voice, text))):
            render = self._renders[voice, text] = Render()
            self._tasks.start(self._run(render, voice, text, afresh))
        render.keep |= keep
        return render

    def stream(self, voice: Provider, sentence: Sentence, *, afresh: bool) -> Render:
        """Renders a sentence while it is written. It is neither shared nor kept."""
        render = Render()
        self._tasks.start(self._run(render, voice, sentence, afresh))
        return render

    async def prepare(self, voice: Provider, text: str) -> None:
        self.preparing[voice.name] += 1
        try:
            await self._prepare(voice, text)
        finally:
            self.preparing[voice.name] -= 1

    async def _prepare(self, voice: Provider, text: str) -> None:
        """Calls take turns at a few slots, which leaves the rest of a vendor's limit to waiting callers."""
        # A model in this process has no queue of low priority, so a caller waits behind one phrase at most.
        slots = 1 if voice.custom and voice.is_local else self._background_renders
        async with self._slots.setdefault(voice.name, asyncio.Semaphore(slots)):
            if self.cached(voice, text):
                return
            if not (joined := self._renders.get((voice, text))):
                await self.render(voice, text, keep=True).finished()
                return
        joined.keep = True
        await joined.finished()

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _run(self, render: Render, voice: Provider, text: str | Sentence, afresh: bool) -> None:
        error: str | None = "the engine is closing"
        try:
            await render.fill(self._synthesize(voice, text, render.awaited, afresh))
            error = None
            if render.keep and (voice, str(text)) not in self._cache:
                self._store((voice, str(text)), render.phrase())
        except Exception as failure:
            error = voice.masked(describe(failure))
        finally:
            if self._renders.get((voice, str(text))) is render:
                del self._renders[voice, str(text)]
            render.end(error)

    def _store(self, key: tuple[Provider, str], phrase: Phrase) -> None:
        self._cache[key] = phrase
        if self._disk_cache and key[1] in self.vital:
            asyncio.get_running_loop().run_in_executor(None, self._disk_cache.put, *key, phrase.samples)
        self.size_bytes += phrase.samples.nbytes + _ENTRY_BYTES
        while self.size_bytes > self._limit_bytes:
            self.size_bytes -= self._cache.popitem(last=False)[1].samples.nbytes + _ENTRY_BYTES
