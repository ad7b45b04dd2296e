"""Runs a call's Pipecat pipeline, and reports a profile's processor that raises or hangs."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from pipecat.frames import frames
from pipecat.frames.frames import Frame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.utils.asyncio.task_manager import TaskManager
from pipecat.workers.base_worker import WorkerParams

from haanji.media.samples import RATE
from haanji.pipeline.processors import CallProcessors
from haanji.pipeline.voice.stages import GuardedObserver, PipelineStage, ProcessorChain

CLOSE_TIMEOUT_S = 1.0
START_TIMEOUT_S = 10.0
MAX_QUEUED_FRAMES = 10_000
_LONGEST_DETAIL = 300


class PipelineRunner:
    """Runs processors in a Pipecat worker. Frames may be sent at once, and wait until it has started."""

    def __init__(self, on_failure: Callable[[str], None]) -> None:
        self.started = asyncio.Event()
        self._on_failure: Callable[[str], None] | None = on_failure
        self._frames: asyncio.Queue[tuple[Callable[[Frame], Awaitable[None]], Frame]] = asyncio.Queue()
        self.remains: list[object] = []
        """Pipecat's objects, which refer to one another, once they have stopped, if none is a profile's."""
        self._places: list[ProcessorChain] = []
        self._occupied: list[ProcessorChain] = []
        self._starting: list[FrameProcessor] = []
        self._in_hand: dict[FrameProcessor, set[int]] = {}
        """The frames that each of the profile's processors is working on."""

    @property
    def busy(self) -> bool:
        """Whether a profile's processors have frames that the call is waiting for."""
        return any(place.busy for place in self._places)

    def place(
        self, first: PipelineStage, processors: Sequence[FrameProcessor], last: PipelineStage
    ) -> ProcessorChain:
        for processor in processors:
            self._in_hand[processor] = set()
            processor.add_event_handler("on_before_process_frame", self._on_taken)
            processor.add_event_handler("on_after_process_frame", self._on_done)
            processor.add_event_handler("on_before_push_frame", self._on_push)
            self._starting.append(processor)
            for part in _with_inner(processor):
                part.add_event_handler("on_error", self._on_error)
        self._places.append(
            place := ProcessorChain(first, processors, last, self.send, self._on_stuck, self.started)
        )
        if processors:
            self._occupied.append(place)
        return place

    def check(self) -> None:
        """Finds a processor that hung on a frame which nothing was waiting for."""
        for place in self._occupied:
            place.mark(lambda: None)

    def start(self, processors: list[FrameProcessor], added: CallProcessors) -> None:
        self._worker = PipelineWorker(
            Pipeline(processors),
            params=PipelineParams(audio_in_sample_rate=RATE, audio_out_sample_rate=RATE),
            observers=[GuardedObserver(observer, self.fail) for observer in added.observers],
            cancel_timeout_secs=CLOSE_TIMEOUT_S,
            enable_rtvi=False,
            enable_turn_tracking=False,
            idle_timeout_secs=None,
        )
        self._worker.add_event_handler("on_pipeline_started", self._on_started)
        self._running = asyncio.create_task(self._worker.run(WorkerParams(TaskManager())))
        self._running.add_done_callback(self._on_stopped)
        self._pump = asyncio.create_task(self._deliver())

    def send(self, deliver: Callable[[Frame], Awaitable[None]], frame: Frame) -> None:
        if self._frames.qsize() < MAX_QUEUED_FRAMES:
            self._frames.put_nowait((deliver, frame))

    def fail(self, detail: str) -> None:
        """Takes the profile's processors out of use, so that the call can still apologise."""
        on_failure, self._on_failure = self._on_failure, None
        if on_failure:
            on_failure(detail[:_LONGEST_DETAIL])
        for place in self._places:
            place.close()

    async def close(self) -> None:
        self._on_failure = None
        self.fail("the call is over")
        self._pump.cancel()
        await self._worker.cancel()
        if not (await asyncio.wait([self._running], timeout=1.5 * CLOSE_TIMEOUT_S))[0]:
            self._running.cancel()
            for task in self._worker.task_manager.current_tasks():  # A processor is stuck in one.
                task.cancel()
        _, stuck = await asyncio.wait([self._running, self._pump], timeout=CLOSE_TIMEOUT_S)
        if not (stuck or self._places):
            self.remains = [self._worker, *_with_inner(self._worker.pipeline)]
        del self._running, self._pump  # A cancelled task's traceback leads back here.

    async def _on_started(self, _worker: PipelineWorker, _frame: frames.StartFrame) -> None:
        self.started.set()

    def _on_push(self, processor: FrameProcessor, frame: Frame) -> None:
        if self._starting and isinstance(frame, frames.StartFrame) and processor in self._starting:
            self._starting.remove(processor)

    def _on_taken(self, processor: FrameProcessor, frame: Frame) -> None:
        if isinstance(frame, frames.InterruptionFrame):  # It cancels the work on the others.
            self._in_hand[processor].clear()
        self._in_hand[processor].add(frame.id)

    def _on_done(self, processor: FrameProcessor, frame: Frame) -> None:
        self._in_hand[processor].discard(frame.id)

    def _on_stuck(self, holder: FrameProcessor | None) -> None:
        """In direct mode a processor holds up those before it, so the last one at work is to blame."""
        if working := [processor for processor, held in self._in_hand.items() if held]:
            self.fail(f"the processor {working[-1]} hung")
        else:
            self.fail(f"the processor {holder} did not pass a frame on")

    def _on_error(self, processor: FrameProcessor, frame: frames.ErrorFrame) -> None:
        if error := frame.exception:
            self.fail(f"the processor {processor} raised {type(error).__name__}: {error}")
        elif frame.fatal or not processor.is_usable:
            self.fail(f"the processor {processor} failed: {frame.error}")

    def _on_stopped(self, task: asyncio.Task[None]) -> None:
        error = None if task.cancelled() else task.exception()
        self.fail(f"the pipeline stopped: {error or 'a processor ended it'}")

    async def _deliver(self) -> None:
        try:
            async with asyncio.timeout(START_TIMEOUT_S if self._starting else None):
                await self.started.wait()
        except TimeoutError:
            self.fail(f"the processor {next(iter(self._starting), '')} hung, or did not pass StartFrame on")
            return
        while True:
            deliver, frame = await self._frames.get()
            await deliver(frame)


def _with_inner(processor: FrameProcessor) -> list[FrameProcessor]:
    return [processor, *(inner for part in processor.processors for inner in _with_inner(part))]
