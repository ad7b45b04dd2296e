"""Matching by words: BM25 over stems, with each term's weights worked out when the index is built."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import Stemmer  # type: ignore[import-not-found]
from numpy.typing import NDArray

from haanji.pipeline.language.word_lists import word_lists
from haanji.pipeline.language.words import words

Floats = NDArray[np.float32]
K1, B = 1.2, 0.75


@cache
def _language_data(languages: Path | None) -> tuple[frozenset[str], list[str]]:
    lists = word_lists("knowledge", languages)
    stemmers = [name for name in dict.fromkeys(lists.entries("stemmer")) if name in Stemmer.algorithms()]
    return frozenset(words(" ".join(lists.entries("common") + lists.entries("general")))), stemmers


def terms(text: str, languages: Path | None = None) -> list[str]:
    """The stems of the words that tell. Each stemmer leaves other scripts as they are."""
    common, stemmers = _language_data(languages)
    stems = [word for word in words(text) if word not in common]
    for name in stemmers:  # One cannot be shared between threads, and costs little to make.
        stems = Stemmer.Stemmer(name, 0).stemWords(stems)
    return stems


@dataclass(frozen=True, slots=True)
class Bm25:
    """The passages that hold term `n` are `passages[starts[n]:starts[n + 1]]`."""

    vocabulary: dict[str, int]
    starts: NDArray[np.int64]
    passages: NDArray[np.int32]
    weights: Floats
    size: int

    @classmethod
    def build(cls, texts: Sequence[str], languages: Path | None = None) -> Self:
        vocabulary: dict[str, int] = {}
        rows = [
            (vocabulary.setdefault(term, len(vocabulary)), passage, count)
            for passage, text in enumerate(texts)
            for term, count in Counter(terms(text, languages)).items()
        ]
        table = np.array(rows, np.int32).reshape(-1, 3)
        ids, passages, counts = table[np.argsort(table[:, 0], kind="stable")].T
        lengths = np.bincount(passages, counts, len(texts))
        relative = lengths[passages] * len(texts) / max(lengths.sum(), 1)
        weights = counts * (K1 + 1) / (counts + K1 * (1 - B + B * relative))
        starts = np.searchsorted(ids, np.arange(len(vocabulary) + 1))
        return cls(vocabulary, starts, passages.copy(), weights.astype(np.float32), len(texts))

    def scores(self, asked: set[str]) -> Floats:
        """As a share of what a passage of average length would score with each of the words once.

        That makes questions comparable: a word that no passage has counts against them all.
        """
        scores, possible = np.zeros(self.size, np.float32), 0.0
        for term in asked:
            number = self.vocabulary.get(term)
            start, end = (0, 0) if number is None else self.starts[number : number + 2]
            holding = max(int(end - start), 1)
            rarity = float(np.log1p((self.size - holding + 0.5) / (holding + 0.5)))
            scores[self.passages[start:end]] += rarity * self.weights[start:end]
            possible += rarity
        return scores / (possible or 1)
