"""What every request passes before any route reads it. A route is guarded unless it is listed as public."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.routing import BaseRoute, Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from haanji.control.access.keys import OWNER, Principal, identify
from haanji.control.access.rules import authorise
from haanji.control.api.errors import explain
from haanji.control.control_plane import ControlPlane
from haanji.control.db.pool import OUTAGE
from haanji.pipeline.errors import HaanjiError

Authorize = Callable[[HTTPConnection], Awaitable[Principal | None]]
LARGEST_BODY = 2_000_000
RECHECK_S = 1.0


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        *,
        plane: ControlPlane,
        token: str,
        routes: Sequence[BaseRoute],
        public: Sequence[BaseRoute],
        authorize: Authorize | None,
        body_limits: Mapping[str, int],
    ) -> None:
        """`routes` are all of the app's, in the order that it tries them."""
        assert token, "an empty token would let everyone in"
        self._app, self._plane = app, plane
        self._token = token
        self._routes, self._public = routes, {id(route) for route in public}
        self._authorize = authorize
        self._body_limits = body_limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        limit = self._body_limits.get(scope["path"], LARGEST_BODY)
        too_large = HTTPException(413, f"the request is over the limit of {limit // 1_000_000} MB")
        declared = connection.headers.get("content-length", "")
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        try:
            scope["user"] = await self._admit(connection)
            if declared.isdecimal() and int(declared) > limit:
                raise too_large
        except (HTTPException, HaanjiError, *OUTAGE) as error:
            if scope["type"] == "websocket":
                await send({"type": "websocket.close", "code": 1008})
            else:
                await (await explain(connection, error))(scope, receive, send)
        else:
            if scope["user"] is None:
                await self._app(scope, counted, send)
            else:
                await self._serve_while_admitted(connection, counted, send)

    async def _serve_while_admitted(self, connection: HTTPConnection, receive: Receive, send: Send) -> None:
        """A stream or a socket is cut off once its key is revoked, or its session has ended."""
        checked_s, ended = time.monotonic(), False

        async def checked(message: Message) -> None:
            nonlocal checked_s, ended
            streams = message.get("more_body") or message["type"] == "websocket.send"
            if streams and not ended and time.monotonic() - checked_s >= RECHECK_S:
                checked_s = time.monotonic()
                if ended := await self._is_shut_out(connection):
                    serving.reschedule(0)
            if not ended:
                await send(message)

        try:
            async with asyncio.timeout(None) as serving:
                await self._app(connection.scope, receive, checked)
        except TimeoutError:
            if not ended:
                raise

    async def _is_shut_out(self, connection: HTTPConnection) -> bool:
        try:
            await self._admit(connection)
        except (HTTPException, HaanjiError, *OUTAGE) as error:
            return isinstance(error, HTTPException) and error.status_code == 401
        return False

    async def _admit(self, connection: HTTPConnection) -> Principal | None:
        """Who is asking, or None on a public route. Raises if they may not."""
        scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
        who = await identify(self._plane.store, self._token, secret) if scheme.lower() == "bearer" else None
        if who is OWNER:
            return who
        name, params = "", {}
        for route in self._routes:
            match, found = route.matches(connection.scope)
            if match == Match.FULL:
                if id(route) in self._public:
                    return None
                name = f"{connection.scope.get('method', 'SOCKET')} {getattr(route, 'path_format', '')}"
                params = found["path_params"]
                break
        if who is None and self._authorize:
            who = await self._authorize(connection)
        if who is None:
            advice = "send the owner's token or an access key as `Authorization: Bearer <token>`"
            raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
        await authorise(self._plane, who, name, params)
        return who
