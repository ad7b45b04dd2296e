"""Finding the longest known phrase at each point of an utterance.

A pattern is words, with `(a|b c)` for a choice, `[a|b]` for an optional part and `*` for up to three other
words. `^` and `$` tie it to the start and end of a clause, and a leading `=` to the whole utterance.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

from haanji.pipeline.language.words import MARKS

GAP_WORDS = 3
UNKNOWN = "unknown"
_PART = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|[^\s(\[]+")
_ANCHORS = frozenset("^$=")
_SPELLED_OUT = 12


def is_pattern(phrase: str) -> bool:
    return any("|" in part or part[0] == "[" or part in {"*", *_ANCHORS} for part in _PART.findall(phrase))


def spelled_out(phrase: str) -> list[str]:
    """A few of the sentences that a pattern matches. A plain phrase is its own only sentence."""
    if not is_pattern(phrase):
        return [phrase.strip()]
    parts = [part for part in _PART.findall(phrase) if part not in {"*", *_ANCHORS}]
    options = [part.strip("()[]").split("|") + [""] * (part[0] == "[") for part in parts]
    return [" ".join(filter(None, words)) for words in islice(product(*options), _SPELLED_OUT)]


class Span(NamedTuple):
    label: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class _Slot:
    options: dict[str, list[list[str]]]
    """By first word. Empty for a gap."""
    optional: bool


@dataclass(frozen=True, slots=True)
class _Pattern:
    label: str
    slots: list[_Slot]
    anchors: frozenset[str]
    preferred: bool
    needs: frozenset[str]
    """It cannot match without one of these words, which begin its last part that is not optional."""


class Phrases:
    def __init__(self, split: Callable[[str], list[str]]) -> None:
        self._split = split
        self._by_first_word: dict[str, list[_Pattern]] = {}
        self.asides: set[str] = set()
        """Words that anchors look past, such as "please"."""
        self.barriers: set[str] = set(MARKS)
        """Words that a gap never swallows, such as "not"."""

    def copy(self) -> "Phrases":
        """One that can be added to, and leaves this as it is."""
        other = copy(self)
        other._by_first_word = {word: list(found) for word, found in self._by_first_word.items()}
        return other

    def add(self, pattern: str, label: str, *, preferred: bool = False) -> set[str]:
        """Returns the words that the pattern uses."""
        parts = _PART.findall(pattern)
        anchors = _ANCHORS.intersection(parts)
        slots = [self._slot(part) for part in parts if part not in anchors]
        slots = [slot for slot in slots if slot.options or slot.optional]
        needs = next((slot.options for slot in reversed(slots) if not slot.optional), {})
        compiled = _Pattern(label, slots, anchors, preferred, frozenset(needs))
        first: set[str] = set()
        for slot in slots:
            first.update(slot.options)
            if not slot.optional:
                break
        for word in first:
            self._by_first_word.setdefault(word, []).append(compiled)
        return {word for slot in slots for group in slot.options.values() for run in group for word in run}

    def _slot(self, part: str) -> _Slot:
        options: dict[str, list[list[str]]] = {}
        for option in part.split("|"):
            if run := self._split(option):
                options.setdefault(run[0], []).append(run)
        return _Slot(options, part[0] in "[*")

    def scan(self, tokens: list[str]) -> Iterator[Span]:
        """Cover the tokens, left to right. A tie goes to a preferred, an anchored, then a later pattern."""
        content = [at for at, token in enumerate(tokens) if not self._is_edge(token)]
        start, present = 0, set(tokens)
        while start < len(tokens):
            token = tokens[start]
            best, label = (start, False, False), token if token in MARKS else UNKNOWN
            for pattern in self._by_first_word.get(token, ()):
                if pattern.needs and pattern.needs.isdisjoint(present):
                    continue
                for end in self._ends(pattern, tokens, start):
                    rank = (end, pattern.preferred, bool(pattern.anchors))
                    if rank >= best and self._anchored(pattern.anchors, tokens, start, end, content):
                        best, label = rank, pattern.label
            end = max(best[0], start + 1)
            yield Span(label, start, end)
            start = end

    def _ends(self, pattern: _Pattern, tokens: list[str], start: int) -> set[int]:
        ends = {start}
        for slot in pattern.slots:
            reached = set(ends) if slot.optional else set()
            for at in ends:
                if not slot.options:
                    for step, token in enumerate(tokens[at : at + GAP_WORDS], 1):
                        if token in self.barriers:
                            break
                        reached.add(at + step)
                elif at < len(tokens):
                    for run in slot.options.get(tokens[at], ()):
                        if tokens[at : at + len(run)] == run:
                            reached.add(at + len(run))
            if not (ends := reached):
                break
        ends.discard(start)
        return ends

    def _is_edge(self, token: str) -> bool:
        return token in MARKS or token in self.asides

    def _anchored(
        self, anchors: frozenset[str], tokens: list[str], start: int, end: int, content: Sequence[int]
    ) -> bool:
        if "=" in anchors:
            return not content or (start <= content[0] and content[-1] < end)
        if "^" in anchors and start > 0 and not self._is_edge(tokens[start - 1]):
            return False
        return "$" not in anchors or end == len(tokens) or self._is_edge(tokens[end])
