"""Getting one answer from a chain of providers, within a deadline."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from haanji.pipeline.speech.providers import Provider

T = TypeVar("T")

PATIENCE_S = 4.5
"""Turn-taking waits five seconds for words, so a failure must be known before that."""
_FIRST_HEDGE, _LAST_HEDGE = 0.5, 0.75  # Shares of the deadline at which fallbacks join a silent provider.


class SpeechError(Exception):
    """A provider refused, stalled or dropped a request."""


@dataclass(frozen=True, slots=True)
class Limits:
    deadline_s: float
    """For vendors."""
    patience_s: float | None
    """For anything that a caller waits for in silence, local models and queueing included."""

    @asynccontextmanager
    async def patience(self, share: float = 1, *, waited_s: float = 0) -> AsyncIterator[None]:
        """Raises TimeoutError when the caller has waited too long."""
        async with asyncio.timeout(self.patience_s and self.patience_s * share - waited_s):
            yield


def describe(error: BaseException) -> str:
    return str(error) or ("no answer in time" if isinstance(error, TimeoutError) else type(error).__name__)


async def first_answer(
    chain: Sequence[Provider],
    ask: Callable[[Provider, bool], Coroutine[Any, Any, T]],
    deadline_s: float,
    on_failover: Callable[[Provider, Provider, str], None],
) -> T:
    """Ask the next provider when one fails, or beside it when it is slow, and return the first answer.

    A lone vendor is asked twice; `ask`'s second argument says that it should use a new connection. Vendors
    share the deadline. A local model may take longer, since it is slow mostly when the machine is busy.
    """
    loop = asyncio.get_running_loop()
    started = loop.time()
    attempts = [*chain, *chain] if len(chain) == 1 and not chain[0].is_local else chain
    step = (_LAST_HEDGE - _FIRST_HEDGE) / max(len(attempts) - 2, 1)
    running: dict[asyncio.Task[T], int] = {}
    errors: dict[int, str] = {}

    async def attempt(index: int) -> T:
        async with asyncio.timeout_at(None if attempts[index].is_local else started + deadline_s):
            return await ask(attempts[index], index >= len(chain))

    try:
        while len(errors) < len(attempts):
            wait_s = None
            if (index := len(running) + len(errors)) < len(attempts):
                running[asyncio.create_task(attempt(index))] = index
                if index + 1 < len(attempts):
                    wait_s = max(started + deadline_s * (_FIRST_HEDGE + step * index) - loop.time(), 0)
            done, _ = await asyncio.wait(running, timeout=wait_s, return_when=asyncio.FIRST_COMPLETED)
            for task in sorted(done, key=running.__getitem__):
                index = running.pop(task)
                if error := task.exception():
                    errors[index] = describe(error)
                    continue
                if index:
                    on_failover(attempts[0], attempts[index], errors.get(0, "too slow"))
                return task.result()
    finally:
        for task in running:
            if not task.cancel() and not task.cancelled():
                task.exception()  # It failed in the same instant; nobody needs to hear of it.
    reasons = {attempts[index].name: reason for index, reason in sorted(errors.items())}
    raise SpeechError("; ".join(f"{name}: {reason}" for name, reason in reasons.items()))


class BackgroundTasks:
    """Owns background tasks, so that none is lost to the garbage collector or outlives its owner."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def finish(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.finish()
