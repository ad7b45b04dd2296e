"""Reads a call from its rows, and refuses what a spreadsheet or a slip in typing has damaged."""

import re
from collections.abc import Mapping
from typing import Any

from haanji.control.campaigns.columns import LANG, PHONE, check_unit, chosen_columns, match_columns
from haanji.control.campaigns.groups import Row
from haanji.control.campaigns.sheet import Sheet
from haanji.control.control_plane import ControlPlane
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import Spreadsheet
from haanji.pipeline.profile.profile import Profile

_ONCE_ROUNDED = re.compile(r"\d{3,}0{6}([.,]0+)?")
_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)
_FORMULA_ERRORS = frozenset({"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#ERROR!", "#NULL!"})
_SIGNS_OF_DAMAGE = re.compile(r"#[A-Z]|\?\?|\+")
_LOST_LETTERS = re.compile(r"(?<![^\s,])\?{2,}(?![^\s,])")
_POINT_OR_THOUSANDS = re.compile(r"(?<![\d,])[1-9]\d{0,2}\.\d{3}(?!\d)")
_SPLIT_NUMBER = re.compile(r"\D{0,5}\d{1,3},(\d\d,)*\d{3}(\.\d+)?( ?rs\.?|/-)?(?=,|$)", re.IGNORECASE)
_LANGUAGE_NAMES = {
    "english": "en",
    "hindi": "hi",
    "marathi": "mr",
    "tamil": "ta",
    "हिंदी": "hi",
    "हिन्दी": "hi",
    "मराठी": "mr",
    "தமிழ்": "ta",
}


class RowReader:
    def __init__(
        self,
        plane: ControlPlane,
        profile: Profile,
        sheet: Sheet,
        chosen: Mapping[str, str],
        given: Mapping[str, str],
        lang: str | None,
    ) -> None:
        """`chosen` has the user's own choice of columns, and `given` values for rows that lack them."""
        self._dispatcher, self._profile, self._sheet, self._given = plane.dispatcher, profile, sheet, given
        self._languages = {"": plane.dispatcher.language(profile, lang)}
        specs, header = profile.spec.payload, sheet.header
        for name in given.keys() - specs.keys():
            raise HaanjiError(f"there is no field {name!r}: the fields are {', '.join(specs)}")
        known = chosen_columns(header, chosen)
        host = plane.hooks.host(profile.name)
        layouts = (hook.run(host, header, known) for hook in profile.members(Spreadsheet))
        self.layout = next(filter(None, layouts), None)
        by_layout = {name: list(at) for name, at in self.layout.columns.items()} if self.layout else {}
        required = {
            name: spec.required and spec.default is None and name not in given for name, spec in specs.items()
        }
        self.columns = match_columns(header, required, known | by_layout)
        self._joined = {name: at for name, at in self.columns.items() if name not in (*by_layout, PHONE)}
        self._used = [(name, at) for name, columns in self.columns.items() for at in columns if name != PHONE]
        self._numbers = [
            (name, at)
            for name, at in self._used
            if name in specs and specs[name].type in ("number", "integer")
        ]
        for name, at in self._numbers:
            check_unit(header[at], name, specs[name].description)
        self._wordy = {
            at[0]
            for name, at in self.columns.items()
            if name in specs and re.search(r"[^\W\d]{3}", str(specs[name].example or ""))
        }
        self._named_width = max(at for at, heading in enumerate(header) if heading) + 1
        self._ends_required = any(required.get(name) and at == len(header) - 1 for name, at in self._used)

    def group(self, cells: list[str]) -> tuple[str, str]:
        assert self.layout
        return self.layout.group(self._padded(cells))

    def read(self, rows: list[Row]) -> tuple[str, str, dict[str, Any]]:
        """The phone, language and payload. Raises `Withdrawn` where the profile wants no call."""
        table = [self._padded(cells) for _, cells in rows]
        for (_, cells), padded in zip(rows, table, strict=True):
            self._check_shape(padded, len(cells))
            self._check_cells(padded)
        values: dict[str, Any] = {
            name: text for name, at in self._joined.items() if (text := _joined(name, table, at))
        }
        values[PHONE] = [
            typed
            for at in self.columns[PHONE]
            for cells in table
            for typed in cells[at].split(":::")
            if typed
        ]
        if self.layout:
            values = self.layout.read(table, values)
        phone = self._phone(values.pop(PHONE))
        named = values.pop(LANG, "").casefold()
        if named not in self._languages:
            code = _LANGUAGE_NAMES.get(named, named)
            self._languages[named] = self._dispatcher.language(self._profile, code)
        # The language is left out, as it is checked only once for each name.
        payload = self._dispatcher.payload(self._profile, {**self._given, **values}, lang="")
        return phone, self._languages[named], payload

    def _padded(self, cells: list[str]) -> list[str]:
        missing = len(self._sheet.header) - len(cells)
        return cells + [""] * missing if missing > 0 else cells

    def _check_shape(self, cells: list[str], length: int) -> None:
        """A separator that is not in quotes moves every later cell into the wrong column."""
        width = len(self._sheet.header)
        # An empty cell that was pushed off the end shows too, unless that cell could not have been empty.
        if any(cells[width:]) or (length > self._sheet.usual_width and not self._ends_required):
            raise HaanjiError("it has more cells than the header: put text with separators in quotes")
        overflows = length > width or any(cells[self._named_width :])
        for name, at in self._numbers:
            suspect = (overflows or at + 1 in self._wordy) and "," not in "".join(cells[at : at + 2])
            if suspect and (split := _SPLIT_NUMBER.match(",".join(cells[at : at + 4]))):
                raise HaanjiError(f"`{name}` seems to be {split[0]}, split at its comma: put it in quotes")

    def _check_cells(self, cells: list[str]) -> None:
        suspect = _SIGNS_OF_DAMAGE.search(" ".join([cells[at] for _, at in self._used]))
        for name, at in self._used if suspect else ():
            text = cells[at]
            if text in _FORMULA_ERRORS:
                raise HaanjiError(f"it has the spreadsheet error {text}")
            if "??" in text and _LOST_LETTERS.search(text):
                raise HaanjiError(
                    f'`{name}` has ??? for letters that were lost in saving: use "CSV UTF-8" or .xlsx'
                )
            if "+" in text and _ROUNDED.fullmatch(text):
                raise HaanjiError(
                    f"`{name}` was rounded to {text} by a spreadsheet: format its column as text"
                )
        for name, at in self._numbers:
            if _POINT_OR_THOUSANDS.search(text := cells[at]):
                raise HaanjiError(
                    f"`{name}` is {text}, where the point may mark thousands: write 2350 or 2.35"
                )

    def _phone(self, candidates: list[str]) -> str:
        """The first number that may be dialled, or else what is wrong with the likeliest."""
        problems = []
        for typed in candidates or [""]:
            try:
                if _ONCE_ROUNDED.fullmatch(typed):
                    raise HaanjiError(
                        f"the phone number {typed} looks rounded by a spreadsheet: "
                        "if it is right, write it with a +"
                    )
                return self._dispatcher.phone(typed)
            except HaanjiError as error:
                problems.append(error)
        raise problems[0]


def _joined(name: str, table: list[list[str]], columns: list[int]) -> str:
    """A field's cells in the first row that has any. Parts of a name take spaces, and others commas."""
    for cells in table:
        if parts := [cells[at] for at in columns if cells[at]]:
            return (" " if name.endswith(("name", "_at")) else ", ").join(parts)
    return ""
