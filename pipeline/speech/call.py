"""One call's speech: its ears, and its phrases in the order that they are needed."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial

from pipecat.processors.frame_processor import FrameProcessor

from haanji.pipeline.dialogue.contract import Say
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.speech.chains import Chains
from haanji.pipeline.speech.contract import AudioSink
from haanji.pipeline.speech.ears import Ears
from haanji.pipeline.speech.failover import BackgroundTasks, Limits, SpeechError, describe, first_answer
from haanji.pipeline.speech.phrases import Phrase, Phrases, Render
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.services import Services

logger = logging.getLogger(__name__)

_MOST_PREPARED = 256
_RETRY_PAUSE_S = 0.3


class SpeechForCall:
    """Implements `CallSpeech`. Audio goes straight to each sink, so the voice needs no processor."""

    voice: Sequence[FrameProcessor] = ()

    def __init__(
        self, ears: Ears, voices: Chains, lang: str, phrases: Phrases, services: Services, limits: Limits
    ) -> None:
        self._ears = ears
        self._voices = voices
        self._phrases = phrases
        self._services = services
        self._limits = limits
        self._to_prepare: list[Say] = []
        self._to_speak: deque[tuple[Say, AudioSink, Callable[[str], None]]] = deque()
        self._preparing: asyncio.Task[None] | None = None
        self._speaking: asyncio.Task[None] | None = None
        self._tasks = BackgroundTasks()
        self._closed = False
        self._warm: set[Provider] = set()
        self._holds = ExitStack()
        self._keep_warm(voices.order(lang)[0])

    @property
    def ears(self) -> Sequence[FrameProcessor]:
        return (self._ears,)

    def prepare(self, phrases: Sequence[Say]) -> None:
        self._phrases.vital.update(phrase.spoken for phrase in phrases if phrase.vital)
        wanted = [phrase for phrase in phrases if _has_words(phrase) and not self._cached(phrase)]
        self._to_prepare = list(dict.fromkeys([*wanted, *self._to_prepare]))[:_MOST_PREPARED]
        if wanted and not self._closed and (self._preparing is None or self._preparing.done()):
            self._preparing = self._tasks.start(self._prepare_all())

    def speak(self, phrase: Say, sink: AudioSink, on_failure: Callable[[str], None]) -> None:
        self._ears.expect(phrase.lang)
        if cached := self._cached(phrase):
            cached.play(sink)
        elif self._closed or not _has_words(phrase):
            sink.finish()
        else:
            self._to_speak.append((phrase, sink, on_failure))
            if self._speaking is None or self._speaking.done():
                self._speaking = self._tasks.start(self._speak_all(self._to_speak))

    def hush(self) -> None:
        self._to_speak.clear()
        if self._speaking:
            self._speaking.cancel()
        self._speaking, self._to_speak = None, deque()

    async def close(self) -> None:
        self._closed = True
        self._holds.close()
        await self._tasks.cancel()
        await self._ears.close()

    def _cached(self, phrase: Say) -> Phrase | None:
        """A voice that has failed still serves what it rendered before, such as the apology."""
        with suppress(HaanjiError):
            for voice in self._voices.used(phrase.lang):
                if cached := self._phrases.cached(voice, phrase.spoken):
                    return cached
        return None

    def _keep_warm(self, voice: Provider) -> None:
        if voice not in self._warm:
            self._warm.add(voice)
            self._holds.enter_context(self._services.warm(voice))

    async def _prepare_all(self) -> None:
        while self._to_prepare:
            try:
                await self._prepare(self._to_prepare.pop(0))
            except (HaanjiError, SpeechError) as error:
                logger.warning("A phrase could not be rendered ahead of time: %s", error)

    async def _prepare(self, phrase: Say) -> None:
        """Nobody waits yet, so the call's voice gets a second chance before it is replaced."""
        if self._cached(phrase):
            return
        first, *others = self._voices.order(phrase.lang)
        with suppress(SpeechError):
            await self._phrases.prepare(first, phrase.spoken)
            return
        await asyncio.sleep(_RETRY_PAUSE_S)
        errors = []
        for voice in (first, *others):
            try:
                await self._phrases.prepare(voice, phrase.spoken)
            except SpeechError as error:
                errors.append(f"{voice.name}: {error}")
                continue
            if voice != first:
                self._voices.fail_over(first, voice, errors[0])
            return
        raise SpeechError("; ".join(errors))

    async def _speak_all(self, queue: deque[tuple[Say, AudioSink, Callable[[str], None]]]) -> None:
        while queue:
            phrase, sink, on_failure = queue.popleft()
            try:
                await self._speak(phrase, sink)
            except (HaanjiError, SpeechError, TimeoutError) as error:
                self._voices.give_up()
                on_failure(f"voice: {describe(error)}")
                sink.finish()

    async def _speak(self, phrase: Say, sink: AudioSink) -> None:
        if cached := self._cached(phrase):
            cached.play(sink)
            return
        chain = self._voices.order(phrase.lang)
        start = partial(self._start, phrase)
        deadline_s, patience_s = self._limits.deadline_s, self._limits.patience_s
        async with self._limits.patience():
            voice, render = await first_answer(chain, start, deadline_s, self._voices.fail_over)
        self._keep_warm(voice)
        try:
            await render.stream(sink, patience_s, with_words=True)
        except SpeechError as error:
            # It broke off in mid-phrase. Another voice's words fall elsewhere, so it starts again.
            chain = [other for other in chain if other != voice] or chain
            async with self._limits.patience(waited_s=deadline_s / 2):
                successor, render = await first_answer(chain, start, deadline_s / 2, lambda *_: None)
            self._voices.fail_over(voice, successor, str(error))
            await render.stream(sink, patience_s, with_words=False)
        sink.finish()

    async def _start(self, phrase: Say, voice: Provider, afresh: bool) -> tuple[Provider, Render]:
        render = self._phrases.render(voice, phrase.spoken, keep=phrase.recurs, afresh=afresh)
        with render.awaiting():
            await render.started()
        return voice, render


def _has_words(phrase: Say) -> bool:
    """Vendors refuse a text with nothing to say, which must not count as their failure."""
    return any(character.isalnum() for character in phrase.spoken)
