"""The parent's side of the model processes: one queue, and children that are restarted when they die."""

import asyncio
import logging
import os
import pickle
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from haanji.pipeline.speech.failover import BackgroundTasks, SpeechError, describe
from haanji.pipeline.speech.local.child import LENGTH, pack

logger = logging.getLogger(__name__)

_HUNG_S = 60
_RESTART_PAUSE_S = 1
_BACKGROUND_NICENESS = 19


class _Crashed(SpeechError):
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
        for _ in range(count):
            self._tasks.start(self._supervise())

    async def ready(self) -> None:
        await self._settled.wait()
        if self._broken:
            raise SpeechError(self._broken)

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
            _fail(self._requests.get_nowait()[1], SpeechError(reason))

    async def _supervise(self) -> None:
        while True:
            loaded = False
            try:
                async with self._child() as (reader, writer):
                    loaded, cause = await _receive(reader)
                    if not loaded:
                        raise SpeechError(cause)
                    self._broken = None
                    self._settled.set()
                    await self._serve(reader, writer)
            except (OSError, EOFError, SpeechError) as error:
                if loaded:
                    logger.warning("The %s process stopped, and is being restarted", self._name)
                else:
                    self._refuse(f"{self._name} did not start: {describe(error)}")
                    await asyncio.sleep(_RESTART_PAUSE_S)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while True:
            # Reading while idle is how a child's death is noticed before a caller needs it.
            reply = asyncio.create_task(_receive(reader))
            job = asyncio.create_task(self._next_request())
            try:
                await asyncio.wait([reply, job], return_when=asyncio.FIRST_COMPLETED)
                if job.done():
                    writer.write(job.result()[0])
                began = time.monotonic()
                async with asyncio.timeout(None if self._background else _HUNG_S):
                    ok, result = await reply
                self.worked_s += (time.monotonic() - began) / self._count
                if not ok:
                    _fail(job.result()[1], SpeechError(result))
                elif not job.result()[1].done():
                    job.result()[1].set_result(result)
            finally:
                reply.cancel()
                if not job.cancel():
                    _fail(job.result()[1], _Crashed(f"{self._name} crashed"))

    async def _next_request(self) -> tuple[bytes, asyncio.Future[Any]]:
        while (job := await self._requests.get())[1].done():
            pass
        return job

    @asynccontextmanager
    async def _child(self) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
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
        try:
            if self._background:
                os.setpriority(os.PRIO_PROCESS, process.pid, _BACKGROUND_NICENESS)
            reader, writer = await asyncio.open_unix_connection(sock=ours)
            try:
                yield reader, writer
            finally:
                writer.close()
        finally:
            self.pids.discard(process.pid)
            process.kill()
            await asyncio.to_thread(process.wait)


async def _receive(reader: asyncio.StreamReader) -> Any:
    return pickle.loads(await reader.readexactly(*LENGTH.unpack(await reader.readexactly(LENGTH.size))))


def _fail(answer: asyncio.Future[Any], error: Exception) -> None:
    if not answer.done():
        answer.set_exception(error)
