"""Lists of calls, as light rows: by filters and by words."""

import re
from typing import Any, Literal, get_args
from uuid import UUID

import asyncpg
from pydantic import BaseModel, Field

from haanji.control.calls.records import planned
from haanji.control.ids import is_id
from haanji.control.phones import parse_phone
from haanji.control.store import Store
from haanji.pipeline.errors import HaanjiError

Status = Literal["queued", "active", "done", "cancelled", "dry_run"]
PAGE = 50
_RECENT = 5000
NEWEST = 2000
NO_OUTCOME = "none"
_WILDCARD = re.compile(r"[%_\\]")
_LAST_DIGITS = re.compile("[0-9]{6,15}")

# Turns are timed from the answer, so the length leaves the ringing out.
ROWS = """
select coalesce(jsonb_agg(rows), '[]') from (
    select c.id, profile, c.phone, lang, direction, trial, tenant, reference, payload, status, reason,
           outcome, campaign_id, due_at, created_at, tried.*,
           (select kind from follow_ups where call_id = c.id
            order by kind = 'escalation' desc, status = 'open' desc limit 1) as follow_up
    from unnest($1::uuid[]) with ordinality wanted (id, place) join calls c using (id), lateral (
        select count(*) filter (
                   where rung and (answered or coalesce(end_reason, '') not in ('failed', 'congestion')))
                   as attempts,
               max(started_at) as dialled_at,
               sum((select max(end_ms) / 1000.0 from turns where attempt_id = a.id)) as seconds
        from attempts a where call_id = c.id and started_at is not null) tried
    order by place) rows"""

_RECENT_WORDS = """
(select * from call_words where call_id < $1 order by call_id desc limit {}) w join calls on id = call_id"""

_INDEXED_WORDS = """
(select call_id from (select call_id from call_words where words @> $?::text[] offset 0) hits
 where call_id < $1 order by call_id desc offset 0) w join calls on id = call_id"""

# Only finished calls are indexed, and by whole words, which keeps imports fast. Parts of words are looked for
# in the newest calls of each status. A call's filters follow its words in `call_words`, and are cut off.
_NEWEST = "from calls where status = '{status}' and id < $1 and {whose} order by id desc"
_TEXT = """lower(concat_ws(' ', phone, reference, case when status = 'done'
    then (select split_part(array_to_string(words, ' '), 'profile=', 1)
          from call_words where call_id = calls.id)
    else (select string_agg(value, ' ') from jsonb_each_text(payload)) end))"""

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
    outcome: str | None = Field(default=None, description="`none` finds finished calls that have no outcome.")
    kind: Literal["outbound", "inbound", "trial"] | None = None
    campaign_id: UUID | None = None
    before: UUID | None = Field(default=None, description="`next` from the page before.")


class _Finder:
    def __init__(self, connection: asyncpg.Connection, search: Search) -> None:
        self._connection = connection
        columns = ("profile", "tenant", "status", "outcome", "campaign_id")
        terms = {name: value for name in columns if (value := getattr(search, name))}
        more = [_KINDS.get(search.kind or "", "true")]
        if search.outcome == NO_OUTCOME:
            del terms["outcome"]
            more.append("outcome is null and status = 'done'")
        self._tags = [f"{name}={value}" for name, value in terms.items() if name != "status"]
        self._tags += [f"kind={search.kind}"] if search.kind else []
        self._values = [search.before or UUID(int=2**128 - 1), *terms.values()]
        tests = [f"{name} = ${number}" for number, name in enumerate(terms, 2)]
        self._filters = " and ".join(["id < $1", *tests, *more])
        self._tenant = search.tenant
        self._whose = next((test for test in tests if test.startswith("tenant")), "true")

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

    async def newest_with(self, text: str, status: Status) -> list[str]:
        parts = [_WILDCARD.sub(r"\\\g<0>", part.strip(",.?!।")) for part in text.lower().split()]
        source = f"(select * {_NEWEST.format(status=status, whose=self._whose)} limit {NEWEST}) calls"
        return await self.where(
            f"{_TEXT} like all($?::text[])", [f"%{part}%" for part in parts], source=source
        )

    async def has_older(self, status: Status) -> bool:
        """Whether there are calls that `newest_with` does not look at."""
        newest = _NEWEST.format(status=status, whose="($2::text is null or tenant = $2)")
        query = f"select true {newest} offset {NEWEST} limit 1"
        return bool(await self._connection.fetchval(query, self._values[0], self._tenant))

    async def ending_in(self, digits: str) -> list[str]:
        """The index has each number's last five digits."""
        return await self.where(f"phone like '%{digits}'", [digits[-5:], *self._tags], source=_INDEXED_WORDS)


async def find_calls(store: Store, search: Search, country: str) -> dict[str, Any]:
    """`partial` says that some calls were too old to be searched for parts of words."""
    text, partial = search.q.strip(), False
    async with planned(store) as connection:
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
            try:
                found += (whole_number := await finder.where("phone = $?", parse_phone(text, country)[0]))
            except HaanjiError:
                whole_number = []
            if not whole_number and (words := await connection.fetchval("select words_of($1)", text)):
                for status in [search.status] if search.status else get_args(Status):
                    found += await finder.newest_with(text, status)
                    partial = partial or await finder.has_older(status)
                if search.status in (None, "done"):
                    found += await finder.finished_with(words)
                    if _LAST_DIGITS.fullmatch(digits := text.replace(" ", "")):
                        found += await finder.ending_in(digits)
        ids = sorted(set(found), reverse=True)
        calls = await connection.fetchval(ROWS, ids[:PAGE])
    return {"calls": calls, "next": ids[PAGE - 1] if ids[PAGE:] else None, "partial": partial}
