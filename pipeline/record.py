"""What a conversation knows about its call, and what it leaves behind."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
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


@dataclass(slots=True)
class MemoryLog:
    """A log for calls that are not stored."""

    turns: list[Turn] = field(default_factory=list)
    events: list[dict[str, Any]] = field(default_factory=list)

    def turn(self, turn: Turn) -> None:
        self.turns.append(turn)

    def event(self, kind: str, at_ms: int | None = None, **data: Any) -> None:
        self.events.append({"kind": kind, "at_ms": at_ms, **data})


@dataclass(frozen=True, slots=True)
class Ending:
    """How a conversation ended. `rung` and `retry_after_s` are as in `haanji.telephony.events.Ended`."""

    reason: EndReason
    detail: str = ""
    answered: bool = True
    rung: bool = True
    retry_after_s: float | None = None
    may_keep_recording: bool = True
