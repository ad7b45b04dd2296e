"""The one 20 ms tick that receives, listens and sends for every call in the process."""

import asyncio
import logging
from collections import deque
from importlib import import_module
from itertools import islice

from haanji.media.channel import Bridge, Channel, OnError
from haanji.media.events import Listener
from haanji.media.recorder import Recorder
from haanji.media.samples import FRAME_S, SILENCE
from haanji.media.vad import VoiceBank, rested_state
from haanji.media.wire import Wire

logger = logging.getLogger(__name__)

MAX_CATCH_UP_S = 1.0
LATENESS_TICKS = 500


class MediaClock:
    """`start` runs it in real time. Without that, call `tick` to step it as fast as you like."""

    def __init__(self) -> None:
        self._bank = VoiceBank()
        self._listening: list[Channel] = []
        self._playing: list[Channel] = []
        self._bridges: list[Bridge] = []
        self._joining: list[Channel] = []
        self._lateness_s: deque[float] = deque(maxlen=LATENESS_TICKS)
        self._timer: asyncio.TimerHandle | None = None

    def start(self) -> None:
        """Load what a tick may need, and start ticking on the running loop."""
        rested_state()
        import_module("pywebrtc_audio")
        loop = asyncio.get_running_loop()
        if self._timer is None:
            self._schedule(loop, loop.time() + FRAME_S)

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
        for member in self._members():
            member.close()

    @property
    def calls(self) -> int:
        return sum(not member.closed for member in self._members())

    def lateness_ms(self, percentile: float = 99, window_s: float = 10) -> float:
        """How late ticks began lately. Ten seconds are kept."""
        ordered = sorted(islice(reversed(self._lateness_s), round(window_s / FRAME_S))) or [0.0]
        return 1000 * ordered[round((len(ordered) - 1) * percentile / 100)]

    def open(
        self,
        wire: Wire,
        listener: Listener,
        *,
        recorder: Recorder | None = None,
        on_error: OnError | None = None,
        listen: bool = True,
        end_ms: int = 1000,
        denoise: bool = False,
    ) -> Channel:
        """Serve a wire from the next tick. `listener` runs inside the tick and must not block.

        A pause of `end_ms` ends the caller's utterance. Without `listen` there are no speech or tone events.
        `denoise` puts WebRTC's noise suppressor ahead of the VAD and the speech that is delivered.
        If the wire or the listener raises, this channel alone closes and `on_error` is told.
        """
        channel = Channel(wire, listener, recorder, on_error, end_ms, denoise)
        (self._joining if listen else self._playing).append(channel)
        return channel

    def bridge(self, one: Wire, other: Wire, on_error: OnError | None = None) -> Bridge:
        """Join two callers. Neither wire may have an open channel."""
        bridge = Bridge(one, other, on_error)
        self._bridges.append(bridge)
        return bridge

    def tick(self, now: float) -> None:
        """Move every call on by one frame. `now` is in seconds."""
        self._update_members()
        for channel in tuple(self._playing):
            try:
                if not channel.closed:
                    channel.receive(now)
                    channel.send(now)
            except Exception as error:
                channel.fail(error)
        for bridge in self._bridges:
            try:
                if not bridge.closed:
                    bridge.relay(now)
            except Exception as error:
                bridge.fail(error)
        if self._listening:
            self._serve_listening(now)

    def _serve_listening(self, now: float) -> None:
        frames = [SILENCE] * len(self._listening)
        for row, channel in enumerate(self._listening):
            try:
                if not channel.closed:
                    frames[row] = channel.receive(now)
            except Exception as error:
                channel.fail(error)
        levels, floors, speech, tones = self._bank.analyse(frames)
        for row, channel in enumerate(self._listening):
            try:
                if not channel.closed:
                    channel.hear(frames[row], levels[row], floors[row], speech[row], tones.get(row))
                    channel.send(now)
            except Exception as error:
                channel.fail(error)

    def _members(self) -> list[Channel | Bridge]:
        return [*self._listening, *self._joining, *self._playing, *self._bridges]

    def _update_members(self) -> None:
        """The bank's rows follow `_listening`, so both change only between ticks."""
        for channel in self._joining:
            self._listening.append(channel)
            self._bank.add()
        self._joining.clear()
        wanted = [not channel.closed for channel in self._listening]
        if not all(wanted):
            self._bank.keep(wanted)
            self._listening = [channel for channel in self._listening if not channel.closed]
        self._playing = [channel for channel in self._playing if not channel.closed]
        self._bridges = [bridge for bridge in self._bridges if not bridge.closed]

    def _schedule(self, loop: asyncio.AbstractEventLoop, due: float) -> None:
        self._timer = loop.call_at(due, self._run, loop, due)

    def _run(self, loop: asyncio.AbstractEventLoop, due: float) -> None:
        """Deadlines follow one another, not the present, so a late tick causes no drift."""
        late_s = max(loop.time() - due, 0.0)
        self._lateness_s.append(late_s)
        if late_s > MAX_CATCH_UP_S:
            logger.warning("the media clock stalled for %.1f s", late_s)
            due += late_s
        self._schedule(loop, due + FRAME_S)
        self.tick(due)
