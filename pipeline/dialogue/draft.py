"""A model's reply, started before we know that it is wanted. It only collects; it runs nothing."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing

from haanji.pipeline.dialogue.knowledge import Knowledge, Passage
from haanji.pipeline.dialogue.prompt import Prompt
from haanji.pipeline.language.words import words
from haanji.pipeline.llm.contract import ChatModel, ToolCall
from haanji.pipeline.record import CallLog

logger = logging.getLogger(__name__)
SEARCH_TIMEOUT_S = 1.5
GUESSES_PER_TURN = 0.5
"""Requests that may be wasted for each turn answered, beyond the first two of a call."""
FIRST_GUESSES = 2


async def look_up(knowledge: Knowledge | None, question: str, lang: str) -> Sequence[Passage]:
    """A search that fails or stalls finds nothing, so that the caller still gets a reply."""
    if knowledge is None or not question:
        return ()
    try:
        async with asyncio.timeout(SEARCH_TIMEOUT_S):
            return await knowledge.search(question, lang)
    except Exception as error:
        logger.warning("The knowledge search failed: %r", error)
        return ()


def cite(log: CallLog, passages: Sequence[Passage]) -> None:
    if passages:
        log.event("knowledge", sources=[passage.source for passage in passages])


class Draft:
    def __init__(
        self, model: ChatModel, knowledge: Knowledge | None, prompt: Prompt, question: str, lang: str
    ) -> None:
        self.prompt = prompt
        self.messages = prompt.messages
        """As they were sent, with any passages."""
        self.passages: Sequence[Passage] = ()
        self._parts: asyncio.Queue[str | ToolCall | Exception | None] = asyncio.Queue()
        self.task = asyncio.create_task(self._write(model, knowledge, question, lang))
        self.task.add_done_callback(lambda _: self._parts.put_nowait(None))

    def answers(self, prompt: Prompt) -> bool:
        """A recogniser's final words often differ from its partial ones in case and punctuation alone."""
        (*before, last), (*own_before, own_last) = prompt.messages, self.prompt.messages
        if (before, prompt.tools, prompt.model) != (own_before, self.prompt.tools, self.prompt.model):
            return False
        both_said = last["role"] == own_last["role"] == "user"
        return words(last["content"]) == words(own_last["content"]) if both_said else last == own_last

    async def _write(self, model: ChatModel, knowledge: Knowledge | None, question: str, lang: str) -> None:
        self.passages = await look_up(knowledge, question, lang)
        self.messages = self.prompt.with_passages(self.passages)
        try:
            async with aclosing(
                model.stream(self.messages, self.prompt.tools, model=self.prompt.model)
            ) as stream:
                async for part in stream:
                    self._parts.put_nowait(part)
        except Exception as error:
            self._parts.put_nowait(error)

    async def read(self) -> AsyncIterator[str | ToolCall]:
        """What has been written so far, and then the rest. Ends early if the task is cancelled."""
        while (part := await self._parts.get()) is not None:
            if isinstance(part, Exception):
                raise part
            yield part


class Drafts:
    """Starts one call's requests, and holds the one that was begun before the caller's turn had ended."""

    def __init__(self, knowledge: Knowledge | None) -> None:
        self._knowledge = knowledge
        self._guess: Draft | None = None
        self._guesses_left: float = FIRST_GUESSES
        self._tasks: set[asyncio.Task[None]] = set()

    def guess(self, model: ChatModel, prompt: Prompt, question: str, lang: str, *, final: bool) -> None:
        """A guess on `final` words is seldom wasted, so it is made even when the allowance is spent."""
        if not (self._guess and self._guess.answers(prompt)):
            self.drop()
            if final or self._guesses_left >= 1:
                self._guesses_left -= 1
                self._guess = self._start(model, prompt, question, lang)

    def take(self, model: ChatModel, prompt: Prompt, question: str, lang: str) -> Draft:
        """The draft for a prompt: the guess, if it was right."""
        self._guesses_left += GUESSES_PER_TURN
        if self._guess and self._guess.answers(prompt):
            draft, self._guess = self._guess, None
            self._guesses_left += 1
            return draft
        self.drop()
        return self._start(model, prompt, question, lang)

    def drop(self) -> None:
        if self._guess:
            self._guess.task.cancel()
        self._guess = None

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, model: ChatModel, prompt: Prompt, question: str, lang: str) -> Draft:
        draft = Draft(model, self._knowledge, prompt, question, lang)
        self._tasks.add(draft.task)
        draft.task.add_done_callback(self._tasks.discard)
        return draft
