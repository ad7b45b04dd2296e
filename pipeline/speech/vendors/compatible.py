"""Servers of your own that copy OpenAI's `/audio/transcriptions` and `/audio/speech`."""

import io
import wave
from collections.abc import AsyncIterator

import httpx2
import numpy as np
import openai.resources  # noqa: F401  The SDK would import these on first use, in the middle of a call.
from pipecat.frames.frames import Frame
from pipecat.services.openai.stt import OpenAISTTService

from haanji.media.resample import resample
from haanji.media.samples import RATE
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.downloads import KEEP_ALIVE_S, DownloadedVoice
from haanji.pipeline.speech.vendors.hosted import language, tls

_WHISPER_RATE = 16000  # Some servers take no other.


class Recogniser(OpenAISTTService):
    """One serves every call."""

    def __init__(self, provider: Provider) -> None:
        limits = httpx2.Limits(
            max_connections=None, max_keepalive_connections=32, keepalive_expiry=KEEP_ALIVE_S
        )
        http = httpx2.AsyncClient(verify=tls(), limits=limits)
        settings = self.Settings(model=provider.model, language=language(provider.lang))
        super().__init__(api_key=provider.key, base_url=provider.url, http_client=http, settings=settings)
        self._client.max_retries = 0

    def transcribe(self, pcm: bytes, expectation: Expectation) -> AsyncIterator[Frame]:
        file = io.BytesIO()
        with wave.open(file, "wb") as writer:
            writer.setparams((1, 2, _WHISPER_RATE, 0, "NONE", ""))
            writer.writeframes(resample(np.frombuffer(pcm, np.int16), RATE, _WHISPER_RATE).tobytes())
        return self.run_stt(file.getvalue())

    async def close(self) -> None:
        await self._client.close()


class Voice(DownloadedVoice):
    path, format = "", "wav"  # Its header gives the sample rate, which differs between servers.
