"""Reads what a test call left behind, and names the likely cause of each failure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any

from haanji.doctor.finding import Finding
from haanji.doctor.script import PHRASE, CheckScript
from haanji.pipeline.record import Ending, MemoryLog
from haanji.settings import Settings
from haanji.telephony.events import EndReason
from haanji.telephony.sip.locate import is_literal

_LEAST_SOUND_S = 0.2
_MOST_LOSS_PERCENT = 3
_BY_REASON = {
    EndReason.NO_ANSWER: "the phone rang, and nobody answered",
    EndReason.BUSY: "the phone was busy",
    EndReason.DECLINED: "the call was declined",
    EndReason.BAD_NUMBER: "the carrier does not know the number; a trunk may need dial_prefix or dial_strip",
    EndReason.BLOCKED: "the number is on a do-not-disturb list, or blocks this caller id",
    EndReason.CONGESTION: "the carrier has no free channel, or has a fault",
}
# The first pattern that the refusal's words match gives the cause.
_CAUSES = {
    r"trial account": "the account is a trial, and must be upgraded",
    r"caller.?id|\bcli\b|\bani\b|\bfrom\b.{0,20}(number|header|user)|calling (number|party)|not verified": (
        "the caller id was refused. Set caller_id to a number that this account rents"
    ),
    r"password|credential|authenticat|bad auth|\b40[17]\b": "the username, password or token is wrong",
    r"\b(488|415|606)\b|codec|srtp": (
        "the two ends share no codec, or disagree about encryption. Check the trunk's codecs and srtp"
    ),
    r"no response|cannot (reach|connect)|refused the connection": (
        "a firewall, or a wrong host, port or transport. "
        "The carrier may also have to allow this machine's address"
    ),
    r"never connected": "http.public_url does not lead here, or its proxy does not pass WebSockets",
}


@dataclass(frozen=True, slots=True)
class CallEvidence:
    route: str
    ending: Ending
    took_s: float
    report: dict[str, Any]
    """The line's own report, with `quality` and, on a trunk, the SIP `trace`."""
    script: CheckScript
    log: MemoryLog
    providers: str
    heard_s: float
    sent_s: float
    notes: list[str]

    @property
    def quality(self) -> dict[str, Any]:
        return self.report.get("quality") or {}

    def messages(self, start: str) -> list[str]:
        return [entry["text"] for entry in self.report.get("trace", ()) if entry["text"].startswith(start)]


def diagnose(call: CallEvidence, settings: Settings) -> Iterator[Finding]:
    """What could not be tested, because something before it failed, gets a note and not a failure."""
    yield from (Finding("note", "call", note) for note in call.notes)
    ending = call.ending
    ended = f"{ending.reason} after {call.took_s:.0f} s" + (f" ({ending.detail})" if ending.detail else "")
    if not ending.answered:
        yield Finding("FAIL", "call signalling", f"on {call.route}, {ended}{_why_unanswered(call)}")
        return
    codec = f" with {call.quality['codec']}" if call.quality.get("codec") else ""
    broke = ending.reason in (EndReason.FAILED, EndReason.LOST)
    yield Finding(
        "FAIL" if broke else "ok", "call signalling", f"answered on {call.route}{codec}, and ended as {ended}"
    )
    if ending.reason in (EndReason.VOICEMAIL, EndReason.SCREENED, EndReason.UNREACHABLE):
        yield Finding(
            "FAIL", "call", "a machine answered, so nothing more was tested. Pick up, and try again"
        )
        return
    yield from (_audio_in(call, settings), _audio_out(call), _keys(call), _recognition(call), _voice(call))
    for event in call.log.events:
        if event["kind"] == "failover":
            told = ", ".join(
                f"{name} {value}" for name, value in event.items() if name not in ("kind", "at_ms")
            )
            yield Finding("note", "call failover", told)


def _why_unanswered(call: CallEvidence) -> str:
    if cause := _BY_REASON.get(call.ending.reason):
        return f". Likely cause: {cause}"
    # Our own hint on a 403 lists every cause, so only the carrier's words before it are searched.
    words = call.ending.detail.partition(": check the password")[0]
    cause = next(
        (text for pattern, text in _CAUSES.items() if re.search(pattern, words, re.IGNORECASE)), None
    )
    if not cause and call.messages("SIP/2.0 403"):
        challenged = call.messages("SIP/2.0 401") or call.messages("SIP/2.0 407")
        other = "the password" if challenged else "this machine's address, which the carrier must allow"
        cause = f"the caller id, which must be a number that this account rents, or else {other}"
    return f". Likely cause: {cause}" if cause else ""


def _audio_in(call: CallEvidence, settings: Settings) -> Finding:
    subject, packets = "call audio in", call.quality.get("packets_received", 0)
    if not packets:
        return Finding(
            "FAIL", subject, f"no audio packet arrived. Likely cause: {_why_no_packets(call, settings)}"
        )
    if call.heard_s < _LEAST_SOUND_S:
        cause = "nothing was said, the phone is muted, or there is one-way audio inside the carrier's network"
        return Finding("FAIL", subject, f"{packets:,} packets arrived, all silent. Likely cause: {cause}")
    text = f"{call.heard_s:.1f} s of sound in {packets:,} packets"
    if (loss := call.quality.get("loss_percent")) is not None:
        text += f", {loss:g}% lost, jitter {call.quality['jitter_ms']:g} ms"
    if (loss or 0) > _MOST_LOSS_PERCENT:
        return Finding("FAIL", subject, f"{text}. That much loss garbles words: check this machine's network")
    return Finding("ok", subject, text)


def _why_no_packets(call: CallEvidence, settings: Settings) -> str:
    if call.route not in settings.trunks:
        return "the proxy in front of Haanji holds WebSocket messages back"
    if dropped := {why: count for why, count in call.quality.get("dropped", {}).items() if count}:
        return f"packets came but could not be used ({dropped}). Check the trunk's codecs and srtp"
    ours, theirs = (_media_host(call.messages(start)) for start in ("INVITE", "SIP/2.0 200"))
    ports = f"UDP ports {settings.sip.rtp_ports}"
    if (
        is_literal(ours)
        and is_literal(theirs)
        and ip_address(theirs).is_global
        and not ip_address(ours).is_global
    ):
        return (
            f"NAT. The carrier was told to send to {ours}, a private address. "
            f"Set sip.advertised_host to the public one, and forward {ports}"
        )
    return f"a firewall blocks the RTP port. Open {ports} at {ours} to {theirs}, and forward them through NAT"


def _media_host(messages: list[str]) -> str:
    found = re.search(r"^c=IN IP[46] (\S+)", "\n".join(messages), re.MULTILINE)
    return found[1] if found else "an unknown address"


def _audio_out(call: CallEvidence) -> Finding:
    subject, script, sent = "call audio out", call.script, f"{call.sent_s:.1f} s of speech was sent"
    if call.sent_s < _LEAST_SOUND_S:
        return Finding("note", subject, "not tested, as the agent said nothing")
    if script.said_phrase or script.keys:
        return Finding("ok", subject, f"{sent}, and you did as it asked")
    if call.quality.get("remote_jitter_ms") is not None:
        return Finding(
            "note",
            subject,
            f"{sent}, and the far end reports receiving it, but no answer showed that you heard",
        )
    if not script.words:
        return Finding("note", subject, f"{sent}, but no answer came to show that you heard it")
    cause = "one-way audio. A firewall stops outgoing RTP, or the carrier drops audio from this address"
    return Finding("FAIL", subject, f"{sent}. You spoke, but did not do as it asked. Likely cause: {cause}")


def _keys(call: CallEvidence) -> Finding:
    subject, script = "call keys", call.script
    if script.keys:
        return Finding("ok", subject, f"you pressed {script.keys}")
    if not (script.said_phrase and script.asked_for_key):
        return Finding("note", subject, "not tested, as no request for a key is known to have been heard")
    cause = "the carrier does not pass keys on. Ask it for RFC 4733 (telephone-event)"
    return Finding("FAIL", subject, f"none arrived. If you pressed one, {cause}")


def _recognition(call: CallEvidence) -> Finding:
    subject, script = "call recognition", call.script
    if call.ending.reason is EndReason.PROVIDER_FAILED and not call.ending.detail.startswith("voice"):
        return Finding("FAIL", subject, call.ending.detail)
    if not script.words:
        if call.heard_s < _LEAST_SOUND_S or call.sent_s < _LEAST_SOUND_S:
            return Finding("note", subject, "not tested, as no answer arrived")
        return Finding("FAIL", subject, f'sound arrived, but no word was recognised. Did you say "{PHRASE}"?')
    delay = _delay(call, "recognition", "beyond the wait for the end of your turn")
    text = f'heard "{" / ".join(script.words)}"{delay}'
    return Finding("ok" if script.said_phrase else "note", subject, text)


def _voice(call: CallEvidence) -> Finding:
    if call.ending.reason is EndReason.PROVIDER_FAILED and call.ending.detail.startswith("voice"):
        return Finding("FAIL", "call voice", call.ending.detail)
    if call.sent_s < _LEAST_SOUND_S:
        return Finding("FAIL", "call voice", "the call ended before the agent had said anything")
    gaps = [turn.gap_ms for turn in call.log.turns if turn.gap_ms]
    reply = f"; the slowest reply began {max(gaps):,} ms after you stopped" if gaps else ""
    return Finding(
        "ok", "call voice", f"{call.providers}{_delay(call, 'voice', 'to its first audio')}{reply}"
    )


def _delay(call: CallEvidence, stage: str, meaning: str) -> str:
    delays = [turn.timing[stage] for turn in call.log.turns if turn.timing and stage in turn.timing]
    return f", {max(delays):,} ms {meaning}" if delays else ""
