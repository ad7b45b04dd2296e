"""The two ways to get a call's `Toolbox`."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from haanji.control.gateway.core import Gateway
from haanji.control.gateway.tables import Scratch
from haanji.pipeline.llm.contract import ChatModel
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.record import CallInfo

if TYPE_CHECKING:
    from haanji.control.store import Store


def live_toolbox(
    profile: Profile,
    call: CallInfo,
    store: "Store",
    *,
    settings: Mapping[str, Any] | None = None,
    model: ChatModel | None = None,
) -> Gateway:
    from haanji.control.gateway.live import LiveLedger

    if call.trial:
        raise ValueError("a trial call must not reach real tables: use trial_toolbox")
    return Gateway(profile, call, LiveLedger(store, profile), settings=settings, model=model)


@asynccontextmanager
async def trial_toolbox(
    profile: Profile,
    call: CallInfo,
    *,
    settings: Mapping[str, Any] | None = None,
    model: ChatModel | None = None,
    scratch: Scratch | None = None,
) -> AsyncIterator[Gateway]:
    """Changes nothing real. Its clock runs on from `call.started_at`, so a trial can be set at any date."""
    if not call.trial:
        raise ValueError("tools must be told that this is a trial: set CallInfo.trial")
    offset = call.started_at - datetime.now(UTC)
    async with AsyncExitStack() as stack:
        scratch = scratch or await stack.enter_async_context(Scratch())
        ledger = await stack.enter_async_context(scratch.ledger(profile))
        gateway = Gateway(
            profile, call, ledger, settings=settings, model=model, clock=lambda: datetime.now(UTC) + offset
        )
        yield gateway
        async with gateway.turn:  # An action that outlived the call ends before its tables go.
            pass
