"""A model's reply, started before we know that it is wanted. It only collects; it runs nothing."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing

from haanji.pipeline.dialogue.knowledge import Knowledge, Passage
from haanji.pipeline.dialogue.prompt import Prompt
from haanji.pipeline.llm.contract import ChatModel, ToolCall

logger = logging.getLogger(__name__)
SEARCH_TIMEOUT_S = 1.5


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


class Draft:
    def __init__(
        self, model: ChatModel, knowledge: Knowledge | None, llm_prompt: Prompt, question: str, lang: str
    ) -> None:
        self.llm_prompt = llm_prompt
        self.passages: Sequence[Passage] = ()
        self._parts: asyncio.Queue[str | ToolCall | Exception | None] = asyncio.Queue()
        self.task = asyncio.create_task(self._write(model, knowledge, question, lang))
        self.task.add_done_callback(lambda _: self._parts.put_nowait(None))

    async def _write(self, model: ChatModel, knowledge: Knowledge | None, question: str, lang: str) -> None:
        self.passages = await look_up(knowledge, question, lang)
        messages = self.llm_prompt.with_passages(self.passages)
        try:
            async with aclosing(
                model.stream(messages, self.llm_prompt.tools, model=self.llm_prompt.model)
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
