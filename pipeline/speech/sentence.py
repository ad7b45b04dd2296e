"""A sentence that a model is still writing."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING

from haanji.pipeline.dialogue.contract import Say

if TYPE_CHECKING:
    from haanji.pipeline.speech.contract import AudioSink

_LONGEST_CLAUSE_WORDS = 12
_CLAUSE_ENDS = tuple(",;:.!?।")
_STALLED_S = 1.0


class Sentence:
    """Joins phrases that continue one another. The first one's sink gets the text and audio of them all.

    With `by_clause` it is complete at the end of a clause. It is also complete when the model stalls, so that
    the words so far are spoken. Any number of voices may read it, each from its start.
    """

    def __init__(
        self, first: Say, sink: "AudioSink", *, by_clause: bool, on_complete: Callable[[], None] | None = None
    ) -> None:
        self.complete = False
        self._sink = sink
        self._by_clause = by_clause
        self._on_complete = on_complete
        self._pieces: list[str] = []
        self._changed = asyncio.Event()
        self._stalled: asyncio.TimerHandle | None = None
        self._take(first)

    def __str__(self) -> str:
        return " ".join(self._pieces)

    async def __aiter__(self) -> AsyncIterator[str]:
        read = 0
        while read < len(self._pieces) or not self.complete:
            if read < len(self._pieces):
                yield self._pieces[read]
                read += 1
            else:
                await self._changed.wait()

    async def whole(self) -> str:
        while not self.complete:
            await self._changed.wait()
        return str(self)

    def add(self, phrase: Say, sink: "AudioSink") -> None:
        self._sink.text, sink.text = f"{self._sink.text} {sink.text}".strip(), ""
        sink.finish()
        self._take(phrase)

    def end(self) -> None:
        self.complete = True
        self._notify()
        on_complete, self._on_complete = self._on_complete, None
        if on_complete:
            on_complete()

    def _take(self, phrase: Say) -> None:
        if piece := phrase.spoken.strip():
            self._pieces.append(piece)
        clause_ends = piece.endswith(_CLAUSE_ENDS) or len(str(self).split()) >= _LONGEST_CLAUSE_WORDS
        if not phrase.continues or (self._by_clause and clause_ends):
            self.end()
        else:
            self._notify()
            self._stalled = asyncio.get_running_loop().call_later(_STALLED_S, self.end)

    def _notify(self) -> None:
        if self._stalled:
            self._stalled.cancel()
        self._changed.set()
        self._changed.clear()
