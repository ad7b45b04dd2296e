"""A wire with no network, for audio evals and tests. Audio still passes through G.711."""

from collections import deque

import numpy as np

from haanji.media.g711 import PCMU, Codec
from haanji.media.samples import FRAME_MS, FRAME_SAMPLES, SILENCE, Samples


class MemoryWire:
    """`buffer_ms` imitates a carrier that holds the agent's audio for that long before playing it."""

    def __init__(self, codec: Codec = PCMU, buffer_ms: int = 0) -> None:
        self.clears = 0
        self._codec = codec
        self._incoming = bytearray()
        self._buffered: deque[Samples | None] = deque([None] * (buffer_ms // FRAME_MS))
        self._heard: list[Samples] = []
        self._peer: MemoryWire | None = None

    @classmethod
    def pair(cls, codec: Codec = PCMU) -> tuple["MemoryWire", "MemoryWire"]:
        """Two wires, each receiving what the other sends."""
        one, other = cls(codec), cls(codec)
        one._peer, other._peer = other, one
        return one, other

    def feed(self, samples: Samples) -> None:
        """Queue the caller's audio, to be received in step with the clock."""
        self._incoming += self._codec.encode(samples)

    @property
    def pending_ms(self) -> int:
        """How long the audio already fed will last."""
        return -(-len(self._incoming) // FRAME_SAMPLES) * FRAME_MS

    def heard(self) -> Samples:
        """All that the caller has heard, with its silences."""
        return np.concatenate([SILENCE[:0], *self._heard])

    def receive(self, now: float) -> Samples | None:
        if not self._incoming:
            return None
        payload = bytes(self._incoming[:FRAME_SAMPLES])
        del self._incoming[:FRAME_SAMPLES]
        frame = self._codec.decode(payload)
        return frame if len(frame) == FRAME_SAMPLES else np.concatenate([frame, SILENCE[len(frame) :]])

    def send(self, frame: Samples | None, now: float) -> None:
        self._buffered.append(frame)
        played = self._buffered.popleft()
        self._heard.append(SILENCE if played is None else self._codec.decode(self._codec.encode(played)))
        if self._peer is not None and played is not None:
            self._peer.feed(played)

    def clear(self) -> None:
        self.clears += 1
        self._buffered = deque([None] * len(self._buffered))

    @property
    def unheard_ms(self) -> int:
        return sum(frame is not None for frame in self._buffered) * FRAME_MS
