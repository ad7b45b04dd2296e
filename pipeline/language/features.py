"""What the learned reader sees of a text besides its vector: spelling, words, and the rules' parse of it.

The encoder knows little of romanised Hindi and is weak on negation. These features make up for both.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby, pairwise

from haanji.pipeline.language.understand import Understander
from haanji.pipeline.language.words import MARKS, PAUSE

Features = list[set[str]]
"""Runs of letters, words and pairs of words, and roles and pairs of roles."""

_SAME_SOUND = str.maketrans("wzq", "vjk")
_LOOSELY_SPELT = re.compile("[ah]")
_DOUBLED = re.compile(r"(.)\1+")
_PADDING = frozenset({"glue", "polite", "closer", PAUSE})


def features(text: str, rules: Understander) -> Features:
    tokens = rules.lexicon.tokens(text)
    words = [sound(token) for token in tokens if token not in MARKS]
    padded = [f" {word} " for word in words]
    runs = {word[at : at + n] for word in padded for n in (2, 3, 4) for at in range(len(word) - n + 1)}
    roles = ("not " * term.negated + term.role for term in rules.terms(tokens) if term.role not in _PADDING)
    parse = _with_pairs([role for role, _ in groupby(roles)]) | {f"={rules.consent(text)}"}
    return [runs, _with_pairs(words), parse]


def sound(word: str) -> str:
    """Roughly how a word sounds, in Latin letters, so that "मंज़िल", "manzil" and "manjil" are one word."""
    latin = "".join(map(_latin, word)).replace("ee", "i").replace("oo", "u").replace("ph", "f")
    return _DOUBLED.sub(r"\1", (latin[:1] + _LOOSELY_SPELT.sub("", latin[1:])).translate(_SAME_SOUND))


@lru_cache(maxsize=4096)
def _latin(character: str) -> str:
    """Unicode names the letters of Indian scripts by their sounds, as in DEVANAGARI LETTER KA."""
    if character.isascii():
        return "0" if character.isdigit() else character
    name = unicodedata.name(character, "")
    if name.endswith("ANUSVARA"):
        return "n"
    if name.startswith("LATIN"):
        return character
    return name.split()[-1].lower() if " LETTER " in name or " VOWEL SIGN " in name else ""


def _with_pairs(items: list[str]) -> set[str]:
    return {*items, *map(" ".join, pairwise(["^", *items, "$"]))}
