"""A pool of one provider's services. Calls borrow one for each request, so many calls need only a few."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from typing import Any, Generic, TypeVar

from haanji.pipeline.speech.adapter.host import ServiceHost

H = TypeVar("H", bound=ServiceHost[Any])

_CHECK_S = 2
_CALLS_PER_SPARE = 16


class ConnectionPool(Generic[H]):
    """Keeps connections to a vendor open for as long as any call may need one."""

    def __init__(self, connect: Callable[[], H]) -> None:
        self._connect = connect
        self._idle: list[H] = []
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

    @asynccontextmanager
    async def borrow(self, afresh: bool) -> AsyncIterator[H]:
        """A connection whose request fails or is given up is closed, since its answer might yet come."""
        self._keep(len(self._idle))
        host = self._idle.pop(0) if self._idle and not afresh else self._connect()
        if self._calls > 0 and not self._idle:
            self._idle.append(self._connect())
        try:
            yield host
        except BaseException as error:
            host.close()
            if isinstance(error, TimeoutError):
                self._keep(0)  # The spares took the same road.
            raise
        self._idle.insert(0, host)
        if self._calls <= 0:
            self._keep(0)

    def close(self) -> None:
        self._calls = 0
        self._tend()

    def _tend(self) -> None:
        """Replaces spares that have died, and lets go of those that a burst left behind."""
        if self._timer:
            self._timer.cancel()
        if self._calls <= 0:
            self._keep(0)
            return
        spares = 1 + self._calls // _CALLS_PER_SPARE
        self._keep(2 * spares + 2)
        self._idle += [self._connect() for _ in range(spares - len(self._idle))]
        self._timer = asyncio.get_running_loop().call_later(_CHECK_S, self._tend)

    def _keep(self, most: int) -> None:
        kept = [host for host in self._idle if host.alive][:most]
        for host in self._idle:
            if host not in kept:
                host.close()
        self._idle = kept


class ModelPool(Generic[H]):
    """A fixed number of copies of a model that runs on this machine. Requests wait for their turn."""

    def __init__(self, load: Callable[[], H], count: int) -> None:
        self._load = load
        self._idle: asyncio.Queue[H] = asyncio.Queue()
        for _ in range(count):
            self._idle.put_nowait(load())

    def warm(self) -> nullcontext[None]:
        return nullcontext()

    @asynccontextmanager
    async def borrow(self, afresh: bool) -> AsyncIterator[H]:
        host = await self._idle.get()
        try:
            host = host if host.alive else self._load()
            yield host
        finally:
            self._idle.put_nowait(host)

    def close(self) -> None:
        """The models are closed with the engine's other services."""
