"""Indian scripts in a PDF, whose letters are drawn in another order and shape than they are spelt."""

import codecs
import math
import re
import unicodedata
from collections import defaultdict
from ctypes import addressof, c_ubyte, c_ulong, create_string_buffer
from dataclasses import dataclass, replace

import pypdfium2
from pypdfium2 import raw

INDIAN = re.compile("[\u0900-\u0dff]")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ufffd\ue000-\uefff]")
_LEGACY_FONT = re.compile(
    rb"kruti|devlys|chanakya|shivaji|shusha|bamini|sutonny|shree-?(dev|lipi)", re.IGNORECASE
)
_WORD_GAP = 0.3
"""Of the font's size. Letters that are further apart are in different words, even with no space drawn."""
_MOST_MISSPELT = 0.03


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    size: int
    baseline: float


def spelt_lines(page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> list[Line] | None:
    """A page's lines, if it spells its syllables out beside their glyphs (ActualText, ISO 32000 14.9.4).

    PDFium's own text of such a page has spaces inside words, and lacks some letters.
    """
    glyphs = list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=8))
    spellings = [_spelling(glyph) for glyph in glyphs]
    if not any(spellings):
        return None
    drawn = _text_by_object(text)
    lines: list[Line] = []
    end, span = 0.0, 0
    for glyph, spelling in zip(glyphs, spellings, strict=True):
        left, _, right, _ = glyph.get_bounds()
        if spelling and spelling[0] == span:
            end = max(end, right)
            continue
        span, letters = spelling or (0, drawn.get(addressof(glyph.raw.contents), " " * (left == right)))
        matrix = glyph.get_matrix()
        size = glyph.get_font_size() * math.hypot(matrix.c, matrix.d)
        if lines and abs(lines[-1].baseline - matrix.f) < 0.7 * size:
            gap = " " * (left - end > _WORD_GAP * size)
            lines[-1], end = replace(lines[-1], text=lines[-1].text + gap + letters), max(end, right)
        elif letters.strip():
            lines.append(Line(letters, round(size), matrix.f))
            end = right
    return [replace(line, text=" ".join(line.text.split())) for line in lines]


def _spelling(glyph: pypdfium2.PdfObject) -> tuple[int, str] | None:
    """The span of glyphs that this belongs to, and what the span spells."""
    for number in range(raw.FPDFPageObj_CountMarks(glyph)):
        mark, value, size = raw.FPDFPageObj_GetMark(glyph, number), (c_ubyte * 1024)(), c_ulong()
        if raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", value, len(value), size):
            spelt = bytes(value)[: size.value]
            encoding = "utf-16" if spelt.startswith(codecs.BOM_UTF16_BE) else "latin-1"
            return addressof(mark.contents), spelt.decode(encoding, "replace")
    return None


def _text_by_object(text: pypdfium2.PdfTextPage) -> dict[int, str]:
    found: dict[int, str] = defaultdict(str)
    for index in range(text.count_chars()):
        if not raw.FPDFText_IsGenerated(text, index) and (glyph := raw.FPDFText_GetTextObject(text, index)):
            found[addressof(glyph.contents)] += chr(raw.FPDFText_GetUnicode(text, index))
    return found


def is_garbled(text: str) -> bool:
    """Whether many words hold a glyph with no letter, or a vowel sign where none can stand."""
    found = text.split()
    indian = [word for word in found if INDIAN.search(word)]
    unmapped = sum(len(word) > 1 and bool(_UNMAPPED.search(word)) for word in found)
    misspelt = sum(map(_is_misspelt, indian))
    return unmapped > max(2, 0.2 * len(found)) or misspelt > max(1, _MOST_MISSPELT * len(indian))


def _is_misspelt(word: str) -> bool:
    names = [unicodedata.name(char, "") for char in unicodedata.normalize("NFC", word)]
    signs = ["VOWEL SIGN" in name or "VIRAMA" in name for name in names]
    doubled = any(
        "VOWEL SIGN" in name and after_sign for name, after_sign in zip(names[1:], signs, strict=False)
    )
    return signs[0] or doubled or bool(_UNMAPPED.search(word))


def has_legacy_font(text: pypdfium2.PdfTextPage, index: int) -> bool:
    """Such a font draws Indian letters for Latin ones, so its text reads as nonsense."""
    name = create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
    return bool(_LEGACY_FONT.search(name.value))
