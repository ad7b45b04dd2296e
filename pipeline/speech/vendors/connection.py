"""The life of one hosted service: opened in the background, and closed without anyone waiting for it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from pipecat.clocks.system_clock import SystemClock
from pipecat.processors.frame_processor import FrameProcessorSetup
from pipecat.utils.asyncio.task_manager import TaskManager

from haanji.media.samples import RATE
from haanji.pipeline.speech.failover import BackgroundTasks, SpeechError, describe
from haanji.pipeline.speech.vendors.hosted import Hosted

S = TypeVar("S", bound=Hosted)

_OPEN_S, _GOODBYE_S = 10, 0.5


class Host:
    """What a pipeline would give its services."""

    def __init__(self) -> None:
        self.setup = FrameProcessorSetup(SystemClock(), TaskManager(), None, RATE, RATE)  # type: ignore[arg-type]
        self.chores = BackgroundTasks()
        self.connections: set[Connection[Hosted]] = set()

    async def close(self) -> None:
        for connection in list(self.connections):
            connection.close()
        await self.chores.finish()


class Connection(Generic[S]):
    def __init__(self, host: Host, make: Callable[[], S]) -> None:
        self._host = host
        self._service: S | None = None
        self._error: str | None = None
        self._opening = host.chores.start(self._open(make))
        host.connections.add(self)  # type: ignore[arg-type]

    @property
    def alive(self) -> bool:
        return not (self._error or (self._service and self._service.error))

    @property
    def ready(self) -> bool:
        return self._opening.done() and self.alive

    async def service(self) -> S:
        if not self._opening.done():
            await asyncio.wait([self._opening])
        if self._service is None or self._error:
            raise SpeechError(self._error)
        self._service.check()
        return self._service

    def close(self) -> None:
        if self in self._host.connections:
            self._host.connections.remove(self)  # type: ignore[arg-type]
            self._error = "the connection is closed"
            self._opening.cancel()
            self._host.chores.start(self._close())

    async def _open(self, make: Callable[[], S]) -> None:
        try:
            async with asyncio.timeout(_OPEN_S):
                self._service = make()
                await self._service.setup(self._host.setup)
                self._service.check()
                await self._service.confirmed()
        except Exception as error:
            self._error = describe(error)

    async def _close(self) -> None:
        await asyncio.wait([self._opening])
        if service := self._service:
            service.fail("the connection is closed")
            # Cutting the socket ends a goodbye that a stalled vendor ignores, and lets the clean-up finish.
            cut = asyncio.get_running_loop().call_later(_GOODBYE_S, service.abort)
            with suppress(Exception):
                await service.cleanup()  # type: ignore[no-untyped-call]
            cut.cancel()
            service.abort()
