"""Symmetric RTP: which source is the peer, and so where our audio goes."""

from enum import IntEnum

from haanji.media.rtp.packet import RtpPacket, sequence_step

Address = tuple[str, int]

PROBATION_PACKETS = 2
MAX_CANDIDATES = 16
MOVED_AFTER_S = 0.2
FORMER_SOURCE_S = 1.0


class Trust(IntEnum):
    NONE = 0
    KNOWN_HOST = 1
    SIGNALLED = 2


class Latch:
    """A more trusted source displaces a less trusted one.

    Otherwise the peer moves only when its old address has gone quiet and the new one carries the same
    stream on, which someone who cannot see the stream cannot forge.
    """

    def __init__(self, signalled: Address, signalling_host: str | None, former: Address | None) -> None:
        self.target = signalled
        self.source: Address | None = None
        self._signalled = signalled
        self._hosts = (signalled[0], signalling_host)
        self._trust = Trust.NONE
        self._former = former
        self._first_s: float | None = None
        self._last: RtpPacket | None = None
        self._last_s = 0.0
        self._candidates: dict[Address, tuple[RtpPacket, int]] = {}

    def admit(self, source: Address, packet: RtpPacket, now: float, authentic: bool) -> bool:
        """Whether the packet is the peer's. `authentic` says that SRTP vouches for it."""
        if source != self.source and not self._move(source, packet, now, authentic):
            return False
        self._last, self._last_s = packet, now
        return True

    def _move(self, source: Address, packet: RtpPacket, now: float, authentic: bool) -> bool:
        if self._first_s is None:
            self._first_s = now
        trust = self._trust_in(source, authentic)
        if trust is not Trust.SIGNALLED:
            # Packets still in flight from before a signalled move must not pull us back.
            if source == self._former and now - self._first_s < FORMER_SOURCE_S:
                return False
            carries_on = now - self._last_s >= MOVED_AFTER_S and (
                authentic or _follows(packet, self._last, 500)
            )
            if not (trust > self._trust or carries_on) or not self._passes_probation(source, packet):
                return False
        self.source = self.target = source
        self._trust = trust
        self._candidates.clear()
        return True

    def _trust_in(self, source: Address, authentic: bool) -> Trust:
        if source == self._signalled:
            return Trust.SIGNALLED
        return Trust.KNOWN_HOST if authentic or source[0] in self._hosts else Trust.NONE

    def _passes_probation(self, source: Address, packet: RtpPacket) -> bool:
        previous, count = self._candidates.pop(source, (None, 0))
        count = count + 1 if _follows(packet, previous, 3) else 1
        if len(self._candidates) == MAX_CANDIDATES:
            del self._candidates[next(iter(self._candidates))]
        self._candidates[source] = packet, count
        return count >= PROBATION_PACKETS


def _follows(packet: RtpPacket, previous: RtpPacket | None, within: int) -> bool:
    return (
        previous is not None
        and packet.ssrc == previous.ssrc
        and 0 < sequence_step(packet.sequence, previous.sequence) <= within
    )
