"""A chat-completions server with scripted replies, delays and faults, on OpenAI's wire protocol.

`python -m tests.doubles.chat` runs it in a process of its own, for benchmarks, and prints its URL.

It is as strict as the strictest servers. It refuses a history out of turn, as Mistral's and Gemma's templates
do (vllm-project/vllm issue 6862, NousResearch/hermes-agent issue 20154). Under a Gemini model's name it signs
tool calls and wants the signature back (ai.google.dev/gemini-api/docs/thought-signatures). Under a gpt-6
name it takes the reasoning efforts of bolna-ai/bolna pull 1019 and onyx-dot-app/onyx issue 15008.
`/v1/responses` serves the same replies in OpenAI's Responses protocol, for which Haanji has no preset.
"""

import argparse
import asyncio
import json
import re
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from aiohttp import web

from haanji.pipeline.llm.settings import ModelSettings


@dataclass
class Reply:
    """`tools` holds (name, arguments); arguments given as a string are sent as they are.

    `stall_after`, `drop_after` and `error_after` count words. `numbering` is a key of `NUMBERINGS`.
    """

    text: str = ""
    tools: list = field(default_factory=list)
    status: int = 200
    stall_after: int | None = None
    drop_after: int | None = None
    error_after: int | None = None
    finish: str | None = None
    reasoning: str = ""
    numbering: str = "openai"


# How servers label the pieces of call number `n` (openai/openai-python issue 2806, BerriAI/litellm 33678).
NUMBERINGS = {
    "openai": lambda n, first: {"index": n} | ({"id": f"call_{n}"} if first else {}),
    "from_one": lambda n, first: {"index": n + 1} | ({"id": f"call_{n}"} if first else {}),
    "no_index": lambda n, first: {"id": f"call_{n}"} if first else {},
    "all_zero": lambda n, first: {"index": 0} | ({"id": f"call_{n}"} if first else {}),
    "no_ids": lambda n, first: {"index": 0, "id": ""},
    "repeats": lambda n, first: {"index": n, "id": f"call_{n}"},
}
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}


class ChatDouble:
    """Gives its replies in order, then repeats the last. A reply may be a function of the request."""

    def __init__(self, replies=("Okay.",), *, first_token_s=0.0, word_s=0.0, key=None, port=0):
        self.replies = list(replies)
        self.first_token_s, self.word_s, self.key, self._port = first_token_s, word_s, key, port
        self.requests = []
        self.authorizations = []
        self.connections = set()
        self.abandoned = 0
        self.strict = True

    async def __aenter__(self):
        app = web.Application()
        app.add_routes([web.post("/v1/chat/completions", self._chat), web.get("/v1/models", self._models)])
        app.add_routes([web.post("/v1/responses", self._responses)])
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.05, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def settings(self, **more):
        """Patient by default, so that a loaded machine is not taken for a stalled provider."""
        server = {"url": self.url, "name": "double", "strong": "double-strong"}
        return ModelSettings(**{"compatible": server, "first_token_s": 20, "stall_s": 20, **more})

    async def _models(self, request):
        self.connections.add(request.transport.get_extra_info("peername"))
        return web.json_response({"object": "list", "data": [{"id": "double", "object": "model"}]})

    def _next_reply(self, body):
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(body) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply

    async def _responses(self, request):
        self.requests.append(body := await request.json())
        reply = self._next_reply(body)
        if reply.status != 200:
            return _error(reply.status, reply.text or "Scripted failure")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for count, event in enumerate(_response_events(reply, body["model"])):
            if count == reply.stall_after:
                await asyncio.Event().wait()
            await asyncio.sleep(self.word_s)
            data = json.dumps(event | {"sequence_number": count})
            await response.write(f"event: {event['type']}\ndata: {data}\n\n".encode())
        return response

    async def _chat(self, request):
        body = await request.json()
        self.requests.append(body)
        self.authorizations.append(request.headers.get("Authorization"))
        self.connections.add(request.transport.get_extra_info("peername"))
        if self.key and self.authorizations[-1] != f"Bearer {self.key}":
            return _error(401, f"Incorrect API key provided: {self.authorizations[-1]}")
        if self.strict and (objection := _objection(body)):
            return _error(400, objection)
        reply = self._next_reply(body)
        if reply.status != 200:
            return _error(reply.status, reply.text or "Scripted failure")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        try:
            await self._stream(request, response, reply, body["model"])
        except asyncio.CancelledError:
            self.abandoned += 1
            raise
        except ConnectionError:
            self.abandoned += 1
        return response

    async def _stream(self, request, response, reply, model):
        async def send(*choices, **more):
            chunk = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 0, "model": model}
            await response.write(f"data: {json.dumps({**chunk, 'choices': choices, **more})}\n\n".encode())

        loop = asyncio.get_running_loop()
        due = loop.time() + self.first_token_s
        await response.prepare(request)
        await send({"index": 0, "delta": {"role": "assistant", "content": ""}, "finish_reason": None})
        finish = reply.finish or ("tool_calls" if reply.tools else "stop")
        deltas = _deltas(reply, signed="gemini" in model)
        for count, delta in enumerate([*deltas, {}]):
            if count == reply.stall_after:
                await asyncio.Event().wait()
            if count == reply.drop_after:
                request.transport.close()
                return
            if count == reply.error_after:
                await send(error={"message": "Scripted failure", "type": "server_error"})
                return
            if delta:
                await asyncio.sleep(max(0, due + count * self.word_s - loop.time()))
            await send({"index": 0, "delta": delta, "finish_reason": None if delta else finish})
        await send(
            usage={"prompt_tokens": 1, "completion_tokens": len(deltas), "total_tokens": len(deltas) + 1}
        )
        await response.write_eof(b"data: [DONE]\n\n")


def _objection(body):
    model, effort = body["model"], body.get("reasoning_effort")
    if model == "gpt-6-astra" and effort == "none":
        return "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
    if model == "gpt-6-sol" and "tools" in body and effort != "none":
        return "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'."
    messages = body["messages"][body["messages"][0]["role"] == "system" :]
    spoken = [one["role"] for one in messages if one["role"] != "tool" and "tool_calls" not in one]
    if spoken != [*["user", "assistant"] * (len(spoken) // 2), "user"]:
        return "After the optional system message, conversation roles must alternate user/assistant/user"
    if any((one["role"], after["role"]) == ("tool", "user") for one, after in pairwise(messages)):
        return "Unexpected role 'user' after role 'tool'"
    calls = [one["tool_calls"] for one in messages if "tool_calls" in one]
    if [call["id"] for some in calls for call in some] != [
        one["tool_call_id"] for one in messages if one["role"] == "tool"
    ]:
        return "Each tool call must be followed by its result"
    if any(("extra_content" in some[0]) != ("gemini" in model) for some in calls):
        return (
            "Function call is missing a thought_signature" if "gemini" in model else "Unknown extra_content"
        )
    return None


def _words(text):
    return re.findall(r"\s*\S+", text)


def _arguments(given):
    return given if isinstance(given, str) else json.dumps(given)


def _deltas(reply, *, signed):
    """A word a chunk. From OpenAI, the last shares its chunk with the calls, whose pieces interleave."""
    deltas = [{"reasoning_content": word} for word in _words(reply.reasoning)]
    deltas += [{"content": word} for word in _words(reply.text)]
    label, calls = NUMBERINGS[reply.numbering], []
    for n, (name, given) in enumerate(reply.tools):
        text, named = _arguments(given), {"name": name} if reply.numbering == "repeats" else {}
        opening = label(n, True) | {"type": "function", "function": {"name": name, "arguments": text[:1]}}
        pieces = [
            label(n, False) | {"function": named | {"arguments": text[at : at + 12]}}
            for at in range(1, len(text), 12)
        ]
        calls.append([opening | ({"extra_content": SIGNATURE} if signed and not n else {}), *pieces])
    if reply.numbering != "openai":
        return deltas + [{"tool_calls": [piece]} for call in calls for piece in call]
    together = [{"tool_calls": list(filter(None, pieces))} for pieces in zip_longest(*calls)]
    if deltas and together:
        deltas[-1] |= together.pop(0)
    return deltas + together


def _response_events(reply, model):
    for word in _words(reply.text):
        place = {"item_id": "msg_1", "output_index": 0, "content_index": 0, "logprobs": []}
        yield {"type": "response.output_text.delta", "delta": word, **place}
    for n, (name, given) in enumerate(reply.tools):
        item = {"type": "function_call", "id": f"fc_{n}", "call_id": f"call_{n}", "name": name}
        place, text = {"output_index": n, "item_id": item["id"]}, _arguments(given)
        yield {"type": "response.output_item.added", "item": item | {"arguments": ""}, "output_index": n}
        yield {"type": "response.function_call_arguments.delta", "delta": text, **place}
        yield {"type": "response.function_call_arguments.done", "arguments": text, "name": name, **place}
        yield {"type": "response.output_item.done", "item": item | {"arguments": text}, "output_index": n}
    done = {"id": "resp_1", "object": "response", "model": model, "status": "completed", "output": []}
    yield {"type": "response.completed", "response": done}


def _error(status, message):
    body = {"error": {"message": message, "type": "invalid_request_error", "code": None}}
    return web.json_response(body, status=status, headers={"retry-after": "1"} if status == 429 else None)


async def _serve():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-token", type=float, default=0.4)
    parser.add_argument("--word", type=float, default=0.02)
    parser.add_argument("--reply", action="append")
    parser.add_argument("--port", type=int, default=0)
    given = parser.parse_args()
    double = ChatDouble(
        given.reply or ["Okay."], first_token_s=given.first_token, word_s=given.word, port=given.port
    )
    double.strict = False  # Benchmarks send peers' histories too.
    async with double:
        print(double.url, flush=True)
        while True:
            await asyncio.sleep(10)
            double.requests.clear()


if __name__ == "__main__":
    asyncio.run(_serve())
