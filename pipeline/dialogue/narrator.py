"""Turns a model's stream of text into the phrases of a reply."""

from haanji.pipeline.dialogue.contract import Say
from haanji.pipeline.dialogue.walker import Walker
from haanji.pipeline.language.speakable import speakable
from haanji.pipeline.llm.clauses import ClauseSplitter

OPENER_WORDS = 3
"""Models begin many replies with the same few words, such as "Of course,", so those are cached."""
SENTENCE_ENDS = (".", "!", "?", "।")


class Narrator:
    """One for each request. It stops speaking at the sentence that passes `flow.spoken_words`."""

    def __init__(self, walker: Walker, *, may_ask: bool) -> None:
        self.said: list[str] = []
        self._turn, self._lang, self._folder = walker.turn, walker.state.lang, walker.script.languages
        self._words_left = self._most_words = walker.script.flow.spoken_words
        self._may_ask = may_ask
        self._splitter = ClauseSplitter(self._folder)

    def feed(self, delta: str) -> None:
        for clause in self._splitter.feed(delta):
            self._say(clause)

    def finish(self) -> None:
        for clause in self._splitter.finish():
            self._say(clause)

    def _say(self, clause: str) -> None:
        mid_sentence = self.said and not self.said[-1].endswith(SENTENCE_ENDS)
        too_long = self._words_left <= (-self._most_words if mid_sentence else 0)
        if too_long or (clause.endswith("?") and not self._may_ask):
            return
        count = len(clause.split())
        opener = not self.said and count <= OPENER_WORDS
        self._turn.add([Say(clause, speakable(clause, self._lang, self._folder), self._lang, recurs=opener)])
        self.said.append(clause)
        self._words_left -= count
