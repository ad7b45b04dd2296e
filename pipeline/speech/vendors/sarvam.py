"""Sarvam: Saaras over the realtime socket, and Bulbul."""

from typing import Any

from pipecat.services.sarvam.stt import SarvamRealtimeSTTService
from pipecat.services.sarvam.tts import SarvamTTSService

from haanji.media.samples import RATE
from haanji.pipeline.speech.listening import Words
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.hosted import HostedRecogniser, HostedVoice, language


class Recogniser(HostedRecogniser, SarvamRealtimeSTTService):
    def __init__(self, provider: Provider) -> None:
        spoken = language(provider.lang)
        # Code-mixing writes English words in Latin letters, which is how a switch of language shows.
        mode: Any = "transcribe" if spoken == "en" else "codemix"
        super().__init__(
            api_key=provider.key,
            base_url=f"{provider.socket_url}/speech-to-text-realtime/ws",
            endpointing="manual",
            sample_rate=RATE,
            keepalive_timeout=5,
            settings=self.Settings(model=provider.model, language=spoken, mode=mode, stream_type="fast"),
        )

    async def confirmed(self) -> None:
        await self.result()

    async def _send_json(self, payload: dict[str, Any]) -> bool:
        sent = await super()._send_json(payload)
        if payload["event"] == "speech_end":
            await super()._send_json({"event": "ping"})  # Tells a noise that gets no transcript from a stall.
        return sent

    async def _handle_message(self, message: dict[str, Any]) -> None:
        match message.get("event"):
            case "session.begin" if not self._connection_established_event.is_set():
                self._results.put_nowait(None)
            case "pong":
                self.responsive = True
            case "transcript.final":
                # Pipecat would fill in a missing language, and report a missing confidence as 1.
                text = (message.get("text") or "").strip()
                self.final(Words(text, message.get("language") or None, message.get("confidence")))
        await super()._handle_message(message)


class Voice(HostedVoice, SarvamTTSService):
    def __init__(self, provider: Provider) -> None:
        super().__init__(
            api_key=provider.key,
            url=f"{provider.socket_url}/text-to-speech/ws",
            sample_rate=RATE,
            settings=self.Settings(
                model=provider.model, voice=provider.speaker, language=language(provider.lang)
            ),
        )
