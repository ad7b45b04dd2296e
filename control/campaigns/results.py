"""A campaign's results: the file's own rows, each followed by what became of its call."""

import asyncio
import json
from collections import defaultdict
from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

import asyncpg

from haanji.control.calls.records import FIELD_WORDS, FIELDS, REMARKS, UNFINISHED
from haanji.control.campaigns.columns import LANG, PHONE
from haanji.control.campaigns.manage import Campaign
from haanji.control.phones import zones_of
from haanji.control.store import Store

_PAGE_ROWS = 200
_ROWS_BETWEEN_YIELDS = 10

_ROWS = f"""
select first_row, number, cells, left_out, reason from campaign_rows
where campaign_id = $1 and (first_row, number) > ($2, $3) order by first_row, number limit {_PAGE_ROWS}"""
_ROWS_NOT_KEPT = f"""
select distinct campaign_row as first_row, campaign_row as number, '[]' as cells, null as left_out
from calls where campaign_id = $1 and campaign_row > greatest($2::integer, $3::integer)
order by 1 limit {_PAGE_ROWS}"""

# Why a call ended as it did: the `reason` that a tool was given or, if that is blank, what led to the tool.
_CALLS = f"""
select c.*, {FIELDS} as fields, {FIELD_WORDS} as field_words, {REMARKS} as remarks,
       (select count(*) from attempts where call_id = c.id and rung) as attempts,
       (select coalesce(nullif(t.tool_arguments ->> 'reason', ''), (
                   select text from turns where attempt_id = t.attempt_id and role = 'caller'
                   and index < t.index order by index desc limit 1))
        from turns t where t.attempt_id = c.outcome_attempt and t.tool_arguments ? 'reason'
          and t.tool_result ->> 'status' = 'done' order by t.index desc limit 1) as reason_given
from calls c where campaign_id = $1 and campaign_row between $2 and $3 order by id"""

_COLLECTED = """
select distinct e.data ->> 'name' from calls c join attempts a on a.call_id = c.id
join events e on e.attempt_id = a.id and e.kind = 'field' where c.campaign_id = $1 order by 1"""


async def result_rows(store: Store, campaign: Campaign) -> AsyncIterator[list[Any]]:
    """The header, and then a row for each row of the file."""
    own = campaign["header"]
    read = [PHONE, LANG, *(name for name in campaign["fields"] if name not in (PHONE, LANG))]
    added = [name for name in read if name not in own]
    first, last = ["status", "outcome", "reason", "attempts", "callback_at"], ["finished_at", "call_id"]
    collected = [name for (name,) in await store.pool.fetch(_COLLECTED, campaign["id"]) if name != "reason"]
    taken = {*own, *added}
    headings = [f"call_{name}" if name in taken else name for name in ("row", *first, "remarks", *last)]
    taken.update(headings)
    extra = [f"said_{name}" if name in taken else name for name in collected]
    yield [*own, headings[0], *added, *headings[1:-3], *extra, *headings[-3:]]

    def line(number: int, cells: list[str], result: dict[str, Any]) -> list[Any]:
        values, fields = result.get("values", {}), result.get("fields", {})
        cells = (cells + [""] * len(own))[: len(own)]
        if PHONE in own and PHONE in values:
            cells[own.index(PHONE)] = values[PHONE]
        told = [*map(result.get, first), *map(fields.get, collected), *map(result.get, ("remarks", *last))]
        return [*cells, number, *map(values.get, added), *told]

    after = (0, 0)
    while page := await store.pool.fetch(_ROWS if own else _ROWS_NOT_KEPT, campaign["id"], *after):
        after = page[-1]["first_row"], page[-1]["number"]
        calls = defaultdict(list)
        for call in await store.pool.fetch(_CALLS, campaign["id"], page[0]["first_row"], after[0]):
            calls[call["campaign_row"]].append(call)
        for count, row in enumerate(page):
            if count % _ROWS_BETWEEN_YIELDS == 0:  # Calls may share this event loop.
                await asyncio.sleep(0)
            if row["left_out"]:
                yield line(row["number"], json.loads(row["cells"]), _left_out(row["left_out"], row["reason"]))
            elif row["first_row"] in calls:
                yield line(row["number"], json.loads(row["cells"]), _result(calls[row["first_row"]]))
    for refused in () if own else campaign["problems"]:
        yield line(refused["row"], [], _left_out("refused", refused["problem"]))


def _left_out(status: str, reason: str) -> dict[str, Any]:
    return {"status": status, "reason": reason, "attempts": 0}


def _result(calls: list[asyncpg.Record]) -> dict[str, Any]:
    """One row's call and its callbacks as one result. Until a callback is made, the request for it stands."""
    latest = calls[-1]
    waiting = len(calls) > 1 and latest["status"] in UNFINISHED
    decided = calls[-2] if waiting or (len(calls) > 1 and not latest["attempts"]) else latest
    fields = {name: value for call in calls for name, value in call["fields"].items()}
    remarks = [remark["words"] for call in calls for remark in call["remarks"]]
    words = [said for call in calls for said in call["field_words"].values()]
    promised = [call["callback_at"] for call in calls if call["callback_at"]]

    def local(moment: datetime | None) -> datetime | None:
        return moment and moment.astimezone(zones_of(latest["phone"], latest["zone"], "")[0])

    return {
        "values": {**latest["payload"], PHONE: latest["phone"], LANG: latest["lang"]},
        "status": "callback_waiting" if waiting else latest["status"],
        "outcome": decided["outcome"],
        "reason": latest["reason"] or decided["reason_given"] or decided["fields"].get("reason"),
        "attempts": sum(call["attempts"] for call in calls),
        "callback_at": local(promised[-1] if promised else None),
        "fields": fields,
        "remarks": " | ".join(dict.fromkeys(filter(None, [*remarks, *words]))),
        "finished_at": local(latest["finished_at"]),
        "call_id": decided["id"],
    }
