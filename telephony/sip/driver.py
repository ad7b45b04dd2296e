"""Runs a user agent on asyncio: feeds it packets and the time, sends its output, and keeps its one timer."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from random import SystemRandom

from haanji.telephony.route import RouteError
from haanji.telephony.sip.address import Peer
from haanji.telephony.sip.agent import UserAgent
from haanji.telephony.sip.call import Call
from haanji.telephony.sip.leg import CallEvent
from haanji.telephony.sip.locate import locate
from haanji.telephony.sip.names import Lookup
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from haanji.telephony.sip.shared import SharedPort, SharedSockets
from haanji.telephony.sip.sockets import Sockets
from haanji.telephony.sip.trunk import Trunk

MAX_LOOKUPS = 4  # Each takes a thread, and a peer chooses the names.


class Driver:
    def __init__(
        self,
        settings: SipSettings,
        trunks: Mapping[str, TrunkSettings],
        on_event: Callable[[Call, CallEvent], None],
        shared: SharedPort | None = None,
    ) -> None:
        parts = settings, trunks.values(), self
        self.sockets: Sockets = SharedSockets(*parts, shared) if shared else Sockets(*parts)
        self.agent = UserAgent(settings, trunks, lambda peer: self.sockets.local(peer), SystemRandom())
        self.agent.layer.mark = shared.mark if shared else ""
        self._on_event = on_event
        self._reaches_out = not ip_address(settings.host).is_loopback
        self._stepping = False
        self._stopped = False
        self._timer: asyncio.Handle | None = None
        self._timer_due = 0.0
        self._lookups: set[asyncio.Task[None]] = set()

    @contextmanager
    def step(self) -> Iterator[None]:
        """Every use of the agent happens inside one of these. A listener may start another within it."""
        if self._stepping:
            yield
            return
        loop, agent = asyncio.get_running_loop(), self.agent
        self._stepping = True
        try:
            agent.advance(loop.time())
            yield
        finally:
            try:
                # Events go first, so that the media is ready before the peer is told that it is.
                while agent.events:
                    self._on_event(*agent.events.popleft())
                while agent.layer.outbox:
                    self.sockets.send(*agent.layer.outbox.popleft())
                while agent.layer.names.wanted:
                    self._start_lookup(agent.layer.names.wanted.popleft())
            finally:
                self._stepping = False
                self._arm(loop)

    def _arm(self, loop: asyncio.AbstractEventLoop) -> None:
        due = None if self._stopped else self.agent.deadline
        if self._timer and due != self._timer_due:
            self._timer.cancel()
            self._timer = None
        if due is not None and self._timer is None:
            # uvloop counts in whole milliseconds, and would otherwise wake just short of the deadline.
            self._timer, self._timer_due = loop.call_at(due + 0.001, self._wake), due

    def _wake(self) -> None:
        self._timer = None
        with self.step():
            pass

    async def locate(self, trunk: Trunk) -> None:
        """While DNS is down, the addresses from before stay in use."""
        try:
            peers = await asyncio.to_thread(locate, trunk.settings.next_hop, self.sockets.family)
        except RouteError as error:
            if not trunk.peers:
                trunk.report("dns", str(error))
        else:
            with self.step():
                trunk.locate(peers)

    def _start_lookup(self, lookup: Lookup) -> None:
        async def look_up() -> None:
            with suppress(RouteError):
                lookup.peers = await asyncio.to_thread(locate, lookup.uri, self.sockets.family)

        if (self._reaches_out or lookup.uri.host == "localhost") and len(self._lookups) < MAX_LOOKUPS:
            task = asyncio.create_task(look_up())
            self._lookups.add(task)
            task.add_done_callback(self._lookups.discard)

    async def close(self) -> None:
        self._stopped = True
        for task in self._lookups:
            task.cancel()
        self._arm(asyncio.get_running_loop())
        await self.sockets.close()

    def received(self, data: bytes, source: Peer) -> None:
        with self.step():
            self.agent.receive(data, source)

    def connected(self, peer: Peer) -> None:
        self.agent.layer.connections.add(peer)

    def disconnected(self, peer: Peer) -> None:
        with self.step():
            self.agent.connection_lost(peer)

    def undelivered(self, peer: Peer, unsent: list[bytes], detail: str) -> None:
        with self.step():
            self.agent.transport_failed(peer, unsent, detail)

    def needs(self, peer: Peer) -> bool:
        return self.agent.needs(peer)
