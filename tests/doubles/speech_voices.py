"""The voices' wire protocols. Each vendor has its own pitch, so a test can hear who spoke."""

import asyncio
import struct
from base64 import b64decode, b64encode
from collections import Counter
from functools import lru_cache
from typing import ClassVar

import numpy as np
from aiohttp import web

from tests.doubles.speech_wire import DOUBLE, VendorSocket, admit

PITCH_HZ = {"elevenlabs": 300, "sarvam": 400, "cartesia": 500, "compatible": 700, "deepgram": 600}


@lru_cache(maxsize=256)
def _tone(hz, rate, length_ms, silence_ms):
    tone = 8000 * np.sin(2 * np.pi * hz * np.arange(rate * length_ms // 1000) / rate)
    return np.pad(tone, rate * silence_ms // 1000).astype(np.int16).tobytes()


def _chunks(double, vendor, text, rate, header=b""):
    pcm = header + _tone(PITCH_HZ[vendor], rate, double.word_ms * len(text.split()), double.silence_ms)
    size = 777 if double.odd_chunks else rate // 4 * 2
    return [pcm[start : start + size] for start in range(0, len(pcm), size)]


class Voice(VendorSocket):
    job = "voice"

    def __init__(self, request, socket):
        super().__init__(request, socket)
        self.cancelled = set()
        self.spoken_ms = Counter()
        """By context, for word times that count from its start."""

    async def say(self, text, context, rate):
        self.double.spoken.append((self.vendor, text.strip()))
        self.double.contexts.add(context)
        if await self.refuses():
            self.cancelled.add(context)
        else:
            self.later(self.double.first_audio_s, self._stream, text, context, rate)

    def finish(self, context, message):
        self.later(0, self._send_unless_cancelled, context, message)

    async def _send_unless_cancelled(self, context, message):
        if context not in self.cancelled:
            await self.send(message)

    async def _stream(self, text, context, rate):
        chunks = _chunks(self.double, self.vendor, text, rate)
        starts_ms = [self.double.silence_ms + n * self.double.word_ms for n in range(len(text.split()))]
        for index, chunk in enumerate(chunks):
            if index == len(chunks) // 2:
                self.breaks_off()
            times = zip(text.split(), starts_ms, strict=True) if index == 0 else ()
            for message in self.messages(b64encode(chunk).decode(), context, list(times)):
                await self._send_unless_cancelled(context, message)


class ElevenLabs(Voice):
    vendor, path, header = "elevenlabs", "/v1/text-to-speech/{voice}/multi-stream-input", "xi-api-key"
    rate_limited: ClassVar = {"error": "too_many_concurrent_requests", "message": "Too many", "code": 1008}
    _MOST_CONTEXTS = 5

    async def opened(self):
        self.note({**self.query, "voice": self.request.match_info["voice"]})
        self.contexts = set()

    async def received(self, message):
        context = message.get("context_id")
        if message.get("close_socket"):
            await self.socket.close()
        elif message.get("close_context"):
            self.contexts.discard(context)
            self.finish(context, {"contextId": context, "isFinal": True})
        elif message.get("text") == "":
            self.kept_alive()
        elif "text" in message:
            self.contexts.add(context)
            if len(self.contexts) > self._MOST_CONTEXTS:
                await self.socket.close(code=1008, message=b"max_active_conversations")
            elif message["text"].strip():
                await self.say(
                    message["text"], context, int(self.query["output_format"].removeprefix("pcm_"))
                )

    def messages(self, audio, context, times):
        alignment = None
        if times:
            starts = [start_ms + n for word, start_ms in times for n in range(len(word) + 1)]
            characters = [character for word, _ in times for character in f"{word} "]
            durations = [*np.diff(starts).tolist(), self.double.word_ms - len(times[-1][0])]
            alignment = {"chars": characters, "charStartTimesMs": starts, "charDurationsMs": durations}
        return [{"contextId": context, "audio": audio, "alignment": alignment, "isFinal": None}]


class Sarvam(Voice):
    vendor, path, header = "sarvam", "/text-to-speech/ws", "api-subscription-key"
    rate_limited: ClassVar = {"type": "error", "data": {"message": "Rate limit exceeded", "code": 429}}

    async def opened(self):
        self.text = ""

    async def received(self, message):
        match message["type"]:
            case "config":
                self.config = message["data"]
                self.note(self.config)
            case "text":
                self.text += message["data"]["text"]
                if len(self.text) >= self.config["min_buffer_size"]:
                    await self._say_buffered()
            case "flush":
                await self._say_buffered()
                self.finish(None, {"type": "event", "data": {"event_type": "final"}})
            case "ping":
                self.kept_alive()

    async def _say_buffered(self):
        text, self.text = self.text, ""
        if text:
            await self.say(text, None, int(self.config["speech_sample_rate"]))

    def messages(self, audio, context, times):
        return [{"type": "audio", "data": {"content_type": "audio/pcm", "audio": audio}}]


class Cartesia(Voice):
    vendor, path, header = "cartesia", "/tts/websocket", "X-API-Key"

    async def opened(self):
        pass

    async def received(self, message):
        context = message["context_id"]
        if message.get("cancel"):
            self.cancelled.add(context)
            return
        self.rate_limited = {"type": "error", "context_id": context, "status_code": 429, "error": "Too many"}
        if message["transcript"]:
            self.note(message)
            await self.say(message["transcript"], context, message["output_format"]["sample_rate"])
        if not message["continue"]:
            self.finish(context, {"type": "done", "context_id": context, "done": True})

    def messages(self, audio, context, times):
        starts = [(self.spoken_ms[context] + start_ms) / 1000 for _, start_ms in times]
        words = {"words": [word for word, _ in times], "start": starts}
        self.spoken_ms[context] += len(times) * self.double.word_ms
        stamps = [{"type": "timestamps", "context_id": context, "word_timestamps": words}] if times else []
        return [{"type": "chunk", "context_id": context, "data": audio}, *stamps]


class Deepgram(Voice):
    """Aura, which has no preset. Its audio comes as binary messages."""

    vendor, path, header, prefix = "deepgram", "/v1/speak", "Authorization", "Token "

    async def received(self, message):
        match message["type"]:
            case "Speak":
                await self.say(message["text"], None, int(self.query["sample_rate"]))
            case "Flush":
                self.finish(None, {"type": "Flushed", "sequence_id": 0})
            case "Close":
                await self.socket.close()

    def messages(self, audio, context, times):
        return [b64decode(audio)]


VOICES = ElevenLabs, Sarvam, Cartesia, Deepgram


async def deepgram_download(request):
    await admit(request, "deepgram", "voice", "Authorization", "Token ")
    text, rate = (await request.json())["text"], int(request.query["sample_rate"])
    return web.Response(body=b"".join(_chunks(request.app[DOUBLE], "deepgram", text, rate)))


async def download(request):
    double, vendor = request.app[DOUBLE], "compatible"
    await admit(request, vendor, "voice", "Authorization", "Bearer ")
    body = await request.json()
    double.spoken.append((vendor, body["input"]))
    double.sessions.append((vendor, "voice", body | {"key": request.headers.get("Authorization")}))
    fault = double.fault(vendor, "voice", "stall", "error", "drop", "freeze")
    if fault == "error":
        raise web.HTTPInternalServerError
    await (asyncio.Future() if fault == "stall" else asyncio.sleep(double.first_audio_s))
    rate, header = double.compatible_rate, b""
    if body["response_format"] == "wav" and double.wav_header:
        fields = b"RIFF", 2**32 - 1, b"WAVEfmt ", 16, 1, 1, rate, 2 * rate, 2, 16, b"data", 2**32 - 1
        header = struct.pack("<4sI8sIHHIIHH4sI", *fields)
    response = web.StreamResponse()
    await response.prepare(request)
    chunks = _chunks(double, vendor, body["input"], rate, header)
    for chunk in chunks[: len(chunks) // 2] if fault else chunks:
        await response.write(chunk)
    if fault == "drop":
        request.transport.close()
    elif fault:
        await asyncio.Future()
    return response
