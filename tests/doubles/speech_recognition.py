"""The recognisers' wire protocols."""

import asyncio
import io
from base64 import b64decode
from typing import ClassVar

import numpy as np
import soundfile
from aiohttp import web

from haanji.media.g711 import PCMU
from haanji.media.resample import resample
from tests.doubles.speech_wire import DOUBLE, VendorSocket, admit

_SOUND = 500
_PARTIAL_AFTER_S = 0.2
_REAL_PARTIAL_S = 0.5


def _sounding(samples):
    return bool(len(samples)) and samples.max() > _SOUND


class Recogniser(VendorSocket):
    job = "recognition"
    shortest_s = 0

    def __init__(self, request, socket):
        super().__init__(request, socket)
        self.rate = int(self.query.get("sample_rate", 8000))
        self.chunks, self.sound_s, self.turn = [], 0, 0

    def upcoming(self):
        double = self.double
        return double.transcripts[0] if double.transcripts else double.script[self.turn % len(double.script)]

    async def audio(self, pcm):
        self.chunks.append(samples := np.frombuffer(pcm, np.int16))
        if self.double.recognise:
            await self.real_partial()
        elif _sounding(samples):
            before, self.sound_s = self.sound_s, self.sound_s + len(samples) / self.rate
            mute = self.double.fault(self.vendor, self.job, "mute", use=False)
            if before < _PARTIAL_AFTER_S <= self.sound_s and self.double.partials and not mute:
                await self.send(self.partial(self.upcoming().partition(" ")[0]))

    async def real_partial(self):
        samples = np.concatenate(self.chunks)
        if self.double.partials and len(samples) >= (self.sound_s + _REAL_PARTIAL_S) * self.rate:
            self.sound_s = len(samples) / self.rate
            await self.send(self.partial(await self.double.recognise(resample(samples, self.rate))))

    async def commit(self):
        samples, sounded = np.concatenate([np.zeros(0, np.int16), *self.chunks]), self.sound_s > 0
        self.chunks, self.sound_s = [], 0
        self.double.heard.append((self.vendor, samples))
        if len(samples) < self.shortest_s * self.rate:
            await self.send(self.too_short)
        elif not await self.refuses() and not self.double.fault(self.vendor, self.job, "mute"):
            self.later(self.double.final_s, self.answer, samples, sounded)

    async def answer(self, samples, sounded):
        self.breaks_off()
        text = self.upcoming() if sounded else ""
        if self.double.recognise:
            text = await self.double.recognise(resample(samples, self.rate))
        elif sounded and not self.stalled:
            self.turn += 1
            if self.double.transcripts:
                self.double.transcripts.popleft()
        for message in self.finals(text):
            await self.send(message)


class Sarvam(Recogniser):
    vendor, path, header = "sarvam", "/speech-to-text-realtime/ws", "api-subscription-key"
    rate_limited: ClassVar = {"event": "error", "code": "rate_limit_exceeded", "message": "Too many requests"}
    speaking = False

    async def opened(self):
        await super().opened()
        if self.rate not in (8000, 16000) or self.query.get("encoding") != "linear16":
            await self.socket.close(code=4000, message=b"unsupported audio")
        await self.send({"event": "session.begin", "request_id": "r1"})

    async def received(self, message):
        match message["event"]:
            case "audio_input":
                await self.audio(b64decode(message["audio"]))
            case "speech_start":
                self.speaking = True
            case "speech_end" if self.speaking:
                self.speaking = False
                if self.double.fault(self.vendor, self.job, "warn"):
                    await self.send({"event": "error", "code": "slow_audio", "is_fatal": False})
                await self.commit()
            case "ping":
                self.kept_alive()
                await self.send({"event": "pong"})
            case "end":
                await self.send({"event": "session.end", "request_id": "r1"})

    def partial(self, text):
        return {"event": "transcript.partial", "text": text}

    def finals(self, text):
        return [{"event": "transcript.final", "text": text, "language": self.double.language}]


class OpenAI(Recogniser):
    vendor, path, header, prefix = "openai", "/v1/realtime", "Authorization", "Bearer "
    rate_limited: ClassVar = {
        "type": "error",
        "error": {"code": "rate_limit_exceeded", "message": "Slow down"},
    }
    too_short: ClassVar = {"type": "error", "error": {"code": "input_audio_buffer_commit_empty"}}
    shortest_s = 0.1
    _EVENT = "conversation.item.input_audio_transcription"

    async def opened(self):
        self.rate, self.mu_law = 24000, False
        await self.send({"type": "session.created", "session": {"type": "transcription"}})

    async def received(self, message):
        match message["type"]:
            case "session.update":
                settings = message["session"]["audio"]["input"]
                self.note(settings["transcription"] | {"format": settings["format"]["type"]})
                self.mu_law = settings["format"]["type"] == "audio/pcmu"
                self.rate = 8000 if self.mu_law else 24000
                await self.send({"type": "session.updated", "session": message["session"]})
            case "input_audio_buffer.append":
                audio = b64decode(message["audio"])
                await self.audio(PCMU.decode(audio).tobytes() if self.mu_law else audio)
            case "input_audio_buffer.commit":
                await self.commit()

    def partial(self, text):
        return {"type": f"{self._EVENT}.delta", "item_id": f"item_{self.turn}", "delta": text}

    def finals(self, text):
        item = {"item_id": f"item_{self.turn}"}
        done = {"type": f"{self._EVENT}.completed", "transcript": text}
        return [{"type": "input_audio_buffer.committed"} | item, done | item]


class Deepgram(Recogniser):
    vendor, path, header, prefix = "deepgram", "/v1/listen", "Authorization", "Token "

    async def refuses(self):
        if self.double.fault(self.vendor, self.job, "error"):  # Its errors come as close frames.
            await self.socket.close(code=1011, message=b"NET-0000")
            return True
        return await super().refuses()

    async def received(self, message):
        match message["type"]:
            case "Finalize":
                await self.commit()
            case "KeepAlive":
                self.kept_alive()
            case "CloseStream":
                await self.socket.close()

    def partial(self, text, **flags):
        model = {"name": "general", "version": "1", "arch": "nova-3"}
        return {
            "type": "Results",
            "channel_index": [0, 1],
            "start": 0.0,
            "duration": 1.0,
            "is_final": False,
            "channel": {"alternatives": [{"transcript": text, "confidence": 0.9, "words": []}]},
            "metadata": {"request_id": "r1", "model_info": model, "model_uuid": "m1"},
        } | flags

    def finals(self, text):
        """A longer turn comes as several finals."""
        head, _, last = text.rpartition(" ")
        earlier = [self.partial(head, is_final=True)] if head else []
        # developers.deepgram.com/docs/finalize: with little audio buffered, no `from_finalize` may come.
        marked = not self.double.fault(self.vendor, self.job, "unmarked")
        return [*earlier, self.partial(last, is_final=True, from_finalize=marked)]


class ElevenLabs(Recogniser):
    vendor, path, header = "elevenlabs", "/v1/speech-to-text/realtime", "xi-api-key"
    rate_limited: ClassVar = {"message_type": "rate_limited", "error": "Too many requests"}
    too_short: ClassVar = {"message_type": "commit_throttled", "error": "Too little uncommitted audio"}
    shortest_s = 0.3

    async def opened(self):
        await super().opened()
        self.rate = int(self.query["audio_format"].removeprefix("pcm_"))
        await self.send({"message_type": "session_started", "session_id": "s1"})

    async def received(self, message):
        await self.audio(b64decode(message["audio_base_64"]))
        if message.get("commit"):
            await self.commit()

    def partial(self, text):
        return {"message_type": "partial_transcript", "text": text}

    def finals(self, text):
        return [{"message_type": "committed_transcript", "text": text}]


class Soniox(Recogniser):
    """It has no preset. Its words come as tokens, and `<fin>` answers a finalize."""

    vendor, path, header, prefix = "soniox", "/transcribe-websocket", "Authorization", "Bearer "
    rate_limited: ClassVar = {"tokens": [], "error_code": 429, "error_message": "Rate limit exceeded"}

    async def opened(self):
        pass

    async def received(self, message):
        if "audio_format" in message:
            self.note(message)
            self.rate = message["sample_rate"]
        elif message["type"] == "finalize":
            await self.commit()

    def partial(self, text):
        return {"tokens": [{"text": text, "is_final": False}]}

    def finals(self, text):
        words = [f" {word}" for word in text.split()]
        return [{"tokens": [{"text": token, "is_final": True}]} for token in (*words, "<fin>")]


RECOGNISERS = Sarvam, OpenAI, Deepgram, ElevenLabs, Soniox


async def upload(request):
    double, vendor = request.app[DOUBLE], "compatible"
    await admit(request, vendor, "recognition", "Authorization", "Bearer ")
    form = await request.post()
    samples, _ = soundfile.read(io.BytesIO(form["file"].file.read()), dtype="int16")
    form["file"].file.close()
    double.heard.append((vendor, samples))
    settings = {"language": form.get("language"), "key": request.headers.get("Authorization")}
    double.sessions.append((vendor, "recognition", settings))
    match double.fault(vendor, "recognition", "stall", "drop", "error"):
        case "stall":
            await asyncio.Future()
        case "drop":
            request.transport.close()
            return web.Response()
        case "error":
            raise web.HTTPInternalServerError
    await asyncio.sleep(double.final_s)
    if not _sounding(samples):
        return web.json_response({"text": ""})
    return web.json_response(
        {"text": double.transcripts.popleft() if double.transcripts else double.script[0]}
    )
