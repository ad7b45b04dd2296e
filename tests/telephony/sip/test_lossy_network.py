import asyncio
import random
import weakref
from collections import Counter
from dataclasses import replace

import psutil
import pytest

from haanji.telephony.events import Answered, EndReason
from haanji.telephony.sip.endpoint import SipEndpoint
from haanji.telephony.sip.leg import LINGER_S
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from tests.support import no_collector
from tests.telephony.sip.carrier import DIAL, assert_nothing_left
from tests.telephony.sip.network import network, virtual


async def endpoint(port, other, incoming):
    account = {"username": "u", "password": "p", "inbound_username": "u", "inbound_password": "p"}
    trunk = TrunkSettings(uri=f"127.0.0.1:{other}", inbound_profile="any", options_interval_s=0, **account)
    made = SipEndpoint(
        SipSettings(port=port, media_timeout_s=600, session_expires_s=90), {"t": trunk}, incoming
    )
    await made.start()
    return made


@pytest.mark.parametrize(("calls", "seed"), [(100, 1), pytest.param(1000, 2, marks=pytest.mark.slow)])
@virtual
async def test_every_call_ends_on_both_sides_and_leaves_nothing(calls, seed):
    net, rng = network(), random.Random(seed)
    net.rng, net.loss, net.duplicates, net.jitter_s = random.Random(seed), 0.1, 0.1, 0.3
    placed, taken, answered, users = {}, [], Counter(), []

    def watch(line):
        line.listen(lambda event: answered.update([line.info.direction] * isinstance(event, Answered)))

    async def take(line):
        line.ring(early_media=rng.random() < 0.3)
        await asyncio.sleep(rng.choice([0, 1, 4, 9.8]))  # The last crosses the caller's CANCEL.
        await line.answer() if rng.random() < 0.85 else line.reject(486)

    async def leave(line):
        await asyncio.sleep(rng.choice([0.1, 3, 20, 20, 20, 100, 100]))
        await line.hangup()

    def incoming(line, profile):
        watch(line)
        taken.append(line)
        users.append(asyncio.create_task(take(line)))
        if int(line.info.local) % 3:  # Otherwise this side never hangs up, and must be told.
            users.append(asyncio.create_task(leave(line)))
        return True

    ends = await endpoint(5060, 5070, incoming), await endpoint(5070, 5060, incoming)
    tasks, descriptors = asyncio.all_tasks(), psutil.Process().num_fds()
    for index in range(calls):
        phone = f"+91{index:010}"
        placed[phone] = line = (
            await rng.choice(ends).routes["t"].dial(replace(DIAL, phone=phone, ring_timeout_s=10))
        )
        watch(line)
        users.append(asyncio.create_task(leave(line)))
        await asyncio.sleep(0.5)
    await asyncio.sleep(200 + LINGER_S)

    assert all(user.done() and not user.exception() for user in users)
    assert all(line.ended.done() for line in [*placed.values(), *taken])
    rung = Counter(line.info.local for line in taken)
    assert max(rung.values()) == 1 and all(placed[phone].ended.result().rung for phone in rung)
    reasons = Counter(line.ended.result().reason for line in [*placed.values(), *taken])
    print(f"{net.lost} of {net.sent} packets lost; answered {dict(answered)}; ends {dict(reasons)}")
    assert answered["outbound"] > calls / 3 and 0.08 < net.lost / net.sent < 0.12
    assert reasons[EndReason.FAILED] <= calls / 100 and not reasons[EndReason.MEDIA_TIMEOUT]
    for end in ends:
        assert_nothing_left(end)
        assert end.agent.deadline is None
    assert (asyncio.all_tasks(), psutil.Process().num_fds()) == (tasks, descriptors)
    for end in ends:
        await end.close()


@virtual
async def test_a_finished_call_is_freed_without_the_cycle_collector():
    network()
    taken = []
    ends = [
        await endpoint(*ports, lambda line, _: not taken.append(line))
        for ports in [(5060, 5070), (5070, 5060)]
    ]
    with no_collector():
        line = await ends[0].routes["t"].dial(DIAL)
        await asyncio.sleep(1)
        await taken[0].answer()
        await asyncio.sleep(1)
        await line.hangup()
        calls = [weakref.ref(line.call), weakref.ref(taken.pop().call)]
        del line
        await asyncio.sleep(200)
        assert not any(call() for call in calls)
    for end in ends:
        await end.close()
