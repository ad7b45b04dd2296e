"""The audio of a transfer that we bridge ourselves: ringback, a warm transfer's summary, and the relay."""

import asyncio
from collections.abc import Callable, Iterator
from itertools import cycle

import numpy as np

from haanji.media.rtp.wire import RtpWire
from haanji.media.samples import FRAME_MS, FRAME_S, FRAME_SAMPLES, RATE, Samples
from haanji.media.tones import ToneTracker, find_tones
from haanji.media.utterance import Utterance
from haanji.telephony.line import ACCEPT_KEY, ACCEPT_WAIT_S, SUMMARY_PLAYS

GREETING_PAUSE_S = 0.6
"""People say hello first, and a mobile's audio takes a moment to open."""
MAX_VOICE_WAIT_S = 10
MAX_CATCH_UP_S = 0.1
RINGBACK_HZ = 400  # A whole number of cycles fits in a frame, so one frame repeats without a click.

_TONE = (6000 * np.sin(2 * np.pi * RINGBACK_HZ / RATE * np.arange(FRAME_SAMPLES))).astype(np.int16)
_CADENCE_MS = ((_TONE, 400), (None, 200), (_TONE, 400), (None, 2000))
_RINGBACK = [frame for frame, duration_ms in _CADENCE_MS for _ in range(duration_ms // FRAME_MS)]


class LineWire(RtpWire):
    """A wire that a bridge can take over, while the conversation still holds it."""

    bridged = False
    _ringback: Iterator[Samples | None] | None = None

    def play_ringback(self, on: bool) -> None:
        """While on, a ringing tone is played wherever the conversation sends nothing."""
        self._ringback = cycle(_RINGBACK) if on else None

    def receive(self, now: float) -> Samples | None:
        return None if self.bridged else RtpWire.receive(self, now)

    def send(self, frame: Samples | None, now: float) -> None:
        if not self.bridged:
            RtpWire.send(self, next(self._ringback) if self._ringback and frame is None else frame, now)

    def relay_to(self, other: "LineWire", now: float) -> None:
        RtpWire.send(other, RtpWire.receive(self, now), now)


def _every_frame(step: Callable[[float], bool]) -> None:
    """Call `step` with the time every 20 ms, until it returns False."""
    loop = asyncio.get_running_loop()

    def tick(due: float) -> None:
        if step(now := loop.time()):
            due = max(due, now - MAX_CATCH_UP_S) + FRAME_S
            loop.call_at(due, tick, due)

    tick(loop.time())


def relay(one: LineWire, other: LineWire, both_up: Callable[[], bool]) -> None:
    """Take two wires over, and carry audio between them for as long as both calls last."""
    one.bridged = other.bridged = True

    def step(now: float) -> bool:
        if going := both_up():
            one.relay_to(other, now)
            other.relay_to(one, now)
        return going

    _every_frame(step)


def _summary_frames(summary: Utterance) -> Iterator[Samples | None]:
    """The summary with a pause for the answer, as often as it is played. A voice that stalls ends it."""
    yield from [None] * round(GREETING_PAUSE_S / FRAME_S)
    stalled_s = 0.0
    for _ in range(SUMMARY_PLAYS):
        summary.rewind()
        while not summary.drained:
            yield (frame := summary.read())
            stalled_s += FRAME_S if frame is None else 0
            if stalled_s > MAX_VOICE_WAIT_S:
                return
        yield from [None] * round(ACCEPT_WAIT_S / FRAME_S)


async def ask_to_accept(wire: LineWire, summary: Utterance, key: asyncio.Future[str]) -> bool:
    """Play the summary until `key` has a result. A key that comes only as a tone is set here."""
    frames, tones = _summary_frames(summary), ToneTracker()

    def step(now: float) -> bool:
        if key.done():
            return False
        heard = wire.receive(now)
        pitch = (
            find_tones(heard[None].astype(np.float32)).get(0) if heard is not None and heard.any() else None
        )
        if (tone := tones.step(pitch, round(now * 1000))) and tone.digit:
            key.set_result(tone.digit)
            return False
        try:
            wire.send(next(frames), now)
        except StopIteration:
            key.set_result("")
        return True

    _every_frame(step)
    return await key == ACCEPT_KEY
