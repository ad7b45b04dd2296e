"""The agent's latest turn, as the turn logic sees it."""

from dataclasses import dataclass

from haanji.pipeline.dialogue.contract import Cue, Transfer
from haanji.telephony.events import EndReason

ANSWER_WINDOW_MS = 500


@dataclass(slots=True)
class AgentTurn:
    """The turn logic hands this to the reply player, which reports its progress here.

    Times say when the caller hears a thing.
    """

    cue: Cue | None = None
    text: str = ""
    started_ms: int | None = None
    ends_ms: int | None = None
    """Known once the whole reply has been rendered."""
    sound_until_ms: int | None = None
    """When the audio rendered so far runs out."""
    over: bool = False
    hangup: EndReason | None = None
    transfer: Transfer | None = None

    @property
    def protected(self) -> bool:
        """Whether it is said to its end, whatever the caller does."""
        return self.cue in ("greeting", "screener", "apology", "time_limit") or self.transfer is not None

    def was_heard_by(self, at_ms: int) -> bool:
        """Whether someone who starts to speak at this time knows the question."""
        return self.ends_ms is not None and at_ms >= self.ends_ms - ANSWER_WINDOW_MS

    def had_barely_begun(self, at_ms: int, within_ms: int) -> bool:
        return at_ms < self.started_ms + within_ms if self.started_ms is not None else not self.over
