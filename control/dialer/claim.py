"""What passes between the scheduler and the code that runs a call."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from haanji.pipeline.record import CallInfo, CallLog, Ending


@dataclass(frozen=True, slots=True)
class RouteLimits:
    """They hold across all workers that use the route's name."""

    max_calls: int
    calls_per_second: float
    last_resort: bool = False
    """Use it only when the routes before it have failed, never because they are full."""


@dataclass(frozen=True, slots=True)
class Claim:
    call: CallInfo
    route: str
    log: CallLog
    hangup: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when an operator ends the call, or the worker must stop."""
    caller_id: str | None = None
    """That of the call's tenant, if it has its own."""


@dataclass(frozen=True, slots=True)
class Finished:
    ending: Ending
    report: dict[str, Any] = field(default_factory=dict)
    recording: Path | None = None
    """The scheduler stores or deletes this file."""


Handler = Callable[[Claim], Awaitable[Finished]]
RoutesFor = Callable[[str, str, list[str]], list[str]]
"""The usable routes for a profile's call to a number, best first, without those that refused it for good."""
Held = Callable[[], Mapping[str, int]]
"""By route, the channels that this worker holds outside any attempt."""
