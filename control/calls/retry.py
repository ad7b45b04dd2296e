"""What follows an attempt that left its call without an outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

from haanji.telephony.events import EndReason

CONVERSED = frozenset({EndReason.COMPLETED, EndReason.TRANSFERRED, EndReason.TIME_LIMIT})
_HOPELESS = frozenset({EndReason.BAD_NUMBER, EndReason.BLOCKED})
_FAULTS = frozenset(
    {
        EndReason.CONGESTION,
        EndReason.MEDIA_TIMEOUT,
        EndReason.PROVIDER_FAILED,
        EndReason.FAILED,
        EndReason.LOST,
        EndReason.OPERATOR_HANGUP,  # When nobody asked for it, a worker was shutting down.
    }
)
_MOST_RUNG_FAULTS = 3
_MOST_SILENT_FAULTS = 60
_FIRST_FAULT_WAIT_S = 15
_LONGEST_FAULT_WAIT_S = 1800
LOST_WAIT_S = 900  # A worker that is only cut off may still be talking to the customer.


@dataclass(frozen=True, slots=True)
class Tried:
    reason: str
    rung: bool


def wait_before_retry(
    history: Sequence[Tried], max_attempts: int, backoff_s: float, *, retry_hangup: bool
) -> float | None:
    """Seconds until the next attempt, or None if the call is over. The last of `history` just ended."""
    last = history[-1]
    if last.reason in CONVERSED or last.reason in _HOPELESS:
        return None
    if not last.rung:
        return 0 if sum(not tried.rung for tried in history) < _MOST_SILENT_FAULTS else None
    if last.reason == EndReason.CALLER_HANGUP and not retry_hangup:
        return None
    if last.reason in _FAULTS:
        if sum(tried.rung and tried.reason in _FAULTS for tried in history) >= _MOST_RUNG_FAULTS:
            return None
        return max(backoff_s, LOST_WAIT_S) if last.reason == EndReason.LOST else backoff_s
    used = sum(tried.rung and tried.reason not in _FAULTS for tried in history)
    return backoff_s * 2.0 ** (used - 1) if used < max_attempts else None


def is_our_fault(reason: str | None, history: Sequence[Tried]) -> bool:
    """Whether a call that ended for `reason` failed at our end, or expired before it could ring."""
    if reason == "expired":
        return not any(tried.rung and tried.reason not in _FAULTS for tried in history)
    return reason in _FAULTS


def wait_after_all_routes_failed(rounds: int) -> float:
    return min(_FIRST_FAULT_WAIT_S * 2.0 ** (rounds - 1), _LONGEST_FAULT_WAIT_S)
