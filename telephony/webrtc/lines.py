"""What every browser line shares: typed words, keys, and captions of the agent's speech."""

import asyncio
from collections.abc import Callable
from typing import Any

from haanji.media.utterance import Utterance
from haanji.telephony.events import Answered, Ended, EndReason, Words
from haanji.telephony.line import AudioLine, Line, LineInfo, TextLine

Send = Callable[[dict[str, Any] | bytes], None]
"""Queues a message for the browser, without blocking."""

ROUTE = "browser"
_CAPTION_S = 0.1


class BrowserLine(Line):
    def __init__(self, remote: str, send: Send) -> None:
        super().__init__(LineInfo(ROUTE, "inbound", remote))
        self._send = send

    async def connect(self) -> None:
        """Waits until audio can flow. If it never can, the line ends."""

    async def answer(self) -> None:
        self.emit(Answered())

    async def hangup(self) -> None:
        self.emit(Ended(EndReason.COMPLETED))

    async def close(self) -> None:
        """Release what the line holds, once its call is over."""

    def typed(self, text: str) -> None:
        self.emit(Words(text))

    def reply_logged(self) -> None:
        """The agent's reply has become a turn of the transcript, so the next caption starts afresh."""


class TypedLine(BrowserLine, TextLine):
    def __init__(self, remote: str, send: Send) -> None:
        super().__init__(remote, send)
        self._said: list[str] = []
        self._asked_s: float | None = None
        self._gap_ms: int | None = None

    def typed(self, text: str) -> None:
        self._asked_s = asyncio.get_running_loop().time()
        super().typed(text)

    async def say(self, text: str, lang: str) -> None:
        if self._asked_s is not None:
            self._gap_ms = round((asyncio.get_running_loop().time() - self._asked_s) * 1000)
            self._asked_s = None
        self._said.append(text)
        self._send({"type": "caption", "text": " ".join(self._said), "gap_ms": self._gap_ms})

    async def end_turn(self) -> None:
        self._send({"type": "listening"})

    def reply_logged(self) -> None:
        self._said = []


class SpokenLine(BrowserLine, AudioLine):
    """Captions follow the playout position, so they never show a word that was not heard."""

    def __init__(self, remote: str, send: Send) -> None:
        super().__init__(remote, send)
        self._reply: list[Utterance] = []
        self._caption = ""
        self._timer: asyncio.TimerHandle | None = None

    def playing(self, utterance: Utterance) -> None:
        if utterance not in self._reply:
            self._reply.append(utterance)
        self._timer = self._timer or asyncio.get_running_loop().call_later(_CAPTION_S, self._show)

    def reply_logged(self) -> None:
        self._reply, self._caption = [], ""

    def _show(self) -> None:
        self._timer = None
        if self._reply and not self.ended.done():
            caption = " ".join(filter(None, (utterance.heard_text for utterance in self._reply)))
            if caption != self._caption:
                self._caption = caption
                self._send({"type": "caption", "text": caption, "gap_ms": None})
            self._timer = asyncio.get_running_loop().call_later(_CAPTION_S, self._show)
