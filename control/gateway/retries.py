"""Tells a retry of one request, which must run once, from a new request that only looks the same."""

import hashlib
import hmac
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pydantic import SecretStr

from haanji.control.gateway.checks import storable
from haanji.control.gateway.entry import Entry
from haanji.telephony.events import HostedTurn

WHOLE_CALL = "whole call"
"""Stands for the turn when a finished call is read again, so that whatever it did counts as done."""


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(storable(parts), sort_keys=True).casefold().encode()).hexdigest()[:32]


def turn_of(transcript: Sequence[HostedTurn]) -> str:
    """Which turn of a hosted call this is: how often the caller has answered the agent."""
    return str(sum(before.role == "agent" != turn.role for before, turn in pairwise(transcript)))


@dataclass(slots=True)
class Retries:
    """One conversation's writes. A retry comes in the same turn, and nothing has been changed since."""

    conversation: str | None = None
    """The id of an outside call whose requests come one by one, so that its writes are in the database."""
    salt: bytes = field(default_factory=lambda: os.urandom(16))
    """Never stored. Without it, a key made from a four-digit PIN could be undone by trying them all."""
    turn: str = ""
    writes: list[Entry] = field(default_factory=list)

    def key(self, entry: Entry, arguments: Mapping[str, Any]) -> str:
        """Equal for equal arguments, the hidden ones included."""
        parts = [self.conversation or entry.call_id, entry.profile, entry.tool, entry.arguments]
        hidden = [
            value.get_secret_value() if isinstance(value, SecretStr) else value
            for name, value in sorted(arguments.items())
            if isinstance(value, SecretStr) or storable(value) != entry.arguments.get(name)
        ]
        if hidden:
            parts.append(hmac.digest(self.salt, repr(hidden).encode(), "sha256").hex())
        return digest(*parts)

    def idempotency_key(self, entry: Entry) -> str:
        """For outside systems. It stays the same after a failure, and changes once the tool has written."""
        done = sum(earlier.tool == entry.tool for earlier in self.writes)
        return digest(entry.key, self.conversation or entry.call_id, done)

    def first_try(self, entry: Entry) -> Entry | None:
        """The write that `entry` repeats, if it is a retry."""
        if self.turn == WHOLE_CALL:
            return next((earlier for earlier in self.writes if earlier.key == entry.key), None)
        since = [earlier for earlier in self.writes if earlier.turn == self.turn]
        if entry.source == "flow":  # When a caller's turn goes on, the flow takes all of its steps again.
            since = [earlier for earlier in since if earlier.tool == entry.tool]
        return since[-1] if since and since[-1].key == entry.key else None

    def note(self, entry: Entry) -> None:
        if entry.sets_outcome:  # A correction undoes the earlier outcome, so asking for that again is new.
            for earlier in self.writes:
                earlier.turn = None if earlier.sets_outcome else earlier.turn
        if entry.key and (entry.wrote or entry.is_held):
            self.writes.append(entry)
