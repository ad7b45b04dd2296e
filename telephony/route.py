"""A route places and takes calls through one trunk or carrier account."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from haanji.telephony.line import Line


class RouteError(Exception):
    """A route cannot start or be used. The message names the cause and is fit to show a user."""


@dataclass(frozen=True, slots=True)
class Dial:
    attempt_id: str
    phone: str
    profile: str
    lang: str
    ring_timeout_s: float = 45
    variables: Mapping[str, str] = field(default_factory=dict)
    """The payload as speakable text, for routes that host the conversation."""
    caller_id: str | None = None
    """Replaces the route's own."""


def phone_number(target: str) -> str | None:
    """A number to dial without the spaces and marks that people type, or None if it is something else."""
    phone = re.sub(r"^\s*tel:|[\s()-]", "", target)
    return phone if re.fullmatch(r"\+?[0-9*#]+", phone) else None


Incoming = Callable[[Line, str], bool]
"""Offers an incoming line with the name of its profile. False means that the worker is full."""


class Route(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def healthy(self) -> bool:
        """False while the route is known to be down."""

    async def dial(self, dial: Dial) -> Line:
        """Start a call and return at once. Every failure arrives as the line's `Ended` event."""
