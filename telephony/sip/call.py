"""One call: its state, its dialog, and how it ends. Each procedure within it has a file of its own."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING, Protocol

from haanji.media.cycles import dismantle
from haanji.telephony.events import Answered, Digit, Ended, EndReason, Hold, Ringing
from haanji.telephony.sip import info
from haanji.telephony.sip.address import Peer
from haanji.telephony.sip.causes import hangup_by_peer
from haanji.telephony.sip.dialog import Dialog
from haanji.telephony.sip.exchange import Exchange
from haanji.telephony.sip.message import Headers, Request, Response
from haanji.telephony.sip.modifying import Modifying
from haanji.telephony.sip.negotiation import MediaPlan, Negotiation
from haanji.telephony.sip.refer import Referral, Referred
from haanji.telephony.sip.retransmit import ResponseRetransmitter
from haanji.telephony.sip.session_timer import SessionTimer
from haanji.telephony.sip.states import IllegalTransition
from haanji.telephony.sip.timers import TIMEOUT, Timers
from haanji.telephony.sip.trace import Trace
from haanji.telephony.sip.transaction import Owner, Result, ServerTransaction

if TYPE_CHECKING:
    from haanji.telephony.sip.agent import UserAgent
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


CallEvent = Offered | MediaPlan | Referred | Ringing | Answered | Digit | Hold | Ended


class Setup(Protocol):
    """The first INVITE, from either side."""

    def abandon(self, ended: Ended | None) -> None:
        """End the call before it is up."""

    def on_prack(self, transaction: ServerTransaction) -> None: ...


class Call:
    setup: Setup
    dialog: Dialog

    def __init__(self, agent: UserAgent, trunk: Trunk, call_id: str, tag: str, outbound: bool) -> None:
        self.agent = agent
        self.layer = agent.layer
        self.trunk = trunk
        self.call_id = call_id
        self.tag = tag
        self.outbound = outbound
        self.state = CallState.EARLY
        self.dialogs: dict[str, Dialog] = {}  # By remote tag: several while a forked call rings.
        self.plan: MediaPlan | None = None
        self.held = False
        self.peer_left = False
        self.trace = Trace(self.layer.schedule.now)
        self.owner = Owner(self.trace, self.fault)
        self.timers = Timers(self.layer.schedule, self.fault)
        self.negotiation = Negotiation(trunk.settings.codecs, trunk.settings.srtp, self.layer.rng)
        self.modifying = Modifying(self)
        self.session_timer = SessionTimer(self)
        self.referral = Referral(self)
        self._ending: Ended | None = None
        agent.calls[call_id, tag] = self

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
        if state is not CallState.ANSWERING:
            self.agent.no_longer_half_open(self)

    def emit(self, event: CallEvent) -> None:
        self.agent.events.append((self, event))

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
        contact = self.trunk.contact(peer)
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

    def insist(
        self, transaction: ServerTransaction, response: Response, done: Callable[[Request | None], None]
    ) -> None:
        """Send a 2xx until its ACK comes, even if the call ends first."""
        key, waiting = (self.call_id, self.tag, response.cseq[0]), self.agent.awaiting_ack

        def finished(ack: Request | None) -> None:
            del waiting[key]
            done(ack)

        if earlier := waiting.get(key):
            earlier.stop()
        waiting[key] = ResponseRetransmitter(self.layer.schedule, transaction, response, finished, self.fault)

    def receive(self, transaction: ServerTransaction) -> None:
        """A request within one of the call's dialogs (§12.2.2)."""
        request = transaction.request
        dialog = self.dialogs[request.sender.tag]
        if request.method in ("INVITE", "UPDATE"):
            # Only these can do harm out of order; a late digit or result is still wanted.
            if request.cseq[0] <= dialog.remote_cseq:
                return transaction.reply(500)
            if self.state is CallState.ANSWERING and self.plan and request.method == "INVITE":
                # It overtook the ACK, and proves just as well that our answer arrived (RFC 5407 §3.1.4).
                for key in [key for key in self.agent.awaiting_ack if key[1] == self.tag]:
                    self.agent.awaiting_ack[key].finish(request)
            dialog.remote_cseq = request.cseq[0]
        if transaction.peer.transport == dialog.flow.transport != "udp":  # Follow a peer that reconnected.
            dialog.flow = transaction.peer
        if request.method == "BYE":
            return self._on_bye(transaction)
        if not self.live:
            return transaction.reply(200 if request.method == "NOTIFY" else 481)
        match request.method:
            case "INVITE" | "UPDATE":
                self.modifying.receive(transaction, dialog)
            case "PRACK":
                self.setup.on_prack(transaction)
            case "INFO":
                info.receive(self, transaction)
            case "NOTIFY":
                self.referral.on_notify(transaction)
            case "OPTIONS":
                transaction.reply(200, {"allow": ALLOW})
            case "REFER":  # Following one would place a call of the caller's choosing on the user's account.
                transaction.reply(403)
            case _:
                transaction.reply(405, {"allow": ALLOW})
        return None

    def _on_bye(self, transaction: ServerTransaction) -> None:
        transaction.reply(200)
        self.peer_left = True
        ended = self.referral.ending() or hangup_by_peer(transaction.request)
        if self.state is CallState.EARLY:
            self.setup.abandon(ended)
        else:
            self.finish(ended)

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
        del self.agent.calls[self.call_id, self.tag]
        self.emit(self._ending or ended or Ended(EndReason.COMPLETED))
        Timers(self.layer.schedule).start("linger", LINGER_S, partial(_forget, weakref.ref(self)))

    def fault(self) -> None:
        """A bug of ours ends this call, with a goodbye if one can still be sent."""
        ended = Ended(EndReason.FAILED, "internal error in SIP handling; see the log")
        try:
            self.hangup(ended)
        except Exception:
            self.finish(ended)


def _forget(ended: weakref.ref[Call]) -> None:
    """The reference is weak, so that a flood of refused calls can be collected sooner."""
    if call := ended():
        dismantle(call.setup, call.modifying, call.session_timer, call.referral, call.timers)
        call.owner = Owner()
