"""A worker's side of the link to its supervisor."""

import asyncio
import logging
import os
import re
import socket
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from haanji.settings import Role
from haanji.shutdown import Shutdown
from haanji.telephony.sip.address import Peer
from haanji.telephony.sip.shared import SharedPort
from haanji.workers.link import Link

if TYPE_CHECKING:
    from haanji.control.metrics import Family

logger = logging.getLogger(__name__)

BEAT_S = 0.25
_METRICS_FRESH_S = 10
_ADDRESS = re.compile(rb"\S+ (?:[^ ?]*/w/([\w-]+)[ ?]|[^ ?]*\?worker=([\w-]+))")


class Orders(BaseModel):
    """What a worker is started with."""

    config: Path | None
    role: Role
    url: str
    sip_port: int
    tls_port: int
    fixed: dict[str, str] = {}
    """Digests of the settings that the supervisor holds."""
    serving: list[str] = []
    """The profiles that work in the workers which this one would replace."""


class Member:
    def __init__(self, end: socket.socket, orders: Orders, shutdown: Shutdown) -> None:
        self.url = orders.url
        self.sip = SharedPort(orders.sip_port, orders.tls_port, os.getpid(), self._send_sip)
        self.serve: Callable[[bytes, socket.socket], None] = lambda request, connection: connection.close()
        self._shutdown = shutdown
        self.worker_id = ""
        """Empty until the worker is ready."""
        self.is_busy: Callable[[], bool] = lambda: False
        self._others: dict[int, tuple[float, list[Family]]] = {}
        handlers: dict[str, Callable[..., None]] = {
            "drain": shutdown.asked.set,
            "hang_up": shutdown.hurried.set,
            "http": lambda request, connection: self.serve(request, connection),
            "metrics": self._on_metrics,
            "sip": self._on_sip,
            "sip_connected": self._on_connected,
            "sip_disconnected": self._on_disconnected,
            "sip_undelivered": self._on_undelivered,
        }
        self.link = Link(end, handlers, self._on_orphaned)

    def other_workers(self) -> "list[Family]":
        """Their latest metrics."""
        oldest_s = asyncio.get_running_loop().time() - _METRICS_FRESH_S
        self._others = {number: report for number, report in self._others.items() if report[0] > oldest_s}
        return [family for _, families in self._others.values() for family in families]

    def passes_on(self, request: bytes, fd: int) -> bool:
        """Give a connection back if its next request names another worker, or if we can take no call."""
        if not self.worker_id or self.link.closed:
            return False
        found = _ADDRESS.match(request)
        named = (found[1] or found[2]).decode() if found else ""
        if named == self.worker_id or not (named or self.is_busy()):
            return False
        self.link.send("http", named, request, connection=socket.socket(fileno=os.dup(fd)))
        return True

    def _on_metrics(self, number: int, families: "list[Family]") -> None:
        if number not in self._others:
            self.other_workers()  # Forgets those that have gone, even if nobody ever scrapes.
        self._others[number] = asyncio.get_running_loop().time(), families

    def _send_sip(self, data: bytes, peer: Peer) -> None:
        self.link.send("sip", data, tuple(peer))

    def _on_sip(self, data: bytes, source: tuple[str, str, int, str]) -> None:
        if self.sip.receiver:
            self.sip.receiver.received(data, Peer(*source))

    def _on_connected(self, peer: tuple[str, str, int, str]) -> None:
        self.sip.connections.add(Peer(*peer))
        if self.sip.receiver:
            self.sip.receiver.connected(Peer(*peer))

    def _on_disconnected(self, peer: tuple[str, str, int, str]) -> None:
        self.sip.connections.discard(Peer(*peer))
        if self.sip.receiver:
            self.sip.receiver.disconnected(Peer(*peer))

    def _on_undelivered(self, peer: tuple[str, str, int, str], unsent: list[bytes], detail: str) -> None:
        if self.sip.receiver:
            self.sip.receiver.undelivered(Peer(*peer), unsent, detail)

    def _on_orphaned(self) -> None:
        """We hold none of the server's ports, so a new server can start while our calls finish."""
        logger.error("The supervisor has gone")
        self.sip.send = None
        for peer in list(self.sip.connections):
            self._on_disconnected(peer)
        self._shutdown.asked.set()
