"""The SIP endpoint of one worker: a route for each trunk, and a line for each call."""

import asyncio
import logging
from collections import Counter
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import replace

from haanji.media.memory import MemoryWire
from haanji.media.rtp.ports import PortPool
from haanji.telephony.events import Ended, EndReason
from haanji.telephony.line import AudioLine, Line, LineInfo
from haanji.telephony.route import Dial, Incoming, Route, phone_number
from haanji.telephony.sip.address import Peer, Uri
from haanji.telephony.sip.answering import Answering
from haanji.telephony.sip.bridge import LineWire
from haanji.telephony.sip.call import Call
from haanji.telephony.sip.dialing import Dialing
from haanji.telephony.sip.driver import Driver
from haanji.telephony.sip.leg import CallEvent, Offered
from haanji.telephony.sip.line import SipLine
from haanji.telephony.sip.locate import is_literal
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from haanji.telephony.sip.shared import SharedPort
from haanji.telephony.sip.trunk import Trunk

log = logging.getLogger(__name__)

RELOCATE_S = 60
RELOCATE_UNKNOWN_S = 5
GOODBYE_S = 2.0


class SipEndpoint:
    def __init__(
        self,
        settings: SipSettings,
        trunks: Mapping[str, TrunkSettings],
        incoming: Incoming,
        shared: SharedPort | None = None,
    ) -> None:
        self._driver = Driver(settings, trunks, self._on_event, shared)
        self._shared = shared is not None
        self._incoming = incoming
        self._ports = PortPool(settings.host, *settings.rtp_range)
        self._locators: list[asyncio.Task[None]] = []
        self.agent = self._driver.agent
        self.counters = self.agent.counters
        self.lines: dict[Call, SipLine] = {}
        self.routes: dict[str, Route] = {name: SipRoute(self, t) for name, t in self.agent.trunks.items()}

    @property
    def port(self) -> int:
        return self._driver.sockets.port

    @property
    def tls_port(self) -> int:
        return self._driver.sockets.tls_port

    @property
    def rtp_pairs(self) -> int:
        return self._ports.in_use

    @property
    def draining(self) -> bool:
        """While set, new calls and probes get 503, so that a dispatcher sends them elsewhere."""
        return self.agent.draining

    @draining.setter
    def draining(self, draining: bool) -> None:
        self.agent.draining = draining
        if draining and self._shared:  # A refresh would pull calls onto our own connection.
            for registration in self.agent.registrations:
                registration.stop(unbind=False)

    def step(self) -> AbstractContextManager[None]:
        """Every use of the agent happens inside one of these."""
        return self._driver.step()

    def bridged_channels(self) -> Counter[str]:
        """How many of each trunk's channels the legs of bridged transfers hold."""
        return Counter(line.info.route for line in self.lines.values() if line.in_transfer)

    async def start(self) -> None:
        trunks = self.agent.trunks.values()
        try:
            await asyncio.gather(*map(self._driver.locate, trunks))
            await self._driver.sockets.open()
        except BaseException:
            await self._driver.close()
            raise
        named = [trunk for trunk in trunks if not is_literal(trunk.settings.next_hop.host)]
        self._locators = [asyncio.create_task(self._keep_locating(trunk)) for trunk in named]
        with self.step():
            for registration in self.agent.registrations:
                registration.start()

    async def wait_ready(self, name: str) -> str | None:
        """Wait for a trunk's first registration, if it has one. Returns why the trunk cannot be used."""
        trunk = self.agent.trunks[name]
        own = [one for one in self.agent.registrations if one.trunk is trunk]
        while not trunk.problem and not all(one.bound_through for one in own):
            await asyncio.sleep(0.01)
        return trunk.problem

    async def close(self) -> None:
        """Hang up, unregister, and wait a moment for the trunks to confirm it."""
        self.draining = True
        for task in self._locators:
            task.cancel()
        with self.step():
            for call in list(self.agent.calls.values()):
                call.hangup()
            for registration in self.agent.registrations:
                registration.stop(unbind=not self._shared)  # Other workers have the same contact.
            for trunk in self.agent.trunks.values():
                trunk.stop()
        loop = asyncio.get_running_loop()
        deadline = loop.time() + GOODBYE_S
        try:
            while self.agent.busy and loop.time() < deadline:
                await asyncio.sleep(0.01)
        finally:
            with self.step():
                for call in list(self.agent.calls.values()):
                    call.finish()
            await self._driver.close()
        await asyncio.gather(*self._locators, return_exceptions=True)

    def place(
        self, trunk: Trunk, uri: Uri, remote: str, ring_timeout_s: float, caller_id: str | None = None
    ) -> SipLine:
        """Raises OSError when no RTP port is free."""
        wire = LineWire(self._ports)
        with self.step():
            call = self.agent.new_call(trunk)
            info = LineInfo(trunk.name, "outbound", remote, caller_id or trunk.settings.caller_id or "")
            self.lines[call] = line = SipLine(self, call, info, wire)
            Dialing(call, uri, ring_timeout_s, caller_id)
        return line

    def call_target(
        self, target: str, via: Trunk, ring_timeout_s: float, caller_id: str | None = None
    ) -> SipLine:
        """Ring a number or SIP address that someone typed, through `via` unless there is a better way.

        `caller_id` is only for `via`. Raises ValueError if it is neither, and OSError when no RTP port is
        free.
        """
        if (uri := via.uri_of(target)) is None:
            raise ValueError(f"{target!r} is neither a phone number nor a SIP address")
        trunks = [via, *(trunk for trunk in self.agent.trunks.values() if not trunk.problem)]
        if phone := phone_number(target):
            best = max(trunks, key=lambda trunk: trunk.serves(phone)) if phone.startswith("+") else via
            return self.place(
                best, best.uri_for(phone), phone, ring_timeout_s, caller_id if best is via else None
            )
        same = (one for one in trunks if (one.uri.host, one.uri.default_port) == (uri.host, uri.default_port))
        best = next(same, None) or _direct(via, uri)
        return self.place(best, uri, uri.user, ring_timeout_s, caller_id if best.name == via.name else None)

    async def _keep_locating(self, trunk: Trunk) -> None:
        while True:
            await asyncio.sleep(RELOCATE_S if trunk.peers else RELOCATE_UNKNOWN_S)
            await self._driver.locate(trunk)

    def _on_event(self, call: Call, event: CallEvent) -> None:
        try:
            if isinstance(event, Offered):
                self._offer(call, event)
            elif line := self.lines.pop(call, None) if isinstance(event, Ended) else self.lines.get(call):
                line.handle(event)
        except Exception:
            log.exception("Handling %s on a SIP call failed", type(event).__name__)
            call.fault()

    def _offer(self, call: Call, offered: Offered) -> None:
        assert isinstance(call.setup, Answering)
        try:
            wire = LineWire(self._ports)
        except OSError as error:
            log.warning("Refused a call: %s", error.strerror)
        else:
            info = LineInfo(call.trunk.name, "inbound", offered.caller, offered.called)
            self.lines[call] = line = SipLine(self, call, info, wire)
            if self._incoming(line, offered.profile):
                return
        self.counters["at_capacity"] += 1
        call.setup.reject(503, Ended(EndReason.CONGESTION, "the worker is full"))


def _direct(via: Trunk, uri: Uri) -> Trunk:
    """A phone at an IP address is rung directly, and is shown none of the trunk's credentials or headers."""
    if via.settings.proxy or not is_literal(uri.host) or uri.transport not in ("udp", "tcp", "tls"):
        return via
    shared = via.settings.model_dump(include={"caller_id", "codecs"})
    settings = TrunkSettings(uri=str(replace(uri, user="")), options_interval_s=0, **shared)
    trunk = Trunk(via.layer, via.name, settings)
    trunk.peers = [
        Peer(uri.transport, uri.host, uri.default_port, "" if uri.transport == "udp" else uri.host)
    ]
    return trunk


class SipRoute:
    def __init__(self, endpoint: SipEndpoint, trunk: Trunk) -> None:
        self.name = trunk.name
        self._endpoint = endpoint
        self._trunk = trunk

    @property
    def problem(self) -> str | None:
        """Why the trunk is down, in plain words."""
        return self._trunk.problem

    @property
    def healthy(self) -> bool:
        return self.problem is None

    async def dial(self, dial: Dial) -> Line:
        info = LineInfo(self.name, "outbound", dial.phone)
        if self._trunk.stopped:
            return _UnplacedLine(info, "the worker is shutting down")
        try:
            return self._endpoint.place(
                self._trunk, self._trunk.uri_for(dial.phone), dial.phone, dial.ring_timeout_s, dial.caller_id
            )
        except OSError as error:
            return _UnplacedLine(info, error.strerror or "no RTP port is free")


class _UnplacedLine(AudioLine):
    """A call that ended before anything was sent."""

    def __init__(self, info: LineInfo, detail: str) -> None:
        super().__init__(info)
        self.wire = MemoryWire()
        self.emit(Ended(EndReason.CONGESTION, detail, rung=False))

    async def hangup(self) -> None:
        """It has ended already."""
