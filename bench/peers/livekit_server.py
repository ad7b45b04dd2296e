"""What both LiveKit peers share. LiveKit Agents runs without its cloud, as one `AgentSession` for each call.

A Twilio socket is its audio input and output, so it is spared the room, Opus and a process for each call.
"""

import asyncio
import gc
import json
import sys
import time
from base64 import b64decode, b64encode

import aiohttp
import numpy as np
import uvloop
from aiohttp import web
from livekit import rtc
from livekit.agents.voice import io
from livekit.plugins import cartesia, deepgram, openai

from haanji.media.g711 import PCMU
from haanji.media.samples import RATE

PORT, SPEECH_URL, MODEL_URL, KEY = sys.argv[1:]


class Microphone(io.AudioInput):
    def __init__(self):
        super().__init__(label="twilio")
        self.frames = asyncio.Queue()

    async def __anext__(self):
        return await self.frames.get()


class Loudspeaker(io.AudioOutput):
    """Sends audio as it comes, for Twilio to buffer, so that no pacer of ours is counted against LiveKit."""

    def __init__(self, socket, stream_sid):
        capabilities = io.AudioOutputCapabilities(pause=False)
        super().__init__(label="twilio", capabilities=capabilities, sample_rate=RATE)
        self._socket, self._stream_sid = socket, stream_sid
        self._began = self._until = None
        self._ending = self._clearing = None

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        now = time.monotonic()
        if self._began is None:
            self._began = self._until = now
            self.on_playback_started(created_at=time.time())
        self._until = max(self._until, now) + frame.duration
        audio = PCMU.encode(np.frombuffer(frame.data, np.int16))
        await self._send("media", media={"payload": b64encode(audio).decode()})

    def flush(self):
        super().flush()
        if self._began is not None and self._ending is None:
            wait_s = self._until - time.monotonic()
            self._ending = asyncio.get_running_loop().call_later(wait_s, self._finished, False)

    def clear_buffer(self):
        self.flush()
        if self._ending:
            self._ending.cancel()
            self._clearing = asyncio.create_task(self._send("clear"))
            self._finished(True)

    def _finished(self, interrupted):
        played_s = min(time.monotonic(), self._until) - self._began
        self._began = self._ending = None
        self.on_playback_finished(playback_position=played_s, interrupted=interrupted)

    async def _send(self, event, **parts):
        if not self._socket.closed:
            await self._socket.send_json({"event": event, "streamSid": self._stream_sid, **parts})


def serve(make_session, **voice_options):
    """`make_session(order, stt=, llm=, tts=)` gives one call's session and its agent."""

    async def call(request):
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        await socket.receive_json()
        start = (await socket.receive_json())["start"]
        vendor = {"api_key": KEY, "sample_rate": RATE, "http_session": request.app["http"]}
        voice = cartesia.TTS(base_url=SPEECH_URL, **vendor, **voice_options)
        session, agent = make_session(
            json.loads(start["customParameters"]["order"]),
            stt=deepgram.STT(base_url=f"{SPEECH_URL}/v1/listen", **vendor),
            llm=request.app["model"],
            tts=voice,
        )
        session.input.audio = microphone = Microphone()
        session.output.audio = Loudspeaker(socket, start["streamSid"])
        await session.start(agent, record=False)
        session.generate_reply()
        async for message in socket:
            if (event := json.loads(message.data))["event"] == "media":
                samples = PCMU.decode(b64decode(event["media"]["payload"]))
                microphone.frames.put_nowait(rtc.AudioFrame(samples.tobytes(), RATE, 1, len(samples)))
        await session.aclose()
        await voice.aclose()
        return socket

    async def health(request):
        return web.Response()

    async def main():
        app = web.Application()
        app["http"] = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        app["model"] = openai.LLM(model="double", base_url=MODEL_URL, api_key=KEY)
        app.add_routes([web.get("/health", health), web.get("/ws", call)])
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", int(PORT)).start()
        gc.freeze()
        await asyncio.Future()

    uvloop.run(main())
