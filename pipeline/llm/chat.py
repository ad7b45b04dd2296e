"""The configured providers as one chat model, with failover. A process shares one among its calls."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.llm.contract import Message, ModelError, ToolCall
from haanji.pipeline.llm.settings import KEY_NAMES, ModelSettings, Provider
from haanji.pipeline.toolbox import ToolSpec

if TYPE_CHECKING:
    from haanji.pipeline.llm.endpoint import Endpoint

log = logging.getLogger(__name__)

STRONG = "strong"
_REST_S = 30
"""How long a provider that failed is tried last, so that not every turn waits for it."""
_CHECK_S = 20
_VENDORS: tuple[Provider, ...] = ("openai", "groq")


class Chat:
    def __init__(self, endpoints: Sequence["Endpoint"], first_token_s: float) -> None:
        self._first_token_s = first_token_s
        self._endpoints = endpoints
        self._resting_until = dict.fromkeys(endpoints, 0.0)

    def stream(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec] = (), *, model: str | None = None
    ) -> AsyncGenerator[str | ToolCall, None]:
        request: dict[str, Any] = {"messages": list(messages)}
        if tools:
            request["tools"] = [
                {
                    "type": "function",
                    "function": {
                        "name": tool.name,
                        "description": tool.description,
                        "parameters": tool.parameters,
                    },
                }
                for tool in tools
            ]
        return self._first_working(request, model)

    async def extract(
        self, messages: Sequence[Message], schema: dict[str, Any], *, model: str | None = None
    ) -> dict[str, Any]:
        shape = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        request = {"messages": list(messages), "response_format": shape}
        async with aclosing(self._first_working(request, model, whole=True)) as reply:
            text = "".join([item async for item in reply if isinstance(item, str)]).rpartition("</think>")[2]
        try:  # Servers that ignore the schema wrap the object in prose or a code fence.
            found: dict[str, Any] = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
        except (ValueError, RecursionError):
            raise ModelError("the model did not answer with a JSON object") from None
        return found

    async def _first_working(
        self, request: dict[str, Any], model: str | None, *, whole: bool = False
    ) -> AsyncGenerator[str | ToolCall, None]:
        """Once words have gone out, another provider would repeat them; `whole` holds them back."""
        now = time.monotonic()
        queue = sorted(self._endpoints, key=lambda endpoint: self._resting_until[endpoint] > now)
        failures: list[str] = []
        while queue:
            endpoint = queue.pop(0)
            held: list[str | ToolCall] = []
            begun = False
            # The caller waits in silence, so the providers share one deadline.
            share_s = (now + self._first_token_s - time.monotonic()) / (len(queue) + 1)
            if share_s <= 0 and failures:
                break
            try:
                async with aclosing(endpoint.stream(request, self._name(endpoint, model), share_s)) as reply:
                    async for item in reply:
                        if whole or (not begun and isinstance(item, str) and item.isspace()):
                            held.append(item)
                        else:
                            begun = True
                            yield item
                if not begun and not (whole and held):
                    raise ModelError(f"{endpoint.provider} gave an empty reply")
            except ModelError as error:
                log.warning("Model request failed: %s", error)
                self._resting_until[endpoint] = time.monotonic() + _REST_S
                if begun:
                    raise
                if not queue and not failures and getattr(error, "passing", False):
                    queue.append(endpoint)
                failures.append(str(error))
            else:
                self._resting_until[endpoint] = 0.0
                for item in held if whole else ():
                    yield item
                return
        raise ModelError("; ".join(dict.fromkeys(failures)))

    def _name(self, endpoint: "Endpoint", model: str | None) -> str:
        if not model:
            return endpoint.name
        return model if model != STRONG and endpoint is self._endpoints[0] else endpoint.strong

    async def warm(self) -> None:
        await asyncio.gather(*(endpoint.warm() for endpoint in self._endpoints))

    async def close(self) -> None:
        await asyncio.gather(*(endpoint.close() for endpoint in self._endpoints))


def _key(provider: Provider, settings: ModelSettings, keys: Mapping[str, SecretStr]) -> str:
    secret = getattr(settings, provider).api_key or keys.get(KEY_NAMES.get(provider, ""))
    return secret.get_secret_value().strip() if secret else ""


def _providers(settings: ModelSettings, keys: Mapping[str, SecretStr]) -> list[Provider]:
    if settings.providers is not None:
        return list(dict.fromkeys(settings.providers))
    if settings.compatible.url:  # Someone who runs their own model has not asked for a cloud fallback.
        return ["compatible"]
    return [vendor for vendor in _VENDORS if _key(vendor, settings, keys)]


def _endpoint(provider: Provider, settings: ModelSettings, keys: Mapping[str, SecretStr]) -> "Endpoint":
    key = _key(provider, settings, keys)
    if not key and provider in KEY_NAMES:
        raise HaanjiError(f"model.providers names {provider}, but {KEY_NAMES[provider]} is not set")
    if not (key.isascii() and key.isprintable()):
        raise HaanjiError(f"the model key for {provider} holds characters that no key has; paste it again")
    from haanji.pipeline.llm.endpoint import Endpoint

    return Endpoint(provider, key, settings)


def open_model(settings: ModelSettings, keys: Mapping[str, SecretStr]) -> Chat | None:
    """None when no provider is configured. Imports the SDK, so call it before any phone rings."""
    endpoints = [_endpoint(provider, settings, keys) for provider in _providers(settings, keys)]
    return Chat(endpoints, settings.first_token_s) if endpoints else None


@dataclass(frozen=True, slots=True)
class KeyCheck:
    provider: str
    ok: bool
    detail: str


async def check_keys(settings: ModelSettings, keys: Mapping[str, SecretStr]) -> list[KeyCheck]:
    """Ask each provider's models for a word, with a tool on offer, as a call would."""
    return list(await asyncio.gather(*(_check(name, settings, keys) for name in _providers(settings, keys))))


async def _check(provider: Provider, settings: ModelSettings, keys: Mapping[str, SecretStr]) -> KeyCheck:
    tool = ToolSpec("end_call", "Hang up.", {"type": "object", "properties": {}})
    endpoint, answers = None, []
    try:
        endpoint = _endpoint(provider, settings, keys)
        for name in dict.fromkeys((endpoint.name, endpoint.strong)):
            started = time.monotonic()
            reply = Chat([endpoint], _CHECK_S).stream(
                [{"role": "user", "content": "Say OK."}], [tool], model=name
            )
            async with aclosing(reply):
                await anext(reply)
            answers.append(f"{name} answered in {time.monotonic() - started:.1f} s")
    except HaanjiError as error:
        return KeyCheck(provider, False, str(error))
    finally:
        if endpoint:
            await endpoint.close()
    return KeyCheck(provider, True, ", ".join(answers))
