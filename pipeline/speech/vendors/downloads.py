"""Voices that answer OpenAI's `/audio/speech` request with a stream of audio."""

from contextlib import AbstractAsyncContextManager
from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from haanji.pipeline.speech.failover import SpeechError
from haanji.pipeline.speech.phrases import Pcm, Pieces
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.hosted import Hosted, tls

KEEP_ALIVE_S = 120
_USUAL_RATE = 24000
_ERROR_BYTES = 300


def session() -> aiohttp.ClientSession:
    """One pool of connections for every call."""
    connector = aiohttp.TCPConnector(ssl=tls(), limit=0, keepalive_timeout=KEEP_ALIVE_S)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


@cache
def _proxy(url: str) -> str | None:
    """aiohttp would look this up in a thread for every request."""
    parts, proxies = urlsplit(url), getproxies()
    return None if proxy_bypass(parts.netloc) else proxies.get(parts.scheme, proxies.get("all"))


class DownloadedVoice(Hosted):
    """Pipecat's service holds back the first half second of audio and knows only OpenAI's speakers, and the
    SDK under it takes three times the CPU of a plain request."""

    path: str
    format: str

    def __init__(self, provider: Provider, http: aiohttp.ClientSession) -> None:
        super().__init__()
        self._provider = provider
        self._http = http

    async def confirmed(self) -> None:
        async with self._request("GET", f"models/{quote(self._provider.model, safe='')}") as response:
            await response.read()  # Any reply leaves a connection open.

    async def say(self, text: str) -> Pieces:
        voice = self._provider
        body = {"input": text, "model": voice.model, "voice": voice.speaker, "response_format": self.format}
        async with self._request("POST", "audio/speech", body) as response:
            if response.status != 200:
                reason = (await response.content.read(_ERROR_BYTES)).decode(errors="replace")
                raise SpeechError(f"HTTP {response.status}: {' '.join(reason.split())}")
            async for chunk in response.content.iter_any():
                yield Pcm(chunk, voice.rate or _USUAL_RATE)

    def _request(
        self, method: str, route: str, body: dict[str, Any] | None = None
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        url, key = self._provider.url, self._provider.key
        return self._http.request(
            method,
            f"{url}{self.path}/{route}",
            json=body,
            headers={"Authorization": f"Bearer {key}"},
            proxy=_proxy(url),
            allow_redirects=False,
        )
