"""From dialling until a person has answered the greeting: who or what is there, and when to speak.

RINGING -> OPENING -> GREETED -> PERSON. A screener or a hold message leads from OPENING or GREETED to
WAITING, and a person's voice from there to GREETED. Voicemail and announcements end the call in any of them.
"""

from enum import Enum, auto

from haanji.media.events import Tone
from haanji.pipeline.language.cues import machine_kind
from haanji.pipeline.language.words import words
from haanji.pipeline.turns.agent import AgentTurn
from haanji.pipeline.turns.decisions import Agenda, End, Note, Speak, Stop, Take
from haanji.pipeline.turns.hearing import Hearing, Stretch
from haanji.pipeline.turns.reading import Question
from haanji.pipeline.turns.settings import TurnSettings
from haanji.telephony.events import EndReason

HELLO_WAIT_MS = 1200
SHORT_HELLO_MS = 1300
AFTER_SHORT_MS = 400
AFTER_LONG_MS = 900  # Longer than the pauses between a recorded greeting's sentences.
# A person in a noisy street sounds like this too, so it raises a suspicion and ends nothing.
MONOLOGUE_MS = 6000
RAMBLE_MS = 3000
LOOK_EVERY_MS = 2500
EARLY_MEDIA_MS = 15_000
BEEP_MS = 100
RINGBACK_BELOW_HZ = 500
STRETCHES_KEPT = 8


class Phase(Enum):
    RINGING = auto()
    OPENING = auto()
    WAITING = auto()
    GREETED = auto()
    PERSON = auto()


class Pickup:
    def __init__(
        self, agenda: Agenda, hearing: Hearing, question: Question, settings: TurnSettings, outbound: bool
    ) -> None:
        self._question = question
        self._agenda = agenda
        self._hearing = hearing
        self._settings = settings
        self._outbound = outbound
        self._detects = outbound and settings.detect_machines
        self.phase = Phase.RINGING
        self._suspicion = ""
        self._since_ms = 0
        self._talk_ms = 0
        self._counted_ms = 0
        self._stretches: list[Stretch] = []
        self._read: tuple[str, str | None] = ("", None)
        self._introduced = False

    @property
    def listens(self) -> bool:
        """A caller tune is not worth recognising for long."""
        return self.phase is not Phase.RINGING or (self._detects and self._talk_ms < EARLY_MEDIA_MS)

    def answered(self) -> None:
        if self.phase is Phase.RINGING:
            self._enter(Phase.OPENING)

    def machine_detected(self) -> None:
        if self._detects and self.phase is not Phase.PERSON:
            self._end(EndReason.VOICEMAIL, "the carrier detected a machine")

    def beep(self, tone: Tone) -> None:
        if not self._detects or self.phase in (Phase.RINGING, Phase.PERSON) or tone.duration_ms < BEEP_MS:
            return
        if self._talk_ms - tone.duration_ms >= SHORT_HELLO_MS and self.phase is not Phase.WAITING:
            self._end(EndReason.VOICEMAIL, "a greeting and a beep")
        elif tone.hz >= RINGBACK_BELOW_HZ:
            self._suspicion = "a beep"

    def review(self, decision: Take | Speak) -> Take | Speak | End:
        """What follows the greeting settles a suspicion: only a person gives a short or a clear answer."""
        if self.phase is not Phase.GREETED:
            return decision
        if isinstance(decision, Take):
            rambles = decision.end_ms - decision.start_ms >= RAMBLE_MS or decision.heard.early
            if not (self._suspicion and rambles) or self._question.is_clear(decision.heard):
                self.phase = Phase.GREETED if decision.heard.early else Phase.PERSON
                return decision
        elif decision.cue != "silence" or not self._suspicion:
            return decision
        return End(EndReason.VOICEMAIL, f"{self._suspicion}, and no answer to the greeting")

    def decide(self, agent: AgentTurn) -> None:
        hearing = self._hearing
        kind = self._machine(agent) if self._detects else None
        if kind == "network":
            self._end(EndReason.UNREACHABLE, f"announcement: {self._read[0]}")
        elif kind == "voicemail":
            self._end(EndReason.VOICEMAIL, f"greeting: {self._read[0]}")
        elif self.phase is Phase.RINGING:
            if not self.listens:
                hearing.cut()
        elif kind is not None:
            self._wait_behind(kind, agent)
        elif self.phase is Phase.WAITING:
            self._wait(agent)
        elif self.phase is Phase.OPENING:
            self._open()
        if self.phase is Phase.GREETED and self._talk_ms >= MONOLOGUE_MS:
            self._suspicion = "a monologue"
        if self.phase is Phase.WAITING and self._agenda.due(self._since_ms + self._wait_ms):
            self._end(EndReason.SCREENED, "nobody came to the phone")

    @property
    def _wait_ms(self) -> int:
        return round(self._settings.screening_wait_s * 1000)

    def _machine(self, agent: AgentTurn) -> str | None:
        """Follow the speech, also across what the floor dismisses, and say what kind of machine says it."""
        hearing = self._hearing
        if hearing.stretches:
            if hearing.stretches[0] not in self._stretches:
                self._counted_ms = 0
            # A long answer to the greeting is no sign of a machine.
            if not (self.phase is Phase.GREETED and agent.was_heard_by(hearing.start_ms)):
                self._talk_ms += hearing.voiced_ms - self._counted_ms
            self._counted_ms = hearing.voiced_ms
            self._stretches += [stretch for stretch in hearing.stretches if stretch not in self._stretches]
            if hearing.speaking and hearing.voiced_ms - hearing.asked_ms >= LOOK_EVERY_MS:
                hearing.ask()
        text = " ".join(stretch.text for stretch in self._stretches[-STRETCHES_KEPT:] if stretch.text)
        if text != self._read[0]:
            self._read = (text, machine_kind(text, self._question.vocabulary))
        return self._read[1]

    def _open(self) -> None:
        if not self._hearing.stretches:
            if self._agenda.due(self._since_ms + (HELLO_WAIT_MS if self._outbound else 0)):
                self._greet()
        elif (
            not self._outbound
            or self._paused()
            or self._agenda.due(self._since_ms + HELLO_WAIT_MS + MONOLOGUE_MS)
        ):
            self._greet()

    def _paused(self) -> bool:
        hearing = self._hearing
        short = hearing.voiced_ms < SHORT_HELLO_MS and len(words(hearing.text)) <= 3
        wait_ms = AFTER_SHORT_MS if short and self.phase is Phase.OPENING else AFTER_LONG_MS
        if hearing.speaking or not self._agenda.due(hearing.end_ms + wait_ms):
            return False
        # The greeting gives nothing away, so it does not wait long for a slow recogniser.
        return hearing.settled() or self._agenda.due(hearing.end_ms + 2 * AFTER_LONG_MS)

    def _wait_behind(self, kind: str, agent: AgentTurn) -> None:
        if self.phase is not Phase.WAITING:
            self.phase, self._since_ms = Phase.WAITING, self._agenda.now_ms
            self._agenda.add(Note(kind, self._agenda.now_ms, {"text": self._read[0]}))
            if not agent.over:
                self._agenda.add(Stop())
        if self._paused():
            self._forget()
            if kind == "screening" and not self._introduced:
                self._introduced = True
                self._agenda.add(Speak("screener"))

    def _wait(self, agent: AgentTurn) -> None:
        if not self._hearing.stretches or not self._paused():
            return
        if not self._hearing.text:
            self._forget()
        elif agent.over or agent.cue != "screener":
            self._greet()

    def _greet(self) -> None:
        hearing = self._hearing
        if hearing.text:
            self._agenda.add(Note("hello", hearing.start_ms, {"text": hearing.text}))
        if self.phase is Phase.WAITING:
            self._forget()
        hearing.clear()
        self.phase = Phase.GREETED if self._detects else Phase.PERSON
        self._agenda.add(Speak("greeting"))

    def _enter(self, phase: Phase) -> None:
        self.phase, self._since_ms = phase, self._agenda.now_ms
        self._forget()

    def _forget(self) -> None:
        self._hearing.clear()
        self._stretches, self._talk_ms, self._suspicion = [], 0, ""

    def _end(self, reason: EndReason, detail: str) -> None:
        self._agenda.add(End(reason, detail))
