"""The do-not-call list, as an operator manages it."""

from typing import Any

from haanji.control.calls.outcome import block_number
from haanji.control.store import NotFound, Store


async def block(store: Store, phone: str) -> None:
    async with store.transaction() as connection:
        await block_number(connection, phone)


async def unblock(store: Store, phone: str) -> None:
    if not await store.pool.fetchval("delete from do_not_call where phone = $1 returning true", phone):
        raise NotFound("that number is not on the do-not-call list")


async def list_blocked(store: Store, offset: int = 0, limit: int | None = None) -> list[dict[str, Any]]:
    query = "select phone, created_at from do_not_call order by phone offset $1 limit $2"
    return [dict(row) for row in await store.pool.fetch(query, offset, limit)]
