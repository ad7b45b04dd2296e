"""Where one call stands in its chains of providers."""

import logging
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from haanji.pipeline.failover import ProviderError, first_answer
from haanji.pipeline.record import CallLog
from haanji.pipeline.speech.health import Health
from haanji.pipeline.speech.providers import Provider, Providers
from haanji.pipeline.speech.settings import Job, SpeechChoice

logger = logging.getLogger(__name__)

T = TypeVar("T")


class Chains:
    """A call stays with the provider that it failed over to, so its voice does not flip back and forth."""

    def __init__(
        self, providers: Providers, job: Job, choice: SpeechChoice | None, log: CallLog, health: Health
    ) -> None:
        self._providers = providers
        self._job: Job = job
        self._choice = choice
        self._log = log
        self.health = health
        self._chains: dict[str, list[Provider]] = {}
        self._left: set[Provider] = set()

    def order(self, lang: str) -> list[Provider]:
        """The current provider first. Raises HaanjiError if none can do `lang`."""
        if lang not in self._chains:
            self._chains[lang] = self._providers.chain(self._job, lang, self._choice)
        return self._chains[lang]

    def used(self, lang: str) -> list[Provider]:
        """The current provider, then those that this call has left."""
        current, *others = self.order(lang)
        return [current, *(provider for provider in others if provider in self._left)]

    def give_up(self) -> None:
        """All have failed, so what any of them rendered earlier is better than silence."""
        self._left.update(*self._chains.values())

    async def ask(
        self,
        chain: Sequence[Provider],
        ask: Callable[[Provider, bool], Coroutine[Any, Any, T]],
        deadline_s: float | None,
        excused: Callable[[Provider], bool] = lambda provider: False,
        decisive: Callable[[T], bool] = lambda answer: True,
    ) -> T:
        """Gets the first answer, and moves the call to the provider that gave it.

        An `excused` provider has not failed by giving no answer, unless another gives a `decisive` one.
        """
        reasons: dict[Provider, str] = {}

        async def attempt(provider: Provider, again: bool) -> tuple[Provider, T]:
            return provider, await ask(provider, again)

        def note(provider: Provider, reason: str) -> None:
            reasons.setdefault(provider, reason)

        try:
            provider, answer = await first_answer(
                chain, attempt, deadline_s, on_failure=note, is_local=lambda each: each.is_local
            )
        except ProviderError:
            self.health.failed({each: why for each, why in reasons.items() if not excused(each)})
            raise
        self.health.worked(provider)
        if chain[0] in reasons and (decisive(answer) or not excused(chain[0])):
            self.fail_over(chain[0], provider, reasons[chain[0]])
        return answer

    def fail_over(self, failed: Provider, successor: Provider, reason: str) -> None:
        logger.warning("%s by %s failed (%s); using %s", self._job, failed.name, reason, successor.name)
        self._log.event("failover", job=self._job, provider=failed.name, to=successor.name, reason=reason)
        self._left.add(failed)
        for lang, chain in self._chains.items():
            if failed in chain and successor in chain:
                at = chain.index(successor)
                self._chains[lang] = chain[at:] + chain[:at]
