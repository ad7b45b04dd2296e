"""The processes of a run: the system on one core, and its callers and vendors on another."""

import asyncio
import gc
import os
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from ipaddress import ip_address

import aiohttp
import psutil
import pytest

from bench.calls.delays import STEADY
from tests.support import ROOT, until

_KEPT = ("PATH", "HOME", "LANG", "TMPDIR", "TEST_DATA_DIR", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE")
_NO_TELEMETRY = {"OTEL_SDK_DISABLED": "true", "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1"}


def environment(**more):
    """Without the user's keys, proxies and settings, nothing has anywhere to go but the doubles."""
    kept = {name: os.environ[name] for name in _KEPT if name in os.environ}
    return kept | _NO_TELEMETRY | {"PYTHONPATH": str(ROOT)} | more


@contextmanager
def cores():
    """Moves this process to the second core, with no collections to stall it, and yields both numbers."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    if len(allowed) < 2:
        pytest.skip("whole calls are measured on Linux, with two cores or more")
    first, *_, last = sorted(allowed)
    os.sched_setaffinity(0, {last})
    gc.collect()
    gc.disable()
    try:
        yield first, last
    finally:
        gc.enable()
        os.sched_setaffinity(0, allowed)


class Vendors:
    def __init__(self, process):
        self._process = process
        self.speech_url, self.model_url = process.stdout.readline().split()

    async def take(self):
        """How late the doubles ran, in milliseconds, and the model's requests, since this was last asked."""
        print(file=self._process.stdin, flush=True)
        late_ms, requests = (await asyncio.to_thread(self._process.stdout.readline)).split()
        return float(late_ms), int(requests)


@contextmanager
def vendors(word_ms, delays=STEADY):
    command = [sys.executable, "-m", "bench.calls.vendors", str(word_ms), delays]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, env=environment(), **pipes) as process:
        try:
            yield Vendors(process)
        finally:
            process.kill()


class Server:
    """A system under test, with all its processes: for Haanji, Postgres and the speech models too."""

    def __init__(self, process, folder, url):
        self.url, self.start_s = url, None
        self._main, self._folder = psutil.Process(process.pid), folder

    def processes(self):
        roots = [self._main]
        for file in self._folder.glob("data/postgres/*/postmaster.pid"):
            roots.append(psutil.Process(int(file.read_text().split()[0])))
        return {process for root in roots for process in (root, *root.children(recursive=True))}

    def cpu_s(self):
        total = 0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total

    def memory_mb(self):
        return self._main.memory_info().rss / 2**20

    def check_loopback(self):
        far = [link.raddr.ip for link in self._main.net_connections() if link.raddr]
        assert all(ip_address(ip).is_loopback for ip in far), f"it has connections to {far}"


@asynccontextmanager
async def server(command, port, folder, on_cores, **variables):
    """Yields it once `/health` answers. What it prints goes to `server.log` in its folder."""
    began, log = time.monotonic(), folder / "server.log"
    pinned = [*(["taskset", "-c", ",".join(map(str, on_cores))] if on_cores else []), *command]
    with log.open("ab") as output:
        process = subprocess.Popen(
            [*map(str, pinned)], cwd=folder, env=environment(**variables), stdout=output, stderr=output
        )
    try:
        running = Server(process, folder, f"http://127.0.0.1:{port}")
        async with aiohttp.ClientSession() as http:

            async def healthy():
                assert process.poll() is None, log.read_text()[-3000:]
                with suppress(aiohttp.ClientError):
                    async with http.get(f"{running.url}/health") as response:
                        return response.ok

            await until(healthy, 120)
        running.start_s = time.monotonic() - began
        yield running
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            await asyncio.to_thread(process.wait, 20)
        process.kill()
        process.wait()
