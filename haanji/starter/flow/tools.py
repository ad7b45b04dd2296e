"""What this agent can do. Arguments are checked against their types before a tool runs."""

from datetime import date

from haanji import Result, ToolContext, tool


@tool
async def book_table(ctx: ToolContext, guests: int, day: date) -> Result:
    """Book a table. The booking is stored with the call, and sent to the result webhook."""
    return Result({"guests": guests, "day": day.isoformat()}, outcome="booked")
