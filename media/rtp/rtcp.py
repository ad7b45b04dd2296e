"""Reception statistics and RTCP reports (RFC 3550 section 6)."""

import struct
from typing import NamedTuple

from haanji.media.rtp.packet import PacketError, RtpPacket, sequence_step, timestamp_step
from haanji.media.samples import RATE

SENDER_REPORT, RECEIVER_REPORT, DESCRIPTION = 200, 201, 202
NTP_EPOCH_S = 2_208_988_800
MAX_DROPOUT = 3000
MAX_MISORDER = 100
_RECENT = (1 << MAX_MISORDER) - 1
_HEADER = struct.Struct("!BBHI")
_SENDER = struct.Struct("!QIII")
_BLOCK = struct.Struct("!IIIIII")


def is_rtcp(data: bytes) -> bool:
    """Tells the two apart where they share a port (RFC 5761 section 4)."""
    return len(data) > 1 and 192 <= data[1] <= 223


class Reception:
    """Loss and jitter of what the peer sends, summed over its changes of stream."""

    def __init__(self) -> None:
        self.ssrc: int | None = None
        self.received = 0
        self.expected = 0
        self.jitter = 0.0
        """In samples."""
        self.timestamp = 0
        """That of the latest audio packet, without wraparound."""
        self._highest = 0
        self._missing = 0
        """A bit for each recent packet that has not come, counted back from the highest."""
        self._transit: float | None = None
        self._reported = (0, 0)
        self._lost_before = 0

    @property
    def lost(self) -> int:
        return max(self.expected - self.received, 0)

    def ahead(self, packet: RtpPacket) -> int | None:
        """How far the packet is ahead of the highest so far, or None if it is of another stream."""
        step = sequence_step(packet.sequence, self._highest)
        return step if packet.ssrc == self.ssrc and -MAX_MISORDER < step < MAX_DROPOUT else None

    def restart(self, packet: RtpPacket) -> None:
        """Begin a stream in which this packet is one ahead."""
        self.ssrc = packet.ssrc
        self.timestamp = packet.timestamp
        self._highest = packet.sequence - 1
        self._missing = _RECENT
        self._transit = None
        self._lost_before = self.lost

    def count(self, ahead: int) -> bool:
        """Count a packet, unless it is a duplicate."""
        if ahead > 0:
            self._highest += ahead
            self.expected += ahead
            if ahead > 1 or self._missing:
                self._missing = (self._missing << ahead | (1 << ahead) - 2) & _RECENT
        elif self._missing >> -ahead & 1:
            self._missing ^= 1 << -ahead
        else:
            return False
        self.received += 1
        return True

    def time(self, packet: RtpPacket, now: float) -> int:
        """Note when an audio packet came (appendix A.8). Returns how far its timestamp moved."""
        step = timestamp_step(packet.timestamp, self.timestamp)
        self.timestamp += step
        transit = now * RATE - self.timestamp
        if self._transit is not None and (change := abs(transit - self._transit)) < RATE:
            self.jitter += (change - self.jitter) / 16
        self._transit = transit
        return step

    def block(self, their_ntp: int, since_s: float) -> bytes:
        if self.ssrc is None:
            return b""
        expected, lost = self.expected - self._reported[0], self.lost - self._reported[1]
        self._reported = self.expected, self.lost
        fraction = min(max(lost, 0) * 256 // max(expected, 1), 255)
        losses = fraction << 24 | min(max(self.lost - self._lost_before, 0), 0x7FFFFF)
        delay = int(since_s * 65536) & 0xFFFFFFFF if their_ntp else 0
        return _BLOCK.pack(self.ssrc, losses, self._highest & 0xFFFFFFFF, int(self.jitter), their_ntp, delay)


class Report(NamedTuple):
    """What the peer's report says. `ntp` is the middle of its clock, which our next report echoes."""

    ntp: int = 0
    lost: int | None = None
    jitter: int | None = None

    @classmethod
    def parse(cls, data: bytes, our_ssrc: int) -> "Report":
        """Reads the report that leads a compound packet."""
        if len(data) < _HEADER.size:
            raise PacketError("the RTCP header is cut short")
        flags, kind, words, _ = _HEADER.unpack_from(data)
        end = 4 * words + 4
        if flags >> 6 != 2 or not is_rtcp(data) or end > len(data):
            raise PacketError("the RTCP header is malformed")
        if kind not in (SENDER_REPORT, RECEIVER_REPORT):
            return cls()
        start = _HEADER.size + (_SENDER.size if kind == SENDER_REPORT else 0)
        blocks_end = start + (flags & 31) * _BLOCK.size
        if blocks_end > end:
            raise PacketError("the RTCP report is cut short")
        ntp = int.from_bytes(data[10:14]) if kind == SENDER_REPORT else 0
        for ssrc, losses, _, jitter, _, _ in _BLOCK.iter_unpack(data[start:blocks_end]):
            if ssrc == our_ssrc:
                return cls(ntp, 0 if losses & 0x800000 else losses & 0x7FFFFF, jitter)
        return cls(ntp)


def sender_info(unix_s: float, timestamp: int, packets: int, octets: int) -> bytes:
    ntp = int((unix_s + NTP_EPOCH_S) * 2**32) % 2**64
    return _SENDER.pack(ntp, timestamp % 2**32, packets % 2**32, octets % 2**32)


def compound(ssrc: int, sender: bytes, block: bytes) -> bytes:
    """A sender report (a receiver report if `sender` is empty), then the CNAME that must follow it."""
    kind = SENDER_REPORT if sender else RECEIVER_REPORT
    report = _HEADER.pack(0x80 | bool(block), kind, 1 + len(sender + block) // 4, ssrc) + sender + block
    return report + _HEADER.pack(0x81, DESCRIPTION, 4, ssrc) + b"\x01\x08%08x\0\0" % ssrc
