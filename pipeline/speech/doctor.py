"""Proves each configured provider the way that a call would use it."""

import asyncio
from collections.abc import Mapping
from contextlib import aclosing

from pydantic import SecretStr

from haanji.media.samples import RATE
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.llm.chat import KeyCheck
from haanji.pipeline.speech.failover import describe
from haanji.pipeline.speech.providers import JOBS, Job, Provider, Providers, base_language
from haanji.pipeline.speech.settings import ANY_LANGUAGE, SpeechSettings

_PATIENCE_S = 10


async def check_keys(settings: SpeechSettings, keys: Mapping[str, SecretStr]) -> list[KeyCheck]:
    """Has each vendor in use hear half a second of silence and say one word, which costs next to nothing.

    A request for an account's details would pass with a wrong model or speaker, or with no credit left.
    """
    providers = Providers(settings, keys)
    used: dict[tuple[Job, str], Provider] = {}
    checks = []
    for job in JOBS:
        named = [lang for lang in getattr(settings, job) if lang != ANY_LANGUAGE]
        for lang in dict.fromkeys([*named, "en", "hi"]):
            try:
                chain = providers.chain(job, lang)
            except HaanjiError as error:
                if lang != "hi" or lang in named:
                    checks.append(KeyCheck(f"{job} in {lang}", False, str(error)))
                continue
            used = {(job, each.name): each for each in chain if not each.is_local} | used
    return [*checks, *await _try_all(used)] if used else checks


async def _try_all(used: dict[tuple[Job, str], Provider]) -> list[KeyCheck]:
    from haanji.pipeline.speech.listening import Utterance
    from haanji.pipeline.speech.vendors.clients import VendorClients, load

    clients = VendorClients(load({name for _, name in used}), _PATIENCE_S / 2)

    async def attempt(job: Job, provider: Provider) -> KeyCheck:
        name = f"{provider.name} {job}"
        try:
            async with asyncio.timeout(_PATIENCE_S):
                if job == "recognition":
                    silence = Utterance(Expectation(), provider.lang, bytearray(RATE))
                    await clients.listen(provider).words(silence, RATE)
                else:
                    word = "नमस्ते।" if base_language(provider.lang) == "hi" else "Hello."
                    async with aclosing(clients.synthesize(provider, word, afresh=True)) as pieces:
                        if not [piece async for piece in pieces]:
                            return KeyCheck(name, False, "it sent no audio")
        except Exception as error:
            return KeyCheck(name, False, describe(error).replace(provider.key, "***"))
        return KeyCheck(name, True, f"{provider.model} answers")

    try:
        return await asyncio.gather(*(attempt(job, provider) for (job, _), provider in used.items()))
    finally:
        await clients.close()
