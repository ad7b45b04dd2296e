"""Catalogue titles as a person would say them: one noun, from a table that a shop can extend."""

import logging
import re
from pathlib import Path

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language import packs
from haanji.pipeline.language.wording import wording
from haanji.pipeline.language.words import words

log = logging.getLogger(__name__)

SHORT_TITLE_WORDS = 3
MOST_NOUNS = 3
_MORE = re.compile(r"(\d{1,6}) more")
# What follows these describes the product, and often names another: "Sunglasses with Leather Case".
_DESCRIPTION = re.compile(r"\s(?:with|for)\s", re.IGNORECASE)
_SEPARATOR = re.compile(r"\s[-–—+]\s|[|,(\[]")


def _stems(text: str) -> tuple[str, ...]:
    return tuple(re.sub(r"(?<=ch|sh|ss)es$|(?<!s)s$", "", word) for word in words(text))


def _telling(title: str) -> list[str]:
    """A title's words without its praise and its sizes. The last of them say what the thing is."""
    puffery = {word for _, table in packs.load("speech") for word in table.get("puffery", "").split()}
    return [
        word
        for word in title.split()
        if not (puffery.issuperset(words(word)) or any(char.isdecimal() for char in word))
    ]


class Products:
    def __init__(self, nouns: dict[tuple[str, ...], dict[str, str]]) -> None:
        self._nouns = nouns
        self._longest = max(map(len, nouns), default=0)

    @classmethod
    def load(cls, *paths: Path) -> "Products":
        """Lines are `words, other words: {en: noun, hi: noun}`. Later files win; missing ones are skipped."""
        nouns = {}
        for path in filter(Path.exists, paths):
            for keys, noun in packs.read_table(path).items():
                if not isinstance(noun, dict) or not all(
                    isinstance(word, str) and word for word in noun.values()
                ):
                    raise HaanjiError(
                        f"{path}: `{keys}` needs a noun for each language, such as {{en: watch, hi: घड़ी}}"
                    )
                for key in packs.entries(keys):
                    nouns[_stems(key)] = {packs.language_code(lang): word for lang, word in noun.items()}
        return cls(nouns)

    def noun(self, title: str, lang: str) -> str:
        """Several items come as "Title A; Title B; 3 more", and are said as a list."""
        titles = [part.strip() for part in title.split("; ") if part.strip()]
        spoken = wording(lang)
        if len(titles) < 2 or spoken is None:
            return ", ".join(self._one(title, lang) for title in titles)
        counted = _MORE.fullmatch(titles[-1])
        nouns = [self._one(title, lang) for title in titles[: -1 if counted else None]]
        named = list(dict.fromkeys(nouns))[:MOST_NOUNS]
        if more := len(nouns) - len(named) + (int(counted[1]) if counted else 0):
            named.append(spoken.table["more_items"]["one" if more == 1 else "many"].format(more))
        return f"{', '.join(named[:-1])} {spoken.signs['and']} {named[-1]}"

    def _one(self, title: str, lang: str) -> str:
        parts = _SEPARATOR.split(_DESCRIPTION.split(title)[0])
        for part in parts:
            nouns = self._head(_stems(part))
            if noun := nouns.get(packs.language_code(lang)) or nouns.get("en"):
                return noun
        if len(title_words := [word for word in title.split() if words(word)]) <= SHORT_TITLE_WORDS:
            return " ".join(title_words).rstrip(",:;|-")
        log.warning("The product table has no %s noun for %r, so a few of its words are spoken", lang, title)
        telling = next((kept for part in parts if len(kept := _telling(part)) > 1), _telling(title))
        return " ".join((telling or title_words)[-SHORT_TITLE_WORDS:]).rstrip(",:;|-")

    def _head(self, stems: tuple[str, ...]) -> dict[str, str]:
        """The entry that ends last: a "watch strap" is a strap."""
        for end in range(len(stems), 0, -1):
            for start in range(max(0, end - self._longest), end):
                if nouns := self._nouns.get(stems[start:end]):
                    return nouns
        return {}
