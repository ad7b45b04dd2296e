"""The HTTP server: uvicorn, with limits on a request's head, direct WebSockets and movable connections.

Every use of uvicorn's internals is here. Its version is bounded, and a test fails if they change.
"""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import apply_mask  # type: ignore[attr-defined]
from websockets.http11 import Request

from haanji.telephony.streams.socket import EXTENSION

if TYPE_CHECKING:
    from haanji.workers.member import Member

MAX_SOCKET_MESSAGE_BYTES = 1_000_000
MAX_HEAD_BYTES = 65_536
HEAD_S = 30
MAX_CONNECTIONS = 10_000
_WHOLE_TEXT = 0x81
_MASKED = 0x80


class _Connection(HttpToolsProtocol):
    """Uvicorn's parser would take headers of any size, for any time."""

    _head_bytes: int | None = 0
    """How much of a request's head has come. None inside its body."""
    _overdue: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_head()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is None:
            super().data_received(data)
            return
        room = MAX_HEAD_BYTES - self._head_bytes
        self._head_bytes += len(data)
        super().data_received(data[:room])
        if self._head_bytes:
            self._expect_head()
            if len(data) >= room and not self.transport.is_closing():
                self.send_400_response(f"the URL and headers are over the limit of {MAX_HEAD_BYTES:,} bytes")
        elif len(data) > room and self in self.connections:
            self.data_received(data[room:])

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        self._stop_waiting()
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def _expect_head(self) -> None:
        self._overdue = self._overdue or self.loop.call_later(HEAD_S, self.transport.abort)

    def _stop_waiting(self) -> None:
        if self._overdue:
            self._overdue.cancel()
            self._overdue = None


class _MovableConnection(_Connection):
    """Proxies reuse a connection for any request, so where it belongs is asked again before each one."""

    def __init__(self, member: "Member", passed_on: bytes, **server: Any) -> None:
        super().__init__(**server)
        self._member, self._passed_on, self._held = member, passed_on, b""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if self._passed_on:  # It stays here, so no request goes round in circles.
            request, self._passed_on = self._passed_on, b""
            super().data_received(request)

    def data_received(self, data: bytes) -> None:
        if self._head_bytes == 0 and (self.cycle is None or self.cycle.response_complete):
            data, self._held = self._held + data, b""
            if b"\n" not in data and len(data) < MAX_HEAD_BYTES // 2:
                self._held = data
                return
            fd = self.transport.get_extra_info("socket").fileno()
            if not self.transport.get_write_buffer_size() and self._member.passes_on(data, fd):
                self.transport.abort()  # Closes only this process's descriptor.
                return
        super().data_received(data)


class DirectProtocol(WebSocketsSansIOProtocol):
    """Implements `DirectSocket`. It is uvicorn's own protocol until a route sets `on_text`.

    Control frames and fragmented messages are always left to uvicorn.
    """

    on_text: Callable[[bytes], None] | None = None
    _held = b""

    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        if not self.close_sent:
            extensions: dict[str, Any] = self.scope["extensions"]
            extensions[EXTENSION] = self

    def data_received(self, data: bytes) -> None:
        if self.on_text is None:
            super().data_received(data)
            return
        if self._held:
            data = self._held + data
        at, total = 0, len(data)
        while total - at >= 2:  # RFC 6455 section 5.2
            size, masked = data[at + 1] & 0x7F, data[at + 1] & _MASKED
            head = at + (2 if size < 126 else 4 if size == 126 else 10)
            if head > total:
                break
            if size >= 126:
                size = int.from_bytes(data[at + 2 : head])
            if size > self.config.ws_max_size:
                self.transport.abort()
                return
            end = head + size + (4 if masked else 0)
            if end > total:
                break
            if data[at] == _WHOLE_TEXT and masked:
                self.on_text(apply_mask(data[head + 4 : end], data[head : head + 4]))
            else:
                super().data_received(data[at:end])
            at = end
        self._held = data[at:]

    def send_receive_event_to_app(self) -> None:
        if self.on_text is None:
            super().send_receive_event_to_app()
        else:
            message, self.frames = b"".join(self.frames), []
            self.on_text(message)

    def write(self, *messages: bytes) -> None:
        if not (self.close_sent or self.transport.is_closing()):
            self.transport.write(b"".join([_header(len(message)) + message for message in messages]))

    def finish(self) -> None:
        self.queue.put_nowait({"type": "websocket.disconnect", "code": 1000})


def _header(size: int) -> bytes:
    if size < 126:
        return bytes((_WHOLE_TEXT, size))
    return b"\x81\x7e" + size.to_bytes(2) if size < 1 << 16 else b"\x81\x7f" + size.to_bytes(8)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the engine's: calls must drain before their webhooks and streams close."""
        yield


@asynccontextmanager
async def serving(
    app: ASGIApp, source: "socket.socket | Member", trusted_proxies: Iterable[object] = ("127.0.0.1",)
) -> AsyncIterator[None]:
    """Connections come from a listening socket, or from the supervisor."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        forwarded_allow_ips=[str(network) for network in trusted_proxies],
        http=_Connection,
        limit_concurrency=MAX_CONNECTIONS,
        ws=DirectProtocol,
        ws_max_size=MAX_SOCKET_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_keep_alive=75,  # Longer than proxies keep a connection, lest it close under a request.
        timeout_graceful_shutdown=2,
    )
    server = _Server(config)
    if not isinstance(source, socket.socket):
        _take_from(source, server)
    running = asyncio.create_task(server.serve([source] if isinstance(source, socket.socket) else []))
    try:
        yield
    finally:
        server.should_exit = True
        await running


def _take_from(member: "Member", server: uvicorn.Server) -> None:
    loop = asyncio.get_running_loop()
    opening: set[asyncio.Task[object]] = set()

    def serve(request: bytes, connection: socket.socket) -> None:
        if server.should_exit:  # The supervisor chooses a worker that is leaving only if all of them are.
            connection.close()
            return
        protocol = _MovableConnection(
            member, request, config=server.config, server_state=server.server_state, app_state={}
        )
        task = loop.create_task(loop.connect_accepted_socket(lambda: protocol, connection))
        opening.add(task)
        task.add_done_callback(opening.discard)

    member.serve = serve
