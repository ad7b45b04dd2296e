"""All of one call's turn logic behind one door: tell it what happened, then ask what to do."""

from haanji.media.events import SpeechEvent, Tone
from haanji.pipeline.dialogue.contract import Cue, Heard
from haanji.pipeline.turns.agent import AgentTurn
from haanji.pipeline.turns.decisions import Agenda, Decision, End, Flush, Resume, Speak, Stop, Take
from haanji.pipeline.turns.floor import Floor
from haanji.pipeline.turns.hearing import Hearing
from haanji.pipeline.turns.keypad import Keypad
from haanji.pipeline.turns.pickup import Phase, Pickup
from haanji.pipeline.turns.reading import JOIN_MS, Question
from haanji.pipeline.turns.settings import TurnSettings
from haanji.telephony.events import EndReason

LAST_WORDS_MS = 20_000
STALL_MS = 20_000


class TurnController:
    """Set `now_ms` before each input, and call `decide` after it, and again at `deadline_ms`."""

    def __init__(self, question: Question, settings: TurnSettings, *, outbound: bool) -> None:
        self._agenda = Agenda()
        self._question = question
        self._settings = settings
        self.hearing = Hearing(self._agenda)
        self.floor = Floor(self._agenda, self.hearing, question, settings)
        self.pickup = Pickup(self._agenda, self.hearing, question, settings, outbound)
        self._keypad = Keypad(self._agenda, settings.next_digit_ms)
        self._limit_ms: int | None = None
        self._on_hold = False
        self._leaving_since_ms = 0
        self._leaving: End | None = None
        self._cut_off = False
        self._secret_at_ms: int | None = None

    @property
    def now_ms(self) -> int:
        return self._agenda.now_ms

    @now_ms.setter
    def now_ms(self, now_ms: int) -> None:
        self._agenda.now_ms = now_ms

    @property
    def deadline_ms(self) -> int | None:
        return self._agenda.deadline_ms

    @property
    def agent(self) -> AgentTurn:
        return self.floor.agent

    @property
    def secret(self) -> bool:
        """Whether the caller may be saying a secret, which must not be recorded or logged."""
        return self._secret_at_ms is not None

    @property
    def ending(self) -> End | None:
        """How the call was about to end, should the caller hang up first."""
        if self._leaving is None and self.agent.hangup is not None:
            return End(self.agent.hangup)
        return self._leaving

    @property
    def unresolved(self) -> bool:
        """Whether the caller began an objection that never became a turn."""
        return self._cut_off or self.floor.objecting

    def answered(self) -> None:
        if self._limit_ms is None:
            self._limit_ms = self.now_ms + round(self._settings.max_call_s * 1000)
            self.pickup.answered()

    def sound(self, event: SpeechEvent | Tone) -> None:
        if not self._listens:
            return
        if not isinstance(event, Tone):
            self.hearing.sound(event)
        elif event.digit is None:
            self.pickup.beep(event)
        else:
            self.key(event.digit, in_band=True)

    def key(self, key: str, *, in_band: bool = False) -> None:
        if self._converses and self.agent.hangup is None:
            self._keypad.press(key, in_band, self.agent, self._question.expectation)

    def typed(self, heard: Heard) -> None:
        """Typed words are never a backchannel, but like speech they cannot answer an unheard question."""
        if not self._converses:
            return
        early = not self.agent.was_heard_by(self.now_ms)
        self.hearing.clear()
        heard = Heard(heard.text, heard.lang, heard.confidence, early=early)
        self.floor.take(Take(heard, heard.text, self.now_ms, self.now_ms))

    def hold(self, on: bool) -> None:
        if on == self._on_hold:
            return
        self._on_hold = on
        self.hearing.cut()
        self.hearing.clear()
        self.floor.restart_silence()
        if not self.agent.over:
            self.floor.stopped = False
            self._agenda.add(Stop() if on else Resume())

    def speak(self, cue: Cue) -> None:
        self._agenda.add(Speak(cue))
        self.floor.begin(AgentTurn(cue))

    def leave(self, reason: EndReason, detail: str = "") -> None:
        """Say a last word that nothing interrupts, and end the call for this reason."""
        if self._leaving is not None:
            return
        self._leaving_since_ms, self._leaving = self.now_ms, End(self.agent.hangup or reason, detail)
        self._cut_off = self.floor.objecting
        self.hearing.clear()
        if self._on_hold or self.pickup.phase is Phase.RINGING:
            self._agenda.add(self._leaving)
        elif self.agent.hangup is not None:
            self._agenda.add(Resume())  # The farewell will do.
        else:
            self.speak("time_limit" if reason is EndReason.TIME_LIMIT else "apology")

    def decide(self) -> list[Decision]:
        agenda = self._agenda
        agenda.deadline_ms = None
        self._watch_secret()
        if self._leaving is None and self._limit_ms is not None and agenda.due(self._limit_ms):
            self.leave(EndReason.TIME_LIMIT)
        if self._leaving is not None:
            heard = self.agent.over and agenda.due((self.agent.ends_ms or 0) + self._settings.hangup_grace_ms)
            if heard or agenda.due(self._leaving_since_ms + LAST_WORDS_MS):
                agenda.add(self._leaving)
        elif not self._on_hold:
            self._converse()
        decisions, agenda.decisions = agenda.decisions, []
        return [self._settle(decision) for decision in decisions]

    def last_flush(self) -> list[Decision]:
        """The call is over: ask for the words of a person's unanswered speech."""
        if self.pickup.phase is Phase.PERSON:
            self.hearing.cut()
        else:
            self.hearing.clear()
        return [decision for decision in self._agenda.decisions if isinstance(decision, Flush)]

    @property
    def _listens(self) -> bool:
        return not self._on_hold and self._leaving is None and self.pickup.listens

    @property
    def _converses(self) -> bool:
        return self._listens and self.pickup.phase in (Phase.GREETED, Phase.PERSON)

    def _converse(self) -> None:
        if self.pickup.phase is not Phase.PERSON:
            decided = len(self._agenda.decisions)
            self.pickup.decide(self.agent)
            if any(isinstance(decision, Speak | End) for decision in self._agenda.decisions[decided:]):
                return
        if not self._converses:
            return
        keying = self.agent.over or self.floor.stopped
        if (
            keying
            and self._keypad.keys
            and (take := self._keypad.turn(self.agent, self._question.expectation))
        ):
            self.floor.take(take)
        elif not (keying and self._keypad.keys):
            self.floor.decide()
        agent = self.agent
        if agent.sound_until_ms is None or agent.over or self.floor.stopped:
            return
        if self._agenda.due(max(agent.sound_until_ms, self.floor.quiet_since_ms) + STALL_MS):
            self.leave(EndReason.FAILED, "the reply stalled")

    def _watch_secret(self) -> None:
        if self._question.expectation.secret or (self.secret and self.hearing.stretches):
            self._secret_at_ms = self.now_ms
        elif self._secret_at_ms is not None and self._agenda.due(self._secret_at_ms + JOIN_MS):
            self._secret_at_ms = None

    def _settle(self, decision: Decision) -> Decision:
        """Note what a decision means for the parts that did not make it."""
        if not isinstance(decision, Take | Speak):
            return decision
        self._keypad.keys = ""
        if isinstance(decision, Speak):
            self.floor.begin(AgentTurn(decision.cue))
        return self.pickup.review(decision)
