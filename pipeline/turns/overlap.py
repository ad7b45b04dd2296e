"""What the caller's pending speech means, given what the agent was saying at the time."""

from dataclasses import replace
from difflib import SequenceMatcher
from enum import StrEnum

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.cues import invites, join_pieces, listener_kind
from haanji.pipeline.language.understand import understander
from haanji.pipeline.language.words import words
from haanji.pipeline.turns.agent import AgentTurn
from haanji.pipeline.turns.caller_level import BACKGROUND_DB, DOUBTFUL_DB, CallerLevel
from haanji.pipeline.turns.decisions import CallerTurn
from haanji.pipeline.turns.pending_speech import PendingSpeech
from haanji.pipeline.turns.question import Question, language
from haanji.pipeline.turns.settings import TurnSettings

# Speech that starts this soon after the agent's first sound began before the caller could have heard it.
COLLISION_MS = 300
JOIN_MS = 1500
SHORTEST_STATEMENT_MS = 400  # Anything shorter is one syllable, written as two words.
SMALL_TALK_WORDS = 5
ECHO_TAIL_MS = 700
ECHO_SHARE = 0.7
SURE_OF_A_YES = 0.5


class Overlap(StrEnum):
    """What speech amounts to if it is spoken over the agent."""

    NOISE = "noise"
    BACKCHANNEL = "backchannel"
    ECHO = "echo"
    BACKGROUND = "background"
    """Someone who is much further from the phone than the caller."""
    ASIDE = "aside"
    """Too few words to tell; more may follow."""
    OBJECTION = "objection"
    STATEMENT = "statement"

    @property
    def takes_floor(self) -> bool:
        return self in (Overlap.OBJECTION, Overlap.STATEMENT)


class SpeechInContext:
    """Reads the pending speech against the agent's turn and the caller's last one.

    Apart from `expectation`, its questions make sense only while some speech is pending.
    """

    def __init__(self, speech: PendingSpeech, question: Question, settings: TurnSettings) -> None:
        self._speech = speech
        self._question = question
        self._settings = settings
        self.agent = AgentTurn(over=True)
        self.caller_level = CallerLevel()
        self.echo_since_ms: int | None = None
        self.previous: CallerTurn | None = None
        self._previous_expectation = Expectation()
        self._others_talk = False

    def begin(self, agent: AgentTurn, answers: CallerTurn | None) -> None:
        """The agent starts a turn. If that answers speech, the speech may yet go on."""
        if answers is not None:
            self._previous_expectation = self.expectation
        self.agent, self.previous = agent, answers

    @property
    def expectation(self) -> Expectation:
        """What the pending speech is an answer to."""
        if self._speech.segments:
            return self.expectation_at(self._speech.start_ms)
        return self._question.expectation

    def expectation_at(self, start_ms: int) -> Expectation:
        """What speech that starts at this time is an answer to."""
        return self._previous_expectation if self._continues(start_ms) else self._question.expectation

    @property
    def knows_question(self) -> bool:
        return self.agent.was_heard_by(self._speech.start_ms)

    @property
    def collided(self) -> bool:
        """Whether the caller was still answering the last question when the agent began."""
        return self._collided(self._speech.start_ms) and self.drop_db < BACKGROUND_DB

    @property
    def continues(self) -> bool:
        return self._continues(self._speech.start_ms)

    @property
    def _assents(self) -> bool:
        return understander(*language(self._question)).understand(self._speech.text).answer == "yes"

    @property
    def drop_db(self) -> float:
        """How far the loudest part of the speech is under the caller's usual level."""
        return self.caller_level.drop_db(self._speech.level_db)

    @property
    def worded_level_db(self) -> float | None:
        return max(self._speech.worded_levels_db, default=None)

    @property
    def echo_settled_ms(self) -> int:
        return 0 if self.echo_since_ms is None else self.echo_since_ms + self._settings.echo_warmup_ms

    def turn(self, *, cut_in: bool) -> CallerTurn:
        """The pending speech as a turn."""
        speech = self._speech
        heard = Heard(speech.text, speech.lang, speech.confidence, doubtful=self._is_doubtful())
        if self.previous is not None and self.continues:
            before = self.previous.heard
            text = join_pieces(before.text, heard.text, *language(self._question))
            doubtful = before.doubtful or heard.doubtful
            heard = replace(heard, text=text, early=before.early, continues=True, doubtful=doubtful)
        elif not self._collided(speech.start_ms):  # Else it is a late answer that ran into the nudge.
            heard = replace(heard, early=cut_in or not self.knows_question)
        return CallerTurn(heard, speech.text, speech.start_ms, speech.end_ms, speech.recognition_ms)

    def learn_voice(self, *, answered: bool) -> None:
        """Takes what the pending speech, which has become a turn, shows of who is talking.

        People who talk in the room are sometimes as loud as the caller, so after them a yes is asked twice.
        """
        if self._is_faint() != self._assents and not self.continues:
            self._others_talk = not self._assents
        self.caller_level.learn(self.worded_level_db, answered=answered)

    def overlap(self) -> Overlap:
        text = self._speech.text
        kind = listener_kind(text, *language(self._question)) if text else "empty"
        if kind != "empty" and self._is_echo(text):
            return Overlap.ECHO
        # An objection is heeded however faint, as the caller may have turned away from the phone.
        if kind != "objection" and not self.knows_question and self.drop_db >= BACKGROUND_DB:
            return Overlap.BACKGROUND
        if kind == "empty":
            return Overlap.NOISE
        if kind == "backchannel" and self.continues and invites(text, *language(self._question)):
            return Overlap.STATEMENT  # "Yes... go ahead" was only a way to answer the phone.
        if kind != "other":
            return Overlap(kind)
        return Overlap.STATEMENT if self._is_statement(text) else Overlap.ASIDE

    def _collided(self, start_ms: int) -> bool:
        yields = self.previous is not None or self.agent.cue == "silence"
        return yields and self.agent.had_barely_begun(start_ms, COLLISION_MS)

    def _continues(self, start_ms: int) -> bool:
        if self.previous is None:
            return False
        soon = start_ms < self.previous.end_ms + JOIN_MS and not self.agent.was_heard_by(start_ms)
        return soon or self._collided(start_ms)

    def _is_faint(self) -> bool:
        drops_db = [self.caller_level.drop_db(level) for level in self._speech.worded_levels_db] or [0.0]
        if min(drops_db) > DOUBTFUL_DB or max(drops_db) >= BACKGROUND_DB:
            return True
        return max(drops_db) > DOUBTFUL_DB and self._assents  # The faint part may be the yes.

    def _is_doubtful(self) -> bool:
        if self._is_faint() or (self._others_talk and self._assents):
            return True
        confidence = self._speech.confidence
        if confidence is None or confidence >= SURE_OF_A_YES:
            return False
        return self._assents or not confidence  # No confidence at all means that some words were lost.

    def _is_statement(self, text: str) -> bool:
        speech, count = self._speech, len(set(words(text)))
        if self.agent.protected and not self.knows_question:
            # Small talk over the greeting needs no reply, unless it runs on into the caller's turn.
            runs_on = not speech.final or self.agent.was_heard_by(speech.end_ms)
            return count > (2 if runs_on else SMALL_TALK_WORDS)
        if self.continues:
            return True
        if count >= self._settings.interrupt_min_words and speech.voiced_ms >= SHORTEST_STATEMENT_MS:
            return True
        return speech.final and self._question.is_clear(Heard(text))

    def _is_echo(self, text: str) -> bool:
        """The last line of defence, for echo that the canceller has not yet found or removed."""
        start_ms, agent = self._speech.start_ms, self.agent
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
