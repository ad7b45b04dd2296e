"""Reads a CSV file or a workbook row by row, from its header on."""

import asyncio
import csv
import json
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from haanji.control.campaigns.columns import is_header
from haanji.pipeline.errors import HaanjiError

LARGEST_FILE = 200_000_000
MOST_CELLS = 30_000_000
HEADER_WITHIN = 50
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WORKBOOK_TIMEOUT_S = 120


@dataclass(frozen=True, slots=True)
class Sheet:
    header: list[str]
    rows: Iterator[tuple[int, list[str]]]
    """Each with the number that a spreadsheet shows beside it."""


@asynccontextmanager
async def open_sheet(
    path: Path, chosen: Mapping[str, str], *, sheet: str | None, encoding: str
) -> AsyncIterator[Sheet]:
    with ExitStack() as stack:
        try:
            with path.open("rb") as raw:
                is_workbook = raw.read(4) in _WORKBOOK_MARKS
            if path.stat().st_size > LARGEST_FILE:
                raise HaanjiError(f"the file is over {LARGEST_FILE // 1_000_000} MB: split it")
            if is_workbook:
                converted = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "sheet.csv"
                await _convert(path, converted, sheet or "", chosen)
                path, encoding = converted, "utf-8"
            file = stack.enter_context(path.open(encoding=encoding, newline=""))
        except OSError as error:
            raise HaanjiError(f"cannot read {path}: {error.strerror}") from error
        except LookupError as error:
            raise HaanjiError(f"there is no encoding called {encoding!r}") from error
        try:
            yield _from_header(file, chosen)
        except UnicodeError as error:
            raise HaanjiError(
                f'the file is not {encoding.removesuffix("-sig")} text: save it as "CSV UTF-8" or .xlsx, '
                "or name its encoding with --encoding"
            ) from error


async def _convert(source: Path, target: Path, sheet: str, chosen: Mapping[str, str]) -> None:
    child = await asyncio.create_subprocess_exec(
        *(
            sys.executable,
            "-P",
            "-m",
            "haanji.control.campaigns.workbook",
            source,
            target,
            sheet,
            json.dumps(chosen),
        ),
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        _, complaint = await asyncio.wait_for(child.communicate(), _WORKBOOK_TIMEOUT_S)
    except TimeoutError:
        raise HaanjiError("the workbook takes too long to read: save its list as CSV") from None
    finally:
        with suppress(ProcessLookupError):
            child.kill()
    if child.returncode:
        lines = complaint.decode(errors="replace").strip().splitlines()
        raise HaanjiError(lines[-1] if lines else "the workbook cannot be read: save its list as CSV")


def _from_header(file: TextIO, chosen: Mapping[str, str]) -> Sheet:
    """The separator is the one that gives the widest header. A title that names a phone is narrower."""
    headers = []
    for separator in ",;\t|":
        file.seek(0)
        with suppress(csv.Error):
            rows = islice(csv.reader(file, delimiter=separator, skipinitialspace=True), HEADER_WITHIN)
            for number, row in enumerate(rows, 1):
                if is_header(row, chosen):
                    headers.append((sum(map(bool, row)), -number, separator == ",", separator, row))
    if not headers:
        raise HaanjiError(
            f"none of the first {HEADER_WITHIN} rows has a heading such as Phone or Mobile: "
            "add a header row, or use --column phone=HEADING"
        )
    _, negative_number, _, separator, header = max(headers)
    file.seek(0)
    return Sheet([cell.strip() for cell in header], _rows(file, separator, after=-negative_number))


def _rows(file: TextIO, separator: str, after: int) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, row in enumerate(
            csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True), 1
        ):
            if number > after:
                yield number, [cell.strip() for cell in row]
    except csv.Error as error:
        raise HaanjiError(f"row {number + 1} has a stray quotation mark or is too long ({error})") from error
