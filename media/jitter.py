"""An adaptive jitter buffer with loss concealment.

It starts with no delay. When audio is missing it conceals and waits in place, so audio that was only late
is still played and the delay grows to what the line needs. Audio that was lost is skipped once its time has
been concealed. Delay that a whole second did not need is given back by dropping quiet frames.
"""

import numpy as np

from haanji.media.samples import FRAME_SAMPLES, RATE, SAMPLES_PER_MS, SILENCE, Samples

MAX_PACKETS = 500
MAX_GAP_SAMPLES = RATE // 5
REVIEW_FRAMES = 50
CONCEALED_FRAMES = 3
QUIET_PEAK = 500
_PITCH_MIN, _PITCH_MAX = 20, 120
_DECAY = np.linspace(1, 0, CONCEALED_FRAMES * FRAME_SAMPLES)


class JitterBuffer:
    """Packets may have any length. Timestamps count samples and do not wrap."""

    def __init__(self) -> None:
        self.late = 0
        self.overflowed = 0
        self.concealed = 0
        self._packets: dict[int, Samples] = {}
        self._position: int | None = None
        self._end = 0
        self._ready = SILENCE[:0]
        self._waited = 0
        self._last = SILENCE
        self._patch = SILENCE
        self._missing = 0
        self._grow = False
        self._frames = 0
        self._least_spare = 0
        self._excess = 0
        self._overdue = False

    @property
    def delay_ms(self) -> int:
        return self._spare() // SAMPLES_PER_MS

    def has_next(self) -> bool:
        """Whether one packet holds the whole of the next frame."""
        return len(self._packets.get(self._position or 0, ())) >= FRAME_SAMPLES

    def push(self, timestamp: int, samples: Samples) -> None:
        if self._position is None:
            self._position = self._end = timestamp
        if timestamp < self._position:
            self.late += 1
            self._grow = self._spare() < MAX_GAP_SAMPLES
            return
        if len(self._packets) >= MAX_PACKETS:
            self.overflowed += len(self._packets)
            self._packets.clear()
            self._position = self._end = timestamp
        self._packets[timestamp] = samples
        if (end := timestamp + len(samples)) > self._end:
            self._end = end

    def restart(self) -> None:
        """Forget what is buffered. The next packet starts a new timeline."""
        self._packets.clear()
        self._position = None
        self._ready = SILENCE[:0]
        self._waited = self._excess = self._least_spare = 0

    def pull(self) -> Samples | None:
        """The next frame, real or concealed, or None once the sender has gone quiet."""
        if self._grow and _is_quiet(self._last):
            self._grow = False
            self._excess = self._least_spare = 0
            return self._last
        frame = self._take()
        if frame is None:
            self._waited += FRAME_SAMPLES
            self._excess = self._least_spare = 0
            return self._conceal()
        if self._excess and (self._overdue or _is_quiet(frame)) and (following := self._take()) is not None:
            self._excess -= 1
            self._overdue = False
            frame = following
        if self._least_spare:
            self._least_spare = min(self._least_spare, self._spare())
        self._frames += 1
        if self._frames == REVIEW_FRAMES:
            self._review()
        self._waited = self._missing = 0
        self._last = frame
        return frame

    def _spare(self) -> int:
        return 0 if self._position is None else max(self._end - self._position, 0) + len(self._ready)

    def _take(self) -> Samples | None:
        if self._position is None:
            return None
        while len(self._ready) < FRAME_SAMPLES:
            samples = self._packets.pop(self._position, None)
            if samples is None:
                if not self._packets:
                    return None
                following = min(self._packets)
                if self._waited < following - self._position <= self._waited + MAX_GAP_SAMPLES:
                    return None
                self._position = following
                continue
            self._position += len(samples)
            if len(self._ready):
                self._ready = np.concatenate([self._ready, samples])
            elif len(samples) == FRAME_SAMPLES:
                return samples
            else:
                self._ready = samples
        frame, self._ready = self._ready[:FRAME_SAMPLES], self._ready[FRAME_SAMPLES:]
        return frame

    def _review(self) -> None:
        # A line that is never quiet still has to give its delay back, one frame a review.
        self._overdue = self._excess > 0
        self._excess = self._least_spare // FRAME_SAMPLES
        self._least_spare = self._spare()
        self._frames = 0

    def _conceal(self) -> Samples | None:
        """Repeat the last pitch period, fading out."""
        if self._missing == CONCEALED_FRAMES or self._last is SILENCE:
            return None
        if not self._missing:
            last = self._last.astype(np.float32)
            tail = last[_PITCH_MAX:]
            earlier = last[:-_PITCH_MIN]
            energy = np.convolve(earlier * earlier, np.ones(len(tail)), "valid")
            period = _PITCH_MAX - int((np.correlate(earlier, tail) / np.sqrt(energy + 1)).argmax())
            self._patch = (np.resize(last[-period:], len(_DECAY)) * _DECAY).astype(np.int16)
        start = self._missing * FRAME_SAMPLES
        self._missing += 1
        self.concealed += 1
        return self._patch[start : start + FRAME_SAMPLES]


def _is_quiet(frame: Samples) -> bool:
    return bool(frame.max() < QUIET_PEAK and frame.min() > -QUIET_PEAK)
