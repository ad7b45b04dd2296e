"""Puts the HTTP API together."""

from collections.abc import Awaitable, Callable, Sequence

from fastapi import APIRouter, FastAPI, Request
from starlette.responses import Response

from haanji.control.api import calls, campaigns, data, follow_ups, keys, operator
from haanji.control.api.common import json_response
from haanji.control.api.errors import explain_errors
from haanji.control.api.guard import Authorize, Guard
from haanji.control.campaigns.sheet import LARGEST_FILE
from haanji.control.control_plane import ControlPlane
from haanji.control.hooks import declared_triggers
from haanji.pipeline.hooks import Host, Trigger, Webhook


def create_app(
    plane: ControlPlane,
    token: str,
    *,
    healthy: Callable[[], bool] = lambda: True,
    routers: Sequence[APIRouter] = (),
    public_routers: Sequence[APIRouter] = (),
    authorize: Authorize | None = None,
) -> FastAPI:
    """`public_routers` check their own callers. `authorize` says whose a request with no token is."""
    # FastAPI's own documentation pages load from a CDN.
    app = FastAPI(title="Haanji", docs_url=None, redoc_url=None)
    app.state.plane = plane
    public, guarded = APIRouter(), APIRouter()

    @public.get("/health", tags=["health"])
    async def health() -> Response:
        """200 once calls can be placed. It does not query the database."""
        return json_response({"status": "ok"}) if healthy() else json_response({"status": "not_ready"}, 503)

    for path, (trigger, profile) in declared_triggers(plane.catalog).items():
        (public if trigger.signed else guarded).add_api_route(
            f"/webhook/{path}",
            _endpoint(trigger, plane.hooks.host(profile.name)),
            methods=[trigger.method],
            name=path,
            tags=["triggers"],
            description=trigger.run.__doc__ or f"Starts calls of {profile.name}.",
        )
    routes = list(app.routes)
    for router in (
        public,
        guarded,
        calls.router,
        operator.router,
        campaigns.router,
        data.router,
        follow_ups.router,
        keys.router,
        *routers,
        *public_routers,
    ):
        app.include_router(router)
        routes += router.routes
    explain_errors(app)
    app.add_middleware(
        Guard,
        plane=plane,
        token=token,
        routes=routes,
        public=[route for router in (public, *public_routers) for route in router.routes],
        authorize=authorize,
        body_limits={"/campaigns": LARGEST_FILE},
    )
    return app


def _endpoint(trigger: Trigger, host: Host) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        webhook = Webhook(await request.body(), request.headers, request.query_params)
        return json_response(await trigger.run(host, webhook) or {})

    return endpoint
