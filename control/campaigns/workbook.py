"""Rewrites one sheet of a workbook as CSV, in a process of its own, where its work delays no call.

A small workbook can unpack to gigabytes, so this process limits itself in proportion to the file's size. It
prints one byte for each row, which is 1 if the row is hidden. It reports a fault as JSON on standard error.
"""

import csv
import json
import re
import resource
import sys
import zipfile
import zlib
from contextlib import suppress
from datetime import date, time
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from haanji.control.campaigns.columns import is_header
from haanji.control.campaigns.errors import OptionNeeded
from haanji.control.campaigns.sheet import HEADER_WITHIN, MOST_ROWS, TOO_LARGE
from haanji.pipeline.errors import HaanjiError

_MB = 1_000_000
_MOST_CELLS = 30_000_000
_ROW = re.compile(rb"<(?:\w+:)?row\b([^<>]*)>")
_ROW_NUMBER = re.compile(rb"""\sr=["'](\d{1,9})""")
_HIDDEN = re.compile(rb"""\shidden=["'](?:1|true)""")
_ODS_HIDDEN = re.compile(rb'<table:table-row [^<>]*table:visibility="(?:filter|collapse)"')
# A Row record ([MS-XLS] 2.4.221) with fDyZero set, which a filter sets too.
_XLS_HIDDEN = re.compile(rb"\x08\x02\x10\x00.{12}[\x20-\x3f\x60-\x7f\xa0-\xbf\xe0-\xff]\x01", re.DOTALL)


def _limit_process(size: int) -> None:
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_DATA: min(150 * _MB + 80 * size, 4000 * _MB),
        resource.RLIMIT_CPU: 2 + 5 * size // _MB,
    }
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # A stricter limit is in force already.
            resource.setrlimit(kind, (most, most))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # What the spreadsheet shows: 2350, not 2350.0 or 2349.9999999999995.
    if isinstance(cell, CellError):
        return cell.value
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _has_header(sheet: CalamineSheet, chosen: dict[str, str]) -> bool:
    rows = islice(sheet.iter_rows(), HEADER_WITHIN) if sheet.height else ()
    return any(is_header([_text(cell) for cell in row], chosen) for row in rows)


def _choose_sheet(source: Path, name: str, chosen: dict[str, str]) -> CalamineSheet | None:
    with source.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    if name and name not in book.sheet_names:
        problem = f"there is no sheet {name!r}; the sheets are {', '.join(book.sheet_names)}"
        raise OptionNeeded(problem, "sheet", "NAME", book.sheet_names)
    visible = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
    cells_left = min(_MB + 5 * source.stat().st_size, _MOST_CELLS)
    lists = []
    for each in [name] if name else visible:
        sheet = book.get_sheet_by_name(each, load_merged_cells=False)
        if (cells_left := cells_left - sheet.height * sheet.width) < 0:
            raise HaanjiError(TOO_LARGE)
        if _has_header(sheet, chosen):
            lists.append(sheet)
    if len(names := [sheet.name for sheet in lists]) > 1:
        problem = f"the sheets {', '.join(names)} each hold a list: choose one"
        raise OptionNeeded(problem, "sheet", "NAME", names)
    return lists[0] if lists else None


def _sheet_path(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    about = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in about.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _hidden_rows(source: Path, name: str) -> bytes:
    """The reading library does not say which rows are hidden, so the sheet's XML is searched for them."""
    if not zipfile.is_zipfile(source):
        hides = _XLS_HIDDEN.search(source.read_bytes())
    else:
        with zipfile.ZipFile(source) as archive:
            if "xl/workbook.xml" in archive.namelist():
                return _hidden_in_xml(archive, _sheet_path(archive, name))
            if "content.xml" not in archive.namelist():
                raise HaanjiError("this kind of workbook does not show its hidden rows: save it as .xlsx")
            hides = _ODS_HIDDEN.search(archive.read("content.xml"))
    if hides:
        raise HaanjiError("the workbook has hidden rows: show them, or save it as .xlsx to leave them out")
    return b""


def _hidden_in_xml(archive: zipfile.ZipFile, path: str) -> bytes:
    hidden, number, rest = bytearray(MOST_ROWS + 1), 0, b""
    with archive.open(path) as xml:
        while chunk := xml.read(_MB):
            whole, _, rest = (rest + chunk).rpartition(b">")
            for attributes in _ROW.findall(whole + b">"):
                number = int(given[1]) if (given := _ROW_NUMBER.search(attributes)) else number + 1
                if number <= MOST_ROWS and _HIDDEN.search(attributes):
                    hidden[number] = 1
    return bytes(hidden.rstrip(b"\0"))


def convert(source: Path, target: Path, name: str, chosen: dict[str, str]) -> bytes:
    size = source.stat().st_size
    _limit_process(size)
    most_bytes = 10 * _MB + 60 * size  # Real lists unpack to between 5 and 25 times their size.
    if zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            if sum(member.file_size for member in archive.infolist()) > most_bytes:
                raise HaanjiError(TOO_LARGE)
    with target.open("w", encoding="utf-8", newline="") as output:
        if (sheet := _choose_sheet(source, name, chosen)) is None:
            return b""
        writer = csv.writer(output)
        for row in sheet.iter_rows(preserve_errors=True):
            if (most_bytes := most_bytes - writer.writerow([_text(cell) for cell in row])) < 0:
                raise HaanjiError(TOO_LARGE)
    return _hidden_rows(source, sheet.name)


def main(source: str, target: str, name: str, chosen: str) -> list[object] | None:
    """Returns the fault, if there is one: its text, and the sheets to choose from."""
    try:
        sys.stdout.buffer.write(convert(Path(source), Path(target), name, json.loads(chosen)))
    except OptionNeeded as error:
        return [error.problem, error.choices]
    except HaanjiError as error:
        return [str(error), []]
    except MemoryError:
        return [TOO_LARGE, []]
    except (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError) as error:
        if "limit exceeded" in str(error):
            return [TOO_LARGE, []]
        return [f"the workbook cannot be read ({error}): save it again as .xlsx or CSV", []]
    return None


if __name__ == "__main__":
    fault = main(*sys.argv[1:])
    sys.exit(json.dumps(fault) if fault else 0)
