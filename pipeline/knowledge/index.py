"""One folder's passages, ready to search, and the file that they are kept in."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Self
from zipfile import BadZipFile

import numpy as np

from haanji.pipeline.knowledge.bm25 import Bm25, Floats
from haanji.pipeline.knowledge.documents import Chunk, Documents

WORDS_SHARE = 0.2
WORDS_ALONE = 0.6
"""With no vectors, scales the words' score so that one threshold serves: two thirds of them must match."""
_MOST_FROM_WORDS = 1.25


@dataclass(frozen=True, slots=True)
class Stamp:
    """What an index was built from."""

    content: str
    model: str
    chunking: str


class Index:
    def __init__(self, stamp: Stamp, documents: Documents, words: Bm25, vectors: Floats) -> None:
        """`vectors` has a row for each view of each chunk in turn, or none."""
        self.stamp, self.documents, self.words, self.vectors = stamp, documents, words, vectors
        self.chunks = documents.chunks
        self._first_rows = np.cumsum([0, *(1 + len(chunk.questions) for chunk in self.chunks)])[:-1]
        numbers: dict[tuple[str, ...], int] = {}
        subjects = ((chunk.file, *(chunk.questions or chunk.headings)[:1]) for chunk in self.chunks)
        self.subjects = np.array([numbers.setdefault(subject, len(numbers)) for subject in subjects])
        """Equal for passages about one thing, such as the parts of a recipe."""

    def fit(self, asked: set[str], vector: Floats | None) -> tuple[Floats, Floats]:
        """How well each passage fits, from 0 to about 1, and how well its words alone do."""
        words = self.words.scores(asked)
        if vector is None:
            return WORDS_ALONE * words, words
        # Not `@`: BLAS would wake a thread on every core, and leave them spinning beside the calls.
        meaning = np.maximum.reduceat(np.einsum("ij,j->i", self.vectors, vector), self._first_rows)
        fit = (1 - WORDS_SHARE) * meaning + WORDS_SHARE * np.minimum(words, _MOST_FROM_WORDS)
        return fit.astype(np.float32), words

    def embedded(self) -> dict[str, Floats]:
        views = (view for chunk in self.chunks for view in chunk.views)
        return dict(zip(views, self.vectors, strict=False))

    def save(self, path: Path) -> None:
        """Whole or not at all, as several workers may share the folder."""
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        words = self.words
        about = json.dumps([asdict(self.stamp), asdict(self.documents), list(words.vocabulary)]).encode()
        with NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as file:
            try:
                arrays = (words.starts, words.passages, words.weights, self.vectors)
                np.savez(file, np.frombuffer(about, np.uint8), *arrays)
                file.flush()
                os.replace(file.name, path)
            finally:
                Path(file.name).unlink(missing_ok=True)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """None if it is missing or damaged: it can always be built again."""
        try:
            with path.open("rb") as file, np.load(file) as stored:
                about, starts, passages, weights, vectors = stored.values()
            stamp, read, terms = json.loads(about.tobytes())
            documents = Documents(**read | {"chunks": [Chunk(**chunk) for chunk in read["chunks"]]})
            vocabulary = {term: number for number, term in enumerate(terms)}
            words = Bm25(vocabulary, starts, passages, weights, len(documents.chunks))
            return cls(Stamp(**stamp), documents, words, vectors)
        except (OSError, ValueError, TypeError, KeyError, EOFError, BadZipFile):
            return None
