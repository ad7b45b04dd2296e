"""Works out the move that a turn makes, once it has been read.

In order: intents that lead to another step, remarks that get an aside, and an answer to the pending question.
What is left goes to a model, or is clarified.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from haanji.pipeline.dialogue.reading import CHANGE, SUSPECTED, Reading
from haanji.pipeline.dialogue.slots import names_a_day, objection, read_fields
from haanji.pipeline.dialogue.state import Do, Move, Wait
from haanji.pipeline.language.cues import machine_kind
from haanji.pipeline.language.lexicon import AFFIRM
from haanji.pipeline.language.packs import language_code
from haanji.pipeline.language.words import words
from haanji.pipeline.profile.steps import ToolStep

MANY_WORDS = 4
ONE_SENTENCE = 15
ABOUT_FIELDS = (Wait.FIELD, Wait.READ_BACK, Wait.SUMMARY, Wait.CHANGE)


class Moves:
    """The moves that one turn could make. `choose` picks the first that fits."""

    def __init__(self, turn: Reading) -> None:
        self.turn, self.state, self.script, self.step = turn, turn.state, turn.script, turn.step
        self.lines = turn.profile.lines
        self.intent = ""
        """The intent that led to a route or an aside."""

    def choose(self) -> Move:
        turn = self.turn
        if turn.model_decides and turn.profile.spec.needs_model and not turn.yes_no:
            robot = self.aside() if "robot" in turn.intents else None  # No model may pass for a person.
            return self.route() or robot or Move(Do.CONSULT, question=turn.meaning.question)
        if self._gives_fields():
            return self.fill(self.fields())
        move = self.route() or self._machine() or self.aside() or self.answer()
        if move.do is Do.GO and self.state.wait is Wait.REQUEST and turn.by_rules.unknown:
            return Move(Do.REQUEST, move.step)  # "There's been an accident, get me a person" is both.
        return move

    def _gives_fields(self) -> bool:
        """Values for the step's fields outrank a guess, and "tomorrow" there asks for no call back."""
        turn = self.turn
        if self.state.wait not in ABOUT_FIELDS or turn.free_text or not turn.intents:
            return False
        if self.state.wait is Wait.CHANGE and "callback" not in turn.intents:
            return False  # Any words would fill its field for other changes.
        weak = {"callback"} if turn.about == CHANGE else set()
        firm = set(turn.intents).intersection(turn.by_rules.intents) - weak
        return not firm and bool(self.fields())

    def route(self) -> Move | None:
        """The first of the profile's routes that the words ask for."""
        turn = self.turn
        asked = {*turn.intents, *(f"not {intent}" for intent in turn.meaning.negated)}
        if turn.heard.keypad and self.state.wait is not Wait.FIELD:
            asked = {turn.heard.text}
        for intent, target in turn.routes.items():
            if intent == turn.about and intent in turn.meaning.intents:
                break  # We are already seeing to that, and it outranks the rest.
            if intent in asked and target != self.state.step:
                self.intent = intent
                return self.go(target, turn.heard.text if intent == CHANGE else "")
        return None

    def go(self, target: str, correction: str = "") -> Move:
        """Go to a step, with those of its fields that this turn, or a correction, gave."""
        heard = replace(self.turn.heard, text=correction, keypad=False) if correction else self.turn.heard
        found = read_fields(self.script, self.state, heard, self.turn.landing(target).wanted)
        allowed = {name: value for name, value in found.items() if not self._objection(name, value)}
        return Move(Do.GO, target, allowed, words=correction)

    def withdraws(self) -> bool:
        """Whether the words take back an earlier yes in so many words: "don't confirm it"."""
        return not self.turn.meaning.negated.isdisjoint({AFFIRM, self.state.about})

    def _objection(self, name: str, value: object) -> str:
        return objection(self.script.slot(name), value, self.script.now)

    def _machine(self) -> Move | None:
        """A recording may open with a yes, which must not lead on to the details."""
        guarded = self.turn.yes_no and self.script.withheld(self.state)
        if guarded and machine_kind(self.turn.heard.text, self.script.languages):
            return Move(Do.ASIDE, text=self.lines["screener"])
        return None

    def asked_language(self) -> str | None:
        turn = self.turn
        codes = (code for code in turn.profile.languages if language_code(code) == turn.meaning.language)
        return next(codes, None) if "language" in turn.intents else None

    def aside(self) -> Move | None:
        for intent, move in self._asides():
            if intent in self.turn.intents:
                self.intent = intent
                return move
        return None

    def _asides(self) -> Iterator[tuple[str, Move]]:
        """The asides that these words could get, each with its intent, most pressing first."""
        turn, meaning, answers = self.turn, self.turn.meaning, self.turn.flow.answers
        if not turn.intents:
            return
        refusal = Move(Do.ASIDE, text=self.lines["one_language"])
        yield "language", Move(Do.RESTATE) if self.asked_language() else refusal
        yield "robot", Move(Do.ASIDE, text=answers.get("robot") or self.lines["robot"])
        decided = turn.yes_no and turn.answer in ("yes", "no") and not meaning.question
        incidental = turn.free_text and meaning.unknown > 0
        for intent, text in answers.items():
            asked = intent in turn.intents and (meaning.question or not (incidental or decided))
            if asked and not self.script.has_answer(self.state, intent):
                yield intent, Move(Do.CONSULT, question=True)
            elif asked:
                secret = self.script.would_disclose(self.state, text)
                yield intent, Move(Do.ASIDE, text=self.lines["withheld"] if secret else text)
        if incidental or meaning.unknown > MANY_WORDS:
            return
        yield "repeat", Move(Do.REPEAT)
        if not (turn.over or decided or self.fields()):
            yield "wait", Move(Do.PAUSE)
        yield "who", Move(Do.ASIDE, text=self.lines["who"])
        if turn.intents == ["hello"] and not (decided or meaning.unknown or self.fields()):
            yield "hello", Move(Do.ASIDE, text=self.lines["here"])

    def fields(self, names: Sequence[str] | None = None) -> dict[str, object]:
        """The new values in the words, other than free text."""
        state, heard = self.state, self.turn.heard
        asked = state.slot if state.wait in (Wait.FIELD, Wait.READ_BACK) else ""
        if self.script.slot(asked).type == "text" or (heard.keypad and self.turn.yes_no):
            asked = ""
        found = read_fields(self.script, state, heard, names or self.step.wanted, asked)
        return {name: value for name, value in found.items() if state.values.get(name) != value}

    def fill(self, found: dict[str, object]) -> Move:
        for name, value in found.items():
            if line := self._objection(name, value):
                return Move(Do.CLARIFY, text=self.lines[line])
        return Move(Do.FILL, found=found)

    def answer(self) -> Move:
        match self.state.wait:
            case Wait.FIELD:
                return self._field()
            case Wait.OPEN | Wait.REQUEST:
                return self._free()
            case Wait.TRANSFER:
                return Move(Do.GO, self.state.step)
            case Wait.READ_BACK | Wait.SUMMARY | Wait.CHANGE if found := self.fields():
                return self.fill(found)
            case Wait.CHANGE:
                return Move(Do.REJECT)
        return self._yes_or_no() or self._other_choice() or self._unclear()

    def _unclear(self) -> Move:
        turn = self.turn
        if self.step.optional and not (turn.meaning.question or turn.suspicion()):
            return self.go(self.step.no)
        if turn.heard.keypad or self.script.slot(self.state.slot).secret or not turn.heard.text.strip():
            return Move(Do.CLARIFY)
        hedged = turn.answer in ("unsure", "conditional", "mixed") or turn.meaning.leans_yes
        text = self.lines["be_sure"] if hedged and turn.yes_no and not turn.meaning.question else ""
        return Move(Do.CONSULT, text=text, question=turn.meaning.question)

    def _yes_or_no(self) -> Move | None:
        turn, meaning = self.turn, self.turn.meaning
        own_question = self.state.wait is Wait.ANSWER
        invites = own_question and self._opens_with_yes()
        if meaning.question and (meaning.unknown or not invites):
            return None
        if turn.yes_no and (turn.answer == "yes" or invites):
            if turn.heard.early or self.state.unheard:
                return Move(Do.ASIDE)
            return self.go(self.step.yes) if own_question else Move(Do.ACCEPT)
        if turn.answer == "no" and not own_question:
            return self._other_choice() or Move(Do.REJECT)
        leaving = not turn.yes_no and "goodbye" in turn.intents and not meaning.unknown
        if self.step.no and (turn.answer == "no" or leaving):
            return self.go(self.step.no)
        return Move(Do.ASIDE) if turn.answer == "yes" else None  # A yes at a menu chooses nothing.

    def _other_choice(self) -> Move | None:
        """As in "No, the evening one", where a no leads back to the step that collects it."""
        if self.state.wait is not Wait.CONSENT or not (isinstance(self.step, ToolStep) and self.step.no):
            return None
        move, values = self.go(self.step.no), self.state.values
        return move if any(values.get(name) not in (None, new) for name, new in move.found.items()) else None

    def _opens_with_yes(self) -> bool:
        """As in "Yes, this is Asha", "Yes, what is it?" or "Okay, but be quick"."""
        turn, said = self.turn, words(self.turn.heard.text)
        if not self.step.lenient or turn.answer not in (None, "mixed") or len(said) > ONE_SENTENCE:
            return False
        if turn.guess and turn.guess.chance("someone_else", "wrong_number", "callback") >= SUSPECTED:
            return False
        answers = [turn.rules.understand(word).answer for word in said]
        return answers[:1] == ["yes"] and "no" not in answers

    def _field(self) -> Move:
        turn, name = self.turn, self.state.slot
        slot = self.script.slot(name)
        bare = turn.answer is not None and not turn.meaning.unknown and not turn.intents
        if slot.type == "text" and not (turn.heard.keypad or turn.by_rules.question or bare):
            found = read_fields(self.script, self.state, turn.heard, (), name)
        else:
            found = self.fields()
        if found:
            return self.fill(found)
        if bare and turn.answer == "no" and self.step.no:
            return self.go(self.step.no)
        again = any(turn.routes.get(intent) == self.state.step for intent in turn.intents)
        vague = (bare or again) and not names_a_day(self.script, turn.heard.text)
        if slot.optional and (vague or turn.heard.keypad):
            return Move(Do.FILL, found={name: None})
        return self._unclear()

    def _free(self) -> Move:
        """After a model's own question, or the gateway's, a no is an answer and not a goodbye."""
        turn, ours = self.turn, self.state.wanted is None
        leaving = "goodbye" in turn.intents or (turn.answer == "no" and ours)
        if self.step.no and leaving and not turn.meaning.unknown and (ours or self.state.wait is Wait.OPEN):
            return self.go(self.step.no)
        if self.state.wait is Wait.REQUEST:
            return Move(Do.REQUEST)
        return Move(Do.CONSULT, question=turn.meaning.question)
