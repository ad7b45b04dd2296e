"""Deepgram's Nova recogniser.

Pipecat's own service builds an SDK client and a TLS context for each call, which takes about 80 ms of CPU,
and falls back to Deepgram's public host if a custom one is refused. So this is a small service of our own.
"""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any
from urllib.parse import urlencode

import orjson
from pipecat.frames.frames import Frame, InterimTranscriptionFrame, VADUserStoppedSpeakingFrame
from pipecat.processors.frame_processor import FrameDirection, FrameProcessorSetup
from pipecat.services.settings import STTSettings
from pipecat.services.stt_latency import DEEPGRAM_TTFS_P99
from pipecat.services.stt_service import STTService
from pipecat.utils.time import time_now_iso8601
from websockets.asyncio.client import ClientConnection

from haanji.media.samples import RATE
from haanji.pipeline.failover import describe
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.vendors.sockets import STT_OPTIONS, final, open_socket

_KEEPALIVE_S = 5
_CODE_SWITCHING = ("hi", "bn", "gu", "kn", "mr", "ta", "te")
"""The Indian languages of Nova-3's `multi`, which follows callers who mix them with English."""


class DeepgramSTT(STTService):
    _socket: ClientConnection

    def __init__(self, url: str, key: str) -> None:
        settings = STTSettings(model=None, language=None)
        super().__init__(settings=settings, ttfs_p99_latency=DEEPGRAM_TTFS_P99, **STT_OPTIONS)
        self._url, self._key = url, key

    async def setup(self, setup: FrameProcessorSetup) -> None:  # type: ignore[override]
        await super().setup(setup)
        self._socket = await open_socket(
            self._url, additional_headers={"Authorization": f"Token {self._key}"}
        )
        self._running = [self.create_task(self._read()), self.create_task(self._keep_alive())]

    async def cleanup(self) -> None:
        await super().cleanup()  # type: ignore[no-untyped-call]
        if hasattr(self, "_socket"):
            for task in self._running:
                await self.cancel_task(task)
            await self._socket.close()

    async def run_stt(self, audio: bytes) -> AsyncGenerator[Frame | None, None]:
        await self._socket.send(audio)
        yield None

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, VADUserStoppedSpeakingFrame):
            await self._socket.send('{"type": "Finalize"}')

    async def _keep_alive(self) -> None:
        while True:
            await asyncio.sleep(_KEEPALIVE_S)
            await self._socket.send('{"type": "KeepAlive"}')

    async def _read(self) -> None:
        try:
            while True:
                if (message := orjson.loads(await self._socket.recv())).get("type") == "Results":
                    await self.push_frame(_transcript(message))
        except Exception as error:
            await self.push_error(describe(error))


def _transcript(message: dict[str, Any]) -> Frame:
    best: dict[str, Any] = next(iter(message["channel"]["alternatives"]), {})
    if not message.get("is_final"):
        return InterimTranscriptionFrame(best.get("transcript", ""), "", time_now_iso8601())
    frame = final(
        best.get("transcript"), next(iter(best.get("languages") or ()), None), best.get("confidence")
    )
    frame.finalized = bool(message.get("from_finalize"))  # This may never come if little audio was buffered.
    return frame


def stt(provider: Provider, _http: object) -> DeepgramSTT:
    lang = str(provider.language)
    query = {
        "model": provider.model,
        "language": provider.lang if provider.lang == "en-IN" else lang,
        "encoding": "linear16",
        "sample_rate": RATE,
        "channels": 1,
        "interim_results": "true",
        "punctuate": "true",
        "endpointing": "false",
    }
    if lang in _CODE_SWITCHING and provider.model.startswith("nova-3"):
        query |= {"language": "multi", "language_hint": [lang, "en"]}
    return DeepgramSTT(f"{provider.socket_url}/v1/listen?{urlencode(query, doseq=True)}", provider.key)
