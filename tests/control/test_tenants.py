"""A tenant's own webhook, caller id, lines and keys."""

import hmac
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from haanji.control.access.keys import add_key
from haanji.control.dialer.claim import RouteLimits
from haanji.control.dialer.queue import Taken
from haanji.control.settings import ResultWebhookSettings, TenantSettings
from haanji.pipeline.hooks import CallRequest
from haanji.simulator.phone import NUMBER
from haanji.simulator.rig import loopback
from tests.control.rig import ORDER, PHONE, PROFILE
from tests.haanji.test_cli import haanji

REQUEST = {"profile": PROFILE, "phone": PHONE, "payload": ORDER}
SHEET = "phone,customer_name,order_name,product,amount,address\n9800000021,Asha,#1,Kurta,900,Pune\n"
BOTH = {name: TenantSettings(profiles=[PROFILE]) for name in ("acme", "bolt")}


async def bearer(store, tenant, role="operator"):
    key = await add_key(store, f"the {role}", role, tenant)
    return {"Authorization": f"Bearer {key['key']}"}


async def test_results_go_to_the_tenants_own_webhook_under_its_own_secret(make_rig):
    received = []

    async def receive(request):
        body, secret = await request.read(), request.match_info["name"]
        time, digest = (part.partition("=")[2] for part in request.headers["Haanji-Signature"].split(","))
        assert hmac.new(secret.encode(), b"%b.%b" % (time.encode(), body), "sha256").hexdigest() == digest
        received.append((json.loads(body)["call"]["tenant"], secret))
        return web.Response()

    app = web.Application()
    app.router.add_post("/{name}", receive)
    async with TestServer(app) as server:
        ours, theirs = (
            ResultWebhookSettings(url=str(server.make_url(f"/{n}")), secret=n) for n in ("ours", "theirs")
        )
        rig = make_rig(result_webhook=ours, tenants=BOTH | {"acme": TenantSettings(result_webhook=theirs)})
        for tenant in ("acme", "bolt", None):
            await rig.dispatch(tenant=tenant)
            await rig.run()
            await rig.plane.outbox.deliver_due()
    assert received == [("acme", "theirs"), ("bolt", "ours"), (None, "ours")]


async def test_a_tenants_caller_id_is_dialled_with_and_finds_its_incoming_calls(make_rig):
    rig = make_rig(tenants={"acme": TenantSettings(caller_id="+91 80 4000 0001")})
    for tenant in ("acme", "bolt"):
        await rig.dispatch(tenant=tenant)
        await rig.run()
    assert [claim.caller_id for claim in rig.dialled] == ["+918040000001", None]
    assert [rig.plane.tenant_at(n) for n in ("08040000001", "+918040000002", "")] == ["acme", None, None]


async def test_a_tenant_keeps_to_its_share_and_holds_nobody_up(make_rig):
    rig = make_rig(routes={"main": RouteLimits(5, 1000)}, tenants={"acme": TenantSettings(max_calls=2)})
    whose = {}
    for number, tenant in enumerate(["acme"] * 20 + ["bolt"] * 2):
        whose[await rig.dispatch(f"+9198000001{number:02}", tenant=tenant)] = tenant
    taken = []
    while isinstance(claim := await rig.scheduler._queue.claim(), Taken):
        taken.append(whose[claim.call_id])
    assert taken == ["acme", "acme", "bolt", "bolt"]


async def test_two_tenants_may_send_the_same_request_and_the_same_sheet(make_rig):
    rig = make_rig(tenants=BOTH)
    keys = [await bearer(rig.store, name) for name in BOTH]
    async with rig.client() as client:
        calls, accepted = [], []
        for key in keys * 2:
            reply = await client.post("/calls/dispatch", json=REQUEST, headers=key | {"Idempotency-Key": "1"})
            calls.append((reply.json()["id"], reply.json()["tenant"]))
            reply = await client.post(f"/campaigns?profile={PROFILE}", content=SHEET, headers=key)
            accepted.append(reply.json()["accepted"])
        assert calls[:2] == calls[2:] and [tenant for _, tenant in calls[:2]] == list(BOTH)
        assert accepted == [1, 1, 0, 0]
        for change in ({"tenant": "bolt"}, {"profile": "appointment-remind"}):
            assert (
                await client.post("/calls/dispatch", json=REQUEST | change, headers=keys[0])
            ).status_code == 403
        for query in (f"profile={PROFILE}&tenant=bolt", "profile=appointment-remind"):
            assert (
                await client.post(f"/campaigns?{query}", content=SHEET, headers=keys[0])
            ).status_code == 403


async def test_a_tenants_owner_makes_keys_for_that_tenant_only(rig):
    boss = await bearer(rig.store, "acme", "owner")
    async with rig.client() as client:
        made = (await client.post("/keys", json={"name": "Meena", "role": "viewer"}, headers=boss)).json()
        assert made["tenant"] == "acme"
        assert made["key"] not in str(await rig.store.pool.fetch("select * from access_keys"))
        for body, status in [
            ({"tenant": "bolt"}, 403),
            ({}, 409),
            ({"name": " Owner"}, 422),
            ({"name": "a\0"}, 422),
        ]:
            reply = await client.post("/keys", json={"name": "Meena", "role": "viewer"} | body, headers=boss)
            assert reply.status_code == status
        meena = {"Authorization": f"Bearer {made['key']}"}
        assert (await client.get("/calls", headers=meena)).status_code == 200
        assert (await client.delete(f"/keys/{made['id']}", headers=boss)).json()["revoked_at"]
        assert (await client.get("/calls", headers=meena)).status_code == 401


@pytest.mark.slow
def test_the_command_adds_lists_and_revokes(database_url, tmp_path):
    (tmp_path / "haanji.toml").write_text(f'database_url = "{database_url}"')
    added = haanji("keys", "add", "Meena", "--role", "operator", "--tenant", "acme", cwd=tmp_path)
    assert added.stdout.startswith("hk_") and "[tenants.acme]" in added.stderr
    assert haanji("keys", "revoke", "Meena", cwd=tmp_path).returncode == 0
    assert haanji("keys", "list", cwd=tmp_path).stdout.startswith("Meena  operator  acme  revoked")


@pytest.mark.slow
async def test_the_customers_phone_shows_the_tenants_number(database_url, tmp_path):
    tables = {"database_url": database_url, "tenants": {"acme": {"caller_id": "+918040000077"}}}
    async with loopback(tmp_path, **tables) as (engine, phone):
        await engine.plane.dispatcher.dispatch(
            PROFILE, CallRequest(NUMBER, ORDER, lang="en-IN", tenant="acme")
        )
        line = await phone.rung()
        assert line.info.remote == "+918040000077"
        await line.hangup()
