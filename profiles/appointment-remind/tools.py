"""What a reminder can decide. Your own calendar learns of it through the result webhook."""

from datetime import datetime, timedelta

from haanji import Ask, Result, ToolContext, tool

MOST_OFFERED = 3
"""More than this cannot be kept in mind on the phone."""
LATER = timedelta(hours=1)


def _local(ctx: ToolContext, at: datetime) -> datetime:
    return at.astimezone(ctx.call.zone) if at.tzinfo else at.replace(tzinfo=ctx.call.zone)


def _booked(ctx: ToolContext) -> datetime:
    return _local(ctx, datetime.fromisoformat(ctx.call.payload["appointment_at"]))


def _free(ctx: ToolContext) -> list[datetime]:
    slots = {_local(ctx, datetime.fromisoformat(slot)) for slot in ctx.call.payload.get("open_slots", ())}
    return sorted(slot for slot in slots if slot > ctx.now and slot != _booked(ctx))


@tool
async def find_slots(ctx: ToolContext) -> Result:
    """The next times that the appointment could be moved to."""
    return Result({"slots": [slot.isoformat(timespec="minutes") for slot in _free(ctx)[:MOST_OFFERED]]})


@tool
async def confirm_appointment(ctx: ToolContext) -> Result:
    """Confirm the appointment, once the customer has heard its time and said yes."""
    return Result(outcome="confirmed")


@tool
async def move_appointment(ctx: ToolContext, slot: datetime) -> Result:
    """Move the appointment to one of the times that `find_slots` gave."""
    if _local(ctx, slot) not in _free(ctx):
        raise Ask("slot", "That time isn't free. Which of the others would you like?")
    return Result({"slot": _local(ctx, slot).isoformat(timespec="minutes")}, outcome="rescheduled")


@tool
async def cancel_appointment(ctx: ToolContext) -> Result:
    """Cancel the appointment."""
    return Result(outcome="cancelled")


@tool
async def request_callback(ctx: ToolContext, time: datetime | None = None) -> Result:
    """Ring again, at the local time that the customer asked for if they named one."""
    at = _local(ctx, time) if time else ctx.now + LATER + timedelta(minutes=-ctx.now.minute % 5)
    at = ctx.call.may_ring_at(at)
    if time and not ctx.now < at < _booked(ctx):
        raise Ask("time", "I'd need to call before your appointment. When would suit you?")
    return Result({"time": at.isoformat(timespec="minutes")}, outcome="callback", callback_at=at)
