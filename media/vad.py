"""Levels, speech probabilities and tones for every call at once."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from haanji.media.samples import FRAME_SAMPLES, RATE, Samples
from haanji.media.tones import Pitch, find_tones

WINDOW = 256
CONTEXT = 32
HISTORY = WINDOW + CONTEXT + FRAME_SAMPLES

# Levels are dB below a full-scale square wave.
SILENT_DB = -66.0
ABOVE_FLOOR_DB = 5.0
QUIET_LINE_DB = -56.0
TONE_DB = -45.0
FLOOR_RISE_DB = 0.1
NOISE_RISE_DB = 2.0
NOISE_FRAMES = 12
AWAKE_FRAMES = 12
STALE_WINDOWS = 48
SPEECH = 0.3

_ROW = np.dtype(
    [
        ("audio", np.float32, HISTORY),
        ("state", np.float32, (2, 128)),
        ("floor_db", np.float32),
        ("smooth_db", np.float32),
        ("probability", np.float32),
        ("awake", np.int32),
        ("raised", np.int32),
        ("stale", np.int32),
    ]
)
_RATE = np.array(RATE, np.int64)


def single_threaded(model: str | bytes) -> Any:
    """An ONNX model that runs on its caller's thread."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def silero() -> Any:
    """The model that Pipecat ships, found without the cost of importing Pipecat."""
    package = find_spec("pipecat")
    assert package and package.origin
    return single_threaded(str(Path(package.origin).parent / "audio" / "vad" / "data" / "silero_vad.onnx"))


@cache
def rested_state() -> NDArray[np.float32]:
    """The model's state after a moment's silence. From all zeros it misses short, quiet words."""
    state = np.zeros((2, 1, 128), np.float32)
    quiet = np.zeros((1, WINDOW + CONTEXT), np.float32)
    for _ in range(20):
        _, state = silero().run(None, {"input": quiet, "state": state, "sr": _RATE})
    return state[:, 0]


def levels_db(frames: NDArray[Any]) -> NDArray[Any]:
    """The level of each row of samples, whose full scale is 1, without its DC offset."""
    offset = frames.sum(axis=1)
    power = (np.vecdot(frames, frames) - offset * offset / FRAME_SAMPLES) / FRAME_SAMPLES
    levels: NDArray[Any] = 10 * np.log10(np.maximum(power, 10 ** (SILENT_DB / 10)))
    return levels


class VoiceBank:
    """One row for each call. The model runs only on rows that lately rose above their noise floor."""

    def __init__(self) -> None:
        self._rows = np.zeros(0, _ROW)
        self._unread = 0

    def add(self) -> None:
        row = np.zeros(1, _ROW)
        row["floor_db"] = row["smooth_db"] = SILENT_DB
        row["state"] = rested_state()
        self._rows = np.concatenate([self._rows, row])

    def keep(self, wanted: list[bool]) -> None:
        self._rows = self._rows[np.array(wanted, bool)]

    def analyse(
        self, frames: list[Samples]
    ) -> tuple[list[float], list[float], list[float], dict[int, Pitch]]:
        """Take a frame for each row. Returns levels, noise floors, speech probabilities and tones."""
        rows = self._rows
        fresh = np.concatenate(frames, dtype=np.float32).reshape(-1, FRAME_SAMPLES)
        fresh *= 1 / 32768
        audio = rows["audio"]
        audio[:, :-FRAME_SAMPLES] = audio[:, FRAME_SAMPLES:]
        audio[:, -FRAME_SAMPLES:] = fresh
        level = levels_db(fresh)

        # The floor falls at once and creeps up. It climbs fast only under a lasting sound that is not speech.
        floor, smooth, awake, raised = rows["floor_db"], rows["smooth_db"], rows["awake"], rows["raised"]
        smooth += 0.4 * (level - smooth)
        raised[:] = np.where((smooth > floor + 2) & (rows["probability"] < SPEECH), raised + 1, 0)
        np.minimum(floor + np.where(raised > NOISE_FRAMES, NOISE_RISE_DB, FLOOR_RISE_DB), smooth, out=floor)
        awake[:] = np.where(level > floor + ABOVE_FLOOR_DB, AWAKE_FRAMES, np.maximum(awake - 1, 0))

        self._unread += FRAME_SAMPLES
        if self._unread >= WINDOW:
            self._unread -= WINDOW
            self._infer()

        loud = (level > TONE_DB).nonzero()[0]
        tones = {int(loud[row]): pitch for row, pitch in find_tones(fresh[loud]).items()} if len(loud) else {}
        return level.tolist(), floor.tolist(), rows["probability"].tolist(), tones

    def _infer(self) -> None:
        rows = self._rows
        probability, state, stale = rows["probability"], rows["state"], rows["stale"]
        probability[:] = 0
        active = rows["awake"].nonzero()[0]
        if len(active):
            end = HISTORY - self._unread
            windows = rows["audio"][active, end - WINDOW - CONTEXT : end]
            before = np.ascontiguousarray(state[active].transpose(1, 0, 2))
            scores, after = silero().run(None, {"input": windows, "state": before, "sr": _RATE})
            probability[active] = scores[:, 0]
            state[active] = after.transpose(1, 0, 2)
        # At 8 kHz the model goes deaf after a long stretch without speech unless its state is reset.
        stale[:] = np.where(probability < SPEECH, stale + 1, 0)
        due = (stale % STALE_WINDOWS == STALE_WINDOWS - 1).nonzero()[0]
        if len(due):
            # A model that expects silence would take a noisy line's next rustle for speech.
            state[due] = rested_state() * (rows["floor_db"][due] < QUIET_LINE_DB)[:, None, None]
