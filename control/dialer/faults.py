"""Keeps calls in the queue while this worker could not serve them, and shows why on each."""

import logging
from collections.abc import Callable
from time import monotonic

import asyncpg

logger = logging.getLogger(__name__)

FaultOf = Callable[[str, str], str | None]
"""Given a profile's name and a language, says what would make such a call fail now, if anything."""

CANNOT_DIAL = "cannot be dialled: "
_MARK_EVERY_S = 5
_LONGEST_REASON = 500

_MARK = """
update calls set reason = $3
where status = 'queued' and profile = $1 and lang = $2 and due_at <= moment()
  and reason is distinct from $3"""
_UNMARK = "update calls set reason = null where status = 'queued' and starts_with(reason, $1)"


class DialFaults:
    """Calls are skipped and not postponed, so they keep their place and another worker may take them."""

    def __init__(self, fault_of: FaultOf) -> None:
        self._fault_of = fault_of
        self.current: dict[tuple[str, str], str] = {}
        """What is wrong, by profile and language."""
        self._marked_s: float | None = None
        self._stale_marks = True  # An earlier run may have left some.

    def skipped(self) -> list[str]:
        return [f"{profile}/{lang}" for profile, lang in self.current]

    def holds(self, profile: str, lang: str) -> bool:
        """Look for a fault, and remember the answer."""
        known, fault = self.current.get((profile, lang)), self._fault_of(profile, lang)
        if fault and fault != known:
            logger.error("Calls of %s in %s wait in the queue: %s", profile, lang, fault)
            self.current[profile, lang], self._marked_s = fault, None
        elif known and not fault:
            logger.info("Calls of %s in %s are dialled again", profile, lang)
            del self.current[profile, lang]
            self._stale_marks = True
        return bool(fault)

    async def refresh(self, connection: asyncpg.Connection) -> None:
        """Look at the known faults again, and bring the waiting calls' reasons up to date."""
        for profile, lang in list(self.current):
            self.holds(profile, lang)
        if self._stale_marks:
            await connection.execute(_UNMARK, CANNOT_DIAL)
            self._stale_marks, self._marked_s = False, None
        if self._marked_s is None or monotonic() - self._marked_s > _MARK_EVERY_S:
            self._marked_s = monotonic()
            for (profile, lang), fault in self.current.items():
                await connection.execute(_MARK, profile, lang, CANNOT_DIAL + fault[:_LONGEST_REASON])
