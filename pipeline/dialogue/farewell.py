"""Decides whether words said over the goodbye are an objection. Thanks and agreement change nothing."""

from dataclasses import replace

from haanji.pipeline.dialogue.moves import Moves
from haanji.pipeline.dialogue.reading import SURE
from haanji.pipeline.dialogue.state import Do, Move
from haanji.pipeline.language.cues import listener_kind
from haanji.pipeline.language.words import words
from haanji.pipeline.profile.steps import ToolStep

FEW_WORDS = 2


def after_farewell(moves: Moves) -> Move:
    """Anything that may be an objection reopens the question."""
    turn, path = moves.turn, moves.state.path
    for name in reversed(path):
        collect = turn.flow.steps[name].wanted
        if collect and (found := moves.fields(collect)) and moves.fill(found).do is Do.FILL:
            return Move(Do.GO, name, found)
    route = moves.route()
    just_busy = moves.state.settled and moves.intent == "callback"
    if route and route.step not in path and not just_busy:
        return route
    if moves.state.settled:  # A no is about the optional step, and leaves the outcome alone.
        return Move(Do.REOPEN if moves.withdraws() else Do.LEAVE)
    if turn.heard.keypad:
        return Move(Do.REOPEN if turn.answer == "no" else Do.LEAVE)
    if _objects(moves) or (turn.about and _never_heard(moves)):
        return reopen(moves)
    if aside := moves.aside():
        return replace(aside, do=Do.REPEAT) if aside.do is Do.RESTATE else aside
    if turn.meaning.question:
        puzzled = turn.about and len(words(turn.heard.text)) <= FEW_WORDS  # "Why?"
        return reopen(moves) if puzzled else Move(Do.CONSULT, question=True)
    return Move(Do.LEAVE) if _only_parts(moves, routed=route is not None) else reopen(moves)


def reopen(moves: Moves) -> Move:
    """An action that had its own yes goes back to that question, or past it if the answer is now no."""
    turn = moves.turn
    for name in reversed(moves.state.path) if turn.about else ():
        step = turn.flow.steps[name]
        if isinstance(step, ToolStep) and step.confirm and step.about == turn.about:
            withdrawn = turn.answer == "no" or turn.about in turn.meaning.negated
            return Move(Do.REOPEN, step.no if withdrawn and step.no else name)
    return Move(Do.REOPEN)


def _objects(moves: Moves) -> bool:
    turn, meaning = moves.turn, moves.turn.meaning
    protests = meaning.denies and meaning.question  # "No, how much?", but not "No problem".
    hedges = turn.answer in ("unsure", "conditional", "mixed")
    return protests or hedges or "wait" in turn.intents or turn.about in meaning.negated


def _never_heard(moves: Moves) -> bool:
    """Signs that the last yes only answered the phone: "go on", "who is this?", an early "hello"."""
    turn = moves.turn
    checks_line = turn.heard.early and turn.intents == ["hello"]
    return "invite" in turn.meaning.signs or "who" in turn.intents or checks_line


def _only_parts(moves: Moves, *, routed: bool) -> bool:
    """Whether the words are no more than thanks, agreement or a goodbye."""
    turn, meaning, guess = moves.turn, moves.turn.by_rules, moves.turn.guess
    kind = listener_kind(turn.heard.text, turn.script.languages)
    parting = routed or turn.answer == "yes" or "goodbye" in turn.intents or kind == "backchannel"
    refuses = (turn.answer == "no" or kind == "objection") and not parting
    reverses = bool(turn.about) and turn.answer == "no"
    unread = meaning.unknown > FEW_WORDS if parting else meaning.unknown > 1 or meaning.tells
    if guess and not meaning.strange and guess.chance("thanks", "goodbye") >= SURE:
        unread = False
    return not (refuses or reverses or unread or turn.suspicion())
