"""Real endpoints, certificates and outside programs, on loopback."""

import asyncio
import datetime
import ipaddress
import json
import os
import signal
import socket
import ssl
import sys
from contextlib import asynccontextmanager, closing, suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from haanji.telephony.events import Answered, Digit
from haanji.telephony.sip.endpoint import SipEndpoint
from haanji.telephony.sip.message import Framer, parse
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from tests.support import free_port, missing_peer, until
from tests.telephony.sip.audio import Pump, frames_of
from tests.telephony.sip.carrier import DIAL


def certificate(folder, name="localhost"):
    """A self-signed certificate with its key, in one PEM file."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    today, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    names = [x509.DNSName(name), *[x509.IPAddress(ipaddress.ip_address("127.0.0.1"))] * (name == "localhost")]
    made = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, today - day, today + day)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, folder / f"{name}.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(made.public_bytes(pem) + secret)
    return path


def free_ports(count=1):
    """The first of `count` neighbouring ports that are free for both UDP and TCP."""
    while True:
        first = free_port() & ~1
        with suppress(OSError):
            for port in range(first, first + count):
                for kind in (socket.SOCK_DGRAM, socket.SOCK_STREAM):
                    with socket.socket(type=kind) as sock:
                        sock.bind(("127.0.0.1", port))
            return first


class Leg:
    """A line that plays a tone, and keeps what it hears and is told."""

    def __init__(self, line, hz):
        self.line, self.events, self.pump = line, [], Pump(line, hz)
        line.listen(self.events.append)

    @property
    def digits(self):
        return "".join(event.key for event in self.events if isinstance(event, Digit))

    async def hears(self, hz, frames=25):
        wanted = frames_of(hz, self.pump.heard) + frames
        with suppress(TimeoutError):
            await until(lambda: self.line.ended.done() or frames_of(hz, self.pump.heard) >= wanted)
        assert Answered() in self.events and frames_of(hz, self.pump.heard) >= wanted, self.story()

    def story(self):
        report = self.line.report()
        return "\n".join([str(self.events), str(report["quality"]), *(e["text"] for e in report["trace"])])


class Phone:
    """An endpoint that answers every call."""

    def __init__(self, hz, sip, trunk):
        self.hz, self.taken, self._tasks = hz, [], []
        self.may_answer = lambda: True
        trunk = TrunkSettings(
            **{"uri": "127.0.0.1:9", "inbound_profile": "any", "options_interval_s": 0} | trunk
        )
        self.endpoint = SipEndpoint(
            SipSettings(**{"port": 0, "tls_port": 0} | sip), {"t": trunk}, self._incoming
        )

    def _incoming(self, line, profile):
        self.taken.append(Leg(line, self.hz))
        line.ring()
        self._tasks.append(asyncio.create_task(self._answer(line)))
        return True

    async def _answer(self, line):
        await until(self.may_answer)
        await line.answer()

    async def dial(self, dial=DIAL):
        return Leg(await self.endpoint.routes["t"].dial(dial), self.hz)

    async def rung(self):
        await until(lambda: self.taken)
        return self.taken.pop(0)


@asynccontextmanager
async def phone(hz=700, sip=None, **trunk):
    made = Phone(hz, sip or {}, trunk)
    await made.endpoint.start()
    try:
        yield made
    finally:
        await made.endpoint.close()


@asynccontextmanager
async def running(*command, folder, port=None):
    """Run a program in a process group of its own, and wait until it has bound `port`."""
    with (folder / "output.log").open("wb") as output:
        process = await asyncio.create_subprocess_exec(
            *map(str, command),
            cwd=folder,
            stdin=asyncio.subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )

    def bound():
        assert process.returncode is None
        return any(c.laddr.port == port for c in psutil.Process(process.pid).net_connections())

    try:
        if port:
            await until(bound)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
        print((folder / "output.log").read_text(errors="replace")[-3000:])


@asynccontextmanager
async def softphone(name, folder, **options):
    """Yields a function that gives baresip or pyVoIP a command."""
    find_spec(name) or missing_peer(name)
    folder.mkdir(exist_ok=True)
    script = Path(__file__).parent / "peers" / "softphone.py"
    async with running(sys.executable, script, name, json.dumps(options), folder=folder) as process:
        await until((folder / "ready").exists)
        yield lambda command: process.stdin.write(f"{command}\n".encode())


def baresip(folder, port, their_port=9, *, calls=False, **more):
    folder.mkdir(exist_ok=True)
    options = {"transport": "udp", "pem": str(certificate(folder)), "calls": calls, **more}
    return softphone("baresip", folder, port=port, their_port=their_port, **options)


def heard_by(folder):
    path = folder / "heard.raw"
    return np.fromfile(path, np.int16) if path.exists() else np.zeros(0, np.int16)


async def it_hears(hz, folder, frames=25):
    wanted = frames_of(hz, heard_by(folder)) + frames
    await until(lambda: frames_of(hz, heard_by(folder)) >= wanted)


@asynccontextmanager
async def stream_trunk(respond, pem=None):
    """A trunk on TCP, or on TLS with `pem`, that answers each INVITE. Yields its port and the INVITEs."""
    seen, context = [], pem and ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    if context:
        context.load_cert_chain(pem)

    async def serve(reader, writer):
        framer = Framer()
        with closing(writer), suppress(OSError):
            while data := await reader.read(65536):
                for invite in (parse(one) for one in framer.feed(data) if one.startswith(b"INVITE")):
                    seen.append(invite)
                    writer.write(bytes(respond(invite)))

    async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=context) as server:
        yield server.sockets[0].getsockname()[1], seen
