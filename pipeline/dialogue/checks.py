"""The engine's own short questions: "Is there something to change?", "Shall we stop calling you?"."""

from dataclasses import replace

from haanji.pipeline.dialogue.moves import Moves
from haanji.pipeline.dialogue.reading import CHANGE, KEYS, LIKELY, SURE, Reading
from haanji.pipeline.dialogue.state import Check, Decision, Do, Move, Verdict, Wait
from haanji.pipeline.language.lexicon import AFFIRM
from haanji.pipeline.language.words import words

ANYTHING_TO_CHANGE = "anything_to_change"
_ALL_IS_WELL = frozenset({"agree", "mild", "untroubled"})


def check_request(moves: Moves) -> Move:
    """Ask whether the caller meant to opt out, stop the recording or be put through."""
    intent, lang = moves.turn.to_check, moves.state.lang
    said = moves.turn.by_rules
    presumed = (intent in said.intents or said.denies) and (moves.turn.confidence or 0) >= SURE
    if intent == "do_not_call":
        return _ask("check_do_not_call", Decision(Move(Do.LEAVE), lang, opt_out=True), presumed)
    if intent == "no_recording":
        return _ask("check_no_recording", Decision(Move(Do.ASIDE), lang, no_recording=True), presumed)
    return _ask("check_human", Decision(moves.go(moves.turn.routes[intent]), lang))


def check_remark(moves: Moves, remark: str) -> Move:
    """Ask whether words that we could not act on change what was read out."""
    return _ask(ANYTHING_TO_CHANGE, Decision(_take_change(moves, remark), moves.state.lang, remark=""))


def after_hang_up(decision: Decision) -> Decision:
    """A caller who has hung up cannot be asked. A likely refusal is honoured, and any other is passed on."""
    check = decision.move.check
    if check is None or check.line == ANYTHING_TO_CHANGE:
        return decision
    if check.presumed:
        return replace(check.if_yes, verdict=decision.verdict)
    return replace(decision, verdict=replace(decision.verdict, remark="unplaced"))


def _ask(line: str, if_yes: Decision, presumed: bool = False) -> Move:
    return Move(Do.CHECK, check=Check(line, if_yes, presumed))


def _take_change(moves: Moves, remark: str) -> Move:
    target = moves.turn.routes.get(CHANGE)
    if moves.state.wait in (Wait.READ_BACK, Wait.SUMMARY):
        return Move(Do.REJECT)
    return moves.go(target, remark) if target else Move(Do.HAND_OVER)


def answer_check(moves: Moves, check: Check, usual: Decision) -> Decision:
    """What a turn does when it follows a check. `usual` is what it would have done at the step's question."""
    turn, lang = moves.turn, usual.lang
    if usual.move.do in (Do.REPEAT, Do.RESTATE):
        return replace(usual, move=Move(Do.CHECK, check=check))
    asks_about_remark = check.line == ANYTHING_TO_CHANGE
    if (moves.intent and moves.intent != AFFIRM) or usual.opt_out or usual.no_recording:
        return usual
    answer = _wants_change(turn) if asks_about_remark else _agrees(turn)
    if answer is not None and turn.heard.early:  # It may answer the question before.
        return replace(usual, move=Move(Do.CHECK, check=check), remark=None)
    verdict = Verdict("yes" if answer else "no", confidence=1)
    if answer:
        return replace(check.if_yes, lang=lang, clear=usual.clear, needs_reader=False, verdict=verdict)
    if answer is False:
        remark = "" if asks_about_remark else None
        return replace(usual, move=Move(Do.ASIDE), remark=remark, verdict=verdict)
    if not asks_about_remark:
        return replace(usual, move=Move(Do.CHECK, check=check)) if usual.verdict.meaning is None else usual
    if turn.meaning.question or turn.answer == "unsure" or not words(turn.heard.text):
        return usual
    both = f"{moves.state.remark} {turn.heard.text}"  # These words say what is to change.
    return replace(
        usual, move=_take_change(moves, both), remark="", verdict=Verdict(CHANGE, remark="correction")
    )


def _agrees(turn: Reading) -> bool | None:
    """The first word decides, as "Yes, don't call" and "No, go on" both mix a yes with a no."""
    if turn.heard.keypad:
        return {"yes": True, "no": False}.get(KEYS.get(turn.heard.text, ""))
    meaning = turn.rules.understand(turn.heard.text)
    first = turn.rules.consent("".join(words(turn.heard.text)[:1]))
    if turn.by_rules.question or "contrast" in meaning.signs:
        return None
    return first if first is not None else turn.rules.consent(turn.heard.text)


def _wants_change(turn: Reading) -> bool | None:
    """A "no", "nothing" or "it's all correct" says that there is no change. A bare yes says that there is."""
    meaning, guess = turn.by_rules, turn.guess
    if turn.heard.keypad:
        return _agrees(turn)
    if turn.suspicion() or meaning.question or meaning.answer == "unsure":
        return None
    plain = not meaning.unknown or bool(
        guess and guess.chance("yes", "no", "goodbye") >= (SURE if meaning.strange else LIKELY)
    )
    if not plain:
        return None
    if meaning.denies or meaning.signs & _ALL_IS_WELL or "goodbye" in meaning.intents:
        return False
    return True if meaning.leans_yes else None
