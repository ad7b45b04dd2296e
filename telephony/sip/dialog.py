"""A dialog: the names, sequence numbers and route that requests within a call need (RFC 3261 §12)."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from haanji.telephony.sip.address import Address, ParseError, Peer, Uri, reachable
from haanji.telephony.sip.locate import is_literal
from haanji.telephony.sip.message import Message, Request, Response
from haanji.telephony.sip.names import HostCache


def _uri_of(value: str) -> str | None:
    with suppress(ParseError):
        return Address.parse(value).uri
    return None


@dataclass(slots=True)
class Dialog:
    call_id: str
    local: str
    remote: str
    target: str
    flow: Peer
    """The hop that the dialog's messages have used."""
    routes: list[str] = field(default_factory=list)
    local_cseq: int = 0
    remote_cseq: int = -1
    allows_update: bool = False

    @classmethod
    def as_caller(cls, invite: Request, response: Response, flow: Peer) -> Self:
        dialog = cls(invite.call_id, invite.get("from"), response.get("to"), invite.uri, flow)
        dialog.local_cseq = invite.cseq[0]
        dialog.confirm(response)
        return dialog

    @classmethod
    def as_callee(cls, invite: Request, tag: str, flow: Peer) -> Self:
        local = f"{invite.get('to')};tag={tag}"
        dialog = cls(invite.call_id, local, invite.get("from"), invite.sender.uri, flow)
        dialog.routes = invite.values("record-route")
        dialog.remote_cseq = invite.cseq[0]
        dialog.refresh_target(invite)
        return dialog

    def confirm(self, response: Response) -> None:
        """The 2xx sets the route afresh, whatever an early dialog had (§13.2.2.4)."""
        self.routes = response.values("record-route")[::-1]
        self.refresh_target(response)

    def refresh_target(self, message: Message) -> None:
        self.target = _uri_of(next(iter(message.values("contact")), "")) or self.target
        self.allows_update |= "UPDATE" in message.values("allow")

    def request(self, method: str, cseq: int | None = None) -> Request:
        """§12.2.1.1. Only an ACK gives a `cseq`: that of its INVITE."""
        if cseq is None:
            cseq = self.local_cseq = self.local_cseq + 1
        uri, routes = self.target, self.routes
        if routes and (first := self._first_hop()) and "lr" not in first.params:  # A strict router.
            uri, routes = _uri_of(routes[0]) or uri, [*routes[1:], f"<{self.target}>"]
        headers = {"from": self.local, "to": self.remote, "call-id": self.call_id, "cseq": f"{cseq} {method}"}
        return Request(method, uri, {"route": list(routes), **headers})

    def next_hop(self, connections: Container[Peer], names: HostCache) -> Peer:
        """A connection is reused, as NAT may allow no other. The transport stays, so TLS stays TLS."""
        flow, uri = self.flow, self._first_hop()
        if uri is None or flow.name or flow in connections:
            return flow
        host = reachable(uri.host, flow.host)
        if flow.reliable:
            return Peer(flow.transport, host, uri.default_port, uri.host)
        if uri.transport != "udp":
            return flow
        if is_literal(uri.host):
            return Peer("udp", host, uri.default_port) if host == uri.host else flow
        # Nothing waits for DNS. Of several servers with one name, the flow's is the one that knows the call.
        found = [peer for peer in names.peers(uri) if reachable(peer.host, flow.host) == peer.host]
        return flow if flow in found or not found else found[0]

    def _first_hop(self) -> Uri | None:
        with suppress(ParseError):
            return Uri.parse(Address.parse(self.routes[0]).uri if self.routes else self.target)
        return None
