"""Weighing the parts of a turn into an answer and intents. A yes needs every word to be accounted for."""

from typing import Literal

from haanji.pipeline.language.lexicon import AFFIRM, INTENT, LANGUAGE, NEGATORS, UNDO
from haanji.pipeline.language.negation import Term
from haanji.pipeline.language.phrases import UNKNOWN
from haanji.pipeline.language.words import MARKS, QUESTION

Answer = Literal["yes", "no", "unsure", "conditional", "mixed"]

# What a word says by itself, and under negation.
_POLARITY = {
    "yes": ("yes", "yes"),
    "agree": ("agree", "no"),
    "mild": ("mild", "no"),
    "certain": ("okay", "unsure"),
    "wrong": ("no", "qualifier"),
    "trouble": ("qualifier", "untroubled"),
    "know": ("qualifier", "unsure"),
    "want": ("want", "refuse"),
    "eager": ("eager", "qualifier"),
    "regret": ("regret", "qualifier"),
    "intend": ("qualifier", "no"),
    "keep": ("keep", "refuse"),
    "garbled": ("garbled", "no"),
}
_WANTS = frozenset({"want", "keep"})
_AFFIRMING = _WANTS | {"garbled_yes"}
_SAYS_YES = frozenset({"yes", "okay", "agree", "emphatic", "keep", "garbled_yes"})
_PADDING = frozenset({"glue", "topic", "closer"})
_ASIDES = frozenset({"polite", "reaction", "soft", *MARKS})
_LEAD_INS = frozenset({"polite", "reaction", "soft", "emphatic", "okay"})


def _wanders(terms: list[Term], undoes: bool) -> bool:
    """Whether a yes only opens some other remark: "yes, I have to go", "okay, so that's the total"."""
    tail: list[Term] = []
    for term in reversed(terms):
        if term.role in _PADDING:
            tail.append(term)
        elif term.role not in _ASIDES:
            loose = sum(word.loose for word in tail)
            cut_off = bool(tail) and tail[0].subject  # "Yes, I"
            if term.role == "agree":  # "The address is right for the order."
                return loose > 2 or cut_off
            if undoes and term.role in ("yes", "okay", "emphatic"):  # "Yes, it's my order."
                return bool(tail)
            return loose > 0 or cut_off or (term.role == "okay" and len(tail) > 2)
    return False


class Evidence:
    """`about` is the intent that a yes would carry out, and `undoes` says that it takes something back."""

    def __init__(
        self, terms: list[Term], *, yes_no: bool, about: str | None, undoes: bool, trails: bool
    ) -> None:
        self.about, self.undoes, self.trails = about, undoes, trails
        self.signs: set[str] = set()
        self.asked: set[str] = set()
        self.negated: set[str] = set()
        self.language: str | None = None
        self.unknown = sum(term.role == UNKNOWN for term in terms)
        self.padding = sum(term.role in ("glue", "closer") for term in terms)
        for term in terms:
            self._note(term)
        if undoes and about:  # Naming what the step takes back is asking to take it back.
            self.asked |= {UNDO} if about in self.asked else set()
            self.negated |= {UNDO} if about in self.negated else set()
        if "garbled" in self.signs:
            trusted = yes_no and not any(term.role in NEGATORS or term.role == "wrong" for term in terms)
            self.signs.add("garbled_yes" if trusted else "qualifier")
        if self.language and self.unknown <= 3:
            self.asked.add("language")
        self.question = not self.signs.isdisjoint({"question", QUESTION})
        roles = [term.role for term in terms if term.role not in _LEAD_INS]
        self.opens_with_no = len(roles) > 1 and roles[0] in ("no", "not_after") and roles[1] != UNKNOWN
        self.wanders = trails or _wanders(terms, undoes)
        qualifiers = [term.harmless for term in terms if term.role == "qualifier"]
        self.harmless_qualifiers = bool(qualifiers) and all(qualifiers)
        self.rambles = any(term.loose for term in terms) and self.signs.isdisjoint(_SAYS_YES)
        self.tells = "qualifier" in self.signs or (
            self.unknown > 0 and (self.padding > 0 or "topic" in self.signs)
        )

    def _note(self, term: Term) -> None:
        role = term.role
        if role == "cannot":
            self.signs.add("cannot")
        if term.disputed:
            self.signs.add("disputed")
        elif term.spent:
            return
        elif role.startswith(LANGUAGE):
            self.language = role.removeprefix(LANGUAGE)
        elif role.startswith(INTENT):
            (self.negated if term.negated else self.asked).add(role.removeprefix(INTENT))
        elif role in _POLARITY:
            self.signs.add(_POLARITY[role][term.negated])
        else:
            self.signs.add("no" if role in NEGATORS else role)

    def _sides(self) -> tuple[bool, bool]:
        """Whether anything speaks for the question, and whether anything speaks against it."""
        signs, asked, negated = self.signs, self.asked, self.negated
        confirms = AFFIRM in asked or "garbled_yes" in signs
        refuses = "refuse" in signs or AFFIRM in negated
        yes, no = not signs.isdisjoint({"yes", "okay", "agree"}), "no" in signs
        if self.undoes:
            if self._withdraws() and not refuses:
                return False, True
            # A lone "confirm" may mean the order or its cancelling; "I don't want it" may too.
            no = no or bool(signs & _WANTS) or UNDO in negated
            yes = yes or UNDO in asked
            # "That's right" answers the question, but "the address is right" praises the order.
            praises = "mild" in signs or ("agree" in signs and ("topic" in signs or self.padding > 2))
            praises = praises and UNDO not in asked and yes
            if (confirms and not no) or (refuses and no) or praises or "eager" in signs:
                return True, True
        else:
            keeps = UNDO in negated and self.about == AFFIRM and "cannot" not in signs
            yes = yes or "untroubled" in signs or ("invite" in signs and self.about is None and not no)
            yes = yes or confirms or keeps or bool(signs & _WANTS) or self.about in asked
            no = no or refuses or UNDO in asked or self.about in negated
            no = no or ("regret" in signs and self.about == AFFIRM)
        return yes or ("emphatic" in signs and "invite" not in signs and not no), no

    def _withdraws(self) -> bool:
        """Asked whether to cancel, "okay, send it" keeps the order whatever word it opens with."""
        keeps = "keep" in self.signs or UNDO in self.negated
        return self.undoes and keeps and UNDO not in self.asked and "regret" not in self.signs

    def answer(self) -> Answer | None:
        signs = self.signs
        yes, no = self._sides()
        if "condition" in signs:
            return "conditional"
        if "unsure" in signs:
            return "unsure"
        if (yes and no) or "disputed" in signs or ((yes or no) and "contrast" in signs):
            return "mixed"
        if self.question or ("request" in signs and not ("yes" in signs and self.about in self.asked)):
            return None
        others = self.asked - {AFFIRM, UNDO, "hello", "goodbye", self.about}
        if no:
            if self._withdraws() and self.unknown <= 1 and "topic" not in signs:  # Keeping is the safe side.
                return "no" if others <= {"not_ordered", "callback", "wait"} else None
            sure = (not self.unknown and "qualifier" not in signs) or self.opens_with_no
            return "no" if sure and others <= {"not_ordered", "callback"} else None
        return self._weigh_yes(others) if yes else None

    def _weigh_yes(self, other_intents: set[str]) -> Answer | None:
        signs = self.signs
        reserved = "qualifier" in signs or ("regret" in signs and not self.undoes)
        if other_intents or reserved or self.negated - {UNDO, AFFIRM, "callback"}:
            return "mixed"
        acts = self._acts()
        if acts and "topic" in signs and "agree" not in signs:  # "Send me the details."
            return None
        if "opinion" in signs and "agree" not in signs:
            return "unsure"
        brushed_off = "goodbye" in self.asked and "yes" not in signs and not acts
        # "Okay" and "ठीक है" may only acknowledge the question, and a cancellation cannot be taken back.
        mere_assent = self.undoes and not (UNDO in self.asked or signs & {"yes", "emphatic"})
        wants_something = self.rambles and "want" in signs and not self.asked  # "I have all I want."
        unproven = self.unknown or brushed_off or self._may_only_listen() or mere_assent or wants_something
        return None if unproven else "yes"

    def leans_yes(self) -> bool:
        """Whether some word says yes and none speaks against it, though others may be unaccounted for."""
        yes, no = self._sides()
        doubts = self.signs & {"unsure", "disputed", "contrast", "regret", "cannot", "request", "question"}
        others = (self.asked - {AFFIRM, "goodbye", self.about}) | (self.negated - {UNDO})
        return yes and not (no or doubts or others or self.question or self.undoes or self.trails)

    def is_plain_yes(self) -> bool:
        """Whether it says yes in so many words, and only harmless ones keep that from being certain."""
        signs, backed = self.signs, self._acts() or "agree" in self.signs
        outright = "yes" in signs or len(signs & {"okay", "emphatic", "agree"}) + self._acts() > 1
        about_a_part = "topic" in signs and "agree" not in signs  # "Yes, confirm the price."
        qualified = "qualifier" in signs and not (backed and self.harmless_qualifiers)
        elsewhere = self._may_only_listen() and not (backed and signs.isdisjoint({"invite", "reaction"}))
        reserved = about_a_part or qualified or elsewhere or signs & {"condition", "opinion"}
        return self.leans_yes() and outright and not reserved

    def says_yes_twice(self) -> bool:
        return (self._acts() or "agree" in self.signs) and not self.wanders and "qualifier" not in self.signs

    def _may_only_listen(self) -> bool:
        """Whether a yes may check the line ("हेलो हाँ"), ask for more ("हाँ बोलिए") or comment ("wow, okay")."""
        elsewhere = "hello" in self.asked or self.signs & {"invite", "reaction"} or self.wanders
        return bool(self.about and elsewhere and not self._acts())

    def _acts(self) -> bool:
        """Whether the words ask for the action itself, as "send it" does."""
        return bool(self.signs & _AFFIRMING or self.asked & {AFFIRM, UNDO})

    def intents(self, answer: Answer | None) -> set[str]:
        intents = self.asked - self.negated
        if self.signs & _AFFIRMING:
            intents.add(AFFIRM)
        agreed = answer == ("no" if self.undoes else "yes")
        if not agreed or self.unknown:
            intents.discard(AFFIRM)
        musing = self.question and "request" not in self.signs
        if musing or self.signs & {"condition", "unsure", "disputed", *_AFFIRMING} or AFFIRM in self.asked:
            intents.discard(UNDO)
        if answer or self.unknown or len(intents) > 1 or self.signs & {"question", "qualifier"}:
            intents.discard("hello")
        if answer in ("yes", "no") or self.unknown:
            intents.discard("goodbye")
        return intents
