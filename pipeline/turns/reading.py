"""What the caller's pending speech means, given what the agent was saying at the time."""

from dataclasses import replace
from difflib import SequenceMatcher
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.cues import listener_kind
from haanji.pipeline.language.understand import Meaning, understander
from haanji.pipeline.language.words import words
from haanji.pipeline.turns.agent import AgentTurn
from haanji.pipeline.turns.decisions import Take
from haanji.pipeline.turns.hearing import Hearing
from haanji.pipeline.turns.settings import TurnSettings

# Speech that starts this soon after the agent's first sound began before the caller could have heard it.
COLLISION_MS = 300
JOIN_MS = 1500
SHORTEST_STATEMENT_MS = 400  # Anything shorter is one syllable, written as two words.
ECHO_TAIL_MS = 700
ECHO_SHARE = 0.7


class Question(Protocol):
    """The part of a dialogue that turn-taking reads."""

    @property
    def expectation(self) -> Expectation: ...

    @property
    def vocabulary(self) -> Path | None: ...

    def is_clear(self, heard: Heard) -> bool: ...


class Overlap(StrEnum):
    """What speech amounts to if it is spoken over the agent."""

    NOISE = "noise"
    BACKCHANNEL = "backchannel"
    ECHO = "echo"
    ASIDE = "aside"
    """Too few words to tell; more may follow."""
    OBJECTION = "objection"
    STATEMENT = "statement"

    @property
    def takes_floor(self) -> bool:
        return self in (Overlap.OBJECTION, Overlap.STATEMENT)


class Reading:
    """Apart from `expectation`, its questions make sense only while some speech is pending."""

    def __init__(self, hearing: Hearing, question: Question, settings: TurnSettings) -> None:
        self._hearing = hearing
        self._question = question
        self._settings = settings
        self.agent = AgentTurn(over=True)
        self.echo_since_ms: int | None = None
        self._previous: Take | None = None
        self._previous_expectation = Expectation()

    def begin(self, agent: AgentTurn, answers: Take | None) -> None:
        """The agent starts a turn. If that answers speech, the speech may yet go on."""
        if answers is not None:
            self._previous_expectation = self.expectation
        self.agent, self._previous = agent, answers

    @property
    def expectation(self) -> Expectation:
        """What the speech is an answer to."""
        if self._hearing.stretches and self.continues:
            return self._previous_expectation
        return self._question.expectation

    @property
    def knows_question(self) -> bool:
        return self.agent.was_heard_by(self._hearing.start_ms)

    @property
    def collided(self) -> bool:
        """Whether the caller was still answering the last question when the agent began."""
        yields = self._previous is not None or self.agent.cue == "silence"
        return yields and self.agent.had_barely_begun(self._hearing.start_ms, COLLISION_MS)

    @property
    def continues(self) -> bool:
        if self._previous is None:
            return False
        soon = self._hearing.start_ms < self._previous.end_ms + JOIN_MS and not self.knows_question
        return soon or self.collided

    @property
    def assents(self) -> bool:
        return self._meaning().answer == "yes"

    @property
    def echo_settled_ms(self) -> int:
        return 0 if self.echo_since_ms is None else self.echo_since_ms + self._settings.echo_warmup_ms

    def heard(self, *, cut_in: bool) -> Heard:
        hearing = self._hearing
        heard = Heard(hearing.text, hearing.lang, hearing.confidence)
        if self._previous is not None and self.continues:
            before = self._previous.heard
            return replace(heard, text=f"{before.text} {heard.text}", early=before.early, continues=True)
        if self.collided:
            return heard  # A late answer that ran into the nudge.
        return replace(heard, early=cut_in or not self.knows_question)

    def overlap(self) -> Overlap:
        text = self._hearing.text
        kind = listener_kind(text, self._question.vocabulary) if text else "empty"
        if kind == "empty":
            return Overlap.NOISE
        if self._is_echo(text):
            return Overlap.ECHO
        if kind == "backchannel" and self.continues and self._meaning().invites:
            return Overlap.STATEMENT  # "Yes... go ahead" was only a way to answer the phone.
        if kind != "other":
            return Overlap(kind)
        return Overlap.STATEMENT if self._is_statement(text) else Overlap.ASIDE

    def _meaning(self) -> Meaning:
        return understander(self._question.vocabulary).understand(self._hearing.text)

    def _is_statement(self, text: str) -> bool:
        hearing, count = self._hearing, len(set(words(text)))
        if self.agent.protected and not self.knows_question:
            # Small talk over the greeting needs no reply, unless it runs on into the caller's turn.
            return count > 2 and (hearing.speaking or self.agent.was_heard_by(hearing.end_ms))
        if self.continues:
            return True
        if count >= self._settings.interrupt_min_words and hearing.voiced_ms >= SHORTEST_STATEMENT_MS:
            return True
        return not hearing.speaking and self._question.is_clear(Heard(text))

    def _is_echo(self, text: str) -> bool:
        """The last line of defence, for echo that the canceller has not yet found or removed."""
        start_ms, agent = self._hearing.start_ms, self.agent
        if agent.started_ms is None or start_ms < agent.started_ms:
            return False
        if self.echo_since_ms is None:
            return not self.knows_question and _repeats(text, agent.text, 3)
        if agent.over and start_ms > (agent.ends_ms or 0) + ECHO_TAIL_MS:
            return False
        return _repeats(text, agent.text, 1 if start_ms < self.echo_settled_ms else 2)


def _repeats(text: str, agent_text: str, min_words: int) -> bool:
    """Whether these are the agent's own words, in the agent's order."""
    heard = words(text)
    if len(heard) < min_words:
        return False
    blocks = SequenceMatcher(None, heard, words(agent_text), autojunk=False).get_matching_blocks()
    run = min(2, len(heard))
    return sum(block.size for block in blocks if block.size >= run) >= ECHO_SHARE * len(heard)
