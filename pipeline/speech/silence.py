"""Trimming the silence that voices put around a phrase, which a caller would hear as delay."""

import numpy as np

from haanji.media.samples import SAMPLES_PER_MS, Samples

_AUDIBLE = 150  # about -47 dBFS
_LEAD, _TAIL = 5 * SAMPLES_PER_MS, 140 * SAMPLES_PER_MS


class SilenceTrimmer:
    def __init__(self) -> None:
        self._trimmed = self._tail_left = 0
        self._held: list[Samples] = []
        self.audible = False

    @property
    def lead_ms(self) -> int:
        """How much was cut from the start."""
        return self._trimmed // SAMPLES_PER_MS

    def feed(self, samples: Samples) -> Samples:
        sound = np.flatnonzero((samples > _AUDIBLE) | (samples < -_AUDIBLE))
        if not self.audible:
            self.audible = bool(len(sound))
            start = max(int(sound[0]) - _LEAD, 0) if self.audible else len(samples)
            self._trimmed += start
            samples, sound = samples[start:], sound - start
        # A long silence is held back, since only more sound shows that it is a pause and not the end.
        held = [*self._held, samples] if len(sound) else [samples]
        if len(sound):
            self._held, self._tail_left = [], int(sound[-1]) + 1 + _TAIL
        passed = min(self._tail_left, len(samples))
        self._tail_left -= passed
        self._held.append(samples[passed:])
        return np.concatenate([*held[:-1], samples[:passed]])
