"""Reads a caller's turn against the pending question: by the rules, and then with the learned reader's guess.

A phrase that the rules find among unknown words is only a hint, which the guess bears out or overrules. The
guess can also supply a meaning that the rules missed. It cannot supply consent: a yes that acts needs a word
that the rules know for a yes, and the guess may only vouch for the harmless words around it.
"""

from dataclasses import dataclass, replace

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.slots import read_fields
from haanji.pipeline.dialogue.state import State, Wait, Why
from haanji.pipeline.language.evidence import Answer
from haanji.pipeline.language.lexicon import AFFIRM, UNDO
from haanji.pipeline.language.phrases import UNKNOWN
from haanji.pipeline.language.reader import NONE, Guess
from haanji.pipeline.language.symbols import symbols
from haanji.pipeline.language.understand import (
    AN_ACTION,
    BUILT_IN_INTENTS,
    Meaning,
    Understander,
    understander,
)
from haanji.pipeline.language.words import words
from haanji.pipeline.profile.steps import Step, TransferStep

KEYS = {"1": "yes", "2": "no"}
CHANGE = "change"
REFUSALS = ("do_not_call", "no_recording")
ASIDES = ("robot", "who", "repeat", "wait", "hello", "goodbye")

# Chances that a built-in meaning needs.
SUPPORTED = 0.12  # to keep a phrase that the rules found
SUSPECTED = 0.25  # to be asked about
LIKELY = 0.45  # to be taken with no phrase
SURE = 0.8  # the same, when a chat model could be asked instead or the step acts at once
CERTAIN = 0.95  # the same, when both are so
# Scores that one of the profile's own intents needs.
OWN_SUPPORTED = 0.12
OWN_AT_MENU = 0.18
OWN_ELSEWHERE = 0.3
OWN_BESIDE_FAQ = 0.5  # A question on the same subject is more often one for the documents.
WELL_TAUGHT = 200  # examples in the profile
# Scores that the words after a yes need, to be vouched for.
ASSENT_BESIDE = 0.45  # when the rules found more than a yes: "yes, send it", "yes, that's right"
ASSENT_ALONE = 0.66


@dataclass(frozen=True, slots=True)
class Readers:
    """What there is to read a turn with, besides the rules."""

    guess: Guess | None = None
    has_model: bool = False


class Reading:
    """One turn, read against the pending question. Its `answer` and `intents` are what it was taken for."""

    def __init__(self, script: Script, state: State, heard: Heard, readers: Readers) -> None:
        self.script, self.state, self.heard = script, state, heard
        self.step, self.flow, self.profile = script.step(state), script.flow, script.profile
        self.guess, self.has_model = readers.guess, readers.has_model
        self.rules = self.profile.understander.in_language(state.lang)
        self.over = state.wait is Wait.FAREWELL
        self.yes_no = script.is_yes_no(state)
        self.about = state.about if self.over else self.step.about
        self.routes = self.flow.anytime if self.over else self.flow.anytime | self.step.on
        self.free_text = state.wait in (Wait.OPEN, Wait.REQUEST) or (
            state.wait is Wait.FIELD and script.slot(state.slot).type == "text"
        )
        models_action = state.wait is Wait.CONSENT and state.action and state.action.source == "model"
        self.model_decides = self.has_model and bool(state.wait is Wait.OPEN or models_action)
        self.consents = self._consents()
        self.meaning = self._understand(self.rules)
        if self.yes_no and self._only_idle_intents():
            self.meaning = self._understand(understander(self.profile.vocabulary, state.lang))
        self.by_rules = self.meaning
        self.confidence: float | None = None
        """How sure the learned reader is, when it had a say."""
        self.to_check = ""
        """A lasting request that may have been made, and has to be asked about."""
        if self.model_decides and self.meaning.unknown:
            switch = ("language",) if "language" in self.meaning.intents else ()
            self.meaning = replace(self.meaning, answer=None, intents=switch)
        elif self.guess:
            self._weigh(self.guess)
        else:
            self._doubt_lasting()
        if self._no_may_correct():
            self.meaning = replace(self.meaning, answer=None)
        self.answer = KEYS.get(heard.text) if heard.keypad else self.meaning.answer
        self.intents = [intent for intent in self.meaning.intents if intent != self.about]

    def heeds(self, intent: str) -> bool:
        return intent in self.routes or intent in self.flow.answers or intent in (*REFUSALS, *ASIDES)

    def is_lasting(self, intent: str) -> bool:
        """Whether it opts out, stops the recording or hands the call to a person."""
        target = self.routes.get(intent)
        return intent in REFUSALS or bool(
            target and (intent == "human" or isinstance(self.landing(target), TransferStep))
        )

    def landing(self, target: str) -> Step:
        """The first step from `target` on that does more than speak."""
        step = self.flow.steps[target]
        while step.only_speaks and not step.end:
            step = self.flow.steps[step.next]
        return step

    def suspicion(self) -> Why | None:
        """Whether the words may hold a correction or a condition, even if they were not taken for one."""
        if not (self.yes_no or self.over):
            return None
        change, condition = (self.guess.chance(one) if self.guess else 0 for one in (CHANGE, "condition"))
        needs = SUSPECTED if len(words(self.heard.text)) > 1 else SURE
        if CHANGE in self.meaning.intents or change + condition >= needs:
            return "condition" if condition > change else "correction"
        if self.meaning.question or self.over or self.answer == "yes":
            return None
        if self.answer == "conditional" and self.meaning.unknown:
            return "condition"
        return "correction" if self.answer == "mixed" and "contrast" in self.meaning.signs else None

    def _understand(self, rules: Understander) -> Meaning:
        return rules.understand(
            "" if self.heard.keypad else self.heard.text,
            yes_no=self.yes_no or self.over,
            about=self.about or (AN_ACTION if self.consents else None),
            undoes=self.step.undoes,
            names=self.script.names(self.state),
        )

    def _consents(self) -> bool:
        """Whether a yes acts or vouches for something, so that "I'm listening" must not pass for one."""
        if not self.yes_no or self.state.wait is not Wait.ANSWER:
            return self.yes_no
        return self.flow.commits(self.step.yes) and not self.step.lenient

    def _only_idle_intents(self) -> bool:
        """A phrase that the profile listens for at other steps, such as "I said yes", is plain words here."""
        own = (set(self.meaning.intents) | self.meaning.negated).difference(BUILT_IN_INTENTS)
        heeded = {name.removeprefix("not ") for name in (*self.routes, *self.flow.answers, self.about)}
        return bool(own) and own.isdisjoint(heeded)

    def _no_may_correct(self) -> bool:
        """As in "No, it's 203", which must not pass for a refusal of all that was read out."""
        if self.meaning.answer != "no" or not (self.consents and self.meaning.strange) or self.step.undoes:
            return False
        return CHANGE in self.routes and (self.guess is None or self.guess.chance(CHANGE) >= SUSPECTED)

    def _doubt_lasting(self) -> None:
        """With no guess, a lasting request stands only if its whole clause was understood."""
        meaning = self.meaning
        loose = [one for one in meaning.intents if self.is_lasting(one) and one not in meaning.firm]
        if loose:
            self.to_check = loose[0]
            self.meaning = replace(meaning, intents=tuple(one for one in meaning.intents if one not in loose))

    def _weigh(self, guess: Guess) -> None:
        meaning, own = self.meaning, self._own_intent(guess)
        intents = {one for one in meaning.intents if self._stands(one, guess, own)}
        if not any(self.heeds(one) and one not in ASIDES for one in intents) or own:
            supplied = own or self._built_in_intent(guess)
            if supplied and supplied not in intents:
                self.confidence = self._strength(supplied, guess)
                intents = {supplied} | (intents - set(ASIDES))
        for intent in dict.fromkeys((*REFUSALS, "human", *intents)):
            if self.is_lasting(intent):
                intents = intents | {intent} if self._is_clear_request(intent, guess) else intents - {intent}
        answer = meaning.answer if any(map(self.heeds, intents)) else self._answer(guess) or meaning.answer
        self.meaning = replace(
            meaning,
            answer=answer,
            intents=self.rules.ranked(intents),
            question=meaning.question or (answer is None and guess.chance("question") >= SURE),
            unknown=0 if self.confidence else meaning.unknown,
        )

    def _strength(self, intent: str, guess: Guess) -> float:
        kin = {CHANGE: ("condition",), AFFIRM: ("yes",)}.get(intent, ())
        return max(guess.chance(intent, *kin), min(guess.scores.get(intent, 0), 1))

    def _own_intent(self, guess: Guess) -> str:
        """The profile's intent that the words are most like, if this step listens for it."""
        best = max((score for name, score in guess.scores.items() if name != NONE), default=0)
        heeded = [name for name in guess.scores if name != NONE and self._may_supply(name)]
        name = max(heeded, key=guess.scores.__getitem__, default="")
        if not name or guess.scores[name] < 0.7 * best:
            return ""
        if self.state.wait in (Wait.ANSWER, Wait.OPEN) and not self.yes_no:
            needs = OWN_BESIDE_FAQ if self.profile.file("knowledge").is_dir() else OWN_AT_MENU
            return name if guess.scores[name] >= needs else ""
        if guess.chance("yes") >= SURE and not self.meaning.question and self.yes_no:
            return ""  # "The address is correct" is much like "the address is not correct".
        answers = guess.chance("yes", "no", UNDO, "condition", CHANGE) >= LIKELY
        outdone = guess.scores[name] < guess.scores.get(NONE, 0) or answers
        return name if guess.scores[name] >= OWN_ELSEWHERE * (2 if outdone else 1) else ""

    def _may_supply(self, intent: str) -> bool:
        """Whether the learned reader alone may say that a turn has this intent."""
        target = self.routes.get(intent)
        if self.free_text and self.state.wait is not Wait.OPEN:  # Any words are an answer here.
            return intent == AFFIRM and bool(target) and not self.flow.commits(target or "")
        if intent == CHANGE and not self._may_be_a_change():
            return False
        stands_for_yes = intent == AFFIRM or target == self.step.yes
        return self.heeds(intent) and not (target and stands_for_yes and self.flow.commits(target))

    def _may_be_a_change(self) -> bool:
        """A yes that names nothing is no correction. Words that answer nothing are left to any model."""
        meaning = self.meaning
        if meaning.leans_yes:
            return bool(meaning.strange) or self.names_a_detail()
        return not self.has_model or bool(meaning.answer or meaning.denies or self.names_a_detail())

    def _built_in_intent(self, guess: Guess) -> str:
        def needs(intent: str) -> float:
            target = self.routes.get(intent)
            acts = intent != CHANGE and bool(target and self.flow.commits(target))
            cautious = self.has_model or self.free_text or self.state.settled or not self.yes_no
            cautious |= intent == CHANGE and self.meaning.leans_yes  # Ask, as it may be a wordy yes.
            cautious |= intent == CHANGE and len(words(self.heard.text)) == 1  # One word may be misheard.
            return CERTAIN if acts and cautious else SURE if acts or cautious or not target else LIKELY

        intents = (one for one in BUILT_IN_INTENTS if self._may_supply(one) and one != "language")
        return next((one for one in intents if self._strength_of_built_in(one, guess) >= needs(one)), "")

    def _strength_of_built_in(self, intent: str, guess: Guess) -> float:
        return self._strength(intent, replace(guess, scores={}))

    def _stands(self, intent: str, guess: Guess, own: str) -> bool:
        """Whether a phrase that the rules found is borne out by the turn as a whole."""
        if intent in self.rules.examples:
            if own and own != intent and guess.scores.get(intent, 0) < 0.7 * guess.scores[own]:
                return False
            if not self.meaning.unknown or self._own_phrase_stands(intent, guess):
                return True
        if intent == "language" or not self.meaning.unknown:
            return True
        supported = guess.chance(intent, *{UNDO: ("no",), "not_ordered": ("no", UNDO)}.get(intent, ()))
        corrects = guess.chance(CHANGE, "condition") >= SURE
        return (supported >= SUPPORTED or (intent in self.meaning.firm and not corrects)) and not (
            own and intent in ASIDES
        )

    def _own_phrase_stands(self, intent: str, guess: Guess) -> bool:
        """A keyword such as "refund" stands in any sentence, but "how much" says too little for that."""
        # At a menu with very many examples, the guess knows better than any one of them.
        taught = not self.yes_no and sum(map(len, self.rules.examples.values())) >= WELL_TAUGHT
        if guess.scores.get(intent, 0) >= max(0.3 * guess.scores.get(NONE, 0), taught * OWN_SUPPORTED):
            return True
        plain = self._understand(understander(self.profile.vocabulary, self.state.lang))
        is_keyword = plain.strange > self.meaning.strange and not taught
        return is_keyword or self._gives_fields_for(intent)

    def _gives_fields_for(self, intent: str) -> bool:
        """Values account for unknown words too, as the stations do in "a train to Pune"."""
        wanted = self.landing(self.routes[intent]).wanted if intent in self.routes else ()
        return bool(wanted and read_fields(self.script, self.state, self.heard, wanted))

    def _is_clear_request(self, intent: str, guess: Guess) -> bool:
        """Whether to act on a lasting request at once. One that is only suspected is set aside to check."""
        found, strength = intent in self.by_rules.intents, self._strength(intent, guess)
        if found and intent in self.by_rules.firm:
            clear, suspected = strength >= SUPPORTED or intent in self.rules.examples, True
        elif found:
            clear, suspected = strength >= SURE, strength >= SUSPECTED
        else:
            clear, suspected = False, strength >= (LIKELY if self.has_model else SUSPECTED)
        if suspected and not clear and not self.to_check:
            self.to_check, self.confidence = intent, strength
        return clear

    def _answer(self, guess: Guess) -> Answer | None:
        """A yes or no that the rules could not settle."""
        meaning = self.meaning
        if meaning.answer in ("yes", "no") or self.to_check or self.step.undoes or self.over:
            return None
        yes = guess.chance("yes") if self.consents else guess.chance("yes", "listening")
        if self.yes_no and (self._vouches(guess) if self.consents else yes >= SURE):
            self.confidence = yes
            return "yes"
        no, acts = (
            guess.chance("no", UNDO, "not_ordered"),
            bool(self.step.no and self.flow.commits(self.step.no)),
        )
        if self.yes_no and no >= (CERTAIN if acts else SURE if self.has_model else LIKELY):
            self.confidence = no
            return "no"
        return None

    def _vouches(self, guess: Guess) -> bool:
        """Whether all that stands beside the rules' yes is harmless: no strange word, number or time."""
        meaning = self.meaning
        if not meaning.plain_yes or meaning.strange or self.names_a_detail():
            return False
        enough = ASSENT_BESIDE if meaning.yes_twice else ASSENT_ALONE
        return guess.chance("yes") >= SURE and guess.assent >= enough

    def names_a_detail(self) -> bool:
        """Whether the words that the rules could not account for hold a number, a day or a time."""
        rest = self.rules.words_in(self.heard.text, UNKNOWN, "qualifier")
        return any(map(_is_a_detail, symbols(" ".join(rest), self.script.languages)))


def _is_a_detail(symbol: str) -> bool:
    parts_of_day = ("@morning", "@afternoon", "@evening", "@night", "@next")
    return symbol in parts_of_day or any(map(str.isdigit, symbol))
