"""One call's speech: its STT stage, and its phrases in the order that they are needed."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from haanji.pipeline.dialogue.contract import Say
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.failover import ProviderError, describe
from haanji.pipeline.speech.chains import Chains
from haanji.pipeline.speech.contract import AudioSink
from haanji.pipeline.speech.limits import Limits
from haanji.pipeline.speech.phrases import Phrase, PhraseCache, Render
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.sentence import Sentence
from haanji.pipeline.speech.services import Services
from haanji.pipeline.speech.stt import SttProcessor
from haanji.pipeline.tasks import BackgroundTasks

logger = logging.getLogger(__name__)

_MOST_PREPARED = 256
_RETRY_PAUSE_S = 0.3
_RINGING_LETTERS = 120  # About eight seconds of speech, in which a vendor renders all the rest.


@dataclass(frozen=True, slots=True)
class _Request:
    phrase: Say
    sink: AudioSink
    on_failure: Callable[[str], None]
    sentence: Sentence | None


class SpeechForCall:
    """Implements `CallSpeech`."""

    def __init__(
        self,
        stt: SttProcessor,
        voices: Chains,
        lang: str,
        phrases: PhraseCache,
        services: Services,
        limits: Limits,
    ) -> None:
        self.stt = stt
        self._voices = voices
        self._phrases = phrases
        self._services = services
        self._limits = limits
        self._to_prepare: list[Say] = []
        self._to_speak: deque[_Request] = deque()
        self._preparing: asyncio.Task[None] | None = None
        self._speaking: asyncio.Task[None] | None = None
        self._tasks = BackgroundTasks()
        self._sentence: Sentence | None = None
        self._after_answer: list[Say] | None = None if voices.order(lang)[0].is_local else []
        """The phrases held back while the phone rings, since most calls that are not answered need none."""
        self._closed = False
        self._warm: set[Provider] = set()
        self._holds = ExitStack()
        self._keep_warm(voices.order(lang)[0])

    def prepare(self, phrases: Sequence[Say]) -> None:
        self._phrases.vital.update(phrase.spoken for phrase in phrases if phrase.vital)
        if self._after_answer is not None:
            starts = accumulate((len(phrase.spoken) for phrase in phrases), initial=0)
            self._after_answer = list(phrases)
            phrases = [
                one for one, at in zip(phrases, starts, strict=False) if at < _RINGING_LETTERS or one.vital
            ]
        wanted = [phrase for phrase in phrases if _has_words(phrase) and not self._cached(phrase)]
        self._to_prepare = list(dict.fromkeys([*wanted, *self._to_prepare]))[:_MOST_PREPARED]
        if wanted and not self._closed and (self._preparing is None or self._preparing.done()):
            self._preparing = self._tasks.start(self._prepare_all())

    def speak(self, phrase: Say, sink: AudioSink, on_failure: Callable[[str], None]) -> None:
        self.stt.expect(phrase.lang)
        if self._sentence and not self._sentence.complete:
            self._sentence.add(phrase, sink)
        elif not phrase.continues and (cached := self._cached(phrase)):
            cached.play(sink)
        elif self._closed or not _has_words(phrase):
            sink.finish()
        else:
            self._sentence = None
            if phrase.continues:
                self._sentence = Sentence(phrase, sink, by_clause=not self._streams_text(phrase.lang))
            self._to_speak.append(_Request(phrase, sink, on_failure, self._sentence))
            if self._speaking is None or self._speaking.done():
                self._speaking = self._tasks.start(self._speak_all(self._to_speak))
        if (held := self._after_answer) is not None:
            self._after_answer = None
            self.prepare(held)

    def hush(self) -> None:
        self._to_speak.clear()
        if self._sentence:
            self._sentence.end()
        if self._speaking:
            self._speaking.cancel()
        self._speaking, self._to_speak = None, deque()

    async def close(self) -> None:
        self._closed = True
        self.hush()
        self._holds.close()
        await self._tasks.cancel()
        await self.stt.close()

    def _cached(self, phrase: Say) -> Phrase | None:
        """A voice that has failed still serves what it rendered before, such as the apology."""
        with suppress(HaanjiError):
            for voice in self._voices.used(phrase.lang):
                if cached := self._phrases.cached(voice, phrase.spoken):
                    return cached
        return None

    def _streams_text(self, lang: str) -> bool:
        with suppress(HaanjiError):  # Speaking it will report that.
            return self._voices.order(lang)[0].streams_text
        return False

    def _keep_warm(self, voice: Provider) -> None:
        if voice not in self._warm:
            self._warm.add(voice)
            self._holds.enter_context(self._services.warm(voice))

    async def _prepare_all(self) -> None:
        while self._to_prepare:
            try:
                await self._prepare(self._to_prepare.pop(0))
            except (HaanjiError, ProviderError) as error:
                logger.warning("A phrase could not be rendered ahead of time: %s", error)

    async def _prepare(self, phrase: Say) -> None:
        """Nobody waits yet, so the call's voice gets a second chance before it is replaced."""
        if self._cached(phrase):
            return
        chain = self._voices.order(phrase.lang)
        with suppress(ProviderError):
            await self._phrases.prepare(chain[0], phrase.spoken)
            return
        await asyncio.sleep(_RETRY_PAUSE_S)
        await self._voices.ask(chain, lambda voice, _: self._phrases.prepare(voice, phrase.spoken), None)

    async def _speak_all(self, queue: deque[_Request]) -> None:
        while queue:
            request = queue.popleft()
            try:
                await self._speak(request.phrase, request.sentence, request.sink)
            except (HaanjiError, ProviderError, TimeoutError) as error:
                self._voices.give_up()
                request.on_failure(f"voice: {describe(error)}")
            request.sink.finish()

    async def _speak(self, phrase: Say, sentence: Sentence | None, sink: AudioSink) -> None:
        if sentence and (sentence.complete or not self._streams_text(phrase.lang)):
            phrase, sentence = replace(phrase, spoken=await sentence.whole()), None
        if not sentence and (cached := self._cached(phrase)):
            cached.play(sink)
            return
        chain = self._voices.order(phrase.lang)
        start = partial(self._start, phrase, sentence)
        deadline_s, patience_s = self._limits.deadline_s, self._limits.patience_s
        async with self._limits.patience():
            voice, render = await self._voices.ask(chain, start, deadline_s)
        self._keep_warm(voice)
        try:
            await render.stream(sink, patience_s, with_words=True)
        except ProviderError as error:
            # It broke off in mid-phrase. Another voice's words fall elsewhere, so it starts again.
            chain = [other for other in chain if other != voice] or chain
            async with self._limits.patience(waited_s=deadline_s / 2):
                successor, render = await self._voices.ask(chain, start, deadline_s / 2)
            self._voices.fail_over(voice, successor, str(error))
            await render.stream(sink, patience_s, with_words=False)

    async def _start(
        self, phrase: Say, sentence: Sentence | None, voice: Provider, afresh: bool
    ) -> tuple[Provider, Render]:
        if sentence:
            render = self._phrases.stream(voice, sentence, afresh=afresh)
        else:
            render = self._phrases.render(voice, phrase.spoken, keep=phrase.recurs, afresh=afresh)
        with render.awaiting():
            await render.started()
        return voice, render


def _has_words(phrase: Say) -> bool:
    """Vendors refuse a text with nothing to say, which must not count as their failure."""
    return any(character.isalnum() for character in phrase.spoken)
