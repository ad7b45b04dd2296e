"""Turning any language's words for numbers and times into one set of symbols, for the parsers."""

from functools import cache
from pathlib import Path

from haanji.pipeline.language import packs
from haanji.pipeline.language.phrases import UNKNOWN, Phrases
from haanji.pipeline.language.wording import wording
from haanji.pipeline.language.words import MARKS, PAUSE, tokens, words

WORD = "@word"
"""A word that no parser knows."""


@cache
def symbol_phrases(folder: Path | None) -> Phrases:
    phrases = Phrases(words)
    for path, _ in packs.load("speech", folder):
        if spoken := wording(path.parent.name, folder):
            for number, word in enumerate(spoken.small):
                phrases.add(word, str(number))
            for number in range(1, 32):
                phrases.add(spoken.ordinal(number, "th"), f"#{number}")
            for number, word in spoken.round.items():
                size = next(size for size, _ in spoken.scales if size <= number)
                phrases.add(f"({word.replace('/', '|')})", f"{number // size} *{size}")
            for size, word in spoken.scales:
                phrases.add(f"({word.replace('/', '|')})", f"*{size}")
            for prefix, section, first in (
                ("@m", "months", 1),
                ("@w", "weekdays", 0),
                ("@d", "near_days", 0),
            ):
                for number, word in enumerate(spoken.listed(section), first):
                    phrases.add(word, f"{prefix}{number}")
    for _, table in packs.load("heard", folder):
        for number, spellings in enumerate(str(table.get("numbers", "")).split()):
            phrases.add(spellings.replace("/", "|"), str(number))
        for symbol, patterns in table.get("symbols", {}).items():
            for pattern in packs.entries(patterns):
                phrases.add(pattern, symbol)
    return phrases


def symbols(text: str, folder: Path | None = None) -> list[str]:
    """Numerals stand for themselves: "kal paanch baje aana" is `@d1 5 @oclock @word`."""
    heard = tokens(text)
    found: list[str] = []
    for label, start, _ in symbol_phrases(folder).scan(heard):
        token = heard[start]
        if label in MARKS:
            found.append(PAUSE)
        elif label != UNKNOWN:
            found += label.split()
        elif token in ("st", "nd", "rd", "th") and found and found[-1].isdecimal():
            found[-1] = f"#{found[-1]}"
        else:
            found.append(token if token[0].isdecimal() else WORD)
    return found
