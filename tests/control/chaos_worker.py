"""One of the competing schedulers. It notes each dial in a file, as the carrier would see it."""

import asyncio
import json
import logging
import os
import random
import sys
import time
from pathlib import Path

from haanji.control.calls.outcome import commit_outcome
from haanji.control.control_plane import ControlPlane
from haanji.control.dialer.claim import Finished, RouteLimits
from haanji.control.dialer.scheduler import Scheduler
from haanji.control.settings import DialerSettings, ResultWebhookSettings
from haanji.control.store import open_store
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.record import Ending
from haanji.telephony.events import EndReason

LIMITS = {"first": RouteLimits(4, 15), "second": RouteLimits(12, 60)}
DIALER = DialerSettings(mode="live", allowed_countries=["IN", "US"], daily_cap=3)


async def main(url, folder, webhook):
    notes = os.open(folder / "dials.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def note(claim, what, **more):
        entry = {"what": what, "attempt": claim.call.attempt_id, "time": time.monotonic(), **more}
        os.write(notes, json.dumps(entry).encode() + b"\n")

    async def handle(claim):
        call, luck = claim.call, random.random()
        facts = {"call": call.id, "phone": call.phone, "route": claim.route, "worker": os.getpid()}
        note(claim, "dial", **facts, at=call.started_at.isoformat(), rung=luck > 0.03)
        await asyncio.sleep(random.random() / 10)
        ending = Ending(EndReason.NO_ANSWER) if luck > 0.03 else Ending(EndReason.CONGESTION, rung=False)
        if luck > 0.15:
            outcome = random.choice(["confirmed", "cancelled"])
            await store.journal.commit(
                commit_outcome, attempt_id=call.attempt_id, outcome=outcome, sequence=0
            )
            note(claim, "outcome", outcome=outcome)
            await asyncio.sleep(random.random() / 10)
            ending = Ending(EndReason.COMPLETED)
        note(claim, "end")
        return Finished(ending)

    async with open_store(folder / "data", url) as store:
        results = ResultWebhookSettings(url=webhook, secret="secret")
        plane = ControlPlane(store, Catalog(), dialer=DIALER, result_webhook=results)
        scheduler = Scheduler(
            plane,
            handle,
            limits=LIMITS,
            routes_for=lambda *_: list(LIMITS),
            has_room=lambda: scheduler.active < 3,
        )
        async with plane.running(), scheduler.running():
            await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    logging.basicConfig(level=logging.ERROR)
    asyncio.run(main(sys.argv[1], Path(sys.argv[2]), sys.argv[3]))
