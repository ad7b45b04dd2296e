"""A caller's turn word by word, keeping each word as it was written, for values that are dictated."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import dropwhile, groupby, takewhile
from pathlib import Path

from haanji.pipeline.language import packs
from haanji.pipeline.language.lexicon import Lexicon
from haanji.pipeline.language.numbers import parse_digits
from haanji.pipeline.language.phrases import UNKNOWN, Phrases
from haanji.pipeline.language.symbols import symbol_phrases
from haanji.pipeline.language.words import LETTER, MARKS, PAUSE, tokens, words

_PIECE = re.compile(rf"{LETTER}+(?:['’\u200c\u200d]{LETTER}+)*|\d+(?::\d+)*|[@_+.,;:!?।-]")
_DATED = re.compile(r"@(?:[dwm]\d|date|days|weeks)")
_WRITTEN = {"@": "at", "_": "underscore", "-": "dash", "+": "plus", ".": "dot"}
_ANSWERS = frozenset({"yes", "okay", "certain", "emphatic", "no", "not_after"})
_OPENERS = MARKS | _ANSWERS | {"contrast", "polite", "soft", "reaction"}
_NEAR = 5
_TELLING = frozenset({UNKNOWN, "qualifier", "regret"})


@dataclass(frozen=True, slots=True)
class Word:
    """One word, or several that make one number."""

    text: str
    start: int
    end: int
    key: str
    """The form in which its spellings compare equal."""
    role: str
    """Its section of words.yaml."""
    mark: str
    """Its section of fields.yaml, if it has one."""
    symbol: str
    """What the parsers of numbers and times take it for."""
    digits: str = ""

    @property
    def tells(self) -> bool:
        """Whether it carries a detail, unlike "please", "it" or "change"."""
        return bool(self.digits) or (self.role in _TELLING and self.mark in ("", "house", "first", "last"))

    @property
    def is_dated(self) -> bool:
        """Whether it is a day, a weekday or a month, or a word such as "tareekh"."""
        return bool(_DATED.match(self.symbol))

    @property
    def opens(self) -> bool:
        """Whether it is a word such as "yes", "no" or "but", with which an answer may open."""
        return self.role in _OPENERS and not self.digits


@cache
def _marks(folder: Path | None) -> Phrases:
    phrases = Phrases(words)
    for _, table in packs.load("fields", folder):
        letters = {f"={letters}": names for letters, names in table.get("letters", {}).items()}
        for mark, patterns in (letters | table).items():
            for pattern in packs.entries(patterns) if mark != "letters" else ():
                phrases.add(pattern, mark)
    return phrases


def _labels(phrases: Phrases, keys: list[str]) -> list[str]:
    return [label for label, start, end in phrases.scan(keys) for _ in range(start, end)]


def read_words(text: str, lexicon: Lexicon, folder: Path | None) -> list[Word]:
    pieces = list(_PIECE.finditer(text))
    plain = ["".join(tokens(piece[0])) or PAUSE for piece in pieces]
    keys = ["".join(lexicon.tokens(key)) for key in plain]
    roles, symbols = _labels(lexicon.phrases, keys), _labels(symbol_phrases(folder), plain)
    found = []
    for at, mark in enumerate(_labels(_marks(folder), plain)):
        piece, symbol = pieces[at], plain[at] if plain[at][0].isdecimal() else symbols[at]
        if piece[0] in _WRITTEN and (piece[0] == "@" or text[piece.end() : piece.end() + 1].strip()):
            mark = _WRITTEN[piece[0]]
        mark = "" if mark == UNKNOWN or mark in MARKS else mark
        found.append(Word(piece[0], piece.start(), piece.end(), keys[at], roles[at], mark, symbol))
    return list(_with_numbers(found, text, folder))


def keys_of(phrase: str, lexicon: Lexicon, folder: Path | None) -> list[str]:
    """A profile's phrase in the form in which it is compared with a turn's words."""
    return [word.key for word in read_words(phrase, lexicon, folder) if word.key not in MARKS]


def _with_numbers(said: list[Word], text: str, folder: Path | None) -> Iterator[Word]:
    """Joins "three oh two" and "teen sau do" into one word each. "302 203" stays two."""

    def part(at: int) -> int:
        """Zero for no part of a number, and the same value for the parts of one."""
        word = said[at]
        if word.key[0].isdecimal() and len(word.key) > 1:
            return at + 2
        if word.symbol in ("?0", "x2", "x3"):
            among = at > 0 and word.symbol == "?0" and said[at - 1].symbol.isdecimal()
            return among or (at + 1 < len(said) and said[at + 1].symbol.isdecimal())
        return word.symbol.isdecimal() or "*" in word.symbol

    for is_number, places in groupby(range(len(said)), part):
        run = [said[at] for at in places]
        whole = text[run[0].start : run[-1].end]
        if is_number and (digits := parse_digits(whole, folder)):
            mark = run[0].mark if len(run) == 1 and run[0].mark in ("pronoun", "at") else ""
            yield replace(run[0], text=whole, end=run[-1].end, key=digits, digits=digits, mark=mark)
        else:
            yield from run


def runs(said: list[Word], belongs: Callable[[Word], bool]) -> list[list[Word]]:
    """Each stretch of neighbouring words that belong."""
    return [list(run) for kept, run in groupby(said, belongs) if kept]


def ruled_out(said: list[Word], run: list[Word]) -> bool:
    """Whether a run is named only to be taken back: "not 302", "302 nahi", "instead of flat 302"."""
    first = bisect_left(said, run[0].start, key=lambda word: word.start)
    last = bisect_left(said, run[-1].end, key=lambda word: word.start)
    before = [word for word in said[max(first - _NEAR, 0) : first] if _matters(word)][-1:]
    after = [word for word in said[last : last + _NEAR] if _matters(word)][:1]
    return any(word.symbol == "@not" or word.mark == "instead_of" for word in before) or any(
        word.symbol == "@not_that" or word.mark == "replaced" for word in after
    )


def _matters(word: Word) -> bool:
    return word.mark not in ("filler", "house") and word.role != "glue"


def trimmed(said: list[Word]) -> list[Word]:
    """The words without the "no, my name is" before a value and the "please" after it."""
    kept = list(dropwhile(lambda word: word.opens or word.mark == "lead_in", said))
    while kept and (kept[-1].role in (*MARKS, "polite", "soft") or kept[-1].mark == "filler"):
        kept.pop()
    return kept


def after_answer(said: list[Word]) -> list[Word]:
    """The words after an opening "yes, but" or "no". The "leave it" of "leave it at the gate" stays."""
    opening = takewhile(lambda word: word.opens and word.mark not in _WRITTEN.values(), said)
    ends = [
        at + 1
        for at, word in enumerate(opening)
        if word.role in (*MARKS, "yes", "contrast") or word.symbol in ("@sorry", "@not_that")
    ]
    return said[max(ends, default=0) :]


def written(said: list[Word], text: str, *, numerals: bool = True) -> str:
    """The stretch of the turn that these words cover, with spoken numbers as numerals."""
    parts, at = [], said[0].start if said else 0
    for word in said:
        parts += [text[at : word.start], word.digits if numerals and word.digits else word.text]
        at = word.end
    return "".join(parts)
