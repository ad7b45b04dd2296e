"""An app of another organisation: the owner's approval, and the tokens that follow from it."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from haanji.pipeline.errors import HaanjiError
from tests.control.rig import PROFILE, rigs
from tests.profiles.shop import cod_module, shop_sections

HOUR_S, DAY_S = 3600, 86400


@pytest.fixture
async def shop():
    async with cod_module("shopify.standin").StandIn().serving() as shop:
        shop.owns_app = False
        yield shop


@pytest.fixture
async def worker(store, shop):
    sections = shop_sections(demo=shop.settings(client_id="app", client_secret=shop.secret))
    async with rigs(store) as make:
        yield lambda: make(sections=sections, public_url="https://voice.example")


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.time(), time=lambda: clock.now)
    for name in ("tokens", "approval"):
        monkeypatch.setattr(cod_module(f"shopify.{name}"), "time", clock)
    return clock


def admin(rig):
    return cod_module("shopify.admin").admin(rig.plane.hooks.host(PROFILE), "demo")


async def ask(rig):
    assert await admin(rig).query("query { shop { ianaTimezone } }") == {"shop": {"ianaTimezone": "UTC"}}


async def approved_url(rig):
    told = await cod_module("hooks").connect.run(rig.plane.hooks.host(PROFILE))
    async with rig.plane.http.get(told.split()[-1], allow_redirects=False) as response:
        return response.headers["Location"].removeprefix("https://voice.example")


async def land(rig, url):
    async with rig.client() as browser:
        del browser.headers["Authorization"]
        return (await browser.get(url)).status_code


async def test_an_approval_must_be_signed_and_works_once_within_a_day(worker, clock):
    rig = worker()
    with pytest.raises(HaanjiError, match="another organisation than the shop, run `haanji shopify connect`"):
        await ask(rig)
    assert await rig.store.pool.fetchval("select count(*) from kept") == 0
    replaced, stale = await approved_url(rig), await approved_url(rig)
    assert await land(rig, replaced) == 403
    clock.now += 2 * DAY_S
    assert await land(rig, stale) == 403
    url = await approved_url(rig)
    tried = [url.replace("code=", "code=0"), url.replace("demo.", "other."), url, url]
    assert [await land(worker(), each) for each in tried] == [401, 403, 200, 403]
    await ask(rig)


async def test_workers_share_one_grant_and_refresh_it_once(worker, shop, clock):
    workers = [worker() for _ in range(3)]
    await land(workers[0], await approved_url(workers[0]))
    for hours in range(3):
        await asyncio.gather(*map(ask, workers * 2))
        assert shop.refreshes == hours
        clock.now += HOUR_S
    await ask(worker())
    shop.tokens.clear()
    await asyncio.gather(*map(ask, workers))
    assert shop.refreshes == 4


async def test_a_refresh_is_kept_when_whoever_needed_it_stops_waiting(worker, shop, clock):
    rig = worker()
    await land(rig, await approved_url(rig))
    clock.now += HOUR_S
    tokens = admin(rig).tokens
    post = tokens._post

    async def post_and_give_up(*arguments, **request):
        reply = await post(*arguments, **request)
        asking.cancel()
        return reply

    tokens._post = post_and_give_up
    asking = asyncio.create_task(ask(rig))
    await asyncio.wait([asking])
    await ask(worker())
    assert (asking.cancelled(), shop.refreshes) == (True, 1)


async def test_a_quiet_shop_stays_connected_and_a_revoked_one_says_what_to_do(worker, shop, clock):
    rig = worker()
    await land(rig, await approved_url(rig))
    for seconds, refreshes in [(HOUR_S, 0), (2 * DAY_S, 1), (HOUR_S, 1), (2 * DAY_S, 2)]:
        clock.now += seconds
        await rig.plane.hooks.hourly()
        assert shop.refreshes == refreshes
    shop.tokens, shop.refresh_token = set(), "revoked"
    with pytest.raises(HaanjiError, match="its approval has ended, so run `haanji shopify connect`"):
        await ask(rig)
    await land(worker(), await approved_url(rig))
    await ask(rig)
