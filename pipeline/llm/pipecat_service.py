"""Makes a provider of any Pipecat LLM service, through the frames that a pipeline would send it.

A service answers one request at a time, so a process keeps as many as it has requests in flight, each in a
small pipeline of its own, which its tool calls need. They are only collected here: the gateway runs them.
"""

import asyncio
import copy
import json
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

from pipecat.adapters.llm.schemas.function_schema import FunctionSchema
from pipecat.adapters.llm.schemas.tools_schema import ToolsSchema
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext, LLMSpecificMessage
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.llm_service import FunctionCallParams, LLMService
from pipecat.workers.runner import WorkerRunner

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.failover import describe
from haanji.pipeline.llm.contract import (
    SERVICE_CONTENT,
    Message,
    ModelError,
    Part,
    PassingError,
    Request,
    ToolCall,
    new_call_id,
)
from haanji.pipeline.llm.settings import ModelSettings
from haanji.pipeline.service_loader import create_service, load_service, secrets_in
from haanji.pipeline.tasks import BackgroundTasks
from haanji.pipeline.toolbox import ToolSpec

_MOST_IDLE = 32
_CLOSE_S = 1.0
_LATE_CALLS_S = 0.05


class _Output(FrameProcessor):
    """Queues what the service sends downstream, in order."""

    def __init__(self) -> None:
        super().__init__(enable_direct_mode=True)
        self.frames: asyncio.Queue[frames.Frame] = asyncio.Queue()

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        self.frames.put_nowait(frame)
        if isinstance(frame, frames.StartFrame | frames.CancelFrame | frames.EndFrame):
            await self.push_frame(frame, direction)


class _Instance:
    """One running service."""

    def __init__(self, service: LLMService[Any]) -> None:
        self._output = output = _Output()
        service.register_function(None, _decline)
        service.add_event_handler("on_error", lambda _, error: output.frames.put_nowait(error))
        self._worker = PipelineWorker(
            Pipeline([service, output]),
            cancel_timeout_secs=_CLOSE_S,
            enable_rtvi=False,
            enable_turn_tracking=False,
            idle_timeout_secs=None,
        )
        self._running = asyncio.create_task(self._run())
        self._running.add_done_callback(lambda _: output.frames.put_nowait(frames.ErrorFrame("it stopped")))

    async def _run(self) -> None:
        runner = WorkerRunner(handle_sigint=False, check_dangling_tasks=False)
        await runner.add_workers(self._worker)
        await runner.run()

    def is_sound(self) -> bool:
        """Also forgets what came since its last reply."""
        queue = self._output.frames
        since = [queue.get_nowait() for _ in range(queue.qsize())]
        return not (self._running.done() or any(isinstance(one, frames.ErrorFrame) for one in since))

    async def send(self, context: LLMContext) -> None:
        await self._worker.queue_frame(frames.LLMContextFrame(context))

    async def next_frame(self) -> frames.Frame:
        frame = await self._output.frames.get()
        if isinstance(frame, frames.ErrorFrame):
            raise ModelError(frame.error)
        return frame

    async def close(self) -> None:
        await self._worker.cancel()
        if not (await asyncio.wait([self._running], timeout=2 * _CLOSE_S))[0]:
            self._running.cancel()


class PipecatService:
    def __init__(self, name: str, settings: ModelSettings) -> None:
        table = settings.services[name]
        self._class = load_service(table.llm, LLMService, f"model.{name}.llm")
        self.name = name
        self.model = self.strong = self._class.__name__
        self._arguments = table.llm_args
        self._stall_s, self._reply_s = settings.stall_s, settings.reply_s
        self._idle: list[_Instance] = []
        self._all: set[_Instance] = set()
        self._finishing, self._closing = BackgroundTasks(), BackgroundTasks()
        # Made now, so that wrong arguments show at the start, and no caller waits for its slow imports.
        self._first: LLMService[Any] | None = self._create()

    async def stream(self, request: Request, model: str) -> AsyncGenerator[Part, None]:
        context, instance = _context(request), self._take()
        calls: list[Any] = []
        own_messages: list[dict[str, Any]] = []
        wrote = False
        try:
            await instance.send(context)
            while not isinstance(frame := await instance.next_frame(), frames.LLMFullResponseEndFrame):
                if isinstance(frame, frames.FunctionCallsStartedFrame):
                    calls += frame.function_calls
                    yield None
                elif isinstance(frame, frames.LLMMessagesAppendFrame):
                    own_messages += [
                        vars(one) for one in frame.messages if isinstance(one, LLMSpecificMessage)
                    ]
                elif isinstance(frame, frames.LLMThoughtTextFrame):
                    yield None
                elif isinstance(frame, frames.TextFrame) and frame.text:
                    wrote = True
                    yield frame.text
            if not (wrote or calls):
                calls = await _late_calls(instance)
        except ModelError as error:
            self._discard(instance)
            raise PassingError(f"failed: {self._masked(str(error))}") from None
        except BaseException:
            self._finishing.start(self._finish(instance))
            raise
        self._give_back(instance)
        extra = {SERVICE_CONTENT: own_messages} if own_messages else None
        for call in calls:
            call_id = call.tool_call_id or new_call_id()
            yield ToolCall(call_id, call.function_name, dict(call.arguments or {}), extra_content=extra)
            extra = None

    async def _finish(self, instance: _Instance) -> None:
        """An abandoned reply must end before the service is used again, or another call would hear it."""
        try:
            async with asyncio.timeout(self._reply_s):
                while True:
                    frame = await asyncio.wait_for(instance.next_frame(), self._stall_s)
                    if isinstance(frame, frames.LLMFullResponseEndFrame):
                        break
        except (ModelError, TimeoutError):
            self._discard(instance)
        else:
            self._give_back(instance)

    def _take(self) -> _Instance:
        while self._idle:
            if (instance := self._idle.pop()).is_sound():
                return instance
            self._discard(instance)
        instance, self._first = _Instance(self._first or self._create()), None
        self._all.add(instance)
        return instance

    def _create(self) -> LLMService[Any]:
        try:
            return create_service(self._class, self._arguments)
        except Exception as error:
            cause = self._masked(describe(error))
            raise ModelError(f"model.{self.name}.llm_args do not suit {self.model}: {cause}") from None

    def _give_back(self, instance: _Instance) -> None:
        self._idle.append(instance)
        if len(self._idle) > _MOST_IDLE:
            self._discard(self._idle.pop(0))

    def _discard(self, instance: _Instance) -> None:
        self._all.discard(instance)
        self._closing.start(instance.close())

    def _masked(self, text: str) -> str:
        for secret in secrets_in(self._arguments):
            text = text.replace(secret, "…")
        return text[:300]

    async def warm(self) -> None:
        if not self._idle:
            with suppress(HaanjiError):
                self._give_back(self._take())

    async def close(self) -> None:
        await self._finishing.cancel()
        for instance in list(self._all):
            self._discard(instance)
        await self._closing.finish()


async def _decline(params: FunctionCallParams) -> None:
    """Pipecat wants each call answered. The real result goes into the next request's context."""
    await params.result_callback(None)


async def _late_calls(instance: _Instance) -> list[Any]:
    """Some services end their reply first, and announce its tool calls just after."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_LATE_CALLS_S):
            while not isinstance(frame := await instance.next_frame(), frames.FunctionCallsStartedFrame):
                pass
            return list(frame.function_calls)
    return []


def _context(request: Request) -> LLMContext:
    messages: list[Any] = []
    for message in copy.deepcopy(request.messages):  # Adapters change what they are given.
        for call in message.get("tool_calls", ()):
            own = call.pop("extra_content", {}).get(SERVICE_CONTENT, ())
            messages += [LLMSpecificMessage(**one) for one in own]
        messages.append(message)
    if request.schema:
        last: Message = messages[-1]
        last["content"] += f"\n\nReply with only a JSON object of this schema: {json.dumps(request.schema)}"
    if not request.tools:
        return LLMContext(messages)
    return LLMContext(messages, ToolsSchema([_function(tool) for tool in request.tools]))


def _function(tool: ToolSpec) -> FunctionSchema:
    parameters = tool.parameters
    properties = _inlined(parameters.get("properties", {}), parameters.get("$defs", {}))
    return FunctionSchema(tool.name, tool.description, properties, parameters.get("required", []))


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """Pipecat's schema has no place for `$defs`. A type that holds itself is left open."""
    if isinstance(schema, list):
        return [_inlined(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    rest = {key: _inlined(value, definitions) for key, value in schema.items() if key != "$ref"}
    name = str(schema.get("$ref", "")).rpartition("/")[2]
    others = {key: value for key, value in definitions.items() if key != name}
    return _inlined(definitions[name], others) | rest if name in definitions else rest
