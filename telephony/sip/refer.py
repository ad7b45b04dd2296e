"""Asking the trunk to hand the caller on (RFC 3515). A 202 only means accepted: the NOTIFYs tell the rest."""

import re

from haanji.telephony.events import Ended, EndReason
from haanji.telephony.sip.address import Uri
from haanji.telephony.sip.leg import Leg, Referred
from haanji.telephony.sip.transaction import NoResponse, Result, ServerTransaction

FIRST_NEWS_S = 10
RESULT_S = 45


class Referral:
    def __init__(self, call: Leg) -> None:
        self._call = call
        self._asked = False
        self._accepted = False
        self._notified = False

    @property
    def pending(self) -> bool:
        return "refer" in self._call.timers

    def start(self, target: Uri) -> None:
        call = self._call
        self._asked, self._accepted, self._notified = True, False, False
        headers = call.capabilities(call.dialog.flow)
        headers |= {"refer-to": f"<{target}>", "referred-by": call.dialog.local.partition(";tag=")[0]}
        self._wait(FIRST_NEWS_S)
        call.request("REFER", self._on_result, headers)

    def ending(self) -> Ended | None:
        """Some trunks send BYE as soon as they have taken the caller, without a result."""
        if self.pending and self._accepted:
            return Ended(EndReason.TRANSFERRED, "the trunk took the call without reporting a result")
        return None

    def on_notify(self, transaction: ServerTransaction) -> None:
        request = transaction.request
        if not self._asked or not request.get("event").lower().startswith("refer"):
            transaction.reply(481)
            return
        transaction.reply(200)
        self._accepted = True
        match = re.match(rb"\s*SIP/2\.0 ([1-6][0-9][0-9])", request.body)
        status = int(match[1]) if match else 100
        if 200 <= status < 300:  # Even after we gave up: the caller has gone.
            self._call.hangup(Ended(EndReason.TRANSFERRED))
        elif status >= 300 or request.get("subscription-state").lower().startswith("terminated"):
            self._fail(Referred.FAILED)
        elif self.pending and not self._notified:
            self._notified = True
            self._wait(RESULT_S)

    def _on_result(self, result: Result) -> None:
        if isinstance(result, NoResponse):
            self._fail(Referred.FAILED)
        elif result.status >= 300:
            self._fail(Referred.REFUSED)
        else:
            self._accepted = True

    def _wait(self, delay_s: float) -> None:
        self._call.timers.start("refer", delay_s, lambda: self._call.emit(Referred.FAILED))

    def _fail(self, how: Referred) -> None:
        if self.pending:
            self._call.timers.stop("refer")
            self._call.emit(how)
