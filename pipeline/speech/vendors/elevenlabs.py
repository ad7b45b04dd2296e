"""ElevenLabs: Scribe over the realtime socket, and the multi-context voice socket."""

from base64 import b64decode
from typing import Any

from pipecat.frames.frames import TTSAudioRawFrame
from pipecat.services.elevenlabs.stt import ElevenLabsRealtimeSTTService
from pipecat.services.elevenlabs.tts import ElevenLabsTTSService

from haanji.pipeline.speech.adapter.tts import DirectOutput
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.sockets import STT_OPTIONS, TTS_OPTIONS, VendorSocket, final


class ElevenLabsSTT(VendorSocket, ElevenLabsRealtimeSTTService):
    watched = ("committed_transcript",)

    def __init__(self, url: str, **arguments: Any) -> None:
        self._scheme, _, host = url.partition("://")
        super().__init__(base_url=host, **arguments)

    def address(self, url: str) -> str:
        return self._scheme + url.removeprefix("wss")  # Pipecat would use TLS even to a proxy that has none.

    async def intercept(self, message: dict[str, Any]) -> bool:
        if committed := message.get("message_type") == "committed_transcript":
            await self.push_frame(final(message.get("text")))
        return committed


class ElevenLabsTTS(VendorSocket, DirectOutput, ElevenLabsTTSService):
    watched = '"error"', "true"

    async def intercept(self, message: dict[str, Any]) -> bool:
        """Pipecat ignores errors, and drops audio that rides on the final message."""
        if message.get("error"):
            await self.push_error(f"{message['error']}: {message.get('message', '')}")
        elif message.get("isFinal") and message.get("audio"):
            frame = TTSAudioRawFrame(b64decode(message["audio"]), self.sample_rate, 1)
            await self.append_to_audio_context(message.get("contextId"), frame)
        return False


def stt(provider: Provider, _http: object) -> ElevenLabsSTT:
    settings = ElevenLabsSTT.Settings(model=provider.model, language=provider.language)
    return ElevenLabsSTT(provider.socket_url, api_key=provider.key, settings=settings, **STT_OPTIONS)


def tts(provider: Provider, _http: object) -> ElevenLabsTTS:
    return ElevenLabsTTS(
        api_key=provider.key,
        url=provider.socket_url,
        append_trailing_space=True,  # A word is timed only once a space ends it.
        settings=ElevenLabsTTS.Settings(
            model=provider.model, voice=provider.speaker, language=provider.language
        ),
        **TTS_OPTIONS,
    )
