"""Proves each configured model the way that a call would use it: a greeting, a tool call and its result."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import SecretStr

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.llm.chat import Chat, open_provider, provider_names
from haanji.pipeline.llm.contract import Message, ModelError, ToolCall, assistant_message
from haanji.pipeline.llm.settings import ModelSettings
from haanji.pipeline.toolbox import ToolSpec

_PATIENCE_S = 20
_TOOL = ToolSpec("opening_hours", "Look up the shop's opening hours.", {"type": "object", "properties": {}})
_CALL: list[Message] = [
    {"role": "system", "content": "You answer a shop's phone. Use your tool, then reply in one sentence."},
    assistant_message("Hello, how can I help?"),
    {"role": "user", "content": "Please look up your opening hours."},
]


@dataclass(frozen=True, slots=True)
class KeyCheck:
    provider: str
    ok: bool
    detail: str


async def check_keys(settings: ModelSettings, keys: Mapping[str, SecretStr]) -> list[KeyCheck]:
    return await asyncio.gather(*(_check(name, settings, keys) for name in provider_names(settings, keys)))


async def _check(name: str, settings: ModelSettings, keys: Mapping[str, SecretStr]) -> KeyCheck:
    patient = settings.model_copy(update={"first_token_s": max(settings.first_token_s, _PATIENCE_S)})
    try:
        provider = open_provider(name, settings, keys)
        chat = Chat([provider], patient)
        try:
            await chat.warm()
            models = dict.fromkeys((provider.model, provider.strong))
            answers = [await _round_trip(chat, model, settings.first_token_s) for model in models]
        finally:
            await chat.close()
    except HaanjiError as error:
        return KeyCheck(name, False, str(error))
    return KeyCheck(name, True, "; ".join(answers))


async def _round_trip(chat: Chat, model: str, allowed_s: float) -> str:
    started, delays, calls = time.monotonic(), [], []
    async for part in chat.stream(_CALL, [_TOOL], model=model):
        delays.append(time.monotonic() - started)
        calls += [part] if isinstance(part, ToolCall) else []
    answer = f"{model} answered in {delays[0]:.1f} s"
    if delays[0] > allowed_s:
        answer += f" (calls wait only {allowed_s:g} s: see model.first_token_s)"
    if not calls:
        return f"{answer}, but did not call the tool that it was asked to"
    results = [call.result({"status": "done", "data": {"hours": "9 to 5"}}) for call in calls]
    try:
        async for _ in chat.stream([*_CALL, assistant_message("", calls), *results], [_TOOL], model=model):
            pass
    except ModelError as error:
        raise ModelError(f"{model} called a tool, but failed when given its result: {error}") from None
    return f"{answer}, called a tool and took its result"
