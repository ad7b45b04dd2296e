"""Requests that wait for a person's decision."""

from collections.abc import Mapping
from typing import Any, Literal

from haanji.control.gateway.core import Gateway
from haanji.control.gateway.entry import ENTRY
from haanji.control.gateway.ledger import Approval
from haanji.control.gateway.live import LiveLedger
from haanji.control.gateway.settings import tool_settings
from haanji.control.ids import is_id
from haanji.control.phones import zones_of
from haanji.control.store import Conflict, NotFound, Store
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.record import CallInfo

State = Literal["pending", "approved", "rejected"]

_SELECT = """
select approvals.*, held.entry as held, result.entry as result, calls.payload, calls.zone, calls.direction
from approvals join audit held using (id) join calls on calls.id = held.call_id
left join audit result on result.id = approvals.result_id"""
_SHOWN = ("at", "call_id", "profile", "phone", "caller", "tool", "arguments", "facts", "guardrail", "words")


def _public(row: Mapping[str, Any]) -> dict[str, Any]:
    result = row["result"] and {name: row["result"][name] for name in ("status", "data", "follow_up")}
    return {
        **{name: row[name] for name in ("id", "status", "decided_by", "note")},
        "decided_at": row["decided_at"] and row["decided_at"].isoformat(),
        **{name: row["held"][name] for name in _SHOWN},
        "result": result,
    }


async def _row(store: Store, approval_id: str) -> Any:
    row = is_id(approval_id) and await store.pool.fetchrow(f"{_SELECT} where approvals.id = $1", approval_id)
    if not row:
        raise NotFound(f"there is no approval {approval_id[:40]!r}")
    return row


async def list_approvals(
    store: Store, status: State | None = "pending", *, before: str | None = None, limit: int = 100
) -> list[dict[str, Any]]:
    """Newest first. `before` is the last id of the page before."""
    if before and not is_id(before):
        raise NotFound(f"there is no approval {before[:40]!r}")
    rows = await store.pool.fetch(
        f"""{_SELECT} where ($1::text is null or approvals.status = $1)
            and ($2::uuid is null or approvals.id < $2) order by approvals.id desc limit $3""",
        *(status, before, limit),
    )
    return [_public(row) for row in rows]


async def approve(
    store: Store, catalog: Catalog, sections: Mapping[str, Any], approval_id: str, *, by: str, note: str = ""
) -> dict[str, Any]:
    """Run the held action, once. The caller's roles and scopes are checked again, as they stand now."""
    row = await _row(store, approval_id)
    held = ENTRY.validate_python(row["held"])
    profile = catalog.get(held.profile)
    zone = zones_of(held.phone, row["zone"], "IN")[0]
    ids = (held.call_id, held.attempt_id, held.profile, held.phone, held.lang)
    call = CallInfo(*ids, row["payload"], held.at, zone, row["direction"])
    ledger, approval = LiveLedger(store, profile), Approval(held, by, note)
    gateway = Gateway(profile, call, ledger, settings=tool_settings(profile, sections))
    try:
        await ledger.claim(approval)
    except BaseException:
        await ledger.abandon()
        raise
    entry = await gateway.act(held.tool, held.arguments, source="approval", approval=approval)
    now = _public(await _row(store, approval_id))
    if not entry.ran:
        cause = "its amount has gone up" if entry.status == "approval" else entry.guardrail or entry.status
        raise Conflict(f"{held.tool} did not complete ({cause}), and the request is {now['status']}")
    return now


async def reject(store: Store, approval_id: str, *, by: str, note: str = "") -> dict[str, Any]:
    await _row(store, approval_id)
    changed = await store.pool.fetchval(
        """update approvals set status = 'rejected', decided_by = $2, note = $3, decided_at = moment()
           where id = $1 and status = 'pending' returning true""",
        *(approval_id, by, note),
    )
    now = _public(await _row(store, approval_id))
    if not changed:
        raise Conflict(f"that request is already {now['status']}")
    return now
