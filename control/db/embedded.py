"""A private Postgres in the data folder, shared by every command that runs on it at once.

It listens on loopback behind a random password and has no Unix socket. Three file locks, which the kernel
frees when their holder dies, do the bookkeeping: `change` while starting or stopping, `users` shared by the
commands, and `running`, which the server's own processes inherit.
"""

import fcntl
import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from haanji.control.db.account import launch
from haanji.pipeline.errors import HaanjiError

_PATIENCE_S = 120
_OPTIONS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "max_connections": "200",
    "shared_buffers": "256MB",
    "random_page_cost": "1.1",
    "jit": "off",
    "log_checkpoints": "off",
    "log_error_verbosity": "terse",  # The details would quote rows, and so phone numbers.
    "log_min_error_statement": "panic",
}


class EmbeddedServer:
    """`start` and `stop` block, so call them in a thread."""

    def __init__(self, folder: Path, *, durable: bool = True) -> None:
        self._folder = folder.absolute()
        self._cluster = self._folder / "cluster"
        self._options = _OPTIONS if durable else _OPTIONS | {"fsync": "off", "full_page_writes": "off"}
        self._membership: IO[bytes] | None = None
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def exists(self) -> bool:
        return self._cluster.exists()

    @property
    def in_use(self) -> bool:
        with self._lock_file("users") as users:
            return not _try_lock(users)

    def retire(self) -> Path:
        """Put a stopped database where nothing will start it again, and say where that is."""
        return self._folder.rename(self._folder.with_name(f"postgres-moved-{time.strftime('%Y%m%d-%H%M%S')}"))

    def start(self) -> str:
        """Join the running server, or start it, and return its URL. Call it again if the server dies."""
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._changing():
                if self._membership is None:
                    self._membership = self._lock_file("users")
                    fcntl.flock(self._membership, fcntl.LOCK_SH)
                port = self._bring_up()
                password = (self._folder / "password").read_text()
        except OSError as error:
            raise HaanjiError(f"cannot start the embedded database in {self._folder}: {error}") from error
        return f"postgresql://haanji:{password}@127.0.0.1:{port}/postgres?sslmode=disable"

    def stop(self) -> None:
        """Leave. The last to leave shuts the server down."""
        if self._membership is None:
            return
        with self._membership as membership, self._changing():
            self._membership = None
            fcntl.flock(membership, fcntl.LOCK_UN)
            if not _try_lock(membership) or not self._running():
                return
            with suppress(ProcessLookupError, IndexError):
                os.kill(int(self._status()[0]), signal.SIGINT)
            for _ in self._waiting("stop"):
                if not self._running():
                    return

    def _bring_up(self) -> int:
        launched = False
        for _ in self._waiting("start"):
            if not self._running():
                if launched:
                    break
                self._launch()
                launched = True
            status = self._status()
            if status[7:8] == ["ready"] and _listening(int(status[3])):
                return int(status[3])
        raise self._failure("start")

    def _launch(self) -> None:
        with self._lock_file("running") as running, (self._folder / "log").open("wb") as log:
            fcntl.flock(running, fcntl.LOCK_EX)
            if not self._cluster.exists():
                self._create(log, running.fileno())
            # Nothing held `running`, so the file is stale even if another process now has that id.
            (self._cluster / "postmaster.pid").unlink(missing_ok=True)
            options = self._options | {"port": str(self._choose_port())}
            arguments = [f"--{name}={value}" for name, value in options.items()]
            self._child = launch("postgres", self._cluster, arguments, log, running.fileno())

    def _create(self, log: IO[bytes], running_fd: int) -> None:
        """Build the cluster beside its place, so that an interrupted first start leaves no half of one."""
        draft = self._folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        password = self._folder / "password"
        password.touch(mode=0o600)
        password.write_text(secrets.token_hex(32))
        password.chmod(0o644)  # initdb may be another user; our folder is what keeps the file private.
        arguments = ["-U", "haanji", "--auth=scram-sha-256", "-E", "UTF8", "--locale=C", "--no-instructions"]
        arguments += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        # Stretching adds nothing to a random password, and would stall the client's event loop.
        arguments += ["-c", "scram_iterations=1", *(["--no-sync"] if "fsync" in self._options else [])]
        with password.open("rb") as source:
            arguments.append(f"--pwfile=/dev/fd/{source.fileno()}")
            code = launch("initdb", draft, arguments, log, running_fd, source.fileno()).wait()
        password.chmod(0o600)
        if code:
            raise self._failure("initialise")
        draft.rename(self._cluster)

    def _choose_port(self) -> int:
        """The last port if it is free, so that a URL outlives a restart."""
        note = self._folder / "port"
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", int(note.read_text())))
            except (OSError, ValueError):
                probe.bind(("127.0.0.1", 0))
            port: int = probe.getsockname()[1]
        note.write_text(str(port))
        return port

    def _running(self) -> bool:
        if self._child:
            self._child.poll()
        with self._lock_file("running") as running:
            return not _try_lock(running)

    def _status(self) -> list[str]:
        """The lines of postmaster.pid: the process id first, the port fourth and the state eighth."""
        try:
            return [line.strip() for line in (self._cluster / "postmaster.pid").read_text().splitlines()]
        except FileNotFoundError:
            return []

    def _waiting(self, goal: str) -> Iterator[None]:
        deadline = time.monotonic() + _PATIENCE_S
        while time.monotonic() < deadline:
            yield
            time.sleep(0.02)
        raise self._failure(goal)

    def _failure(self, goal: str) -> HaanjiError:
        log = self._folder / "log"
        last = " ".join(log.read_text(errors="replace").splitlines()[-3:])
        return HaanjiError(f"the embedded database did not {goal}: {last} (see {log})")

    def _lock_file(self, name: str) -> IO[bytes]:
        return (self._folder / f"{name}.lock").open("ab")

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock_file("change") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def _try_lock(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
