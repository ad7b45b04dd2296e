"""Reads one field's value, or a correction of part of it, according to the field's type."""

from decimal import Decimal
from typing import Any

from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import State
from haanji.pipeline.language import contacts
from haanji.pipeline.language.corrections import correct_digits, correct_text
from haanji.pipeline.language.dictation import Word, after_answer, ruled_out, runs, trimmed, written
from haanji.pipeline.language.numbers import parse_digits, parse_number, without_phone_prefix
from haanji.pipeline.language.when import parse_callback, parse_date, parse_time
from haanji.pipeline.language.words import MARKS, words

MAX_TEXT = 500
MAX_KEYS = 32


def read_value(script: Script, state: State, name: str, text: str, *, among_others: bool = False) -> Any:
    """None if the words hold none. `among_others` says that they may be about something else as well."""
    slot, now, folder = script.slot(name), script.now, script.languages
    match slot.type:
        case "digits" | "phone":
            said = script.words(state, text)
            options = _digit_groups(said) + ([] if among_others else [parse_digits(text, folder)])
            if slot.type == "digits" and not slot.length:
                options = [parse_digits(text, folder)] * (not among_others)
            plus = "+" * any(word.mark == "plus" for word in said)
            valid = [value for digits in options if (value := _as_digits(script, name, plus, digits))]
            return valid[-1] if valid else None
        case "number":
            return _plain(parse_number(text, folder))
        case "date":
            if among_others and not _names_one_day(script.words(state, text)):
                return None
            day = parse_date(text, now, folder)
            return day.isoformat() if day else None
        case "time":
            clock = parse_time(text, folder)
            return clock.isoformat("minutes") if clock else None
        case "datetime":
            moment = parse_callback(text, now, folder)
            return moment.isoformat(timespec="minutes") if moment else None
        case "name":
            return contacts.parse_name(script.words(state, text))
        case "email":
            return contacts.parse_email(script.words(state, text))
        case "text" if slot.starts_as:
            whole = written(trimmed(script.words(state, text)), text)[:MAX_TEXT]
            return corrected(script, state, name, text, in_focus=True) or whole or None
        case "text":
            if name in script.flow.changeable:
                text = written(after_answer(script.words(state, text)), text, numerals=False) or text
            return text.strip()[:MAX_TEXT] if words(text) else None
    return None


def corrected(script: Script, state: State, name: str, text: str, *, in_focus: bool) -> Any:
    """The field's value with one part changed, or None. `in_focus` says that the turn is surely about it."""
    slot = script.slot(name)
    old = state.values.get(name) or (script.evaluate(state, slot.starts_as) if slot.starts_as else None)
    if old is None or slot.secret:
        return None
    said = script.words(state, text)
    new: Any = None
    objects = any(
        word.symbol in ("@not", "@not_that", "@sorry") or word.mark == "instead_of" for word in said
    )
    agrees = not objects and any(word.role in ("yes", "okay", "agree") for word in said)
    if slot.type == "text":
        new = correct_text(
            str(old), script.words(state, str(old)), text, said, in_focus=in_focus and not agrees
        )
    elif slot.type in ("digits", "phone"):
        if read_value(script, state, name, text) is None or not (slot.length or slot.type == "phone"):
            new = _as_digits(script, name, "", correct_digits(old, said) or "")
    elif slot.type == "number":
        kept = [word for word in said if word.digits and not ruled_out(said, [word])]
        if len(kept) == 1 and any(word.digits == str(old) and ruled_out(said, [word]) for word in said):
            new = _plain(parse_number(kept[0].text, script.languages))
    elif slot.type in ("name", "email") and not agrees:
        correct = contacts.correct_name if slot.type == "name" else contacts.correct_email
        names_a_part = any(word.key in old.lower() and ruled_out(said, [word]) for word in said if word.tells)
        new = correct(old, said) if in_focus or names_a_part else None
    return None if new == old else new


def read_keys(script: Script, state: State, name: str, keys: str) -> Any:
    slot, digits = script.slot(name), keys.rstrip("#")
    if not digits.isdecimal() or len(digits) > MAX_KEYS:
        return None
    if slot.type == "choice":
        values = list(script.choices(state, name))
        return values[int(digits) - 1] if slot.in_order and 0 < int(digits) <= len(values) else None
    if slot.type in ("digits", "phone"):
        return _as_digits(script, name, "", digits)
    return int(digits) if slot.type == "number" else None


def _as_digits(script: Script, name: str, plus: str, digits: str) -> str | None:
    slot = script.slot(name)
    if slot.type == "phone":
        return contacts.parse_phone(plus + digits, script.call.phone) if len(digits) > 6 else None
    if not slot.secret and len(digits) != slot.length:
        digits = without_phone_prefix(digits, slot.length)
    return digits if digits and slot.length in (None, len(digits)) else None


def _digit_groups(said: list[Word]) -> list[str]:
    """Each string of digits that other words set apart, unless it was taken back."""
    groups = runs(said, lambda word: bool(word.digits) or word.role in MARKS)
    numbers = [kept for group in groups if (kept := [word for word in group if word.digits])]
    corrects = [word.start for word in said if word.symbol == "@sorry"]
    standing = [one for one in numbers if not ruled_out(said, one)]
    if corrects and any(one[0].start > corrects[-1] for one in standing):
        standing = [one for one in standing if one[0].start > corrects[-1]]
    return ["".join(word.digits for word in one) for one in standing]


def _names_one_day(said: list[Word]) -> bool:
    """Not the "second" of "second floor", and not a limit such as "before Friday"."""
    is_limit = any(word.symbol in ("@before", "@earlier", "@after") for word in said)
    return any(word.is_dated for word in said) and not is_limit


def _plain(number: Decimal | None) -> int | float | None:
    if number is None:
        return None
    return int(number) if number == int(number) else float(number)
