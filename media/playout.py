"""The queue of what the agent says, and the one position that says what the caller has heard."""

from collections import deque
from collections.abc import Callable

import numpy as np

from haanji.media.events import Listener, UtteranceHeard, UtteranceStarted
from haanji.media.samples import FRAME_SAMPLES, SAMPLES_PER_MS, Samples
from haanji.media.utterance import Utterance
from haanji.media.wire import Wire

__all__ = ["Playout", "Utterance"]

_FADE = np.cos(np.linspace(0, np.pi / 2, FRAME_SAMPLES)) ** 2
_RAMP = np.linspace(0, 1, FRAME_SAMPLES)
DUCKED_GAIN = 10 ** (-12 / 20)
# The voice dips within a frame, and takes about 120 ms to come back, which sounds less like a fault.
_RISE_PER_FRAME = 10 ** (2 / 20)


class Playout:
    """`on_cleared` is told how many milliseconds were sent and then dropped before the caller heard them."""

    def __init__(self, wire: Wire, emit: Listener, on_cleared: Callable[[int], None]) -> None:
        self.paused = False
        self.ducked = False
        """While this is set, the voice is 12 dB lower."""
        self._gain = 1.0
        self._wire = wire
        self._emit = emit
        self._on_cleared = on_cleared
        self._queue: deque[Utterance] = deque()
        # Positions count the samples of every frame sent. Each begun utterance maps to where its first was.
        self._sent = 0
        self._begun: dict[Utterance, int] = {}
        self._sounding = False
        self._fade: Samples | None = None

    @property
    def busy(self) -> bool:
        """Whether anything is still to be heard."""
        return bool(self._queue)

    def add(self, utterance: Utterance) -> None:
        self._queue.append(utterance)

    def stop(self) -> list[Utterance]:
        """Fade out and drop everything not yet heard, with any audio that arrives for it later."""
        self._cut()
        self.paused = self.ducked = False
        cut = list(self._queue)
        self._queue.clear()
        for utterance in cut:
            utterance.stopped = True
            utterance.release()
        return cut

    def pause(self) -> None:
        """Fade out, and keep the queue."""
        self._cut()
        self.paused, self.ducked = True, False

    def resume(self) -> None:
        """Go on from the start of the utterance that was cut."""
        self.paused = False

    def settle(self, now_ms: int) -> None:
        """Move the heard position up to what the wire has played."""
        if not self._begun:
            return
        heard = self._sent - self._wire.unheard_ms * SAMPLES_PER_MS
        while self._begun:
            utterance = self._queue[0]
            reached, read = heard - self._begun[utterance], utterance.samples_read
            if reached > utterance.samples_heard:
                utterance.samples_heard = reached if reached < read else max(read, utterance.samples_heard)
            if reached < read or not utterance.drained:
                break
            del self._begun[self._queue.popleft()]
            utterance.complete = True
            utterance.release()
            self._emit(UtteranceHeard(now_ms, utterance))

    def next_frame(self, now_ms: int) -> Samples | None:
        if self._fade is not None:
            fade, self._fade = self._fade, None
            self._sent += FRAME_SAMPLES
            return fade
        self._sounding = False
        if self.paused:
            return None
        for utterance in self._queue:
            if utterance.drained:
                self._begun.setdefault(utterance, self._sent)
                continue
            frame = utterance.read()
            if frame is not None:
                self._begun.setdefault(utterance, self._sent)
                self._sent += FRAME_SAMPLES
                self._sounding = True
                if utterance.start_ms is None:
                    utterance.start_ms = now_ms
                    self._emit(UtteranceStarted(now_ms, utterance))
                if self.ducked or self._gain < 1:
                    return self._lowered(frame)
            return frame
        return None

    def _lowered(self, frame: Samples) -> Samples:
        before = self._gain
        self._gain = DUCKED_GAIN if self.ducked else min(before * _RISE_PER_FRAME, 1.0)
        return (frame * (before + (self._gain - before) * _RAMP)).astype(np.int16)

    def _cut(self) -> None:
        gain, self._gain = self._gain, 1.0
        if not self._begun:
            return
        unheard_ms = self._wire.unheard_ms
        self._wire.clear()
        self._on_cleared(unheard_ms)
        # Behind a far-end buffer our next frame does not follow what was last heard, so it cannot fade it.
        if self._sounding and not unheard_ms:
            frame = next(reversed(self._begun)).read()
            if frame is not None:
                self._fade = (frame * gain * _FADE).astype(np.int16)
        self._sounding = False
        for utterance in self._begun:
            utterance.rewind()
        self._begun.clear()
