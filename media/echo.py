"""Finds our own voice in what the caller's side sends back, and cancels it on the calls that have it.

A clean call pays only for remembering recent frames. The search runs when the VAD hears speech soon after
we sent some, and that speech is held back for as long as it looks like ours.
"""

import math
from collections import deque

import numpy as np

from haanji.media.canceller import Canceller
from haanji.media.samples import FRAME_MS, FRAME_SAMPLES, SILENCE, Samples

NEAR_FRAMES = 10
MAX_DELAY_FRAMES = 40
FAR_FRAMES = NEAR_FRAMES + MAX_DELAY_FRAMES + 1
SUSPECT = 0.27
MATCH = 0.36
# Line noise dilutes a faint echo's match, and a caller who means to interrupt is seldom so faint.
FAINT_RMS = 260
FAINT_BOOST = 1.4
SAME_DELAY_SAMPLES = 16
# A match at an onset is worth 1, as successive windows overlap. One in a fresh window is worth more.
PROOF = 6
FRESH_EVIDENCE = 3
# A room's resonances break through the canceller's bound, but only for a frame or two.
MIN_UNEXPLAINED_FRAMES = 5
_ORDER = 8
_LAGS = np.abs(np.subtract.outer(np.arange(_ORDER), np.arange(_ORDER)))
_FFT = 8192


def best_match(near: np.ndarray, far: np.ndarray) -> tuple[float, int]:
    """The highest normalised correlation of `near` with part of `far`, and how many samples ago that was.

    Both are first whitened by a predictor fitted to `near`, or any two vowels of one pitch would match.
    """
    r = np.correlate(np.append(near, np.zeros(_ORDER)), near)
    r[0] = 1.03 * r[0] + 1
    whitener = np.append(1, -np.linalg.solve(r[_LAGS], r[1:]))
    near, far = np.convolve(near, whitener, "valid"), np.convolve(far, whitener, "valid")
    lags = len(far) - len(near) + 1
    product = np.fft.irfft(np.fft.rfft(far, _FFT) * np.fft.rfft(near, _FFT).conj())[:lags]
    total = np.append(0, np.cumsum(far * far))
    scores = product * product / (total[len(near) :] - total[:lags] + 1e4)
    best = int(scores.argmax())
    return float(np.sqrt(scores[best] / (near @ near + 1))), lags - 1 - best


class EchoControl:
    def __init__(self) -> None:
        self.since_ms: int | None = None
        """When the canceller was switched in."""
        self.caller_db = 0.0
        """The most of the last frame's level that can be the caller's."""
        self._near = deque([SILENCE] * NEAR_FRAMES, NEAR_FRAMES)
        self._far = deque([SILENCE] * FAR_FRAMES, FAR_FRAMES)
        self._idle_frames = MAX_DELAY_FRAMES
        self._unexplained: deque[bool] = deque(maxlen=2 * MIN_UNEXPLAINED_FRAMES)
        self._evidence = 0
        self._delay = 0
        self._checked_ms = 0
        self._canceller: Canceller | None = None

    def sent(self, frame: Samples | None) -> None:
        self._far.append(SILENCE if frame is None else frame)
        self._idle_frames = self._idle_frames + 1 if frame is None else 0

    def clean(self, frame: Samples) -> Samples:
        """The caller's frame without echo. It is untouched unless we spoke lately on a call that has some."""
        self._near.append(frame)
        self.caller_db = 0.0
        if self._canceller is not None and self._idle_frames < MAX_DELAY_FRAMES:
            frame, self.caller_db = self._canceller.process(frame)
            self._unexplained.append(self.caller_db > -math.inf)
        return frame

    def explains(self, now_ms: int) -> bool:
        """Whether the sound that is beginning looks like our own, and got past any canceller."""
        if self._idle_frames >= MAX_DELAY_FRAMES:
            return False
        if self._canceller is not None and sum(self._unexplained) < MIN_UNEXPLAINED_FRAMES:
            return True
        return self._check(now_ms, 1) >= (SUSPECT if self._canceller is None else MATCH)

    def watch(self, now_ms: int) -> None:
        """Keep looking while the caller speaks, as their voice may have hidden the echo's onset."""
        if now_ms - self._checked_ms >= NEAR_FRAMES * FRAME_MS and self._idle_frames < MAX_DELAY_FRAMES:
            self._check(now_ms, FRESH_EVIDENCE)

    def _check(self, now_ms: int, weight: int) -> float:
        self._checked_ms = now_ms
        far = np.concatenate(self._far, dtype=float)[FRAME_SAMPLES:]
        near = np.concatenate(self._near, dtype=float)
        score, delay = best_match(near, far)
        if near[-3 * FRAME_SAMPLES :].std() < FAINT_RMS:
            score *= FAINT_BOOST
        if score < MATCH:
            return score
        if self._canceller is not None and self._canceller.allows_for(self._near, delay):
            return 0.0
        self._evidence = weight + (self._evidence if abs(delay - self._delay) <= SAME_DELAY_SAMPLES else 0)
        self._delay = delay
        if self._evidence >= PROOF:
            self._evidence = 0
            if self._canceller is None:
                self.since_ms = now_ms
                self._canceller = Canceller(self._far, self._near, delay)
            else:  # The echo has moved or grown, as when a speakerphone is switched on.
                self._canceller.measure(self._near, delay)
        return score
