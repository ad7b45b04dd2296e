"""Reads the order lists that shops export, whatever made them: Shopify, WooCommerce or a shipping service.

A column is known by its heading. Whether an order gets a call is decided as it is for a webhook.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from haanji import HaanjiError, Host, Layout, Withdrawn, parse_amount, spreadsheet

from .orders import Order, name_items, phone_candidates

Row = list[str]
_WHO = "(customer|buyer|consignee|recipient|receiver)s?"

# For each role, patterns for a heading's letters and digits, the best first.
_ORDER_HEADINGS = {
    "order": (
        "ordername",
        "order(number|num|no)(no)?",
        "(channel|client)?orderid",
        "order|reference(no|number)",
    ),
    "product": ("products?(name|title)?", "(line)?items?(name|title)?", "(product|item)(desc.*|tobeshipped)"),
    "due": (
        "outstandingbalance|(total|amount|balance)(outstanding|due)|dueamount",
        "cod(amount|amt|value|pay?a?bleamount)|collect[ai]ble(amount|value)?|amountto(be)?collect(ed)?",
    ),
    "total": ("(order|grand|invoice)(total|amount|value)(amount)?|totalorder(value|amount)",),
    "amount": ("amount(inr|rs|inrupees|rupees)?", "total(amount|price|value)?"),
    "line_total": ("(line|item|product)(total|amount)",),
    "unit_price": ("sellingprice(perunit.*)?",),
    "quantity": ("(product|item)?(quantity|qty)",),
    "unit_discount": ("discountperunit.*",),
    "discount": ("(total|order)?discount(amount|perorder)?",),
    "paid": ("(paid|prepaid|advance)amount.*|amountpaid|advance(paid)?",),
    "partial": ("partialcod.*",),
    "payment": (
        "payment(method|mode|type|gateway)(title|name)",
        "pay(ment)?(method|mode|type|gateway)?",
        ".*(pay(ment)?(method|mode|type|gateway)|modeofpay).*|paid(via|by)|codprepaid|prepaidcod",
    ),
    "is_cod": ("(is)?cod|cashondelivery",),
    "financial": ("(financial|payment)status", "(is)?(pre)?paid"),
    "status": ("(order)?status", "(current|shipment|shipping|delivery)status"),
    "fulfilment": ("fulfill?mentstatus",),
    "cancelled": ("(is)?cancell?ed(at|on|date)?|cancell?ation(date|time)",),
    "currency": ("(order)?currency(code)?",),
    "tags": ("(order)?tags",),
}
_STATUS_ROLES = ("payment", "is_cod", "financial", "status", "fulfilment", "cancelled", "currency", "tags")
_MOST_DIGITS = 12
_MOST_REMEMBERED = 1000
_CHARGES = re.compile("(shipping|delivery|cod|giftwrap)(charges?|fees?|cost)(perorder)?|shipping|tax(es)?")
# Some exports give each item a column, and may pack its details into the cell as `name:Mat|sku:M1`.
_ITEM_COLUMN = re.compile(r"(line|product)?(item|product)\d+(name)?")
_PACKED_ITEM = re.compile(r"name:([^|]+)")
_PLACE_HEADINGS = {
    "name": (f"{_WHO}(full)?(name)?|fullname", f"({_WHO})?firstname"),
    "street": (f"({_WHO})?(full|complete)?address", f"({_WHO})?(address|street)(line)?(1|12)", "street"),
    "street2": (f"({_WHO})?(address|street)(line)?2",),
    "landmark": ("(address)?landmark",),
    "city": (f"({_WHO})?(address)?(city|town)",),
    "zip": (f"({_WHO})?(address)?(zip|pin|post|postal)(code)?",),
}
_ADDRESS = ("street", "street2", "landmark", "city", "zip")
_SIDE = re.compile("shipping|delivery|shipto|billing")
_CANCELLED = re.compile(r"(wc-)?(cancel|refund|fail|trash|void|reject|(checkout-)?draft)")
_SHIPPED = re.compile(
    r"(wc-)?(completed?|fulfilled|shipped|dispatched|(un)?delivered|in.transit|out for delivery|picked up"
    r"|rto\b|return|lost|closed)"
)
_PAID = re.compile(
    r"(fully )?(pre.?)?paid|online|captured|success(ful)?|completed?|authori[sz]ed|.*refunded|voided|expired"
)
_UNPAID = re.compile(r"(payment )?(pending|due).*|(un|not |partially.|partly )paid|partial.*|cod|awaiting.*")
_YES = ("yes", "y", "true", "1")
_NO = ("", "no", "n", "false", "0", "-", "na", "n/a", "null", "none")


def _plain(text: str) -> str:
    """One cell of an order may have odd spaces or digits that its other rows lack."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def _whole(text: str) -> str:
    """Some programs save an order's number or a PIN code as 1042.0."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def _squeezed(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold().replace("#", "no"))


def _find(headings: Sequence[set[str]], patterns: Sequence[str]) -> int | None:
    for pattern in patterns:
        for at, forms in enumerate(headings):
            if any(re.fullmatch(pattern, form) for form in forms):
                return at
    return None


def _roles(headings: Sequence[set[str]], table: Mapping[str, Sequence[str]]) -> dict[str, int]:
    return {role: at for role, patterns in table.items() if (at := _find(headings, patterns)) is not None}


def _forms(heading: str) -> set[str]:
    """`Amount (₹)` is an amount, but `Discount (per unit)` is known only with its brackets."""
    heading = _plain(heading[:200])
    bare = heading if re.search("per unit", heading) else re.sub(r"\(.*?\)|\[.*?\]", "", heading)
    return {_squeezed(heading), _squeezed(bare)}


def _places(header: Sequence[str], taken: set[int]) -> list[dict[str, int]]:
    """The columns of the shipping address, of one that is not labelled, and of the billing address."""
    sides: list[list[set[str]]] = [[set() for _ in header] for _ in range(3)]
    for at, heading in enumerate(header):
        if at not in taken:
            side = _SIDE.search(_squeezed(heading))
            forms = {_SIDE.sub("", form, 1) for form in _forms(heading)}
            named = {"fullname"} if side and "name" in forms else set()
            sides[1 if not side else 2 if side[0] == "billing" else 0][at] = forms | named
    shipping, plain, billing = (_roles(side, _PLACE_HEADINGS) for side in sides)
    return [plain | shipping, plain, billing]


class OrderList:
    def __init__(self, header: list[str], known: Mapping[str, Sequence[int]], gateways: list[str]) -> None:
        self._header, self._gateways, self._phones = header, gateways, known["phone"]
        taken = {at for columns in known.values() for at in columns}
        headings = [set() if at in taken else _forms(heading) for at, heading in enumerate(header)]
        self._at = at = _roles(headings, _ORDER_HEADINGS)
        self._places = _places(header, taken)
        self._charges = [n for n, forms in enumerate(headings) if any(map(_CHARGES.fullmatch, forms))]
        self._items = [n for n, forms in enumerate(headings) if any(map(_ITEM_COLUMN.fullmatch, forms))]
        if "is_cod" in at:
            at.setdefault("payment", at["is_cod"])
        if (name := _find(headings, ("name",))) is not None:
            if _find(headings, ("lineitemname",)) is not None:  # Shopify calls an order's number its name.
                at["order"] = name
            elif "payment" in at and "product" in at:
                self._places.append({"name": name})
        for field, role in (("order_name", "order"), ("product", "product"), ("amount", "amount")):
            if len(known.get(field, ())) == 1:
                at[role] = known[field][0]
        if "amount" in known:
            for role in ("due", "total", "paid", "line_total", "unit_price"):
                at.pop(role, None)
        self._money = [role for role in ("due", "total", "amount", "line_total", "unit_price") if role in at]
        self._addresses = [[p[part] for part in _ADDRESS if part in p] for p in self._places if "street" in p]
        found = {
            "customer_name": [place["name"] for place in self._places if "name" in place],
            "order_name": [at["order"]] if "order" in at else [],
            "product": [at["product"]] if "product" in at else self._items,
            "amount": [at[role] for role in self._money],
            "address": [column for columns in self._addresses for column in columns],
        }
        self.columns = {
            field: list(dict.fromkeys(columns))
            for field, columns in found.items()
            if columns and (field not in known or list(known[field]) == columns)
        }
        self._details = [n for f in ("customer_name", "address") for n in known.get(f) or found[f]]
        self._status_columns = [at[role] for role in _STATUS_ROLES if role in at]
        self._to_ring: set[tuple[str, ...]] = set()
        self._last_order = ""

    def group(self, row: Row) -> tuple[str, str]:
        """A further item's row may leave out the customer, or under merged cells the order's number too."""
        order = _plain(self._cell(row, "order")).lstrip("#")
        details = next(filter(None, map(row.__getitem__, self._details)), "")
        if not (order or details) and (item := self._cell(row, "product")) and "total" not in item.casefold():
            return self._last_order, ""
        self._last_order = order = _whole(order.lstrip("0") or order)
        phone = next(filter(None, map(row.__getitem__, self._phones)), "")
        digits = phone if phone.isascii() and phone.isdigit() else re.sub(r"\D", "", _whole(_plain(phone)))
        return order, details and (digits[-10:] or details)

    def read(self, rows: list[Row], values: dict[str, Any]) -> dict[str, Any]:
        # A long list has few combinations of these cells, so each is judged once.
        facts = tuple([row[at] for row in rows for at in self._status_columns])
        if facts not in self._to_ring:
            self._check_wanted(rows, has_phone=bool(values["phone"]))
            if len(self._to_ring) < _MOST_REMEMBERED:
                self._to_ring.add(facts)
        due = self._due(rows)
        if due is not None and due <= 0:
            raise Withdrawn("nothing is due on the order")
        items = self._distinct(rows, "product") or [
            packed[1] if (packed := _PACKED_ITEM.match(row[at])) else row[at]
            for row in rows
            for at in self._items
            if row[at]
        ]
        names = (row[place["name"]] for place in self._places if "name" in place for row in rows)
        found = {
            "customer_name": next(filter(None, names), "").removesuffix(" ."),  # A dot stands for no surname.
            "order_name": _whole(self._first(rows, "order")),
            "product": items[0] if len(items) == 1 else name_items(items),
            "amount": "" if due is None else str(due),
            "address": self._address(rows),
        }
        if "payment" in self._at:
            values["phone"] = phone_candidates(values["phone"])
        return values | {field: found[field] for field in self.columns if found[field]}

    def _check_wanted(self, rows: list[Row], *, has_phone: bool) -> None:
        order = self._order(rows)
        if not (order.gateways or order.financial_status or order.settled()):
            blank = f"{self._header[self._at['payment']]!r} is blank, so it may be prepaid"
            raise HaanjiError(blank if has_phone else "the phone number is missing")
        if reason := order.reason_to_skip(self._gateways):
            raise Withdrawn(reason)
        order.check_currency()

    def _order(self, rows: list[Row]) -> Order:
        """What the list says about whether a call is needed."""
        statuses = list(map(_plain, self._distinct(rows, "status")))
        financial, method = self._first(rows, "financial").casefold(), self._first(rows, "payment")
        if method.casefold() in (*_YES, "cash", "postpaid") or self._cod_amount(rows):
            method = "COD"
        elif not method and ("payment" not in self._at or financial == "cod"):
            method = "COD"  # A list that does not say is a list of such orders.
        paid = financial in _YES or _PAID.fullmatch(financial) or re.match("(?i)pre.?paid", method)
        if not (paid or financial in _NO or _UNPAID.fullmatch(financial)):
            heading = self._header[self._at["financial"]]
            raise HaanjiError(f"{heading!r} is {financial[:40]!r}, so it may be paid: write Paid or Pending")
        cancelled = list(map(bool, map(_CANCELLED.match, statuses)))
        if any(cancelled) and not all(cancelled):
            raise HaanjiError("only some of the order's rows are cancelled, so its total is in doubt")
        return Order(
            cancelled=any(cancelled) or self._first(rows, "cancelled").casefold() not in _NO,
            shipped=any(map(_SHIPPED.match, (*statuses, self._first(rows, "fulfilment").casefold()))),
            financial_status="paid" if paid else "pending" if financial else "",
            gateways=[method] if method else [],
            tags=[tag.strip() for tag in self._first(rows, "tags").split(",")],
            currency=self._first(rows, "currency").upper().replace("₹", "INR") or "INR",
        )

    def _cod_amount(self, rows: list[Row]) -> Decimal | None:
        """A column headed COD holds either yes and no, or what to collect."""
        text = self._first(rows, "is_cod")
        return self._once(rows, self._at["is_cod"]) if text != "1" and re.search(r"[1-9]", text) else None

    def _due(self, rows: list[Row]) -> Decimal | None:
        if "is_cod" in self._at and (amount := self._cod_amount(rows)):
            return amount
        for role in self._money:
            if self._first(rows, role):
                break
        else:
            return None
        if role in ("line_total", "unit_price"):
            charges = sum(self._once(rows, at) for at in self._charges)
            lines = sum(self._line(row, role) for row in rows)
            due = lines + charges - self._once(rows, self._at.get("discount"))
        else:
            due = self._once(rows, self._at[role])
        if role == "amount" and rows[1:]:
            priced = {self._cell(row, "product") for row in rows if self._cell(row, role)}
            if len(priced) > 1:
                raise self._unclear(self._at[role])
        if role == "due" or self._at.keys().isdisjoint(("paid", "partial", "payment", "financial")):
            return due
        paid = self._once(rows, self._at.get("paid"))
        said = f"{self._first(rows, 'payment')} {self._first(rows, 'financial')}".casefold()
        partly = self._first(rows, "partial").casefold() in _YES or "partial" in said or "ppcod" in said
        if partly and not paid and (role != "amount" or "total" in self._header[self._at[role]].casefold()):
            raise HaanjiError("it is partly paid, and no column says how much is still due")
        return due - paid

    def _line(self, row: Row, role: str) -> Decimal:
        if not self._cell(row, role) or (role == "unit_price" and not self._cell(row, "quantity")):
            raise HaanjiError("an item has no price or quantity, so the order's total is not known")
        price = self._once([row], self._at[role])
        if role == "line_total":
            return price
        each = price - self._once([row], self._at.get("unit_discount"))
        return each * self._once([row], self._at["quantity"])

    def _once(self, rows: list[Row], at: int | None) -> Decimal:
        """A figure for the whole order, which its rows may repeat or leave blank."""
        if at is None:
            return Decimal(0)
        try:
            figures = {parse_amount(row[at]) for row in rows if row[at]}
        except ValueError as error:
            raise HaanjiError(f"{self._header[at]!r} {error}") from None
        if len(figures) > 1:
            raise self._unclear(at)
        figure = figures.pop() if figures else Decimal(0)
        if figure.adjusted() > _MOST_DIGITS:
            raise HaanjiError(f"{self._header[at]!r} is too large")
        return figure

    def _unclear(self, at: int) -> HaanjiError:
        return HaanjiError(
            f"the order has several rows, and {self._header[at]!r} may be for each item or for all of it: "
            "head that column Line total, or give one Order total"
        )

    def _address(self, rows: list[Row]) -> str:
        for columns in self._addresses:
            whole = [_joined([_whole(row[at]) for at in columns]) for row in rows if row[columns[0]]]
            if len(whole) > 1 and len(set(map(_plain, whole))) > 1:
                raise HaanjiError("the order's rows have different addresses")
            if whole:
                return whole[0]
        return ""

    def _cell(self, row: Row, role: str) -> str:
        return row[self._at[role]] if role in self._at else ""

    def _first(self, rows: list[Row], role: str) -> str:
        if (at := self._at.get(role)) is not None:
            for row in rows:
                if row[at]:
                    return row[at]
        return ""

    def _distinct(self, rows: list[Row], role: str) -> list[str]:
        at = self._at.get(role)
        return [] if at is None else list(dict.fromkeys(row[at] for row in rows if row[at]))


def _joined(parts: list[str]) -> str:
    """An address, without a city or PIN code that its first line has already."""
    address = parts[0]
    for part in parts[1:]:
        part, so_far = part.strip(" ,"), address.casefold()
        if (
            part
            and f", {part.casefold()}," not in f", {so_far},"
            and not so_far.endswith(f" {part.casefold()}")
        ):
            address = f"{address.rstrip(' ,')}, {part}"
    return address


@spreadsheet
def order_list(host: Host, header: list[str], known: Mapping[str, Sequence[int]]) -> Layout:
    shops = host.settings.get("shops", {}).values()
    orders = OrderList(header, known, [name for shop in shops for name in shop.cod_gateways])
    return Layout(orders.columns, orders.group, orders.read)
