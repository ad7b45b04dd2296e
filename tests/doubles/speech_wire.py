"""What the speech vendors' sockets share: keys, faults at the handshake, and replies in order."""

import asyncio
import json
from contextlib import suppress

from aiohttp import WSMsgType, web

KEY = "speech-double-key"
DOUBLE = web.AppKey("double", object)


async def admit(request, vendor, job, header, prefix=""):
    if vendor != "compatible" and request.headers.get(header) != prefix + KEY:
        raise web.HTTPUnauthorized(text='{"error": {"message": "Invalid API key"}}')
    match request.app[DOUBLE].fault(vendor, job, "refuse", "hang"):
        case "refuse":
            raise web.HTTPTooManyRequests(headers={"Retry-After": "1"}, text='{"error": {"message": "Busy"}}')
        case "hang":
            await asyncio.Future()


class VendorSocket:
    vendor = job = path = header = None
    prefix = ""
    rate_limited = None
    """The vendor's in-band error."""

    def __init__(self, request, socket):
        self.double, self.query, self.request = request.app[DOUBLE], request.query, request
        self.socket = socket
        self.stalled = False
        self._replies = asyncio.Queue()

    @classmethod
    async def handle(cls, request):
        await admit(request, cls.vendor, cls.job, cls.header, cls.prefix)
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        await cls(request, socket).serve()
        return socket

    async def serve(self):
        self.double.sockets.add(self)
        replying = asyncio.create_task(self._reply())
        try:
            await self.opened()
            async for message in self.socket:
                if message.type is WSMsgType.TEXT:
                    await self.received(json.loads(message.data))
                elif message.type is WSMsgType.BINARY:
                    await self.audio(message.data)
        finally:
            replying.cancel()
            self.double.sockets.discard(self)

    async def opened(self):
        values = {name: self.query.getall(name) for name in self.query}
        self.note({name: each if len(each) > 1 else each[0] for name, each in values.items()})

    def note(self, settings):
        self.double.sessions.append((self.vendor, self.job, dict(settings)))

    def kept_alive(self):
        self.double.keepalives[self.vendor, self.job] += 1

    async def send(self, message):
        if not self.stalled:
            with suppress(ConnectionError):
                binary = isinstance(message, bytes)
                await (self.socket.send_bytes(message) if binary else self.socket.send_json(message))

    def later(self, delay_s, function, *arguments):
        self._replies.put_nowait((asyncio.get_running_loop().time() + delay_s, function, arguments))

    def drop(self):
        if self.request.transport:
            self.request.transport.close()

    async def refuses(self):
        """Plays the faults that meet a request before any of its answer."""
        fault = self.double.fault(self.vendor, self.job, "stall", "error")
        if fault == "error":
            await self.send(self.rate_limited)
        self.stalled |= fault == "stall"
        return bool(fault)

    def breaks_off(self):
        """Plays the faults that come half way through an answer."""
        fault = self.double.fault(self.vendor, self.job, "drop", "freeze")
        if fault == "drop":
            self.drop()
        self.stalled |= bool(fault)

    async def _reply(self):
        while True:
            at, function, arguments = await self._replies.get()
            await asyncio.sleep(at - asyncio.get_running_loop().time())
            await function(*arguments)
