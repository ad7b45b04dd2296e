"""What needs a person. Triggers add the rows; this reads them with the caller's words, and closes them."""

from collections.abc import AsyncIterator
from datetime import datetime
from itertools import takewhile
from typing import Any, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

import asyncpg
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from haanji.control.calls.records import FIELD_WORDS, FIELDS, REMARKS, planned
from haanji.control.gateway.core import SET_OUTCOME
from haanji.control.store import NotFound, Store
from haanji.pipeline.profile.profile import HUMAN

FollowUp = dict[str, Any]
Kind = Literal["escalation", "correction", "hand_over", "bad_number", "question", "remark"]
Status = Literal["open", "done"]

_REASONS = {
    "correction": "The caller wants something changed",
    "hand_over": "The call was handed over to a person",
    "asked": "The caller asked for a person",
    "question": "The agent could not answer a question",
    "remark": "The caller said something that the agent could not act on",
    "bad_number": "The carrier says that the number does not exist",
    "country_not_allowed": "The number is in a country that may not be rung",
}

# The `cause` is the escalation's audit entry, or the last one that handed the call over.
_SELECT = f"""
select to_jsonb(f) - 'subject' - 'signs' || jsonb_build_object(
           'phone', c.phone, 'reference', c.reference, 'payload', c.payload, 'outcome', c.outcome,
           'fields', {FIELDS}) as item,
       c.reason, {FIELD_WORDS} as field_words, {REMARKS} as remarks,
       (select entry from audit where call_id = c.id and (
            id = f.subject or f.kind <> 'escalation' and entry ->> 'outcome' = 'human')
        order by id desc limit 1) as cause,
       (select coalesce(jsonb_agg(said order by attempt_id, index), '[]') from (
            select attempt_id, index, text, start_ms, end_ms, recording
            from attempts a join turns on attempt_id = a.id
            where a.call_id = c.id and role = 'caller' and text <> '') said) as said
from (select * from follow_ups where {{where}} order by id desc limit $1) f join calls c on c.id = f.call_id
order by f.id desc"""

_CHANGE = """
update follow_ups set status = coalesce($2, status), note = coalesce($3, note), changed_by = $4,
    changed_at = moment() where id = $1"""
_TESTS = {"before": "id <", "since": "created_at >=", "until": "created_at <"}
_COLUMNS = (
    *("id", "created_at", "kind", "status", "reason", "words", "phone", "tenant", "profile", "reference"),
    *("payload", "fields", "outcome", "note", "changed_by", "changed_at", "call_id"),
)


class Filters(BaseModel):
    model_config = ConfigDict(extra="forbid")

    status: Status | Literal["all"] = "open"
    kind: Kind | None = None
    profile: str | None = None
    tenant: str | None = None
    call_id: UUID | None = None
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    before: int | None = Field(default=None, ge=0, lt=2**63, description="`next` from the page before.")
    limit: int = Field(default=50, ge=1, le=200)


async def list_follow_ups(store: Store, filters: Filters) -> tuple[list[FollowUp], int | None]:
    """A page, newest first, and the `before` of the next one."""
    wanted = filters.model_dump(exclude={"limit", "status"} if filters.status == "all" else {"limit"})
    found = await _select(store, filters.limit + 1, wanted)
    page = found[: filters.limit]
    return page, page[-1]["id"] if len(found) > len(page) else None


async def get_follow_up(store: Store, follow_up_id: int) -> FollowUp:
    if not (found := await _select(store, 1, {"id": follow_up_id})):
        raise NotFound(f"there is no follow-up {follow_up_id}")
    return found[0]


async def change_follow_up(
    store: Store, follow_up_id: int, *, by: str, status: Status | None = None, note: str | None = None
) -> FollowUp:
    await store.pool.execute(_CHANGE, follow_up_id, status, note, by)
    return await get_follow_up(store, follow_up_id)


async def note_action(
    connection: asyncpg.Connection, call_id: str, *, by: str, note: str, done: bool
) -> None:
    """Notes an operator action on its call's follow-up, and closes that if it is `done`."""
    await connection.execute(
        """update follow_ups set status = $2, note = concat_ws(' ', nullif(note, ''), $3::text),
               changed_by = $4, changed_at = moment() where subject = $1""",
        *(call_id, "done" if done else "open", note, by),
    )


async def follow_up_rows(store: Store, filters: Filters, zone: ZoneInfo) -> AsyncIterator[list[Any]]:
    """A header, then every match as a spreadsheet's row."""

    def cell(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return "; ".join(f"{key}: {each}" for key, each in value.items())
        return datetime.fromisoformat(value).astimezone(zone) if value and name.endswith("_at") else value

    yield list(_COLUMNS)
    while True:
        page, before = await list_follow_ups(store, filters)
        for item in page:
            yield [cell(name, item[name]) for name in _COLUMNS]
        if before is None:
            return
        filters = filters.model_copy(update={"before": before})


async def _select(store: Store, limit: int, wanted: dict[str, Any]) -> list[FollowUp]:
    given = {name: value for name, value in wanted.items() if value is not None}
    tests = [f"{_TESTS.get(name, f'{name} =')} ${number}" for number, name in enumerate(given, 2)]
    async with planned(store) as connection:
        query = _SELECT.replace("{where}", " and ".join(["true", *tests]))
        rows = await connection.fetch(query, limit, *given.values())
    return [_described(row) for row in rows]


def _described(row: asyncpg.Record) -> FollowUp:
    item: FollowUp = row["item"]
    quotes = _quotes(row)
    return item | {"reason": _reason(row), "words": " … ".join(q["text"] for q in quotes), "quotes": quotes}


def _reason(row: asyncpg.Record) -> str:
    kind, cause = row["item"]["kind"], row["cause"] or {}
    arguments = cause.get("arguments", {})
    if kind == "escalation":
        details = ", ".join(str(value) for value in arguments.values() if value)
        reason = ": ".join(filter(None, (cause.get("tool", kind).replace("_", " "), details)))
    elif kind == "bad_number" and not cause:
        reason = _REASONS.get(row["reason"], row["reason"] or "The caller says that it is a wrong number")
    elif kind == "hand_over" and not cause and row["item"]["outcome"] != HUMAN:
        reason = _REASONS["asked"]
    elif kind == "correction" and cause.get("tool") == SET_OUTCOME:  # Its reason only names a step.
        reason = _REASONS[kind]
    else:
        reason = str(arguments.get("reason") or _REASONS.get(kind, _REASONS["hand_over"]))
    return reason[:1].upper() + reason[1:]


def _quotes(row: asyncpg.Record) -> list[dict[str, Any]]:
    """The words that the follow-up rests on, in the order said, each with its place in the recording."""
    said, cause = row["said"], row["cause"] or {}
    # A correction's last words are only the yes to its read-back.
    texts = {} if row["item"]["kind"] == "correction" else {cause.get("words"): None}
    if row["item"]["kind"] == "escalation":  # Its last words are often just the yes that sent it.
        told = [str(value) for value in cause.get("arguments", {}).values()]
        texts |= {turn["text"]: None for turn in said if turn["text"] in told}
    else:
        texts |= dict.fromkeys(row["field_words"].values())
        texts |= {remark["words"]: remark["why"] for remark in row["remarks"]}
    quotes: dict[Any, dict[str, Any]] = {}
    for text, why in texts.items():
        if not text:
            continue
        turns = _turns_of(text, said)
        whole = " ".join(turn["text"] for turn in turns)
        quote = _quote(whole if text in whole else text, turns)
        quotes.setdefault(quote["text"], quote)["why"] = why
    if not quotes and said:
        return [_quote(said[-1]["text"], said[-1:])]
    return sorted(quotes.values(), key=lambda quote: (quote["attempt_id"] or "", quote["start_ms"] or 0))


def _turns_of(text: str, said: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The last turn that has these words or, if the caller paused in them, the run of turns."""
    if holding := [turn for turn in said if text in turn["text"]]:
        return ([turn for turn in holding if turn["text"] == text] or holding)[-1:]
    for first in (at for at, turn in enumerate(said) if text.startswith(turn["text"])):
        run = list(takewhile(lambda turn: turn["text"] in text, said[first:]))
        if text in " ".join(turn["text"] for turn in run):
            return run
    return []


def _quote(text: str, turns: list[dict[str, Any]]) -> dict[str, Any]:
    first, last = (turns[0], turns[-1]) if turns else ({}, {})
    return {
        "text": text,
        "why": None,
        "attempt_id": first.get("attempt_id"),
        "start_ms": first.get("start_ms"),
        "end_ms": last.get("end_ms"),
        "audio": f"/attempts/{first['attempt_id']}/recording" if first.get("recording") else None,
    }
