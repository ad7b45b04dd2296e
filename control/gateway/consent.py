"""Checks the proof of a caller's consent. The dialogue, ours or a host's, is what gathers it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from haanji.control.gateway.checks import Stop
from haanji.control.gateway.messages import vocabulary
from haanji.pipeline.actions.policy import Confirm, Guardrail, Rule
from haanji.pipeline.language.words import words
from haanji.pipeline.profile.profile import Profile


def confirmation(rule: Rule) -> Confirm | None:
    return Confirm() if rule.confirm is True else rule.confirm or None


@dataclass(frozen=True, slots=True)
class Subject:
    """The tool that consent is wanted for, as it is spoken of."""

    profile: Profile
    tool: str
    lang: str

    @property
    def rule(self) -> Rule:
        return self.profile.policy.tools.get(self.tool) or Rule()

    @property
    def names(self) -> list[str]:
        confirm = confirmation(self.rule)
        return (confirm and confirm.words) or [self.tool.partition("_")[0]]

    def is_named_by(self, word: str) -> bool:
        return word.startswith(tuple("".join(words(name)) for name in self.names))

    def answer(self, text: str) -> bool | None:
        """A certain yes or no to running it, by the same test as a flow's own questions."""
        confirm = confirmation(self.rule)
        about = (confirm and confirm.about) or self.tool.partition("_")[0]
        reader = self.profile.understander.in_language(self.lang)
        return reader.consent(text, about if about in self.profile.intents else None)

    def is_echoed(self, value: Any, text: str) -> bool:
        """Whether the caller's words hold something of `value` beyond the request itself."""
        shared = set(words(text)).intersection(vocabulary(self.profile).without(str(value), "empty"))
        return any(len(word) > 2 and not self.is_named_by(word) for word in shared)


class Proof(Protocol):
    shown_by: str

    def agrees(self, subject: Subject) -> bool:
        """Whether the caller said yes to this very action."""

    def gave(self, subject: Subject, field: str, value: Any) -> bool:
        """Whether the value came from the caller. Any paraphrase stands once they were asked and replied."""


def check_not_made_up(proof: Proof, subject: Subject, arguments: Mapping[str, Any]) -> None:
    for field in subject.rule.from_caller:
        if not proof.gave(subject, field, arguments[field]):
            raise Stop("ask", Guardrail.MISSING_REQUIRED_FIELDS, missing=(field,))


class DialogueProof:
    """For conversations that we run, in which dialogue code reports the yes."""

    shown_by = "dialogue"

    def __init__(self) -> None:
        self._request = ("", "")
        self._waiting: tuple[str, str] | None = None
        self._granted: tuple[str, str] | None = None
        self._agreed = False
        self._asked: dict[tuple[str, str], str] = {}
        self._heard: list[str] = []

    def begin(self, name: str, key: str, text: str) -> None:
        """Any action uses up the yes, and the question too."""
        self._request = (name, key)
        self._agreed = self._granted == self._request
        self._granted = self._waiting = None
        self._heard = [*self._heard[-5:], text]

    def wait_for_yes(self) -> None:
        self._waiting = self._request

    def grant(self, name: str) -> None:
        if self._waiting and self._waiting[0] == name:
            self._granted = self._waiting

    def asking(self, name: str, fields: Sequence[str]) -> None:
        for field in fields:
            self._asked[name, field] = self._heard[-1] if self._heard else ""

    def agrees(self, subject: Subject) -> bool:
        return self._agreed

    def gave(self, subject: Subject, field: str, value: Any) -> bool:
        answered = self._asked.get((subject.tool, field), self._heard[-1]) != self._heard[-1]
        return self._agreed or answered or any(subject.is_echoed(value, text) for text in self._heard)
