"""One TCP or TLS connection that carries SIP."""

import asyncio
import socket
from collections.abc import Callable
from typing import cast

from haanji.telephony.sip.address import ParseError, Peer
from haanji.telephony.sip.message import PING, PONG, Framer

MAX_UNSENT_BYTES = 1 << 20
DEAD_AFTER_MS = 20_000


class Connection(asyncio.Protocol):
    """One TCP or TLS connection, which carries many messages.

    `peer` is given for a connection that we open, and learnt for one that we accept.
    """

    def __init__(
        self,
        peer: Peer | str,
        opened: Callable[["Connection"], None],
        received: Callable[[bytes, Peer], None],
        closed: Callable[["Connection"], None],
    ) -> None:
        self.ours = isinstance(peer, Peer)
        self.peer = peer if isinstance(peer, Peer) else Peer(peer, "", 0)
        self.unsent: list[bytes] = []
        self.local_port = 0
        self.checks_survived = 0
        self._opened, self._received, self._closed = opened, received, closed
        self._framer = Framer()
        self._paused = self._broken = False
        self._transport: asyncio.Transport | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if not self.ours:
            host, port = (transport.get_extra_info("peername") or ("0.0.0.0", 0))[:2]
            self.peer = self.peer._replace(host=host, port=port)
        if hasattr(socket, "TCP_USER_TIMEOUT"):  # So that an unacknowledged keep-alive closes the connection.
            sock = transport.get_extra_info("socket")
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, DEAD_AFTER_MS)
        self._opened(self)
        while self.unsent:
            self.send(self.unsent.pop(0))

    def data_received(self, data: bytes) -> None:
        """One message for each turn of the loop, so that a burst cannot hold up the audio."""
        transport = self._transport
        if transport is None or self._broken:
            return
        try:
            message = next(self._framer.feed(data), None)
        except ParseError:
            self._received(b"unframed", self.peer)  # To be counted with the other malformed input.
            self._broken = True
            transport.abort()
            return
        if message and message != PING:
            self._received(message, self.peer)
        elif message and not self.ours:  # Two pongs in a row look like a ping, so only one side may reply.
            self.send(PONG)
        backlog = bool(message) and self._framer.has_more
        if backlog:
            asyncio.get_running_loop().call_soon(self.data_received, b"")
        if backlog != self._paused and not transport.is_closing():
            self._paused = backlog
            (transport.pause_reading if backlog else transport.resume_reading)()

    def connection_lost(self, exc: Exception | None) -> None:
        self._closed(self)

    def send(self, data: bytes) -> None:
        if self._transport is None:
            self.unsent.append(data)
        elif self._transport.get_write_buffer_size() > MAX_UNSENT_BYTES:
            self.abort()
        elif not self._transport.is_closing():
            self._transport.write(data)

    def abort(self) -> None:
        if self._transport:
            self._transport.abort()
