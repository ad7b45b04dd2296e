"""Routes for campaigns."""

import asyncio
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from haanji.control.access.rules import check_profile
from haanji.control.api.common import Plane, Who, json_response, spreadsheet
from haanji.control.campaigns import manage
from haanji.control.campaigns.errors import OptionNeeded
from haanji.control.campaigns.importer import ImportOptions, import_campaign
from haanji.control.campaigns.results import result_rows

router = APIRouter(prefix="/campaigns", tags=["campaigns"])


@router.post("")
async def start(
    plane: Plane, who: Who, request: Request, options: Annotated[ImportOptions, Query()]
) -> Response:
    """Import the CSV or xlsx file that is the request's body."""
    options.tenant = who.scope(options.tenant)
    check_profile(plane, who.tenant, options.profile)
    with tempfile.NamedTemporaryFile(dir=plane.store.data_dir, prefix="upload-", suffix=".part") as file:
        async for chunk in request.stream():
            await asyncio.to_thread(file.write, chunk)
        file.flush()
        try:
            summary = await import_campaign(plane, Path(file.name), options)
        except OptionNeeded as error:
            return json_response(
                {"detail": error.problem, "option": error.option, "choices": error.choices}, 422
            )
    return json_response(asdict(summary), 201 if summary.id else 200)


@router.get("")
async def campaigns(
    plane: Plane, who: Who, limit: Annotated[int, Query(ge=1, le=200)] = 50, before: UUID | None = None
) -> Response:
    """Campaigns, newest first. `before` takes `next` from the page before."""
    page = await manage.list_campaigns(plane.store, limit + 1, str(before) if before else None, who.tenant)
    return json_response({"campaigns": page[:limit], "next": page[limit - 1]["id"] if page[limit:] else None})


@router.get("/{campaign_id}")
async def campaign(plane: Plane, campaign_id: str) -> Response:
    return json_response(await manage.get_campaign(plane.store, campaign_id))


@router.get("/{campaign_id}/results.{suffix}")
async def results(plane: Plane, campaign_id: str, suffix: Literal["csv", "xlsx"]) -> Response:
    found = await manage.get_campaign(plane.store, campaign_id)
    return spreadsheet(result_rows(plane.store, found), f"campaign-{found['id']}", suffix)


@router.post("/{campaign_id}/{action}")
async def change(plane: Plane, campaign_id: str, action: Literal["pause", "resume", "cancel"]) -> Response:
    return json_response(await manage.change_campaign(plane.store, campaign_id, action))
