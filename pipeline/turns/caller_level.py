"""Tells the caller's own voice from other voices in the room, by how loud it is.

The caller speaks into the phone and everyone else does not. Only differences count, so a caller who is quiet
throughout is heard like any other.
"""

from collections import deque
from collections.abc import Sequence
from statistics import fmean, median_high

BACKGROUND_DB = 12.0
# Halfway to the background. About 3% of a speaker's own one-word answers fall this far under their last.
DOUBTFUL_DB = BACKGROUND_DB / 2
# People raise their voice for "hello".
HELLO_DB = 2.0
_LOUDEST_SHARE, _FEWEST_FRAMES = 0.15, 3
_TURNS_KEPT = 5


def speech_level_db(levels_db: Sequence[float]) -> float:
    """The level of the loudest frames, which is much the same for one word as for a sentence."""
    count = max(_FEWEST_FRAMES, round(len(levels_db) * _LOUDEST_SHARE))
    return fmean(sorted(levels_db)[-count:])


class CallerLevel:
    """The level of the person who has been talking to us."""

    def __init__(self) -> None:
        self._answers: deque[float] = deque(maxlen=_TURNS_KEPT)
        self._other_turns: deque[float] = deque(maxlen=_TURNS_KEPT)

    def learn(self, level_db: float | None, *, answered: bool) -> None:
        """Takes the level of a turn. Chatter seldom answers our questions, so those that did count first.

        A doubtful level is ignored, or a second voice would become the caller's by talking on.
        """
        if level_db is not None and self.drop_db(level_db) <= DOUBTFUL_DB:
            (self._answers if answered else self._other_turns).append(level_db)

    def drop_db(self, level_db: float | None) -> float:
        """How far this is under the caller's usual level; nothing until they have spoken."""
        known = self._answers or self._other_turns
        return median_high(known) - level_db if known and level_db is not None else 0.0

    def forget(self) -> None:
        self._answers.clear()
        self._other_turns.clear()
