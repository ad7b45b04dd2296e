"""What the carriers' doubles share: an API, callbacks that misbehave, and the caller's end of a stream.

A call is an audio line, so the simulated customer can hold it.
"""

import asyncio
import gzip
import io
import json
from base64 import b64decode, b64encode
from collections import deque
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import fromstring

import aiohttp
import numpy as np
import soundfile
import websockets
from aiohttp import web

from haanji.media.g711 import PCMU
from haanji.media.samples import FRAME_SAMPLES, SILENCE
from haanji.telephony.events import Ended, EndReason
from haanji.telephony.line import AudioLine, LineInfo

PUBLIC_URL = "https://voice.example"
"""The engine's public address. The doubles stand in for the proxy too, so it is never looked up."""
CALLER_ID = "+12025550100"
CALLER = "+12025550123"


def oversized():
    """A reply that is small on the wire, and 11 MB once it is decompressed."""
    body = gzip.compress(b" " * 11_000_000 + b"{}", 1)
    return web.Response(body=body, content_type="application/json", headers={"Content-Encoding": "gzip"})


class Refusal(NamedTuple):
    """The carrier accepts the request, and then ends the call with this cause before any ring."""

    cause: str
    code: int | None = None
    status: str = "failed"


class Carrier:
    """Set `engine_url` once the engine is up.

    `callbacks` is `prompt`, `lost`, or `disorderly`: held to the end, then sent backwards and twice each.
    `faults` holds what to do with each next create: a response, a `Refusal`, or `hang` to place the call
    and never reply.
    """

    def __init__(self, port=0, callbacks="prompt"):
        self.engine_url = PUBLIC_URL
        self.callbacks = callbacks
        self.faults = deque()
        self.calls = {}
        self.creates = 0
        self._port = port
        self._ringing = asyncio.Queue()
        self._tasks = set()
        self._crashes = []

    async def __aenter__(self):
        @web.middleware
        async def logged_in(request, handler):
            return await handler(request) if self.admits(request) else self.unauthorized()

        app = web.Application(middlewares=[logged_in])
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.05, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True))
        return self

    async def __aexit__(self, *_):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.http.close()
        await self._runner.cleanup()
        if self._crashes:
            raise self._crashes[0]

    def unauthorized(self):
        return web.json_response({"code": 20003, "message": "Authenticate", "status": 401}, status=401)

    def spawn(self, work):
        def finished(task):
            self._tasks.discard(task)
            error = None if task.cancelled() else task.exception()
            if error and not isinstance(error, aiohttp.ClientConnectionError | OSError):
                self._crashes.append(error)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(finished)
        return task

    def reach(self, url):
        """Where a proxy would send a request for this public URL."""
        local = url.partition("#")[0].replace("wss://", "https://").replace(PUBLIC_URL, self.engine_url)
        local = local.replace("ws://", "http://")
        assert local.startswith("http://127.0.0.1:"), f"{url} is not the engine's"
        return local

    async def rung(self):
        return await self._ringing.get()

    async def create(self, make_call, respond):
        self.creates += 1
        fault = self.faults.popleft() if self.faults else None
        if isinstance(fault, web.Response):
            return fault
        call = make_call()
        if isinstance(fault, Refusal):
            self.spawn(call.refuse(fault))
            return respond(call)
        await call.ring()  # So the first callback comes before the response.
        if fault == "hang":
            await asyncio.Event().wait()
        return respond(call)


class CallerWire:
    """Plays the engine's audio a frame a tick, `delay_frames` late, and returns marks as it passes them."""

    unheard_ms = 0

    def __init__(self, call):
        self.delay_frames = 0
        self.loses_marks = False
        self.clears = 0
        self.frames_heard = 0
        self._call = call
        self._queue = deque()
        self._tick = 0

    @property
    def frames_waiting(self):
        return sum(not isinstance(item, str) for _, item in self._queue)

    def add(self, item):
        self._queue.append((self._tick + self.delay_frames, item))

    def add_audio(self, samples):
        for start in range(0, len(samples), FRAME_SAMPLES):
            self.add(samples[start : start + FRAME_SAMPLES])

    def drop(self):
        """Empty the buffer, and give the marks that were in it."""
        self.clears += 1
        dropped, self._queue = self._queue, deque()
        return [item for _, item in dropped if isinstance(item, str)]

    def receive(self, now):
        self._tick += 1
        frame = None
        while self._queue and self._queue[0][0] < self._tick:
            if isinstance(self._queue[0][1], str):
                name = self._queue.popleft()[1]
                if not self.loses_marks:
                    self._call.send_mark(name)
            elif frame is None:
                frame = self._queue.popleft()[1]
                self.frames_heard += 1
            else:
                break
        return frame

    def send(self, frame, now):
        if self._call.streaming:
            self._call.send_audio(SILENCE if frame is None else frame)

    def clear(self):
        pass


class Call(AudioLine):
    """`transfer_answers` says whether the person to whom the call is transferred picks up."""

    def __init__(self, carrier, sid, remote, local, request=None):
        super().__init__(LineInfo("double", "inbound" if request else "outbound", remote, local))
        self.carrier, self.sid, self.request = carrier, sid, request or {}
        self.status = "queued"
        self.wire = CallerWire(self)
        self.socket = None
        self.streaming = False
        self.documents = []
        self.transferred_to = None
        self.transfer_answers = self.reports_transfer = True
        self.hung_up_by = None
        self._held = []
        self._script = None
        carrier.calls[sid] = self

    async def ring(self):
        self.status = "ringing"
        await self.report("ringing")
        self.carrier._ringing.put_nowait(self)

    async def answer(self):
        if self.status == "ringing":
            self.status = "in-progress"
            self.carrier.spawn(self.report("in-progress"))
            self.follow(self.answered())

    async def hangup(self):
        await self.finish("completed", "caller")

    async def finish(self, status, by="carrier"):
        if self.ended.done():
            return
        self.status, self.hung_up_by = status, by
        self.emit(Ended(EndReason.COMPLETED))
        await self.stop_script()
        await self.report(status)
        for held in self._held[::-1] * 2:
            await self.call_back(held)

    async def report(self, status):
        if self.carrier.callbacks == "disorderly":
            self._held.append(status)
        elif self.carrier.callbacks == "prompt":
            await self.call_back(status)

    def follow(self, script):
        async def to_the_end():
            await script
            await self.finish("completed", "engine")

        self._script = self.carrier.spawn(to_the_end())

    async def stop_script(self):
        if self._script not in (None, asyncio.current_task()):
            self._script.cancel()
            await asyncio.wait([self._script])

    async def fetch(self, url, **fields):
        """Post to the engine as the carrier does, and give the XML that it answers with, if any."""
        fields = self.fields() | fields
        headers = self.carrier.sign(url.partition("#")[0], fields)
        async with self.carrier.http.post(self.carrier.reach(url), data=fields, headers=headers) as response:
            text = await response.text()
            assert response.status == 200, text
        assert len(text.encode()) <= 64_000
        return text

    async def obey(self, text):
        """Run a document. A verb's method may give the document that replaces it."""
        while text:
            self.documents.append(text)
            root, text = fromstring(text), None
            for verb in root:
                if verb.tag in ("Hangup", "Reject"):
                    return
                if text := await getattr(self, f"do_{verb.tag.lower()}")(verb):
                    break

    async def converse(self, url, headers, opening, on_message, closing=None):
        """Hold a socket until the engine closes it, or `on_message` is true."""
        local = self.carrier.reach(url).replace("http", "ws", 1)
        try:
            socket = await websockets.connect(local, additional_headers=headers, compression=None, proxy=None)
        except websockets.InvalidStatus:
            return
        try:
            self.socket = socket
            for message in opening:
                self.post(message)
            with suppress(websockets.ConnectionClosed):
                async for text in socket:
                    assert isinstance(text, str)
                    if on_message(json.loads(text)):
                        break
        finally:
            self.streaming = False
            if closing:
                self.post(closing)
            self.socket = None
            await socket.close()

    async def stream(self, url, headers, opening, closing=None):
        self.streaming = True
        try:
            await self.converse(url, headers, opening, self.on_stream_message, closing)
        finally:
            self.streaming = False

    def post(self, message):
        if self.socket:
            websockets.broadcast([self.socket], json.dumps(message, separators=(",", ":")))

    def encode(self, samples):
        return b64encode(PCMU.encode(samples)).decode()

    def decode(self, payload):
        return PCMU.decode(b64decode(payload, validate=True))


def wav_bytes():
    """A second of two-channel audio, as a carrier's recording."""

    file = io.BytesIO()
    soundfile.write(file, np.full((8000, 2), 100, np.int16), 8000, format="WAV")
    return file.getvalue()
