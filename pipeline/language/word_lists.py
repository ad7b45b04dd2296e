"""Named lists of phrases, and lines to say, from one file of each language's folder."""

from functools import cache
from pathlib import Path

from haanji.pipeline.language import packs
from haanji.pipeline.language.phrases import UNKNOWN, Phrases
from haanji.pipeline.language.words import words

_LINES = "lines"


class WordLists:
    """A list holds every language's phrases, since callers mix languages. A line is said in one."""

    def __init__(self, name: str, folder: Path | None) -> None:
        self._lists: dict[str, list[str]] = {}
        self._lines: dict[str, dict[str, str]] = {}
        self._compiled: dict[tuple[str, ...], Phrases] = {}
        for path, table in packs.load(name, folder):
            self._lines.setdefault(packs.language_code(path.parent.name), {}).update(table.get(_LINES, {}))
            for label in table.keys() - {_LINES}:
                self._lists.setdefault(label, []).extend(packs.entries(table[label]))

    def entries(self, label: str) -> list[str]:
        return self._lists.get(label, [])

    def phrases(self, *labels: str) -> Phrases:
        if labels not in self._compiled:
            compiled = Phrases(words)
            for label in labels:
                for pattern in self.entries(label):
                    compiled.add(pattern, label)
            self._compiled[labels] = compiled
        return self._compiled[labels]

    def has(self, text: str, *labels: str) -> bool:
        """Whether the text holds a phrase from any of these lists."""
        return any(span.label != UNKNOWN for span in self.phrases(*labels).scan(words(text)))

    def without(self, text: str, *labels: str) -> list[str]:
        """The words of the text that belong to no phrase of these lists."""
        said = words(text)
        return [said[span.start] for span in self.phrases(*labels).scan(said) if span.label == UNKNOWN]

    def line(self, name: str, lang: str) -> str:
        """In English if the language lacks it, and empty if English does too."""
        return self._lines.get(packs.language_code(lang), {}).get(name) or self._lines["en"].get(name, "")


@cache
def word_lists(name: str, folder: Path | None = None) -> WordLists:
    """`folder` holds a profile's own languages."""
    return WordLists(name, folder)
