"""OpenAI: transcription over the realtime socket."""

from typing import Any

from pipecat.frames.frames import InterimTranscriptionFrame
from pipecat.services.openai.stt import OpenAIRealtimeSTTService
from pipecat.utils.time import time_now_iso8601

from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.sockets import STT_OPTIONS, VendorSocket, final

_RATE = 24000  # Pipecat's own resampler would keep the last sound of a word back from the commit.
_TRANSCRIPTION = "conversation.item.input_audio_transcription"


class OpenAISTT(VendorSocket, OpenAIRealtimeSTTService):
    watched = "session.updated", _TRANSCRIPTION
    confirms = True
    _so_far = ""

    async def intercept(self, message: dict[str, Any]) -> bool:
        match message.get("type", "").removeprefix(_TRANSCRIPTION):
            case "session.updated":
                self.confirmed.set()
            case ".delta":  # Pipecat would pass each fragment on as if it were all the words so far.
                self._so_far += message.get("delta") or ""
                await self.push_frame(InterimTranscriptionFrame(self._so_far, "", time_now_iso8601()))
                return True
            case ".completed":
                self._so_far = ""
                await self.push_frame(final(message.get("transcript")))
                return True
        return False


def stt(provider: Provider, _http: object) -> OpenAISTT:
    return OpenAISTT(
        api_key=provider.key,
        base_url=f"{provider.socket_url}/v1/realtime",
        settings=OpenAISTT.Settings(model=provider.model, language=provider.language),
        **STT_OPTIONS | {"sample_rate": _RATE},
    )
