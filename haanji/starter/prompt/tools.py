"""What this agent can do. The model reads each tool's docstring, and its arguments are checked by type."""

from datetime import datetime

from haanji import Refused, Result, ToolContext, tool

MOST_GUESTS = 12


@tool
async def book_table(ctx: ToolContext, at: datetime, guests: int, name: str) -> Result:
    """Book a table, at a local date and time."""
    if not 1 <= guests <= MOST_GUESTS:
        raise Refused(f"A table seats from 1 to {MOST_GUESTS}.")
    return Result({"at": at.isoformat(), "guests": guests, "name": name}, outcome="booked")
