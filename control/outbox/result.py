"""The signed webhook that tells the user's own systems how a call ended."""

import hmac
import time
from collections.abc import Mapping

import aiohttp

from haanji.control.calls.records import get_call
from haanji.control.db.pool import to_json
from haanji.control.outbox.worker import Delivery
from haanji.control.settings import ResultWebhookSettings, TenantSettings
from haanji.control.store import Store
from haanji.pipeline.errors import HaanjiError


async def send_result(
    store: Store,
    http: aiohttp.ClientSession,
    settings: ResultWebhookSettings,
    delivery: Delivery,
    tenants: Mapping[str, TenantSettings],
) -> bool:
    """A tenant's own webhook takes the place of the server's."""
    if tenants:
        name = await store.pool.fetchval("select tenant from calls where id = $1", delivery.call_id)
        if name in tenants and tenants[name].result_webhook.url:
            settings = tenants[name].result_webhook
    if not (settings.url and settings.secret and delivery.call_id):
        return False
    call = await get_call(store, delivery.call_id, full=False)
    body = to_json({"id": delivery.id, "event": "call.finished", "call": call, **delivery.data}).encode()
    now = int(time.time())
    digest = hmac.new(settings.secret.get_secret_value().encode(), b"%d.%b" % (now, body), "sha256")
    headers = {"Content-Type": "application/json", "Haanji-Signature": f"t={now},v1={digest.hexdigest()}"}
    try:
        async with http.post(
            str(settings.url), data=body, headers=headers, allow_redirects=False
        ) as response:
            status = response.status
    except (aiohttp.ClientError, TimeoutError) as error:  # Its own text may quote a secret in the URL.
        raise HaanjiError(f"cannot reach {settings.url.host}: {type(error).__name__}") from error
    if not 200 <= status < 300:
        raise HaanjiError(f"{settings.url.host} answered {status}")
    return True
