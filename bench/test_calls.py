"""Haanji and its peers, on the same callers and vendor doubles. docs/performance.md gives the method."""

import subprocess
from contextlib import asynccontextmanager

import pytest
import uvloop

from bench.calls import recordings, runs
from bench.calls.delays import UNEVEN
from bench.calls.processes import cores, environment, vendors
from bench.calls.report import best, next_up
from bench.calls.systems import HAANJI, LIVEKIT, LIVEKIT_TUNED, SIP, STOCK, STREAMS, SYSTEMS, TUNED

PLANS = {
    SIP: (40, 190, 2),
    STREAMS: (40, 190, 2),
    TUNED: (12, 24, 4),
    LIVEKIT_TUNED: (12, 36, 4),
    STOCK: (5, 7, 4),
    LIVEKIT: (8, 16, 4),
}
"""The calls that leave each one half idle, where the search for its limit starts, and its most steps."""
TUNED_PEERS = TUNED, LIVEKIT_TUNED
OTHER_WAITS_MS = {SIP: (400, 2000), TUNED: (600, 1000), LIVEKIT_TUNED: (600, 1000)}
"""Settings of the wait at a turn's end, beside the default, for the curve of gap against cut-offs."""
BRISK_WORD_MS, WORD_MS = 40, 300
"""An idle worker's voice is hurried, to get more turns in. Under load it speaks at a person's pace."""


@asynccontextmanager
async def started(name, folder, core, *vendor_options, **options):
    with vendors(*vendor_options) as doubles:
        async with SYSTEMS[name](folder, [core], doubles, **options) as system:
            await runs.warm_up(system)
            yield system, doubles


async def measure(name, folder, core):
    few, lines, steps = PLANS[name]
    async with started(name, folder, core, BRISK_WORD_MS) as (system, doubles):
        scripted = await runs.scripted_turns(system, few)
        written, requests = await runs.model_turns(system, doubles, few)
        barged = await runs.barge_ins(system, few)
    idle = scripted.turns + written.turns
    async with started(name, folder, core, WORD_MS) as (system, doubles):
        levels = await runs.climb(system, doubles, idle, lines, steps)
    return runs.describe(idle) | {
        "requests_a_turn": requests,
        "stop": runs.describe(barged.stops),
        "dip": runs.describe(barged.dips),
        "greeting_ms": runs.percentiles(scripted.greetings_ms, 50)[0],
        "levels": levels,
    }


async def measure_uneven(name, folder, core):
    async with started(name, folder, core, BRISK_WORD_MS, UNEVEN) as (system, doubles):
        scripted = await runs.scripted_turns(system, PLANS[name][0])
        written, _ = await runs.model_turns(system, doubles, PLANS[name][0])
    return runs.describe(scripted.turns + written.turns)


async def measure_wait(name, folder, core, wait_ms):
    """Cut-offs depend on the recording and not on chance, so each sentence is said once."""
    async with started(name, folder, core, BRISK_WORD_MS, wait_ms=wait_ms) as (system, doubles):
        written, _ = await runs.model_turns(system, doubles, PLANS[name][0], turns=1)
    return runs.describe(written.turns)["model"]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Each keeps its run's calls, and the retries that they are owed, so no later run may start in it."""
    return {name: tmp_path_factory.mktemp("system") for name in SYSTEMS}


@pytest.mark.benchmark(group="side by side")
@pytest.mark.parametrize("name", SYSTEMS)
def test_system(benchmark, measured, folders, name):
    next(runs.conversations()), recordings.answers("no")  # Skips, if the recordings are absent.
    with cores() as (core, _):
        measured[name] = figures = benchmark.pedantic(
            lambda: uvloop.run(measure(name, folders[name], core)), rounds=1
        )
    benchmark.extra_info.update(figures)
    deciding = next_up(figures)
    assert not (deciding and deciding["void"]), (
        "the callers or the doubles ran late, so the limit may be theirs"
    )


@pytest.fixture
def figures(measured):
    def of(name):
        return measured.get(name) or pytest.skip(f"{name} was not measured in this run")

    return of


def capacity(figures):
    """A system that held no level is credited with the lowest that it was given."""
    return (best(figures) or next_up(figures))["calls"]


@pytest.mark.parametrize("name", [SIP, *TUNED_PEERS])
def test_uneven_vendors(figures, tmp_path, name):
    own = figures(name)
    with cores() as (core, _):
        own["uneven"] = uneven = uvloop.run(measure_uneven(name, tmp_path, core))
    assert name != SIP or not any(kind["unanswered"] for kind in uneven.values())


@pytest.mark.parametrize("name", OTHER_WAITS_MS)
def test_a_longer_wait_cuts_off_fewer(figures, tmp_path_factory, name):
    own = figures(name)
    with cores() as (core, _):
        others = [
            uvloop.run(measure_wait(name, tmp_path_factory.mktemp("wait"), core, ms))
            for ms in OTHER_WAITS_MS[name]
        ]
    own["curve"] = sorted([own["model"], *others], key=lambda point: (point["p50"], -cut_off(point)))
    assert cut_off(others[-1]) <= cut_off(others[0])


def cut_off(gaps):
    return gaps["cut_off"] / gaps["turns"]


def cpu_ms(figures):
    return (best(figures) or next_up(figures))["cpu_ms_per_call_s"]


def test_calls_per_core(figures):
    assert best(figures(SIP))
    assert capacity(figures(SIP)) >= 180


@pytest.mark.parametrize(("ours", "times", "peer"), [(SIP, 10, STOCK), (SIP, 3, TUNED), (STREAMS, 8, STOCK)])
def test_calls_per_core_against_a_peer(figures, ours, times, peer):
    assert best(figures(ours))
    assert capacity(figures(ours)) >= times * capacity(figures(peer))


def test_cpu_against_the_best_tuned_peer(figures):
    assert 7 * cpu_ms(figures(SIP)) <= min(cpu_ms(figures(peer)) for peer in TUNED_PEERS)


@pytest.mark.parametrize("ours", [SIP, STREAMS])
def test_a_worker_that_is_offered_too_much_keeps_its_calls_well(figures, ours):
    levels = figures(ours)["levels"]
    assert levels[-1]["calls"] < 0.9 * levels[-1]["lines"], "offer this machine more lines"
    assert all(level["holds"] for level in levels)


@pytest.mark.parametrize("ours", [SIP, STREAMS])
def test_memory_per_call(figures, ours):
    assert figures(ours)["levels"][-1]["mb_per_call"] <= 3


def test_scripted_gap(figures):
    assert figures(SIP)["scripted"]["p50"] <= 200


@pytest.mark.parametrize("peer", TUNED_PEERS)
def test_scripted_gap_against_a_peer(figures, peer):
    assert figures(SIP)["scripted"]["p50"] < figures(peer)["scripted"]["p50"]


@pytest.mark.parametrize(("point", "most_ms"), [("p50", 700), ("p95", 1100)])
def test_model_written_gap(figures, point, most_ms):
    assert figures(SIP)["model"][point] <= most_ms


def test_cut_offs(figures):
    assert cut_off(figures(SIP)["model"]) <= min(cut_off(figures(peer)["model"]) for peer in TUNED_PEERS)


def test_model_requests(figures):
    assert figures(SIP)["requests_a_turn"] <= 1.6


@pytest.mark.parametrize(("what", "most_ms"), [("dip", 150), ("stop", 350)])
def test_giving_way_to_a_no(figures, what, most_ms):
    assert figures(SIP)[what]["scripted"]["p50"] <= most_ms


def test_exporting_the_calls_that_were_held(benchmark, figures, folders):
    figures(SIP)
    options = {"cwd": folders[SIP], "env": environment(), "check": True}
    benchmark.pedantic(lambda: subprocess.run([HAANJI, "export"], **options), rounds=1)
    sizes = [path.stat().st_size for path in (folders[SIP] / "export" / "audio").iterdir()]
    benchmark.extra_info.update(
        calls=len(sizes), mb=sum(sizes) >> 20, seconds=round(benchmark.stats["min"], 1)
    )
    assert len(sizes) >= capacity(figures(SIP))
