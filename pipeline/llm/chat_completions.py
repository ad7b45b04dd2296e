"""A provider that speaks OpenAI's chat-completions protocol, through OpenAI's SDK.

The SDK sends the request and parses the event stream. Chunks are taken as plain JSON, because making its
typed objects of them costs more CPU than all the rest of a reply.
"""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from typing import Any

import aiohttp
import httpx2
import openai

from haanji.pipeline.llm.contract import SERVICE_CONTENT, Message, ModelError, Part, PassingError, Request
from haanji.pipeline.llm.settings import ModelSettings, Server
from haanji.pipeline.llm.tool_deltas import ToolDeltas

_DEFAULTS = {
    "openai": ("https://api.openai.com/v1", "gpt-6-luna"),
    "groq": ("https://api.groq.com/openai/v1", "openai/gpt-oss-120b"),
    "compatible": ("", ""),
}
# Reasoning is dead air on a phone. Other models reject these values, so they are sent none until they ask.
_LEAST_REASONING = {"openai": {"gpt-6-luna": "none"}, "groq": {"openai/gpt-oss": "low", "qwen": "none"}}
_EFFORT = "reasoning_effort"
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
"""What Gemini takes with a call that it did not write (ai.google.dev/gemini-api/docs/thought-signatures)."""
_KEEP_ALIVE_S = 90
_REWARM_S = 15
_WARM_TIMEOUT_S = 5
_DRAIN_S = 0.5
_FAILURES = (openai.OpenAIError, httpx2.HTTPError, aiohttp.ClientError, TimeoutError)


class ChatCompletions:
    def __init__(self, name: str, key: str, settings: ModelSettings) -> None:
        server: Server = getattr(settings, name)
        url, model = _DEFAULTS[name]
        self.name = name
        self.model = server.name or model
        self.strong = server.strong or self.model
        self._options = server.options
        self._max_tokens = settings.max_tokens
        self._key = key
        self._efforts: dict[str, str | None] = {}
        """The reasoning effort that each model has turned out to want."""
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

    async def stream(self, request: Request, model: str) -> AsyncGenerator[Part, None]:
        calls, finish, ended = ToolDeltas(), None, False
        try:
            async with await self._open(request, model) as chunks:
                while (chunk := await _next_chunk(chunks, finished=bool(finish))) is not None:
                    choice = chunk["choices"][0] if chunk.get("choices") else {}
                    delta = choice.get("delta") or {}
                    finish = choice.get("finish_reason") or finish
                    text, pieces = delta.get("content") or delta.get("refusal"), delta.get("tool_calls")
                    for piece in pieces or ():
                        calls.add(piece)
                    if text and isinstance(text, str):
                        yield text
                    elif text or pieces or delta.get("reasoning_content") or delta.get("reasoning"):
                        yield None
            ended = True
        except (*_FAILURES, ValueError, AttributeError, TypeError, LookupError) as error:
            if not finish:
                raise self._explain(error) from None
        finally:
            if not ended:
                self._rewarm()
        for call in calls.whole(cut_short=finish in ("length", None)):
            yield call

    async def _open(self, request: Request, model: str) -> openai.AsyncStream[Any]:
        """A model that objects to our choice of reasoning effort is asked once more with the other choice."""
        body = self._body(request, model)
        try:
            return await self._post(body)
        except openai.BadRequestError as error:
            if _EFFORT not in str(error.body) or _EFFORT in self._options:
                raise
            other = None if body.pop(_EFFORT, None) else "none"
        chunks = await self._post(body | {_EFFORT: other} if other else body)
        self._efforts[model] = other
        return chunks

    async def _post(self, body: dict[str, Any]) -> openai.AsyncStream[Any]:
        return await self._client.post(
            "/chat/completions", body=body, cast_to=object, stream=True, stream_cls=_Chunks
        )

    def _body(self, request: Request, model: str) -> dict[str, Any]:
        cap = "max_tokens" if self.name == "compatible" else "max_completion_tokens"
        body: dict[str, Any] = {cap: self._max_tokens}
        known = (
            least for family, least in _LEAST_REASONING.get(self.name, {}).items() if model.startswith(family)
        )
        if effort := self._efforts.get(model, next(known, None)):
            body[_EFFORT] = effort
        body |= self._options
        if request.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "function": {
                        "name": one.name,
                        "description": one.description,
                        "parameters": one.parameters,
                    },
                }
                for one in request.tools
            ]
        else:  # Servers refuse these without tools.
            body = {
                key: value for key, value in body.items() if key not in ("tool_choice", "parallel_tool_calls")
            }
        if request.schema:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": request.schema},
            }
        messages = [self._signed(one, model) if "tool_calls" in one else one for one in request.messages]
        return body | {"messages": messages, "model": model, "stream": True}

    def _signed(self, message: Message, model: str) -> Message:
        """After a failover, the history holds calls that another provider wrote."""
        calls: Sequence[dict[str, Any]] = message["tool_calls"]
        if self.name != "compatible" or SERVICE_CONTENT in calls[0].get("extra_content", ()):
            calls = [{key: value for key, value in call.items() if key != "extra_content"} for call in calls]
        if "gemini" in model.lower():
            calls = [{"extra_content": _UNSIGNED} | calls[0], *calls[1:]]
        return message | {"tool_calls": calls}

    def _explain(self, error: Exception) -> ModelError:
        if isinstance(error, openai.APIConnectionError | httpx2.HTTPError | aiohttp.ClientError):
            return PassingError("could not be reached, or dropped the connection")
        if not isinstance(error, openai.APIError):
            return ModelError("sent something that is not a chat-completions stream")
        status = error.status_code if isinstance(error, openai.APIStatusError) else 0
        if status in (401, 403):  # These answers quote part of the key.
            return ModelError(f"refused the key ({status})")
        detail = str(error.body.get("message", "") if isinstance(error.body, dict) else error.body or "")
        detail = (detail.replace(self._key, "…") if self._key else detail)[:300]
        return (PassingError if status >= 500 else ModelError)(
            f"answered {status or 'with an error'}: {detail}"
        )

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


_Chunks = openai.AsyncStream[object]


async def _next_chunk(chunks: openai.AsyncStream[Any], *, finished: bool) -> Any:
    """A finished reply is read to its end, so that its connection can be used again, but not for long."""
    if not finished:
        return await anext(chunks, None)
    async with asyncio.timeout(_DRAIN_S):
        return await anext(chunks, None)
