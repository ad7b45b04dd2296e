"""Lists of calls, as light rows: by filters, by words, and in the order that they will be dialled."""

from contextlib import suppress
from typing import Any, Literal, get_args
from uuid import UUID

import asyncpg
from pydantic import BaseModel, Field

from haanji.control.ids import is_id
from haanji.control.phones import parse_phone
from haanji.control.store import Store
from haanji.pipeline.errors import HaanjiError

Status = Literal["queued", "active", "done", "cancelled", "dry_run"]
PAGE = 50
_RECENT = 5000
_UNINDEXED = 2000

_ROWS = """
select coalesce(jsonb_agg(rows), '[]') from (
    select c.id, profile, c.phone, lang, direction, trial, tenant, reference, payload, status, reason,
           outcome, campaign_id, due_at, created_at, tried.*
    from unnest($1::uuid[]) with ordinality wanted (id, place) join calls c using (id), lateral (
        select count(*) as attempts, sum(extract(epoch from coalesce(ended_at, moment()) - started_at))
                   filter (where answered or end_reason is null) as seconds
        from attempts where call_id = c.id and started_at is not null) tried
    order by place) rows"""

_UPCOMING = f"""
with recursive lanes as (
    (select lane from calls where status = 'queued' order by lane limit 1)
    union all
    select next.lane from lanes, lateral (
        select lane from calls where status = 'queued' and lane > lanes.lane order by lane limit 1) next)
select id from lanes, lateral (
    select id, due_at, campaign_id from calls where status = 'queued' and lane = lanes.lane
    order by due_at limit {PAGE}) c
where not exists (select from campaigns where campaigns.id = c.campaign_id and state = 'paused')
order by due_at, id limit {PAGE}"""

_RECENT_WORDS = """
(select * from call_words where call_id < $1 order by call_id desc limit {}) w join calls on id = call_id"""

_INDEXED_WORDS = """
(select call_id from (select call_id from call_words where words @> $?::text[] offset 0) hits
 where call_id < $1 order by call_id desc offset 0) w join calls on id = call_id"""

_UNFINISHED = f"""
(select c.* from unnest('{{queued,active,cancelled,dry_run}}'::text[]) kind, lateral (
    select * from calls where status = kind and status <> 'done' and id < $1
    order by id desc limit {_UNINDEXED}) c offset 0) calls"""

_KINDS = {
    "trial": "trial",
    "inbound": "direction = 'inbound' and not trial",
    "outbound": "direction = 'outbound'",
}


class Search(BaseModel):
    q: str = Field(
        default="",
        max_length=200,
        description="A phone number, its last digits, an id, a reference, or words.",
    )
    profile: str | None = None
    tenant: str | None = None
    status: Status | None = None
    outcome: str | None = None
    kind: Literal["outbound", "inbound", "trial"] | None = None
    campaign_id: UUID | None = None
    before: UUID | None = Field(default=None, description="`next` from the page before.")


class _Finder:
    def __init__(self, connection: asyncpg.Connection, search: Search) -> None:
        self._connection = connection
        columns = ("profile", "tenant", "status", "outcome", "campaign_id")
        terms = {name: value for name in columns if (value := getattr(search, name))}
        self._tags = [f"{name}={value}" for name, value in terms.items() if name != "status"]
        self._tags += [f"kind={search.kind}"] if search.kind else []
        self._values = [search.before or UUID(int=2**128 - 1), *terms.values()]
        tests = [f"{name} = ${number}" for number, name in enumerate(terms, 2)]
        self._filters = " and ".join(["id < $1", *tests, _KINDS.get(search.kind or "", "true")])

    async def where(self, test: str = "true", *value: Any, source: str = "calls") -> list[str]:
        """`$?` in the test or the source stands for `value`."""
        query = f"select id from {source} where {self._filters} and {test} order by id desc limit {PAGE + 1}"
        query = query.replace("$?", f"${len(self._values) + 1}")
        return [row[0] for row in await self._connection.fetch(query, *self._values, *value)]

    async def finished_with(self, words: list[str]) -> list[str]:
        """Common words fill a page from recent calls, and rare ones are quick in the index.

        The planner cannot tell which a word is, and a wrong guess reads every call.
        """
        found = await self.where("words @> $?::text[]", words, source=_RECENT_WORDS.format(_RECENT))
        if len(found) > PAGE:
            return found
        await self._connection.execute("set local enable_seqscan = off")
        return await self.where("true", words + self._tags, source=_INDEXED_WORDS)

    async def unfinished_with(self, words: list[str]) -> list[str]:
        """Only finished calls are indexed, which keeps imports fast."""
        patterns = [f"%{word}%" for word in words]
        return await self.where(
            "lower(phone || payload::text) like all($?::text[])", patterns, source=_UNFINISHED
        )


async def find_calls(store: Store, search: Search, country: str) -> dict[str, Any]:
    text = search.q.strip()
    async with store.transaction() as connection:
        # The best index depends on how rare the values are.
        await connection.execute("set local plan_cache_mode = force_custom_plan; set local jit = off")
        finder = _Finder(connection, search)
        if not text and search.profile and not (search.status or search.outcome):
            # Each status has an index, but only finished calls have one by profile.
            found = [
                call for status in get_args(Status) for call in await finder.where("status = $?", status)
            ]
        elif not text:
            found = await finder.where()
        elif is_id(text.lower()):
            found = await finder.where("id = $?", text)
        else:
            found = await finder.where("reference = $?", text)
            with suppress(HaanjiError):
                found += await finder.where("phone = $?", parse_phone(text, country)[0])
            if words := await connection.fetchval("select words_of($1)", text):
                if search.status in (None, "done"):
                    found += await finder.finished_with(words)
                if search.status != "done":
                    found += await finder.unfinished_with(words)
        ids = sorted(set(found), reverse=True)
        calls = await connection.fetchval(_ROWS, ids[:PAGE])
    return {"calls": calls, "next": ids[PAGE - 1] if ids[PAGE:] else None}


async def upcoming(store: Store) -> list[dict[str, Any]]:
    """The calls that are due soonest, leaving out paused campaigns."""
    ids = [row[0] for row in await store.pool.fetch(_UPCOMING)]
    rows: list[dict[str, Any]] = await store.pool.fetchval(_ROWS, ids)
    return rows
