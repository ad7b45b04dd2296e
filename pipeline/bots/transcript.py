"""Builds a call's transcript from the frames that pass through a user's pipeline."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import replace

from pipecat.frames.frames import (
    BotStartedSpeakingFrame,
    BotStoppedSpeakingFrame,
    Frame,
    InterruptionFrame,
    TranscriptionFrame,
    TTSTextFrame,
)
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.utils.string import TextPartForConcatenation, concatenate_aggregated_text

from haanji.media.samples import FRAME_MS, FRAME_S
from haanji.pipeline.bots.transport import PhoneTransport
from haanji.telephony.events import HostedTranscript, HostedTurn

LATE_WORDS_MS = 2000


def all_processors(pipeline: FrameProcessor) -> Iterator[FrameProcessor]:
    for processor in pipeline.processors:
        yield processor
        yield from all_processors(processor)


class BotTranscript:
    """The caller's words are any processor's transcriptions. The bot's are the text that has been played.

    It listens to processors' events, not as an observer, because an observer is told later, from a queue,
    and a tool call must not overtake the "yes" that allows it.
    """

    def __init__(self, transport: PhoneTransport, on_change: Callable[[HostedTranscript], None]) -> None:
        self.spoke_ms = 0
        """When the bot was last speaking."""
        self._input, self._output = transport.input(), transport.output()
        self._on_change = on_change
        self._turns: list[HostedTurn] = []
        self._caller: HostedTurn | None = None
        self._last_frame_id = self._worded_ms = -1
        self._quiet_since_ms = 0
        self._played: list[TextPartForConcatenation] = []
        self._began_ms: int | None = None

    def attach(self, pipeline: FrameProcessor) -> None:
        for processor in all_processors(pipeline):
            processor.add_event_handler("on_before_push_frame", self._on_push)
        self._output.add_event_handler("on_before_process_frame", self._on_arrival)

    @property
    def quiet_ms(self) -> int:
        """How long neither side has spoken."""
        if self._began_ms is not None:
            return 0
        return self._input.now_ms - max(self.spoke_ms, self._input.speech_ms[1], self._quiet_since_ms)

    def restart_silence(self) -> None:
        self._quiet_since_ms = self._input.now_ms

    async def wait_for_words(self) -> None:
        """Wait a moment for the transcription of speech that has none yet.

        A speech-to-speech model may act before it has sent one, and a caller may hang up before it has come.
        """
        for _ in range(LATE_WORDS_MS // FRAME_MS):
            if self._input.speech_ms[1] <= max(self._worded_ms, 0):
                return
            if self._output.line.ended.done():  # The recogniser has yet to hear the speech end.
                self._input.add_silence()
            await asyncio.sleep(FRAME_S)

    def so_far(self) -> HostedTranscript:
        self._end_caller_turn()
        return HostedTranscript(tuple(self._turns))

    def close(self) -> None:
        self._end_bot_turn(interrupted=self._began_ms is not None)

    def _on_arrival(self, output: FrameProcessor, frame: Frame) -> None:
        if isinstance(frame, InterruptionFrame):
            self._end_bot_turn(interrupted=self._began_ms is not None)

    def _on_push(self, processor: FrameProcessor, frame: Frame) -> None:
        if isinstance(frame, TranscriptionFrame):
            if frame.id > self._last_frame_id:  # Each processor on its way pushes it again.
                self._last_frame_id = max(frame.id, frame.broadcast_sibling_id or 0)
                self._add_words(frame.text.strip())
        elif processor is not self._output or self._output.line.ended.done():
            return  # Nothing that the bot says after the hang-up was heard.
        elif isinstance(frame, TTSTextFrame):
            self._played.append(TextPartForConcatenation(frame.text, frame.includes_inter_frame_spaces))
        elif isinstance(frame, BotStartedSpeakingFrame) and self._began_ms is None:
            self._began_ms = self._input.now_ms
            self._end_caller_turn()
        elif isinstance(frame, BotStoppedSpeakingFrame):
            self._end_bot_turn(interrupted=False)

    def _add_words(self, text: str) -> None:
        spoken = self._input.speech_ms[1] > self._worded_ms
        start_ms, end_ms = self._input.speech_ms if spoken else (self._input.now_ms, self._input.now_ms)
        self._worded_ms = self._input.now_ms
        self.restart_silence()
        if text and self._caller:
            self._caller = replace(self._caller, text=f"{self._caller.text} {text}", end_ms=end_ms)
        elif text:
            self._caller = HostedTurn("caller", text, start_ms, end_ms)

    def _end_caller_turn(self) -> None:
        if self._caller:
            self._add(self._caller)
        self._caller = None

    def _end_bot_turn(self, *, interrupted: bool) -> None:
        text, self._played = concatenate_aggregated_text(self._played), []
        began_ms, self._began_ms = self._began_ms, None
        if began_ms is not None:
            self.spoke_ms = self._input.now_ms
        if text or (interrupted and began_ms is not None):
            self._end_caller_turn()
            self._add(HostedTurn("agent", text, began_ms, self.spoke_ms, interrupted))

    def _add(self, turn: HostedTurn) -> None:
        self._turns.append(turn)
        self._on_change(HostedTranscript(tuple(self._turns)))
