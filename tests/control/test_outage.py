import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import pytest

from haanji.control.calls.outcome import block_number, commit_outcome
from haanji.control.db import writes
from haanji.control.dialer.claim import Finished
from haanji.control.recordings.erase import forget
from haanji.control.store import open_store
from haanji.pipeline.record import Ending, Turn
from haanji.telephony.events import EndReason
from tests.control.rig import Rig


class Cable:
    """The network between a worker and Postgres. It can refuse traffic, or swallow it."""

    def __init__(self, url):
        self.url, self.fault, self._writers = url, None, []
        self._port = urlsplit(url).port

    def cut(self, fault):
        self.fault = fault
        if fault != "swallow":
            for writer in self._writers:
                writer.transport.abort()

    async def _pump(self, reader, writer):
        with suppress(OSError):
            while (data := await reader.read(65536)) and self.fault != "refuse":
                if not self.fault:
                    writer.write(data)
        writer.close()

    async def _join(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers += [writer, far_writer]
        await asyncio.gather(self._pump(reader, far_writer), self._pump(far_reader, writer))

    @asynccontextmanager
    async def laid(self):
        server = await asyncio.start_server(self._join, "127.0.0.1", 0)
        self.url = self.url.replace(f":{self._port}/", f":{server.sockets[0].getsockname()[1]}/")
        yield self
        self.cut("refuse")
        server.close()


@pytest.mark.parametrize("fault", ["refuse", "swallow"])
@pytest.mark.parametrize("restart", [False, True])
async def test_a_call_outlives_the_database_and_nothing_is_lost(rig, database_url, tmp_path, fault, restart):
    async def talk(worker, claim):
        cable.cut(fault)
        claim.log.turn(Turn("caller", "हाँ\u2028जी"))
        for sequence, outcome in enumerate(["cancelled", "confirmed"]):
            data = {"attempt_id": claim.call.attempt_id, "outcome": outcome, "sequence": sequence}
            assert await worker.store.journal.commit(commit_outcome, **data) is None
        return Finished(Ending(EndReason.COMPLETED))

    call = await rig.dispatch()
    async with Cable(database_url).laid() as cable, open_store(tmp_path / "worker", cable.url) as store:
        worker = Rig(store)
        worker.script = [talk]
        await worker.scheduler._place(await worker.scheduler._queue.claim(), asyncio.Event())
        assert store.journal.behind
        assert await rig.state(call) == ("active", None)
        cable.cut("refuse")
        if not restart:
            cable.cut(None)
            await worker.synced()
    if restart:
        async with open_store(tmp_path / "worker", database_url):
            pass
    record = await rig.call(call)
    assert (record["status"], record["outcome"]) == ("done", "confirmed")
    assert record["attempts"][0]["end_reason"] == "completed"
    assert record["attempts"][0]["turns"][0]["text"] == "हाँ\u2028जी"
    assert not list((tmp_path / "worker/spool").glob("*.jsonl"))


async def test_one_bad_write_does_not_take_others_with_it(rig):
    journal = rig.store.journal
    journal.post(block_number, phone="+919800000001")
    journal.post(commit_outcome, attempt_id="not an id", outcome="confirmed", sequence=0)
    journal.post(block_number, phone="+919800000002")
    await rig.synced()
    assert (await rig.store.pool.fetchval("select count(*) from do_not_call"), journal.dropped) == (2, 1)


async def test_what_cannot_be_read_is_kept_and_tried_again_by_a_later_version(rig, monkeypatch):
    journal = rig.store.journal
    later, damaged = b'["block_forever", {"phone": "+919800000002"}]', b'["append", {"turns\xff'
    journal.spool.folder.mkdir()
    lines = [later, damaged, b'["block_number", {"phone": "+919800000001"}]']
    (journal.spool.folder / "a.jsonl").write_bytes(b"\n".join(lines))
    await journal.replay()
    assert await rig.store.pool.fetchval("select array_agg(phone) from do_not_call") == ["+919800000001"]
    assert [path.read_bytes() for path in journal.spool.rejected()] == [later, damaged]

    monkeypatch.setitem(writes._FUNCTIONS, "block_forever", writes._FUNCTIONS["block_number"])
    await journal.retry_rejected()
    assert await rig.store.pool.fetchval("select count(*) from do_not_call") == 2
    assert [path.read_bytes() for path in journal.spool.rejected()] == [damaged]


async def test_forgetting_a_number_reaches_rejected_records(rig):
    spool = rig.store.journal.spool
    other = '["unknown", {"phone": "+919800000002"}]'
    spool.add(['["unknown", {"phone": "+919800000001"}]', other], rejected=True)
    await forget(rig.store, "+919800000001")
    assert [path.read_text() for path in spool.rejected()] == [other]


async def test_with_no_disk_either_writes_wait_in_memory(rig, database_url, tmp_path):
    async with Cable(database_url).laid() as cable, open_store(tmp_path / "worker", cable.url) as store:
        (tmp_path / "worker/spool").write_text("a file in the folder's place")
        cable.cut("refuse")
        written = store.journal.post(block_number, phone="+919800000001")
        assert await store.journal.commit(block_number, phone="+919800000001") is None
        assert not written.done() and store.journal.behind
        cable.cut(None)
        await written
    assert await rig.store.pool.fetchval("select count(*) from do_not_call") == 1


async def test_writes_wait_while_the_server_answers_but_has_no_such_database(rig):
    database, journal = rig.store.database, rig.store.journal
    url, database.url = database.url, database.url.replace("/test_", "/missing_")
    await rig.store.pool.expire_connections()
    await journal.post(block_number, phone="+919800000001")
    await journal.replay()
    assert (journal.behind, journal.dropped) == (True, 0)
    database.url = url
    await rig.synced()
    assert await rig.store.pool.fetchval("select count(*) from do_not_call") == 1
