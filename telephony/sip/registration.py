"""Keeping our address registered with a trunk (RFC 3261 §10.2)."""

from collections.abc import Callable
from contextlib import suppress

from haanji.telephony.sip.address import Address, ParseError, Peer, Uri, number
from haanji.telephony.sip.exchange import Exchange
from haanji.telephony.sip.message import Request, Response
from haanji.telephony.sip.transaction import NoResponse, Owner, Result
from haanji.telephony.sip.trunk import Trunk

EXPIRES_S = 300
PATIENCE_S = 10
MAX_BACKOFF_S = 300
MAX_REFUSED_BACKOFF_S = 3600


class Registration:
    def __init__(self, trunk: Trunk) -> None:
        self.bound_through: Peer | None = None
        self.trunk = trunk
        self._call_id, self._tag = trunk.layer.token(), trunk.layer.token()
        self._cseq = 0
        self._expires_s = EXPIRES_S
        self._failures = self._refusals = 0
        self._stopped = False

    def start(self, delay_s: float = 0) -> None:
        if not self._stopped:
            self.trunk.timers.start("register", delay_s, self._register)

    def stop(self, *, unbind: bool = True) -> None:
        self._stopped = True
        self.trunk.timers.stop("register")
        if unbind and self.bound_through:
            self.send(self.bound_through, 0, lambda _: None)

    def send(self, peer: Peer, expires_s: int | None, deliver: Callable[[Result], None]) -> Exchange:
        """With no `expires_s`, only ask for the bindings, which tests the password and changes nothing."""
        trunk = self.trunk

        def build() -> Request:
            self._cseq += 1
            request = trunk.request("REGISTER", str(trunk.uri), self._call_id, self._tag, self._cseq)
            if expires_s is not None:
                request.update({"contact": f"<{trunk.contact(peer)}>", "expires": str(expires_s)})
            return request

        return Exchange(trunk.layer, trunk.settings, peer, build, deliver, Owner(), PATIENCE_S)

    def _register(self) -> None:
        if not self.trunk.peers:
            self.start(PATIENCE_S)
            return
        exchange: Exchange = self.send(
            self.trunk.peers[0], self._expires_s, lambda result: self._on_result(result, exchange)
        )

    def _on_result(self, result: Result, exchange: Exchange) -> None:
        trunk, peer = self.trunk, exchange.transaction.peer
        self.bound_through = None
        if isinstance(result, NoResponse):
            self._failed(result, peer)
        elif result.status < 300:
            self.bound_through, self._failures, self._refusals = peer, 0, 0
            trunk.report("register", None)
            self.start(max(1, self._granted_s(result, exchange.transaction.request) * 0.7))
        elif result.status == 423 and self._expires_s < (least_s := number(result.get("min-expires")) or 0):
            self._expires_s = least_s
            self.start()
        elif problem := exchange.login_problem(result):
            self._refused(problem, peer)
        elif result.status == 403:  # How some registrars answer a wrong password.
            self._refused(
                f"the trunk refused to register us; check the username and password ({result})", peer
            )
        else:
            self._failed(result, peer)

    def _failed(self, result: Result, peer: Peer) -> None:
        self._failures += 1
        self._retry(f"REGISTER failed: {result}", peer, min(2**self._failures, MAX_BACKOFF_S))

    def _refused(self, problem: str, peer: Peer) -> None:
        """Quick tries would get the address banned, but the fault may be the registrar's, and pass."""
        self._retry(problem, peer, min(MAX_BACKOFF_S * 2**self._refusals, MAX_REFUSED_BACKOFF_S))
        self._refusals += 1

    def _retry(self, problem: str, peer: Peer, delay_s: float) -> None:
        self.trunk.report("register", problem)
        self.trunk.demote(peer)
        self.start(delay_s)

    def _granted_s(self, response: Response, request: Request) -> int:
        """Registrars rewrite contacts behind NAT, so if ours is not listed, the shortest is safest."""
        ours, granted = Uri.parse(Address.parse(request.get("contact")).uri), {}
        for value in response.values("contact"):
            with suppress(ParseError):
                contact = Address.parse(value)
                uri = Uri.parse(contact.uri)
                if seconds := number(contact.params.get("expires")):
                    granted[uri.host, uri.port] = seconds
        listed = granted.get((ours.host, ours.port)) or min(granted.values(), default=None)
        return min(listed or number(response.get("expires")) or self._expires_s, self._expires_s)
