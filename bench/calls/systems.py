"""The systems under test. Each is started as its users start it, and gives a way to hold one call."""

import asyncio
import itertools
import json
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import aiohttp

from bench.calls import script
from bench.calls.caller import Caller
from bench.calls.metronome import Metronome
from bench.calls.processes import Server, server
from bench.calls.wires import RtpEnd, StreamEnd
from haanji.simulator.phone import Phone
from tests.doubles.carrier import PUBLIC_URL
from tests.doubles.speech_wire import KEY
from tests.doubles.twilio import TwilioDouble
from tests.support import ROOT, free_port, missing_peer

HAANJI = Path(sys.executable).with_name("haanji")
LIVEKIT_PYTHON = ROOT / ".venv" / "peer-livekit" / "bin" / "python"
TOKEN = "bench-owner-token-0123456789"
_NO_LIMITS = {"max_calls": 2000, "calls_per_second": 100}


@dataclass(frozen=True)
class System:
    server: Server
    metronome: Metronome
    call: Callable
    """`async with call(order, observed) as caller` holds an answered call.

    With `scripted=False`, the model answers whatever the peers' script has no line for, as it does for them.
    """


@asynccontextmanager
async def _ticking(metronome, end):
    metronome.add(end.tick)
    try:
        yield
    finally:
        metronome.remove(end.tick)


@asynccontextmanager
async def _streaming(metronome, observed, url, headers, opening):
    end = StreamEnd(caller := Caller(observed))
    try:
        await end.open(url, headers, opening)
        async with _ticking(metronome, end):
            yield caller
    finally:
        end.close()


@asynccontextmanager
async def _answer_sip(line, metronome, observed):
    end = RtpEnd(caller := Caller(observed), line.wire)
    line.ended.add_done_callback(lambda _: setattr(caller, "over", True))
    await line.answer()
    async with _ticking(metronome, end):
        yield caller


@asynccontextmanager
async def _answer_twilio(call, metronome, observed):
    """The double does the API and the callbacks. Its own stream costs too much to run by the hundred."""
    asked = asyncio.get_running_loop().create_future()

    async def stream(url, headers, opening, closing=None):
        asked.set_result((call.carrier.reach(url), headers, opening))
        await asyncio.Future()

    call.stream = stream
    await call.answer()
    async with _streaming(metronome, observed, *await asked) as caller:
        yield caller


def _write_prompt_agent(folder, wait_ms):
    profile = {"persona": "Priya", "languages": ["en-IN"], "greeting": script.greeting(script.order(0))}
    profile |= {
        "prompt": "You answer a shop's customers.",
        "turns": {"max_wait_ms": wait_ms} if wait_ms else {},
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "profile.yaml").write_text(json.dumps(profile))


def _variables(table, prefix="HAANJI_"):
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _variables(value, f"{prefix}{name.upper()}__")
        else:
            yield prefix + name.upper(), str(value)


@asynccontextmanager
async def haanji(route, folder, on_cores, vendors=None, ring_s=1.0, wait_ms=None):
    """`haanji serve` with its defaults, so with recording and Postgres. The API dispatches every call."""
    port, numbers = free_port(), itertools.count(9_800_000_000)
    settings = {
        "token": TOKEN,
        "http": {"port": port, "public_url": PUBLIC_URL},
        "sip": {"port": 0},
        "dialer": {"mode": "live", "quiet_hours": "none"},
        "worker": {"max_calls": 2000, "drain_s": 0},
    }
    keys = {}
    _write_prompt_agent(folder / "profiles" / "prompted", wait_ms)
    if vendors:
        speech = {"url": vendors.speech_url}
        settings["speech"] = {
            "recognition": "deepgram",
            "voice": "cartesia",
            "deepgram": speech,
            "cartesia": speech,
        }
        settings["model"] = {"compatible": {"url": vendors.model_url, "name": "double"}}
        keys = {"DEEPGRAM_API_KEY": KEY, "CARTESIA_API_KEY": KEY}
    async with AsyncExitStack() as stack:
        if route == "sip":
            carrier, answer = await stack.enter_async_context(Phone()), _answer_sip
            settings["trunks"] = {"main": carrier.trunk | _NO_LIMITS | {"codecs": "PCMU"}}
        else:
            carrier, answer = await stack.enter_async_context(TwilioDouble()), _answer_twilio
            settings["twilio"], carrier.engine_url = (
                carrier.settings(**_NO_LIMITS),
                f"http://127.0.0.1:{port}",
            )
        serve = server([HAANJI, "serve"], port, folder, on_cores, **dict(_variables(settings)), **keys)
        running = await stack.enter_async_context(serve)
        http = aiohttp.ClientSession(running.url, headers={"Authorization": f"Bearer {TOKEN}"})
        await stack.enter_async_context(http)
        metronome = stack.enter_context(Metronome())

        @asynccontextmanager
        async def call(order, observed, scripted=True):
            request = {
                "profile": "cod-confirm" if scripted else "prompted",
                "phone": f"+91{next(numbers)}",
                "lang": "en-IN",
                "payload": order if scripted else {},
            }
            async with http.post("/calls/dispatch", json=request) as response:
                assert response.status == 202, await response.text()
            line = await carrier.rung()
            try:
                await asyncio.sleep(ring_s)
                async with answer(line, metronome, observed) as caller:
                    yield caller
            finally:
                await line.hangup()

        yield System(running, metronome, call)


@asynccontextmanager
async def peer(python, arguments, folder, on_cores, vendors, wait_ms=300):
    if not Path(python).exists():
        missing_peer(f"the peer's environment, {python},")
    port, numbers = free_port(), itertools.count()
    command = [python, "-m", *arguments, port, vendors.speech_url, vendors.model_url, KEY]

    def call(order, observed, scripted=True):
        sid = f"MZ{next(numbers):032}"
        start = {
            "streamSid": sid,
            "callSid": f"CA{sid[2:]}",
            "customParameters": {"order": json.dumps(order)},
        }
        opening = [
            {"event": "connected", "protocol": "Call"},
            {"event": "start", "streamSid": sid, "start": start},
        ]
        return _streaming(metronome, observed, f"ws://127.0.0.1:{port}/ws", {}, opening)

    async with server(command, port, folder, on_cores, PEER_WAIT_MS=str(wait_ms)) as running:
        with Metronome() as metronome:
            yield System(running, metronome, call)


SIP, STREAMS = "Haanji, SIP", "Haanji, Media Streams"
STOCK, TUNED = "Stock Pipecat", "Tuned Pipecat"
LIVEKIT, LIVEKIT_TUNED = "Stock LiveKit", "Tuned LiveKit"
SYSTEMS = {
    SIP: partial(haanji, "sip"),
    STREAMS: partial(haanji, "twilio"),
    TUNED: partial(peer, sys.executable, ["bench.peers.pipecat_tuned"]),
    LIVEKIT_TUNED: partial(peer, LIVEKIT_PYTHON, ["bench.peers.livekit_tuned"]),
    STOCK: partial(peer, sys.executable, ["bench.peers.pipecat_stock"]),
    LIVEKIT: partial(peer, LIVEKIT_PYTHON, ["bench.peers.livekit_stock"]),
}
