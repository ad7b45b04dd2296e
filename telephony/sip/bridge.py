"""Transfer without the trunk's help: ring the target on a second leg, and relay between the two."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from haanji.media.rtp.wire import RtpWire
from haanji.media.samples import FRAME_MS, FRAME_SAMPLES, RATE, Samples
from haanji.telephony.events import Answered, Ended, EndReason, LineEvent
from haanji.telephony.sip.address import Uri

if TYPE_CHECKING:
    from haanji.telephony.sip.line import SipLine

RING_S = 30
MAX_CATCH_UP_S = 0.1
RINGBACK_HZ = 400  # A whole number of cycles fits in a frame, so one frame repeats without a click.

_TONE = (6000 * np.sin(2 * np.pi * RINGBACK_HZ / RATE * np.arange(FRAME_SAMPLES))).astype(np.int16)
_CADENCE_MS = ((_TONE, 400), (None, 200), (_TONE, 400), (None, 2000))
_RINGBACK = [frame for frame, duration_ms in _CADENCE_MS for _ in range(duration_ms // FRAME_MS)]


class LineWire(RtpWire):
    """A wire that a bridge can take over, while the conversation still holds it."""

    bridged = False
    filler: Iterator[Samples | None] | None = None
    """Played where the conversation sends nothing."""

    def receive(self, now: float) -> Samples | None:
        return None if self.bridged else super().receive(now)

    def send(self, frame: Samples | None, now: float) -> None:
        if not self.bridged:
            super().send(next(self.filler) if self.filler and frame is None else frame, now)

    def relay_to(self, other: LineWire, now: float) -> None:
        RtpWire.send(other, super().receive(now), now)


async def bridge(caller: SipLine, target: Uri) -> None:
    """If the target answers, `caller` ends as transferred and both calls go on without their line."""
    try:
        desk = caller.endpoint.place(caller.call.trunk, target, target.user, RING_S)
    except OSError:
        return
    settled = asyncio.get_running_loop().create_future()

    def on_event(event: LineEvent) -> None:
        if isinstance(event, Answered | Ended) and not settled.done():
            settled.set_result(None)

    desk.listen(on_event)
    desk.in_transfer = True
    caller.wire.filler = cycle(_RINGBACK)
    try:
        await asyncio.wait([settled, caller.ended], return_when=asyncio.FIRST_COMPLETED)
        if caller.call.up and desk.call.up:
            _join(caller, desk)
            caller.emit(Ended(EndReason.TRANSFERRED, "bridged to a second call"))
    finally:
        caller.wire.filler = None
        if not desk.wire.bridged:
            desk.drop()


def _join(one: SipLine, other: SipLine) -> None:
    for near, far in ((one, other), (other, one)):
        near.wire.bridged = near.in_transfer = True
        near.wire.on_digit = far.send_digits
        near.after_call = far.drop
    loop = asyncio.get_running_loop()

    def relay(due: float) -> None:
        if one.call.up and other.call.up:
            now = loop.time()
            due = max(due, now - MAX_CATCH_UP_S) + FRAME_MS / 1000
            loop.call_at(due, relay, due)
            one.wire.relay_to(other.wire, now)
            other.wire.relay_to(one.wire, now)

    relay(loop.time())
