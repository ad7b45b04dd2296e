"""Picking one of the options that a question offered."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from haanji.pipeline.language.dictation import Word, read_words
from haanji.pipeline.language.negation import CLAUSE_ENDS
from haanji.pipeline.language.symbols import symbols
from haanji.pipeline.language.understand import understander
from haanji.pipeline.language.words import MARKS

_FILLERS = frozenset({"glue", "subject", "polite", "closer", "reaction", "soft"})
_PARTS_OF_DAY = ("@morning", "@afternoon", "@evening", "@night")
_DOUBTS = frozenset({"unsure", "condition"})


def parse_choice(
    text: str, options: Mapping[str, Iterable[str]], folder: Path | None = None, *, by_position: bool = True
) -> str | None:
    """The key of the option that was named, by key, alias or position. None unless exactly one stands."""
    lexicon = understander(folder).lexicon
    names = {key: [_name(name, folder) for name in (str(key), *aliases)] for key, aliases in options.items()}
    vocabulary = {word for runs in names.values() for run in runs for word in run}
    heard = lexicon.tokens(text)
    roles = [label for label, start, end in lexicon.phrases.scan(heard) for _ in range(start, end)]
    heard = [
        _respelled(word, role, vocabulary) for word, role in zip(_plain(text, folder), roles, strict=True)
    ]
    mentions = _mentions(heard, roles, names)
    for start, end, _ in mentions:
        roles[start:end] = ["option"] * (end - start)
    if _DOUBTS.intersection(roles):
        return None
    if not mentions:
        place = position_named(read_words(text, lexicon, folder), len(options)) if by_position else None
        return list(options)[place - 1] if place else None
    chosen: set[str] = set()
    for place, (start, end, keys) in enumerate(mentions):
        previous_end = mentions[place - 1][1] if place else 0
        before, after = _clause(roles[previous_end:start][::-1]), _clause(roles[end:])
        if "no" in roles[previous_end:start]:  # "A, no, B"
            chosen.clear()
        if not ({"not", "cannot"} & before or "not_after" in after):
            chosen |= keys
    return chosen.pop() if len(chosen) == 1 else None


def _plain(phrase: str, folder: Path | None) -> list[str]:
    return [_as_numeral(token, folder) for token in understander(folder).lexicon.tokens(phrase)]


@lru_cache(maxsize=4096)
def _name(name: str, folder: Path | None) -> list[str]:
    """Kept, since a list of stations or products is read again at every turn."""
    return [word for word in _plain(name, folder) if word not in MARKS]


def _as_numeral(token: str, folder: Path | None) -> str:
    found = symbols(token, folder)
    return found[0] if len(found) == 1 and found[0].isdecimal() else token


def _respelled(word: str, role: str, vocabulary: set[str]) -> str:
    """Recognisers spell names freely."""
    if role != "unknown" or len(word) < 5 or word in vocabulary or word[0].isdecimal():
        return word
    close = get_close_matches(word, vocabulary, n=2, cutoff=0.84)
    return close[0] if len(close) == 1 else word


def _mentions(
    heard: list[str], roles: list[str], names: dict[str, list[list[str]]]
) -> list[tuple[int, int, set[str]]]:
    """The longest name at each point; failing any, words that belong to one option's names alone."""
    mentions, at = [], 0
    alone = sum(role not in _FILLERS and role not in MARKS for role in roles) == 0
    while at < len(heard):
        fits = [
            (len(run), key)
            for key, runs in names.items()
            for run in runs
            if run and heard[at : at + len(run)] == run
        ]
        size = max((length for length, _ in fits), default=0)
        # Option A is not named by the article in "a moment".
        is_article = (
            size == 1
            and _is_function_word(heard[at], roles[at])
            and heard[at + 1 : at + 2] not in ([], [","], ["?"])
        )
        if size and (not is_article or (alone and roles[at + 1] == "polite")):
            mentions.append((at, at + size, {key for length, key in fits if length == size}))
        at += size or 1
    if mentions:
        return mentions
    for at, word in enumerate(heard):
        owners = {key for key, runs in names.items() if any(word in run for run in runs)}
        if len(owners) == 1 and roles[at] == "unknown" and len(word) > 3:
            mentions.append((at, at + 1, owners))
    return mentions


def _is_function_word(word: str, role: str) -> bool:
    return role in ("glue", "subject") or (word == "a" and role != "unknown")


def _clause(roles: list[str]) -> set[str]:
    found = set()
    for role in roles:
        if role in CLAUSE_ENDS or role == "option":
            break
        found.add(role)
    return found


def position_named(said: list[Word], count: int) -> int | None:
    """Counts from 1. A bare number counts only when it is all that was said, unlike "the blue one"."""
    heard = {word.symbol for word in said}
    if heard & {"@not", "@not_that"} or any(word.is_dated or word.symbol in _PARTS_OF_DAY for word in said):
        return None
    places = {int(symbol[1:8]) for symbol in heard if symbol[0] == "#"}
    places |= {count} if "@last" in heard else set()
    others = [word for word in said if word.tells and not word.digits and word.symbol[0] != "#"]
    if not (places or others or heard & {"@minutes", "@hours", "@oclock", "@pm", "@am", "@at", "@after"}):
        places = {
            int(word.digits[:8])
            for before, word in zip([None, *said], said, strict=False)
            if word.digits
            and (word.mark != "pronoun" or not before or before.opens or before.mark == "position")
        }
    return place if len(places) == 1 and 1 <= (place := places.pop()) <= count else None
