"""A model's stream as clean clauses for a voice. The first goes out early, since the caller is waiting."""

import re
import unicodedata

from haanji.pipeline.llm.unspoken import Unspoken

FIRST_CLAUSE_WORDS = 12
LONGEST_CLAUSE_WORDS = 40

_MARK = re.compile(r"[।॥?!\n]+|[.,;:—]+[\"'”’)*_]*")
_SHORT_FORMS = re.compile(
    r"(?:^|[\s(*])(?:rs|mr|mrs|ms|dr|st|sr|jr|smt|shri|prof|pvt|ltd|opp|apt|approx|vs|e\.g|i\.e|[ap]\.m|[a-z]|रु|रू|डॉ)$",
    re.IGNORECASE,
)
_PLAIN_END = re.compile(r" (?!www$|functions$)[a-z']+$")
_LIST_MARK = re.compile(r"^\s*(?:[-+•>]+|#+|\d{1,2}[.)])\s+")
_SYNTAX_WORD = re.compile(
    r"(?<![\w@.])(?:functions\.\w+|[A-Za-z][\w.]*_[A-Za-z0-9]\w*)(?![\w.]*@):?|https?://\S+", re.ASCII
)
_DECORATION = re.compile(r"[*`~{}\[\]<>\\]|#(?!\w)")
_PLAIN_GAP = re.compile(r"(?<=[^\d\s.#₹$])\s+(?=[^\d\s#₹$])")


class ClauseSplitter:
    """One for each reply."""

    def __init__(self) -> None:
        self._filter = Unspoken()
        self._text = ""
        self._first = True

    def feed(self, delta: str) -> list[str]:
        clauses = []
        for start in range(0, len(delta), 200):  # Bounds the rescanning when a reply comes in one piece.
            self._text = self._filter.feed(delta[start : start + 200], self._text)
            while end := self._boundary():
                clauses += self._take(end)
        return clauses

    def finish(self) -> list[str]:
        return self._take(len(self._text))

    def _take(self, end: int) -> list[str]:
        clause, self._text = _clean(self._text[:end]), self._text[end:]
        if not any(char.isalnum() for char in clause):
            return []
        self._first = False
        return [clause]

    def _boundary(self) -> int:
        text = self._text
        for mark in _MARK.finditer(text):
            if self._ends_clause(mark[0][0], text[: mark.start()], text[mark.end() :]):
                return mark.end()
        most = FIRST_CLAUSE_WORDS if self._first else LONGEST_CLAUSE_WORDS
        if len(parts := text.split(maxsplit=most)) > most:
            gap = _PLAIN_GAP.search(text, len(text) - len(parts[-1]) - 1)
            return gap.start() if gap else 0
        return 0

    def _ends_clause(self, mark: str, before: str, after: str) -> bool:
        if mark in "।॥?!\n":
            return True
        if after[:1].isdecimal():
            return False
        if mark == ".":
            if (
                self._first
                and not after
                and _PLAIN_END.search(before)
                and not _SHORT_FORMS.search(before[-8:])
            ):
                return True  # Models write ".com" as one token, so the caller need not wait for the next.
            if not after[:1].isspace() or _SHORT_FORMS.search(before[-8:]) or before.strip().isdecimal():
                return False
            # "No. 42" is a number, and "No. It is not" an answer.
            return before[-3:].strip().lower() != "no" or not (after.strip() or "0")[0].isdecimal()
        if not self._first or not (said := _clean(before).split()):
            return False
        if mark != ":" and not said[-1][-1].isdecimal() and not said[-1][0].isupper():
            return True
        # A number may follow that needs what came before: "2,350", "Pune, 411001", "PIN: 560034".
        return after[:1].isspace() and not (after.strip() or "0")[0].isdecimal()


def _clean(text: str) -> str:
    text = _DECORATION.sub("", _SYNTAX_WORD.sub("", _LIST_MARK.sub("", text)))
    text = re.sub(r"(?<![^\W_])_+|_+(?![^\W_])|\|", " ", text)
    if not text.isascii():  # Emoji and their selectors.
        text = "".join(
            char for char in text if char == "°" or (unicodedata.category(char) != "So" and char != "\ufe0f")
        )
    return re.sub(r" (?=[,.;:!?।])", "", " ".join(text.split())).lstrip('"”’),.;: ')
