"""Reading fields out of a caller's words."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.dialogue.script import Choices, Script
from haanji.pipeline.dialogue.state import State
from haanji.pipeline.language.choices import parse_choice
from haanji.pipeline.language.numbers import parse_digits, parse_number
from haanji.pipeline.language.when import parse_callback, parse_date, parse_time
from haanji.pipeline.language.words import words
from haanji.pipeline.profile.flow import Slot

MAX_TEXT = 500
NUKTA = "\u093c"


def read_fields(
    script: Script, state: State, heard: Heard, names: Sequence[str], asked: str = ""
) -> dict[str, Any]:
    """The field that was asked for, and any others that the words give beyond doubt."""
    if heard.keypad:
        value = _from_keys(script, state, asked, heard.text) if asked else None
        return {} if value is None else {asked: value}
    slots = {name: script.slot(name) for name in dict.fromkeys([*names, asked]) if name}
    choices = {name: script.choices(state, name) for name, slot in slots.items() if slot.type == "choice"}
    found = _read_choices(script, state, heard.text, slots, choices, asked)
    for name, options in choices.items():
        if (fitting := _by_time(script, heard.text, options)) is not None:
            found[name] = fitting[0] if len(fitting) == 1 else None
            if not fitting and name == asked:  # "The second one" reads as a date too.
                found[name] = parse_choice(heard.text, dict.fromkeys(options, ()), script.languages)
    rest = _without(heard.text, (options for name, options in choices.items() if found.get(name)))
    for name, slot in slots.items():
        if slot.type != "choice" and (name == asked or _unmistakable(name, slots, asked)):
            found[name] = _read(script, slot, heard.text if slot.type == "text" else rest)
    return {name: value for name, value in found.items() if value is not None}


def names_a_day(script: Script, text: str) -> bool:
    """Even to rule it out: "not today" gives no time, yet does not leave the time to us."""
    return any(parse_date(word, script.now, script.languages) for word in words(text))


def objection(slot: Slot, value: Any, now: datetime) -> str:
    """The built-in line that turns a value down, if it is not allowed."""
    if slot.type in ("date", "datetime"):
        days = (date.fromisoformat(value[:10]) - now.date()).days
        if days < 0 and not slot.past:
            return "past"
        if slot.within_days is not None and days > slot.within_days:
            return "out_of_range"
    too_small = slot.type == "number" and slot.minimum is not None and value < slot.minimum
    too_large = slot.type == "number" and slot.maximum is not None and value > slot.maximum
    return "out_of_range" if too_small or too_large else ""


def _without(text: str, chosen: Iterable[Choices]) -> str:
    """The words that no choice has claimed: the "second" of "second class" is not a date."""
    for options in chosen:
        said = words(text)
        for start, end in _mentions(said, options):
            name = r"\W*".join(map(re.escape, said[start:end]))
            text = re.sub(rf"(?<!\w){name}(?!\w)", ",", text.replace(NUKTA, ""), flags=re.IGNORECASE)
    return text


def _unmistakable(name: str, slots: dict[str, Slot], asked: str) -> bool:
    """Whether a field can be taken unasked, because no other could claim the same words."""
    slot = slots[name]
    others = {other.type for key, other in slots.items() if key != name}
    match slot.type:
        case "digits":
            return bool(slot.length) and not slot.secret and not others & {"digits", "number"}
        case "number":
            return others <= {"choice", "text"} and not asked
        case "date":
            return not others & {"date", "datetime"}
        case "time" | "datetime":
            bare_number_fits = asked and slots[asked].type != "text"
            return not others & {"time", "datetime", "number", "digits"} and not bare_number_fits
    return False


def _read(script: Script, slot: Slot, text: str) -> Any:
    now, folder = script.now, script.languages
    match slot.type:
        case "digits":
            return _right_length(slot, parse_digits(text, folder))
        case "number":
            return _plain(parse_number(text, folder))
        case "date":
            day = parse_date(text, now, folder)
            return day.isoformat() if day else None
        case "time":
            clock = parse_time(text, folder)
            return clock.isoformat("minutes") if clock else None
        case "datetime":
            moment = parse_callback(text, now, folder)
            return moment.isoformat(timespec="minutes") if moment else None
    return text.strip()[:MAX_TEXT] if words(text) else None


def _right_length(slot: Slot, digits: str) -> str | None:
    return digits if digits and slot.length in (None, len(digits)) else None


def _plain(number: Decimal | None) -> int | float | None:
    if number is None:
        return None
    return int(number) if number == int(number) else float(number)


def _from_keys(script: Script, state: State, name: str, keys: str) -> Any:
    slot, digits = script.slot(name), keys.rstrip("#")
    if not digits.isdecimal() or len(digits) > 32:
        return None
    if slot.type == "choice":
        values = list(script.choices(state, name))
        return values[int(digits) - 1] if slot.in_order and 0 < int(digits) <= len(values) else None
    return {"digits": _right_length(slot, digits), "number": int(digits)}.get(slot.type)


def _read_choices(
    script: Script, state: State, text: str, slots: dict[str, Slot], choices: dict[str, Choices], asked: str
) -> dict[str, Any]:
    found: dict[str, Any] = {}
    said = words(text)
    for name, options in choices.items():
        twins = [other for other in choices if choices[other] == options]
        mentions = _mentions(said, options)
        if len(twins) > 1 and mentions:
            if name == twins[0]:
                shared = {twin: slots[twin] for twin in twins}
                wrong = _ruled_out(script, said, mentions, shared)
                # "Not Puri, Patna" is about whichever of them is Puri.
                meant = next((twin for twin in twins if state.values.get(twin) in wrong.values()), asked)
                right = {span: value for span, value in mentions.items() if span not in wrong}
                found |= _share_out(said, right, shared, meant)
        elif name == asked or mentions:  # Unasked, "the first of March" must not pick the first choice.
            value = _choose(script, text, slots[name], options)
            found[name] = value if name == asked or value in mentions.values() else None
    return found


def _choose(script: Script, text: str, slot: Slot, options: Choices) -> str | None:
    """A fixed choice goes by its names alone: a value such as `ST` must not be heard in "1st"."""
    values = {value if slot.choices_from else names[0]: value for value, names in options.items()}
    named = {key: options[value] for key, value in values.items()}
    return values.get(parse_choice(text, named, script.languages, by_position=slot.in_order) or "")


@lru_cache(maxsize=4096)
def _name_words(name: str) -> tuple[str, ...]:
    return tuple(words(name))


def _by_time(script: Script, text: str, options: Choices) -> list[str] | None:
    """Among choices that are dates and times, those that the words fit. None if the words name no time."""
    offered = {value: at for value in options if (at := script.appointment(value))}
    if not offered:
        return None
    day, clock = parse_date(text, script.now, script.languages), parse_time(text, script.languages)
    if not (day or clock):
        return None
    return [value for value, at in offered.items() if day in (None, at.date()) and clock in (None, at.time())]


def _mentions(said: list[str], options: Choices) -> dict[tuple[int, int], str]:
    """The spans of words that name a choice, in order. The longest name wins."""
    names = {_name_words(name): value for value, known in options.items() for name in known}
    longest = max(map(len, names), default=0)
    spans, start = {}, 0
    while start < len(said):
        ends = range(min(start + longest, len(said)), start, -1)
        end = next((end for end in ends if tuple(said[start:end]) in names), 0)
        if end:
            spans[start, end] = names[tuple(said[start:end])]
        start = end or start + 1
    return spans


def _ruled_out(
    script: Script, said: list[str], mentions: dict[tuple[int, int], str], twins: dict[str, Slot]
) -> dict[tuple[int, int], str]:
    """The mentions with a "not" beside them, looking past words such as "from"."""
    marks = {word for slot in twins.values() for word in words(" ".join(slot.follows + slot.precedes))}

    def role(nearest_first: list[str]) -> str:
        word = next((word for word in nearest_first[:2] if word not in marks), "")
        return script.profile.understander.terms([word])[0].role

    return {
        (start, end): value
        for (start, end), value in mentions.items()
        if role(said[:start][::-1]) == "not" or role(said[end:]) == "not_after"
    }


def _share_out(
    said: list[str], mentions: dict[tuple[int, int], str], twins: dict[str, Slot], asked: str
) -> dict[str, str]:
    """Fields with the same choices, such as two stations: by the words around each, and then in order."""
    found, spare = {}, []
    marks = {
        name: (words(" ".join(slot.precedes)), words(" ".join(slot.follows))) for name, slot in twins.items()
    }
    for (start, end), value in mentions.items():
        before, after = said[start - 1] if start else "", said[end] if end < len(said) else ""
        marked = [name for name, (ahead, behind) in marks.items() if after in ahead or before in behind]
        if len(marked) == 1:
            if marked[0] in found:
                return {}
            found[marked[0]] = value
        else:
            spare.append(value)
    unfilled = [name for name in twins if name not in found]
    if len(spare) == len(unfilled):
        return found | dict(zip(unfilled, spare, strict=True))
    return found | {asked: spare[0]} if len(spare) == 1 and asked in unfilled else found
