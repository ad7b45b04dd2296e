"""WebRTC's AEC3, with a second opinion on whether the caller is speaking.

For its first seconds AEC3 both leaks echo and mutes the caller, so its output cannot say who spoke. But the
echo's delay and strength are known when it is switched in, and from them the most that the echo can hold at
each frequency. Only energy above that is the caller's. This ignores phase, so it needs no time to converge.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from haanji.media.samples import FRAME_SAMPLES, RATE, Samples

# The reference is delayed by less than the echo, so that the jitter buffer may shrink.
DELAY_MARGIN_FRAMES = 5
HEADROOM = 10 ** (7 / 10)
REVERBERATION = 10 ** (-1.5 / 10)
# A loudspeaker's distortion spreads this share of the echo over all frequencies.
DISTORTION = 0.02
# With less than this share of a frame above the echo's bound, the caller is not in it.
CALLER_SHARE = 0.15
# Reflections may carry this many times the energy of the direct echo.
REFLECTIONS = 4.0
MEMORY = 0.98
LATE_SAMPLES = 3 * FRAME_SAMPLES
BANDS = 8

_WINDOW = np.hanning(2 * FRAME_SAMPLES)
_WINDOW /= 32768 * np.sqrt(FRAME_SAMPLES * (_WINDOW @ _WINDOW))


def _spectrum(earlier: Samples, later: Samples) -> NDArray[np.float64]:
    """Power by band and bin. It sums to the mean square, with full scale as 1."""
    bins = np.fft.rfft(np.concatenate([earlier, later]) * _WINDOW)[1:]
    return (bins.real**2 + bins.imag**2).reshape(BANDS, -1)


class Canceller:
    """`far` holds the frames sent, newest last. Its owner keeps it up to date."""

    def __init__(self, far: Sequence[Samples], near: Sequence[Samples], delay_samples: int) -> None:
        from pywebrtc_audio import AudioProcessor

        self._far = far
        self._previous = near[-1]
        self._aec = AudioProcessor(RATE, echo_cancellation=True)
        self._reference = -1 - max(delay_samples // FRAME_SAMPLES - DELAY_MARGIN_FRAMES, 0)
        self.measure(near, delay_samples)
        for age, frame in enumerate(near, 1 - len(near)):
            self._aec.process(frame, far[self._reference + age])

    def measure(self, near: Sequence[Samples], delay_samples: int) -> None:
        """Take the echo's strength from recent frames that hold it, and perhaps the caller too."""
        whole, direct = self._gains(near, delay_samples)
        self._gain = min(whole, REFLECTIONS * direct)
        self._delay = delay_samples
        # The bound runs one frame ahead of the echo, in case that comes a little early.
        self._source = -max(round(delay_samples / FRAME_SAMPLES), 1)
        self._bound = np.zeros((BANDS, FRAME_SAMPLES // BANDS))
        for age in range(1 - len(near), 1):
            self._advance(self._source + age)
        self._sent = np.full((BANDS, 1), self._bound.sum() / BANDS + 1e-9)
        self._returned = self._gain * self._sent

    def allows_for(self, near: Sequence[Samples], delay_samples: int) -> bool:
        """Whether an echo found at this delay is the one already being cancelled."""
        if not -FRAME_SAMPLES <= delay_samples - self._delay <= LATE_SAMPLES:
            return False
        gain = max(self._gain, float(self._returned.sum() / self._sent.sum()))
        return self._gains(near, delay_samples)[1] < REFLECTIONS * gain

    def process(self, frame: Samples) -> tuple[Samples, float]:
        """The frame without echo, and the level in dB of what the caller put into it."""
        cleaned = self._aec.process(frame, self._far[self._reference])
        sent = self._latest
        self._advance(self._source)
        received = _spectrum(self._previous, frame)
        self._previous = frame
        expected = self._bound * (self._returned / self._sent)
        echo = float(expected.sum())
        surplus = received - HEADROOM * (expected + DISTORTION * echo / FRAME_SAMPLES)
        caller = float(surplus.sum(where=surplus > 0))
        if caller > CALLER_SHARE * max(received.sum(), echo / 2):
            kept = float(np.square(cleaned, dtype=np.float32).mean()) / 32768**2
            return cleaned if kept > caller else frame, 10 * math.log10(caller)
        if sent.sum() > self._sent.sum() * (1 - MEMORY) / 10:
            self._sent = MEMORY * self._sent + sent.sum(axis=1, keepdims=True) + 1e-12
            self._returned = MEMORY * self._returned + received.sum(axis=1, keepdims=True)
        return cleaned, -math.inf

    def _gains(self, near: Sequence[Samples], delay_samples: int) -> tuple[float, float]:
        """Against what was sent: the power of all that came back, and of its exact copy alone."""
        returned = np.concatenate(near, dtype=float)
        sent = np.concatenate(self._far, dtype=float)[-len(returned) - delay_samples :][: len(returned)]
        energy = sent @ sent + 1
        return float(returned @ returned / energy), float(returned @ sent / energy) ** 2

    def _advance(self, index: int) -> None:
        self._latest: NDArray[np.float64] = _spectrum(self._far[index - 1], self._far[index])
        np.maximum(self._latest, self._bound * REVERBERATION, out=self._bound)
