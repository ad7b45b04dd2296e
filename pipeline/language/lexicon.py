"""Every language's words in one table, since callers mix languages within a sentence."""

import re
from collections.abc import Iterable, Mapping
from copy import copy
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, Self

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language import packs
from haanji.pipeline.language.phrases import Phrases
from haanji.pipeline.language.words import MARKS, sound, tokens, words

ROLES = frozenset(
    {"yes", "okay", "invite", "emphatic", "agree", "mild", "certain", "garbled", "want", "intend", "keep"}
    | {"no", "wrong", "trouble", "not", "cannot", "not_after"}
    | {"know", "unsure", "opinion", "condition", "contrast", "qualifier", "question", "request"}
    | {"eager", "regret", "reaction", "soft", "polite", "glue", "loose", "subject", "topic", "closer"}
)
NEGATORS = frozenset({"no", "not", "cannot", "not_after"})
INTENT = "intent:"
LANGUAGE = "language:"
TRAILING, DANGLING = "trailing", "dangling"
_ASIDES = frozenset({"polite", "soft", "reaction", "yes", "okay", "emphatic"})
_LISTS_BY_NAME = ("spellings", "intents", "languages", "machines")
_SECTIONS = ROLES | {"alone", "script", "common", "harmless", TRAILING, DANGLING, *_LISTS_BY_NAME}
_SOUND_LETTERS = 4
"""Shorter sounds are shared by words that have nothing to do with each other."""
AFFIRM, UNDO = "confirm", "cancel"
"""The two built-in intents that take sides: to go through with something, and to take it back."""


class Lexicon:
    """A language marked `alone` shares words with another, so it applies only when it is `speaking`."""

    def __init__(self, folder: Path | None, speaking: str) -> None:
        self.phrases = Phrases(self.words)
        self.machines = Phrases(self.words)
        self.trailing: dict[tuple[str, ...], str] = {}
        """Last words that promise more, each with its section."""
        self.scripts: dict[str, re.Pattern[str]] = {}
        self.used_by: dict[str, set[str]] = {}
        """For each language, the words that its data uses."""
        self._harmless: set[str] = set()
        self._spellings: dict[str, str] = {}
        alone = alone_languages(folder)
        tables = [(packs.language_code(path.parent.name), one) for path, one in packs.load("words", folder)]
        active = [(code, table) for code, table in tables if code not in alone or code == speaking]
        active.sort(key=lambda one: one[0] == speaking)  # The last one added wins a tie.
        for _, table in active:
            for word, variants in table.get("spellings", {}).items():
                self._spellings.update(dict.fromkeys(words(str(variants)), "".join(words(word))))
        for code, table in tables:
            self._add_language(code, table)
            if code in alone and code != speaking:
                self.used_by[code].update(self.words(" ".join(map(str, table.get("spellings", {}).values()))))
        for code, table in active:
            self._add_phrases(code, table)

    def with_intents(self, intents: Mapping[str, Iterable[str]]) -> Self:
        """A copy that also knows a profile's own phrases."""
        own = copy(self)
        own.phrases = self.phrases.copy()
        for name, examples in intents.items():
            for example in examples:
                own.phrases.add(example, INTENT + name, preferred=True)
        return own

    def tokens(self, text: str) -> list[str]:
        return [self._spellings.get(token, token) for token in tokens(text)]

    def words(self, text: str) -> list[str]:
        return [token for token in self.tokens(text) if token not in MARKS]

    def is_harmless(self, word: str) -> bool:
        return not self._harmless.isdisjoint(_ways_to_spell(word))

    def _add_language(self, code: str, table: dict[str, Any]) -> None:
        """What it takes to notice a language, or a request for one."""
        used = self.used_by.setdefault(code, set())
        used.update(self.words(str(table.get("common", ""))))
        if "script" in table:
            self.scripts[code] = re.compile(f"[{table['script']}]")
        for name, patterns in table.get("languages", {}).items():
            for pattern in packs.entries(patterns):
                used |= self.phrases.add(pattern, LANGUAGE + name)

    def _add_phrases(self, code: str, table: dict[str, Any]) -> None:
        used = self.used_by[code]
        for word in self.words(str(table.get("harmless", ""))):
            self._harmless |= _ways_to_spell(word)
        for role in filter(ROLES.__contains__, table):
            for pattern in packs.entries(table[role]):
                found = self.phrases.add(pattern, role)
                used |= found
                if len(found) == 1 and role in _ASIDES:
                    self.phrases.asides |= found
                elif len(found) == 1 and role in NEGATORS:
                    self.phrases.barriers |= found
        for name, patterns in table.get("intents", {}).items():
            for pattern in packs.entries(patterns):
                found = self.phrases.add(pattern, INTENT + name)
                used |= found
                if len(found) == 1 and name == "hello":
                    self.phrases.asides |= found
        for kind, patterns in table.get("machines", {}).items():
            for pattern in packs.entries(patterns):
                self.machines.add(pattern, kind)
        for section in (DANGLING, TRAILING):
            for entry in packs.entries(table.get(section, "")):
                self.trailing[tuple(self.words(entry))] = section


def _ways_to_spell(word: str) -> set[str]:
    return {word, f"~{heard}"} if len(heard := sound(word)) >= _SOUND_LETTERS else {word}


def _check(path: Path, table: dict[str, Any]) -> None:
    for section in table.keys() - _SECTIONS:
        guess = "".join(f" Did you mean `{name}`?" for name in get_close_matches(section, _SECTIONS, n=1))
        raise HaanjiError(f"{path}: there is no section `{section}`.{guess}")
    for section in _LISTS_BY_NAME:
        if not isinstance(table.get(section, {}), dict):
            raise HaanjiError(f"{path}: `{section}` must hold lines of the form `name: words`")


@cache
def alone_languages(folder: Path | None) -> frozenset[str]:
    tables = packs.load("words", folder)
    for path, table in tables:
        _check(path, table)
    marked = (path for path, table in tables if str(table.get("alone")).lower() == "true")
    return frozenset(packs.language_code(path.parent.name) for path in marked)


@cache
def lexicon(folder: Path | None = None, speaking: str = "") -> Lexicon:
    return Lexicon(folder, speaking)
