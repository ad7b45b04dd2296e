"""The sockets under the user agent: UDP, and TCP and TLS in both directions."""

import asyncio
import errno
import os
import socket
import ssl
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Protocol

from haanji.telephony.route import RouteError
from haanji.telephony.sip.address import Peer, host_port
from haanji.telephony.sip.connection import Connection
from haanji.telephony.sip.message import PING
from haanji.telephony.sip.settings import SipSettings, TrunkSettings

CONNECT_S = 4
KEEP_ALIVE_S = 25
MAX_CONNECTIONS = 512
MAX_STRANGER_CONNECTIONS = 128
_RECEIVE_BUFFER_BYTES = 1 << 21


class Receiver(Protocol):
    def received(self, data: bytes, source: Peer) -> None: ...
    def connected(self, peer: Peer) -> None: ...
    def disconnected(self, peer: Peer) -> None: ...
    def undelivered(self, peer: Peer, unsent: list[bytes], detail: str) -> None: ...
    def needs(self, peer: Peer) -> bool: ...


class Sockets:
    def __init__(self, settings: SipSettings, trunks: Iterable[TrunkSettings], receiver: Receiver) -> None:
        self.port = self.tls_port = 0
        self.family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        self._settings = settings
        self._receiver = receiver
        self._ca_files = {t.next_hop.host: t.ca_file for t in trunks if t.next_hop.transport == "tls"}
        self._contexts: dict[Path | None, ssl.SSLContext] = {}
        self._udp: socket.socket | None = None
        self._servers: list[asyncio.Server] = []
        self._connections: dict[Peer, Connection] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        loop, settings = asyncio.get_running_loop(), self._settings
        for ca_file in set(self._ca_files.values()):
            await self._client_context(ca_file)
        self._udp, tcp = self._bind_pair()
        self.port = self._udp.getsockname()[1]
        loop.add_reader(self._udp.fileno(), self._read)
        self._servers.append(await loop.create_server(lambda: self._connection("tcp"), sock=tcp))
        if settings.tls_certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            try:
                context.load_cert_chain(settings.tls_certificate, settings.tls_key, password="")
            except OSError as error:
                raise RouteError(f"Cannot load sip.tls_certificate and sip.tls_key: {error}") from None
            try:
                tls = socket.create_server((settings.host, settings.tls_port), family=self.family)
            except OSError as error:
                raise self._cannot_listen(settings.tls_port, error) from None
            self.tls_port = tls.getsockname()[1]
            server = await loop.create_server(
                lambda: self._connection("tls"), sock=tls, ssl=context, ssl_handshake_timeout=CONNECT_S
            )
            self._servers.append(server)
        self._tasks.add(asyncio.create_task(self._keep_connections()))

    async def close(self) -> None:
        if self._udp:
            asyncio.get_running_loop().remove_reader(self._udp.fileno())
            self._udp.close()
            self._udp = None
        for server in self._servers:
            server.close()
        for connection in list(self._connections.values()):
            connection.abort()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def local(self, peer: Peer) -> tuple[str, int]:
        """The address at which `peer` can reach us."""
        host = self._settings.advertised_host or self._settings.host
        if host in ("0.0.0.0", "::"):
            with socket.socket(self.family, socket.SOCK_DGRAM) as probe, suppress(OSError):
                probe.connect((peer.host, peer.port))  # Asks the routing table; sends nothing.
                host = probe.getsockname()[0]
        if peer.transport != "tls":
            return host, self.port
        # With no TLS listener, the only way back to us is the connection itself.
        return host, self.tls_port or self._connection_to(peer).local_port or self.port

    def send(self, data: bytes, peer: Peer) -> None:
        if self._udp is None:
            return
        if peer.reliable:
            self._connection_to(peer).send(data)
            return
        try:
            self._check_route(peer)
            self._udp.sendto(data, (peer.host, peer.port))
        except BlockingIOError:
            pass  # As if lost on the way.
        except OSError as error:
            asyncio.get_running_loop().call_soon(
                self._receiver.undelivered, peer, [data], _explain(peer, error)
            )

    def _check_route(self, peer: Peer) -> None:
        if ip_address(self._settings.host).is_loopback and not ip_address(peer.host).is_loopback:
            raise OSError(
                f'sip.host is {self._settings.host}, which reaches only this machine; use "0.0.0.0"'
            )

    def _bind_pair(self) -> tuple[socket.socket, socket.socket]:
        """UDP and TCP share a port number. A free one for TCP may be taken for UDP, hence the tries."""
        host, port = self._settings.host, self._settings.port
        for _ in range(1 if port else 20):
            udp, tcp = socket.socket(self.family, socket.SOCK_DGRAM), None
            try:
                tcp = socket.create_server((host, port), family=self.family)
                udp.bind((host, tcp.getsockname()[1]))
            except OSError as error:
                failure = self._cannot_listen(port, error)
                udp.close()
                if tcp:
                    tcp.close()
            else:
                udp.setblocking(False)
                udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER_BYTES)
                return udp, tcp
        raise failure

    def _cannot_listen(self, port: int, error: OSError) -> RouteError:
        cause = {
            errno.EADDRINUSE: "another program has that port; stop it or change the port under [sip]",
            errno.EADDRNOTAVAIL: "this machine has no such address; a public one goes in sip.advertised_host",
        }.get(error.errno or 0, error.strerror)
        return RouteError(f"Cannot listen for SIP on {host_port(self._settings.host, port)}: {cause}")

    def _read(self) -> None:
        """One datagram for each turn of the loop, so that a burst cannot hold up the audio."""
        assert self._udp
        try:
            data, address = self._udp.recvfrom(65536)
        except OSError:
            return
        self._receiver.received(data, Peer("udp", address[0], address[1]))

    def _connection(self, peer: Peer | str) -> Connection:
        return Connection(peer, self._opened, self._receiver.received, self._closed)

    def _connection_to(self, peer: Peer) -> Connection:
        if peer not in self._connections:
            self._connections[peer] = connection = self._connection(peer)
            sock = None
            with suppress(OSError):  # Out of descriptors: reported by `_connect`.
                sock = socket.socket(self.family)
                sock.setblocking(False)
                sock.bind((self._settings.host, 0))
                connection.local_port = sock.getsockname()[1]
            task = asyncio.create_task(self._connect(connection, sock))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return self._connections[peer]

    async def _connect(self, connection: Connection, sock: socket.socket | None) -> None:
        loop, peer = asyncio.get_running_loop(), connection.peer
        try:
            if sock is None:
                raise OSError("no socket is free")
            self._check_route(peer)
            tls = (
                await self._client_context(self._ca_files.get(peer.name)) if peer.transport == "tls" else None
            )
            name = (peer.name or peer.host) if tls else None
            async with asyncio.timeout(CONNECT_S):
                await loop.sock_connect(sock, (peer.host, peer.port))
                handed_over, sock = sock, None
                await loop.create_connection(
                    lambda: connection, sock=handed_over, ssl=tls, server_hostname=name
                )
        except (OSError, ValueError) as error:
            self._closed(connection)
            self._receiver.undelivered(peer, connection.unsent, _explain(peer, error))
        finally:
            if sock:
                sock.close()

    async def _client_context(self, ca_file: Path | None) -> ssl.SSLContext:
        if ca_file not in self._contexts:
            try:
                self._contexts[ca_file] = await asyncio.to_thread(ssl.create_default_context, cafile=ca_file)
            except OSError as error:
                raise RouteError(f"Cannot load the trunk's ca_file {ca_file}: {error}") from None
        return self._contexts[ca_file]

    def _opened(self, connection: Connection) -> None:
        if not connection.ours:
            limit = MAX_CONNECTIONS if self._receiver.needs(connection.peer) else MAX_STRANGER_CONNECTIONS
            if len(self._connections) >= limit:
                connection.abort()
                return
        self._connections[connection.peer] = connection
        self._receiver.connected(connection.peer)

    def _closed(self, connection: Connection) -> None:
        if self._connections.get(connection.peer) is connection:
            del self._connections[connection.peer]
            self._receiver.disconnected(connection.peer)

    async def _keep_connections(self) -> None:
        """Keep our own connections alive through NAT, and close those that strangers leave open."""
        while True:
            await asyncio.sleep(KEEP_ALIVE_S)
            for connection in list(self._connections.values()):
                if connection.ours:
                    connection.send(PING)
                elif connection.checks_survived and not self._receiver.needs(connection.peer):
                    connection.abort()
                connection.checks_survived += 1


def _explain(peer: Peer, error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"the TLS certificate at {peer} is not trusted for {peer.name} ({error.verify_message}); "
            "check the host name, or set ca_file if the trunk has its own authority"
        )
    if (
        isinstance(error, ssl.SSLError | ConnectionResetError | ConnectionAbortedError)
        and peer.transport == "tls"
    ):
        return f"the TLS handshake with {peer} failed; check that this is the trunk's TLS port"
    if isinstance(error, ConnectionRefusedError):
        return f"nothing listens at {peer}; check the port and the transport"
    if isinstance(error, TimeoutError):
        return f"no connection to {peer} within {CONNECT_S} s; check the port, the transport and any firewall"
    code = getattr(error, "errno", None)
    return f"cannot reach {peer}: {os.strerror(code) if code else error}"
