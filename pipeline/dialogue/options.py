"""Reads a choice field out of a caller's words: by name, by any attribute, by day or time, or by position."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from haanji.pipeline.dialogue.script import Choices, Script
from haanji.pipeline.dialogue.state import State, Wait
from haanji.pipeline.language.choices import parse_choice, position_named
from haanji.pipeline.language.dictation import Word, ruled_out
from haanji.pipeline.language.timed_choices import Timing, fitting
from haanji.pipeline.language.words import words
from haanji.pipeline.profile.flow import Slot
from haanji.pipeline.profile.templates import moment

NUKTA = "\u093c"
MOST_TIMED = 40
"""A longer list, such as one of stations, is not a list of times."""
_NOT_ATTRIBUTES = ("value", "label", "aliases")
_LONGEST_ATTRIBUTE = 40

Spans = dict[tuple[int, int], str]


def read_choices(script: Script, state: State, text: str, names: Iterable[str], asked: str) -> dict[str, str]:
    """The value of each of these choice fields that the words settle."""
    choices = {name: script.choices(state, name) for name in names}
    found: dict[str, str] = {}
    said = words(text)
    for name, options in choices.items():
        twins = [other for other in choices if choices[other] == options]
        if len(twins) > 1 and (mentions := _mentions(said, options)):
            if name == twins[0]:
                shared = {twin: script.slot(twin) for twin in twins}
                wrong = _ruled_out(script, said, mentions, shared)
                # "Not Puri, Patna" is about whichever of them is Puri.
                meant = next((twin for twin in twins if state.values.get(twin) in wrong.values()), asked)
                right = {span: value for span, value in mentions.items() if span not in wrong}
                found |= _share_out(said, right, shared, meant)
        elif len(left := candidates(script, state, text, name, asked=name == asked)) == 1:
            found[name] = left[0]
    return found


def candidates(script: Script, state: State, text: str, name: str, *, asked: bool) -> list[str]:
    """The options that suit all that was said of them. Only an answer can pick one by position."""
    options = script.choices(state, name)
    few = _offered(state, options) if asked else options
    if few != options and (left := _candidates(script, state, text, name, few, asked)):
        return left
    return _candidates(script, state, text, name, options, asked)


def _offered(state: State, options: Choices) -> Choices:
    """The options that a narrower question named, among which "the second one" then counts."""
    return {value: names for value, names in options.items() if names[0] in state.question} or options


def _candidates(
    script: Script, state: State, text: str, name: str, options: Choices, asked: bool
) -> list[str]:
    slot, said = script.slot(name), script.words(state, text)
    timings = _timings(script, state, name, options)
    timed = _without_pronouns(text, said)
    by_time = fitting(timed, timings, script.now, script.languages) if timings else None
    by_words = _by_attributes(script, state, said, name, options)
    suits = [found for found in (by_time, by_words) if found is not None]
    left = [value for value in options if all(value in found for found in suits)]
    extreme = _extreme(said, timings, left) if asked or slot.choices_from else []
    mentioned = set(_mentions(words(text), options).values())

    asked |= state.wait is Wait.CONSENT and name in state.values  # "No, the last one."
    # "The second" reads as a date too, and "number three" as an hour. "The second one" is a position.
    may_be_place = (
        by_time is None or len(left) != 1 or any(word.symbol[0] == "#" for word in said if timed != text)
    )
    by_position = asked and slot.in_order and may_be_place and by_words is None and not extreme
    if mentioned or not suits:
        among = {value: options[value] for value in left}
        chosen = _by_name(script, text, slot, among, by_position=by_position and not suits)
        if chosen and (asked or chosen in mentioned):
            return [chosen]
    elif by_position and (place := position_named(said, len(options))):
        return [list(options)[place - 1]]
    if mentioned and suits and mentioned.isdisjoint(left):
        return []
    return extreme or (left if suits else [])


def without_choices(text: str, chosen: Iterable[Choices]) -> str:
    """The words that no choice has claimed: the "second" of "second class" is not a date."""
    for options in chosen:
        said = words(text)
        for start, end in _mentions(said, options):
            name = r"\W*".join(map(re.escape, said[start:end]))
            text = re.sub(rf"(?<!\w){name}(?!\w)", ",", text.replace(NUKTA, ""), flags=re.IGNORECASE)
    return text


def _by_name(script: Script, text: str, slot: Slot, options: Choices, *, by_position: bool) -> str | None:
    """A fixed choice goes by its names alone: a value such as `ST` must not be heard in "1st"."""
    values = {value if slot.choices_from else names[0]: value for value, names in options.items()}
    named = {key: options[value] for key, value in values.items()}
    return values.get(parse_choice(text, named, script.languages, by_position=by_position) or "")


def _timings(script: Script, state: State, name: str, options: Choices) -> dict[str, Timing]:
    """When each option is: by its value, else by its first attribute that is a time, else by its label."""
    if len(options) > MOST_TIMED:
        return {}
    items, now = script.items(state, name), script.now
    found = {}
    for value, names in options.items():
        for given in [value, *items.get(value, {}).values()]:
            with suppress(ValueError):
                if isinstance(given, str) and re.match(r"\d\d(:|\d\d-)\d\d", given):
                    found[value] = Timing.of(moment(given, now))
                    break
        else:
            with suppress(ValueError):
                if (timing := Timing.of_label(names[0], now, script.languages)) != Timing():
                    found[value] = timing
    return found if len(found) == len(options) else {}


def _without_pronouns(text: str, said: list[Word]) -> str:
    """The "one" of "the Wednesday one" is not one o'clock."""
    for before, word, after in zip(said, said[1:], [*said[2:], None], strict=False):
        is_hour = before.symbol in ("@at", "@after", "@before") or (
            after and after.symbol in ("@pm", "@oclock")
        )
        if word.mark == "pronoun" and not is_hour:
            text = text[: word.start] + " " * (word.end - word.start) + text[word.end :]
    return text


def _by_attributes(
    script: Script, state: State, said: list[Word], name: str, options: Choices
) -> list[str] | None:
    """The options that have each attribute named, such as a doctor or a branch. None if none is named."""
    items = script.items(state, name)
    left: list[str] | None = None
    for key in {key for item in items.values() for key in item}.difference(_NOT_ATTRIBUTES):
        texts = {value: item.get(key) for value, item in items.items()}
        has = {
            value: {word.key for word in script.words(state, text) if word.tells and not word.digits}
            for value, text in texts.items()
            if isinstance(text, str) and len(text) <= _LONGEST_ATTRIBUTE
        }
        shared = set.intersection(*has.values()) if len(has) > 1 else set()
        for word in said:
            owners = [value for value, keys in has.items() if word.key in keys - shared and len(word.key) > 2]
            if owners:
                unwanted = ruled_out(said, [word])
                left = [
                    value for value in (options if left is None else left) if (value in owners) != unwanted
                ]
    return left


def _extreme(said: list[Word], timings: dict[str, Timing], among: list[str]) -> list[str]:
    """The one that "the earliest" or "the later one" means."""
    marks = {word.mark for word in said if not ruled_out(said, [word])} & {"earliest", "latest"}
    if len(marks) != 1 or not timings or not among:
        return []
    return [(min if "earliest" in marks else max)(among, key=lambda value: timings[value].order)]


@lru_cache(maxsize=4096)
def _name_words(name: str) -> tuple[str, ...]:
    return tuple(words(name))


def _mentions(said: list[str], options: Choices) -> Spans:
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


def _ruled_out(script: Script, said: list[str], mentions: Spans, twins: dict[str, Slot]) -> Spans:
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


def _share_out(said: list[str], mentions: Spans, twins: dict[str, Slot], asked: str) -> dict[str, str]:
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
