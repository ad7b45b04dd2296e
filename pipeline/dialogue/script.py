"""A profile's lines, as one call says them."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

from haanji.pipeline.actions.context import Text, in_language
from haanji.pipeline.dialogue.contract import Say
from haanji.pipeline.dialogue.state import State, Wait
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.dictation import Word, read_words
from haanji.pipeline.language.numbers import MOBILE_DIGITS
from haanji.pipeline.language.sentences import split_sentences
from haanji.pipeline.language.speakable import say_when, speakable
from haanji.pipeline.profile.flow import Slot
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.profile.steps import CollectStep, Step, ToolStep
from haanji.pipeline.profile.templates import moment
from haanji.pipeline.record import CallInfo

Choices = dict[str, list[str]]
"""Each value with the words for it, its label first."""

_BRACES = str.maketrans("", "", "{}")
_ANY_TEXT = Slot.model_validate({"ask": ""})
LOOK_AHEAD_STEPS = 8
REMEMBERED_TURNS = 64
MAX_NAME = 120


def _split(words: str, lang: str, languages: Path | None) -> list[Say]:
    """A phrase for each sentence, so that the audio of those with no names in them serves every call."""
    sentences = split_sentences(" ".join(words.translate(_BRACES).split()), languages)
    return [Say(one, speakable(one, lang, languages), lang) for one in sentences if one]


_fixed_phrases = lru_cache(maxsize=4096)(_split)
"""For a profile's own words only: a caller's details are kept no longer than the call."""


class Script:
    def __init__(self, profile: Profile, call: CallInfo, settings: Mapping[str, Any] | None = None) -> None:
        self.profile = profile
        self.flow = profile.spec.flow
        self.call = call
        self._settings = settings
        self.languages = profile.vocabulary
        """The folder of the profile's own vocabulary."""
        self._words: dict[tuple[str, str], list[Word]] = {}
        self._began_s = time.monotonic()
        self._phrases: dict[tuple[str, str], list[Say]] = {}

    @property
    def now(self) -> datetime:
        elapsed = timedelta(seconds=int(time.monotonic() - self._began_s))
        return (self.call.started_at + elapsed).astimezone(self.profile.spec.timezone or self.call.zone)

    def step(self, state: State) -> Step:
        return self.flow.steps[state.step]

    def slot(self, name: str) -> Slot:
        """A tool may ask for an argument that no field describes; that is taken as text."""
        return self.profile.spec.fields.get(name) or _ANY_TEXT

    def names(self, state: State) -> list[str]:
        """Words that may come with a yes, as in "Yes Sam, the shirt". Consent allows only the agent's."""
        given = self.call.payload.values() if state.wait is Wait.ANSWER else ()
        texts = [value for value in given if isinstance(value, str) and len(value) <= MAX_NAME]
        return [in_language(self.profile.spec.persona, state.lang), *texts]

    def withheld(self, state: State) -> list[str]:
        """The payload fields that whoever picked up may not hear yet."""
        return [] if state.trusted or not self.flow.withhold else self.flow.withhold.fields

    def would_disclose(self, state: State, text: Text) -> bool:
        withheld = set(self.withheld(state))
        return bool(withheld and withheld & self.profile.templates.names(in_language(text, state.lang)))

    def has_answer(self, state: State, intent: str) -> bool:
        """A scripted answer that comes out empty, for want of a setting, is no answer."""
        text = self.flow.answers.get(intent, "")
        return self.would_disclose(state, text) or bool(self.render(state, text))

    def is_yes_no(self, state: State) -> bool:
        if state.wait is Wait.ANSWER:
            return bool(self.step(state).yes)
        return state.wait in (Wait.READ_BACK, Wait.SUMMARY, Wait.CONSENT)

    def expectation(self, state: State) -> Expectation:
        """What kind of answer the field that was asked for wants."""
        slot = self.slot(state.slot)
        if slot.type == "text" or slot.type == "name" or slot.type == "email":
            return Expectation("address" if slot.pauses or slot.type != "text" else "open")
        if slot.type == "phone":
            return Expectation("digits", MOBILE_DIGITS)
        phrases = tuple(name for names in self.choices(state, state.slot).values() for name in names)
        return Expectation(
            "time" if slot.type == "datetime" else slot.type, slot.length, phrases, slot.secret
        )

    def values(self, state: State) -> dict[str, Any]:
        known = {name: value for name, value in state.values.items() if value is not None}
        values = self.profile.values(self.call.payload, state.lang, self.now, self._settings)
        values |= state.results | known
        offered = {name: self._choices(slot, values) for name, slot in self.profile.spec.fields.items()}
        values["choices"] = {name: [words[0] for words in one.values()] for name, one in offered.items()}
        values["labels"] = {
            name: one[known[name]][0] for name, one in offered.items() if one and known.get(name) in one
        }
        return values

    def choices(self, state: State, name: str) -> Choices:
        slot = self.slot(name)
        return self._choices(slot, self.values(state) if slot.choices_from else {"lang": state.lang})

    def _choices(self, slot: Slot, values: dict[str, Any]) -> Choices:
        if not slot.choices_from:
            return self.profile.fixed_choices(slot, values["lang"])
        return {
            value: [self._label(item, values["lang"]), *map(str, item.get("aliases", ()))]
            for value, item in self._items(slot, values).items()
        }

    def items(self, state: State, name: str) -> dict[str, dict[str, Any]]:
        """All that `choices_from` says of each option, by its value."""
        slot = self.slot(name)
        return self._items(slot, self.values(state)) if slot.choices_from else {}

    def _items(self, slot: Slot, values: dict[str, Any]) -> dict[str, dict[str, Any]]:
        items = self.profile.templates.evaluate(slot.choices_from, values) or ()
        described = (item if isinstance(item, dict) else {"value": item} for item in items)
        return {str(item["value"]): item for item in described}

    def _label(self, item: dict[str, Any], lang: str) -> str:
        if not item.get("label") and (at := self.appointment(str(item["value"]))):
            return say_when(at, lang, self.now, self.languages)
        return str(item.get("label") or item["value"])

    def appointment(self, value: str) -> datetime | None:
        """A choice whose value is an ISO date and time is spoken, and recognised, as one."""
        with suppress(ValueError):
            if ":" in value and isinstance(at := moment(value, self.now), datetime):
                return at
        return None

    def words(self, state: State, text: str) -> list[Word]:
        if (text, state.lang) not in self._words:
            if len(self._words) > REMEMBERED_TURNS:
                self._words.clear()
            self._words[text, state.lang] = read_words(text, self.profile.lexicon(state.lang), self.languages)
        return self._words[text, state.lang]

    def read_back(self, step: Step, name: str) -> Text:
        """A name, email address or phone number is read back unless the profile sees to that itself."""
        slot = self.slot(name)
        if "read_back" in slot.model_fields_set or (isinstance(step, CollectStep) and step.confirm):
            return slot.read_back
        return self.profile.lines.get(f"read_back_{slot.type}", "")

    def offer(self, state: State, text: Text, offered: Any) -> str:
        """A built-in line that is about one value, or about a few options."""
        source = in_language(text, state.lang)
        return self.profile.templates.render(source, self.values(state) | {"offered": offered})

    def evaluate(self, state: State, expression: str) -> Any:
        return self.profile.templates.evaluate(expression, self.values(state))

    def render(self, state: State, text: Text) -> str:
        source = in_language(text, state.lang)
        return self.profile.templates.render(source, self.values(state)) if "{" in source else source

    def say(self, state: State, text: Text) -> list[Say]:
        source = in_language(text, state.lang)
        if "{" in source:
            return self.phrases(self.render(state, source), state.lang)
        return _fixed_phrases(source, state.lang, self.languages)

    def line(self, state: State, name: str) -> list[Say]:
        return self.say(state, self.profile.lines[name])

    def phrases(self, words: str, lang: str) -> list[Say]:
        if (words, lang) not in self._phrases:
            self._phrases[words, lang] = _split(words, lang, self.languages)
        return self._phrases[words, lang]

    def whole(self, state: State, words: str) -> Say:
        """Words as one phrase that is not worth caching."""
        return Say(words, speakable(words, state.lang, self.languages), state.lang, recurs=False)

    def question(self, state: State, *, whole: bool) -> list[Say]:
        """The pending question: as it was first put, or else in its short form."""
        step = self.step(state)
        match state.wait:
            case Wait.ANSWER:
                lead_in = self.say(state, step.say) if whole else []
                return lead_in + self.say(state, step.ask if whole else step.again or step.ask)
            case Wait.CONSENT if isinstance(step, ToolStep) and step.confirm:
                return self.say(state, step.confirm if whole else step.again or step.confirm)
            case Wait.CONSENT:
                return self.phrases(state.question, state.lang) or self.line(state, "go_ahead")
            case Wait.FIELD | Wait.REQUEST if state.question:
                return self.phrases(state.question, state.lang)
            case Wait.FIELD:
                slot = self.slot(state.slot)
                return self.say(state, slot.ask if whole else slot.again or slot.ask)
            case Wait.READ_BACK:
                words = self.offer(state, self.read_back(step, state.slot), state.values.get(state.slot))
                return self.phrases(words, state.lang)
            case Wait.SUMMARY if isinstance(step, CollectStep):
                return self.say(state, step.confirm)
            case Wait.CHANGE:
                return self.line(state, "what_to_change")
            case Wait.OPEN | Wait.REQUEST:
                return self.say(state, step.again or step.ask)
        return []

    def upcoming(self, state: State) -> list[Say]:
        phrases = []
        for text in filter(None, self._likely(state)):
            with suppress(HaanjiError):  # It needs a value that has not been given yet.
                phrases += self.say(state, text)
        apology = in_language(self.profile.lines["apology"], state.lang)
        vital = () if "{" in apology else self.say(state, apology)  # A caller's details are never kept.
        return [replace(one, vital=True) if one in vital else one for one in dict.fromkeys(phrases)]

    def _likely(self, state: State) -> Iterator[Text]:
        """The plain path to its end, then the steps nearest to this one, then the stock lines."""
        steps = self.flow.steps
        order = self.flow.plain_path(state.step)
        nearby = deque(order[:1])
        while nearby and len(order) < LOOK_AHEAD_STEPS:
            fresh = [name for _, name in steps[nearby.popleft()].exits() if name not in order]
            order += fresh
            nearby += fresh
        for name in order[:LOOK_AHEAD_STEPS]:
            step = steps[name]
            yield from (step.say, step.ask)
            yield from (self.slot(one).ask for one in step.wanted if one not in self.flow.changeable)
            if isinstance(step, CollectStep | ToolStep):
                yield step.confirm
        yield from (self.profile.lines[name] for name in ("apology", "clarify", "nudge"))
        yield steps[state.step].again
