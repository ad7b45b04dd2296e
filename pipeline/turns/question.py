"""The part of a dialogue that turn-taking reads."""

from pathlib import Path
from typing import Protocol

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.expectation import Expectation


class Question(Protocol):
    @property
    def expectation(self) -> Expectation: ...

    @property
    def vocabulary(self) -> Path | None: ...

    def is_clear(self, heard: Heard) -> bool: ...
