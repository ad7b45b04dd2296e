"""The base for wires whose audio is pushed to them, such as WebSocket streams and WebRTC."""

from abc import ABC, abstractmethod
from collections import deque

from haanji.media.jitter import JitterBuffer
from haanji.media.samples import FRAME_MS, Samples

MARK_PATIENCE_MS = 800


class BufferedWire(ABC):
    """With `marks`, audio is heard when the far end confirms it, or 800 ms late if that never comes."""

    def __init__(self, marks: bool = False) -> None:
        self.sent_ms = 0
        self.jitter = JitterBuffer()
        self._fed = 0
        self._heard_ms = 0
        self._sent_before = deque([0], maxlen=MARK_PATIENCE_MS // FRAME_MS + 1 if marks else 1)

    @abstractmethod
    def transmit(self, frame: Samples | None) -> None:
        """Pass one frame to the far end without blocking. None is silence."""

    def flush(self) -> None:  # noqa: B027
        """Tell the far end to drop what it has buffered."""

    def feed(self, samples: Samples) -> None:
        """Add the caller's next audio, of any length."""
        if len(samples):
            self.jitter.push(self._fed, samples)
            self._fed += len(samples)

    def confirm(self, sent_ms: int) -> None:
        """The far end has played everything up to this earlier value of `sent_ms`."""
        self._heard_ms = max(self._heard_ms, min(sent_ms, self.sent_ms))

    def expect_delay(self, delay_ms: int) -> None:
        """Marks take this long to come back, so count the 800 ms from there."""
        frames = (delay_ms + MARK_PATIENCE_MS) // FRAME_MS + 1
        if frames != self._sent_before.maxlen:
            self._sent_before = deque(self._sent_before, maxlen=frames)

    def receive(self, now: float) -> Samples | None:
        return self.jitter.pull()

    def send(self, frame: Samples | None, now: float) -> None:
        if frame is not None:
            self.sent_ms += FRAME_MS
        self._sent_before.append(self.sent_ms)
        self.transmit(frame)

    def clear(self) -> None:
        self._heard_ms = self.sent_ms
        self.flush()

    @property
    def unheard_ms(self) -> int:
        return self.sent_ms - max(self._heard_ms, self._sent_before[0])
