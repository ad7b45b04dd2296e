"""Cutting and levelling a caller's audio for the recogniser, whose cost grows with every millisecond."""

import numpy as np
import soxr

from haanji.media.samples import RATE, SAMPLES_PER_MS
from haanji.pipeline.speech.local.moonshine import MODEL_RATE, Floats

_STEP_MS = 10
_STEP = _STEP_MS * SAMPLES_PER_MS
_LEAD, _TAIL = 100 * SAMPLES_PER_MS, 250 * SAMPLES_PER_MS  # With a shorter tail, final consonants get lost.
_RANGE = 10 ** (-35 / 10)  # Sound this far under the loudest is not part of a word.
_INAUDIBLE = 10 ** (-66 / 10)
_SHORTEST_SOUND_MS = 40
_LONGEST_MS = 15_000
_PEAK = 0.15


def split(audio: Floats, pause_ms: int) -> list[Floats]:
    """The stretches of sound between pauses this long, each with a margin. Silence gives none."""
    power = _power(audio)
    if not len(power) or (loudest := power.max()) < _INAUDIBLE:
        return []
    threshold = min(loudest / 2, max(loudest * _RANGE, 3 * np.percentile(power, 10)))
    sound = np.flatnonzero(power >= threshold)
    runs = np.split(sound, np.flatnonzero(np.diff(sound) * _STEP_MS > pause_ms) + 1)
    spans = [
        span
        for run in runs
        if len(run) * _STEP_MS >= _SHORTEST_SOUND_MS
        for span in _shorten(power, int(run[0]), int(run[-1]) + 1)
    ]
    clips = []
    for index, (start, end) in enumerate(spans):
        # A margin is real audio as far as the next stretch, and silence beyond.
        low = max(start * _STEP - _LEAD, spans[index - 1][1] * _STEP if index else 0)
        high = min(end * _STEP + _TAIL, spans[index + 1][0] * _STEP if spans[index + 1 :] else len(audio))
        clips.append(np.pad(audio[low:high], (low - start * _STEP + _LEAD, end * _STEP + _TAIL - high)))
    return clips


def _power(audio: Floats) -> Floats:
    steps = len(audio) // _STEP
    power: Floats = audio[: steps * _STEP].reshape(steps, _STEP).var(axis=1)
    return power


def _shorten(power: Floats, start: int, end: int) -> list[tuple[int, int]]:
    """Moonshine loses its place in long speech, so that is cut where it is quietest."""
    spans, longest = [], _LONGEST_MS // _STEP_MS
    while end - start > longest:
        window = np.convolve(power[start + longest // 2 : start + longest], np.ones(10), "valid")
        cut = start + longest // 2 + int(window.argmin()) + 5
        spans.append((start, cut))
        start = cut
    return [*spans, (start, end)]


def for_model(clip: Floats, speed: float) -> Floats:
    levelled = clip * np.float32(_PEAK / np.abs(clip).max())
    resampled: Floats = soxr.resample(levelled, RATE * speed, MODEL_RATE)
    return resampled
