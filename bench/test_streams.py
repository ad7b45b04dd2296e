"""Media Streams beside SIP: the reply gap at the caller's ear, and the cost of a packet."""

import asyncio
import json
from base64 import b64encode
from statistics import median
from types import SimpleNamespace

import numpy as np
import orjson
import uvicorn
import uvloop
from uvicorn.server import ServerState
from websockets.frames import Frame, Opcode

from haanji.connections import DirectProtocol
from haanji.engine import Engine
from haanji.media.samples import FRAME_SAMPLES
from haanji.pipeline.hooks import CallRequest
from haanji.pipeline.speech.settings import CUSTOMER_VOICE
from haanji.settings import make_settings
from haanji.simulator.customer import Customer
from haanji.simulator.phone import Phone
from haanji.telephony.streams.dialects import TWILIO
from haanji.telephony.streams.line import StreamLine
from haanji.telephony.streams.wire import StreamWire
from tests.doubles.carrier import PUBLIC_URL
from tests.doubles.twilio import TwilioDouble

CALLS = 4
ORDER = {"customer_name": "Asha", "order_name": "#7", "product": "Kurta", "amount": 900, "address": "Pune"}


async def reply_gaps(folder, database_url):
    """One engine serves both routes, with calls staggered so that no two callers answer at once."""
    numbers = {
        route: [f"{prefix}0000000{n}" for n in range(CALLS)]
        for route, prefix in (("sip", "+9198"), ("twilio", "+9197"))
    }
    async with TwilioDouble() as twilio, Phone() as phone:
        limits = {"max_calls": CALLS, "calls_per_second": 10}
        tables = {
            "database_url": database_url,
            "data_dir": folder,
            "http": {"port": 0, "public_url": PUBLIC_URL},
            "sip": {"port": 0},
            "dialer": {"test_numbers": [*numbers["sip"], *numbers["twilio"]]},
            "trunks": {"sip": phone.trunk | limits},
            "twilio": twilio.settings(prefixes=["+9197"], **limits),
        }
        async with Engine(make_settings(tables, folder)) as engine:
            twilio.engine_url = engine.url
            yes = await engine.speech.synthesize("Yes please.", voice=CUSTOMER_VOICE)
            calls = {route: [] for route in numbers}
            for n in range(CALLS):
                for route, far_end in (("sip", phone), ("twilio", twilio)):
                    await engine.plane.dispatcher.dispatch(
                        "cod-confirm", CallRequest(numbers[route][n], ORDER, lang="en-IN")
                    )
                    line = await far_end.rung()
                    await asyncio.sleep(
                        0.7 if n else 3
                    )  # The first calls ring until their lines are rendered.
                    calls[route].append(asyncio.create_task(Customer(line, engine.clock, [yes, yes]).run()))
            return {
                route: [one.gap_ms for call in await asyncio.gather(*tasks) for one in call]
                for route, tasks in calls.items()
            }


def test_the_scripted_reply_gap_is_within_40_ms_of_sips(benchmark, tmp_path, database_url):
    gaps = benchmark.pedantic(lambda: uvloop.run(reply_gaps(tmp_path, database_url)), rounds=1)
    assert [len(turns) - turns.count(None) for turns in gaps.values()] == [2 * CALLS] * 2
    benchmark.extra_info.update(
        {f"{route}_gap_p50_ms": round(median(turns)) for route, turns in gaps.items()}
    )
    assert abs(median(gaps["twilio"]) - median(gaps["sip"])) <= 40


def test_a_second_of_packets_both_ways(benchmark):
    """From the socket's bytes to samples and back, with marks. System calls are left out."""
    loop, written = asyncio.new_event_loop(), []
    socket = DirectProtocol(uvicorn.Config(lambda *_: None, log_config=None), ServerState(), {}, loop)
    socket.transport = SimpleNamespace(write=written.append, is_closing=lambda: False)
    line = SimpleNamespace(wire=StreamWire(TWILIO))
    line.wire.attach(socket.write, "MZ" + "0" * 32)
    socket.on_text = lambda text: StreamLine.receive(line, orjson.loads(text))
    frame = np.random.default_rng(0).integers(-8000, 8000, FRAME_SAMPLES, np.int16)
    media = {
        "track": "inbound",
        "chunk": "1",
        "timestamp": "20",
        "payload": b64encode(TWILIO.encode(frame)).decode(),
    }
    message = json.dumps(
        {"event": "media", "sequenceNumber": "2", "media": media, "streamSid": "MZ" + "0" * 32}
    )
    packet = Frame(Opcode.TEXT, message.encode()).serialize(mask=True)

    def second():
        written.clear()
        for _ in range(50):
            socket.data_received(packet)
            line.wire.send(line.wire.receive(0), 0)

    benchmark(second)
    loop.close()
    assert len(written) == 50
    benchmark.extra_info["cpu_ms_per_call_second"] = cost_ms = round(benchmark.stats.stats.median * 1000, 2)
    assert cost_ms < 1.5
