"""What a channel tells its listener. Times are milliseconds on the call's own sample clock."""

from collections.abc import Callable
from dataclasses import dataclass

from haanji.media.samples import Samples
from haanji.media.utterance import Utterance


@dataclass(frozen=True, slots=True)
class SpeechStarted:
    """The caller made a speech-like sound. The first `SpeechAudio` after this holds the pre-roll."""

    at_ms: int


@dataclass(frozen=True, slots=True)
class SpeechAudio:
    """About 60 ms of the caller's speech, or the start of a pause. Longer silence is never delivered."""

    at_ms: int
    samples: Samples
    levels_db: tuple[float, ...] = ()
    """The level of each frame that had a sound in it."""


@dataclass(frozen=True, slots=True)
class SpeechPaused:
    """The first short pause. `at_ms` is the last sound; the audio up to now has been delivered."""

    at_ms: int


@dataclass(frozen=True, slots=True)
class SpeechResumed:
    """The caller went on after `SpeechPaused`, within the same utterance."""

    at_ms: int


@dataclass(frozen=True, slots=True)
class SpeechEnded:
    """The pause lasted: no more audio comes until the next `SpeechStarted`. `at_ms` is the last sound."""

    at_ms: int


@dataclass(frozen=True, slots=True)
class Tone:
    """A steady tone ended: a key press when `digit` is set, else a beep."""

    at_ms: int
    duration_ms: int
    hz: float
    digit: str | None = None


@dataclass(frozen=True, slots=True)
class Wake:
    """The deadline in `Channel.wake_at_ms` has come."""

    at_ms: int


@dataclass(frozen=True, slots=True)
class UtteranceStarted:
    """The first sample of one of the agent's utterances was sent."""

    at_ms: int
    utterance: Utterance


@dataclass(frozen=True, slots=True)
class UtteranceHeard:
    """The caller has heard all of an utterance. One that was stopped never gets this."""

    at_ms: int
    utterance: Utterance


SpeechEvent = SpeechStarted | SpeechAudio | SpeechPaused | SpeechResumed | SpeechEnded
ChannelEvent = SpeechEvent | Tone | Wake | UtteranceStarted | UtteranceHeard
Listener = Callable[[ChannelEvent], None]
