"""A trial call's WebSocket, with a bounded queue so that a slow browser never holds up the call."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from haanji.control.console.protocol import Message, parse
from haanji.control.db.pool import to_json

_MOST_WAITING = 1000  # Twenty seconds of audio.
_LAST_WORDS_S = 2


class Socket:
    def __init__(self, websocket: WebSocket) -> None:
        self._websocket = websocket
        self._waiting: asyncio.Queue[dict[str, Any] | bytes | None] = asyncio.Queue()
        self.stalled = False
        """The browser stopped reading, and messages were lost."""

    def send(self, message: dict[str, Any] | bytes) -> None:
        self.stalled |= self._waiting.qsize() >= _MOST_WAITING
        if not self.stalled:
            self._waiting.put_nowait(message)

    async def receive(self) -> Message | bytes | None:
        """None once the browser has gone."""
        frame = await self._websocket.receive()
        if frame["type"] == "websocket.disconnect" or self.stalled:
            return None
        return frame["bytes"] if frame.get("text") is None else parse(frame["text"])

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        await self._websocket.accept()
        writing = asyncio.create_task(self._write())
        try:
            yield
        finally:
            self._waiting.put_nowait(None)
            with suppress(TimeoutError):
                await asyncio.wait_for(writing, _LAST_WORDS_S)

    async def _write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # Either means that it is already closed.
            while (message := await self._waiting.get()) is not None:
                if isinstance(message, bytes):
                    await self._websocket.send_bytes(message)
                else:
                    await self._websocket.send_text(to_json(message))
            await self._websocket.close()
