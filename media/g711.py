"""G.711 mu-law and A-law, as lookup tables."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from haanji.media.samples import Samples


@dataclass(frozen=True, slots=True, eq=False)
class Codec:
    name: str
    payload_type: int
    codes: NDArray[np.uint8] = field(repr=False)
    levels: Samples = field(repr=False)

    def encode(self, samples: Samples) -> bytes:
        # A negative sample indexes from the table's end, which is where two's complement puts it.
        return self.codes.take(samples).tobytes()

    def decode(self, payload: bytes) -> Samples:
        return self.levels.take(np.frombuffer(payload, np.uint8))


_LINEAR = np.arange(1 << 16).astype(np.int16).astype(np.int32)
_MAGNITUDE = np.where(_LINEAR < 0, ~_LINEAR, _LINEAR)
_SIGN = np.where(_LINEAR < 0, 0, 0x80)


def _mu_law() -> Codec:
    biased = np.minimum((_MAGNITUDE >> 2) + 33, 0x1FFF)
    segment = np.frexp(biased)[1] - 6
    codes = _SIGN | (0x7F ^ (segment << 4 | (biased >> (segment + 1)) & 15))
    code = np.arange(256) ^ 0xFF
    size = (((code & 15) * 8 + 132) << (code >> 4 & 7)) - 132
    return Codec("PCMU", 0, codes.astype(np.uint8), np.where(code & 0x80, -size, size).astype(np.int16))


def _a_law() -> Codec:
    coarse = _MAGNITUDE >> 4
    segment = np.maximum(np.frexp(coarse)[1] - 4, 0)
    codes = (_SIGN | segment << 4 | (coarse >> np.maximum(segment - 1, 0)) & 15) ^ 0x55
    code = np.arange(256) ^ 0x55
    segment = code >> 4 & 7
    size = ((code & 15) * 16 + np.where(segment, 264, 8)) << np.maximum(segment - 1, 0)
    return Codec("PCMA", 8, codes.astype(np.uint8), np.where(code & 0x80, size, -size).astype(np.int16))


PCMU = _mu_law()
PCMA = _a_law()
CODECS = {codec.name: codec for codec in (PCMU, PCMA)}
