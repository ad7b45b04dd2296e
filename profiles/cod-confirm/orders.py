"""An order from any shop: whether it gets a call, and what the call says about it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from haanji import HaanjiError, Host

CANCELLED = "the order was cancelled"
NOT_COD = "it is not cash on delivery"
_COD = re.compile(r"(?<!non )(?<!no )\b(p?p?cod|c\.o\.d)\b|(cash|pay) ?on ?delivery|कैश ऑन डिलीवरी")
_UNPAID = ("", "pending", "partially_paid")
_NAMED_ITEMS = 10


@dataclass(frozen=True, slots=True)
class Order:
    id: str = ""
    name: str = ""
    test: bool = False
    cancelled: bool = False
    shipped: bool = False
    financial_status: str = ""
    gateways: Sequence[str] = ()
    tags: Sequence[str] = ()
    due: Decimal | None = None
    currency: str = "INR"
    customer: str = ""
    address: str = ""
    items: Sequence[str] = ()
    phones: Sequence[str] = ()
    """As they were typed, likeliest first."""
    country: str | None = None

    def reason_to_skip(self, own_gateways: Iterable[str], *, without_gateway: bool = True) -> str | None:
        """Why the order gets no call. Checkout apps leave a cash-on-delivery order's gateways empty."""
        if self.cancelled:
            return CANCELLED
        if self.gateways:
            own = set(map(_plain, own_gateways))
            is_cod = any(name in own or _COD.search(name) for name in map(_plain, self.gateways))
        else:
            is_cod = without_gateway and self.financial_status in ("pending", "partially_paid")
        if is_cod:
            return self.settled()
        named = ", ".join(self.gateways)[:200] or "none is named"
        return NOT_COD if self.settled() else f"{NOT_COD} (payment method: {named})"

    def check_currency(self) -> None:
        if self.currency != "INR":
            raise HaanjiError(f"the amount is in {self.currency[:20]}, not rupees")

    def settled(self) -> str | None:
        """Why there is nothing left to ask the customer, if that is so."""
        if self.cancelled:
            return CANCELLED
        if self.financial_status not in _UNPAID or (self.due is not None and self.due <= 0):
            return "nothing is due on the order"
        if self.shipped:
            return "the order was already shipped or closed"
        if {"cod-confirmed", "cod-cancelled"} & {tag.lower() for tag in self.tags}:
            return "the order is already tagged"
        return None

    def phone(self, host: Host) -> str:
        """The first number that may be dialled."""
        problem = HaanjiError("the order has no phone number")
        for candidate in phone_candidates(self.phones):
            try:
                return host.phone(candidate, self.country)
            except HaanjiError as error:
                if candidate in self.phones:
                    problem = error
        raise problem

    def payload(self) -> dict[str, Any]:
        """Without what the order does not say."""
        payload = {
            "customer_name": self.customer.strip()[:120],
            "order_name": self.name[:60],
            "product": name_items(self.items),
            "amount": self.due and str(self.due),
            "address": self.address[:500],
        }
        return {name: value for name, value in payload.items() if value}


def phone_candidates(phones: Iterable[str]) -> list[str]:
    """People also type two numbers in one box, or add a word."""
    found = []
    for typed in phones:
        found.append(typed)
        if not typed[1:].isdigit():
            found += [*re.findall(r"\+?\d[\d\s().-]{6,}\d", typed), *typed.split()]
    return found


def name_items(items: Sequence[str]) -> str:
    named = [title[:120].replace(";", ",") for title in items[:_NAMED_ITEMS]]
    while len("; ".join(named)) > 480:
        named.pop()
    if more := len(items) - len(named):
        named.append(f"{more} more")
    return "; ".join(named)


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").split())
