"""The caller's speech that has not yet been answered or dismissed, and its words."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from haanji.media.events import (
    SpeechAudio,
    SpeechEnded,
    SpeechEvent,
    SpeechPaused,
    SpeechResumed,
    SpeechStarted,
)
from haanji.media.samples import SAMPLES_PER_MS, Samples
from haanji.media.segmenter import PAUSE_MS
from haanji.pipeline.turns.decisions import Agenda, Feed, Flush, Listen

WORDS_TIMEOUT_MS = 5000
# Some recognisers decode the whole utterance at every pause, so a long one is split at a pause.
SPLIT_AFTER_MS = 5000
TURN_MODEL_CHUNKS = 67  # 4 s


@dataclass(slots=True, eq=False)
class Stretch:
    """One utterance at the recogniser."""

    start_ms: int
    text: str = ""
    lang: str | None = None
    confidence: float | None = None
    awaited: int | None = None
    """The flush that covers all of it, until that is answered."""


class Hearing:
    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda
        self.stretches: list[Stretch] = []
        self.speaking = False
        self.end_ms = 0
        """The last sound, once the caller has paused."""
        self.sound_ms = 0
        """The last sound of any kind. The VAD takes a moment to call one speech."""
        self.burst_ms = 0
        """The last sound that may have been a word which the VAD missed."""
        self.worded_ms = 0
        """How much of the speech, by `voiced_ms`, the words cover."""
        self.asked_ms = 0
        """How much of it has been asked about."""
        self.recognition_ms = 0
        self._voiced_ms = 0
        self._run_start_ms = 0
        self._open: Stretch | None = None
        self._audio: deque[Samples] = deque(maxlen=TURN_MODEL_CHUNKS)
        self._flushes: dict[int, tuple[Stretch, int, int]] = {}
        self._last_id = 0

    @property
    def start_ms(self) -> int:
        return self.stretches[0].start_ms

    @property
    def voiced_ms(self) -> int:
        return self._voiced_ms + (self._agenda.now_ms - self._run_start_ms if self.speaking else 0)

    @property
    def text(self) -> str:
        return " ".join(stretch.text for stretch in self.stretches if stretch.text)

    @property
    def lang(self) -> str | None:
        return max(self.stretches, key=lambda stretch: len(stretch.text)).lang

    @property
    def confidence(self) -> float | None:
        return min(
            (s.confidence for s in self.stretches if s.text and s.confidence is not None), default=None
        )

    @property
    def waiting(self) -> bool:
        """Whether the recogniser owes an answer."""
        return bool(self._flushes)

    def settled(self) -> bool:
        """Whether the caller has paused and all their words are in, or will never come."""
        if self.speaking:
            return False
        if all(stretch.awaited is None for stretch in self.stretches):
            return True
        return self._agenda.due(self.end_ms + WORDS_TIMEOUT_MS)

    def audio(self, pause_ms: int) -> Samples:
        """The latest speech, and so much of the pause after it."""
        return np.concatenate([*self._audio, np.zeros((pause_ms - PAUSE_MS) * SAMPLES_PER_MS, np.int16)])

    def sound(self, event: SpeechEvent) -> None:
        match event:
            case SpeechAudio(at_ms, samples) if self.speaking:
                if self._open is None:
                    self._begin(max(at_ms, self._run_start_ms))
                self._audio.append(samples)
                self._agenda.add(Feed(samples))
            case SpeechStarted(at_ms) | SpeechResumed(at_ms):
                self.speaking, self._run_start_ms = True, at_ms
                if self._open is None or at_ms - self._open.start_ms > SPLIT_AFTER_MS:
                    self._begin(at_ms)
            case SpeechPaused(at_ms):
                self._paused(at_ms)
            case SpeechEnded(at_ms):
                self._paused(at_ms)
                self._open = None

    def words(self, flush_id: int, text: str, lang: str | None, confidence: float | None) -> None:
        if (flush := self._flushes.pop(flush_id, None)) is None:
            return
        stretch, voiced_ms, asked_at_ms = flush
        stretch.text, stretch.lang, stretch.confidence = text.strip(), lang, confidence
        if stretch.awaited == flush_id:
            stretch.awaited = None
        self.worded_ms = voiced_ms
        self.recognition_ms = self._agenda.now_ms - asked_at_ms

    def ask(self, *, peek: bool = False) -> None:
        """Ask for the words so far."""
        if self._open is None:
            return
        self._last_id += 1
        self.asked_ms = self.voiced_ms
        self._flushes[self._last_id] = (self._open, self.asked_ms, self._agenda.now_ms)
        self._agenda.add(Flush(self._last_id, peek))

    def cut(self) -> None:
        """Stop listening to speech that does not pause, as if it had ended here."""
        self.sound(SpeechEnded(self._agenda.now_ms))

    def clear(self) -> None:
        """Everything so far has been dealt with. Speech that goes on counts as new."""
        self.stretches = []
        self._open = None
        self._flushes.clear()
        self._audio.clear()
        self._voiced_ms = self.worded_ms = self.asked_ms = 0
        self._run_start_ms = self._agenda.now_ms

    def _begin(self, at_ms: int) -> None:
        self._open = Stretch(at_ms)
        self.stretches.append(self._open)
        self._agenda.add(Listen())

    def _paused(self, at_ms: int) -> None:
        if not self.speaking:
            return
        self.speaking, self.end_ms = False, at_ms
        if self._open is not None:
            self._voiced_ms += max(0, at_ms - self._run_start_ms)
            self.ask()
            self._open.awaited = self._last_id
