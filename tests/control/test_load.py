import random
from types import SimpleNamespace

import pytest

from haanji.control.load import Load


class Worker(Load):
    """One that has carried this load for ten minutes."""

    def __init__(self, calls, loop=0.0, cores=0.0, model=0.0, unprepared=0, late_ms=0):
        self.calls = calls
        clock = SimpleNamespace(lateness_ms=lambda percentile, window_s: late_ms)
        limits = {"max_calls": 250, "max_load": 0.8, "min_free_mb": 0}
        super().__init__(clock, lambda: self.calls, [float], lambda: unprepared, **limits)
        for _ in range(600):
            self.note([loop, cores, model], 1)

    def takes_up_to(self):
        while self.may_dial():
            self.calls += 1
        return self.calls


@pytest.mark.parametrize(
    "strain", [{"loop": 0.85}, {"cores": 0.85}, {"model": 0.7}, {"unprepared": 6}, {"late_ms": 12}]
)
def test_any_one_bottleneck_stops_new_calls_unless_there_are_only_a_few(strain):
    assert Worker(50, loop=0.7, cores=0.75, model=0.5, unprepared=2, late_ms=3).may_dial()
    assert not Worker(50, **strain).may_dial()
    assert Worker(3, **strain).may_dial()


@pytest.mark.parametrize("strain", [{"unprepared": 6}, {"late_ms": 12}])
def test_a_caller_is_not_refused_for_a_passing_strain_on_an_idle_worker(strain):
    worker = Worker(12, loop=0.1, **strain)
    assert (worker.refusal(), worker.may_dial()) == (None, False)


def test_a_refusal_names_its_cause():
    assert Worker(50, loop=0.85).refusal() == "max_load"
    assert Worker(50, loop=0.6, late_ms=12).refusal() == "late_tick"
    assert Worker(250).refusal() == "max_calls"


def test_a_burst_is_stopped_before_its_cost_shows():
    assert Worker(50, loop=0.65).takes_up_to() == pytest.approx(62, abs=1)
    assert Worker(0).takes_up_to() == 134


def test_room_comes_back_when_the_load_passes():
    worker = Worker(50, model=0.2)
    for model, room in [(1, False), (0.2, True)]:
        for _ in range(8):
            worker.note([0.2, 0.1, model], 1)
        assert worker.may_dial() == room


def test_the_limit_on_calls_holds_on_an_idle_worker():
    assert Worker(249).may_dial()
    assert not Worker(250).may_dial()


@pytest.mark.parametrize("cost", [0.004, 0.007, 0.012])
def test_under_an_endless_queue_the_number_of_calls_settles_at_the_limit(cost):
    """Calls last about 33 s, and a third of their cost falls in the four seconds of one turn."""
    chance, worker, calls, counts, dial_at = random.Random(1), Worker(0), [], [], 0
    for step in range(4 * 600):
        now = step / 4
        calls = [(turn, end) for turn, end in calls if end > now]
        worker.calls = len(calls)
        while dial_at <= now and worker.may_dial():
            worker.calls += 1
            dial_at = max(dial_at, now - 1 / 4) + worker.dial_pause_s(33)
            calls.append((now + chance.uniform(16, 22), now + chance.uniform(28, 38)))
        share = cost * (2 / 3 * len(calls) + 11 / 4 * sum(turn <= now < turn + 4 for turn, _ in calls))
        worker.note([min(share, 1) / 4, 0, 0], 1 / 4)
        counts.append(len(calls))
    settled, limit = counts[4 * 300 :], 0.8 / cost
    assert 0.85 * limit < min(settled) <= max(settled) < 1.1 * limit
