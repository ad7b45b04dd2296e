"""Clears out what would otherwise pile up: spent bookkeeping, and files that a crash left half written."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from haanji.control.recordings.erase import sweep
from haanji.control.settings import RetentionSettings
from haanji.control.store import Store

_ABANDONED_S = 86400
# Nobody knows whether the caller of an unfinished recording allowed it to be kept.
_DRAFTS = ("recordings/in-progress/*", "spool/*.part", "upload-*.part")

# A withdrawal outlasts a late webhook by far, and the 60 days of orders that a shop lets an app read.
_SPENT = (
    """delete from withdrawn w where created_at < moment() - interval '90 days' and not exists (
           select from calls where reference = w.reference and status in ('queued', 'active'))""",
    "delete from outbox where call_id is null and status = 'delivered'",
    "delete from tallies where span = 'day' and start < moment() - interval '400 days'",
)


async def tidy(store: Store, retention: RetentionSettings) -> None:
    await asyncio.to_thread(_delete_drafts, store.data_dir)
    for statement in _SPENT:
        await store.pool.execute(statement)
    await sweep(store, retention)


def _delete_drafts(data_dir: Path) -> None:
    for pattern in _DRAFTS:
        for path in data_dir.glob(pattern):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _ABANDONED_S:
                    path.unlink()
