"""Repairs: a shop's webhook subscriptions, and the orders that were missed without them."""

from collections import Counter
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from haanji import GiveUp, Host

from .admin import admin
from .intake import take
from .orders import FIELDS, from_admin
from .shops import Shop, shops
from .tags import LINE_KEY, NAMESPACE, TEXT

TOPICS = {"ORDERS_CREATE": "shopify/orders-create", "ORDERS_CANCELLED": "shopify/orders-cancelled"}
_UNTRIED = "; place an order and run this again, to check that phone numbers can be read"

_LIST = "query { webhookSubscriptions(first: 100) { nodes { id topic uri } } }"
_CREATE = """mutation($topic: WebhookSubscriptionTopic!, $hook: WebhookSubscriptionInput!) {
    webhookSubscriptionCreate(topic: $topic, webhookSubscription: $hook) { userErrors { field message } } }"""
_DELETE = "mutation($id: ID!) { webhookSubscriptionDelete(id: $id) { userErrors { field message } } }"
_DEFINE = """mutation($definition: MetafieldDefinitionInput!) {
    metafieldDefinitionCreate(definition: $definition) { userErrors { field message code } } }"""
_LATEST = f"query {{ orders(first: 5, reverse: true, sortKey: CREATED_AT) {{ nodes {{ {FIELDS} }} }} }}"
_ZONE = "query { shop { ianaTimezone } }"
_ORDERS = f"""query($search: String!, $after: String) {{
    orders(first: 20, after: $after, query: $search, sortKey: CREATED_AT) {{
        nodes {{ {FIELDS} }} pageInfo {{ hasNextPage endCursor }} }} }}"""


async def subscribe(host: Host, key: str) -> list[str]:
    """Leave one subscription a topic pointing here. Those that do not end in our paths are someone else's."""
    api = admin(host, key)
    existing = (await api.query(_LIST))["webhookSubscriptions"]["nodes"]
    report = []
    for topic, path in TOPICS.items():
        uri = f"{host.public_url}/webhook/{path}"
        ours = [
            each for each in existing if each["topic"] == topic and each["uri"].endswith(f"/webhook/{path}")
        ]
        keep = next((each for each in ours if each["uri"] == uri), None)
        if keep is None:
            await api.mutate(_CREATE, topic=topic, hook={"uri": uri, "format": "JSON"})
        report.append(f"{key}: {topic} {'already goes' if keep else 'now goes'} to {uri}")
        for stale in (each for each in ours if each is not keep):
            await api.mutate(_DELETE, id=stale["id"])
            report.append(f"{key}: {topic} no longer goes to {stale['uri']}")
    return report


async def pin_line(host: Host, key: str) -> str:
    """Have Shopify show our metafield on each order's page."""
    definition = {"name": "COD call", "namespace": NAMESPACE, "key": LINE_KEY, "type": TEXT}
    try:
        await admin(host, key).mutate(
            _DEFINE, harmless="TAKEN", definition=definition | {"ownerType": "ORDER", "pin": True}
        )
    except GiveUp as error:
        return f"{key}: orders show each call's line only under Metafields > View all ({error})"
    return f'{key}: orders show each call\'s line as the metafield "COD call"'


async def examine(host: Host, key: str) -> tuple[bool, str]:
    """Whether the shop takes our token, lets us read its customers, and sends its orders here."""
    shop, api = shops(host)[key], admin(host, key)
    if shop.profile:
        host.for_profile(shop.profile)  # It raises if there is none of that name, or it is broken.
    existing = (await api.query(_LIST)).get("webhookSubscriptions") or {}
    # Shopify checks each protected field as it reads it, so only a real order can show what is withheld.
    untried = "" if (await api.query(_LATEST))["orders"]["nodes"] else _UNTRIED
    uris = {each["uri"] for each in existing.get("nodes", ())}
    if all(f"{host.public_url}/webhook/{path}" in uris for path in TOPICS.values()):
        return True, f"its token works, and its orders come here{untried}"
    if shop.webhook_secret:  # The API does not list webhooks made in the shop's own settings.
        advice = "unless you made its webhooks by hand, run `haanji shopify register`"
        return True, f"its token works; {advice}{untried}"
    return False, "its orders do not come here: run `haanji shopify register`"


async def take_day(host: Host, key: str, shop: Shop, day: date | None) -> Counter[str]:
    """Treat each order of a day, on the shop's own clock, as if its webhook had just come."""
    api = admin(host, key)
    zone = ZoneInfo((await api.query(_ZONE))["shop"]["ianaTimezone"])
    start = datetime.combine(day or datetime.now(zone).date(), time(), zone)
    search = f"created_at:>='{start.isoformat()}' created_at:<'{(start + timedelta(days=1)).isoformat()}'"
    tally: Counter[str] = Counter()
    after = None
    while True:
        page = (await api.query(_ORDERS, search=search, after=after))["orders"]
        for node in page["nodes"]:
            result = await take(host, key, shop, from_admin(node), redo_dry_run=True)
            tally[": ".join(filter(None, (result["status"], result.get("reason"))))] += 1
        if not page["pageInfo"]["hasNextPage"]:
            return tally
        after = page["pageInfo"]["endCursor"]
