"""Placing a call: the first INVITE and all that can come back (RFC 3261 §13.2, RFC 3262 §4)."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from haanji.telephony.events import Ended, EndReason, Ringing
from haanji.telephony.sip.address import Uri, number
from haanji.telephony.sip.call import Call
from haanji.telephony.sip.causes import PROMPT_REFUSAL_S, Progress, is_vague, network_fault, refusal
from haanji.telephony.sip.dialog import Dialog
from haanji.telephony.sip.exchange import Exchange
from haanji.telephony.sip.leg import CallState
from haanji.telephony.sip.message import Request, Response
from haanji.telephony.sip.negotiation import MediaPlan, NotAcceptable
from haanji.telephony.sip.transaction import NoResponse, Result, ServerTransaction

MAX_FORKS = 16


@dataclass(slots=True)
class _Fork:
    """One of the phones or mailboxes that a proxy tried."""

    dialog: Dialog
    rseq: int | None = None
    early_plan: MediaPlan | None = None
    acknowledge: Callable[[], None] | None = None


class Dialing:
    def __init__(self, call: Call, uri: Uri, ring_timeout_s: float, caller_id: str | None = None) -> None:
        self._caller_id = caller_id
        call.setup = self
        self._call = call
        self._uri = str(uri)
        self._peers = list(call.trunk.peers)
        self._forks: dict[str, _Fork] = {}
        self._cseq = 0
        self._progress = Progress.NONE
        self._heard = False
        self._fault: Ended | None = None
        self._fault_s = 0.0
        self._reported: Ringing | None = None
        if not self._peers:
            call.finish(Ended(EndReason.FAILED, call.trunk.problem or "the trunk has no address", rung=False))
            return
        call.timers.start("ring", ring_timeout_s, self._ring_timeout)
        self._invite()

    def _invite(self) -> None:
        call = self._call
        self._exchange = Exchange(
            call.layer, call.trunk.settings, self._peers[0], self._build, self._on_result, call.owner
        )

    def _build(self) -> Request:
        call, peer = self._call, self._peers[0]
        self._cseq += 1
        request = call.trunk.request("INVITE", self._uri, call.call_id, call.tag, self._cseq, self._caller_id)
        request.update(call.capabilities(peer) | call.session_timer.request_headers())
        call.negotiation.host = call.layer.local(peer)[0]
        request.attach_sdp(call.negotiation.offer())
        return request

    def abandon(self, ended: Ended | None) -> None:
        self._call.close(ended or Ended(EndReason.NO_ANSWER, "we hung up before an answer"))
        self._exchange.cancel()

    def on_prack(self, transaction: ServerTransaction) -> None:
        transaction.reply(481)

    def release(self) -> None:
        self._forks.clear()
        del self._call, self._exchange

    def _ring_timeout(self) -> None:
        if self._heard:
            self.abandon(self._fault or Ended(EndReason.NO_ANSWER, "nobody answered in time"))
        else:
            self._call.trunk.suspect()
            self.abandon(Ended(EndReason.FAILED, f"no response from {self._peers[0]}"))

    def _on_result(self, result: Result) -> None:
        if isinstance(result, NoResponse):
            self._call.trunk.suspect()
            # Silence is not proof: the INVITE may have got through while the responses were blocked.
            return self._failed(Ended(EndReason.FAILED, result.detail, rung=result.maybe_received), True)
        self._heard = True
        self._call.trunk.heard()
        if result.status < 200:
            return self._on_progress(result)
        if result.status < 300:
            return self._on_answer(result)
        if self._call.live and not self._progress and self._call.session_timer.lengthen(result):
            return self._invite()
        if self._fault and is_vague(result) and not self._call.up:
            return self._call.finish(replace(self._fault, detail=f"{self._fault.detail}, then {result}"))
        ended = refusal(result, self._progress, self._waited_s, self._exchange.login_problem(result))
        return self._failed(ended, result.status == 503)

    @property
    def _waited_s(self) -> float:
        return self._call.layer.schedule.now - self._exchange.transaction.started

    def _failed(self, ended: Ended, server_at_fault: bool) -> None:
        if self._progress:
            ended = replace(ended, rung=True)
        if server_at_fault and not ended.rung and self._call.live and len(self._peers) > 1:  # RFC 3263 §4.3
            del self._peers[0]
            self._heard = False
            self._invite()
        elif not self._call.up:
            self._call.finish(ended)

    def _fork(self, response: Response) -> _Fork | None:
        tag, transaction = response.recipient.tag, self._exchange.transaction
        if tag not in self._forks and len(self._forks) < MAX_FORKS * (1 if response.status < 200 else 2):
            self._forks[tag] = _Fork(Dialog.as_caller(transaction.request, response, transaction.peer))
        return self._forks.get(tag)

    def _on_progress(self, response: Response) -> None:
        call = self._call
        if response.status == 100:
            return
        fault = network_fault(response, self._progress, self._waited_s)
        if fault and not self._fault:
            self._fault, self._fault_s = fault, self._waited_s
        elif not fault and (response.status == 180 or self._waited_s > self._fault_s + PROMPT_REFUSAL_S):
            self._fault = None  # The network has found another way, so the phone may be ringing.
        self._progress = max(self._progress, Progress.RINGING if response.status == 180 else Progress.SESSION)
        fork = self._fork(response)
        if fork is None or not call.live or not self._acknowledge_progress(fork, response):
            return
        call.dialogs[response.recipient.tag] = fork.dialog
        if response.sdp:
            with suppress(NotAcceptable):  # The 200 may yet bring an answer that will do.
                fork.early_plan = call.negotiation.accept(response.sdp, fork.dialog.flow.host)
        if self._fault:
            return  # Its announcement is not about the callee, so it is not listened to.
        if response.sdp and fork.early_plan:
            call.use(fork.early_plan)
        ringing = Ringing(early_media=call.plan is not None)
        if ringing != self._reported:
            self._reported = ringing
            call.emit(ringing)

    def _acknowledge_progress(self, fork: _Fork, response: Response) -> bool:
        """PRACK a reliable response. False for one that is repeated or out of order."""
        rseq = number(response.get("rseq"))
        if rseq is None or "100rel" not in response.values("require"):
            return True
        if fork.rseq is not None and rseq != fork.rseq + 1:
            return False
        fork.rseq = rseq
        self._call.request("PRACK", headers={"rack": f"{rseq} {response.cseq[0]} INVITE"}, dialog=fork.dialog)
        return True

    def _on_answer(self, response: Response) -> None:
        call, fork = self._call, self._fork(response)
        if fork is None:
            return
        if fork.acknowledge:
            fork.acknowledge()
            return
        dialog = fork.dialog
        dialog.confirm(response)
        dialog.local_cseq = max(dialog.local_cseq, response.cseq[0])
        fork.acknowledge = call.acknowledgement(dialog, self._exchange.transaction.request)
        fork.acknowledge()
        if call.state is not CallState.EARLY:  # It crossed our CANCEL, or another fork answered first.
            call.request("BYE", dialog=dialog)
            return
        call.timers.stop("ring")
        call.dialog, call.dialogs = dialog, {response.recipient.tag: dialog}
        try:
            call.use(self._agreed_media(fork, response))
        except NotAcceptable as error:
            call.close(Ended(EndReason.FAILED, str(error)))
            call.request("BYE", lambda _: call.finish())
            return
        call.session_timer.on_response(response)
        call.establish()

    def _agreed_media(self, fork: _Fork, response: Response) -> MediaPlan:
        # After a reliable answer an UPDATE may have moved on, and SDP in the 200 only repeats the old.
        if updated := self._call.modifying.early_plans.get(response.recipient.tag):
            return updated
        if response.sdp:
            return self._call.negotiation.accept(response.sdp, fork.dialog.flow.host)
        if fork.early_plan:
            return fork.early_plan
        raise NotAcceptable("the call was answered without SDP")
