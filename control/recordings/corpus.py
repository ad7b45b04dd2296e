"""The paired corpus: each recorded attempt with its timed turns and its outcome."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

from haanji.control.store import Store

_PAGE = """
select a.id as attempt_id, c.id as call_id, c.profile, c.tenant, c.lang, c.direction, a.started_at,
       a.end_reason, case when c.outcome_attempt = a.id then c.outcome end as outcome, a.recording as audio,
       (select coalesce(jsonb_agg(to_jsonb(t) - 'attempt_id' order by index), '[]')
        from turns t where attempt_id = a.id) as turns
from attempts a join calls c on c.id = a.call_id
where a.id > $1 and a.recording is not null and a.end_reason is not null and not c.trial
  and ($2::text is null or c.profile = $2) and ($3::timestamptz is null or a.started_at >= $3)
  and ($4::text is null or c.tenant = $4)
order by a.id limit 25"""


async def corpus(
    store: Store, profile: str | None, since: datetime | None, tenant: str | None = None
) -> AsyncIterator[dict[str, Any]]:
    """Oldest first. `audio` is the recording's name. The number and the payload are left out."""
    after = "0" * 32
    while page := await store.pool.fetch(_PAGE, after, profile, since, tenant):
        after = page[-1]["attempt_id"]
        for row in page:
            yield dict(row)
