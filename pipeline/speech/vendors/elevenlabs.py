"""ElevenLabs: Scribe over the realtime socket, and the multi-context voice socket."""

import json
from collections.abc import AsyncIterator
from typing import Any

from pipecat.services.elevenlabs.stt import ElevenLabsRealtimeSTTService
from pipecat.services.elevenlabs.tts import ElevenLabsTTSService
from websockets.asyncio.client import ClientConnection

from haanji.media.samples import RATE
from haanji.pipeline.speech.listening import Words
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.hosted import HostedRecogniser, HostedVoice, language


class Recogniser(HostedRecogniser, ElevenLabsRealtimeSTTService):
    def __init__(self, provider: Provider) -> None:
        self._scheme, _, host = provider.socket_url.partition("://")
        super().__init__(
            api_key=provider.key,
            base_url=host,
            sample_rate=RATE,
            settings=self.Settings(model=provider.model, language=language(provider.lang)),
        )

    async def _websocket_connect(self, uri: str, **arguments: Any) -> ClientConnection:
        return await super()._websocket_connect(self._scheme + uri.removeprefix("wss"), **arguments)

    async def _on_committed_transcript(self, data: dict[str, Any]) -> None:
        self.final(Words((data.get("text") or "").strip()))


class Voice(HostedVoice, ElevenLabsTTSService):
    def __init__(self, provider: Provider) -> None:
        super().__init__(
            api_key=provider.key,
            url=provider.socket_url,
            sample_rate=RATE,
            settings=self.Settings(
                model=provider.model, voice=provider.speaker, language=language(provider.lang)
            ),
        )

    async def _begin(self, context: str) -> None:
        """The service opens the context itself."""

    async def _send_text(self, text: str, context_id: str) -> None:
        await super()._send_text(f"{text} ", context_id)  # A word is timed only once a space ends it.

    async def _end(self, context: str) -> None:
        await super()._end(context)
        await self._close_context(context)  # Only this brings `isFinal`, and frees one of five contexts.

    def _get_websocket(self) -> "_FinalApart":
        return _FinalApart(super()._get_websocket())  # type: ignore[no-untyped-call]


class _FinalApart:
    """Splits a final message that carries audio in two, since Pipecat would drop that audio."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self.send = socket.send

    async def __aiter__(self) -> AsyncIterator[str | bytes]:
        async for text in self._socket:
            message = json.loads(text)
            if message.get("error"):
                raise ConnectionError(f"{message['error']}: {message.get('message', '')}")
            if message.get("isFinal") and message.get("audio"):
                yield json.dumps(message | {"isFinal": None})
            yield text
