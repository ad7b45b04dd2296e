"""A PDF's text, with its headings and paragraphs worked out from the sizes and places of its lines."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.knowledge.blocks import Block, Markers
from haanji.pipeline.knowledge.pdf_scripts import INDIAN, Line, has_legacy_font, is_garbled, spelt_lines

MAX_PAGES = 20_000
_LINE = re.compile(r"\S[^\r\n]*")
_NUMBER = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"\W*(page )?0( of 0)?\W*", re.IGNORECASE)
_LEADER = re.compile(r"(?:\. ?){6} ?\d{1,4}$")
_SOFT_HYPHENS = str.maketrans("", "", "\x02\xad\ufffe")
_HEADING_SIZE, _HEADING_WORDS = 1.12, 20
_PARAGRAPH_GAP = 1.7
_FULL_LINE = 30
_SAMPLE_PAGES = 50
_GARBLED = (
    "the PDF does not store its letters as they are spelt; use the Word file or web page that it came from"
)
_STAMP_WORDS = 10
"""A scanner's app may put its name and a date on a page, which is still a picture."""


def _open(path: Path) -> pypdfium2.PdfDocument:
    """The wrapper's own opening blames a PDF with no pages on whatever error came before it."""
    if handle := raw.FPDF_LoadDocument(bytes(path), None):
        return pypdfium2.PdfDocument(handle)
    if raw.FPDF_GetLastError() in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
        raise HaanjiError(f"{path}: the PDF is encrypted; save a copy without its password")
    path.open("rb").close()  # To name a lack of permission as one.
    raise HaanjiError(f"{path}: the file is damaged, or is not a PDF")


def read_pdf(path: Path, markers: Markers, notes: list[str]) -> Iterator[Block]:
    with closing(_open(path)) as document:
        if len(document) > MAX_PAGES:
            raise HaanjiError(f"{path}: the PDF has more than the limit of {MAX_PAGES:,} pages")
        try:
            read = [_read_page(page, path) for page in document]
        except pypdfium2.PdfiumError as error:
            raise HaanjiError(f"{path}: the PDF is damaged: {error}") from None
    pages = [lines or [] for lines in read]
    scanned = [number for number, lines in enumerate(read, 1) if lines is None]
    if scanned and not any(pages):
        raise HaanjiError(f"{path}: the PDF is scanned, with pictures and no text; run OCR on it first")
    if scanned:
        some = ", ".join(map(str, scanned[:10])) + (", ..." if scanned[10:] else "")
        notes.append(f"{path}: these pages are pictures with next to no text, and are left out: {some}")
    if is_garbled(" ".join(line.text for lines in pages[:_SAMPLE_PAGES] for line in lines)):
        raise HaanjiError(f"{path}: {_GARBLED}")
    sizes: Counter[int] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    for number, lines in enumerate(_without_furniture(pages, body), 1):
        yield from _blocks(lines, body, number, markers)


def _read_page(page: pypdfium2.PdfPage, path: Path) -> list[Line] | None:
    """None for a scanned page."""
    with closing(page), closing(page.get_textpage()) as text:
        lines, whole = [], text.get_text_range()
        if INDIAN.search(whole) and (spelt := spelt_lines(page, text)):
            return spelt
        legacy = 0
        for found in _LINE.finditer(whole):
            # From the middle, as a bullet or a drop capital has a size of its own.
            middle = found.start() + len(found[0][: len(found[0]) // 2 + 1].rstrip()) - 1
            index = raw.FPDFText_GetCharIndexFromTextIndex(text, middle)
            lines.append(
                Line(found[0].translate(_SOFT_HYPHENS).strip(), *_size_and_baseline(text, max(index, 0)))
            )
            legacy += has_legacy_font(text, max(index, 0))
        if legacy > len(lines) / 2:
            raise HaanjiError(
                f"{path}: the PDF is set in an old font that is not Unicode; convert its text first"
            )
        if len(whole.split()) <= _STAMP_WORDS:
            for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
                left, bottom, right, top = picture.get_bounds()
                if not lines or (right - left) * (top - bottom) > page.get_width() * page.get_height() / 2:
                    return None
        return lines


def _size_and_baseline(text: pypdfium2.PdfTextPage, index: int) -> tuple[int, float]:
    """From the font, since the box around a syllable of an Indian script may be of any height."""
    matrix, x, y = raw.FS_MATRIX(), c_double(), c_double()
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    return round(raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)), y.value


def _without_furniture(pages: list[list[Line]], body: int) -> Iterator[list[Line]]:
    """Drop page numbers, running headers and footers, and the lines of a table of contents."""

    def edges(lines: list[Line]) -> dict[Line, tuple[str, int]]:
        ordered = sorted(lines, key=lambda line: line.baseline)
        small = (line for line in ordered[:1] + ordered[-1:] if line.size <= body)
        return {line: (_NUMBER.sub("0", line.text), round(line.baseline)) for line in small}

    seen = Counter(shape for lines in pages for shape in set(edges(lines).values()))
    for lines in pages:
        running = {
            line
            for line, shape in edges(lines).items()
            if _PAGE_NUMBER.fullmatch(shape[0]) or (len(lines) > 2 and seen[shape] >= max(2, len(pages) / 3))
        }
        yield [line for line in lines if line not in running and not _LEADER.search(line.text)]


def _continues(last: Line, line: Line, body: int) -> bool:
    """A line is wrapped only when it is full. So a short one ends a paragraph, or an item of a list."""
    close = last.baseline - line.baseline <= max(line.size, body) * _PARAGRAPH_GAP
    if max(last.size, line.size) > body * _HEADING_SIZE:
        return close and last.size == line.size
    return line.text[:1].islower() or (close and len(last.text) >= _FULL_LINE)


def _blocks(lines: list[Line], body: int, page: int, markers: Markers) -> Iterator[Block]:
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _continues(groups[-1][-1], line, body):
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        texts = [line.text for line in group]
        if group[0].size > body * _HEADING_SIZE and len(" ".join(texts).split()) <= _HEADING_WORDS:
            yield markers.heading(" ".join(texts), -group[0].size, page)
        else:
            yield from markers.paragraph(texts, page)
