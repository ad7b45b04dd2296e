"""What a voice session and its speech providers say to each other.

For each utterance the session sends the STT stage one `UtteranceFrame`, then 8 kHz `InputAudioRawFrame`s,
with a `FlushFrame` whenever it wants the words.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from pipecat.frames.frames import SystemFrame
from pipecat.processors.frame_processor import FrameProcessor

from haanji.media.samples import Samples
from haanji.pipeline.dialogue.contract import Say
from haanji.pipeline.expectation import Expectation


@dataclass
class UtteranceFrame(SystemFrame):
    """The caller starts an utterance."""

    expectation: Expectation
    lang: str
    utterance: int = 0
    """The number that its `PartialFrame`s carry."""


@dataclass
class FlushFrame(SystemFrame):
    """Asks for the words of the utterance so far. More audio may follow."""

    flush_id: int
    peek: bool = False
    """Only looks at the words so far. Any other flush is a commit, which cuts a stream's audio here."""
    paused: bool = False
    """This peek comes in a pause, so a recogniser that takes whole recordings runs now."""


@dataclass
class HeardFrame(SystemFrame):
    """The one answer to a flush: all the words since the utterance began, or "" for a noise."""

    flush_id: int
    text: str
    lang: str | None = None
    confidence: float | None = None
    final: bool = True
    """A commit of the same audio would give the same words."""


@dataclass
class PartialFrame(SystemFrame):
    """A stream's words have changed. It holds all the words of the utterance so far, and answers no flush."""

    utterance: int
    text: str
    lang: str | None = None
    confidence: float | None = None


@dataclass
class SttFailedFrame(SystemFrame):
    """Every recogniser has failed, so a flush will get no answer."""

    detail: str


class AudioSink(Protocol):
    """Where a phrase's audio goes; `haanji.media.playout.Utterance` is one."""

    text: str
    """What the transcript will say was spoken."""

    def append(self, samples: Samples) -> None: ...

    def mark_word(self, offset_ms: int) -> None:
        """The phrase's next word starts this far into its audio. Voices without word times skip it."""

    def finish(self) -> None: ...


class CallVoice(Protocol):
    """Turns one call's phrases into audio."""

    def prepare(self, phrases: Sequence[Say]) -> None:
        """Render these in the background, in order, behind any phrase that someone is waiting for."""

    def speak(self, phrase: Say, sink: AudioSink, on_failure: Callable[[str], None]) -> None:
        """Fill and finish `sink`: before returning if the phrase is cached, else as audio arrives."""

    def hush(self) -> None:
        """Abandon every phrase still being synthesized for a sink."""


class CallSpeech(CallVoice, Protocol):
    """One call's recognition and voice. Connections open when the pipeline starts."""

    @property
    def stt(self) -> FrameProcessor: ...

    async def close(self) -> None:
        """The call is over: drop its background work and connections, even if its pipeline never ran."""
