"""Audio as binary WebSocket messages: mono PCM16 at 16 kHz, little-endian."""

import asyncio

import numpy as np
from numpy.typing import NDArray

from haanji.media.buffered import BufferedWire
from haanji.media.samples import Samples
from haanji.telephony.route import RouteError
from haanji.telephony.webrtc.lines import Send, SpokenLine

PCM_RATE = 16_000
LARGEST_MESSAGE = 2 * PCM_RATE
_MOST_AHEAD_S = 10
_TAPS = (0.46 * np.sinc(0.46 * np.arange(-31, 32)) * np.kaiser(63, 6)).astype(np.float32)


class _LowPass:
    """Cuts off above 3.7 kHz with 2 ms of delay. A streaming soxr would hold back whole blocks."""

    def __init__(self) -> None:
        self._past: NDArray[np.float32] = np.zeros(len(_TAPS) - 1, np.float32)

    def __call__(self, samples: Samples | NDArray[np.float32]) -> Samples:
        joined = np.concatenate([self._past, samples.astype(np.float32)])
        self._past = joined[-len(self._past) :]
        pcm: Samples = np.convolve(joined, _TAPS, "valid").round().clip(-32768, 32767).astype(np.int16)
        return pcm


class PcmWire(BufferedWire):
    def __init__(self, send: Send) -> None:
        super().__init__()
        self._send = send
        self._inward, self._outward = _LowPass(), _LowPass()
        self._held = b""

    def hear(self, data: bytes) -> None:
        """The stream may be cut anywhere, even inside a sample."""
        self._held += data
        if whole := len(self._held) // 4 * 4:
            self.feed(self._inward(np.frombuffer(self._held[:whole], "<i2"))[::2].copy())
            self._held = self._held[whole:]

    def transmit(self, frame: Samples | None) -> None:
        if frame is not None:
            spread = np.zeros(2 * len(frame), np.float32)
            spread[::2] = frame
            self._send(self._outward(2 * spread).astype("<i2").tobytes())

    def flush(self) -> None:
        self._send({"type": "clear"})


class PcmLine(SpokenLine):
    wire: PcmWire

    def __init__(self, remote: str, send: Send) -> None:
        super().__init__(remote, send)
        self.wire = PcmWire(send)
        self._sent_until_s = 0.0

    def hear(self, data: bytes) -> None:
        if len(data) > LARGEST_MESSAGE:
            raise RouteError(f"an audio message is at most one second, which is {LARGEST_MESSAGE:,} bytes")
        now_s = asyncio.get_running_loop().time()
        self._sent_until_s = max(self._sent_until_s, now_s) + len(data) / (2 * PCM_RATE)
        if self._sent_until_s > now_s + _MOST_AHEAD_S:
            raise RouteError("audio is arriving faster than it is spoken: send 16 kHz mono, in real time")
        self.wire.hear(data)
