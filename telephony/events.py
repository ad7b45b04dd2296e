"""What a line reports, and the reasons that an attempt can end for."""

import asyncio
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

OUTCOME_TOOL = "set_outcome_"
"""On a hosted line, this and an outcome's name make the name of a tool that sets that outcome."""


class EndReason(StrEnum):
    COMPLETED = "completed"
    CALLER_HANGUP = "caller_hangup"
    TRANSFERRED = "transferred"
    TIME_LIMIT = "time_limit"
    OPERATOR_HANGUP = "operator_hangup"
    # The customer was not reached, or did not take part.
    VOICEMAIL = "voicemail"
    SCREENED = "screened"
    SILENCE = "silence"
    NO_ANSWER = "no_answer"
    BUSY = "busy"
    DECLINED = "declined"
    UNREACHABLE = "unreachable"
    BAD_NUMBER = "bad_number"
    BLOCKED = "blocked"
    # Our fault or the carrier's.
    CONGESTION = "congestion"
    MEDIA_TIMEOUT = "media_timeout"
    PROVIDER_FAILED = "provider_failed"
    FAILED = "failed"
    LOST = "lost"


@dataclass(frozen=True, slots=True)
class Ringing:
    """The callee's phone rings. With `early_media`, the wire carries the network's audio."""

    early_media: bool = False


@dataclass(frozen=True, slots=True)
class Answered:
    """The call is up."""


@dataclass(frozen=True, slots=True)
class Digit:
    key: str


@dataclass(frozen=True, slots=True)
class Hold:
    on: bool


@dataclass(frozen=True, slots=True)
class MachineDetected:
    """The carrier's own detector says that a machine answered."""


@dataclass(frozen=True, slots=True)
class Words:
    """A whole caller turn as text. An audio line may send it too, for a caller who types."""

    text: str
    lang: str | None = None
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Interrupted:
    """On a text line, the caller cut the agent's turn short after hearing `heard`."""

    heard: str


@dataclass(frozen=True, slots=True)
class ToolRequested:
    """On a hosted line, the host's agent wants a tool run and waits on `reply`."""

    name: str
    arguments: dict[str, Any]
    transcript: "HostedTranscript"
    reply: asyncio.Future[dict[str, Any]]


@dataclass(frozen=True, slots=True)
class HostedTurn:
    role: str
    text: str
    start_ms: int | None = None
    end_ms: int | None = None
    interrupted: bool = False


@dataclass(frozen=True, slots=True)
class HostedTranscript:
    """On a hosted line, everything said so far."""

    turns: tuple[HostedTurn, ...]


@dataclass(frozen=True, slots=True)
class Ended:
    """Always a line's last event. `rung` is False only when the callee's phone certainly never rang."""

    reason: EndReason
    detail: str = ""
    rung: bool = True
    retry_after_s: float | None = None


LineEvent = (
    Ringing
    | Answered
    | Digit
    | Hold
    | MachineDetected
    | Words
    | Interrupted
    | ToolRequested
    | HostedTranscript
    | Ended
)
