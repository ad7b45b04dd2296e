"""What a caller's turn means, worked out from its parts."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from haanji.pipeline.language.evidence import Answer, Evidence
from haanji.pipeline.language.lexicon import NEGATORS, lexicon
from haanji.pipeline.language.negation import CLAUSE_ENDS, Term, bind
from haanji.pipeline.language.packs import language_code
from haanji.pipeline.language.phrases import UNKNOWN
from haanji.pipeline.language.words import MARKS, QUESTION

_URGENT = ("do_not_call", "no_recording", "wrong_number", "human", "robot", "language", "who")
_BEFORE_OWN = (*_URGENT, "callback", "repeat", "wait")
_AFTER_OWN = ("someone_else", "not_ordered", "cancel", "confirm", "goodbye", "hello")
BUILT_IN_INTENTS = _BEFORE_OWN + _AFTER_OWN
_UNTELLING = MARKS | {"glue", "loose", "subject", "polite", "closer", "want", "request", "reaction", "soft"}
AN_ACTION = "an action"
"""What a question is about when no intent names it."""
_SWITCH_WORDS = 3
_FULL_STOP = re.compile(r"[.।]\s+(?=\S)")


@dataclass(frozen=True, slots=True)
class Meaning:
    answer: Answer | None = None
    intents: tuple[str, ...] = ()
    """What was asked for, most pressing first."""
    negated: frozenset[str] = frozenset()
    question: bool = False
    language: str | None = None
    """The language that the `language` intent asks for."""
    unknown: int = 0
    """How many words were not in the vocabulary."""
    clear: bool = False
    """There is something to act on, and the last word does not promise more."""
    tells: bool = False
    """It seems to state something that was not understood."""
    denies: bool = False
    """It holds a negative, whatever that belongs to."""
    invites: bool = False
    """It asks the agent to speak: "go on", "I can hear you"."""

    @property
    def intent(self) -> str | None:
        return self.intents[0] if self.intents else None


class Understander:
    """`intents` are a profile's own, with example phrases; `folder` holds its own languages."""

    def __init__(
        self, intents: Mapping[str, Iterable[str]] | None = None, folder: Path | None = None
    ) -> None:
        examples = {name: list(phrases) for name, phrases in (intents or {}).items()}
        self.lexicon = lexicon(folder).with_intents(examples)
        own = [name for name in examples if name not in BUILT_IN_INTENTS]
        self._rank = {name: rank for rank, name in enumerate((*_BEFORE_OWN, *own, *_AFTER_OWN))}
        self._plain = lexicon(folder)
        self._topics = {name: [self._topic(text) for text in texts] for name, texts in examples.items()}

    def understand(
        self, text: str, *, yes_no: bool = True, about: str | None = None, names: Iterable[str] = ()
    ) -> Meaning:
        """`about` is the intent that a yes would carry out. `names` are words that change no answer."""
        meaning = self._read(text, yes_no, about, names)
        if meaning.answer not in ("yes", None) or (run_on := _FULL_STOP.sub(" ", text)) == text:
            return meaning
        # Recognisers put a full stop at any pause: "Yes, go ahead. With the order." A yes must do without it.
        joined = self._read(run_on, yes_no, about, names)
        return joined if "yes" in (meaning.answer, joined.answer) else meaning

    def consent(self, text: str, about: str | None = None) -> bool | None:
        """Whether words are a certain yes, or a certain no, to a question that acts. None if neither."""
        answer = self.understand(text, about=about or AN_ACTION).answer
        return {"yes": True, "no": False}.get(answer or "")

    def _read(self, text: str, yes_no: bool, about: str | None, names: Iterable[str]) -> Meaning:
        tokens = self.lexicon.tokens(text)
        terms = self.terms(tokens, names)
        trails = bool(self.trails(tokens))
        said = Evidence(terms, yes_no, about, trails)
        answer = said.answer()
        intents = tuple(sorted(said.intents(answer), key=lambda name: (self._rank.get(name, 0), name)))
        clear = (answer in ("yes", "no") or bool(intents)) and not trails
        language = said.language if "language" in intents else None
        return Meaning(
            answer,
            intents,
            frozenset(said.negated),
            said.question,
            language,
            said.unknown,
            clear,
            said.tells,
            denies=any(term.role in NEGATORS for term in terms),
            invites="invite" in said.signs,
        )

    def terms(self, tokens: list[str], names: Iterable[str] = ()) -> list[Term]:
        terms, clause_start = [], 0
        harmless: set[str] | None = None
        for label, start, _ in self.lexicon.phrases.scan(tokens):
            if label == UNKNOWN:
                harmless = set(self.lexicon.words(" ".join(names))) if harmless is None else harmless
                label = "polite" if tokens[start] in harmless else label
            role = "glue" if label in ("loose", "subject") else label
            terms.append(Term(role, loose=label in ("loose", "topic"), subject=label == "subject"))
            if label in CLAUSE_ENDS:
                bind(terms[clause_start:])
                clause_start = len(terms)
        bind(terms[clause_start:])
        return terms

    def trails(self, tokens: list[str]) -> str | None:
        """If the last words promise more, as "but" does, the section that lists them."""
        if tokens[-1:] == [QUESTION]:
            return None
        last = tuple(token for token in tokens[-6:] if token not in MARKS)
        return next(filter(None, (self.lexicon.trailing.get(last[-size:]) for size in (3, 2, 1))), None)

    def detect_language(self, text: str, among: Iterable[str]) -> str | None:
        """The language of a real sentence. Loanwords, and words such as "okay", count for none."""
        tags = {language_code(tag): tag for tag in among}
        counts = dict.fromkeys(tags, 0)
        plain = self._plain
        for word in set(plain.words(text)) - plain.phrases.asides:
            owners = [code for code, used in plain.used_by.items() if word in used]
            owners = owners or [code for code, script in plain.scripts.items() if script.match(word)]
            if len(owners := [code for code in owners if code in tags or len(owners) == 1]) == 1:
                counts[owners[0]] = counts.get(owners[0], 0) + 1
        for code, count in counts.items():
            if count >= _SWITCH_WORDS and count > 2 * (sum(counts.values()) - count):
                return tags.get(code)
        return None

    def match_intent(self, text: str, among: Iterable[str]) -> str | None:
        """The one intent whose example shares most of its telling words with the text, in any order."""
        if self.understand(text).denies:
            return None
        heard = self._topic(text)
        scores = {
            name: max(
                (
                    len(topic & heard)
                    for topic in self._topics.get(name, ())
                    if len(topic & heard) * 2 > len(topic)
                ),
                default=0,
            )
            for name in among
        }
        best = [name for name, score in scores.items() if score and score == max(scores.values())]
        return best[0] if len(best) == 1 else None

    def _topic(self, text: str) -> set[str]:
        tokens = self._plain.tokens(text)
        return {
            word.removesuffix("s")
            for label, start, end in self._plain.phrases.scan(tokens)
            if label not in _UNTELLING
            for word in tokens[start:end]
        }


@cache
def understander(folder: Path | None) -> Understander:
    return Understander(folder=folder)


def understand(
    text: str, *, yes_no: bool = True, about: str | None = None, names: Iterable[str] = ()
) -> Meaning:
    """With the bundled languages and the built-in intents."""
    return understander(None).understand(text, yes_no=yes_no, about=about, names=names)
