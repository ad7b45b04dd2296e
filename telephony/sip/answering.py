"""Taking a call: ringing, answering and refusing the first INVITE (RFC 3261 §13.3, RFC 3262 §3)."""

from collections import deque
from collections.abc import Callable

from haanji.telephony.events import Ended, EndReason
from haanji.telephony.sip.address import number
from haanji.telephony.sip.call import Call
from haanji.telephony.sip.dialog import Dialog
from haanji.telephony.sip.leg import CallState
from haanji.telephony.sip.message import Request, Response
from haanji.telephony.sip.negotiation import NotAcceptable
from haanji.telephony.sip.retransmit import ResponseRetransmitter
from haanji.telephony.sip.transaction import ServerTransaction

MAX_RINGING_S = 180


class Answering:
    def __init__(self, call: Call, transaction: ServerTransaction) -> None:
        call.setup = self
        invite = transaction.request
        self.transaction = transaction
        self._call = call
        self._sdp = b""
        self._awaits_answer = not invite.sdp  # Then the offer is ours, and the answer comes in PRACK or ACK.
        self._reliable = "100rel" in invite.values("require")
        self._rseq = call.layer.rng.randrange(1, 2**30)
        self._unacknowledged: ResponseRetransmitter | None = None
        self._queued: deque[Callable[[], None]] = deque(maxlen=4)
        call.dialog = call.dialogs[invite.sender.tag] = Dialog.as_callee(invite, call.tag, transaction.peer)
        first_hop = next(iter(invite.values("record-route") or invite.values("contact")), "")
        call.secure = transaction.peer.transport == "tls" and "sips:" in f"{invite.uri} {first_hop}".lower()
        call.negotiation.host = call.layer.local(transaction.peer)[0]
        limit_s = min(number(invite.get("expires")) or MAX_RINGING_S, MAX_RINGING_S)
        call.timers.start("ring", limit_s, lambda: self.abandon(None))

    def ring(self, early_media: bool) -> None:
        if self._must_wait(lambda: self.ring(early_media)):
            return
        early_media &= not self._awaits_answer
        response = self._response(183 if early_media else 180)
        if early_media or (self._reliable and self._awaits_answer):
            response.attach_sdp(self._description())
        if not self._reliable:
            self.transaction.send(response)
            return
        self._rseq += 1
        response.update({"require": "100rel", "rseq": str(self._rseq)})
        schedule, fault = self._call.layer.schedule, self._call.fault
        self._unacknowledged = ResponseRetransmitter(
            schedule, self.transaction, response, self._after_prack, fault
        )

    def answer(self) -> None:
        call = self._call
        if self._must_wait(self.answer):
            return
        response = self._response(200)
        response.update(call.session_timer.on_request(self.transaction.request))
        if not (self._reliable and self._sdp):
            response.attach_sdp(self._description())
        call.timers.stop("ring")
        call.move(CallState.ANSWERING)
        call.send_until_acknowledged(self.transaction, response, self._after_ack)

    def reject(self, status: int, ended: Ended, headers: dict[str, str] | None = None) -> None:
        if self._call.state is CallState.EARLY:
            if self._unacknowledged:
                self._unacknowledged.stop()
            self.transaction.reply(status, headers)
            self._call.finish(ended)

    def abandon(self, ended: Ended | None) -> None:
        if self._call.state is CallState.ANSWERING:  # Our BYE must wait for the ACK (§15).
            self._call.close(ended or Ended(EndReason.COMPLETED))
        elif ended and ended.reason is EndReason.CALLER_HANGUP:
            self.reject(487, ended)
        else:
            self.reject(480, ended or Ended(EndReason.NO_ANSWER, "we did not pick up"))

    def on_prack(self, transaction: ServerTransaction) -> None:
        waiting = self._unacknowledged
        if waiting is None or number(transaction.request.get("rack")) != self._rseq:
            transaction.reply(481)
            return
        response = transaction.response(200)
        if transaction.request.sdp and not self._awaits_answer:
            response = self._call.modifying.answer_offer(transaction)
        transaction.send(response)
        waiting.finish(transaction.request)

    def release(self) -> None:
        self._queued.clear()
        del self._call

    def _must_wait(self, again: Callable[[], None]) -> bool:
        """Nothing is sent past a reliable response until its PRACK has come."""
        if self._call.state is not CallState.EARLY:
            return True
        if self._unacknowledged:
            self._queued.append(again)
        return self._unacknowledged is not None

    def _response(self, status: int) -> Response:
        headers = self.transaction.request.copy_of("record-route")
        return self.transaction.response(status, headers | self._call.capabilities(self.transaction.peer))

    def _description(self) -> bytes:
        call, offer = self._call, self.transaction.request.sdp
        if not self._sdp and offer:
            self._sdp, plan = call.negotiation.answer(offer, self.transaction.peer.host)
            call.use(plan)
        elif not self._sdp:
            self._sdp = call.negotiation.offer()
        return self._sdp

    def _take_answer(self, request: Request) -> Ended | None:
        if self._awaits_answer:
            self._awaits_answer = False
            try:
                self._call.use(self._call.negotiation.accept(request.sdp, self.transaction.peer.host))
            except NotAcceptable as error:
                return Ended(EndReason.FAILED, str(error))
        return None

    def _after_prack(self, prack: Request | None) -> None:
        self._unacknowledged = None
        if prack is None:
            self.reject(500, Ended(EndReason.LOST, "our ringing was never acknowledged"))
        elif failure := self._take_answer(prack):
            self.reject(488, failure)
        while self._queued and not self._unacknowledged:
            self._queued.popleft()()

    def _after_ack(self, ack: Request | None) -> None:
        call = self._call
        if call.state is CallState.ANSWERING:
            lost = Ended(EndReason.LOST, "our answer was never acknowledged; check sip.advertised_host")
            failure = self._take_answer(ack) if ack else lost
            if failure is None:
                call.establish()
                return
            call.close(failure)
        if not call.peer_left:
            call.request("BYE", lambda _: call.finish())
