"""Servers of your own that copy OpenAI's `/audio/transcriptions` and `/audio/speech`.

Pipecat's OpenAI voice holds back the first half second of audio and knows only OpenAI's speakers and sample
rate, and the SDK under it takes three times the CPU of a plain request. So these are services of our own.
"""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from pipecat.frames.frames import Frame, TTSAudioRawFrame
from pipecat.services.settings import STTSettings, TTSSettings
from pipecat.services.stt_service import SegmentedSTTService

from haanji.pipeline.failover import ProviderError
from haanji.pipeline.speech.adapter.tts import DirectOutput
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.sockets import TTS_OPTIONS, final

_WHISPER_RATE = 16000  # Some servers take no other.
_ERROR_BYTES = 300


@cache
def _proxy(url: str) -> str | None:
    """aiohttp would look this up in a thread for every request."""
    parts, proxies = urlsplit(url), getproxies()
    return None if proxy_bypass(parts.netloc) else proxies.get(parts.scheme, proxies.get("all"))


@asynccontextmanager
async def _post(
    http: aiohttp.ClientSession, provider: Provider, route: str, **body: Any
) -> AsyncIterator[aiohttp.ClientResponse]:
    url, headers = f"{provider.url}/audio/{route}", {"Authorization": f"Bearer {provider.key or 'none'}"}
    async with http.post(url, headers=headers, proxy=_proxy(url), allow_redirects=False, **body) as response:
        if response.status != 200:
            reason = (await response.content.read(_ERROR_BYTES)).decode(errors="replace")
            raise ProviderError(f"HTTP {response.status}: {' '.join(reason.split())}")
        yield response


class CompatibleSTT(SegmentedSTTService):
    def __init__(self, provider: Provider, http: aiohttp.ClientSession) -> None:
        settings = STTSettings(model=provider.model, language=None)
        super().__init__(sample_rate=_WHISPER_RATE, settings=settings, ttfs_p99_latency=1)
        self._provider, self._http = provider, http

    async def run_stt(self, audio: bytes) -> AsyncGenerator[Frame | None, None]:
        form = aiohttp.FormData({"model": self._provider.model, "language": self._provider.lang})
        form.add_field("file", audio, filename="audio.wav", content_type="audio/wav")
        async with _post(self._http, self._provider, "transcriptions", data=form) as response:
            reply = await response.json(content_type=None)
        yield final(reply["text"])


class CompatibleTTS(DirectOutput):
    def __init__(self, provider: Provider, http: aiohttp.ClientSession) -> None:
        settings = TTSSettings(model=provider.model, voice=provider.speaker, language=None)
        options: dict[str, Any] = TTS_OPTIONS | {"sample_rate": provider.rate}
        super().__init__(settings=settings, push_start_frame=True, **options)
        self._provider, self._http = provider, http

    async def run_tts(self, text: str, context_id: str) -> AsyncGenerator[Frame | None, None]:
        # A WAV header gives the sample rate, which differs between servers. The phrase's resampler reads it.
        voice = self._provider
        body = {"input": text, "model": voice.model, "voice": voice.speaker, "response_format": "wav"}
        async with _post(self._http, voice, "speech", json=body) as response:
            async for chunk in response.content.iter_any():
                yield TTSAudioRawFrame(chunk, self.sample_rate, 1, context_id=context_id)


stt, tts = CompatibleSTT, CompatibleTTS
