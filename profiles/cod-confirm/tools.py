"""What a call can decide. Each tool only records it: the order is tagged once the call has ended."""

from datetime import datetime, timedelta

from haanji import Ask, Result, ToolContext, tool

LATER = timedelta(hours=2)
"""When to ring a customer who named no time."""


@tool
async def confirm_order(ctx: ToolContext) -> Result:
    """Confirm the order. Only after the customer has heard it read back and clearly said yes."""
    return Result(outcome="confirmed")


@tool
async def cancel_order(ctx: ToolContext, reason: str) -> Result:
    """Cancel the order. First ask why, then ask for an explicit yes. `reason` is in the customer's words."""
    return Result({"reason": reason}, outcome="cancelled")


@tool
async def request_callback(ctx: ToolContext, time: datetime | None = None) -> Result:
    """Ring the customer again, at the local time that they asked for if they named one."""
    at = time or ctx.now + LATER + timedelta(minutes=-ctx.now.minute % 5)
    at = at.astimezone(ctx.call.zone) if at.tzinfo else at.replace(tzinfo=ctx.call.zone)
    if at < ctx.now - timedelta(minutes=1):
        raise Ask("time")
    at = ctx.call.may_ring_at(at)
    return Result({"time": at.isoformat(timespec="minutes")}, outcome="callback", callback_at=at)


@tool
async def request_human_agent(ctx: ToolContext, reason: str = "") -> Result:
    """Have a person follow up: when asked for one, or when the order is disputed or has to be changed."""
    return Result({"reason": reason}, outcome="human")
