"""A small classifier fitted from example phrases: kernel ridge regression, one score for each label.

Two texts are compared by their vectors and by the features that they share. A label scores about 1 on its own
examples and falls to 0 far from all of them, so one threshold declines what no example covers. The fit is a
single linear solve, with nothing random in it.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from haanji.pipeline.language.encoder import Floats
from haanji.pipeline.language.features import Features

_RIDGE = 0.2
_FILE = "classifier.npz"


class _Similarity:
    """Compares a text with every example. `shares` weigh the vector, and then each kind of feature."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._arrays = arrays
        self._centre = arrays["vectors"].mean(axis=0)
        centred = arrays["vectors"] - self._centre
        self._vectors = centred / np.linalg.norm(centred, axis=1, keepdims=True)
        self._places = {name: at for at, name in enumerate(arrays["features"].tobytes().decode().split("\n"))}
        self._starts = arrays["starts"].tolist()

    def to_examples(self, vector: Floats, features: Features) -> Floats:
        shares, count = self._arrays["shares"], len(self._vectors)
        centred = vector - self._centre
        alike = shares[0] * (self._vectors @ centred) / np.linalg.norm(centred)
        for kind, share in enumerate(shares[1:]):
            places = (self._places.get(f"{kind}{name}") for name in features[kind])
            spans = [(0, 0) if at is None else self._starts[at : at + 2] for at in places]
            if not spans:
                continue
            sizes = [end - start for start, end in spans]
            weights = np.square([_rarity(size, count) for size in sizes])
            holders = np.concatenate([self._arrays["holders"][start:end] for start, end in spans])
            shared = np.bincount(holders, np.repeat(weights, sizes), count)
            alike += share * shared / (self._arrays["lengths"][kind] * math.sqrt(weights.sum()))
        squared: Floats = np.square(alike)
        return squared


def _rarity(holders: int, examples: int) -> float:
    return math.log((examples + 1) / (holders + 1)) + 1


def fit(
    folder: Path,
    labels: Sequence[str],
    vectors: Floats,
    features: Sequence[Features],
    shares: Sequence[float],
) -> None:
    """Fit to examples, each with a label, a vector and features, and write the result into a folder."""
    holders: dict[str, list[int]] = defaultdict(list)
    for example, kinds in enumerate(features):
        for kind in range(len(shares) - 1):
            for name in kinds[kind]:
                holders[f"{kind}{name}"].append(example)
    squares = np.full((len(shares) - 1, len(labels)), 1e-9, np.float32)
    for name, examples in holders.items():
        squares[int(name[0]), examples] += _rarity(len(examples), len(labels)) ** 2
    arrays: dict[str, np.ndarray] = {
        "labels": np.array(list(dict.fromkeys(labels))),
        "shares": np.array(shares, np.float32),
        "vectors": vectors,
        "features": np.frombuffer("\n".join(holders).encode(), np.uint8),
        "starts": np.cumsum([0, *map(len, holders.values())]),
        "holders": np.concatenate(list(holders.values()), dtype=np.int32),
        "lengths": np.sqrt(squares),
    }
    similarity = _Similarity(arrays)
    kernel = np.stack([similarity.to_examples(*one) for one in zip(vectors, features, strict=True)])
    kernel[np.diag_indices_from(kernel)] += _RIDGE
    targets = np.array(labels)[:, None] == arrays["labels"]
    arrays["weights"] = np.linalg.solve(kernel, targets.astype(np.float32))
    np.savez(folder / _FILE, allow_pickle=False, **arrays)


class Classifier:
    def __init__(self, folder: Path) -> None:
        with np.load(folder / _FILE) as stored:
            arrays = dict(stored)
        self.vectors: Floats = arrays["vectors"]
        self._labels, self._weights = arrays["labels"].tolist(), arrays["weights"]
        self._similarity = _Similarity(arrays)

    def scores(self, vector: Floats, features: Features) -> dict[str, float]:
        scores = self._similarity.to_examples(vector, features) @ self._weights
        return dict(zip(self._labels, scores.tolist(), strict=True))
