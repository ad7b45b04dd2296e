"""Running Pipecat's vendor services beside the pipeline, not in it.

In a pipeline, a service reconnects on its own after seconds of back-off, drops empty transcripts and reports
failure as a frame that nobody awaits. These mixins keep each service's wire protocol, and turn the rest into
requests that end in a result or a `SpeechError`. A failed service is never reused.
"""

import asyncio
import ssl
import uuid
from functools import cache
from typing import Any

from pipecat.frames.frames import ErrorFrame, Frame, InterimTranscriptionFrame, TTSAudioRawFrame
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.stt_service import STTService
from pipecat.services.tts_service import TTSService
from pipecat.transcriptions.language import Language
from websockets.asyncio.client import ClientConnection, connect

from haanji.pipeline.speech.failover import SpeechError, describe
from haanji.pipeline.speech.listening import Words
from haanji.pipeline.speech.phrases import Pcm, Pieces, WordStart
from haanji.pipeline.speech.providers import base_language

_LARGEST_MESSAGE = 16 * 2**20


@cache
def tls() -> ssl.SSLContext:
    """Loading the trusted certificates takes tens of milliseconds and a megabyte, so it is done once."""
    return ssl.create_default_context()


def language(lang: str) -> Language:
    """Without its region, which most vendors refuse."""
    return Language(base_language(lang))


class Hosted(FrameProcessor):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.error: str | None = None
        self._results: asyncio.Queue[Any] = asyncio.Queue()
        self._socket: ClientConnection | None = None

    def fail(self, reason: str) -> None:
        self.error = self.error or reason
        self._results.put_nowait(SpeechError(self.error))

    def check(self) -> None:
        if self.error:
            raise SpeechError(self.error)

    async def result(self) -> Any:
        if isinstance(result := await self._results.get(), SpeechError):
            self._results.put_nowait(result)
            raise SpeechError(self.error)
        return result

    async def confirmed(self) -> None:
        """Wait until the vendor has accepted the session's settings, if it says so."""

    def abort(self) -> None:
        if self._socket:
            self._socket.transport.abort()

    async def push_frame(self, frame: Frame, direction: FrameDirection = FrameDirection.DOWNSTREAM) -> None:
        pass

    async def push_error_frame(self, error: ErrorFrame, force_treat_as_permanent: bool = False) -> None:
        self.fail(error.error)

    async def _websocket_connect(self, uri: str, **arguments: Any) -> ClientConnection:
        self.check()
        # Deflating audio costs CPU and 300 kB a socket, and saves little.
        options: dict[str, Any] = {
            "compression": None,
            "max_size": _LARGEST_MESSAGE,
            "ping_interval": 10,
            "ping_timeout": 5,
        }
        self._socket = await connect(
            uri, ssl=tls() if uri.startswith("wss:") else None, **options | arguments
        )
        return self._socket

    async def _receive_task_handler(self, report_error: object = None) -> None:
        try:
            await self._read()
            self.fail("the vendor closed the connection")
        except Exception as error:
            self.fail(describe(error))

    async def _read(self) -> None:
        await self._receive_messages()  # type: ignore[attr-defined]


class HostedRecogniser(Hosted, STTService):
    """A subclass calls `final` for each final transcript, empty ones too."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(audio_passthrough=False, **arguments)
        self.finals = Words()
        self.interim = ""
        self.committing = False
        self.responsive = False
        """It has shown since the commit that it works, though it may owe no transcript for a noise."""

    def final(self, words: Words, *, last: bool = True) -> None:
        self.finals, self.interim = self.finals.then(words), ""
        if last and self.committing:
            self.committing = False
            self._results.put_nowait(None)

    async def push_frame(self, frame: Frame, direction: FrameDirection = FrameDirection.DOWNSTREAM) -> None:
        if isinstance(frame, InterimTranscriptionFrame):
            self.interim = frame.text


class HostedVoice(Hosted, TTSService):
    """Speaks one phrase at a time, so its one audio context is that phrase."""

    _context: str | None = None

    async def say(self, text: str) -> Pieces:
        self.check()
        context = str(uuid.uuid4())
        await self._begin(context)
        async for frame in self.run_tts(text, context):
            if isinstance(frame, ErrorFrame):
                raise SpeechError(frame.error)
        await self._end(context)
        while (piece := await self.result()) is not None:
            yield piece
        await self.on_audio_context_completed(context)

    async def _begin(self, context: str) -> None:
        await self.create_audio_context(context)

    async def _end(self, context: str) -> None:
        await self.flush_audio(context)

    async def create_audio_context(self, context_id: str) -> None:
        self._context = context_id

    def audio_context_available(self, context_id: str | None) -> bool:
        return context_id is not None and context_id == self._context

    def get_active_audio_context_id(self) -> str | None:
        return self._context

    async def append_to_audio_context(self, context_id: str | None, frame: object) -> None:
        if isinstance(frame, TTSAudioRawFrame) and self.audio_context_available(context_id):
            self._results.put_nowait(Pcm(frame.audio, frame.sample_rate))

    async def add_word_timestamps(
        self, word_times: list[tuple[str, float]], context_id: str | None = None, *_: Any, **__: Any
    ) -> None:
        for _word, start_s in word_times if self.audio_context_available(context_id) else ():
            self._results.put_nowait(WordStart(round(start_s * 1000)))

    async def remove_audio_context(self, context_id: str | None) -> None:
        self._context = None
        self._results.put_nowait(None)
