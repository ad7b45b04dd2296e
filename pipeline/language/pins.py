"""Finds the PINs in a caller's words, whether they were asked for or volunteered."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from haanji.pipeline.language.numbers import parse_digits
from haanji.pipeline.language.symbols import symbols
from haanji.pipeline.language.word_lists import word_lists
from haanji.pipeline.language.words import MARKS, tokens

MASK = "****"
NAMES = frozenset({"secret", "pin", "postal_pin", "code"})
"""The lists in secrets.yaml that name a PIN."""
SHORTEST, POSTAL, LONGEST = 3, 6, 8
_WORDS_AFTER_NAME, _WORDS_BEFORE_NAME = 8, 5
_NUMBER_SYMBOL = re.compile(r"\??\d+|x[23]|\*1000?")
"""See `symbols`: a number, its homophone, "double", "triple", "hundred" or "thousand"."""
_NUMBER, _PAUSE, _PASSWORD = "number", "pause", "<password>"
_MIXED = re.compile(r"(?=\S{6,64}$)(?=.*[A-Za-z])(?=.*[0-9])\S+")
_WRITTEN = re.compile(r"(\S+?)[,.?!।;:]*(?=\s|$)")


@dataclass(frozen=True, slots=True)
class Part:
    """A number, a phrase from secrets.yaml, a pause or another word, with its place in the text."""

    label: str
    start: int
    end: int
    digits: str = ""
    """Of a number. For a password of letters and digits, the whole word."""

    @property
    def may_be_secret(self) -> bool:
        return len(self.digits) >= SHORTEST and (len(self.digits) <= LONGEST or not self.digits.isdecimal())


@dataclass(frozen=True, slots=True)
class Utterance:
    parts: list[Part]

    @property
    def numbers(self) -> list[Part]:
        return [part for part in self.parts if part.digits]

    @property
    def is_only_numbers(self) -> bool:
        return all(part.label in (_NUMBER, _PAUSE, "link", "code") for part in self.parts)

    def named_numbers(self, names: frozenset[str]) -> Iterator[tuple[str, Part]]:
        """Each number that a name refers to, as in "my PIN is 4821" and "4821 is my PIN"."""
        for at, part in enumerate(self.parts):
            if part.label in names:
                found = _next_numbers(self.parts[at + 1 :][: 8 * _WORDS_AFTER_NAME], _WORDS_AFTER_NAME)
                before = self.parts[max(0, at - 8 * _WORDS_BEFORE_NAME) : at]
                for number in found or _next_numbers(before[::-1], _WORDS_BEFORE_NAME):
                    yield part.label, number


def _next_numbers(parts: list[Part], most_words: int) -> list[Part]:
    """The first number of a PIN's length, and any that correct it. After a pause, only links may lead."""
    found: list[Part] = []
    passed, paused, other_subject = 0, False, False
    for part in parts:
        if part.label == _PAUSE:
            paused, other_subject = True, False
        elif part.may_be_secret and not other_subject:
            found.append(part)
        elif part.label not in ("link", _NUMBER, *NAMES):
            passed, other_subject = passed + 1, paused
            if found or passed > most_words:
                break
    return found


def read(text: str, folder: Path | None = None) -> Utterance:
    """`folder` holds a profile's own languages."""
    lists, placed = word_lists("secrets", folder), []
    for word in _WRITTEN.finditer(text):
        is_password = _MIXED.fullmatch(word[1]) and not lists.has(word[1], "link", *sorted(NAMES))
        placed += [(token, word) for token in ([_PASSWORD] if is_password else tokens(word[0]))]
    said = [token for token, _ in placed]
    parts = []
    for label, start, end in lists.phrases("link", *sorted(NAMES)).scan(said):
        if said[start] == _PASSWORD:
            parts.append(Part(_PASSWORD, *placed[start][1].span(1), placed[start][1][1]))
            continue
        if said[start] in MARKS:
            label = _PAUSE
        elif end == start + 1 and (said[start][0].isdecimal() or _is_number_word(said[start], folder)):
            label = _NUMBER
        parts.append(Part(label, placed[start][1].start(), placed[end - 1][1].end(1)))
    return Utterance(list(_join_numbers(parts, text, folder)))


@lru_cache(maxsize=4096)
def _is_number_word(word: str, folder: Path | None) -> bool:
    return any(map(_NUMBER_SYMBOL.fullmatch, symbols(word, folder)))


def _join_numbers(parts: list[Part], text: str, folder: Path | None) -> Iterator[Part]:
    """Makes one part of digits that were dictated one by one, or in groups."""
    for is_number, group in groupby(parts, lambda part: part.label in (_NUMBER, _PAUSE)):
        run = list(group)
        numerals = [part for part in run if part.label == _NUMBER]
        if not (is_number and numerals):
            yield from run
            continue
        last = numerals[-1]
        if run[-1] is last is not parts[-1] and symbols(text[last.start : last.end], folder)[0][0] == "?":
            numerals.pop()  # The "for" of "one two three four for my card".
        yield from run[:1] if run[0].label == _PAUSE else ()
        for start, end in _spans(numerals, text):
            yield Part(_NUMBER, start, end, parse_digits(text[start:end], folder))
        yield from run[-1:] if run[-1].label == _PAUSE else ()


def _spans(numerals: list[Part], text: str) -> list[tuple[int, int]]:
    """Two long numerals side by side are two numbers, unless they are the halves of a mobile number."""
    spans: list[tuple[int, int]] = []
    before = 0
    for part in numerals:
        size = sum(map(str.isdecimal, text[part.start : part.end]))
        gap = text[spans[-1][1] : part.start] if spans else ""
        long_ones = (size > SHORTEST) + (before > SHORTEST)
        apart = gap and (long_ones >= (1 if gap.strip() else 2)) and not size == before == 5
        if spans and not apart:
            spans[-1] = (spans[-1][0], part.end)
        else:
            spans.append((part.start, part.end))
        before = size
    return spans


def replaced(text: str, replacements: dict[Part, str]) -> str:
    done = len(text)
    for part in sorted(replacements, key=lambda part: -part.start):
        if part.start < done:  # Two numbers may share one written word.
            text, done = f"{text[: part.start]}{replacements[part]}{text[min(part.end, done) :]}", part.start
    return text
