from datetime import date, datetime, time

from haanji import Refused, Result, ToolContext, tool


@tool
async def find_slots(ctx: ToolContext, day: date) -> dict[str, list[str]]:
    """The free appointment times on a day."""
    taken = {row[0] for row in await ctx.db.fetch("SELECT slot FROM bookings WHERE slot::date = $1", day)}
    slots = {datetime.combine(day, time(hour)) for hour in range(9, 17)} - taken
    return {"free": sorted(f"{slot:%Y-%m-%dT%H:%M}" for slot in slots if slot > ctx.now.replace(tzinfo=None))}


@tool
async def book(ctx: ToolContext, slot: datetime, name: str, email: str) -> Result:
    """Book a free time. The caller is asked to confirm these details for you."""
    if f"{slot:%Y-%m-%dT%H:%M}" not in (free := (await find_slots.function(ctx, slot.date()))["free"]):
        raise Refused(f"That time is taken. Still free: {', '.join(free[:3]) or 'nothing that day'}.")
    await ctx.db.execute("INSERT INTO bookings VALUES ($1, $2, $3)", slot.replace(tzinfo=None), name, email)
    return Result({"slot": f"{slot:%Y-%m-%dT%H:%M}"}, outcome="booked")
