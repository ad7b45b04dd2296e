"""Keeps N workers running, replaces them on SIGHUP, and drains them on SIGTERM."""

import asyncio
import logging
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from haanji.pipeline.errors import HaanjiError
from haanji.process import announce, on_stop_signals
from haanji.settings import Role, Settings
from haanji.telephony.sip.address import Peer
from haanji.web import listen, local_url, owner_token
from haanji.workers.front import Front, Seat
from haanji.workers.link import Link, link_pair
from haanji.workers.member import BEAT_S, Orders
from haanji.workers.reload import fixed_at_start

logger = logging.getLogger(__name__)

HUNG_S = 60
_LONGEST_PAUSE_S = 30
_STEADY_S = 60


def installed_python() -> str:
    """The Python of the install that our command now leads to, as an upgrade may have switched a link."""
    python = Path(sys.argv[0]).resolve().with_name("python")
    is_environment = python.exists() and (python.parent.parent / "pyvenv.cfg").exists()
    return str(python) if is_environment else sys.executable


class _Worker:
    """One child process. Its process id is its number."""

    def __init__(self, orders: Orders, front: Front) -> None:
        self.seat: Seat | None = None
        self.outdated = self.dismissed = False
        self.problem: str | None = None
        self.profiles: list[str] = []
        self.began_s = asyncio.get_running_loop().time()
        self._front = front
        ours, theirs = link_pair()
        with theirs:
            command = [installed_python(), "-P", "-m", "haanji.workers.main", orders.model_dump_json()]
            # A group of its own spares it the Ctrl-C, which it would count as a second one.
            self.process = subprocess.Popen(command, stdin=theirs.fileno(), process_group=0)
        self.number = self.process.pid
        handlers: dict[str, Callable[..., None]] = {
            "status": self._on_status,
            "failed": self._on_failure,
            "profiles": self.profiles.extend,
            "http": front.pass_on,
            "sip": lambda data, peer: front.sip.send(data, Peer(*peer)),
            "metrics": lambda samples: front.tell_all("metrics", self.number, samples, but=self.number),
        }
        self.link = Link(ours, handlers, lambda: front.unseat(self.number))

    @property
    def leaving(self) -> bool:
        return self.dismissed or bool(self.seat and self.seat.draining)

    def dismiss(self) -> None:
        self.dismissed = True
        self.link.send("drain")
        if self.seat:
            self.seat.draining = True

    def _on_status(
        self, worker_id: str, calls: int, has_room: bool, draining: bool, hosts: list[str]
    ) -> None:
        if self.seat is None:
            self.seat = Seat(worker_id, self.link)
            self._front.seat(self.number, self.seat)
            if not self.dismissed:
                logger.info("Worker %s is ready", worker_id)
        self.seat.calls, self.seat.has_room, self.seat.draining = calls, has_room, draining or self.dismissed
        self.seat.sip_hosts, self.seat.silent_beats = frozenset(hosts), 0

    def _on_failure(self, problem: str) -> None:
        self.problem = problem


class Supervisor:
    def __init__(self, settings: Settings, config: Path | None, role: Role, count: int) -> None:
        self._settings, self._config, self._role, self._count = settings, config, role, count
        self._workers: list[_Worker] = []
        self._announced = self._stopping = False
        self._failures = 0
        self._pause_until_s = 0.0

    async def run(self) -> None:
        settings = self._settings
        owner_token(settings)
        with listen(settings.http) as listener:
            self._front = front = Front(listener, settings.sip)
            try:
                if settings.trunks and self._role != "api":
                    await front.sip.open()
                self._orders = Orders(
                    config=self._config,
                    role=self._role,
                    url=local_url(settings.http.host, listener.getsockname()[1]),
                    sip_port=front.sip.port,
                    tls_port=front.sip.tls_port,
                    fixed=fixed_at_start(settings),
                )
                on_stop_signals(self._stop)
                asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self._reload)
                await self._supervise()
            finally:
                await front.sip.close()

    async def _supervise(self) -> None:
        refusal = None
        while self._workers or not self._stopping:
            for worker in [worker for worker in self._workers if worker.process.poll() is not None]:
                if (problem := self._bury(worker)) and not self._announced:
                    refusal = refusal or problem
                    self._stop()
            if not self._stopping:
                self._fill()
            await asyncio.sleep(BEAT_S)
            self._watch_for_hangs()
        if refusal:
            raise HaanjiError(refusal)

    def _fill(self) -> None:
        """Outdated workers go on serving until their successors are ready."""
        staying = [worker for worker in self._workers if not worker.leaving]
        current = [worker for worker in staying if not worker.outdated]
        ready = sum(worker.seat is not None for worker in current)
        for worker in [worker for worker in staying if worker.outdated][self._count - ready :]:
            worker.dismiss()
        if ready == self._count and not self._announced:
            self._announced = True
            announce(self._settings, self._orders.url)
        # One goes first, so that downloads, migrations and any complaint about the settings happen once.
        wanted = self._count if ready else 1
        if asyncio.get_running_loop().time() >= self._pause_until_s and len(current) < wanted:
            serving = sorted({name for worker in staying if worker.outdated for name in worker.profiles})
            orders = self._orders.model_copy(update={"serving": serving})
            try:
                for _ in range(wanted - len(current)):
                    self._workers.append(_Worker(orders, self._front))
            except OSError as error:
                logger.error("Cannot start a worker: %s", error)
                self._back_off()

    def _bury(self, worker: _Worker) -> str | None:
        """Returns why it failed, if it never started."""
        self._workers.remove(worker)
        worker.link.close()
        self._front.unseat(worker.number)
        code = worker.process.returncode
        if worker.leaving and (code == 0 or worker.seat is None):
            return None
        how = f"it was killed by signal {-code}" if code < 0 else f"it exited with status {code}"
        if asyncio.get_running_loop().time() - worker.began_s > _STEADY_S:
            self._failures = 0
        if worker.seat:
            logger.error("Worker %s has stopped: %s", worker.seat.id, how)
        elif self._announced:
            logger.error("A new worker did not start, and will be tried again: %s", worker.problem or how)
        self._back_off()
        return None if worker.seat else worker.problem or f"a worker did not start: {how}"

    def _back_off(self) -> None:
        pause_s = min(2 ** min(self._failures, 10) - 1, _LONGEST_PAUSE_S)
        self._pause_until_s = asyncio.get_running_loop().time() + pause_s
        self._failures += 1

    def _watch_for_hangs(self) -> None:
        """Counts our own beats, not time, so that pausing the whole machine condemns nobody."""
        for worker in self._workers:
            if seat := self._front.seats.get(worker.number):
                seat.silent_beats += 1
                if seat.silent_beats == round(HUNG_S / BEAT_S):
                    logger.error("Worker %s has not answered for %d s, and is being killed", seat.id, HUNG_S)
                    worker.process.kill()

    def _reload(self) -> None:
        logger.info("Starting new workers; the old ones will finish their calls")
        self._failures, self._pause_until_s = 0, 0
        for worker in self._workers:
            worker.outdated = True
            if worker.seat is None:
                worker.dismiss()

    def _stop(self) -> None:
        for worker in self._workers:
            if self._stopping:
                worker.link.send("hang_up")
            worker.dismiss()
        self._stopping = True
