"""Reading the stored audit trail, and checking that it is complete."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

from haanji.control.gateway.entry import ENTRY
from haanji.control.gateway.trace import faults
from haanji.control.ids import is_id
from haanji.control.store import NotFound, Store

_PAGE = 500
_ATTEMPTS = """
select attempts.id, attempts.call_id, attempts.end_reason,
    case when calls.outcome_attempt = attempts.id then coalesce(  -- A person may have changed it since.
        (select data from events where attempt_id = attempts.id and kind = 'operator_action'
         order by index limit 1),
        jsonb_build_object('outcome_before', calls.outcome)) ->> 'outcome_before' end as outcome,
    (select coalesce(jsonb_agg(entry order by id), '[]') from audit
     where call_id = calls.id and attempt_id = attempts.id) as audit,
    (select coalesce(jsonb_object_agg(tool_name, n), '{}') from (
        select tool_name, count(*) n from turns
        where attempt_id = attempts.id and tool_name is not null group by 1) counted) as tools,
    (select max(index) - min(index) + 1 - count(*) from turns where attempt_id = attempts.id) as lost_turns,
    (select count(*) from approvals join audit using (id) where call_id = calls.id
     and attempt_id = attempts.id and approvals.status = 'approved' and result_id is null) as unrun
from attempts join calls on calls.id = attempts.call_id
where end_reason is not null and not calls.trial and attempts.id > $1
    and ($2::uuid is null or calls.id = $2) and ($3::timestamptz is null or calls.created_at >= $3)
order by attempts.id limit $4"""


async def _check_call(store: Store, call_id: str) -> None:
    if not is_id(call_id) or not await store.pool.fetchval("select true from calls where id = $1", call_id):
        raise NotFound(f"there is no call {call_id[:40]!r}")


async def audit_of(store: Store, call_id: str) -> list[dict[str, Any]]:
    await _check_call(store, call_id)
    rows = await store.pool.fetch("select entry from audit where call_id = $1 order by id", call_id)
    return [row["entry"] for row in rows]


async def verify(
    store: Store, *, call_id: str | None = None, since: datetime | None = None
) -> AsyncIterator[tuple[str, int, list[str]]]:
    """For each finished attempt of a real call: the call, its number of actions, and what its trace lacks."""
    if call_id:
        await _check_call(store, call_id)
    after = "00000000-0000-0000-0000-000000000000"
    while rows := await store.pool.fetch(_ATTEMPTS, after, call_id, since, _PAGE):
        for row in rows:
            audit = [ENTRY.validate_python(entry) for entry in row["audit"]]
            found = list(faults(audit, row["tools"], row["outcome"]))
            if row["lost_turns"]:
                found.append(f"{row['lost_turns']} turns are missing from the transcript")
            if row["unrun"]:
                found.append("an approved request has no audit row for its action")
            yield row["call_id"], len(audit), found
        after = rows[-1]["id"]
