"""One language's words for numbers, money, dates and times, from its `speech.yaml`."""

from functools import cache
from pathlib import Path
from typing import Any

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language import packs

_SMALL = 100
_LONGEST_NUMBER = 18
_REQUIRED = "numbers scales signs money currencies months weekdays day_parts date clock written"


def _joined(forms: str, rest: str = "") -> str:
    """A number word may be written `alone/before more`, for a language in which the two differ."""
    alone, _, leading = forms.partition("/")
    return f"{leading or alone} {rest}" if rest else alone


class Wording:
    def __init__(self, table: dict[str, Any], *, abroad: bool = False) -> None:
        self.table = table
        self.small = self.listed("numbers")
        for ten in self.listed("tens"):
            self.small += [_joined(ten), *(_joined(ten, unit) for unit in self.small[1:10])]
        self.round: dict[int, str] = {int(size): word for size, word in table.get("round", {}).items()}
        """Multiples of a scale that have a word of their own, as 200 has in Marathi and Tamil."""
        scales = table.get("scales_abroad" if abroad else "", table["scales"])
        self.scales: list[tuple[int, str]] = sorted(
            ((int(size), word) for size, word in scales.items()), reverse=True
        )
        self.signs: dict[str, str] = table["signs"]
        self.marks: dict[str, str] = table.get("marks", {})
        self.months = self.listed("months")
        self.day_parts: list[tuple[int, str]] = [
            (int(hour), word) for hour, word in table["day_parts"].items()
        ]

    def listed(self, section: str) -> list[str]:
        return str(self.table.get(section, "")).split()

    def cardinal(self, number: int) -> str:
        for size, word in self.scales:
            if number >= size:
                count, rest = divmod(number, size)
                head = self.round.get(count * size)
                said = _joined(head or word, self.cardinal(rest) if rest else "")
                return said if head else f"{self.cardinal(count)} {said}"
        return self.small[number]

    def digits(self, text: str) -> str:
        return " ".join(self.small[int(digit)] for digit in text if digit.isdecimal())

    def number(self, numeral: str) -> str:
        whole, _, fraction = numeral.replace(",", "").partition(".")
        is_code = len(whole) > _LONGEST_NUMBER or whole.startswith("0")
        said = self.digits(whole) if is_code else self.cardinal(int(whole))
        return f"{said} {self.signs['point']} {self.digits(fraction)}" if fraction else said

    def ordinal(self, number: int, ending: str = "") -> str:
        if special := self.table.get("ordinals", {}).get(f"{number}{ending}"):
            return str(special)
        head, _, last = self.cardinal(number).rpartition(" ")
        form = self.table.get("foreign_ordinal" if ending.isascii() else "") or self.table.get(
            "ordinal", "{}"
        )
        last = self.table.get("ordinal_last_words", {}).get(last) or form.format(last, ending=ending)
        return f"{head} {last}".strip()

    def money(self, numeral: str, symbol: str, scale: str = "") -> str:
        one, many, one_minor, many_minor = packs.entries(self.table["currencies"][symbol])
        whole, _, fraction = numeral.replace(",", "").partition(".")
        if scale or len(fraction.rstrip("0")) > 2:
            return f"{self.number(numeral)} {scale} {many}"
        whole, cents = whole.lstrip("0") or "0", int(fraction[:2].ljust(2, "0"))
        major = f"{self.number(whole)} {one if whole == '1' else many}"
        minor = f"{self.cardinal(cents)} {one_minor if cents == 1 else many_minor}"
        if not cents:
            return major
        return minor if whole == "0" else str(self.table["money"]).format(major=major, minor=minor)

    def year(self, year: int) -> str:
        high, low = divmod(year, 100)
        if not 11 <= high <= 19 or "century" not in self.table:
            return self.cardinal(year)
        if low < 10:
            return f"{self.small[high]} {self.scales[-1][1]}" + (f" {self.small[low]}" if low else "")
        return str(self.table["century"]).format(high=self.small[high], low=self.small[low])

    def date(self, day: int, month: int, year: int | None = None) -> str:
        said = str(self.table["date"]).format(
            day=self.cardinal(day), nth=self.ordinal(day), month=self.months[month - 1]
        )
        return f"{said} {self.year(year)}" if year else said

    def day_part(self, hour: int) -> str:
        return max(part for part in self.day_parts if part[0] <= hour)[1]

    def clock(self, hour: int, minute: int, second: int, part: str) -> str:
        forms: dict[str, str] = self.table["clock"]
        form = forms["minutes" if minute or second else "hour_in_part" if part else "hour"]
        minutes = (forms.get("leading_zero", "") if minute < 10 else "") + self.small[minute]
        said = form.format(hour=self.small[hour % 12 or 12], minute=minutes, part=part).strip()
        return forms["seconds"].format(time=said, second=self.small[second]) if second else said


@cache
def wording(lang: str, folder: Path | None = None) -> Wording | None:
    """None for a language with no `speech.yaml`. A profile's file replaces the sections that it names."""
    code = packs.language_code(lang)
    found = [(path, table) for path, table in packs.load("speech", folder) if path.parent.name == code]
    if not found:
        return None
    merged: dict[str, Any] = {}
    for _, table in found:
        if len(str(table.get("numbers", "")).split()) == _SMALL:  # It counts in its own way.
            merged = {section: value for section, value in merged.items() if section not in ("tens", "round")}
        merged |= table
    if missing := [section for section in _REQUIRED.split() if section not in merged]:
        raise HaanjiError(f"{found[-1][0]} needs the sections {', '.join(missing)}")
    words = Wording(merged, abroad=lang[len(code) + 1 :].upper() not in ("", "IN"))
    if len(words.small) != _SMALL:
        raise HaanjiError(
            f"{found[-1][0]}: `numbers` and `tens` must name 0 to 99, not {len(words.small)} numbers"
        )
    try:  # A wrong placeholder would otherwise show only in the middle of a call.
        words.money("1.50", next(iter(merged["currencies"])))
        words.date(1, 1, 1999)
        words.clock(9, 5, 1, "")
        words.clock(9, 0, 0, words.day_part(9))
    except (LookupError, ValueError) as error:
        raise HaanjiError(f"{found[-1][0]}: a form of money, dates or times is broken: {error!r}") from None
    return words
