"""Keeps this worker's attempts alive, and closes those of workers that have died."""

import asyncio
from collections.abc import Mapping

from haanji.control.calls.attempts import EXPIRED, LEASE, give_up_attempt
from haanji.control.store import Store

BEAT_S = 2
_SECOND_LOOK_S = 6

_RENEW = f"""
update attempts set lease_until = moment() + {LEASE}
where id = any(array(
    select id from attempts where id = any($1) and end_reason is null for no key update skip locked))
returning id, hangup_requested"""


class Leases:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._suspects: dict[str, float] = {}

    async def renew(self, hangups: Mapping[str, asyncio.Event]) -> None:
        """`hangups` has this worker's attempts, each with the event that asks it to end."""
        for attempt_id, hangup in await self._store.pool.fetch(_RENEW, list(hangups)) if hangups else ():
            if hangup and attempt_id in hangups:
                hangups[attempt_id].set()

    async def reap(self, now_s: float) -> None:
        """After an outage or a clock jump every lease looks expired, so live workers get time to renew."""
        query = f"select id from attempts where end_reason is null and {EXPIRED}"
        self._suspects = {
            row["id"]: self._suspects.get(row["id"], now_s) for row in await self._store.pool.fetch(query)
        }
        for attempt_id, since_s in self._suspects.items():
            if now_s - since_s >= _SECOND_LOOK_S:
                async with self._store.transaction() as connection:
                    await give_up_attempt(connection, attempt_id)

    def start_over(self) -> None:
        """The database was away, so other workers could not renew either."""
        self._suspects = {}
