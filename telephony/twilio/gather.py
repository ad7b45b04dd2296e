"""Gather and Say as a text line: each of Twilio's requests brings a caller's turn and waits for ours."""

import asyncio
import textwrap
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from xml.etree.ElementTree import Element

from haanji.telephony.carrier.account import Account
from haanji.telephony.carrier.line import CarrierLine, Stage
from haanji.telephony.carrier.markup import verb
from haanji.telephony.carrier.settings import TwilioSettings
from haanji.telephony.events import Digit, Ended, EndReason, Words
from haanji.telephony.line import LineInfo, TextLine
from haanji.telephony.route import Dial
from haanji.telephony.twilio import twiml

SAY_CHARACTERS = 4000
DOCUMENT_CHARACTERS = 8000
"""Escaped, this many still fit in Twilio's 64 kB."""
ANSWER_WITHIN_S = 10
"""Twilio gives up on a request after 15 s."""
LONGEST_TURN_S = 75
"""Twilio listens for a minute at most."""


class GatherLine(CarrierLine, TextLine):
    voiced = times_silence = True
    silence_s: float

    def __init__(
        self, account: Account[TwilioSettings], info: LineInfo, origin: str, dial: Dial | None
    ) -> None:
        super().__init__(account, info, origin, dial)
        self._settings, self.silence_s = account.settings, account.settings.silence_s
        self._lang = dial.lang if dial else "en-US"
        self._unsaid: deque[tuple[str, str]] = deque()
        self._ready = asyncio.Event()
        self._number = -1
        self._page: asyncio.Task[list[Element]] | None = None
        self._listening = self._unfinished = False

    async def turn(self, number: int, fields: Mapping[str, str]) -> list[Element]:
        """Requests are numbered, so that one that Twilio repeats gets the same page and is heard once."""
        if number > self._number or self._page is None:
            self._number, self._unfinished = number, True
            self.expect_nothing()
            self._hear(fields)
            self._page = asyncio.create_task(self._write_page())
        return await asyncio.shield(self._page)

    async def say(self, text: str, lang: str) -> None:
        self._lang = lang
        if self._unsaid and self._unsaid[-1][1] == lang and self._unsaid[-1][0][-1] not in ".!?।":
            text = f"{self._unsaid.pop()[0]} {text}"  # A model's sentence comes in pieces.
        self._unsaid.extend((part, lang) for part in textwrap.wrap(text, SAY_CHARACTERS))

    async def end_turn(self) -> None:
        """The page is written on the loop's next pass, so a hang-up or transfer that follows is in it."""
        self._ready.set()

    async def start_transfer(self) -> bool:
        return self._unfinished

    def release(self) -> None:
        self.over = self.over or self._unfinished
        self._ready.set()

    async def follow(self) -> None:
        await super().follow()
        with suppress(TimeoutError):  # Twilio has yet to come back for the farewell.
            async with asyncio.timeout(ANSWER_WITHIN_S + DOCUMENT_CHARACTERS / self._settings.speaking_rate):
                while self._unfinished and self._unsaid:
                    await asyncio.sleep(self._settings.poll_s)

    def _hear(self, fields: Mapping[str, str]) -> None:
        listening, self._listening = self._listening, False
        keys = fields.get("Digits", "")
        if self.stage is not Stage.CONNECTED or (self.transfer_target and "DialCallStatus" in fields):
            self.connected()
        elif listening and len(keys) == 1:
            self.emit(Digit(keys))
            self.emit(Digit("#"))
        elif listening:  # Several keys are one turn, lest the second answer a question that is yet unheard.
            self.emit(Words(keys or fields.get("SpeechResult", ""), confidence=_confidence(fields)))

    async def _write_page(self) -> list[Element]:
        with suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_WITHIN_S):
                await self._ready.wait()
        page, characters = [], 0
        if self._number == 0 and self.recorded:
            page.append(twiml.recording())
        while self._unsaid and characters + len(self._unsaid[0][0]) <= DOCUMENT_CHARACTERS:
            text, lang = self._unsaid.popleft()
            characters += len(text)
            page.append(verb("Say", text, language=lang, voice=self._settings.voices.get(lang)))
        onward = f"{self.url('/twilio/turn')}?n={self._number + 1}{twiml.RETRIES}"
        wait_s = characters / self._settings.speaking_rate + self.silence_s + LONGEST_TURN_S
        self.expect(wait_s, Ended(EndReason.SILENCE, "Twilio stopped sending turns"))
        if self._unsaid or not self._ready.is_set():
            return [*page, verb("Redirect", onward)]
        self._unfinished = False
        if self.ended.done():
            return [*page, verb("Hangup")]
        self._ready.clear()
        if self.transfer_target:
            return [*page, twiml.transfer(self)]
        # Inside Gather, any murmur would cut the words off and be taken for the answer to what was not heard.
        self._listening = True
        listen = verb(
            "Gather",
            input="speech dtmf",
            action=onward,
            actionOnEmptyResult=True,
            language=self._lang,
            timeout=round(self.silence_s),
            speechTimeout="auto",
            profanityFilter=False,
        )
        return [*page, listen]

    async def resume(self, fields: Mapping[str, str]) -> list[Element]:
        """The transfer failed, and the caller is ours again."""
        return await self.turn(self._number + bool(self.transfer_target), fields)


def _confidence(fields: Mapping[str, str]) -> float | None:
    with suppress(ValueError):
        if 0 < (confidence := float(fields.get("Confidence", ""))) <= 1:
            return confidence
    return None
