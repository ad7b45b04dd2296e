"""Changes to a session by re-INVITE and UPDATE, theirs and ours (RFC 3261 §14, RFC 3311)."""

from collections.abc import Callable

from haanji.telephony.events import Ended, EndReason
from haanji.telephony.sip.dialog import Dialog
from haanji.telephony.sip.leg import Leg
from haanji.telephony.sip.message import Request, Response
from haanji.telephony.sip.negotiation import MediaPlan, NotAcceptable
from haanji.telephony.sip.session_timer import SessionTimer
from haanji.telephony.sip.timers import TIMEOUT
from haanji.telephony.sip.transaction import NoResponse, Result, ServerTransaction


class Modifying:
    def __init__(self, call: Leg, session_timer: SessionTimer) -> None:
        self._session_timer = session_timer
        self.early_plans: dict[str, MediaPlan] = {}
        self._call = call
        self._offering = False

    def receive(self, transaction: ServerTransaction, dialog: Dialog) -> None:
        call, request = self._call, transaction.request
        invite = request.method == "INVITE"
        negotiates = invite or bool(request.sdp)
        if negotiates and self._offering:
            transaction.reply(491)
        elif (invite and not call.up) or (negotiates and call.plan is None):
            transaction.reply(500, {"retry-after": "1"})  # The first offer and answer are not yet settled.
        elif refusal := self._session_timer.too_short(request):
            transaction.reply(422, refusal)
        else:
            response = self.answer_offer(transaction) if request.sdp else transaction.response(200)
            if response.status == 200:
                dialog.refresh_target(request)
                response.update(call.capabilities(dialog.flow))
                if call.up:
                    response.update(self._session_timer.on_request(request))
            if invite and response.status == 200:
                self._accept_invite(transaction, response)
            else:
                transaction.send(response)

    def answer_offer(self, transaction: ServerTransaction) -> Response:
        """A 488 leaves the session as it was."""
        call = self._call
        try:
            answer, plan = call.negotiation.answer(transaction.request.sdp, transaction.peer.host)
        except NotAcceptable:
            return transaction.response(488)
        call.use(plan)
        if not call.up:
            self.early_plans[transaction.request.sender.tag] = plan
        response = transaction.response(200)
        response.attach_sdp(answer)
        return response

    def _accept_invite(self, transaction: ServerTransaction, response: Response) -> None:
        call, we_offer = self._call, not transaction.request.sdp
        if we_offer:
            response.attach_sdp(call.negotiation.offer())
            self._offering = True

        def acknowledged(ack: Request | None) -> None:
            if we_offer:
                self._offering = False
            if ack is None:
                call.hangup(Ended(EndReason.LOST, "a change to the call was never acknowledged"))
            elif we_offer:
                self._take_answer(ack.sdp)

        call.send_until_acknowledged(transaction, response, acknowledged)

    def _take_answer(self, sdp: bytes) -> None:
        call = self._call
        try:
            if sdp:
                call.use(call.negotiation.accept(sdp, call.dialog.flow.host))
        except NotAcceptable as error:
            call.hangup(Ended(EndReason.FAILED, str(error)))

    def refresh(self) -> None:
        """Prove that the session is alive, by UPDATE where the peer has it, as that needs no SDP."""
        call = self._call
        headers = call.capabilities(call.dialog.flow) | self._session_timer.request_headers()
        if not call.up:
            return
        if call.dialog.allows_update:
            call.request("UPDATE", self._refreshed, headers)
        elif self._offering:
            self._retry()
        else:
            self._reinvite(headers)

    def _reinvite(self, headers: dict[str, str]) -> None:
        call = self._call
        acknowledge: Callable[[], None] | None = None

        def on_result(result: Result) -> None:
            nonlocal acknowledge
            if isinstance(result, Response) and result.status < 200:
                exchange.transaction.give_up_in(TIMEOUT)
            elif acknowledge:
                acknowledge()
            else:
                self._offering = False
                if isinstance(result, Response) and result.status < 300:
                    call.dialog.refresh_target(result)
                    acknowledge = call.acknowledgement(call.dialog, exchange.transaction.request)
                    acknowledge()
                    self._take_answer(result.sdp)
                self._refreshed(result)

        self._offering = True
        headers["content-type"] = "application/sdp"
        exchange = call.request("INVITE", on_result, headers, call.negotiation.offer())

    def _refreshed(self, result: Result) -> None:
        call = self._call
        if not call.up:
            return
        if isinstance(result, NoResponse) or result.status in (408, 481):  # RFC 4028 §10
            call.hangup(Ended(EndReason.LOST, f"the session refresh failed: {result}"))
        elif result.status < 300:
            call.dialog.refresh_target(result)
            self._session_timer.on_response(result)
        elif result.status == 491 or (result.status == 500 and result.get("retry-after")):
            self._retry()
        elif result.status in (405, 501) and result.cseq[1] == "UPDATE":
            call.dialog.allows_update = False
            self.refresh()
        elif self._session_timer.lengthen(result):
            self.refresh()
        else:  # Any other refusal still shows that the peer knows the call.
            self._session_timer.restart()

    def _retry(self) -> None:
        """After glare, the side that made the Call-ID waits longer (§14.1)."""
        call = self._call
        low_s, high_s = (2.1, 4.0) if call.outbound else (0.0, 2.0)
        call.timers.start("session", call.layer.rng.uniform(low_s, high_s), self.refresh)
