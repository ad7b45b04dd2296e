"""One voice call, from dialling to hang-up. It decides nothing: it carries events and decisions."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from pipecat.frames.frames import InputAudioRawFrame

from haanji.media.clock import MediaClock
from haanji.media.cycles import dismantle_soon
from haanji.media.events import ChannelEvent, UtteranceHeard, UtteranceStarted, Wake
from haanji.media.recorder import Recorder
from haanji.media.samples import RATE
from haanji.media.utterance import Utterance
from haanji.pipeline.dialogue.contract import Dialogue, Heard, Transfer
from haanji.pipeline.record import CallLog, Ending
from haanji.pipeline.speech.contract import (
    CallSpeech,
    FlushFrame,
    HeardFrame,
    PartialFrame,
    SttFailedFrame,
    UtteranceFrame,
)
from haanji.pipeline.transcript import Transcript
from haanji.pipeline.turns import decisions as do
from haanji.pipeline.turns.controller import TurnController
from haanji.pipeline.turns.settings import TurnSettings
from haanji.pipeline.voice.call_pipeline import CallPipeline
from haanji.pipeline.voice.reply_player import ReplyPlayer
from haanji.telephony.events import Answered, Digit, Ended, EndReason, Hold, LineEvent, MachineDetected, Words
from haanji.telephony.line import AudioLine, TransferSummary

logger = logging.getLogger(__name__)

READY_TIMEOUT_S = 2.0
LAST_WORDS_TIMEOUT_S = 1.8
_MACHINE_ENDINGS = (EndReason.VOICEMAIL, EndReason.UNREACHABLE, EndReason.SCREENED)


class VoiceSession:
    """Run it as soon as dialling starts, so that connections open and phrases render during ringing."""

    def __init__(
        self,
        line: AudioLine,
        dialogue: Dialogue,
        speech: CallSpeech,
        clock: MediaClock,
        log: CallLog,
        settings: TurnSettings,
        recorder: Recorder | None = None,
    ) -> None:
        self._line = line
        self._dialogue = dialogue
        self._speech = speech
        self._clock = clock
        self._recorder = recorder
        self._denoise = settings.denoise
        self._transcript = Transcript(log, dialogue.secrets, recorder)
        self.turns = TurnController(dialogue, settings, outbound=line.info.direction == "outbound")
        self._ended: asyncio.Future[Ended] = asyncio.get_running_loop().create_future()
        self._tasks: set[asyncio.Task[None]] = set()
        self._words_in = asyncio.Event()
        self._last_words: Heard | None = None
        self._unresolved = self._recording_refused = False

    @property
    def ended(self) -> bool:
        return self._ended.done()

    @property
    def working(self) -> bool:
        """Whether the STT service, the dialogue or the line owes the call something."""
        return bool(self._tasks) or self.turns.awaits_words or self._player.writing or self._pipeline.busy

    def stop(self, reason: EndReason, detail: str = "") -> None:
        """End the call now, without a word."""
        if not self._ended.done():
            self._ended.set_result(Ended(reason, detail))

    async def run(self) -> Ending:
        """However this ends, the line is hung up, and the speech and the dialogue are closed."""
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self._close_dialogue)
            stack.push_async_callback(self._speech.close)
            stack.push_async_callback(self._hang_up)
            own, vocabulary = self._dialogue.processors(), self._dialogue.vocabulary
            self._pipeline = CallPipeline(
                self._speech, self._line.wire, own, vocabulary, self._on_words, self._on_pipeline_failure
            )
            stack.push_async_callback(self._pipeline.close)
            self._channel = self._clock.open(
                self._pipeline.wire, self._on_sound, on_error=self._on_fault, denoise=self._denoise
            )
            stack.callback(self._channel.close)
            self._player = ReplyPlayer(
                self._channel,
                self._line,
                self._dialogue,
                self._pipeline,
                self._transcript,
                on_change=self._step,
                on_failure=lambda reason, detail: self._step(partial(self.turns.leave, reason, detail)),
            )
            stack.push_async_callback(self._wind_down)
            self._speech.prepare(self._dialogue.upcoming())
            self._spawn(self._get_ready())
            self._line.listen(self._on_line)
            ended = await asyncio.shield(self._ended)
        answered = self._transcript.answered_ms is not None
        keep = not (self._player.recording_refused or self._recording_refused)
        dismantle_soon(self._channel, self._player, *self._pipeline.remains())
        return Ending(ended.reason, ended.detail, answered, ended.rung, ended.retry_after_s, keep)

    async def _get_ready(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._pipeline.started.wait(), READY_TIMEOUT_S)
        if self._line.info.direction == "inbound":
            await self._line.answer()

    def _on_sound(self, event: ChannelEvent) -> None:
        self._pipeline.sound(event, agent_has_more=self._channel.playout.busy)
        if isinstance(event, UtteranceStarted):
            self._line.playing(event.utterance)
        if isinstance(event, Wake | UtteranceStarted | UtteranceHeard):
            self._step()
        elif self._ended.done():  # The channel is being drained.
            self.turns.advance(self._channel)
            self.turns.sound(event)
        else:
            self._step(partial(self.turns.sound, event))

    def _on_words(self, frame: HeardFrame | PartialFrame | SttFailedFrame) -> None:
        turns = self.turns
        if isinstance(frame, SttFailedFrame):
            self._step(partial(turns.leave, EndReason.PROVIDER_FAILED, frame.detail))
        else:
            turns.advance(self._channel)
            if isinstance(frame, PartialFrame):
                turns.partial(frame.utterance, frame.text, frame.lang, frame.confidence)
            else:
                turns.words(frame.flush_id, frame.text, frame.lang, frame.confidence, final=frame.final)
            self._step()
        self._words_in.set()

    def _on_line(self, event: LineEvent) -> None:
        match event:
            case Answered() if self._transcript.answered_ms is None:
                self._transcript.answered_ms = self._channel.now_ms
                self._channel.recorder = self._recorder
                self._step(self.turns.answered)
            case Digit(key):
                self._step(partial(self.turns.key, key))
            case Words(text, lang, confidence):
                self._pipeline.typed(text, lang, partial(self._on_typed, Heard(text, lang, confidence)))
            case Hold(on):
                self._transcript.event("hold" if on else "hold_ended", self._channel.now_ms)
                self._step(partial(self.turns.hold, on))
            case MachineDetected():
                self._step(self.turns.machine_detected)
            case Ended(EndReason.CALLER_HANGUP) if ending := self.turns.ending:
                self.stop(ending.reason, ending.detail)
            case Ended() if not self._ended.done():
                self._ended.set_result(event)

    def _on_typed(self, heard: Heard, text: str) -> None:
        self._step(partial(self.turns.typed, replace(heard, text=text)))

    def _on_pipeline_failure(self, detail: str) -> None:
        self._step(partial(self.turns.leave, EndReason.FAILED, detail))

    def _on_fault(self, error: BaseException) -> None:
        self.stop(EndReason.FAILED, f"internal error: {type(error).__name__}")

    def _step(self, happened: Callable[[], None] | None = None) -> None:
        """Tell the turn logic what happened, and do what it decides. A fault here ends this call alone."""
        if self._ended.done():
            return
        turns, channel = self.turns, self._channel
        try:
            turns.advance(channel)
            self._player.update()
            if happened is not None:
                happened()
            while not self._ended.done() and (decisions := turns.decide()):
                self._transcript.secret = turns.secret
                for decision in decisions:
                    self._do(decision)
                if len(decisions) == 1 and isinstance(decisions[0], do.SendAudio):
                    break  # Most steps only pass audio on, which changes nothing that was decided on.
                self._player.update()
            self._transcript.secret = turns.secret
            channel.wake_at_ms = turns.deadline_ms
        except Exception as error:
            logger.exception("The voice session failed")
            self._on_fault(error)

    def _do(self, decision: do.TurnDecision) -> None:
        match decision:
            case do.SendAudio(samples):
                self._pipeline.send(InputAudioRawFrame(samples.tobytes(), RATE, 1))
            case do.StartUtterance(number, expectation):
                self._pipeline.send(UtteranceFrame(expectation, self._dialogue.lang, number))
            case do.Flush(flush_id, peek, paused):
                self._pipeline.send(FlushFrame(flush_id, peek, paused))
            case do.Duck(on):
                self._channel.playout.ducked = on
            case Transfer():
                self._spawn(self._transfer(decision))
            case do.Speculate(heard, final):
                self._dialogue.speculate(heard, final=final)
            case do.Stop():
                self._player.pause()
                self._pipeline.caller_has_floor(True)
            case do.Resume():
                self._player.resume()
                self._pipeline.caller_has_floor(False)
            case do.CallerTurn(heard):
                self._player.abandon()
                self._transcript.caller(decision)
                self._player.start(
                    self._pipeline.replies(self._dialogue.respond(heard)), self.turns.agent, decision
                )
                self._pipeline.caller_has_floor(True)
                self._pipeline.caller_has_floor(False)
            case do.Speak(cue):
                self._player.abandon()
                self._player.start(self._pipeline.replies(self._dialogue.cue(cue)), self.turns.agent)
            case do.Note(kind, at_ms, data):
                self._transcript.event(kind, at_ms, **data)
            case do.End(reason, detail):
                self.stop(reason, detail)

    async def _transfer(self, transfer: Transfer) -> None:
        summary = None
        if (say := transfer.summary) is not None:
            summary = TransferSummary(say.spoken, say.lang, audio := Utterance(say.text))
            self._speech.speak(say, audio, partial(logger.warning, "A transfer's summary has no voice: %s"))
        transferred = await self._line.transfer(transfer.target, summary)
        self._transcript.event("transfer", self._channel.now_ms, ok=transferred)
        if transferred:
            self.stop(EndReason.TRANSFERRED)
        else:
            self._step(self.turns.transfer_failed)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("The voice session failed", exc_info=error)
            self._on_fault(error)

    async def _wind_down(self) -> None:
        self.stop(EndReason.FAILED)  # If `run` was cancelled, no more is decided either.
        self._channel.drain()
        self._channel.close()
        for task in self._tasks:
            task.cancel()
        self._player.abandon()
        await asyncio.gather(self._hang_up(), self._hear_last_words(), self._player.close())
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _hang_up(self) -> None:
        if not self._line.ended.done():
            await self._line.hangup()

    async def _hear_last_words(self) -> None:
        """Recognises the speech that the call ended on. It may be an answer, a correction or an opt-out."""
        if self._ended.result().reason in _MACHINE_ENDINGS:
            return
        for decision in self.turns.hung_up():
            self._do(decision)
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_WORDS_TIMEOUT_S):
                while self.turns.awaits_words:
                    self._words_in.clear()
                    await self._words_in.wait()
        self._unresolved = self.turns.unresolved
        if turn := self.turns.last_words():
            self._transcript.caller(turn)
            self._last_words = turn.heard

    async def _close_dialogue(self) -> None:
        closing = self._dialogue.close(self._last_words, unresolved_speech=self._unresolved)
        self._recording_refused = await closing
