"""How long a pause must last to end the caller's turn, given the question and the words."""

from pathlib import Path

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.cues import holds_turn, listener_kind, may_end, only_greets
from haanji.pipeline.language.numbers import parse_digits
from haanji.pipeline.language.words import words
from haanji.pipeline.turns.decisions import Agenda, Judge, Speculate
from haanji.pipeline.turns.hearing import Hearing
from haanji.pipeline.turns.reading import Question
from haanji.pipeline.turns.settings import TurnSettings

DIGITS_MS = 300
# Long enough for "two thousand... three fifty" or "tomorrow... at five".
VALUE_MS = 450
# The turn model is the costliest part of a call, and most pauses inside a sentence are shorter than this.
JUDGE_MS = 400
# A model that was started at the first pause has its first words about now, so this wait costs nothing.
UNSURE_MS = 550
# After "hello", people often take a breath and go on.
GREETING_MS = 800
SURE_ABOVE = 0.9
FINISHED_ABOVE = 0.5
UNFINISHED_BELOW = 0.2
NO_VERDICT = (UNFINISHED_BELOW + FINISHED_ABOVE) / 2
# A sound in the pause may be the next word, as in "yes, please". The end of the turn waits a little for it.
STIR_MS = 100
LONGEST_STIR_MS = 300
# About what a model and a voice need before their first sound.
DRAFT_LEAD_MS = 700


class Pause:
    """One pause after some words. It starts the reply's draft and the turn model, each in its own time."""

    def __init__(
        self,
        hearing: Hearing,
        heard: Heard,
        expectation: Expectation,
        question: Question,
        settings: TurnSettings,
    ) -> None:
        self.heard, self.since_ms = heard, hearing.end_ms
        self.finished: float | None = None
        """The turn model's verdict."""
        self._hearing, self._settings = hearing, settings
        clear = question.is_clear(heard)
        self._by_words = wait_by_words(heard.text, expectation, clear, settings, question.vocabulary)
        self._dangles = self._by_words is None and may_end(heard.text, question.vocabulary)
        self._to_draft, self._to_judge = not clear, self._by_words is None

    def ends_turn_at_ms(self, agenda: Agenda) -> int:
        if self._to_draft and agenda.due(self.since_ms + (self._by_words or 0) - DRAFT_LEAD_MS):
            self._to_draft = False
            agenda.add(Speculate(self.heard))
        if self._to_judge and agenda.due(self.since_ms + JUDGE_MS):
            self._to_judge = False
            agenda.add(Judge(self.since_ms, self._hearing.audio(JUDGE_MS)))
        wait_ms = self._by_words
        if wait_ms is None:
            wait_ms = wait_by_sound(self.finished, self._dangles, self._settings)
        at_ms, sound_ms = self.since_ms + wait_ms, self._hearing.sound_ms
        if sound_ms > self.since_ms:
            return max(at_ms, min(sound_ms + STIR_MS, at_ms + LONGEST_STIR_MS))
        return at_ms


def wait_by_words(
    text: str, expectation: Expectation, clear: bool, settings: TurnSettings, vocabulary: Path | None
) -> int | None:
    """The pause in milliseconds, or None when the words leave it open."""
    count = len(words(text))
    if expectation.kind == "digits":
        digits = len(parse_digits(text, vocabulary))
        missing = 1 if expectation.length is None else expectation.length - digits
        if missing <= 0 and not holds_turn(text, vocabulary):
            return DIGITS_MS
        if digits and missing == 1 and count >= (expectation.length or 0):
            return settings.hold_ms  # Probably all of them, with one misheard.
        # A word or two without a digit is an "okay" before them, or a misheard one.
        if digits or (count <= 3 and listener_kind(text, vocabulary) != "objection"):
            return settings.next_digit_ms
    if expectation.kind == "address" and listener_kind(text, vocabulary) in ("other", "empty"):
        return settings.hold_ms
    if holds_turn(text, vocabulary):
        return None if may_end(text, vocabulary) and not clear else settings.hold_ms
    if only_greets(text, vocabulary):
        return GREETING_MS
    # "No" is often only the start of an answer to an open question.
    if clear and (count > 1 or expectation.kind != "open"):
        return VALUE_MS if expectation.kind in ("number", "date", "time") else 0
    # The turn model calls a third of one-word answers unfinished, and a question wants its answer.
    if count <= 1 or text.endswith("?"):
        return VALUE_MS
    return None


def wait_by_sound(finished: float | None, dangles: bool, settings: TurnSettings) -> int:
    """The pause, given the turn model's probability, which is None until it has answered.

    Words that `dangle` end in one such as "with", so it takes a sure model to end the turn.
    """
    if dangles and (finished or 0) < SURE_ABOVE:
        return settings.hold_ms
    if finished is None or finished < UNFINISHED_BELOW:  # A busy worker had better be slow than cut in.
        return settings.max_wait_ms
    return min(JUDGE_MS if finished >= FINISHED_ABOVE else UNSURE_MS, settings.max_wait_ms)
