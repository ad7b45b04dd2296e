"""The two ways to get a call's `Toolbox`."""

import weakref
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from haanji.control.gateway.collector import RequestCollector
from haanji.control.gateway.core import Gateway
from haanji.control.gateway.tables import Scratch
from haanji.pipeline.llm.contract import ChatModel
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.record import CallInfo
from haanji.pipeline.toolbox import ActionResult

if TYPE_CHECKING:
    from haanji.control.store import Store


class CallToolbox(Gateway):
    """Implements `Toolbox`: a gateway that also takes requests in the caller's own words."""

    def __init__(self, *given: Any, model: ChatModel | None, **options: Any) -> None:
        super().__init__(*given, **options)
        self._collector = RequestCollector(weakref.proxy(self), model)  # No cycle: it is freed with its call.

    async def request(self, words: str, *, early: bool = False) -> ActionResult:
        return await self._collector.hear(words, early=early)


def live_toolbox(
    profile: Profile,
    call: CallInfo,
    store: "Store",
    *,
    settings: Mapping[str, Any] | None = None,
    model: ChatModel | None = None,
) -> CallToolbox:
    from haanji.control.gateway.live import LiveLedger

    if call.trial:
        raise ValueError("a trial call must not reach real tables: use trial_toolbox")
    return CallToolbox(profile, call, LiveLedger(store, profile), settings=settings, model=model)


@asynccontextmanager
async def trial_toolbox(
    profile: Profile,
    call: CallInfo,
    *,
    settings: Mapping[str, Any] | None = None,
    model: ChatModel | None = None,
    scratch: Scratch | None = None,
) -> AsyncIterator[CallToolbox]:
    """Changes nothing real. Its clock runs on from `call.started_at`, so a trial can be set at any date."""
    if not call.trial:
        raise ValueError("tools must be told that this is a trial: set CallInfo.trial")
    offset = call.started_at - datetime.now(UTC)
    async with AsyncExitStack() as stack:
        scratch = scratch or await stack.enter_async_context(Scratch())
        ledger = await stack.enter_async_context(scratch.ledger(profile))
        gateway = CallToolbox(
            profile, call, ledger, settings=settings, model=model, clock=lambda: datetime.now(UTC) + offset
        )
        await gateway.connect()
        yield gateway
        async with gateway.lock:  # An action that outlived the call ends before its tables go.
            pass
