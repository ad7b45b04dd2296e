"""What the turn logic asks its session to do, and the list that one round of deciding fills."""

from dataclasses import dataclass, field, replace
from typing import Any

from haanji.media.samples import Samples
from haanji.pipeline.dialogue.contract import Cue, Heard, Transfer
from haanji.pipeline.expectation import Expectation
from haanji.telephony.events import EndReason


@dataclass(frozen=True, slots=True)
class StartUtterance:
    """The caller starts a new utterance at the STT service. Its partial results carry this number."""

    number: int
    expectation: Expectation


@dataclass(frozen=True, slots=True)
class SendAudio:
    """Give the STT service more of the caller's utterance."""

    samples: Samples


@dataclass(frozen=True, slots=True)
class Flush:
    """Ask for the utterance's words. This is a commit, which cuts a stream's audio, unless it is a `peek`."""

    id: int
    peek: bool = False
    paused: bool = False


@dataclass(frozen=True, slots=True)
class Speculate:
    """The turn may end with these words, so a model can start on its reply."""

    heard: Heard
    final: bool


@dataclass(frozen=True, slots=True)
class Duck:
    """Lower the agent's voice, or bring it back."""

    on: bool


@dataclass(frozen=True, slots=True)
class Stop:
    """Silence the agent, but keep its reply: the stop may turn out false."""


@dataclass(frozen=True, slots=True)
class Resume:
    """Go on from the phrase that was cut."""


@dataclass(frozen=True, slots=True)
class CallerTurn:
    """A caller's turn is over. `words` is the part of it that is not yet in the transcript."""

    heard: Heard
    words: str
    start_ms: int
    end_ms: int
    recognition_ms: int = 0

    def doubted(self) -> "CallerTurn":
        return replace(self, heard=replace(self.heard, doubtful=True))


@dataclass(frozen=True, slots=True)
class Speak:
    """Have the agent speak without a caller's turn, as for the greeting or a nudge."""

    cue: Cue


@dataclass(frozen=True, slots=True)
class End:
    """Hang up now."""

    reason: EndReason
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Note:
    """An entry for the call's event log."""

    kind: str
    at_ms: int
    data: dict[str, Any] = field(default_factory=dict)


SttDecision = StartUtterance | SendAudio | Flush
TurnDecision = SttDecision | Speculate | Duck | Stop | Resume | CallerTurn | Speak | Transfer | End | Note


@dataclass(slots=True)
class Agenda:
    """The time, the decisions not yet carried out, and when to decide again if nothing else happens."""

    now_ms: int = 0
    deadline_ms: int | None = None
    decisions: list[TurnDecision] = field(default_factory=list)

    def add(self, decision: TurnDecision) -> None:
        self.decisions.append(decision)

    def due(self, at_ms: int) -> bool:
        """Whether that time has come. If not, ask to be woken for it."""
        if self.now_ms >= at_ms:
            return True
        if self.deadline_ms is None or at_ms < self.deadline_ms:
            self.deadline_ms = at_ms
        return False
