"""The words that carriers use for how a call stands. Most copied Twilio's."""

from haanji.telephony.carrier.line import Progress, Stage
from haanji.telephony.events import Ended, EndReason

_STAGES = {
    "queued": Stage.QUEUED,
    "initiated": Stage.RINGING,
    "ringing": Stage.RINGING,
    "in-progress": Stage.ANSWERED,
}
_ENDINGS = {
    "completed": EndReason.CALLER_HANGUP,
    "busy": EndReason.BUSY,
    "no-answer": EndReason.NO_ANSWER,
    "timeout": EndReason.NO_ANSWER,
    "cancel": EndReason.NO_ANSWER,
    "canceled": EndReason.NO_ANSWER,
    "failed": EndReason.FAILED,
}


def progress_of(status: str) -> Progress:
    """Even `failed` counts as rung: no carrier says whether the phone rang before it."""
    if reason := _ENDINGS.get(status):
        return Ended(reason, "" if reason is EndReason.CALLER_HANGUP else f"the carrier says {status}")
    return _STAGES.get(status)
