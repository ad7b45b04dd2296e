"""A loaded profile."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from haanji.pipeline.actions.context import Text, in_language
from haanji.pipeline.actions.policy import Policy
from haanji.pipeline.actions.tool import Tool
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.understand import BUILT_IN_INTENTS, Understander
from haanji.pipeline.profile.flow import Place, Slot
from haanji.pipeline.profile.payload import clean_payload
from haanji.pipeline.profile.source import Source
from haanji.pipeline.profile.spec import ProfileSpec
from haanji.pipeline.profile.templates import MissingValue, Templates

T = TypeVar("T")
MAX_REMEMBERED = 256
_CONDITION = re.compile(r"\{[{%][^}]*\b(?:if|for|and)\b")
HUMAN = "human"
"""The outcome of a call that a person has to look at."""


@cache
def built_in_lines() -> dict[str, Text]:
    return dict(Source(Path(__file__).with_name("lines.yaml")).data)


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    folder: Path
    spec: ProfileSpec
    modules: list[ModuleType]
    prompts: dict[str, str]
    """Each language's prompt template."""
    templates: Templates
    understander: Understander
    _complete: set[frozenset[str]] = field(default_factory=set)
    """Sets of payload fields that fill every line whatever their values, so a campaign renders none twice."""
    _choices: dict[tuple[int, str], dict[str, list[str]]] = field(default_factory=dict)

    @property
    def languages(self) -> list[str]:
        return self.spec.languages

    @property
    def policy(self) -> Policy:
        return self.spec.policy

    @property
    def intents(self) -> set[str]:
        return {*BUILT_IN_INTENTS, *self.spec.intents}

    @property
    def vocabulary(self) -> Path | None:
        return self.templates.languages

    @cached_property
    def tools(self) -> dict[str, Tool]:
        declared = {name: http.as_tool(name) for name, http in self.spec.http_tools.items()}
        return {tool.name: tool for tool in self.members(Tool)} | declared

    @cached_property
    def lines(self) -> dict[str, Text]:
        """The built-in lines, with the profile's own over them language by language."""
        lines = dict(built_in_lines())
        for name, own in self.spec.lines.items():
            base = lines.get(name)
            if isinstance(own, dict) and isinstance(base, dict):
                given = {code.partition("-")[0] for code in own}
                own = own | {code: words for code, words in base.items() if code not in given}
            lines[name] = own
        return lines

    def fixed_choices(self, slot: Slot, lang: str) -> dict[str, list[str]]:
        """Each of a field's `choices`, with its label in this language and then all its other names."""

        def names(value: str, given: list[str] | dict[str, list[str]]) -> list[str]:
            if isinstance(given, list) or not given:
                return [value, *given]
            label = in_language({code: own[0] for code, own in given.items()}, lang)
            return [label, *(name for own in given.values() for name in own if name != label)]

        if (key := (id(slot), lang)) not in self._choices:
            self._choices[key] = {value: names(value, given) for value, given in slot.choices.items()}
        return self._choices[key]

    def members(self, cls: type[T]) -> list[T]:
        """The module-level objects of a type in the profile's Python files, each once."""
        found = (value for module in self.modules for value in vars(module).values())
        return list({id(value): value for value in found if isinstance(value, cls)}.values())

    def language(self, lang: str | None) -> str:
        """The profile's own code for a language: its default for None, and `hi-IN` for `hi`."""
        if not lang:
            return self.languages[0]
        wanted = lang.strip().replace("_", "-").lower()
        exact = [code for code in self.languages if code.lower() == wanted]
        alike = [code for code in self.languages if code.partition("-")[0] == wanted.partition("-")[0]]
        if not alike:
            raise HaanjiError(f"{self.name} speaks {' and '.join(self.languages)}, not {lang[:20]!r}")
        return (exact or alike)[0]

    def example_payload(self) -> dict[str, Any]:
        return {name: one.sample() for name, one in self.spec.payload.items() if one.example is not None}

    def check_payload(
        self, payload: Mapping[str, Any], lang: str | None, *, has_model: bool = True
    ) -> dict[str, Any]:
        """The payload as it is stored, or the reason that a call with it could not be made."""
        self.language(lang)
        if self.spec.needs_model and not has_model:
            raise HaanjiError(
                f"{self.name} needs a language model: set OPENAI_API_KEY or GROQ_API_KEY, "
                "or name a server under [model] in haanji.toml"
            )
        try:
            cleaned = clean_payload(self.spec.payload, payload)
            self._check_placeholders(cleaned)
        except HaanjiError as error:
            raise HaanjiError(f"bad payload for {self.name}: {error}") from None
        return cleaned

    def values(self, payload: Mapping[str, Any], lang: str, now: datetime) -> dict[str, Any]:
        """What templates know before anything is said."""
        persona = in_language(self.spec.persona, lang)
        return {**payload, "persona": persona, "lang": lang, "now": now, "today": now.date()}

    def prompt(self, lang: str, values: Mapping[str, Any]) -> str:
        return self.templates.render(self.prompts.get(lang, ""), values)

    def texts(self) -> Iterator[tuple[Place, Text]]:
        """Everything that the profile can say, with its place in profile.yaml."""
        flow = self.spec.flow
        yield from ((("lines", name), text) for name, text in self.lines.items())
        yield from ((("flow", "answers", name), text) for name, text in flow.answers.items())
        for name, slot in self.spec.fields.items():
            yield from ((("fields", name, key), getattr(slot, key)) for key in ("ask", "again", "read_back"))
        for name, step in flow.steps.items():
            for key in ("say", "ask", "again", "confirm", "transfer"):
                yield ("flow", "steps", name, key), getattr(step, key)
            if step.open:
                yield ("flow", "steps", name, "open", "goal"), step.open.goal

    @cached_property
    def _using_optional(self) -> list[tuple[str, str, set[str]]]:
        """Templates that name an optional payload field, in every language, as callers may switch."""
        optional = {name for name, one in self.spec.payload.items() if not one.required}
        sources = [(lang, in_language(text, lang)) for _, text in self.texts() for lang in self.languages]
        return [
            (lang, source, used)
            for lang, source in dict.fromkeys([*sources, *self.prompts.items()])
            if (used := self.templates.names(source) & optional)
        ]

    def _check_placeholders(self, payload: dict[str, Any]) -> None:
        given = frozenset(payload)
        if given in self._complete:
            return
        now = datetime.now(UTC)
        lacking = [(lang, source, used) for lang, source, used in self._using_optional if not used <= given]
        for lang, source, used in lacking:
            try:
                self.templates.render(source, self.values(payload, lang, now))
            except HaanjiError as error:  # Other faults may be values that only the call will bring.
                if isinstance(error, MissingValue) and error.name in used:
                    raise HaanjiError(
                        f"`{error.name}` is missing, and {source[:60]!r} has no fallback for it"
                    ) from None
        if len(self._complete) < MAX_REMEMBERED and not any(_CONDITION.search(one[1]) for one in lacking):
            self._complete.add(given)
