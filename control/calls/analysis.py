"""Runs a profile's analysis from the outbox, so that a call's result can carry it.

The result webhook and the hooks wait a few seconds for it. If it is not ready by then they go without, it
is retried as a delivery of its own, and the webhook is sent again as `call.analysed`.
"""

import asyncio
import logging
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from haanji.control.calls.records import get_call
from haanji.control.db.signals import notify
from haanji.control.outbox.queue import RESULT, enqueue
from haanji.control.outbox.worker import Delivery, Handler
from haanji.control.store import NotFound, Store
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import GiveUp
from haanji.pipeline.llm.analysis import analyse
from haanji.pipeline.llm.contract import ChatModel
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.prompt_agent import Analysis

logger = logging.getLogger(__name__)

ANALYSIS = "analysis"
WAIT_S = 10.0
"""The longest that a result is held back, from the end of its call."""
MOST_TRIES = 12  # About two hours.

_UNANALYSED = """
select profile, extract(epoch from moment() - finished_at)::float as age_s from calls c
where id = $1 and analysis is null and finished_at is not null and exists
    (select from attempts a join turns t on t.attempt_id = a.id
     where a.call_id = c.id and t.role = 'caller')"""


class Analyst:
    def __init__(self, store: Store, catalog: Catalog, model: ChatModel | None) -> None:
        self._store, self._catalog, self._model = store, catalog, model
        self._first_tries: dict[str, asyncio.Task[None]] = {}

    def before(self, handler: Handler) -> Handler:
        """Makes a delivery wait, briefly, for its call's analysis. A call's deliveries share one try."""

        async def after_analysis(delivery: Delivery) -> bool | None:
            if self._model and (call_id := delivery.call_id):
                if call_id not in self._first_tries:
                    self._first_tries[call_id] = task = asyncio.create_task(self._try_first(call_id))
                    task.add_done_callback(lambda _: self._first_tries.pop(call_id))
                await self._first_tries[call_id]
            return await handler(delivery)

        return after_analysis

    async def retry(self, delivery: Delivery) -> bool:
        """The outbox's handler for `ANALYSIS`."""
        if not delivery.call_id or not (due := await self._due(delivery.call_id)):
            return False
        try:
            await self._analyse(delivery.call_id, due[0], late=True)
        except HaanjiError as error:
            if delivery.tries >= MOST_TRIES:
                raise GiveUp(str(error)) from error
            raise
        return True

    async def _try_first(self, call_id: str) -> None:
        if not (due := await self._due(call_id)):
            return
        wanted, age_s = due
        queued = "select exists (select from outbox where call_id = $1 and kind = $2)"
        if await self._store.pool.fetchval(queued, call_id, ANALYSIS):
            return
        try:
            async with asyncio.timeout(WAIT_S - age_s):
                await self._analyse(call_id, wanted, late=False)
        except Exception as error:
            logger.warning("The result goes without its analysis, which will be tried again: %r", error)
            async with self._store.transaction() as connection:
                await enqueue(connection, ANALYSIS, call_id, wait_s=1)

    async def _due(self, call_id: str) -> tuple[Analysis, float] | None:
        """What the profile wants to know and how long ago the call ended, if anyone spoke in it."""
        if call := await self._store.pool.fetchrow(_UNANALYSED, call_id):
            with suppress(HaanjiError):
                if wanted := self._catalog.get(call["profile"]).spec.analysis:
                    return wanted, call["age_s"]
        return None

    async def _analyse(self, call_id: str, wanted: Analysis, *, late: bool) -> None:
        if self._model is None:
            raise HaanjiError("no language model is configured")
        with suppress(NotFound):  # It has been erased meanwhile.
            call = await get_call(self._store, call_id, full=False)
            ended = datetime.fromisoformat(call["finished_at"]).astimezone(ZoneInfo(call["zone"] or "UTC"))
            about = {"outcome": call["outcome"], "ended": f"{ended:%A %Y-%m-%dT%H:%M}"}
            turns = [turn for attempt in call["attempts"] for turn in attempt["turns"]]
            found = await analyse(self._model, wanted, about, turns)
            async with self._store.transaction() as connection:
                stored = await connection.fetchval(
                    """update calls c set analysis = $2 where id = $1 and analysis is null and exists
                           (select from attempts a join turns t on t.attempt_id = a.id where a.call_id = c.id)
                       returning true""",
                    *(call_id, found),
                )
                await notify(connection, call_id)
                if stored and late:
                    await enqueue(connection, RESULT, call_id, {"event": "call.analysed"})
