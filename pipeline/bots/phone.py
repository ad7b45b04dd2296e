"""`SipPhone`: the SIP and RTP stack as a library, for Pipecat bots in a user's own script."""

import asyncio
from collections.abc import AsyncIterator
from difflib import get_close_matches
from typing import Any, Self

from pipecat.transports.base_transport import TransportParams
from pydantic import ValidationError

from haanji.media.clock import MediaClock
from haanji.pipeline.bots.transport import PhoneTransport
from haanji.pipeline.errors import HaanjiError
from haanji.telephony.events import Ended, EndReason
from haanji.telephony.line import Line
from haanji.telephony.route import RouteError
from haanji.telephony.sip.endpoint import SipEndpoint
from haanji.telephony.sip.line import SipLine
from haanji.telephony.sip.settings import SipSettings, TrunkSettings

TRUNK = "trunk"
MAX_UNTAKEN_CALLS = 100
"""Incoming calls that ring while `incoming()` has yet to yield them. More are refused."""
_SERVER_ONLY = {"max_calls", "calls_per_second", "prefixes", "priority", "inbound_profile", "inbound_numbers"}
_TRUNK_OPTIONS = (
    {field.alias or name for name, field in TrunkSettings.model_fields.items()} - _SERVER_ONLY - {"uri"}
)


class CallFailed(HaanjiError):
    """A dialled call was not answered.

    `reason` is such as `busy`, `no_answer` or `bad_number`, and `detail` says what the network answered.
    `rung` is False only if the callee's phone certainly never rang.
    """

    def __init__(self, ended: Ended) -> None:
        super().__init__(f"the call was not answered ({ended.reason}): {ended.detail}".removesuffix(": "))
        self.reason, self.detail, self.rung = ended.reason, ended.detail, ended.rung
        self.retry_after_s = ended.retry_after_s


class SipPhone:
    """Places and takes calls through one trunk. Use it in `async with`, which hangs up at its end.

    `options` are the keys of the `[sip]` and `[trunks.NAME]` settings, such as `host`, `port`, `caller_id`,
    `username`, `password` and `register`.
    """

    def __init__(self, *, trunk: str, **options: Any) -> None:
        known = {*SipSettings.model_fields, *_TRUNK_OPTIONS}
        for name in options.keys() - known:
            hint = "".join(f"; did you mean {near!r}?" for near in get_close_matches(name, known, 1))
            raise TypeError(f"SipPhone has no option {name!r}{hint}")
        of_trunk = {name: options.pop(name) for name in options.keys() & _TRUNK_OPTIONS}
        try:
            self._settings = SipSettings(**options)
            self._trunk = TrunkSettings(uri=trunk, inbound_profile="any", **of_trunk)
        except ValidationError as error:
            fault = error.errors()[0]
            name = "".join(f"{TRUNK if key == 'uri' else key}: " for key in fault["loc"][:1])
            raise ValueError(name + fault["msg"].removeprefix("Value error, ")) from None
        self._endpoint: SipEndpoint | None = None
        self._clock = MediaClock()
        self._offered: asyncio.Queue[SipLine | None] = asyncio.Queue()

    async def __aenter__(self) -> Self:
        """Raises `HaanjiError` if the port is taken, or the trunk cannot be found or will not register us."""
        self._offered = asyncio.Queue()
        try:
            endpoint = SipEndpoint(self._settings, {TRUNK: self._trunk}, self._on_incoming)
            await endpoint.start()
        except RouteError as error:
            raise HaanjiError(str(error)) from None
        try:
            self._clock.start()
            if problem := await endpoint.wait_ready(TRUNK):
                raise HaanjiError(problem)
        except BaseException:
            self._clock.close()
            await endpoint.close()
            raise
        self._endpoint = endpoint
        return self

    async def __aexit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        """A clean exit waits for transfers that we bridge, as hanging up would cut two people off."""
        endpoint, self._endpoint = self._open, None
        endpoint.draining = True
        self._offered.put_nowait(None)
        try:
            while error_type is None and endpoint.bridged_channels():
                await asyncio.sleep(0.1)
        finally:
            await endpoint.close()
            self._clock.close()

    @property
    def port(self) -> int:
        """The SIP port, which is worth asking for after `port=0`."""
        return self._open.port

    async def dial(
        self, number: str, *, ring_timeout_s: float = 45, params: TransportParams | None = None
    ) -> PhoneTransport:
        """Ring a phone number or SIP address, and return once it has answered. Raises `CallFailed`."""
        endpoint = self._open
        try:
            line = endpoint.call_target(number, endpoint.agent.trunks[TRUNK], ring_timeout_s)
        except OSError as error:
            raise CallFailed(Ended(EndReason.CONGESTION, error.strerror or "", rung=False)) from None
        try:
            transport = PhoneTransport(line, self._clock, params)
            await transport.output().settled.wait()
        except BaseException:
            line.drop()
            raise
        if transport.ended and not line.was_answered:
            raise CallFailed(transport.ended)
        return transport

    async def incoming(self, *, params: TransportParams | None = None) -> AsyncIterator[PhoneTransport]:
        """Yield each call from the trunk while it rings. Starting its pipeline answers it."""
        while self._open and (line := await self._offered.get()):
            if not line.ended.done():
                yield PhoneTransport(line, self._clock, params)
            if self._endpoint is None:
                break
        self._offered.put_nowait(None)  # Any other reader stops too.

    @property
    def _open(self) -> SipEndpoint:
        if self._endpoint is None:
            raise RuntimeError("the phone is not open: use it inside `async with SipPhone(...) as phone`")
        return self._endpoint

    def _on_incoming(self, line: Line, profile: str) -> bool:
        assert isinstance(line, SipLine)
        if self._offered.qsize() >= MAX_UNTAKEN_CALLS:
            return False
        line.ring()
        self._offered.put_nowait(line)
        return True
