"""A campaign's results as CSV that a spreadsheet opens without running or rounding anything."""

import csv
import io
import re
from collections.abc import AsyncIterator, Iterable
from typing import Any

from haanji.control.campaigns.columns import LANG, PHONE
from haanji.control.campaigns.manage import Campaign
from haanji.control.store import Store

_NOT_KEPT_AS_TEXT = re.compile(r"\s*[-+=@＋＝－＠]|[\t\r\n]|[\d\s.,/:%-]+$|\d+[eE][-+]?\d+$")
_RESULT = ("status", "outcome", "reason", "attempts", "callback_at", "finished_at", "id")
_PAGE_ROWS = 100

# A row that led to callbacks shows the latest of its calls.
_PAGE = f"""
select distinct on (campaign_row) *,
       (select count(*) from attempts where call_id = calls.id and rung) as attempts
from calls where campaign_id = $1 and campaign_row > $2 order by campaign_row, id desc limit {_PAGE_ROWS}"""


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    if isinstance(value, str) and _NOT_KEPT_AS_TEXT.match(value):
        return f"'{value}"
    return value.isoformat(timespec="seconds") if hasattr(value, "isoformat") else value


def _lines(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    # Quoting all text keeps a semicolon from starting a new cell where that is the separator.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


async def results_csv(store: Store, campaign: Campaign) -> AsyncIterator[str]:
    fields = [name for name in campaign["fields"] if name not in (PHONE, LANG)]
    yield "\ufeff" + _lines([["row", PHONE, LANG, *fields, *_RESULT[:-1], "call_id"]])
    after = 0
    while page := await store.pool.fetch(_PAGE, campaign["id"], after):
        after = page[-1]["campaign_row"]
        yield _lines(
            [
                call["campaign_row"],
                call[PHONE],
                call[LANG],
                *map(call["payload"].get, fields),
                *map(call.get, _RESULT),
            ]
            for call in page
        )
    blanks = [""] * (2 + len(fields))
    yield _lines(
        [refused["row"], *blanks, "refused", "", refused["problem"], 0, "", "", ""]
        for refused in campaign["problems"]
    )
