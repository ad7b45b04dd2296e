"""Works out which fields a caller's turn gives, corrects or names."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from haanji.pipeline.dialogue.changes import A_STATEMENT, NAMED, cue_words, read_changes, read_new_text
from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.dialogue.options import read_choices, without_choices
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import State, Wait
from haanji.pipeline.dialogue.values import MAX_TEXT, corrected, read_keys, read_value
from haanji.pipeline.language.when import parse_date
from haanji.pipeline.language.words import words
from haanji.pipeline.profile.flow import Slot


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
    if asked in script.flow.changeable and script.slot(asked).starts_as:
        return read_new_text(script, state, text, asked)
    if not script.flow.changeable.isdisjoint(names):
        own = _given(script, state, text, [asked], asked) if asked else {}
        return own if own or state.wait is Wait.FIELD else read_changes(script, state, text, names, checking)
    if state.wait in (Wait.SUMMARY, Wait.CHANGE) and (parts := _corrections(script, state, text, names)):
        return parts
    found = _given(script, state, text, names, asked) | _volunteered(script, state, text, names, asked)
    if not found and state.wait is Wait.CHANGE:
        said = script.words(state, text)
        return {name: NAMED for name in names if cue_words(script, state, name, said)}
    return found


def read_ahead(script: Script, state: State, text: str, given: Sequence[str]) -> dict[str, Any]:
    """Answers to later steps' questions, in the words that gave the fields `given`."""
    own = {name: script.slot(name) for name in [*script.step(state).wanted, *given]}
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
        if script.slot(name).volunteered and not asked and name not in script.step(state).wanted:
            kinds = [(one, kind_of(script, state, one, text)) for one in script.profile.sorters(name)]
            recognised = any(kind and script.slot(one).choices[kind] for one, kind in kinds)
            if recognised or sum(word.tells for word in script.words(state, text)) >= A_STATEMENT:
                found[name] = text.strip()[:MAX_TEXT]
    return found
