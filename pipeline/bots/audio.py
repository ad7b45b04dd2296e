"""Carries a bot's audio between the pipeline's sample rates and the line's 8 kHz clock."""

import asyncio
from collections import deque
from collections.abc import Callable

import av
import numpy as np

from haanji.media.playout import Playout
from haanji.media.samples import FRAME_SAMPLES, RATE, SAMPLES_PER_MS, Samples
from haanji.media.utterance import Utterance

LEAD_MS = 120
"""How far writing may run ahead of the line, so that a busy event loop leaves no gap in the speech."""
MAX_UTTERANCE_SAMPLES = 500 * FRAME_SAMPLES
"""An utterance keeps its audio until it ends, so an endless stream is cut into several."""


class LiveResampler:
    """Converts a mono PCM16 stream with 2 ms of delay. soxr would hold back 60 ms or more, then burst."""

    def __init__(self, from_rate: int, to_rate: int) -> None:
        self.from_rate = from_rate
        self._stream = av.AudioResampler("s16", "mono", to_rate) if from_rate != to_rate else None

    def convert(self, audio: bytes) -> bytes:
        if self._stream is None or not audio:
            return audio
        frame = av.AudioFrame("s16", "mono", len(audio) // 2)
        frame.planes[0].update(audio)
        frame.sample_rate = self.from_rate
        return _bytes_of(self._stream.resample(frame))

    def flush(self) -> bytes:
        """End the stream, and return what the filter still holds."""
        return _bytes_of(self._stream.resample(None)) if self._stream else b""


def _bytes_of(frames: list[av.AudioFrame]) -> bytes:
    return b"".join(memoryview(frame.planes[0])[: 2 * frame.samples] for frame in frames)


class PacedWriter:
    """Writes a stream of audio to a playout, and holds the writer back to the pace of the line."""

    def __init__(self, playout: Playout) -> None:
        self._playout = playout
        self._resampler: LiveResampler | None = None
        self._unheard: deque[Utterance] = deque()
        self._open_samples = 0
        self._waiting: dict[asyncio.Future[None], Callable[[], bool]] = {}
        self._closed = False

    async def write(self, audio: bytes, rate: int) -> None:
        if self._resampler is None or self._resampler.from_rate != rate:
            self._finish()
            self._resampler = LiveResampler(rate, RATE)
        self._append(np.frombuffer(self._resampler.convert(audio), np.int16))
        await self._until(lambda: self._unsent_ms <= LEAD_MS)

    def add_clip(self, samples: Samples) -> None:
        """Queue a whole clip that is already at the line's rate."""
        self._finish()
        self._append(samples)
        self._finish()

    async def drain(self) -> None:
        """Wait until the caller has heard all that has been written so far, or it has been stopped."""
        self._finish()
        if self._unheard:
            last = self._unheard[-1]
            await self._until(lambda: last.complete or last.stopped)

    def stop(self) -> None:
        """Fade out, and drop what has not been heard."""
        self._resampler = None
        self._playout.stop()
        self.tick()

    def close(self) -> None:
        self._closed = True
        self.stop()

    def tick(self) -> None:
        """Wake the writers whose wait is over. The clock calls this every 20 ms."""
        while self._unheard and (self._unheard[0].complete or self._unheard[0].stopped):
            self._unheard.popleft()
        for future, is_over in self._waiting.items():
            if not future.done() and is_over():
                future.set_result(None)

    @property
    def _unsent_ms(self) -> int:
        return sum(one.duration_ms - one.samples_read // SAMPLES_PER_MS for one in self._unheard)

    def _append(self, samples: Samples) -> None:
        if self._closed or not len(samples):
            return
        if not self._unheard or self._unheard[-1].finished:
            self._open_samples = 0
            self._unheard.append(Utterance())
            self._playout.add(self._unheard[-1])
        room = MAX_UTTERANCE_SAMPLES - self._open_samples
        self._unheard[-1].append(samples[:room])
        self._open_samples += len(samples)
        if len(samples) >= room:
            self._unheard[-1].finish()
            self._append(samples[room:])

    def _finish(self) -> None:
        resampler, self._resampler = self._resampler, None
        if resampler:
            self._append(np.frombuffer(resampler.flush(), np.int16))
        if self._unheard:
            self._unheard[-1].finish()

    async def _until(self, is_over: Callable[[], bool]) -> None:
        if not is_over():
            future = asyncio.get_running_loop().create_future()
            self._waiting[future] = is_over
            try:
                await future
            finally:
                del self._waiting[future]
