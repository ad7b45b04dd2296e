"""Writes down how a caller's turn was read, and any words in it that a person should see."""

from haanji.pipeline.dialogue.state import Decision, Do, Verdict, Wait, Why
from haanji.pipeline.dialogue.walker import Walker

_PUZZLED = ("unknown", "clarify", "be_sure", "give_up")


class TurnRecord:
    """Made before the turn is acted on. `words` are the caller's, as they may be stored."""

    def __init__(self, walker: Walker, words: str) -> None:
        self._walker, self._words, self._step = walker, words, walker.state.step

    def remark(self, why: Why | None) -> None:
        if why:
            self._walker.log.event("remark", words=self._words, step=self._step, why=why)

    def reading(self, decision: Decision, *, has_model: bool) -> None:
        """A turn that was passed on to the model or the FAQ is judged by the reply that it got."""
        verdict, move = decision.verdict, decision.move
        if move.do is Do.CONSULT and verdict.meaning is None:
            if self._was_answered(has_model):
                verdict = Verdict("answered", "model" if has_model else "rules")
            elif move.question and not verdict.remark:
                self.remark("question")
        self._walker.log.event(
            "reading",
            text=self._words,
            step=self._step,
            meaning=verdict.meaning,
            reader=verdict.reader,
            confidence=verdict.confidence,
        )

    def _was_answered(self, has_model: bool) -> bool:
        script, state, said = self._walker.script, self._walker.state, self._walker.turn.phrases
        gave_up = state.wait is Wait.FAREWELL and state.step != self._step and not has_model
        puzzled = {say.text for name in _PUZZLED for say in script.line(state, name)}
        return bool(said) and said[0].text not in puzzled and not gave_up
