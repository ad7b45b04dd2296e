"""Plivo's and Vobiz's hang-up causes, as listed at plivo.com/docs/voice/troubleshooting/hangup-causes."""

from typing import NamedTuple

from haanji.telephony.carrier.line import Progress, Stage
from haanji.telephony.carrier.refusals import BUSY_WAIT_S, Refused
from haanji.telephony.carrier.statuses import progress_of
from haanji.telephony.events import Ended, EndReason


class _Refusal(NamedTuple):
    code: int
    words: str
    advice: str
    reason: EndReason = EndReason.FAILED
    permanent: bool = True


# The carrier accepts the request for these calls, and then ends them without dialling.
_REFUSALS = (
    _Refusal(1010, "out of credits", "add credit to the account", permanent=False),
    _Refusal(1020, "dial limit", "too many calls to one number", EndReason.CONGESTION, permanent=False),
    _Refusal(2030, "country barred", "allow the country in the account's geo permissions"),
    _Refusal(2040, "number barred", "allow the number in the account's geo permissions"),
    _Refusal(2050, "prefix barred", "allow the prefix in the account's geo permissions"),
    _Refusal(2070, "media anchoring", "a call in India needs a server and a caller id in India"),
    _Refusal(3030, "unknown caller id", "set caller_id to a number that this account rents"),
    _Refusal(3130, "spam block", "the network takes the caller id for a spammer's", permanent=False),
    _Refusal(3140, "dno caller id", "this caller id may not place calls, so set another"),
    _Refusal(5030, "concurrency limit", "lower max_calls", EndReason.CONGESTION, permanent=False),
)
_REASONS = {
    "busy": EndReason.BUSY,
    "no answer": EndReason.NO_ANSWER,
    "no user response": EndReason.NO_ANSWER,
    "ring timeout": EndReason.NO_ANSWER,
    "reject": EndReason.DECLINED,
    "unallocated": EndReason.BAD_NUMBER,
    "invalid destination": EndReason.BAD_NUMBER,
    "out of service": EndReason.UNREACHABLE,
    "congestion": EndReason.CONGESTION,
    "out of credits": EndReason.FAILED,
    "limit reached": EndReason.CONGESTION,
    "cancel": EndReason.NO_ANSWER,
}
_ANSWERED = ("normal hangup", "normal clearing")


def progress_for_cause(stage: Stage, status: str, cause: str, code: object) -> Progress:
    """Vobiz calls every ending `completed`, so the cause comes first. It may come by name, code or both."""
    words = cause.lower().replace("_", " ")
    progress = progress_of(status)
    for refusal in _REFUSALS if stage < Stage.ANSWERED else ():
        if refusal.words in words or str(refusal.code) == str(code):
            if stage is Stage.RINGING:
                return Ended(refusal.reason, cause)
            wait_s = BUSY_WAIT_S if refusal.reason is EndReason.CONGESTION else None
            detail = f"{cause} ({refusal.code}): {refusal.advice}"
            return Refused(refusal.reason, detail, wait_s, permanent=refusal.permanent)
    if not words or words in _ANSWERED or stage >= Stage.ANSWERED:
        return progress
    otherwise = progress.reason if isinstance(progress, Ended) and status != "completed" else EndReason.FAILED
    return Ended(next((reason for part, reason in _REASONS.items() if part in words), otherwise), cause)
