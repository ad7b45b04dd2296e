"""One call's speech in a real Pipecat pipeline, driven by hand."""

import asyncio
import itertools
from contextlib import asynccontextmanager

import numpy as np
import pytest
from pipecat.clocks.system_clock import SystemClock
from pipecat.frames.frames import InputAudioRawFrame, StartFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.processors.frame_processor import FrameProcessor, FrameProcessorSetup
from pipecat.utils.asyncio.task_manager import TaskManager

from haanji.media.samples import RATE
from haanji.pipeline.dialogue.contract import Say
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.record import MemoryLog
from haanji.pipeline.speech.contract import (
    FlushFrame,
    HeardFrame,
    PartialFrame,
    SttFailedFrame,
    UtteranceFrame,
)

_CHUNK = 480


def waited(*faults):
    """Faults that show only when a real deadline passes."""
    return [pytest.param(fault, marks=pytest.mark.slow) for fault in faults]


def sound(ms=600):
    return (6000 * np.sin(np.arange(ms * 8) / 3)).astype(np.int16)


def pitch_hz(samples):
    return np.abs(np.fft.rfft(samples, 8 * RATE)).argmax() / 8


def say(text, lang="en-IN", recurs=True):
    return Say(text, text, lang, recurs)


class Sink:
    def __init__(self, text=""):
        self.text = text
        self.chunks, self.marks, self.failures = [], [], []
        self.finished = asyncio.Event()

    @property
    def samples(self):
        return np.concatenate([np.zeros(0, np.int16), *self.chunks])

    def append(self, samples):
        assert not self.finished.is_set()
        self.chunks.append(samples)

    def mark_word(self, offset_ms):
        self.marks.append(offset_ms)

    def finish(self):
        self.finished.set()


class Call(FrameProcessor):
    def __init__(self, speech, log, lang):
        super().__init__(enable_direct_mode=True)
        self.speech, self.log, self.lang = speech, log, lang
        self.answers, self.partials = asyncio.Queue(), []
        self.pipeline = Pipeline([speech.stt, self])
        self._ids = itertools.count(1)

    @property
    def failovers(self):
        return [(event["provider"], event["to"]) for event in self.log.events if event["kind"] == "failover"]

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, HeardFrame | SttFailedFrame):
            self.answers.put_nowait(frame)
        elif isinstance(frame, PartialFrame):
            self.partials.append(frame.text)

    async def begin(self, expectation=None, lang=None):
        await self.pipeline.queue_frame(UtteranceFrame(expectation or Expectation(), lang or self.lang))

    async def feed(self, samples):
        for start in range(0, len(samples), _CHUNK):
            await self.pipeline.queue_frame(InputAudioRawFrame(samples[start:][:_CHUNK].tobytes(), RATE, 1))

    async def flush(self, peek=False, paused=False):
        await self.pipeline.queue_frame(FlushFrame(next(self._ids), peek, paused))
        return await asyncio.wait_for(self.answers.get(), 60)

    async def hear(self, samples, expectation=None, lang=None):
        await self.begin(expectation, lang)
        await self.feed(samples)
        return await self.flush()

    def start_saying(self, text, lang=None, recurs=True, continues=False):
        sink = Sink(text)
        self.speech.speak(
            Say(text, text, lang or self.lang, recurs, continues=continues), sink, sink.failures.append
        )
        return sink

    async def say(self, text, lang=None, recurs=True):
        sink = self.start_saying(text, lang, recurs)
        await asyncio.wait_for(sink.finished.wait(), 60)
        return sink


@asynccontextmanager
async def calling(engine, lang="en-IN", choice=None):
    log = MemoryLog()
    call = Call(engine.for_call(lang, choice, log), log, lang)
    await call.pipeline.setup(FrameProcessorSetup(SystemClock(), TaskManager(), None, RATE, RATE))
    await call.pipeline.queue_frame(StartFrame())
    try:
        yield call
    finally:
        await call.pipeline.cleanup()
        await call.speech.close()
