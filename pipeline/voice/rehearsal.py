"""A whole voice call in virtual time: real G.711, VAD, turn-taking and recognition, with no network.

The clock stands still while models work, and each recognition is then charged a fixed time, so a result does
not depend on how fast or busy the machine is.
"""

import asyncio
from collections.abc import Callable, Sequence
from functools import cache
from itertools import zip_longest
from types import TracebackType
from typing import Self

import numpy as np
from pipecat.processors.frame_processor import FrameProcessor

from haanji.media.clock import MediaClock
from haanji.media.memory import MemoryWire
from haanji.media.recorder import Recorder
from haanji.media.samples import FRAME_MS, RATE, SAMPLES_PER_MS, Samples
from haanji.pipeline.dialogue.contract import Dialogue, Say
from haanji.pipeline.record import CallLog, Ending
from haanji.pipeline.speech.contract import AudioSink, CallSpeech
from haanji.pipeline.turns.settings import TurnSettings
from haanji.pipeline.voice.session import VoiceSession
from haanji.telephony.events import Answered, Digit, Ended, EndReason, Words
from haanji.telephony.line import AudioLine, LineInfo

RECOGNITION_MS = 60
MS_PER_WORD = 300
THINKING_MS = 200
SPEECH_LAG_MS = 200
REPLY_TIMEOUT_MS = 20_000

Step = Samples | Words | Digit


class MemoryLine(AudioLine):
    wire: MemoryWire

    def __init__(self, wire: MemoryWire, info: LineInfo | None = None) -> None:
        super().__init__(info or LineInfo("rehearsal", "outbound", remote=""))
        self.wire = wire

    async def answer(self) -> None:
        self.emit(Answered())

    async def hangup(self) -> None:
        self.emit(Ended(EndReason.COMPLETED))


@cache
def _hum() -> Samples:
    return (3000 * np.sin(2 * np.pi * 200 * np.arange(MS_PER_WORD * SAMPLES_PER_MS) / RATE)).astype(np.int16)


class Humming:
    """A `CallSpeech` that hears as `speech` does, and hums each word instead of synthesizing it."""

    def __init__(self, speech: CallSpeech) -> None:
        self._speech = speech

    @property
    def stt(self) -> FrameProcessor:
        return self._speech.stt

    def prepare(self, phrases: Sequence[Say]) -> None:
        """There is nothing to render."""

    def speak(self, phrase: Say, sink: AudioSink, on_failure: Callable[[str], None]) -> None:
        for index in range(len(phrase.text.split())):
            sink.mark_word(index * MS_PER_WORD)
            sink.append(_hum())
        sink.finish()

    def hush(self) -> None:
        """Every phrase is whole as soon as it is spoken."""

    async def close(self) -> None:
        await self._speech.close()


class Rehearsal:
    """Runs a session on a clock of its own. Leaving the block hangs up, as the caller, and sets `ending`."""

    ending: Ending

    def __init__(
        self,
        line: MemoryLine,
        dialogue: Dialogue,
        speech: CallSpeech,
        log: CallLog,
        settings: TurnSettings,
        recorder: Recorder | None = None,
    ) -> None:
        self.line = line
        self.now_ms = 0
        self.recognition_ms = RECOGNITION_MS
        self.waits_for_work = True
        """Turn this off to let time pass while something is stuck."""
        self._clock = MediaClock()
        self._asked_ms: int | None = None
        self.session = VoiceSession(line, dialogue, speech, self._clock, log, settings, recorder)

    async def __aenter__(self) -> Self:
        self._running = asyncio.create_task(self.session.run())
        await asyncio.sleep(0)
        await self._catch_up()
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.line.emit(Ended(EndReason.CALLER_HANGUP))
        self.ending = await self._running

    @property
    def over(self) -> bool:
        return self.session.ended or self._running.done()

    async def wait(self, duration_ms: int) -> None:
        await self.until(lambda: False, duration_ms)

    async def until(self, condition: Callable[[], object], timeout_ms: int) -> bool:
        """Let time pass until the condition holds, the call ends or the time is up."""
        for _ in range(timeout_ms // FRAME_MS):
            if self.over or condition():
                break
            await self._tick()
        return bool(condition())

    async def hear_out(self) -> None:
        """Wait for the agent to start speaking, unless it has, and to finish."""
        turns = self.session.turns
        before = turns.agent if turns.agent.over else None
        await self.until(lambda: turns.agent is not before, REPLY_TIMEOUT_MS)
        while not (self.over or turns.agent.over):
            await self._tick()

    async def _tick(self) -> None:
        self.now_ms += FRAME_MS
        self._clock.tick(self.now_ms / 1000)
        if self.session.turns.awaits_words:
            # Nothing comes back from the recogniser until the loop gets a turn.
            self._asked_ms = self._asked_ms or self.now_ms
            if self.now_ms - self._asked_ms < self.recognition_ms:
                return
        self._asked_ms = None
        await asyncio.sleep(0)
        await self._catch_up()

    async def _catch_up(self) -> None:
        spins = 0
        while self.waits_for_work and not self.over and self.session.working:
            spins += 1
            await asyncio.sleep(0 if spins < 50 else 0.002)


async def rehearse(
    dialogue: Dialogue, speech: CallSpeech, log: CallLog, settings: TurnSettings, steps: Sequence[Step]
) -> Ending:
    """Take each step when the agent has finished speaking, hear the last reply, and hang up.

    A key that follows another is pressed at once if the agent still waits for more.
    """
    line = MemoryLine(MemoryWire())
    async with Rehearsal(line, dialogue, Humming(speech), log, settings) as call:
        turns = call.session.turns
        line.emit(Answered())
        await call.hear_out()
        for step, following in zip_longest(steps, steps[1:]):
            await call.wait(THINKING_MS)
            asked = turns.agent
            if isinstance(step, Words | Digit):
                line.emit(step)
            else:
                line.wire.feed(step)
                await call.wait(line.wire.pending_ms + SPEECH_LAG_MS)
                await call.until(lambda: not turns.speech_pending, REPLY_TIMEOUT_MS)
            keying = isinstance(step, Digit) and isinstance(following, Digit) and turns.agent is asked
            if not keying and (turns.agent is asked or not turns.agent.over):
                await call.hear_out()
    return call.ending
