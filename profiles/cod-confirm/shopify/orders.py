"""Reads an order as Shopify's webhooks and its Admin API spell it."""

from decimal import Decimal
from typing import Any

from ..orders import Order

_ADDRESS = "{ firstName name address1 address2 city zip phone countryCodeV2 }"
FIELDS = f"""
    id name test cancelledAt closed tags phone paymentGatewayNames
    displayFinancialStatus displayFulfillmentStatus
    totalOutstandingSet {{ shopMoney {{ amount currencyCode }} }}
    shippingAddress {_ADDRESS} billingAddress {_ADDRESS}
    lineItems(first: 20) {{ nodes {{ title quantity currentQuantity }} }}"""

_Json = dict[str, Any]


def from_webhook(order: _Json) -> Order:
    shipping, billing, customer = (
        order.get(k) or {} for k in ("shipping_address", "billing_address", "customer")
    )
    home = customer.get("default_address") or {}
    place = next((each for each in (shipping, billing, home) if each.get("address1") or each.get("city")), {})
    amounts = (order.get(key) for key in ("total_outstanding", "current_total_price", "total_price"))
    due = next((amount for amount in amounts if amount is not None), None)
    names = (each.get("first_name") or each.get("name") for each in (shipping, customer, billing))
    return Order(
        id=f"gid://shopify/Order/{int(order['id'])}",
        name=str(order.get("name") or order.get("order_number") or order["id"]),
        test=bool(order.get("test")),
        cancelled=bool(order.get("cancelled_at")),
        shipped=order.get("fulfillment_status") == "fulfilled",
        financial_status=order.get("financial_status") or "",
        gateways=[str(name) for name in order.get("payment_gateway_names") or ()],
        tags=[tag.strip() for tag in (order.get("tags") or "").split(",")],
        due=None if due is None else max(Decimal(str(due)), Decimal(0)),
        currency=order.get("currency") or "INR",
        customer=str(next(filter(None, names), "") or shipping.get("last_name") or ""),
        address=_address(place),
        items=_items(order.get("line_items") or [], "current_quantity"),
        phones=[
            str(each["phone"]) for each in (shipping, order, billing, customer, home) if each.get("phone")
        ],
        country=place.get("country_code"),
    )


def from_admin(order: _Json) -> Order:
    shipping, billing = (order.get(key) or {} for key in ("shippingAddress", "billingAddress"))
    place = shipping or billing
    money = (order.get("totalOutstandingSet") or {}).get("shopMoney") or {}
    return Order(
        id=order.get("id", ""),
        name=order.get("name", ""),
        test=bool(order.get("test")),
        cancelled=bool(order.get("cancelledAt")),
        shipped=bool(order.get("closed")) or order.get("displayFulfillmentStatus") == "FULFILLED",
        financial_status=(order.get("displayFinancialStatus") or "").lower(),
        gateways=order.get("paymentGatewayNames") or [],
        tags=order.get("tags") or [],
        due=Decimal(money["amount"]) if money else None,
        currency=money.get("currencyCode") or "INR",
        customer=place.get("firstName") or place.get("name") or "",
        address=_address(place),
        items=_items((order.get("lineItems") or {}).get("nodes") or [], "currentQuantity"),
        phones=[each["phone"] for each in (shipping, order, billing) if each.get("phone")],
        country=place.get("countryCodeV2"),
    )


def _address(place: _Json) -> str:
    parts = (str(place.get(key) or "").strip(" ,") for key in ("address1", "address2", "city", "zip"))
    return ", ".join(dict.fromkeys(filter(None, parts)))


def _items(lines: list[_Json], current: str) -> list[str]:
    """Lines that an edit removed have a current quantity of zero."""
    titles = (line.get("title") or line.get("name") for line in lines if line.get(current, 1))
    return list(dict.fromkeys(map(str, filter(None, titles))))
