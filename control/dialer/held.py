"""Tells other workers of the channels that this one holds outside any attempt."""

from haanji.control.calls.attempts import LEASE
from haanji.control.dialer.claim import Held
from haanji.control.ids import new_id
from haanji.control.store import Store

_PUBLISH = f"""
with tidied as (delete from held_channels where lease_until < moment() and worker <> $1)
insert into held_channels values ($1, $2, moment() + {LEASE})
on conflict (worker) do update set channels = $2, lease_until = excluded.lease_until"""


class HeldChannels:
    def __init__(self, store: Store, held: Held) -> None:
        self.worker = new_id()
        self._store = store
        self._held = held
        self._published = False

    def now(self) -> dict[str, int]:
        return dict(self._held())

    async def publish(self) -> None:
        if (channels := self.now()) or self._published:
            await self._store.pool.execute(_PUBLISH, self.worker, channels)
            self._published = bool(channels)
