"""One SIP port for several workers. Another process holds it, and passes each message to its call's worker.

Every Call-ID, tag and branch that a worker makes ends in that worker's number, so the holder needs to
remember only the incoming calls that have no tag of ours yet.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from haanji.telephony.route import RouteError
from haanji.telephony.sip.address import Peer
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from haanji.telephony.sip.sockets import Receiver, Sockets

_MARK = re.compile(rb"[0-9a-f]{20}w(\d{1,9})\b")
_CALL_ID = re.compile(rb"\n(?:call-id|i)[ \t]*:\s*(\S{1,256})", re.IGNORECASE)


def marks_in(message: bytes) -> list[int]:
    return [int(number) for number in _MARK.findall(message)]


def call_id_in(message: bytes) -> bytes | None:
    found = _CALL_ID.search(message)
    return found[1] if found else None


@dataclass(slots=True)
class SharedPort:
    """One worker's access to the SIP port that all workers share."""

    port: int
    tls_port: int
    number: int
    send: Callable[[bytes, Peer], None] | None
    """None once the holder has died."""
    connections: set[Peer] = field(default_factory=set)
    """Those that peers have opened to the holder."""
    receiver: Receiver | None = None

    @property
    def mark(self) -> str:
        return f"w{self.number}"


class SharedSockets(Sockets):
    """The worker still makes its own connections, and has a spare UDP port to say goodbye from."""

    def __init__(
        self, settings: SipSettings, trunks: Iterable[TrunkSettings], receiver: Receiver, shared: SharedPort
    ) -> None:
        super().__init__(settings.model_copy(update={"port": 0, "tls_certificate": None}), trunks, receiver)
        self._shared = shared

    async def open(self) -> None:
        if not self._shared.port:
            raise RouteError("the server started with no trunk, so it has no SIP port: restart it")
        await super().open()
        self.port, self.tls_port = self._shared.port, self._shared.tls_port
        self._shared.receiver = self._receiver
        for peer in self._shared.connections:
            self._receiver.connected(peer)

    async def close(self) -> None:
        self._shared.receiver = None
        await super().close()

    def send(self, data: bytes, peer: Peer) -> None:
        shared = self._shared
        if shared.send and (not peer.reliable or peer in shared.connections):
            shared.send(data, peer)
        else:
            super().send(data, peer)
