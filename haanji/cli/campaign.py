"""`haanji campaign`."""

import json
import sys
import zipfile
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from haanji.cli.common import ConfigOption, writing
from haanji.cli.control_plane import with_plane
from haanji.cli.database import with_store
from haanji.pipeline.errors import HaanjiError
from haanji.settings import load_settings

if TYPE_CHECKING:
    from haanji.control.campaigns.importer import Summary
    from haanji.control.store import Store

_SHOWN_PROBLEMS = 20
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class _StartByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # One word alone is a mistyped command, such as `stats`, unless it is a file that lacks its profile.
        starting = len(args) > 1 or any("." in word for word in args)
        starting = starting and args[0] not in (*self.commands, "--help")
        return super().parse_args(ctx, ["start", *args] if starting else args)


app = typer.Typer(
    cls=_StartByDefault, no_args_is_help=True, help="`haanji campaign PROFILE FILE` is short for `start`."
)


@app.command()
def start(
    profile: str,
    file: Path,
    preview: Annotated[bool, typer.Option("--preview", help="Show what would happen, and stop.")] = False,
    paused: Annotated[bool, typer.Option("--paused", help="Dial only after `resume`.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Also ring rows that were imported before.")] = False,
    lang: Annotated[str | None, typer.Option(help="For rows that name no language.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="field=Heading, or field=One+Another.")] = None,
    values: Annotated[list[str] | None, typer.Option("--set", help="field=value, for every row.")] = None,
    sheet: Annotated[str | None, typer.Option(help="Which sheet of a workbook.")] = None,
    encoding: Annotated[str, typer.Option(help="Of a CSV file, such as cp1252 or utf-16.")] = "utf-8-sig",
    tenant: Annotated[str | None, typer.Option(help="Whose calls these are, for filtering.")] = None,
    as_json: Json = False,
    config: ConfigOption = None,
) -> None:
    """Queue a call for each row of a CSV or xlsx file."""
    from haanji.control.campaigns.importer import ImportOptions, import_campaign

    options = ImportOptions(
        profile=profile,
        name=file.name,
        lang=lang,
        tenant=tenant,
        column=column or [],
        set=values or [],
        sheet=sheet,
        encoding=encoding,
        preview=preview,
        paused=paused,
        again=again,
    )
    summary = with_plane(config, lambda plane: import_campaign(plane, file, options))
    print(json.dumps(asdict(summary), ensure_ascii=False) if as_json else _told(summary, preview=preview))
    if summary.refused and not summary.accepted + summary.repeated + summary.skipped:
        raise typer.Exit(1)


def _told(summary: "Summary", *, preview: bool) -> str:
    lines = ["Columns: " + ", ".join(f"{name} = {heading!r}" for name, heading in summary.columns.items())]
    lines += [f"Row {row['row']}: {row['phone']} {row['lang']} {row['payload']}" for row in summary.sample]
    lines += [f"Row {each['row']} refused: {each['problem']}" for each in summary.problems[:_SHOWN_PROBLEMS]]
    lines += [
        f"Row {each['row']} skipped: {each['reason']}" for each in summary.skipped_rows[:_SHOWN_PROBLEMS]
    ]
    for what, numbers in (("Seen before", summary.repeated_rows), ("Do not call", summary.do_not_call_rows)):
        if numbers:
            more = ", ..." if numbers[_SHOWN_PROBLEMS:] else ""
            lines.append(f"{what}: row {', '.join(map(str, numbers[:_SHOWN_PROBLEMS]))}{more}")
    counts = f"{summary.accepted:,} accepted, {summary.repeated:,} seen before, {summary.refused:,} refused"
    lines.append(f"{counts}, {summary.skipped:,} skipped." if summary.skipped else f"{counts}.")
    if summary.do_not_call:
        lines.append(f"{summary.do_not_call:,} will not ring, being on the do-not-call list.")
    if summary.dry_run:
        lines.append(
            f'Dry run: {summary.dry_run:,} will not ring. Set dialer.mode = "live" and import again.'
        )
    if summary.id:
        lines.append(
            f"Follow it with `haanji campaign status {summary.id}`; `haanji serve` does the dialling."
        )
    else:
        lines.append("This was a preview: nothing was queued." if preview else "Nothing was queued.")
    return "\n".join(lines)


def _progress(campaign: dict[str, Any]) -> str:
    counts = ", ".join(
        f"{n:,} {what}" for what, n in [*campaign["calls"].items(), *campaign["outcomes"].items()]
    )
    return f"{campaign['id']}  {campaign['profile']}  {campaign['name']!r}  {campaign['state']}: {counts}"


@app.command()
def status(
    campaign_id: Annotated[str | None, typer.Argument()] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many of the latest to list.")] = 50,
    as_json: Json = False,
    config: ConfigOption = None,
) -> None:
    """Show a campaign's progress, or that of the latest ones."""
    from haanji.control.campaigns.manage import get_campaign, list_campaigns
    from haanji.control.db.pool import to_json

    async def read(store: "Store") -> list[dict[str, Any]]:
        return [await get_campaign(store, campaign_id)] if campaign_id else await list_campaigns(store, limit)

    found = with_store(load_settings(config), read)
    print(
        to_json({"campaigns": found}) if as_json else "\n".join(map(_progress, found)) or "No campaigns yet."
    )


def _change(config: Path | None, campaign_id: str, action: Literal["pause", "resume", "cancel"]) -> None:
    from haanji.control.campaigns.manage import change_campaign

    print(
        _progress(
            with_store(load_settings(config), lambda store: change_campaign(store, campaign_id, action))
        )
    )


@app.command()
def pause(campaign_id: str, config: ConfigOption = None) -> None:
    """Dial no more for now. Calls in progress go on."""
    _change(config, campaign_id, "pause")


@app.command()
def resume(campaign_id: str, config: ConfigOption = None) -> None:
    """Carry on dialling."""
    _change(config, campaign_id, "resume")


@app.command()
def cancel(campaign_id: str, config: ConfigOption = None) -> None:
    """Drop every call that is still waiting."""
    _change(config, campaign_id, "cancel")


@app.command()
def results(
    campaign_id: str,
    output: Annotated[Path | None, typer.Option(help="A .csv or .xlsx file to write.")] = None,
    config: ConfigOption = None,
) -> None:
    """Write each row's result, beside the file's own columns. Without --output, it prints CSV."""
    from haanji.control.campaigns.formats import as_csv, as_xlsx
    from haanji.control.campaigns.manage import get_campaign
    from haanji.control.campaigns.results import result_rows

    if output:
        _check_output(output)

    async def write(store: "Store") -> None:
        campaign = await get_campaign(store, campaign_id)
        with ExitStack() as stack:
            file = sys.stdout.buffer
            if output:
                stack.enter_context(writing(output))
                file = stack.enter_context(output.open("wb"))
            encode = as_xlsx if output and output.suffix.lower() == ".xlsx" else as_csv
            async for chunk in encode(result_rows(store, campaign)):
                file.write(chunk)

    with_store(load_settings(config), write)


def _check_output(output: Path) -> None:
    """Earlier results may be replaced, but not the list that the campaign was made from."""
    if output.suffix.lower() in (".xls", ".ods"):
        raise HaanjiError(f"results are CSV or xlsx: name the file {output.with_suffix('.xlsx')}")
    with writing(output):
        if output.is_file() and output.stat().st_size and not _holds_results(output):
            raise HaanjiError(f"{output} exists already, and does not hold results; name a new file")


def _holds_results(path: Path) -> bool:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as book:
            if "xl/worksheets/sheet1.xml" not in book.namelist():
                return False
            with book.open("xl/worksheets/sheet1.xml") as sheet:
                return b"call_id</t></is></c></row>" in sheet.read(100_000)
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(100_000).strip().replace('"', "").endswith("finished_at,call_id")
