"""The part of a dialogue that turn-taking reads."""

from pathlib import Path
from typing import Protocol

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.expectation import Expectation


class Question(Protocol):
    @property
    def lang(self) -> str: ...

    @property
    def expectation(self) -> Expectation: ...

    @property
    def vocabulary(self) -> Path | None: ...

    def is_clear(self, heard: Heard) -> bool: ...


def language(question: Question) -> tuple[Path | None, str]:
    """The `folder` and `lang` with which to read the caller's words."""
    return question.vocabulary, question.lang
