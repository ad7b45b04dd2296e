"""Turns a spreadsheet into a campaign, all at once or not at all."""

import asyncio
import hashlib
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import asyncpg
from pydantic import BaseModel, ConfigDict, Field

from haanji.control.calls.dispatch import DRY_RUN
from haanji.control.campaigns.columns import LANG, PHONE, match_columns
from haanji.control.campaigns.sheet import Sheet, open_sheet
from haanji.control.control_plane import ControlPlane
from haanji.control.db.signals import QUEUE, notify
from haanji.control.ids import new_id
from haanji.pipeline.errors import HaanjiError

_MOST_ROWS = 1_000_000
_MOST_PROBLEMS = 1000
_SAMPLE = 5
_BATCH = 500
_ROWS_BETWEEN_YIELDS = 20  # About a millisecond, since calls may share this event loop.
_ONCE_ROUNDED = re.compile(r"\d{3,}0{6}([.,]0+)?")
_FORMULA_ERRORS = frozenset({"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#ERROR!"})
_LOST_LETTERS = re.compile(r"(?<![^\s,])\?{2,}(?![^\s,])")
_NUMERIC = ("number", "integer")
_POINT_OR_THOUSANDS = re.compile(r"(?<![\d,])[1-9]\d{0,2}\.\d{3}(?!\d)")
_TEXT_MARK = re.compile(r"""'(?=[-+=@\d])(.*)|="(.*)\"""", re.DOTALL)
_LANGUAGE_NAMES = {"hindi": "hi", "english": "en", "हिंदी": "hi", "हिन्दी": "hi"}

_INSERT = f"""
with added as (
    insert into calls (id, campaign_row, key, phone, lang, payload, status, reason, finished_at,
                       campaign_id, profile, tenant, max_attempts, backoff_s, retry_hangup)
    select id, number, key, phone, lang, $7::jsonb -> (place::integer - 1),
           case when dry then 'dry_run' else 'queued' end,
           case when dry then '{DRY_RUN}' end, case when dry then moment() end, $8, $9, $10, $11, $12, $13
    from unnest($1::uuid[], $2::integer[], $3::text[], $4::text[], $5::text[], $6::boolean[])
         with ordinality as row(id, number, key, phone, lang, dry, place)
    on conflict (key, profile) where key is not null do nothing returning status)
select count(*), count(*) filter (where status = 'dry_run') from added"""


class ImportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    profile: str
    name: str = Field(default="Campaign", max_length=255)
    lang: str | None = Field(default=None, description="For rows that name no language.")
    tenant: str | None = Field(default=None, max_length=255)
    column: list[str] = Field(default=[], description="`field=Heading`, where the heading is not recognised.")
    sheet: str | None = None
    encoding: str = "utf-8-sig"
    preview: bool = Field(default=False, description="Report what would happen, and change nothing.")
    paused: bool = Field(default=False, description="Import now, and dial after `resume`.")
    again: bool = Field(default=False, description="Also ring rows that an earlier import had.")


@dataclass(slots=True)
class Summary:
    id: str | None = None
    """None after a preview, or if no row was new."""
    columns: dict[str, str] = field(default_factory=dict)
    accepted: int = 0
    dry_run: int = 0
    """How many of the accepted rows will not ring, because of `dialer.mode`."""
    repeated: int = 0
    refused: int = 0
    problems: list[dict[str, Any]] = field(default_factory=list)
    sample: list[dict[str, Any]] = field(default_factory=list)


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
        if job.summary.id and job.summary.accepted > 10 * _BATCH:
            await connection.execute(
                "analyze calls (status, lane, due_at, campaign_id)"
            )  # Plans may be stale.
    return job.summary


class _Import:
    def __init__(self, plane: ControlPlane, options: ImportOptions) -> None:
        self._dispatcher = plane.dispatcher
        self._options = options
        self._profile = plane.catalog.get(options.profile)
        self._id = new_id()
        self._live = plane.dialer.mode == "live"
        self._numbers = [name for name, spec in self._profile.spec.payload.items() if spec.type in _NUMERIC]
        self._languages = {"": self._dispatcher.language(self._profile, options.lang)}
        if any("=" not in pair for pair in options.column):
            raise HaanjiError("--column takes field=Heading")
        self.chosen = {
            name.strip(): heading for name, _, heading in (p.partition("=") for p in options.column)
        }
        self.summary = Summary()

    async def run(self, connection: asyncpg.Connection, sheet: Sheet) -> None:
        summary, options, profile = self.summary, self._options, self._profile
        fields = {name: spec.required for name, spec in profile.spec.payload.items()}
        columns = match_columns(sheet.header, fields, self.chosen)
        summary.columns = {name: sheet.header[index] for name, index in columns.items()}
        # Imports of one profile take turns, so that two copies of a file cannot each get half its rows.
        await connection.execute("select pg_advisory_xact_lock(1, hashtext($1))", profile.name)
        if self._live:
            await connection.execute(
                "update calls set key = null where status = 'dry_run' and campaign_id is not null"
                " and profile = $1 and key is not null",
                profile.name,
            )
        inserting: asyncio.Task[None] | None = None
        try:
            async for batch in self._batches(sheet, columns):  # Postgres takes one while we check the next.
                if inserting:
                    await inserting
                inserting = asyncio.create_task(self._insert(connection, batch))
        finally:
            if inserting:
                await inserting
        if not summary.accepted + summary.repeated + summary.refused:
            raise HaanjiError("the file has no rows below its header")
        if options.preview or not summary.accepted:
            return
        state = (
            "dry_run" if summary.dry_run == summary.accepted else "paused" if options.paused else "running"
        )
        await connection.execute(
            "insert into campaigns values ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            *(self._id, profile.name, options.name, state, list(summary.columns)),
            *(summary.accepted, summary.repeated, summary.refused, summary.problems),
        )
        await notify(connection, QUEUE)
        summary.id = self._id

    async def _batches(self, sheet: Sheet, columns: dict[str, int]) -> AsyncIterator[list[tuple[Any, ...]]]:
        batch = []
        width = len(sheet.header)
        for number, cells in sheet.rows:
            if number % _ROWS_BETWEEN_YIELDS == 0:
                await asyncio.sleep(0)
            if not any(cells) or cells == sheet.header:
                continue
            if number > _MOST_ROWS:
                raise HaanjiError(f"the file has over {_MOST_ROWS:,} rows: split it")
            try:
                if any(cells[width:]):
                    raise HaanjiError("it has more cells than the header: put text with separators in quotes")
                cells += [""] * (width - len(cells))
                values = {name: _unmarked(cells[at]) for name, at in columns.items() if cells[at]}
                batch.append(self._checked(number, values))
            except HaanjiError as error:
                self.summary.refused += 1
                if len(self.summary.problems) < _MOST_PROBLEMS:
                    self.summary.problems.append({"row": number, "problem": str(error)})
            if len(batch) == _BATCH:
                yield batch
                batch = []
        if batch:
            yield batch

    def _checked(self, number: int, values: dict[str, str]) -> tuple[Any, ...]:
        for broken in _FORMULA_ERRORS.intersection(values.values()):
            raise HaanjiError(f"it has the spreadsheet error {broken}")
        for name, text in values.items():
            if "??" in text and _LOST_LETTERS.search(text):
                raise HaanjiError(
                    f'`{name}` has ??? for letters that were lost in saving: use "CSV UTF-8" or .xlsx'
                )
        typed = values.pop(PHONE, "")
        if _ONCE_ROUNDED.fullmatch(typed):
            raise HaanjiError(
                f"the phone number {typed} looks rounded by a spreadsheet: if it is right, write it with a +"
            )
        phone = self._dispatcher.phone(typed)
        for name in self._numbers:
            if _POINT_OR_THOUSANDS.search(text := values.get(name, "")):
                raise HaanjiError(
                    f"`{name}` is {text}, where the point may mark thousands: write 2350 or 2.35"
                )
        named = values.pop(LANG, "").casefold()
        if named not in self._languages:
            self._languages[named] = self._dispatcher.language(
                self._profile, _LANGUAGE_NAMES.get(named, named)
            )
        lang = self._languages[named]
        payload = self._dispatcher.payload(self._profile, values, lang)
        if len(self.summary.sample) < _SAMPLE:
            self.summary.sample.append({"row": number, "phone": phone, "lang": lang, "payload": payload})
        facts = "\n".join(sorted([f"{name}={value}" for name, value in payload.items()]))
        identity = f"{self._id if self._options.again else ''}{phone}{facts.casefold()}"
        key = "row:" + hashlib.blake2b(identity.encode(), digest_size=12).hexdigest()
        return new_id(), number, key, phone, lang, self._dispatcher.rehearses(phone), payload

    async def _insert(self, connection: asyncpg.Connection, batch: list[tuple[Any, ...]]) -> None:
        rules = self._dispatcher.calling(self._profile)
        added, dry = await connection.fetchrow(
            _INSERT,
            *zip(*batch, strict=True),
            *(self._id, self._profile.name, self._options.tenant or None),
            *(rules.attempts, rules.backoff, rules.retry_hangup),
        )
        self.summary.accepted += added
        self.summary.dry_run += dry
        self.summary.repeated += len(batch) - added


def _unmarked(cell: str) -> str:
    """People and our own results keep a cell as text by writing '+91... or ="+91..."."""
    match = _TEXT_MARK.fullmatch(cell) if cell[:1] in "'=" else None
    return (match[1] or match[2]) if match else cell
