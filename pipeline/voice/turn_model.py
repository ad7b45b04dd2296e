"""Smart Turn, loaded once a process and run on one thread, off the loop.

It is built for eight seconds of audio, and here is given the last four. On phone speech that tells finished
turns from pauses no worse, at under half the cost; see bench/test_turn_model.py.
"""

import asyncio
import functools
import logging
import math
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import Any

import numpy as np
import soxr

from haanji.media.priority import give_way
from haanji.media.samples import RATE, Samples
from haanji.media.vad import single_threaded

logger = logging.getLogger(__name__)

# By then the wait has nearly run out without the model, so a busy worker skips the run.
STALE_S = 0.6
WINDOW_S = 4
_BUILT_FOR_S, _MODEL_RATE, _FRAMES_PER_S, _POSITIONS_PER_S = 8, 16_000, 100, 50

_thread = ThreadPoolExecutor(1, "turn-model", give_way)
_worked_s = 0.0


@functools.cache
def _model(window_s: int) -> Any:
    """The file that Pipecat ships, cut down to its last positions."""
    import onnx
    from onnx.numpy_helper import from_array, to_array

    file = files("pipecat.audio.turn.smart_turn.data") / "smart-turn-v3.2-cpu.onnx"
    model = onnx.load_from_string(file.read_bytes())
    built, kept = _BUILT_FOR_S * _POSITIONS_PER_S, window_s * _POSITIONS_PER_S
    for tensor in model.graph.initializer:
        if tensor.name.endswith("embed_positions.weight"):
            tensor.CopyFrom(from_array(to_array(tensor)[-kept:], tensor.name))
        elif tensor.data_type == tensor.INT64 and to_array(tensor).tolist() == [built]:
            tensor.CopyFrom(from_array(np.array([kept], np.int64), tensor.name))
    del model.graph.value_info[:]
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_value = window_s * _FRAMES_PER_S
    return single_threaded(model.SerializeToString())


def probability_finished(samples: Samples, window_s: int = WINDOW_S) -> float:
    from pipecat.audio.turn.smart_turn._whisper_features import compute_whisper_log_mel_features

    audio = soxr.resample(samples[-window_s * RATE :].astype(np.float32) / 32768, RATE, _MODEL_RATE)
    features = compute_whisper_log_mel_features(np.pad(audio, (_BUILT_FOR_S * _MODEL_RATE - len(audio), 0)))
    recent = features[None, :, -window_s * _FRAMES_PER_S :]
    return float(_model(window_s).run(None, {"input_features": recent})[0].item())


def _predict(samples: Samples, asked_at: float) -> float | None:
    global _worked_s
    if (began := time.monotonic()) - asked_at > STALE_S:
        return None
    finished = probability_finished(samples)
    _worked_s += time.monotonic() - began
    return finished


def turn_model_worked_s() -> float:
    return _worked_s


async def sounds_finished(samples: Samples) -> float | None:
    """The probability that this speech is a whole turn, or None if the model is too busy or broken."""
    try:
        return await asyncio.get_running_loop().run_in_executor(_thread, _predict, samples, time.monotonic())
    except Exception:
        logger.exception("The turn model failed")
        return None


async def warm_turn_model() -> None:
    await asyncio.get_running_loop().run_in_executor(_thread, _predict, np.zeros(RATE, np.int16), math.inf)
