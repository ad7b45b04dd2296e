"""A shop on loopback for the demo and the tests. It speaks the part of Shopify's protocol that we use.

It follows these pages of shopify.dev:
- docs/api/admin-graphql: `OrderInput` overwrites the whole shipping address; `metafieldsSet` sets a value
  whether or not it exists; failures come with status 200.
- docs/apps/launch/protected-customer-data, and the changelog of 10 December 2026: a field that the app may
  not read is null, beside an entry in `errors`.
- docs/apps/build/dev-dashboard/ip-allowlist: a request from an address that is not listed gets 403.
"""

import asyncio
import base64
import hmac
import json
import re
import secrets
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

_Json = dict[str, Any]
_ROOT_FIELD = re.compile(r"\{\s*(\w+)")
_MUTATION = re.compile(r"(\w+)\([^()]*\) \{ userErrors")
_METAFIELD = re.compile(r'metafield\(namespace: "(\w+)", key: "(\w+)"')
_ADDRESS = {
    **{name: name for name in ("name", "company", "address1", "address2", "city", "zip", "phone")},
    "firstName": "first_name",
    "lastName": "last_name",
    "provinceCode": "province_code",
    "countryCodeV2": "country_code",
}


class StandIn:
    domain = "demo.myshopify.com"

    def __init__(self) -> None:
        self.url = ""
        self.secret = secrets.token_hex(16)
        self.tokens = {secrets.token_hex(16)}
        self.owns_app = True
        """Whether the app is of the shop's own organisation."""
        self.refresh_token = self._code = ""
        self.refreshes = 0
        self.orders: dict[str, _Json] = {}
        self.subscriptions: list[_Json] = []
        self.upsets: list[web.Response | None] = []
        """Sent in place of the next answers. None lets a request through."""
        self.withheld: set[str] = set()
        """The protected fields that the app may not read, such as `phone`."""
        self.allows_our_address = True
        self.metafields: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """By order, each value under `namespace.key`."""
        self.definitions: list[_Json] = []
        self.changed, self.tagged = asyncio.Event(), asyncio.Event()

    def settings(self, **more: Any) -> _Json:
        access = {"webhook_secret": self.secret, "access_token": next(iter(self.tokens)), "api_url": self.url}
        return {"domain": self.domain, "name": "Demo Store", **access, **more}

    def place_order(self, phone: str | None, /, **changes: Any) -> _Json:
        number = time.time_ns() // 1000
        place = {"first_name": "Asha", "address1": "14 MG Road", "city": "Pune", "country_code": "IN"}
        order = {
            "id": number,
            "admin_graphql_api_id": f"gid://shopify/Order/{number}",
            "name": "#1042",
            "created_at": datetime.now(UTC).isoformat(),
            "test": False,
            "currency": "INR",
            "total_price": "2350.00",
            "total_outstanding": "2350.00",
            "financial_status": "pending",
            "payment_gateway_names": ["Cash on Delivery (COD)"],
            "cancelled_at": None,
            "tags": "",
            "note": None,
            "phone": None,
            "shipping_address": place | {"phone": phone},
            "line_items": [{"title": "Aviator sunglasses", "quantity": 1, "current_quantity": 1}],
        } | changes
        self.orders[str(order["admin_graphql_api_id"])] = order
        return order

    def webhook(self, topic: str, order: _Json) -> tuple[str, bytes, dict[str, str]]:
        """The path, body and headers of a delivery."""
        body = json.dumps(self._redacted(order, [], [])).encode()
        headers = {
            "Content-Type": "application/json",
            "X-Shopify-Topic": topic,
            "X-Shopify-Shop-Domain": self.domain,
            "X-Shopify-Webhook-Id": secrets.token_hex(16),
            "X-Shopify-Hmac-Sha256": base64.b64encode(
                hmac.digest(self.secret.encode(), body, "sha256")
            ).decode(),
        }
        return f"/webhook/shopify/{topic.replace('/', '-')}", body, headers

    async def send(self, engine_url: str, topic: str, order: _Json) -> _Json:
        path, body, headers = self.webhook(topic, order)
        async with aiohttp.request("POST", engine_url + path, data=body, headers=headers) as response:
            response.raise_for_status()
            return dict(await response.json())

    @asynccontextmanager
    async def serving(self) -> AsyncIterator["StandIn"]:
        app = web.Application()
        app.router.add_get("/admin/oauth/authorize", self._authorize)
        app.router.add_post("/admin/oauth/access_token", self._grant)
        app.router.add_post("/admin/api/{version}/graphql.json", self._graphql)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
            yield self
        finally:
            await runner.cleanup()

    async def _authorize(self, request: web.Request) -> web.Response:
        """The owner approves at once."""
        self._code = secrets.token_hex(16)
        fields = {"code": self._code, "shop": self.domain, "state": request.query["state"], "timestamp": "1"}
        fields["hmac"] = hmac.new(self.secret.encode(), urlencode(fields).encode(), "sha256").hexdigest()
        raise web.HTTPFound(f"{request.query['redirect_uri']}?{urlencode(fields)}")

    async def _grant(self, request: web.Request) -> web.Response:
        form, token = await request.post(), secrets.token_hex(16)
        if form.get("client_secret") != self.secret:
            return web.json_response({"error": "invalid_client"}, status=400)
        if form.get("grant_type") == "client_credentials":
            if not self.owns_app:
                return web.json_response({"error": "shop_not_permitted"}, status=400)
            self.tokens.add(token)
            return web.json_response({"access_token": token, "scope": "write_orders", "expires_in": 86399})
        if form.get("grant_type") == "refresh_token" and form["refresh_token"] == self.refresh_token:
            self.refreshes += 1
        elif form.get("code") != self._code or form.get("expiring") != "1":
            return web.json_response({"error": "invalid_request"}, status=401)
        self.tokens, self.refresh_token, self._code = {token}, secrets.token_hex(16), ""
        lasts = {"expires_in": 3600, "refresh_token_expires_in": 7_776_000}
        return web.json_response({"access_token": token, "refresh_token": self.refresh_token, **lasts})

    async def _graphql(self, request: web.Request) -> web.Response:
        if request.headers.get("X-Shopify-Access-Token") not in self.tokens:
            return web.json_response({"errors": "[API] Invalid API key or access token"}, status=401)
        if not self.allows_our_address:
            return web.json_response({"errors": "Forbidden"}, status=403)
        if self.upsets and (upset := self.upsets.pop(0)) is not None:
            return upset
        asked = await request.json()
        query, given = asked["query"], asked["variables"]
        if not query.startswith("query"):
            done = {field: {"userErrors": self._try(field, given)} for field in _MUTATION.findall(query)}
            return web.json_response({"data": done})
        field = _ROOT_FIELD.findall(query)[0]
        data = {field: self._read(field, given)}
        if (order := data.get("order")) and (wanted := _METAFIELD.search(query)):
            value = self.metafields[order["id"]].get(".".join(wanted.groups()))
            order["metafield"] = value and {"value": value}
        if "shop { id }" in query:
            data["shop"] = {"id": "gid://shopify/Shop/1"}
        denied: list[list[Any]] = []
        data = self._redacted(data, [], denied)
        errors = [
            {"message": f"This app is not approved to use the {path[-1]} field.", "path": path}
            for path in denied
            if path[-1] in query
        ]
        return web.json_response({"data": data} | ({"errors": errors} if errors else {}))

    def _redacted(self, value: Any, path: list[Any], denied: list[list[Any]]) -> Any:
        if path and path[-1] in self.withheld:
            denied.append(path)
            return None
        if isinstance(value, dict):
            return {key: self._redacted(each, [*path, key], denied) for key, each in value.items()}
        if isinstance(value, list):
            return [self._redacted(each, [*path, n], denied) for n, each in enumerate(value)]
        return value

    def _try(self, field: str, given: _Json) -> list[_Json]:
        if field == "metafieldDefinitionCreate" and given["definition"] in self.definitions:
            return [{"field": ["definition", "key"], "message": "Key is in use", "code": "TAKEN"}]
        if field == "metafieldsSet" and any("\n" in each["value"] for each in given["metafields"]):
            return [{"field": ["metafields"], "message": "Value must be a single line text string."}]
        try:
            self._change(field, given)
        except KeyError:
            return [{"field": ["id"], "message": "Order does not exist"}]
        self.changed.set()
        return []

    def _read(self, field: str, given: _Json) -> _Json | None:
        if field == "order":
            return _node(self.orders[given["id"]]) if given["id"] in self.orders else None
        if field == "orders" and "search" not in given:
            return {"nodes": list(map(_node, list(self.orders.values())[:-6:-1]))}
        if field == "orders":
            start, end = map(datetime.fromisoformat, re.findall(r"'(.+?)'", given["search"]))
            found = [
                o for o in self.orders.values() if start <= datetime.fromisoformat(o["created_at"]) < end
            ]
            stop = int(given["after"] or 0) + 20
            more = {"hasNextPage": stop < len(found), "endCursor": str(stop)}
            return {"nodes": list(map(_node, found[stop - 20 : stop])), "pageInfo": more}
        return {"nodes": self.subscriptions} if field == "webhookSubscriptions" else {"ianaTimezone": "UTC"}

    def _change(self, field: str, given: _Json) -> None:
        if field == "webhookSubscriptionCreate":
            self.subscriptions.append({"id": secrets.token_hex(4), "topic": given["topic"], **given["hook"]})
        elif field == "webhookSubscriptionDelete":
            self.subscriptions = [each for each in self.subscriptions if each["id"] != given["id"]]
        elif field == "metafieldDefinitionCreate":
            self.definitions.append(given["definition"])
        elif field == "metafieldsSet":
            for each in given["metafields"]:
                owner = self.orders[each["ownerId"]]["admin_graphql_api_id"]
                self.metafields[owner][f"{each['namespace']}.{each['key']}"] = each["value"]
        elif field == "orderUpdate":
            place = given["input"]["shippingAddress"]
            place["countryCodeV2"] = place.pop("countryCode", None)
            self.orders[given["input"]["id"]]["shipping_address"] = {_ADDRESS[k]: v for k, v in place.items()}
        else:
            order = self.orders[given["id"]]
            kept = [tag for tag in _tags(order) if tag not in given["tags"]]
            order["tags"] = ", ".join(kept + given["tags"] if field == "tagsAdd" else kept)
            self.tagged.set()


def _tags(order: _Json) -> list[str]:
    return [tag for tag in order["tags"].split(", ") if tag]


def _node(order: _Json) -> _Json:
    """An order as GraphQL spells it."""
    place = order["shipping_address"]
    lines = [line | {"currentQuantity": line.get("current_quantity", 1)} for line in order["line_items"]]
    money = {"amount": order["total_outstanding"], "currencyCode": order["currency"]}
    return {name: order[name] for name in ("name", "test", "note", "phone")} | {
        "id": order["admin_graphql_api_id"],
        "tags": _tags(order),
        "cancelledAt": order["cancelled_at"],
        "paymentGatewayNames": order["payment_gateway_names"],
        "displayFinancialStatus": order["financial_status"].upper(),
        "displayFulfillmentStatus": (order.get("fulfillment_status") or "unfulfilled").upper(),
        "totalOutstandingSet": {"shopMoney": money},
        "shippingAddress": place and {name: place.get(key) for name, key in _ADDRESS.items()},
        "lineItems": {"nodes": lines},
    }
