"""The outbox table: adding to it, and seeing and retrying what went wrong."""

from typing import Any

import asyncpg

from haanji.control.db.signals import OUTBOX, notify
from haanji.control.store import NotFound, Store

HOOKS = "hooks"
RESULT = "result_webhook"
UPLOAD = "upload_recording"
ERASE = "erase_recording"
TROUBLED = """error is not null and status <> 'delivered'
and ($1::text is null or $1 = (select tenant from calls where id = call_id))"""
"""A test on `outbox`, with the tenant as the first parameter."""


async def enqueue(
    connection: asyncpg.Connection,
    kind: str,
    call_id: str | None,
    data: dict[str, Any] | None = None,
    *,
    node: str | None = None,
    series: str | None = None,
    wait_s: float = 0,
) -> None:
    """Call this in the transaction whose change the effect reports."""
    await connection.execute(
        """insert into outbox (kind, call_id, data, node, series, due_at)
           values ($1, $2, $3, $4, $5, moment() + make_interval(secs => $6))""",
        *(kind, call_id, data or {}, node, series, wait_s),
    )
    await notify(connection, OUTBOX)


async def release(connection: asyncpg.Connection, call_id: str) -> None:
    """End the wait of those effects of a call that were queued with one."""
    await connection.execute(
        "update outbox set due_at = moment() where call_id = $1 and tries = 0 and due_at > moment()", call_id
    )
    await notify(connection, OUTBOX)


async def list_troubled(
    store: Store, *, before: int | None = None, limit: int = 100, tenant: str | None = None
) -> list[dict[str, Any]]:
    """Deliveries that failed for good, or failed and are still being retried. Newest first."""
    rows = await store.pool.fetch(
        f"""select to_jsonb(outbox) - 'series' || jsonb_build_object('call', (
                select to_jsonb(about) from (
                    select phone, profile, tenant, reference, payload, outcome
                    from calls where id = call_id) about))
            from outbox where {TROUBLED} and id < $2 order by id desc limit $3""",
        *(tenant, before or 2**63 - 1, limit),
    )
    return [row[0] for row in rows]


async def retry(store: Store, delivery_id: int | None = None, *, tenant: str | None = None) -> int:
    """Try one troubled delivery again now, or all of them. Returns how many."""
    async with store.transaction() as connection:
        count: int = await connection.fetchval(
            f"""with retried as (
                   update outbox set status = 'pending', tries = 0, due_at = moment()
                   where {TROUBLED} and ($2::bigint is null or id = $2)
                   returning 1)
               select count(*) from retried""",
            *(tenant, delivery_id),
        )
        await notify(connection, OUTBOX)
    if delivery_id is not None and not count:
        raise NotFound(f"there is no failed delivery {delivery_id}")
    return count
