"""Who may use the console. A session is a cookie signed with the token, so any process can check it."""

import hmac
import ipaddress
import math
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Request
from starlette.requests import HTTPConnection
from starlette.responses import Response

from haanji.control.access.keys import OWNER, PRINCIPAL, Principal, identify
from haanji.control.console.settings import origin_of
from haanji.control.ids import new_id
from haanji.control.store import Store

SESSION_S = 12 * 3600
SIGN_IN_TRIES = 10
SIGN_IN_WINDOW_S = 300
_MOST_ADDRESSES = 10_000
_END_SESSION = """
with expired as (delete from ended_sessions where expires_at < now() - interval '1 day')
insert into ended_sessions values ($1, to_timestamp($2)) on conflict do nothing"""


class RateLimit:
    """At most `most` counts for a key in any `window_s`."""

    def __init__(self, most: int, window_s: float) -> None:
        self._most, self._window_s = most, window_s
        self._times: OrderedDict[str, list[float]] = OrderedDict()

    def wait_s(self, key: str, now_s: float) -> int:
        times = self._times.get(key, [])
        return max(math.ceil(times[0] + self._window_s - now_s), 0) if len(times) == self._most else 0

    def count(self, key: str, now_s: float) -> None:
        self._times[key] = [*self._times.pop(key, []), now_s][-self._most :]
        if len(self._times) > _MOST_ADDRESSES:
            self._times.popitem(last=False)


def address_of(connection: HTTPConnection) -> str:
    """One subscriber has a whole /64 of IPv6, so that counts as one address."""
    host = connection.client.host if connection.client else ""
    with suppress(ValueError):
        address = ipaddress.IPv6Address(host)
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return host


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    expires: int
    key_id: str
    """Empty for the owner's token."""


class Access:
    def __init__(self, store: Store, token: str, public_url: str | None) -> None:
        self._store, self._token = store, token
        self._origin = origin_of(public_url) if public_url else None
        self._failures = RateLimit(SIGN_IN_TRIES, SIGN_IN_WINDOW_S)

    async def admits(self, connection: HTTPConnection) -> Principal | None:
        """A browser sends cookies with other sites' requests too, so a session counts only on our pages."""
        reads = connection.scope.get("method") in ("GET", "HEAD")
        if self.is_cross_site(connection) or not (reads or "origin" in connection.headers):
            return None
        return await self.signed_in(connection)

    async def signed_in(self, connection: HTTPConnection) -> Principal | None:
        session, pool = self.session(connection), self._store.pool
        if not session or await pool.fetchval("select true from ended_sessions where id = $1", session.id):
            return None
        if not session.key_id:
            return OWNER
        key = await pool.fetchrow(f"{PRINCIPAL} and id = $1", session.key_id)
        return Principal(*key) if key else None

    def session(self, connection: HTTPConnection) -> Session | None:
        """The request's cookie, if we signed it and it has not expired. It may have been ended since."""
        cookie = connection.cookies.get(_cookie_name(connection), "")
        facts = cookie.rpartition(".")[0]
        if not hmac.compare_digest(cookie.encode(), self.signed(facts).encode()) or facts.count(".") != 2:
            return None
        session_id, expires, key_id = facts.split(".")
        return Session(session_id, int(expires), key_id) if int(expires) > time.time() else None

    def signed(self, facts: str) -> str:
        return f"{facts}.{hmac.new(self._token.encode(), f'session {facts}'.encode(), 'sha256').hexdigest()}"

    async def sign_out(self, request: Request) -> Response:
        """End this session, here and for any copy of its cookie."""
        if session := self.session(request):
            await self._store.pool.execute(_END_SESSION, session.id, session.expires)
        response = Response(status_code=204)
        response.delete_cookie(_cookie_name(request))
        return response

    def is_cross_site(self, connection: HTTPConnection) -> bool:
        if site := connection.headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        origin = connection.headers.get("origin")
        if origin is None or origin == self._origin:
            return False
        return origin.partition("://")[2] != connection.headers.get("host")

    def router(self) -> APIRouter:
        router = APIRouter(tags=["console"])

        @router.post("/console/session", status_code=204)
        async def sign_in(request: Request, token: Annotated[str, Body(embed=True)]) -> Response:
            """Exchange the owner's token or an access key for a session cookie."""
            self._refuse_other_sites(request)
            address, now_s = address_of(request), time.monotonic()
            if wait_s := self._failures.wait_s(address, now_s):
                message = f"too many wrong tokens: try again in {wait_s} seconds"
                raise HTTPException(429, message, {"Retry-After": str(wait_s)})
            if not (who := await identify(self._store, self._token, token)):
                self._failures.count(address, now_s)
                raise HTTPException(401, "that is not this server's token, or a key that is in use")
            response = Response(status_code=204)
            response.set_cookie(
                _cookie_name(request),
                self.signed(f"{new_id()}.{int(time.time()) + SESSION_S}.{who.key_id or ''}"),
                max_age=SESSION_S,
                httponly=True,
                secure=request.url.scheme == "https"
                or request.headers.get("origin", "").startswith("https:"),
            )
            return response

        return router

    def _refuse_other_sites(self, request: Request) -> None:
        if self.is_cross_site(request):
            raise HTTPException(
                403, "sign in from the console's own page, or set http.public_url to its address"
            )


def _cookie_name(connection: HTTPConnection) -> str:
    """Cookies ignore ports, and two servers on one machine must not sign each other out."""
    port = connection.headers.get("host", "").rpartition(":")[2]
    return f"haanji_{port}" if port.isascii() and port.isdecimal() else "haanji"
