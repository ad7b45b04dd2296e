"""Where a conversation stands, and the moves that a caller's turn can make."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Literal

from haanji.pipeline.actions.context import Text
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.toolbox import Source

Why = Literal["correction", "condition", "question", "unplaced"]


class Wait(Enum):
    """What the dialogue is waiting for."""

    ANSWER = auto()  # to a step's own question
    FIELD = auto()
    READ_BACK = auto()  # of one field
    SUMMARY = auto()  # a read-back of all of a step's fields
    CHANGE = auto()  # which part of the summary was wrong
    CONSENT = auto()  # the explicit yes that the gateway asked for
    OPEN = auto()
    REQUEST = auto()
    TRANSFER = auto()
    FAREWELL = auto()  # only a correction
    NOTHING = auto()  # not even that


@dataclass(frozen=True, slots=True)
class Action:
    tool: str
    arguments: dict[str, Any]
    source: Source = "flow"


@dataclass(slots=True)
class State:
    lang: str
    step: str
    wait: Wait = Wait.ANSWER
    slot: str = ""
    """The field that was asked for or read back."""
    action: Action | None = None
    """The tool call that waits for consent."""
    question: str = ""
    """The gateway's own wording of the pending question. It is text, never a template."""
    wanted: Expectation | None = None
    """What the gateway waits for, part way through a request."""
    unheard: bool = False
    """The question, or what led up to it, was cut off or has gone stale: a yes does not answer it."""
    unclear: int = 0
    values: dict[str, Any] = field(default_factory=dict)
    checked: frozenset[str] = frozenset()
    """Fields whose read-back the caller accepted."""
    results: dict[str, Any] = field(default_factory=dict)
    """Each tool's data by its name, and the last one's as `result`."""
    path: tuple[str, ...] = ()
    """The last step that asked its own question, and the steps since. A correction goes back over them."""
    about: str = ""
    """The intent that the last yes or no was about."""
    trusted: bool = False
    """The flow has reached a step that ends its `withhold`."""
    named: tuple[str, ...] = ()
    """Fields that the caller wants changed, and has still to be asked for."""
    settled: bool = False
    """The flow has reached an optional step, so only a real objection undoes the outcome."""
    check: "Check | None" = None
    """A short question of the engine's own, which the next turn answers in place of the step's."""
    remark: str = ""
    """Words that may change what was read out. No yes acts until the caller has been asked about them."""

    def copy(self) -> "State":
        """Results are shared with the copy, as a tool that has run cannot be taken back."""
        return replace(self, values=dict(self.values))


class Do(Enum):
    GO = auto()  # to `step`, with any fields that the same words gave
    FILL = auto()
    ACCEPT = auto()  # a read-back, or an action that waited for consent
    REJECT = auto()
    REQUEST = auto()  # and then go to `step`, if there is one
    ASIDE = auto()  # say `text`, then go back to the question
    RESTATE = auto()  # the whole question, with what led up to it
    REPEAT = auto()
    PAUSE = auto()
    CLARIFY = auto()
    CONSULT = auto()  # the model or the FAQ if there is one, and otherwise clarify
    REOPEN = auto()
    LEAVE = auto()
    CHECK = auto()  # ask `check`, and keep the step's question for later
    HAND_OVER = auto()  # to a person, as the flow has no step for what was said


@dataclass(frozen=True, slots=True)
class Move:
    """One step that the conversation takes in reply to a turn."""

    do: Do
    step: str = ""
    found: dict[str, Any] = field(default_factory=dict)
    text: Text = ""
    question: bool = False
    """The caller asked something."""
    words: str = ""
    """The correction that leads to `step`, in the caller's words. It may be from an earlier turn."""
    check: "Check | None" = None


@dataclass(frozen=True, slots=True)
class Verdict:
    """How a turn was read, for the call's record."""

    meaning: str | None = None
    """None is a miss."""
    reader: Literal["rules", "encoder", "model"] = "rules"
    confidence: float | None = None
    remark: Why | None = None
    """Why a person should see these words."""


@dataclass(frozen=True, slots=True)
class Decision:
    """All that a turn does: its move, and what goes with that, such as an opt-out or a new language."""

    move: Move
    lang: str
    clear: bool = False
    """The words are a whole answer, so the turn need not wait for more."""
    opt_out: bool = False
    no_recording: bool = False
    remark: str | None = None
    """The new `State.remark`, if it changes."""
    needs_reader: bool = field(default=False, compare=False)
    """The rules did not account for the whole turn, so decide again with the learned reader's guess."""
    verdict: Verdict = field(default=Verdict(), compare=False)


@dataclass(frozen=True, slots=True)
class Check:
    """A yes/no question that the engine asks before it acts on words that it is unsure of."""

    line: str
    """The built-in line that asks it."""
    if_yes: Decision
    presumed: bool = False
    """A yes is so likely that it stands if the caller hangs up before being asked."""
