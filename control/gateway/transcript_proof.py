"""Proof of consent from a conversation that another service ran. Its own word for it counts for nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from haanji.control.gateway.checks import mentions
from haanji.control.gateway.consent import Subject
from haanji.control.gateway.messages import vocabulary
from haanji.telephony.events import HostedTurn

_SENTENCE_END = re.compile(r"(?<![Rr]s)[.?!।]\s+(?=\S)")


@dataclass(slots=True)
class _Exchange:
    question: str
    answer: str
    heard: bool
    """The agent had finished when the caller began."""


class TranscriptProof:
    """The last exchange must be a question about the action, heard to its end, and a certain yes."""

    shown_by = "transcript"

    def __init__(self, turns: Sequence[HostedTurn]) -> None:
        self._exchanges: list[_Exchange] = []
        agent: list[HostedTurn] = []
        for turn in turns:
            if turn.role == "agent":
                agent.append(turn)
            elif turn.role in ("caller", "user") and turn.text.strip():
                if agent or not self._exchanges:
                    heard = bool(agent) and not _cut_short(agent[-1], turn)
                    self._exchanges.append(_Exchange(" ".join(one.text for one in agent), turn.text, heard))
                else:
                    self._exchanges[-1].answer += f" {turn.text}"
                agent = []

    def agrees(self, subject: Subject) -> bool:
        last = self._exchanges[-1] if self._exchanges else None
        return bool(last and last.heard and _offers(last.question, subject) and subject.answer(last.answer))

    def gave(self, subject: Subject, field: str, value: Any) -> bool:
        return any(
            mentions(exchange.question, [field])
            or (field == "reason" and vocabulary(subject.profile).has(exchange.question, "why"))
            or subject.is_echoed(value, exchange.answer)
            for exchange in (self._exchanges[:-1] if self.agrees(subject) else self._exchanges)
        )


def _cut_short(question: HostedTurn, answer: HostedTurn) -> bool:
    overlap = answer.start_ms is not None and answer.start_ms < (question.end_ms or 0)
    return question.interrupted or overlap


def _offers(agent: str, subject: Subject) -> bool:
    """Whether the agent's last question offers this action, and nothing else that a yes could mean."""
    lists = vocabulary(subject.profile)
    if "?" not in agent and not lists.has(agent, "yes_or_no"):
        return False
    asked = lists.without(_SENTENCE_END.split(agent.rpartition("?")[0] or agent)[-1], "yes_or_no")
    return any(map(subject.is_named_by, asked)) and not lists.has(" ".join(asked), "why", "ambiguous")
