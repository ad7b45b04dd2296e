"""Session timers (RFC 4028): who refreshes the call, and when it counts as dead."""

from collections.abc import Callable

from haanji.telephony.events import Ended, EndReason
from haanji.telephony.sip.address import number, parameters
from haanji.telephony.sip.leg import Leg
from haanji.telephony.sip.message import Message, Request, Response

MIN_INTERVAL_S = 90
MAX_RAISES = 4


def _asked(message: Message) -> tuple[int | None, str]:
    value = message.get("session-expires")
    return number(value), parameters(value).get("refresher", "").lower()


class SessionTimer:
    def __init__(self, call: Leg, refresh: Callable[[], None]) -> None:
        self._refresh = refresh
        self._call = call
        self._interval_s = call.table.settings.session_expires_s
        self._minimum_s = MIN_INTERVAL_S
        self._we_refresh = False
        self._raises = 0

    def request_headers(self) -> dict[str, str]:
        refresher = ";refresher=uac" if self._we_refresh else ""
        return {"session-expires": f"{self._interval_s}{refresher}", "min-se": str(self._minimum_s)}

    def lengthen(self, response: Response) -> bool:
        """Take up the minimum in a 422. True if the request should be sent again."""
        minimum_s = number(response.get("min-se")) or 0
        if response.status != 422 or minimum_s <= self._interval_s or self._raises == MAX_RAISES:
            return False
        self._raises += 1
        self._interval_s = self._minimum_s = minimum_s
        return True

    @staticmethod
    def too_short(request: Request) -> dict[str, str] | None:
        """The headers of a 422, if the request earns one."""
        interval_s = _asked(request)[0]
        short = interval_s is not None and interval_s < MIN_INTERVAL_S
        return {"min-se": str(MIN_INTERVAL_S)} if short else None

    def on_request(self, request: Request) -> dict[str, str]:
        """Start the timer for a request that we accept, and give the headers for its 2xx (§9)."""
        interval_s, refresher = _asked(request)
        if interval_s is None:
            self._call.timers.stop("session")
            return {}
        peer_can = "timer" in request.values("supported") + request.values("require")
        self._interval_s, self._we_refresh = interval_s, refresher == "uas" or not peer_can
        self.restart()
        headers = {"session-expires": f"{interval_s};refresher={'uas' if self._we_refresh else 'uac'}"}
        return headers | {"require": "timer"} if peer_can else headers

    def on_response(self, response: Response) -> None:
        """§7.2. If we have been refreshing for a peer without timers, a proxy counts on us to go on."""
        interval_s, refresher = _asked(response)
        if interval_s is not None:
            self._interval_s, self._we_refresh = max(interval_s, MIN_INTERVAL_S), refresher != "uas"
        if interval_s is not None or self._we_refresh:
            self.restart()

    def restart(self) -> None:
        call = self._call
        if self._we_refresh:
            call.timers.start("session", self._interval_s / 2, self._refresh)
        else:
            expired = Ended(EndReason.LOST, "the other side did not refresh the session")
            wait_s = self._interval_s - min(32, self._interval_s / 3)  # §10
            call.timers.start("session", wait_s, lambda: call.hangup(expired))
