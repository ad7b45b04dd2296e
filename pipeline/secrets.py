"""Keeps one call's PINs out of everything that is stored or sent."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from haanji.pipeline.language import pins
from haanji.pipeline.language.pins import MASK, Part
from haanji.pipeline.language.word_lists import word_lists

Redact = Callable[[Any], Any]
PLACEHOLDER_HINT = "What the caller said is shown to you as [secret 1] or the like. Pass exactly that."
_PLACEHOLDER = re.compile(r"\[?secret[ _]?(\d{1,4})\]?", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?।])\s+")


class Secrets:
    """A secret is recognised by its name, by the question before it, or by reaching a tool as one.

    Records get `****`. A model gets a placeholder, which the gateway swaps back on its way to a tool.
    """

    def __init__(
        self, folder: Path | None = None, *, in_tools: bool = False, names: Iterable[str] = ()
    ) -> None:
        """`in_tools`: some tool takes a secret. The `names` of fields show whether addresses come up."""
        self._folder, self._in_tools = folder, in_tools
        self._names = pins.NAMES if in_tools else pins.NAMES - {"code"}
        self._lists = word_lists("secrets", folder)
        self._has_addresses = self._lists.has(" ".join(names), "address", "postal_pin")
        self._values: list[str] = []
        self._watchers: list[Callable[[Redact], None]] = []
        self._question = ""
        self._due = False
        self._likely = False
        """A PIN was spoken of and not given, so a number on its own would be it."""
        self.asked = False
        """The agent has just asked for a secret."""

    @property
    def heard_any(self) -> bool:
        return bool(self._values)

    def watch(self, callback: Callable[[Redact], None]) -> None:
        """Call back with `redact` at each new secret, and at once if words may prove secret only later."""
        self._watchers.append(callback)
        if self._in_tools:
            callback(self.redact)

    def expect(self) -> None:
        """A tool still needs a secret, so the agent's next words ask for it, however they are put."""
        self._due = True

    def agent_said(self, text: str, *, about_a_field: bool = False) -> None:
        """A flow's field says for itself whether it is secret, so a question about one asks for none here."""
        if about_a_field:
            self._question, self.asked, self._likely, self._due = text, False, False, False
        if about_a_field or not text:
            return
        self._question, has = text, self._lists.has
        named = [
            one for one in _SENTENCE_END.split(text) if has(one, *self._names) and not has(one, "finished")
        ]
        asking = [one for one in named if "?" in one or has(one, "asks")]
        stays_on_it = "?" not in text or has(text, "again")
        self.asked = (self._due and stays_on_it) or any(not self._may_be_postal(one) for one in asking)
        self._likely = self._due or bool(asking) or (stays_on_it and (self._likely or bool(named)))
        self._due = False

    def mask(self, words: str) -> str:
        """A caller's words as they may be stored."""
        return str(self.redact(pins.replaced(words, dict.fromkeys(self._find(words), MASK))))

    def for_model(self, words: str) -> str:
        """A caller's words with a placeholder for each secret."""
        found = self._find(words)
        if found:
            self._likely &= all(len(part.digits) <= pins.SHORTEST for part in found)
        elif self._lists.has(words, "secret", "pin"):
            self._likely = True  # "Let me give you my PIN."
        return pins.replaced(words, {part: f"[secret {self.remember(part.digits)}]" for part in found})

    def hear(self, role: str, text: str) -> str:
        """Take in the next turn of a call that another service runs. Returns it as it may be stored."""
        if role == "agent":
            self.agent_said(text)
            return str(self.redact(text))
        masked = self.mask(text)
        self.for_model(text)
        return masked

    def remember(self, value: str) -> int:
        """Hide `value` from now on. Returns a number that stands for it on this call."""
        if value not in self._values:
            self._values.append(value)
            for callback in self._watchers:
                callback(self.redact)
        return self._values.index(value) + 1

    def reveal(self, argument: Any) -> Any:
        """What an argument stands for, if it is made of placeholders. One within a sentence stays hidden."""
        if not isinstance(argument, str) or _PLACEHOLDER.sub("", argument).strip(" ,"):
            return argument
        numbers = [int(number) for number in _PLACEHOLDER.findall(argument)]
        if not numbers or not all(0 < number <= len(self._values) for number in numbers):
            return None
        return "".join(self._values[number - 1] for number in numbers)

    def redact(self, value: Any) -> Any:
        """Text, or anything made of JSON's types, without the secrets known so far."""
        if not self._values:
            return value
        if isinstance(value, Mapping):
            return {key: self.redact(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.redact(item) for item in value]
        known = [secret for secret in self._values if len(secret) >= pins.SHORTEST]
        if not isinstance(value, str):
            return MASK if type(value) is int and str(value) in known else value
        for secret in known:  # The hyphen keeps ids and dates whole.
            value = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w-])", MASK, value)
        spoken = pins.read(value, self._folder).numbers if " " in value or value[1:2] == "-" else []
        return pins.replaced(value, {part: MASK for part in spoken if part.digits in known})

    def _find(self, words: str) -> list[Part]:
        said = pins.read(words, self._folder)
        if not said.numbers:
            return []
        context = f"{self._question} {words}"
        of_address = self._lists.has(context, "address") or self._lists.has(self._question, "postal_pin")
        found = []
        for name, part in said.named_numbers(self._names):
            size = len(part.digits)
            postal = (
                self._may_be_postal(words) if size == pins.POSTAL else name == "postal_pin" and of_address
            )
            if name == "secret" or not (postal or size == pins.SHORTEST):
                found.append(part)
        alone = self._likely and said.is_only_numbers and not self._lists.has(context, "address")
        for part in said.numbers:
            size = len(part.digits)
            answers = self.asked and (size >= pins.SHORTEST or said.is_only_numbers)
            postal = size == pins.POSTAL and self._may_be_postal(self._question)
            follows = alone and pins.SHORTEST < size <= pins.LONGEST and not postal
            if answers or follows or (size >= pins.SHORTEST and part.digits in self._values):
                found.append(part)
        return found

    def _may_be_postal(self, text: str) -> bool:
        """In India "PIN" is also the postal code, so what is being talked about decides."""
        if self._lists.has(text, "secret"):
            return False
        if self._lists.has(f"{self._question} {text}", "address", "postal_pin"):
            return True
        return self._has_addresses and not self._in_tools
