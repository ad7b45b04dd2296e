"""Eight schedulers in their own processes, killed at random while days pass on the database's clock."""

import asyncio
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from haanji.control.ids import new_id
from tests.control.chaos_worker import DIALER, LIMITS
from tests.control.rig import IST, ORDER, PROFILE
from tests.support import ROOT

CALLS = int(os.environ.get("CHAOS_CALLS", 5000))
ZONES = {"+91": IST, "+12": ZoneInfo("America/New_York")}


async def queue_calls(pool):
    await pool.execute(
        "create table skew as select interval '0' as ahead;"
        "create or replace function moment() returns timestamptz stable"
        " return statement_timestamp() + (select ahead from skew);"
        "create table turns_to_dial (attempt uuid, at timestamptz);"
        "create function note_turn() returns trigger language plpgsql as $$ begin"
        " insert into turns_to_dial select new.id, last_dial_at from routes where name = new.route;"
        " return null; end $$;"
        "create trigger note_turn after update of started_at on attempts"
        " for each row execute function note_turn()"
    )
    dice = random.Random(3)
    phones = [f"{dice.choice(['+9198000', '+121255'])}{dice.randrange(CALLS // 4):05}" for _ in range(CALLS)]
    await pool.executemany(
        """insert into calls (id, profile, phone, lang, payload, status, max_attempts, backoff_s)
           values ($1, $2, $3, 'en-IN', $4, 'queued', 3, 1800)""",
        [(new_id(), PROFILE, phone, ORDER) for phone in phones],
    )
    await pool.execute("analyze")


async def run_workers(pool, command):
    """Until nothing is left to do. Returns when each killed worker died."""

    def start():
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, cwd=ROOT, env=os.environ | {"PYTHONPATH": str(ROOT)}
        )

    def kill(worker):
        worker.kill()
        worker.communicate()
        deaths[worker.pid] = time.monotonic()

    workers, deaths, dice, next_kill = [start() for _ in range(8)], {}, random.Random(4), 0
    try:
        while True:
            await asyncio.sleep(0.5)
            assert [worker.poll() for worker in workers] == [None] * 8
            done, due, unsent = await pool.fetchrow(
                """select count(*) filter (where status = 'done'),
                          count(*) filter (where status = 'queued' and due_at < moment()),
                          (select count(*) from outbox where status <> 'delivered') from calls"""
            )
            if done == CALLS and not unsent:
                return deaths
            if done or not due:  # None is due if the run begins in everyone's quiet hours.
                await pool.execute("update skew set ahead = ahead + $1", timedelta(minutes=7 if due else 170))
            if done > next_kill:
                next_kill += CALLS / 12
                kill(workers.pop(dice.randrange(8)))
                workers.append(start())
    finally:
        for worker in workers:
            kill(worker)


def most_at_once(dials):
    steps = sorted([(dial["time"], 1) for dial in dials] + [(dial["end"], -1) for dial in dials])
    level = peak = 0
    for _, step in steps:
        level += step
        peak = max(peak, level)
    return peak


def grouped(dials, key):
    groups = defaultdict(list)
    for dial in dials:
        groups[dial[key]].append(dial)
    return groups.items()


@pytest.mark.slow
@pytest.mark.timeout(900)
async def test_competing_schedulers_keep_every_promise(store, database_url, tmp_path):
    delivered = {}

    async def receive(request):
        call = (await request.json())["call"]
        delivered[call["id"]] = call["outcome"]
        return web.Response()

    app = web.Application()
    app.router.add_post("/", receive)
    await queue_calls(store.pool)
    async with TestServer(app) as server:
        command = [sys.executable, "-P", "-m", "tests.control.chaos_worker", database_url, tmp_path]
        deaths = await run_workers(store.pool, [*command, str(server.make_url("/"))])

    attempts = {}
    for entry in map(json.loads, (tmp_path / "dials.jsonl").read_text().splitlines()):
        if entry["what"] == "dial":
            assert entry["attempt"] not in attempts
            attempts[entry["attempt"]] = entry | {"end": deaths[entry["worker"]]}
        else:
            attempts[entry["attempt"]][entry["what"]] = entry.get("outcome", entry["time"])
    dials = sorted(attempts.values(), key=lambda dial: dial["time"])

    lost = Counter(
        row[0] for row in await store.pool.fetch("select call_id from attempts where end_reason = 'lost'")
    )

    for phone, its in grouped(dials, "phone"):
        assert most_at_once(its) == 1
        times = [
            datetime.fromisoformat(dial["at"]).astimezone(ZONES[phone[:3]]) for dial in its if dial["rung"]
        ]
        assert all(10 <= moment.hour < 20 for moment in times)
        assert all(
            late - early >= timedelta(hours=24)
            for early, late in zip(times, times[DIALER.daily_cap :], strict=False)
        )
    for call, its in grouped(dials, "call"):
        assert not any("outcome" in dial for dial in its[:-1])
        assert sum(dial["rung"] for dial in its) <= 3 + lost[call]
        assert delivered[call] == its[-1].get("outcome", delivered[call])
    turn_of = dict(await store.pool.fetch("select attempt::text, at from turns_to_dial"))
    for route, its in grouped(dials, "route"):
        assert most_at_once(its) <= LIMITS[route].max_calls
        # Every dial had a turn of its own, and on the database's real clock no two turns were too close.
        times = sorted(turn_of[dial["attempt"]] for dial in its)
        assert (
            min(late - early for early, late in pairwise(times)).total_seconds()
            >= 1 / LIMITS[route].calls_per_second
        )
        # A worker may be descheduled between its turn and its dial, but only with calls that it holds.
        busiest_second = max(Counter(int(dial["time"]) for dial in its).values())
        assert busiest_second <= LIMITS[route].calls_per_second + LIMITS[route].max_calls
    assert delivered == dict(await store.pool.fetch("select id, outcome from calls"))
    reasons = dict(await store.pool.fetch("select end_reason, count(*) from attempts group by 1"))
    assert reasons["lost"] > 0
    assert None not in reasons
    print(f"{len(dials)} dials, {len(deaths) - 8} kills, {reasons}")
