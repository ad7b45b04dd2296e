"""What a caller's turn means where the conversation stands. Nothing here changes anything.

In order: refusals to be called or recorded; intents that lead to another step; remarks that get an aside;
an answer to the pending question. What is left goes to a model, or is clarified. It is never guessed.
"""

from collections.abc import Sequence
from dataclasses import replace

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.slots import names_a_day, objection, read_fields
from haanji.pipeline.dialogue.state import Decision, Do, Move, State, Wait
from haanji.pipeline.language.cues import holds_turn, listener_kind, machine_kind
from haanji.pipeline.language.understand import (
    AN_ACTION,
    BUILT_IN_INTENTS,
    Meaning,
    Understander,
    understander,
)
from haanji.pipeline.language.words import words

MAX_CHARACTERS = 2000
"""Several minutes of speech. A longer turn is not read at all: the part left out could reverse the rest."""
KEYS = {"1": "yes", "2": "no"}
FEW_WORDS = 2
ONE_SENTENCE = 15


def decide(script: Script, state: State, heard: Heard, *, opted_out: bool = False) -> Decision:
    """`opted_out` says that the first part of these words was taken as a refusal to be called."""
    if state.wait is Wait.NOTHING:
        return Decision(Move(Do.LEAVE), state.lang)
    if len(heard.text) > MAX_CHARACTERS:
        return Decision(Move(Do.REOPEN if state.wait is Wait.FAREWELL else Do.CLARIFY), state.lang)
    decision = _Reading(script, state, heard).decision(opted_out)
    return _harmless(script, state, decision) if heard.doubtful else decision


def _harmless(script: Script, state: State, decision: Decision) -> Decision:
    """What is left of a decision when the words may not be the caller's: anything lasting is asked again."""
    move = decision.move
    if state.wait is Wait.FAREWELL:
        return Decision(Move(Do.REOPEN) if move.do is Do.GO else move, state.lang)
    stays = move.do in (Do.ASIDE, Do.RESTATE, Do.REPEAT, Do.PAUSE, Do.CLARIFY)
    if (stays or (move.do is Do.GO and _only_asks(script, move))) and not (
        decision.opt_out or decision.no_recording
    ):
        return Decision(move, state.lang, decision.clear)
    return Decision(Move(Do.CLARIFY), state.lang)


def _only_asks(script: Script, move: Move) -> bool:
    """Whether a move leads to another question with nothing done on the way."""
    step = script.flow.steps[move.step]
    while not (step.waits or step.tool or step.branch or step.transfer or step.end or step.outcome):
        step = script.flow.steps[step.next]
    return bool(step.ask and not step.outcome and not move.found)


class _Reading:
    def __init__(self, script: Script, state: State, heard: Heard) -> None:
        self.script, self.state, self.heard = script, state, heard
        self.step, self.flow, self.profile = script.step(state), script.flow, script.profile
        self.over = state.wait is Wait.FAREWELL
        self.yes_no = script.is_yes_no(state)
        self.about = state.about if self.over else self.step.about
        self.meaning = self._understand(self.profile.understander)
        if self.yes_no and self._only_idle_intents():
            self.meaning = self._understand(understander(self.profile.vocabulary))
        self.answer = KEYS.get(heard.text) if heard.keypad else self.meaning.answer
        self.intents = [intent for intent in self.meaning.intents if intent != self.about]
        self.free_text = state.wait in (Wait.OPEN, Wait.REQUEST) or (
            state.wait is Wait.FIELD and script.slot(state.slot).type == "text"
        )

    def _understand(self, reader: Understander) -> Meaning:
        return reader.understand(
            "" if self.heard.keypad else self.heard.text,
            yes_no=self.yes_no or self.over,
            about=self.about or (AN_ACTION if self._consents() else None),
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
        heeded = {name.removeprefix("not ") for name in (*self._routes(), *self.flow.answers, self.about)}
        return bool(own) and own.isdisjoint(heeded)

    def decision(self, opted_out: bool) -> Decision:
        opt_out, no_recording = "do_not_call" in self.intents, "no_recording" in self.intents
        opt_out |= opted_out and "callback" not in self.intents  # Only "... before six" undoes it.
        if opt_out or no_recording:
            move = self._beside_refusal(opt_out)
        elif self.over:
            move = self._after_farewell()
        else:
            move = self._intent() or self._machine() or self._aside() or self._answer()
            if move.do is Do.GO and self.state.wait is Wait.REQUEST and self.meaning.unknown:
                move = Move(Do.REQUEST, move.step)  # "There's been an accident, get me a person" is both.
        return Decision(move, self._language(), self._is_clear(move), opt_out, no_recording)

    def _is_clear(self, move: Move) -> bool:
        if self.heard.keypad or holds_turn(self.heard.text, self.script.languages):
            return self.heard.keypad
        if move.do is Do.FILL:  # "Tomorrow" or "two hundred" may well go on.
            slots = [self.script.slot(name) for name in move.found]
            return all(slot.type == "choice" or slot.length for slot in slots)
        return move.do not in (Do.CLARIFY, Do.CONSULT, Do.REQUEST) and self.meaning.clear

    def _asked_language(self) -> str | None:
        codes = (code for code in self.profile.languages if code.partition("-")[0] == self.meaning.language)
        return next(codes, None) if "language" in self.intents else None

    def _language(self) -> str:
        if self.heard.keypad or len(self.profile.languages) == 1:
            return self.state.lang
        spoken = self.profile.understander.detect_language(self.heard.text, among=self.profile.languages)
        wanted = self._asked_language() or spoken or self.state.lang
        same = wanted.partition("-")[0] == self.state.lang.partition("-")[0]
        return self.state.lang if same else wanted  # Words cannot tell en-IN from en-US.

    def _beside_refusal(self, opt_out: bool) -> Move:
        """The "no" in "no, don't call me" answers nothing, but "cancel it and don't call again" counts."""
        if opt_out:
            self.intents = [intent for intent in self.intents if intent not in ("callback", "human")]
        if self.over:
            return self._intent() or (
                self._reopen() if self.about in self.meaning.negated else Move(Do.LEAVE)
            )
        if self.yes_no and self.answer == "yes" and (self.about in self.meaning.intents or not opt_out):
            return self._answer()
        half_answered = self.about and self.answer == "mixed"
        return self._intent() or Move(Do.LEAVE if opt_out and not half_answered else Do.ASIDE)

    def _routes(self) -> dict[str, str]:
        return self.flow.anytime if self.over else self.flow.anytime | self.step.on

    def _intent(self) -> Move | None:
        """The first of the profile's routes that the words ask for."""
        asked = {*self.intents, *(f"not {intent}" for intent in self.meaning.negated)}
        if self.heard.keypad and self.state.wait is not Wait.FIELD:
            asked = {self.heard.text}
        for intent, target in self._routes().items():
            if intent == self.about and intent in self.meaning.intents:
                break  # We are already seeing to that, and it outranks the rest.
            if intent in asked and target != self.state.step:
                return self._go(target)
        return None

    def _go(self, target: str) -> Move:
        """Go to a step, with those of its fields that the same words gave."""
        step = self.flow.steps[target]
        while not (step.waits or step.tool or step.branch or step.transfer or step.end):
            step = self.flow.steps[step.next]
        found = read_fields(self.script, self.state, self.heard, step.collect)
        allowed = {name: value for name, value in found.items() if not self._objection(name, value)}
        return Move(Do.GO, target, allowed)

    def _objection(self, name: str, value: object) -> str:
        return objection(self.script.slot(name), value, self.script.now)

    def _machine(self) -> Move | None:
        """A recording may open with a yes, which must not lead on to the details."""
        guarded = self.yes_no and self.script.withheld(self.state)
        if guarded and machine_kind(self.heard.text, self.script.languages):
            return Move(Do.ASIDE, text=self.profile.lines["screener"])
        return None

    def _aside(self) -> Move | None:
        if "language" in self.intents:
            known = self._asked_language()
            return Move(Do.RESTATE) if known else Move(Do.ASIDE, text=self.profile.lines["one_language"])
        if "robot" in self.intents:
            return Move(Do.ASIDE, text=self.flow.answers.get("robot") or self.profile.lines["robot"])
        decided = self.yes_no and self.answer in ("yes", "no") and not self.meaning.question
        incidental = self.free_text and self.meaning.unknown > 0
        for intent, text in self.flow.answers.items():
            if intent in self.intents and (self.meaning.question or not (incidental or decided)):
                secret = self.script.would_disclose(self.state, text)
                return Move(Do.ASIDE, text=self.profile.lines["withheld"] if secret else text)
        if incidental or self.meaning.unknown > 2 * FEW_WORDS:
            return None
        if "repeat" in self.intents:
            return Move(Do.REPEAT)
        if "wait" in self.intents and not (self.over or decided or self._fields()):
            return Move(Do.PAUSE)
        if "who" in self.intents:
            return Move(Do.ASIDE, text=self.profile.lines["who"])
        if self.intents == ["hello"] and not decided and not self.meaning.unknown and not self._fields():
            return Move(Do.ASIDE, text=self.profile.lines["here"])
        return None

    def _fields(self, names: Sequence[str] | None = None) -> dict[str, object]:
        """The new values in the words, other than free text."""
        asked = self.state.slot if self.state.wait in (Wait.FIELD, Wait.READ_BACK) else ""
        if self.script.slot(asked).type == "text" or (self.heard.keypad and self.yes_no):
            asked = ""
        found = read_fields(self.script, self.state, self.heard, names or self.step.collect, asked)
        return {name: value for name, value in found.items() if self.state.values.get(name) != value}

    def _fill(self, found: dict[str, object]) -> Move:
        for name, value in found.items():
            if line := self._objection(name, value):
                return Move(Do.CLARIFY, text=self.profile.lines[line])
        return Move(Do.FILL, found=found)

    def _unclear(self) -> Move:
        if self.heard.keypad or self.script.slot(self.state.slot).secret or not self.heard.text.strip():
            return Move(Do.CLARIFY)
        hedged = self.answer in ("unsure", "conditional", "mixed") and not self.meaning.question
        text = self.profile.lines["be_sure"] if hedged and self.yes_no else ""
        return Move(Do.CONSULT, text=text, question=self.meaning.question)

    def _answer(self) -> Move:
        match self.state.wait:
            case Wait.FIELD:
                return self._field()
            case Wait.OPEN | Wait.REQUEST:
                return self._free()
            case Wait.TRANSFER:
                return Move(Do.GO, self.state.step)
            case Wait.READ_BACK | Wait.SUMMARY | Wait.CHANGE if found := self._fields():
                return self._fill(found)
            case Wait.CHANGE:
                named = [
                    name for name in self.step.collect if name.replace("_", " ") in self.heard.text.lower()
                ]
                return Move(Do.REJECT, found=dict.fromkeys(named or self.step.collect))
        return self._yes_or_no() or self._menu() or self._unclear()

    def _yes_or_no(self) -> Move | None:
        own_question = self.state.wait is Wait.ANSWER
        invites = own_question and self._opens_with_yes()
        if self.meaning.question and (self.meaning.unknown or not invites):
            return None
        if self.yes_no and (self.answer == "yes" or invites):
            if self.heard.early or self.state.unheard:
                return Move(Do.ASIDE)
            return self._go(self.step.yes) if own_question else Move(Do.ACCEPT)
        if self.answer == "no" and not own_question:
            return self._other_choice() or Move(Do.REJECT)
        leaving = not self.yes_no and "goodbye" in self.intents and not self.meaning.unknown
        return self._go(self.step.no) if self.step.no and (self.answer == "no" or leaving) else None

    def _other_choice(self) -> Move | None:
        """As in "No, the evening one", where a no leads back to the step that collects it."""
        if self.state.wait is not Wait.CONSENT or not (self.step.tool and self.step.no):
            return None
        move = self._go(self.step.no)
        other = [
            name for name, value in move.found.items() if self.state.values.get(name) not in (None, value)
        ]
        return move if other else None

    def _opens_with_yes(self) -> bool:
        """As in "Yes, this is Asha", "Yes, what is it?" or "Okay, but be quick"."""
        said = words(self.heard.text)
        if not self.step.lenient or self.answer not in (None, "mixed") or len(said) > ONE_SENTENCE:
            return False
        answers = [self.profile.understander.understand(word).answer for word in said]
        return answers[:1] == ["yes"] and "no" not in answers

    def _menu(self) -> Move | None:
        """At a menu, a looser match is worth having, since the next step asks before it acts."""
        if self.yes_no or self.heard.keypad:
            return None
        intent = self.profile.understander.match_intent(
            self.heard.text, among=[name for name in self.step.on if name in self.profile.spec.intents]
        )
        if intent:
            return self._go(self.step.on[intent])
        return Move(Do.ASIDE) if self.answer == "yes" and not self.meaning.unknown else None

    def _field(self) -> Move:
        name = self.state.slot
        slot = self.script.slot(name)
        bare = self.answer is not None and not self.meaning.unknown and not self.intents
        declined = bare and self.answer == "no"
        if slot.type == "text" and not (self.heard.keypad or self.meaning.question or bare):
            found = read_fields(self.script, self.state, self.heard, (), name)
        else:
            found = self._fields()
        if found:
            return self._fill(found)
        if declined and self.step.no:
            return self._go(self.step.no)
        again = any(self._routes().get(intent) == self.state.step for intent in self.intents)
        vague = (bare or again) and not names_a_day(self.script, self.heard.text)
        if slot.optional and (vague or self.heard.keypad):
            return Move(Do.FILL, found={name: None})
        return self._unclear()

    def _free(self) -> Move:
        """After a model's own question, or the gateway's, a no is an answer and not a goodbye."""
        ours = self.state.wanted is None
        leaving = "goodbye" in self.intents or (self.answer == "no" and ours)
        if self.step.no and leaving and not self.meaning.unknown and (ours or self.state.wait is Wait.OPEN):
            return self._go(self.step.no)
        if self.state.wait is Wait.REQUEST:
            return Move(Do.REQUEST)
        return Move(Do.CONSULT, question=self.meaning.question)

    def _after_farewell(self) -> Move:
        """Thanks and agreement change nothing. Anything that may be an objection reopens the question."""
        path = self.state.path
        for name in reversed(path):
            collect = self.flow.steps[name].collect
            if collect and (found := self._fields(collect)) and self._fill(found).do is Do.FILL:
                return Move(Do.GO, name, found)
        if (move := self._intent()) and move.step not in path:
            return move
        if self.heard.keypad:
            return Move(Do.REOPEN if self.answer == "no" else Do.LEAVE)
        protests = self.meaning.denies and self.meaning.question  # "No, how much?", but not "No problem".
        hedges = self.answer in ("unsure", "conditional", "mixed")
        if protests or hedges or "wait" in self.intents or self.about in self.meaning.negated:
            return self._reopen()
        if self.about and self._never_heard():
            return self._reopen()
        if aside := self._aside():
            return replace(aside, do=Do.REPEAT) if aside.do is Do.RESTATE else aside
        if self.meaning.question:
            puzzled = self.about and len(words(self.heard.text)) <= FEW_WORDS  # "Why?"
            return self._reopen() if puzzled else Move(Do.CONSULT, question=True)
        kind = listener_kind(self.heard.text, self.script.languages)
        parting = move or self.answer == "yes" or "goodbye" in self.intents or kind == "backchannel"
        refuses = (self.answer == "no" or kind == "objection") and not parting
        reverses = bool(self.about) and self.answer == "no"
        unread = (
            self.meaning.unknown > FEW_WORDS if parting else self.meaning.unknown > 1 or self.meaning.tells
        )
        return self._reopen() if refuses or reverses or unread else Move(Do.LEAVE)

    def _never_heard(self) -> bool:
        """Signs that the last yes only answered the phone: "go on", "who is this?", an early "hello"."""
        checks_line = self.heard.early and self.intents == ["hello"]
        return self.meaning.invites or "who" in self.intents or checks_line

    def _reopen(self) -> Move:
        """An action that had its own yes goes back to that question, or past it if the answer is now no."""
        for name in reversed(self.state.path) if self.about else ():
            step = self.flow.steps[name]
            if step.tool and step.confirm and step.about == self.about:
                withdrawn = self.answer == "no" or self.about in self.meaning.negated
                return Move(Do.REOPEN, step.no if withdrawn and step.no else name)
        return Move(Do.REOPEN)
