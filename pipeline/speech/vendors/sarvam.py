"""Sarvam: Saaras over the realtime socket, and Bulbul."""

import logging
from typing import Any

from pipecat.services.sarvam.stt import SarvamRealtimeSTTService
from pipecat.services.sarvam.tts import SarvamTTSService

from haanji.pipeline.speech.adapter.tts import DirectOutput
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.sockets import STT_OPTIONS, TTS_OPTIONS, VendorSocket, final

logger = logging.getLogger(__name__)


class SarvamSTT(VendorSocket, SarvamRealtimeSTTService):
    watched = "session.begin", "transcript.final", "is_fatal"
    confirms = True

    async def intercept(self, message: dict[str, Any]) -> bool:
        match message.get("event"):
            case "session.begin":
                self.confirmed.set()
            case "transcript.final":
                # Pipecat would fill in a missing language, and report a missing confidence as 1.
                await self.push_frame(final(*map(message.get, ("text", "language", "confidence"))))
                return True
            case "error" if message.get("is_fatal") is False:
                logger.warning("Sarvam reports %s, and goes on", message.get("code"))
                return True
        return False


class SarvamTTS(VendorSocket, DirectOutput, SarvamTTSService):
    pass


def stt(provider: Provider, _http: object) -> SarvamSTT:
    # Code-mixing writes English words in Latin letters, which is how a switch of language shows.
    mode: Any = "transcribe" if provider.language == "en" else "codemix"
    return SarvamSTT(
        api_key=provider.key,
        base_url=f"{provider.socket_url}/speech-to-text-realtime/ws",
        endpointing="manual",
        keepalive_timeout=5,
        settings=SarvamSTT.Settings(
            model=provider.model, language=provider.language, mode=mode, stream_type="fast"
        ),
        **STT_OPTIONS,
    )


def tts(provider: Provider, _http: object) -> SarvamTTS:
    settings = SarvamTTS.Settings(model=provider.model, voice=provider.speaker, language=provider.language)
    url = f"{provider.socket_url}/text-to-speech/ws"
    return SarvamTTS(api_key=provider.key, url=url, settings=settings, **TTS_OPTIONS)
