"""Puts the parts together into one running server."""

import asyncio
import gc
import logging
import socket
from collections.abc import Awaitable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from starlette.types import ASGIApp

from haanji.connections import serving
from haanji.control.api.app import create_app
from haanji.control.console.app import Console
from haanji.control.console.trials import Trials
from haanji.control.control_plane import ControlPlane
from haanji.control.dialer.scheduler import Scheduler
from haanji.control.gateway.api import owner_router
from haanji.control.gateway.bland import bland_router
from haanji.control.gateway.mcp_tools import usable_tools
from haanji.control.gateway.settings import tool_settings
from haanji.control.load import Load
from haanji.control.metrics import count_refusal
from haanji.control.recordings.carriers import COPY, copy_recording
from haanji.control.runner import Runner
from haanji.control.store import background, open_store
from haanji.media.clock import MediaClock
from haanji.monitor import Monitor
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.reader import warm_up
from haanji.pipeline.llm.chat import open_model
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.roles import confine
from haanji.routes import Routes
from haanji.settings import Role, Settings, load_knowledge, load_profiles, load_speech
from haanji.telephony.line import Line
from haanji.web import listen, local_url, owner_token

if TYPE_CHECKING:
    from haanji.workers.member import Member

logger = logging.getLogger(__name__)


class Engine:
    """Enter it to start everything; leaving hangs up what is left and stops it all."""

    def __init__(
        self,
        settings: Settings,
        role: Role = "all",
        member: "Member | None" = None,
        speech: SpeechEngine | None = None,
    ) -> None:
        """With a `member`, the ports are a supervisor's. `speech` may already be loading its models."""
        self.settings, self.role, self._member = settings, role, member
        self.takes_calls = role != "api"
        self.catalog = load_profiles(settings)
        self.library = load_knowledge(settings)
        self.clock = MediaClock()
        self.speech = speech or load_speech(settings)
        self.model = open_model(settings.model, settings.keys)
        self.load = Load(
            self.clock,
            lambda: self.scheduler.active,
            self.speech.timers,
            self.speech.unprepared,
            **settings.worker.model_dump(include={"max_calls", "max_load", "min_free_mb"}),
        )
        self.routes = Routes(settings, self._incoming, member.sip if member else None)
        self.monitor = Monitor(self, member.other_workers if member else list)
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            await self._start(stack)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._stack.aclose()

    async def drain(self, deadline_s: float) -> None:
        """Take no new call, and let those in progress finish."""
        self.routes.sip.draining = True
        loop = asyncio.get_running_loop()
        deadline = loop.time() + deadline_s
        await self.scheduler.drain(deadline_s)
        while self.routes.sip.lines and loop.time() < deadline:  # Callers bridged to a person.
            await asyncio.sleep(0.2)

    def has_room(self) -> bool:
        return self._refusal() is None

    def _refusal(self) -> str | None:
        """Why an incoming call would be turned away now."""
        if not self.takes_calls:
            return "api_role"
        return "draining" if self.scheduler.draining else self.load.refusal()

    async def _start(self, stack: AsyncExitStack) -> None:
        settings = self.settings
        source: socket.socket | Member
        if self._member:
            source, self.url = self._member, self._member.url
        else:
            source = stack.enter_context(listen(settings.http))
            self.url = local_url(settings.http.host, source.getsockname()[1])
        self.token = owner_token(settings)
        if self.model:
            stack.push_async_callback(self.model.close)
        started: list[Any] = await asyncio.gather(
            stack.enter_async_context(open_store(settings.data_dir, settings.postgres_url)),
            *(self._warm(stack) if self.takes_calls else ()),
            return_exceptions=True,  # So that nothing is still starting while the rest is stopped.
        )
        for result in started:
            if isinstance(result, BaseException):
                raise result
        self.store = started[0]
        self._assemble()
        self._check_profiles()
        await stack.enter_async_context(self.console.running())
        app = self._app()
        # A full collection over the libraries' objects would hold the tick up for 100 ms.
        gc.collect()
        gc.freeze()
        if self.takes_calls:
            self.clock.start()
            stack.callback(self.clock.close)
        await self.load.measure_disk(settings.data_dir)
        await stack.enter_async_context(background(self.load.watch_disk(settings.data_dir)))
        await stack.enter_async_context(background(self.load.watch()))
        await stack.enter_async_context(self.plane.running())
        await stack.enter_async_context(self.routes.running(sip=self.takes_calls))
        await stack.enter_async_context(serving(app, source, settings.http.trusted_proxies))
        await stack.enter_async_context(self.scheduler.running())

    def _warm(self, stack: AsyncExitStack) -> list[Awaitable[object]]:
        # In a thread, so that the database starts meanwhile.
        profiles = asyncio.ensure_future(asyncio.to_thread(self.catalog.working))
        return [
            self._start_speech(stack, profiles),
            self._open_knowledge(stack, profiles),
            self._load_readers(profiles),
        ]

    async def _load_readers(self, profiles: Awaitable[list[Profile]]) -> None:
        await warm_up(profile.understander for profile in await profiles)

    async def _start_speech(self, stack: AsyncExitStack, profiles: Awaitable[list[Profile]]) -> None:
        stack.push_async_callback(self.speech.close)
        await self.speech.launch()
        await self.speech.start(profile.spec.speech for profile in await profiles)

    async def _open_knowledge(self, stack: AsyncExitStack, profiles: Awaitable[list[Profile]]) -> None:
        await stack.enter_async_context(self.library)
        for profile in await profiles:
            (await self.library.open(profile)).log(profile.name)
            await usable_tools(
                profile, tool_settings(profile, self.settings.sections)
            )  # So that no call waits.

    def _assemble(self) -> None:
        settings, table = self.settings, self.routes.table
        self.plane = ControlPlane(
            self.store,
            self.catalog,
            dialer=settings.dialer,
            recordings=settings.recordings,
            retention=settings.retention,
            result_webhook=settings.result_webhook,
            tenants=settings.tenants,
            sections=settings.sections,
            public_url=settings.http.public_url,
            ready=self._check_ready,
            outage=self._outage,
            model=self.model,
        )
        self.plane.outbox.handle(COPY, partial(copy_recording, self.routes.accounts, self.plane.recordings))
        self.runner = Runner(
            store=self.store,
            catalog=self.catalog,
            routing=table,
            clock=self.clock,
            speech=self.speech,
            model=self.model,
            sections=settings.sections,
            recordings=settings.recordings,
            scratch=self.plane.recordings.scratch,
            knowledge=self.library,
        )
        self.scheduler = Scheduler(
            self.plane,
            self.runner.dial,
            limits={name: entry.limits for name, entry in table.entries.items()},
            routes_for=lambda name, phone, refused: table.routes_for(
                self.catalog.get(name).spec.routes, phone, refused
            ),
            has_room=lambda: self.takes_calls and self.load.may_dial(),
            pause_s=self.load.dial_pause_s,
            held=self.routes.sip.bridged_channels,
        )
        trials = Trials(self.plane, self.scheduler, self.runner, self.has_room, settings.console)
        self.console = Console(trials, self.token, table, settings.keys, takes_calls=self.takes_calls)

    def _app(self) -> ASGIApp:
        shared = (self.store, self.catalog, self.settings.sections)
        app = create_app(
            self.plane,
            self.token,
            healthy=lambda: not self.scheduler.draining,
            routers=[owner_router(*shared), self.monitor.guarded, *self.console.guarded],
            public_routers=[
                bland_router(*shared, self.settings.bland),
                self.monitor.public,
                *self.routes.routers,
                *self.console.public,
            ],
            authorize=self.console.access.admits,
        )
        app.openapi()  # Made on first request, it would hold the tick up for 150 ms.
        carriers = [route for router in self.routes.routers for route in router.routes]
        return confine(
            app, self.role, carriers, lambda: bool(self.settings.worker.id) and not self.has_room()
        )

    def _check_profiles(self) -> None:
        for name, problem in self.catalog.broken().items():
            logger.error("The profile %s cannot be used: %s", name, problem)
        self.routes.check(self.catalog)
        for setting, name in self.routes.inbound_profiles():
            try:
                self.plane.dispatcher.language(self.catalog.get(name), None)
            except HaanjiError as error:
                raise HaanjiError(f"{setting}: {error}") from None

    def _check_ready(self, profile: Profile, lang: str) -> None:
        if self.routes.needs_speech(profile):
            self.speech.check(lang, profile.spec.speech)

    def _outage(self, profile: Profile, lang: str) -> str | None:
        return self.speech.fault(lang, profile.spec.speech) if self.routes.needs_speech(profile) else None

    def speech_is_down(self) -> bool:
        """Whether a language that is set up could not be heard or spoken now."""
        for profile in self.catalog.working() if self.takes_calls else ():
            for lang in profile.languages:
                with suppress(HaanjiError):
                    self._check_ready(profile, lang)
                    if self._outage(profile, lang):
                        return True
        return False

    def _incoming(self, line: Line, name: str) -> bool:
        if cause := self._refusal():
            logger.warning("An incoming call on %s was refused: %s", line.info.route, cause)
            count_refusal(cause)
            return False
        self.scheduler.adopt(
            partial(self.runner.converse, line),
            profile=name,
            phone=line.info.remote,
            lang=self.plane.dispatcher.language(self.catalog.get(name), None),
            route=line.info.route,
            tenant=self.plane.tenant_at(line.info.local),
        )
        return True
