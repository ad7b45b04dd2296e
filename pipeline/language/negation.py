"""Which word each negative belongs to.

English negates what follows ("don't cancel"), Hindi mostly what precedes ("cancel नहीं करना"), and both use
their negative as a free "no" too. Recognisers often give no punctuation, so a `closer` ("it", "कर दो")
stands in for the missing comma: "नहीं cancel कर दो" is a no and then an order.
"""

from dataclasses import dataclass

from haanji.pipeline.language.lexicon import AFFIRM, INTENT, NEGATORS, UNDO
from haanji.pipeline.language.phrases import UNKNOWN
from haanji.pipeline.language.words import MARKS

CLAUSE_ENDS = MARKS | {"contrast", "condition"}
_WISHES = frozenset({"want", "intend"})
_PREDICATES = _WISHES | {"eager", "regret"} | {"agree", "mild", "certain", "wrong", "trouble", "know"}
_DECISIONS = frozenset({"keep", INTENT + UNDO, INTENT + AFFIRM})
_SEE_THROUGH = frozenset({"glue", "topic", "polite", "emphatic", "opinion", "qualifier", "closer", UNKNOWN})


@dataclass(slots=True)
class Term:
    role: str
    loose: bool = False
    """Padding that, with no verb to lean on, makes a statement of its own."""
    subject: bool = False
    """Padding that needs a verb: "I", "आप"."""
    harmless: bool = False
    """An unknown or qualifying word that names no detail, such as a place, a colour or a person."""
    negated: bool = False
    spent: bool = False
    """It only serves another term: a negative that found its word, or "want" before a verb."""
    disputed: bool = False
    """It can be read as negated or not."""

    @property
    def is_action(self) -> bool:
        return self.role.startswith(INTENT) or self.role in ("keep", "garbled")

    @property
    def is_target(self) -> bool:
        return self.is_action or self.role in _PREDICATES


def bind(clause: list[Term]) -> None:
    for at, term in enumerate(clause):
        if term.role in NEGATORS:
            term.spent = _bind_one(clause, at)
    for at, term in enumerate(clause):
        term.disputed &= not term.negated  # In "नहीं cancel मत करो" the verb has a negative of its own.
        if term.role in _WISHES and not term.spent:
            before, after = _reach(clause, at, -1), _reach(clause, at, 1)
            if before is not None and _closed(clause, before, at):  # "Cancel that I want it"
                before = None
            term.spent = any(
                found is not None and clause[found].is_action and clause[found].negated == term.negated
                for found in (before, after)
            )


def _bind_one(clause: list[Term], at: int) -> bool:
    role = clause[at].role
    before, after = _reach(clause, at, -1), _reach(clause, at, 1)
    describes = role in ("not", "cannot") or (role == "no" and _role(clause, at - 1) in ("glue", "closer"))
    if describes and after is not None and clause[after].role == "trouble":
        clause[after].role = "soft"  # "I have no problem with it" is not "no problem".
        return True
    if role == "no":
        return after == at + 1 and _bind_leading(clause, after)
    if role != "not_after":
        if after is None:
            return _dispute(clause, before)  # "cancel it not"
        _negate_onwards(clause, after)
        return True
    if before is not None and not clause[before].negated and not _closed(clause, before, at):
        clause[before].negated = True
        if after == at + 1 and clause[after].role in _WISHES:  # "cancel नहीं चाहिए"
            clause[after].spent = True
        verb = _reach(clause, before, -1) if clause[before].role in _WISHES else None
        if verb is not None and not _closed(clause, verb, before):  # "cancel करने की ज़रूरत नहीं"
            clause[verb].negated = True
        return True
    if after == at + 1:
        return _bind_leading(clause, after, predicates=True)
    return _dispute(clause, before)


def _bind_leading(clause: list[Term], at: int, *, predicates: bool = False) -> bool:
    """A word that may be a free "no" stands right before `at`."""
    term = clause[at]
    if term.is_action:
        if _role(clause, at + 1) == "closer":
            return False
        if term.role == "keep":  # "नहीं भेजना" refuses, but "no keep it" does not.
            term.negated = predicates
        elif term.role in _DECISIONS:
            term.disputed = True
    elif term.role in ("trouble", "know") or (predicates and term.role == "want"):
        term.negated = True
    elif predicates and term.role == "intend":
        _negate_onwards(clause, at)
    return term.negated


def _negate_onwards(clause: list[Term], at: int) -> None:
    """Negate a word and, through "want", its verb: "don't want it cancelled"."""
    clause[at].negated = True
    if clause[at].role in _WISHES and (verb := _reach(clause, at, 1)) is not None:
        between = {term.role for term in clause[at + 1 : verb]}
        afresh = between <= {"closer", "polite"} and "closer" in between
        if not (afresh and ("polite" in between or _role(clause, verb + 1) == "closer")):
            clause[verb].negated = True


def _dispute(clause: list[Term], at: int | None) -> bool:
    if at is not None and clause[at].is_action and not clause[at].negated:
        clause[at].disputed = clause[at].role in _DECISIONS
    return False


def _reach(clause: list[Term], at: int, step: int) -> int | None:
    at += step
    while _role(clause, at) in _SEE_THROUGH:
        at += step
    return at if 0 <= at < len(clause) and clause[at].is_target else None


def _closed(clause: list[Term], start: int, end: int) -> bool:
    return any(term.role == "closer" for term in clause[start:end])


def _role(clause: list[Term], at: int) -> str | None:
    return clause[at].role if 0 <= at < len(clause) else None
