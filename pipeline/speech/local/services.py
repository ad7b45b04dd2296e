"""Moonshine and Piper as Pipecat services. The models stay in their own processes."""

import asyncio
from collections.abc import AsyncGenerator

from pipecat.frames.frames import Frame, TranscriptionFrame, TTSAudioRawFrame
from pipecat.services.settings import STTSettings, TTSSettings
from pipecat.services.stt_service import SegmentedSTTService
from pipecat.services.tts_service import TTSService
from pipecat.utils.time import time_now_iso8601

from haanji.media.samples import RATE
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.speech.local.models import LocalModels


class MoonshineService(SegmentedSTTService):
    def __init__(self, models: LocalModels) -> None:
        super().__init__(sample_rate=RATE, settings=STTSettings(model="moonshine", language="en"))
        self._models = models

    @property
    def wants_wav_segments(self) -> bool:
        return False

    async def run_stt(
        self, audio: bytes, expectation: Expectation | None = None
    ) -> AsyncGenerator[Frame, None]:
        text, confidence = await self._models.transcribe(audio, expectation or Expectation())
        yield TranscriptionFrame(text, "", time_now_iso8601(), result=confidence, finalized=True)


class PiperService(TTSService):
    def __init__(self, models: LocalModels, voice: str) -> None:
        settings = TTSSettings(model="piper", voice=voice, language=None)
        super().__init__(sample_rate=RATE, push_start_frame=True, push_stop_frames=True, settings=settings)
        self._models = models
        self._voice = voice

    async def run_tts(
        self, text: str, context_id: str, awaited: asyncio.Event | None = None
    ) -> AsyncGenerator[Frame, None]:
        if awaited is None:
            awaited = asyncio.Event()
            awaited.set()
        async for pcm in self._models.render(self._voice, text, awaited):
            yield TTSAudioRawFrame(pcm, RATE, 1, context_id=context_id)
