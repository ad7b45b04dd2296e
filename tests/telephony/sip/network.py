"""An event loop in virtual time, and a seeded in-memory network to put under real endpoints."""

import asyncio
import functools
import random
import selectors
import socket
from unittest import mock

from haanji.telephony.sip.address import Peer

HOST = "127.0.0.1"


class VirtualLoop(asyncio.SelectorEventLoop):
    """Jumps to its next timer instead of sleeping."""

    def __init__(self):
        loop = self
        self.now = 1000.0
        self.network = Network()

        class Selector(selectors.DefaultSelector):
            def select(self, timeout=None):
                ready = super().select(0)
                if not ready:
                    assert timeout is not None, "the test waits for something that can never happen"
                    loop.now += timeout
                return ready

        super().__init__(Selector())

    def time(self):
        return self.now

    def run_in_executor(self, executor, function, *args):
        future = self.create_future()
        future.set_result(function(*args))
        return future


class Network:
    def __init__(self):
        self.ports = {}
        self.rng = random.Random(0)
        self.loss = self.duplicates = self.jitter_s = 0
        self.sent = self.lost = 0

    def carry(self, data, source, destination):
        self.sent += 1
        if self.rng.random() < self.loss:
            self.lost += 1
            return
        for _ in range(1 + (self.rng.random() < self.duplicates)):
            delay_s = 0.01 + self.rng.random() * self.jitter_s + self.sent * 1e-9
            asyncio.get_running_loop().call_later(delay_s, self._deliver, data, source, destination)

    def _deliver(self, data, source, destination):
        if receive := self.ports.get((destination.host, destination.port)):
            receive(data, source)


def network():
    return asyncio.get_running_loop().network


def now():
    return asyncio.get_running_loop().time()


class MemorySockets:
    family = socket.AF_INET

    def __init__(self, settings, trunks, receiver):
        self.port = settings.port
        self.tls_port = 0
        self._host = settings.advertised_host or HOST
        self._receiver = receiver

    async def open(self):
        network().ports[HOST, self.port] = self._receiver.received

    async def close(self):
        network().ports.pop((HOST, self.port), None)

    def local(self, peer):
        return self._host, self.port

    def send(self, data, peer):
        network().carry(data, Peer("udp", HOST, self.port), peer)


def virtual(test):
    """Run an async test in virtual time, with SIP on the in-memory network and seeded identifiers."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        errors, seeds = [], iter(range(1000))
        with (
            mock.patch("haanji.telephony.sip.driver.Sockets", MemorySockets),
            mock.patch("haanji.telephony.sip.driver.SystemRandom", lambda: random.Random(next(seeds))),
            asyncio.Runner(loop_factory=VirtualLoop) as runner,
        ):
            runner.get_loop().set_exception_handler(lambda loop, context: errors.append(context))
            runner.run(test(*args, **kwargs))
        assert not errors

    return run
