"""Gets one answer from a list of STT, TTS or LLM providers, within a deadline."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Protocol, TypeVar

_FIRST_HEDGE, _LAST_HEDGE = 0.5, 0.75  # Shares of the deadline at which fallbacks join a silent provider.


class Named(Protocol):
    @property
    def name(self) -> str: ...


P = TypeVar("P", bound=Named)
T = TypeVar("T")


class ProviderError(Exception):
    """A provider refused, stalled or dropped a request."""


def describe(error: BaseException) -> str:
    return str(error) or ("no answer in time" if isinstance(error, TimeoutError) else type(error).__name__)


async def first_answer(
    providers: Sequence[P],
    ask: Callable[[P, bool], Coroutine[Any, Any, T]],
    deadline_s: float | None,
    *,
    on_failure: Callable[[P, str], None] = lambda provider, reason: None,
    is_local: Callable[[P], bool] = lambda provider: False,
    discard: Callable[[T], None] = lambda answer: None,
) -> T:
    """Returns the first answer. The next provider is asked when one fails, or as well when one is slow.

    A lone provider is asked twice, and `ask`'s second argument is true the second time. Providers share the
    deadline, except local ones, which are slow mostly when the machine is busy. `on_failure` hears of each
    one that failed or was overtaken by a later one. `discard` gets an answer that lost a dead heat.
    Raises ProviderError, with every provider's reason, if none answers.
    """
    loop = asyncio.get_running_loop()
    started = loop.time()
    attempts = [*providers] * 2 if len(providers) == 1 and not is_local(providers[0]) else providers
    step = (_LAST_HEDGE - _FIRST_HEDGE) / max(len(attempts) - 2, 1)
    running: dict[asyncio.Task[T], int] = {}
    errors: dict[int, str] = {}

    async def attempt(index: int) -> T:
        limit = None if deadline_s is None or is_local(attempts[index]) else started + deadline_s
        async with asyncio.timeout_at(limit):
            return await ask(attempts[index], index >= len(providers))

    try:
        while len(errors) < len(attempts):
            wait_s = None
            if (index := len(running) + len(errors)) < len(attempts):
                running[asyncio.create_task(attempt(index))] = index
                if index + 1 < len(attempts) and deadline_s is not None:
                    wait_s = max(started + deadline_s * (_FIRST_HEDGE + step * index) - loop.time(), 0)
            done, _ = await asyncio.wait(running, timeout=wait_s, return_when=asyncio.FIRST_COMPLETED)
            for task in sorted(done, key=running.__getitem__):
                index = running.pop(task)
                if error := task.exception():
                    errors[index] = describe(error)
                    on_failure(attempts[index], errors[index])
                    continue
                for overtaken in running.values():
                    if overtaken < index:
                        on_failure(attempts[overtaken], "too slow")
                return task.result()
    finally:
        for task in running:
            if not task.cancel() and not task.cancelled() and not task.exception():
                discard(task.result())
    reasons = {attempts[index].name: reason for index, reason in sorted(errors.items())}
    raise ProviderError("; ".join(f"{name}: {reason}" for name, reason in reasons.items()))
