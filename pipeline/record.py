"""What a conversation knows about its call, and what it leaves behind."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, Protocol
from zoneinfo import ZoneInfo

from haanji.telephony.events import EndReason

current_call_id: ContextVar[str | None] = ContextVar("current_call_id", default=None)
"""The call that the running task serves, for log lines."""


@dataclass(frozen=True, slots=True)
class CallInfo:
    id: str
    attempt_id: str
    profile: str
    phone: str
    lang: str
    payload: dict[str, Any]
    started_at: datetime
    zone: ZoneInfo
    direction: Literal["inbound", "outbound"] = "outbound"
    trial: bool = False
    """Chat, evals and console trials: nothing real may change."""
    may_ring_at: Callable[[datetime], datetime] = lambda moment: moment
    """The first moment, at or after the given one, when the dialler would ring this number."""


@dataclass(frozen=True, slots=True)
class Turn:
    """One line of the transcript. Times are on the recording's clock; `text` is only what was heard."""

    role: Literal["agent", "caller", "tool"]
    text: str = ""
    lang: str | None = None
    confidence: float | None = None
    start_ms: int | None = None
    end_ms: int | None = None
    interrupted: bool = False
    tool_name: str | None = None
    tool_arguments: dict[str, Any] | None = None
    tool_result: dict[str, Any] | None = None
    gap_ms: int | None = None
    """On an agent turn, from the caller's last sound to the reply's first."""
    timing: dict[str, int] | None = None
    """The gap by stage: `endpoint`, `recognition`, `model`, `voice`, `playout`."""


class CallLog(Protocol):
    """Where a conversation writes. Neither method blocks or raises."""

    def turn(self, turn: Turn) -> None: ...

    def event(self, kind: str, at_ms: int | None = None, **data: Any) -> None:
        """Something that is not a turn, such as `backchannel`, `failover` or `field`."""

    def redact(self, hide: Callable[[Any], Any]) -> None:
        """Pass the words and data of later rows through `hide`, and of those since this was first called."""


TURN_CONTENT = ("text", "tool_arguments", "tool_result")
"""The parts of a turn that can hold a secret."""


@dataclass(slots=True)
class MemoryLog:
    """A log for calls that are not stored."""

    turns: list[Turn] = field(default_factory=list)
    events: list[dict[str, Any]] = field(default_factory=list)
    _hide: Callable[[Any], Any] | None = None

    def turn(self, turn: Turn) -> None:
        if self._hide:
            turn = replace(turn, **{name: self._hide(getattr(turn, name)) for name in TURN_CONTENT})
        self.turns.append(turn)

    def event(self, kind: str, at_ms: int | None = None, **data: Any) -> None:
        self.events.append({"kind": kind, "at_ms": at_ms, **(self._hide(data) if self._hide else data)})

    def redact(self, hide: Callable[[Any], Any]) -> None:
        turns, events = self.turns[:], self.events[:]
        self._hide, self.turns[:], self.events[:] = hide, [], []
        for turn in turns:
            self.turn(turn)
        for event in events:
            self.event(**event)


@dataclass(frozen=True, slots=True)
class Ending:
    """How a conversation ended. `rung` and `retry_after_s` are as in `haanji.telephony.events.Ended`."""

    reason: EndReason
    detail: str = ""
    answered: bool = True
    rung: bool = True
    retry_after_s: float | None = None
    may_keep_recording: bool = True
