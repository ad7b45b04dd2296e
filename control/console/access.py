"""Who may use the console. A session is a cookie signed with the token, so any process can check it."""

import hmac
import ipaddress
import math
import time
from collections import OrderedDict
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Request
from starlette.requests import HTTPConnection
from starlette.responses import Response

from haanji.control.console.settings import origin_of

SESSION_S = 12 * 3600
SIGN_IN_TRIES = 10
SIGN_IN_WINDOW_S = 300
_MOST_ADDRESSES = 10_000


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


class Access:
    def __init__(self, token: str, public_url: str | None) -> None:
        self._token = token.encode()
        self._origin = origin_of(public_url) if public_url else None
        self._failures = RateLimit(SIGN_IN_TRIES, SIGN_IN_WINDOW_S)

    def admits(self, connection: HTTPConnection) -> bool:
        """A browser sends cookies with other sites' requests too, so a session counts only on our pages."""
        reads = connection.scope.get("method") in ("GET", "HEAD")
        return (
            self.signed_in(connection)
            and not self.is_cross_site(connection)
            and (reads or "origin" in connection.headers)
        )

    def signed_in(self, connection: HTTPConnection) -> bool:
        session = connection.cookies.get(_cookie_name(connection), "")
        expires = session.partition(".")[0]
        return (
            hmac.compare_digest(session.encode(), self._session(expires).encode())
            and int(expires) > time.time()
        )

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
            """Exchange the owner's token for a session cookie."""
            self._refuse_other_sites(request)
            address, now_s = address_of(request), time.monotonic()
            if wait_s := self._failures.wait_s(address, now_s):
                message = f"too many wrong tokens: try again in {wait_s} seconds"
                raise HTTPException(429, message, {"Retry-After": str(wait_s)})
            if not hmac.compare_digest(token.strip().encode(errors="replace"), self._token):
                self._failures.count(address, now_s)
                raise HTTPException(401, "that is not this server's token")
            response = Response(status_code=204)
            response.set_cookie(
                _cookie_name(request),
                self._session(str(int(time.time()) + SESSION_S)),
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

    def _session(self, expires: str) -> str:
        return f"{expires}.{hmac.new(self._token, f'session {expires}'.encode(), 'sha256').hexdigest()}"


async def sign_out(request: Request) -> Response:
    """Drop this browser's session cookie."""
    response = Response(status_code=204)
    response.delete_cookie(_cookie_name(request))
    return response


def _cookie_name(connection: HTTPConnection) -> str:
    """Cookies ignore ports, and two servers on one machine must not sign each other out."""
    port = connection.headers.get("host", "").rpartition(":")[2]
    return f"haanji_{port}" if port.isascii() and port.isdecimal() else "haanji"
