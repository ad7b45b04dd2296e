"""One stock Pipecat bot on `SipPhone` and on Pipecat's own Twilio WebSocket transport: CPU for each call.

The bot is a transport, voice detection and a recorded reply to each turn, so it holds no other cost. It runs
in a process of its own, as `python -m bench.test_pipecat KIND PORT`.
"""

import asyncio
import json
import sys
from base64 import b64encode
from contextlib import AsyncExitStack

import aiohttp
import numpy as np
import psutil
import uvicorn
import uvloop
from fastapi import FastAPI, WebSocket
from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames.frames import VADUserStoppedSpeakingFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.audio.vad_processor import VADProcessor
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport

from haanji.media.g711 import PCMU
from haanji.media.samples import FRAME_S, FRAME_SAMPLES, RATE
from haanji.pipecat import SipPhone
from haanji.telephony.sip.endpoint import SipEndpoint
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from tests.pipeline.bots.examples import spoken
from tests.pipeline.bots.rig import phrase, run
from tests.support import ROOT, until
from tests.telephony.sip.live import free_ports

CALLS = 16
TURN_S = 4
REPLY_MS = 1600
KINDS = ("twilio", "sip_with_stock_vad", "sip")


class Reply(FrameProcessor):
    def __init__(self):
        super().__init__(enable_direct_mode=True)

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        await self.push_frame(frame, direction)
        if isinstance(frame, VADUserStoppedSpeakingFrame) and direction is FrameDirection.DOWNSTREAM:
            for part in phrase(REPLY_MS, rate=RATE):
                await self.push_frame(part)


async def run_bot(transport, own_vad):
    hearing = (
        [transport.input(vad=True)]
        if own_vad
        else [transport.input(), VADProcessor(vad_analyzer=SileroVADAnalyzer())]
    )
    params = PipelineParams(audio_in_sample_rate=RATE, audio_out_sample_rate=RATE)
    pipeline = Pipeline([*hearing, Reply(), transport.output()])
    await run(
        PipelineWorker(
            pipeline, params=params, enable_rtvi=False, enable_turn_tracking=False, idle_timeout_secs=None
        )
    )


async def serve_sip(port, own_vad):
    async with (
        SipPhone(port=port, trunk="127.0.0.1:9", options_interval_s=0) as phone,
        asyncio.TaskGroup() as calls,
    ):
        async for transport in phone.incoming():
            calls.create_task(run_bot(transport, own_vad))


def serve_twilio(port):
    app = FastAPI()

    @app.websocket("/ws")
    async def call(websocket: WebSocket):
        await websocket.accept()
        _, details = await parse_telephony_websocket(websocket)
        stay_local = TwilioFrameSerializer.InputParams(auto_hang_up=False)
        serializer = TwilioFrameSerializer(details["stream_id"], params=stay_local)
        params = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=serializer)
        await run_bot(FastAPIWebsocketTransport(websocket, params), own_vad=False)

    uvicorn.run(app, port=port, log_level="error")


async def twilio_caller(port, stack):
    """Returns a function that sends a frame, and one that counts the reply's frames so far."""
    socket = await (await stack.enter_async_context(aiohttp.ClientSession())).ws_connect(
        f"ws://127.0.0.1:{port}/ws"
    )
    await socket.send_json({"event": "connected", "protocol": "Call", "version": "1.0.0"})
    await socket.send_json({"event": "start", "start": {"streamSid": "MZ1", "callSid": "CA1"}})
    heard = []

    async def listen():
        async for message in socket:
            heard.append(len(json.loads(message.data).get("media", {}).get("payload", "")) * 3 // 4)

    async def send(frame):
        await socket.send_json(
            {"event": "media", "media": {"payload": b64encode(PCMU.encode(frame)).decode()}}
        )

    stack.callback(asyncio.create_task(listen()).cancel)
    return send, lambda: sum(heard) // FRAME_SAMPLES


async def sip_caller(port, stack):
    trunks = {"bot": TrunkSettings(uri=f"127.0.0.1:{port}", options_interval_s=0)}
    endpoint = SipEndpoint(SipSettings(port=0), trunks, None)
    await endpoint.start()
    stack.push_async_callback(endpoint.close)
    line, heard = endpoint.call_target("100", endpoint.agent.trunks["bot"], 30), []
    await until(lambda: line.was_answered)

    async def send(frame):
        now = asyncio.get_running_loop().time()
        line.wire.send(frame, now)
        heard.append((back := line.wire.receive(now)) is not None and back.max() > 1000)

    return send, lambda: sum(heard)


async def cpu_ms_per_call_second(kind, turn):
    """After one turn to warm up, over two turns in which every call must get both replies."""
    port, loop = free_ports(), asyncio.get_running_loop()
    server = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "bench.test_pipecat", kind, str(port), cwd=ROOT
    )
    async with AsyncExitStack() as stack:
        stack.push_async_callback(server.wait)
        stack.callback(server.kill)
        process = psutil.Process(server.pid)
        await until(lambda: any(one.laddr.port == port for one in process.net_connections()), 60)
        callers = [
            await (twilio_caller if kind == "twilio" else sip_caller)(port, stack) for _ in range(CALLS)
        ]
        marks, due = [], loop.time()
        for turns in (1, 2):
            for index in range(turns * len(turn)):
                for offset, (send, _) in enumerate(callers):
                    await send(turn[(index - offset * len(turn) // CALLS) % len(turn)])
                await asyncio.sleep((due := due + FRAME_S) - loop.time())
            marks.append((sum(process.cpu_times()[:2]), np.array([heard() for _, heard in callers])))
    (cpu_before, heard_before), (cpu_after, heard_after) = marks
    assert min(heard_after - heard_before) * FRAME_S * 1000 >= REPLY_MS, f"{kind} did not reply"
    return round((cpu_after - cpu_before) * 1000 / (CALLS * 2 * TURN_S), 2)


def test_sip_phone_takes_at_most_half_the_cpu_of_pipecats_twilio_transport(benchmark):
    async def measure():
        speech = await spoken("I would like a table for four.")
        noise = np.random.default_rng(0).normal(0, 30, TURN_S * RATE)
        turn = (noise + np.pad(speech, (0, len(noise) - len(speech)))).astype(np.int16)
        return {kind: await cpu_ms_per_call_second(kind, turn.reshape(-1, FRAME_SAMPLES)) for kind in KINDS}

    cost = benchmark.pedantic(lambda: uvloop.run(measure()), rounds=1)
    benchmark.extra_info |= {f"{kind}_cpu_ms_per_call_second": ms for kind, ms in cost.items()}
    assert cost["sip"] <= cost["twilio"] / 2, cost


if __name__ == "__main__":
    logger.remove()
    kind, port = sys.argv[1], int(sys.argv[2])
    serve_twilio(port) if kind == "twilio" else uvloop.run(serve_sip(port, own_vad=kind == "sip"))
