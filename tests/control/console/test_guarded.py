"""Walks every route of a whole engine, with every carrier turned on, as someone who has no token."""

import re
from contextlib import AsyncExitStack, suppress

import aiohttp
import pytest
from fastapi.routing import APIWebSocketRoute

from haanji.control.ids import new_id
from haanji.simulator.rig import loopback
from tests.doubles import retell, streams, twilio

pytestmark = pytest.mark.slow

OPEN_TO_ALL = {"/", "/docs", "/health", "/ready", "/console/open/{file}"}
# Exotel signs nothing. Its callbacks carry a secret of one call in the path, and any other is ignored.
IGNORED = "/exotel/status"
CARRIERS = {
    "twilio": twilio.TwilioDouble,
    "plivo": streams.PlivoDouble,
    "vobiz": streams.VobizDouble,
    "exotel": streams.ExotelDouble,
    "retell": retell.RetellDouble,
}


def walk(routes):
    for route in routes:
        inner = getattr(route, "original_router", None)
        yield from walk(inner.routes) if inner else [route]


async def is_refused(http, path):
    """A carrier's socket may show its token only in its first message."""
    with suppress(aiohttp.WSServerHandshakeError):
        async with http.ws_connect(path) as socket:
            await socket.send_json({"type": "start", "event": "start", "profile": "cod-confirm", "start": {}})
            return (await socket.receive(60)).type in (aiohttp.WSMsgType.CLOSE, aiohttp.WSMsgType.CLOSED)
    return True


async def test_every_route_is_guarded(tmp_path, database_url):
    async with AsyncExitStack() as stack:
        tables = {
            name: (await stack.enter_async_context(kind())).settings() for name, kind in CARRIERS.items()
        }
        tables |= {"database_url": database_url, "http": {"port": 0, "public_url": "https://voice.example"}}
        engine, _ = await stack.enter_async_context(
            loopback(tmp_path, {"RETELL_API_KEY": retell.KEY}, **tables)
        )
        stranger = aiohttp.ClientSession(engine.url, headers={"Authorization": "Bearer wrong"})
        http = await stack.enter_async_context(stranger)
        routes = list(walk(engine._app().routes))
        assert {"/calls/socket", "/openapi.json", "/calls/dispatch"} <= {route.path for route in routes}
        assert CARRIERS.keys() <= {route.path.split("/")[1] for route in routes}

        for route in routes:
            path = route.path.replace("{file}", "base.css").replace("{rest:path}", "")
            path = re.sub(r"{[^}]*}", new_id(), path)
            if isinstance(route, APIWebSocketRoute):
                assert await is_refused(http, path), route.path
                continue
            for method in route.methods:
                async with http.request(method, path, json={"token": "wrong"}) as response:
                    if path == IGNORED and not await response.read():
                        continue
                    expected = [200] if route.path in OPEN_TO_ALL else [401, 403]
                    assert response.status in expected, f"{method} {route.path}"
        assert await engine.store.pool.fetchval("select count(*) from calls") == 0
