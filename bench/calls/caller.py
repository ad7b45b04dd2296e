"""A caller who costs next to nothing: audio is encoded beforehand, and what is heard is never decoded.

Times are `time.time()`, as that is the clock with which the kernel stamps arriving packets.
"""

import asyncio
import itertools
import random
import time
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from bench.calls.recordings import LINE_NOISE, Recording
from haanji.media.g711 import PCMU
from haanji.media.samples import FRAME_S, RATE
from haanji.simulator.customer import AUDIBLE

AGENT_DONE_S = 0.7
PATIENCE_S = 6
BARGE_AFTER_S = 1
STOPPED_S = 0.2
"""Shorter than the pause between a stop and a scripted reply, which would else pass for talking on."""
DIPPED_S = 0.1
NEW_SPEECH_S = 0.8
"""A stream carries nothing between turns. A wait this long is such a break, and not a late packet."""
_LOUD = bytes((np.abs(PCMU.decode(bytes(range(256))).astype(int)) >= AUDIBLE).tolist())
_VOICE_PEAK = 8000
_UNDUCKED = bytes((np.abs(PCMU.decode(bytes(range(256))).astype(int)) > _VOICE_PEAK / 10**0.5).tolist())
"""Within 10 dB of the voice double's own level."""


@dataclass(frozen=True)
class Turn:
    recording: Recording
    gap_ms: float | None
    """Negative if the agent cut in, and None if no reply came."""


@dataclass
class Observed:
    """What all callers have met."""

    turns: list = field(default_factory=list)
    spacings_s: list = field(default_factory=list)
    greetings_ms: list = field(default_factory=list)
    stops: list = field(default_factory=list)
    """A `Turn` for each barge-in, with the time from the caller's first sound to the agent's last."""
    dips: list = field(default_factory=list)
    """The same, to the first time that the agent's voice was 10 dB quieter or silent."""
    frames_sent: int = 0


class Caller:
    def __init__(self, observed):
        self.observed = observed
        self.over = False
        self.play_until = 0.0
        """When the audio that has arrived will have been played."""
        self._noise = itertools.islice(itertools.cycle(LINE_NOISE), random.randrange(len(LINE_NOISE)), None)
        self._saying = deque()
        self._said_at = 0.0
        self._first_sound_at = self._stopped_at = None
        self._unducked_until, self._dipped_at = 0.0, None
        self._sound_until = self._next_packet_at = 0.0
        self._answered_at = time.time()

    def next_frame(self):
        self.observed.frames_sent += 1
        if not self._saying:
            return next(self._noise)
        self._said_at = time.time() + FRAME_S
        return self._saying.popleft()

    def hear(self, audio, at):
        """Packets longer than a frame are allowed their own length: on time, any packet counts as 20 ms."""
        late_s, length_s = at - self._next_packet_at, len(audio) / RATE
        if late_s < NEW_SPEECH_S:
            self.observed.spacings_s.append(FRAME_S + late_s)
        self._next_packet_at = at + length_s
        starts_at = max(at, self.play_until)
        self.play_until = starts_at + length_s
        if (offset := audio.translate(_LOUD).find(1)) >= 0:
            if self._stopped_at is None and starts_at - self._sound_until > STOPPED_S:
                self._stopped_at = self._sound_until
            self._sound_until = self.play_until
            if 1 in audio.translate(_UNDUCKED):
                if self._dipped_at is None and starts_at - self._unducked_until > DIPPED_S:
                    self._dipped_at = self._unducked_until
                self._unducked_until = self.play_until
            if self._first_sound_at is None:
                self._first_sound_at = starts_at + offset / RATE

    def clear(self, at):
        self.play_until, self._sound_until = min(self.play_until, at), min(self._sound_until, at)
        self._unducked_until = min(self._unducked_until, at)
        self._next_packet_at = 0.0

    async def greeted(self):
        if spoke := await self._reply():
            self.observed.greetings_ms.append(1000 * (self._first_sound_at - self._answered_at))
        return spoke

    async def talk(self, recordings, barge_in=None):
        """Say each recording once the agent has finished, and then `barge_in` over the last reply."""
        if not await self.greeted():
            return
        for recording in recordings:
            await self._agent_done()
            began_at = await self._say(recording)
            if self.over:
                return
            gap_s = self._first_sound_at - began_at - recording.last_sound_s if await self._reply() else None
            if gap_s is None and self.over:
                return
            self.observed.turns.append(Turn(recording, gap_s and 1000 * gap_s))
            if gap_s is not None and gap_s < 0:  # The proper reply is still to come.
                await self._agent_done()
                self._first_sound_at = None
                await self._reply(2)
        if barge_in is None:
            await self._agent_done()
        elif self._first_sound_at:
            await self._barge(barge_in)

    async def _barge(self, recording):
        await asyncio.sleep(BARGE_AFTER_S)
        saying, began_at = asyncio.create_task(self._say(recording)), time.time() + recording.first_sound_s
        self._stopped_at = self._dipped_at = None
        stopped = await self._until(
            lambda: self._stopped_at or time.time() - self._sound_until > STOPPED_S, 2.5
        )
        stop_s = (self._stopped_at or self._sound_until) - began_at
        self.observed.stops.append(Turn(recording, 1000 * stop_s if stopped else None))
        dip_s = (self._dipped_at or self._unducked_until) - began_at
        self.observed.dips.append(Turn(recording, 1000 * dip_s if stopped or self._dipped_at else None))
        saying.cancel()

    async def _say(self, recording):
        self._first_sound_at = None
        self._saying.extend(recording.frames)
        await asyncio.sleep(len(recording.frames) * FRAME_S)
        await self._until(lambda: not self._saying)
        return self._said_at - len(recording.frames) * FRAME_S

    async def _reply(self, patience_s=PATIENCE_S):
        return await self._until(lambda: self._first_sound_at is not None, patience_s)

    async def _agent_done(self):
        while not self.over and (wait_s := self._sound_until + AGENT_DONE_S - time.time()) > 0:
            await asyncio.sleep(wait_s)

    async def _until(self, condition, timeout_s=PATIENCE_S):
        deadline = time.time() + timeout_s
        while not (met := condition()) and not self.over and time.time() < deadline:
            await asyncio.sleep(0.05)
        return met
