"""The optional page where anyone may try one profile."""

import time
from typing import Any

from fastapi import APIRouter, Request, WebSocket
from starlette.responses import RedirectResponse, Response

from haanji.control.api.common import json_response
from haanji.control.console.access import Access, RateLimit, address_of
from haanji.control.console.pages import STATIC, Asset
from haanji.control.console.settings import PublicPage
from haanji.control.console.socket import Socket
from haanji.control.console.trials import Trials, Visitor
from haanji.pipeline.errors import HaanjiError


def public_router(page: PublicPage, trials: Trials, access: Access) -> APIRouter:
    try:
        profile = trials.plane.catalog.get(page.profile)
        trials.plane.dispatcher.payload(profile, profile.example_payload(), profile.languages[0])
    except HaanjiError as error:
        raise HaanjiError(f"console.public.profile: {error}") from None
    router = APIRouter(prefix="/public", tags=["public page"])
    starts = RateLimit(page.starts_per_hour, 3600)
    visitors: set[int] = set()
    router.get("", include_in_schema=False)(Asset(STATIC / "public.html", page.allowed_origins).serve)
    router.get("/", include_in_schema=False)(lambda: RedirectResponse("/public"))

    @router.get("/capabilities")
    async def public_capabilities(request: Request) -> Response:
        """The profile on offer, and its languages."""
        offer: dict[str, Any] = trials.describe(profile)
        for language in offer["languages"]:  # The real cause names settings and keys.
            language["voice_problem"] = (
                language["voice_problem"] and "Voice is not available in this language."
            )
        response = json_response(
            {
                "profile": offer,
                "max_call_s": page.max_call_s,
                "recorded": trials.plane.recordings.settings.enabled,
                "stun_servers": trials.settings.stun_servers,
            }
        )
        response.headers["Vary"] = "Origin"
        if (origin := request.headers.get("origin", "")) in page.allowed_origins:
            response.headers["Access-Control-Allow-Origin"] = origin
        return response

    @router.websocket("/socket")
    async def public_socket(websocket: WebSocket) -> None:
        if access.is_cross_site(websocket) and websocket.headers.get("origin") not in page.allowed_origins:
            await websocket.close(1008)
            return
        address, now_s = address_of(websocket), time.monotonic()
        if wait_s := starts.wait_s(address, now_s):
            await _refuse(
                websocket, f"you have made enough calls for now: try again in {-(-wait_s // 60)} min"
            )
        elif len(visitors) >= page.max_calls:
            await _refuse(websocket, "every line is busy: try again in a minute")
        else:
            starts.count(address, now_s)
            visitors.add(id(websocket))
            try:
                await trials.serve(websocket, Visitor(page.profile, page.max_call_s))
            finally:
                visitors.remove(id(websocket))

    return router


async def _refuse(websocket: WebSocket, why: str) -> None:
    """A browser is not told why a handshake failed, so the reason goes in a message."""
    socket = Socket(websocket)
    async with socket.open():
        socket.send({"type": "error", "detail": why})
