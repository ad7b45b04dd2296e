"""An attempt's transcript and events, written in batches so that the conversation never waits."""

import asyncio
from dataclasses import fields
from typing import Any

from haanji.control.calls.attempts import append
from haanji.control.db.journal import Journal
from haanji.control.metrics import count_event, count_turn
from haanji.pipeline.record import Turn

_GATHER_S = 0.1
_MOST_ROWS = 20_000
_TURN_FIELDS = [field.name for field in fields(Turn)]


class AttemptLog:
    def __init__(self, journal: Journal, call_id: str, attempt_id: str) -> None:
        self._journal = journal
        self._call_id = call_id
        self._attempt_id = attempt_id
        self._rows: dict[str, list[dict[str, Any]]] = {"turns": [], "events": []}
        self._counts = {"turns": 0, "events": 0}
        self._timer: asyncio.TimerHandle | None = None

    def turn(self, turn: Turn) -> None:
        count_turn(turn)
        self._add("turns", {name: getattr(turn, name) for name in _TURN_FIELDS})

    def event(self, kind: str, at_ms: int | None = None, **data: Any) -> None:
        count_event(kind, data)
        self._add("events", {"kind": kind, "at_ms": at_ms, "data": data})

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
        self._rows[table].append({"attempt_id": self._attempt_id, "index": self._counts[table], **row})
        self._counts[table] += 1
        self._timer = self._timer or asyncio.get_running_loop().call_later(_GATHER_S, self.flush)
