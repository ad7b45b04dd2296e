"""The control plane on the embedded database, with its durable defaults."""

import asyncio
import csv
import os
import statistics
import subprocess
import sys
import time
from contextlib import asynccontextmanager

import aiohttp
import pytest
import uvloop
import xlsxwriter

from haanji.connections import serving
from haanji.control.api.app import create_app
from haanji.control.calls.attempts import release_claim
from haanji.control.calls.records import list_calls
from haanji.control.control_plane import ControlPlane
from haanji.control.dialer.claim import RouteLimits
from haanji.control.dialer.faults import DialFaults
from haanji.control.dialer.held import HeldChannels
from haanji.control.dialer.queue import DialQueue
from haanji.control.settings import DialerSettings
from haanji.control.store import open_store
from haanji.settings import HttpSettings
from haanji.web import listen
from tests.control.rig import PROFILE, catalog
from tests.profiles.shop import cod_module, shop_sections

LIVE = DialerSettings(mode="live", quiet_hours="none")

FILL = """
alter table attempts drop constraint attempts_call_id_fkey;
insert into calls (id, profile, phone, lang, payload, status, outcome, due_at)
select lpad(to_hex(n), 32, '0')::uuid, 'cod-confirm', '+9198' || lpad(n::text, 8, '0'), 'hi-IN',
       '{"amount": 1}', case when n <= 1e6 then 'done' else 'queued' end,
       case when n <= 1e6 then 'confirmed' end,
       now() - (1100000 - n) * interval '1 s'
from generate_series(1, 1100000) n;
insert into attempts (id, call_id, phone, route, dialled, started_at, end_reason)
select id, id, phone, 'main', true, due_at, 'completed' from calls where status = 'done';
alter table attempts add foreign key (call_id) references calls on delete cascade not valid;
analyze"""


def measure(benchmark, work):
    """`work` returns the figures."""
    figures = benchmark.pedantic(lambda: uvloop.run(work()), rounds=1, iterations=1)
    benchmark.extra_info.update(figures)
    return figures


def percentile_ms(seconds, percent):
    return round(statistics.quantiles(seconds, n=100)[percent - 1] * 1000, 2)


@asynccontextmanager
async def timed(seconds):
    start = time.perf_counter()
    yield
    seconds.append(time.perf_counter() - start)


def test_webhooks_at_200_a_second(benchmark, tmp_path):
    """The sender shares the server's event loop, and each wait counts from when its request was due."""
    shop = cod_module("shopify.standin").StandIn()
    shop.url = "http://127.0.0.1:1"
    items = [
        {"title": f"Item {n}", "properties": [{"name": "x" * 40, "value": "y" * 40}] * 15} for n in range(5)
    ]
    orders = (shop.place_order(f"98{n * 7919:08}", id=n, line_items=items) for n in range(2200))
    requests = [shop.webhook("orders/create", order) for order in orders]

    async def work():
        async with open_store(tmp_path) as store:
            plane = ControlPlane(store, catalog(), dialer=LIVE, sections=shop_sections(demo=shop.settings()))
            with listen(HttpSettings(port=0)) as listener:
                url = f"http://127.0.0.1:{listener.getsockname()[1]}"
                async with serving(create_app(plane, "token"), listener), aiohttp.ClientSession(url) as http:

                    async def send(due, path, body, headers):
                        async with http.post(path, data=body, headers=headers) as reply:
                            assert (await reply.json())["status"] == "queued"
                        return time.perf_counter() - due

                    start, sent = time.perf_counter(), []
                    for number, request in enumerate(requests):
                        await asyncio.sleep((due := start + number / 200) - time.perf_counter())
                        sent.append(asyncio.create_task(send(due, *request)))
                    waits = (await asyncio.gather(*sent))[200:]
        return {"p50_ms": percentile_ms(waits, 50), "p99_ms": percentile_ms(waits, 99)}

    assert measure(benchmark, work)["p99_ms"] < 50


@pytest.mark.timeout(600)
def test_a_claim_among_a_million_finished_and_100_000_waiting_calls(benchmark, tmp_path):
    async def work():
        claims, pages = [], []
        async with open_store(tmp_path) as store:
            await store.pool.execute(FILL)
            await store.pool.execute("checkpoint")
            limits, held = {"main": RouteLimits(100, 1000)}, HeldChannels(store, dict)
            queue = DialQueue(store, LIVE, limits, lambda *_: ["main"], held, DialFaults(lambda *_: None), {})
            for _ in range(500):
                async with timed(claims):
                    taken = await queue.claim()
                await store.journal.commit(release_claim, attempt_id=taken.attempt_id, reason="", wait_s=600)
            for _ in range(20):
                async with timed(pages):
                    assert len(await list_calls(store, status="done")) == 50
        figures = {f"claim_p{percent}_ms": percentile_ms(claims, percent) for percent in (50, 95, 99)}
        return figures | {"page_p50_ms": percentile_ms(pages, 50)}

    assert measure(benchmark, work)["claim_p95_ms"] < 5


def write_list(path, count):
    rows = [["Mobile", "Customer name", "Order name", "Product", "Amount", "Address"]]
    for n in range(count):
        rows.append(
            [
                f"0{9800000001 + n * 7919 % 999983}",
                f"Name {n}",
                f"#{n}",
                "Watch",
                100 + n,
                f"{n} MG Road, Pune",
            ]
        )
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


PEAK_AT_EXIT = """
import atexit, pathlib, haanji.cli
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]))
haanji.cli.main()"""


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_importing_100_000_rows(benchmark, tmp_path, suffix):
    """Through the command, start-up included. A workbook's reader is another process, and is not flat."""

    def load(count):
        write_list(file := tmp_path / f"{count}.{suffix}", count)
        command = [sys.executable, "-P", "-c", PEAK_AT_EXIT, "campaign", PROFILE, file, "--again"]
        start = time.perf_counter()
        told = subprocess.check_output(
            command, cwd=tmp_path, env=os.environ | {"HAANJI_DIALER__MODE": "live"}
        )
        assert f"{count:,} accepted".encode() in told
        return round(time.perf_counter() - start, 2), int(told.split()[-1]) / 1024

    async def work():
        async with open_store(tmp_path / "data"):
            (_, small_mb), (seconds, large_mb) = load(10_000), load(100_000)
        return {
            "seconds": seconds,
            "peak_mb": round(large_mb),
            "growth_from_10_000_rows_mb": round(large_mb - small_mb, 1),
        }

    figures = measure(benchmark, work)
    assert figures["seconds"] < 10
    assert figures["growth_from_10_000_rows_mb"] < 5
