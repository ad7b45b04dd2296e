"""From dialling until a person is known to be there: who or what has answered, and when to speak.

RINGING -> OPENING -> GREETED. A screener or a hold message leads from OPENING or GREETED to WAITING, and a
person's voice from there back to GREETED. Voicemail and announcements end the call in any of them.
"""

from enum import Enum, auto

from haanji.media.events import Tone
from haanji.pipeline.language.cues import MachineKind, asks_to_stop, holds_turn, only_greets, only_thanks
from haanji.pipeline.language.words import words
from haanji.pipeline.turns.agent import AgentTurn
from haanji.pipeline.turns.caller_level import HELLO_DB
from haanji.pipeline.turns.decisions import Agenda, CallerTurn, End, Note, Speak, Stop
from haanji.pipeline.turns.floor import Floor
from haanji.pipeline.turns.machines import MachineDetector, Timing, hang_up_on
from haanji.pipeline.turns.pending_speech import PendingSpeech, Segment
from haanji.pipeline.turns.question import Question, language
from haanji.pipeline.turns.settings import TurnSettings
from haanji.telephony.events import EndReason

HELLO_WAIT_MS = 1200
SHORT_HELLO_MS = 1300
AFTER_SHORT_MS = 400
AFTER_LONG_MS = 900  # Longer than the pauses between a recorded greeting's sentences.
UNYIELDING_MS = 3000
# A person in a noisy street sounds like this too, so it raises a suspicion and ends nothing.
MONOLOGUE_MS = 6000
LOOK_EVERY_MS = 2500
EARLY_MEDIA_MS = 15_000
BEEP_MS = 100
RINGBACK_BELOW_HZ = 500
SEGMENTS_KEPT = 8


class Phase(Enum):
    RINGING = auto()
    OPENING = auto()
    WAITING = auto()
    GREETED = auto()


class Pickup:
    def __init__(
        self,
        agenda: Agenda,
        speech: PendingSpeech,
        floor: Floor,
        question: Question,
        settings: TurnSettings,
        *,
        outbound: bool,
    ) -> None:
        self._agenda, self._speech, self._floor = agenda, speech, floor
        self._question, self._settings, self._outbound = question, settings, outbound
        self._detector = MachineDetector(question, settings, outbound=outbound)
        self.phase = Phase.RINGING
        self._suspicion = ""
        self._since_ms = self._talk_ms = self._counted_ms = 0
        self._in_turn = self._introduced = self._beeped = False
        self._segments: list[Segment] = []
        self._read: tuple[str, Timing, MachineKind | None] = ("", Timing.IN_TURN, None)

    @property
    def listens(self) -> bool:
        """A caller tune is not worth recognising for long."""
        return self.phase is not Phase.RINGING or (
            self._detector.listening and self._talk_ms < EARLY_MEDIA_MS
        )

    def answered(self) -> None:
        if self.phase is Phase.RINGING:
            self.phase, self._since_ms = Phase.OPENING, self._agenda.now_ms
            self._forget()

    def machine_detected(self) -> None:
        if self._detector.trusts_carrier:
            self._agenda.add(End(EndReason.VOICEMAIL, "the carrier detected a machine"))

    def beep(self, tone: Tone) -> None:
        if not self._detector.listening or self.phase is Phase.RINGING or tone.duration_ms < BEEP_MS:
            return
        if self._talk_ms - tone.duration_ms >= SHORT_HELLO_MS or self._suspicion not in ("", "a beep"):
            self._beeped = True
        elif tone.hz >= RINGBACK_BELOW_HZ:
            self._suspicion = "a beep"

    def review(self, decision: CallerTurn | Speak) -> CallerTurn | Speak | End | None:
        """What follows our words settles a suspicion: a person answers, and a mailbox falls silent."""
        if self.phase is not Phase.GREETED or not self._detector.listening:
            return decision
        if isinstance(decision, CallerTurn):
            self._detector.answered(decision)
            return self._detector.distrust(decision) if self._suspicion else decision
        if decision.cue == "silence" and self._suspicion:
            return End(EndReason.VOICEMAIL, f"{self._suspicion}, and no answer to the greeting")
        if decision.cue == "silence" and self._detector.screened:
            self.phase = Phase.WAITING  # What we greeted was the screener again.
            return None
        return decision

    def last_words(self) -> CallerTurn | None:
        """The caller's unanswered words at the end of the call, unless they were a recording's."""
        if self.phase is Phase.RINGING or (self._detector.listening and self._machine()):
            return None
        turn = self._floor.last_words()
        return self._detector.distrust(turn) if turn and self._suspicion else turn

    def decide(self) -> None:
        kind = self._machine() if self._detector.listening else None
        if self._beeped and kind is None:
            # A screener may beep too, before it records our name, so the words before the beep come first.
            if self._speech.settled():
                self._agenda.add(End(EndReason.VOICEMAIL, "a greeting and a beep"))
        elif end := hang_up_on(kind, self._read[0]):
            # A screener opens much as a mailbox or the network does, so it is heard to its next pause.
            if self.phase is Phase.RINGING or self._speech.settled() or self._talk_ms >= 2 * MONOLOGUE_MS:
                self._agenda.add(end)
        elif self.phase is Phase.RINGING:
            if not self.listens:
                self._speech.cut()
        elif kind == "menu":
            self._follow_menu()
        elif kind is not None:
            self._wait_behind(kind)
        elif self.phase is Phase.WAITING:
            self._wait()
        elif self.phase is Phase.OPENING:
            self._open()
        wait_ms = round(self._settings.screening_wait_s * 1000)
        if self.phase is Phase.WAITING and self._agenda.due(self._since_ms + wait_ms):
            self._agenda.add(End(EndReason.SCREENED, "nobody came to the phone"))

    def _machine(self) -> MachineKind | None:
        """Follows the speech, also across what the floor dismisses, and says what kind of machine says it."""
        speech = self._speech
        if speech.segments:
            self._follow(speech)
        text = " ".join(segment.text for segment in self._segments if segment.text)
        timing = self._timing()
        if (text, timing) != self._read[:2]:
            self._read = (text, timing, self._detector.kind(text, timing))
            if self._read[2] is None and self._detector.may_be_recorded(text, timing):
                self._suspicion = self._suspicion or "a mailbox's words"
        if self._read[2] in ("menu", "screening", "hold"):
            self._suspicion = ""
        elif self._talk_ms >= MONOLOGUE_MS and not self._settings.menus:
            self._suspicion = "a monologue"
        return self._read[2]

    def _follow(self, speech: PendingSpeech) -> None:
        if speech.segments[0] not in self._segments:
            self._counted_ms = 0
            if self.phase is Phase.GREETED and self._floor.context.knows_question:
                self._segments, self._talk_ms, self._suspicion, self._in_turn = [], 0, "", True
        if not self._in_turn:  # A long answer to the greeting is no sign of a machine.
            self._talk_ms += speech.voiced_ms - self._counted_ms
        self._counted_ms = speech.voiced_ms
        earlier = [segment for segment in self._segments if segment not in speech.segments]
        self._segments = earlier[-SEGMENTS_KEPT:] + speech.segments
        if speech.speaking and not self._in_turn and speech.voiced_ms - speech.asked_ms >= LOOK_EVERY_MS:
            speech.look(insist=True)

    def _timing(self) -> Timing:
        if self.phase is Phase.RINGING:
            return Timing.BEFORE_ANSWER
        if self._in_turn:
            return Timing.IN_TURN
        return Timing.UNYIELDING if self._talk_ms >= UNYIELDING_MS else Timing.OUT_OF_TURN

    def _open(self) -> None:
        if not self._speech.segments:
            if self._agenda.due(self._since_ms + (HELLO_WAIT_MS if self._outbound else 0)):
                self._greet()
        elif (
            not self._outbound
            or self._paused()
            or self._agenda.due(self._since_ms + HELLO_WAIT_MS + MONOLOGUE_MS)
        ):
            self._greet()

    def _paused(self) -> bool:
        speech = self._speech
        short = speech.voiced_ms < SHORT_HELLO_MS and len(words(speech.text)) <= 3
        opening = self.phase is Phase.OPENING
        whole = short and not holds_turn(speech.text, *language(self._question))
        wait_ms = AFTER_SHORT_MS if whole and opening else AFTER_LONG_MS
        if speech.speaking or not self._agenda.due(speech.end_ms + wait_ms):
            return False
        # The greeting gives nothing away, so it does not wait long for a slow recogniser.
        return speech.settled() or (opening and self._agenda.due(speech.end_ms + 2 * AFTER_LONG_MS))

    def _follow_menu(self) -> None:
        """A menu is not greeted. Its words are the first turn."""
        self._beeped = False
        if self.phase is not Phase.GREETED:
            self.phase = Phase.GREETED
            self._floor.begin(AgentTurn(ends_ms=self._since_ms, over=True))

    def _wait_behind(self, kind: MachineKind) -> None:
        if self.phase is not Phase.WAITING:
            if not self._detector.screened:
                self._since_ms = self._agenda.now_ms
            self.phase, self._detector.screened = Phase.WAITING, True
            self._floor.context.caller_level.forget()
            self._agenda.add(Note(kind, self._agenda.now_ms, {"text": self._read[0]}))
            if not self._floor.agent.over:
                self._agenda.add(Stop())
        if self._paused():
            self._forget()
            if kind == "screening" and not self._introduced:
                self._introduced = True
                self._agenda.add(Speak("screener"))

    def _wait(self) -> None:
        speech, agent = self._speech, self._floor.agent
        if not speech.segments or not self._paused():
            return
        if not speech.text or only_thanks(speech.text, *language(self._question)):
            self._forget()
        elif agent.over or agent.cue != "screener":
            self._greet()

    def _greet(self) -> None:
        """Words that are still to come, or that ask us to stop, stay pending and are answered next."""
        speech, floor = self._speech, self._floor
        if speech.text:
            self._agenda.add(Note("hello", speech.start_ms, {"text": speech.text}))
        if (level_db := floor.context.worded_level_db) is not None and speech.voiced_ms < UNYIELDING_MS:
            floor.context.caller_level.learn(level_db - HELLO_DB, answered=True)
        if speech.final and only_greets(speech.text, *language(self._question)):
            speech.clear()
        elif speech.final and not asks_to_stop(speech.text, *language(self._question)):
            floor.set_aside()
        self.phase = Phase.GREETED
        self._agenda.add(Speak("greeting"))

    def _forget(self) -> None:
        self._speech.clear()
        self._segments, self._talk_ms, self._suspicion = [], 0, ""
        self._in_turn = self._beeped = False
