"""The rule behind `confirm` and `from_caller`: a reason given, then a separate explicit yes, then the act."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from haanji.control.gateway.checks import Stop, mentions, tokens
from haanji.pipeline.actions.policy import Confirm, Guardrail, Rule
from haanji.pipeline.dialogue.decide import AN_ACTION
from haanji.pipeline.language.understand import understand
from haanji.telephony.events import HostedTurn

_ASKS_WHY = ("why", "reason", "क्यों", "वजह", "कारण", "kyon", "kyun", "wajah")
_TURNS_THE_QUESTION = (*_ASKS_WHY, "not", "dont", "keep", "instead", "or", "नहीं", "मत", "या", "nahi")
_YES_OR_NO = ("yes or no", "हाँ या नहीं", "हां या नहीं", "haan ya nahi")
_EMPTY_WORDS = frozenset(
    "the this that and for not yes please want wants order customer caller user with have "  # noqa: SIM905
    "है हैं मुझे मेरा मेरी ऑर्डर करना करो दीजिए हाँ नहीं".split()
)


def answer_to(words: str, name: str) -> bool | None:
    """A clear yes or no to "shall I run `name`?". A hedge, a question or another request is neither."""
    about = name.partition("_")[0]
    meaning = understand(words, yes_no=True, about=about if about in ("cancel", "confirm") else AN_ACTION)
    if meaning.answer == "no":
        return False
    others = (
        set(meaning.intents) - {about, "hello", "goodbye"} - ({"confirm"} if about != "cancel" else set())
    )
    return True if meaning.answer == "yes" and not others and not meaning.question else None


def confirmation(rule: Rule) -> Confirm | None:
    return Confirm() if rule.confirm is True else rule.confirm or None


def action_words(name: str, rule: Rule) -> list[str]:
    confirm = confirmation(rule)
    return (confirm and confirm.words) or [name.partition("_")[0]]


def _says(words: str, value: Any, name: str, rule: Rule) -> bool:
    """Whether the caller's words hold something of `value` beyond the request itself."""
    request = tuple(word.casefold() for word in action_words(name, rule))
    shared = set(tokens(words)) & set(tokens(str(value))) - _EMPTY_WORDS
    return any(len(word) > 2 and not word.startswith(request) for word in shared)


class Consents:
    """For conversations that we run, in which dialogue code reports the yes."""

    def __init__(self) -> None:
        self._waiting: tuple[str, str] | None = None
        self._granted: tuple[str, str] | None = None
        self._asked: dict[tuple[str, str], str] = {}
        self._heard: list[str] = []

    def grant(self, name: str) -> None:
        if self._waiting and self._waiting[0] == name:
            self._granted = self._waiting

    def begin(self, name: str, key: str, words: str) -> bool:
        """Whether this very action has its yes. Any action uses up the yes, and the question too."""
        granted = self._granted == (name, key)
        self._granted = self._waiting = None
        self._heard = [*self._heard[-5:], words]
        return granted

    def wait_for_yes(self, name: str, key: str) -> None:
        self._waiting = (name, key)

    def asking(self, name: str, fields: Sequence[str]) -> None:
        for field in fields:
            self._asked[name, field] = self._heard[-1] if self._heard else ""

    def check_not_made_up(self, name: str, rule: Rule, arguments: Mapping[str, Any]) -> None:
        """A model may paraphrase, so any value stands once the caller has been asked and has spoken again."""
        for field in rule.from_caller:
            answered = self._asked.get((name, field), self._heard[-1]) != self._heard[-1]
            if not answered and not any(_says(words, arguments[field], name, rule) for words in self._heard):
                raise Stop("ask", Guardrail.MISSING_REQUIRED_FIELDS, missing=(field,))


def _exchanges(transcript: Sequence[HostedTurn]) -> list[tuple[str, str]]:
    """Pairs of what the agent said and what the caller answered."""
    pairs: list[tuple[str, str]] = []
    agent = ""
    for turn in transcript:
        if turn.role == "agent":
            agent = f"{agent} {turn.text}".strip()
        elif turn.role in ("caller", "user") and turn.text.strip():
            if agent or not pairs:
                pairs.append((agent, turn.text))
            else:
                pairs[-1] = (pairs[-1][0], f"{pairs[-1][1]} {turn.text}")
            agent = ""
    return pairs


def _asks_to(agent: str, words: list[str]) -> bool:
    """Whether the agent's last question offers this action, and nothing else that a yes could mean."""
    if "?" not in agent and not mentions(agent, ("yes", "हाँ", "हां", "haan")):
        return False
    asked = agent.rpartition("?")[0] or agent
    text = " ".join(tokens(re.split(r"(?<![Rr]s)[.?!।]\s+(?=\S)", asked)[-1]))
    for phrase in _YES_OR_NO:
        text = text.replace(phrase, "")
    stems = tuple(word.casefold() for word in words)
    return any(word.startswith(stems) for word in text.split()) and not mentions(text, _TURNS_THE_QUESTION)


def transcript_consents(
    transcript: Sequence[HostedTurn], name: str, rule: Rule, arguments: Mapping[str, Any]
) -> bool:
    """For a hosted conversation: its last exchange must be the question and a clear yes."""
    exchanges = _exchanges(transcript)
    agreed = bool(
        exchanges
        and _asks_to(exchanges[-1][0], action_words(name, rule))
        and answer_to(exchanges[-1][1], name)
    )
    before = exchanges[:-1] if agreed else exchanges
    for field in rule.from_caller:
        asks = (*_ASKS_WHY, field) if field == "reason" else (field,)
        if not any(mentions(q, asks) or _says(a, arguments[field], name, rule) for q, a in before):
            raise Stop("ask", Guardrail.MISSING_REQUIRED_FIELDS, missing=(field,))
    return agreed
