"""The console over a real socket and database, without speech models: typed calls need none."""

import json
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from types import SimpleNamespace

import aiohttp
import pytest

from haanji.connections import serving
from haanji.control.api.app import create_app
from haanji.control.console.app import Console
from haanji.control.console.settings import ConsoleSettings
from haanji.control.console.trials import Trials
from haanji.control.gateway.api import owner_router
from haanji.control.routing import RouteEntry, RoutingTable
from haanji.control.runner import Runner
from haanji.media.clock import MediaClock
from haanji.pipeline.knowledge.library import Library
from haanji.pipeline.knowledge.settings import KnowledgeSettings
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.settings import SpeechSettings
from haanji.settings import HttpSettings
from haanji.web import listen, local_url
from tests.control.rig import TOKEN, Rig

OWNER = {"Authorization": f"Bearer {TOKEN}"}


@asynccontextmanager
async def serve_console(store, has_room=lambda: True, rig=None, dials=True, **settings):
    rig = rig or Rig(store)
    route = SimpleNamespace(healthy=True)
    plane = rig.plane
    routing = RoutingTable({name: RouteEntry(route, limits) for name, limits in rig.routes.items()})
    runner = Runner(
        store=store,
        catalog=plane.catalog,
        routing=routing,
        clock=MediaClock(),
        speech=SpeechEngine(SpeechSettings()),
        model=None,
        sections={},
        recordings=plane.recordings.settings,
        scratch=plane.recordings.scratch,
        knowledge=Library(KnowledgeSettings(), {}, store.data_dir, None),
    )
    trials = Trials(plane, rig.scheduler, runner, has_room, ConsoleSettings(**settings))
    console = Console(trials, TOKEN, routing, [])
    routers = [owner_router(store, plane.catalog, {}), *console.guarded]
    app = create_app(
        plane, TOKEN, routers=routers, public_routers=console.public, authorize=console.access.admits
    )
    with listen(HttpSettings(port=0)) as listener:
        url = local_url(*listener.getsockname())
        async with (
            serving(app, listener),
            rig.scheduler.running() if dials else nullcontext(),
            aiohttp.ClientSession(url, headers=OWNER) as owner,
            aiohttp.ClientSession(url, cookie_jar=aiohttp.CookieJar(unsafe=True)) as stranger,
        ):

            async def get(path, **params):
                async with owner.get(path, params=params) as response:
                    assert response.status == 200, await response.text()
                    return await response.json()

            yield SimpleNamespace(url=url, owner=owner, stranger=stranger, get=get, rig=rig)


@pytest.fixture
async def start(store):
    async with AsyncExitStack() as stack:
        yield lambda **options: stack.enter_async_context(serve_console(store, **options))


@pytest.fixture
async def site(start):
    return await start()


async def read_until(socket, *types):
    """The JSON messages up to and including the first of one of these types."""
    seen = []
    async for frame in socket:
        if frame.type == aiohttp.WSMsgType.TEXT:
            seen.append(json.loads(frame.data))
            if seen[-1]["type"] in types:
                return seen
    raise AssertionError(f"the socket closed after {seen}")
