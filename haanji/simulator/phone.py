"""The simulated customer's end of a SIP trunk, on loopback."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, cast

from haanji.telephony.line import AudioLine, Line
from haanji.telephony.route import Dial
from haanji.telephony.sip.endpoint import SipEndpoint
from haanji.telephony.sip.line import SipLine
from haanji.telephony.sip.settings import SipSettings, TrunkSettings

NUMBER = "+919800000001"
CALLER_ID = "+918040000000"


class Phone:
    """Rings for every call from loopback, and keeps the line until someone picks it up."""

    def __init__(self, port: int = 0) -> None:
        self._ringing: asyncio.Queue[SipLine] = asyncio.Queue()
        anyone = {"uri": "sip:127.0.0.1:9", "inbound_profile": "customer", "options_interval_s": 0}
        self._endpoint = SipEndpoint(
            SipSettings.model_validate({"port": port}),
            {"agent": TrunkSettings.model_validate(anyone)},
            self._ring,
        )

    async def __aenter__(self) -> "Phone":
        await self._endpoint.start()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._endpoint.close()

    @property
    def trunk(self) -> dict[str, Any]:
        """The settings of a trunk that leads here."""
        return {"uri": f"sip:127.0.0.1:{self._endpoint.port}", "caller_id": CALLER_ID}

    async def rung(self) -> SipLine:
        return await self._ringing.get()

    def _ring(self, line: Line, profile: str) -> bool:
        ringing = cast(SipLine, line)
        asyncio.get_running_loop().call_soon(ringing.ring)
        self._ringing.put_nowait(ringing)
        return True


@asynccontextmanager
async def loopback_lines() -> AsyncIterator[tuple[AudioLine, AudioLine]]:
    """One ringing SIP call: the agent's line, and the customer's."""
    async with Phone() as phone:
        trunks = {"loopback": TrunkSettings.model_validate(phone.trunk)}
        agent = SipEndpoint(SipSettings.model_validate({"port": 0}), trunks, lambda line, profile: False)
        await agent.start()
        try:
            line = await agent.routes["loopback"].dial(Dial("loopback", NUMBER, profile="", lang=""))
            yield cast(AudioLine, line), await phone.rung()
        finally:
            await agent.close()
