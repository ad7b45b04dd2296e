"""Routes for campaigns."""

import asyncio
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from starlette.responses import Response, StreamingResponse

from haanji.control.api.common import Plane, json_response
from haanji.control.campaigns import manage
from haanji.control.campaigns.importer import ImportOptions, import_campaign
from haanji.control.campaigns.results import results_csv

router = APIRouter(prefix="/campaigns", tags=["campaigns"])


@router.post("")
async def start(plane: Plane, request: Request, options: Annotated[ImportOptions, Query()]) -> Response:
    """Import the CSV or xlsx file that is the request's body."""
    with tempfile.NamedTemporaryFile(dir=plane.store.data_dir, prefix="upload-", suffix=".part") as file:
        async for chunk in request.stream():
            await asyncio.to_thread(file.write, chunk)
        file.flush()
        summary = await import_campaign(plane, Path(file.name), options)
    return json_response(asdict(summary), 201 if summary.id else 200)


@router.get("")
async def campaigns(plane: Plane) -> Response:
    return json_response({"campaigns": await manage.list_campaigns(plane.store)})


@router.get("/{campaign_id}")
async def campaign(plane: Plane, campaign_id: str) -> Response:
    return json_response(await manage.get_campaign(plane.store, campaign_id))


@router.get("/{campaign_id}/results.csv")
async def results(plane: Plane, campaign_id: str) -> Response:
    found = await manage.get_campaign(plane.store, campaign_id)
    headers = {"Content-Disposition": f'attachment; filename="campaign-{found["id"]}.csv"'}
    return StreamingResponse(results_csv(plane.store, found), headers=headers, media_type="text/csv")


@router.post("/{campaign_id}/{action}")
async def change(plane: Plane, campaign_id: str, action: Literal["pause", "resume", "cancel"]) -> Response:
    return json_response(await manage.change_campaign(plane.store, campaign_id, action))
