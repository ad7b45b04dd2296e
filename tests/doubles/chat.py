"""A chat-completions server with scripted replies, delays and faults, on OpenAI's wire protocol.

`python -m tests.doubles.chat` runs it in a process of its own, for benchmarks, and prints its URL.
"""

import argparse
import asyncio
import json
import re
from dataclasses import dataclass, field

from aiohttp import web

from haanji.pipeline.llm.settings import ModelSettings


@dataclass
class Reply:
    """`tools` holds (name, arguments); arguments given as a string are sent as they are.

    `stall_after`, `drop_after` and `error_after` count words.
    """

    text: str = ""
    tools: list = field(default_factory=list)
    status: int = 200
    stall_after: int | None = None
    drop_after: int | None = None
    error_after: int | None = None
    finish: str | None = None


class ChatDouble:
    """Gives its replies in order, then repeats the last. A reply may be a function of the request."""

    def __init__(self, replies=("Okay.",), *, first_token_s=0.0, word_s=0.0, key=None, port=0):
        self.replies = list(replies)
        self.first_token_s, self.word_s, self.key, self._port = first_token_s, word_s, key, port
        self.requests = []
        self.authorizations = []
        self.connections = set()
        self.abandoned = 0

    async def __aenter__(self):
        app = web.Application()
        app.add_routes([web.post("/v1/chat/completions", self._chat), web.get("/v1/models", self._models)])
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

    async def _chat(self, request):
        body = await request.json()
        self.requests.append(body)
        self.authorizations.append(request.headers.get("Authorization"))
        self.connections.add(request.transport.get_extra_info("peername"))
        if self.key and self.authorizations[-1] != f"Bearer {self.key}":
            return _error(401, f"Incorrect API key provided: {self.authorizations[-1]}")
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(body) if callable(reply) else reply
        reply = Reply(reply) if isinstance(reply, str) else reply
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
        deltas = _deltas(reply)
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


def _deltas(reply):
    """A word a chunk. The last shares its chunk with the calls' openings, whose arguments interleave."""
    deltas = [{"content": word} for word in re.findall(r"\s*\S+", reply.text)]
    if reply.tools:
        openings = [
            {
                "index": index,
                "id": f"call_{index}",
                "type": "function",
                "function": {"name": name, "arguments": ""},
            }
            for index, (name, _) in enumerate(reply.tools)
        ]
        deltas[-1:] = [{**(deltas[-1] if deltas else {}), "tool_calls": openings}]
        texts = [given if isinstance(given, str) else json.dumps(given) for _, given in reply.tools]
        for start in range(0, max(map(len, texts)), 12):
            pieces = [
                {"index": index, "function": {"arguments": text[start : start + 12]}}
                for index, text in enumerate(texts)
            ]
            deltas.append({"tool_calls": pieces})
    return deltas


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
    async with double:
        print(double.url, flush=True)
        while True:
            await asyncio.sleep(10)
            double.requests.clear()


if __name__ == "__main__":
    asyncio.run(_serve())
