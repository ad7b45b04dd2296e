"""`haanji serve` as an operator runs it, and the shipped proxies in front of it."""

import asyncio
import json
import os
import re
import signal
import subprocess
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import psutil
from prometheus_client.parser import text_string_to_metric_families

from haanji.pipeline.speech.settings import KEY_NAMES
from tests.doubles.speech_wire import KEY
from tests.haanji.test_cli import ENVIRONMENT, HAANJI
from tests.support import ROOT, free_port, program, until
from tests.telephony.sip.live import certificate, free_ports, running

TOKEN = "owner-token"
DEPLOY = ROOT / "deploy"
START_S = 150
VENDORS = {"recognition": ["sarvam", "deepgram"], "voice": ["elevenlabs"]}
KEYS = {KEY_NAMES[vendor]: KEY for chain in VENDORS.values() for vendor in chain}


def tables(database_url, double, town, **more):
    """Settings under which any number is rung at once through `town`, and speech comes from the double."""
    urls = {vendor: {"url": double.url} for chain in VENDORS.values() for vendor in chain}
    return {
        "database_url": database_url,
        "token": TOKEN,
        "profile_dirs": [str(Path(__file__).with_name("profiles"))],
        "knowledge": {"enabled": False},
        "model": {"providers": []},
        "dialer": {"mode": "live", "quiet_hours": "none"},
        "speech": VENDORS | urls | {"speakers": {"elevenlabs": "a-voice"}},
        "trunks": {"main": town.trunk},
    } | more


def _toml(values, prefix=""):
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _toml(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key} = {json.dumps(value)}\n"


class Server:
    def __init__(self, folder, settings, *options, wrapper=(), environment=KEYS):
        self.folder, self.port, self.sip_port = folder, free_port(), free_ports()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command, self._environment = [*wrapper, HAANJI, "serve", *options], ENVIRONMENT | environment
        self._started = []
        folder.mkdir(exist_ok=True)
        self.configure(settings)

    def configure(self, settings):
        own = {"http": {"port": self.port}, "sip": {"port": self.sip_port}, "log": {"format": "json"}}
        merged = settings | {name: table | settings.get(name, {}) for name, table in own.items()}
        (self.folder / "haanji.toml").write_text("".join(_toml(merged)))

    async def __aenter__(self):
        self.http = aiohttp.ClientSession(self.url, headers={"Authorization": f"Bearer {TOKEN}"})
        self.launch()
        return self

    async def __aexit__(self, *error):
        await self.http.close()
        with suppress(psutil.NoSuchProcess):
            self._started += psutil.Process(self.process.pid).children() if self.running else []
        for _ in range(2):
            self.process.terminate()
            await asyncio.sleep(0.1)
        with suppress(TimeoutError):
            await self.stopped()
        for process in self._started:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        print(
            self.folder.name,
            *[line for line in self.log.splitlines() if '"INFO"' not in line][-30:],
            sep="\n",
        )

    def launch(self):
        self._starts = self.log.count("Haanji is ready")
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.folder, env=self._environment, stderr=log, start_new_session=True
            )
        self._started.append(psutil.Process(self.process.pid))

    def kill(self):
        """Only the process that was started, whose workers are left behind."""
        self._started += psutil.Process(self.process.pid).children()
        self.process.kill()
        self.process.wait()

    async def ready(self):
        await until(lambda: self.log.count("Haanji is ready") > self._starts or not self.running, START_S)
        assert self.running, self.log
        return self

    async def stopped(self):
        await until(lambda: not self.running, 60)
        return self.process.returncode

    @property
    def running(self):
        return self.process.poll() is None

    @property
    def log(self):
        return (self.folder / "log").read_text() if (self.folder / "log").exists() else ""

    @property
    def workers(self):
        """The process id of each worker that has ever been ready."""
        return [int(number) for number in re.findall(r"Worker \w+-(\d+) is ready", self.log)]

    def signal(self, number=signal.SIGTERM):
        os.kill(self.process.pid, number)

    async def get(self, path):
        async with self.http.get(path) as response:
            return response.status, await response.json()

    async def dispatch(self, phone, profile="quick", **more):
        """Tries again while the database is away, as a shop's webhook would."""
        while True:
            request = {"profile": profile, "phone": phone, **more}
            async with self.http.post(
                "/calls/dispatch", json=request, headers={"Idempotency-Key": phone}
            ) as got:
                if got.status != 503:
                    assert got.ok, await got.text()
                    return (await got.json())["id"]
            await asyncio.sleep(0.5)

    async def metrics(self):
        """For each sample's name, its sum for each worker."""
        async with self.http.get("/metrics") as response:
            text = await response.text()
        found = {}
        for family in text_string_to_metric_families(text):
            for sample in family.samples:
                by_worker, worker = found.setdefault(sample.name, {}), sample.labels.get("worker")
                by_worker[worker] = by_worker.get(worker, 0) + sample.value
        return found


def shipped(name, folder, changes):
    """A copy of a file in deploy/, with an operator's edits."""
    text = (DEPLOY / name).read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, str(new))
    (copy := folder / Path(name).name).write_text(text)
    return copy


@asynccontextmanager
async def kamailio(folder, ports, carriers="127.0.0.1/32"):
    folder.mkdir()
    port = free_ports()
    machines = {f"192.0.2.{21 + place}:5060": f"127.0.0.1:{ports[place % len(ports)]}" for place in range(3)}
    changes = {
        "198.51.100.0/24,203.0.113.7/32": f"198.51.100.0/24,{carriers}",
        "192.0.2.10:5060": f"127.0.0.1:{port}",
        "/etc/kamailio/dispatcher.list": shipped("kamailio/dispatcher.list", folder, machines),
    }
    config = shipped("kamailio/kamailio.cfg", folder, changes)
    async with running(
        program("kamailio"), "-DD", "-f", config, "-Y", folder, "-w", folder, folder=folder, port=port
    ):
        yield port


@asynccontextmanager
async def nginx(folder, api_port, worker_ports):
    """Yields a plain URL, as the carriers' doubles trust no test certificate; TLS is open beside it."""
    folder.mkdir()
    port, pem = free_ports(2), certificate(folder)
    ports = [api_port, *(worker_ports[place % len(worker_ports)] for place in range(3))]
    changes = {f"192.0.2.{20 + place}:3104": f"127.0.0.1:{one}" for place, one in enumerate(ports)} | {
        "listen 443 ssl;": f"listen 127.0.0.1:{port}; listen 127.0.0.1:{port + 1} ssl;",
        "/etc/ssl/voice.example/fullchain.pem": pem,
        "/etc/ssl/voice.example/privkey.pem": pem,
    }
    site = shipped("nginx/haanji.conf", folder, changes)
    temporary = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ {temporary} include {site}; }}"
    )
    command = program("nginx"), "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"
    subprocess.run([*command, "-t"], check=True)
    async with running(*command, folder=folder, port=port):
        yield f"http://127.0.0.1:{port}"
