import time

import aiohttp
import pytest
from pydantic import ValidationError
from starlette.requests import HTTPConnection

from haanji.control.access.keys import add_key, revoke_key
from haanji.control.console import access
from haanji.control.console.access import SIGN_IN_TRIES, Access, RateLimit, address_of
from haanji.control.console.settings import PublicPage
from tests.control.console.conftest import read_until
from tests.control.rig import TOKEN

ELSEWHERE = "http://127.0.0.1:1"


async def status(request):
    async with request as response:
        return response.status


def sign_in(site, token=TOKEN, **headers):
    return site.stranger.post("/console/session", json={"token": token}, headers=headers)


async def test_a_session_opens_the_console_until_signing_out(site):
    assert "Sign in" in await (await site.stranger.get("/")).text()
    assert await status(site.stranger.get("/console/owner/main.js")) == 401
    async with sign_in(site, f" {TOKEN}\n") as response:
        cookie = response.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and TOKEN not in cookie
    async with site.stranger.get("/") as page:
        assert "owner/main.js" in await page.text()
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert await status(site.stranger.get("/console/status")) == 200
    assert await status(site.stranger.delete("/console/session", headers={"Origin": site.url})) == 204
    assert await status(site.stranger.get("/console/status")) == 401


async def test_other_sites_cannot_use_the_session(site):
    assert await status(sign_in(site, Origin=ELSEWHERE)) == 403
    await status(sign_in(site))
    for headers in ({"Origin": ELSEWHERE}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert await status(site.stranger.get("/calls", headers=headers)) == 401
        assert await status(site.stranger.post("/deliveries/retry", headers=headers)) == 401
    assert await status(site.stranger.post("/deliveries/retry")) == 401
    assert await status(site.stranger.post("/deliveries/retry", headers={"Origin": site.url})) == 200
    for origin in (ELSEWHERE, None):
        with pytest.raises(aiohttp.WSServerHandshakeError):
            await site.stranger.ws_connect("/calls/socket", origin=origin)
    await (await site.stranger.ws_connect("/calls/socket", origin=site.url)).close()


async def test_guessing_is_cut_off_even_for_the_right_token(site):
    assert {await status(sign_in(site, f"गलत{n}")) for n in range(SIGN_IN_TRIES)} == {401}
    async with sign_in(site) as response:
        assert response.status == 429
        assert 0 < int(response.headers["Retry-After"]) <= access.SIGN_IN_WINDOW_S


def test_a_session_needs_this_token_and_expires():
    ours, theirs = Access(None, "one", None), Access(None, "two", None)

    def valid(cookie):
        scope = {"type": "http", "headers": [(b"cookie", f"haanji={cookie}".encode("latin-1"))]}
        return ours.session(HTTPConnection(scope))

    soon, past = f"id.{int(time.time()) + 600}.key", f"id.{int(time.time()) - 1}.key"
    good = ours.signed(soon)
    assert valid(good)
    forged = (theirs.signed(soon), ours.signed(past), f"9{good}", good.replace(".key.", ".."), "", "é.é")
    assert not any(map(valid, forged))


async def test_a_copy_of_the_cookie_dies_with_its_session_or_its_key(site, store):
    key = await add_key(store, "Meena", "viewer", "acme")
    cookies = []
    for secret in (TOKEN, TOKEN, key["key"]):
        async with sign_in(site, secret) as response:
            cookies.append({"Cookie": response.headers["Set-Cookie"].partition(";")[0], "Origin": site.url})
        site.stranger.cookie_jar.clear()

    async def names():
        replies = [await site.stranger.get("/console/session", headers=cookie) for cookie in cookies]
        return [(await reply.json()).get("name") for reply in replies]

    assert await names() == ["owner", "owner", "Meena"]
    assert await status(site.stranger.delete("/console/session", headers=cookies[0])) == 204
    assert await names() == [None, "owner", "Meena"]
    await revoke_key(store, key["id"])
    assert await names() == [None, "owner", None]
    assert "Sign in" in await (await site.stranger.get("/", headers=cookies[2])).text()
    assert await status(sign_in(site, key["key"])) == 401


def test_a_limit_frees_up_as_its_window_moves():
    limit = RateLimit(2, 60)
    limit.count("a", 0)
    limit.count("a", 50)
    assert [limit.wait_s("a", 55), limit.wait_s("b", 55), limit.wait_s("a", 60)] == [5, 0, 0]
    limit.count("a", 60)
    assert limit.wait_s("a", 60) == 50


def test_one_subscribers_ipv6_addresses_count_together():
    hosts = ("2001:db8::1", "2001:db8::2:9", "2001:db8:0:1::1", "::ffff:192.0.2.1", "192.0.2.1")
    a, b, other, mapped, plain = (
        address_of(HTTPConnection({"type": "http", "client": (h, 1)})) for h in hosts
    )
    assert a == b != other and mapped == plain


async def test_the_public_page_is_off_by_default(site):
    for path in ("/public", "/public/capabilities", "/console/talk/public.js"):
        assert await status(site.stranger.get(path)) == 401
    with pytest.raises(aiohttp.WSServerHandshakeError):
        await site.stranger.ws_connect("/public/socket")


async def visit(site, origin=None, **start):
    socket = await site.stranger.ws_connect("/public/socket", origin=origin)
    await socket.send_json({"type": "start", **start})
    return socket, (await read_until(socket, "listening", "error"))[-1].get("detail")


async def test_a_visitor_talks_to_one_profile_and_sees_no_tools(start):
    site = await start(public={"profile": "cod-confirm", "allowed_origins": [f"{ELSEWHERE}/"]})
    async with site.stranger.get("/public") as page:
        assert page.headers["Content-Security-Policy"].endswith(f"frame-ancestors {ELSEWHERE}")
    assert await status(site.stranger.get("/public/")) == 200
    assert "API_KEY" not in await (await site.stranger.get("/public/capabilities")).text()
    assert await status(site.stranger.get("/console/talk/public.js")) == 200
    assert await status(site.stranger.get("/console/owner/main.js")) == 401
    for extra in ({"profile": "site-procurement"}, {"payload": {"amount": 1}}, {"phone": "+919800000004"}):
        assert "takes no other" in (await visit(site, **extra))[1]
    with pytest.raises(aiohttp.WSServerHandshakeError):
        await visit(site, "http://127.0.0.1:2")

    socket, _ = await visit(site, ELSEWHERE, lang="en-IN")
    await socket.send_json({"type": "text", "text": "Yes"})
    await read_until(socket, "listening")
    await socket.send_json({"type": "text", "text": "Yes, confirm it"})
    seen = await read_until(socket, "ended")
    assert seen[-1]["outcome"] == "confirmed"
    assert "confirm_order" not in str(seen)


async def test_visitors_are_limited_in_number_and_starts(start):
    site = await start(public={"profile": "cod-confirm", "max_calls": 1, "starts_per_hour": 2})
    for refusal in ("every line is busy", "made enough calls"):
        socket, problem = await visit(site)
        assert problem is None
        assert refusal in (await visit(site))[1]
        await socket.send_json({"type": "hangup"})
        await read_until(socket, "ended")
        await socket.receive()
    assert "try again in 60 min" in (await visit(site))[1]


async def test_a_visitors_call_is_cut_at_its_limit(start):
    site = await start(public={"profile": "cod-confirm", "max_call_s": 0.2})
    socket = await site.stranger.ws_connect("/public/socket")
    await socket.send_json({"type": "start"})
    assert (await read_until(socket, "ended"))[-1]["reason"] == "time_limit"


@pytest.mark.parametrize(
    "origin", ["*", "shop.example", "https://*.example", "https://a.example; script-src *"]
)
def test_an_allowed_origin_is_one_site(origin):
    with pytest.raises(ValidationError, match="one site's address"):
        PublicPage(profile="cod-confirm", allowed_origins=[origin])
