"""The console with a million calls of 50 tenants: each page's data, and browsing beside the media clock."""

import asyncio
import itertools
import subprocess
import sys
import time
from contextlib import asynccontextmanager

import aiohttp
import numpy as np
import pytest
import uvloop

from haanji.control.access.keys import add_key
from haanji.control.store import open_store
from haanji.media.memory import MemoryWire
from haanji.simulator.rig import loopback
from tests.control.console.sample import add_calls

pytestmark = pytest.mark.timeout(900)

RECENT = 3000
CALLS_ON_THE_CLOCK = 40
STRETCH_S = 4

# The newest calls go through the triggers. The rest are written in bulk, with what the triggers would have
# left: their words, and totals with every range of gaps filled, for 7 profiles and 50 tenants over 90 days.
FILL = """
insert into campaigns (id, profile, name, fields, tenant)
select lpad(n::text, 32, '0')::uuid, 'cod-confirm', 'Sample ' || n, '{}', 'shop-' || n
from generate_series(0, 49) n;

insert into calls (id, profile, tenant, reference, phone, lang, payload, status, outcome, due_at, campaign_id)
select lpad(to_hex(n), 32, '0')::uuid, case when n % 50000 = 0 then 'concierge' else 'cod-confirm' end,
       'shop-' || n % 50, 'o' || n, '+9197' || lpad(n::text, 8, '0'), 'hi-IN',
       jsonb_build_object('customer_name', 'name' || n % 5000, 'product', 'item' || n % 30),
       case when n <= 1000000 then 'done' else 'queued' end,
       case when n <= 1000000 then (array['confirmed', 'confirmed', 'cancelled', null,
                                          'confirmed', 'callback', 'human'])[1 + n % 7] end,
       now() + interval '1 day' + n / 25000 * interval '1 s',  -- An import's rows fall due in 500s.
       case when n > 950000 then lpad((n % 50)::text, 32, '0')::uuid end
from generate_series(1, 1050000) n;

insert into campaign_counts
select campaign_id, status, outcome, count(*) from calls where campaign_id is not null group by 1, 2, 3;

insert into attempts (id, call_id, phone, route, dialled, started_at, ended_at, end_reason)
select id, id, phone, 'loopback', true, now() - interval '3 days', now() - interval '3 days', 'completed'
from calls where status = 'done';

insert into follow_ups (subject, call_id, tenant, profile, kind, status, created_at)
select id, id, tenant, profile, 'hand_over', case when campaign_id is null then 'done' else 'open' end, now()
from calls where outcome = 'human' order by id;

insert into call_words
select id, array['yes', right(phone, 4), right(phone, 5), payload ->> 'customer_name', payload ->> 'product',
                 'profile=' || profile, 'kind=outbound', 'tenant=' || tenant,
                 'outcome=' || coalesce(outcome, '')]
from calls where status = 'done';

insert into tallies
select 'day', tenant, date_trunc('day', now() - back * interval '1 day', 'Asia/Kolkata'), profile, fact.*, 7
from generate_series(0, 89) back, (
    select '', '' union all select '', 'profile-' || n from generate_series(1, 7) n
    union all select 'shop-' || n, unnest(array['', 'profile-1']) from generate_series(0, 49) n
    ) whose (tenant, profile), (
    select distinct 'gap', gap_range(ms) from generate_series(150, 10000, 10) ms
    union all values ('outcome', 'confirmed'), ('outcome', 'cancelled'), ('outcome', 'callback'),
        ('outcome', ''), ('ring', 'answered'), ('ring', 'missed'), ('minutes', 'loopback')) fact;

insert into version_tallies
select tenant, profile, 'v' || n, kind, label, 7, now(), now() - n * interval '1 day'
from (select distinct tenant, profile, kind, label from tallies where profile <> '') facts,
     generate_series(1, 10) n"""

INDEXES = """
select indexrelid::regclass::text, pg_get_indexdef(indexrelid) from pg_index
where indrelid::regclass::text in ('calls', 'attempts', 'call_words') and not indisprimary"""

SEARCHES = [
    "yes",
    "name4321",
    "item7",
    "nobody",
    "item7 item8",
    "4321",
    "ame432",
    "654321",
    "9700000042",
    "o42",
]
FILTERS = [
    "profile=concierge",
    "outcome=human",
    "outcome=rescheduled",
    "outcome=none",
    "status=active",
    "kind=trial",
    "kind=inbound",
    "tenant=shop-3",
]
PAGES = {
    "every page": ["/console/status", "/calls/capabilities"],
    **{
        f"overview {period}": [f"/console/overview?period={period}", "/console/health"]
        for period in ("24h", "7d", "90d")
    },
    "overview of a shop": ["/console/overview?period=90d&tenant=shop-3"],
    "calls": ["/console/calls"],
    **{f"search {words}": [f"/console/calls?q={words.replace(' ', '+')}"] for words in SEARCHES},
    **{f"filter {each}": [f"/console/calls?{each}"] for each in FILTERS},
    "search with a filter": ["/console/calls?q=item7&outcome=cancelled&tenant=shop-17"],
    "two filters": ["/console/calls?outcome=cancelled&tenant=shop-17"],
    "search among trials": ["/console/calls?q=item7&kind=trial"],
    "a call": [
        "/calls/{call}",
        "/calls/{call}/audit",
        "/follow-ups?call_id={call}&status=all",
        "/console/queue?call_id={call}",
    ],
    "follow-ups": ["/follow-ups"],
    "follow-ups of a rare kind": ["/follow-ups?kind=escalation&status=all"],
    "follow-ups done": ["/follow-ups?status=done"],
    "queue": ["/console/status", "/console/queue"],
    "campaigns": ["/campaigns"],
    "approvals": ["/approvals"],
    "deliveries": ["/deliveries"],
    "evals": ["/evals"],
    "api": ["/openapi.json"],
}
TENANT = "shop-17"
NOT_FOR_TENANTS = ("/console/health", "/evals", "/openapi.json", "tenant=shop-3")

# Ten requests a second, from another process: far more than an open console makes.
BROWSE = """
import itertools, sys, time, urllib.request
url, token, *paths = sys.argv[1:]
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
for path in itertools.cycle(paths):
    opener.open(urllib.request.Request(url + path, headers={"Authorization": f"Bearer {token}"})).read()
    print(flush=True)
    time.sleep(0.1)"""


@pytest.fixture(scope="module")
def million(postgres_url, tmp_path_factory):
    async def fill():
        async with open_store(tmp_path_factory.mktemp("fill"), postgres_url) as store:
            async with store.transaction() as connection:
                await connection.execute(
                    "set local session_replication_role = replica; set local maintenance_work_mem = '256MB'"
                )
                indexes = await connection.fetch(INDEXES)
                await connection.execute(";".join(f"drop index {name}" for name, _ in indexes))
                await connection.execute(FILL)
                await connection.execute(";".join(definition for _, definition in indexes))
            await store.pool.execute("vacuum analyze")
            await add_calls(store, RECENT, days=1)

    uvloop.run(fill())
    return postgres_url


@asynccontextmanager
async def serving(folder, url):
    async with loopback(folder, database_url=url) as (engine, _):
        call = await engine.store.pool.fetchval(
            "select id from calls where tenant = $1 order by id limit 1", TENANT
        )
        yield engine, {name: [path.format(call=call) for path in paths] for name, paths in PAGES.items()}


def measure(benchmark, work):
    figures = benchmark.pedantic(lambda: uvloop.run(work()), rounds=1, iterations=1)
    benchmark.extra_info.update(figures)
    return figures


def test_each_page_loads_in_under_100_ms(benchmark, million, tmp_path):
    """The median of five loads, in milliseconds, for the owner and for one tenant's key."""

    async def work():
        async with serving(tmp_path, million) as (engine, pages), aiohttp.ClientSession(engine.url) as http:

            async def get(path, secret):
                headers = {"Authorization": f"Bearer {secret}"}
                async with http.get(path, headers=headers, raise_for_status=True) as response:
                    await response.read()

            async def load_ms(paths, secret):
                start = time.perf_counter()
                await asyncio.gather(*(get(path, secret) for path in paths))
                return (time.perf_counter() - start) * 1000

            key = (await add_key(engine.store, "bench", "viewer", TENANT))["key"]
            loads = {name: (paths, engine.token) for name, paths in pages.items()}
            for name, paths in pages.items():
                if own := [path for path in paths if not path.endswith(NOT_FOR_TENANTS)]:
                    loads[f"tenant: {name}"] = (own, key)
            return {
                name: round(np.median([await load_ms(*load) for _ in range(5)]), 1)
                for name, load in loads.items()
            }

    figures = measure(benchmark, work)
    assert {name: ms for name, ms in figures.items() if ms >= 100} == {}


class TimedWire(MemoryWire):
    def __init__(self):
        super().__init__()
        self.sent_s = []

    def send(self, frame, now):
        self.sent_s.append(time.perf_counter())


def test_browsing_does_not_disturb_the_media_clock(benchmark, million, tmp_path):
    """Packet spacing, in alternate stretches with the console closed and open."""

    async def work():
        spacing = {"closed": [], "open": []}
        async with serving(tmp_path, million) as (engine, pages):
            wires = [TimedWire() for _ in range(CALLS_ON_THE_CLOCK)]
            for wire in wires:
                engine.clock.open(wire, lambda event: None)
            paths = [*itertools.chain(*pages.values()), "/", "/console/owner/main.js"]
            command = [sys.executable, "-P", "-c", BROWSE, engine.url, engine.token]
            requests = 0
            for state in ["closed", "open"] * 3:
                if state == "open":
                    paths = paths[requests % len(paths) :] + paths[: requests % len(paths)]
                    browser = await asyncio.to_thread(
                        subprocess.Popen, command + paths, stdout=subprocess.PIPE
                    )
                wires[-1].sent_s.clear()
                await asyncio.sleep(STRETCH_S)
                spacing[state] += list(np.diff(wires[-1].sent_s) * 1000)
                if state == "open":
                    assert browser.poll() is None
                    browser.terminate()
                    requests += len((await asyncio.to_thread(browser.communicate))[0])
        assert requests >= len(paths), "every page was loaded"
        return {
            f"{state}_spacing_{name}_ms": round(float(np.percentile(gaps, percent)), 1)
            for state, gaps in spacing.items()
            for name, percent in (("p99", 99), ("max", 100))
        }

    figures = measure(benchmark, work)
    assert figures["open_spacing_p99_ms"] <= max(figures["closed_spacing_p99_ms"] + 5, 25)
    assert figures["open_spacing_max_ms"] <= max(figures["closed_spacing_max_ms"] + 20, 40)
