"""Whole calls over SIP with local recognition and voice. Server and callers share both cores."""

import itertools

import pytest
import uvloop

from bench.calls import recordings, runs, script
from bench.calls.processes import cores
from bench.calls.systems import haanji

RING_S = 4


def two_yeses():
    """Every speaker in the data, as loud or as quiet as they were recorded. A call has one speaker."""
    return ((yes, yes) for yes in itertools.cycle(recordings.answers("yes", level=False)))


async def run(folder, on_cores, orders, stages):
    """Each stage is (lines, seconds to fill them, seconds to measure)."""
    levels = []
    async with haanji("sip", folder, on_cores, ring_s=RING_S) as system:
        await runs.warm_up(system)
        async with runs.crowd(system, None, two_yeses(), orders) as held:
            for lines, fill_s, measure_s in stages:
                await held.resize(lines, fill_s)
                level, _ = await held.measure(measure_s)
                levels.append(level)
    return levels


def measure(benchmark, folder, orders, *stages):
    two_yeses()  # Skips, if the recordings are absent.
    with cores() as both:
        levels = benchmark.pedantic(lambda: uvloop.run(run(folder, both, orders, stages)), rounds=1)
    benchmark.extra_info["levels"] = levels
    return levels


@pytest.mark.benchmark(group="local speech")
def test_one_order_read_to_everyone(benchmark, tmp_path):
    few, many = measure(benchmark, tmp_path, itertools.repeat(script.order(0)), (30, 10, 22), (74, 14, 12))
    assert few["scripted"]["p50"] <= 350
    assert few["scripted"]["p95"] <= 550
    assert many["calls"] >= 60
    assert many["scripted"]["p50"] <= 400


@pytest.mark.benchmark(group="local speech")
def test_every_order_differs(benchmark, tmp_path):
    """More calls are offered than the voice can serve. Those that the worker takes must not suffer."""
    (level,) = measure(benchmark, tmp_path, map(script.order, itertools.count(1)), (74, 23, 14))
    assert level["scripted"]["p50"] <= 400
    assert level["spacing_p99_ms"] <= runs.MOST_SPACING_MS
