"""Digit strings and quantities, as callers say them and recognisers write them."""

import re
from decimal import Decimal
from pathlib import Path

from haanji.pipeline.language.symbols import WORD, symbols
from haanji.pipeline.language.words import PAUSE

_QUANTITY = re.compile(r"(?:\d{1,15}|\d{1,3}(?:,\d{2,3}){0,4},\d{3})(?:\.\d{1,9})?")
_CORRECTIONS = ("@sorry", "@not_that")
_MOST_PARTS = 16
MOBILE_DIGITS = 10
_PHONE_PREFIX = re.compile(r"^(?:0{0,2}910?|0)(?=[6-9]\d{9}$)")


def parse_digits(text: str, folder: Path | None = None) -> str:
    """The digits that were dictated, or "". After "no" or "sorry" they start again."""
    heard = _corrected(symbols(text, folder))
    heard = [symbol for symbol in _with_homophones(heard) if symbol != PAUSE]
    digits, repeat, at = [], 1, 0
    while at < len(heard):
        symbol, following = heard[at], heard[at + 1] if at + 1 < len(heard) else ""
        at += 1
        if symbol in ("x2", "x3"):
            repeat = int(symbol[1])
        elif following[:1] == "*" and (read := _read(heard, at - 1)):
            digits.append(str(int(read[0])))
            at = read[1]
        elif symbol[0].isdecimal() and following not in ("@minutes", "@hours"):  # "ek minute" is a wait.
            digits.append(symbol[0] * (repeat - 1) + re.sub(r"\D", "", symbol))
            repeat = 1
    return "".join(digits)


def without_phone_prefix(digits: str, length: int | None) -> str:
    """Ten digits are often a mobile number, which people start with +91 or a zero."""
    return _PHONE_PREFIX.sub("", digits) if length == MOBILE_DIGITS else digits


def parse_number(text: str, folder: Path | None = None) -> Decimal | None:
    """The one quantity in the text; None if there is none, or more than one."""
    heard = _corrected(symbols(re.sub(r"(?<!\S)-(?=\d)", "minus ", text), folder))
    if len(bare := [symbol for symbol in heard if symbol != PAUSE]) == 1 and bare[0] != "?0":
        heard = [bare[0].removeprefix("?")]
    in_words = not any(char.isdecimal() for char in text)
    found, at = set(), 0
    while at < len(heard):
        if read := _read(heard, at, colloquial=in_words):
            found.add(-read[0] if at and heard[at - 1] == "@minus" else read[0])
            at = read[1]
        elif heard[at][0].isdecimal():  # Such as 1,2 or 5:30.
            return None
        else:
            at += 1
    if len(found) != 1:
        return None
    value = found.pop()
    return Decimal(int(value)) if value == int(value) else value


def _corrected(heard: list[str]) -> list[str]:
    """What stands after "sorry, no", without what a "not" rules out."""
    kept: list[str] = []
    ruled_out = False
    for symbol in heard:
        if symbol in _CORRECTIONS:
            kept, ruled_out = [], False
        elif symbol == "@not":
            ruled_out = True
        elif symbol == PAUSE or not ruled_out:
            kept.append(symbol)
            ruled_out = False
    return kept


def _with_homophones(heard: list[str]) -> list[str]:
    """ "For" and "to" are digits only among single digits: not in "change it to five six"."""
    resolved = list(heard)
    spoken = [at for at, symbol in enumerate(heard) if symbol != PAUSE]
    for place, at in enumerate(spoken):
        if heard[at][0] != "?":
            continue
        before = resolved[spoken[place - 1]] if place else ""
        after = heard[spoken[place + 1]] if place + 1 < len(spoken) else ""
        follows, leads = _is_dictated(before), _is_dictated(after) or after[:1] == "?"
        opens = (not before or heard[at] == "?0") and leads and heard[at + 1] != PAUSE
        resolved[at] = heard[at][1:] if opens or (follows and (leads or not after)) else WORD
    return resolved


def _is_dictated(symbol: str) -> bool:
    return symbol in ("x2", "x3") or (symbol.isdecimal() and len(symbol) <= 2)


def _read(heard: list[str], at: int, *, colloquial: bool = False) -> tuple[Decimal, int] | None:
    """The quantity that starts at `at`, and where it ends. `colloquial` takes "two fifty" as 250."""
    start = at
    total = group = Decimal(0)
    room: int | None = None
    """The next part must be smaller than this: after "thousand" come hundreds, and after "five" nothing."""
    largest = 0
    while at < min(len(heard), start + _MOST_PARTS):
        symbol, following = heard[at], heard[at + 1] if at + 1 < len(heard) else ""
        if symbol[0] == "*":
            size = int(symbol[1:])
            group = group if at > start else Decimal(1)
            if size <= 100:
                group = (group or Decimal(bool(total))) * size  # Tamil has no "one" in one hundred.
            else:
                total = (total + group) * size if size > largest else total + group * size
                group, largest = Decimal(0), max(size, largest)
            room = size
        elif symbol[0] == "+" and room != 0:  # "saadhe teen" is three and a half.
            whole = following.isdecimal() and len(following) < 4
            group += Decimal(symbol[1:]) + (int(following) if whole else 1)
            at, room = at + whole, 0
        elif symbol == "@and_half" and at > start:
            group += Decimal(room or 1) / 2
        elif symbol == "@half" and at == start:
            group, room = Decimal("0.5"), 0
        elif symbol == "@point" and following.isdecimal():
            fraction = ""
            while at + 1 < len(heard) and heard[at + 1].isdecimal():
                at += 1
                fraction += heard[at]
            group, room = group + Decimal(f"0.{fraction[:9]}"), 0
        elif _QUANTITY.fullmatch(symbol):
            value = Decimal(symbol.replace(",", ""))
            if colloquial and room == 0 and 1 <= group <= 9 and 10 <= value <= 99:
                group *= 100
            elif room is not None and not (
                0 < value < room or (value and following[:1] == "*" and room > 100)
            ):
                break
            group, room = group + value, 0
        elif not (symbol == "@and" and room and following.isdecimal()):
            break
        at += 1
    return (total + group, at) if at > start else None
