"""OpenAI: transcription over the realtime socket, and speech over HTTP."""

import base64
from typing import Any

import numpy as np
from pipecat.services.openai.stt import OpenAIRealtimeSTTService

from haanji.media.g711 import PCMU
from haanji.media.samples import RATE
from haanji.pipeline.speech.listening import Words
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.downloads import DownloadedVoice
from haanji.pipeline.speech.vendors.hosted import HostedRecogniser, language


class Recogniser(HostedRecogniser, OpenAIRealtimeSTTService):
    """Sends G.711, a sixth of the 24 kHz PCM that Pipecat would resample to."""

    def __init__(self, provider: Provider) -> None:
        super().__init__(
            api_key=provider.key,
            base_url=f"{provider.socket_url}/v1/realtime",
            sample_rate=RATE,
            settings=self.Settings(model=provider.model, language=language(provider.lang)),
        )

    async def confirmed(self) -> None:
        await self.result()

    async def _handle_session_updated(self, evt: dict[str, Any]) -> None:
        await super()._handle_session_updated(evt)
        self._results.put_nowait(None)

    async def _ws_send(self, message: dict[str, Any]) -> None:
        if message["type"] == "session.update":
            message["session"]["audio"]["input"]["format"] = {"type": "audio/pcmu"}
        await super()._ws_send(message)

    async def _send_audio(self, audio: bytes) -> None:
        payload = base64.b64encode(PCMU.encode(np.frombuffer(audio, np.int16))).decode()
        await self._ws_send({"type": "input_audio_buffer.append", "audio": payload})

    async def _handle_transcription_delta(self, evt: dict[str, Any]) -> None:
        self.interim += evt.get("delta") or ""

    async def _handle_transcription_completed(self, evt: dict[str, Any]) -> None:
        self.final(Words((evt.get("transcript") or "").strip()))


class Voice(DownloadedVoice):
    path, format = "/v1", "pcm"
