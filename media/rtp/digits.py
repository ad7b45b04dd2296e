"""Key presses as telephone events (RFC 4733)."""

import struct
from collections import deque
from collections.abc import Iterator

from haanji.media.rtp.packet import PacketError, RtpPacket, timestamp_step
from haanji.media.samples import FRAME_SAMPLES

KEYS = "0123456789*#ABCD"
PRESS_FRAMES = 5
GAP_FRAMES = 5
END_COPIES = 3
_EVENT = struct.Struct("!BBH")
_END = 0x80
_VOLUME = 10


class DigitReader:
    """A press is known by its timestamp and key together. Marker bits get lost, so they are not trusted."""

    def __init__(self) -> None:
        self._seen: deque[tuple[int, int]] = deque(maxlen=16)
        self._held: tuple[int, int, int] | None = None

    def read(self, packet: RtpPacket) -> str | None:
        """The key, the first time that a press is seen."""
        if len(packet.payload) < _EVENT.size:
            raise PacketError("the telephone event is cut short")
        event, flags, duration = _EVENT.unpack_from(packet.payload)
        press = (packet.timestamp, event)
        known = press in self._seen
        if known and press != self._seen[-1]:
            return None
        if not known:
            self._seen.append(press)
            if self._held is not None:
                # A long press goes on under a new timestamp, right where it left off (section 2.5.1.3).
                held_event, start, length = self._held
                step = timestamp_step(packet.timestamp, start)
                known = event == held_event and not packet.marker and 0 < step <= length + FRAME_SAMPLES
        self._held = None if flags & _END else (event, packet.timestamp, duration)
        return None if known or event >= len(KEYS) else KEYS[event]


def press(key: str) -> Iterator[tuple[int, bytes] | None]:
    """For each tick of a press and the gap after it: the ticks since it began and the payload, or None."""
    for tick in range(PRESS_FRAMES - 1 + END_COPIES):
        frames = min(tick + 1, PRESS_FRAMES)
        flags = _VOLUME | (_END if frames == PRESS_FRAMES else 0)
        yield tick, _EVENT.pack(KEYS.index(key), flags, frames * FRAME_SAMPLES)
    for _ in range(GAP_FRAMES - END_COPIES + 1):
        yield None
