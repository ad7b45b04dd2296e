"""Answering-machine detection: whether some words, with their timing, come from a recording.

People say many of the things that recordings say ("I can't take your call", "try after some time"). Those
words prove nothing alone. A call ends only on words that no person would use, together with a second sign.
"""

from enum import Enum, auto

from haanji.pipeline.language.cues import RECORDED, MachineKind, asks_to_stop, machine_phrases
from haanji.pipeline.turns.decisions import CallerTurn, End
from haanji.pipeline.turns.question import Question, language
from haanji.pipeline.turns.settings import TurnSettings
from haanji.telephony.events import EndReason

# A screener may be misheard, and its mailbox comes several turns later.
ANSWERS_OF_A_PERSON = 3


class Timing(Enum):
    IN_TURN = auto()
    """It waited until our question had been asked, as a recording does only by chance."""
    OUT_OF_TURN = auto()
    UNYIELDING = auto()
    """It talked for seconds before or over our greeting."""
    BEFORE_ANSWER = auto()


class MachineDetector:
    """Serves voice and text sessions alike."""

    def __init__(self, question: Question, settings: TurnSettings, *, outbound: bool) -> None:
        self._question, self._menus = question, settings.menus
        self._enabled = outbound and settings.detect_machines
        self.screened = False
        """A screener or a hold message has spoken, and no person has been heard since."""
        self._answers = 0

    @property
    def listening(self) -> bool:
        return self._enabled and self._answers < ANSWERS_OF_A_PERSON

    @property
    def trusts_carrier(self) -> bool:
        """A carrier's verdict can come late, when a person has already answered us."""
        return self._enabled and not self._answers

    def kind(self, text: str, timing: Timing) -> MachineKind | None:
        found = machine_phrases(text, *language(self._question)) if self.listening and text else None
        if not found:
            return None
        if timing is Timing.BEFORE_ANSWER:
            announces = found.keys() & {"network", "recording", "unreachable"}
            return "voicemail" if found["voicemail"] else "network" if announces else None
        recorded = bool(found.keys() & RECORDED)
        sure = found.total() + (timing is Timing.UNYIELDING or self.screened) >= 2
        opening = self.screened or not self._answers
        asks = found["enquiry"] and (recorded or timing is Timing.UNYIELDING)
        if opening and (found["screening"] or (asks and not found["message"])):
            return "screening"
        if sure and (found["voicemail"] or (found["recording"] and found["message"])):
            return "voicemail"
        if self._menus and found.keys() & {"menu", "hold"}:
            return "menu"
        if not opening:
            return None
        if found["hold"]:
            return "hold"
        if sure and (found["network"] or (found["recording"] and found["unreachable"])):
            return "network"
        # It speaks for the person whom we called and has not turned us away, so it may yet fetch them.
        return "screening" if found["recording"] and timing is not Timing.IN_TURN else None

    def may_be_recorded(self, text: str, timing: Timing) -> bool:
        """Whether a beep or a silence after these words would show that they were a mailbox's."""
        found = machine_phrases(text, *language(self._question)).keys()
        if timing is Timing.IN_TURN and not self.screened:
            return bool(found & {"voicemail", "network"})
        return bool(found & {"voicemail", "network", "message", "unavailable"})

    def distrust(self, turn: CallerTurn) -> CallerTurn:
        """Words that may be a mailbox's do nothing lasting. No mailbox asks not to be called or recorded."""
        return turn if asks_to_stop(turn.heard.text, *language(self._question)) else turn.doubted()

    def answered(self, turn: CallerTurn) -> None:
        """A turn in its place is a sign of a person. A clear one settles it, except behind a screener."""
        heard = turn.heard
        if heard.early or machine_phrases(heard.text, *language(self._question)).keys() & RECORDED:
            return
        clear = heard.keypad or self._question.is_clear(heard)
        if not self.screened:
            self._answers += ANSWERS_OF_A_PERSON if clear else 1
        elif clear:
            self.screened, self._answers = False, self._answers + 1


def hang_up_on(kind: MachineKind | None, text: str) -> End | None:
    """How the call ends, for the kinds of machine that end it."""
    if kind == "voicemail":
        return End(EndReason.VOICEMAIL, f"greeting: {text}")
    return End(EndReason.UNREACHABLE, f"announcement: {text}") if kind == "network" else None
