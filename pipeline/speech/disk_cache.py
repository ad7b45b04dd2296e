"""The few phrases that are kept on disk, so that a server started during an outage can still apologise."""

import hashlib
import logging
import os
from pathlib import Path

import numpy as np

from haanji.media.samples import Samples
from haanji.pipeline.speech.providers import Provider

logger = logging.getLogger(__name__)


class DiskPhraseCache:
    """`load` and `put` block, so call them in a thread."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._samples: dict[str, Samples] = {}

    def load(self) -> None:
        self._samples = {path.stem: np.fromfile(path, np.int16) for path in self._folder.glob("*.pcm")}

    def get(self, voice: Provider, text: str) -> Samples | None:
        return self._samples.get(_name(voice, text))

    def put(self, voice: Provider, text: str, samples: Samples) -> None:
        name = _name(voice, text)
        self._samples[name] = samples
        draft = self._folder / f"{name}.{os.getpid()}"
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.write_bytes(samples.tobytes())
            draft.replace(self._folder / f"{name}.pcm")
        except OSError as error:
            logger.warning("The apology could not be stored in %s: %s", self._folder, error.strerror)


def _name(voice: Provider, text: str) -> str:
    parts: tuple[object, ...] = voice.name, voice.lang, voice.model, voice.speaker, text
    if voice.custom:
        parts += (voice.custom.tts_args,)
    return hashlib.sha256(repr(parts).encode()).hexdigest()
