"""The short answers that a question makes likely, and how much evidence each one needs."""

import re
from dataclasses import dataclass

from haanji.pipeline.expectation import Expectation


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    spellings: tuple[str, ...]
    """Ways in which the model writes the same sound."""
    floor: float = 0.5
    """The least chance at which it is believed."""
    prior: float = 1
    """How many times likelier an unexpected word must be, to be preferred."""
    margin: float = 1
    """How many times likelier it must be than any other expected answer."""
    hints: tuple[str, ...] = ()
    """Words that add to its own evidence, and prove nothing without it."""
    views: int = 1
    """How many views must agree on it."""
    sure: float = 0.65
    """The chance at which those views settle it. Below that, all the views vote."""
    odds: float = 1
    """How many times likelier the question makes it than the model supposes, for the reported confidence."""


CONSENT_FLOOR = 0.65
"""The least chance at which a word of assent other than "yes" is written."""
# Through noise, a "no" can sound like "yeah", and hardly ever like "yes".
_YEAH = "yeah", "yep", "yup"
_YES = "yes", *_YEAH
# Missing an objection costs more than imagining one, and imagining a yes costs most.
_OBJECTIONS = (
    Answer("No.", ("no", "know"), floor=0.1, prior=4),
    Answer("Stop.", ("stop", "stopped"), floor=0.04, prior=10),
    Answer("Wait.", ("wait", "weight"), floor=0.3, prior=2),
)
# Said after any question. Knowing them saves time, and keeps them from being bent into a digit.
_ASIDES = (
    Answer("Yeah.", _YEAH, floor=CONSENT_FLOOR, margin=5, views=2, sure=0.8),
    Answer("Okay.", ("okay", "ok"), floor=CONSENT_FLOOR, margin=5, sure=0.8),
    *(Answer(f"{word.capitalize()}.", (word,), floor=0.3) for word in ("hello", "sorry", "what", "repeat")),
    Answer("Um.", ("um", "uh"), floor=0.3),
)
_DIGITS = (
    ("zero", "0"),
    ("one", "1", "won"),
    ("two", "2", "to", "too"),
    ("three", "3", "tree"),
    ("four", "4", "for", "fore"),
    ("five", "5"),
    ("six", "6"),
    ("seven", "7"),
    ("eight", "8", "ate"),
    ("nine", "9"),
)
_DIGIT_NAMES = {spelling: spellings[0] for spellings in _DIGITS for spelling in spellings}
_DIGIT_NAMES |= {"oh": "zero", "o": "zero", "double": "double", "triple": "triple"}
_MOST_PHRASES = 64

ASSENT = (*_YES, "ya", "okay", "ok", "sure", "right", "fine", "good", "correct", "done", "alright")
"""Words that may be taken for a yes, so they are never written on a guess."""


def expected_answers(expectation: Expectation) -> list[Answer]:
    # A yes that is barely heard may be a no. It is written with its low confidence, and so asked again.
    floor, odds = (0.15, 2) if expectation.kind == "yes_no" else (0.5, 1)
    yes = Answer("Yes.", ("yes",), floor=floor, prior=2.5, margin=3, hints=_YEAH, odds=odds)
    answers = [yes, *_OBJECTIONS, *_ASIDES]
    if expectation.kind == "digits":
        answers += [Answer(names[0], names, floor=0.004, prior=200, margin=2) for names in _DIGITS]
    elif expectation.kind == "number":
        answers += [Answer(names[0], names, floor=0.3, prior=2) for names in _DIGITS]
    known = {spelling for answer in answers for spelling in answer.spellings}
    for phrase in dict.fromkeys(phrase.strip().lower() for phrase in expectation.phrases[:_MOST_PHRASES]):
        if phrase and phrase.isascii() and phrase not in known and phrase.split()[0] not in _YES:
            offered = expectation.kind == "choice" and phrase not in ASSENT
            answers.append(Answer(phrase, (phrase,), floor=0.15 if offered else CONSENT_FLOOR, prior=3))
    return answers


def as_digits(text: str) -> str:
    """ "56, for" becomes "five six four". A text with any other word in it is left alone."""
    words = re.findall(r"\d|[^\W\d]+", text.lower())
    if not set(words) <= _DIGIT_NAMES.keys() or words in (["oh"], ["o"]):
        return text
    return " ".join(_DIGIT_NAMES[word] for word in words)
