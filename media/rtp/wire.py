"""An RTP session on non-blocking sockets, which the tick reads itself: no callback or task per packet."""

import random
import socket
import time

from haanji.media.rtp.latch import Address
from haanji.media.rtp.ports import PortPool
from haanji.media.rtp.session import RtpSession
from haanji.media.samples import Samples

MAX_DATAGRAM = 1400
READS_PER_TICK = 64
BACKLOG_READS = 1024
UNATTENDED_S = 0.5
DRAIN_S = 0.3
RTCP_INTERVAL_S = 5.0


class RtpWire(RtpSession):
    """Binds at once, so that the port can go into an offer. Raises OSError when no port is free."""

    unheard_ms = 0

    def __init__(self, pool: PortPool) -> None:
        super().__init__()
        self._pool = pool
        self._rtp, self._rtcp = pool.acquire()
        self.port: int = self._rtp.getsockname()[1]
        self._closed = False
        self._read_s = self._drained_s = float("-inf")
        self._report_s: float | None = None

    def close(self) -> None:
        if not self._closed:
            # The end of the caller's last word may still be waiting, and can be received after this.
            if self._read_s >= 0:
                self._read(self._rtp, self._read_s, READS_PER_TICK)
            self._closed = True
            self._pool.release(self._rtp, self._rtcp)

    def receive(self, now: float) -> Samples | None:
        if now - self._drained_s < DRAIN_S:
            # Asking an empty socket costs as much as a packet does, so most ticks stop at their frame.
            self._read(self._rtp, now, READS_PER_TICK, until_frame=True)
        else:
            self._drain(now)
        self._read_s = now
        return self.next_frame(now)

    def send(self, frame: Samples | None, now: float) -> None:
        for data, address in self.packetize(frame):
            self._write(self._rtp, data, address)

    def clear(self) -> None:
        """RTP is played as it arrives, so the far end holds nothing to drop."""

    def _drain(self, now: float) -> None:
        unattended, self._drained_s = now - self._read_s > UNATTENDED_S, now
        self._read(self._rtp, now, BACKLOG_READS if unattended else READS_PER_TICK)
        if unattended and self._jitter.delay_ms > 100:
            self._jitter.restart()  # What queued up while no clock served this wire would stay as delay.
        self._serve_rtcp(now)

    def _serve_rtcp(self, now: float) -> None:
        self._read(self._rtcp, now, READS_PER_TICK)
        if self._report_s is not None:
            if now < self._report_s:
                return
            if report := self.report(now, time.time()):
                self._write(self._rtcp, *report)
        self._report_s = now + RTCP_INTERVAL_S * random.uniform(0.5, 1.5)

    def _read(self, sock: socket.socket, now: float, limit: int, *, until_frame: bool = False) -> None:
        while limit:
            limit -= 1
            try:
                data, source = sock.recvfrom(MAX_DATAGRAM + 1)
            except OSError:  # Nothing is waiting, or the wire was closed.
                return
            if len(data) > MAX_DATAGRAM:
                self.dropped["oversized"] += 1
            else:
                self.accept(data, source[:2], now)
            if until_frame and self._jitter.has_next():
                return

    def _write(self, sock: socket.socket, data: bytes, address: Address) -> None:
        try:
            sock.sendto(data, address)
        except OSError:
            if not self._closed:
                self.dropped["unsendable"] += 1
