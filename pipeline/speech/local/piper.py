"""The local voice's process. Piper is GPL-3, and this is the only module that imports it."""

import json
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
import soxr
from piper import PiperConfig, PiperVoice, SynthesisConfig

from haanji.media.samples import RATE, SAMPLES_PER_MS
from haanji.pipeline.speech.local.child import open_model, serve

_PEAK = 20_000
_SILENT = 0.01  # of the peak
_MARGIN = 10 * SAMPLES_PER_MS
_CLAUSE_PAUSE_MS, _SENTENCE_PAUSE_MS = 90, 140


@lru_cache(maxsize=8)
def _voice(model: str, config: str) -> PiperVoice:
    return PiperVoice(open_model(model), PiperConfig.from_dict(json.loads(Path(config).read_bytes())))


def render(model: str, config: str, text: str, steady: bool = False) -> bytes:
    """8 kHz PCM that starts with the first sound and ends with an even pause. `steady` leaves chance out."""
    pause_ms = _CLAUSE_PAUSE_MS if text.endswith((",", ";", ":")) else _SENTENCE_PAUSE_MS
    parts = []
    style = SynthesisConfig(noise_scale=0, noise_w_scale=0) if steady else None
    for chunk in _voice(model, config).synthesize(text.replace("[", " "), style):  # "[[" starts phonemes.
        audio = soxr.resample(chunk.audio_float_array, chunk.sample_rate, RATE)
        if len(sound := np.flatnonzero(np.abs(audio) > _SILENT)):
            audio = audio[max(sound[0] - _MARGIN, 0) : sound[-1] + _MARGIN] * _PEAK
            parts.append(np.pad(audio, (0, pause_ms * SAMPLES_PER_MS)).astype(np.int16).tobytes())
    return b"".join(parts)


def _load() -> Callable[[str, str, str, bool], bytes]:
    render(sys.argv[1], sys.argv[2], "Hello.")
    return render


if __name__ == "__main__":
    serve(_load)
