"""One reply in the making.

The work runs in a task of its own, and the session only reads from it. So a caller who interrupts stops the
words, but never a tool, and never leaves the flow between two steps.
"""

import asyncio
from collections.abc import Callable, Iterable

from haanji.pipeline.dialogue.contract import Act, Heard, Reply, Say


class Turn:
    def __init__(self, heard: Heard | None = None) -> None:
        self.heard = heard
        self.acts: list[Act] = []
        self.abandoned = False
        self.on_abandon: Callable[[], object] | None = None
        self.introduces = False
        """It holds what the caller has to hear before a yes can count."""
        self.opted_out = False
        """It put the caller on the do-not-call list."""
        self._queue: asyncio.Queue[Act | None] = asyncio.Queue()

    @property
    def words(self) -> str:
        """The caller's words that led to it."""
        return self.heard.text if self.heard else ""

    @property
    def phrases(self) -> list[Say]:
        return [act for act in self.acts if isinstance(act, Say)]

    def add(self, acts: Iterable[Act]) -> None:
        for act in acts:
            self.acts.append(act)
            self._queue.put_nowait(act)

    def interject(self, phrases: Iterable[Say]) -> None:
        """Words that only fill a wait, and are no part of the reply when it is repeated."""
        for phrase in phrases:
            self._queue.put_nowait(phrase)

    def finish(self) -> None:
        self._queue.put_nowait(None)

    def abandon(self) -> None:
        self.abandoned = True
        if self.on_abandon:
            self.on_abandon()

    async def read(self) -> Reply:
        try:
            while (act := await self._queue.get()) is not None:
                yield act
        finally:
            self.abandon()
