"""Deepgram's Nova recogniser."""

import json
from typing import Any
from urllib.parse import urlencode

from deepgram.listen.v1.socket_client import AsyncV1SocketClient
from pipecat.services.deepgram import stt

from haanji.media.samples import RATE
from haanji.pipeline.speech.listening import Words
from haanji.pipeline.speech.providers import Provider, base_language
from haanji.pipeline.speech.vendors.hosted import HostedRecogniser

_CODE_SWITCHING = "hi"  # Nova-3's `multi` follows callers between Hindi and English.


class Recogniser(HostedRecogniser, stt.DeepgramSTTService):
    """Opens its own socket. The SDK's client would block the loop for 25 ms to load certificates, and Pipecat
    aims it at Deepgram's public host if a custom URL fails, so none is ever made."""

    _connection: Any

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        lang = base_language(provider.lang)
        if lang == _CODE_SWITCHING and provider.model.startswith("nova-3"):
            lang = "multi"
        elif provider.lang == "en-IN":
            lang = provider.lang
        settings = self.Settings(model=provider.model, language=lang, endpointing=False)
        module: Any = stt
        client, module.AsyncDeepgramClient = module.AsyncDeepgramClient, lambda **_: None
        try:
            super().__init__(api_key=provider.key, sample_rate=RATE, settings=settings)
        finally:
            module.AsyncDeepgramClient = client

    def language_to_service_language(self, language: Any) -> str:
        return str(language.value)

    async def _connection_handler(self) -> None:
        keepalive = self.create_task(self._keepalive_handler())  # type: ignore[no-untyped-call]
        try:
            await self._receive_task_handler()
        finally:
            self._connection = None
            self._connection_settled.set()
            await self.cancel_task(keepalive)

    async def _read(self) -> None:
        url = f"{self._provider.socket_url}/v1/listen?{urlencode(self._build_connect_kwargs())}"
        headers = {"Authorization": f"Token {self._provider.key}"}
        socket: Any = await self._websocket_connect(url, additional_headers=headers)
        self._connection = AsyncV1SocketClient(websocket=socket)
        self._connection_settled.set()
        async for text in socket:
            if (message := json.loads(text)).get("type") == "Results":
                self._on_results(message)

    def _on_results(self, message: dict[str, Any]) -> None:
        best: dict[str, Any] = next(iter(message["channel"]["alternatives"]), {})
        text = best.get("transcript", "").strip()
        self.responsive = True
        if message.get("is_final"):
            words = Words(text, next(iter(best.get("languages") or ()), None), best.get("confidence"))
            self.final(words, last=bool(message.get("from_finalize")))
        else:
            self.interim = text
