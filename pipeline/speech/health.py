"""Which speech providers are failing, so that nobody is rung into a call that cannot work."""

import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence

from haanji.pipeline.failover import describe
from haanji.pipeline.speech.providers import LOCAL, Provider
from haanji.pipeline.tasks import BackgroundTasks

_RETEST_S = 3


class Health:
    """A provider is down from when a whole chain failed with it, until a call or a test gets its answer.

    Tests are made only while someone asks about a chain that is down, so an idle server pays for none.
    """

    def __init__(
        self, probe: Callable[[Provider], Awaitable[object]], local_fault: Callable[[Provider], str | None]
    ) -> None:
        self._probe = probe
        self._local_fault = local_fault
        self._down: dict[Provider, str] = {}
        self._next_test: dict[Provider, float] = {}
        self._tasks = BackgroundTasks()

    def failed(self, reasons: Mapping[Provider, str]) -> None:
        self._down.update(reasons)

    def worked(self, provider: Provider) -> None:
        self._down.pop(provider, None)

    def fault(self, chain: Sequence[Provider]) -> str | None:
        """Each provider's trouble, if none of them works."""
        reasons = []
        for provider in chain:
            reason = self._local_fault(provider) if provider.name == LOCAL else self._down.get(provider)
            if reason is None:
                return None
            reasons.append(f"{provider.name}: {reason}")
        self.test(chain)
        return "; ".join(reasons)

    def test(self, providers: Iterable[Provider]) -> None:
        """Tries each in the background, unless that was done a moment ago."""
        for provider in providers:
            if provider.name != LOCAL and time.monotonic() >= self._next_test.get(provider, 0):
                self._next_test[provider] = float("inf")
                self._tasks.start(self._test(provider))

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _test(self, provider: Provider) -> None:
        try:
            await self._probe(provider)
            self.worked(provider)
        except Exception as error:
            self.failed({provider: describe(error)})
        finally:
            self._next_test[provider] = time.monotonic() + _RETEST_S
