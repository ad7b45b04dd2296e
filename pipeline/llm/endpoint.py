"""One chat-completions server, through OpenAI's SDK.

The SDK sends the request, over aiohttp. Chunks are read here as plain JSON, because making the SDK's typed
objects of them costs more CPU than all the rest of a reply.
"""

import asyncio
import json
import logging
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import aiohttp
import httpx2
import openai

from haanji.pipeline.llm.contract import ModelError, ToolCall
from haanji.pipeline.llm.settings import ModelSettings, Provider, Server

log = logging.getLogger(__name__)

_DEFAULTS = {
    "openai": ("https://api.openai.com/v1", "gpt-6-luna"),
    "groq": ("https://api.groq.com/openai/v1", "openai/gpt-oss-120b"),
    "compatible": ("", ""),
}
# Reasoning is dead air on a phone, and gpt-6 takes tools only without it. Other models reject the field.
_LEAST_REASONING = {"openai": {"gpt-6": "none"}, "groq": {"openai/gpt-oss": "low", "qwen": "none"}}
_KEEP_ALIVE_S = 90
_REWARM_S = 15
_WARM_TIMEOUT_S = 5
_DRAIN_S = 0.5
_FAILURES = (openai.OpenAIError, httpx2.HTTPError, aiohttp.ClientError, TimeoutError)


class EndpointError(ModelError):
    def __init__(self, message: str, *, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing
        """An immediate second try may well work."""


@dataclass(slots=True)
class _PartialCall:
    id: str
    name: str = ""
    arguments: str = ""

    def whole(self, *, cut_short: bool) -> ToolCall:
        try:
            arguments = json.loads(self.arguments or ("" if cut_short else "{}"))
        except (ValueError, RecursionError):
            arguments = None
        if isinstance(arguments, dict):
            return ToolCall(self.id, self.name, arguments)
        cause = "were cut off by the token limit" if cut_short else "are not a JSON object"
        log.warning("The model's arguments for %s %s", self.name, cause)
        return ToolCall(self.id, self.name, {}, f"The arguments {cause}.")


class Endpoint:
    def __init__(self, provider: Provider, key: str, settings: ModelSettings) -> None:
        server: Server = getattr(settings, provider)
        url, name = _DEFAULTS[provider]
        self.provider = provider
        self.name = server.name or name
        self.strong = server.strong or self.name
        self._options = server.options
        self._settings = settings
        self._key = key
        self._warm_until = 0.0
        self._rewarming: asyncio.Task[None] | None = None
        limits = httpx2.Limits(max_connections=0, keepalive_expiry=_KEEP_ALIVE_S)  # 0 is no limit.
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",  # Left out, the SDK would send OPENAI_API_KEY to any server.
            base_url=server.url or url,
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAioHttpClient(limits=limits),
        )

    async def stream(
        self, request: dict[str, Any], model: str, first_token_s: float
    ) -> AsyncGenerator[str | ToolCall, None]:
        """Deadlines are armed around each read, never across a yield: the consumer's time is its own."""
        settings, clock = self._settings, asyncio.get_running_loop().time
        deadline, last_deadline = clock() + first_token_s, clock() + settings.reply_s
        calls: dict[Any, _PartialCall] = {}
        finish, response, unread = None, None, b""
        try:
            async with asyncio.timeout_at(deadline):
                opened = await self._client.post(
                    "/chat/completions",
                    body=self._body(request, model),
                    cast_to=object,
                    stream=True,
                    stream_cls=openai.AsyncStream[Any],
                )
            response = opened.response
            reads = response.aiter_bytes()
            while True:  # To the body's end, after which the connection can be used again.
                async with asyncio.timeout_at(min(deadline, last_deadline)):
                    data = await anext(reads, None)
                *lines, unread = (unread + (data or b"\n")).split(b"\n")
                for choice in filter(None, map(self._choice, lines)):
                    delta = choice.get("delta") or {}
                    finish = choice.get("finish_reason") or finish
                    text, pieces = delta.get("content") or delta.get("refusal"), delta.get("tool_calls")
                    _gather(calls, pieces or ())
                    if text and isinstance(text, str):
                        yield text
                    if text or pieces or finish:
                        deadline = clock() + (_DRAIN_S if finish else settings.stall_s)
                if data is None:
                    break
        except (*_FAILURES, ValueError, AttributeError, TypeError, LookupError) as error:
            if not finish:
                raise self._explain(error) from None
        finally:
            if response is not None:
                await response.aclose()
            if not finish:
                self._rewarm()
        if not finish:
            raise EndpointError(f"{self.provider} ended its reply before it was whole", passing=True)
        for call in calls.values():
            yield call.whole(cut_short=finish == "length")

    def _choice(self, line: bytes) -> Any:
        """The first choice in a line of the event stream, if it has one."""
        if not line.startswith(b"data:") or (payload := line[5:].strip()) in (b"", b"[DONE]"):
            return None
        chunk = json.loads(payload)
        if chunk.get("error"):
            raise self._refusal("with an error", chunk["error"])
        return chunk["choices"][0] if chunk.get("choices") else None

    def _body(self, request: dict[str, Any], model: str) -> dict[str, Any]:
        cap = "max_tokens" if self.provider == "compatible" else "max_completion_tokens"
        body: dict[str, Any] = {cap: self._settings.max_tokens}
        for family, effort in _LEAST_REASONING.get(self.provider, {}).items():
            if model.startswith(family):
                body["reasoning_effort"] = effort
        return {**body, **self._options, **request, "model": model, "stream": True}

    def _explain(self, error: Exception) -> EndpointError:
        if isinstance(error, TimeoutError):
            return EndpointError(f"{self.provider} did not answer in time")
        if isinstance(error, openai.APIConnectionError | httpx2.HTTPError | aiohttp.ClientError):
            return EndpointError(
                f"{self.provider} could not be reached, or dropped the connection", passing=True
            )
        if not isinstance(error, openai.APIStatusError):
            return EndpointError(f"{self.provider} sent something that is not a chat-completions stream")
        status = error.status_code
        if status in (401, 403):  # These answers quote part of the key.
            return EndpointError(f"{self.provider} refused the key ({status})")
        return self._refusal(str(status), error.body or "", passing=status >= 500)

    def _refusal(self, how: str, body: object, *, passing: bool = False) -> EndpointError:
        detail = str(body.get("message", "") if isinstance(body, dict) else body)
        detail = (detail.replace(self._key, "…") if self._key else detail)[:300]
        return EndpointError(f"{self.provider} answered {how}: {detail}", passing=passing)

    async def warm(self) -> None:
        now = asyncio.get_running_loop().time()
        if now >= self._warm_until:
            self._warm_until = now + _REWARM_S
            with suppress(*_FAILURES):
                async with asyncio.timeout(_WARM_TIMEOUT_S):
                    await self._client.get("/models", cast_to=httpx2.Response)

    def _rewarm(self) -> None:
        """An abandoned reply takes its connection with it, and the next should not wait for a handshake."""
        if (
            self._warm_until
            and not self._client.is_closed()
            and (not self._rewarming or self._rewarming.done())
        ):
            self._warm_until = 0.0
            self._rewarming = asyncio.create_task(self.warm())

    async def close(self) -> None:
        if self._rewarming:
            self._rewarming.cancel()
            await asyncio.wait([self._rewarming])
        await self._client.close()


def _gather(calls: dict[Any, _PartialCall], pieces: Any) -> None:
    """Pieces of several calls may share a chunk and come in any order; some servers give no index."""
    for piece in pieces:
        key = piece.get("index")
        if key is None:
            key = piece.get("id") or next(reversed(calls), 0)
        if key not in calls:
            calls[key] = _PartialCall(piece.get("id") or f"call_{uuid4().hex[:12]}")
        function = piece.get("function") or {}
        arguments = function.get("arguments") or ""
        calls[key].name = calls[key].name or function.get("name") or ""
        calls[key].arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
