"""What the agent does when the caller speaks over it: it ducks at once, and the words decide if it stops."""

from haanji.pipeline.turns.decisions import Agenda, Duck, Note, Resume, Stop
from haanji.pipeline.turns.overlap import Overlap, SpeechInContext
from haanji.pipeline.turns.pending_speech import PendingSpeech
from haanji.pipeline.turns.settings import TurnSettings

# Over the agent, the words are looked at without waiting for a pause: "no" has to work within 350 ms.
LOOKS_MS = (240, 400, 600)
LOOK_TIMEOUT_MS = 400
SURE_OF_A_GUESS = 0.5
MAX_FALSE_STOPS = 2
# After this many dips in a row for sounds that were not the caller's words, it takes words to get another.
MAX_FALSE_DUCKS = 2
LONGEST_BACKCHANNEL_DUCK_MS = 600
# A word's first frames are well under its level, so only a very faint onset is surely someone else's.
FAINT_ONSET_DB = 18.0
# After cutting in, the caller should hear that the agent stopped, not one sentence running into the next.
YIELD_MS = 240
_NOT_THE_CALLER = (Overlap.NOISE, Overlap.ECHO, Overlap.BACKGROUND)


class BargeIn:
    def __init__(
        self, agenda: Agenda, speech: PendingSpeech, context: SpeechInContext, settings: TurnSettings
    ) -> None:
        self._agenda, self._speech, self._context, self._settings = agenda, speech, context, settings
        self.stopped = False
        self.yield_until_ms = 0
        self._ducked = False
        self._ducked_for_ms: int | None = None
        self._false_stops = self._false_ducks = 0
        self._suspected_at_ms: int | None = None

    def begin_reply(self) -> None:
        self.stopped, self._ducked, self._false_stops = False, False, 0

    def decide(self) -> Overlap | None:
        """Ducks or stops the agent. Returns what the speech was, if the agent can talk on through it."""
        context = self._context
        if context.collided and self._false_stops < MAX_FALSE_STOPS:
            self._stop("collision")
            return None
        if context.knows_question:
            return None  # An answer: the agent is about to finish anyway.
        overlap = context.overlap()
        if not context.agent.protected and self._agenda.due(context.echo_settled_ms):
            if cause := self._cause_to_stop(overlap):
                self._stop(cause)
                return None
            self._duck_for(overlap)
            if overlap is not Overlap.BACKGROUND:  # A television would keep the recogniser busy all call.
                self._look()
        return None if overlap.takes_floor else overlap

    def come_back(self, overlap: Overlap | None = None) -> None:
        """Brings the voice back up, after speech that proved to be this."""
        if overlap in (Overlap.BACKCHANNEL, Overlap.ASIDE):
            self._false_ducks = 0
        if self._ducked:
            self._ducked = False
            self._false_ducks += overlap in _NOT_THE_CALLER
            self._agenda.add(Duck(False))

    def resume(self) -> None:
        """Goes on after a stop that proved false."""
        self.stopped = False
        self._false_stops += 1
        self._agenda.add(Resume())
        if self._context.agent.started_ms is not None:
            self._agenda.add(Note("false_stop", self._agenda.now_ms))

    def _duck_for(self, overlap: Overlap) -> None:
        """A stretch of speech gets one dip at most, so changing words cannot make the voice flutter."""
        speech = self._speech
        if self._ducked_for_ms == speech.start_ms:
            harmless = overlap is Overlap.ECHO or (overlap is not Overlap.NOISE and not overlap.takes_floor)
            if harmless and (speech.final or speech.voiced_ms >= LONGEST_BACKCHANNEL_DUCK_MS):
                self.come_back(overlap)
            return
        trusted = self._false_ducks < MAX_FALSE_DUCKS and overlap is not Overlap.ECHO
        near = speech.level_db is not None and self._context.drop_db < FAINT_ONSET_DB
        if speech.speaking and trusted and near:
            self._ducked, self._ducked_for_ms = True, speech.start_ms
            self._agenda.add(Duck(True))

    def _cause_to_stop(self, overlap: Overlap) -> str | None:
        speech, limit_ms = self._speech, self._settings.interrupt_min_ms
        confidence = 1.0 if speech.confidence is None else speech.confidence
        if overlap.takes_floor:
            # Half a word is easily misheard, so a doubtful guess waits for the next look.
            prompt = confidence >= SURE_OF_A_GUESS and (
                overlap is Overlap.OBJECTION or self._context.continues
            )
            if prompt or speech.worded_ms >= LOOKS_MS[-1] or speech.settled():
                return overlap
            self._suspected_at_ms = speech.start_ms if overlap is Overlap.OBJECTION else None
        if self._false_stops >= MAX_FALSE_STOPS or overlap is Overlap.BACKGROUND:
            return None  # On a noisy line, it takes words.
        unread = overlap in (Overlap.NOISE, Overlap.ASIDE)
        if unread and min(speech.worded_ms, speech.voiced_ms) >= limit_ms:
            return "sustained"
        if speech.speaking:
            overdue = speech.waiting and speech.voiced_ms >= limit_ms + LOOK_TIMEOUT_MS
            return "sustained" if overdue and speech.worded_ms < limit_ms else None
        suspected = unread and self._suspected_at_ms == speech.start_ms
        return "doubt" if suspected and speech.settled() else None

    def _look(self) -> None:
        speech = self._speech
        if not speech.speaking or speech.waiting:
            return
        step_ms = self._settings.interrupt_min_ms
        looks = (*LOOKS_MS, (speech.asked_ms // step_ms + 1) * step_ms)
        look_ms = min(ms for ms in looks if ms > speech.asked_ms)
        if self._agenda.due(self._agenda.now_ms + look_ms - speech.voiced_ms):
            # A service that has shown no partial results by the last look is made to answer.
            speech.look(insist=look_ms >= LOOKS_MS[-1])

    def _stop(self, cause: str) -> None:
        self.stopped, self._ducked = True, False
        self._agenda.add(Stop())
        if self._context.agent.started_ms is not None:
            self.yield_until_ms = self._agenda.now_ms + YIELD_MS
            self._agenda.add(Note("interruption", self._agenda.now_ms, {"cause": str(cause)}))
