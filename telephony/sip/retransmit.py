"""A response that we repeat until it is acknowledged: a 2xx (RFC 3261 §13.3.1.4) or a 1xx (RFC 3262 §3)."""

from collections.abc import Callable

from haanji.telephony.sip.message import Request, Response
from haanji.telephony.sip.timers import T1, T2, TIMEOUT, Schedule, Timers
from haanji.telephony.sip.transaction import ServerTransaction


class ResponseRetransmitter:
    """Repeats a response on any transport, as a later hop may be UDP. `done` gets None if nothing came."""

    def __init__(
        self,
        schedule: Schedule,
        transaction: ServerTransaction,
        response: Response,
        done: Callable[[Request | None], None],
        on_fault: Callable[[], None],
    ) -> None:
        self._transaction = transaction
        self._response = response
        self._done = done
        self._timers = Timers(schedule, on_fault)
        self._timers.start("give up", TIMEOUT - T1, lambda: self.finish(None))
        self._send(T1)

    def finish(self, acknowledgement: Request | None) -> None:
        self.stop()
        self._done(acknowledgement)

    def stop(self) -> None:
        self._timers.stop_all()

    def _send(self, wait_s: float) -> None:
        self._transaction.send(self._response)
        self._timers.start("repeat", wait_s, lambda: self._send(min(2 * wait_s, T2)))
