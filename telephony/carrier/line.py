"""One call at a carrier. Callbacks may come late, twice or never, so every wait has a deadline."""

import asyncio
import logging
import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from enum import IntEnum
from typing import Any, ClassVar, Protocol

from haanji.telephony.carrier.refusals import PERMANENT_REFUSAL, Refused, describe
from haanji.telephony.carrier.settings import AccountSettings
from haanji.telephony.events import Answered, Ended, EndReason, LineEvent, Ringing
from haanji.telephony.line import Line, LineInfo, TransferSummary
from haanji.telephony.route import Dial

log = logging.getLogger(__name__)

CONNECT_S = 15
"""How long the carrier may take to reach us, from the answer or from accepting a transfer."""
RING_GRACE_S = 30
TRANSFER_RING_S = 25
SUMMARY_S = 90
"""The longest that a warm transfer's summary, with its repeat, is expected to take."""
LINGER_S = 600
"""How long to go on trying to stop a call that may exist. A lost attempt is redialled only after this."""


class Stage(IntEnum):
    QUEUED = 0
    RINGING = 1
    ANSWERED = 2
    CONNECTED = 3
    """The conversation has reached us."""


Progress = Stage | Ended | Refused | None


class CarrierApi(Protocol):
    """What a line needs of its `Account`, which documents each of these."""

    title: ClassVar[str]
    transfers_warmly: ClassVar[bool]

    @property
    def settings(self) -> AccountSettings: ...

    def url(self, origin: str, path: str) -> str: ...

    def may_poll(self, since_last_s: float) -> bool: ...

    async def place(self, line: "CarrierLine") -> None: ...

    async def reconcile(self, line: "CarrierLine") -> None: ...

    async def end(self, line: "CarrierLine") -> None: ...

    async def redirect(self, line: "CarrierLine") -> None: ...

    async def stop_recording(self, line: "CarrierLine") -> None: ...


class CarrierLine(Line):
    def __init__(self, account: CarrierApi, info: LineInfo, origin: str, dial: Dial | None = None) -> None:
        super().__init__(info)
        self.account, self.origin, self.dial = account, origin, dial
        self.key = secrets.token_urlsafe(18)
        """Names the call in callback URLs."""
        self.began_at = datetime.now(UTC)
        self.provider_id = ""
        self.stage = Stage.QUEUED
        self.over = False
        """Whether the carrier's end needs no more from us."""
        self.transfer_target = ""
        self.transfer_summary: TransferSummary | None = None
        """Set while a warm transfer waits for the person to accept."""
        self._loop = asyncio.get_running_loop()
        self._deadline: asyncio.TimerHandle | None = None
        self._news = asyncio.Event()
        self._polled_at = self._loop.time()
        self._refused_permanently = False

    def url(self, path: str) -> str:
        """Where the carrier reports on this call."""
        return self.account.url(self.origin, f"{path}/{self.key}")

    def report(self) -> dict[str, Any]:
        refusal = {PERMANENT_REFUSAL: True} if self._refused_permanently else {}
        return {"provider_id": self.provider_id, **refusal}

    def emit(self, event: LineEvent) -> None:
        if isinstance(event, Ended) and not self.ended.done():
            self.expect_nothing()
            self._news.set()
            self.release()
        super().emit(event)

    def release(self) -> None:
        """Let go of the conversation, just before `Ended`."""

    async def hangup(self) -> None:
        self.emit(Ended(EndReason.COMPLETED if self.stage is Stage.CONNECTED else EndReason.NO_ANSWER))

    def expect(self, within_s: float, otherwise: Ended) -> None:
        self.expect_nothing()
        if not self.ended.done():
            self._deadline = self._loop.call_later(within_s, self.emit, otherwise)

    def expect_nothing(self) -> None:
        if self._deadline:
            self._deadline.cancel()

    def expect_connection(self) -> None:
        self.expect(CONNECT_S, self._never_connected())

    def advance(self, progress: Progress, provider_id: str = "") -> None:
        """Take in a report from the carrier. One that is behind what we know changes nothing."""
        if provider_id and provider_id != self.provider_id:
            self.provider_id = provider_id
            self._news.set()
        if isinstance(progress, Refused):
            self._refused_permanently |= progress.permanent and not self.ended.done()
            progress = progress.ended
        if isinstance(progress, Ended):
            self.over = True
            unheard = progress.reason is EndReason.CALLER_HANGUP and self.stage is not Stage.CONNECTED
            self.emit(self._never_connected() if unheard else progress)
        elif progress is not None and progress > self.stage:
            self.stage = progress
            if progress is Stage.RINGING:
                self._expect_answer(
                    Ended(EndReason.NO_ANSWER, f"{self.account.title} never said how it ended")
                )
                self.emit(Ringing())
            elif progress is Stage.ANSWERED:
                self.expect_connection()
            else:
                self.expect_nothing()
                self.emit(Answered())

    def connected(self) -> None:
        """The conversation has reached us: at the answer, or again after a transfer that failed."""
        self.expect_nothing()
        self.transfer_target = ""
        self._news.set()
        self.advance(Stage.CONNECTED)

    async def transfer(self, target: str, summary: TransferSummary | None = None) -> bool:
        number = re.sub(r"^tel:|[ ()-]", "", target)
        target = number if re.fullmatch(r"\+?[0-9]+", number) else target.strip()
        if not re.fullmatch(r"\+?[0-9]+|sips?:\S+", target) or self.ended.done():
            return False
        self.transfer_target = target
        self.transfer_summary = summary = summary if self.account.transfers_warmly else None
        if not await self.start_transfer():
            self.transfer_target = ""
            return False
        give_up_at = self._loop.time() + TRANSFER_RING_S + RING_GRACE_S + (SUMMARY_S if summary else 0)
        while self.transfer_target and not self.ended.done():
            if await self._wait_for_news(give_up_at - self._loop.time()):
                continue
            # A person may be talking to the caller, so the call is left up. A warm transfer we would know of.
            self.over = self.over or not summary
            self.emit(Ended(EndReason.LOST, f"{self.account.title} never said how the transfer ended"))
        return self.ended.done() and self.ended.result().reason is EndReason.TRANSFERRED

    async def start_transfer(self) -> bool:
        """Have the carrier ring `transfer_target`. False if it will not."""
        return False

    def transferred(self) -> None:
        self.advance(Ended(EndReason.TRANSFERRED))

    async def follow(self) -> None:
        """The line's one task: place the call, watch it, and see that it ends at the carrier too."""
        if self.dial:
            await self._place()
        else:
            self.advance(Stage.ANSWERED)
        while not (await asyncio.wait([self.ended], timeout=self.account.settings.poll_s))[0]:
            await self.check()
        if self.recorded and self.ended.result().reason is EndReason.TRANSFERRED:
            await self._request("stop a recording", self.account.stop_recording)
        give_up_at = self._loop.time() + LINGER_S
        while not await self._end_at_carrier() and self._loop.time() < give_up_at:
            await self._wait_for_news(self.account.settings.poll_s * 3)

    async def check(self) -> None:
        """Find out what a lost callback would have said."""
        if self.account.may_poll(self._loop.time() - self._polled_at):
            self._polled_at = self._loop.time()
            await self._request("ask about a call", self.account.reconcile)

    async def _request(self, purpose: str, send: Callable[["CarrierLine"], Awaitable[None]]) -> bool:
        try:
            async with asyncio.timeout(self.account.settings.timeout_s):
                await send(self)
        except Exception as error:
            log.warning("Cannot %s at %s: %s", purpose, self.account.title, describe(error))
            return False
        return True

    async def _place(self) -> None:
        title = self.account.title
        self._expect_answer(Ended(EndReason.LOST, f"{title} never said whether the phone rang"))
        try:
            await self.account.place(self)
        except Refused as refused:
            log.warning("%s placed no call: %s", title, refused)
            self.advance(refused)
        except Exception as error:
            log.warning("%s may have placed the call, so it is not repeated: %s", title, describe(error))

    async def _end_at_carrier(self) -> bool:
        self._news.clear()
        if not (self.over or self.provider_id):
            await self.check()
        if self.provider_id and not self.over and await self._request("end a call", self.account.end):
            self.over = True
        return self.over

    async def _wait_for_news(self, seconds: float) -> bool:
        """False if no news came in that time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._news.wait()
        woken = self._news.is_set()
        self._news.clear()
        return woken

    def _expect_answer(self, otherwise: Ended) -> None:
        self.expect((self.dial.ring_timeout_s if self.dial else 0) + RING_GRACE_S, otherwise)

    def _never_connected(self) -> Ended:
        detail = f"it was answered, but {self.account.title} never connected to {self.origin}"
        return Ended(EndReason.FAILED, detail)
