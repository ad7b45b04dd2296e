"""Connections to tools' services, shared by a process's calls and closed when they fall idle."""

import asyncio
import contextvars
from collections.abc import Callable, Hashable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, TypeVar

T = TypeVar("T")
IDLE_S = 120


class _Kept:
    """One task opens, holds and closes the connection, since some libraries insist on that."""

    def __init__(self, key: Hashable, connect: Callable[[], AbstractAsyncContextManager[Any]]) -> None:
        self.opened: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self.used = True
        self._key = key
        task = asyncio.create_task(self._hold(connect), context=contextvars.Context())
        _holding.add(task)
        task.add_done_callback(_holding.discard)

    async def _hold(self, connect: Callable[[], AbstractAsyncContextManager[Any]]) -> None:
        try:
            async with connect() as opened:
                self.opened.set_result(opened)
                while self.used:  # No tool may run for as long as `IDLE_S`.
                    self.used = False
                    await asyncio.sleep(IDLE_S)
                self._forget()
        except Exception as error:
            with suppress(asyncio.InvalidStateError):
                self.opened.set_exception(error)
        finally:
            self.opened.cancel()
            self._forget()

    def _forget(self) -> None:
        if _kept.get(self._key) is self:
            del _kept[self._key]


_kept: dict[Hashable, _Kept] = {}
_holding: set[asyncio.Task[None]] = set()


async def connection(name: Hashable, connect: Callable[[], AbstractAsyncContextManager[T]]) -> T:
    """The open connection of that name, or a new one from `connect`."""
    key = (asyncio.get_running_loop(), name)
    kept = _kept.get(key) or _kept.setdefault(key, _Kept(key, connect))
    kept.used = True
    opened: T = await asyncio.shield(kept.opened)
    return opened


def retire(name: Hashable) -> None:
    """Later users get a new connection. This one closes once those who have it are done."""
    _kept.pop((asyncio.get_running_loop(), name), None)
