"""Runs the recipe in docs/woocommerce.md.

The deliveries follow WooCommerce's includes/class-wc-webhook.php: a base64 HMAC-SHA256 of the body in
X-WC-Webhook-Signature, and an unsigned ping of `webhook_id=N` that must get 200.
"""

import base64
import hmac
import json
import re
import textwrap
import tomllib
from pathlib import Path

from aiohttp import web
from aiohttp.test_utils import TestServer

from haanji.pipeline.profile.catalog import Catalog
from tests.control.rig import PHONE, rigs

PAGE = (Path(__file__).parents[2] / "docs/woocommerce.md").read_text()
BLOCKS = {kind: textwrap.dedent(code) for kind, code in re.findall(r"```(\w+)\n(.*?) *```", PAGE, re.DOTALL)}
PLACE = {"first_name": "Om", "address_1": "1 Old St", "address_2": "", "city": "Patna", "postcode": "800001"}


def order(number, phone=PHONE, **changes):
    return {
        "id": number,
        "number": str(number),
        "status": "processing",
        "payment_method": "cod",
        "currency": "INR",
        "total": "950.00",
        "line_items": [{"name": "Mat"}, {"name": "Rug"}],
        "billing": PLACE | {"phone": phone},
        "shipping": dict.fromkeys(PLACE, ""),
        **changes,
    }


async def test_the_recipe_rings_an_order_once_and_notes_the_result(store, tmp_path):
    (tmp_path / "woo").mkdir()
    (tmp_path / "woo/profile.yaml").write_text(BLOCKS["yaml"])
    (tmp_path / "woo/woocommerce.py").write_text(BLOCKS["python"])
    settings, notes = tomllib.loads(BLOCKS["toml"]), {}

    async def add_note(request):
        assert base64.b64decode(request.headers["Authorization"].removeprefix("Basic ")) == b"ck_...:cs_..."
        notes[request.match_info["id"]] = (await request.json())["note"]
        return web.json_response({}, status=201)

    app = web.Application()
    app.router.add_post("/wp-json/wc/v3/orders/{id}/notes", add_note)
    async with TestServer(app, host="127.0.0.1") as shop, rigs(store) as make:
        settings["woocommerce"]["url"] = f"http://127.0.0.1:{shop.port}"
        rig = make(profiles=Catalog([tmp_path]), sections=settings)
        async with rig.client() as client:
            del client.headers["Authorization"]

            async def send(order, secret=b"..."):
                body = json.dumps(order).encode()
                headers = {"X-WC-Webhook-Signature": base64.b64encode(hmac.digest(secret, body, "sha256"))}
                return (await client.post("/webhook/woocommerce", content=body, headers=headers)).status_code

            assert (await client.post("/webhook/woocommerce", data={"webhook_id": 1})).status_code == 200
            assert await send(order(9), b"wrong") == 401
            orders = [order(1), order(1), order(2, payment_method="razorpay"), order(3, phone="12")]
            assert {await send(each) for each in [*orders, order(4), order(4, status="cancelled")]} == {200}
        assert await rig.after(minutes=10) == 1
        await rig.plane.outbox.deliver_due()
    assert rig.dialled[0].call.payload["address"] == "1 Old St, Patna, 800001"
    amount = rig.dialled[0].call.payload["amount"]
    assert notes.pop("1") == f"COD call: confirmed for Rs {amount}, to 1 Old St, Patna, 800001"
    assert ("not a valid phone" in notes.pop("3"), notes) == (True, {})
