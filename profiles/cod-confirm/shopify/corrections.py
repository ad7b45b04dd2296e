"""What a customer corrected on a call, and writing it to the order once a person has checked it."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from haanji import Call, HaanjiError, Host

from ..orders import CANCELLED
from .admin import Admin

_LABELS = {
    "new_address": "new address",
    "landmark": "landmark",
    "pin_code": "PIN code",
    "other_phone": "other phone",
    "delivery_day": "delivery day",
    "item_change": "change of item",
    "duplicate": "duplicate order",
    "other_change": "also asked",
}
OF_THE_ADDRESS = ("new_address", "landmark", "pin_code", "other_phone")
_PIN = re.compile(r"(?<!\d)[1-9]\d{5}(?!\d)")
_LONGEST_LINE = 255

_READ = """query($id: ID!) { order(id: $id) { cancelledAt closed displayFulfillmentStatus shippingAddress {
    firstName lastName company address1 address2 city provinceCode zip countryCodeV2 phone } } }"""
_UPDATE = "mutation($input: OrderInput!) { orderUpdate(input: $input) { userErrors { field message } } }"


def described(call: Call, without: Collection[str] = ()) -> list[str]:
    named = (name for name in _LABELS if call.fields.get(name) and name not in without)
    return [f"{_LABELS[name]}: {call.fields[name]}" for name in named]


async def shipping_address(shop: Admin, order_id: str) -> dict[str, Any]:
    """Raises `HaanjiError` if it is too late to change it."""
    order = (await shop.query(_READ, id=order_id))["order"]
    if order is None or order["cancelledAt"]:
        raise HaanjiError(CANCELLED if order else "the order was deleted")
    if order.get("closed") or order.get("displayFulfillmentStatus") == "FULFILLED":
        raise HaanjiError("the order was already shipped or closed")
    return dict(order["shippingAddress"] or {})


def corrected(old: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, str]:
    """The address as it would be written. A city or state that a new PIN code puts in doubt is blank."""
    names = {"address1": "address1", "address2": "address2", "city": "city", "state": "provinceCode"}
    new = {name: old.get(key) or "" for name, key in (names | {"pin_code": "zip", "phone": "phone"}).items()}
    old_pin, city_named = new["pin_code"], False
    if street := str(fields.get("new_address") or ""):
        if pins := _PIN.findall(street):
            new["pin_code"], street = pins[-1], street.replace(pins[-1], "").rstrip(" ,-")
        street, city_named = _without_ending(street, new["city"])
        new["address1"], kept = _without_ending(street, new["address2"])
        new["address2"] = new["address2"] if kept else ""
    if landmark := fields.get("landmark"):
        new["address2"] = ", ".join(dict.fromkeys(filter(None, (new["address2"], str(landmark)))))
    new["pin_code"] = str(fields.get("pin_code") or new["pin_code"])
    new["phone"] = str(fields.get("other_phone") or new["phone"])
    # A PIN code's first three digits are its sorting district.
    if old_pin and new["pin_code"][:3] != old_pin[:3] and not city_named:
        new["city"] = new["state"] = ""
    return new


def _without_ending(text: str, ending: str) -> tuple[str, bool]:
    found = ending and re.search(rf"[ ,]+{re.escape(ending)}[ ,.]*$", text, re.IGNORECASE)
    return (text[: found.start()], True) if found else (text, False)


async def write_address(host: Host, shop: Admin, order_id: str, values: Mapping[str, str]) -> None:
    """Shopify replaces the whole address, so the parts that stay are sent with it."""
    old = await shipping_address(shop, order_id)
    needed = {"address1": True, "city": True, "state": old.get("provinceCode"), "pin_code": old.get("zip")}
    if blank := [name for name, wanted in needed.items() if wanted and not values[name]]:
        raise HaanjiError(f"the call does not tell the new {' and '.join(blank)}: fill that in")
    country = old.get("countryCodeV2") or "IN"
    if country == "IN" and values["pin_code"] and not _PIN.fullmatch(values["pin_code"]):
        raise HaanjiError("pin_code must be six digits")
    if max(map(len, values.values())) > _LONGEST_LINE:
        raise HaanjiError(f"a line of an address takes at most {_LONGEST_LINE} characters")
    changed_phone = values["phone"] and values["phone"] != old.get("phone")
    address = {name: old.get(name) for name in ("firstName", "lastName", "company")} | {
        **{name: values[name] for name in ("address1", "address2", "city")},
        "provinceCode": values["state"].upper() or None,
        "zip": values["pin_code"] or None,
        "countryCode": country,
        "phone": host.phone(values["phone"], country) if changed_phone else values["phone"] or None,
    }
    await shop.mutate(_UPDATE, input={"id": order_id, "shippingAddress": address})
