"""A SIP call as the rest of the engine sees it: events, a wire, and a few commands."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from haanji.media.g711 import CODECS
from haanji.media.rtp.session import RtpConfig
from haanji.telephony.events import Answered, Digit, Ended, EndReason, LineEvent
from haanji.telephony.line import AudioLine, LineInfo, TransferSummary
from haanji.telephony.sip import info as info_digits
from haanji.telephony.sip.address import Uri
from haanji.telephony.sip.answering import Answering
from haanji.telephony.sip.bridge import LineWire, ask_to_accept, relay
from haanji.telephony.sip.call import Call
from haanji.telephony.sip.leg import CallEvent, Offered, Referred
from haanji.telephony.sip.negotiation import MediaPlan
from haanji.telephony.sip.trunk import Trunk

log = logging.getLogger(__name__)

MAX_SILENT_HOLD_S = 1800
TRANSFER_RING_S = 30


class Endpoint(Protocol):
    """What a line needs of its `SipEndpoint`."""

    def step(self) -> AbstractContextManager[None]: ...

    def call_target(
        self, target: str, via: Trunk, ring_timeout_s: float, caller_id: str | None
    ) -> "SipLine": ...


class SipLine(AudioLine):
    wire: LineWire

    def __init__(self, endpoint: Endpoint, call: Call, info: LineInfo, wire: LineWire) -> None:
        super().__init__(info)
        self.endpoint = endpoint
        self.call = call
        self.wire = wire
        self.after_call: Callable[[], None] = lambda: None
        """Runs when the call itself is over, which for a bridged one is long after `Ended`."""
        self.in_transfer = False
        """Whether this is a leg of a bridge, which holds a channel that no attempt accounts for."""
        self._referred: asyncio.Future[Referred] | None = None
        self._transferring = False
        call.negotiation.port = wire.port
        wire.on_digit = lambda key: self.emit(Digit(key))

    def ring(self, early_media: bool = False) -> None:
        """Tell an incoming caller that we ring. With `early_media`, they hear the wire."""
        with self.endpoint.step():
            if self.call.live and isinstance(self.call.setup, Answering):
                self.call.setup.ring(early_media)

    async def answer(self) -> None:
        with self.endpoint.step():
            if self.call.live and isinstance(self.call.setup, Answering):
                self.call.setup.answer()

    def reject(self, status: int, cause: int | None = None) -> None:
        """Refuse an incoming call with a status, and perhaps a Q.850 cause."""
        if not 400 <= status < 700:
            raise ValueError(f"{status} is not a status that refuses a call")
        headers = {"reason": f"Q.850;cause={cause}"} if cause else {}
        with self.endpoint.step():
            if self.call.live and isinstance(self.call.setup, Answering):
                self.call.setup.reject(
                    status, Ended(EndReason.DECLINED, f"we refused with {status}"), headers
                )

    async def hangup(self) -> None:
        if not self.ended.done():
            self.drop()
            await self.wait_ended()

    def drop(self) -> None:
        """Start hanging up, even a call that has been bridged."""
        with self.endpoint.step():
            self.call.hangup()

    def send_digits(self, keys: str) -> bool:
        """Keys go by RFC 4733 where the trunk agreed to it, else by INFO."""
        if unknown := set(keys) - set(info_digits.KEYS):
            raise ValueError(f"{min(unknown)!r} is not a telephone key")
        if self.call.plan and self.call.plan.digit_type is not None:
            self.wire.send_digits(keys)
        else:
            with self.endpoint.step():
                info_digits.send(self.call, keys)
        return True

    async def transfer(self, target: str, summary: TransferSummary | None = None) -> bool:
        if (uri := self.call.trunk.uri_of(target)) is None:
            log.warning("Cannot transfer: the target is neither a phone number nor a SIP address")
        if uri is None or self._transferring or self.ended.done() or not self.call.up:
            return False
        self._transferring = True
        try:
            how = self.call.trunk.settings.transfer
            if summary or how == "bridge":  # REFER leaves us no leg to play a summary on.
                await self._bridge(target, summary)
            elif await self._refer(uri) is Referred.REFUSED and how == "auto" and self.call.up:
                await self._bridge(target, None)
        finally:
            self._transferring = False
        return self.ended.done() and self.ended.result().reason is EndReason.TRANSFERRED

    def report(self) -> dict[str, Any]:
        return {
            "quality": self.wire.stats(),
            "trace": self.call.trace.export(),
            "provider_id": self.call.call_id,
        }

    def handle(self, event: CallEvent) -> None:
        match event:
            case MediaPlan():
                self._configure(event)
            case Referred():
                if self._referred and not self._referred.done():
                    self._referred.set_result(event)
            case Ended():
                self.wire.close()
                self.wire.on_digit = None
                self.after_call()
                self.emit(event)
            case Answered():
                self._watch_media(self.wire.packets_received, 0)
                self.emit(event)
            case _ if not isinstance(event, Offered):
                self.emit(event)

    async def _refer(self, uri: Uri) -> Referred | None:
        self._referred = referred = asyncio.get_running_loop().create_future()
        with self.endpoint.step():
            self.call.referral.start(uri)
        await asyncio.wait([referred, self.ended], return_when=asyncio.FIRST_COMPLETED)
        return referred.result() if referred.done() else None

    async def _bridge(self, target: str, summary: TransferSummary | None) -> None:
        """Ring the target on a second leg. If it takes the call, both legs go on without this line."""
        caller_id = self.info.local if self.call.outbound else None
        try:
            person = self.endpoint.call_target(target, self.call.trunk, TRANSFER_RING_S, caller_id)
        except OSError as error:
            log.warning("Cannot transfer: %s", error.strerror)
            return
        person.in_transfer = True
        self.wire.play_ringback(True)
        taking: asyncio.Future[Any] = asyncio.create_task(person._takes_call(summary))
        try:
            await asyncio.wait([taking, self.ended, person.ended], return_when=asyncio.FIRST_COMPLETED)
            if taking.done() and taking.result() and self.call.up and person.call.up:
                self._follow(person)
                person._follow(self)
                relay(self.wire, person.wire, lambda: self.call.up and person.call.up)
                self.emit(Ended(EndReason.TRANSFERRED, "bridged to a second call"))
        finally:
            taking.cancel()
            self.wire.play_ringback(False)
            if not person.wire.bridged:
                person.drop()

    def _follow(self, other: "SipLine") -> None:
        """Pass this leg's keys, and its end, on to the leg that it is bridged to."""

        def pass_on(key: str) -> None:
            other.send_digits(key)

        self.in_transfer, self.wire.on_digit, self.after_call = True, pass_on, other.drop

    async def _takes_call(self, summary: TransferSummary | None) -> bool:
        """On a transfer's second leg, wait for the answer and, if there is a summary, for the key."""
        answered = asyncio.Event()
        key: asyncio.Future[str] = asyncio.get_running_loop().create_future()

        def on_event(event: LineEvent) -> None:
            if isinstance(event, Answered):
                answered.set()
            elif isinstance(event, Digit) and answered.is_set() and not key.done():
                key.set_result(event.key)

        self.listen(on_event)
        await answered.wait()
        if summary is None:
            return True
        return summary.audio is not None and await ask_to_accept(self.wire, summary.audio, key)

    def _configure(self, plan: MediaPlan) -> None:
        config = RtpConfig(
            remote=(plan.host, plan.port),
            codec=CODECS[plan.codec],
            payload_type=plan.payload_type,
            dtmf_type=plan.digit_type,
            ptime_ms=plan.ptime_ms,
            send=plan.sending,
            srtp=plan.keys,
            rtcp_port=plan.rtcp_port,
            signalling_host=plan.signalling_host,
        )
        self.wire.configure(config)
        if self.call.up:
            self._watch_media(self.wire.packets_received, 0)

    def _watch_media(self, packets_before: int, quiet_s: float) -> None:
        """End a call whose media has stopped, as when a BYE was lost or a firewall is in the way."""
        call, packets = self.call, self.wire.packets_received
        if not call.up or call.plan is None:
            return
        timeout_s = call.table.settings.media_timeout_s
        step_s = timeout_s / 5
        if packets != packets_before or call.referral.pending:
            quiet_s = 0
        if (
            quiet_s
            < (timeout_s if call.plan.sending and call.plan.receiving else MAX_SILENT_HOLD_S) - step_s / 2
        ):
            call.timers.start("media", step_s, lambda: self._watch_media(packets, quiet_s + step_s))
        elif packets:
            call.hangup(Ended(EndReason.MEDIA_TIMEOUT, f"the audio stopped for {quiet_s:.0f} s"))
        else:
            detail = "no audio ever arrived; check sip.advertised_host, and that sip.rtp_ports are open"
            call.hangup(Ended(EndReason.MEDIA_TIMEOUT, detail))
