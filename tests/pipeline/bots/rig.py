"""A Pipecat pipeline on a line in memory, with a clock that the test steps."""

import asyncio
from contextlib import asynccontextmanager

import numpy as np
from pipecat.frames.frames import TTSAudioRawFrame, TTSStartedFrame, TTSStoppedFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.workers.runner import WorkerRunner

from haanji.media.clock import MediaClock
from haanji.media.events import SpeechPaused, SpeechStarted
from haanji.media.memory import MemoryWire
from haanji.pipecat import PhoneTransport
from haanji.pipeline.voice.rehearsal import MemoryLine
from tests.media.rig import sine


class Tap(FrameProcessor):
    """Keeps each frame that passes, with the time."""

    def __init__(self, now=lambda: 0):
        super().__init__()
        self.seen, self._now = [], now

    def of(self, kind):
        return [frame for _, frame in self.seen if isinstance(frame, kind)]

    def time_of(self, kind):
        return next(at for at, frame in self.seen if isinstance(frame, kind))

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        self.seen.append((self._now(), frame))
        await self.push_frame(frame, direction)


def phrase(duration_ms, hz=700, rate=24000):
    audio = TTSAudioRawFrame(sine(hz, duration_ms, rate=rate).tobytes(), rate, 1)
    return [TTSStartedFrame(), audio, TTSStoppedFrame()]


def sounding_ms(samples):
    """From the first loud sample to the last, and the longest gap between."""
    loud = np.flatnonzero(np.abs(samples) > 2000)
    return round((loud[-1] - loud[0]) / 8), round(np.diff(loud).max() / 8)


def worker_for(*processors, **params):
    return PipelineWorker(Pipeline(list(processors)), params=PipelineParams(**params), enable_rtvi=False)


async def run(worker):
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


class Stepped:
    def __init__(self, buffer_ms=0):
        self.now_ms = 0
        self.clock, self.wire = MediaClock(), MemoryWire(buffer_ms=buffer_ms)
        self.line = MemoryLine(self.wire)

    async def wait(self, duration_ms):
        for _ in range(duration_ms // 20):
            self.now_ms += 20
            self.clock.tick(self.now_ms / 1000)
            for _ in range(40):
                await asyncio.sleep(0)

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not condition():
                await self.wait(20)


class Call(Stepped):
    def __init__(self, buffer_ms=0, params=None):
        super().__init__(buffer_ms)
        self.transport = PhoneTransport(self.line, self.clock, params)
        self.tap = Tap(lambda: self.now_ms)

    @asynccontextmanager
    async def running(self, *middle, vad=False, **params):
        transport = self.transport
        self.worker = worker_for(transport.input(vad=vad), *middle, self.tap, transport.output(), **params)
        self.task = asyncio.create_task(run(self.worker))
        await asyncio.wait_for(transport.output().settled.wait(), 60)
        try:
            yield self
        finally:
            await self.worker.cancel()
            await self.task

    async def speak(self, duration_ms):
        """What the clock's VAD reports of some speech."""
        self.transport.input().add_sound(SpeechStarted(self.now_ms))
        await self.wait(duration_ms)
        self.transport.input().add_sound(SpeechPaused(self.now_ms))
