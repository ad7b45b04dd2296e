"""Reading HTML, and Word documents by way of it."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

import mammoth
from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
from bs4.element import NavigableString, PageElement

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.knowledge.blocks import Block, Markers, looks_like_heading
from haanji.pipeline.knowledge.formats import MAX_BYTES, record

_UNREAD = {
    "head",
    "title",
    "script",
    "style",
    "template",
    "noscript",
    "nav",
    "svg",
    "select",
    "del",
    "iframe",
}
_INLINE = {
    "a",
    "abbr",
    "b",
    "bdi",
    "cite",
    "code",
    "em",
    "font",
    "i",
    "img",
    "ins",
    "kbd",
    "mark",
    "o:p",
    "q",
}
_INLINE |= {"s", "small", "span", "strong", "sub", "sup", "time", "u", "wbr"}
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BOLD_LEVEL = 7
_BREAK = "\N{LINE SEPARATOR}"


def read_html(path: Path, markers: Markers) -> list[Block]:
    _check_size(path, path.stat().st_size)
    return _read(path, path.read_bytes(), markers)


def read_word(path: Path, markers: Markers) -> list[Block]:
    """Comments, deleted text and pictures are left out."""
    with path.open("rb") as file:
        try:
            parts = ZipFile(file).infolist()
            _check_size(
                path, sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
            )
            html = mammoth.convert_to_html(file, convert_image=lambda image: []).value
        except HaanjiError:
            raise
        except Exception:  # The library passes on whatever zipfile or the XML parser raises.
            raise HaanjiError(
                f"{path}: the file is damaged, has a password, or is not a Word document"
            ) from None
    return _read(path, html, markers)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise HaanjiError(f"{path}: its text is larger than the limit of {MAX_BYTES:,} bytes")


def _read(path: Path, html: str | bytes, markers: Markers) -> list[Block]:
    try:
        return list(_blocks(BeautifulSoup(html, "lxml"), markers))
    except ParserRejectedMarkup:
        raise HaanjiError(f"{path}: the file is damaged, or is not HTML") from None


def _blocks(element: Tag, markers: Markers) -> Iterator[Block]:
    """Elements are walked without recursion, as a page that never closes its tags nests very deeply."""
    held: list[NavigableString | str] = []
    waiting: list[PageElement | None] = list(reversed(element.contents))
    while waiting:
        node = waiting.pop()
        if type(node) is NavigableString:  # Its subclasses are comments and the like.
            held.append(node)
        elif isinstance(node, Tag) and node.name == "br":
            held.append(_BREAK)
        elif isinstance(node, Tag) and node.name in _INLINE:
            waiting += reversed(node.contents)
        elif node is None or (isinstance(node, Tag) and node.name not in _UNREAD):
            yield from _paragraph(held, markers)
            held = []
            if node is None:
                continue
            if node.name in _HEADINGS:
                yield markers.heading(node.get_text(), int(node.name[1]))
            elif node.name == "table" and not node.find(["table", *_HEADINGS]):  # Others only lay a page out.
                yield from _table(node, markers)
            else:
                waiting += [None, *reversed(node.contents)]
    yield from _paragraph(held, markers)


def _paragraph(pieces: list[NavigableString | str], markers: Markers) -> Iterator[Block]:
    """A few words in bold are a heading: that is how many people make one."""
    lines = "".join(pieces).split(_BREAK)
    written = [piece for piece in pieces if isinstance(piece, NavigableString) and piece.strip()]
    if (
        written
        and len(lines) == 1
        and looks_like_heading(" ".join(lines[0].split()))
        and all(map(_is_bold, written))
    ):
        yield markers.heading(lines[0], _BOLD_LEVEL)
    else:
        yield from markers.paragraph(lines)


def _is_bold(text: NavigableString) -> bool:
    return any(parent.name in ("b", "strong") for parent in islice(text.parents, 4))


def _table(table: Tag, markers: Markers) -> Iterator[Block]:
    """A first row names the columns if it is marked so, or has only words above figures or questions."""
    cells = [row.find_all(["th", "td"]) for row in table.find_all("tr")]
    rows = [[" ".join(cell.get_text(" ").split()) for cell in row] for row in cells]
    figures = [bool(re.search(r"[\d?]", " ".join(row))) for row in rows]
    marked = bool(rows) and all(cell.name == "th" or cell.find(["b", "strong"]) for cell in cells[0])
    has_header = (
        len(rows) > 1 and "?" not in "".join(rows[0]) and (marked or (all(figures[1:]) and not figures[0]))
    )
    for row in rows[has_header:]:
        if any(text.endswith("?") for text in row[:2]):
            asked = next(place for place, text in enumerate(row) if text.endswith("?"))
            yield from markers.paragraph(row[asked:])
        elif has_header and len(row) == len(set(rows[0])):
            yield from record(dict(zip(rows[0], row, strict=False)), 0, markers)
        else:
            yield from markers.paragraph([", ".join(filter(None, row))])
