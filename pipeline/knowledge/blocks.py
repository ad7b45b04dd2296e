"""What every format is read into: headings, questions and paragraphs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Literal

from haanji.pipeline.language.word_lists import WordLists

_ITEM = re.compile(r"(?:[-*•·▪◦●–\uf0b7]|\d{1,3}[.)])\s+")
_ENDS = tuple(".!?।:;")
_LONGEST_QUESTION = 200
_TITLE_WORDS = 8


@dataclass(frozen=True, slots=True)
class Block:
    kind: Literal["heading", "question", "text"]
    text: str
    page: int = 0
    level: int = 0
    """Of a heading; the highest has the smallest."""


def looks_like_heading(text: str) -> bool:
    """A few words with no punctuation."""
    return len(text.split()) <= _TITLE_WORDS and not re.search(r"[.!?:।\d\n]|^\W", text)


class Markers:
    """Makes blocks of text, knowing each language's labels for a question and an answer, such as `Q:`."""

    def __init__(self, lists: WordLists) -> None:
        asked, answered = (
            "|".join(
                re.escape(label) + (" ?\\d* ?:" if len(label) <= shortest else " ?\\d* ?[:.)]+")
                for label in labels
            )
            for labels, shortest in (
                (lists.entries("question"), 0),
                (lists.entries("answer"), 1),
            )  # Not "A. Rao".
        )
        self._asked = re.compile(rf"(?:{asked})\s*", re.IGNORECASE)
        self._answered = re.compile(rf"(?:{answered})-?\s*", re.IGNORECASE)
        self._question_then_answer = re.compile(rf"(?<=\?) (?={self._answered.pattern})", re.IGNORECASE)

    def heading(self, text: str, level: int, page: int = 0) -> Block:
        text = _strip(_ITEM, " ".join(text.split()))
        asks = "?" in text or self._asked.match(text)
        return Block("question" if asks else "heading", _strip(self._asked, text), page, level)

    def paragraph(self, lines: Iterable[str], page: int = 0) -> Iterator[Block]:
        """Rejoin wrapped lines. A list item, or a question on a line of its own, starts a new block."""
        held: list[str] = []
        tidy = (" ".join(line.split()) for line in lines)
        for line in (part for whole in tidy for part in self._question_then_answer.split(whole, 1) if part):
            if _ITEM.match(line) or self._asked.match(line) or self._answered.match(line):
                yield from self._release(held, page)
            line = _strip(self._answered, _strip(_ITEM, line))
            starts = not held or held[-1].endswith(_ENDS)
            if line.endswith("?") and starts and len(line) <= _LONGEST_QUESTION and ". " not in line[5:]:
                yield from self._release(held, page)
                yield Block("question", _strip(self._asked, line), page)
            elif line:
                held.append(line)
                if line.endswith("?") and self._asked.match(held[0]):
                    yield from self._release(held, page)
        yield from self._release(held, page)

    def _release(self, held: list[str], page: int) -> Iterator[Block]:
        text = " ".join(held)
        held.clear()
        if self._asked.match(text):
            question, mark, answer = _strip(self._asked, text).partition("?")
            yield Block("question", question + mark, page)
            yield from [Block("text", answer.strip(), page)] if answer else ()
        elif text:
            yield sentence(text, page)


def sentence(text: str, page: int = 0) -> Block:
    return Block("text", text if text.rstrip("\"')”’").endswith(_ENDS) else f"{text}.", page)


def settle_headings(blocks: Iterable[Block]) -> Iterator[Block]:
    """Makes text of what only looks like a heading: a short answer, or a line with nothing under it."""
    before: Block | None = None
    for block, after in pairwise(chain(blocks, [None])):
        assert block is not None
        if block.kind == "heading" and block.text:
            answers = before is not None and before.kind == "question" and not before.level
            heads_nothing = after is None or (after.kind == "heading" and after.level == block.level)
            if answers or (heads_nothing and before is not None):
                block = sentence(block.text, block.page)
        yield (before := block)


def _strip(marker: re.Pattern[str], text: str) -> str:
    return text[found.end() :] if (found := marker.match(text)) else text
