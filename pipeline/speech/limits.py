"""How long a caller may be kept waiting for speech."""

import asyncio
from dataclasses import dataclass

PATIENCE_S = 4.5
"""Turn-taking waits five seconds for words, so a failure must be known before that."""


@dataclass(frozen=True, slots=True)
class Limits:
    deadline_s: float
    """For vendors."""
    patience_s: float | None
    """For anything that a caller waits for in silence, local models and queueing included."""

    def patience(self, share: float = 1, *, waited_s: float = 0) -> asyncio.Timeout:
        """Raises TimeoutError when the caller has waited too long."""
        return asyncio.timeout(self.patience_s and self.patience_s * share - waited_s)
