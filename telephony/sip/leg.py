"""What every procedure of a call works on: its state, its dialog, its requests, and how it ends."""

import weakref
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

from haanji.telephony.events import Answered, Digit, Ended, EndReason, Hold, Ringing
from haanji.telephony.sip.address import Peer
from haanji.telephony.sip.dialog import Dialog
from haanji.telephony.sip.exchange import Exchange
from haanji.telephony.sip.message import Headers, Request, Response
from haanji.telephony.sip.negotiation import MediaPlan, Negotiation
from haanji.telephony.sip.retransmit import ResponseRetransmitter
from haanji.telephony.sip.settings import SipSettings
from haanji.telephony.sip.states import IllegalTransition
from haanji.telephony.sip.timers import TIMEOUT, Timers
from haanji.telephony.sip.trace import Trace
from haanji.telephony.sip.transaction import Layer, Owner, Result, ServerTransaction
from haanji.telephony.sip.trunk import Trunk

ALLOW = "INVITE, ACK, CANCEL, BYE, OPTIONS, UPDATE, PRACK, INFO, NOTIFY"
SUPPORTED = ("timer", "100rel")
CLOSING_S = 1.0
# After the end, a cancelled INVITE may yet be answered, that answer be repeated, and our BYE be challenged.
LINGER_S = 4 * TIMEOUT


class CallState(Enum):
    EARLY = auto()  # Dialling, or being rung.
    ANSWERING = auto()  # Our 200 awaits its ACK.
    UP = auto()
    CLOSING = auto()  # Our BYE or CANCEL awaits its result, briefly, so that the trunk's channel is free.
    ENDED = auto()


_NEXT = {
    CallState.EARLY: (CallState.ANSWERING, CallState.UP, CallState.CLOSING, CallState.ENDED),
    CallState.ANSWERING: (CallState.UP, CallState.CLOSING, CallState.ENDED),
    CallState.UP: (CallState.CLOSING, CallState.ENDED),
    CallState.CLOSING: (CallState.ENDED,),
    CallState.ENDED: (),
}


@dataclass(frozen=True, slots=True)
class Offered:
    """A trunk's call has been let in, and waits to be taken."""

    caller: str
    called: str
    profile: str


class Referred(Enum):
    """How a transfer failed. One that works ends the call instead."""

    REFUSED = auto()  # The trunk does not do this, so nobody was rung.
    FAILED = auto()


CallEvent = Offered | MediaPlan | Referred | Ringing | Answered | Digit | Hold | Ended


class Setup(Protocol):
    """The first INVITE, from either side."""

    def abandon(self, ended: Ended | None) -> None:
        """End the call before it is up."""

    def on_prack(self, transaction: ServerTransaction) -> None: ...

    def release(self) -> None:
        """Drop callbacks that lead back to the call. Nothing else is called after this."""


L = TypeVar("L", bound="Leg")


class CallTable(Generic[L]):
    """The calls of one user agent, and what they share."""

    def __init__(self, settings: SipSettings, layer: Layer) -> None:
        self.settings = settings
        self.layer = layer
        self.calls: dict[tuple[str, str], L] = {}
        """By Call-ID and our tag."""
        self.half_open: dict[tuple[str, str], L] = {}
        """Unanswered incoming calls, by Call-ID and the caller's tag."""
        self.awaiting_ack: dict[tuple[str, str, int], ResponseRetransmitter] = {}
        """By Call-ID, our tag and CSeq."""
        self.events: deque[tuple[L, CallEvent]] = deque()


class Leg:
    """One SIP call, without the procedures that `Call` adds to it."""

    setup: Setup
    dialog: Dialog

    def __init__(self, table: CallTable[Any], trunk: Trunk, call_id: str, tag: str, outbound: bool) -> None:
        self.table = table
        self.layer = table.layer
        self.trunk = trunk
        self.call_id = call_id
        self.tag = tag
        self.outbound = outbound
        self.state = CallState.EARLY
        self.dialogs: dict[str, Dialog] = {}  # By remote tag: several while a forked call rings.
        self.plan: MediaPlan | None = None
        self.held = False
        self.peer_left = False
        self.secure = False
        """Whether the caller asked for a `sips:` dialog, in which our Contact must be one too (§12.1.1)."""
        self.trace = Trace(self.layer.schedule.now, trunk.settings.headers)
        self.owner = Owner(self.trace, self.fault)
        self.timers = Timers(self.layer.schedule, self.fault)
        self.negotiation = Negotiation(trunk.settings.codecs, trunk.settings.srtp, self.layer.rng)
        self._ending: Ended | None = None
        table.calls[call_id, tag] = self

    @property
    def live(self) -> bool:
        return self.state not in (CallState.CLOSING, CallState.ENDED)

    @property
    def up(self) -> bool:
        return self.state is CallState.UP

    def move(self, state: CallState) -> None:
        if state not in _NEXT[self.state]:
            raise IllegalTransition(f"a call cannot go from {self.state.name} to {state.name}")
        self.state = state
        key = self.call_id, next(iter(self.dialogs), "")
        if state is not CallState.ANSWERING and self.table.half_open.get(key) is self:
            del self.table.half_open[key]

    def emit(self, event: CallEvent) -> None:
        self.table.events.append((self, event))

    def establish(self) -> None:
        self.move(CallState.UP)
        self._next_hop(self.dialog)  # If it has a name, that is looked up before our BYE needs it.
        self.emit(Answered())
        self._report_hold()

    def use(self, plan: MediaPlan) -> None:
        if plan != self.plan and self.live:
            self.plan = plan
            self.emit(plan)
            self._report_hold()

    def _report_hold(self) -> None:
        if self.up and self.plan and self.plan.sending == self.held:
            self.held = not self.held
            self.emit(Hold(self.held))

    def capabilities(self, peer: Peer) -> dict[str, str]:
        """The headers of a message that sets up or refreshes a dialog."""
        contact = self.trunk.contact(peer, secure=self.secure)
        return {"contact": f"<{contact}>", "allow": ALLOW, "supported": ", ".join(SUPPORTED)}

    def request(
        self,
        method: str,
        deliver: Callable[[Result], None] = lambda _: None,
        headers: Headers | None = None,
        body: bytes = b"",
        dialog: Dialog | None = None,
    ) -> Exchange:
        within = dialog or self.dialog

        def build() -> Request:
            request = within.request(method)
            request.update(headers or {})
            request.body = body
            return request

        peer = self._next_hop(within)
        return Exchange(self.layer, self.trunk.settings, peer, build, deliver, self.owner)

    def acknowledgement(self, dialog: Dialog, invite: Request) -> Callable[[], None]:
        """Sends the ACK for a 2xx, the same one each time that it is called (§13.2.2.4)."""
        ack = dialog.request("ACK", invite.cseq[0])
        ack.update(invite.copy_of("authorization", "proxy-authorization"))
        self.layer.add_via(ack, self._next_hop(dialog))
        return lambda: self.layer.send(ack, self._next_hop(dialog), self.trace)

    def _next_hop(self, dialog: Dialog) -> Peer:
        return dialog.next_hop(self.layer.connections, self.layer.names)

    def send_until_acknowledged(
        self, transaction: ServerTransaction, response: Response, done: Callable[[Request | None], None]
    ) -> None:
        """Send a 2xx until its ACK comes, even if the call ends first."""
        key, waiting = (self.call_id, self.tag, response.cseq[0]), self.table.awaiting_ack

        def finished(ack: Request | None) -> None:
            del waiting[key]
            done(ack)

        if earlier := waiting.get(key):
            earlier.stop()
        waiting[key] = ResponseRetransmitter(self.layer.schedule, transaction, response, finished, self.fault)

    def hangup(self, ended: Ended | None = None) -> None:
        """End the call from any state. Safe to repeat."""
        if self.up:
            self.close(ended or Ended(EndReason.COMPLETED))
            self.request("BYE", lambda _: self.finish())
        elif self.live:
            self.setup.abandon(ended)

    def close(self, ended: Ended) -> None:
        """The outcome is settled. `finish` reports it, once the peer has replied or a moment has passed."""
        self.move(CallState.CLOSING)
        self._ending = ended
        self.timers.stop_all()
        self.timers.start("closing", CLOSING_S, self.finish)

    def finish(self, ended: Ended | None = None) -> None:
        if self.state is CallState.ENDED:
            return
        self.move(CallState.ENDED)
        self.timers.stop_all()
        del self.table.calls[self.call_id, self.tag]
        self.emit(self._ending or ended or Ended(EndReason.COMPLETED))
        Timers(self.layer.schedule).start("linger", LINGER_S, partial(_release, weakref.ref(self)))

    def fault(self) -> None:
        """A bug of ours ends this call, with a goodbye if one can still be sent."""
        ended = Ended(EndReason.FAILED, "internal error in SIP handling; see the log")
        try:
            self.hangup(ended)
        except Exception:
            self.finish(ended)

    def release(self) -> None:
        """Drop the references that lead back to this call, so that it is freed without a full collection."""
        self.setup.release()
        del self.setup, self.timers, self.owner


def _release(ended: weakref.ref[Leg]) -> None:
    """The reference is weak, so that a flood of refused calls can be collected sooner."""
    if leg := ended():
        leg.release()
