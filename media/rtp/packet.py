"""RTP packets (RFC 3550 section 5.1)."""

import struct
from typing import NamedTuple

_HEADER = struct.Struct("!BBHII")
_HEADER_BYTES = _HEADER.size
_PLAIN = 0x80
_make = tuple.__new__  # A named tuple's own constructor costs as much as the parsing.


class PacketError(ValueError):
    """A datagram is not the packet that it should be."""


class RtpPacket(NamedTuple):
    payload_type: int
    sequence: int
    timestamp: int
    ssrc: int
    payload: bytes
    marker: bool = False

    @classmethod
    def parse(cls, data: bytes) -> "RtpPacket":
        start, end = _HEADER_BYTES, len(data)
        if end < start:
            raise PacketError("the RTP header is cut short")
        flags, kind, sequence, timestamp, ssrc = _HEADER.unpack_from(data)
        if flags != _PLAIN:
            if flags >> 6 != 2:
                raise PacketError("the RTP version is not 2")
            start += 4 * (flags & 15)
            if flags & 0x10:
                start += 4 + 4 * int.from_bytes(data[start + 2 : start + 4])
            if flags & 0x20:
                end -= data[-1]
            if start > end:
                raise PacketError("the RTP header or padding is longer than the packet")
        return _make(cls, (kind & 0x7F, sequence, timestamp, ssrc, data[start:end], kind > 0x7F))

    def serialize(self) -> bytes:
        return serialize(*self)


def serialize(
    payload_type: int, sequence: int, timestamp: int, ssrc: int, payload: bytes, marker: bool
) -> bytes:
    """The tick calls this directly, as building a packet object would cost more than packing it."""
    kind = payload_type | marker << 7
    return _HEADER.pack(_PLAIN, kind, sequence & 0xFFFF, timestamp & 0xFFFFFFFF, ssrc) + payload


def sequence_step(later: int, earlier: int) -> int:
    """The signed distance between sequence numbers, across their wraparound."""
    return (later - earlier + 0x8000 & 0xFFFF) - 0x8000


def timestamp_step(later: int, earlier: int) -> int:
    return (later - earlier + 0x80000000 & 0xFFFFFFFF) - 0x80000000
