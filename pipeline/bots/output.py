"""The output half of the transport: plays the bot's audio and keys, and hangs up after the last sample."""

import asyncio
from typing import Any, Protocol

from pipecat.frames.frames import (
    BotStoppedSpeakingFrame,
    CancelFrame,
    EndFrame,
    Frame,
    InterruptionFrame,
    OutputAudioRawFrame,
    OutputDTMFFrame,
    OutputDTMFUrgentFrame,
    StartFrame,
    TTSStoppedFrame,
)
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.frame_processor import FrameDirection, FrameProcessorSetup
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams

from haanji.pipeline.bots.audio import PacedWriter
from haanji.telephony.line import AudioLine

HANGUP_GRACE_S = 0.4
"""The far end's jitter buffer still holds the last words for a moment, and a hang-up would drop them."""


class Owner(Protocol):
    """The transport, as its two halves see it."""

    def join(self, worker: PipelineWorker) -> None:
        """A half has been set up in this worker's pipeline."""

    async def leave(self) -> None:
        """The pipeline is over, so hang up."""


class LineOutput(BaseOutputTransport):
    """Pipecat's base class does the chunking, mixing and ordering. Our clock sets the pace."""

    def __init__(self, params: TransportParams, line: AudioLine, writer: PacedWriter, owner: Owner) -> None:
        super().__init__(params)
        self.settled = asyncio.Event()
        """Set once the call has been answered or has ended. Nothing is played before that."""
        self.line = line
        self._writer = writer
        self._owner = owner
        self._playing_interruptible = self._queued_interruptible = True
        self._flush = TTSStoppedFrame()

    async def setup(self, setup: FrameProcessorSetup) -> None:  # type: ignore[override]
        await super().setup(setup)
        self._owner.join(setup.pipeline_worker)

    async def start(self, frame: StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        if isinstance(frame, InterruptionFrame) and self._playing_interruptible:
            self._writer.stop()
        elif isinstance(frame, OutputAudioRawFrame):
            self._queued_interruptible = frame.interruptible
        elif isinstance(frame, TTSStoppedFrame) and not self._queued_interruptible:
            frame.interruptible = False  # The end of uninterruptible speech is played only when this arrives.
        await super().process_frame(frame, direction)

    async def push_frame(self, frame: Frame, direction: FrameDirection = FrameDirection.DOWNSTREAM) -> None:
        if isinstance(frame, BotStoppedSpeakingFrame) and direction is FrameDirection.DOWNSTREAM:
            await self._writer.drain()
        if frame is not self._flush:
            await super().push_frame(frame, direction)

    async def write_audio_frame(self, frame: OutputAudioRawFrame) -> bool:
        await self.settled.wait()
        if self.line.ended.done():
            await asyncio.sleep(len(frame.audio) / 2 / frame.sample_rate)  # A mixer would otherwise spin.
            return False
        self._playing_interruptible = frame.interruptible
        await self._writer.write(frame.audio, frame.sample_rate)
        return True

    async def write_dtmf(self, frame: OutputDTMFFrame | OutputDTMFUrgentFrame) -> None:
        keys = "".join(button.value for button in frame.buttons or ())
        if in_order := isinstance(frame, OutputDTMFFrame):
            await self.settled.wait()
            await self._writer.drain()
        if not self.line.ended.done():
            self._writer.add_clip(self.line.press_keys(keys))
        if in_order:
            await self._writer.drain()

    async def stop(self, frame: EndFrame) -> None:
        # The base class holds back an incomplete chunk of audio until it sees this frame.
        await super().process_frame(self._flush, FrameDirection.DOWNSTREAM)
        playing: asyncio.Future[Any] = asyncio.create_task(self._play_out(frame))
        try:
            await asyncio.wait([playing, self.line.ended], return_when=asyncio.FIRST_COMPLETED)
        finally:
            playing.cancel()
        await self._owner.leave()

    async def cancel(self, frame: CancelFrame) -> None:
        self._writer.stop()
        await super().cancel(frame)
        await self._owner.leave()

    async def cleanup(self) -> None:
        await super().cleanup()  # type: ignore[no-untyped-call]
        await self._owner.leave()

    async def _play_out(self, frame: EndFrame) -> None:
        await super().stop(frame)
        await self._writer.drain()
        await asyncio.sleep(HANGUP_GRACE_S)
