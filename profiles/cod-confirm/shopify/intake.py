"""From an order to a queued call."""

import logging
from contextlib import suppress

from haanji import CallRequest, HaanjiError, Host, Withdrawn

from ..orders import CANCELLED, NOT_COD, Order
from .shops import HOME, Shop

logger = logging.getLogger("shopify")


async def host_for(host: Host, key: str, shop: Shop, order: Order) -> Host:
    """The shop's profile. An order that has a call stays with that call's, so it is never rung by two."""
    return host.for_profile(await host.profile_calling(order.id, tenant=key) or shop.profile or HOME)


async def take(
    host: Host, key: str, shop: Shop, order: Order, *, redo_dry_run: bool = False
) -> dict[str, str]:
    """Says what became of the order. One that gets no call is no error: resending would not help."""
    host = await host_for(host, key, shop, order)
    if order.cancelled:  # One subscription may send every topic here.
        await host.withdraw(order.id, tenant=key, reason=CANCELLED)
    about = {"order_name": order.name[:60]}
    reason = order.reason_to_skip(shop.cod_gateways, without_gateway=shop.cod_without_gateway)
    if not reason and order.test and not _is_to_own_phone(host, order):
        reason = "it is a test order, and its phone is not one of dialer.test_numbers"
    if reason:
        if not order.settled():  # Money is due, so the owner should see that nobody is rung.
            if reason.startswith(NOT_COD):
                setting = "add that to cod_gateways" if order.gateways else "set cod_without_gateway"
                reason += f": to ring such orders, {setting} under [shops.{key}]"
            await host.skip(order.id, about, tenant=key, reason=reason)
        return _ignored(reason)
    try:
        order.check_currency()
        request = CallRequest(
            order.phone(host),
            {"customer_name": "customer", **order.payload(), "store_name": shop.name},
            shop.lang,
            key=f"{shop.domain}/{order.id}",
            tenant=key,
            reference=order.id,
        )
        call = await host.dispatch(request, redo_dry_run=redo_dry_run)
    except Withdrawn as error:
        return _ignored(str(error))
    except HaanjiError as error:
        logger.warning("Order %r of %s gets no call: %s", order.name, key, error)
        await host.give_up(order.id, about, tenant=key, reason=str(error))
        return _ignored(str(error))
    return {"status": call.status if call.new else "duplicate", "call_id": call.id}


def _is_to_own_phone(host: Host, order: Order) -> bool:
    with suppress(HaanjiError):
        return order.phone(host) in host.test_numbers
    return False


def _ignored(reason: str) -> dict[str, str]:
    return {"status": "ignored", "reason": reason}
