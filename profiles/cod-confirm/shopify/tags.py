"""Writes a call's result on its order: one tag, and one line in a metafield that nobody else writes."""

import logging
from decimal import Decimal

from haanji import Call, GiveUp

from .admin import Admin
from .corrections import described

logger = logging.getLogger("shopify")
CONFIRMED, CANCELLED = "cod-confirmed", "cod-cancelled"
AGENT_NEEDED, CALLBACK, UNREACHABLE = "cod-agent-needed", "cod-callback-requested", "cod-unreachable"
NAMESPACE, LINE_KEY, TEXT = "haanji", "cod_call", "single_line_text_field"
_RECEIPT_KEY = "tagged_by"
_DECISIONS = {CONFIRMED: "confirm_order", CANCELLED: "cancel_order"}
_OURS = {*_DECISIONS, AGENT_NEEDED, CALLBACK, UNREACHABLE}

_ERRORS = "{ userErrors { field message } }"
_READ = f"""query($id: ID!) {{ order(id: $id) {{
    tags cancelledAt totalOutstandingSet {{ shopMoney {{ amount }} }}
    metafield(namespace: "{NAMESPACE}", key: "{_RECEIPT_KEY}") {{ value }} }} }}"""
_SET = f"mutation($metafields: [MetafieldsSetInput!]!) {{ metafieldsSet(metafields: $metafields) {_ERRORS} }}"
_REMOVE = f"mutation($id: ID!, $tags: [String!]!) {{ tagsRemove(id: $id, tags: $tags) {_ERRORS} }}"
_ADD = f"""mutation($id: ID!, $tags: [String!]!, $metafields: [MetafieldsSetInput!]!) {{
    tagsAdd(id: $id, tags: $tags) {_ERRORS}
    metafieldsSet(metafields: $metafields) {_ERRORS} }}"""


def result_of(call: Call) -> tuple[str, str]:
    """The tag, and the line for staff."""

    def because(lead: str, tool: str) -> str:
        reason = str(call.tools.get(tool, {}).get("reason") or "")[:300]
        return "; ".join([f"{lead}: {reason}" if reason else lead, *described(call)])

    match call.outcome:
        case "confirmed":
            return CONFIRMED, because("the customer confirmed", "confirm_order")
        case "cancelled":
            return CANCELLED, because("the customer cancelled", "cancel_order")
        case "callback":
            when = f" at {call.callback_at:%H:%M on %d %b %Y (%Z)}" if call.callback_at else ""
            return CALLBACK, because(f"the customer asked to be called back{when}", "request_callback")
        case "human":
            return AGENT_NEEDED, because("the customer needs a person", "request_human_agent")
    return AGENT_NEEDED, because("the call ended without a decision", "")


async def write(shop: Admin, call: Call, order_id: str, tag: str, line: str) -> None:
    """Safe to repeat, from any worker. An order keeps one of our tags.

    A decision outranks the others, unless it was made in this call, which has since withdrawn it.
    """
    order = (await shop.query(_READ, id=order_id))["order"] or {"tags": []}
    receipt = f"{call.id} {tag}"
    if (order.get("metafield") or {}).get("value") == receipt:
        return  # Staff may have acted on the tag and removed it since, so it is not put back.
    if order.get("cancelledAt"):
        await _write_line(shop, order_id, f"not tagged, as the order was cancelled meanwhile; {line}")
        return
    due = ((order.get("totalOutstandingSet") or {}).get("shopMoney") or {}).get("amount")
    if tag == CONFIRMED and due and Decimal(due) > Decimal(str(agreed := call.payload["amount"])):
        tag, line = AGENT_NEEDED, f"the customer agreed to pay {agreed}, but {due} is now due"
    others = _OURS.intersection(order["tags"]) - {tag}
    outranking = {decision for decision, tool in _DECISIONS.items() if tool not in call.tools}
    if tag not in _DECISIONS and others & outranking:
        return
    await _write_line(shop, order_id, line)
    if others:
        await shop.mutate(_REMOVE, id=order_id, tags=sorted(others))
    # The tag goes last, since staff and Shopify Flow act on it, and in one request with its receipt.
    await shop.mutate(_ADD, id=order_id, tags=[tag], metafields=_metafield(order_id, _RECEIPT_KEY, receipt))


async def _write_line(shop: Admin, order_id: str, line: str) -> None:
    text = " ".join(line.split())[:2000]
    try:
        await shop.mutate(_SET, metafields=_metafield(order_id, LINE_KEY, text[0].upper() + text[1:]))
    except GiveUp as error:  # A line that Shopify will never take must not keep the tag off.
        logger.warning("The order gets no line: %s", error)


def _metafield(order_id: str, key: str, value: str) -> list[dict[str, str]]:
    return [{"ownerId": order_id, "namespace": NAMESPACE, "key": key, "type": TEXT, "value": value}]
