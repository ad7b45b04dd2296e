"""A call's link to one recogniser. It keeps its own place in the utterance, so a new link replays it all."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import Protocol

from pipecat.frames.frames import ErrorFrame, Frame, TranscriptionFrame

from haanji.media.samples import RATE
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.speech.failover import SpeechError

_SETTLE_BYTES = 2 * 4 * RATE


@dataclass(eq=False, slots=True)
class Utterance:
    expectation: Expectation
    lang: str
    audio: bytearray = field(default_factory=bytearray)


@dataclass(frozen=True, slots=True)
class Words:
    text: str = ""
    lang: str | None = None
    confidence: float | None = None

    def then(self, more: "Words") -> "Words":
        if not (self.text and more.text):
            return more if more.text else self
        known = [value for value in (self.confidence, more.confidence) if value is not None]
        return Words(f"{self.text} {more.text}", more.lang or self.lang, min(known, default=None))


class Listener(Protocol):
    """Offsets are bytes of the utterance's audio."""

    @property
    def alive(self) -> bool: ...

    async def follow(self, utterance: Utterance, end: int) -> None:
        """Take in the audio so far, if that helps. Never waits for a connection."""

    async def peek(self, utterance: Utterance, end: int) -> Words:
        """A guess at the words so far, which changes no later answer."""

    async def words(self, utterance: Utterance, end: int) -> Words: ...

    def close(self) -> None: ...


class BatchListener:
    """For services that take a whole recording. Earlier words are heard again, for context, up to a point."""

    alive = True

    def __init__(self, run: Callable[[bytes, Expectation], AsyncIterator[Frame]], *, local: bool) -> None:
        self._run = run
        self._local = local
        self._utterance: Utterance | None = None
        self._settled = self._latest = 0, Words()

    async def follow(self, utterance: Utterance, end: int) -> None:
        if utterance is not self._utterance:
            self._utterance = utterance
            self._settled = self._latest = 0, Words()

    async def peek(self, utterance: Utterance, end: int) -> Words:
        await self.follow(utterance, end)
        return await self._hear(utterance, end) if self._local else self._latest[1]

    async def words(self, utterance: Utterance, end: int) -> Words:
        await self.follow(utterance, end)
        self._latest = end, await self._hear(utterance, end)
        one_by_one = self._local and utterance.expectation.kind == "digits"
        if one_by_one or end - self._settled[0] > _SETTLE_BYTES:
            self._settled = self._latest
        return self._latest[1]

    def close(self) -> None:
        self._utterance = None

    async def _hear(self, utterance: Utterance, end: int) -> Words:
        if end == self._latest[0]:
            return self._latest[1]
        start, words = self._settled
        expectation = utterance.expectation
        if words.text and expectation.kind != "digits":
            expectation = Expectation()  # The rest of a sentence is not a one-word answer.
        async for frame in self._run(bytes(utterance.audio[start:end]), expectation):
            if isinstance(frame, ErrorFrame):
                raise SpeechError(frame.error)
            if isinstance(frame, TranscriptionFrame):
                confidence = frame.result if isinstance(frame.result, float) else None
                words = words.then(Words(frame.text, confidence=confidence))
        return words
