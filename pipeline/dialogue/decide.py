"""Decides what a caller's turn does where the conversation stands. Nothing here changes anything.

Rules settle a turn only when they account for all of it. Otherwise the decision says `needs_reader`, and is
made again with the learned reader's guess. Words that nobody could place are asked about, and never dropped.
"""

from dataclasses import replace

from haanji.pipeline.dialogue.checks import answer_check, check_remark, check_request
from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.dialogue.farewell import after_farewell, reopen
from haanji.pipeline.dialogue.moves import Moves
from haanji.pipeline.dialogue.reading import CHANGE, LIKELY, Readers, Reading
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import Decision, Do, Move, State, Verdict, Wait, Why
from haanji.pipeline.language.cues import holds_turn
from haanji.pipeline.language.packs import language_code
from haanji.pipeline.language.words import words

MAX_CHARACTERS = 2000
"""Several minutes of speech. A longer turn is not read at all: the part left out could reverse the rest."""
STRAY_WORDS = 3
"""So few words, with no yes among them, are more likely noise than a remark."""
TYPED = {"y": "yes", "n": "no"}
_UNPLACED = (Do.CONSULT, Do.CLARIFY, Do.REOPEN)
_STAYS = (Do.ASIDE, Do.RESTATE, Do.REPEAT, Do.PAUSE, Do.CLARIFY)


def decide(
    script: Script, state: State, heard: Heard, readers: Readers, *, opted_out: bool = False
) -> Decision:
    """`opted_out` says that the first part of these words was taken as a refusal to be called."""
    if state.wait is Wait.NOTHING:
        return Decision(Move(Do.LEAVE), state.lang)
    if len(heard.text) > MAX_CHARACTERS:
        move = Move(Do.REOPEN if state.wait is Wait.FAREWELL else Do.CLARIFY)
        return Decision(move, state.lang, remark=heard.text, verdict=Verdict(remark="unplaced"))
    if heard.confidence is None and (state.check or script.is_yes_no(state)):  # So it was typed.
        heard = replace(heard, text=TYPED.get(heard.text.strip().lower(), heard.text))
    moves = Moves(Reading(script, state, heard, readers))
    decision = _decision(moves, opted_out)
    if state.check:
        decision = answer_check(moves, state.check, decision)
    return _if_doubtful(moves, decision) if heard.doubtful else decision


def _decision(moves: Moves, opted_out: bool) -> Decision:
    turn = moves.turn
    opt_out, no_recording = "do_not_call" in turn.intents, "no_recording" in turn.intents
    opt_out |= opted_out and "callback" not in turn.intents  # Only "... before six" undoes it.
    if opt_out or no_recording:
        move = _beside_refusal(moves, opt_out)
    else:
        move = after_farewell(moves) if turn.over else moves.choose()
        if turn.to_check and not (move.do is Do.FILL and not turn.free_text):
            move = check_request(moves)
    verdict = _verdict(moves, move)
    needs_reader, clear = _needs_reader(moves, move), _is_clear(moves, move)
    move, remark = _keep_remark(moves, move, verdict.remark)
    return Decision(move, _language(moves), clear, opt_out, no_recording, remark, needs_reader, verdict)


def _beside_refusal(moves: Moves, opt_out: bool) -> Move:
    """The "no" in "no, don't call me" answers nothing, but "cancel it and don't call again" counts."""
    turn = moves.turn
    if opt_out:
        turn.intents = [intent for intent in turn.intents if intent not in ("callback", "human")]
    if turn.over:
        return moves.route() or (reopen(moves) if turn.about in turn.meaning.negated else Move(Do.LEAVE))
    if turn.yes_no and turn.answer == "yes" and (turn.about in turn.meaning.intents or not opt_out):
        return moves.answer()
    half_answered = turn.about and turn.answer == "mixed"
    return moves.route() or Move(Do.LEAVE if opt_out and not half_answered else Do.ASIDE)


def _needs_reader(moves: Moves, move: Move) -> bool:
    turn, meaning = moves.turn, moves.turn.by_rules
    secret = moves.script.slot(moves.state.slot).secret or (moves.state.wanted and moves.state.wanted.secret)
    if turn.guess or turn.heard.keypad or turn.model_decides or secret or not turn.heard.text.strip():
        return False
    own = [intent for intent in meaning.intents if intent in turn.rules.examples]
    if len(own) > 1 or any(map(turn.is_lasting, meaning.intents)):
        return True
    if move.do is Do.FILL and not turn.free_text:
        return False
    return bool(meaning.unknown) or move.do in _UNPLACED


def _is_clear(moves: Moves, move: Move) -> bool:
    turn = moves.turn
    if turn.heard.keypad or holds_turn(turn.heard.text, turn.script.languages):
        return turn.heard.keypad
    if move.do is Do.FILL:  # "Tomorrow" or "two hundred" may well go on.
        slots = [turn.script.slot(name) for name in move.found]
        return all(slot.type == "choice" or slot.length for slot in slots)
    settles = move.do not in (Do.CLARIFY, Do.CONSULT, Do.REQUEST)
    return settles and turn.by_rules.clear and not turn.by_rules.unknown


def _language(moves: Moves) -> str:
    turn, lang = moves.turn, moves.state.lang
    if turn.heard.keypad or len(turn.profile.languages) == 1:
        return lang
    spoken = turn.rules.detect_language(turn.heard.text, among=turn.profile.languages)
    wanted = moves.asked_language() or spoken or lang
    return (
        lang if language_code(wanted) == language_code(lang) else wanted
    )  # Words cannot tell en-IN from en-US.


def _verdict(moves: Moves, move: Move) -> Verdict:
    turn = moves.turn
    meaning = _meaning(moves, move)
    why: Why | None = None
    if not (turn.model_decides or turn.heard.keypad or turn.heard.doubtful or turn.free_text):
        why = turn.suspicion() if move.do is not Do.FILL else None
        if meaning is None and (turn.by_rules.unknown or turn.names_a_detail()) and not turn.meaning.question:
            why = why or "unplaced"
    if moves.intent == CHANGE:
        why = why or "correction"
    if meaning is None:
        return Verdict(None, "encoder" if turn.guess else "rules", None, why)
    if turn.confidence is None:
        return Verdict(meaning, "rules", 1, why)
    return Verdict(meaning, "encoder", round(turn.confidence, 2), why)


def _meaning(moves: Moves, move: Move) -> str | None:
    """What the turn was taken for, in the words that a profile uses."""
    turn = moves.turn
    if move.do is Do.CONSULT and moves.intent:  # It was understood, but the profile has no answer to it.
        return None
    refusals = (intent for intent in turn.intents if intent in ("do_not_call", "no_recording"))
    if named := next(refusals, "") or (turn.to_check if move.do is Do.CHECK else moves.intent):
        return named
    if move.do in (Do.FILL, Do.REQUEST):
        return ", ".join(move.found) or "request"
    if move.do in _UNPLACED:
        return turn.answer if turn.answer in ("unsure", "no") else None
    if turn.answer in ("yes", "no"):
        return turn.answer
    return "goodbye" if move.do is Do.LEAVE else "yes" if move.step == turn.step.yes != "" else "other"


def _keep_remark(moves: Moves, move: Move, why: Why | None) -> tuple[Move, str | None]:
    """Hold on to words that may change what is agreed, and ask about them before any yes acts."""
    turn, held = moves.turn, moves.state.remark
    if moves.intent == CHANGE:
        return (moves.go(move.step, f"{held} {move.words}") if held and move.do is Do.GO else move), ""
    agrees = move.do is Do.ACCEPT or (move.do is Do.GO and move.step == turn.step.yes)
    if held and agrees and turn.consents and not turn.step.undoes:
        return check_remark(moves, held), None
    if not why or turn.step.undoes or (why == "unplaced" and not _may_matter(turn)):
        return move, None
    if move.do in (Do.GO, Do.REJECT) and not agrees:
        return move, None  # A no, or another route, has left the question that it was about.
    remark = f"{held} {turn.heard.text}".strip()
    for_the_model = turn.has_model and (why == "unplaced" or not turn.by_rules.leans_yes)
    answered_elsewhere = for_the_model or (turn.meaning.question and why != "correction")
    if move.do is Do.CONSULT and turn.yes_no and not answered_elsewhere:
        return check_remark(moves, remark), remark
    return move, remark


def _may_matter(turn: Reading) -> bool:
    """Whether unplaced words at a question that acts are more than noise, a doubt or a badly heard yes."""
    meaning, guess = turn.by_rules, turn.guess
    if not (turn.consents or (turn.over and turn.about)) or "garbled" in meaning.signs:
        return False
    if turn.names_a_detail() and (meaning.leans_yes or not turn.has_model):
        return True
    if not meaning.strange or (guess and guess.chance("unsure") >= LIKELY):
        return False
    return (
        meaning.leans_yes
        or meaning.answer == "no"
        or (len(words(turn.heard.text)) > STRAY_WORDS and not turn.has_model)
    )


def _if_doubtful(moves: Moves, decision: Decision) -> Decision:
    """What is left of a decision when the words may not be the caller's: anything lasting is asked again."""
    move, state = decision.move, moves.state
    if state.check:
        move = Move(Do.CHECK, check=state.check)
    elif moves.turn.over:
        move = Move(Do.REOPEN) if move.do in (Do.GO, Do.CHECK) else move
    elif decision.opt_out or decision.no_recording or not (move.do in _STAYS or _only_asks(moves, move)):
        move = Move(Do.CLARIFY)
    kept = move == decision.move
    return replace(
        Decision(move, state.lang, decision.clear and kept, needs_reader=decision.needs_reader),
        verdict=replace(decision.verdict, remark=None) if kept else Verdict("doubtful"),
    )


def _only_asks(moves: Moves, move: Move) -> bool:
    """Whether a move leads to another question with nothing done on the way."""
    if move.do is not Do.GO or move.found or moves.script.flow.commits(move.step):
        return False
    return bool(moves.turn.landing(move.step).ask)
