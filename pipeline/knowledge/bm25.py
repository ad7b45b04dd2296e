"""Matching by words: BM25 over stems, with each term's weights worked out when the index is built."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import Stemmer  # type: ignore[import-not-found]
from numpy.typing import NDArray

from haanji.pipeline.language.words import words

Floats = NDArray[np.float32]
K1, B = 1.2, 0.75
_COMMON_TEXT = """
a about actually also am an and any anything are as at be been being but by came can come cant could did
didnt do does doesnt dont for from get give go going got had has have he hello her here hey hi his how i id
if ill im in into is isnt it its ive just know let like make many may me much my need no not now of oh ok
okay on or our out please put she should so some take tell than thank thanks that thats the their them then
there these they this those to too um uh up us use very want was way we well were what whats when where
which who why will with would yeah yes you your
aap hai hain ho ji ka kaise ke ki ko kya main mein mera mujhe se
आप और का कि की के कैसे को क्या जी तो पर भी मुझे में मेरा मेरी मेरे मैं यह से हूँ है हैं हो
"""
_COMMON = frozenset(words(_COMMON_TEXT))


def terms(text: str) -> list[str]:
    """A stemmer cannot be shared between threads, and costs little to make."""
    return list(Stemmer.Stemmer("english", 0).stemWords([w for w in words(text) if w not in _COMMON]))


@dataclass(frozen=True, slots=True)
class Bm25:
    """The passages that hold term `n` are `passages[starts[n]:starts[n + 1]]`."""

    vocabulary: dict[str, int]
    starts: NDArray[np.int64]
    passages: NDArray[np.int32]
    weights: Floats
    size: int

    @classmethod
    def build(cls, texts: Sequence[str]) -> Self:
        vocabulary: dict[str, int] = {}
        rows = [
            (vocabulary.setdefault(term, len(vocabulary)), passage, count)
            for passage, text in enumerate(texts)
            for term, count in Counter(terms(text)).items()
        ]
        table = np.array(rows, np.int32).reshape(-1, 3)
        ids, passages, counts = table[np.argsort(table[:, 0], kind="stable")].T
        lengths = np.bincount(passages, counts, len(texts))
        relative = lengths[passages] * len(texts) / max(lengths.sum(), 1)
        weights = counts * (K1 + 1) / (counts + K1 * (1 - B + B * relative))
        starts = np.searchsorted(ids, np.arange(len(vocabulary) + 1))
        return cls(vocabulary, starts, passages.copy(), weights.astype(np.float32), len(texts))

    def scores(self, question: str) -> Floats:
        """As a share of what a passage of average length would score with each of the words once.

        That makes questions comparable: a word that no passage has counts against them all.
        """
        scores, possible = np.zeros(self.size, np.float32), 0.0
        for term in set(terms(question)):
            number = self.vocabulary.get(term)
            start, end = (0, 0) if number is None else self.starts[number : number + 2]
            holding = max(int(end - start), 1)
            rarity = float(np.log1p((self.size - holding + 0.5) / (holding + 0.5)))
            scores[self.passages[start:end]] += rarity * self.weights[start:end]
            possible += rarity
        return scores / (possible or 1)
