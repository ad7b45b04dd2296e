from datetime import timedelta

import pytest
from aiohttp import web

from haanji.control.calls.attempts import end_attempt
from haanji.control.calls.records import list_calls
from haanji.control.db import backup
from haanji.control.outbox.queue import list_troubled
from haanji.control.store import open_store
from haanji.doctor import examine
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.record import Turn
from haanji.settings import make_settings
from tests.control.rig import NOON, PHONE, PROFILE, decides, ends, rigs
from tests.control.test_backup import connect, empty_url  # noqa: F401
from tests.control.test_campaigns import CLEAN
from tests.doubles.carrier import oversized
from tests.profiles.shop import cod_module, shop_sections

THROTTLED = {
    "errors": [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}],
    "extensions": {
        "cost": {"requestedQueryCost": 10, "throttleStatus": {"currentlyAvailable": 9, "restoreRate": 50}}
    },
}


@pytest.fixture
async def shop():
    async with cod_module("shopify.standin").StandIn().serving() as shop:
        yield shop


@pytest.fixture
async def rig(store, shop):
    own = shop.settings(lang="en-IN", cod_gateways=["Nakad"], client_id="app", client_secret=shop.secret)
    other = shop.settings(domain="https://Other.myshopify.com/", webhook_secret="another")
    async with rigs(store) as make:
        rig = make(sections=shop_sections(demo=own, other=other), public_url="https://voice.example")
        async with rig.client() as client:
            del client.headers["Authorization"]

            async def post(order, topic="orders/create", **headers):
                path, body, signed = shop.webhook(topic, order)
                return await client.post(path, content=body, headers=signed | headers)

            rig.post = post
            yield rig


async def ring(rig, **delta):
    rings = await rig.after(**delta or {"minutes": 10})
    await rig.plane.outbox.deliver_due()
    return rings


def line_of(shop, order):
    return shop.metafields[order["admin_graphql_api_id"]].get("haanji.cod_call", "")


def used(tool, **arguments):
    return [Turn("tool", tool_name=tool, tool_arguments=arguments, tool_result={"status": "done"})]


async def test_an_order_is_called_once_after_the_delay_and_tagged(rig, shop):
    order = shop.place_order("098000 00001", tags="vip", note="Gift wrap", financial_status="partially_paid")
    order["total_outstanding"] = "1350.50"
    order["line_items"] += [{"title": "Belt", "current_quantity": 0}, {"title": "Wallet; brown"}]
    assert [(await rig.post(order)).json()["status"] for _ in range(2)] == ["queued", "duplicate"]
    assert [await ring(rig, minutes=9), await ring(rig, minutes=1)] == [0, 1]
    call = rig.dialled[0].call
    assert (call.phone, call.lang) == (PHONE, "en-IN")
    assert call.payload == {
        "customer_name": "Asha",
        "order_name": "#1042",
        "store_name": "Demo Store",
        "amount": 1350.5,
        "product": "Aviator sunglasses; Wallet, brown",
        "address": "14 MG Road, Pune",
    }
    assert (order["tags"], order["note"]) == ("vip, cod-confirmed", "Gift wrap")
    await rig.post(order)
    assert await ring(rig) == 0


async def test_only_signed_orders_of_known_shops_are_taken(rig, shop):
    order = shop.place_order(PHONE)
    for header, value, status in [
        ("X-Shopify-Hmac-Sha256", "", 401),
        ("X-Shopify-Hmac-Sha256", b"\xff", 401),
        ("X-Shopify-Shop-Domain", "other.myshopify.com", 401),
        ("X-Shopify-Shop-Domain", "stranger.myshopify.com", 403),
    ]:
        assert (await rig.post(order, **{header: value})).status_code == status
    for body in ([], {}, order | {"total_outstanding": "NaN"}, order | {"line_items": [1]}):
        assert (await rig.post(body)).status_code == 400
    assert await list_calls(rig.store) == []


async def test_which_orders_get_a_call(rig, shop):
    nowhere = {"shipping_address": {"address1": "1 Hill Road"}}
    for change, called in [
        ({"test": True}, False),
        ({"payment_gateway_names": ["Bank Deposit"]}, False),
        ({"payment_gateway_names": []}, True),
        ({"payment_gateway_names": [], "financial_status": "paid"}, False),
        ({"payment_gateway_names": ["Gokwik PPCOD"], "financial_status": "partially_paid"}, True),
        ({"payment_gateway_names": ["Non-COD", "QR code"]}, False),
        ({"payment_gateway_names": ["Partial COD"]}, True),
        ({"payment_gateway_names": ["COD", "razorpay"], "financial_status": "paid"}, False),
        ({"total_outstanding": "0.00"}, False),
        ({"currency": "USD"}, False),
        ({"cancelled_at": "2027-01-01T00:00:00Z"}, False),
        (nowhere, False),
        ({"payment_gateway_names": ["cash_on_delivery"]}, True),
        ({"payment_gateway_names": ["razorpay", "NAKAD"]}, True),
        ({"shipping_address": {"city": "Ohio", "country_code": "US", "phone": "650 253 0000"}}, False),
        ({"shipping_address": {"city": "Ohio", "country_code": "US", "phone": "098000 00001"}}, True),
        (nowhere | {"phone": "98000 00001 / 98000 00002"}, True),
        (
            nowhere | {"phone": "12", "billing_address": {"phone": "9800000001 (home)"}, "customer": None},
            True,
        ),
        (
            {
                "shipping_address": None,
                "customer": {"default_address": {"phone": "919800000001", "city": "Pune"}},
            },
            True,
        ),
    ]:
        reply = await rig.post(shop.place_order(PHONE, **change))
        assert (reply.status_code, reply.json()["status"]) == (200, "queued" if called else "ignored"), change
    assert {call["phone"] for call in await list_calls(rig.store, status="queued")} == {PHONE}


async def test_an_order_that_cannot_be_dialled_is_tagged_and_is_called_once_put_right(rig, shop):
    order = shop.place_order("12345", created_at="2027-03-01T09:00:00Z")
    rig.plane.dialer.mode = "dry_run"
    await rig.post(order)
    assert (await ring(rig), order["tags"]) == (0, "")
    rig.plane.dialer.mode = "live"
    for _ in range(2):
        await rig.post(order)
    assert (await ring(rig), order["tags"]) == (0, "cod-unreachable")
    assert line_of(shop, order).startswith("Not called ('12345' is not a valid phone number")
    assert [call["status"] for call in await list_calls(rig.store)] == ["done", "dry_run"]
    order["shipping_address"]["phone"] = PHONE
    await cod_module("hooks").backfill.run(rig.plane.hooks.host(PROFILE), "demo", "2027-03-01")
    assert (await ring(rig), order["tags"]) == (1, "cod-confirmed")


async def test_a_copy_without_a_number_does_not_tag_an_order_that_has_a_call(rig, shop):
    order = shop.place_order(PHONE)
    await rig.post(order)
    await rig.post(order | {"shipping_address": None})
    assert (await ring(rig, minutes=1), order["tags"]) == (0, "")


@pytest.mark.parametrize("data", [{"order": None}, {"order": {"totalOutstandingSet": 1}}, {"other": 1}])
async def test_a_broken_reply_to_the_second_reading_does_not_drop_the_call(rig, shop, data):
    await rig.post(shop.place_order(PHONE))
    shop.upsets = [web.json_response({"data": data})]
    assert await ring(rig) == 1


async def test_no_worker_puts_back_a_tag_that_staff_removed(rig, shop):
    order = shop.place_order(PHONE)
    await rig.post(order)
    rig.script = [decides("human")]
    assert (await ring(rig), order["tags"]) == (1, "cod-agent-needed")
    order["tags"] = ""
    # The worker died before it could note the delivery as made, so another makes it again.
    await rig.store.pool.execute("update outbox set status = 'pending', lease_until = null")
    async with rigs(rig.store) as make:
        await ring(make(sections=rig.plane.sections), hours=1)
    assert await rig.store.pool.fetchval("select status from outbox") == "delivered"
    assert (order["tags"], "needs a person" in line_of(shop, order)) == ("", True)


@pytest.mark.parametrize("failing", range(4))
async def test_tagging_that_fails_at_any_request_is_finished_by_the_deliveries_retry(rig, shop, failing):
    order = shop.place_order(PHONE, tags="vip, cod-unreachable", note="Gift wrap")
    await rig.post(order)
    await rig.after(minutes=10)
    shop.upsets = [None] * failing + [web.Response(status=502)]
    await rig.plane.outbox.deliver_due()
    assert "cod-confirmed" not in order["tags"]
    order["note"] = "Staff: ship on Monday"
    async with rig.client() as client:
        (delivery,) = (await client.get("/deliveries")).json()["deliveries"]
        assert "answered 502" in delivery["error"]
        (await client.post(f"/deliveries/{delivery['id']}/retry")).raise_for_status()
        await rig.plane.outbox.deliver_due()
        assert (await client.get("/deliveries")).json()["deliveries"] == []
    assert (order["tags"], order["note"]) == ("vip, cod-confirmed", "Staff: ship on Monday")


@pytest.mark.parametrize(
    ("change", "tags", "line"),
    [
        ({"cancelled_at": "2027-01-01T00:00:00Z"}, "", "cancelled meanwhile"),
        ({"total_outstanding": "2850.00"}, "cod-agent-needed", "agreed to pay 2350, but 2850.00"),
        ({"total_outstanding": "0.00", "financial_status": "paid"}, "cod-confirmed", "confirmed"),
    ],
)
async def test_an_order_that_changes_during_its_call(rig, shop, change, tags, line):
    order = shop.place_order(PHONE)
    await rig.post(order)

    async def changed_then_confirmed(rig, claim):
        order.update(change)
        return await decides("confirmed")(rig, claim)

    rig.script = [changed_then_confirmed]
    assert (await ring(rig), order["tags"], line in line_of(shop, order)) == (1, tags, True)


async def test_each_unpaid_order_that_is_skipped_is_listed_with_the_cause(rig, shop):
    rig.plane.sections["shops"]["demo"].cod_without_gateway = False
    changes = [{"payment_gateway_names": names} for names in (["Bank Deposit"], [])] + [{"test": True}]
    orders = [shop.place_order(PHONE, **change) for change in changes]
    paid = shop.place_order(PHONE, payment_gateway_names=["PayU"], financial_status="paid")
    for order in (*orders, *orders, paid):
        await rig.post(order)
    test, none, bank = (call["reason"] for call in await list_calls(rig.store, status="cancelled"))
    assert "test order" in test and "cod_without_gateway" in none
    assert "Bank Deposit" in bank and "cod_gateways" in bank
    assert (await ring(rig), {order["tags"] for order in orders}) == (0, {""})
    rig.plane.sections["shops"]["demo"].cod_gateways = ["bank deposit"]
    rig.plane.dialer.test_numbers = [PHONE]
    assert [(await rig.post(order)).json()["status"] for order in orders] == ["queued", "ignored", "queued"]


async def test_an_order_whose_phone_is_withheld_waits_untagged_and_is_rung_once_it_can_be_read(rig, shop):
    shop.withheld = {"phone"}
    order = shop.place_order(PHONE)
    await rig.post(order)
    assert (await ring(rig), order["tags"]) == (0, "")
    assert "enable protected customer data" in (await list_troubled(rig.store))[0]["error"]
    shop.withheld = set()
    assert [await ring(rig), await ring(rig), order["tags"]] == [0, 1, "cod-confirmed"]


async def test_what_shopify_sends_beside_its_errors_is_still_heeded(rig, shop):
    orders = [shop.place_order(PHONE) for _ in range(2)]
    for order in orders:
        await rig.post(order)
    orders[0]["cancelled_at"], shop.withheld = "now", {"address1"}
    assert (await ring(rig), rig.dialled[0].call.payload["address"]) == (1, "14 MG Road, Pune")


async def test_an_order_waits_untagged_while_its_language_cannot_be_spoken(store, shop):
    def ready(profile, lang):
        if not keys:
            raise HaanjiError("SARVAM_API_KEY is not set")

    keys, order = [], shop.place_order(PHONE)
    async with rigs(store) as make:
        rig = make(sections=shop_sections(demo=shop.settings(lang="hi-IN")), ready=ready)
        async with rig.client() as client:
            path, body, headers = shop.webhook("orders/create", order)
            assert (await client.post(path, content=body, headers=headers)).json()["status"] == "queued"
        assert (await ring(rig), order["tags"]) == (0, "")
        keys.append("key")
        assert (await ring(rig), order["tags"]) == (1, "cod-confirmed")


async def test_a_shop_names_its_own_agent_and_other_shops_keep_theirs(store, shop, tmp_path):
    for name in ("rahul", "meena"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "profile.yaml").write_text(f"extends: cod-confirm\npersona: {name}")
    sections = shop_sections(
        own=shop.settings(profile="rahul"), other=shop.settings(domain="b.myshopify.com")
    )
    first, second, cancelled = (shop.place_order(PHONE) for _ in range(3))
    async with rigs(store) as make:
        rig = make(sections=sections, profiles=Catalog([tmp_path]))
        async with rig.client() as client:

            async def post(order, topic="orders/create", **more):
                path, body, headers = shop.webhook(topic, order)
                return (await client.post(path, content=body, headers=headers | more)).json()

            await post(first)
            await post(second, **{"X-Shopify-Shop-Domain": "b.myshopify.com"})
            await post(cancelled)
            sections["shops"]["own"].profile = "meena"
            assert (await post(first))["status"] == "duplicate"
            assert await post(cancelled, "orders/cancelled") == {"cancelled": 1}
        assert await ring(rig) == 2
    done = {call["tenant"]: call["profile"] for call in await list_calls(store, status="done")}
    assert done == {"own": "rahul", "other": "cod-confirm"}
    assert (first["tags"], second["tags"]) == ("cod-confirmed", "cod-confirmed")


async def test_a_cancelled_order_sent_to_the_wrong_path_still_stops_its_call(rig, shop):
    order = shop.place_order(PHONE)
    for body in (order, order | {"cancelled_at": "2027-01-01T00:00:00Z"}):
        await rig.post(body)
    assert await ring(rig) == 0


@pytest.mark.parametrize("topics", [("create", "cancelled"), ("cancelled", "create")])
async def test_a_cancellation_stops_the_call_in_either_order(rig, shop, topics):
    order = shop.place_order(PHONE)
    for topic in topics:
        assert (await rig.post(order, f"orders/{topic}")).status_code == 200
    assert (await ring(rig), order["tags"]) == (0, "")


async def test_the_order_is_read_again_before_dialling(rig, shop):
    changes = [{"cancelled_at": "now"}, {"financial_status": "paid"}, {"tags": "cod-confirmed"}, {}, {}]
    orders = [shop.place_order(PHONE) for _ in changes]
    for order, change in zip(orders, changes, strict=True):
        await rig.post(order)
        order.update(change)
    del shop.orders[orders[3]["admin_graphql_api_id"]]
    orders[4]["total_outstanding"] = "999.00"
    orders[4]["shipping_address"]["phone"] = "9800000002"
    assert await ring(rig) == 1
    assert (rig.dialled[0].call.phone, rig.dialled[0].call.payload["amount"]) == ("+919800000002", 999)


@pytest.mark.parametrize(
    ("script", "tag", "remark"),
    [
        (
            [decides("cancelled", turns=used("cancel_order", reason="too\ncostly"))],
            "cod-cancelled",
            "too costly",
        ),
        ([decides("human")], "cod-agent-needed", "needs a person"),
        ([ends("completed")], "cod-agent-needed", "without a decision"),
        ([ends("busy"), ends("busy"), ends("no_answer")], "cod-unreachable", "after 3 calls (no answer)"),
    ],
)
async def test_tags_and_notes(rig, shop, script, tag, remark):
    order = shop.place_order(PHONE, tags="vip", note="Gift wrap")
    await rig.post(order)
    rig.script = list(script)
    for _ in script:
        assert order["tags"] == "vip"
        await ring(rig, hours=1)
    await rig.store.pool.execute("update outbox set status = 'pending', lease_until = null")
    await ring(rig)
    assert (order["tags"], order["note"]) == (f"vip, {tag}", "Gift wrap")
    assert line_of(shop, order).endswith(remark)


async def test_a_callbacks_tag_gives_way_to_the_decision(rig, shop):
    order = shop.place_order(PHONE)
    await rig.post(order)
    rig.script = [decides("callback", callback_at=NOON + timedelta(hours=5))]
    await ring(rig)
    assert (order["tags"], "at 17:00" in line_of(shop, order)) == ("cod-callback-requested", True)
    await ring(rig, hours=5)
    assert order["tags"] == "cod-confirmed"


async def cut_off_after_a_cancellation(rig, shop):
    order = shop.place_order(PHONE)
    await rig.post(order)
    rig.script = [decides("cancelled", turns=used("cancel_order"), reason="lost")]
    assert await ring(rig) == 1
    return order, rig.dialled[0].call.attempt_id


async def test_a_lost_attempts_tag_waits_for_its_true_ending(rig, shop):
    order, attempt_id = await cut_off_after_a_cancellation(rig, shop)
    await rig.commit(attempt_id, "human", 1)
    await ring(rig, minutes=14)
    assert order["tags"] == ""
    async with rig.store.transaction() as connection:
        await end_attempt(connection, attempt_id=attempt_id, reason="completed")
    await rig.plane.outbox.deliver_due()
    assert (order["tags"], "cancelled" in line_of(shop, order)) == ("cod-agent-needed", False)


async def test_a_lost_attempt_is_tagged_in_the_end_and_a_still_later_correction_undoes_it(rig, shop):
    order, attempt_id = await cut_off_after_a_cancellation(rig, shop)
    await ring(rig, minutes=16)
    assert order["tags"] == "cod-cancelled"
    await rig.commit(attempt_id, "human", 1)
    await ring(rig, minutes=16)
    assert order["tags"] == "cod-agent-needed"


async def test_outages_throttling_and_expired_tokens_only_delay_the_tag(rig, shop):
    order = shop.place_order(PHONE)
    await rig.post(order)
    errors = web.json_response({"errors": [{"message": "Internal error"}]})
    shop.upsets = [web.Response(status=503), web.json_response(THROTTLED), errors]
    assert await ring(rig) == 1
    assert (order["tags"], "Internal error" in (await list_troubled(rig.store))[0]["error"]) == ("", True)
    shop.tokens.clear()
    await ring(rig)
    assert (order["tags"], await list_troubled(rig.store)) == ("cod-confirmed", [])


async def test_a_user_error_is_a_visible_failure(rig, shop):
    await rig.post(shop.place_order(PHONE))
    await rig.after(minutes=10)
    shop.orders.clear()
    await ring(rig)
    (failed,) = await list_troubled(rig.store)
    assert (failed["status"], failed["error"]) == ("failed", "Shopify refused tagsAdd: Order does not exist")


async def test_register_repairs_our_subscriptions_and_leaves_others(rig, shop):
    shop.subscriptions = [
        {"id": "1", "topic": "ORDERS_CREATE", "uri": "https://old.example/webhook/shopify/orders-create"},
        {"id": "2", "topic": "ORDERS_CREATE", "uri": "https://erp.example/orders"},
    ]
    for _ in range(2):
        await cod_module("hooks").register.run(rig.plane.hooks.host(PROFILE), "demo")
    assert [each["uri"] for each in shop.subscriptions] == [
        "https://erp.example/orders",
        "https://voice.example/webhook/shopify/orders-create",
        "https://voice.example/webhook/shopify/orders-cancelled",
    ]
    assert [(each["key"], each["pin"]) for each in shop.definitions] == [("cod_call", True)]


async def test_the_doctor_says_which_shop_is_not_connected_and_why(shop, database_url, tmp_path):
    tables = {
        "app": shop.settings(webhook_secret=None, client_id="app", client_secret=shop.secret),
        "stale": shop.settings(domain="stale.myshopify.com", access_token="old"),
    }
    values = {"shops": tables, "database_url": database_url, "knowledge": {"enabled": False}}
    settings = make_settings(values | {"http": {"public_url": "https://voice.example"}}, tmp_path)

    async def told():
        return [
            (each.verdict, each.text) for each in await examine(settings) if each.text.startswith("shop ")
        ]

    assert await told() == [
        ("FAIL", "shop app: its orders do not come here: run `haanji shopify register`"),
        ("FAIL", "shop stale: stale.myshopify.com answered 401: check access_token and the app's scopes"),
    ]
    shop.subscriptions = [
        {"uri": f"https://voice.example/webhook/shopify/orders-{topic}"} for topic in ("create", "cancelled")
    ]
    assert "place an order and run this again" in (await told())[0][1]
    shop.place_order(PHONE)
    assert (await told())[0] == ("ok", "shop app: its token works, and its orders come here")
    shop.withheld = {"phone"}
    verdict, text = (await told())[0]
    assert (verdict, "enable protected customer data" in text, "phone field" in text) == ("FAIL", True, True)
    shop.allows_our_address = False
    assert "IP allowlist" in (await told())[0][1]


async def test_backfill_takes_a_days_missed_and_rehearsed_orders(rig, shop):
    orders = [shop.place_order(PHONE, created_at="2027-03-01T09:00:00Z") for _ in range(25)]
    shop.place_order(PHONE, created_at="2027-03-02T09:00:00Z")
    await rig.post(orders[0])
    rig.plane.dialer.mode = "dry_run"
    await rig.post(orders[1])
    rig.plane.dialer.mode = "live"
    assert (await rig.post(orders[1])).json()["status"] == "duplicate"
    told = await cod_module("hooks").backfill.run(rig.plane.hooks.host(PROFILE), "demo", "2027-03-01")
    assert told.split() == ["demo:", "25", "orders", "24", "queued", "1", "duplicate"]


async def test_a_reply_of_unbounded_size_is_refused_with_the_cause(rig, shop):
    await rig.post(shop.place_order(PHONE))
    await rig.after(minutes=10)
    shop.upsets = [oversized()]
    await ring(rig)
    assert "more than 10,000,000 bytes" in (await list_troubled(rig.store))[0]["error"]


async def test_what_a_restore_cancelled_can_be_queued_again(rig, shop, empty_url, tmp_path):  # noqa: F811
    order, sent = shop.place_order(PHONE), []

    async def send(rig):
        async with rig.client() as client:
            path, body, headers = shop.webhook("orders/create", order)
            sent.append((await client.post(path, content=body, headers=headers)).json()["status"])
            imported = await client.post("/campaigns", params={"profile": PROFILE}, content=CLEAN)
            sent.append(imported.json()["accepted"])

    await send(rig)
    async with rig.store.pool.acquire() as connection:
        await backup.back_up(connection, tmp_path / "backup.zip", {})
    async with connect(empty_url) as connection:
        assert (await backup.restore(connection, tmp_path / "backup.zip", keep_queue=False)).cancelled == 3
    async with open_store(tmp_path / "restored", empty_url) as store, rigs(store) as make:
        for _ in range(2):
            await send(make(sections=rig.plane.sections))
    assert sent == ["queued", 2, "queued", 2, "duplicate", 0]
