"""The HTTP server: uvicorn, with limits on a request's head, and connections that move between workers."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from haanji.telephony.streams.socket import DirectProtocol

if TYPE_CHECKING:
    from haanji.workers.member import Member

MAX_SOCKET_MESSAGE_BYTES = 1_000_000
MAX_HEAD_BYTES = 65_536
HEAD_S = 30
MAX_CONNECTIONS = 10_000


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
