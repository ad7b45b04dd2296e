import asyncio
import gc
import tracemalloc

import numpy as np
import pytest

from haanji.media.clock import MediaClock
from haanji.media.events import Wake
from haanji.media.memory import MemoryWire
from haanji.media.recorder import Recorder, _spooler
from tests.media.rig import Stepper, rms, sine, utterance
from tests.support import until


class VirtualLoop:
    def __init__(self):
        self.now = 100.0
        self.timer = None

    def time(self):
        return self.now

    def call_at(self, when, callback, *arguments):
        self.timer = when, callback, arguments
        return self

    def run_until(self, end, overshoot=0.003):
        while self.timer[0] <= end:
            when, callback, arguments = self.timer
            self.now = max(self.now, when + overshoot)
            callback(*arguments)


@pytest.fixture
def loop(monkeypatch):
    loop = VirtualLoop()
    monkeypatch.setattr(asyncio, "get_running_loop", lambda: loop)
    return loop


def test_late_timers_and_a_stall_cause_no_drift_or_gap(loop):
    clock, wire = MediaClock(), MemoryWire()
    channel = clock.open(wire, lambda event: None, listen=False)
    channel.playout.add(utterance(sine(400, 30_000)))
    clock.start()
    loop.run_until(125.001)
    loop.now += 0.08
    loop.run_until(130.001)
    assert channel.now_ms == 30_000
    assert np.abs(wire.heard() - sine(400, 30_000)).max() < 200
    assert clock.lateness_ms(50) == pytest.approx(3) and clock.lateness_ms(100) == pytest.approx(63)


def test_a_long_stall_is_not_sent_as_one_burst(loop):
    clock = MediaClock()
    channel = clock.open(MemoryWire(), lambda event: None)
    clock.start()
    loop.now += 60
    loop.run_until(loop.now + 0.101)
    assert channel.now_ms == 120


async def test_the_clock_runs_on_a_real_loop_until_closed():
    clock = MediaClock()
    channel = clock.open(MemoryWire(), lambda event: None)
    clock.start()
    await until(lambda: channel.now_ms >= 60)
    clock.close()
    assert channel.closed and clock.calls == 0


def test_a_reply_queued_on_waking_leaves_in_the_same_tick():
    stepper, events, phrase = Stepper(), [], utterance(sine(400, 100))

    def listener(event):
        events.append(event)
        if isinstance(event, Wake):
            channel.playout.add(phrase)

    channel = stepper.clock.open(MemoryWire(), listener)
    channel.wake_at_ms = 90
    stepper.run(400)
    assert [event for event in events if isinstance(event, Wake)] == [Wake(100)]
    assert phrase.start_ms == 100


def explode(*arguments):
    raise RuntimeError("broken")


@pytest.mark.parametrize("fault", ["receive", "send", "frame", "listener"])
def test_a_fault_ends_only_its_own_channel(fault):
    stepper, wire, errors = Stepper(), MemoryWire(), []
    if fault == "frame":
        wire.receive = lambda now: sine(400, 10)
    elif fault != "listener":
        setattr(wire, fault, explode)
    broken = stepper.clock.open(wire, explode, on_error=lambda error: explode(errors.append(error)))
    broken.wake_at_ms = 0
    healthy = stepper.call()
    stepper.run(200)
    assert (broken.closed, len(errors), stepper.clock.calls) == (True, 1, 1)
    assert len(healthy.wire.heard()) == 1600


def test_a_bridge_relays_both_ways_until_closed():
    stepper, one, other = Stepper(), MemoryWire(), MemoryWire()
    bridge = stepper.clock.bridge(one, other)
    one.feed(sine(400, 1000, 8000))
    other.feed(sine(400, 1000, 2000))
    stepper.run(200)
    bridge.close()
    stepper.run(200)
    assert (rms(one.heard()), rms(other.heard())) == pytest.approx((1414, 5657), rel=0.02)
    assert len(one.heard()) == 1600


class Hum(MemoryWire):
    def receive(self, now):
        return np.full(160, 8, np.int16)

    def send(self, frame, now):
        pass


async def test_neither_many_calls_nor_a_long_one_grow_memory(tmp_path):
    stepper, recorder = Stepper(), Recorder(tmp_path)
    stepper.call(Hum(), recorder=recorder)

    def traced_after(calls):
        for _ in range(calls):
            call = stepper.call(Hum())
            call.playout.add(utterance(sine(400, 500)))
            stepper.run(40)
            call.channel.close()
            _spooler.submit(int).result()  # Time is virtual here, and would outrun the recorder's thread.
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    traced_after(10)
    tracemalloc.start()
    try:
        warm = traced_after(100)
        grown = traced_after(1000) - warm
    finally:
        tracemalloc.stop()
        recorder.discard()
    assert grown < 150_000
