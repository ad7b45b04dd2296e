"""The error for a file that an import option would make readable."""

from collections.abc import Sequence

from haanji.pipeline.errors import HaanjiError


class OptionNeeded(HaanjiError):
    """Its text ends with advice for the command line. The API gives the parts, for a form to offer."""

    def __init__(self, problem: str, option: str, example: str, choices: Sequence[str] = ()) -> None:
        super().__init__(f"{problem} (--{option} {example})")
        self.problem = problem
        self.option = option
        self.choices = list(choices)
