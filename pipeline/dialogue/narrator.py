"""Turns a model's stream of text into the phrases of a reply."""

from haanji.pipeline.dialogue.contract import Say
from haanji.pipeline.dialogue.walker import Walker
from haanji.pipeline.language.speakable import speakable
from haanji.pipeline.llm.clauses import ClauseSplitter

OPENER_WORDS = 3
"""Models begin many replies with the same few words, such as "Of course,", so those are cached."""
SENTENCE_ENDS = (".", "!", "?", "।")


class Narrator:
    """One for each request. It stops speaking at the sentence that passes `flow.spoken_words`.

    The caller is waiting for the first sentence, so that goes to the voice a few words at a time. Later
    ones are written well before they are due. Where questions are left unsaid, each clause is waited for.
    """

    def __init__(self, walker: Walker, *, may_ask: bool) -> None:
        self.said: list[str] = []
        self._turn, self._lang, self._folder = walker.turn, walker.state.lang, walker.script.languages
        self._words_left = self._most_words = walker.script.flow.spoken_words
        self._may_ask = self._streaming = may_ask
        self._splitter = ClauseSplitter(self._folder)
        self._begun = self._begun_spoken = ""
        """The part of an unfinished sentence that the voice already has."""

    def feed(self, delta: str) -> None:
        for clause in self._splitter.feed(delta):
            self._say(clause)
        if self._streaming and (piece := self._splitter.piece()):
            self._say(piece, whole=False)

    def finish(self) -> None:
        self._streaming = False
        for clause in self._splitter.finish():
            self._say(clause)

    def _say(self, text: str, *, whole: bool = True) -> None:
        mid_sentence = self.said and not self.said[-1].endswith(SENTENCE_ENDS)
        too_long = self._words_left <= (-self._most_words if mid_sentence else 0)
        if too_long or (text.endswith("?") and not self._may_ask):
            self.end_sentence()
            return
        count, ends = len(text.split()), whole and text.endswith(SENTENCE_ENDS)
        opener = whole and not self.said and count <= OPENER_WORDS
        continues = self._streaming and not (ends or opener)
        # How a number is read depends on the words before it, as in "your PIN code is 560034".
        sentence = f"{self._begun} {text}".strip()
        all_spoken = speakable(sentence, self._lang, self._folder)
        if all_spoken.startswith(self._begun_spoken):
            spoken = all_spoken[len(self._begun_spoken) :].strip()
        else:
            spoken = speakable(text, self._lang, self._folder)
        self._turn.add([Say(text, spoken, self._lang, recurs=opener, continues=continues)])
        self._begun, self._begun_spoken = (sentence, all_spoken) if continues else ("", "")
        self._streaming &= not ends or opener
        self.said.append(text)
        self._words_left -= count

    def end_sentence(self) -> None:
        """Call this however the stream ends, since the voice waits for it."""
        if self._begun:
            self._turn.add([Say("", "", self._lang, recurs=False)])
            self._begun = self._begun_spoken = ""
