"""A profile's templates, for a host that only fills in `{{name}}`.

What the payload decides is worked out here for each call. What only the call will bring is left for the
host's model to fill in.
"""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from haanji.pipeline.actions.context import Text, in_language
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.speakable import speakable
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.profile.templates import FIXED
from haanji.pipeline.record import CallInfo

_EXPRESSION = re.compile(r"\{\{-?\s*(.*?)\s*-?\}\}", re.DOTALL)
_BRACES = str.maketrans("", "", "{}")
NOTHING = "-"
"""A host reads an empty variable out as its name in braces."""


class HostedTexts:
    def __init__(self, profile: Profile, lang: str) -> None:
        self._profile, self._lang = profile, lang
        self._known = {*profile.spec.payload, "persona", "settings", "has_knowledge", "lang", "now", "today"}
        self._fixed = profile.values({}, lang, datetime.now(UTC))
        self._sources: dict[str, str] = {}
        self.facts = {
            name: f"fact_{name}" for name, field in profile.spec.payload.items() if not field.private
        }
        """The variable that tells the host's model each payload field as it was given."""
        for text in self._all():
            self.convert(text)

    def convert(self, text: Text) -> tuple[str, bool]:
        """The text with variables, and whether it is complete. If not, the rest is in angle brackets."""
        source = in_language(text, self._lang).strip()
        complete = self._profile.templates.names(source) <= self._known
        if "{%" in source:
            if complete:
                return self._variable("line", source), True
            return re.sub(r"\{[{%]", "<", re.sub(r"[}%]\}", ">", source)), False

        def replace(found: re.Match[str]) -> str:
            if self._profile.templates.names(found[0]) <= self._known:
                return self._variable(found[1], found[0])
            return f"<{found[1]}>"

        return _EXPRESSION.sub(replace, source), complete

    def is_off(self, expression: str) -> bool:
        """Whether a branch depends only on the profile's own `settings`, and they rule it out."""
        templates = self._profile.templates
        return templates.expression_names(expression) <= FIXED and not templates.evaluate(
            expression, self._fixed
        )

    def is_empty(self, text: Text) -> bool:
        """Whether a text depends only on the profile's own `settings`, and they leave it empty."""
        templates, source = self._profile.templates, in_language(text, self._lang)
        return templates.names(source) <= FIXED | {"lang"} and not templates.render(source, self._fixed)

    def variables(self, call: CallInfo) -> dict[str, str]:
        profile, now = self._profile, call.started_at.astimezone(call.zone)
        values = profile.values(call.payload, self._lang, now)
        given = {variable: str(call.payload.get(name, "")) for name, variable in self.facts.items()}
        given["local_time"] = f"{now:%A %Y-%m-%dT%H:%M%z}"
        for name, source in self._sources.items():
            given[name] = ""
            with suppress(HaanjiError):  # An optional field, in a line that this call cannot reach.
                words = profile.templates.render(source, values).translate(_BRACES)
                given[name] = speakable(words, self._lang, profile.templates.languages)
        return {name: text.translate(_BRACES).strip() or NOTHING for name, text in given.items()}

    def _all(self) -> Iterator[Text]:
        yield from (text for _, text in self._profile.texts())
        yield self._profile.prompts.get(self._lang, "")

    def _variable(self, expression: str, source: str) -> str:
        """A name depends only on its expression, so editing one line leaves the others' variables alone."""
        name = expression
        if not re.fullmatch(r"[a-z_]+", expression) or expression == "line":
            first = re.search(r"[A-Za-z_]+", expression)
            name = f"{first[0] if first else 'text'}_{zlib.crc32(source.encode()) & 0xFFFFFF:06x}"
        self._sources[name] = source
        return f"{{{{{name}}}}}"


@lru_cache(maxsize=128)
def hosted_texts(profile: Profile, lang: str) -> HostedTexts:
    return HostedTexts(profile, lang)
