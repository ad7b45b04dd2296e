"""Runs a dialogue on a line that carries words: chat, text evals, ConversationRelay and Gather.

The keypad, machine detection and the masking of secrets are the voice session's own. Only the timing differs,
as here the line says who spoke when.
"""

import asyncio
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING

from haanji.pipeline.dialogue.contract import (
    Dialogue,
    Hangup,
    Heard,
    PressKeys,
    Reply,
    Say,
    StopRecording,
    Transfer,
)
from haanji.pipeline.record import CallLog, Ending
from haanji.pipeline.transcript import Transcript
from haanji.pipeline.turns.decisions import Agenda, CallerTurn
from haanji.pipeline.turns.keypad import Keypad
from haanji.pipeline.turns.machines import MachineDetector, Timing, hang_up_on
from haanji.pipeline.turns.settings import TurnSettings
from haanji.telephony.events import (
    Answered,
    Digit,
    Ended,
    EndReason,
    Hold,
    Interrupted,
    LineEvent,
    MachineDetected,
    Words,
)
from haanji.telephony.line import TextLine, TransferSummary

if TYPE_CHECKING:
    from haanji.pipeline.voice.text_pipeline import TextPipeline

UNHEARD_WORDS = 1
"""A yes over this many last words of a question still answers it."""


async def run_text_session(
    line: TextLine, dialogue: Dialogue, log: CallLog, settings: TurnSettings | None = None
) -> Ending:
    """Converses until either side ends it. Always hangs up the line and closes the dialogue."""
    settings = settings or TurnSettings()
    if line.silence_s is not None and "silence_s" in settings.model_fields_set:
        line.silence_s = settings.silence_s
    session = _Session(line, dialogue, log, settings)
    try:
        if own := dialogue.processors():  # Pipecat takes a second to import, so only then.
            from haanji.pipeline.voice.text_pipeline import TextPipeline

            session.pipeline = TextPipeline(own, dialogue.vocabulary)
        ending = await session.run()
    finally:
        session.settle_reply()
        last_words = session.last_words()
        try:
            await line.hangup()
            if session.pipeline:
                await session.pipeline.close()
        finally:
            refused = await dialogue.close(last_words, unresolved_speech=session.objecting)
    return replace(ending, may_keep_recording=session.may_record and not refused)


class _Session:
    def __init__(self, line: TextLine, dialogue: Dialogue, log: CallLog, settings: TurnSettings) -> None:
        self._line, self._dialogue, self._settings = line, dialogue, settings
        self._loop = asyncio.get_running_loop()
        self._began_s = self._loop.time()
        self._agenda = Agenda()
        self._keypad = Keypad(self._agenda, settings.next_digit_ms)
        self._machines = MachineDetector(dialogue, settings, outbound=line.info.direction == "outbound")
        self._transcript = Transcript(log, dialogue.secrets)
        self._transcript.answered_ms = 0
        self._events: asyncio.Queue[LineEvent] = asyncio.Queue()
        self._cut = asyncio.Event()
        self._said: list[Say] = []
        """The last reply. It is logged once the next event shows how much of it was heard."""
        self._said_at_ms = self._quiet_since_ms = 0
        self._early = self._on_hold = self._unsent = self._refused = False
        self._premature = 0
        """How many waiting events came before the last reply was complete, and so cannot answer it."""
        self.objecting = False
        self.pipeline: TextPipeline | None = None
        """The profile's own processors, if it has any."""
        line.listen(self._receive)

    @property
    def may_record(self) -> bool:
        """A carrier's recording cannot be muted, so a secret costs all of it, as a refusal does."""
        return not (self._refused or self._transcript.held_secret or self._dialogue.secrets.heard_any)

    def _receive(self, event: LineEvent) -> None:
        self._events.put_nowait(event)
        if isinstance(event, Interrupted) or (event == MachineDetected() and self._machines.trusts_carrier):
            self._cut.set()

    def _now_ms(self) -> int:
        self._agenda.now_ms = round((self._loop.time() - self._began_s) * 1000)
        return self._agenda.now_ms

    async def run(self) -> Ending:
        if self._line.info.direction == "inbound":
            await self._line.answer()
        while not isinstance(event := await self._events.get(), Answered):
            if isinstance(event, Ended):
                return Ending(event.reason, event.detail, False, event.rung, event.retry_after_s)
            if isinstance(event, MachineDetected) and self._machines.trusts_carrier:
                return Ending(EndReason.VOICEMAIL)
        self._began_s = self._loop.time()
        ending = await self._speak(self._dialogue.cue("greeting"))
        while ending is None:
            ending = await self._listen()
        return ending

    async def _listen(self) -> Ending | None:
        """Acts on whatever is due, or else waits for the line's next event or the next deadline."""
        agenda, expectation = self._agenda, self._dialogue.expectation
        self._transcript.secret = expectation.secret
        agenda.deadline_ms, now_ms = None, self._now_ms()
        if agenda.due(round(self._settings.max_call_s * 1000)):
            return await self._speak(self._dialogue.cue("time_limit")) or Ending(EndReason.TIME_LIMIT)
        if self._keypad.keys:
            if turn := self._keypad.turn(expectation, self._quiet_since_ms):
                return await self._hear(turn.heard)
        elif self._events.empty() and (ending_ms := self._silence_ends_ms()) and agenda.due(ending_ms):
            return await self._speak(self._dialogue.cue("silence"))
        try:
            async with asyncio.timeout(((agenda.deadline_ms or now_ms) - now_ms) / 1000):
                event = await self._events.get()
        except TimeoutError:
            return None
        return await self._handle(event)

    def _silence_ends_ms(self) -> int | None:
        if self._on_hold or self._line.times_silence or self._line.silence_s is None:
            return None
        return self._quiet_since_ms + round(self._line.silence_s * 1000)

    async def _handle(self, event: LineEvent) -> Ending | None:
        premature, self._premature = self._premature > 0, max(self._premature - 1, 0)
        self._quiet_since_ms = self._now_ms()
        match event:
            case Ended():
                return Ending(event.reason, event.detail)
            case MachineDetected() if self._machines.trusts_carrier:
                return Ending(EndReason.VOICEMAIL)
            case Hold():
                self._on_hold = event.on
            case Interrupted():
                self.settle_reply(event.heard)
            case Digit() if event.key != "#" or self._keypad.keys:  # A lone # is habit, after a whole number.
                self.settle_reply()
                self._early |= premature
                self._keypad.press(event.key, self._dialogue.expectation, asked=True)
            case Words() if not event.text.strip():
                return await self._speak(self._dialogue.cue("silence"))
            case Words():
                return await self._hear(Heard(event.text, event.lang, event.confidence, early=premature))
        return None

    def _log(self, heard: Heard) -> CallerTurn:
        self.settle_reply()
        now_ms = self._now_ms()
        turn = CallerTurn(replace(heard, early=heard.early or self._early), heard.text, now_ms, now_ms)
        self._transcript.secret = self._dialogue.expectation.secret
        self._transcript.caller(turn)
        self._early, self._keypad.keys, self.objecting = False, "", False
        return turn

    async def _hear(self, heard: Heard) -> Ending | None:
        if self.pipeline and not heard.keypad:
            heard = replace(heard, text=await self.pipeline.transcript(heard.text, heard.lang))
        turn, machines = self._log(heard), self._machines
        timing = Timing.OUT_OF_TURN if turn.heard.early else Timing.IN_TURN
        kind = machines.kind(heard.text, timing)
        if end := hang_up_on(kind, heard.text):
            return Ending(end.reason, end.detail)
        if kind in ("screening", "hold"):
            machines.screened = True
            return await self._speak(self._dialogue.cue("screener"))
        if machines.listening and machines.may_be_recorded(heard.text, timing):
            turn = machines.distrust(turn)
        machines.answered(turn)
        return await self._speak(self._dialogue.respond(turn.heard))

    def last_words(self) -> Heard | None:
        """Words that came while we were ending the call, which nobody can answer now."""
        waiting = [self._events.get_nowait() for _ in range(self._events.qsize())]
        text = " ".join(event.text for event in waiting if isinstance(event, Words)).strip()
        if not text or self._machines.kind(text, Timing.UNYIELDING):
            return None
        return self._log(Heard(text, early=True)).heard

    def settle_reply(self, heard: str | None = None) -> None:
        """Log the last reply: all of it, or up to where the line says that it was cut."""
        said, self._said = self._said, []
        if not said:
            return
        whole = " ".join(say.text for say in said)
        sent = " ".join(say.spoken if self._line.voiced else say.text for say in said).split()
        count = len(sent) if heard is None else min(len(heard.split()), len(sent))
        words = whole.split()
        text = " ".join(words[: round(len(words) * count / max(len(sent), 1))])
        interrupted = self._unsent or count < len(sent)
        self._early = self._unsent or len(sent) - count > UNHEARD_WORDS
        self._dialogue.played(text, interrupted=interrupted)
        if text:
            self._transcript.agent(text, said[0].lang, self._said_at_ms, self._said_at_ms, interrupted)

    async def _speak(self, reply: Reply) -> Ending | None:
        self.settle_reply()
        self._cut.clear()
        self._early = self._unsent = False
        closing: Hangup | Transfer | None = None
        reply = self.pipeline.replies(reply) if self.pipeline else reply
        async with aclosing(reply):
            async for act in reply:
                if isinstance(act, StopRecording):
                    self._refused = True
                elif isinstance(act, PressKeys):
                    self._line.send_digits(act.keys)
                elif not isinstance(act, Say):
                    closing = act
                elif self._cut.is_set() or self._line.ended.done():
                    self._early = self._unsent = True
                    break
                elif act.text:  # An empty phrase only closes a sentence.
                    self._said_at_ms = self._said_at_ms if self._said else self._now_ms()
                    self._said.append(act)
                    await self._line.say(act.spoken if self._line.voiced else act.text, act.lang)
        if self._line.ended.done():
            return None
        self._premature = self._events.qsize()
        await self._line.end_turn()
        self._quiet_since_ms = self._now_ms()
        if isinstance(closing, Transfer):
            summary = TransferSummary(say.spoken, say.lang) if (say := closing.summary) else None
            if await self._line.transfer(closing.target, summary):
                return Ending(EndReason.TRANSFERRED)
            return await self._speak(self._dialogue.cue("transfer_failed"))
        if closing and not self._events.empty():
            return await self._afterthought(closing)
        return Ending(closing.reason) if closing else None

    async def _afterthought(self, closing: Hangup) -> Ending | None:
        """The caller spoke before we hung up, and it may be a correction."""
        while not self._events.empty():
            event = self._events.get_nowait()
            if isinstance(event, Words) and event.text.strip():
                return await self._hear(Heard(event.text, event.lang, event.confidence))
            if isinstance(event, Interrupted):
                self.settle_reply(event.heard)
                self.objecting = True
                return None
        return Ending(closing.reason)
