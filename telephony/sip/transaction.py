"""Transactions: they run the tables in `states`, and match messages to each other (RFC 3261 §17)."""

import logging
import random
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from haanji.telephony.sip import states
from haanji.telephony.sip.address import Peer, host_port
from haanji.telephony.sip.message import Headers, Message, Request, Response
from haanji.telephony.sip.names import HostCache
from haanji.telephony.sip.states import Effect, IllegalTransition, Input, State
from haanji.telephony.sip.timers import TIMEOUT, Schedule, Timers
from haanji.telephony.sip.trace import Trace

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class NoResponse:
    """A request got no response. `maybe_received` is False only if it certainly never left this machine."""

    detail: str
    maybe_received: bool = True

    def __str__(self) -> str:
        return self.detail


Result = Response | NoResponse


@dataclass(frozen=True, slots=True)
class Owner:
    """Whom a transaction works for: where its messages are traced, and what a bug in handling them ends."""

    trace: Trace | None = None
    on_fault: Callable[[], None] = lambda: None


class Layer:
    """The live transactions, and the bytes that wait to be sent."""

    def __init__(self, local: Callable[[Peer], tuple[str, int]], rng: random.Random) -> None:
        self.local = local
        self.rng = rng
        self.mark = ""
        """Ends every token, to tell apart workers that share a port."""
        self.schedule = Schedule()
        self.names = HostCache(self.schedule)
        self.outbox: deque[tuple[bytes, Peer]] = deque()
        self.connections: set[Peer] = set()
        self.clients: dict[Hashable, ClientTransaction] = {}
        self.servers: dict[Hashable, ServerTransaction] = {}

    def token(self) -> str:
        return f"{self.rng.getrandbits(80):020x}{self.mark}"

    def add_via(self, request: Request, peer: Peer) -> None:
        via = f"SIP/2.0/{peer.transport.upper()} {host_port(*self.local(peer))};branch=z9hG4bK{self.token()}"
        via += ";rport;alias" if peer.reliable else ";rport"
        request.headers = {"via": [via], "max-forwards": ["70"], **request.headers}

    def send(self, message: Message, peer: Peer, trace: Trace | None = None) -> None:
        data = bytes(message)
        self.outbox.append((data, peer))
        if trace:
            trace.add(self.schedule.now, "out", peer, data)

    def reply_address(self, request: Request, source: Peer) -> Peer:
        """§18.2.2 and RFC 3581. Always the host that the request came from, so we reflect nothing."""
        via = request.via
        if source in self.connections or (not source.reliable and "rport" in via.params):
            return source
        if source.name:  # We opened that connection, and can again.
            return source
        port = via.port or (5061 if source.transport == "tls" else 5060)
        return Peer(source.transport, source.host, port, via.host if source.reliable else "")


def server_key(request: Request, method: str) -> Hashable:
    """§17.2.3. Call-ID and CSeq are included for old peers, whose branches are not unique."""
    return request.via.branch, request.via.host, request.via.port, request.call_id, request.cseq[0], method


def _kind(response: Response) -> Input:
    return {1: Input.PROVISIONAL, 2: Input.SUCCESS}.get(response.status // 100, Input.FAILURE)


class _Transaction:
    def __init__(self, layer: Layer, machine: states.Machine, request: Request, peer: Peer) -> None:
        self.request = request
        self.peer = peer
        self.state = machine.first
        self._layer = layer
        self._machine = machine
        self._timers = Timers(layer.schedule)

    def _feed(self, given: Input) -> tuple[Effect, ...] | None:
        """Make the transition, and return its effects; None if the table has no such row."""
        row = self._machine.rows.get((self.state, given))
        if row is None:
            return None
        before, (self.state, effects) = self.state, row
        if self.state is State.TERMINATED:
            self.discard()
        elif self.state is not before:
            self._switch_timers(self._machine.timers.get(before, ()))
        return effects

    def _switch_timers(self, old: tuple[states.Timer, ...] = ()) -> None:
        new = self._machine.timers.get(self.state, ())
        if new is old:
            return
        for timer in old:
            self._timers.stop(timer.letter)
        for timer in new:
            if timer.ceiling_s is None:
                delay_s = timer.stream_s if self.peer.reliable else timer.udp_s
                self._timers.start(timer.letter, delay_s, lambda: self._on_timer(Input.END_TIMER))
            elif not self.peer.reliable:
                self._repeat(timer.letter, timer.udp_s, timer.ceiling_s)

    def _repeat(self, letter: str, delay_s: float, ceiling_s: float) -> None:
        def fire() -> None:
            slow = self.state is State.PROCEEDING  # §17.1.2.2
            self._repeat(letter, ceiling_s if slow else min(2 * delay_s, ceiling_s), ceiling_s)
            self._on_timer(Input.RESEND_TIMER)

        self._timers.start(letter, delay_s, fire)

    def _on_timer(self, given: Input) -> None:
        raise NotImplementedError

    def discard(self) -> None:
        self.state = State.TERMINATED
        self._timers.stop_all()

    @property
    def pending(self) -> bool:
        """No final response yet."""
        return self.state in (State.CALLING, State.TRYING, State.PROCEEDING)


class ClientTransaction(_Transaction):
    def __init__(
        self, layer: Layer, request: Request, peer: Peer, owner: Owner, deliver: Callable[[Result], None]
    ) -> None:
        machine = states.INVITE_CLIENT if request.method == "INVITE" else states.PLAIN_CLIENT
        super().__init__(layer, machine, request, peer)
        self.owner = owner
        self.started = layer.schedule.now
        self._deliver = deliver
        self._copies = 0
        self._cancel_wanted = False
        self._send()
        layer.clients[request.via.branch, request.method] = self
        self._switch_timers()

    def receive(self, response: Response) -> None:
        self._act(_kind(response), response)
        if self._cancel_wanted:
            self.cancel()

    def transport_failed(self, detail: str) -> None:
        self._act(Input.TRANSPORT_ERROR, NoResponse(detail, maybe_received=self._copies > 1))

    def cancel(self) -> None:
        """§9.1: a CANCEL must wait for a provisional response, or it could overtake its INVITE."""
        self._cancel_wanted = self.state is State.CALLING
        if self.state is State.PROCEEDING:
            cancel = self._sibling("CANCEL", self.request)
            ClientTransaction(self._layer, cancel, self.peer, self.owner, lambda _: None)
            self.give_up_in(TIMEOUT)

    def give_up_in(self, delay_s: float) -> None:
        self._timers.start(
            "give up", delay_s, lambda: self._on_timer(Input.END_TIMER) if self.pending else None
        )

    def discard(self) -> None:
        super().discard()
        self._deliver = lambda _: None
        self._layer.clients.pop((self.request.via.branch, self.request.method), None)

    def _on_timer(self, given: Input) -> None:
        self._act(given, NoResponse(f"no response from {self.peer}"))

    def _act(self, given: Input, result: Result) -> None:
        deliver = self._deliver  # The last transition lets go of it.
        for effect in self._feed(given) or ():
            if effect is Effect.SEND:
                self._send()
            elif effect is Effect.SEND_ACK:
                assert isinstance(result, Response)
                self._layer.send(self._sibling("ACK", result), self.peer, self.owner.trace)
            else:
                try:
                    deliver(result)
                except Exception:
                    log.exception("Handling the result of a SIP %s failed", self.request.method)
                    self.owner.on_fault()

    def _send(self) -> None:
        self._copies += 1
        self._layer.send(self.request, self.peer, self.owner.trace)

    def _sibling(self, method: str, to_of: Message) -> Request:
        """A CANCEL, or the ACK of a failure: both share the INVITE's branch (§9.1, §17.1.1.3)."""
        headers = self.request.copy_of("via", "max-forwards", "route", "from", "call-id")
        headers |= {"to": to_of.get("to"), "cseq": f"{self.request.cseq[0]} {method}"}
        return Request(method, self.request.uri, headers)


class ServerTransaction(_Transaction):
    def __init__(self, layer: Layer, request: Request, source: Peer, trace: Trace | None = None) -> None:
        machine = states.INVITE_SERVER if request.method == "INVITE" else states.PLAIN_SERVER
        super().__init__(layer, machine, request, source)
        self.trace = trace
        self.tag = request.recipient.tag or layer.token()
        self._last: Response | None = None
        layer.servers[server_key(request, request.method)] = self

    def response(self, status: int, headers: Headers | None = None) -> Response:
        return self.request.response(status, self.tag if status > 100 else "", headers)

    def reply(self, status: int, headers: Headers | None = None) -> None:
        self.send(self.response(status, headers))

    def send(self, response: Response) -> None:
        if self._feed(_kind(response)) is None:
            raise IllegalTransition(f"{response.status} to a {self.request.method} in {self.state.name}")
        self._last = response
        self._send_last()

    def receive(self, request: Request) -> None:
        if self._feed(Input.ACK if request.method == "ACK" else Input.REPEAT):
            self._send_last()

    def discard(self) -> None:
        super().discard()
        self._layer.servers.pop(server_key(self.request, self.request.method), None)

    def _on_timer(self, given: Input) -> None:
        if self._feed(given):
            self._send_last()

    def _send_last(self) -> None:
        if self._last:
            self._layer.send(self._last, self._layer.reply_address(self.request, self.peer), self.trace)
