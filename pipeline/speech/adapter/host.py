"""Runs one Pipecat service outside a pipeline.

In a pipeline, a service reconnects by itself after seconds of back-off, and reports failure as a frame that
nobody awaits. Here its first error or disconnection closes it, so that another provider can take over.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from pipecat.clocks.base_clock import BaseClock
from pipecat.clocks.system_clock import SystemClock
from pipecat.frames.frames import CancelFrame, ErrorFrame, Frame, StartFrame
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor, FrameProcessorSetup
from pipecat.services.ai_service import AIService
from pipecat.utils.asyncio.task_manager import TaskManager

from haanji.pipeline.failover import ProviderError, describe
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.tasks import BackgroundTasks

S = TypeVar("S", bound=AIService)

_OPEN_S, _CLOSE_S = 10, 3
_LAST_FRAMES_S = 0.02  # A service may disconnect as soon as it has queued its answer.


class Hosts:
    """All of an engine's hosted services, so that they can be closed together."""

    def __init__(self) -> None:
        self.open: set[ServiceHost[Any]] = set()
        self.tasks = BackgroundTasks()
        self.nowhere = _Sink(None)
        """Closed services are linked to it, so that they are freed without a full garbage collection."""

    async def close(self) -> None:
        for host in list(self.open):
            host.close()
        await self.tasks.finish()


class _Sink(FrameProcessor):
    def __init__(self, receive: Callable[[Frame], None] | None) -> None:
        super().__init__(enable_direct_mode=True)
        self.receive = receive

    async def queue_frame(self, frame: Frame, *_: Any, **__: Any) -> None:
        if self.receive:
            self.receive(frame)


class ServiceHost(Generic[S]):
    """The service opens in the background, and is closed without anyone waiting for it."""

    def __init__(
        self,
        hosts: Hosts,
        provider: Provider,
        make: Callable[[], Awaitable[S]],
        clock: BaseClock | None = None,
    ) -> None:
        self.provider = provider
        self.error: str | None = None
        self._hosts = hosts
        self._service: S | None = None
        self._sink = _Sink(self._receive)
        self._changed = asyncio.Event()
        self._started = False
        # Services get Pipecat's usual sample rates, since some work at no others, whatever they are told.
        self._setup = FrameProcessorSetup(clock or SystemClock(), TaskManager(), None)  # type: ignore[arg-type]
        self._opening = hosts.tasks.start(self._open(make))
        hosts.open.add(self)

    @property
    def alive(self) -> bool:
        return self.error is None

    @property
    def ready(self) -> bool:
        return self._started and self.alive

    async def service(self) -> S:
        """Waits until it has started. Raises ProviderError if it has failed."""
        await self.until(lambda: self._started)
        self.check()
        assert self._service is not None
        return self._service

    async def send(self, frame: Frame) -> None:
        service = await self.service()
        await service.process_frame(frame, FrameDirection.DOWNSTREAM)
        self.check()

    async def until(self, condition: Callable[[], object]) -> None:
        """Waits for the service's frames to make a condition true. Raises ProviderError if it fails first."""
        while not condition():
            self.check()
            self._changed.clear()
            await self._changed.wait()

    def check(self) -> None:
        if self.error:
            raise ProviderError(self.error)

    def close(self, reason: str = "the connection is closed") -> None:
        if self.error is None:
            self.error = self.provider.masked(reason) or "it failed"
            self._changed.set()
            self._hosts.open.remove(self)
            self._opening.cancel()
            self._hosts.tasks.start(self._close())

    def on_frame(self, frame: Frame) -> None:
        """Takes each frame that the service pushes downstream."""

    def _receive(self, frame: Frame) -> None:
        if isinstance(frame, StartFrame):
            self._started = True
        elif isinstance(frame, ErrorFrame):
            self.close(frame.error)
        elif self.alive:
            self.on_frame(frame)
        self._changed.set()

    def _on_error(self, _service: S, frame: ErrorFrame) -> None:
        self.close(frame.error)

    async def _on_disconnected(self, *_: object) -> None:
        if self.alive:
            await asyncio.sleep(_LAST_FRAMES_S)
            self.close("the vendor closed the connection")

    async def _open(self, make: Callable[[], Awaitable[S]]) -> None:
        try:
            async with asyncio.timeout(None if self.provider.is_local else _OPEN_S):
                self._service = service = await make()
                service.add_event_handler("on_error", self._on_error)
                service.add_event_handler("on_disconnected", self._on_disconnected)
                service.link(self._sink)
                await service.setup(self._setup)
                await service.queue_frame(StartFrame())
                await self.until(lambda: self._started)
        except Exception as error:
            self.close(describe(error))

    async def _close(self) -> None:
        await asyncio.wait([self._opening])
        service, self._service, self._sink.receive = self._service, None, None
        if service is None:
            return
        service.link(self._hosts.nowhere)
        service.remove_event_handler("on_error", self._on_error)
        service.remove_event_handler("on_disconnected", self._on_disconnected)
        with suppress(Exception):
            async with asyncio.timeout(_CLOSE_S):
                await service.cancel(CancelFrame())
        with suppress(Exception):
            async with asyncio.timeout(_CLOSE_S):
                await service.cleanup()  # type: ignore[no-untyped-call]
        if left := self._setup.task_manager.current_tasks():
            for task in left:
                task.cancel()
            await asyncio.wait(left, timeout=_CLOSE_S)
