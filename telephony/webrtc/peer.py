"""A WebRTC call. aiortc does ICE, DTLS and SRTP; the audio is G.711 on our own clock and jitter buffer."""

import asyncio
import ipaddress
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from aiortc import (
    MediaStreamTrack,
    RTCConfiguration,
    RTCIceServer,
    RTCPeerConnection,
    RTCRtpCodecCapability,
    RTCSessionDescription,
)
from aiortc.rtp import RtpPacket
from av import Packet

from haanji.media.buffered import BufferedWire
from haanji.media.g711 import PCMU
from haanji.media.samples import FRAME_SAMPLES, RATE, SILENCE, Samples
from haanji.telephony.events import Ended, EndReason
from haanji.telephony.route import RouteError
from haanji.telephony.webrtc.lines import Send, SpokenLine

CONNECT_S = 10
_WAITING_FRAMES = 25
_TIME_BASE = Fraction(1, RATE)


class _Voice(MediaStreamTrack):
    """Yields packets that are already encoded, which spares aiortc a trip to a thread for each."""

    kind = "audio"

    def __init__(self) -> None:
        super().__init__()
        self.packets: asyncio.Queue[Packet[Any]] = asyncio.Queue(_WAITING_FRAMES)

    async def recv(self) -> "Packet[Any]":
        return await self.packets.get()


class RtcWire(BufferedWire):
    def __init__(self) -> None:
        super().__init__()
        self.voice = _Voice()
        self.open = False
        self.sent = self.received = 0
        self._first_timestamp: int | None = None

    def transmit(self, frame: Samples | None) -> None:
        if self.open:
            packet: Packet[Any] = Packet(PCMU.encode(SILENCE if frame is None else frame))
            packet.pts, packet.time_base = self.sent * FRAME_SAMPLES, _TIME_BASE
            self.sent += 1
            with suppress(asyncio.QueueFull):
                self.voice.packets.put_nowait(packet)

    async def take(self, packet: RtpPacket, arrival_time_ms: int) -> None:
        if packet.payload_type == PCMU.payload_type and packet.payload:
            if self._first_timestamp is None:
                self._first_timestamp = packet.timestamp
            elapsed = (packet.timestamp - self._first_timestamp + 2**31) % 2**32 - 2**31
            self.received += 1
            self.jitter.push(elapsed, PCMU.decode(packet.payload))


class RtcLine(SpokenLine):
    """With `loopback`, audio is offered on 127.0.0.1 alone; otherwise on the machine's other addresses."""

    wire: RtcWire

    def __init__(self, remote: str, send: Send, stun_servers: Sequence[str], *, loopback: bool) -> None:
        super().__init__(remote, send)
        self.wire = RtcWire()
        self._loopback = loopback
        # Given None in place of an empty list, aiortc would ask a public STUN server.
        self._servers = [] if loopback else [RTCIceServer(url) for url in stun_servers]
        self._peer = RTCPeerConnection(RTCConfiguration(self._servers))
        self._connected = asyncio.Event()
        self._peer.add_listener("connectionstatechange", self._changed)

    async def negotiate(self, offer: str) -> str:
        """The answer to a browser's offer, with all our candidates."""
        lines = offer.splitlines()
        if [line.split()[0] for line in lines if line.startswith("m=")] != ["m=audio"]:
            raise RouteError("the offer must have exactly one audio section, and nothing else")
        audio = self._peer.addTransceiver(self.wire.voice)
        audio.setCodecPreferences([RTCRtpCodecCapability("audio/PCMU", RATE, 1)])
        # aiortc's own buffer would add 80 ms to every reply, and a thread hop to every packet.
        setattr(audio.receiver, "_handle_rtp_packet", self.wire.take)  # noqa: B010
        if self._loopback:  # aioice leaves 127.0.0.1 out, and has no option for it.
            ice: Any = audio.sender.transport.transport._connection
            gather = ice.get_component_candidates
            ice.get_component_candidates = lambda component, addresses: gather(component, ["127.0.0.1"])
        kept = "".join(f"{line}\r\n" for line in lines if self._is_kept(line))
        try:
            await self._peer.setRemoteDescription(RTCSessionDescription(kept, "offer"))
            await self._peer.setLocalDescription(await self._peer.createAnswer())
        except Exception as error:  # Its parser raises whatever a bad line happens to cause.
            raise RouteError(f"the offer cannot be used (it needs PCMU, ICE and DTLS): {error!r}") from None
        assert self._peer.localDescription is not None
        return self._peer.localDescription.sdp

    async def connect(self) -> None:
        try:
            await asyncio.wait_for(self._connected.wait(), CONNECT_S)
        except TimeoutError:
            self.emit(Ended(EndReason.MEDIA_TIMEOUT, "WebRTC did not connect: UDP may be blocked"))

    async def answer(self) -> None:
        await self.connect()
        await super().answer()

    async def close(self) -> None:
        await self._peer.close()

    def report(self) -> dict[str, Any]:
        wire = self.wire
        quality = {
            "codec": PCMU.name,
            "srtp": True,
            "packets_sent": wire.sent,
            "packets_received": wire.received,
            "packets_late": wire.jitter.late,
            "frames_concealed": wire.jitter.concealed,
        }
        return {"quality": quality}

    def _is_kept(self, line: str) -> bool:
        """The browser's own checks tell us where it is, so an offer cannot aim packets at a private network.

        Only behind NAT, which a STUN server implies, must we send first, and then only to public addresses.
        """
        if not line.startswith("a=candidate:"):
            return line != "a=end-of-candidates"
        with suppress(ValueError, IndexError):
            address = ipaddress.ip_address(line.split()[4])
            return bool(self._servers) and address.is_global and not address.is_multicast
        return False

    def _changed(self) -> None:
        self.wire.open = self._peer.connectionState == "connected"
        if self.wire.open:
            self._connected.set()
        elif self._peer.connectionState == "failed":
            self.emit(Ended(EndReason.MEDIA_TIMEOUT, "the WebRTC connection failed"))
        elif self._peer.connectionState == "closed":
            self.emit(Ended(EndReason.CALLER_HANGUP))
