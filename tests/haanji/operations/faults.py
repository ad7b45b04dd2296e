"""Three workers behind Kamailio, on one Postgres, take calls both ways while things break."""

import asyncio
import os
import signal
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager

import asyncpg
from aiohttp import web

from haanji.control.db.embedded import EmbeddedServer
from haanji.control.store import background
from tests.doubles.speech import SpeechDouble
from tests.haanji.operations.servers import START_S, Server, kamailio, tables
from tests.haanji.operations.town import Town, new_number
from tests.support import until

_RECORDS = """
select c.phone, c.direction, c.outcome, c.status, array_agg(a.end_reason) filter (where a.rung) as endings,
       count(*) filter (where a.end_reason is null) as open,
       (select count(*) from turns join attempts on id = attempt_id where call_id = c.id) as turns
from calls c left join attempts a on a.call_id = c.id group by c.id"""


@asynccontextmanager
async def result_receiver():
    """Yields the `[result_webhook]` table, and the outcome that has been delivered for each number."""
    outcomes = {}

    async def receive(request):
        body = await request.json()
        record = body["call"]
        outcomes[record["phone"]] = record["outcome"]
        return web.Response()

    app = web.Application()
    app.router.add_post("/", receive)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield {"url": f"http://127.0.0.1:{runner.addresses[0][1]}/", "secret": "result-secret"}, outcomes
    await runner.cleanup()


class FaultRun:
    def __init__(self, calls_per_second, pause_s):
        """The rate is for each direction. `pause_s` is how long a fault lasts, and the calm before it."""
        self._spacing_s, self._pause_s = 1 / calls_per_second, pause_s
        self.doomed, self.dispatched, self.through = set(), [], Counter()

    async def run(self, folder, rounds):
        """Asserts what must hold, and returns the figures."""
        self.postgres = EmbeddedServer(folder / "postgres")
        async with AsyncExitStack() as stack:
            enter = stack.enter_async_context
            self.database_url = await asyncio.to_thread(self.postgres.start)
            stack.callback(self.postgres.stop)
            self.town, self.double = await enter(Town(max_calls=200)), await enter(SpeechDouble(word_ms=40))
            webhook, self.delivered = await enter(result_receiver())
            settings = tables(self.database_url, self.double, self.town, result_webhook=webhook)
            self.api = await enter(Server(folder / "api", settings, "--role=api"))
            self.machines = [
                await enter(
                    Server(
                        folder / name,
                        settings | {"worker": {"id": name, "max_load": 1}},
                        "--role=worker",
                        "--workers=1",
                    )
                )
                for name in "abc"
            ]
            await asyncio.gather(*(server.ready() for server in (self.api, *self.machines)))
            self.proxy_port = await enter(
                kamailio(folder / "kamailio", [one.sip_port for one in self.machines])
            )
            async with (
                background(self._call_in()),
                asyncio.TaskGroup() as self._requests,
                background(self._dial()),
            ):
                for number in range(rounds):
                    await self._round(
                        self.machines[number % 3], self.machines[(number + 1) % 3], number + 1 < rounds
                    )
            return await self._judge()

    async def _call_in(self):
        while True:
            await self.town.call_in(self.proxy_port)
            await asyncio.sleep(self._spacing_s)

    async def _dial(self):
        while True:
            self.dispatched.append(new_number())
            self._requests.create_task(self.api.dispatch(self.dispatched[-1]))
            await asyncio.sleep(self._spacing_s)

    async def _busy(self, *machines):
        """Wait until the fault would meet a call that has yet to be settled, and hold the customers there."""
        await asyncio.sleep(self._pause_s)
        self.town.speaking.clear()
        before, ports = len(self.town.talks), [machine.sip_port for machine in machines]
        await until(lambda: any(talk.port in ports for talk in self.town.talks[before:]), 60)
        self.town.speaking.set()
        return [talk for talk in self.town.talking if talk.port in ports]

    async def _round(self, victim, leaver, again):
        self.through["kill"] += len(await self._busy(victim))
        os.kill(killed := victim.workers[-1], signal.SIGKILL)
        self.doomed.add(killed)

        self.through["database"] += len(await self._busy(*self.machines))
        await asyncio.to_thread(self.postgres.stop)
        await until(lambda: any(list(one.folder.glob("data/spool/*.jsonl")) for one in self.machines))
        await asyncio.sleep(self._pause_s)
        assert (await self.api.get("/ready"))[0] == 503
        assert await asyncio.to_thread(self.postgres.start) == self.database_url

        self.through["stall"] += len(await self._busy(*self.machines))
        self.double.fail("sarvam", "recognition", "stall")
        asked = len(self.double.heard)
        await until(lambda: any(vendor == "deepgram" for vendor, _ in self.double.heard[asked:]))
        await asyncio.sleep(self._pause_s)
        self.double.fail("sarvam", "recognition", "stall", times=0)

        self.through["drain"] += len(await self._busy(leaver))
        leaver.signal()
        assert await leaver.stopped() == 0
        await until(lambda: victim.workers[-1] != killed, START_S)
        if again:
            leaver.launch()
            await leaver.ready()

    async def _judge(self):
        town, database = self.town, await asyncpg.connect(self.database_url)

        async def settled():
            await asyncio.sleep(0.5)
            records = {row["phone"]: row for row in await database.fetch(_RECORDS)}
            over = not any(row["open"] for row in records.values()) and all(talk.over for talk in town.talks)
            done = {phone for phone, row in records.items() if row["status"] == "done"}
            return over and done <= self.delivered.keys() and records

        try:
            records = await until(settled, 150)
        finally:
            await database.close()
        assert max(town.rings.values()) == 1, "a number was rung twice"
        assert set(self.dispatched) <= records.keys()
        harmed = [talk for talk in town.talks if not talk.served]
        # A call that was still being set up when its worker died has no worker to its name.
        unset = [talk for talk in harmed if not talk.answered]
        assert [talk for talk in harmed if talk.answered and talk.worker not in self.doomed] == []
        assert len(unset) <= len(self.doomed), unset
        for talk in town.talks:
            if talk.served:
                record = records[talk.number]
                assert record["outcome"] == self.delivered[talk.number] == "confirmed", record
                whole = record["endings"] == ["completed"] and record["turns"] >= 4
                assert whole or talk.worker in self.doomed, record
        # One that was never rung was claimed, and about to be dialled, as its worker died.
        unrung = [records[number] for number in self.dispatched if not town.rings[number]]
        assert all(row["endings"] == ["lost"] for row in unrung), unrung
        lost = [row for row in records.values() if "lost" in (row["endings"] or ())]
        assert 0 < len(lost) <= self.through["kill"] + 2 * len(self.doomed)
        assert {talk.port for talk in town.talks if talk.served} == {one.sip_port for one in self.machines}
        return {
            "calls": Counter(row["direction"] for row in records.values()),
            "served": len(town.talks) - len(harmed),
            "cut_off_by_a_kill": len(harmed),
            "closed_as_lost": len(lost),
            "in_progress_at_each_fault": dict(self.through),
        }
