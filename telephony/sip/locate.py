"""Finding a trunk's servers in DNS (RFC 3263, without NAPTR: the transport is a setting)."""

import socket
from contextlib import suppress
from ipaddress import ip_address

from haanji.telephony.route import RouteError
from haanji.telephony.sip.address import Peer, Uri

LOOKUP_S = 3
MAX_PEERS = 16


def is_literal(host: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(host))
    return False


def locate(uri: Uri, family: socket.AddressFamily) -> list[Peer]:
    """The addresses to try, the best first. Blocks, so it belongs in a thread."""
    servers = [] if uri.port or uri.host == "localhost" or is_literal(uri.host) else _srv(uri)
    name = "" if uri.transport == "udp" else uri.host  # Certificates name the domain, not the SRV target.
    peers: dict[Peer, None] = {}
    for host, port in servers or [(uri.host, uri.default_port)]:
        with suppress(OSError, UnicodeError):
            for *_, address in socket.getaddrinfo(host, port, family, socket.SOCK_DGRAM):
                peers[Peer(uri.transport, str(address[0]), port, name)] = None
    if not peers:
        version = 6 if family == socket.AF_INET6 else 4
        raise RouteError(f"{uri.host} has no IPv{version} address in DNS; check the trunk's uri")
    return list(peers)[:MAX_PEERS]


def _srv(uri: Uri) -> list[tuple[str, int]]:
    import dns.exception
    import dns.resolver

    service = "_sips._tcp" if uri.transport == "tls" else f"_sip._{uri.transport}"
    try:
        answer = dns.resolver.resolve(f"{service}.{uri.host}.", "SRV", lifetime=LOOKUP_S)
    except dns.exception.DNSException:
        return []
    records = answer.rrset.processing_order() if answer.rrset else []  # By priority, then by weighted lot.
    return [(record.target.to_text(omit_final_dot=True), record.port) for record in records]  # type: ignore[attr-defined]
