"""Pipecat tuned for a scripted phone call.

No observers or metrics; one Silero session and one client for each vendor, shared by all calls; the VAD run
in place; a fixed endpoint with no turn model; the model started behind the speculation gate on a pause's
transcript; tokens streamed to the voice; scripted lines played from a cache; audio that stops at the
recogniser's side of the pipeline; start-up objects hidden from the garbage collector.
"""

import asyncio
import copy
import gc
from functools import cache

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADAnalyzer, VADParams
from pipecat.frames.frames import (
    InputAudioRawFrame,
    LLMContextFrame,
    TranscriptionFrame,
    TTSAudioRawFrame,
    TTSSpeakFrame,
    TTSStartedFrame,
    TTSStoppedFrame,
    VADUserStartedSpeakingFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.deepgram import stt as deepgram
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.tts_service import TextAggregationMode
from pipecat.turns.types import UserTurnSpeculation
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies

from bench.calls import script
from bench.peers.line_cache import LineCache
from bench.peers.pipecat_server import KEY, SPEECH_URL, serve, services

SILERO = SileroVADAnalyzer()._model
LINES = LineCache(SPEECH_URL, KEY)
VAD_STOP_S = 0.1


class SharedSilero(SileroVADAnalyzer):
    def __init__(self):
        VADAnalyzer.__init__(self, params=VADParams(start_secs=0.1, stop_secs=VAD_STOP_S, min_volume=0.4))
        self._model = copy.copy(SILERO)
        self._model.reset_states()
        self._windows_since_reset = self._low_confidence_windows = 0

    async def analyze_audio(self, buffer):
        return self._run_analyzer(buffer)


class SharedClientModel(OpenAILLMService):
    client = None

    def create_client(self, *arguments, **options):
        SharedClientModel.client = self.client or super().create_client(*arguments, **options)
        return self.client


class SpeculatingStop(SpeechTimeoutUserTurnStopStrategy):
    """Starts the model as soon as a pause has its transcript, and keeps the reply if the pause lasts."""

    _guess = None

    async def process_frame(self, frame):
        if isinstance(frame, VADUserStartedSpeakingFrame):
            await self._withdraw()
        await super().process_frame(frame)
        waiting = self._transcript_finalized and self._vad_stopped and self._text != self._guess
        if (
            isinstance(frame, TranscriptionFrame)
            and waiting
            and self._text
            and not script.answer_in(self._text)
        ):
            await self._withdraw()
            self._guess = self._text
            await self.start_user_turn_speculation(UserTurnSpeculation(text=self._text))

    async def report_user_turn_stopped(self, **options):
        if self._guess != self._text:
            await self._withdraw()
        guessed, self._guess = self._guess is not None, None
        await super().report_user_turn_stopped(**options | {"confirms_speculation": guessed})

    async def _withdraw(self):
        if self._guess is not None:
            self._guess = None
            await self.cancel_user_turn_speculation()


class Script(FrameProcessor):
    def __init__(self, order):
        super().__init__(enable_direct_mode=True)
        self._order = order
        self._rendering = asyncio.create_task(LINES.render(script.lines(order)))

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, InputAudioRawFrame):
            return
        if isinstance(frame, LLMContextFrame):
            heard = [message["content"] for message in frame.context.messages if message["role"] == "user"]
            if line := script.scripted(self._order, heard):
                await self._say(line)
                return
        await self.push_frame(frame, direction)

    async def _say(self, line):
        audio = LINES.get(line)
        cached = audio and [TTSStartedFrame(), TTSAudioRawFrame(audio, 8000, 1), TTSStoppedFrame()]
        for frame in cached or [TTSSpeakFrame(line)]:
            await self.push_frame(frame)


def make_worker(transport, order):
    stt, llm, tts = services(order, SharedClientModel, text_aggregation_mode=TextAggregationMode.TOKEN)
    turns = UserTurnStrategies(stop=[SpeculatingStop(user_speech_timeout=script.peer_wait_s() - VAD_STOP_S)])
    user, assistant = LLMContextAggregatorPair(
        LLMContext(),
        user_params=LLMUserAggregatorParams(vad_analyzer=SharedSilero(), user_turn_strategies=turns),
    )
    return PipelineWorker(
        Pipeline([transport.input(), stt, user, Script(order), llm, tts, transport.output(), assistant]),
        params=PipelineParams(audio_in_sample_rate=8000, audio_out_sample_rate=8000),
        enable_rtvi=False,
        enable_turn_tracking=False,
        idle_timeout_secs=None,
    )


def share_deepgram_client():
    """Making one loads the trusted certificates, which stalls every call."""
    make, wanted = deepgram.AsyncDeepgramClient, {}
    shared = cache(lambda: make(**wanted))
    deepgram.AsyncDeepgramClient = lambda **options: wanted.update(options) or shared()


if __name__ == "__main__":
    share_deepgram_client()
    services(script.order(0), SharedClientModel)
    gc.freeze()
    serve(make_worker, ws_per_message_deflate=False)
