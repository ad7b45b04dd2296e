"""Reads a CSV file or a workbook row by row, from its header on."""

import asyncio
import csv
import json
import re
import sys
import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from haanji.control.campaigns.columns import is_header, is_phone_number, without_results
from haanji.control.campaigns.errors import OptionNeeded
from haanji.pipeline.errors import HaanjiError

LARGEST_FILE = 200_000_000
MOST_ROWS = 1_000_000
HEADER_WITHIN = 50
TOO_LARGE = (
    "the workbook unpacks to far more cells or text than a list of its size holds: "
    "copy the list to a new workbook, or save it as CSV"
)
_TEXT_MARK = re.compile(r"""'(?=[-+=@\d])(.*)|="(.*)\"""", re.DOTALL)
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WORKBOOK_TIMEOUT_S = 120


@dataclass(frozen=True, slots=True)
class Sheet:
    header: list[str]
    rows: Iterator[tuple[int, list[str]]]
    """Each with the number that a spreadsheet shows beside it. Empty rows are left out."""
    usual_width: int
    """How many cells a row has. Some programs end every row but the header with a separator."""
    hidden: bytes

    def hides(self, number: int) -> bool:
        return self.hidden[number : number + 1] == b"\1"


@asynccontextmanager
async def open_sheet(
    path: Path, chosen: Mapping[str, str], *, sheet: str | None, encoding: str
) -> AsyncIterator[Sheet]:
    hidden = b""
    with ExitStack() as stack:
        try:
            with path.open("rb") as raw:
                is_workbook = raw.read(4) in _WORKBOOK_MARKS
            if path.stat().st_size > LARGEST_FILE:
                raise HaanjiError(f"the file is over {LARGEST_FILE // 1_000_000} MB: split it")
            if is_workbook:
                converted = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "sheet.csv"
                hidden = await _convert(path, converted, sheet or "", chosen)
                path, encoding = converted, "utf-8"
            file = stack.enter_context(path.open(encoding=encoding, newline=""))
        except OSError as error:
            raise HaanjiError(f"cannot read {path}: {error.strerror}") from error
        except LookupError as error:
            raise HaanjiError(f"there is no encoding called {encoding!r}") from error
        try:
            yield _from_header(file, chosen, hidden)
        except UnicodeError as error:
            problem = (
                f'the file is not {encoding.removesuffix("-sig")} text: save it as "CSV UTF-8" or .xlsx, '
                "or choose its encoding"
            )
            raise OptionNeeded(problem, "encoding", "NAME", ["utf-8-sig", "utf-16", "cp1252"]) from error


async def _convert(source: Path, target: Path, sheet: str, chosen: Mapping[str, str]) -> bytes:
    """Writes a sheet as CSV, and gives a flag for each row that is hidden."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "haanji.control.campaigns.workbook"),
        *(source, target, sheet, json.dumps(chosen)),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        hidden, complaint = await asyncio.wait_for(child.communicate(), _WORKBOOK_TIMEOUT_S)
    except TimeoutError:
        raise HaanjiError("the workbook takes too long to read: save its list as CSV") from None
    finally:
        with suppress(ProcessLookupError):
            child.kill()
    if not child.returncode:
        return hidden
    if child.returncode < 0:  # It met its limit of memory or time.
        raise HaanjiError(TOO_LARGE)
    try:
        problem, sheets = json.loads(complaint.splitlines()[-1])
    except (ValueError, IndexError):
        raise HaanjiError("the workbook cannot be read: save its list as CSV") from None
    raise OptionNeeded(problem, "sheet", "NAME", sheets) if sheets else HaanjiError(problem)


def _from_header(file: TextIO, chosen: Mapping[str, str], hidden: bytes) -> Sheet:
    """The separator is the one that gives the widest header. A title that names a phone is narrower."""
    headers = []
    for separator in ",;\t|":
        file.seek(0)
        with suppress(csv.Error):
            rows = islice(csv.reader(file, delimiter=separator, skipinitialspace=True), HEADER_WITHIN)
            for number, row in enumerate(rows, 1):
                if is_header(row, chosen):
                    headers.append((sum(map(bool, row)), -number, separator == ",", separator, row))
                elif headers and headers[-1][3] == separator and headers[-1][0] > 1 and _is_data(row):
                    break  # The list has begun, so a fuller row further down is one of its rows.
    if not headers:
        problem = (
            f"none of the first {HEADER_WITHIN} rows has a heading such as Phone or Mobile: "
            "add a header row, or choose the phone's column"
        )
        raise OptionNeeded(problem, "column", "phone=HEADING")
    _, negative_number, _, separator, header = max(headers)
    header = [cell.strip() for cell in header]
    first_rows = islice(_rows(file, separator, header, after=-negative_number), HEADER_WITHIN)
    usual_width = max(len(header), min((len(cells) for _, cells in first_rows), default=0))
    rows_below = _rows(file, separator, header, after=-negative_number)
    if (own := without_results(header)) != header:
        return Sheet(own, ((number, cells[: len(own)]) for number, cells in rows_below), len(own), hidden)
    return Sheet(header, rows_below, usual_width, hidden)


def _is_data(row: list[str]) -> bool:
    return sum(map(bool, row)) > 2 and any(map(is_phone_number, row))


def _rows(file: TextIO, separator: str, header: list[str], after: int) -> Iterator[tuple[int, list[str]]]:
    file.seek(0)
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    number = lines = 0
    try:
        for number, row in enumerate(reader, 1):
            spans_lines, lines = reader.line_num > lines + 1, reader.line_num
            cells = [cell and (_unmarked(cell) if cell[0] in "'=" else cell.strip()) for cell in row]
            if number <= after or not any(cells) or cells == header:
                continue
            if number > MOST_ROWS:
                raise HaanjiError(f"the file has over {MOST_ROWS:,} rows: split it")
            if spans_lines and _holds_several_rows(cells, separator, len(header)):
                raise HaanjiError(
                    f"row {number} has a stray quotation mark, which joins it to the rows below"
                )
            yield number, cells
    except csv.Error as error:
        raise HaanjiError(f"row {number + 1} has a stray quotation mark or is too long ({error})") from error


def _unmarked(cell: str) -> str:
    """People and our own results keep a cell as text by writing '+91... or ="+91..."."""
    marked = _TEXT_MARK.fullmatch(cell := cell.strip())
    return (marked[1] or marked[2] or "") if marked else cell


def _holds_several_rows(cells: list[str], separator: str, width: int) -> bool:
    """Two stray quotes make one cell of all between them. Its lines are as wide as rows, with phones."""
    places: Counter[int] = Counter()
    for line in separator.join(cells).splitlines():
        if len(parts := line.split(separator)) >= width - 1:
            found = [at for at, part in enumerate(parts) if is_phone_number(part)]
            places.update(found + [at - len(parts) for at in found])  # Counted from either end.
    return any(count > 1 for count in places.values())
