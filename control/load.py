"""How busy a worker is, so that it stops taking calls before the ones it has would suffer."""

import asyncio
import logging
import os
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from haanji.media.clock import MediaClock

logger = logging.getLogger(__name__)

_SAMPLE_S = 0.25
_DISK_S = 2.0
_SETTLE_S = 5.0
_LATE_MS, _LATE_WINDOW_S = 8, 1.0
# A call's costly turns come late, so what a call costs is learnt slowly, starting from a guess.
_FIRST_GUESS = 0.006
_LEARN_S = 40.0
# Dialling may run this much faster than a full worker's calls end.
_HASTE = 1.1
_LONGEST_SPREAD_S = 40.0
_FEW_CALLS = 10
# A model takes one request at a time, so callers queue for it well before it is always busy.
_MODEL_SHARE = 0.8
_MOST_UNPREPARED = 4


class Load:
    """`models` give the seconds that each model has worked so far, and `unprepared` the number of calls
    whose lines a local voice has yet to render."""

    def __init__(
        self,
        clock: MediaClock,
        calls: Callable[[], int],
        models: Sequence[Callable[[], float]],
        unprepared: Callable[[], int],
        *,
        max_calls: int,
        max_load: float,
        min_free_mb: int,
    ) -> None:
        self.free_bytes = 0
        self.disk_full = False
        self._min_free_bytes = min_free_mb * 2**20
        self._clock, self._calls, self._models, self._unprepared = clock, calls, models, unprepared
        self._cores = (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        )
        self._max_calls, self._max_load = max_calls, max_load
        self._shares = [0.0] * (2 + len(models))
        self._costs = [_FIRST_GUESS] * len(self._shares)

    @property
    def share(self) -> float:
        """How busy the tightest of these has lately been: the event loop, the cores, and each model."""
        return max(self._shares)

    async def watch(self) -> None:
        while True:
            before, began = self._worked_s(), time.monotonic()
            await asyncio.sleep(_SAMPLE_S)
            worked_s = [now - then for now, then in zip(self._worked_s(), before, strict=True)]
            self.note(worked_s, time.monotonic() - began)

    def note(self, worked_s: Sequence[float], elapsed_s: float) -> None:
        """Take in how long the event loop, the average core, and then each model worked during a while."""
        calls, weight = self._calls(), min(elapsed_s / _SETTLE_S, 1)
        # A nearly idle worker's time says little about calls.
        learning = elapsed_s / _LEARN_S * min(calls * max(self._costs), 1) if calls >= _FEW_CALLS else 0
        for index, seconds in enumerate(worked_s):
            share = seconds / elapsed_s / (_MODEL_SHARE if index > 1 else 1)
            self._shares[index] += weight * (share - self._shares[index])
            self._costs[index] += min(learning, 1) * (share / max(calls, 1) - self._costs[index])

    async def watch_disk(self, folder: Path) -> None:
        while True:
            await asyncio.sleep(_DISK_S)
            await self.measure_disk(folder)

    async def measure_disk(self, folder: Path) -> None:
        with suppress(OSError):
            self.free_bytes = (await asyncio.to_thread(shutil.disk_usage, folder)).free
            was_full, self.disk_full = self.disk_full, self.free_bytes < self._min_free_bytes
            if self.disk_full and not was_full:
                logger.error("No new call is taken: %s has only %d MB free", folder, self.free_bytes >> 20)

    def refusal(self) -> str | None:
        """Why the worker can take no more calls, or None if it can."""
        calls = self._calls()
        if self.disk_full:
            return "disk_full"
        if calls >= self._max_calls:
            return "max_calls"
        if self._unbounded:
            return None
        if calls * max(self._costs) >= self._max_load or self.share >= (1 + self._max_load) / 2:
            return "max_load"
        # With the core half idle, a late tick is a passing stall, which turning a caller away would not mend.
        return "late_tick" if self.share > self._max_load / 2 and self._is_late() else None

    def may_dial(self) -> bool:
        """A dial can wait and a caller cannot, so dialling also pauses at the first signs of strain."""
        strained = not self._unbounded and (self._unprepared() >= _MOST_UNPREPARED or self._is_late())
        return not (strained or self.refusal())

    def _is_late(self) -> bool:
        return self._clock.lateness_ms(90, _LATE_WINDOW_S) > _LATE_MS

    def dial_pause_s(self, call_s: float) -> float:
        """The time between dials that spreads calls of this length evenly.

        Calls that start together reach their costly turns together, and their successors do so again.
        """
        most_calls = self._max_load / max(self._costs)
        return 0 if self._unbounded else min(call_s, _LONGEST_SPREAD_S) / most_calls / _HASTE

    @property
    def _unbounded(self) -> bool:
        """With only a few calls, load comes from something else, and holding back more would not help."""
        return self._calls() < _FEW_CALLS or self._max_load == 1

    def _worked_s(self) -> list[float]:
        return [time.thread_time(), time.process_time() / self._cores, *(model() for model in self._models)]
