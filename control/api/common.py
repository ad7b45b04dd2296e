"""What the routers share."""

from typing import Annotated, Any

from fastapi import Depends
from starlette.requests import HTTPConnection
from starlette.responses import Response

from haanji.control.control_plane import ControlPlane
from haanji.control.db.pool import to_json


async def _plane(connection: HTTPConnection) -> ControlPlane:
    plane: ControlPlane = connection.app.state.plane
    return plane


Plane = Annotated[ControlPlane, Depends(_plane)]


def json_response(value: Any, status: int = 200) -> Response:
    """Skips FastAPI's own encoder, which would hold the event loop for milliseconds on a page of calls."""
    return Response(to_json(value), status, media_type="application/json")
