"""What a refused INVITE means: the customer's doing, or ours or the carrier's; and whether a phone rang."""

from enum import IntEnum

from haanji.telephony.events import Ended, EndReason
from haanji.telephony.sip.address import number, parameters
from haanji.telephony.sip.message import Message, Response

# A 180 can be lost on the way. A vague refusal that took longer than this may have followed ringing.
PROMPT_REFUSAL_S = 3.0
# A network that names its own fault in a 18x, this soon and before any other, has rung nobody.
PROMPT_FAULT_S = 10.0
SIPS_REQUIRED = 381


class Progress(IntEnum):
    """How far a call had got, by its provisional responses."""

    NONE = 0
    SESSION = 1  # A 18x other than 180: the network's announcement or caller tune.
    RINGING = 2


def _table(groups: dict[EndReason, tuple[int, ...]]) -> dict[int, EndReason]:
    return {code: reason for reason, codes in groups.items() for code in codes}


_BY_STATUS = _table(
    {
        EndReason.NO_ANSWER: (408, 487),
        EndReason.BUSY: (486, 600),
        EndReason.DECLINED: (603,),
        EndReason.BLOCKED: (433, 607, 608),
        EndReason.BAD_NUMBER: (404, 410, 484, 485, 604),
        EndReason.CONGESTION: (429, 500, 502, 503, 504),
    }
)
# Q.850 causes that say more than a status can. The vague ones (16, 31, 127) are left to the status.
_BY_CAUSE = _table(
    {
        EndReason.BAD_NUMBER: (1, 22, 28),
        EndReason.BUSY: (17,),
        EndReason.NO_ANSWER: (18, 19),
        EndReason.UNREACHABLE: (20, 27),
        EndReason.DECLINED: (21,),
        EndReason.CONGESTION: (2, 3, 34, 38, 41, 42, 44, 47),
    }
)
# These judge the request itself, which a network does before it alerts anyone.
_UP_FRONT = {400, 401, 402, 404, 405, 407, 413, 414, 415, 416, 420, 421, 422, 429, 483, 484}
_HINTS = {
    402: "the account has no credit",
    403: "check the password, the caller id, the trunk's list of allowed addresses and its channel limit",
    488: "the trunk wants other codecs, or its SRTP setting differs from ours",
}


def q850_cause(message: Message) -> int | None:
    for value in message.values("reason"):
        if value.lower().startswith("q.850"):
            return number(parameters(value).get("cause"))
    return None


def network_fault(provisional: Response, progress: Progress, waited_s: float) -> Ended | None:
    """Some networks put their fault's cause on a 183, play an announcement, and end with a bare 480."""
    cause = q850_cause(provisional)
    if _BY_CAUSE.get(cause or 0) is not EndReason.CONGESTION:
        return None
    rang = provisional.status == 180 or progress is Progress.RINGING
    late = waited_s > (PROMPT_REFUSAL_S if progress else PROMPT_FAULT_S)
    return Ended(EndReason.CONGESTION, f"{provisional}, Q.850 cause {cause}", rung=rang or late)


def is_vague(response: Response) -> bool:
    """Whether a refusal says less than a cause that came before it."""
    return response.status in (408, 480, 487, 500, 503) and q850_cause(response) not in _BY_CAUSE


def _warning(response: Response) -> tuple[int | None, str]:
    """The code and the text of the first Warning header (RFC 3261 §20.43)."""
    value = response.get("warning")
    text = "".join(filter(str.isprintable, value.partition('"')[2].partition('"')[0] or value))
    return number(value), text[:200]


def refusal(response: Response, progress: Progress, waited_s: float, problem: str | None = None) -> Ended:
    status, cause = response.status, q850_cause(response)
    code, warning = _warning(response)
    prompt = not progress and waited_s < PROMPT_REFUSAL_S
    reason = _reason(response, cause, progress, prompt)
    detail = problem or f"{response}" + (f", Q.850 cause {cause}" if cause else "")
    detail += f" ({warning})" if warning else ""
    if code == SIPS_REQUIRED and not progress:  # It comes on a 480, yet judges the request (RFC 5630).
        return Ended(EndReason.FAILED, detail, rung=False)
    if reason is EndReason.FAILED and status in _HINTS:
        detail += f": {_HINTS[status]}"

    network_refused = reason in (EndReason.CONGESTION, EndReason.FAILED, EndReason.BAD_NUMBER)
    # Some trunks also send a bare 480 when the customer declines, so it proves nothing.
    ambiguous = status == 480 and cause not in _BY_CAUSE
    never_rang = network_refused and not (progress or ambiguous) and (prompt or status in _UP_FRONT)
    return Ended(reason, detail, rung=not never_rang, retry_after_s=number(response.get("retry-after")))


def _reason(response: Response, cause: int | None, progress: Progress, prompt: bool) -> EndReason:
    status = response.status
    by_cause = _BY_CAUSE.get(cause or 0)
    if status in (401, 402, 407, 488):
        return EndReason.FAILED
    if status == 403 and not progress:
        # Gateways put cause 21 on every 403, so here it does not mean that the customer declined.
        if by_cause and by_cause is not EndReason.DECLINED:
            return by_cause
        return EndReason.CONGESTION if "limit" in response.phrase.lower() else EndReason.FAILED
    if by_cause and _BY_STATUS.get(status) is not EndReason.BLOCKED:
        return by_cause
    if status == 480:  # Sent for full channels, for a phone that is off, and for one that rang out.
        if progress is Progress.RINGING:
            return EndReason.NO_ANSWER
        return EndReason.CONGESTION if prompt else EndReason.UNREACHABLE
    if status == 403:
        return EndReason.DECLINED
    return _BY_STATUS.get(status, EndReason.FAILED)


def hangup_by_peer(bye: Message) -> Ended:
    """A BYE is the caller hanging up, unless its cause blames the network."""
    cause = q850_cause(bye)
    if cause == 102 or _BY_CAUSE.get(cause or 0) is EndReason.CONGESTION:
        return Ended(EndReason.LOST, f"the network dropped the call, Q.850 cause {cause}")
    return Ended(EndReason.CALLER_HANGUP)
