"""The callers' clock. It keeps a record of its own lateness, so that it is never taken for the system's."""

import asyncio
import time

import numpy as np

PHASES = 4
BEAT_S = 0.02 / PHASES


class Metronome:
    """Calls each member every 20 ms. They are spread over the period, as unrelated calls would be."""

    def __init__(self):
        self._phases = [{} for _ in range(PHASES)]
        self._lateness_s = []
        self._beats = 0

    def __enter__(self):
        self._loop, self._due = asyncio.get_running_loop(), time.time()
        self._beat()
        return self

    def __exit__(self, *_):
        self._timer.cancel()

    @property
    def members(self):
        return sum(map(len, self._phases))

    def add(self, member):
        min(self._phases, key=len)[member] = None

    def remove(self, member):
        for phase in self._phases:
            phase.pop(member, None)

    def take_lateness_ms(self):
        """The 99th percentile since it was last asked."""
        lateness_s, self._lateness_s = self._lateness_s, []
        return round(1000 * float(np.percentile(lateness_s or [0], 99)), 1)

    def _beat(self):
        self._lateness_s.append(max(time.time() - self._due, 0))
        self._due += BEAT_S
        self._beats += 1
        self._timer = self._loop.call_later(max(self._due - time.time(), 0), self._beat)
        for member in tuple(self._phases[self._beats % PHASES]):
            member()
