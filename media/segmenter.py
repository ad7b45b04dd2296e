"""Turns one call's frames into speech events.

The model says whether a sound is speech. Energy says when it began and ended, because the model's
probability rises late and falls later.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from haanji.media.events import Listener, SpeechAudio, SpeechEnded, SpeechPaused, SpeechResumed, SpeechStarted
from haanji.media.samples import FRAME_MS, SILENCE, Samples
from haanji.media.vad import ABOVE_FLOOR_DB, SPEECH

PRE_ROLL_MS = 300
CHUNK_FRAMES = 3
PAUSE_MS = 80
# An utterance that is so far as long as one word may be a whole answer, so its pause is reported sooner.
WORD_MS, WORD_PAUSE_MS = range(240, 700), 60
# A streaming recogniser writes a word only once it has heard a little of the silence after it.
TRAIL_MS = 180
MIN_SOUND_FRAMES = 2
CERTAIN = 0.85
LIKELY = 0.5
DOUBTFUL = 0.15
MIN_SWING_DB = 5.0
MIN_WORD_FRAMES = 4
WORD_ABOVE_FLOOR_DB = 11.0
# How long a sound may go on before the model calls it speech, and after the model stops doing so.
MAX_LAG_MS = 400
UNVOICED_MS = 160
# Sound this far under the utterance's peak is its reverberation or breath.
BELOW_PEAK_DB = 26.0
PEAK_FALL_DB = 0.1


class Segmenter:
    """`is_echo` is asked, with the time, before speech is said to start or resume."""

    def __init__(self, emit: Listener, end_ms: int, is_echo: Callable[[int], bool]) -> None:
        self._is_echo = is_echo
        self.speaking = False
        self.paused = False
        self.sound_ms = self.burst_ms = 0
        self._emit = emit
        self._end_ms = end_ms
        self._held: deque[Samples] = deque(
            maxlen=(max(end_ms, PRE_ROLL_MS) + MAX_LAG_MS + PAUSE_MS) // FRAME_MS
        )
        self._levels_db: list[float] = []
        self._peak_db = -100.0
        self._run_frames = 0
        self._run_start_ms = 0
        self._run_db = self._run_low_db = self._run_probability = 0.0
        self._start_ms = self._voice_ms = self._last_ms = 0

    def step(self, frame: Samples, level_db: float, floor_db: float, probability: float, now_ms: int) -> None:
        """Take the frame that ends at `now_ms`."""
        self._held.append(frame)
        sound = level_db > floor_db + ABOVE_FLOOR_DB and level_db > self._peak_db - BELOW_PEAK_DB
        if sound:
            if now_ms - self.sound_ms > PAUSE_MS or not self._run_frames:
                self._run_start_ms, self._run_frames = now_ms - FRAME_MS, 0
                self._run_db, self._run_low_db, self._run_probability = level_db, 0.0, 0.0
                self._levels_db.clear()
            else:  # The first frame may be only partly filled.
                self._run_low_db = min(self._run_low_db, level_db)
            self._run_frames += 1
            self._run_db = max(self._run_db, level_db)
            self.sound_ms = now_ms
            self._levels_db.append(level_db)
            del self._levels_db[: -MAX_LAG_MS // FRAME_MS]
        if self.speaking and not self.paused:
            self._follow(sound, level_db, probability, now_ms)
        elif now_ms - self.sound_ms <= PAUSE_MS and self._is_speech(floor_db, probability, now_ms):
            self._begin(now_ms)
        elif self.speaking and now_ms - self._last_ms >= self._end_ms:
            self.speaking = self.paused = False
            self._peak_db = -100.0
            self._emit(SpeechEnded(self._last_ms))
        elif self.speaking and now_ms - self._last_ms == TRAIL_MS and self.sound_ms <= self._last_ms:
            self._deliver(now_ms)

    def forget(self) -> None:
        """What was heard since the last delivery was not the caller."""
        self._run_frames = 0
        for _ in range(len(self._held)):
            self._held.popleft()
            self._held.append(SILENCE)

    def _is_speech(self, floor_db: float, probability: float, now_ms: int) -> bool:
        """A doubtful sound counts once it proves to have a word's shape, which the onset of noise has not."""
        self._run_probability = max(self._run_probability, probability)
        burst = (
            now_ms - self.sound_ms == PAUSE_MS
            and self._run_frames >= MIN_WORD_FRAMES
            and self._run_db >= floor_db + WORD_ABOVE_FLOOR_DB
        )
        if burst:
            self.burst_ms = self.sound_ms
        word = (
            burst and self._run_probability >= DOUBTFUL and self.sound_ms - self._run_start_ms <= MAX_LAG_MS
        )
        steady = self._run_db - self._run_low_db < MIN_SWING_DB
        certain = probability >= (CERTAIN if steady else LIKELY) and self._run_frames >= MIN_SOUND_FRAMES
        return (word or certain) and not self._is_echo(now_ms)

    def _begin(self, now_ms: int) -> None:
        start_ms = max(self._run_start_ms, self.sound_ms - MAX_LAG_MS, self._last_ms)
        self._last_ms, self._voice_ms = self.sound_ms, now_ms
        if self.speaking:
            self.paused = False
            self._emit(SpeechResumed(start_ms))
        else:
            self.speaking, self._start_ms = True, start_ms
            self._peak_db = self._run_db
            while len(self._held) * FRAME_MS > now_ms - start_ms + PRE_ROLL_MS:
                self._held.popleft()
            self._emit(SpeechStarted(start_ms))
        self._deliver(now_ms)

    def _follow(self, sound: bool, level_db: float, probability: float, now_ms: int) -> None:
        self._peak_db = max(self._peak_db - PEAK_FALL_DB, level_db)
        if probability >= SPEECH:
            self._voice_ms = now_ms
        if sound and now_ms - self._voice_ms <= UNVOICED_MS:
            self._last_ms = now_ms
        one_word = self._last_ms - self._start_ms in WORD_MS
        self.paused = now_ms - self._last_ms >= (WORD_PAUSE_MS if one_word else PAUSE_MS)
        if self.paused or len(self._held) >= CHUNK_FRAMES:
            self._deliver(now_ms)
        if self.paused:
            self._run_frames = 0
            self._emit(SpeechPaused(self._last_ms))

    def _deliver(self, now_ms: int) -> None:
        at_ms = now_ms - len(self._held) * FRAME_MS
        audio = SpeechAudio(at_ms, np.concatenate(self._held), tuple(self._levels_db))
        self._held.clear()
        self._levels_db.clear()
        self._emit(audio)
