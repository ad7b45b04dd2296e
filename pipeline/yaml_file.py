"""Reads every YAML file that users write: profiles, scenarios, language packs and product tables.

Plain YAML changes some text without a word. It turns the keys `yes`, `no` and `on` into booleans, `+9180...`
into a number without its plus and `10:30` into 630, and it drops everything after ` #`. Here a scalar stays
text until a schema says what it is, and text that YAML would cut is refused with its line.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from yaml.reader import Reader

from haanji.pipeline.errors import HaanjiError

Place = tuple[str | int, ...]
"""The keys that lead to a value in a file."""

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000
MAX_CHARACTERS = 4_000_000
MAX_DEPTH = 50
LISTING_FACTOR = 50
MAX_ALIASED_VALUES = 500_000

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS_KEY = re.compile(r"say|ask|again|confirm|read_back|greeting|prompt|goal|[a-z]{2}(-[A-Z]{2})?")
_NOT_LANGUAGES = ("no", "on", "if", "of")
_TAIL = re.compile(r"(?P<before>[ \t]*)#(?P<after>.?)")
_QUOTE_THE_HASH = (
    "YAML would drop everything from the `#` on; put quotes around the text, "
    "or, if that is a comment, put two spaces before the `#` and one after it"
)


def read_text(path: Path, max_bytes: int = MAX_BYTES, encoding: str = "utf-8-sig") -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise HaanjiError(f"{path}: the file is larger than the limit of {max_bytes:,} bytes")
        return path.read_text(encoding=encoding)
    except UnicodeDecodeError:
        raise HaanjiError(f"{path}: the file is not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise HaanjiError(f"{path}: {error.strerror}") from None


def _encoding(path: Path) -> str:
    """YAML may also be UTF-16 with a byte order mark. `read_text` reports a file that cannot be read."""
    with suppress(OSError, yaml.YAMLError), path.open("rb") as file:
        if Reader(file).encoding != "utf-8":
            return "utf-16"
    return "utf-8-sig"


class YamlFile:
    """A file's `data`, made of dicts, lists, text and None, with the line of everything in it."""

    def __init__(self, path: Path, *, listing: bool = False) -> None:
        """A `listing`, such as a file of scenarios, is a list and may be far longer."""
        self.path = path
        self.lines: dict[Place, int] = {}
        factor = LISTING_FACTOR if listing else 1
        text = read_text(path, MAX_BYTES * factor, _encoding(path))
        try:
            self.data: Any = _Builder(self, text, factor).document()
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line if error.problem_mark else 0
            raise HaanjiError(f"{path}:{line + 1}: {error.problem}{_hint(text, line)}") from None
        except yaml.YAMLError as error:
            raise HaanjiError(f"{path}: {str(error).splitlines()[0]}") from None
        if self.data is None and not listing:
            self.data = {}
        if not isinstance(self.data, list if listing else dict):
            shape = "a list, each item starting with `- `" if listing else "`key: value` lines"
            raise HaanjiError(f"{path}:1: expected {shape}")

    def nearest(self, place: Place) -> Place:
        """As much of a place as this file has."""
        while place and place not in self.lines:
            place = place[:-1]
        return place

    def fault(self, place: Place, message: str) -> str:
        """A message about a key, at the line of that key or of the nearest one around it."""
        place = self.nearest(place)
        where = ".".join(map(str, place))
        return f"{self.path}:{self.lines.get(place, 1)}: {where}{': ' if where else ''}{message}"


class _Builder:
    """Builds values from the parser's events. An alias is never expanded here, but counts as if it were."""

    def __init__(self, file: YamlFile, text: str, factor: int) -> None:
        self._file, self._factor = file, factor
        self._rows = text.splitlines()
        self._events: Iterator[Any] = yaml.parse(text, _PARSER)
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        """Each finished anchor's value, with the values and characters that it holds."""
        self._unused: dict[str, Place] = {}
        self._values = self._characters = self._aliased = 0

    def document(self) -> Any:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return None
        data = self._value(next(self._events), ())
        for event in self._events:
            line = event.start_mark.line + 1
            if isinstance(event, yaml.CollectionStartEvent) or _text_of(event):
                raise HaanjiError(f"{self._file.path}:{line}: a file holds one document; remove the `---`")
        for place in self._unused.values():
            raise self._fault(place, "put quotes around text that starts with `&`")
        return data

    def _fault(self, place: Place, message: str) -> HaanjiError:
        return HaanjiError(self._file.fault(place, message))

    def _value(self, event: Any, place: Place) -> Any:
        self._file.lines.setdefault(place, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), place)
        if len(place) > MAX_DEPTH:
            raise self._fault(place[:3], f"this nests more than {MAX_DEPTH} levels deep")
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            raise self._fault(place, "put quotes around text that starts with `!`")
        values, characters = self._values, self._characters
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, place)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*place, index)) for index, item in enumerate(self._items())]
        else:
            value = self._mapping(place, inline=event.flow_style)
        self._count(1, len(_text_of(event)), place)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - values, self._characters - characters)
        return value

    def _items(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _alias(self, name: str, place: Place) -> Any:
        if name not in self._anchors:
            raise self._fault(place, f"no `&{name}` ends above; put quotes around text that starts with `*`")
        value, values, characters = self._anchors[name]
        self._unused.pop(name, None)
        self._aliased += values
        self._count(values, characters, place)
        return value

    def _count(self, values: int, characters: int, place: Place) -> None:
        self._values += values
        self._characters += characters
        for total, limit, unit in (
            (self._values, MAX_VALUES * self._factor, "values"),
            (self._aliased, MAX_ALIASED_VALUES, "values"),
            (self._characters, MAX_CHARACTERS * self._factor, "characters"),
        ):
            if total > limit:
                cause = "its aliases expand to" if self._aliased else "the file has"
                raise self._fault(place, f"{cause} more than {limit:,} {unit}")

    def _scalar(self, event: Any, place: Place) -> str | None:
        if event.style:
            return str(event.value.strip() if event.style in "|>" else event.value)
        if self._is_cut(event, place):
            raise self._fault(place, _QUOTE_THE_HASH)
        if event.anchor and _holds_words(place):
            self._unused[event.anchor] = place
        return None if event.value in ("", "null", "~") else str(event.value)

    def _is_cut(self, event: Any, place: Place) -> bool:
        """Whether a `#` after unquoted text may be part of it: `Shop #4`, `press # to finish`."""
        line, column = event.end_mark.line, event.end_mark.column
        row, below = [*self._rows[line : line + 2], "", ""][:2]
        if not (tail := _TAIL.match(row, column)):
            wrapped = re.match(r" +(?=#\d)", below)
            return bool(event.value and wrapped and wrapped.end() > len(row) - len(row.lstrip()))
        if tail["after"].isdecimal():
            return True
        is_words = _holds_words(place) or (" " in event.value and not event.value[0].isdecimal())
        if not is_words or len(tail["before"]) > 1:
            return False
        unfinished = bool(event.value) and event.value[-1] not in ".?!।"
        return unfinished if tail["after"] in ("", " ") else True

    def _mapping(self, place: Place, *, inline: bool) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key in self._items():
            if not isinstance(key, yaml.ScalarEvent):
                raise self._fault(place, "put quotes around text that starts with `{{`")
            here = (*place, key.value)
            self._file.lines[here] = key.start_mark.line + 1  # type: ignore[union-attr]
            if key.value in own:
                raise self._fault(here, "this key is given twice")
            event = next(self._events)
            value = self._value(event, here)
            if key.value == "<<":
                for base in reversed(value) if isinstance(value, list) else [value]:
                    if not isinstance(base, dict):
                        raise self._fault(here, "only `key: value` lines can be merged")
                    merged.update(base)
            elif inline and value is None and not _text_of(event) and not _lists_names(place):
                raise self._fault(here, "put quotes around text with a comma")  # The rest of a sentence.
            else:
                own[key.value] = value
        return merged | own


def _text_of(event: yaml.Event) -> str:
    return event.value if isinstance(event, yaml.ScalarEvent) else ""


def _holds_words(place: Place) -> bool:
    key = str(place[-1]) if place else ""
    return bool(_WORDS_KEY.fullmatch(key)) and key not in _NOT_LANGUAGES


def _lists_names(place: Place) -> bool:
    """A profile may declare its payload, or a field's choices, by bare names: `{small, large}`."""
    return place == ("payload",) or place[::2] == ("fields", "choices")


def _hint(text: str, line: int) -> str:
    words = "".join(text.splitlines()[line : line + 1])
    if words.startswith("```"):
        return "; remove the ``` lines"
    if "\N{NO-BREAK SPACE}" in "".join(text.splitlines()[max(line - 1, 0) : line + 1]):
        return "; there is a no-break space here or just above, so retype the spaces"
    if re.match(r"\s*\t", words):
        return "; indent with spaces, not tabs"
    if re.search(r":\s+[^\s\"'].*:\s|\{[{%]", words):
        return "; put quotes around text that holds `: ` or starts with `{`"
    return ""
