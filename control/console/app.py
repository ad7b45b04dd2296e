"""The console's routes: those that need the token or a key, and the few that check their own callers."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Annotated, Any, get_args
from uuid import UUID

from fastapi import APIRouter, HTTPException, Query, Request, WebSocket
from starlette.responses import RedirectResponse, Response, StreamingResponse

from haanji.control.access.rules import may_use
from haanji.control.api.common import Who, json_response
from haanji.control.calls.records import follow, get_call
from haanji.control.console import health, protocol
from haanji.control.console.access import Access
from haanji.control.console.overview import Overview, Period
from haanji.control.console.pages import STATIC, Asset, add_folder
from haanji.control.console.public import public_router
from haanji.control.console.search import Search, find_calls
from haanji.control.console.trials import SAMPLE_PHONE, Trials
from haanji.control.console.waiting import waiting_calls
from haanji.control.db.pool import OUTAGE, to_json
from haanji.control.hooks import demo_hook
from haanji.control.phones import zones_of
from haanji.control.routing import RoutingTable
from haanji.control.store import background
from haanji.pipeline.profile.profile import Profile
from haanji.telephony.webrtc.pcm import PCM_RATE


class Console:
    def __init__(
        self,
        trials: Trials,
        token: str,
        routing: RoutingTable,
        key_names: Iterable[str],
        *,
        takes_calls: bool = True,
    ) -> None:
        self._takes_calls = takes_calls
        self._trials, self._routing = trials, routing
        self._providers = [*(name.partition("_")[0].lower() for name in key_names), "local"]
        self._plane = plane = trials.plane
        settings = trials.settings
        zone = settings.time_zone or zones_of("", None, plane.dialer.default_country)[0]
        self._overview = Overview(plane.store, zone, settings.prices)
        self.access = Access(plane.store, token, plane.public_url)
        self.guarded = [self._pages(), self._calls()]
        self.public = [self._entrance()]
        add_folder((self.public if settings.public else self.guarded)[0], "talk")
        if settings.public:
            self.public.append(public_router(settings.public, trials, self.access))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        if self._takes_calls:  # Loading aiortc for the first browser call would stall those in progress.
            await asyncio.to_thread(import_module, "haanji.telephony.webrtc.peer")
        async with background(self._overview.keep_folding()):
            yield

    def _entrance(self) -> APIRouter:
        router = self.access.router()
        console, sign_in = Asset(STATIC / "console.html"), Asset(STATIC / "sign-in.html")
        add_folder(router, "open")

        @router.get("/", include_in_schema=False)
        async def home(request: Request) -> Response:
            try:
                signed_in = bool(await self.access.signed_in(request))
            except OUTAGE:  # Signing in again would not help.
                raise HTTPException(
                    503, "the database is away, and the console needs it: try again"
                ) from None
            return await (console if signed_in else sign_in).serve(request)

        @router.get("/docs", include_in_schema=False)
        async def docs() -> Response:
            return RedirectResponse("/#/api")

        return router

    def _pages(self) -> APIRouter:
        router, plane = APIRouter(tags=["console"]), self._plane
        add_folder(router, "owner")
        router.delete("/console/session", status_code=204)(self.access.sign_out)

        @router.get("/console/session")
        async def session(who: Who) -> Response:
            """The name, role and tenant of whoever asks."""
            return json_response({"name": who.name, "role": who.role, "tenant": who.tenant})

        @router.get("/console/status")
        async def status(who: Who) -> Response:
            """The dialler's mode, and counts of live and queued calls and of what waits for a person."""
            return json_response(await health.status(plane, who.tenant))

        @router.get("/console/overview")
        async def overview(who: Who, period: Period = "7d", profile: str = "", tenant: str = "") -> Response:
            """Outcomes, answer rate, reply gaps and cost of real calls, over time."""
            return json_response(await self._overview.read(period, profile, who.scope(tenant) or ""))

        @router.get("/console/health")
        async def parts() -> Response:
            """Trunks, providers and storage."""
            return json_response(
                await health.health(plane, self._routing, self._providers, probes=self._takes_calls)
            )

        @router.get("/console/calls")
        async def search(who: Who, wanted: Annotated[Search, Query()]) -> Response:
            """Search calls, newest first. Rows have no transcript."""
            wanted.tenant = who.scope(wanted.tenant)
            return json_response(await find_calls(plane.store, wanted, plane.dialer.default_country))

        @router.get("/console/queue")
        async def queue(who: Who, after: str | None = None, call_id: UUID | None = None) -> Response:
            """Queued calls, soonest first, each with what it is waiting for."""
            return json_response(await waiting_calls(plane, self._routing, who.tenant, after, call_id))

        return router

    def _calls(self) -> APIRouter:
        router, plane = APIRouter(tags=["calls"]), self._plane

        @router.get("/calls/capabilities")
        async def capabilities(who: Who) -> Response:
            """What a front end can offer: profiles, languages, payload fields and the socket's modes."""
            return json_response(
                {
                    "protocol": protocol.VERSION,
                    "socket": "/calls/socket",
                    "modes": get_args(protocol.Mode),
                    "pcm": {"encoding": "s16le", "rate": PCM_RATE, "channels": 1},
                    "stun_servers": self._trials.settings.stun_servers,
                    "phone": SAMPLE_PHONE,
                    "profiles": [
                        self._describe(profile)
                        for profile in plane.catalog.working()
                        if may_use(plane, who.tenant, profile.name)
                    ],
                    "broken_profiles": {} if who.tenant else plane.catalog.broken(),
                }
            )

        @router.get("/calls/{call_id:uuid}/live")
        async def live(call_id: UUID) -> Response:
            """Server-sent events: the call's record now and after each change, until it is over."""
            await get_call(plane.store, str(call_id), full=False)

            async def events() -> AsyncIterator[str]:
                async for record in follow(plane.store, str(call_id)):
                    yield f"data: {to_json(record)}\n\n"

            headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
            return StreamingResponse(events(), headers=headers, media_type="text/event-stream")

        @router.websocket("/calls/socket")
        async def socket(websocket: WebSocket, who: Who) -> None:
            await self._trials.serve(websocket, tenant=who.tenant)

        return router

    def _describe(self, profile: Profile) -> dict[str, Any]:
        fields = [
            {"name": name, "example": field.sample()}
            | field.model_dump(include={"type", "description", "required"})
            for name, field in profile.spec.payload.items()
        ]
        more = {"outcomes": profile.spec.outcomes, "payload": fields, "has_demo": bool(demo_hook(profile))}
        return self._trials.describe(profile) | more
