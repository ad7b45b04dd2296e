"""One shop's Admin GraphQL API. Shopify answers 200 to most failures, so every reply is read to the end."""

import asyncio
from typing import Any

from haanji import GiveUp, HaanjiError, Host, RetryLater

from .shops import HOME, Shop, shops
from .tokens import Tokens

VERSION = "2026-10"
_TRIES = 4
_LONGEST_PAUSE_S = 5
_HINTS = {
    401: ": check access_token and the app's scopes",
    403: ": add this server's address to the app's IP allowlist in the Dev Dashboard, or check its scopes",
}


class Withheld(HaanjiError):
    """The app may not read some of a customer's details. `data` has the rest, with null for those."""

    def __init__(self, domain: str, said: str, data: dict[str, Any]) -> None:
        super().__init__(
            f"{domain} withholds customers' details from the app: in the Dev Dashboard, under Settings > "
            f"Access requests, enable protected customer data with name, phone and address ({said[:200]})"
        )
        self.data = data


class Admin:
    def __init__(self, host: Host, shop: Shop) -> None:
        self._host = host
        self._shop = shop
        self.tokens = Tokens(host, shop, self._post)

    async def query(self, query: str, **variables: Any) -> dict[str, Any]:
        """Short throttles are waited out here, and long ones are left to the outbox."""
        for _ in range(_TRIES - 1):
            try:
                return await self._ask(query, variables)
            except RetryLater as later:
                if later.seconds > _LONGEST_PAUSE_S:
                    raise
                await asyncio.sleep(later.seconds)
        return await self._ask(query, variables)

    async def mutate(self, query: str, *, harmless: str = "", **variables: Any) -> None:
        """`harmless` is the code of an error that means that the work is done already."""
        for name, result in (await self.query(query, **variables)).items():
            problems = (result or {}).get("userErrors") or ()
            if problems := [each for each in problems if each.get("code") != harmless]:
                raise GiveUp(f"Shopify refused {name}: {'; '.join(each['message'] for each in problems)}")

    async def _ask(self, query: str, variables: dict[str, Any]) -> dict[str, Any]:
        token = await self.tokens.current()
        status, reply = await self._post(
            f"/admin/api/{VERSION}/graphql.json",
            json={"query": query, "variables": variables},
            headers={"X-Shopify-Access-Token": token},
        )
        if status == 401 and self._shop.client_id:
            self.tokens.refused(token)
            raise RetryLater(f"{self._shop.domain} refused its token", 0)
        if status != 200:
            raise HaanjiError(f"{self._shop.domain} answered {status}{_HINTS.get(status, '')}")
        errors = reply.get("errors")
        if isinstance(errors, list) and any(_code(error) == "THROTTLED" for error in errors):
            raise RetryLater(f"{self._shop.domain} is throttling requests", _refill_s(reply))
        if errors and isinstance(errors, list) and all("not approved" in each["message"] for each in errors):
            raise Withheld(self._shop.domain, errors[0]["message"], reply.get("data") or {})
        if errors or not reply.get("data"):
            said = "; ".join(error["message"] for error in errors) if isinstance(errors, list) else errors
            raise HaanjiError(f"{self._shop.domain} answered: {said or 'no data'}")
        data: dict[str, Any] = reply["data"]
        return data

    async def _post(self, path: str, **request: Any) -> tuple[int, dict[str, Any]]:
        import aiohttp

        url = self._shop.base_url + path
        try:
            async with self._host.http.post(url, allow_redirects=False, **request) as response:
                if response.status == 429:
                    wait_s = float(response.headers.get("Retry-After", 2))
                    raise RetryLater(f"{self._shop.domain} is throttling requests", wait_s)
                return response.status, await response.json() if response.status == 200 else {}
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            cause = error if isinstance(error, aiohttp.ClientPayloadError) else type(error).__name__
            raise HaanjiError(f"no usable answer from {self._shop.domain}: {cause}") from error


def _code(error: dict[str, Any]) -> str | None:
    return (error.get("extensions") or {}).get("code")


def _refill_s(reply: dict[str, Any]) -> float:
    try:
        cost = reply["extensions"]["cost"]
        bucket = cost["throttleStatus"]
        return max(
            0.05, float((cost["requestedQueryCost"] - bucket["currentlyAvailable"]) / bucket["restoreRate"])
        )
    except (KeyError, TypeError, ZeroDivisionError):
        return 1


def admin(host: Host, key: str) -> Admin:
    """One client a shop, so that its token is reused."""
    host = host.for_profile(HOME)
    clients: dict[str, Admin] = host.state.setdefault("shopify", {})
    if key not in clients:
        clients[key] = Admin(host, shops(host, key)[key])
    return clients[key]
