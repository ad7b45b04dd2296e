"""Plays the dialogue's replies, one at a time, and reports only what the caller heard of each."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field

from haanji.media.channel import Channel
from haanji.media.playout import Utterance
from haanji.media.samples import SAMPLES_PER_MS
from haanji.pipeline.dialogue.contract import Dialogue, Hangup, PressKeys, Reply, Say, StopRecording, Transfer
from haanji.pipeline.speech.contract import CallVoice
from haanji.pipeline.transcript import Transcript
from haanji.pipeline.turns.agent import AgentTurn
from haanji.pipeline.turns.decisions import CallerTurn
from haanji.telephony.events import EndReason
from haanji.telephony.line import AudioLine

logger = logging.getLogger(__name__)

CLOSE_TIMEOUT_S = 1.0


@dataclass(slots=True)
class _Playing:
    turn: AgentTurn
    answers: CallerTurn | None
    asked_ms: int
    utterances: list[Utterance] = field(default_factory=list)
    keys: dict[Utterance, str] = field(default_factory=dict)
    """Keys to press, each behind the empty utterance that keeps its place in the playout."""
    lang: str = ""
    written_ms: int = 0
    cached: bool = False
    written: bool = False
    paused_ms: int | None = None

    def timing(self, started_ms: int) -> dict[str, int] | None:
        """The reply gap by stage."""
        if self.answers is None:
            return None
        waited_ms = self.asked_ms - self.answers.end_ms
        recognition_ms = min(self.answers.recognition_ms, waited_ms)
        rest_ms = started_ms - self.written_ms
        return {
            "endpoint": waited_ms - recognition_ms,
            "recognition": recognition_ms,
            "model": self.written_ms - self.asked_ms,
            "voice": 0 if self.cached else rest_ms,
            "playout": rest_ms if self.cached else 0,
        }


class ReplyPlayer:
    """`on_change` is called when a reply has grown, and `on_failure` when it cannot be written or voiced."""

    def __init__(
        self,
        channel: Channel,
        line: AudioLine,
        dialogue: Dialogue,
        speech: CallVoice,
        transcript: Transcript,
        on_change: Callable[[], None],
        on_failure: Callable[[EndReason, str], None],
    ) -> None:
        self._channel = channel
        self._line = line
        self._dialogue = dialogue
        self._speech = speech
        self._transcript = transcript
        self._on_change = on_change
        self._on_failure = on_failure
        self.recording_refused = False
        self._playing: _Playing | None = None
        self._writer: asyncio.Task[None] | None = None

    @property
    def writing(self) -> bool:
        return self._playing is not None and not self._playing.written

    def start(self, reply: Reply, turn: AgentTurn, answers: CallerTurn | None = None) -> None:
        """Play a reply, keeping `turn` up to date. The last one must have ended or been abandoned."""
        turn.sound_until_ms = self._channel.now_ms
        self._playing = _Playing(turn, answers, self._channel.now_ms)
        self._writer = asyncio.create_task(self._write(reply, self._playing, self._writer))

    def update(self) -> None:
        """Bring the turn up to the playout position."""
        if (playing := self._playing) is None:
            return
        turn, now_ms = playing.turn, self._channel.now_ms
        if turn.started_ms is None:
            turn.started_ms = next((u.start_ms for u in playing.utterances if u.start_ms is not None), None)
        unheard = [utterance for utterance in playing.utterances if not utterance.complete]
        if unheard and (keys := playing.keys.pop(unheard[0], None)):
            unheard[0].append(self._line.press_keys(keys))
            unheard[0].finish()
        if playing.written and not unheard:
            turn.ends_ms, turn.over = now_ms, True
            self._report(playing, interrupted=False)
        elif playing.paused_ms is None:
            left_ms = self._line.wire.unheard_ms + sum(
                u.duration_ms - u.samples_read // SAMPLES_PER_MS for u in unheard
            )
            if left_ms:
                turn.sound_until_ms = now_ms + left_ms
            if playing.written and all(utterance.finished for utterance in unheard):
                turn.ends_ms = now_ms + left_ms

    def pause(self) -> None:
        if self._playing is not None and self._playing.paused_ms is None:
            self._playing.paused_ms, self._playing.turn.ends_ms = self._channel.now_ms, None
            self._channel.playout.pause()

    def resume(self) -> None:
        self._channel.playout.resume()
        if self._playing is not None:
            self._playing.paused_ms = None

    def abandon(self) -> None:
        """Drop what is left of the reply. The dialogue sees a tool that it started to its end."""
        self._channel.playout.stop()
        if self._playing is not None:
            self._speech.hush()
            if self._writer is not None:
                self._writer.cancel()
            self._report(self._playing, interrupted=True)

    async def close(self) -> None:
        if self._writer is not None:
            await asyncio.wait([self._writer], timeout=CLOSE_TIMEOUT_S)

    async def _write(self, reply: Reply, playing: _Playing, previous: asyncio.Task[None] | None) -> None:
        if previous is not None and not previous.done():
            await asyncio.wait([previous])
        try:
            async with aclosing(reply) as acts:
                async for act in acts:
                    if playing is not self._playing:
                        return
                    match act:
                        case Say():
                            self._say(act, playing)
                        case Hangup(reason):
                            playing.turn.hangup = reason
                        case Transfer():
                            playing.turn.transfer = act
                        case PressKeys(keys) if keys:
                            playing.keys[self._queue("", playing)] = keys
                        case StopRecording():
                            self._stop_recording()
            playing.written = True
            self._on_change()
            self._speech.prepare(self._dialogue.upcoming())
        except Exception as error:
            logger.exception("The dialogue failed")
            playing.written = True
            self._on_failure(EndReason.FAILED, f"the dialogue failed: {type(error).__name__}")

    def _queue(self, text: str, playing: _Playing) -> Utterance:
        utterance = Utterance(text)
        playing.utterances.append(utterance)
        playing.turn.text += f" {text}"
        self._channel.playout.add(utterance)
        return utterance

    def _say(self, phrase: Say, playing: _Playing) -> None:
        utterance = self._queue(phrase.text, playing)
        self._speech.speak(phrase, utterance, lambda why: self._on_failure(EndReason.PROVIDER_FAILED, why))
        if len(playing.utterances) == 1:
            playing.lang, playing.written_ms = phrase.lang, self._channel.now_ms
            playing.cached = utterance.duration_ms > 0

    def _stop_recording(self) -> None:
        self.recording_refused = True
        if self._channel.recorder is not None:
            self._channel.recorder.discard()
        self._transcript.event("recording_stopped", self._channel.now_ms)

    def _report(self, playing: _Playing, *, interrupted: bool) -> None:
        self._playing = None
        text = " ".join(filter(None, (utterance.heard_text for utterance in playing.utterances)))
        started_ms = playing.turn.started_ms
        if text and started_ms is not None:
            end_ms = playing.paused_ms or self._channel.now_ms
            timing = playing.timing(started_ms)
            self._transcript.agent(text, playing.lang, started_ms, end_ms, interrupted, timing)
        self._dialogue.played(text, interrupted=interrupted)
