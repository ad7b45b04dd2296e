"""Building the language tables ahead of a call: on first use they would stall the audio clock."""

from collections.abc import Iterable
from pathlib import Path

from haanji.pipeline.language.examples import built_in_examples
from haanji.pipeline.language.speakable import speakable
from haanji.pipeline.language.symbols import symbols
from haanji.pipeline.language.understand import understander


def preload(languages: Iterable[str], folder: Path | None = None) -> None:
    """Also raises `HaanjiError` for a fault in `folder`, while no phone is ringing."""
    tags = list(languages)
    for source in {None, folder}:
        understander(source)
        built_in_examples(source)
        symbols("", source)
        for lang in tags:
            understander(source, lang)
            speakable("", lang, source)
