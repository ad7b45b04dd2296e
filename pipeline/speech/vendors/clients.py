"""The configured vendors' services, and what they share. Each vendor has a module of its name."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import partial
from importlib import import_module
from typing import Any

from haanji.pipeline.speech.listening import BatchListener, Listener
from haanji.pipeline.speech.phrases import Pieces
from haanji.pipeline.speech.providers import COMPATIBLE, Provider
from haanji.pipeline.speech.vendors import downloads
from haanji.pipeline.speech.vendors.connection import Connection, Host
from haanji.pipeline.speech.vendors.hosted import tls
from haanji.pipeline.speech.vendors.pool import VoicePool
from haanji.pipeline.speech.vendors.streaming import StreamListener

_OVER_HTTP = ("openai", COMPATIBLE)


def load(names: Iterable[str]) -> dict[str, Any]:
    """Imports only the SDKs that are needed. Blocks."""
    tls()
    return {name: import_module(f"haanji.pipeline.speech.vendors.{name}") for name in names}


class VendorClients:
    def __init__(self, modules: dict[str, Any], deadline_s: float) -> None:
        self._modules = modules
        self._deadline_s = deadline_s
        self._host = Host()
        self._pools: dict[Provider, VoicePool] = {}
        self._uploaders: dict[Provider, Any] = {}
        self._http = downloads.session()

    def listen(self, provider: Provider) -> Listener:
        make = partial(self._modules[provider.name].Recogniser, provider)
        if provider.name != COMPATIBLE:
            return StreamListener(Connection(self._host, make), self._deadline_s)
        if provider not in self._uploaders:
            self._uploaders[provider] = make()
        return BatchListener(self._uploaders[provider].transcribe, local=False)

    def warm(self, voice: Provider) -> AbstractContextManager[None]:
        return self._pool(voice).warm()

    def synthesize(self, voice: Provider, text: str, afresh: bool) -> Pieces:
        return self._pool(voice).synthesize(text, afresh)

    async def close(self) -> None:
        for pool in self._pools.values():
            pool.close()
        await self._host.close()
        await self._http.close()
        for uploader in self._uploaders.values():
            await uploader.close()

    def _pool(self, voice: Provider) -> VoicePool:
        if voice not in self._pools:
            arguments = (voice, self._http) if voice.name in _OVER_HTTP else (voice,)
            make = partial(self._modules[voice.name].Voice, *arguments)
            self._pools[voice] = VoicePool(self._host, make, self._deadline_s)
        return self._pools[voice]
