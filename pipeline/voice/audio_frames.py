"""Takes the caller's and the agent's audio through a profile's processors, as Pipecat's own audio frames."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from pipecat.frames.frames import (
    AudioRawFrame,
    Frame,
    InputAudioRawFrame,
    OutputAudioRawFrame,
    TTSAudioRawFrame,
    TTSStartedFrame,
    TTSStoppedFrame,
    TTSTextFrame,
)

from haanji.media.resample import resample
from haanji.media.samples import FRAME_SAMPLES, RATE, SILENCE, Samples
from haanji.media.wire import Wire
from haanji.pipeline.speech.contract import AudioSink
from haanji.pipeline.voice.stages import ProcessorChain

_FRAME_BYTES = 2 * FRAME_SAMPLES
_FRAMES_PER_MARKER = 25
_LAG_BYTES, _MOST_BYTES = 5 * _FRAME_BYTES, 2 * 10 * RATE
_QUIET = 200
_CHUNK_SAMPLES = RATE // 5


def _samples(frame: AudioRawFrame) -> Samples:
    """A processor may have changed the rate or the channels."""
    first_channel = np.frombuffer(frame.audio, np.int16, len(frame.audio) // 2)[:: frame.num_channels]
    return resample(first_channel, frame.sample_rate)


class CallerAudio:
    """A `Wire` whose incoming audio goes through the pipeline, before the VAD and the recorder hear it.

    That makes it one tick late. If `changes` is false, the pipeline only gets a copy, and nothing waits.
    """

    def __init__(
        self, wire: Wire, place: ProcessorChain, pass_on: Callable[[Frame], None], *, changes: bool
    ) -> None:
        self._wire = wire
        self._place = place
        self._pass_on = pass_on
        self._changes = changes
        self._processed = bytearray()
        self._count = 0
        self.send, self.clear = wire.send, wire.clear
        place.take = self._take

    def __getattr__(self, name: str) -> Any:
        return getattr(self._wire, name)

    def receive(self, now: float) -> Samples | None:
        frame = self._wire.receive(now)
        self._place.send(InputAudioRawFrame((SILENCE if frame is None else frame).tobytes(), RATE, 1))
        if self._count % _FRAMES_PER_MARKER == 0 and not self._place.busy:
            self._place.mark(lambda: None)
        self._count += 1
        if not self._changes:
            return frame
        processed = self._next()
        if processed is not None and len(self._processed) > _LAG_BYTES and np.abs(processed).max() < _QUIET:
            return self._next()  # The delay that a stall left behind is made up in the pauses.
        return processed

    def _next(self) -> Samples | None:
        if len(self._processed) < _FRAME_BYTES:
            return None
        frame = np.frombuffer(bytes(self._processed[:_FRAME_BYTES]), np.int16)
        del self._processed[:_FRAME_BYTES]
        return frame

    def _take(self, frame: Frame) -> bool:
        if not isinstance(frame, InputAudioRawFrame):
            return False
        if self._changes and len(self._processed) < _MOST_BYTES:
            self._processed += _samples(frame).tobytes()
        self._pass_on(frame)
        return True


class _Phrase:
    """An `AudioSink` that keeps a phrase's audio until the phrases before it have gone into the pipeline."""

    def __init__(self, sink: AudioSink, on_change: Callable[[], None]) -> None:
        self.sink = sink
        self.frames: list[Frame] = [TTSStartedFrame()]
        self.finished = False
        self.mark_word = sink.mark_word
        self._on_change = on_change

    @property
    def text(self) -> str:
        return self.sink.text

    @text.setter
    def text(self, text: str) -> None:
        self.sink.text = text

    def append(self, samples: Samples) -> None:
        for start in range(0, len(samples), _CHUNK_SAMPLES):
            self.frames.append(TTSAudioRawFrame(samples[start : start + _CHUNK_SAMPLES].tobytes(), RATE, 1))
        self._on_change()

    def finish(self) -> None:
        self.frames += [TTSTextFrame(self.text, "sentence")] if self.text else []
        self.frames.append(TTSStoppedFrame())
        self.finished = True
        self._on_change()


class AgentAudio:
    """Sends phrases through in turn, cached or not, and fills each one's sink with what comes out."""

    def __init__(self, place: ProcessorChain) -> None:
        self._place = place
        self._waiting: deque[_Phrase] = deque()
        self._playing: AudioSink | None = None
        self._begun: _Phrase | None = None
        place.take = self._take

    def sink(self, sink: AudioSink) -> AudioSink:
        if self._place.closed:
            return sink
        self._waiting.append(phrase := _Phrase(sink, self._advance))
        return phrase

    def hush(self) -> None:
        self._waiting.clear()
        self._place.mark(lambda: self._play_into(None))

    def _advance(self) -> None:
        while self._waiting:
            phrase = self._waiting[0]
            if phrase is not self._begun:
                self._begun = phrase
                self._place.mark(partial(self._play_into, phrase.sink))
            frames, phrase.frames = phrase.frames, []
            self._place.send(*frames)
            if not phrase.finished:
                return
            self._place.mark(self._waiting.popleft().sink.finish)

    def _play_into(self, sink: AudioSink | None) -> None:
        self._playing = sink

    def _take(self, frame: Frame) -> bool:
        if isinstance(frame, OutputAudioRawFrame) and self._playing:
            self._playing.append(_samples(frame))
        return isinstance(frame, OutputAudioRawFrame)
