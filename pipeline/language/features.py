"""What the learned reader sees of a text besides its vector: spelling, words, and the rules' parse of it.

The encoder knows little of romanised Hindi and is weak on negation. These features make up for both.
"""

from itertools import groupby, pairwise

from haanji.pipeline.language.lexicon import INTENT
from haanji.pipeline.language.understand import Understander
from haanji.pipeline.language.words import MARKS, PAUSE, sound

Features = list[set[str]]
"""Runs of letters, words and pairs of words, and roles and pairs of roles."""

_OPENERS = frozenset({"yes", "okay", "emphatic", "polite", "soft", INTENT + "hello", PAUSE})
_MOST_OPENERS = 5
_PADDING = frozenset({"glue", "polite", "closer", PAUSE})


def features(text: str, rules: Understander) -> Features:
    tokens = rules.lexicon.tokens(text)
    words = [sound(token) for token in tokens if token not in MARKS]
    padded = [f" {word} " for word in words]
    runs = {word[at : at + n] for word in padded for n in (2, 3, 4) for at in range(len(word) - n + 1)}
    terms = (term for term in rules.terms(tokens) if term.role not in _PADDING and not term.harmless)
    roles = ("not " * term.negated + term.role for term in terms)
    parse = _with_pairs([role for role, _ in groupby(roles)]) | {f"={rules.consent(text)}"}
    return [runs, _with_pairs(words), parse]


def gist(text: str, rules: Understander) -> str:
    """A text without the "yes", "okay" or "hello" that it opens with, which would colour its vector."""
    parts = text.split()
    for at, part in enumerate(parts[:_MOST_OPENERS]):
        if not all(term.role in _OPENERS for term in rules.terms(rules.lexicon.tokens(part))):
            return " ".join(parts[at:])
    return text


def _with_pairs(items: list[str]) -> set[str]:
    return {*items, *map(" ".join, pairwise(["^", *items, "$"]))}
