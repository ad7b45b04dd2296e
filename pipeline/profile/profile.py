"""A loaded profile."""

import re
from collections.abc import Callable, Iterator, Mapping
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
from haanji.pipeline.hooks import Check, Command, Demo, Hourly, Trigger
from haanji.pipeline.language import packs
from haanji.pipeline.language.dictation import keys_of
from haanji.pipeline.language.lexicon import Lexicon
from haanji.pipeline.language.phrases import Phrases
from haanji.pipeline.language.understand import BUILT_IN_INTENTS, Understander, understander
from haanji.pipeline.profile.flow import Slot
from haanji.pipeline.profile.payload import clean_payload
from haanji.pipeline.profile.source import gendered
from haanji.pipeline.profile.spec import ProfileSpec
from haanji.pipeline.profile.templates import MissingValue, Templates
from haanji.pipeline.yaml_file import Place

T = TypeVar("T")
MAX_REMEMBERED = 256
_CONDITION = re.compile(r"\{[{%][^}]*\b(?:if|for|and)\b")
HUMAN = "human"
"""The outcome of a call that a person has to look at."""
_SERVER_WIDE = (Trigger, Command, Hourly, Check, Demo)
"""These belong to the server and not to a call, so a base goes on providing them itself."""


@cache
def built_in_lines(vocabulary: Path | None) -> dict[str, dict[str, str]]:
    """Each line in each language that has a `lines.yaml`, English first."""
    lines: dict[str, dict[str, str]] = {}
    for path, table in sorted(packs.load("lines", vocabulary), key=lambda one: one[0].parent.name != "en"):
        for name, words in table.items():
            if not isinstance(words, str):
                raise HaanjiError(f"{path}: `{name}` must be one text")
            lines.setdefault(name, {})[packs.language_code(path.parent.name)] = words
    return lines


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    folders: tuple[Path, ...]
    """Its own folder, then that of each profile that it extends."""
    version: str
    """A short hash of its files and its bases' files."""
    spec: ProfileSpec
    code: list[list[ModuleType]]
    """Each folder's Python files."""
    prompts: dict[str, str]
    """Each language's prompt template."""
    templates: Templates
    understander: Understander
    _complete: set[frozenset[str]] = field(default_factory=set)
    """Sets of payload fields that fill every line whatever their values, so a campaign renders none twice."""
    _choices: dict[tuple[int, str], dict[str, list[str]]] = field(default_factory=dict)
    _phrases: dict[tuple[str, Lexicon], Phrases] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.folders[0]

    @property
    def bases(self) -> tuple[str, ...]:
        """The names of the profiles that it extends, nearest first."""
        return tuple(folder.name for folder in self.folders[1:])

    @property
    def modules(self) -> list[ModuleType]:
        return [module for modules in self.code for module in modules]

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
    def bot(self) -> Callable[..., Any] | None:
        """The function that `bot` names, which runs the call in place of a flow."""
        file, _, name = self.spec.bot.partition(".py:")
        named = (module for module in self.modules if module.__name__.rpartition(".")[2] == file)
        function = getattr(next(named, None), name, None)
        return function if callable(function) else None

    @cached_property
    def lines(self) -> dict[str, Text]:
        """The built-in lines in the profile's languages, with its own over them language by language."""
        spoken = {"en", *map(packs.language_code, self.languages)}
        lines: dict[str, Text] = {}
        for name, built_in in built_in_lines(self.vocabulary).items():
            own = self.spec.lines.get(name, {})
            if isinstance(own, dict):
                lacking = spoken - set(map(packs.language_code, own))
                own = own | {code: self.gendered(text) for code, text in built_in.items() if code in lacking}
            lines[name] = own
        return lines

    def gendered(self, text: str) -> str:
        """A line of a language pack, with the verbs that suit the persona."""
        return str(gendered(text, self.spec.gender))

    def file(self, name: str) -> Path:
        """A file or folder of the profile's own if it has one, and else of the nearest base that does."""
        return next(filter(Path.exists, (folder / name for folder in self.folders)), self.folder / name)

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

    def sorters(self, name: str) -> list[str]:
        """The choice fields that say what kind of thing a text field holds."""
        return [sorter for sorter, slot in self.spec.fields.items() if slot.sorts == name]

    def lexicon(self, lang: str) -> Lexicon:
        """The words of a call in this language, without the profile's own intents."""
        return understander(self.vocabulary, lang).lexicon

    def phrases_of(self, name: str, lang: str) -> Phrases:
        """Finds a field's cues, labelled with its name, or the phrases of each kind that it sorts into."""
        lexicon = self.lexicon(lang)
        if (name, lexicon) not in self._phrases:
            slot = self.spec.fields[name]
            phrases = Phrases(lambda text: keys_of(text, lexicon, self.vocabulary))
            cues = {name: slot.cues or [name.replace("_", " ")]}
            for label, patterns in (slot.choices if slot.sorts else cues).items():
                for pattern in patterns:
                    phrases.add(pattern, label)
            self._phrases[name, lexicon] = phrases
        return self._phrases[name, lexicon]

    def members(self, cls: type[T]) -> list[T]:
        """The module-level objects of a type in the profile's Python files, each once, then its bases'.

        One of its own replaces a base's of the same name.
        """
        found: dict[int, T] = {}
        taken: set[str] = set()
        for folder, modules in zip(self.folders, self.code, strict=True):
            if folder.name == self.name or not issubclass(cls, _SERVER_WIDE):
                named = [one for module in modules for one in vars(module).items() if isinstance(one[1], cls)]
                found |= {id(value): value for name, value in named if name not in taken}
                taken.update(name for name, _ in named)
        return list(found.values())

    def language(self, lang: str | None) -> str:
        """The profile's own code for a language: its default for None, and `hi-IN` for `hi`."""
        if not lang:
            return self.languages[0]
        wanted = lang.strip().replace("_", "-").lower()
        exact = [code for code in self.languages if code.lower() == wanted]
        alike = [
            code for code in self.languages if packs.language_code(code) == packs.language_code(lang.strip())
        ]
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

    def values(
        self, payload: Mapping[str, Any], lang: str, now: datetime, settings: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """What templates know before anything is said. `settings` are the server's for this profile."""
        merged = {**self.spec.settings, **(settings or {})}
        spoken = {name: self._setting(value, lang) for name, value in merged.items()}
        persona = in_language(self.spec.persona, lang)
        return {
            "settings": spoken,
            "has_knowledge": self._has_knowledge,
            **payload,
            "persona": persona,
            "lang": lang,
            "now": now,
            "today": now.date(),
        }

    @cached_property
    def _has_knowledge(self) -> bool:
        return self.file("knowledge").is_dir()

    def _setting(self, value: Any, lang: str) -> Any:
        """A setting may be a text in several languages, such as `{en: two days, hi: दो दिन}`."""
        is_text = isinstance(value, dict) and any(
            packs.language_code(code) in value or code in value for code in self.languages
        )
        return in_language(value, lang) if is_text else value

    def prompt(self, lang: str, values: Mapping[str, Any]) -> str:
        return self.templates.render(
            in_language(self.spec.prompt, lang) or self.prompts.get(lang, ""), values
        )

    def texts(self) -> Iterator[tuple[Place, Text]]:
        """Everything that the profile can say, with its place in profile.yaml."""
        flow = self.spec.flow
        yield from ((("lines", name), text) for name, text in self.lines.items())
        yield from ((("flow", "answers", name), text) for name, text in flow.answers.items())
        for name, slot in self.spec.fields.items():
            yield from ((("fields", name, key), getattr(slot, key)) for key in ("ask", "again", "read_back"))
        yield from (((key,), getattr(self.spec, key) or "") for key in ("greeting", "prompt", "rules"))
        yield from ((("transfer", "to"), to) for to in self.spec.transfer_targets.values())
        for name, step in () if self.spec.is_prompt_agent else flow.steps.items():
            yield from ((("flow", "steps", name, *place), text) for place, text in step.texts())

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
