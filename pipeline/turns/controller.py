"""All of one call's turn logic behind one door: tell it what happened, then ask what to do."""

from dataclasses import replace
from typing import Protocol

from haanji.media.events import SpeechEvent, Tone
from haanji.pipeline.dialogue.contract import Cue, Heard
from haanji.pipeline.turns.agent import AgentTurn
from haanji.pipeline.turns.decisions import (
    Agenda,
    CallerTurn,
    End,
    Resume,
    Speak,
    Stop,
    SttDecision,
    TurnDecision,
)
from haanji.pipeline.turns.floor import Floor
from haanji.pipeline.turns.keypad import Keypad
from haanji.pipeline.turns.overlap import JOIN_MS
from haanji.pipeline.turns.pending_speech import PendingSpeech
from haanji.pipeline.turns.pickup import Phase, Pickup
from haanji.pipeline.turns.question import Question
from haanji.pipeline.turns.settings import TurnSettings
from haanji.telephony.events import EndReason

APOLOGY_MS = 20_000
STALL_MS = 20_000


class ChannelState(Protocol):
    """What a media channel knows at each tick. `haanji.media.channel.Channel` explains each."""

    @property
    def now_ms(self) -> int: ...

    @property
    def sound_ms(self) -> int: ...

    @property
    def burst_ms(self) -> int: ...

    @property
    def echo_since_ms(self) -> int | None: ...


class TurnController:
    """Call `advance` before each input, and `decide` after it, and both again at `deadline_ms`."""

    def __init__(self, question: Question, settings: TurnSettings, *, outbound: bool) -> None:
        self._agenda = agenda = Agenda()
        self._question, self._settings = question, settings
        self._speech = PendingSpeech(agenda, question)
        self._floor = Floor(agenda, self._speech, question, settings)
        self._pickup = Pickup(agenda, self._speech, self._floor, question, settings, outbound=outbound)
        self._keypad = Keypad(agenda, settings.next_digit_ms)
        self._limit_ms: int | None = None
        self._on_hold = self._cut_off = False
        self._leaving_since_ms = 0
        self._leaving: End | None = None
        self._secret_at_ms: int | None = None

    @property
    def deadline_ms(self) -> int | None:
        return self._agenda.deadline_ms

    @property
    def agent(self) -> AgentTurn:
        return self._floor.agent

    @property
    def speech_pending(self) -> bool:
        """Whether the caller has said something that is not yet answered or dismissed."""
        return bool(self._speech.segments)

    @property
    def awaits_words(self) -> bool:
        """Whether the STT service owes the answer to a flush."""
        return self._speech.waiting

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
        return self._cut_off or (self._pickup.phase is Phase.GREETED and self._floor.objecting)

    def advance(self, channel: ChannelState) -> None:
        self._agenda.now_ms = channel.now_ms
        self._speech.sound_ms, self._speech.burst_ms = channel.sound_ms, channel.burst_ms
        self._floor.context.echo_since_ms = channel.echo_since_ms

    def answered(self) -> None:
        if self._limit_ms is None:
            self._limit_ms = self._agenda.now_ms + round(self._settings.max_call_s * 1000)
            self._pickup.answered()

    def machine_detected(self) -> None:
        self._pickup.machine_detected()

    def sound(self, event: SpeechEvent | Tone) -> None:
        if not self._listens:
            return
        if not isinstance(event, Tone):
            if not self._speech.segments:
                self._speech.expectation = self._floor.context.expectation_at(event.at_ms)
            self._speech.sound(event)
        elif event.digit is None:
            self._pickup.beep(event)
        else:
            self.key(event.digit, in_band=True)

    def words(
        self, flush_id: int, text: str, lang: str | None, confidence: float | None, *, final: bool
    ) -> None:
        """Takes the STT service's answer to a flush."""
        self._speech.words(flush_id, text, lang, confidence, final=final)

    def partial(self, utterance: int, text: str, lang: str | None, confidence: float | None) -> None:
        """Takes a streaming STT service's words so far."""
        self._speech.partial(utterance, text, lang, confidence)

    def key(self, key: str, *, in_band: bool = False) -> None:
        if self._converses and self.agent.hangup is None:
            asked = self.agent.was_heard_by(self._agenda.now_ms)
            self._keypad.press(key, self._question.expectation, asked=asked, in_band=in_band)

    def typed(self, heard: Heard) -> None:
        """Typed words are never a backchannel, but like speech they cannot answer an unheard question."""
        if self._converses:
            now_ms = self._agenda.now_ms
            self._speech.clear()
            heard = replace(heard, early=not self.agent.was_heard_by(now_ms))
            self._floor.take(CallerTurn(heard, heard.text, now_ms, now_ms))

    def hold(self, on: bool) -> None:
        if on == self._on_hold:
            return
        self._on_hold = on
        self._floor.set_aside()
        self._speech.cut()
        self._floor.restart_silence()
        if not self.agent.over:
            self._floor.barge_in.begin_reply()
            self._agenda.add(Stop() if on else Resume())

    def transfer_failed(self) -> None:
        self.hold(False)
        self._speak("transfer_failed")

    def leave(self, reason: EndReason, detail: str = "") -> None:
        """Says a last word that nothing interrupts, and ends the call for this reason."""
        if self._leaving is not None:
            return
        self._leaving_since_ms, self._leaving = self._agenda.now_ms, End(self.agent.hangup or reason, detail)
        self._cut_off = self._floor.objecting
        self._floor.set_aside()
        if self._on_hold or self._pickup.phase is Phase.RINGING:
            self._agenda.add(self._leaving)
        elif self.agent.hangup is not None:
            self._floor.barge_in.come_back()
            self._agenda.add(Resume())  # The farewell will do.
        else:
            self._speak("time_limit" if reason is EndReason.TIME_LIMIT else "apology")

    def decide(self) -> list[TurnDecision]:
        agenda = self._agenda
        agenda.deadline_ms = None
        self._watch_secret()
        if self._leaving is None and self._limit_ms is not None and agenda.due(self._limit_ms):
            self.leave(EndReason.TIME_LIMIT)
        if self._leaving is not None:
            heard = self.agent.over and agenda.due((self.agent.ends_ms or 0) + self._settings.hangup_grace_ms)
            if heard or agenda.due(self._leaving_since_ms + APOLOGY_MS):
                agenda.add(self._leaving)
        elif self.agent.over and (transfer := self.agent.transfer):
            self.agent.transfer = None
            self.hold(True)
            agenda.add(transfer)
        elif not self._on_hold:
            self._converse()
        decisions, agenda.decisions = agenda.decisions, []
        return [settled for decision in decisions if (settled := self._settle(decision))]

    def hung_up(self) -> list[SttDecision]:
        """The call is over. Returns what it takes to get the words of any pending speech."""
        if self._pickup.phase is Phase.RINGING:
            self._speech.clear()
        self._speech.cut()
        return [decision for decision in self._agenda.decisions if isinstance(decision, SttDecision)]

    def last_words(self) -> CallerTurn | None:
        """What a person said before the hang-up that never became a turn."""
        return self._pickup.last_words()

    @property
    def _listens(self) -> bool:
        return not self._on_hold and self._leaving is None and self._pickup.listens

    @property
    def _converses(self) -> bool:
        return self._listens and self._pickup.phase is Phase.GREETED

    def _speak(self, cue: Cue) -> None:
        self._agenda.add(Speak(cue))
        self._floor.begin(AgentTurn(cue))

    def _converse(self) -> None:
        floor, decided = self._floor, len(self._agenda.decisions)
        self._speech.decide()
        self._pickup.decide()
        if any(isinstance(decision, Speak | End) for decision in self._agenda.decisions[decided:]):
            return
        if not self._converses:
            return
        if not (floor.open and self._keypad.keys):
            floor.decide()
        elif turn := self._keypad.turn(self._question.expectation, self.agent.ends_ms or 0):
            floor.take(turn)
        if self.agent.sound_until_ms is None or floor.open:
            return
        if self._agenda.due(max(self.agent.sound_until_ms, floor.quiet_since_ms) + STALL_MS):
            self.leave(EndReason.FAILED, "the reply stalled")

    def _watch_secret(self) -> None:
        if self._question.expectation.secret or (self.secret and self._speech.segments):
            self._secret_at_ms = self._agenda.now_ms
        elif self._secret_at_ms is not None and self._agenda.due(self._secret_at_ms + JOIN_MS):
            self._secret_at_ms = None

    def _settle(self, decision: TurnDecision) -> TurnDecision | None:
        """Notes what a decision means for the parts that did not make it."""
        if not isinstance(decision, CallerTurn | Speak):
            return decision
        self._keypad.keys = ""
        reviewed = self._pickup.review(decision)
        if isinstance(reviewed, Speak):
            self._floor.begin(AgentTurn(reviewed.cue))
        return reviewed
