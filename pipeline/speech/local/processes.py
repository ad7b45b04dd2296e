"""The parent's side of the model processes: one queue, and children restarted if they die or hang."""

import asyncio
import logging
import os
import pickle
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

import psutil

from haanji.pipeline.failover import ProviderError, describe
from haanji.pipeline.speech.local.child import LENGTH, pack
from haanji.pipeline.tasks import BackgroundTasks

logger = logging.getLogger(__name__)

_WATCH_S = 0.5
_STILL_CHECKS = 3  # A child that neither runs nor waits for a core this many times in a row is hung.
_MOST_CPU_S = 30  # for one request
_RESTART_PAUSE_S = 1
_BACKGROUND_NICENESS = 19


class _Crashed(ProviderError):
    pass


class ModelProcesses:
    """Children get one request at a time, so one that is given up while it waits costs nothing.

    `background` children use only spare CPU, so a backlog doubles their number, to one for every core.
    """

    def __init__(self, module: str, arguments: Sequence[object], count: int, *, background: bool = False):
        self._name = module.rpartition(".")[2]
        self._command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
        self._background = background
        self._requests: asyncio.Queue[tuple[bytes, asyncio.Future[Any]]] = asyncio.Queue()
        self._settled = asyncio.Event()
        self._broken: str | None = None
        self._tasks = BackgroundTasks()
        self._count = count
        self._most = 2 * count if background else count
        self.worked_s = 0.0
        """How long a child has spent on requests, on average."""
        self.pids: set[int] = set()
        self._serving: set[int] = set()
        self._busy: dict[int, object] = {}
        """Each child that has a request, and that request."""
        for _ in range(count):
            self._tasks.start(self._supervise())

    @property
    def fault(self) -> str | None:
        """Why no child can take a request now, once they have had the time to start."""
        if self._serving or not self._settled.is_set():
            return None
        return self._broken or f"the {self._name} process stopped or hung, and is being restarted"

    async def ready(self) -> None:
        await self._settled.wait()
        if self._broken:
            raise ProviderError(self._broken)

    async def ask(self, *request: object) -> Any:
        try:
            return await self._ask_once(request)
        except _Crashed:
            return await self._ask_once(request)

    async def close(self) -> None:
        await self._tasks.cancel()
        self._refuse(f"{self._name} is closed")

    async def _ask_once(self, request: object) -> Any:
        await self.ready()
        answer = asyncio.get_running_loop().create_future()
        self._requests.put_nowait((pack(request), answer))
        if self._requests.qsize() > self._count and self._count < self._most:
            self._count += 1
            self._tasks.start(self._supervise())
        return await answer

    def _refuse(self, reason: str) -> None:
        self._broken = reason
        self._settled.set()
        while not self._requests.empty():
            _fail(self._requests.get_nowait()[1], ProviderError(reason))

    async def _supervise(self) -> None:
        tried = False  # A child that dies while it loads is given one more try before requests are refused.
        while True:
            loaded = False
            try:
                async with self._child() as (pid, reader, writer):
                    loaded, cause = await _receive(reader)
                    if not loaded:
                        raise ProviderError(cause)
                    self._broken = None
                    self._settled.set()
                    self._serving.add(pid)
                    await self._serve(pid, reader, writer)
            except (OSError, EOFError, ProviderError) as error:
                again, tried = loaded or (isinstance(error, EOFError) and not tried), not loaded
                if again:
                    logger.warning("The %s process stopped, and is being restarted", self._name)
                else:
                    self._refuse(f"{self._name} did not start: {describe(error)}")
                    await asyncio.sleep(_RESTART_PAUSE_S)

    async def _serve(self, pid: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while True:
            # Reading while idle is how a child's death is noticed before a caller needs it.
            reply = asyncio.create_task(_receive(reader))
            job = asyncio.create_task(self._next_request())
            try:
                await asyncio.wait([reply, job], return_when=asyncio.FIRST_COMPLETED)
                if job.done():
                    writer.write(job.result()[0])
                    self._busy[pid] = job
                began = time.monotonic()
                ok, result = await reply
                self.worked_s += (time.monotonic() - began) / self._count
                if not ok:
                    _fail(job.result()[1], ProviderError(result))
                elif not job.result()[1].done():
                    job.result()[1].set_result(result)
            finally:
                self._busy.pop(pid, None)
                reply.cancel()
                if not job.cancel():
                    _fail(job.result()[1], _Crashed(f"{self._name} crashed"))

    async def _watch(self, pid: int) -> None:
        """Kills a child that hangs. Time alone cannot tell, since a busy machine starves a healthy one."""
        with suppress(psutil.Error):
            child = psutil.Process(pid)
            request, still, began_s, used_s = None, 0, 0.0, 0.0
            while still < _STILL_CHECKS and used_s - began_s < _MOST_CPU_S:
                await asyncio.sleep(_WATCH_S)
                before_s, used_s, status = used_s, sum(child.cpu_times()[:2]), child.status()
                if (current := self._busy.get(pid)) is None or current is not request:
                    request, began_s = current, used_s
                stuck = current is not None and status == psutil.STATUS_SLEEPING and used_s == before_s
                still = still + 1 if stuck or status == psutil.STATUS_STOPPED else 0
            logger.warning("The %s process hangs", self._name)
            child.kill()

    async def _next_request(self) -> tuple[bytes, asyncio.Future[Any]]:
        while (job := await self._requests.get())[1].done():
            pass
        return job

    @asynccontextmanager
    async def _child(self) -> AsyncIterator[tuple[int, asyncio.StreamReader, asyncio.StreamWriter]]:
        ours, theirs = socket.socketpair()
        with theirs:
            # Popen uses vfork, where uvloop would copy our page tables. A group of its own spares the child
            # the Ctrl-C that starts a drain.
            environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
            process = subprocess.Popen(
                self._command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=environment,
                process_group=0,
            )
        self.pids.add(process.pid)
        watching = asyncio.create_task(self._watch(process.pid))
        try:
            if self._background:
                os.setpriority(os.PRIO_PROCESS, process.pid, _BACKGROUND_NICENESS)
            reader, writer = await asyncio.open_unix_connection(sock=ours)
            try:
                yield process.pid, reader, writer
            finally:
                writer.close()
        finally:
            watching.cancel()
            self.pids.discard(process.pid)
            self._serving.discard(process.pid)
            process.kill()
            await asyncio.to_thread(process.wait)


async def _receive(reader: asyncio.StreamReader) -> Any:
    return pickle.loads(await reader.readexactly(*LENGTH.unpack(await reader.readexactly(LENGTH.size))))


def _fail(answer: asyncio.Future[Any], error: Exception) -> None:
    if not answer.done():
        answer.set_exception(error)
