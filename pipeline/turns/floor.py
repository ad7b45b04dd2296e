"""Who has the floor in a conversation with a person: interruptions, ends of turns and silences."""

from haanji.pipeline.turns.agent import AgentTurn
from haanji.pipeline.turns.decisions import Agenda, End, Note, Resume, Speak, Stop, Take
from haanji.pipeline.turns.endpointing import NO_VERDICT, Pause
from haanji.pipeline.turns.hearing import Hearing
from haanji.pipeline.turns.reading import ECHO_TAIL_MS, Overlap, Question, Reading
from haanji.pipeline.turns.settings import TurnSettings

# Over the agent, the words are looked at without waiting for a pause: "no" has to work in half a second.
LOOKS_MS = (260, 400, 600)
LOOK_TIMEOUT_MS = 400
SURE_OF_A_GUESS = 0.5
SURE_THROUGH_ECHO = 0.8
MAX_FALSE_STOPS = 2
ASIDE_MS = 500
RESUME_MS = 300
# After cutting in, the caller should hear that the agent stopped, not one sentence running into the next.
YIELD_MS = 240
WORDLESS_MS = 6000
LONGEST_TURN_MS = 45_000
NEAR_MISS_MS = 2000


class Floor:
    def __init__(self, agenda: Agenda, hearing: Hearing, question: Question, settings: TurnSettings) -> None:
        self._agenda = agenda
        self._hearing = hearing
        self._question = question
        self._settings = settings
        self.reading = Reading(hearing, question, settings)
        self.stopped = False
        self.quiet_since_ms = 0
        self._false_stops = 0
        self._suspected_at_ms: int | None = None
        self._near_miss = False
        self._yield_until_ms = 0
        self._pause: Pause | None = None

    @property
    def agent(self) -> AgentTurn:
        return self.reading.agent

    @property
    def objecting(self) -> bool:
        """Whether the unanswered speech would have stopped the agent, or was never recognised."""
        return bool(self._hearing.stretches) and (self._hearing.waiting or self.reading.overlap().takes_floor)

    def begin(self, agent: AgentTurn, answers: Take | None = None) -> None:
        self.reading.begin(agent, answers)
        self.stopped, self._false_stops, self._near_miss = False, 0, False

    def judged(self, end_ms: int, finished: float | None) -> None:
        if self._pause is not None and self._pause.since_ms == end_ms:
            self._pause.finished = NO_VERDICT if finished is None else finished

    def restart_silence(self) -> None:
        self.quiet_since_ms = self._agenda.now_ms

    def take(self, take: Take) -> None:
        spoken = bool(self._hearing.stretches) and not take.heard.keypad
        self.begin(AgentTurn(), take if spoken else None)
        self._hearing.clear()
        self._agenda.add(take)

    def decide(self) -> None:
        if self._hearing.stretches and not (self.agent.over or self.stopped):
            self._over_agent()
        if self._hearing.stretches and (self.agent.over or self.stopped):
            self._end_of_turn()
        if self._hearing.stretches:
            return
        if self.stopped:
            self._resume()
        elif self.agent.over:
            self._silence()

    def _over_agent(self) -> None:
        hearing, reading = self._hearing, self.reading
        if reading.collided and self._false_stops < MAX_FALSE_STOPS:
            self._stop("collision")
            return
        if reading.knows_question:
            return  # An answer: the agent is about to finish anyway.
        overlap = reading.overlap()
        if not self.agent.protected and self._agenda.due(reading.echo_settled_ms):
            if cause := self._cause_to_stop(overlap):
                self._stop(cause)
                return
            self._look()
        if overlap.takes_floor or not hearing.settled():
            return
        if overlap is not Overlap.ASIDE or self._agenda.due(hearing.end_ms + ASIDE_MS):
            self._dismiss(overlap)

    def _cause_to_stop(self, overlap: Overlap) -> str | None:
        hearing, limit_ms = self._hearing, self._settings.interrupt_min_ms
        confidence = 1.0 if hearing.confidence is None else hearing.confidence
        if overlap.takes_floor:
            # Half a word is easily misheard, so a doubtful guess waits for the next look.
            prompt = confidence >= SURE_OF_A_GUESS and (
                overlap is Overlap.OBJECTION or self.reading.continues
            )
            if prompt or hearing.worded_ms >= LOOKS_MS[-1] or hearing.settled():
                return overlap
            self._suspected_at_ms = hearing.start_ms if overlap is Overlap.OBJECTION else None
        if self._false_stops >= MAX_FALSE_STOPS:
            return None  # A noisy line: from here on it takes words.
        unread = overlap in (Overlap.NOISE, Overlap.ASIDE)
        if unread and min(hearing.worded_ms, hearing.voiced_ms) >= limit_ms:
            return "sustained"
        if hearing.speaking:
            overdue = hearing.waiting and hearing.voiced_ms >= limit_ms + LOOK_TIMEOUT_MS
            return "sustained" if overdue and hearing.worded_ms < limit_ms else None
        if not hearing.settled() or overlap is Overlap.ECHO:
            return None
        # An echo canceller bites into speech that overlaps ours, and can make "oh" of a "no".
        mangled = self.reading.echo_since_ms is not None and confidence < SURE_THROUGH_ECHO
        suspected = unread and self._suspected_at_ms == hearing.start_ms
        return "doubt" if suspected or (mangled and not self.reading.assents) else None

    def _look(self) -> None:
        hearing = self._hearing
        if not hearing.speaking or hearing.waiting:
            return
        step_ms = self._settings.interrupt_min_ms
        looks = (*LOOKS_MS, (hearing.asked_ms // step_ms + 1) * step_ms)
        look_ms = min(ms for ms in looks if ms > hearing.asked_ms)
        if self._agenda.due(self._agenda.now_ms + look_ms - hearing.voiced_ms):
            # A recogniser that has shown no partial results by the last look is made to answer.
            hearing.ask(peek=look_ms < LOOKS_MS[-1] or bool(hearing.text and look_ms < step_ms))

    def _end_of_turn(self) -> None:
        hearing, reading = self._hearing, self.reading
        if hearing.speaking:
            self._bound_speech()
        if not hearing.settled():
            return
        overlap = reading.overlap()
        if self._is_turn(overlap):
            heard = reading.heard(cut_in=self.stopped)
            if self._pause is None or (self._pause.heard, self._pause.since_ms) != (heard, hearing.end_ms):
                self._pause = Pause(hearing, heard, reading.expectation, self._question, self._settings)
            if self._agenda.due(max(self._pause.ends_turn_at_ms(self._agenda), self._yield_until_ms)):
                self.take(Take(heard, hearing.text, hearing.start_ms, hearing.end_ms, hearing.recognition_ms))
        elif not self.stopped or self._agenda.due(max(hearing.end_ms, self._yield_until_ms) + RESUME_MS):
            self._dismiss(overlap)

    def _bound_speech(self) -> None:
        """Music or a crowd never pauses, and must not leave the agent silent."""
        hearing = self._hearing
        wordless = not hearing.text and hearing.voiced_ms >= WORDLESS_MS
        if wordless and hearing.asked_ms < WORDLESS_MS:
            hearing.ask()
        elif (
            wordless and hearing.worded_ms >= WORDLESS_MS
        ) or self._agenda.now_ms - hearing.start_ms >= LONGEST_TURN_MS:
            hearing.cut()

    def _is_turn(self, overlap: Overlap) -> bool:
        if overlap in (Overlap.NOISE, Overlap.ECHO):
            return False
        if overlap.takes_floor or self.reading.collided:
            return True
        if self.stopped:
            return overlap is Overlap.ASIDE
        return self.agent.hangup is None and self.reading.knows_question

    def _stop(self, cause: str) -> None:
        self.stopped = True
        self._agenda.add(Stop())
        if self.agent.started_ms is not None:
            self._yield_until_ms = self._agenda.now_ms + YIELD_MS
            self._agenda.add(Note("interruption", self._agenda.now_ms, {"cause": str(cause)}))

    def _resume(self) -> None:
        self.stopped = False
        self._false_stops += 1
        self.restart_silence()
        self._agenda.add(Resume())
        if self.agent.started_ms is not None:
            self._agenda.add(Note("false_stop", self._agenda.now_ms))

    def _dismiss(self, overlap: Overlap) -> None:
        hearing, ends_ms = self._hearing, self.agent.ends_ms
        self._agenda.add(Note(str(overlap), hearing.start_ms, {"text": hearing.text} if hearing.text else {}))
        if ends_ms is not None and overlap is not Overlap.ECHO and hearing.end_ms > ends_ms - NEAR_MISS_MS:
            self._near_miss = True
        hearing.clear()

    def _silence(self) -> None:
        agent = self.agent
        ends_ms = max(agent.ends_ms or 0, self.quiet_since_ms)
        if agent.hangup is not None:
            if self._agenda.due(ends_ms + self._settings.hangup_grace_ms):
                self._agenda.add(End(agent.hangup))
            return
        hearing, silence_ms = self._hearing, round(self._settings.silence_s * 1000)
        if not self._agenda.due(ends_ms + silence_ms // 2):
            return
        due_ms = ends_ms + silence_ms
        # Someone whose answer came too early, or was missed or not understood, is waiting for us.
        if self._near_miss or hearing.burst_ms > ends_ms + ECHO_TAIL_MS:
            # A wordless sound may be the start of an answer, but noise cannot put the nudge off for long.
            due_ms = min(max(hearing.end_ms, hearing.burst_ms) + 1000, due_ms)
        if self._agenda.due(due_ms):
            self._agenda.add(Speak("silence"))
