"""Proves each configured speech provider the way that a call would use it."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import SecretStr

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.failover import describe
from haanji.pipeline.speech.local.models import LocalModels
from haanji.pipeline.speech.providers import JOBS, LOCAL, Provider, Providers
from haanji.pipeline.speech.settings import ANY_LANGUAGE, Job, SpeechSettings

_DEADLINE_S = 5


@dataclass(frozen=True, slots=True)
class ProviderCheck:
    provider: str
    ok: bool
    detail: str


async def check_keys(settings: SpeechSettings, keys: Mapping[str, SecretStr]) -> list[ProviderCheck]:
    """Has each provider in use recognise one word or say one, which costs next to nothing.

    A request for an account's details would pass with a wrong model or speaker, or with no credit left.
    """
    providers = Providers(settings, keys)
    used: dict[tuple[Job, str], Provider] = {}
    checks = []
    for job in JOBS:
        required = list(getattr(settings, job) or [ANY_LANGUAGE])
        for lang in dict.fromkeys([*required, "en", "hi", *providers.other_languages]):
            try:
                chain = providers.check(job, lang)
            except HaanjiError as error:
                if lang in required:
                    checks.append(
                        ProviderCheck(f"{job} in {lang.replace(ANY_LANGUAGE, 'en')}", False, str(error))
                    )
                continue
            for provider in chain:
                if provider.name != LOCAL:
                    used.setdefault((job, provider.name), provider)
    return [*checks, *await _try_all(settings, providers, list(used.values()))] if used else checks


async def _try_all(
    settings: SpeechSettings, providers: Providers, used: list[Provider]
) -> list[ProviderCheck]:
    from haanji.pipeline.speech.services import Services

    patient = settings.model_copy(update={"deadline_s": _DEADLINE_S, "local_processes": 1})
    try:
        services = Services(patient, LocalModels(settings), providers.presets)
    except HaanjiError as error:
        return [ProviderCheck("services", False, str(error))]

    async def attempt(provider: Provider) -> ProviderCheck:
        name = f"{provider.name} {provider.job}"
        try:
            started = time.monotonic()
            result = await services.probe(provider)
            took_s = time.monotonic() - started
            return ProviderCheck(name, True, f"{provider.model} {result} ({took_s:.2f} s, with connecting)")
        except Exception as error:
            return ProviderCheck(name, False, provider.masked(describe(error)))

    try:
        return await asyncio.gather(*map(attempt, used))
    finally:
        await services.close()
