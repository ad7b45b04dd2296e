"""Tells a full stop that ends a sentence from one that ends a short form, by each `sentences.yaml`."""

import re
from functools import cache
from pathlib import Path

from haanji.pipeline.language import packs

_LAST_WORD = re.compile(r"[^\s(*]*\Z")
_INITIALS = re.compile(r"(?:[a-z]\.)*[a-z]")
_SENTENCE_END = re.compile(r"[.!?।]\s+")
_LONGEST = 12


@cache
def _forms(section: str, folder: Path | None) -> frozenset[str]:
    tables = (table for _, table in packs.load("sentences", folder))
    return frozenset(form.casefold() for table in tables for form in packs.entries(table.get(section, "")))


def ends_in_short_form(before: str, folder: Path | None = None, *, before_number: bool = False) -> bool:
    """Whether a full stop after this text belongs to its last word, as in "Dr. Rao" or "No. 42"."""
    word = _LAST_WORD.findall(before[-_LONGEST:])[0].casefold()
    if _INITIALS.fullmatch(word) or word in _forms("short_forms", folder):
        return True
    return before_number and word in _forms("before_numbers", folder)


def split_sentences(text: str, folder: Path | None = None) -> list[str]:
    sentences, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        before, number = (
            text[max(start, end.start() - _LONGEST) : end.start()],
            text[end.end() :][:1].isdecimal(),
        )
        if end[0][0] != "." or not ends_in_short_form(before, folder, before_number=number):
            sentences.append(text[start : end.start() + 1])
            start = end.end()
    return [*sentences, text[start:]] if text[start:] else sentences
