"""Where one call stands in its chains of providers."""

import logging

from haanji.pipeline.record import CallLog
from haanji.pipeline.speech.providers import Job, Provider, Providers
from haanji.pipeline.speech.settings import SpeechChoice

logger = logging.getLogger(__name__)


class Chains:
    """A call stays with the provider that it failed over to, so its voice does not flip back and forth."""

    def __init__(self, providers: Providers, job: Job, choice: SpeechChoice | None, log: CallLog) -> None:
        self._providers = providers
        self._job: Job = job
        self._choice = choice
        self._log = log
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

    def fail_over(self, failed: Provider, successor: Provider, reason: str) -> None:
        logger.warning("%s by %s failed (%s); using %s", self._job, failed.name, reason, successor.name)
        self._log.event("failover", job=self._job, provider=failed.name, to=successor.name, reason=reason)
        self._left.add(failed)
        for lang, chain in self._chains.items():
            if failed in chain and successor in chain:
                at = chain.index(successor)
                self._chains[lang] = chain[at:] + chain[:at]
