"""A control plane whose calls are played by a script, on a database clock that the test moves."""

import asyncio
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import httpx

from haanji.control.api.app import create_app
from haanji.control.calls.outcome import block_number, commit_outcome
from haanji.control.calls.records import get_call
from haanji.control.control_plane import ControlPlane
from haanji.control.dialer.claim import Finished, RouteLimits
from haanji.control.dialer.queue import Taken
from haanji.control.dialer.scheduler import Scheduler
from haanji.control.settings import DialerSettings
from haanji.pipeline.hooks import CallRequest
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.record import Ending
from haanji.telephony.events import EndReason
from tests.postgres import set_clock

IST = ZoneInfo("Asia/Kolkata")
NOON = datetime.now(IST).replace(hour=12, minute=0, second=0, microsecond=0)
PROFILE = "cod-confirm"
PHONE = "+919800000001"
ORDER = {"customer_name": "Asha", "order_name": "#1", "product": "Watch", "amount": 2350, "address": "Pune"}
TOKEN = "owner-token"
catalog = cache(Catalog)


def ends(reason, **ending):
    async def play(rig, claim):
        return Finished(Ending(EndReason(reason), **ending))

    return play


def decides(*outcomes, callback_at=None, turns=(), audio=None, reason="completed", **ending):
    async def play(rig, claim):
        for turn in turns:
            claim.log.turn(turn)
        for sequence, outcome in enumerate(outcomes):
            await rig.commit(claim.call.attempt_id, outcome, sequence, callback_at)
        recording = audio and rig.plane.recordings.scratch / f"{claim.call.attempt_id}.flac"
        if recording:
            recording.write_bytes(audio)
        return Finished(Ending(EndReason(reason), **ending), recording=recording)

    return play


class Rig:
    def __init__(self, store, *, routes=None, dialer=None, profiles=None, **plane):
        self.store = store
        self.now = NOON
        self.script = []
        self.dialled = []
        self.held = {}
        settings = DialerSettings(**{"mode": "live"} | (dialer or {}))
        self.plane = ControlPlane(store, profiles or catalog(), dialer=settings, **plane)
        self.routes = routes or {"main": RouteLimits(10, 1000)}
        self.scheduler = Scheduler(
            self.plane,
            self._handle,
            limits=self.routes,
            routes_for=lambda *_: list(self.routes),
            has_room=lambda: True,
            held=lambda: self.held,
        )

    async def _handle(self, claim):
        self.dialled.append(claim)
        return await (self.script.pop(0) if self.script else decides("confirmed"))(self, claim)

    async def at(self, moment):
        self.now = moment
        await set_clock(self.store, moment)

    async def after(self, **delta):
        """Move the clock on, and run what is then due."""
        await self.at(self.now + timedelta(**delta))
        return await self.run()

    async def run(self):
        """Play every call that is due, one after another, and count them."""
        before = len(self.dialled)
        while taken := await self.scheduler._queue.claim():
            if isinstance(taken, Taken):
                await self.scheduler._place(taken, asyncio.Event())
                await self.synced()
        return len(self.dialled) - before

    async def synced(self):
        """Wait for earlier writes, which a loaded machine may have sent through the spool."""
        await self.store.journal.post(block_number, phone="")
        while self.store.journal.behind:
            await self.store.journal.replay()

    async def commit(self, attempt_id, outcome, sequence=0, callback_at=None):
        async with self.store.transaction() as connection:
            return await commit_outcome(connection, attempt_id, outcome, sequence, callback_at)

    async def dispatch(self, phone=PHONE, **request):
        return (await self.plane.dispatcher.dispatch(PROFILE, CallRequest(phone, ORDER, **request))).id

    async def call(self, call_id):
        return await get_call(self.store, call_id)

    async def state(self, call_id):
        record = await self.call(call_id)
        return record["status"], record["outcome"] or record["reason"]

    @asynccontextmanager
    async def client(self, **options):
        transport = httpx.ASGITransport(create_app(self.plane, TOKEN, **options))
        headers = {"Authorization": f"Bearer {TOKEN}"}
        async with httpx.AsyncClient(
            transport=transport, base_url="http://haanji", headers=headers
        ) as client:
            yield client


@asynccontextmanager
async def rigs(store):
    """Makes rigs on one store, as if they were workers, or one server before and after a restart."""
    made = []

    def make(**options):
        made.append(Rig(store, **options))
        return made[-1]

    await set_clock(store, NOON)
    yield make
    for rig in made:
        await rig.plane.close()
