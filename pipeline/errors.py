"""The error that users are shown."""

from collections.abc import Iterable
from difflib import get_close_matches


class HaanjiError(Exception):
    """Bad input or a broken set-up. The message names the cause and, where there is one, the fix."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that points nowhere, with the nearest one that does."""
    known = sorted(known)
    guess = get_close_matches(name, known, n=1)
    hint = f"did you mean `{guess[0]}`?" if guess else f"there are: {', '.join(known) or 'none'}"
    return f"there is no {kind} `{name}`; {hint}"
