"""What the gateway adds to an action, on a Postgres that syncs each commit, and how long evals take."""

import asyncio
import json
import subprocess
import sys
import time

import numpy as np
import pytest

from haanji.control.gateway.open import trial_toolbox
from haanji.control.store import open_store
from tests.control.gateway.support import CATALOG, CEMENT, call_info, live, load_sample

ROUNDS = 300


async def outcome(store, index):
    gateway = await live(store, "cod-confirm")
    return lambda: gateway.run("confirm_order", {}, source="flow")


async def requisition(store, index):
    """Caller, screens, role, scope, duplicates, consent and limits, with the tool's own SQL."""
    gateway = await live(store, "site-procurement")
    arguments = {**CEMENT, "material": "bricks", "quantity": index + 1}
    await gateway.run("request_material", arguments, source="flow")
    gateway.consent("request_material")
    return lambda: gateway.run("request_material", arguments, source="flow")


async def from_words(store, index):
    gateway = await live(store, "site-procurement")
    return lambda: gateway.request("how much cement do we have at Riverside")


async def bare_commit(store):
    """One insert, synced to disk: the floor under any audit, which shows how noisy the disk is."""
    began = time.perf_counter()
    await store.pool.execute("insert into do_not_call (phone) values (gen_random_uuid())")
    return (time.perf_counter() - began) * 1000


async def trial(store, index):
    profile = CATALOG.get("cod-confirm")

    async def run():
        async with trial_toolbox(profile, call_info(profile, trial=True)) as gateway:
            return await gateway.run("confirm_order", {}, source="flow")

    return run


@pytest.mark.parametrize("prepare", [outcome, requisition, from_words, trial])
def test_an_action(benchmark, tmp_path, prepare):
    async def measure():
        times_ms, floor_ms = [], []
        async with open_store(tmp_path) as store:
            await load_sample(store)
            for index in range(ROUNDS + 10):
                act = await prepare(store, index)
                began = time.perf_counter()
                result = await act()
                times_ms.append((time.perf_counter() - began) * 1000)
                assert result.status == "done"
                floor_ms.append(await bare_commit(store))
        benchmark.extra_info["bare_commit_p95_ms"] = round(np.percentile(floor_ms, 95), 2)
        return times_ms[10:]

    p50, p95 = np.percentile(benchmark.pedantic(lambda: asyncio.run(measure()), rounds=1), [50, 95])
    benchmark.extra_info.update(p50_ms=round(p50, 2), p95_ms=round(p95, 2))
    assert p95 < 10


def timed_eval(benchmark, folder, *targets):
    command = [
        sys.executable,
        "-P",
        "-c",
        "from haanji.cli import main; main()",
        "eval",
        "--json",
        "--no-model",
    ]
    began = time.perf_counter()
    done = benchmark.pedantic(
        lambda: subprocess.run([*command, *targets], cwd=folder, capture_output=True), rounds=1
    )
    seconds, found = time.perf_counter() - began, json.loads(done.stdout)
    benchmark.extra_info.update(seconds=round(seconds, 1), scenarios=len(found["scenarios"]))
    assert found["readiness"] == "ready"
    return seconds


def test_all_bundled_evals(benchmark, tmp_path):
    assert timed_eval(benchmark, tmp_path) < 20


def test_five_thousand_scenarios(benchmark, tmp_path):
    example = CATALOG.get("cod-confirm").example_payload()
    base = {
        "profile": "cod-confirm",
        "lang": "en-IN",
        "caller": ["Yes", "Yes"],
        "expect": {"outcome": "confirmed"},
    }
    many = [base | {"name": str(n), "payload": example | {"amount": n + 1}} for n in range(5000)]
    (tmp_path / "many.json").write_text(json.dumps(many))
    assert timed_eval(benchmark, tmp_path, "many.json") < 30
