"""`/ready` and `/metrics`."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Protocol

from fastapi import APIRouter
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.responses import Response

from haanji.control import metrics
from haanji.control.api.common import json_response
from haanji.control.console.health import status
from haanji.control.control_plane import ControlPlane
from haanji.control.db.pool import OUTAGE
from haanji.control.dialer.scheduler import Scheduler
from haanji.control.load import Load
from haanji.control.metrics import Family
from haanji.control.store import Store
from haanji.media.clock import MediaClock
from haanji.routes import Routes
from haanji.settings import Settings

_PATIENCE_S = 2
_VERDICT_FRESH_S = 1
_STORED = {
    "queued": ("calls_queued", "Calls that wait to be dialled, counted up to 10,000."),
    "approvals": ("approvals_pending", "Requests that wait for a person."),
    "deliveries": ("deliveries_failing", "Tags, webhooks and uploads whose last try failed."),
}


def _gauge(name: str, meaning: str, value: float) -> Family:
    return f"haanji_{name}", meaning, "gauge", [(f"haanji_{name}", {}, float(value))]


def _split(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Family:
    """A name that ends in `_total` is a counter."""
    samples = [(f"haanji_{name}", {label: key}, float(value)) for key, value in values.items()]
    kind = "counter" if name.endswith("_total") else "gauge"
    return f"haanji_{name.removesuffix('_total')}", meaning, kind, samples


class Monitored(Protocol):
    """The parts of the engine that are watched."""

    settings: Settings
    takes_calls: bool
    store: Store
    plane: ControlPlane
    scheduler: Scheduler
    routes: Routes
    clock: MediaClock
    load: Load

    def has_room(self) -> bool: ...

    def speech_is_down(self) -> bool: ...


class Monitor:
    def __init__(self, engine: Monitored, other_workers: Callable[[], list[Family]]) -> None:
        self._engine, self._other_workers = engine, other_workers
        self._check: asyncio.Task[dict[str, str]] | None = None
        self._checked_s = 0.0
        self.public, self.guarded = APIRouter(tags=["health"]), APIRouter(tags=["health"])
        self.public.get("/ready")(self.ready)
        self.guarded.get("/metrics")(self.metrics)

    async def ready(self) -> Response:
        """200 if the database and the disk take writes and speech works. Calls need no object store."""
        now_s = asyncio.get_running_loop().time()
        # Anyone may ask, so requests share one round of checks.
        if self._check is None or (self._check.done() and now_s - self._checked_s > _VERDICT_FRESH_S):
            self._check, self._checked_s = asyncio.create_task(self._checks()), now_s
        checks = await asyncio.shield(self._check)
        draining = self._engine.scheduler.draining
        ready = checks["database"] == checks["disk"] == checks["speech"] == "ok" and not draining
        state = "ready" if ready else "draining" if draining else "not_ready"
        return json_response({"status": state, **checks}, 200 if ready else 503)

    async def metrics(self) -> Response:
        """Prometheus metrics of every worker behind this port."""
        stored = []
        with suppress(*OUTAGE):
            counts = await asyncio.wait_for(status(self._engine.plane), _PATIENCE_S)
            stored = [_gauge(name, meaning, counts[key]) for key, (name, meaning) in _STORED.items()]
        up = _gauge("database_up", "Whether the database answered.", bool(stored))
        families = [*self.sample(), *self._other_workers(), *stored, up]
        return Response(
            await asyncio.to_thread(metrics.render, families), media_type=CONTENT_TYPE_PLAIN_0_0_4
        )

    def sample(self) -> list[Family]:
        """This process's own metrics."""
        engine = self._engine
        journal, sip, load = engine.store.journal, engine.routes.sip, engine.load
        entries = engine.routes.table.entries if engine.takes_calls else {}
        families = [
            *metrics.counted(),
            _gauge("calls_active", "Calls in progress or about to be dialled.", engine.scheduler.active),
            _gauge("accepting", "Whether the worker would take another call.", engine.has_room()),
            _gauge(
                "dial_faults",
                "Profiles and languages whose calls must wait.",
                len(engine.scheduler.faults.current),
            ),
            _gauge("load_ratio", "How busy the event loop, the cores or a model is, at most.", load.share),
            _gauge("tick_late_seconds", "The 20 ms tick's p99 lateness.", engine.clock.lateness_ms() / 1000),
            _gauge("tasks", "Tasks on the event loop.", len(asyncio.all_tasks())),
            _gauge("rtp_port_pairs", "Pairs of RTP ports in use.", sip.rtp_pairs),
            _gauge("disk_free_bytes", "Free space under the data folder.", load.free_bytes),
            _gauge("spooling", "Whether records wait on disk for the database.", journal.behind),
            _split(
                "records_dropped_total",
                "Records that could not be stored.",
                "queue",
                {"journal": journal.dropped},
            ),
            _split("sip_refused_total", "SIP messages dropped or refused.", "cause", sip.counters),
            _split(
                "route_up", "Route health.", "route", {name: w.route.healthy for name, w in entries.items()}
            ),
        ]
        worker = {"worker": engine.settings.worker.id or "main"}
        return [
            (name, meaning, kind, [(sample, labels | worker, value) for sample, labels, value in samples])
            for name, meaning, kind, samples in families
        ]

    async def _checks(self) -> dict[str, str]:
        engine = self._engine
        database, objects = await asyncio.gather(self._database(), engine.plane.recordings.check(_PATIENCE_S))
        return {
            "database": database,
            "disk": "full" if engine.load.disk_full else "ok",
            "object_store": objects,
            "speech": "down" if engine.speech_is_down() else "ok",
            "queue": "held" if engine.scheduler.faults.current else "ok",
        }

    async def _database(self) -> str:
        with suppress(*OUTAGE):
            async with asyncio.timeout(_PATIENCE_S):
                read_only = await self._engine.store.pool.fetchval("show transaction_read_only")
            return "read_only" if read_only == "on" else "ok"
        return "unavailable"
