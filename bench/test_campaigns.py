"""Imports of shops' exports, and the refusal of workbooks that unpack to far more than their size."""

import csv
import os
import subprocess
import sys
import time

import pytest

from bench.test_control import PEAK_AT_EXIT, measure
from haanji.control.campaigns.sheet import open_sheet
from haanji.control.store import open_store
from haanji.pipeline.errors import HaanjiError
from tests.control.rig import PROFILE
from tests.control.test_campaign_files import BOMBS, bomb
from tests.profiles.exports import SHOPIFY, shopify_order

PEAK_OF_COMMAND = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
"""Linux counts a parent's size towards its child's peak, so the parent has to be small."""


def write_export(path, count):
    """Of each five rows, three are orders to ring, one is a second item and one is prepaid."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(SHOPIFY)
        for n in range(5, count + 5, 5):
            paid = shopify_order(n + 3, Financial_Status="paid", Payment_Method="PayU")
            writer.writerows([*shopify_order(n, "Wick"), *shopify_order(n + 1), *shopify_order(n + 2), *paid])


def test_importing_100_000_rows_of_a_shopify_export(benchmark, tmp_path):
    """Through the command, start-up included."""

    def load(count):
        write_export(file := tmp_path / f"{count}.csv", count)
        command = [sys.executable, "-P", "-c", PEAK_AT_EXIT, "campaign", PROFILE, file, "--again"]
        start, before = time.perf_counter(), os.times()
        told = subprocess.check_output(
            command, cwd=tmp_path, env=os.environ | {"HAANJI_DIALER__MODE": "live"}
        )
        assert b" 0 refused, %b skipped" % f"{count // 5:,}".encode() in told
        cpu_s = os.times().children_user - before.children_user
        return time.perf_counter() - start, cpu_s, int(told.split()[-1]) / 1024

    async def work():
        async with open_store(tmp_path / "data"):
            (*_, small_mb), (seconds, cpu_s, large_mb) = load(20_000), load(100_000)
        figures = {"seconds": seconds, "cpu_s": cpu_s, "peak_mb": large_mb}
        return {name: round(n, 1) for name, n in (figures | {"growth_mb": large_mb - small_mb}).items()}

    figures = measure(benchmark, work)
    assert figures["seconds"] < 15
    assert figures["growth_mb"] < 5


@pytest.mark.parametrize("kind", BOMBS)
def test_refusing_a_workbook_that_unpacks_to_a_huge_one(benchmark, tmp_path, kind):
    """The time and peak memory of the process that reads workbooks."""
    (file := tmp_path / "list.xlsx").write_bytes(bomb(kind))
    reader = [
        sys.executable,
        "-P",
        "-m",
        "haanji.control.campaigns.workbook",
        file,
        tmp_path / "out",
        "",
        "{}",
    ]

    async def work():
        start = time.perf_counter()
        with pytest.raises(HaanjiError, match="unpacks to far more"):
            async with open_sheet(file, {}, sheet=None, encoding="utf-8"):
                pass
        seconds = time.perf_counter() - start
        peak_kb = subprocess.check_output([sys.executable, "-c", PEAK_OF_COMMAND, *reader])
        return {"seconds": round(seconds, 2), "peak_mb": int(peak_kb) // 1024}

    figures = measure(benchmark, work)
    assert figures["seconds"] < 2
    assert figures["peak_mb"] < 300
