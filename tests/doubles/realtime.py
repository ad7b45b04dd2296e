"""OpenAI's Realtime socket with server-side turn detection, as the event types in its SDK describe it.

As on the real service, a turn's transcription is made separately, and may come after the reply has begun.
"""

import asyncio
import json
from base64 import b64decode, b64encode
from itertools import count

import numpy as np
from aiohttp import web

RATE = 24000
WORD_S = 0.1
PAUSE_S = 0.4


class RealtimeDouble:
    """Each response is the next of `replies`: words, or a tool's name and arguments."""

    def __init__(self, replies, transcripts, transcription_s=0.3):
        self.replies, self.transcripts, self.transcription_s = (
            list(replies),
            list(transcripts),
            transcription_s,
        )
        self.session, self.tool_results = {}, []
        self._ids, self._tasks = count(), set()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_get("/v1/realtime", self._serve)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"ws://127.0.0.1:{self._runner.addresses[0][1]}/v1/realtime"
        return self

    async def __aexit__(self, *_):
        for task in self._tasks:
            task.cancel()
        await self._runner.cleanup()

    async def _serve(self, request):
        assert request.headers["Authorization"].startswith("Bearer ") and request.query["model"]
        self._socket = web.WebSocketResponse()
        self._quiet_s = None
        await self._socket.prepare(request)
        await self._send("session.created", session={"type": "realtime"})
        async for message in self._socket:
            match json.loads(message.data):
                case {"type": "session.update", "session": session}:
                    self.session |= session
                    await self._send("session.updated", session={"type": "realtime"})
                case {"type": "input_audio_buffer.append", "audio": audio}:
                    await self._hear(np.frombuffer(b64decode(audio), np.int16))
                case {"type": "conversation.item.create", "item": item}:
                    self.tool_results += [json.loads(item["output"])] if "output" in item else []
                    await self._send("conversation.item.added", item=item)
                case {"type": "response.create"}:
                    await self._respond()
        return self._socket

    async def _hear(self, samples):
        if np.abs(samples).max(initial=0) > 1000:
            if self._quiet_s is None:
                await self._send("input_audio_buffer.speech_started", audio_start_ms=0, item_id="user")
            self._quiet_s = 0
        elif self._quiet_s is not None:
            self._quiet_s += len(samples) / RATE
            if self._quiet_s >= PAUSE_S:
                self._quiet_s = None
                await self._send("input_audio_buffer.speech_stopped", audio_end_ms=0, item_id="user")
                if self.session.get("audio", {}).get("input", {}).get("transcription"):
                    self._tasks.add(asyncio.create_task(self._transcribe(self.transcripts.pop(0))))
                await self._respond()

    async def _transcribe(self, text):
        await asyncio.sleep(self.transcription_s)
        kind = "conversation.item.input_audio_transcription.completed"
        await self._send(kind, item_id="user", content_index=0, transcript=text)

    async def _respond(self):
        reply, item_id = self.replies.pop(0), f"item_{next(self._ids)}"
        place = {"response_id": f"resp_{item_id}", "item_id": item_id, "output_index": 0}
        await self._send("response.created", response={"id": place["response_id"], "status": "in_progress"})
        if isinstance(reply, str):
            item = {"id": item_id, "type": "message", "role": "assistant", "content": []}
            await self._send("conversation.item.added", item=item)
            tone = (8000 * np.sin(2 * np.pi * 700 * np.arange(int(RATE * WORD_S)) / RATE)).astype(np.int16)
            for word in reply.split():
                await self._send(
                    "response.output_audio_transcript.delta", **place, content_index=0, delta=f"{word} "
                )
                audio = b64encode(tone).decode()
                await self._send("response.output_audio.delta", **place, content_index=0, delta=audio)
        else:
            name, arguments = reply
            assert name in [tool["name"] for tool in self.session["tools"]]
            item = {"id": item_id, "type": "function_call", "name": name, "call_id": f"call_{item_id}"}
            await self._send("conversation.item.added", item=item)
            done = {"call_id": item["call_id"], "name": name, "arguments": json.dumps(arguments)}
            await self._send("response.function_call_arguments.done", **place, **done)
        await self._send("response.done", response={"id": place["response_id"], "status": "completed"})

    async def _send(self, kind, **fields):
        await self._socket.send_json({"type": kind, "event_id": f"event_{next(self._ids)}", **fields})
