"""Retell's call object, read into our events."""

from collections.abc import Mapping
from typing import Any

from haanji.telephony.events import Ended, EndReason, HostedTranscript, HostedTurn

_REASONS = {
    EndReason.CALLER_HANGUP: ("user_hangup", "user_requested_dnc", "user_requested_callback"),
    EndReason.COMPLETED: ("agent_hangup",),
    EndReason.TRANSFERRED: ("call_transfer", "transfer_bridged", "call_take_over"),
    EndReason.VOICEMAIL: ("voicemail_reached", "ivr_reached"),
    EndReason.SILENCE: ("inactivity",),
    EndReason.TIME_LIMIT: ("max_duration_reached",),
    EndReason.OPERATOR_HANGUP: ("manual_stopped",),
    EndReason.BUSY: ("dial_busy",),
    EndReason.NO_ANSWER: ("dial_no_answer",),
    EndReason.DECLINED: ("user_declined",),
    EndReason.BAD_NUMBER: ("invalid_destination",),
    EndReason.BLOCKED: ("marked_as_spam",),
    EndReason.CONGESTION: ("concurrency_limit_reached", "telephony_provider_unavailable"),
    EndReason.MEDIA_TIMEOUT: ("error_no_audio_received",),
    EndReason.PROVIDER_FAILED: ("error_asr", "error_retell"),
}
_REASON_OF = {word: reason for reason, words in _REASONS.items() for word in words}
_REFUSALS = frozenset(
    {"concurrency_limit_reached", "no_valid_payment", "credit_exhausted", "budget_reached"}
    | {"network_blocked", "telephony_provider_permission_denied", "sip_routing_error"}
)
"""These come before any ring, unless they cut off a call that was up."""


def was_answered(call: Mapping[str, Any]) -> bool:
    """Retell does not say which status a refusal has, so `ended` alone is no proof."""
    if call.get("disconnection_reason") in _REFUSALS:
        return bool(call.get("duration_ms")) and call.get("call_status") == "ended"
    return call.get("call_status") in ("ongoing", "ended")


def ending_of(call: Mapping[str, Any], *, answered: bool) -> Ended | None:
    """Retell's own word stays in the detail, since its list of reasons grows."""
    if call.get("call_status") not in ("ended", "not_connected", "error"):
        return None
    word = str(call.get("disconnection_reason") or call["call_status"])
    return Ended(_REASON_OF.get(word, EndReason.FAILED), word, rung=answered or word not in _REFUSALS)


def transcript_of(call: Mapping[str, Any]) -> HostedTranscript:
    """What a transfer's target says is left out: it must never pass for the caller's consent."""
    turns = []
    for said in call.get("transcript_object") or call.get("transcript_with_tool_calls") or ():
        if said.get("role") in ("agent", "user"):
            words = said.get("words") or [{}]
            role = "agent" if said["role"] == "agent" else "caller"
            turns.append(
                HostedTurn(role, str(said["content"]), _ms(words[0].get("start")), _ms(words[-1].get("end")))
            )
    return HostedTranscript(tuple(turns))


def _ms(seconds: float | None) -> int | None:
    return None if seconds is None else round(seconds * 1000)
