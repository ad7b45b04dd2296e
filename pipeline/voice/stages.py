"""The engine's own processors in a call's pipeline, and the stretches between them that hold a profile's."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pipecat.frames.frames import ControlFrame, Frame
from pipecat.observers.base_observer import BaseObserver
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

HUNG_S = 4.0
"""How long a profile's processors may hold the call's frames and let none out."""
_LOOKS = 8

Send = Callable[[Callable[[Frame], Awaitable[None]], Frame], None]
"""Queues a frame for a method that delivers it, so that synchronous code can keep frames in order."""


@dataclass
class MarkerFrame(ControlFrame):
    """Follows some frames through a profile's processors. When it comes out, those are done with them."""

    then: Callable[[], None]
    holder: FrameProcessor | None = None
    interruptible: bool = field(default=False, init=False)


class PipelineStage(FrameProcessor):
    """Offers each downstream frame to its takers, and passes on those that none takes."""

    def __init__(self, name: str, *takers: Callable[[Frame], bool]) -> None:
        super().__init__(name=name, enable_direct_mode=True)
        self.takers = list(takers)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if direction is FrameDirection.UPSTREAM or not any(take(frame) for take in self.takers):
            await self.push_frame(frame, direction)


class ProcessorChain:
    """A profile's processors at one place, between the stage that feeds them and the one that follows."""

    def __init__(
        self,
        first: PipelineStage,
        processors: Sequence[FrameProcessor],
        last: PipelineStage,
        send: Send,
        on_stuck: Callable[[FrameProcessor | None], None],
        started: asyncio.Event,
    ) -> None:
        self._started = started
        self.take: Callable[[Frame], bool] = lambda frame: False
        """Gets each frame that comes out, and says whether it ends here."""
        self.closed = False
        self._first = first
        self._send = send
        self._on_stuck = on_stuck
        self._markers: deque[MarkerFrame] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._moved = False
        last.takers.append(self._arrived)
        for processor in (first, *processors):
            processor.add_event_handler("on_before_push_frame", self._hand_on)

    @property
    def busy(self) -> bool:
        return bool(self._markers)

    def send(self, *frames: Frame) -> None:
        for frame in () if self.closed else frames:
            self._send(self._first.push_frame, frame)

    def mark(self, then: Callable[[], None]) -> None:
        """Calls `then` once all that was sent has come out, or when the place is closed."""
        if self.closed:
            then()
            return
        self._markers.append(marker := MarkerFrame(then))
        self.send(marker)
        if not self._timer:
            self._watch()

    def close(self) -> None:
        self.closed = True
        if self._timer:
            self._timer.cancel()
        while self._markers:
            self._markers.popleft().then()

    def _hand_on(self, processor: FrameProcessor, frame: Frame) -> None:
        if isinstance(frame, MarkerFrame):
            frame.holder = processor.next

    def _watch(self, strikes: int = 0) -> None:
        """It looks several times, so that one stall of the whole event loop is not blamed on a processor."""
        self._moved = not self._started.is_set()  # Starting has a limit of its own.
        self._timer = asyncio.get_running_loop().call_later(HUNG_S / _LOOKS, self._check, strikes + 1)

    def _check(self, strikes: int) -> None:
        if self._moved or strikes < _LOOKS:
            self._watch(0 if self._moved else strikes)
        else:
            self._on_stuck(self._markers[0].holder or self._first.next)

    def _arrived(self, frame: Frame) -> bool:
        if self.closed:
            return isinstance(frame, MarkerFrame)
        if not isinstance(frame, MarkerFrame):
            taken = self.take(frame)
            self._moved |= taken
            return taken
        if self._markers and frame is self._markers[0]:
            self._markers.popleft()
            if self._timer:
                self._timer.cancel()
                self._timer = None
            if self._markers:
                self._watch()
            frame.then()
        return True


class GuardedObserver(BaseObserver):
    """Pipecat would stop feeding an observer that raises or hangs, and queue its frames for ever."""

    def __init__(self, observer: BaseObserver, on_failure: Callable[[str], None]) -> None:
        super().__init__(observe_every_push=observer.observe_every_push)
        self._observer = observer
        self._on_failure = on_failure
        self._failed = False

    async def setup(self, task_manager: Any) -> None:
        await super().setup(task_manager)
        await self._tell(self._observer.setup, task_manager)

    async def cleanup(self) -> None:
        await self._tell(self._observer.cleanup)

    async def on_pipeline_started(self) -> None:
        await self._tell(self._observer.on_pipeline_started)

    async def on_processor_setup(self, data: Any) -> None:
        await self._tell(self._observer.on_processor_setup, data)

    async def on_process_frame(self, data: Any) -> None:
        if not isinstance(data.frame, MarkerFrame):
            await self._tell(self._observer.on_process_frame, data)

    async def on_push_frame(self, data: Any) -> None:
        if not isinstance(data.frame, MarkerFrame):
            await self._tell(self._observer.on_push_frame, data)

    async def _tell(self, method: Callable[..., Awaitable[None]], *arguments: object) -> None:
        if self._failed:
            return
        try:
            async with asyncio.timeout(HUNG_S) as limit:
                await method(*arguments)
        except Exception as error:
            self._failed = True
            cause = "hung" if limit.expired() else f"raised {type(error).__name__}: {error}"
            self._on_failure(f"the observer {self._observer} {cause}")
