"""WebSockets that skip ASGI once they are open.

A call brings 50 messages a second. Through ASGI each would cost a queue, a task switch and two changes to
the poller; here it is one function call from the event loop.
"""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from fastapi import WebSocket

EXTENSION = "direct"
"""The ASGI extension under which the HTTP server offers a `DirectSocket`."""


class DirectSocket(Protocol):
    on_text: Callable[[bytes], None] | None
    """Once this is set, it is given every text message in place of the route."""

    def write(self, *messages: bytes) -> None:
        """Send UTF-8 messages now. A peer that stops reading is cut off by the keep-alive."""

    def finish(self) -> None:
        """End the route's wait in `receive`, so that it closes the socket."""

    def receive(self) -> Awaitable[object]:
        """Wait until the peer closes the socket, or `finish` is called."""

    def send(self, message: Any) -> Awaitable[None]:
        """Send an ASGI message."""


def direct(websocket: WebSocket) -> DirectSocket:
    socket: DirectSocket = websocket.scope["extensions"].pop(EXTENSION)  # Left there, it is a cycle.
    return socket
