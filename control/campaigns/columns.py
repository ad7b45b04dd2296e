"""Works out which columns of a spreadsheet hold what."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from haanji.control.campaigns.errors import OptionNeeded
from haanji.pipeline.errors import HaanjiError

PHONE, LANG = "phone", "lang"
Columns = dict[str, list[int]]

_FIRST, _USUAL, _SPARE = range(3)
_PHONE = re.compile(
    r"(?P<first>shipping|delivery|shipto)?(address)?(customer|buyer|consignee|recipient|receiver)?s?"
    r"(?P<spare>billing|alternate|alternative|alt|secondary|other|home|business|work)?(address)?"
    r"(primary|contact)?(tele|mobile|cell)?(phone|mobile|mob|cell|tel|ph|contact|whatsapp|msisdn|फोन|मोबाइल)"
    r"(number|num|no|नंबर)?(?P<nth>\d)?(value)?|number"
)
_PHONE_NUMBER = re.compile(r"""['="]*\+?(?:[ ()-]{0,2}\d){10,13}"?""")
_ASIDE = re.compile(r"\(.*?\)|\[.*?\]")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PERSON_FIELDS = ("name", "full_name", "customer_name", "contact_name", "patient_name")
_NAME_PARTS = (("firstname", "givenname"), ("lastname", "familyname", "surname"))
_UNIT = re.compile(
    r"[$€£¥]|'000|\b(?:pais[ae]|cents?|dollars?|euros?|pounds?|dirhams?|lakhs?|lacs?|crores?|thousands?"
    r"|usd|eur|gbp|aed|sar|sgd|aud|cad|npr|bdt|lkr|pkr)\b|पैसे|(?<=[(\[])(?:k|000s?)(?=[)\]])"
    r"|(?<=[(\[])(?!inr|cod|gst|mrp|net|tax|due|qty|nos|pcs)(?-i:[A-Z]{3})(?=[)\]])",
    re.IGNORECASE,
)


def _words(heading: str, *, asides: bool = False) -> list[str]:
    text = unicodedata.normalize("NFKC", heading[:200])
    text = _CAMEL_JOINT.sub(" ", text if asides else _ASIDE.sub(" ", text)).casefold()
    text = text.replace("\u093c", "")  # Writers differ on the dot in फ़ोन.
    return "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in text).split()


def _squeezed(heading: str, *, asides: bool = False) -> str:
    return "".join(_words(heading, asides=asides))


def is_phone_number(cell: str) -> bool:
    return _PHONE_NUMBER.fullmatch(cell.strip()) is not None


def is_header(row: Sequence[str], chosen: Mapping[str, str]) -> bool:
    """A header names the phone column and holds no phone number: a contact's row may say `Mobile` too."""
    if PHONE in chosen:
        named = all(_titled(part, row) for part in _parts(chosen[PHONE], row))
    else:
        named = any(_PHONE.fullmatch(_squeezed(cell)) for cell in row)
    return named and not any(map(is_phone_number, row))


def without_results(header: list[str]) -> list[str]:
    """The user's own headings, if this is a results file that is imported again."""
    if not (header[-1].endswith("call_id") and header[-2:-1] in (["finished_at"], ["call_finished_at"])):
        return header
    ours = [at for at, heading in enumerate(header) if heading in ("row", "call_row") and at]
    ours = ours or [at for at, heading in enumerate(header) if heading == "status"]
    return header[: ours[-1]] if ours else header


def _titled(title: str, header: Sequence[str]) -> list[int]:
    """The columns with this heading. Words in brackets count only where they tell columns apart."""
    for asides in (True, False):
        wanted = _squeezed(title, asides=asides)
        if found := [at for at, cell in enumerate(header) if _squeezed(cell, asides=asides) == wanted]:
            return found
    return []


def _parts(choice: str, header: Sequence[str]) -> list[str]:
    return [choice] if _titled(choice, header) else choice.split("+")


def _only(name: str, found: list[int], header: Sequence[str]) -> list[int]:
    if len(found) > 1:
        options = [header[at] for at in found]
        problem = f"{name} could be {' and '.join(map(repr, options))}: rename one, or choose its column"
        raise OptionNeeded(problem, "column", f"{name}=HEADING", options)
    return found


def _missing(names: Sequence[str], header: Sequence[str]) -> OptionNeeded:
    headings = ", ".join(repr(cell[:40]) for cell in header[:30] if cell)
    problem = f"no column for {', '.join(names)} among {headings}: rename one, or choose its column"
    return OptionNeeded(problem, "column", f"{names[0]}=HEADING", list(filter(None, header)))


def chosen_columns(header: Sequence[str], chosen: Mapping[str, str]) -> Columns:
    """The user's own choices, in which `A+B` joins two columns, and the phone columns."""
    columns: Columns = {}
    for name, choice in chosen.items():
        for part in _parts(choice, header):
            if not (found := _only(name, _titled(part, header), header)):
                raise _missing([name], header)
            columns.setdefault(name, []).extend(found)
    if PHONE not in columns:
        columns[PHONE] = _phone_columns(header, {at for taken in columns.values() for at in taken})
    return columns


def _phone_columns(header: Sequence[str], taken: set[int]) -> list[int]:
    """The likeliest first: where the parcel goes, then the usual number, then spare ones."""
    ranks = {}
    for at, heading in enumerate(header):
        if at not in taken and (match := _PHONE.fullmatch(_squeezed(heading))):
            words = _words(heading, asides=True)
            spare = match["spare"] or "billing" in words or (match["nth"] or "1") > "1"
            rank = _FIRST if match["first"] or "shipping" in words else _SPARE if spare else _USUAL
            ranks[at] = (rank, match[0] not in (PHONE, "mobilephone"))
    if not ranks:
        raise _missing([PHONE], header)
    if (best := min(ranks.values()))[0] != _SPARE:
        _only(PHONE, [at for at in ranks if ranks[at] == best], header)
    # A bare `Number` may be an order's, so it is no fallback.
    ranked = sorted(ranks, key=ranks.__getitem__)
    return ranked[:1] + [at for at in ranked[1:] if _squeezed(header[at]) != "number"]


def match_columns(header: Sequence[str], fields: Mapping[str, bool], known: Columns) -> Columns:
    """Each field's columns, beginning with those that are `known`. `fields` says which are required."""
    wanted = {PHONE: True, LANG: False, **fields}
    for name in known.keys() - wanted.keys():
        raise HaanjiError(f"there is no field {name!r}: the fields are {', '.join(wanted)}")
    columns = dict(known)
    for alike in (_same, _similar):
        for name in sorted(wanted.keys() - columns.keys()):
            taken = {at for each in columns.values() for at in each if alike is _similar}
            found = [at for at, heading in enumerate(header) if at not in taken and alike(name, heading)]
            if _only(name, found, header):
                columns[name] = found
    for name in wanted.keys() & _PERSON_FIELDS - columns.keys():
        squeezed = list(map(_squeezed, header))
        if parts := [squeezed.index(each) for part in _NAME_PARTS for each in part if each in squeezed]:
            columns[name] = parts
    if missing := [name for name in wanted if wanted[name] and name not in columns]:
        raise _missing(missing, header)
    return {name: columns[name] for name in wanted if name in columns}


def check_unit(heading: str, name: str, description: str) -> None:
    """Refuses a column of numbers in a currency or scale that its field does not mention."""
    unit = _UNIT.search(heading.replace("_", " "))
    if unit and unit[0].casefold() not in f"{name} {description}".casefold():
        meant = f" ({description})" if description else ""
        raise HaanjiError(
            f"the column {heading!r} is in {unit[0]}, but would be read as `{name}`{meant}: "
            "convert its values, and take that out of its heading"
        )


def _same(name: str, heading: str) -> bool:
    return _squeezed(name) == _squeezed(heading)


def _similar(name: str, heading: str) -> bool:
    """`Customer` is customer_name and `Product name` is product, but a bare `Name` could be anything."""
    if name == LANG:
        return _squeezed(heading) in ("language", "भाषा")
    words = set(_words(heading)) - {"name"}
    return bool(words) and words == set(_words(name)) - {"name"}
