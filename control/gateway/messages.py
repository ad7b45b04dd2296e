"""What the gateway says: the profile's own words if it has any, else the language's."""

import re
from collections.abc import Mapping
from typing import Any

from haanji.pipeline.actions.context import Text, in_language
from haanji.pipeline.language.word_lists import WordLists, word_lists
from haanji.pipeline.profile.profile import Profile


def vocabulary(profile: Profile) -> WordLists:
    return word_lists("gateway", profile.vocabulary)


def filled(text: Text, lang: str, values: Mapping[str, Any]) -> str:
    """Fill `{name}` in one pass, so that a caller's words are never read as a template."""

    def value(found: re.Match[str]) -> str:
        given = values.get(found[1])
        return f"{given:.15g}" if isinstance(given, float) else "" if given is None else str(given)

    return re.sub(r"\{(\w+)\}", value, in_language(text, lang))


def message(profile: Profile, lang: str, *names: str | None, values: Mapping[str, Any] | None = None) -> str:
    """The first of `names` that has any words."""
    own, built_in = profile.policy.messages, vocabulary(profile)
    texts = (own.get(name) or built_in.line(name, lang) for name in names if name)
    return filled(next((text for text in texts if text), ""), lang, values or {})


def question(profile: Profile, lang: str, name: str) -> str:
    text = profile.policy.questions.get(name) or vocabulary(profile).line("question", lang)
    return filled(text, lang, {"name": name.replace("_", " ")})
