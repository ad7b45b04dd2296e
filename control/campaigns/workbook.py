"""Rewrites one sheet of a workbook as CSV. It runs as its own process, where its work delays no call."""

import csv
import json
import sys
from datetime import date, time
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from haanji.control.campaigns.columns import is_header
from haanji.control.campaigns.sheet import HEADER_WITHIN, MOST_CELLS


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # What the spreadsheet shows: 2350, not 2350.0 or 2349.9999999999995.
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _has_header(sheet: CalamineSheet, chosen: dict[str, str]) -> bool:
    rows = islice(sheet.iter_rows(), HEADER_WITHIN) if sheet.height else ()
    return any(is_header([_text(cell) for cell in row], chosen) for row in rows)


def convert(source: Path, target: Path, name: str, chosen: dict[str, str]) -> str | None:
    """Returns what is wrong, if anything is."""
    with source.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    if name and name not in book.sheet_names:
        return f"there is no sheet {name!r}; the sheets are {', '.join(book.sheet_names)}"
    visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(each, load_merged_cells=False) for each in ([name] if name else visible)]
    lists = [sheet for sheet in sheets if _has_header(sheet, chosen)]
    if len(lists) > 1:
        return f"the sheets {', '.join(sheet.name for sheet in lists)} each hold a list: choose with --sheet"
    with target.open("w", encoding="utf-8", newline="") as output:
        for sheet in lists:
            if sheet.height * sheet.width > MOST_CELLS:
                return f"the sheet has over {MOST_CELLS:,} cells"
            csv.writer(output).writerows([_text(cell) for cell in row] for row in sheet.iter_rows())
    return None


if __name__ == "__main__":
    try:
        sys.exit(convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], json.loads(sys.argv[4])))
    except CalamineError as error:
        sys.exit(f"the workbook cannot be read ({error}): save it again as .xlsx or CSV")
