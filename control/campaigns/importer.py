"""Turns a spreadsheet into a campaign, all at once or not at all."""

import asyncio
import hashlib
import re
import unicodedata
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import asyncpg
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from haanji.control.calls.dispatch import DRY_RUN
from haanji.control.calls.subjects import calls_about, subject, subject_field
from haanji.control.campaigns.groups import Row, grouped
from haanji.control.campaigns.rows import RowReader
from haanji.control.campaigns.sheet import Sheet, open_sheet
from haanji.control.control_plane import ControlPlane
from haanji.control.db.signals import QUEUE, notify
from haanji.control.ids import new_id
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import Withdrawn

LeftOut = Literal["refused", "skipped", "repeated"]
_MOST_LISTED = 1000
_SAMPLE = 5
_BATCH = 500
_NUMBER_AS_TEXT = re.compile(
    r"=(?=[+0]|\d{1,30}\.)\+?0{0,30}(\d{1,30}(?:\.\d{0,9}[1-9])?)\.?0{0,9}$", re.MULTILINE
)

# A row that never rang does not count as imported, and once the dialler is live, nor does a dry run.
_FREE_KEYS = """
update calls set key = null
where status <> 'done' and profile = $1 and campaign_id is not null and key is not null
  and (status = 'dry_run' and $2
       or status = 'cancelled' and not exists (select from attempts where call_id = calls.id and rung))"""

# It takes a JSON list of `_Entry.call`, which costs us far less to send than an array for each column.
# A row that another tenant has imported is no repeat, so it gets a key with this tenant's name in it.
_INSERT = f"""
insert into calls (id, campaign_row, key, phone, lang, payload, status, reason, finished_at,
                   campaign_id, profile, tenant, max_attempts, backoff_s, retry_hangup)
select (call ->> 0)::uuid, (call -> 1)::integer, own.key, call ->> 4, call ->> 5, call -> 7,
       case when dry then 'dry_run' else 'queued' end,
       case when dry then '{DRY_RUN}' end, case when dry then moment() end, $2, $3, $4, $5, $6, $7
from jsonb_array_elements($1::text::jsonb) as call, cast(call -> 6 as boolean) as dry,
    lateral (select case when $4::text is not null and exists (
        select from calls where key in (call ->> 2, (call ->> 2) || '/' || $4) and profile = $3
          and (tenant <> $4 or key <> call ->> 2))
        then (call ->> 2) || '/' || $4 else call ->> 2 end as key) own
where call ->> 3 is null or not exists (
    select from calls where key = call ->> 3 and profile = $3 and (tenant <> $4) is not true)
on conflict (key, profile) where key is not null do nothing
returning campaign_row, status = 'dry_run', (select true from do_not_call where phone = calls.phone)"""


class ImportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    profile: str
    name: str = Field(default="Campaign", max_length=255)
    lang: str | None = Field(default=None, description="For rows that name no language.")
    tenant: str | None = Field(default=None, max_length=255)
    column: list[str] = Field(default=[], description="`field=Heading`, or `field=One+Another` to join two.")
    set: list[str] = Field(default=[], description="`field=value`, for rows that have no value of their own.")
    sheet: str | None = None
    encoding: str = "utf-8-sig"
    preview: bool = Field(default=False, description="Report what would happen, and change nothing.")
    paused: bool = Field(default=False, description="Import now, and dial after `resume`.")
    again: bool = Field(default=False, description="Also ring rows that an earlier import had.")


@dataclass(slots=True)
class Summary:
    """Several rows that make one call count once. Each list stops at 1,000 entries."""

    id: str | None = None
    """None after a preview, or if no row was new."""
    columns: dict[str, str] = field(default_factory=dict)
    accepted: int = 0
    """The sum of the next three."""
    will_ring: int = 0
    dry_run: int = 0
    do_not_call: int = 0
    repeated: int = 0
    skipped: int = 0
    """Rows that need no call: hidden ones, and those that the profile leaves out."""
    refused: int = 0
    problems: list[dict[str, Any]] = field(default_factory=list)
    skipped_rows: list[dict[str, Any]] = field(default_factory=list)
    repeated_rows: list[int] = field(default_factory=list)
    do_not_call_rows: list[int] = field(default_factory=list)
    sample: list[dict[str, Any]] = field(default_factory=list)


@dataclass(slots=True)
class _Entry:
    """The rows of one call, and what became of them."""

    rows: list[Row]
    call: tuple[Any, ...] | None = None
    """Its id, row, key, literal key, phone, language, whether it is a dry run, and payload."""
    left_out: LeftOut | None = None
    reason: str | None = None


async def import_campaign(plane: ControlPlane, path: Path, options: ImportOptions) -> Summary:
    job = _Import(plane, options)
    opening = open_sheet(path, job.chosen, sheet=options.sheet, encoding=options.encoding)
    async with opening as sheet, plane.store.pool.acquire() as connection:
        transaction = connection.transaction()
        await transaction.start()
        try:
            await job.run(connection, sheet)
        finally:
            await (transaction.commit() if job.summary.id else transaction.rollback())
        if job.summary.id and job.summary.accepted > 10 * _BATCH:  # Plans may be stale.
            await connection.execute("analyze calls (status, lane, due_at, campaign_id)")
    return job.summary


def _pairs(option: list[str], form: str) -> dict[str, str]:
    for pair in option:
        if "=" not in pair:
            raise HaanjiError(f"write {form}, not {pair[:60]!r}")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in option)}


def _as_resaved(facts: str) -> str:
    """Lines of `field=value` once a spreadsheet has taken them for numbers, so that 0042 and 42 are one."""
    return unicodedata.normalize("NFC", _NUMBER_AS_TEXT.sub(lambda number: f"={number[1]}", facts))


class _Import:
    def __init__(self, plane: ControlPlane, options: ImportOptions) -> None:
        self._plane = plane
        self._options = options
        self._profile = plane.catalog.get(options.profile)
        self._id = new_id()
        self.chosen = _pairs(options.column, "a column as field=Heading")
        self.summary = Summary()

    async def run(self, connection: asyncpg.Connection, sheet: Sheet) -> None:
        summary, options, profile = self.summary, self._options, self._profile
        given = _pairs(options.set, "a value as field=value")
        reader = RowReader(self._plane, profile, sheet, self.chosen, given, options.lang)
        summary.columns = {
            name: " + ".join(sheet.header[at] for at in columns) for name, columns in reader.columns.items()
        }
        # Imports of one profile take turns, so that two copies of a file cannot each get half its rows.
        await connection.execute("select pg_advisory_xact_lock(1, hashtext($1))", profile.name)
        await connection.execute(_FREE_KEYS, profile.name, self._plane.dialer.mode == "live")
        storing: asyncio.Task[None] | None = None
        try:
            async for batch in self._batches(sheet, reader):  # Postgres takes one while we check the next.
                if storing:
                    await storing
                storing = asyncio.create_task(self._store(connection, batch))
        finally:
            if storing:
                await storing
        if not summary.accepted + summary.repeated + summary.refused + summary.skipped:
            raise HaanjiError("the file has no rows below its header")
        if options.preview or not summary.accepted:
            return
        rehearsed = summary.dry_run and not summary.will_ring
        await connection.execute(
            """insert into campaigns (id, profile, name, state, fields, header,
                                      accepted, repeated, skipped, refused, problems, tenant)
               values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)""",
            *(self._id, profile.name, options.name),
            "dry_run" if rehearsed else "paused" if options.paused else "running",
            *(list(summary.columns), [heading.replace("\0", "") for heading in sheet.header]),
            *(summary.accepted, summary.repeated, summary.skipped, summary.refused, summary.problems),
            options.tenant or None,
        )
        await notify(connection, QUEUE)
        summary.id = self._id

    async def _batches(self, sheet: Sheet, reader: RowReader) -> AsyncIterator[list[_Entry]]:
        batch: list[_Entry] = []
        async for rows in grouped(sheet.rows, reader.group if reader.layout else None):
            # A filter on an order's own columns hides the rows of its further items, which still count.
            if sheet.hidden and all(sheet.hides(number) for number, _ in rows):
                batch.append(_Entry(rows, left_out="skipped", reason="it is hidden in the workbook"))
            elif len(rows) == 1:
                batch.append(self._read(reader, rows))
            else:
                distinct: dict[tuple[str, ...], Row] = {}
                copies = [row for row in rows if distinct.setdefault(tuple(row[1]), row) is not row]
                batch.append(entry := self._read(reader, list(distinct.values())))
                reason = entry.reason or f"it is the same as a row of the call at row {rows[0][0]}"
                batch += [_Entry([row], None, entry.left_out or "repeated", reason) for row in copies]
            if len(batch) >= _BATCH:
                yield batch
                batch = []
        if batch:
            yield batch

    def _read(self, reader: RowReader, rows: list[Row]) -> _Entry:
        try:
            phone, lang, payload = reader.read(rows)
        except HaanjiError as error:
            reason = str(error).replace("\0", "")  # It may quote a cell, and Postgres stores no NUL.
            return _Entry(rows, None, "skipped" if isinstance(error, Withdrawn) else "refused", reason)
        number = rows[0][0]
        if len(self.summary.sample) < _SAMPLE:
            self.summary.sample.append({"row": number, "phone": phone, "lang": lang, "payload": payload})
        literal = "\n".join(sorted([f"{name}={value}" for name, value in payload.items()]))
        resaved = _as_resaved(literal)
        # Stored keys may have been made from the values just as they were written.
        keys = self._key(phone, resaved), None if literal == resaved else self._key(phone, literal)
        dry_run = self._plane.dispatcher.is_dry_run(phone)
        return _Entry(rows, (new_id(), number, *keys, phone, lang, dry_run, payload))

    def _key(self, phone: str, facts: str) -> str:
        identity = f"{self._id if self._options.again else ''}{phone}{facts.casefold()}"
        return "row:" + hashlib.blake2b(identity.encode(), digest_size=12).hexdigest()

    async def _store(self, connection: asyncpg.Connection, batch: list[_Entry]) -> None:
        added = {}
        await self._leave_out_triggered(connection, batch)
        if calls := [entry.call for entry in batch if entry.call]:
            rules = self._plane.dispatcher.calling(self._profile)
            inserted = await connection.fetch(
                _INSERT,
                to_json(calls).decode(),
                *(self._id, self._profile.name, self._options.tenant or None),
                *(rules.attempts, rules.backoff, rules.retry_hangup),
            )
            added = {number: (dry, blocked) for number, dry, blocked in inserted}
        for entry in batch:
            if entry.call and entry.rows[0][0] not in added:
                entry.left_out, entry.reason = "repeated", "it was imported before"
            self._count(entry, *added.get(entry.rows[0][0], ()))
        if not self._options.preview:
            rows = [
                (self._id, number, entry.rows[0][0], to_json(cells).decode(), entry.left_out, entry.reason)
                for entry in batch
                for number, cells in entry.rows
            ]
            await connection.copy_records_to_table("campaign_rows", records=rows)

    async def _leave_out_triggered(self, connection: asyncpg.Connection, batch: list[_Entry]) -> None:
        if self._options.again or not (name := subject_field(self._profile)):
            return
        rows = [(entry, entry.call[4], entry.call[7].get(name)) for entry in batch if entry.call]
        phones = [phone for _, phone, _ in rows]
        called = await calls_about(connection, name, phones, self._options.tenant or None, imported=False)
        for entry, phone, value in rows if called else ():
            if first := called.get(subject(phone, value)):
                entry.call, entry.left_out, entry.reason = (
                    None,
                    "repeated",
                    f"it already has call {first['id']}",
                )

    def _count(self, entry: _Entry, dry: bool = False, blocked: bool = False) -> None:
        summary, number = self.summary, entry.rows[0][0]
        summary.accepted += entry.left_out is None
        if entry.left_out == "refused":
            summary.refused += 1
            _list(summary.problems, {"row": number, "problem": entry.reason})
        elif entry.left_out == "skipped":
            summary.skipped += 1
            _list(summary.skipped_rows, {"row": number, "reason": entry.reason})
        elif entry.left_out == "repeated":
            summary.repeated += 1
            _list(summary.repeated_rows, number)
        elif dry:
            summary.dry_run += 1
        elif blocked:
            summary.do_not_call += 1
            _list(summary.do_not_call_rows, number)
        else:
            summary.will_ring += 1


def _list(listed: list[Any], item: Any) -> None:
    if len(listed) < _MOST_LISTED:
        listed.append(item)
