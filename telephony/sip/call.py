"""A call with all its procedures, and the dispatch of requests within its dialog."""

from haanji.telephony.sip import info
from haanji.telephony.sip.causes import hangup_by_peer
from haanji.telephony.sip.leg import ALLOW, CallState, CallTable, Leg
from haanji.telephony.sip.modifying import Modifying
from haanji.telephony.sip.refer import Referral
from haanji.telephony.sip.session_timer import SessionTimer
from haanji.telephony.sip.transaction import ServerTransaction
from haanji.telephony.sip.trunk import Trunk


class Call(Leg):
    def __init__(
        self, table: CallTable["Call"], trunk: Trunk, call_id: str, tag: str, outbound: bool
    ) -> None:
        super().__init__(table, trunk, call_id, tag, outbound)
        self.session_timer = SessionTimer(self, lambda: self.modifying.refresh())
        self.modifying: Modifying = Modifying(self, self.session_timer)
        self.referral = Referral(self)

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
                for key in [key for key in self.table.awaiting_ack if key[1] == self.tag]:
                    self.table.awaiting_ack[key].finish(request)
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

    def release(self) -> None:
        super().release()
        del self.session_timer, self.modifying, self.referral
