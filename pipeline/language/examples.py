"""The example phrases that the learned reader is fitted from: each language's, and a profile's own."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from haanji.pipeline.errors import HaanjiError, unknown
from haanji.pipeline.language import packs
from haanji.pipeline.language.phrases import spelled_out
from haanji.pipeline.language.understand import BUILT_IN_INTENTS

MEANINGS = ("yes", "listening", "no", "unsure", "condition", "question", "thanks", "other", *BUILT_IN_INTENTS)


class Example(NamedTuple):
    text: str
    meaning: str
    lang: str = ""


@cache
def built_in_examples(folder: Path | None) -> list[Example]:
    """`folder` holds a profile's own languages."""
    examples = []
    for path, table in packs.load("examples", folder):
        for meaning, phrases in table.items():
            if meaning not in MEANINGS:
                raise HaanjiError(f"{path}: {unknown('meaning', meaning, MEANINGS)}")
            block = "\n".join(map(str, phrases)) if isinstance(phrases, list) else str(phrases)
            texts = filter(None, map(str.strip, re.split(r"[|\n]", block)))
            examples += [Example(text, meaning, path.parent.name) for text in texts]
    return examples


def own_examples(intents: Mapping[str, Iterable[str]]) -> list[Example]:
    """A pattern stands for a few of the sentences that it matches."""
    found = (
        Example(text, name) for name, ones in intents.items() for one in ones for text in spelled_out(one)
    )
    return list(dict.fromkeys(found))
