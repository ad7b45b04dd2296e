"""Sample-rate conversion for whole clips and for byte streams."""

import struct

import numpy as np
import soxr

from haanji.media.samples import RATE, Samples

MAX_HEADER_BYTES = 1 << 16
_PCM_FORMATS = (1, 0xFFFE)


def resample(samples: Samples, from_rate: int, to_rate: int = RATE) -> Samples:
    if from_rate == to_rate:
        return samples
    return _to_pcm(soxr.resample(samples.astype(np.float32), from_rate, to_rate))


def _to_pcm(samples: np.ndarray) -> Samples:
    # soxr dithers its own 16-bit output, which would make silence noisy and results unrepeatable.
    pcm: Samples = samples.round().clip(-32768, 32767).astype(np.int16)
    return pcm


class Resampler:
    """Converts one stream of mono PCM16, cut anywhere. A leading WAV header overrides `from_rate`."""

    def __init__(self, from_rate: int, to_rate: int = RATE) -> None:
        self._from_rate = from_rate
        self._to_rate = to_rate
        self._held = b""
        self._started = False
        self._stream: soxr.ResampleStream | None = None

    def feed(self, data: bytes) -> Samples:
        """Raises ValueError for a WAV stream that is not mono PCM16."""
        self._held += data
        if not self._started and not self._start():
            return np.zeros(0, np.int16)
        samples = np.frombuffer(self._held, np.int16, len(self._held) // 2)
        self._held = self._held[samples.nbytes :]
        if self._stream is None:
            return samples
        return _to_pcm(self._stream.resample_chunk(samples.astype(np.float32)))

    def flush(self) -> Samples:
        """End the stream, and return what the filter still holds."""
        stream, self._stream = self._stream, None
        if stream is None:
            return np.zeros(0, np.int16)
        return _to_pcm(stream.resample_chunk(np.zeros(0, np.float32), last=True))

    def _start(self) -> bool:
        if b"RIFF".startswith(self._held[:4]) and not self._skip_header():
            return False
        self._started = True
        if self._from_rate != self._to_rate:
            self._stream = soxr.ResampleStream(self._from_rate, self._to_rate, 1, "float32", "MQ")
        return True

    def _skip_header(self) -> bool:
        """False until the whole header is here. Streamed headers state no true length, so none is used."""
        offset = 12
        while offset + 8 <= len(self._held):
            name, size = struct.unpack_from("<4sI", self._held, offset)
            offset += 8
            if name == b"data":
                self._held = self._held[offset:]
                return True
            if offset + size > MAX_HEADER_BYTES:
                raise ValueError("the WAV header is too long")
            if name == b"fmt " and offset + 16 <= len(self._held):
                kind, channels, rate, bits = struct.unpack_from("<HHI6xH", self._held, offset)
                if kind not in _PCM_FORMATS or (channels, bits) != (1, 16) or not 4000 <= rate <= 192_000:
                    raise ValueError(
                        f"the WAV audio is not mono PCM16: format {kind}, {channels} channels, "
                        f"{bits} bits, {rate} Hz"
                    )
                self._from_rate = rate
            offset += size + size % 2
        return False
