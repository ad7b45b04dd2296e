"""Reading calls. Postgres builds each record, so a page costs one query."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import asyncpg

from haanji.control.db.pool import OUTAGE
from haanji.control.db.signals import nap
from haanji.control.ids import is_id
from haanji.control.phones import zones_of
from haanji.control.store import NotFound, Store

Record = dict[str, Any]
UNFINISHED = ("queued", "active")


def _pairs(table: str, names: str) -> str:
    return ", ".join(f"'{name}', {table}.{name}" for name in names.split())


def _list_of(item: str, source: str, order: str) -> str:
    return f"(select coalesce(jsonb_agg({item} order by {order}), '[]') from {source})"


def _events(kind: str) -> str:
    """The events of one kind in all the attempts of `calls c`."""
    return f"attempts a join events e on e.attempt_id = a.id where a.call_id = c.id and e.kind = '{kind}'"


def _by_field(key: str) -> str:
    """Each collected field's latest `key`. A field whose value was taken back is left out."""
    return f"""(select coalesce(jsonb_object_agg(name, data -> '{key}'), '{{}}') from (
        select distinct on (1) e.data ->> 'name' as name, e.data from {_events("field")}
        order by 1, a.id desc, e.index desc) latest
        where data ->> 'value' is not null and data ->> '{key}' is not null)"""


FIELDS = _by_field("value")
FIELD_WORDS = _by_field("words")
REMARKS = _list_of(
    "e.data || jsonb_build_object('attempt_id', a.id, 'at_ms', e.at_ms)", _events("remark"), "a.id, e.index"
)
"""These three are expressions over `calls c`."""


def record_sql(*, full: bool) -> str:
    """An expression over `calls c`. A full record adds events, the line's report and deliveries."""
    turns = _list_of("to_jsonb(t) - 'attempt_id'", "turns t where t.attempt_id = a.id", "t.index")
    attempt = _pairs("a", "id route started_at ended_at end_reason detail rung answered recording")
    attempt += f", 'turns', {turns}"
    call = _pairs(
        "c",
        "id profile phone lang zone direction trial tenant reference payload status reason outcome"
        " callback_at parent_id campaign_id due_at created_at finished_at profile_version analysis",
    )
    call += f", 'fields', {FIELDS}, 'field_words', {FIELD_WORDS}, 'remarks', {REMARKS}"
    if full:
        event = "e.data || jsonb_build_object('kind', e.kind, 'at_ms', e.at_ms)"
        events = _list_of(event, "events e where e.attempt_id = a.id", "e.index")
        attempt += f", 'report', a.report, 'events', {events}"
        delivery = f"jsonb_build_object({_pairs('o', 'id kind status tries error delivered_at')})"
        call += f", 'deliveries', {_list_of(delivery, 'outbox o where o.call_id = c.id', 'o.id')}"
    attempts = _list_of(
        f"jsonb_build_object({attempt})",
        "attempts a where a.call_id = c.id and a.started_at is not null",
        "a.started_at, a.id",
    )
    return f"jsonb_build_object({call}, 'attempts', {attempts})"


_RECORD = {full: record_sql(full=full) for full in (False, True)}
_FILTERS = ("profile", "status", "outcome", "tenant", "reference", "phone", "campaign_id")


@asynccontextmanager
async def planned(store: Store) -> AsyncIterator[asyncpg.Connection]:
    """A transaction that plans each query afresh, as the best index depends on how rare its values are."""
    async with store.transaction() as connection:
        await connection.execute("set local plan_cache_mode = force_custom_plan; set local jit = off")
        yield connection


def no_such_call(call_id: str) -> NotFound:
    return NotFound(f"there is no call {call_id[:40]!r}")


async def get_call(store: Store, call_id: str, *, full: bool = True) -> Record:
    query = f"select {_RECORD[full]} from calls c where id = $1"
    record: Record | None = await store.pool.fetchval(query, call_id) if is_id(call_id) else None
    if record is None:
        raise no_such_call(call_id)
    if record["phone"].startswith("+"):
        record["zone"] = zones_of(record["phone"], record["zone"], "")[0].key
    return record


async def list_calls(
    store: Store, *, before: str | None = None, limit: int = 50, **equal: str | None
) -> list[Record]:
    """Newest first. `before` is the last id of the previous page; `equal` filters on columns."""
    terms = {f"{name} =": equal.pop(name, None) for name in _FILTERS} | {"id <": before}
    assert not equal, f"calls cannot be filtered by {list(equal)}"
    given = {term: value for term, value in terms.items() if value is not None}
    where = "".join(f" and {term} ${number}" for number, term in enumerate(given, 2))
    async with planned(store) as connection:
        rows = await connection.fetch(
            f"""select {_RECORD[False]}
                from (select * from calls where true{where} order by id desc limit $1) c order by id desc""",
            limit,
            *given.values(),
        )
    return [row[0] for row in rows]


async def follow(store: Store, call_id: str) -> AsyncIterator[Record]:
    """The record now and after each change, until the call is over. It works from any process."""
    last = None
    with store.signals.watch(call_id) as wake:
        while True:
            with suppress(*OUTAGE):
                if (record := await get_call(store, call_id)) != last:
                    last = record
                    yield record
                if record["status"] not in UNFINISHED:
                    return
            await nap(wake, 1)
