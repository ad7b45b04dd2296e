import asyncio
import os
from datetime import timedelta

from haanji.control.settings import RetentionSettings
from haanji.control.store import background
from haanji.control.tidy import tidy
from tests.control.rig import PROFILE
from tests.support import until


async def test_withdrawals_and_totals_go_when_they_are_spent(rig):
    pool, start, left = rig.store.pool, rig.now, []
    await rig.dispatch(reference="in progress")
    await rig.scheduler._queue.claim()
    for reference in ("cancelled", "in progress"):
        await rig.plane.dispatcher.withdraw(PROFILE, reference, None, "the order was cancelled")
    await pool.execute(
        """insert into tallies values ('day', '', moment(), '', 'ring', 'answered', 1);
           insert into outbox (kind, status) values ('erase', 'delivered'), ('erase', 'failed')"""
    )
    for days in (89, 91, 401):
        await rig.at(start + timedelta(days=days))
        await tidy(rig.store, RetentionSettings())
        tables = ("withdrawn", "tallies", "outbox")
        left.append([await pool.fetchval(f"select count(*) from {table}") for table in tables])
    assert left == [[2, 1, 1], [1, 1, 1], [1, 0, 1]]
    assert await pool.fetchval("select reference from withdrawn") == "in progress"


async def test_what_a_crash_left_half_written_goes_after_a_day(rig):
    folder = rig.store.data_dir
    (folder / "spool").mkdir(exist_ok=True)
    drafts = ["recordings/in-progress/a.raw", "spool/a.part", "upload-a.part"]
    for name in [*drafts, "recordings/a.flac", "upload-b.part"]:
        (folder / name).touch()
        if name != "upload-b.part":
            os.utime(folder / name, (0, 0))
    await tidy(rig.store, RetentionSettings())
    assert [name for name in drafts if (folder / name).exists()] == []
    assert (folder / "recordings/a.flac").exists() and (folder / "upload-b.part").exists()


async def test_deliveries_go_on_after_an_error_that_is_no_outage(rig, caplog):
    delivered = asyncio.Event()

    async def deliver(delivery):
        delivered.set()

    rig.plane.outbox.handle("note", deliver)
    await rig.store.pool.execute(
        "insert into outbox (kind) values ('note'); alter table outbox rename to away"
    )
    async with background(rig.plane.outbox.run()):
        await until(lambda: "Cannot read the outbox" in caplog.text)
        await rig.store.pool.execute("alter table away rename to outbox")
        await until(delivered.is_set)
