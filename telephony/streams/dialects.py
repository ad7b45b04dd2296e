"""How each carrier spells the same few messages.

Pipecat's serializers are not used: they have no marks, and each packet would become a frame and a coroutine.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import orjson

from haanji.media.g711 import PCMU
from haanji.media.samples import Samples


@dataclass(frozen=True, slots=True)
class Dialect:
    stream_key: str
    call_key: str
    encode: Callable[[Samples], bytes] = PCMU.encode
    decode: Callable[[bytes], Samples] = PCMU.decode
    audio_event: str = "media"
    audio_format: dict[str, Any] = field(default_factory=dict)
    clear_event: str = "clear"
    checkpoints: bool = False
    """Marks are `checkpoint`, answered by `playedStream`."""
    says_stop: bool = False
    least_audio_ms: int = 0
    """A message with less audio may be played distorted."""

    def around_audio(self, stream_id: str) -> tuple[bytes, bytes]:
        """What goes before and after the base64, so that no packet needs a JSON encoder."""
        whole = self.message(self.audio_event, stream_id, media={**self.audio_format, "payload": ""})
        return whole[: -len(b'"}}')], b'"}}'

    def mark(self, stream_id: str, name: str) -> bytes:
        if self.checkpoints:
            return self.message("checkpoint", stream_id, name=name)
        return self.message("mark", stream_id, mark={"name": name})

    def clear(self, stream_id: str) -> bytes:
        return self.message(self.clear_event, stream_id)

    def message(self, event: str, stream_id: str, **fields: Any) -> bytes:
        return orjson.dumps({"event": event, self.stream_key: stream_id, **fields})


TWILIO = Dialect("streamSid", "callSid")
PLIVO = Dialect(
    "streamId",
    "callId",
    audio_event="playAudio",
    audio_format={"contentType": "audio/x-mulaw", "sampleRate": 8000},
    clear_event="clearAudio",
    checkpoints=True,
)
VOBIZ = replace(PLIVO, says_stop=True)
EXOTEL = Dialect(
    "stream_sid",
    "call_sid",
    lambda samples: samples.tobytes(),
    lambda audio: np.frombuffer(audio, np.int16),
    least_audio_ms=200,
)
