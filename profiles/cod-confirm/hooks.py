"""Connects the profile to Shopify. A call that did not come from a shop's order passes through untouched."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from datetime import date

from haanji import (
    Applied,
    Call,
    EndDate,
    HaanjiError,
    Host,
    Rejected,
    Revision,
    Section,
    Stage,
    Webhook,
    Withdrawn,
    after_call,
    before_dial,
    check,
    command,
    demo,
    hourly,
    no_answer,
    operator_action,
    trigger,
)

from .orders import CANCELLED, Order
from .shopify import approval, corrections, setup, tags
from .shopify.admin import VERSION, Withheld, admin
from .shopify.intake import host_for, take
from .shopify.orders import FIELDS, from_admin, from_webhook
from .shopify.shops import Shop, sender, shops

logger = logging.getLogger("shopify")
SHOPS = Section("shops", dict[str, Shop])
# Shopify supports each version for at least twelve months from the month that it is named after.
API_END = EndDate(
    "Shopify",
    (f"Admin API {VERSION}",),
    date(int(VERSION[:4]) + 1, int(VERSION[5:]), 1),
    "a newer release of Haanji",
    "shopify.dev/docs/api/usage/versioning",
)
_REREAD_S = 8
_REREAD = f"query($id: ID!) {{ order(id: $id) {{ {FIELDS} }} shop {{ id }} }}"
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


def _order_in(webhook: Webhook) -> Order:
    try:
        return from_webhook(json.loads(webhook.body))
    except _MISSHAPEN as error:
        raise Rejected(400, f"the body is not a Shopify order ({type(error).__name__})") from error


def _order_of(call: Call) -> tuple[str, str] | None:
    """The shop's key and the order's id."""
    if call.tenant and call.reference and call.reference.startswith("gid://shopify/Order/"):
        return call.tenant, call.reference
    return None


@trigger(setup.TOPICS["ORDERS_CREATE"], signed=True)
async def order_created(host: Host, webhook: Webhook) -> dict[str, str]:
    key, shop = sender(host, webhook)
    return await take(host, key, shop, _order_in(webhook))


@trigger(setup.TOPICS["ORDERS_CANCELLED"], signed=True)
async def order_cancelled(host: Host, webhook: Webhook) -> dict[str, int]:
    key, shop = sender(host, webhook)
    order = _order_in(webhook)
    calling = await host_for(host, key, shop, order)
    return {"cancelled": await calling.withdraw(order.id, tenant=key, reason=CANCELLED)}


@trigger(approval.PATH, signed=True, method="GET")
async def approved(host: Host, webhook: Webhook) -> dict[str, str]:
    """Where a shop's owner lands after approving the app."""
    return {"connected": await approval.accept(host, webhook.query)}


@hourly
async def keep_connected(host: Host) -> None:
    for key, shop in shops(host).items():
        try:
            if shop.client_id:
                await admin(host, key).tokens.keep_alive()
        except HaanjiError as error:
            logger.error("Cannot renew the token of shop %s: %s", key, error)


async def _read_order(host: Host, key: str, order_id: str) -> tuple[Order | None, Withheld | None]:
    """The order as it is now, or None if it was deleted, and what Shopify withheld of it."""
    try:
        reply, withheld = await admin(host, key).query(_REREAD, id=order_id), None
    except Withheld as error:
        if not error.data.get("order"):
            raise
        reply, withheld = error.data, error
    # `shop` is never null, so a reply without it is broken, and its null is no proof of a deletion.
    if reply["order"] is None and not reply.get("shop"):
        raise HaanjiError("the reply is empty")
    return None if reply["order"] is None else from_admin(reply["order"]), withheld


@before_dial
async def reread_order(host: Host, call: Call) -> Revision | None:
    """If Shopify cannot be asked, the call goes ahead on what the webhook said."""
    if not (about := _order_of(call)):
        return None
    key, order_id = about
    if key not in shops(host):
        raise Withdrawn(f"[shops.{key}] is no longer in the settings")
    try:
        order, withheld = await asyncio.wait_for(_read_order(host, key, order_id), _REREAD_S)
    except (HaanjiError, TimeoutError, *_MISSHAPEN) as error:
        logger.warning("Dialling without reading the order again: %r", error)
        return None
    if order is None:
        raise Withdrawn("the order was deleted")
    if reason := order.settled():
        raise Withdrawn(reason)
    if withheld:  # Half an address must not replace a whole one.
        return Revision({"amount": str(order.due)} if order.due else {})
    with suppress(HaanjiError):
        return Revision(order.payload(), order.phone(host))
    return Revision(order.payload())


@after_call
async def tag_order(host: Host, call: Call) -> None:
    if about := _order_of(call):
        await tags.write(admin(host, about[0]), call, about[1], *tags.result_of(call))


@no_answer
async def tag_unreachable(host: Host, call: Call) -> None:
    if not (about := _order_of(call)):
        return
    key, order_id = about
    if not call.phone:  # The webhook may have lacked what the app was not allowed to read.
        order, withheld = await _read_order(host, key, order_id)
        if order and "call_id" in await take(host, key, shops(host, key)[key], order):
            return
        if withheld:
            raise withheld
    tries = {0: "not called", 1: "no decision after 1 call"}.get(
        call.attempts, f"no decision after {call.attempts} calls"
    )
    reason = str(call.reason)
    line = f"{tries} ({reason.replace('_', ' ') if reason.isidentifier() else reason})"
    tag = tags.AGENT_NEEDED if call.our_fault else tags.UNREACHABLE
    await tags.write(admin(host, key), call, order_id, tag, "; ".join([line, *corrections.described(call)]))


async def corrected_address(host: Host, call: Call) -> dict[str, str] | None:
    """A call that came from a file has no order to write to, so there the person only confirms."""
    if call.outcome != "human" or not any(map(call.fields.get, corrections.OF_THE_ADDRESS)):
        return None
    if not (about := _order_of(call)):
        return {}
    return corrections.corrected(
        await corrections.shipping_address(admin(host, about[0]), about[1]), call.fields
    )


@operator_action("confirm-corrected", "Apply the corrected address and confirm", offer=corrected_address)
async def confirm_corrected(host: Host, call: Call, values: Mapping[str, str]) -> Applied:
    told = "; ".join(corrections.described(call))
    if not (about := _order_of(call)):
        return Applied(f"Confirmed. Make these changes in your own system: {told}", outcome="confirmed")
    shop = admin(host, about[0])
    await corrections.write_address(host, shop, about[1], values)
    await tags.write(
        shop, call, about[1], tags.CONFIRMED, f"confirmed by staff, who changed the address; {told}"
    )
    left = "; ".join(corrections.described(call, without=corrections.OF_THE_ADDRESS))
    message = f"Order {call.payload['order_name']} has its new address, and is confirmed."
    return Applied(f"{message} Still to do by hand: {left}" if left else message, "confirmed", not left)


@check
async def check_shops(host: Host) -> AsyncIterator[tuple[bool, str]]:
    for key in shops(host):
        try:
            well, text = await setup.examine(host, key)
        except HaanjiError as error:
            well, text = False, str(error)
        yield well, f"shop {key}: {text}"


def _chosen(host: Host, shop: str | None) -> dict[str, Shop]:
    if not (found := shops(host, shop)):
        raise HaanjiError("the settings have no [shops.*] section")
    return found


def _need_public_url(host: Host) -> None:
    if not (host.public_url or "").startswith("https://"):
        raise HaanjiError("set http.public_url to the https:// address at which Shopify reaches this server")


@command("shopify", "connect")
async def connect(host: Host, shop: str | None = None) -> str:
    """Print the link at which a shop's owner approves an app from another organisation."""
    _need_public_url(host)
    links = [f"{key}: {await approval.link(host, key, one)}" for key, one in _chosen(host, shop).items()]
    return "\n".join(
        [
            f"Add {host.public_url}/webhook/{approval.PATH} to the app's redirect URLs.",
            "While the server runs, have the owner open this link. Then run `haanji shopify register`.",
            *links,
        ]
    )


@command("shopify", "register")
async def register(host: Host, shop: str | None = None) -> str:
    """Register or repair the order webhooks of every shop, or of one."""
    _need_public_url(host)
    lines = []
    for key in _chosen(host, shop):
        lines += [*await setup.subscribe(host, key), await setup.pin_line(host, key)]
    return "\n".join(lines)


@command("shopify", "backfill")
async def backfill(host: Host, shop: str | None = None, day: str | None = None) -> str:
    """Queue calls for a day's orders (YYYY-MM-DD; today by default). None is called twice."""
    try:
        when = date.fromisoformat(day) if day else None
    except ValueError:
        raise HaanjiError(f"--day takes a date such as 2027-03-31, not {day!r}") from None
    lines = []
    for key, settings in _chosen(host, shop).items():
        tally = await setup.take_day(host, key, settings, when)
        lines += [f"{key}: {tally.total()} orders", *(f"{n:>6} {what}" for what, n in tally.most_common())]
    return "\n".join(lines)


@demo
async def demo_shop(phone: str, lang: str) -> AsyncIterator[Stage]:
    from .shopify.standin import StandIn

    async with StandIn().serving() as shop:
        order = shop.place_order(phone)

        async def fire(engine_url: str) -> str:
            reply = await shop.send(engine_url, "orders/create", order)
            if reply["status"] != "queued":
                raise HaanjiError(f"the demo's order got no call: {reply}")
            return f"Shopify sent a signed webhook for cash-on-delivery order {order['name']}"

        async def effect() -> str:
            await shop.tagged.wait()
            return f"Shopify order {order['name']} is tagged {order['tags']}"

        yield Stage({"shops": {"demo": shop.settings(lang=lang)}}, fire, effect)
