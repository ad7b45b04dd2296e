"""A campaign's progress, and pausing, resuming and cancelling it."""

from typing import Any, Literal

from haanji.control.db.signals import QUEUE, notify
from haanji.control.ids import is_id
from haanji.control.store import Conflict, NotFound, Store

Campaign = dict[str, Any]
_STATES = {"pause": "paused", "resume": "running", "cancel": "cancelled"}

_SELECT = """
select p.*, (
    select jsonb_agg(counts) from (
        select status, outcome, sum(n) as count, sum(callbacks) as callbacks
        from campaign_counts where campaign_id = p.id
        group by 1, 2 having sum(n) <> 0) counts) as counts
from campaigns p"""

_MERGE = """
with moved as (
    delete from campaign_counts where campaign_id in (
        select campaign_id from campaign_counts group by campaign_id, status, outcome having count(*) > 1)
    returning *)
insert into campaign_counts
select campaign_id, status, outcome, sum(n), sum(callbacks) from moved group by 1, 2, 3 having sum(n) <> 0"""


def _with_progress(row: Any) -> Campaign:
    campaign = dict(row)
    statuses: dict[str, int] = {}
    outcomes: dict[str, int] = {}
    callbacks = 0
    for group in campaign.pop("counts") or ():
        callbacks += group["callbacks"]
        statuses[group["status"]] = statuses.get(group["status"], 0) + group["count"]
        if group["outcome"]:
            outcomes[group["outcome"]] = outcomes.get(group["outcome"], 0) + group["count"]
    if campaign["state"] in ("running", "paused") and not statuses.keys() & {"queued", "active"}:
        campaign["state"] = "finished"
    # Each callback follows a finished call of the same row, and takes its place.
    rows = {
        "total": sum(statuses.values()) - callbacks,
        "finished": max(statuses.get("done", 0) - callbacks, 0),
    }
    return campaign | {"calls": statuses, "outcomes": outcomes, "rows": rows}


async def merge_counts(store: Store) -> None:
    """Leave a campaign one row for each status and outcome, unless another process is doing so."""
    async with store.transaction() as connection:
        if await connection.fetchval("select pg_try_advisory_xact_lock(hashtext('campaign_counts'))"):
            await connection.execute(_MERGE)


async def list_campaigns(
    store: Store, limit: int = 50, before: str | None = None, tenant: str | None = None
) -> list[Campaign]:
    """Newest first. `before` is the last id of the previous page."""
    query = f"""{_SELECT} where ($2::uuid is null or id < $2) and ($3::text is null or tenant = $3)
        order by id desc limit $1"""
    return [
        {name: value for name, value in _with_progress(row).items() if name not in ("problems", "header")}
        for row in await store.pool.fetch(query, limit, before, tenant)
    ]


async def get_campaign(store: Store, campaign_id: str) -> Campaign:
    row = await store.pool.fetchrow(f"{_SELECT} where id = $1", campaign_id) if is_id(campaign_id) else None
    if row is None:
        raise NotFound(f"there is no campaign {campaign_id[:40]!r}")
    return _with_progress(row)


async def change_campaign(
    store: Store, campaign_id: str, action: Literal["pause", "resume", "cancel"]
) -> Campaign:
    """Calls in progress always go on to their end."""
    state = (await get_campaign(store, campaign_id))["state"]
    async with store.transaction() as connection:
        changed = await connection.fetchval(
            "update campaigns set state = $2 where id = $1 and state in ('running', 'paused', $2)"
            " returning true",
            campaign_id,
            _STATES[action],
        )
        await notify(connection, QUEUE)
    if not changed:
        raise Conflict(f"cannot {action} a campaign that is {state.replace('dry_run', 'a dry run')}")
    if action == "cancel":
        await store.pool.execute(
            """update calls set status = 'cancelled', reason = 'the campaign was cancelled',
               finished_at = moment() where campaign_id = $1 and status = 'queued'""",
            campaign_id,
        )
    return await get_campaign(store, campaign_id)
