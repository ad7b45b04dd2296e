"""Between a session, which decides who speaks when, and a dialogue, which decides what is said."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from haanji.pipeline.expectation import Expectation
from haanji.pipeline.processors import CallProcessors
from haanji.pipeline.secrets import Secrets
from haanji.telephony.events import EndReason


@dataclass(frozen=True, slots=True)
class Heard:
    """A caller's turn."""

    text: str
    lang: str | None = None
    confidence: float | None = None
    keypad: bool = False
    """`text` holds the keys pressed."""
    early: bool = False
    """It began before the pending question had been heard, so it cannot be consent to it."""
    continues: bool = False
    """It repeats and extends the previous turn, whose reply had hardly begun: decide again."""
    doubtful: bool = False
    """It may be someone else's voice, or was barely recognised. It does nothing lasting: we ask again."""


@dataclass(frozen=True, slots=True)
class Say:
    """A phrase of a reply. `text` goes to the transcript and `spoken` to the voice."""

    text: str
    spoken: str
    lang: str
    recurs: bool = True
    """It is worth caching, which most of a model's phrases are not."""
    vital: bool = False
    """It is needed when no voice works, so its audio is kept across restarts."""
    continues: bool = False
    """The next phrase carries on this sentence, which a model is still writing."""


@dataclass(frozen=True, slots=True)
class Hangup:
    """End the call once everything said has been heard, unless the caller corrects themselves first."""

    reason: EndReason = EndReason.COMPLETED


@dataclass(frozen=True, slots=True)
class Transfer:
    """Put the caller through. With a `summary` it is warm: the person hears that first, and may refuse."""

    target: str
    summary: Say | None = None


@dataclass(frozen=True, slots=True)
class PressKeys:
    """Send these keys down the line, as for a phone menu."""

    keys: str


@dataclass(frozen=True, slots=True)
class StopRecording:
    """The caller refused to be recorded."""


Act = Say | Hangup | Transfer | PressKeys | StopRecording
Reply = AsyncGenerator[Act, None]
"""Closing a reply early stops its words. A tool that it started still runs to its end, once."""

Cue = Literal["greeting", "silence", "screener", "apology", "time_limit", "transfer_failed"]


class Dialogue(Protocol):
    """The session logs agent and caller turns; the dialogue logs tool turns."""

    @property
    def lang(self) -> str:
        """The language that the agent speaks now."""

    @property
    def vocabulary(self) -> Path | None:
        """The folder of the profile's own languages, if it has one."""

    @property
    def secrets(self) -> Secrets:
        """What the caller has said that must stay out of records."""

    @property
    def expectation(self) -> Expectation: ...

    def processors(self) -> CallProcessors:
        """New instances of the profile's own Pipecat processors, for this call's pipeline."""

    def upcoming(self) -> list[Say]:
        """Scripted phrases that may be needed soon, likeliest first, for rendering ahead of time."""

    def is_clear(self, heard: Heard) -> bool:
        """Whether this is a whole, clear answer to the pending question. Changes nothing."""

    def speculate(self, heard: Heard, *, final: bool = False) -> None:
        """The turn may end with these words: start a model if one is needed. Runs no tool."""

    def respond(self, heard: Heard) -> Reply: ...

    def cue(self, cue: Cue) -> Reply:
        """Speak without a caller's turn. Repeated `silence` nudges, then says goodbye and hangs up."""

    def played(self, text: str, *, interrupted: bool) -> None:
        """What the caller really heard of the last reply."""

    async def close(self, last_words: Heard | None = None, *, unresolved_speech: bool = False) -> bool:
        """The call is over: wait for running tools and settle the outcome.

        `last_words` were said before the hang-up and never became a turn. They are acted on, with no reply.
        `unresolved_speech` says that the caller began an objection whose words are not known.
        Returns whether the last words refused the recording, which the session must then discard.
        """
