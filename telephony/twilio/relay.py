"""ConversationRelay as a text line: Twilio recognises and speaks."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

import orjson

from haanji.telephony.carrier.account import Account
from haanji.telephony.carrier.settings import TwilioSettings
from haanji.telephony.events import Digit, Interrupted, LineEvent, Words
from haanji.telephony.line import LineInfo, TextLine
from haanji.telephony.route import Dial
from haanji.telephony.streams.attach import Message, SocketLine
from haanji.telephony.streams.line import KEYS
from haanji.telephony.streams.socket import DirectSocket

log = logging.getLogger(__name__)

START_CHARACTERS = 6
"""The voice takes about as long to start as to say this many."""
QUICKEST = 2
"""How many times `speaking_rate` a voice may reach."""


class RelayLine(SocketLine, TextLine):
    voiced = True

    def __init__(
        self, account: Account[TwilioSettings], info: LineInfo, origin: str, dial: Dial | None
    ) -> None:
        super().__init__(account, info, origin, dial)
        self.silence_s = account.settings.silence_s
        self.lang = dial.lang if dial else None
        self._rate = account.settings.speaking_rate
        self._turn = ""
        """What is being spoken, from `_began_at`."""
        self._began_at = self._spoken_at = 0.0
        self._replying = False
        self._caller_acted = asyncio.Event()

    def attach(self, socket: DirectSocket, first: Message) -> None:
        self.provider_id = self.provider_id or str(first["callSid"])
        super().attach(socket, first)

    def receive(self, message: Message) -> None:
        match message["type"]:
            case "prompt" if message.get("last", True) and (
                text := str(message["voicePrompt"] or "").strip()
            ):
                self._hear(text)
            case "interrupt":
                self._turn, self._spoken_at = "", 0
                self.emit(Interrupted(str(message.get("utteranceUntilInterrupt") or "")))
            case "dtmf" if (key := str(message["digit"])) in KEYS:
                self.emit(Digit(key))
            case "error":
                log.warning("ConversationRelay reports: %.200s", message.get("description"))

    def _hear(self, text: str) -> None:
        """Words that came before even a quick voice could have asked the question do not answer it."""
        reached = max(round((self._loop.time() - self._began_at) * self._rate * QUICKEST), 0)
        if reached < len(self._turn.strip()):
            self.emit(Interrupted(self._turn[:reached].rpartition(" ")[0]))
        elif self._replying:
            self.emit(Interrupted(self._turn))
        self._turn, self._replying = "", True
        self.emit(Words(text))

    def emit(self, event: LineEvent) -> None:
        self._caller_acted.set()
        super().emit(event)

    async def say(self, text: str, lang: str) -> None:
        if lang != self.lang:
            self.lang = lang
            self._send(type="language", ttsLanguage=lang, transcriptionLanguage=lang)
        self._send(type="text", token=f"{text} ", last=False)
        now = self._loop.time()
        if self._caller_acted.is_set() or self._spoken_at < now:
            self._caller_acted.clear()
            self._turn, self._began_at = "", now
        self._turn += f"{text} "
        self._spoken_at = self._began_at + (START_CHARACTERS + len(self._turn)) / self._rate

    async def end_turn(self) -> None:
        """Wait while the turn is spoken, as `end` would cut it off. No documented message says when."""
        self._send(type="text", token="", last=True)
        self._replying = False
        self._caller_acted.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._spoken_at):
                await self._caller_acted.wait()

    def send_digits(self, keys: str) -> bool:
        self._send(type="sendDigits", digits=keys)
        return True

    def release(self) -> None:
        self._send(type="end")
        super().release()

    def _send(self, **message: Any) -> None:
        if self.socket:
            self.socket.write(orjson.dumps(message))
