"""One call's searches. It remembers its last answer, so that "how much salt?" and "what next?" follow on."""

import asyncio
import logging
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from haanji.pipeline.dialogue.knowledge import Passage
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.knowledge.bm25 import Floats, terms
from haanji.pipeline.knowledge.embeddings import Embedder
from haanji.pipeline.knowledge.index import Index
from haanji.pipeline.language.word_lists import word_lists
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
SECTION_NAMED = 0.15
"""What a section gains when the question holds its whole heading."""
SAME_SUBJECT, SAME_SUBJECT_WORDS = 0.07, 0.25
_RECONSIDERED = 50


class Reader:
    """Implements `haanji.pipeline.dialogue.knowledge.Knowledge`."""

    def __init__(
        self,
        index: Index,
        embedder: Embedder | None,
        threads: Executor,
        min_fit: float,
        languages: Path | None,
    ) -> None:
        self._index, self._embedder, self._threads, self._min_fit = index, embedder, threads, min_fit
        self._lists = word_lists("knowledge", languages)
        self._terms = partial(terms, languages=languages)
        self._last: int | None = None

    async def search(self, question: str, lang: str) -> list[Passage]:
        lists, subjects = self._lists, self._index.subjects
        only_go_on = not self._terms(" ".join(lists.without(question, "go_on", "with_go_on")))
        if self._last is not None and only_go_on and lists.has(question, "go_on"):
            after = self._last + 1
            if after == len(subjects) or subjects[after] != subjects[self._last]:
                return [self._remark("end", lang, self._index.chunks[self._last].file)]
            ranked = [(after, 1.0)]
        elif self._terms(question):
            vector = await self._vector(question)
            ranked = await asyncio.get_running_loop().run_in_executor(
                self._threads, self._rank, question, vector
            )
        elif not lists.has(question, "general"):
            return []
        elif self._last is None:
            return [self._remark("which", lang)] if "?" in question else []
        else:
            ranked = self._within_subject(question, self._last)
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
        index, asked = self._index, set(self._terms(question))
        fit, by_words = index.fit(asked, vector)
        if self._last is not None and not index.chunks[self._last].questions:
            same = index.subjects == index.subjects[self._last]
            fit[same] += SAME_SUBJECT + SAME_SUBJECT_WORDS * np.minimum(by_words[same], 1)
        fitting = np.flatnonzero(fit >= self._min_fit * FOR_A_MODEL)
        close = fitting[np.argsort(-fit[fitting], kind="stable")[:_RECONSIDERED]].tolist()
        for number in close:
            if named := set(self._terms(" ".join(index.chunks[number].headings[1:]))):
                fit[number] += SECTION_NAMED * len(named & asked) / len(named)
        if close and self._matches_title_only(close[0], asked):
            fit[close[0]] -= TITLE_ONLY
        if close:
            self._prefer_named_section(close, fit, asked)
        best = sorted(close, key=lambda number: -fit[number])[:MOST_PASSAGES]
        return [(number, float(fit[number])) for number in best]

    def _matches_title_only(self, number: int, asked: set[str]) -> bool:
        """A short introduction is mostly its title, so it would outdo the sections that hold the answer."""
        chunk, *following = self._index.chunks[number : number + 2]
        if len(chunk.headings) != 1 or not following or following[0].headings[:-1] != chunk.headings:
            return False
        details = asked.difference(self._terms(chunk.headings[0]))
        return bool(details) and details.isdisjoint(self._terms(chunk.text))

    def _prefer_named_section(self, close: list[int], fit: Floats, asked: set[str]) -> None:
        """In "my dal is too salty" the dish is only the setting, and a heading elsewhere names the point.

        That holds when the leading subject has nothing on the rest of the question.
        """
        index, leader = self._index, max(close, key=lambda number: fit[number])
        title = set(self._terms(" ".join(index.chunks[leader].headings[:1])))
        if not (title & asked and (details := asked - title)):
            return
        found = index.words.scores(details) > 0
        if found[index.subjects == index.subjects[leader]].any():
            return
        for number in np.flatnonzero(found)[:_RECONSIDERED].tolist():
            named = set(self._terms(" ".join(index.chunks[number].headings[-1:])))
            if 2 * len(named & details) >= max(len(details), 1):
                fit[number] = fit[leader] + CLEAR_LEAD + fit[number] * CLEAR_LEAD
                close += [number] * (number not in close)

    def _within_subject(self, question: str, last: int) -> list[tuple[int, float]]:
        """The part of the subject in hand that has the question's own general word, such as "need"."""
        general = set(words(question)).intersection(self._lists.entries("general"))
        parts = np.flatnonzero(self._index.subjects == self._index.subjects[last])[:_RECONSIDERED].tolist()
        holding = [
            number for number in parts if general.intersection(words(self._index.chunks[number].whole))
        ]
        # With none, a model can still answer from the subject, but nothing is spoken as it stands.
        return [(number, 1.0) for number in holding[:1]] or [
            (number, 0.0) for number in parts[:MOST_PASSAGES]
        ]

    def _remark(self, name: str, lang: str, source: str = "") -> Passage:
        return Passage(self._lists.line(name, "en"), source, self._lists.line(name, lang))

    def _passage(self, number: int, fit: float, lang: str) -> Passage:
        """The heading and the page are said unless they were just said."""
        chunk = self._index.chunks[number]
        last = None if self._last is None else self._index.chunks[self._last]
        said = last.headings if last and last.headings[:1] == chunk.headings[:1] else []
        new = [one for one in chunk.headings if not chunk.questions and one not in said]
        spoken = [*(f"{heading.rstrip('.:')}." for heading in new), chunk.text]
        if fit < self._min_fit + DOUBTFUL:
            spoken.insert(0, self._lists.line("closest", lang))
        if chunk.page and not (last and (last.file, last.page) == (chunk.file, chunk.page)):
            spoken.append(self._lists.line("page", lang).replace("{page}", str(chunk.page)))
        source = f"{chunk.file}, page {chunk.page}" if chunk.page else chunk.file
        return Passage(chunk.whole, source, " ".join(spoken) if fit >= self._min_fit else "")
