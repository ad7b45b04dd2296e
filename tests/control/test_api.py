import asyncio
import hmac
import json
import re
from datetime import timedelta

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from fastapi import APIRouter

from haanji.control.ids import new_id
from haanji.control.settings import ResultWebhookSettings
from haanji.pipeline.errors import HaanjiError
from tests.control.rig import ORDER, PHONE, PROFILE

REQUEST = {"profile": PROFILE, "phone": "098000 00001", "lang": "en", "payload": ORDER}


async def test_only_health_and_signed_webhooks_are_open(rig):
    added = APIRouter()
    added.get("/added")(lambda: "secret")
    async with rig.client(routers=[added]) as client:
        paths = (await client.get("/openapi.json")).json()["paths"]
        assert (await client.get("/added")).json() == "secret"
        for header in ("", "Bearer ", "Bearer wrong", "Basic owner-token", "Bearer é".encode()):
            client.headers = {"Authorization": header}
            opened = {
                path
                for path, methods in paths.items()
                for method in methods
                if (await client.request(method, re.sub("{.*?}", new_id(), path))).status_code != 401
            }
            assert opened == {
                "/health",
                "/webhook/shopify/approved",
                "/webhook/shopify/orders-create",
                "/webhook/shopify/orders-cancelled",
            }


async def test_an_idempotency_key_gives_one_call(rig):
    async with rig.client() as client:
        key = {"Idempotency-Key": "a"}
        replies = await asyncio.gather(
            *(client.post("/calls/dispatch", json=REQUEST, headers=key) for _ in range(6))
        )
        assert {(reply.status_code, reply.json()["phone"]) for reply in replies} == {(202, PHONE)}
        assert len({reply.json()["id"] for reply in replies}) == 1
        other = await client.post("/calls/dispatch", json=REQUEST | {"phone": "9800000002"}, headers=key)
        assert other.status_code == 409
    assert await rig.run() == 1


async def test_bad_requests_name_their_cause(rig):
    cases = [
        ({"phone": "12345"}, "not a valid phone number"),
        ({"phone": 9800000001}, "phone: Input should be a valid string"),
        ({"profile": "cod-confrim"}, "Did you mean cod-confirm"),
        ({"lang": "fr"}, "speaks"),
        ({"payload": ORDER | {"amount": "lots"}}, "`amount` must be a number"),
        ({"paylod": {}}, "paylod"),
        ({"zone": "../etc"}, "not a time zone"),
        ({"tenant": "a\0"}, "printable"),
        ({"not_before": "9999-12-31T23:00:00Z"}, "within a year"),
    ]

    async def endless():
        while True:
            yield b" " * 100_000

    async with rig.client() as client:
        for change, cause in cases:
            reply = await client.post("/calls/dispatch", json=REQUEST | change)
            assert (reply.status_code, cause in reply.json()["detail"]) == (422, True), reply.text
        assert "JSON" in (await client.post("/calls/dispatch", content=b"{")).json()["detail"]
        for body in (b" " * 2_000_001, endless()):
            assert (await client.post("/calls/dispatch", content=body)).status_code == 413
        for path, status in [(f"/calls/{new_id()}", 404), ("/calls/x", 404), ("/calls?tenant=%00", 422)]:
            assert (await client.get(path)).status_code == status
        assert "outcom" in (await client.get("/calls?outcom=human")).json()["detail"]
        assert (await client.get("/calls")).json() == {"calls": [], "next": None}


async def test_a_call_that_could_not_be_served_is_refused(make_rig):
    def ready(profile, lang):
        if lang != "en-IN":
            raise HaanjiError(f"no voice for {lang}")

    async with make_rig(ready=ready).client() as client:
        hindi, unnamed = [
            await client.post("/calls/dispatch", json=REQUEST | {"lang": lang}) for lang in ("hi", None)
        ]
    assert (hindi.json(), unnamed.json()["lang"]) == ({"detail": "no voice for hi-IN"}, "en-IN")


async def test_calls_are_paged_newest_first_and_filtered(rig):
    ids = [await rig.dispatch(tenant="ab"[n % 2]) for n in range(5)]
    async with rig.client() as client:
        seen, query = [], {"limit": 2}
        while query.get("before", True):
            page = (await client.get("/calls", params=query)).json()
            seen += [call["id"] for call in page["calls"]]
            query["before"] = page["next"]
        assert seen == ids[::-1]
        assert [call["id"] for call in (await client.get("/calls?tenant=b")).json()["calls"]] == [
            ids[3],
            ids[1],
        ]


async def test_the_result_webhook_is_signed_retried_and_its_failures_are_visible(make_rig):
    received, statuses = [], [500, 302, 204]

    async def receive(request):
        received.append((request.headers["Haanji-Signature"], await request.read()))
        return web.Response(status=statuses.pop(0), headers={"Location": "/"})

    app = web.Application()
    app.router.add_post("/", receive)
    async with TestServer(app) as server:
        rig = make_rig(result_webhook=ResultWebhookSettings(url=str(server.make_url("/")), secret="s3cret"))
        call = await rig.dispatch()
        await rig.run()
        for seconds in (0, 1, 1):
            await rig.at(rig.now + timedelta(seconds=seconds))
            await rig.plane.outbox.deliver_due()
        async with rig.client() as client:
            (failed,) = (await client.get("/deliveries")).json()["deliveries"]
            assert (failed["tries"], failed["error"]) == (2, "127.0.0.1 answered 302")
            assert (await client.post(f"/deliveries/{failed['id']}/retry")).json() == {"retried": 1}
            await rig.plane.outbox.deliver_due()
            assert (await client.get("/deliveries")).json() == {"deliveries": []}
    signature, body = received[-1]
    time, digest = re.fullmatch(r"t=(\d+),v1=(\w+)", signature).groups()
    assert digest == hmac.new(b"s3cret", time.encode() + b"." + body, "sha256").hexdigest()
    assert (json.loads(body)["call"]["id"], json.loads(body)["call"]["outcome"]) == (call, "confirmed")
    assert [json.loads(body)["id"] for _, body in received] == [failed["id"]] * 3


@pytest.mark.parametrize(("action", "rings"), [("/do-not-call", 0), ("/do-not-call/remove", 1)])
async def test_the_do_not_call_list(rig, action, rings):
    await rig.dispatch()
    async with rig.client() as client:
        for path in ("/do-not-call", action):
            assert (await client.post(path, json={"phone": "98000-00001"})).json() == {"phone": PHONE}
    assert await rig.run() == rings
