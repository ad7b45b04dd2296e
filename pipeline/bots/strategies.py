"""The engine's rules for backchannels and short answers, as Pipecat turn strategies.

Both measure time by the caller's audio, which a phone line sends without a break, so they need no timers.
"""

import asyncio

from pipecat.frames.frames import (
    BotStartedSpeakingFrame,
    BotStoppedSpeakingFrame,
    Frame,
    InputAudioRawFrame,
    InterimTranscriptionFrame,
    STTMetadataFrame,
    TranscriptionFrame,
    UserBackchannelFrame,
    VADUserStartedSpeakingFrame,
    VADUserStoppedSpeakingFrame,
)
from pipecat.processors.frame_processor import FrameProcessorSetup
from pipecat.turns.user_start.base_user_turn_start_strategy import BaseUserTurnStartStrategy
from pipecat.turns.user_stop.base_user_turn_stop_strategy import BaseUserTurnStopStrategy

from haanji.pipeline.expectation import AnswerKind, Expectation
from haanji.pipeline.language.cues import listener_kind
from haanji.pipeline.language.understand import understander
from haanji.pipeline.language.words import words
from haanji.pipeline.turns.endpointing import wait_by_words
from haanji.pipeline.turns.settings import TurnSettings

_DEFAULTS = TurnSettings.model_validate({})


def _duration_s(frame: InputAudioRawFrame) -> float:
    return float(frame.num_frames / frame.sample_rate)


class BackchannelUserTurnStartStrategy(BaseUserTurnStartStrategy):
    """Lets the caller say "yes", "okay" or "haan ji" over the bot without stopping it.

    An objection such as "no" or "wait" stops the bot at once, as do `min_words` other words, or speech that
    lasts `max_overlap_secs` and is not known to be a backchannel. While the bot is silent, any speech starts
    a turn.
    """

    def __init__(
        self,
        *,
        min_words: int = _DEFAULTS.interrupt_min_words,
        max_overlap_secs: float = _DEFAULTS.interrupt_min_ms / 1000,
    ) -> None:
        super().__init__()
        self._min_words, self._max_overlap_s = min_words, max_overlap_secs
        self._bot_speaking = self._user_speaking = self._in_turn = self._murmuring = False
        self._overlap_s = 0.0
        self._finals = ""

    async def setup(self, setup: FrameProcessorSetup) -> None:  # type: ignore[override]
        await super().setup(setup)
        await asyncio.to_thread(understander, None)

    async def handle_user_turn_started(self) -> None:
        self._in_turn = True

    async def handle_user_turn_stopped(self) -> None:
        self._in_turn, self._finals = False, ""

    async def process_frame(self, frame: Frame) -> None:
        match frame:
            case InputAudioRawFrame() if self._user_speaking and not (self._in_turn or self._murmuring):
                self._overlap_s += _duration_s(frame)
                if self._overlap_s >= self._max_overlap_s or not self._bot_speaking:
                    await self.report_user_turn_started()
            case BotStartedSpeakingFrame() | BotStoppedSpeakingFrame():
                self._bot_speaking = isinstance(frame, BotStartedSpeakingFrame)
            case VADUserStartedSpeakingFrame():
                self._user_speaking, self._murmuring, self._overlap_s = True, False, frame.start_secs
                if not self._bot_speaking:
                    await self.report_user_turn_started()
            case VADUserStoppedSpeakingFrame():
                self._user_speaking = False
            case TranscriptionFrame() | InterimTranscriptionFrame() if frame.text and not self._in_turn:
                await self._on_words(frame)

    async def _on_words(self, frame: TranscriptionFrame | InterimTranscriptionFrame) -> None:
        text = f"{self._finals} {frame.text}".strip()
        kind = listener_kind(text)
        self._murmuring = kind == "backchannel"
        statement = kind == "other" and len(set(words(text))) >= self._min_words
        if kind == "objection" or statement or (kind != "empty" and not self._bot_speaking):
            await self.report_user_turn_started()
        elif isinstance(frame, TranscriptionFrame):
            if kind == "other":  # One odd word does not stop the bot, but stays for the caller's next turn.
                self._finals = text
                return
            await self.trigger_reset_aggregation()  # type: ignore[no-untyped-call]
            if self._murmuring:
                await self.push_frame(UserBackchannelFrame(text, frame.user_id, frame.timestamp))


class ShortAnswerUserTurnStopStrategy(BaseUserTurnStopStrategy):
    """Ends the caller's turn after a pause whose length depends on their words.

    A clear yes or no needs no pause, "send it to" gets a long one, and anything else gets `pause_secs`.
    """

    def __init__(self, *, pause_secs: float = 0.7) -> None:
        super().__init__()
        self._pause_s = pause_secs
        self._expectation = Expectation("yes_no")
        self._text = ""
        self._wait_s: float | None = None
        self._quiet_s = self._recognition_s = 0.0
        self._speaking = self._finalized = False

    def expect(self, kind: AnswerKind, length: int | None = None) -> None:
        """Say what the bot has asked for, such as `expect("digits", 6)`. It holds until the next call."""
        self._expectation = Expectation(kind, length)

    async def setup(self, setup: FrameProcessorSetup) -> None:  # type: ignore[override]
        await super().setup(setup)
        await asyncio.to_thread(understander, None)

    async def handle_user_turn_started(self) -> None:
        self._text, self._wait_s = "", None

    async def handle_user_turn_stopped(self) -> None:
        self._text, self._wait_s = "", None

    async def process_frame(self, frame: Frame) -> None:
        match frame:
            case InputAudioRawFrame():
                self._quiet_s += _duration_s(frame)
            case STTMetadataFrame():
                self._recognition_s = frame.ttfs_p99_latency
            case VADUserStartedSpeakingFrame():
                self._speaking, self._finalized = True, False
                self._wait_s = self._wait_for(self._text)
            case VADUserStoppedSpeakingFrame():
                self._speaking, self._quiet_s = False, frame.stop_secs
            case InterimTranscriptionFrame():
                self._finalized = False
            case TranscriptionFrame():
                self._text, self._finalized = f"{self._text} {frame.text}".strip(), frame.finalized
                self._wait_s = self._wait_for(self._text)
        if self._wait_s is None or self._speaking:
            return
        # Unless the recogniser marks its last result, more words may come until its usual delay has passed.
        if self._quiet_s >= max(self._wait_s, 0 if self._finalized else self._recognition_s):
            self._wait_s = None
            await self.report_user_turn_stopped()

    def _wait_for(self, text: str) -> float | None:
        if not text:
            return None
        meaning = understander(None).understand(text)
        clear = meaning.clear and not meaning.unknown
        wait_ms = wait_by_words(text, self._expectation, clear, _DEFAULTS, None)
        return self._pause_s if wait_ms is None else wait_ms / 1000
