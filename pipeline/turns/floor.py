"""Who has the floor in a conversation with a person. It joins barge-in, endpointing and the silence timer."""

from haanji.pipeline.turns.agent import AgentTurn
from haanji.pipeline.turns.barge_in import BargeIn
from haanji.pipeline.turns.decisions import Agenda, CallerTurn, End, Note, Speak
from haanji.pipeline.turns.endpointing import Endpointer
from haanji.pipeline.turns.overlap import ECHO_TAIL_MS, Overlap, SpeechInContext
from haanji.pipeline.turns.pending_speech import PendingSpeech
from haanji.pipeline.turns.question import Question
from haanji.pipeline.turns.settings import TurnSettings

ASIDE_MS = 500
RESUME_MS = 300
WORDLESS_MS = 6000
LONGEST_TURN_MS = 45_000
NEAR_MISS_MS = 2000
# A wordless sound may be the breath before an answer. If none follows this soon, it was the answer.
MISSED_ANSWER_MS = 1000


class Floor:
    def __init__(self, agenda: Agenda, speech: PendingSpeech, question: Question, settings: TurnSettings):
        self._agenda, self._speech, self._question, self._settings = agenda, speech, question, settings
        self.context = SpeechInContext(speech, question, settings)
        self.barge_in = BargeIn(agenda, speech, self.context, settings)
        self._endpointer = Endpointer(agenda, speech, question, settings)
        self.quiet_since_ms = 0
        self._near_miss = False
        self._unanswered: CallerTurn | None = None

    @property
    def agent(self) -> AgentTurn:
        return self.context.agent

    @property
    def open(self) -> bool:
        """Whether the agent is silent, so that the caller's speech can be a turn."""
        return self.agent.over or self.barge_in.stopped

    @property
    def objecting(self) -> bool:
        """Whether the pending speech was never recognised, or cut in with something that is not an answer."""
        speech, context = self._speech, self.context
        if not speech.segments:
            return False
        answers = context.knows_question and self.agent.hangup is None
        return not speech.final or (not answers and context.overlap().takes_floor)

    def begin(self, agent: AgentTurn, answers: CallerTurn | None = None) -> None:
        self.context.begin(agent, answers)
        self.barge_in.begin_reply()
        self._near_miss = False

    def restart_silence(self) -> None:
        self.quiet_since_ms = self._agenda.now_ms

    def take(self, turn: CallerTurn) -> None:
        spoken = bool(self._speech.segments) and not turn.heard.keypad
        if spoken:
            answered = not turn.heard.early and self._question.is_clear(turn.heard)
            self.context.learn_voice(answered=answered and not turn.heard.doubtful)
        self.begin(AgentTurn(), turn if spoken else None)
        self._speech.clear()
        self._unanswered = None
        self._agenda.add(turn)

    def set_aside(self) -> None:
        """Drops the pending speech, but keeps any words that should count if the call ends without a turn."""
        self._unanswered = self.last_words()
        self._speech.clear()

    def last_words(self) -> CallerTurn | None:
        """What the caller said that has not become a turn, unless it was only a sign of listening."""
        if not self._speech.text or not self._speech.final:
            return self._unanswered
        overlap = self.context.overlap()
        said = self._is_turn(overlap) or (overlap is Overlap.ASIDE and self.agent.hangup is None)
        return self.context.turn(cut_in=self.barge_in.stopped) if said else self._unanswered

    def decide(self) -> None:
        speech = self._speech
        if speech.segments and not self.open:
            self._over_agent()
        if speech.segments and self.open:
            self._end_of_turn()
        if speech.segments:
            return
        self.barge_in.come_back()
        if self.barge_in.stopped:
            self.restart_silence()
            self.barge_in.resume()
        elif self.agent.over:
            self._silence()

    def _over_agent(self) -> None:
        overlap = self.barge_in.decide()
        if overlap is None or not self._speech.settled():
            return
        if overlap is not Overlap.ASIDE or self._agenda.due(self._speech.end_ms + ASIDE_MS):
            self._dismiss(overlap)

    def _end_of_turn(self) -> None:
        speech, barge_in = self._speech, self.barge_in
        if speech.speaking:
            self._bound_speech()
            return
        overlap, settled = self.context.overlap(), speech.settled()
        if self._is_turn(overlap):
            turn = self.context.turn(cut_in=barge_in.stopped)
            ends_ms = self._endpointer.ends_turn_at_ms(turn.heard, self.context.expectation)
            if settled and self._agenda.due(max(ends_ms, barge_in.yield_until_ms)):
                # If the final words never came, the partial ones may lack a "but".
                self.take(turn if speech.final else turn.doubted())
        elif settled and (
            not barge_in.stopped or self._agenda.due(max(speech.end_ms, barge_in.yield_until_ms) + RESUME_MS)
        ):
            self._dismiss(overlap)

    def _bound_speech(self) -> None:
        """Music or a crowd never pauses, and must not leave the agent silent."""
        speech = self._speech
        wordless = not speech.text and speech.voiced_ms >= WORDLESS_MS
        if wordless and speech.asked_ms < WORDLESS_MS:
            speech.look(insist=True)
        elif (
            wordless and speech.worded_ms >= WORDLESS_MS
        ) or self._agenda.now_ms - speech.start_ms >= LONGEST_TURN_MS:
            speech.cut()
            self._end_of_turn()

    def _is_turn(self, overlap: Overlap) -> bool:
        if overlap in (Overlap.NOISE, Overlap.ECHO, Overlap.BACKGROUND):
            return False
        if overlap.takes_floor or self.context.collided:
            return True
        if self.barge_in.stopped:
            return overlap is Overlap.ASIDE
        return self.agent.hangup is None and self.context.knows_question

    def _dismiss(self, overlap: Overlap) -> None:
        speech, ends_ms = self._speech, self.agent.ends_ms
        self._agenda.add(Note(str(overlap), speech.start_ms, {"text": speech.text} if speech.text else {}))
        own = overlap not in (Overlap.ECHO, Overlap.BACKGROUND)
        self._near_miss |= own and ends_ms is not None and speech.end_ms > ends_ms - NEAR_MISS_MS
        self.barge_in.come_back(overlap)
        self.set_aside()

    def _silence(self) -> None:
        agent, speech = self.agent, self._speech
        ends_ms = max(agent.ends_ms or 0, self.quiet_since_ms)
        if agent.hangup is not None:
            if self._agenda.due(ends_ms + self._settings.hangup_grace_ms):
                self._agenda.add(End(agent.hangup))
            return
        due_ms = ends_ms + round(self._settings.silence_s * 1000)
        # Someone whose answer came too early, or was missed or not understood, is waiting for us.
        if self._near_miss or speech.burst_ms > ends_ms + self._echo_tail_ms:
            sound_ms = max(speech.end_ms, speech.burst_ms)
            # Noise must not run through the nudges and end the call, so only the first comes at once.
            at_once = sound_ms > ends_ms and agent.cue != "silence"
            soonest_ms = 0 if at_once else (ends_ms + due_ms) // 2
            due_ms = min(max(sound_ms + MISSED_ANSWER_MS, soonest_ms), due_ms)
        if self._agenda.due(due_ms):
            self._agenda.add(Speak("silence"))

    @property
    def _echo_tail_ms(self) -> int:
        return 0 if self.context.echo_since_ms is None else ECHO_TAIL_MS
