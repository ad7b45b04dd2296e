"""One call's searches. It remembers its last answer, so that "how much salt?" and "what next?" follow on."""

import asyncio
import logging
import re
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from haanji.pipeline.actions.context import in_language
from haanji.pipeline.dialogue.knowledge import Passage
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.knowledge.bm25 import Floats, terms
from haanji.pipeline.knowledge.embeddings import Embedder
from haanji.pipeline.knowledge.index import Index
from haanji.pipeline.language.words import words

logger = logging.getLogger(__name__)

MOST_PASSAGES = 3
FOR_A_MODEL = 0.5
"""A model can tell that a passage is no use, so it is shown those with this share of the least fit."""
DOUBTFUL = 0.1
"""An answer that passes the least fit by less than this is offered as the closest there is."""
CLEAR_LEAD = 0.03
"""A doubtful answer must also be this far ahead of the next, or it is a guess between the two."""
TITLE_ONLY = 0.12
"""What a subject's opening passage loses when the question is about some detail that it does not mention."""
SAME_SUBJECT, SAME_SUBJECT_WORDS = 0.07, 0.25
_GO_ON = re.compile(
    r"\b(next|continue|(go|carry|read) on|keep going|then what|and then|after that|tell me more|aage|आगे)\b"
)
_ONLY_GO_ON = frozenset(terms("next continue go carry read keep going after more step come done aage आगे"))
_CLOSEST = {"en": "Here's the closest I have.", "hi": "इससे मिलती-जुलती जानकारी यह है।"}
_END = {"en": "That's all there is on that.", "hi": "इस बारे में इतना ही है।"}
_PAGE = {"en": "That's on page {}.", "hi": "यह पेज {} पर है।"}


class Reader:
    """Implements `haanji.pipeline.dialogue.knowledge.Knowledge`."""

    def __init__(self, index: Index, embedder: Embedder | None, threads: Executor, min_fit: float) -> None:
        self._index, self._embedder, self._threads, self._min_fit = index, embedder, threads, min_fit
        self._last: int | None = None

    async def search(self, question: str, lang: str) -> list[Passage]:
        telling = set(terms(question))
        if self._last is not None and telling <= _ONLY_GO_ON and _GO_ON.search(" ".join(words(question))):
            subjects, after = self._index.subjects, self._last + 1
            if after == len(subjects) or subjects[after] != subjects[self._last]:
                return [Passage(_END["en"], self._index.chunks[self._last].file, in_language(_END, lang))]
            ranked = [(after, 1.0)]
        elif telling:
            vector = await self._vector(question)
            ranked = await asyncio.get_running_loop().run_in_executor(
                self._threads, self._rank, question, vector
            )
        else:
            return []
        passages = [self._passage(number, fit, lang) for number, fit in ranked]
        if len(ranked) > 1 and ranked[0][1] < min(self._min_fit + DOUBTFUL, ranked[1][1] + CLEAR_LEAD):
            passages = [replace(passage, answer="") for passage in passages]
        if passages and passages[0].answer:
            self._last = ranked[0][0]
        return passages

    async def _vector(self, question: str) -> Floats | None:
        if not (self._embedder and len(self._index.vectors) and self._embedder.reads(question)):
            return None
        try:
            vector: Floats = (await self._embedder.embed([question]))[0]
        except HaanjiError as error:
            logger.warning("Searching by words alone, because %s", error)
            return None
        if vector.shape != self._index.vectors.shape[1:]:
            logger.warning("Searching by words alone, because the server's model is not the one that indexed")
            return None
        return vector

    def _rank(self, question: str, vector: Floats | None) -> list[tuple[int, float]]:
        index = self._index
        fit, by_words = index.fit(question, vector)
        if self._last is not None and not index.chunks[self._last].questions:
            same = index.subjects == index.subjects[self._last]
            fit[same] += SAME_SUBJECT + SAME_SUBJECT_WORDS * np.minimum(by_words[same], 1)
        if self._matches_title_only(first := int(fit.argmax()), question):
            fit[first] -= TITLE_ONLY
        fitting = np.flatnonzero(fit >= self._min_fit * FOR_A_MODEL)
        best = fitting[np.argsort(-fit[fitting], kind="stable")[:MOST_PASSAGES]]
        return [(int(number), float(fit[number])) for number in best]

    def _matches_title_only(self, number: int, question: str) -> bool:
        """A short introduction is mostly its title, so it would outdo the sections that hold the answer."""
        chunk, *following = self._index.chunks[number : number + 2]
        if len(chunk.headings) != 1 or not following or following[0].headings[:-1] != chunk.headings:
            return False
        details = set(terms(question)).difference(terms(chunk.headings[0]))
        return bool(details) and details.isdisjoint(terms(chunk.text))

    def _passage(self, number: int, fit: float, lang: str) -> Passage:
        """The heading and the page are said unless they were just said."""
        chunk = self._index.chunks[number]
        last = None if self._last is None else self._index.chunks[self._last]
        said = last.headings if last and last.headings[:1] == chunk.headings[:1] else []
        new = [one for one in chunk.headings if not chunk.questions and one not in said]
        spoken = [*(f"{heading.rstrip('.:')}." for heading in new), chunk.text]
        if fit < self._min_fit + DOUBTFUL:
            spoken.insert(0, in_language(_CLOSEST, lang))
        if chunk.page and not (last and (last.file, last.page) == (chunk.file, chunk.page)):
            spoken.append(in_language(_PAGE, lang).format(chunk.page))
        source = f"{chunk.file}, page {chunk.page}" if chunk.page else chunk.file
        return Passage(chunk.whole, source, " ".join(spoken) if fit >= self._min_fit else "")
