"""Joins a carrier's WebSocket to the line that it was opened for."""

import asyncio
import logging
import secrets
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import orjson
from fastapi import WebSocket

from haanji.telephony.carrier.account import Account
from haanji.telephony.carrier.line import CarrierApi, CarrierLine, Stage
from haanji.telephony.carrier.refusals import describe
from haanji.telephony.events import Ended, EndReason
from haanji.telephony.line import LineInfo
from haanji.telephony.route import Dial
from haanji.telephony.streams.socket import DirectSocket, direct

log = logging.getLogger(__name__)

Message = dict[str, Any]
START_S = 10
MOST_BAD_MESSAGES = 50
MALFORMED = (ValueError, LookupError, TypeError, AttributeError)


class SocketLine(CarrierLine):
    """A call that reaches us over a WebSocket. Closing that hangs up, as nothing follows the stream."""

    def __init__(self, account: CarrierApi, info: LineInfo, origin: str, dial: Dial | None = None) -> None:
        super().__init__(account, info, origin, dial)
        self.socket: DirectSocket | None = None
        self.token = secrets.token_urlsafe(18)
        """Admits one socket, once."""

    def resume_after_transfer(self) -> None:
        """The transfer failed, so admit one more socket."""
        self.detach(self.socket)
        self.token = self.token or secrets.token_urlsafe(18)
        self.expect_connection()

    def socket_url(self, path: str) -> str:
        return self.account.url(self.origin, path).replace("http", "ws", 1)

    def attach(self, socket: DirectSocket, first: Message) -> None:
        self.socket, self.token = socket, ""
        self.connected()

    @abstractmethod
    def receive(self, message: Message) -> None:
        """Raises one of `MALFORMED` for a message that it cannot read."""

    def detach(self, socket: DirectSocket | None) -> None:
        if socket is self.socket:
            self.socket = None
            if not self.transfer_target:
                self.advance(Ended(EndReason.CALLER_HANGUP))

    def close_socket(self) -> None:
        if socket := self.socket:
            socket.finish()
            self.detach(socket)

    def release(self) -> None:
        if self.socket:
            self.socket.finish()
        # An incoming call that never reached us has run out of instructions too.
        self.over = self.over or bool(self.socket) or (self.dial is None and self.stage < Stage.CONNECTED)
        self.socket = None

    async def check(self) -> None:
        if self.socket is None and (self.dial or self.transfer_target):
            await super().check()

    async def start_transfer(self) -> bool:
        # If the stream has gone, the request did arrive.
        return await self._request("transfer a call", self.account.redirect) or self.socket is None


def waiting_line(account: Account[Any], token: str) -> SocketLine | None:
    for line in account.lines.values():
        if (
            isinstance(line, SocketLine)
            and line.token
            and not line.ended.done()
            and secrets.compare_digest(line.token.encode(), token.encode(errors="replace"))
        ):
            return line
    return None


async def serve_socket(websocket: WebSocket, find: Callable[[Message], SocketLine | None]) -> None:
    """`find` is given the opening message, and names the line or refuses with None."""
    socket = direct(websocket)
    line: SocketLine | None = None
    bad = 0

    def on_text(text: bytes) -> None:
        nonlocal line, bad
        try:
            message = orjson.loads(text)
            if line is not None:
                if line.socket is socket:
                    line.receive(message)
            elif message.get("event") != "connected":
                if (found := find(message)) is None:
                    raise ValueError("no call is waiting for it")
                found.attach(socket, message)
                line = found
                unclaimed.cancel()
        except MALFORMED as error:
            bad += 1
            if bad == 1:
                log.warning("A carrier's socket sent a message that is of no use: %s", describe(error))
            if line is None:
                socket.on_text = lambda text: None
                socket.finish()
            elif bad == MOST_BAD_MESSAGES:
                line.emit(Ended(EndReason.FAILED, f"{line.account.title}'s messages cannot be read"))

    socket.on_text = on_text
    unclaimed = asyncio.get_running_loop().call_later(START_S, socket.finish)
    try:
        await websocket.accept()
        await socket.receive()
        with suppress(OSError, RuntimeError):  # The carrier closed first.
            await socket.send({"type": "websocket.close", "code": 1000 if line else 1008})
    finally:
        unclaimed.cancel()
        socket.on_text = lambda text: None
        if line is not None:
            line.detach(socket)
