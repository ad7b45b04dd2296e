"""The input half of the transport: the caller's audio, keys and voice activity as Pipecat frames."""

import asyncio
from collections import deque
from collections.abc import Iterator

from pipecat.audio.dtmf.types import KeypadEntry
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames.frames import (
    CancelFrame,
    EndFrame,
    Frame,
    InputAudioRawFrame,
    InputDTMFFrame,
    SpeechControlParamsFrame,
    StartFrame,
    StopFrame,
    UserSpeakingFrame,
    VADUserStartedSpeakingFrame,
    VADUserStoppedSpeakingFrame,
)
from pipecat.processors.frame_processor import FrameProcessorSetup
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_transport import TransportParams

from haanji.media.events import ChannelEvent, SpeechEnded, SpeechPaused, SpeechResumed, SpeechStarted, Tone
from haanji.media.samples import FRAME_MS, RATE, SILENCE, Samples
from haanji.pipeline.bots.audio import LiveResampler
from haanji.pipeline.bots.output import Owner
from haanji.pipeline.turns.keypad import SAME_PRESS_MS

MAX_WAITING_FRAMES = 10_000 // FRAME_MS
"""What the caller says before the pipeline has started waits for it, up to ten seconds."""
PRE_ROLL_FRAMES = 300 // FRAME_MS
ACTIVITY_MS = 200
IDLE_AFTER_MS = 1000
IDLE_FRAMES = 5
"""With our VAD, silence goes down the pipeline this many frames at a time, as each push costs the same."""
_VAD_FRAMES = (VADUserStartedSpeakingFrame, VADUserStoppedSpeakingFrame, UserSpeakingFrame)
_KEYS = {entry.value: entry for entry in KeypadEntry}


class LineInput(BaseInputTransport):
    """The clock's callbacks queue what they find, and one task pushes it down the pipeline in order."""

    def __init__(self, params: TransportParams, owner: Owner) -> None:
        super().__init__(params)
        self.vad: VADParams | None = None
        """When set, the clock's voice detection is pushed as Pipecat's VAD frames."""
        self.answered_ms = 0
        """The channel's time at the answer. The times below count from there, as the recording does."""
        self.now_ms = 0
        self.speech_ms = (0, 0)
        """When the caller's latest speech began, and its last sound so far."""
        self._options = params
        self._owner = owner
        self._waiting: deque[bytes | Frame] = deque(maxlen=MAX_WAITING_FRAMES)
        self._arrived = asyncio.Event()
        self._pump: asyncio.Task[None] | None = None
        self._only_silence = True
        self._speaking = self._paused_in_speech = False
        self._last_key = ("", False, 0)

    def add_audio(self, samples: Samples) -> None:
        self.now_ms = now_ms = self.now_ms + FRAME_MS
        if self._pump is None and self._only_silence and len(self._waiting) >= PRE_ROLL_FRAMES:
            self._waiting.popleft()
        self._waiting.append(samples.tobytes())
        idle = self.vad and not self._speaking and now_ms - self.speech_ms[1] > IDLE_AFTER_MS
        if not idle or len(self._waiting) >= IDLE_FRAMES:
            self._arrived.set()
        if not self._speaking:
            return
        began_ms, sound_ms = self.speech_ms
        if not self._paused_in_speech:
            self.speech_ms = began_ms, now_ms
            if now_ms % ACTIVITY_MS == 0:
                self.add_frame(UserSpeakingFrame())
        elif now_ms - sound_ms >= 1000 * (stop_secs := (self.vad or VADParams()).stop_secs):
            self._speaking = False
            self.add_frame(VADUserStoppedSpeakingFrame(stop_secs=stop_secs))

    def add_silence(self) -> None:
        """Stands in for the clock's next frame, once the call is over."""
        self._paused_in_speech = True
        self.add_audio(SILENCE)

    def add_sound(self, event: ChannelEvent) -> None:
        at_ms = event.at_ms - self.answered_ms
        match event:
            case SpeechStarted() | SpeechResumed():
                self._paused_in_speech = False
                if not self._speaking:
                    self._speaking, self.speech_ms = True, (at_ms, self.now_ms)
                    self.add_frame(VADUserStartedSpeakingFrame(start_secs=max(self.now_ms - at_ms, 0) / 1000))
            case SpeechPaused() | SpeechEnded():
                self._paused_in_speech, self.speech_ms = True, (self.speech_ms[0], at_ms)
            case Tone(digit=str(key)):
                self.add_key(key, in_band=True)

    def add_key(self, key: str, *, in_band: bool = False) -> None:
        """Some gateways signal a key and leave its tone in the audio too, which is still one press."""
        last_key, last_in_band, last_ms = self._last_key
        repeated = key == last_key and in_band != last_in_band and self.now_ms - last_ms < SAME_PRESS_MS
        if key in _KEYS and not repeated:
            self._last_key = key, in_band, self.now_ms
            self.add_frame(InputDTMFFrame(_KEYS[key]))

    def add_frame(self, frame: Frame) -> None:
        self._only_silence = False
        self._waiting.append(frame)
        self._arrived.set()

    async def setup(self, setup: FrameProcessorSetup) -> None:  # type: ignore[override]
        await super().setup(setup)
        self._owner.join(setup.pipeline_worker)

    async def start(self, frame: StartFrame) -> None:
        await super().start(frame)
        if self.vad:
            await self.push_frame(SpeechControlParamsFrame(vad_params=self.vad))
        self._pump = self._pump or self.create_task(self._push_waiting())

    async def push_audio_frame(self, frame: InputAudioRawFrame) -> None:
        """This skips the base class's queue, whose timeout costs a new task for every frame."""
        options = self._options
        if options.audio_in_filter:
            frame.audio = await options.audio_in_filter.filter(frame.audio)
        if frame.audio and options.audio_in_enabled and options.audio_in_passthrough:
            await self.push_frame(frame)

    async def stop(self, frame: EndFrame) -> None:
        await super().stop(frame)
        await self._stop_pushing()

    async def pause(self, frame: StopFrame) -> None:
        await self._stop_pushing()

    async def cancel(self, frame: CancelFrame) -> None:
        await super().cancel(frame)
        await self._stop_pushing()

    async def cleanup(self) -> None:
        await super().cleanup()  # type: ignore[no-untyped-call]
        await self._stop_pushing()
        await self._owner.leave()

    async def _push_waiting(self) -> None:
        rate = self.sample_rate
        resampler = LiveResampler(RATE, rate)
        while await self._arrived.wait():
            while self._waiting:
                item = self._waiting.popleft()
                if isinstance(item, bytes):
                    if self.vad:
                        item += b"".join(self._next_audio(IDLE_FRAMES - 1))
                    await self.push_audio_frame(InputAudioRawFrame(resampler.convert(item), rate, 1))
                elif self.vad or not isinstance(item, _VAD_FRAMES):
                    await self.push_frame(item)
            self._arrived.clear()

    def _next_audio(self, most: int) -> Iterator[bytes]:
        for _ in range(min(most, len(self._waiting))):
            if not isinstance(audio := self._waiting[0], bytes):
                return
            self._waiting.popleft()
            yield audio

    async def _stop_pushing(self) -> None:
        pump, self._pump = self._pump, None
        if pump:
            await self.cancel_task(pump)
