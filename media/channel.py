"""One call's place on the shared clock."""

import logging
from collections.abc import Callable

from haanji.media.echo import EchoControl
from haanji.media.events import ChannelEvent, Listener, Wake
from haanji.media.playout import Playout
from haanji.media.recorder import Recorder
from haanji.media.samples import FRAME_MS, FRAME_S, RATE, SILENCE, Samples
from haanji.media.segmenter import Segmenter
from haanji.media.tones import Pitch, ToneTracker
from haanji.media.vad import levels_db
from haanji.media.wire import Wire

logger = logging.getLogger(__name__)

OnError = Callable[[Exception], None]
# More than a jitter buffer usually holds, with the pause that ends a word.
_DRAINED_FRAMES = 15
_FRAME_SHAPE = SILENCE.shape


def _noise_suppressor() -> Callable[[Samples], Samples]:
    from pywebrtc_audio import AudioProcessor

    return AudioProcessor(RATE, noise_suppression=True).process


class Member:
    """Something that the clock serves, and that fails alone."""

    closed = True  # What is left of one that has been dismantled.

    def __init__(self, on_error: OnError | None) -> None:
        self.closed = False
        self._on_error = on_error

    def close(self) -> None:
        """Leave the clock. Wires and recorders stay open for their owners."""
        self.closed = True

    def fail(self, error: Exception) -> None:
        logger.error("a call's media failed", exc_info=error)
        self.close()
        if self._on_error is not None:
            try:
                self._on_error(error)
            except Exception:
                logger.exception("a call's owner could not handle its media failure")


class Bridge(Member):
    """Relays audio between two wires."""

    def __init__(self, one: Wire, other: Wire, on_error: OnError | None) -> None:
        super().__init__(on_error)
        self._one = one
        self._other = other

    def relay(self, now: float) -> None:
        from_one, from_other = self._one.receive(now), self._other.receive(now)
        self._other.send(from_one, now)
        self._one.send(from_other, now)


class Channel(Member):
    """Each tick calls `receive`, `hear` and `send`, so a reply queued by the listener leaves in that tick."""

    def __init__(
        self,
        wire: Wire,
        listener: Listener,
        recorder: Recorder | None,
        on_error: OnError | None,
        end_ms: int,
        denoise: bool,
    ) -> None:
        super().__init__(on_error)
        self.now_ms = 0
        self.wake_at_ms: int | None = None
        self.recorder = recorder
        self.on_audio: Callable[[Samples], None] | None = None
        """Given every frame of the caller's, speech or not, after echo and noise control."""
        self.playout = Playout(wire, self._emit, self._retract)
        self._wire = wire
        self._listener = listener
        self._segmenter = Segmenter(self._emit, end_ms, self._is_echo)
        self._echo = EchoControl()
        self._tones = ToneTracker()
        self._received: Samples | None = None
        self._now = self._floor_db = self._speech = 0.0
        self._denoise = _noise_suppressor() if denoise else None

    @property
    def speaking(self) -> bool:
        """Whether the caller is between `SpeechStarted` and `SpeechEnded`."""
        return self._segmenter.speaking

    @property
    def sound_ms(self) -> int:
        """When the line last had a sound, whether or not that has proved to be speech."""
        return self._segmenter.sound_ms

    @property
    def burst_ms(self) -> int:
        """The end of the last sound that was loud and long enough for a word, yet not taken for speech."""
        return self._segmenter.burst_ms

    @property
    def echo_since_ms(self) -> int | None:
        """When the echo canceller was switched in, if this call needed it."""
        return self._echo.since_ms

    def receive(self, now: float) -> Samples:
        self.now_ms += FRAME_MS
        self._now = now
        self._received = frame = self._wire.receive(now)
        if frame is not None and frame.shape != _FRAME_SHAPE:
            raise ValueError(f"a wire gave a frame of shape {frame.shape}")
        self.playout.settle(self.now_ms)
        frame = self._echo.clean(SILENCE if frame is None else frame)
        return frame if self._denoise is None else self._denoise(frame)

    def hear(
        self, frame: Samples, level_db: float, floor_db: float, speech: float, pitch: Pitch | None
    ) -> None:
        if pitch or self._tones.frames:
            if tone := self._tones.step(pitch, self.now_ms):
                self._emit(tone)
            if self._tones.certain or (pitch and pitch[1]):
                level_db, speech = floor_db, 0.0
        if level_db > self._echo.caller_db:
            level_db = self._echo.caller_db
        segmenter, self._floor_db, self._speech = self._segmenter, floor_db, speech
        burst_ms = segmenter.burst_ms
        segmenter.step(frame, level_db, floor_db, speech, self.now_ms)
        if segmenter.burst_ms != burst_ms and self.wake_at_ms is not None:
            self.wake_at_ms = self.now_ms  # No event tells of a burst, and it may bring the deadline forward.
        if segmenter.speaking and not segmenter.paused:
            self._echo.watch(self.now_ms)
        if self.on_audio is not None:
            self.on_audio(frame)

    def drain(self) -> None:
        """Hears what is left in the wire after a hang-up, which may be the end of the caller's last word."""
        speech = self._speech
        if self.closed or not (speech or self._segmenter.speaking):
            return
        try:
            for _ in range(_DRAINED_FRAMES):
                frame = self.receive(self._now + FRAME_S)
                self.hear(frame, float(levels_db(frame[None] / 32768)[0]), self._floor_db, speech, None)
                self._echo.sent(None)
        except Exception as error:
            self.fail(error)

    def send(self, now: float) -> None:
        if self.wake_at_ms is not None and self.now_ms >= self.wake_at_ms:
            self.wake_at_ms = None
            self._emit(Wake(self.now_ms))
        frame = self.playout.next_frame(self.now_ms)
        if self.closed:
            return
        self._wire.send(frame, now)
        self._echo.sent(frame)
        if self.recorder is not None:
            self.recorder.write(self._received, frame)

    def _emit(self, event: ChannelEvent) -> None:
        if not self.closed:
            self._listener(event)

    def _is_echo(self, now_ms: int) -> bool:
        explained = self._echo.explains(now_ms)
        if self._echo.since_ms == now_ms:
            self._segmenter.forget()
        return explained

    def _retract(self, duration_ms: int) -> None:
        if self.recorder is not None:
            self.recorder.retract(duration_ms)
