"""Splits a model's stream into clean clauses for a voice. The first goes out early, as the caller waits."""

import re
import unicodedata
from pathlib import Path

from haanji.pipeline.language.sentences import ends_in_short_form
from haanji.pipeline.llm.markup import MarkupFilter

PIECE_WORDS = 3
FIRST_CLAUSE_WORDS = 12
LONGEST_CLAUSE_WORDS = 40
MOST_CHARACTERS = 600

_MARK = re.compile(r"[।॥?!\n]+|[.,;:—]+[\"'”’)*_]*")
_PLAIN_END = re.compile(r" (?!www$|functions$)[a-z']+$")
_WEB_ADDRESS = re.compile(r"https?$|://|\w\.\w+/")
_LINE_MARK = re.compile(r"^\s*(?:[-+*•]|>(?!\s*[\d₹$])|#{1,6}(?!\s*\d))\s+|^\s*\d{1,2}[.)]\s+")
_TOOL_NAME = re.compile(r"(?<![\w@./])functions\.\w+:?", re.ASCII)
# Markdown's marks touch a word on one side only, which sets them apart from 5*3, 5 * 3 and SAVE_20.
_EMPHASIS = re.compile(
    r"\*{2,}(?!(?<=\d\*\*)\d)|~~|(?<![^\s(\"“])[*_]+(?=\S)(?![\d*]+#)|(?<=\S)[*_]+(?![^\s.,;:!?।)\"”])"
)
_ESCAPE = re.compile(r"\\(?=[*_#$.\[\]()-])")
_PLAIN_GAP = re.compile(r"(?<=[^\d\s.#₹$])\s+(?=[^\d\s#₹$])")
_EMOJI_FROM = 0x2600


class ClauseSplitter:
    """One for each reply. `folder` holds a profile's own languages."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._filter = MarkupFilter()
        self._text = ""
        self._first = self._line_start = True

    def feed(self, delta: str, *, last: bool = False) -> list[str]:
        clauses = []
        for start in range(0, len(delta) or 1, 200):  # Bounds the rescanning of a reply that comes whole.
            self._text = self._filter.feed(delta[start : start + 200], self._text, last=last)
            while end := self._boundary():
                clauses += self._take(end)
        return clauses

    def finish(self) -> list[str]:
        return self.feed("", last=True) + self._take(len(self._text))

    def piece(self) -> str:
        """The whole words so far of the unfinished clause, once there are enough to be worth sending."""
        gaps = [gap.start() for gap in _PLAIN_GAP.finditer(self._text)]
        if not gaps or len(self._text[: gaps[-1]].split()) < PIECE_WORDS:
            return ""
        first = self._first
        piece, self._first = "".join(self._take(gaps[-1])), first
        return piece

    def _take(self, end: int) -> list[str]:
        raw, self._text = self._text[:end], self._text[end:]
        clause = _clean(_LINE_MARK.sub("", raw) if self._line_start else raw)
        self._line_start = raw.endswith("\n")
        if not any(char.isalnum() for char in clause):
            return []
        self._first = False
        return [clause]

    def _boundary(self) -> int:
        text = self._text
        for mark in _MARK.finditer(text):
            if self._ends_clause(mark[0][0], text[: mark.start()], text[mark.end() :]):
                return mark.end()
        if len(text) > MOST_CHARACTERS:  # No sentence: a runaway reply, which must not be scanned for ever.
            return len(text)
        most = FIRST_CLAUSE_WORDS if self._first else LONGEST_CLAUSE_WORDS
        if len(parts := text.split(maxsplit=most)) > most:
            gap = _PLAIN_GAP.search(text, len(text) - len(parts[-1]) - 1)
            return gap.start() if gap else 0
        return 0

    def _ends_clause(self, mark: str, before: str, after: str) -> bool:
        if mark in ".,;:—" and after[:1].isdecimal():
            return False
        if mark != "\n" and not after[:1].isspace() and _in_web_address(before):
            return False
        if mark in "।॥?!\n":
            return True
        number_may_follow = (after.strip() or "0")[0].isdecimal()
        if mark == ".":
            if ends_in_short_form(before, self._folder, before_number=number_may_follow):
                return False
            if self._first and not after and _PLAIN_END.search(before):
                return True  # Models write ".com" as one token, so the caller need not wait for the next.
            return after[:1].isspace() and not (self._line_start and before.strip().isdecimal())
        if not self._first or not (said := _clean(before).split()):
            return False
        if mark != ":" and not said[-1][-1].isdecimal() and not said[-1][0].isupper():
            return True
        # A number may follow that needs what came before: "2,350", "Pune, 411001", "PIN: 560034".
        return after[:1].isspace() and not number_may_follow


def without_markup(text: str) -> str:
    splitter = ClauseSplitter()
    return " ".join(splitter.feed(text) + splitter.finish())


def _in_web_address(before: str) -> bool:
    return bool(_WEB_ADDRESS.search(before.rpartition(" ")[2]))


def _clean(text: str) -> str:
    text = _EMPHASIS.sub("", _TOOL_NAME.sub("", _ESCAPE.sub("", text))).replace("|", " ")
    if not text.isascii():
        text = "".join(char for char in text if not _is_emoji(char))
    return re.sub(r" (?=[,.;:!?।](?!\d))", "", " ".join(text.split())).lstrip('"”’),;: ').removeprefix(". ")


def _is_emoji(char: str) -> bool:
    return char == "\ufe0f" or (ord(char) >= _EMOJI_FROM and unicodedata.category(char) in ("So", "Sk"))
