"""Runs a dialogue on a line that carries words: chat, text evals, ConversationRelay and Gather."""

import asyncio
from contextlib import aclosing
from dataclasses import replace

from haanji.pipeline.dialogue.contract import Dialogue, Hangup, Heard, Reply, Say, StopRecording, Transfer
from haanji.pipeline.language.cues import machine_kind
from haanji.pipeline.language.pins import without_pin
from haanji.pipeline.record import CallLog, Ending, Turn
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
from haanji.telephony.line import TextLine

KEY_GAP_S = 3.0
"""How long to wait for the next key of a number."""
UNHEARD_WORDS = 1
"""A yes over this many last words of a question still answers it."""
MACHINES = {"voicemail": EndReason.VOICEMAIL, "network": EndReason.UNREACHABLE}


async def run_text_session(
    line: TextLine,
    dialogue: Dialogue,
    log: CallLog,
    *,
    silence_s: float | None = None,
    limit_s: float | None = None,
    spoken: bool = False,
) -> Ending:
    """Converse until either side ends it. Always hangs up the line and closes the dialogue.

    With `spoken`, the line is sent the form for a voice, with amounts and dates in words.
    """
    session = _Session(line, dialogue, log, silence_s, limit_s, spoken)
    try:
        ending = await session.run()
    finally:
        session.settle_reply()
        try:
            await line.hangup()
        finally:
            await dialogue.close(unresolved_speech=session.objecting)
    return replace(ending, may_keep_recording=session.may_record)


class _Session:
    def __init__(
        self,
        line: TextLine,
        dialogue: Dialogue,
        log: CallLog,
        silence_s: float | None,
        limit_s: float | None,
        spoken: bool,
    ) -> None:
        self._line, self._dialogue, self._log = line, dialogue, log
        self._silence_s, self._limit_s, self._spoken = silence_s, limit_s, spoken
        self._loop = asyncio.get_running_loop()
        self._began_s = self._loop.time()
        self._events: asyncio.Queue[LineEvent] = asyncio.Queue()
        self._cut = asyncio.Event()
        self._said: list[Say] = []
        """The last reply. It is logged once the next event shows how much of it was heard."""
        self._said_at_ms = 0
        self._keys = ""
        self._early = self._on_hold = self._unsent = False
        self._premature = 0
        """How many waiting events came before the last reply was complete, and so cannot answer it."""
        self._turns = 0
        self.objecting = False
        self.may_record = True
        """A carrier's recording cannot be muted, so a secret costs all of it, as a refusal does."""
        line.listen(self._receive)

    def _receive(self, event: LineEvent) -> None:
        self._events.put_nowait(event)
        if isinstance(event, Interrupted | MachineDetected):
            self._cut.set()

    def _now_ms(self) -> int:
        return round((self._loop.time() - self._began_s) * 1000)

    async def run(self) -> Ending:
        if self._line.info.direction == "inbound":
            await self._line.answer()
        while not isinstance(event := await self._events.get(), Answered):
            if isinstance(event, Ended):
                return Ending(event.reason, event.detail, False, event.rung, event.retry_after_s)
            if isinstance(event, MachineDetected):
                return Ending(EndReason.VOICEMAIL)
        self._began_s = self._loop.time()
        ending = await self._speak(self._dialogue.cue("greeting"))
        while ending is None:
            ending = await self._listen()
        return ending

    async def _listen(self) -> Ending | None:
        self.may_record &= not self._dialogue.expectation.secret
        left_s = self._limit_s - self._now_ms() / 1000 if self._limit_s else None
        quiet_s = KEY_GAP_S if self._keys else None if self._on_hold else self._silence_s
        if left_s is not None and left_s <= 0:
            return await self._speak(self._dialogue.cue("time_limit")) or Ending(EndReason.TIME_LIMIT)
        try:
            async with asyncio.timeout(min((s for s in (left_s, quiet_s) if s is not None), default=None)):
                event = await self._events.get()
        except TimeoutError:
            if self._keys:
                return await self._press("#")
            if left_s is not None and (quiet_s is None or left_s <= quiet_s):
                return None
            return await self._speak(self._dialogue.cue("silence"))
        premature, self._premature = self._premature > 0, max(self._premature - 1, 0)
        match event:
            case Ended():
                return Ending(event.reason, event.detail)
            case MachineDetected():
                return Ending(EndReason.VOICEMAIL)
            case Hold():
                self._on_hold = event.on
            case Interrupted():
                self.settle_reply(event.heard)
            case Digit():
                return await self._press(event.key, early=premature)
            case Words() if not event.text.strip():
                return await self._speak(self._dialogue.cue("silence"))
            case Words():
                return await self._hear(Heard(event.text, event.lang, event.confidence, early=premature))
        return None

    async def _press(self, key: str, *, early: bool = False) -> Ending | None:
        wanted = self._dialogue.expectation
        if key == "#" and not self._keys:  # Habit, after a number that was already whole.
            return None
        self._keys += key
        if wanted.kind in ("digits", "number") and key != "#" and len(self._keys) != (wanted.length or 32):
            return None
        keys, self._keys = self._keys.rstrip("#"), ""
        return await self._hear(Heard(keys, keypad=True, early=early))

    def _log_caller(self, heard: Heard) -> None:
        text = "****" if self._dialogue.expectation.secret else without_pin(heard.text)
        self.may_record &= text == heard.text
        now_ms = self._now_ms()
        self._log.turn(Turn("caller", text, heard.lang, heard.confidence, now_ms, now_ms))

    async def _hear(self, heard: Heard) -> Ending | None:
        self.settle_reply()
        self._log_caller(heard)
        heard = replace(heard, early=heard.early or self._early)
        self._early, self._keys, self.objecting = False, "", False
        just_answered = self._turns == 0 and self._line.info.direction == "outbound"
        machine = machine_kind(heard.text, self._dialogue.vocabulary) if just_answered else None
        if machine in MACHINES:
            return Ending(MACHINES[machine])
        if machine:
            return await self._speak(self._dialogue.cue("screener"))
        self._turns += 1
        return await self._speak(self._dialogue.respond(heard))

    def settle_reply(self, heard: str | None = None) -> None:
        """Log the last reply: all of it, or up to where the line says that it was cut."""
        said, self._said = self._said, []
        if not said:
            return
        whole = " ".join(say.text for say in said)
        sent = " ".join(say.spoken if self._spoken else say.text for say in said).split()
        count = len(sent) if heard is None else min(len(heard.split()), len(sent))
        words = whole.split()
        text = " ".join(words[: round(len(words) * count / max(len(sent), 1))])
        interrupted = self._unsent or count < len(sent)
        self._early = self._unsent or len(sent) - count > UNHEARD_WORDS
        self._dialogue.played(text, interrupted=interrupted)
        if text:
            at_ms = self._said_at_ms
            self._log.turn(Turn("agent", text, said[0].lang, None, at_ms, at_ms, interrupted))

    async def _speak(self, reply: Reply) -> Ending | None:
        self.settle_reply()
        self._cut.clear()
        self._early = self._unsent = False
        closing: Hangup | Transfer | None = None
        async with aclosing(reply):
            async for act in reply:
                if isinstance(act, StopRecording):
                    self.may_record = False
                elif not isinstance(act, Say):
                    closing = act
                elif self._cut.is_set() or self._line.ended.done():
                    self._early = self._unsent = True
                    break
                else:
                    self._said_at_ms = self._said_at_ms if self._said else self._now_ms()
                    self._said.append(act)
                    await self._line.say(act.spoken if self._spoken else act.text, act.lang)
        if self._line.ended.done():
            return None
        self._premature = self._events.qsize()
        await self._line.end_turn()
        if isinstance(closing, Transfer):
            if await self._line.transfer(closing.target):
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
