"""What a carrier's error means: whether a call was placed, and whether asking again could help."""

import re

from haanji.telephony.events import Ended, EndReason
from haanji.telephony.route import RouteError

BUSY_WAIT_S = 5
PERMANENT_REFUSAL = "permanent_refusal"
"""The key in an attempt's report that tells the dialler not to offer the call to this route again."""
_DO_NOT_DISTURB = re.compile(r"\b(NDNC|NCPR|DND|do.not.disturb)\b", re.IGNORECASE)
_PASSING = re.compile(r"balance|credit|funds|concurren|rate.limit|too many", re.IGNORECASE)


class Refused(Exception):
    """The carrier certainly rang no phone. Any other failure leaves that open.

    A `permanent` refusal would be repeated however long we waited, so the call is not offered here again.
    """

    def __init__(
        self, reason: EndReason, detail: str, retry_after_s: float | None = None, *, permanent: bool = False
    ) -> None:
        super().__init__(detail)
        self.ended = Ended(reason, detail, rung=False, retry_after_s=retry_after_s)
        self.permanent = permanent


def error_for_status(status: int, detail: str, retry_after: str = "") -> Refused | RouteError:
    """The error for an HTTP status. Only a 4xx proves that nothing was done, and not every one."""
    if status == 429:
        return Refused(
            EndReason.CONGESTION, detail, int(retry_after) if retry_after.isdecimal() else BUSY_WAIT_S
        )
    if not 400 <= status < 500 or status in (408, 409):
        return RouteError(detail)
    if _DO_NOT_DISTURB.search(detail):
        return Refused(EndReason.BLOCKED, detail)
    # A 400 or 422 judges the request itself. A token or a balance may be mended while the call waits.
    return Refused(EndReason.FAILED, detail, permanent=status in (400, 422) and not _PASSING.search(detail))


def describe(error: BaseException) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__
