"""Key tones and beeps in the audio itself."""

import numpy as np
from numpy.typing import NDArray

from haanji.media.events import Tone
from haanji.media.samples import FRAME_MS, FRAME_SAMPLES, RATE, SAMPLES_PER_MS, Samples

KEYPAD = "123A456B789C*0#D"
ROW_HZ = (697, 770, 852, 941)
COLUMN_HZ = (1209, 1336, 1477, 1633)
MIN_KEY_FRAMES = 2
MIN_BEEP_FRAMES = 6
LOWEST_BEEP_HZ = 380
MAX_DROPOUT_FRAMES = 1

# Each keypad frequency is probed 1% to either side too, as senders may be 1.5% off (ITU-T Q.24).
_PROBES = np.outer(ROW_HZ + COLUMN_HZ, (0.99, 1, 1.01)).ravel()
_PHASES = 2 * np.pi / RATE * np.outer(np.arange(FRAME_SAMPLES), _PROBES)
_BASIS = (np.hstack([np.cos(_PHASES), np.sin(_PHASES)]) * np.sqrt(2 / FRAME_SAMPLES)).astype(np.float32)

Pitch = tuple[float, str | None]


def _key_hz(key: str) -> tuple[int, int]:
    row, column = divmod(KEYPAD.index(key), 4)
    return ROW_HZ[row], COLUMN_HZ[column]


def key_tone(key: str, duration_ms: int = 100) -> Samples:
    phase = 2 * np.pi / RATE * np.arange(duration_ms * SAMPLES_PER_MS)
    low, high = _key_hz(key)
    tone: Samples = (7000 * (np.sin(low * phase) + np.sin(high * phase))).astype(np.int16)
    return tone


def find_tones(frames: NDArray[np.float32]) -> dict[int, Pitch]:
    """The frequency, and the key if it is one, of each row that holds a tone. No row may be silent."""
    found: dict[int, Pitch] = {}
    energy = np.vecdot(frames, frames)

    # A lone sinusoid obeys x[n-1] + x[n+1] = 2 cos(w) x[n], which gives both its purity and its frequency.
    middle, sides = frames[:, 1:-1], frames[:, :-2] + frames[:, 2:]
    inner = np.vecdot(middle, middle) + 1e-12
    slope = np.vecdot(middle, sides) / inner
    error = np.vecdot(sides, sides) / inner - slope * slope
    pure = (error < 0.03 * (4 - slope * slope)) & (slope < 2 * np.cos(2 * np.pi * LOWEST_BEEP_HZ / RATE))
    for row in pure.nonzero()[0].tolist():
        found[row] = float(np.arccos(slope[row] / 2)) * RATE / (2 * np.pi), None

    parts = np.vecmat(frames, _BASIS)  # Row by row, as one large product would wake BLAS threads.
    parts *= parts
    probes = (parts[:, : len(_PROBES)] + parts[:, len(_PROBES) :]).reshape(len(frames), 2, -1)
    best = probes.max(axis=2)
    for row in (best[:, 0] + best[:, 1] > 0.8 * energy).nonzero()[0].tolist():
        if best[row].min() > 0.1 * energy[row]:
            low, high = (probes[row].argmax(axis=1) // 3).tolist()
            found[row] = float(ROW_HZ[low]), KEYPAD[4 * low + high]
    return found


class ToneTracker:
    """Joins one call's tonal frames into `Tone` events."""

    def __init__(self) -> None:
        self.frames = 0
        self._hz = 0.0
        self._key: str | None = None
        self._start_ms = self._end_ms = 0

    @property
    def certain(self) -> bool:
        """Whether the current sound has held its pitch for too long to be a voice."""
        return self.frames >= (MIN_KEY_FRAMES if self._key else MIN_BEEP_FRAMES)

    def step(self, pitch: Pitch | None, now_ms: int) -> Tone | None:
        """Take the frame that ends at `now_ms`, and return the tone that it shows to be over."""
        if self.frames:
            if pitch and pitch[1] == self._key and abs(pitch[0] - self._hz) < 0.012 * self._hz:
                self.frames += 1
                self._end_ms = now_ms
                return None
            if self.certain and now_ms - self._end_ms <= MAX_DROPOUT_FRAMES * FRAME_MS:
                return None
        ended = None
        if self.certain:
            ended = Tone(self._end_ms, self._end_ms - self._start_ms, round(self._hz), self._key)
        self.frames = 0
        if pitch:
            self._hz, self._key = pitch
            self.frames = 1
            self._start_ms, self._end_ms = now_ms - FRAME_MS, now_ms
        return ended
