"""The multilingual sentence encoder, which gives texts of like meaning vectors that lie close together."""

import asyncio
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from haanji.pipeline.errors import HaanjiError

Floats = NDArray[np.float32]

MODEL = "ibm-granite/granite-embedding-107m-multilingual"
MODEL_FILES = [(MODEL, name) for name in ("model.safetensors", "config.json", "sentencepiece.bpe.model")]
FORM = "granite-107m-int8-1"
"""Names the converted model in the cache. Change it when the model or its conversion changes."""
MAX_TOKENS = 64
"""About forty words. Of a longer text the start and the end are read, which bounds the time that it takes."""
_START, _END, _UNKNOWN = 0, 2, 3

THREAD = ThreadPoolExecutor(1, "encoder")
"""Where a call's sentences are encoded. The runtime lets go of the interpreter's lock while it works."""
_loaded: "Encoder | None" = None


def cached(name: str, write: Callable[[Path], None]) -> Path:
    """A folder in the machine's cache, which the first process to want it fills. Blocks."""
    from filelock import FileLock
    from huggingface_hub.constants import HF_ASSETS_CACHE

    folder = Path(HF_ASSETS_CACHE) / "haanji" / name
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                partial = folder.with_suffix(".part")
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                write(partial)
                partial.rename(folder)
    except OSError as error:
        raise HaanjiError(f"cannot write {folder}: {error}. Set HF_HOME to a folder of your own.") from error
    return folder


class Encoder:
    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        from haanji.pipeline.speech.local.child import open_model

        self._pieces = SentencePieceProcessor(model_file=str(folder / "pieces.model"))
        self._words = np.load(folder / "words.npy", mmap_mode="r")
        self._scales = np.load(folder / "scales.npy", mmap_mode="r")
        self._layers = open_model(str(folder / "layers.onnx"))

    def vector(self, text: str) -> Floats:
        """A unit vector. Case and a final full stop, which recognisers add at will, make no difference."""
        # The model's ids are SentencePiece's, moved up by one to make room for padding.
        ids = [piece + 1 if piece else _UNKNOWN for piece in self._pieces.encode(text.lower().strip(" .!।"))]
        if len(ids) > MAX_TOKENS:
            ids = ids[: MAX_TOKENS // 2] + ids[-MAX_TOKENS // 2 :]
        ids = [_START, *ids, _END]
        first = self._layers.run(None, {"words": (self._words[ids] * self._scales[ids])[None]})[0][0, 0]
        unit: Floats = first / np.linalg.norm(first)
        return unit


def load_encoder(models_dir: Path | None = None) -> Encoder:
    """This process's encoder. Blocks, and the first time on a machine it downloads and converts the model."""
    global _loaded
    _loaded = _loaded or Encoder(converted(models_dir))
    return _loaded


def converted(models_dir: Path | None) -> Path:
    def write(folder: Path) -> None:
        from haanji.pipeline.language.encoder_model import convert
        from haanji.pipeline.speech.models import fetch

        weights, config, pieces = (fetch(repo, name, models_dir) for repo, name in MODEL_FILES)
        convert(weights, config, folder)
        shutil.copyfile(pieces, folder / "pieces.model")

    return cached(FORM, write)


async def sentence_vector(text: str) -> Floats | None:
    """A text's vector, or None if nothing has loaded the encoder yet. It never waits for a load."""
    if _loaded is None:
        return None
    return await asyncio.get_running_loop().run_in_executor(THREAD, _loaded.vector, text)
