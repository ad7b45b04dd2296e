"""The caller's speech that has not yet been answered or dismissed, and its words.

This decides what goes to the STT service, and when it is committed. A commit makes a streaming service finish
its words with nothing to go on but the audio so far, so it waits for a pause that may end the turn.
"""

from dataclasses import dataclass, field

from haanji.media.events import (
    SpeechAudio,
    SpeechEnded,
    SpeechEvent,
    SpeechPaused,
    SpeechResumed,
    SpeechStarted,
)
from haanji.media.samples import Samples
from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.cues import holds_turn, join_pieces
from haanji.pipeline.turns.caller_level import speech_level_db
from haanji.pipeline.turns.decisions import Agenda, Flush, SendAudio, StartUtterance
from haanji.pipeline.turns.question import Question, language

COMMIT_MS = 300
# Most pauses inside a sentence are shorter than this, so from here on the words are worth having.
LIKELY_END_MS = 160
# The partial result ends in a word such as "but", so the turn will be held open anyway.
HELD_COMMIT_MS = 700
# Speech up to this long may be a whole short answer, which is worth asking about at its first pause.
SHORT_MS = 2000
# Without a partial result, only the length says that it may be one word. The "s" of "stop" is shorter.
ONE_WORD_MS = range(160, 900)
# Some services decode a whole utterance at every commit, so a long one is split at a pause.
SPLIT_AFTER_MS = 5000
LONGEST_UNCOMMITTED_MS = 8000
# A partial result that lacks no more of the speech than this is likely to have the last word.
RECENT_MS = 50
USUAL_LATENCY_MS = 100
WORDS_TIMEOUT_MS = 5000
# A sound in a pause may be the next word, as in "yes, please". The VAD takes a moment to call it speech.
VAD_LAG_MS = 100
LONGEST_POSTPONEMENT_MS = 300


@dataclass(slots=True, eq=False)
class Segment:
    """One utterance at the STT service."""

    start_ms: int
    number: int = 0
    text: str = ""
    lang: str | None = None
    confidence: float | None = None
    levels_db: list[float] = field(default_factory=list)
    """The level of each part that had words. Parts are divided by commits."""
    final: bool = False
    """The words cover all of its speech."""
    awaited: Flush | None = None
    """The flush that covers all of its speech, until that is answered."""
    final_text: str = ""
    audio: list[Samples] | None = field(default_factory=list)
    """Kept while it is short, so that it can be sent again if a commit came too early."""
    cut_early: bool = False


@dataclass(frozen=True, slots=True)
class _Request:
    segment: Segment
    voiced_ms: int
    at_ms: int
    level_db: float | None


class PendingSpeech:
    def __init__(self, agenda: Agenda, question: Question) -> None:
        self._agenda, self._question = agenda, question
        self.expectation = Expectation()
        """What the next utterance answers."""
        self.segments: list[Segment] = []
        self.text = ""
        self.speaking = False
        self.end_ms = 0
        """The last sound, once the caller has paused."""
        self.sound_ms = 0
        """The last sound of any kind, speech or not."""
        self.burst_ms = 0
        """The last sound that may have been a word which the VAD missed."""
        self.worded_ms = 0
        """How much of the speech, by `voiced_ms`, the words cover."""
        self.worded_at_ms = 0
        """When the words last changed."""
        self.asked_ms = 0
        """How much of the speech has been asked about."""
        self.recognition_ms = 0
        self._latency_ms = USUAL_LATENCY_MS
        """How far the service's words run behind the audio, going by its last commit."""
        self._streams = False
        """Whether the service has shown that it takes a commit to get final words."""
        self._voiced_ms = self._run_start_ms = self._committed_ms = 0
        self._open: Segment | None = None
        self._levels_db: list[float] = []
        self._trail: Samples | None = None
        self._trail_sent = False
        self._requests: dict[int, _Request] = {}
        self._last_id = 0

    @property
    def start_ms(self) -> int:
        return self.segments[0].start_ms

    @property
    def voiced_ms(self) -> int:
        return self._voiced_ms + (self._agenda.now_ms - self._run_start_ms if self.speaking else 0)

    @property
    def lang(self) -> str | None:
        return max(self.segments, key=lambda segment: len(segment.text)).lang

    @property
    def confidence(self) -> float | None:
        return min((s.confidence for s in self.segments if s.text and s.confidence is not None), default=None)

    @property
    def worded_levels_db(self) -> list[float]:
        """The levels of its parts that have words, so that a cough cannot lend its level to a faint yes."""
        return [level for segment in self.segments for level in segment.levels_db]

    @property
    def level_db(self) -> float | None:
        """The level of its loudest part, which may be the one whose words are still to come."""
        latest = [speech_level_db(self._levels_db)] if self._levels_db else []
        return max(self.worded_levels_db + latest, default=None)

    @property
    def waiting(self) -> bool:
        """Whether the service owes an answer."""
        return bool(self._requests)

    @property
    def final(self) -> bool:
        """Whether the caller has paused and all their words are in."""
        return not self.speaking and all(segment.final for segment in self.segments)

    @property
    def words_are_recent(self) -> bool:
        """Whether they may reach to the pause. A partial result from well before it lacks the last words."""
        return self.final or self.worded_at_ms - self._latency_ms >= self.end_ms - RECENT_MS

    def settled(self) -> bool:
        """Whether the words are final, or will never come."""
        return self.final or (not self.speaking and self._agenda.due(self.end_ms + WORDS_TIMEOUT_MS))

    def postponed_by_sound(self, at_ms: int) -> int:
        """A time in the pause, put off a little by any sound that the VAD has yet to judge."""
        if self.sound_ms > self.end_ms:
            return max(at_ms, min(self.sound_ms + VAD_LAG_MS, at_ms + LONGEST_POSTPONEMENT_MS))
        return at_ms

    def sound(self, event: SpeechEvent) -> None:
        match event:
            case SpeechAudio(at_ms, samples, levels_db) if self.speaking:
                self._send(self._open or self._begin(max(at_ms, self._run_start_ms)), samples)
                self._levels_db += levels_db
            case SpeechAudio(_, samples):
                self._trail = samples
                if (segment := self._open) and not (segment.final or segment.awaited):
                    self._send(segment, samples)
                    self._trail_sent = True
            case SpeechStarted(at_ms):
                self._close()
                self._go_on(at_ms)
            case SpeechResumed(at_ms):
                self._go_on(at_ms)
            case SpeechPaused(at_ms) | SpeechEnded(at_ms):
                self._pause(at_ms)

    def words(
        self, flush_id: int, text: str, lang: str | None, confidence: float | None, *, final: bool
    ) -> None:
        """Takes the answer to a flush."""
        if (request := self._requests.pop(flush_id, None)) is None:
            return
        segment = request.segment
        if text or final or segment.text != segment.final_text:
            self._write(segment, text, lang, confidence)
        self.worded_ms = max(self.worded_ms, request.voiced_ms)
        self.recognition_ms = self._agenda.now_ms - request.at_ms
        if final:
            self._latency_ms = self.recognition_ms
        if final and segment.text != segment.final_text:
            segment.final_text = segment.text
            if request.level_db is not None and segment.text:
                segment.levels_db.append(request.level_db)
        if segment.awaited is not None and segment.awaited.id == flush_id:
            self._streams |= not final
            segment.awaited, segment.final = None, final

    def partial(self, number: int, text: str, lang: str | None, confidence: float | None) -> None:
        """Takes a streaming service's words so far."""
        self._streams = True
        for segment in self.segments:
            if segment.number == number and not segment.final:
                self._write(segment, text, lang, confidence)
                self.worded_ms = self.voiced_ms

    def decide(self) -> None:
        """In a pause, asks for the final words once it has lasted, or at once for a short answer."""
        segment = self._open
        if segment is None or self.speaking or segment.final or segment.awaited is not None:
            return
        if self.expectation.kind == "digits" and not self._streams:
            self._commit()  # The local recogniser does best on one digit at a time.
        elif segment.audio is not None and not self._streams:
            segment.awaited = self._flush(segment, peek=True)
        elif segment.audio is not None and (self._may_be_whole(segment) or self._lacks_last_words()):
            segment.cut_early = True
            self._commit()
        elif self.voiced_ms - self._committed_ms >= LONGEST_UNCOMMITTED_MS or self._pause_has_lasted(segment):
            self._commit()
        elif segment.audio is None and self._streams and self.asked_ms < self.voiced_ms:
            self._flush(segment, peek=True)  # Long speech goes in batches, and its end must not wait for one.

    def look(self, *, insist: bool = False) -> None:
        """Asks for the words in mid-speech. To `insist` is to commit if there is no partial result."""
        if (segment := self._open) is not None:
            force = insist and segment.text == segment.final_text
            self._flush(segment, peek=not force)
            segment.cut_early |= force and segment.audio is not None

    def cut(self) -> None:
        """Stops listening to speech that does not pause, as if it had ended here."""
        self._pause(self._agenda.now_ms)
        self._close()

    def clear(self) -> None:
        """Forgets everything so far, as it has been dealt with. Speech that goes on counts as new."""
        self.segments, self.text, self._levels_db = [], "", []
        self._open = None
        self._requests.clear()
        self._voiced_ms = self._committed_ms = self.worded_ms = self.asked_ms = 0
        self._run_start_ms = self._agenda.now_ms

    def _may_be_whole(self, segment: Segment) -> bool:
        if segment.text:
            return self._question.is_clear(Heard(self.text))
        return self.expectation.kind in ("yes_no", "choice") and self.voiced_ms in ONE_WORD_MS

    def _lacks_last_words(self) -> bool:
        return not self.words_are_recent and self._agenda.due(
            self.postponed_by_sound(self.end_ms + LIKELY_END_MS)
        )

    def _pause_has_lasted(self, segment: Segment) -> bool:
        if not self._agenda.due(self.postponed_by_sound(self.end_ms + COMMIT_MS)):
            return False
        held = self.words_are_recent and holds_turn(segment.text, *language(self._question))
        return not (held and self._streams) or self._agenda.due(self.end_ms + HELD_COMMIT_MS)

    def _go_on(self, at_ms: int) -> None:
        segment, real_pause = self._open, at_ms - self.end_ms >= COMMIT_MS
        self.speaking, self._run_start_ms = True, at_ms
        ended = segment is not None and (segment.final or segment.awaited is not None)
        if segment is None or (ended and at_ms - segment.start_ms > SPLIT_AFTER_MS):
            segment, self._trail_sent = self._begin(at_ms), False
        elif segment.cut_early and not real_pause:
            self._send_again(segment)
        if real_pause and ended:
            self._levels_db = []
        segment.final, segment.awaited, segment.cut_early = False, None, False
        if self._trail is not None and not self._trail_sent:
            self._send(segment, self._trail)
        self._trail, self._trail_sent = None, False

    def _pause(self, at_ms: int) -> None:
        if not self.speaking:
            return
        self.speaking, self.end_ms = False, at_ms
        if (segment := self._open) is None:
            return
        self._voiced_ms += max(0, at_ms - self._run_start_ms)
        if at_ms - segment.start_ms > SHORT_MS:
            segment.audio = None
        elif segment.cut_early:
            self._send_again(segment)

    def _close(self) -> None:
        self._commit()
        self._open = self._trail = None

    def _begin(self, at_ms: int) -> Segment:
        self._open = segment = Segment(at_ms)
        self.segments.append(segment)
        self._levels_db = []
        self._start_utterance(segment)
        return segment

    def _start_utterance(self, segment: Segment) -> None:
        segment.number = self._last_id = self._last_id + 1
        self._agenda.add(StartUtterance(segment.number, self.expectation))

    def _send_again(self, segment: Segment) -> None:
        """Undoes a commit that cut into the speech, by sending all of it as a new utterance, once."""
        audio, segment.audio, segment.cut_early = segment.audio or [], None, False
        self._start_utterance(segment)
        for samples in audio:
            self._send(segment, samples)

    def _send(self, segment: Segment, samples: Samples) -> None:
        if self._agenda.now_ms - segment.start_ms > 2 * SHORT_MS:
            segment.audio, segment.cut_early = None, False
        elif segment.audio is not None:
            segment.audio.append(samples)
        self._agenda.add(SendAudio(samples))

    def _commit(self) -> None:
        segment = self._open
        if segment is not None and not segment.final and (segment.awaited is None or segment.awaited.peek):
            segment.awaited = self._flush(segment, peek=False)
            self._committed_ms = self.voiced_ms

    def _flush(self, segment: Segment, *, peek: bool) -> Flush:
        self._last_id += 1
        self.asked_ms = self.voiced_ms
        level_db = speech_level_db(self._levels_db) if self._levels_db else None
        self._requests[self._last_id] = _Request(segment, self.asked_ms, self._agenda.now_ms, level_db)
        self._agenda.add(flush := Flush(self._last_id, peek, paused=peek and not self.speaking))
        return flush

    def _write(self, segment: Segment, text: str, lang: str | None, confidence: float | None) -> None:
        segment.lang, segment.confidence = lang, confidence
        if segment.text != (text := text.strip()):
            segment.text, self.worded_at_ms = text, self._agenda.now_ms
            self.text = ""
            for each in self.segments:
                self.text = join_pieces(self.text, each.text, *language(self._question))
