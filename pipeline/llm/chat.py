"""The configured providers as one chat model, with deadlines and failover. A process's calls share one."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from pydantic import SecretStr

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.failover import ProviderError, describe, first_answer
from haanji.pipeline.llm.contract import Message, ModelError, Part, PassingError, Provider, Request, ToolCall
from haanji.pipeline.llm.roles import alternating
from haanji.pipeline.llm.settings import KEY_NAMES, ModelSettings
from haanji.pipeline.tasks import BackgroundTasks
from haanji.pipeline.toolbox import ToolSpec

logger = logging.getLogger(__name__)

STRONG = "strong"
_REST_S = 30
"""How long a provider that failed is tried last, so that not every turn waits for it."""


@dataclass(frozen=True, slots=True)
class _Begun:
    provider: Provider
    first: Part
    rest: AsyncGenerator[Part, None]


class Chat:
    def __init__(self, providers: Sequence[Provider], settings: ModelSettings) -> None:
        self._settings = settings
        self._providers = providers
        self._resting_until = dict.fromkeys(providers, 0.0)
        self._tasks = BackgroundTasks()

    def stream(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec] = (), *, model: str | None = None
    ) -> AsyncGenerator[str | ToolCall, None]:
        return self._first_working(Request(alternating(messages), tools), model, self._settings.first_token_s)

    async def extract(
        self,
        messages: Sequence[Message],
        schema: dict[str, Any],
        *,
        model: str | None = None,
        patient: bool = False,
    ) -> dict[str, Any]:
        wait_s = self._settings.reply_s if patient else self._settings.first_token_s
        request = Request(alternating(messages), schema=schema)
        async with aclosing(self._first_working(request, model, wait_s)) as reply:
            text = "".join([item async for item in reply if isinstance(item, str)]).rpartition("</think>")[2]
        try:  # Servers that ignore the schema wrap the object in prose or a code fence.
            found: dict[str, Any] = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
        except (ValueError, RecursionError):
            raise ModelError("the model did not answer with a JSON object") from None
        return found

    async def _first_working(
        self, request: Request, model: str | None, wait_s: float
    ) -> AsyncGenerator[str | ToolCall, None]:
        """Once words have gone out, another provider would repeat them. JSON is held until it is whole."""
        now = time.monotonic()
        queue = sorted(self._providers, key=lambda provider: self._resting_until[provider] > now)
        failures: list[str] = []
        second_try = len(queue) == 1

        def failed(provider: Provider, error: Exception) -> None:
            nonlocal second_try
            logger.warning("Model request failed: %s %s", provider.name, _reason(error))
            failures.append(f"{provider.name} {_reason(error)}")
            self._rest(provider)
            if not (second_try and isinstance(error, PassingError)):
                queue.remove(provider)
            second_try = False

        async def ask(provider: Provider, again: bool) -> _Begun:
            reply = provider.stream(request, self._model_name(provider, model))
            try:
                async with asyncio.timeout_at(deadline):
                    return _Begun(provider, await anext(reply, ""), reply)
            except Exception as error:
                failed(provider, error)
                raise

        clock = asyncio.get_running_loop().time
        deadline = clock() + wait_s
        while queue:
            try:
                begun = await first_answer(
                    list(queue),
                    ask,
                    deadline - clock(),
                    on_failure=lambda provider, _: self._rest(provider),
                    is_local=lambda _: (
                        True
                    ),  # `ask` keeps the deadline, and a slow server is not asked twice.
                    discard=self._discard,
                )
            except ProviderError:
                continue
            held: list[str | ToolCall] = []
            spoken = False
            try:
                async with aclosing(self._read(begun)) as reply:
                    async for item in reply:
                        if request.schema or (not spoken and isinstance(item, str) and item.isspace()):
                            held.append(item)
                        else:
                            spoken = True
                            yield item
                # After a tool's result, a model may rightly have nothing to add.
                if not (spoken or (request.schema and held) or request.messages[-1]["role"] == "tool"):
                    raise ModelError("gave an empty reply")
            except (ModelError, TimeoutError) as error:
                failed(begun.provider, error)
                if spoken:
                    break
                deadline = max(deadline, clock() + wait_s / 2)
            else:
                self._resting_until[begun.provider] = 0.0
                for item in held if request.schema else ():
                    yield item
                return
        raise ModelError("; ".join(dict.fromkeys(failures)))

    async def _read(self, begun: _Begun) -> AsyncGenerator[str | ToolCall, None]:
        """Deadlines are armed around each read, never across a yield: the consumer's time is its own."""
        clock, settings, part = asyncio.get_running_loop().time, self._settings, begun.first
        last_deadline = clock() + settings.reply_s
        async with aclosing(begun.rest):
            while part != "":
                if part is not None:
                    yield part
                async with asyncio.timeout_at(min(clock() + settings.stall_s, last_deadline)):
                    part = await anext(begun.rest, "")

    def _rest(self, provider: Provider) -> None:
        self._resting_until[provider] = time.monotonic() + _REST_S

    def _discard(self, begun: _Begun) -> None:
        self._tasks.start(begun.rest.aclose())

    def _model_name(self, provider: Provider, model: str | None) -> str:
        if not model:
            return provider.model
        return model if model != STRONG and provider is self._providers[0] else provider.strong

    async def warm(self) -> None:
        await asyncio.gather(*(provider.warm() for provider in self._providers))

    async def close(self) -> None:
        await self._tasks.finish()
        await asyncio.gather(*(provider.close() for provider in self._providers))


def _reason(error: Exception) -> str:
    return "did not answer in time" if isinstance(error, TimeoutError) else describe(error)


def _key(name: str, settings: ModelSettings, keys: Mapping[str, SecretStr]) -> str:
    secret = getattr(settings, name).api_key or keys.get(KEY_NAMES.get(name, ""))
    return secret.get_secret_value().strip() if secret else ""


def provider_names(settings: ModelSettings, keys: Mapping[str, SecretStr]) -> list[str]:
    if settings.providers is not None:
        return list(dict.fromkeys(settings.providers))
    # Someone who has set up a model of their own has not asked for a cloud fallback.
    own = [*settings.services, *(["compatible"] if settings.compatible.url else [])]
    return own or [vendor for vendor in KEY_NAMES if _key(vendor, settings, keys)]


def open_provider(name: str, settings: ModelSettings, keys: Mapping[str, SecretStr]) -> Provider:
    """Imports the SDK or the service, which is slow."""
    if name in settings.services:
        from haanji.pipeline.llm.pipecat_service import PipecatService

        return PipecatService(name, settings)
    key = _key(name, settings, keys)
    if not key and name in KEY_NAMES:
        raise HaanjiError(f"model.providers names {name}, but {KEY_NAMES[name]} is not set")
    if not (key.isascii() and key.isprintable()):
        raise HaanjiError(f"the model key for {name} holds characters that no key has; paste it again")
    from haanji.pipeline.llm.chat_completions import ChatCompletions

    return ChatCompletions(name, key, settings)


def open_model(settings: ModelSettings, keys: Mapping[str, SecretStr]) -> Chat | None:
    """None when no provider is configured. It is slow, so call it before any phone rings."""
    providers = [open_provider(name, settings, keys) for name in provider_names(settings, keys)]
    return Chat(providers, settings) if providers else None
