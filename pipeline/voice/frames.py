"""The call's Pipecat pipeline, and the two turn strategies through which our decisions enter it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from pipecat.frames.frames import Frame, StartFrame, SystemFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.turns.user_start.base_user_turn_start_strategy import BaseUserTurnStartStrategy
from pipecat.turns.user_stop.base_user_turn_stop_strategy import BaseUserTurnStopStrategy
from pipecat.turns.user_turn_processor import UserTurnProcessor
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.utils.asyncio.task_manager import TaskManager
from pipecat.workers.base_worker import WorkerParams

from haanji.media.samples import RATE
from haanji.pipeline.speech.contract import CallSpeech, EarsFailedFrame, HeardFrame, PartialFrame

CLOSE_TIMEOUT_S = 1.0
NEVER_S = 86_400.0
MAX_QUEUED_FRAMES = 1000  # A minute of speech.

Listener = Callable[[HeardFrame | PartialFrame | EarsFailedFrame], None]


@dataclass
class FloorFrame(SystemFrame):
    """The caller has taken the floor, or given it up."""

    caller_has_it: bool


class MeaningStartStrategy(BaseUserTurnStartStrategy):
    """Starts a user turn when the turn logic says so, and not on every voice."""

    async def process_frame(self, frame: Frame) -> None:
        if isinstance(frame, FloorFrame) and frame.caller_has_it:
            # The playout queue has already been stopped; an interruption frame would only cancel tools.
            await self.report_user_turn_started(enable_interruptions=False)


class QuestionStopStrategy(BaseUserTurnStopStrategy):
    """Hands recognised words to the turn logic, and ends the user turn when that says so."""

    def __init__(self, listener: Listener) -> None:
        super().__init__()
        self._listener = listener

    async def process_frame(self, frame: Frame) -> None:
        if isinstance(frame, HeardFrame | PartialFrame | EarsFailedFrame):
            self._listener(frame)
        elif isinstance(frame, FloorFrame) and not frame.caller_has_it:
            await self.report_user_turn_stopped()


class CallPipeline:
    """Frames may be sent at once, from synchronous code; they wait until the pipeline has started."""

    def __init__(self, speech: CallSpeech, listener: Listener) -> None:
        self.started = asyncio.Event()
        self._listener = listener
        self._caller_has_floor = False
        self._frames: asyncio.Queue[Frame] = asyncio.Queue()
        self._turns = UserTurnProcessor(
            user_turn_strategies=UserTurnStrategies(
                [MeaningStartStrategy()], [QuestionStopStrategy(listener)]
            ),
            user_turn_stop_timeout=NEVER_S,
            enable_direct_mode=True,
        )
        self._pipeline = Pipeline([*speech.ears, self._turns])
        self._worker = PipelineWorker(
            self._pipeline,
            params=PipelineParams(audio_in_sample_rate=RATE, audio_out_sample_rate=RATE),
            cancel_timeout_secs=CLOSE_TIMEOUT_S,
            enable_rtvi=False,
            enable_turn_tracking=False,
            idle_timeout_secs=None,
        )
        self._worker.add_event_handler("on_pipeline_started", self._on_started)
        self._running = asyncio.create_task(self._worker.run(WorkerParams(TaskManager())))
        self._running.add_done_callback(self._on_stopped)
        self._pump = asyncio.create_task(self._deliver())

    def send(self, frame: Frame) -> None:
        if self._frames.qsize() < MAX_QUEUED_FRAMES:
            self._frames.put_nowait(frame)

    def caller_has_floor(self, has_it: bool) -> None:
        if has_it != self._caller_has_floor:
            self._caller_has_floor = has_it
            self.send(FloorFrame(has_it))

    async def close(self) -> None:
        self._running.remove_done_callback(self._on_stopped)
        self._pump.cancel()
        await self._worker.cancel()
        if not (await asyncio.wait([self._running], timeout=1.5 * CLOSE_TIMEOUT_S))[0]:
            self._running.cancel()
        await asyncio.wait([self._running, self._pump], timeout=CLOSE_TIMEOUT_S)

    def remains(self) -> list[object]:
        """The parts that refer to one another, if they have all stopped."""
        stopped = self._running.done() and self._pump.done()
        return [self, self._worker, *_with_inner(self._worker.pipeline)] if stopped else []

    async def _on_started(self, _worker: PipelineWorker, _frame: StartFrame) -> None:
        self.started.set()

    def _on_stopped(self, task: asyncio.Task[None]) -> None:
        error = None if task.cancelled() else task.exception()
        self._listener(EarsFailedFrame(f"the speech pipeline stopped: {error or 'it could not start'}"))

    async def _deliver(self) -> None:
        await self.started.wait()
        while True:
            frame = await self._frames.get()
            await (self._turns if isinstance(frame, FloorFrame) else self._pipeline).queue_frame(frame)


def _with_inner(processor: FrameProcessor) -> list[FrameProcessor]:
    return [processor, *(inner for part in processor.processors for inner in _with_inner(part))]
