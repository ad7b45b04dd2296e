"""Scripted lines' audio for the tuned peers, rendered by the voice vendor as each call starts."""

import asyncio
import itertools
from base64 import b64decode
from collections import OrderedDict

import aiohttp

MOST_LINES = 500


class LineCache:
    def __init__(self, speech_url, key):
        self._url, self._key = f"{speech_url}/tts/websocket", key
        self._audio = OrderedDict()
        self._socket, self._turn, self._contexts = None, asyncio.Lock(), itertools.count()

    def get(self, line):
        """Its 8 kHz PCM, or None if that is not ready."""
        if line in self._audio:
            self._audio.move_to_end(line)
        return self._audio.get(line)

    async def render(self, lines):
        async with self._turn:
            self._socket = self._socket or await aiohttp.ClientSession().ws_connect(
                self._url, headers={"X-API-Key": self._key}
            )
            for line in lines:
                if not self.get(line):
                    self._audio[line] = await self._synthesize(line)
            while len(self._audio) > MOST_LINES:
                self._audio.popitem(last=False)

    async def _synthesize(self, line):
        output = {"container": "raw", "encoding": "pcm_s16le", "sample_rate": 8000}
        request = {"transcript": line, "context_id": str(next(self._contexts)), "output_format": output}
        await self._socket.send_json(request | {"continue": False})
        chunks = []
        while (message := await self._socket.receive_json())["type"] != "done":
            chunks += [b64decode(message["data"])] if message["type"] == "chunk" else []
        return b"".join(chunks)
