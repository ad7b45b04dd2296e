"""Connections to one vendor voice. Calls borrow one for each phrase, so a hundred calls need only a few."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import aclosing, contextmanager

from haanji.pipeline.speech.phrases import Pieces
from haanji.pipeline.speech.vendors.connection import Connection, Host
from haanji.pipeline.speech.vendors.downloads import DownloadedVoice
from haanji.pipeline.speech.vendors.hosted import HostedVoice

Voice = HostedVoice | DownloadedVoice

_CHECK_S = 2
_CALLS_PER_SPARE = 16


class VoicePool:
    def __init__(self, host: Host, make: Callable[[], Voice], deadline_s: float) -> None:
        self._host = host
        self._make = make
        self._deadline_s = deadline_s
        self._idle: list[Connection[Voice]] = []
        self._calls = 0
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def warm(self) -> Iterator[None]:
        self._calls += 1
        self._tend()
        try:
            yield
        finally:
            self._calls -= 1
            if not self._calls:
                self._tend()

    async def synthesize(self, text: str, afresh: bool) -> Pieces:
        connection = self._borrow(afresh)
        finished = False
        try:
            # The first sound may take the whole deadline; a gap after it leaves half for another voice.
            limit = asyncio.get_running_loop().time() + self._deadline_s
            async with asyncio.timeout_at(limit):
                service = await connection.service()
            async with aclosing(service.say(text)) as pieces:
                while not finished:
                    async with asyncio.timeout_at(limit):
                        piece = await anext(pieces, None)
                    if piece is None:
                        finished = True
                    else:
                        yield piece
                        limit = asyncio.get_running_loop().time() + self._deadline_s / 2
        except TimeoutError:
            self._keep(0)  # The spares took the same road.
            raise
        finally:
            if finished and self._calls > 0:
                self._idle.insert(0, connection)
            else:
                connection.close()

    def close(self) -> None:
        self._calls = 0
        self._tend()

    def _borrow(self, afresh: bool) -> Connection[Voice]:
        self._keep(len(self._idle))
        connection = self._idle.pop(0) if self._idle and not afresh else Connection(self._host, self._make)
        if self._calls > 0 and not self._idle:
            self._idle.append(Connection(self._host, self._make))
        return connection

    def _tend(self) -> None:
        """Replace spares that have died, and let go of those that a burst left behind."""
        if self._timer:
            self._timer.cancel()
        if self._calls <= 0:
            self._keep(0)
            return
        spares = 1 + self._calls // _CALLS_PER_SPARE
        self._keep(2 * spares + 2)
        self._idle += [Connection(self._host, self._make) for _ in range(spares - len(self._idle))]
        self._timer = asyncio.get_running_loop().call_later(_CHECK_S, self._tend)

    def _keep(self, most: int) -> None:
        kept = [connection for connection in self._idle if connection.alive][:most]
        for connection in self._idle:
            if connection not in kept:
                connection.close()
        self._idle = kept
