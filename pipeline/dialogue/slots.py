"""Works out which fields a caller's turn gives, corrects or names."""

from collections.abc import Sequence
from datetime import date, datetime
from enum import Enum
from typing import Any

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.dialogue.options import read_choices, without_choices
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import State, Wait
from haanji.pipeline.dialogue.values import MAX_TEXT, corrected, read_keys, read_value
from haanji.pipeline.language.dictation import Word, after_answer, trimmed, written
from haanji.pipeline.language.when import parse_date
from haanji.pipeline.language.words import words
from haanji.pipeline.profile.flow import Slot

A_STATEMENT = 3
"""So many words of detail are a reason or an address, and not just a request."""


class Named(Enum):
    NAMED = "named"


NAMED = Named.NAMED
"""In place of a value: the caller wants this field changed, and has not yet said to what."""


def read_fields(
    script: Script, state: State, heard: Heard, names: Sequence[str], asked: str = ""
) -> dict[str, Any]:
    """The field that was asked for, and any others that the words give beyond doubt."""
    if heard.keypad:
        value = read_keys(script, state, asked, heard.text) if asked else None
        return {} if value is None else {asked: value}
    if not (names or asked):
        return {}
    text = heard.text
    checking = state.slot if state.wait is Wait.READ_BACK and state.slot in names else ""
    if checking and (value := corrected(script, state, checking, text, in_focus=True)) is not None:
        return {checking: value}
    if checking and script.slot(checking).type in ("name", "email"):
        asked = ""
    if not script.flow.changeable.isdisjoint(names):
        own = _given(script, state, text, [asked], asked) if asked else {}
        return own if own or state.wait is Wait.FIELD else _changes(script, state, text, names, checking)
    if state.wait in (Wait.SUMMARY, Wait.CHANGE) and (parts := _corrections(script, state, text, names)):
        return parts
    found = _given(script, state, text, names, asked) | _volunteered(script, state, text, names, asked)
    if not found and state.wait is Wait.CHANGE:
        said = script.words(state, text)
        return {name: NAMED for name in names if _cues(script, state, name, said) is not None}
    return found


def read_ahead(script: Script, state: State, text: str, given: Sequence[str]) -> dict[str, Any]:
    """Answers to later steps' questions, in the words that gave the fields `given`."""
    own = {name: script.slot(name) for name in [*script.step(state).collect, *given]}
    later = [name for name in script.flow.fields_after(state.step) if name not in own | state.values]
    if not later or any(own[name].type in ("text", "name", "email") or own[name].secret for name in given):
        return {}
    rest = without_choices(text, (script.choices(state, name) for name in own))
    slots = own | {name: script.slot(name) for name in later}
    asked = next((name for name in given if own[name].type != "choice"), "")
    fixed = [name for name in later if slots[name].choices and not slots[name].sorts]
    found: dict[str, Any] = dict(read_choices(script, state, rest, fixed, ""))
    rest = without_choices(rest, (script.choices(state, name) for name in found))
    for name in later:
        if _unmistakable(name, slots, asked) and (value := read_value(script, state, name, rest)) is not None:
            found[name] = value
    return {name: value for name, value in found.items() if not objection(slots[name], value, script.now)}


def kind_of(script: Script, state: State, name: str, text: str) -> str | None:
    """The first choice of a `sorts` field whose phrases are in the words, else one that has no phrases."""
    kinds = script.slot(name).choices
    keys = [word.key for word in script.words(state, text)]
    heard = {label for label, _, _ in script.profile.phrases_of(name, state.lang).scan(keys)}
    return next((kind for kind in kinds if kind in heard), None) or next(
        (kind for kind, phrases in kinds.items() if not phrases), None
    )


def names_a_day(script: Script, text: str) -> bool:
    """Even to rule it out: "not today" gives no time, yet does not leave the time to us."""
    return any(parse_date(word, script.now, script.languages) for word in words(text))


def objection(slot: Slot, value: Any, now: datetime) -> str:
    """The built-in line that turns a value down, if it is not allowed."""
    if value is NAMED:
        return ""
    if slot.type in ("date", "datetime"):
        days = (date.fromisoformat(value[:10]) - now.date()).days
        if days < 0 and not slot.past:
            return "past"
        if slot.within_days is not None and days > slot.within_days:
            return "out_of_range"
    too_small = slot.type == "number" and slot.minimum is not None and value < slot.minimum
    too_large = slot.type == "number" and slot.maximum is not None and value > slot.maximum
    return "out_of_range" if too_small or too_large else ""


def _given(script: Script, state: State, text: str, names: Sequence[str], asked: str) -> dict[str, Any]:
    slots = {name: script.slot(name) for name in dict.fromkeys([*names, asked]) if name}
    choices = [name for name, slot in slots.items() if slot.type == "choice"]
    found: dict[str, Any] = dict(read_choices(script, state, text, choices, asked))
    rest = without_choices(text, (script.choices(state, name) for name in found))
    for name, slot in slots.items():
        if slot.type != "choice" and (name == asked or _unmistakable(name, slots, asked)):
            found[name] = read_value(script, state, name, text if slot.type == "text" else rest)
    return {name: value for name, value in found.items() if value is not None}


def _unmistakable(name: str, slots: dict[str, Slot], asked: str) -> bool:
    """Whether a field can be taken unasked, because no other could claim the same words."""
    slot = slots[name]
    others = {other.type for key, other in slots.items() if key != name}
    match slot.type:
        case "digits":
            return bool(slot.length) and not slot.secret and not others & {"digits", "number"}
        case "phone":
            return not others & {"phone", "digits"}
        case "email":
            return "email" not in others and not (asked and slots[asked].type == "name")
        case "number":
            return others <= {"choice", "text", "name"} and not asked
        case "date":
            return not others & {"date", "datetime"}
        case "time" | "datetime":
            bare_number_fits = asked and slots[asked].type != "text"
            return not others & {"time", "datetime", "number", "digits"} and not bare_number_fits
    return False


def _corrections(script: Script, state: State, text: str, names: Sequence[str]) -> dict[str, Any]:
    """A part-correction of a summary counts when it suits exactly one of the fields."""
    found = {name: corrected(script, state, name, text, in_focus=False) for name in names}
    found = {name: value for name, value in found.items() if value is not None}
    return found if len(found) == 1 else {}


def _volunteered(script: Script, state: State, text: str, names: Sequence[str], asked: str) -> dict[str, str]:
    """A text, such as a reason, that came with the request: "ordered by mistake, cancel it"."""
    found = {}
    for name in names:
        if script.slot(name).volunteered and not asked and name not in script.step(state).collect:
            kinds = [(one, kind_of(script, state, one, text)) for one in script.profile.sorters(name)]
            recognised = any(kind and script.slot(one).choices[kind] for one, kind in kinds)
            if recognised or sum(word.tells for word in script.words(state, text)) >= A_STATEMENT:
                found[name] = text.strip()[:MAX_TEXT]
    return found


def _cues(script: Script, state: State, name: str, said: list[Word]) -> list[Word] | None:
    """The words that name a field, or None if there are none."""
    spans = script.profile.phrases_of(name, state.lang).scan([word.key for word in said])
    return [word for label, start, end in spans if label == name for word in said[start:end]] or None


def _changes(script: Script, state: State, text: str, names: Sequence[str], checking: str) -> dict[str, Any]:
    """Sorts a correction into the fields of a `changes` step. A text field with no cues takes the rest."""
    said = script.words(state, text)
    if checking and not any(word.tells for word in said):
        return {}  # "Yes, that address is right" asks for no change.
    slots = {name: script.slot(name) for name in names}
    cues = {name: cue for name in names if slots[name].cues and (cue := _cues(script, state, name, said))}
    details = [word for word in said if word.tells and not any(word in cue for cue in cues.values())]
    found: dict[str, Any] = {}
    for name, slot in slots.items():
        if slot.type != "text" and (value := read_value(script, state, name, text, among_others=True)):
            found[name] = value
    for name, slot in slots.items():
        if slot.starts_as and (name in cues or not (cues or found)):
            value = corrected(script, state, name, text, in_focus=name in cues and not found)
            if value := value or (name in cues and _dictated(said, text, details)):
                found = {key: one for key, one in found.items() if str(one) not in value} | {name: value}
    statement = written(after_answer(said), text, numerals=False).rstrip(" .।")[:MAX_TEXT]
    vague = len(said) < A_STATEMENT or any(word.mark == "filler" for word in said)  # "Change the size."
    for name in [name for name in cues if name not in found and name != checking]:
        takes_words = slots[name].type == "text" and not slots[name].starts_as
        if takes_words and (details or any(word.digits for word in cues[name]) or not vague):
            found[name] = statement
        elif not (slots[name].starts_as and (found or (details and cues.keys() - {name}))):
            found[name] = NAMED
    if details and not found:
        denied = any(word.role in ("no", "not_after") for word in said[:1])
        if checking and denied and slots[checking].type == "text":
            return {checking: read_value(script, state, checking, statement)}
        rest = [name for name, slot in slots.items() if slot.type == "text" and not slot.cues]
        return dict.fromkeys(rest[:1], statement)
    return found


def _dictated(said: list[Word], text: str, details: list[Word]) -> str:
    """The value in "the new address is 5 Park Street, Kolkata"."""
    leads = [word.end for word in said if word.mark == "lead_in"]
    start = min([word.start for word in details if word.digits or word.mark == "house"], default=len(text))
    start = max((end for end in leads if end <= start), default=start)
    value = trimmed([word for word in said if word.start >= start])
    whole = sum(word in details for word in value) >= A_STATEMENT and any(word.digits for word in value)
    return written(value, text)[:MAX_TEXT] if whole else ""
