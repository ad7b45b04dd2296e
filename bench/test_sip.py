"""How long setting up a SIP call holds the event loop, on each side, over real loopback sockets."""

import asyncio
import time

import numpy as np
import uvloop

from haanji.telephony.events import Answered
from haanji.telephony.route import Dial
from haanji.telephony.sip.driver import Driver
from haanji.telephony.sip.endpoint import SipEndpoint
from haanji.telephony.sip.settings import SipSettings, TrunkSettings

CALLS = 400


async def endpoint(port, incoming):
    trunk = TrunkSettings(uri=f"127.0.0.1:{port}", inbound_profile="bench", options_interval_s=0)
    made = SipEndpoint(SipSettings(port=0), {"main": trunk}, incoming)
    await made.start()
    return made


async def place_calls(steps_ms):
    offered, answered = asyncio.Queue(), asyncio.Queue()
    callee = await endpoint(9, lambda line, _: offered.put_nowait(line) or True)
    caller = await endpoint(callee.port, None)
    for index in range(CALLS):  # They all stay up, so the last is placed on a busy worker.
        started = time.thread_time()
        line = await caller.routes["main"].dial(Dial(str(index), "+919800000001", "bench", "en-IN"))
        steps_ms["dial"].append((time.thread_time() - started) * 1000)
        line.listen(lambda event: isinstance(event, Answered) and answered.put_nowait(event))
        taken = await offered.get()
        started = time.thread_time()
        await taken.answer()
        steps_ms["answer"].append((time.thread_time() - started) * 1000)
        await answered.get()
    measured = {name: list(times) for name, times in steps_ms.items()}
    await caller.close()
    await callee.close()
    return measured


def test_call_setup(benchmark, monkeypatch):
    steps_ms, received = {"dial": [], "answer": [], "invite_in": [], "other_in": []}, Driver.received

    def timed(driver, data, source):
        started = time.thread_time()
        received(driver, data, source)
        steps_ms["invite_in" if data.startswith(b"INVITE") else "other_in"].append(
            (time.thread_time() - started) * 1000
        )

    monkeypatch.setattr(Driver, "received", timed)
    measured = benchmark.pedantic(lambda: uvloop.run(place_calls(steps_ms)), rounds=1)
    for name, times in measured.items():
        p50, p99 = np.percentile(times, [50, 99])
        benchmark.extra_info |= {f"{name}_p50_ms": round(p50, 3), f"{name}_p99_ms": round(p99, 3)}
    assert all(np.median(times) < 0.5 for times in measured.values()), benchmark.extra_info
