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
from haanji.pipeline.language.words import MARKS, tokens, words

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
_SECTIONS = ROLES | {"script", "spellings", "common", TRAILING, DANGLING, "intents", "languages", "machines"}
_LISTS_BY_NAME = ("spellings", "intents", "languages", "machines")


class Lexicon:
    def __init__(self, folder: Path | None) -> None:
        self.phrases = Phrases(self.words)
        self.machines = Phrases(self.words)
        self.trailing: dict[tuple[str, ...], str] = {}
        """Last words that promise more, each with its section."""
        self.scripts: dict[str, re.Pattern[str]] = {}
        self.used_by: dict[str, set[str]] = {}
        """For each language, the words that its data uses."""
        self._spellings: dict[str, str] = {}
        tables = packs.load("words", folder)
        for path, table in tables:
            _check(path, table)
            for word, variants in table.get("spellings", {}).items():
                self._spellings.update(dict.fromkeys(words(str(variants)), "".join(words(word))))
        for path, table in tables:
            self._add(packs.language_code(path.parent.name), table)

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

    def _add(self, code: str, table: dict[str, Any]) -> None:
        used = self.used_by.setdefault(code, set())
        used.update(self.words(str(table.get("common", ""))))
        if "script" in table:
            self.scripts[code] = re.compile(f"[{table['script']}]")
        for role in filter(ROLES.__contains__, table):
            for pattern in packs.entries(table[role]):
                found = self.phrases.add(pattern, role)
                used |= found
                if len(found) == 1 and role in _ASIDES:
                    self.phrases.asides |= found
                elif len(found) == 1 and role in NEGATORS:
                    self.phrases.barriers |= found
        for section, prefix in (("intents", INTENT), ("languages", LANGUAGE)):
            for name, patterns in table.get(section, {}).items():
                for pattern in packs.entries(patterns):
                    used |= self.phrases.add(pattern, prefix + name)
        for kind, patterns in table.get("machines", {}).items():
            for pattern in packs.entries(patterns):
                self.machines.add(pattern, kind)
        for section in (DANGLING, TRAILING):
            for entry in packs.entries(table.get(section, "")):
                self.trailing[tuple(self.words(entry))] = section


def _check(path: Path, table: dict[str, Any]) -> None:
    for section in table.keys() - _SECTIONS:
        guess = "".join(f" Did you mean `{name}`?" for name in get_close_matches(section, _SECTIONS, n=1))
        raise HaanjiError(f"{path}: there is no section `{section}`.{guess}")
    for section in _LISTS_BY_NAME:
        if not isinstance(table.get(section, {}), dict):
            raise HaanjiError(f"{path}: `{section}` must hold lines of the form `name: words`")


@cache
def lexicon(folder: Path | None = None) -> Lexicon:
    return Lexicon(folder)
