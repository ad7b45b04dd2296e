"""What is done to a system: a few calls on an idle worker, and a steady crowd of them."""

import asyncio
import itertools
import math
import time
from contextlib import asynccontextmanager

import numpy as np
import psutil

from bench.calls import recordings, script
from bench.calls.caller import PATIENCE_S, Observed

KINDS = ("scripted", "model")
STAGGER_S = 0.4
TURNS, BARGE_INS, SENTENCES_A_CALL = 200, 12, 8
FILL_STEPS = 3
MOST_SPACING_MS, MOST_SLOWING_MS = 30, 100
MOST_OWN_LATENESS_MS = 10
"""Callers or doubles that run later than this make a level void."""
LONG_ADDRESS = "Near the old mill. " * 25


def percentiles(values, *points):
    """Each is a value that was measured, so with few samples the high ones are simply the largest."""
    if not len(values):
        return [None] * len(points)
    return [round(float(value), 1) for value in np.percentile(values, points, method="inverted_cdf")]


def gaps(turns, kind):
    return [turn.gap_ms for turn in turns if turn.recording.kind == kind and (turn.gap_ms or -1) > 0]


def describe(turns):
    figures = {}
    for kind in KINDS:
        own = [turn for turn in turns if turn.recording.kind == kind]
        if own:
            p50, p95, p99 = percentiles(gaps(turns, kind), 50, 95, 99)
            figures[kind] = {"turns": len(own), "p50": p50, "p95": p95, "p99": p99}
            figures[kind]["cut_off"] = sum((turn.gap_ms or 0) < 0 for turn in own)
            figures[kind]["unanswered"] = sum(turn.gap_ms is None for turn in own)
    return figures


def conversations():
    """A yes to the greeting, something off the script, and a yes to the order."""
    yeses = itertools.cycle(recordings.scripted_answers("yes"))
    for sentence in itertools.cycle(recordings.sentences()):
        yield [yes := next(yeses), sentence, yes]


async def hold(system, calls, at_once, **options):
    """Each call is (order, recordings, barge-in). As one ends, the next is placed."""
    observed, calls = Observed(), iter(calls)

    async def line(place):
        await asyncio.sleep(place * STAGGER_S)
        for order, says, barge_in in calls:
            async with system.call(order, observed, **options) as caller:
                await caller.talk(says, barge_in)

    await asyncio.gather(*map(line, range(at_once)))
    system.server.check_loopback()
    return observed


async def warm_up(system):
    """One call that nobody measures, so that no system is timed while it loads a model."""
    observed = Observed()
    for _ in range(3):
        async with system.call(script.order(0), observed) as caller:
            await caller.greeted()
        if observed.greetings_ms:
            return
    raise AssertionError("the agent never spoke")


async def scripted_turns(system, at_once, turns=TURNS):
    """A yes to the greeting, and then by turns a yes or a no to the order."""
    yeses, noes = (itertools.cycle(recordings.scripted_answers(answer)) for answer in ("yes", "no"))
    calls = [(script.order(n), [next(yeses), next((yeses, noes)[n % 2])], None) for n in range(turns // 2)]
    return await hold(system, calls, at_once)


async def model_turns(system, vendors, at_once, turns=TURNS):
    """Every sentence equally often, to an agent whose model answers each. Also gives its requests a turn."""
    sentences = recordings.sentences() * math.ceil(turns / len(recordings.sentences()))
    count = max(at_once, round(len(sentences) / SENTENCES_A_CALL / at_once) * at_once)
    calls = [(script.order(n), sentences[n::count], None) for n in range(count)]
    await vendors.take()
    observed = await hold(system, calls, at_once, scripted=False)
    return observed, round((await vendors.take())[1] / len(observed.turns), 2)


async def barge_ins(system, at_once):
    order, yeses = script.order(0) | {"address": LONG_ADDRESS}, recordings.answers("yes", recordings.YESES)
    long_enough = [sentence for sentence in recordings.sentences() if len(sentence.text.split()) > 2]
    over = recordings.answers("no", BARGE_INS) + long_enough[:BARGE_INS]
    return await hold(system, [(order, [yes], said) for yes, said in zip(yeses, over, strict=False)], at_once)


class Crowd:
    """Holds a number of lines busy: as one call ends, the next is placed."""

    def __init__(self, system, vendors, says, orders):
        self._system, self._vendors, self._says, self._orders = system, vendors, says, orders
        self._observed = Observed()
        self._lines = []
        self._memory = []

    async def resize(self, lines, over_s):
        while len(self._lines) > lines:
            self._lines.pop().cancel()
        more = lines - len(self._lines)
        self._lines += [asyncio.create_task(self._hold(over_s * n / more)) for n in range(more)]
        await asyncio.sleep(over_s)
        self._memory.append((self._system.metronome.members, self._system.server.memory_mb()))

    @property
    def mb_per_call(self):
        """The slope of the process's size over the levels so far, which leaves out what it needs once."""
        calls, sizes = zip(*self._memory, strict=True)
        return round(float(np.polyfit(calls, sizes, 1)[0]), 2) if len(set(calls)) > 1 else None

    async def measure(self, seconds):
        """The figures of the next while, and its turns."""
        observed, server, metronome = self._observed, self._system.server, self._system.metronome
        cpu_s = await asyncio.to_thread(server.cpu_s)
        if self._vendors:
            await self._vendors.take()
        metronome.take_lateness_ms()
        observed.__init__()
        began, own_s, machine_s = time.monotonic(), time.process_time(), _machine_cpu_s()
        await asyncio.sleep(seconds)
        turns, spacings_s, call_s = list(observed.turns), list(observed.spacings_s), observed.frames_sent / 50
        seconds, own_s, machine_s = (
            time.monotonic() - began,
            time.process_time() - own_s,
            _machine_cpu_s() - machine_s,
        )
        late_ms = metronome.take_lateness_ms()
        vendors_late_ms = (await self._vendors.take())[0] if self._vendors else 0
        cpu_s = await asyncio.to_thread(server.cpu_s) - cpu_s
        await asyncio.to_thread(server.check_loopback)
        for line in self._lines:
            if line.done():
                line.result()
        calls = call_s / seconds
        p50, p99 = percentiles(1000 * np.array(spacings_s), 50, 99)
        figures = {
            "lines": len(self._lines),
            "calls": round(calls, 1),
            "spacing_p50_ms": p50,
            "spacing_p99_ms": p99,
            "cpu_pct": round(100 * cpu_s / seconds, 1),
            "cpu_ms_per_call_s": round(1000 * cpu_s / call_s, 2),
            "mb_per_call": self.mb_per_call,
            "callers_cpu_pct": round(100 * own_s / seconds, 1),
            "other_cpu_pct": round(100 * (machine_s - own_s - cpu_s) / seconds, 1),
            "callers_late_ms": late_ms,
            "vendors_late_ms": vendors_late_ms,
            "void": max(late_ms, vendors_late_ms) > MOST_OWN_LATENESS_MS,
        }
        return figures | describe(turns), turns

    async def close(self):
        for line in self._lines:
            line.cancel()
        await asyncio.gather(*self._lines, return_exceptions=True)

    async def _hold(self, after_s):
        await asyncio.sleep(after_s)
        while True:
            async with self._system.call(next(self._orders), self._observed) as caller:
                await caller.talk(next(self._says))


@asynccontextmanager
async def crowd(system, vendors, says, orders):
    held = Crowd(system, vendors, says, orders)
    try:
        yield held
    finally:
        await held.close()


def _machine_cpu_s():
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq


def slowing_ms(turns, idle_turns):
    """How far the p95 gap is above an idle worker's, for the worse kind of turn.

    A few turns may happen to be slow recordings, so the idle figure is the higher of that for all recordings
    and that for these. A reply that an idle worker gave, and this one did not, counts as the longest wait.
    """
    at_rest = {turn.recording: turn.gap_ms for turn in idle_turns if (turn.gap_ms or -1) > 0}
    rises = []
    for kind in KINDS:
        own = [turn for turn in turns if turn.recording.kind == kind and turn.recording in at_rest]
        if own:
            loaded = [turn.gap_ms or 1000 * PATIENCE_S for turn in own]
            before = percentiles([at_rest[turn.recording] for turn in own], 95) + percentiles(
                gaps(idle_turns, kind), 95
            )
            rises.append(percentiles(loaded, 95)[0] - max(before))
    return round(max(rises, default=1000 * PATIENCE_S))


async def climb(system, vendors, idle_turns, lines, steps, *, fill_s=45, settle_s=8, measure_s=33):
    """Go up or down from `lines` by quarters, until one level has held and one has not.

    A level is measured for the length of a call, so that it takes in the cheap and the costly parts alike.
    """
    levels = []
    async with crowd(system, vendors, conversations(), map(script.order, itertools.count(100))) as held:
        for step in range(1, FILL_STEPS):
            await held.resize(round(lines * step / FILL_STEPS), fill_s / FILL_STEPS)
        for _ in range(steps):
            await held.resize(lines, settle_s if levels else fill_s / FILL_STEPS + settle_s)
            level, turns = await held.measure(measure_s)
            level["slowing_ms"] = slowing_ms(turns, idle_turns)
            level["holds"] = (
                level["spacing_p99_ms"] <= MOST_SPACING_MS and level["slowing_ms"] <= MOST_SLOWING_MS
            )
            levels.append(level)
            print(level, flush=True)
            if len({each["holds"] for each in levels}) == 2:
                break
            lines = round(lines * (5 / 4 if level["holds"] else 3 / 4))
    return levels
