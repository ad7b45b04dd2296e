"""The rules work out what a caller's turn means from the phrases in it."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import groupby
from pathlib import Path

from haanji.pipeline.language.evidence import Answer, Evidence
from haanji.pipeline.language.lexicon import AFFIRM, INTENT, NEGATORS, UNDO, alone_languages, lexicon
from haanji.pipeline.language.negation import CLAUSE_ENDS, Term, bind
from haanji.pipeline.language.packs import language_code
from haanji.pipeline.language.phrases import UNKNOWN
from haanji.pipeline.language.words import MARKS, QUESTION, RECENT_TURNS

_URGENT = ("do_not_call", "no_recording", "wrong_number", "human", "robot", "language", "who")
_BEFORE_OWN = (*_URGENT, "callback", "repeat", "wait")
_AFTER_OWN = ("someone_else", "not_ordered", UNDO, "change", AFFIRM, "goodbye", "hello")
BUILT_IN_INTENTS = _BEFORE_OWN + _AFTER_OWN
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
    strange: int = 0
    """How many of those may name a detail, since they are not listed as `harmless`."""
    clear: bool = False
    """There is something to act on, and the last word does not promise more."""
    tells: bool = False
    """It seems to state something that was not understood."""
    denies: bool = False
    """It holds a negative, whatever that belongs to."""
    signs: frozenset[str] = frozenset()
    """The kinds of word that it holds, such as `invite` or `contrast`."""
    leans_yes: bool = False
    """Some word says yes and none speaks against it, though others may be unaccounted for."""
    plain_yes: bool = False
    """It says yes in so many words, and only its unknown words keep that from being certain."""
    yes_twice: bool = False
    """It also names the action or agrees, as in "yes, send it" and "yes, that's right"."""
    firm: frozenset[str] = frozenset()
    """The intents whose whole clause was understood."""

    @property
    def intent(self) -> str | None:
        return self.intents[0] if self.intents else None


class Understander:
    """The rules. `intents` are a profile's own, with example phrases; `folder` holds its own languages."""

    def __init__(
        self,
        intents: Mapping[str, Iterable[str]] | None = None,
        folder: Path | None = None,
        speaking: str = "",
    ) -> None:
        self.examples = {name: tuple(phrases) for name, phrases in (intents or {}).items()}
        self.folder = folder
        self._plain = lexicon(folder, speaking)
        self.lexicon = self._plain.with_intents(self.examples)
        own = [name for name in self.examples if name not in BUILT_IN_INTENTS]
        self._rank = {name: rank for rank, name in enumerate((*_BEFORE_OWN, *own, *_AFTER_OWN))}
        self._in_language = {speaking: self}
        self._recent_meaning = lru_cache(RECENT_TURNS)(self._meaning)

    def in_language(self, lang: str) -> "Understander":
        """The rules for a call in this language, which differ only if its pack is marked `alone`."""
        code = language_code(lang)
        speaking = code if code in alone_languages(self.folder) else ""
        if speaking not in self._in_language:
            self._in_language[speaking] = Understander(self.examples, self.folder, speaking)
        return self._in_language[speaking]

    def understand(
        self,
        text: str,
        *,
        yes_no: bool = True,
        about: str | None = None,
        undoes: bool = False,
        names: Iterable[str] = (),
    ) -> Meaning:
        """`about` is the intent that a yes would carry out, and `undoes` says that it takes something back.

        `names` are words that change no answer.
        """
        return self._recent_meaning(text, yes_no, about, undoes, tuple(names))

    def _meaning(
        self, text: str, yes_no: bool, about: str | None, undoes: bool, names: tuple[str, ...]
    ) -> Meaning:
        weigh = partial(Evidence, yes_no=yes_no, about=about, undoes=undoes or about == UNDO)
        meaning = self._read(text, weigh, names)
        if meaning.answer not in ("yes", None) or (run_on := _FULL_STOP.sub(" ", text)) == text:
            return meaning
        # Recognisers put a full stop at any pause: "Yes, go ahead. With the order." A yes must do without it.
        joined = self._read(run_on, weigh, names)
        return joined if "yes" in (meaning.answer, joined.answer) else meaning

    def consent(self, text: str, about: str | None = None) -> bool | None:
        """Whether words are a certain yes, or a certain no, to a question that acts. None if neither."""
        answer = self.understand(text, about=about or AN_ACTION).answer
        return {"yes": True, "no": False}.get(answer or "")

    def asks_for(self, text: str, intent: str) -> bool:
        """Whether words clearly ask for something: the rules account for the whole clause that does."""
        meaning = self.understand(text, yes_no=False)
        return intent in meaning.intents and intent in meaning.firm

    def _read(self, text: str, weigh: Callable[..., Evidence], names: Iterable[str]) -> Meaning:
        tokens = self.lexicon.tokens(text)
        terms = self.terms(tokens, names)
        trails = bool(self.trails(tokens))
        said = weigh(terms, trails=trails)
        answer = said.answer()
        intents = self.ranked(said.intents(answer))
        return Meaning(
            answer=answer,
            intents=intents,
            negated=frozenset(said.negated),
            question=said.question,
            language=said.language if "language" in intents else None,
            unknown=said.unknown,
            strange=sum(term.role == UNKNOWN and not term.harmless for term in terms),
            clear=(answer in ("yes", "no") or bool(intents)) and not trails,
            tells=said.tells,
            denies=any(term.role in NEGATORS for term in terms),
            signs=frozenset(said.signs),
            leans_yes=answer == "yes" or said.leans_yes(),
            plain_yes=said.is_plain_yes(),
            yes_twice=said.says_yes_twice(),
            firm=_firm_intents(terms) if intents else frozenset(),
        )

    def ranked(self, intents: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(intents, key=lambda name: (self._rank.get(name, 0), name)))

    def words_in(self, text: str, *roles: str) -> list[str]:
        """The words of a text that play one of these roles."""
        tokens = self.lexicon.tokens(text)
        spans = (span for span in self.lexicon.phrases.scan(tokens) if span.label in roles)
        return [word for span in spans for word in tokens[span.start : span.end]]

    def terms(self, tokens: list[str], names: Iterable[str] = ()) -> list[Term]:
        terms, clause_start = [], 0
        named: set[str] | None = None
        for label, start, end in self.lexicon.phrases.scan(tokens):
            if label == UNKNOWN:
                named = set(self.lexicon.words(" ".join(names))) if named is None else named
                label = "polite" if tokens[start] in named else label
            role = "glue" if label in ("loose", "subject") else label
            harmless = label in (UNKNOWN, "qualifier") and all(
                map(self.lexicon.is_harmless, tokens[start:end])
            )
            terms.append(Term(role, label in ("loose", "topic"), label == "subject", harmless))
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


@cache
def _plain_understander(folder: Path | None, speaking: str) -> Understander:
    return Understander(folder=folder, speaking=speaking)


def understander(folder: Path | None, lang: str = "") -> Understander:
    """One with the built-in intents alone, for a call in this language."""
    code = language_code(lang)
    return _plain_understander(folder, code if code in alone_languages(folder) else "")


def _firm_intents(terms: list[Term]) -> frozenset[str]:
    """The intents that stand in a clause with no unknown word in it."""
    clauses = ([term.role for term in part] for _, part in groupby(terms, lambda term: term.role in MARKS))
    roles = (role for clause in clauses if UNKNOWN not in clause for role in clause)
    return frozenset(role.removeprefix(INTENT) for role in roles if role.startswith(INTENT))


def understand(
    text: str, *, yes_no: bool = True, about: str | None = None, names: Iterable[str] = ()
) -> Meaning:
    """With the bundled languages and the built-in intents."""
    return understander(None).understand(text, yes_no=yes_no, about=about, names=names)
