"""An attempt's transcript and events, written in batches so that the conversation never waits."""

import asyncio
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from haanji.control.calls.attempts import append, rewrite
from haanji.control.db.journal import Journal
from haanji.control.metrics import count_event, count_turn
from haanji.pipeline.record import TURN_CONTENT, Turn

_GATHER_S = 0.25
_MOST_ROWS = 20_000
_CONTENT = {"turns": TURN_CONTENT, "events": ("data",)}
_TURN_FIELDS = [field.name for field in fields(Turn)]


class AttemptLog:
    def __init__(self, journal: Journal, call_id: str, attempt_id: str) -> None:
        self._journal = journal
        self._call_id = call_id
        self._attempt_id = attempt_id
        self._rows: dict[str, list[dict[str, Any]]] = {"turns": [], "events": []}
        self._counts = {"turns": 0, "events": 0}
        self._timer: asyncio.TimerHandle | None = None
        self._hide: Callable[[Any], Any] | None = None
        self._kept: dict[str, list[dict[str, Any]]] = {"turns": [], "events": []}
        """Rows whose words may yet turn out to be a secret."""

    def turn(self, turn: Turn) -> None:
        count_turn(turn)
        self._add("turns", {name: getattr(turn, name) for name in _TURN_FIELDS})

    def event(self, kind: str, at_ms: int | None = None, **data: Any) -> None:
        count_event(kind, data)
        self._add("events", {"kind": kind, "at_ms": at_ms, "data": data})

    def redact(self, hide: Callable[[Any], Any]) -> None:
        self._hide = hide
        changed = {
            table: [row for row in rows if _hide_in(row, table, hide)] for table, rows in self._kept.items()
        }
        if any(changed.values()):
            self._journal.post(rewrite, call_id=self._call_id, **changed)

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
            self._journal.post(append, call_id=self._call_id, **self._rows)
            self._rows = {"turns": [], "events": []}

    def _add(self, table: str, row: dict[str, Any]) -> None:
        if self._counts[table] == _MOST_ROWS:
            self._journal.dropped += 1
            return
        row = {"attempt_id": self._attempt_id, "index": self._counts[table], **row}
        if self._hide:
            _hide_in(row, table, self._hide)
            self._kept[table].append(row)
        self._rows[table].append(row)
        self._counts[table] += 1
        if not self._timer:
            # Every call's log flushes on the same beat, so that they share a transaction.
            loop = asyncio.get_running_loop()
            self._timer = loop.call_at((loop.time() // _GATHER_S + 1) * _GATHER_S, self.flush)


def _hide_in(row: dict[str, Any], table: str, hide: Callable[[Any], Any]) -> bool:
    """Returns whether that changed the row."""
    before = {name: row[name] for name in _CONTENT[table]}
    row.update(after := hide(before))
    return bool(after != before)
