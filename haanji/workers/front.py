"""The supervisor's ports, and which worker gets what arrives on them. No audio passes through here."""

import asyncio
import logging
import socket
from collections import OrderedDict
from dataclasses import dataclass, field
from itertools import count

from haanji.telephony.sip.address import Peer
from haanji.telephony.sip.settings import SipSettings
from haanji.telephony.sip.shared import call_id_in, marks_in
from haanji.telephony.sip.sockets import Sockets
from haanji.workers.link import Link

logger = logging.getLogger(__name__)

MOST_REMEMBERED_CALLS = 50_000
_SUSPECT_BEATS = 8
_turns = count()


@dataclass(slots=True, eq=False)
class Seat:
    """What the supervisor knows of a worker that has started."""

    id: str
    link: Link
    calls: int = 0
    has_room: bool = False
    draining: bool = False
    silent_beats: int = 0
    sip_hosts: frozenset[str] = frozenset()
    """Hosts whose SIP connections are worth keeping."""
    last_turn: int = field(default_factory=lambda: next(_turns))

    @property
    def unfitness(self) -> tuple[int, ...]:
        return (
            self.silent_beats > _SUSPECT_BEATS,
            self.draining,
            not self.has_room,
            self.calls,
            self.last_turn,
        )


class Front:
    def __init__(self, listener: socket.socket, sip: SipSettings) -> None:
        self.seats: dict[int, Seat] = {}
        self.sip = Sockets(sip, (), self)
        self._listener = listener
        self._accepting = False
        self._connections: set[Peer] = set()
        self._incoming_calls: OrderedDict[bytes, int] = OrderedDict()
        listener.setblocking(False)

    def seat(self, number: int, seat: Seat) -> None:
        self.seats[number] = seat
        for peer in self._connections:
            seat.link.send("sip_connected", tuple(peer))
        self._accept(True)

    def unseat(self, number: int) -> None:
        """With no worker left, connections wait in the listener's backlog for the next."""
        self.seats.pop(number, None)
        self._accept(bool(self.seats))

    def tell_all(self, kind: str, *fields: object, but: int | None = None) -> None:
        for number, seat in self.seats.items():
            if number != but:
                seat.link.send(kind, *fields)

    def pass_on(self, worker_id: str, request: bytes, connection: socket.socket) -> None:
        """A worker gave a connection back, with the start of a request that is better served elsewhere."""
        named = next((seat for seat in self.seats.values() if seat.id == worker_id), None)
        if named or self.seats:
            (named or self.seats[self._choose()]).link.send("http", request, connection=connection)
        else:
            connection.close()

    def received(self, data: bytes, source: Peer) -> None:
        number = next((mark for mark in marks_in(data) if mark in self.seats), None)
        if number is None and self.seats and (call_id := call_id_in(data)):
            number = self._incoming_calls.get(call_id)
            if number not in self.seats:
                number = self._choose()
                if data.lstrip().startswith(b"INVITE"):
                    self.seats[number].calls += 1
                self._remember(call_id, number)
        if number is not None:
            self.seats[number].link.send("sip", data, tuple(source))

    def connected(self, peer: Peer) -> None:
        self._connections.add(peer)
        self.tell_all("sip_connected", tuple(peer))

    def disconnected(self, peer: Peer) -> None:
        self._connections.discard(peer)
        self.tell_all("sip_disconnected", tuple(peer))

    def undelivered(self, peer: Peer, unsent: list[bytes], detail: str) -> None:
        self.tell_all("sip_undelivered", tuple(peer), unsent, detail)

    def needs(self, peer: Peer) -> bool:
        return any(peer.host in seat.sip_hosts for seat in self.seats.values())

    def _remember(self, call_id: bytes, number: int) -> None:
        self._incoming_calls[call_id] = number
        if len(self._incoming_calls) > MOST_REMEMBERED_CALLS:
            self._incoming_calls.popitem(last=False)

    def _choose(self) -> int:
        number = min(self.seats, key=lambda number: self.seats[number].unfitness)
        self.seats[number].last_turn = next(_turns)
        return number

    def _accept(self, wanted: bool) -> None:
        loop = asyncio.get_running_loop()
        if wanted and not self._accepting:
            loop.add_reader(self._listener.fileno(), self._on_connection)
        elif self._accepting and not wanted:
            loop.remove_reader(self._listener.fileno())
        self._accepting = wanted

    def _on_connection(self) -> None:
        try:
            connection, _ = self._listener.accept()
        except (BlockingIOError, ConnectionError):
            return
        except OSError as error:
            logger.error("Cannot accept a connection: %s", error)
            self._accept(False)
            asyncio.get_running_loop().call_later(1, lambda: self._accept(bool(self.seats)))
        else:
            self.seats[self._choose()].link.send("http", b"", connection=connection)
