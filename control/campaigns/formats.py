"""Writes rows as CSV or xlsx, in such a way that a spreadsheet neither runs nor rounds their text."""

import asyncio
import csv
import io
import re
import tempfile
from collections.abc import AsyncIterator
from datetime import datetime
from pathlib import Path
from typing import Any

Rows = AsyncIterator[list[Any]]
_CHUNK = 64_000
_PLAIN_NUMBER = re.compile(r"(0|[1-9]\d{0,8})(\.\d\d?)?", re.ASCII)
_NOT_KEPT_AS_TEXT = re.compile(r"\s*[-+=@＋＝－＠]|[\t\r\n]|[\d\s.,/:%-]+$|\d+[eE][-+]?\d+$")


def _flat(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list) else value


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _NOT_KEPT_AS_TEXT.match(value) and not _PLAIN_NUMBER.fullmatch(value) else value
    return value.isoformat(timespec="seconds") if isinstance(value, datetime) else value


async def as_csv(rows: Rows) -> AsyncIterator[bytes]:
    text = io.StringIO()
    text.write("\ufeff")
    # Quoting all text keeps a semicolon from starting a new cell where that is the separator.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    async for row in rows:
        writer.writerow([value and _csv_cell(_flat(value)) for value in row])
        if text.tell() > _CHUNK:
            yield text.getvalue().encode()
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode()


async def as_xlsx(rows: Rows) -> AsyncIterator[bytes]:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "results.xlsx"
        options = {"constant_memory": True, "tmpdir": folder, "remove_timezone": True, "use_zip64": True}
        book = xlsxwriter.Workbook(path, options | {"default_date_format": "yyyy-mm-dd hh:mm"})
        sheet, number = book.add_worksheet("Results"), 0
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, 200, 18)
        async for row in rows:
            for column, value in enumerate(map(_flat, row)):
                if isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value):
                    sheet.write_number(number, column, float(value))
                elif isinstance(value, int | float | datetime):
                    sheet.write(number, column, value)
                elif value:
                    sheet.write_string(number, column, str(value))
            number += 1
        await asyncio.to_thread(book.close)
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                yield chunk


FORMATS = {
    "csv": (as_csv, "text/csv"),
    "xlsx": (as_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}
"""By file suffix, the writer and the media type."""
