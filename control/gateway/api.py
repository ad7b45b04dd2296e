"""The gateway's HTTP routes."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from haanji.control.access.keys import Principal
from haanji.control.api.common import Who
from haanji.control.gateway.approvals import Approvals, State
from haanji.control.gateway.audit import audit_of
from haanji.control.gateway.contract import contract
from haanji.control.ids import is_id
from haanji.control.store import NotFound, Store
from haanji.pipeline.profile.catalog import Catalog


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid")

    by: str = Field(
        default="owner",
        max_length=200,
        pattern=r"^[^\x00]*$",
        description="With an access key, its name is used.",
    )
    note: str = Field(default="", max_length=2000, pattern=r"^[^\x00]*$")
    seen: str = Field(default="", max_length=64, description="The `seen` of the card that was decided on.")

    def name(self, who: Principal) -> str:
        return who.name if who.key_id else self.by


def owner_router(store: Store, catalog: Catalog, sections: Mapping[str, Any]) -> APIRouter:
    """Routes that need the owner's token or an access key."""
    router = APIRouter(tags=["actions"])
    approvals = Approvals(store, catalog, sections)

    @router.get("/approvals")
    async def list_approvals(
        who: Who,
        status: State | Literal["all"] = "pending",
        before: str | None = None,
        limit: Annotated[int, Query(ge=1, le=500)] = 100,
    ) -> dict[str, Any]:
        wanted = None if status == "all" else status
        return {"approvals": await approvals.page(wanted, before=before, limit=limit, tenant=who.tenant)}

    @router.post("/approvals/{approval_id}/approve")
    async def approve(who: Who, approval_id: str, decision: Decision | None = None) -> dict[str, Any]:
        decision = decision or Decision()
        return await approvals.approve(
            approval_id, by=decision.name(who), note=decision.note, seen=decision.seen
        )

    @router.post("/approvals/{approval_id}/reject")
    async def reject(who: Who, approval_id: str, decision: Decision | None = None) -> dict[str, Any]:
        decision = decision or Decision()
        return await approvals.reject(approval_id, by=decision.name(who), note=decision.note)

    @router.get("/calls/{call_id}/audit")
    async def audit(call_id: str) -> dict[str, Any]:
        return {"audit": await audit_of(store, call_id)}

    @router.get("/profiles/{name}/contract")
    async def action_contract(name: str) -> dict[str, Any]:
        if name not in catalog.names():
            raise NotFound(f"there is no profile {name[:40]!r}")
        return contract(catalog.get(name))

    @router.get("/evals")
    async def eval_runs() -> dict[str, Any]:
        query = "select report - 'scenarios' || jsonb_build_object('id', id, 'at', at) from eval_runs"
        return {"runs": [row[0] for row in await store.pool.fetch(f"{query} order by id desc limit 100")]}

    @router.get("/evals/{run_id}")
    async def eval_run(run_id: str) -> dict[str, Any]:
        query = "select report || jsonb_build_object('id', id, 'at', at) from eval_runs where id = $1"
        if not (run := is_id(run_id) and await store.pool.fetchval(query, run_id)):
            raise NotFound(f"there is no eval run {run_id[:40]!r}")
        return dict(run)

    return router
