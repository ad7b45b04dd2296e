"""How long a pause must last to end the caller's turn, given the question and the words."""

from pathlib import Path

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.cues import holds_turn, listener_kind, may_end, only_greets
from haanji.pipeline.language.numbers import MOBILE_DIGITS, parse_digits
from haanji.pipeline.language.words import words
from haanji.pipeline.turns.decisions import Agenda, Speculate
from haanji.pipeline.turns.pending_speech import LIKELY_END_MS, PendingSpeech
from haanji.pipeline.turns.question import Question, language
from haanji.pipeline.turns.settings import TurnSettings

DIGITS_MS = 300
# Long enough for "two thousand... three fifty" or "tomorrow... at five".
VALUE_MS = 450
# A model that was started early in the pause has its first words about now, so this wait costs nothing.
USUAL_MS = 550
# After "hello" or a comma, people often take a breath and go on.
UNFINISHED_MS = 800
# About what a model and a voice need before their first sound.
DRAFT_LEAD_MS = 700


class Endpointer:
    """Times each pause after some words, and has the reply drafted while it lasts."""

    def __init__(self, agenda: Agenda, speech: PendingSpeech, question: Question, settings: TurnSettings):
        self._agenda, self._speech, self._question, self._settings = agenda, speech, question, settings
        self._timed: tuple[Heard, int, bool] | None = None
        self._wait_ms = 0
        self._to_draft = False

    def ends_turn_at_ms(self, heard: Heard, expectation: Expectation) -> int:
        speech = self._speech
        if self._timed != (pause := (heard, speech.end_ms, speech.final)):
            self._timed, clear = pause, self._question.is_clear(heard)
            wait_ms = wait_by_words(heard.text, expectation, clear, self._settings, *language(self._question))
            self._wait_ms = min(USUAL_MS, self._settings.max_wait_ms) if wait_ms is None else wait_ms
            self._to_draft = not clear
        draft_ms = speech.end_ms + max(self._wait_ms - DRAFT_LEAD_MS, LIKELY_END_MS)
        if self._to_draft and speech.words_are_recent and self._agenda.due(draft_ms):
            self._to_draft = False
            self._agenda.add(Speculate(heard, speech.final))
        return speech.postponed_by_sound(speech.end_ms + self._wait_ms)


def digits_given(digits: str, expectation: Expectation) -> int:
    """How many of the digits asked for these are. No mobile number starts with 0, so that is its prefix."""
    if expectation.length == MOBILE_DIGITS and digits.startswith("0"):
        return len(digits) - 1
    return len(digits)


def wait_by_words(
    text: str,
    expectation: Expectation,
    clear: bool,
    settings: TurnSettings,
    folder: Path | None,
    lang: str = "",
) -> int | None:
    """The pause in milliseconds, or None when the words leave it open."""
    count = len(words(text))
    if expectation.kind == "digits":
        digits = digits_given(said := parse_digits(text, folder), expectation)
        missing = 1 if expectation.length is None else expectation.length - digits
        if missing <= 0 and not holds_turn(text, folder, lang):
            # Ten digits that start with 91 are a whole number, or the country code and most of one.
            unsure = expectation.length == MOBILE_DIGITS and digits < 12 and said.startswith("91")
            return settings.hold_ms if unsure else DIGITS_MS
        if digits and missing == 1 and count >= (expectation.length or 0):
            return settings.hold_ms  # Probably all of them, with one misheard.
        # A word or two without a digit is an "okay" before them, or a misheard one.
        if digits or (count <= 3 and listener_kind(text, folder, lang) != "objection"):
            return settings.next_digit_ms
    if expectation.kind == "address" and listener_kind(text, folder, lang) in ("other", "empty"):
        return settings.hold_ms
    if holds_turn(text, folder, lang):
        return settings.max_wait_ms if may_end(text, folder, lang) and not clear else settings.hold_ms
    if only_greets(text, folder, lang):
        return UNFINISHED_MS
    # "No" is often only the start of an answer to an open question.
    if clear and (count > 1 or expectation.kind != "open"):
        return VALUE_MS if expectation.kind in ("number", "date", "time") else 0
    # A recogniser writes a full stop at any cut, but these marks only where it hears them.
    return VALUE_MS if text.endswith("?") else UNFINISHED_MS if text.endswith(",") else None
