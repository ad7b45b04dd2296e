"""A call's session with one STT provider. Each keeps its place in the audio, so a new one replays it all."""

import re
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from typing import Protocol

from haanji.media.samples import RATE
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.cues import join_pieces
from haanji.pipeline.speech.providers import LOCAL, Provider

_SETTLE_BYTES = 2 * 4 * RATE
# Recognisers describe sounds in brackets, as in "[BLANK_AUDIO]". Digits there are speech: "(080) 4000".
_SOUND_TAG = re.compile(r"\[[^\[\]\d]*\]|\([^()\d]*\)|<[^<>\d]*>|\*[^*\d\s][^*\d]*\*|[♪♫]")


@dataclass(eq=False, slots=True)
class CallerUtterance:
    expectation: Expectation
    lang: str
    number: int = 0
    audio: bytearray = field(default_factory=bytearray)


@dataclass(frozen=True, slots=True)
class Transcription:
    text: str = ""
    lang: str | None = None
    confidence: float | None = None

    @classmethod
    def of(cls, transcript: str, lang: str | None = None, confidence: float | None = None) -> "Transcription":
        """What a recogniser wrote, without its descriptions of other sounds."""
        text = " ".join(_SOUND_TAG.sub(" ", transcript).split())
        return cls(text, lang, confidence) if any(map(str.isalnum, text)) else cls()

    def then(self, more: "Transcription") -> "Transcription":
        if not (self.text and more.text):
            return more if more.text else self
        known = [value for value in (self.confidence, more.confidence) if value is not None]
        return Transcription(
            join_pieces(self.text, more.text), more.lang or self.lang, min(known, default=None)
        )


class SttSession(Protocol):
    """Each `end` is an offset in the bytes of the utterance's audio."""

    provider: Provider
    streams: bool
    on_change: Callable[[], None] | None
    """It is called when `partial` may have changed."""

    @property
    def alive(self) -> bool: ...

    @property
    def silent(self) -> bool:
        """It is connected, but has no word to show for a commit. Many services treat a noise so."""

    def partial(self, utterance: CallerUtterance) -> Transcription:
        """The latest words, without asking for any."""

    async def follow(self, utterance: CallerUtterance, end: int) -> None:
        """Takes in the audio so far, if that helps. It never waits for a connection."""

    async def peek(self, utterance: CallerUtterance, end: int) -> Transcription:
        """A guess at the words so far, which changes no later answer."""

    async def commit(self, utterance: CallerUtterance, end: int) -> Transcription: ...

    def close(self) -> None: ...


class BatchStt:
    """For providers that take whole recordings. Earlier words are heard again, for context, up to a point."""

    alive, streams, silent = True, False, False
    on_change: Callable[[], None] | None = None

    def __init__(
        self,
        provider: Provider,
        transcribe: Callable[[bytes, Expectation], Awaitable[Transcription]],
        warm: AbstractContextManager[None],
    ) -> None:
        self._held = ExitStack()
        self._held.enter_context(warm)
        self.provider = provider
        self._transcribe = transcribe
        self._cheap = provider.name == LOCAL
        self._utterance: CallerUtterance | None = None
        self._settled = self._latest = 0, Transcription()

    def partial(self, utterance: CallerUtterance) -> Transcription:
        return self._latest[1] if utterance is self._utterance else Transcription()

    async def follow(self, utterance: CallerUtterance, end: int) -> None:
        if utterance is not self._utterance:
            self._utterance = utterance
            self._settled = self._latest = 0, Transcription()

    async def peek(self, utterance: CallerUtterance, end: int) -> Transcription:
        await self.follow(utterance, end)
        return await self._hear(utterance, end) if self._cheap else self._latest[1]

    async def commit(self, utterance: CallerUtterance, end: int) -> Transcription:
        await self.follow(utterance, end)
        self._latest = end, await self._hear(utterance, end)
        one_by_one = self._cheap and utterance.expectation.kind == "digits"
        if one_by_one or end - self._settled[0] > _SETTLE_BYTES:
            self._settled = self._latest
        return self._latest[1]

    def close(self) -> None:
        self._utterance = self.on_change = None
        self._held.close()

    async def _hear(self, utterance: CallerUtterance, end: int) -> Transcription:
        if end == self._latest[0]:
            return self._latest[1]
        start, words = self._settled
        expectation = utterance.expectation
        if words.text and expectation.kind != "digits":
            expectation = Expectation()  # The rest of a sentence is not a one-word answer.
        return words.then(await self._transcribe(bytes(utterance.audio[start:end]), expectation))
