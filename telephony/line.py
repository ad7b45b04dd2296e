"""A line is one call leg. An audio line carries samples, a text line words, and a hosted line neither."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from haanji.media.rtp.digits import GAP_FRAMES, KEYS
from haanji.media.samples import SILENCE, Samples
from haanji.media.tones import key_tone
from haanji.media.utterance import Utterance
from haanji.media.wire import Wire
from haanji.telephony.events import Answered, Ended, LineEvent

MAX_EVENTS = 20_000
"""A call is hung up after this many keys, words and the like, which bounds every queue that they wait in."""
ACCEPT_KEY = "1"
"""The key with which a person accepts a warm transfer. Any other declines it."""
SUMMARY_PLAYS = 2
ACCEPT_WAIT_S = 5
"""How long the person has to press a key after each play of the summary."""


@dataclass(frozen=True, slots=True)
class LineInfo:
    route: str
    direction: Literal["inbound", "outbound"]
    remote: str
    local: str = ""


@dataclass(frozen=True, slots=True)
class TransferSummary:
    """What the person who is offered a warm transfer hears. It should end by asking them to press 1."""

    text: str
    lang: str
    audio: Utterance | None = None
    """The text in the agent's voice, which may still be arriving. SIP needs it; Twilio speaks `text`."""


class Line(ABC):
    """One leg of a call.

    Events wait until someone listens, so that none is lost between dialling and the conversation.
    """

    recorded = False
    """Whether the carrier makes a recording of its own, to be copied after the call."""

    def __init__(self, info: LineInfo) -> None:
        self.info = info
        self.ended: asyncio.Future[Ended] = asyncio.get_running_loop().create_future()
        self.was_answered = False
        self._events = 0
        self._waiting: list[LineEvent] = []
        self._listener: Callable[[LineEvent], None] | None = None

    def listen(self, listener: Callable[[LineEvent], None]) -> None:
        """Send past and future events to `listener`, which must not block."""
        self._listener = None if self.ended.done() else listener
        while self._waiting:
            listener(self._waiting.pop(0))

    def emit(self, event: LineEvent) -> None:
        """Report an event. Nothing is reported after `Ended`."""
        if self.ended.done():
            return
        self._events += 1
        if self._events > MAX_EVENTS and not isinstance(event, Ended):
            if self._events == MAX_EVENTS + 1:
                self._cutting_off = asyncio.create_task(self.hangup())
            return
        self.was_answered |= isinstance(event, Answered)
        deliver = self._listener or self._waiting.append
        if isinstance(event, Ended):
            self.ended.set_result(event)
            self._listener = None  # A line may outlive its call, and must not keep the conversation alive.
        deliver(event)

    async def wait_ended(self) -> Ended:
        return await asyncio.shield(self.ended)

    @abstractmethod
    async def hangup(self) -> None:
        """End the leg in any state, and emit `Ended` within two seconds. Safe to repeat."""

    async def answer(self) -> None:  # noqa: B027
        """Pick up an incoming call, on routes where it is still ringing. `Answered` follows."""

    async def transfer(self, target: str, summary: TransferSummary | None = None) -> bool:
        """Hand the caller to a phone number or SIP address. On False the caller is still with us.

        With a `summary` the transfer is warm: the caller holds until the person has heard it and accepted.
        """
        return False

    def send_digits(self, keys: str) -> bool:
        """Signal key presses outside the audio. Returns False on a line that has no way to."""
        return False

    def report(self) -> dict[str, Any]:
        """JSON to store with the attempt: `quality`, `trace`, the carrier's `provider_id`."""
        return {}


class AudioLine(Line):
    """A line that carries 8 kHz audio, on a wire that the media clock serves."""

    wire: Wire

    def press_keys(self, keys: str) -> Samples:
        """Press keys now, and return the audio that the caller of this method must play meanwhile.

        That is the keys' tones, or an equal length of silence on a line that signals keys itself.
        """
        if unknown := set(keys) - set(KEYS):
            raise ValueError(f"{min(unknown)!r} is not a telephone key")
        gap = np.tile(SILENCE, GAP_FRAMES)
        tones = np.concatenate([gap, *(part for key in keys for part in (key_tone(key), gap))])
        return np.zeros_like(tones) if self.send_digits(keys) else tones

    def playing(self, utterance: Utterance) -> None:
        """A phrase of the agent's has begun to play, for lines that show captions."""


class TextLine(Line):
    """A line that carries words. Its `hangup` lets the words already sent be spoken first."""

    silence_s: float | None = None
    """How long the caller may stay silent before a nudge. None waits for ever, as in a chat."""
    times_silence = False
    """Whether the line waits `silence_s` itself, and then reports empty words."""
    voiced = False
    """Whether a voice reads the words out, and so needs amounts and dates written as they are spoken."""

    @abstractmethod
    async def say(self, text: str, lang: str) -> None:
        """Add to the agent's turn."""

    @abstractmethod
    async def end_turn(self) -> None:
        """The agent's turn is complete; listen for the caller."""


class HostedLine(Line):
    """An outside service runs the conversation, and asks us to run its tools."""
