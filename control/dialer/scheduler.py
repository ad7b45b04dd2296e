"""Runs this worker's share of the calls: claims them, hands them to the handler, and stores how they end."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from haanji.control.calls.attempts import end_attempt, open_call, release_claim
from haanji.control.calls.log import AttemptLog
from haanji.control.control_plane import ControlPlane
from haanji.control.db.pool import OUTAGE, surviving
from haanji.control.db.signals import HANGUP, QUEUE, nap
from haanji.control.dialer.claim import Claim, Finished, Handler, Held, RouteLimits, RoutesFor
from haanji.control.dialer.faults import DialFaults
from haanji.control.dialer.held import HeldChannels
from haanji.control.dialer.leases import BEAT_S, Leases
from haanji.control.dialer.queue import DialQueue, ReadyToDial, Taken
from haanji.control.ids import new_id
from haanji.control.metrics import count_attempt
from haanji.control.outbox.worker import describe
from haanji.control.phones import parse_phone, zones_of
from haanji.control.store import background
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import RetryLater, Withdrawn
from haanji.pipeline.record import CallInfo, Ending, current_call_id
from haanji.telephony.events import EndReason

logger = logging.getLogger(__name__)

_POLL_S = 1
_QUERY_TIMEOUT_S = 10
_HOOK_RETRY_S = 60
_HANGUP_S = 5
_USUAL_CALL_S = 30.0
_CALLS_AVERAGED = 30


async def _stand_down(claim: Claim) -> Finished:
    return Finished(Ending(EndReason.OPERATOR_HANGUP, "stopped before dialling", answered=False, rung=False))


class Scheduler:
    def __init__(
        self,
        plane: ControlPlane,
        handler: Handler,
        *,
        limits: Mapping[str, RouteLimits],
        routes_for: RoutesFor,
        has_room: Callable[[], bool],
        pause_s: Callable[[float], float] = lambda call_s: 0,
        held: Held = dict,
    ) -> None:
        """`pause_s` gives the time to leave after a dial, given how long calls have lately lasted."""
        self._plane = plane
        self._store = plane.store
        self._handler = handler
        self._has_room, self._pause_s = has_room, pause_s
        self._call_s = _USUAL_CALL_S
        self._held = HeldChannels(plane.store, held)
        self.faults = DialFaults(plane.dispatcher.fault)
        self._queue = DialQueue(
            plane.store, plane.dialer, limits, routes_for, self._held, self.faults, plane.tenants
        )
        self._tasks: set[asyncio.Task[None]] = set()
        self._hangups: dict[str, asyncio.Event] = {}
        self._wake = asyncio.Event()
        self.draining = False
        # Load the tables now, while no call can be stalled.
        zones_of("", None, plane.dialer.default_country)

    @property
    def active(self) -> int:
        """Calls in progress, and those about to be dialled."""
        return len(self._tasks)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with background(self._keep_leases()), background(self._keep_claiming()):
            try:
                yield
            finally:
                await self.drain(0)

    async def drain(self, deadline_s: float) -> None:
        """Take no more calls, give those in progress `deadline_s` to finish, then hang them up."""
        self.draining = True
        await self._settle(deadline_s)
        for hangup in self._hangups.values():
            hangup.set()
        await self._settle(_HANGUP_S)
        for task in self._tasks:
            task.cancel()
        await self._settle(_HANGUP_S)

    def adopt(
        self,
        handler: Handler,
        *,
        profile: str,
        phone: str,
        lang: str,
        route: str,
        payload: dict[str, Any] | None = None,
        trial: bool = False,
        tenant: str | None = None,
        call_id: str | None = None,
    ) -> Claim:
        """Run and record an incoming or trial call. It does not wait for the database."""
        home = self._plane.dialer.default_country
        # Trunks also send 098... or 9198..., which `forget` and the do-not-call list would not know.
        with suppress(HaanjiError):
            phone = parse_phone(phone, home)[0]
        zone = zones_of(phone, None, home)[0]
        now = datetime.now(UTC)
        may_ring_at = partial(self._plane.dialer.may_ring_at, phone, None)
        call = CallInfo(
            call_id or new_id(),
            new_id(),
            profile,
            phone,
            lang,
            payload or {},
            now,
            zone,
            "inbound",
            trial,
            may_ring_at,
        )
        self._store.journal.post(
            open_call,
            call_id=call.id,
            attempt_id=call.attempt_id,
            profile=profile,
            phone=phone,
            lang=lang,
            route=route,
            payload=payload,
            trial=trial,
            tenant=tenant,
            started_at=now,
            profile_version=self._plane.catalog.get(profile).version,
        )
        log = AttemptLog(self._store.journal, call.id, call.attempt_id)
        claim = Claim(call, route, log)
        self._start(call.attempt_id, claim.hangup, self._converse(handler, claim, log))
        return claim

    async def _settle(self, seconds: float) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=seconds)

    def _start(self, attempt_id: str, hangup: asyncio.Event, work: Coroutine[Any, Any, None]) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            del self._hangups[attempt_id]
            self._call_s += (time.monotonic() - began - self._call_s) / _CALLS_AVERAGED
            self._wake.set()

        self._hangups[attempt_id], began = hangup, time.monotonic()
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(finished)

    async def _keep_claiming(self) -> None:
        with self._store.signals.watch(QUEUE, self._wake):
            while not self.draining:
                taken: Taken | bool = False
                with surviving("claim a call"):
                    # Outcomes that are still on disk may belong to calls that look ready to ring again.
                    if not self._store.journal.behind and self._has_room():
                        async with asyncio.timeout(_QUERY_TIMEOUT_S):
                            taken = await self._queue.claim()
                if isinstance(taken, Taken):
                    hangup = asyncio.Event()
                    self._start(taken.attempt_id, hangup, self._place(taken, hangup))
                    await asyncio.sleep(self._pause_s(self._call_s))
                elif not taken:
                    await nap(self._wake, _POLL_S)

    async def _keep_leases(self) -> None:
        leases = Leases(self._store)
        with self._store.signals.watch(HANGUP) as wake:
            while True:
                try:
                    async with asyncio.timeout(_QUERY_TIMEOUT_S):
                        await leases.renew(self._hangups)
                        await self._held.publish()
                        await leases.reap(asyncio.get_running_loop().time())
                except OUTAGE:
                    leases.start_over()
                except Exception:
                    logger.exception("Cannot renew leases")
                await nap(wake, BEAT_S)

    async def _place(self, taken: Taken, hangup: asyncio.Event) -> None:
        current_call_id.set(taken.call_id)
        if ready := await self._prepare(taken):
            row = ready.call
            zone = zones_of(row["phone"], row["zone"], self._plane.dialer.default_country)[0]
            call = CallInfo(
                taken.call_id,
                taken.attempt_id,
                taken.profile,
                row["phone"],
                row["lang"],
                row["payload"],
                ready.started_at,
                zone,
                may_ring_at=partial(self._plane.dialer.may_ring_at, row["phone"], row["zone"]),
            )
            log = AttemptLog(self._store.journal, call.id, call.attempt_id)
            self._wake.set()
            handler = _stand_down if hangup.is_set() else self._handler
            caller_id = self._plane.tenant(row["tenant"]).caller_id
            await self._converse(handler, Claim(call, taken.route, log, hangup, caller_id), log)

    async def _prepare(self, taken: Taken) -> ReadyToDial | None:
        """Everything between the claim and the dial. If it comes to nothing, the call goes back."""
        reason, wait_s, cancel = "postponed", 0.0, False
        try:
            await self._fit_to_profile(taken)
            unchanged = await self._plane.hooks.before_dial(taken.profile, taken.call_id)
            if unchanged and not self.draining and (ready := await self._queue.wait_to_dial(taken)):
                return ready
        except Withdrawn as error:
            reason, cancel = describe(error), True
        except Exception as error:
            reason = describe(error)
            wait_s = error.seconds if isinstance(error, RetryLater) else _HOOK_RETRY_S
            logger.warning("The call is postponed: %s", reason)
        await self._store.journal.commit(
            release_claim, attempt_id=taken.attempt_id, reason=reason, wait_s=wait_s, cancel=cancel
        )
        return None

    async def _fit_to_profile(self, taken: Taken) -> None:
        """The profile may have been edited since the call was queued."""
        profile, pool = self._plane.catalog.get(taken.profile), self._store.pool
        stored, lang = await pool.fetchrow("select payload, lang from calls where id = $1", taken.call_id)
        declared = profile.spec.payload.keys()
        # A field that is gone can be dropped, unless another is missing: that may be its new name.
        given = {name: stored[name] for name in declared} if declared <= stored.keys() else stored
        try:
            payload = self._plane.dispatcher.payload(profile, given, lang)
        except HaanjiError as error:
            raise HaanjiError(f"the profile has changed since it was queued: {error}") from None
        query = "update calls set payload = $2, profile_version = $3 where id = $1"
        await pool.execute(query, taken.call_id, stored | payload, profile.version)

    async def _converse(self, handler: Handler, claim: Claim, log: AttemptLog) -> None:
        current_call_id.set(claim.call.id)
        clock = asyncio.get_running_loop().time
        began_s = clock()
        try:
            finished = await handler(claim)
        except asyncio.CancelledError:
            finished = Finished(Ending(EndReason.FAILED, "the worker stopped"))
        except Exception as error:
            logger.exception("The call failed")
            finished = Finished(Ending(EndReason.FAILED, describe(error), answered=False))
        log.flush()
        ending = finished.ending
        count_attempt(claim.call, claim.route, ending, clock() - began_s)
        if finished.recording:
            await self._plane.recordings.take(claim.call, finished.recording, keep=ending.may_keep_recording)
        await self._store.journal.commit(
            end_attempt,
            attempt_id=claim.call.attempt_id,
            reason=ending.reason,
            detail=ending.detail,
            answered=ending.answered and ending.rung,
            rung=ending.rung,
            retry_after_s=ending.retry_after_s,
            report=finished.report,
            ended_at=claim.call.started_at + timedelta(seconds=clock() - began_s),
        )
