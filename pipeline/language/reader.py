"""The learned reader, which guesses what a turn means from its likeness to example phrases.

One classifier knows the built-in meanings and another the profile's own intents. Each is fitted once on a
machine and kept on disk. Nothing is loaded until a turn needs it or `prepare` is called.
"""

import asyncio
import hashlib
import logging
import math
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from haanji.pipeline.language import packs
from haanji.pipeline.language.classifier import Classifier, fit
from haanji.pipeline.language.encoder import FORM, THREAD, Floats, cached, load_encoder
from haanji.pipeline.language.examples import Example, built_in_examples, own_examples
from haanji.pipeline.language.features import features, gist
from haanji.pipeline.language.understand import Understander, understander

logger = logging.getLogger(__name__)

NONE = ""
"""Among a profile's own intents, the label of everything else."""
RETRY_S = 300
WARM_UP_S = 20
_BUILT_IN_SHARES = (0.45, 0.22, 0.13, 0.2)
_OWN_SHARES = (0.65, 0.25, 0.1)
_SHARPNESS = 13
"""Turns scores into chances. At this value they match how often an example that was left out is got right."""
_BACKGROUND_STEP = 6
_FITTING_CODE = ("classifier", "evidence", "features", "lexicon", "negation", "phrases", "reader", "words")

_preparing = ThreadPoolExecutor(1, "reader-fit")
_models_dir: Path | None = None


def read_models_from(folder: Path | None) -> None:
    """Take the encoder's files from this folder, and never download them."""
    global _models_dir
    _models_dir = folder


@dataclass(frozen=True, slots=True)
class Guess:
    chances: Mapping[str, float]
    """For each built-in meaning. They add up to 1."""
    scores: Mapping[str, float]
    """For each of the profile's own intents, and `NONE`: about 1 for an example, and 0 far from any."""
    assent: float
    """The score for a plain yes of the words after any opening "yes", which has no say in it."""

    def chance(self, *meanings: str) -> float:
        return sum(self.chances.get(meaning, 0) for meaning in meanings)


class Reader:
    """One profile's learned reader, fitted from its `intents`. `folder` holds its own languages."""

    def __init__(self, intents: Mapping[str, Iterable[str]], folder: Path | None) -> None:
        self._intents, self._folder = intents, folder
        self._loading: Future[_Fitted | None] | None = None
        self._retry_at = math.inf

    def prepare(self) -> "Future[_Fitted | None]":
        """Start loading in the background, fitting first if the machine has no fit. None means it failed."""
        if self._loading is None or time.monotonic() > self._retry_at:
            self._retry_at, self._loading = math.inf, _preparing.submit(self._load)
        return self._loading

    async def read(self, text: str, lang: str, *, patience_s: float | None = None) -> Guess | None:
        """None if the reader cannot be loaded, or is still not ready after `patience_s`."""
        loading = self.prepare()
        if not loading.done():
            await asyncio.wait([asyncio.wrap_future(loading)], timeout=patience_s)
        if not loading.done() or (fitted := loading.result()) is None:
            return None
        return await asyncio.get_running_loop().run_in_executor(THREAD, fitted.guess, text, lang)

    def _load(self) -> "_Fitted | None":
        try:
            return _Fitted(own_examples(self._intents), self._folder)
        except Exception as error:  # Calls go on with the rules alone, and ask again more often.
            logger.warning("The learned reader is not available, so only the rules read turns: %s", error)
            self._retry_at = time.monotonic() + RETRY_S
            return None


def reader_for(rules: Understander) -> Reader:
    """The reader of a profile's intents. It outlives a reload that leaves the examples as they were."""
    return _reader(tuple(rules.examples.items()), rules.folder)


@lru_cache(maxsize=256)
def _reader(intents: tuple[tuple[str, tuple[str, ...]], ...], folder: Path | None) -> Reader:
    return Reader(dict(intents), folder)


async def warm_up(profiles: Iterable[Understander]) -> None:
    """Load these profiles' readers ahead of their calls. A first download goes on in the background."""
    loading = [asyncio.wrap_future(reader_for(rules).prepare()) for rules in profiles]
    if loading:
        await asyncio.wait(loading, timeout=WARM_UP_S)


class _Fitted:
    def __init__(self, own: list[Example], folder: Path | None) -> None:
        self._folder, self._encoder = folder, load_encoder(_models_dir)
        self._built_in = _built_in_classifier(folder)
        self._own = _own_classifier(own, folder) if own else None
        self.guess("", "")  # The runtime's first run is slow.

    def guess(self, text: str, lang: str) -> Guess:
        rules = understander(self._folder, lang)
        rest = gist(text, rules)
        vector = self._encoder.vector(rest)
        seen = vector, features(text, rules)
        odds = {name: math.exp(_SHARPNESS * score) for name, score in self._built_in.scores(*seen).items()}
        total = sum(odds.values())
        return Guess(
            {name: value / total for name, value in odds.items()},
            self._own.scores(*seen) if self._own else {},
            self._built_in.scores(vector, features(rest, rules))["yes"],
        )


@cache
def _built_in_classifier(folder: Path | None) -> Classifier:
    return _classifier(built_in_examples(folder), _BUILT_IN_SHARES, folder, dict)


def _own_classifier(own: list[Example], folder: Path | None) -> Classifier:
    """A sample of the built-in examples shows it what is none of the profile's intents."""
    built_in, names = built_in_examples(folder), {one.meaning for one in own}
    taken = {one.text.lower() for one in own}
    background = [
        one._replace(meaning=NONE)
        for at, one in enumerate(built_in)
        if (one.meaning in ("other", "question") or at % _BACKGROUND_STEP == 0)
        and one.meaning not in names
        and one.text.lower() not in taken
    ]

    def known() -> dict[str, Floats]:
        return dict(zip((one.text for one in built_in), _built_in_classifier(folder).vectors, strict=True))

    return _classifier(own + background, _OWN_SHARES, folder, known)


def _classifier(
    examples: list[Example],
    shares: tuple[float, ...],
    folder: Path | None,
    known_vectors: Callable[[], Mapping[str, Floats]],
) -> Classifier:
    """From the machine's cache, under a name that changes with anything that would change the fit."""

    def write(target: Path) -> None:
        logger.info("Fitting the learned reader to %d examples (once)", len(examples))
        encoder, known = load_encoder(), known_vectors()
        read = [(one.text, understander(folder, one.lang)) for one in examples]
        vectors = np.array([known[one[0]] if one[0] in known else encoder.vector(gist(*one)) for one in read])
        seen = [features(*one) for one in read]
        fit(target, [one.meaning for one in examples], vectors, seen, shares)

    code = [Path(__file__).with_name(f"{name}.py").read_bytes() for name in _FITTING_CODE]
    words = [table for _, table in packs.load("words", folder)]
    digest = hashlib.sha256(repr((FORM, examples, code, words)).encode()).hexdigest()
    return Classifier(cached(f"fit-{digest[:20]}", write))
