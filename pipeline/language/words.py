"""Splitting text into words, so that the ways of typing or transcribing one word compare equal."""

import re
import unicodedata
from functools import lru_cache

PAUSE = ","
QUESTION = "?"
MARKS = frozenset({PAUSE, QUESTION})
RECENT_TURNS = 32
"""A turn is read many times while it is being decided, so the work on this many is kept."""
_LONGEST_KEPT = 2000

LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0971-\u0dff])"
"""`\\w` leaves out the vowel signs of Indian scripts, and would cut every word at them."""

_TOKEN = re.compile(rf"{LETTER}+|[0-9]+(?:[.,:][0-9]+)*|[?,.;:!।॥\n—]")
_DIGIT = re.compile(r"(?![0-9])\d")
_DRAWN_OUT = re.compile(r"([a-z])\1{2,}")
_HALF_NASAL = re.compile("[ङञणनम]्(?=[क-घच-झट-ढत-धप-भशस])")
_LAUGH = re.compile(rf"(?<!{LETTER})(ha|हा)(?:[ ,-]*\1)+(?!{LETTER})")
_DOTTED = re.compile(r"\b([ap])\. ?m\b\.?")
# Apostrophes, joiners and the nukta come and go; the two nasal signs are used for each other.
_FOLD = str.maketrans({"ँ": "ं", **dict.fromkeys("'’‘`\u200b\u200c\u200d\ufeff\u093c")})
_SAME_SOUND = str.maketrans("wzq", "vjk")
_LOOSELY_SPELT = re.compile("[ah]")
_DOUBLED = re.compile(r"(.)\1+")


def ascii_digits(text: str) -> str:
    return text if text.isascii() else _DIGIT.sub(lambda digit: str(int(digit[0])), text)


def tokens(text: str) -> list[str]:
    """Words and numerals, with `PAUSE` and `QUESTION` where there was punctuation."""
    return list(_tokens(text) if len(text) > _LONGEST_KEPT else _recent_tokens(text))


def _tokens(text: str) -> list[str]:
    text = text.casefold().translate(_FOLD)
    if not text.isascii():
        text = _HALF_NASAL.sub("ं", ascii_digits(unicodedata.normalize("NFKC", text).translate(_FOLD)))
    text = _DRAWN_OUT.sub(r"\1\1", _DOTTED.sub(r"\1m", text))
    if "ha" in text or "हा" in text:
        text = _LAUGH.sub("haha", text)  # One "ha" is a Hindi yes.
    return [PAUSE if token in ".;:!।॥\n—" else token for token in _TOKEN.findall(text)]


_recent_tokens = lru_cache(maxsize=RECENT_TURNS)(_tokens)


def words(text: str) -> list[str]:
    return [token for token in tokens(text) if token not in MARKS]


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
