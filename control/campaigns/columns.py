"""Works out which column of a spreadsheet holds what."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from haanji.pipeline.errors import HaanjiError

PHONE, LANG = "phone", "lang"
_PHONE = re.compile(
    r"(customer|shipping|primary|contact)?(tele|mobile|cell)?"
    r"(phone|mobile|mob|cell|tel|ph|contact|whatsapp|msisdn|फोन|मोबाइल)(number|num|no|नंबर)?|number"
)
_ASIDE = re.compile(r"\(.*?\)|\[.*?\]")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _words(heading: str) -> list[str]:
    text = unicodedata.normalize("NFKC", _CAMEL_JOINT.sub(" ", _ASIDE.sub(" ", heading[:200]))).casefold()
    text = text.replace("\u093c", "")  # Writers differ on the dot in फ़ोन.
    return "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in text).split()


def _squeezed(heading: str) -> str:
    return "".join(_words(heading))


def is_header(row: Sequence[str], chosen: Mapping[str, str]) -> bool:
    """The header is the first row that names the phone column."""
    if PHONE in chosen:
        return _squeezed(chosen[PHONE]) in map(_squeezed, row)
    return any(_PHONE.fullmatch(_squeezed(cell)) for cell in row)


def match_columns(
    header: Sequence[str], fields: Mapping[str, bool], chosen: Mapping[str, str]
) -> dict[str, int]:
    """Each field's column. `fields` says which are required; `chosen` has the user's own choices."""
    wanted = {PHONE: True, LANG: False, **fields}
    for name in chosen.keys() - wanted.keys():
        raise HaanjiError(f"--column names {name!r}, but the fields are {', '.join(wanted)}")
    columns: dict[str, int] = {}
    for alike in (_same, _similar):
        for name in sorted(wanted.keys() - columns.keys(), key=lambda name: (name not in chosen, name)):
            if name in chosen and alike is _similar:
                continue
            free = [index for index in range(len(header)) if index not in columns.values()]
            found = [index for index in free if alike(chosen.get(name, name), header[index])]
            if len(found) > 1:
                options = " and ".join(repr(header[index]) for index in found)
                raise HaanjiError(f"{name} could be {options}: rename one, or use --column {name}=HEADING")
            if found:
                columns[name] = found[0]
    if missing := [name for name in wanted if (wanted[name] or name in chosen) and name not in columns]:
        headings = ", ".join(repr(cell[:40]) for cell in header[:30] if cell)
        raise HaanjiError(
            f"no column for {', '.join(missing)} among {headings}: "
            f"rename one, or use --column {missing[0]}=HEADING"
        )
    return {name: columns[name] for name in wanted if name in columns}


def _same(name: str, heading: str) -> bool:
    return _squeezed(name) == _squeezed(heading)


def _similar(name: str, heading: str) -> bool:
    """`Customer` is customer_name and `Product name` is product, but a bare `Name` could be anything."""
    if name == PHONE:
        return _PHONE.fullmatch(_squeezed(heading)) is not None
    if name == LANG:
        return _squeezed(heading) in ("language", "भाषा")
    words = set(_words(heading)) - {"name"}
    return bool(words) and words == set(_words(name)) - {"name"}
