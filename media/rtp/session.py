"""One call's RTP, without sockets: datagrams and the time go in, frames and datagrams come out."""

import secrets
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from pylibsrtp import Error as SrtpError

from haanji.media.g711 import CODECS, PCMU, Codec
from haanji.media.jitter import JitterBuffer
from haanji.media.rtp import digits, rtcp
from haanji.media.rtp.latch import Address, Latch
from haanji.media.rtp.packet import PacketError, RtpPacket, serialize
from haanji.media.rtp.srtp import Cipher, SrtpKeys
from haanji.media.samples import FRAME_SAMPLES, SAMPLES_PER_MS, SILENCE, Samples
from haanji.media.tones import key_tone

COMFORT_NOISE = 13
KEY_MUTE_S = 0.06
MAX_PTIME_MS = 120


@dataclass(frozen=True, slots=True)
class RtpConfig:
    """What offer and answer agreed. `remote` holds a numeric address."""

    remote: Address
    codec: Codec = PCMU
    payload_type: int = 0
    dtmf_type: int | None = 101
    ptime_ms: int = 20
    send: bool = True
    receive: bool = True
    srtp: SrtpKeys | None = None
    rtcp_port: int | None = None
    signalling_host: str | None = None


class RtpSession:
    def __init__(self) -> None:
        self.on_digit: Callable[[str], None] | None = None
        self.packets_received = 0
        """RTP and RTCP from the peer. A count that stands still is the sign of a media timeout."""
        self.dropped: Counter[str] = Counter()
        self._agreed: tuple[RtpConfig, Latch] | None = None
        self._codecs: dict[int, Codec] = {}
        self._inbound, self._outbound = Cipher(outbound=False), Cipher(outbound=True)
        self._jitter = JitterBuffer()
        self._reception = rtcp.Reception()
        self._former_ssrc: int | None = None
        self._former_until = 0.0
        self._digits = digits.DigitReader()
        self._muted_until = float("-inf")
        self._their_report = rtcp.Report()
        self._their_report_s = 0.0
        self._rtcp_source: Address | None = None

        self._ssrc = secrets.randbits(32)
        self._first_sequence = secrets.randbits(15)
        self._timestamp = secrets.randbits(31)
        self._packets_sent = self._octets_sent = 0
        self._packet_samples = FRAME_SAMPLES
        self._unsent = b""
        self._silence = b""
        self._marker = True
        self._presses: deque[tuple[int, bytes] | None] = deque()
        self._key_tones: deque[Samples] = deque()

    def configure(self, config: RtpConfig) -> None:
        """Apply an offer and answer, at any point in the call."""
        old, latch = self._agreed or (None, None)
        if old is None or latch is None or old.remote != config.remote:
            latch = Latch(config.remote, config.signalling_host, latch.source if latch else None)
            self._rtcp_source = None
        if old is not None and old.codec is not config.codec:
            self._unsent = b""
        self._agreed = config, latch
        # A peer may switch between the codecs on offer without saying so (RFC 3264 section 5.1).
        self._codecs = {codec.payload_type: codec for codec in CODECS.values()}
        self._codecs[config.payload_type] = config.codec
        self._silence = config.codec.encode(SILENCE)
        self._packet_samples = min(max(config.ptime_ms, 10), MAX_PTIME_MS) * SAMPLES_PER_MS
        self._inbound.rekey(config.srtp)
        self._outbound.rekey(config.srtp)

    def accept(self, data: bytes, source: Address, now: float) -> None:
        """Take a datagram from either port. A bad one is counted and dropped."""
        if self._agreed is None:
            self.dropped["early"] += 1
            return
        config, latch = self._agreed
        try:
            if rtcp.is_rtcp(data):
                self._accept_rtcp(data, source, now, latch)
            else:
                self._accept_rtp(data, source, now, config, latch)
        except PacketError:
            self.dropped["malformed"] += 1
        except SrtpError:
            self.dropped["unauthentic"] += 1

    def next_frame(self, now: float) -> Samples | None:
        frame = self._jitter.pull()
        # Some gateways leave a key's tone in the audio too, which would count the press twice.
        return None if now < self._muted_until else frame

    def packetize(self, frame: Samples | None) -> list[tuple[bytes, Address]]:
        """The datagrams for this tick. Silence is sent too, which keeps NATs and carriers' timers content."""
        self._timestamp += FRAME_SAMPLES
        if self._agreed is None or not self._agreed[0].send:
            self._unsent, self._marker = b"", True
            return []
        config, latch = self._agreed
        if self._presses and (event := self._presses.popleft()) and config.dtmf_type is not None:
            ticks, payload = event
            self._unsent = b""
            began = self._timestamp - (ticks + 1) * FRAME_SAMPLES
            return [(self._seal(config.dtmf_type, began, payload, not ticks), latch.target)]
        if self._key_tones:
            frame = self._key_tones.popleft()
        unsent = self._unsent + (self._silence if frame is None else config.codec.encode(frame))
        datagrams, size, left = [], self._packet_samples, len(unsent)
        while left >= size:
            data = self._seal(config.payload_type, self._timestamp - left, unsent[:size], self._marker)
            datagrams.append((data, latch.target))
            unsent, left, self._marker = unsent[size:], left - size, False
        self._unsent = unsent
        return datagrams

    def send_digits(self, keys: str) -> None:
        """Queue key presses: as telephone events if they were agreed, else as tones."""
        if unknown := set(keys) - set(digits.KEYS):
            raise ValueError(f"{min(unknown)!r} is not a telephone key")
        for key in keys:
            if self._agreed is not None and self._agreed[0].dtmf_type is not None:
                self._presses.extend(digits.press(key))
            else:
                self._key_tones.extend(np.split(key_tone(key), digits.PRESS_FRAMES))
                self._key_tones.extend([SILENCE] * digits.GAP_FRAMES)

    def report(self, now: float, unix_s: float) -> tuple[bytes, Address] | None:
        """An RTCP report, and where it goes."""
        if self._agreed is None:
            return None
        config, latch = self._agreed
        sender = b""
        if config.send:
            sender = rtcp.sender_info(unix_s, self._timestamp, self._packets_sent, self._octets_sent)
        block = self._reception.block(self._their_report.ntp, now - self._their_report_s)
        data = rtcp.compound(self._ssrc, sender, block)
        if self._outbound.session is not None:
            data = self._outbound.session.protect_rtcp(data)
        host, port = latch.target
        return data, self._rtcp_source or (host, config.rtcp_port or min(port + 1, 65535))

    def stats(self) -> dict[str, Any]:
        reception, theirs = self._reception, self._their_report
        return {
            "codec": self._agreed[0].codec.name if self._agreed else None,
            "srtp": self._inbound.session is not None,
            "packets_sent": self._packets_sent,
            "packets_received": reception.received,
            "packets_lost": reception.lost,
            "packets_late": self._jitter.late,
            "loss_percent": round(100 * reception.lost / max(reception.expected, 1), 2),
            "jitter_ms": round(reception.jitter / SAMPLES_PER_MS, 1),
            "buffer_ms": self._jitter.delay_ms,
            "frames_concealed": self._jitter.concealed,
            "remote_packets_lost": theirs.lost,
            "remote_jitter_ms": None if theirs.jitter is None else theirs.jitter / SAMPLES_PER_MS,
            "dropped": dict(self.dropped + Counter(overflow=self._jitter.overflowed)),
        }

    def _seal(self, payload_type: int, timestamp: int, payload: bytes, marker: bool) -> bytes:
        sequence = self._first_sequence + self._packets_sent
        self._packets_sent += 1
        self._octets_sent += len(payload)
        data = serialize(payload_type, sequence, timestamp, self._ssrc, payload, marker)
        return data if self._outbound.session is None else self._outbound.session.protect(data)

    def _accept_rtp(self, data: bytes, source: Address, now: float, config: RtpConfig, latch: Latch) -> None:
        cipher, reception = self._inbound.session, self._reception
        packet = RtpPacket.parse(data if cipher is None else cipher.unprotect(data))
        payload_type, _, _, ssrc, payload, _ = packet
        codec = self._codecs.get(payload_type)
        known = codec is not None or payload_type in (config.dtmf_type, COMFORT_NOISE)
        if not known and source != latch.source:
            self.dropped["payload_type"] += 1
            return
        if not latch.admit(source, packet, now, cipher is not None):
            self.dropped["stranger"] += 1
            return
        self.packets_received += 1
        ahead = reception.ahead(packet)
        if payload_type == config.dtmf_type:
            # Some gateways send events as a stream of their own, which must not restart the audio's.
            if ahead is not None:
                reception.count(ahead)
            self._muted_until = now + KEY_MUTE_S
            if (key := self._digits.read(packet)) and self.on_digit is not None:
                self.on_digit(key)
            return
        if ahead is None:
            if ssrc == self._former_ssrc and now < self._former_until:
                self.dropped["former_stream"] += 1
                return
            if ssrc != reception.ssrc:
                self._former_ssrc, self._former_until = reception.ssrc, now + 0.2
            reception.restart(packet)
            self._jitter.restart()
            ahead = 1
        if not reception.count(ahead):
            self.dropped["duplicate"] += 1
        elif not known:
            self.dropped["payload_type"] += 1
        elif codec is not None and payload and config.receive:
            if reception.time(packet, now) < 0 < ahead:
                self._jitter.restart()  # The sender's clock jumped back, as after hold on some PBXs.
            self._jitter.push(reception.timestamp, codec.decode(payload))

    def _accept_rtcp(self, data: bytes, source: Address, now: float, latch: Latch) -> None:
        if source[0] != latch.target[0]:
            self.dropped["stranger"] += 1
            return
        if self._inbound.session is not None:
            data = self._inbound.session.unprotect_rtcp(data)
        report = rtcp.Report.parse(data, self._ssrc)
        if self._reception.ssrc not in (None, int.from_bytes(data[4:8])):
            self.dropped["stranger"] += 1
            return
        self._their_report, self._their_report_s = report, now
        if self._reception.ssrc is not None:
            self._rtcp_source = source
        self.packets_received += 1
