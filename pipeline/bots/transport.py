"""One call on any audio line as a Pipecat transport."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames.frames import ClientConnectedFrame, StartFrame, TranscriptionFrame
from pipecat.pipeline.worker import PipelineWorker
from pipecat.transports.base_transport import BaseTransport, TransportParams
from pipecat.utils.time import time_now_iso8601

from haanji.media.clock import MediaClock
from haanji.media.events import ChannelEvent
from haanji.media.recorder import Recorder
from haanji.media.samples import Samples
from haanji.pipeline.bots.audio import PacedWriter
from haanji.pipeline.bots.input import LineInput
from haanji.pipeline.bots.output import LineOutput
from haanji.telephony.events import Answered, Digit, Ended, Hold, LineEvent, MachineDetected, Words
from haanji.telephony.line import AudioLine, LineInfo

CONNECTED, DISCONNECTED = "on_client_connected", "on_client_disconnected"
_DEFAULTS = {
    "audio_in_enabled": True,
    "audio_out_enabled": True,
    "audio_out_end_silence_secs": 0,  # The playout position says when the last sample has been heard.
    "audio_out_write_timeout_secs": 60,  # The first write waits for the answer.
}


class PhoneTransport(BaseTransport):
    """A phone call for a Pipecat pipeline. An incoming call rings until the pipeline has started.

    `on_client_connected` fires when the call is up and the pipeline has started. `on_client_disconnected`
    fires when the call ends for any reason but the pipeline's own end; with no handler for it, the pipeline
    is cancelled. Both are given the transport and `info`.
    """

    def __init__(
        self,
        line: AudioLine,
        clock: MediaClock,
        params: TransportParams | None = None,
        recorder: Recorder | None = None,
    ) -> None:
        super().__init__()
        params = params or TransportParams()
        if (params.audio_in_channels, params.audio_out_channels) != (1, 1):
            raise ValueError("a phone call has one audio channel each way")
        params = params.model_copy(
            update={name: value for name, value in _DEFAULTS.items() if name not in params.model_fields_set}
        )
        self.line = line
        self.machine_answered = False
        """Whether the carrier's own detector has said that a machine answered."""
        self.waiting = False
        """Whether the caller has put us on hold, or is holding for a transfer."""
        self.worker: PipelineWorker | None = None
        self.on_join: Callable[[PipelineWorker], None] = lambda worker: None
        self.before_disconnect: Callable[[], Awaitable[None]] | None = None
        self._recorder = recorder
        self._answered = False
        self._handles_disconnection = self._pipeline_hung_up = False
        self._watcher: asyncio.Task[None] | None = None
        self._input = LineInput(params, self)
        self._channel = clock.open(line.wire, self._on_sound, on_error=self._on_fault)
        self._channel.on_audio = self._on_audio
        self._writer = PacedWriter(self._channel.playout)
        self._output = LineOutput(params, line, self._writer, self)
        self._register_event_handler(CONNECTED)
        self._register_event_handler(DISCONNECTED)
        line.listen(self._on_line)

    @property
    def info(self) -> LineInfo:
        """The call's `direction`, the other party's number (`remote`) and ours (`local`)."""
        return self.line.info

    @property
    def ended(self) -> Ended | None:
        """How the call ended, with a `reason` and a `detail`. None until then."""
        return self.line.ended.result() if self.line.ended.done() else None

    def input(self, *, vad: VADParams | bool = False) -> LineInput:
        """With `vad`, the input also pushes Pipecat's VAD frames, so the bot needs no `vad_analyzer`."""
        if vad:
            self._input.vad = VADParams() if vad is True else vad
        return self._input

    def output(self) -> LineOutput:
        return self._output

    def get_client_id(self, client: LineInfo) -> str:
        return client.remote

    def add_event_handler(self, event_name: str, handler: Any) -> None:
        self._handles_disconnection |= event_name == DISCONNECTED
        super().add_event_handler(event_name, handler)

    async def hangup(self) -> None:
        """End the call at once, or refuse one that still rings. An `EndFrame` lets the bot finish first."""
        await self.line.hangup()

    async def transfer(self, target: str) -> bool:
        """Hand the caller to a phone number or SIP address. On False the caller is still with the bot."""
        await self._writer.drain()
        self.waiting = True
        try:
            return await self.line.transfer(target)
        finally:
            self.waiting = False

    async def wait_ended(self) -> Ended:
        return await self.line.wait_ended()

    def join(self, worker: PipelineWorker) -> None:
        """The input and the output call this as they are set up."""
        if worker is not self.worker:
            self.worker = worker
            worker.add_event_handler("on_pipeline_started", self._on_started)
            self.on_join(worker)

    async def leave(self) -> None:
        """The input and the output call this when their pipeline is over."""
        self._pipeline_hung_up |= not self.ended
        await self.line.hangup()

    def _on_audio(self, samples: Samples) -> None:
        self._writer.tick()
        if self._answered:
            self._input.add_audio(samples)

    def _on_sound(self, event: ChannelEvent) -> None:
        if self._answered:
            self._input.add_sound(event)

    def _on_line(self, event: LineEvent) -> None:
        match event:
            case Answered() if not self._answered:
                self._answered = True
                self._input.answered_ms = self._channel.now_ms
                self._channel.recorder = self._recorder
                self._output.settled.set()
            case Digit(key):
                self._input.add_key(key)
            case Words(text):
                self._input.add_frame(
                    TranscriptionFrame(text, self.info.remote, time_now_iso8601(), finalized=True)
                )
            case MachineDetected():
                self.machine_answered = True
            case Hold(on):
                self.waiting = on
            case Ended():
                self._channel.drain()
                self._writer.close()
                self._channel.close()
                self._output.settled.set()

    def _on_fault(self, error: Exception) -> None:
        self._failing = asyncio.create_task(self.line.hangup())

    def _on_started(self, worker: PipelineWorker, frame: StartFrame) -> None:
        self._watcher = self._watcher or asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        """Answer, and tell the bot of the call's beginning and end."""
        await self.line.answer()
        await self._output.settled.wait()
        if not self.ended:
            await self._call_event_handler(CONNECTED, self.info)
            await self._input.push_frame(ClientConnectedFrame())
        await self.line.wait_ended()
        if self._pipeline_hung_up:
            return
        if self.before_disconnect:
            await self.before_disconnect()
        if self._handles_disconnection:
            await self._call_event_handler(DISCONNECTED, self.info)
        elif self.worker:
            await self.worker.cancel(reason="the call ended")
