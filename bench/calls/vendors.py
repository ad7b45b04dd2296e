"""The vendors of a benchmark, in a process of their own: Deepgram, an OpenAI-style model and Cartesia."""

import asyncio
import gc
import json
import sys
from collections import Counter, deque

import numpy as np
import uvloop
from aiohttp import web

from bench.calls import recordings, script
from bench.calls.delays import DELAYS, WORD_S
from bench.calls.metronome import Metronome
from haanji.media.g711 import PCMU
from tests.doubles import speech_recognition, speech_voices
from tests.doubles.chat import ChatDouble
from tests.doubles.speech import SpeechDouble
from tests.doubles.speech_wire import DOUBLE

_STEP_BYTES = 2 * recordings.STEP
_FIRST_PARTIAL_STEPS, _PARTIAL_STEPS = 20, 40
_SHORTEST_ENDPOINT_STEPS = 10


class Deepgram(speech_recognition.Deepgram):
    """Knows each 10 ms of every recording by its samples, so a flush in mid-sentence gets half a sentence.

    The data has no word times, so words are spread evenly over the voiced time. Partial results come after
    200 ms of speech and then every 400 ms of audio, pauses included, as late as a final one.
    """

    known = {}  # noqa: RUF012

    @classmethod
    def learn(cls, recording):
        pcm = PCMU.decode(b"".join(recording.frames)).tobytes()
        words = recording.text.split()
        said = np.rint(np.cumsum(recording.voiced) / recording.voiced.sum() * len(words)).astype(int)
        for step in np.flatnonzero(recording.voiced):
            cls.known[pcm[step * _STEP_BYTES : (step + 1) * _STEP_BYTES]] = words, step, said[step]

    async def opened(self):
        self.words, self.step, self.said, self.given = [], 0, 0, 0
        self.steps = self.quiet = 0
        endpointing = self.query.get("endpointing", "")
        self.endpoint = (
            max(int(endpointing) // 10, _SHORTEST_ENDPOINT_STEPS) if endpointing.isdecimal() else 0
        )

    async def audio(self, pcm):
        for at in range(0, len(pcm), _STEP_BYTES):
            if (place := self.known.get(pcm[at : at + _STEP_BYTES])) is None:
                self.quiet += 1
                if self.quiet == self.endpoint and self.said > self.given:
                    self._final(speech_final=True)
            else:
                if place[0] is not self.words or place[1] < self.step:
                    self.given = self.steps = 0
                self.words, self.step, self.said = place
                self.quiet = 0
            self.steps += 1
            if self.steps % _PARTIAL_STEPS == _FIRST_PARTIAL_STEPS and self.said > self.given:
                self.later(self.double.final_s, self.send, self._result())

    async def commit(self):
        self._final(from_finalize=True)

    def _final(self, **flags):
        self.later(self.double.final_s, self.send, self._result(is_final=True, **flags))
        self.given = self.said

    def _result(self, **flags):
        return self.partial(" ".join(self.words[self.given : self.said]), **{"speech_final": False} | flags)


class Cartesia(speech_voices.Cartesia):
    async def say(self, text, context, rate):
        if text.strip():
            await super().say(text, context, rate)

    def messages(self, audio, context, times):
        messages = super().messages(audio, context, times)
        for message in messages[1:]:
            stamps = message["word_timestamps"]
            stamps["end"] = [start + self.double.word_ms / 1000 for start in stamps["start"]]
        return messages


def write(request):
    """A peer with no script has its order in the prompt, and the model says the script's lines for it."""
    messages = request["messages"]
    heard = [message["content"] for message in messages if message["role"] == "user"]
    _, given, order = str(messages[0]["content"]).partition(script.INSTRUCTIONS)
    line = script.scripted(json.loads(order), heard) if given else None
    return line or script.answer(heard[-1] if heard else "")


def drawing(double, **delays):
    """The double's class, with attributes that give a fresh delay each time that they are read."""
    drawn = {
        name: property(lambda _, delay=delay: delay.draw(), lambda *_: None) for name, delay in delays.items()
    }
    return type(double.__name__, (double,), drawn)


async def serve(word_ms, delays):
    for recording in (
        *recordings.scripted_answers("yes"),
        *recordings.scripted_answers("no"),
        *recordings.sentences(),
    ):
        Deepgram.learn(recording)
    nowhere, asked = deque(maxlen=0), Counter()

    def counted(request):
        heard = any(message["role"] == "user" for message in request["messages"])
        asked["turns"] += heard and "response_format" not in request  # That is the analysis after a call.
        return write(request)

    speech = drawing(SpeechDouble, final_s=delays.transcript, first_audio_s=delays.first_audio)(
        word_ms=word_ms
    )
    speech.spoken = speech.sessions = nowhere
    app = web.Application()
    app[DOUBLE] = speech
    app.add_routes([web.get(socket.path, socket.handle) for socket in (Deepgram, Cartesia)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    async with drawing(ChatDouble, first_token_s=delays.first_token)([counted], word_s=WORD_S) as chat:
        chat.strict = False  # It plays a hosted model, which takes turns in any order.
        chat.requests = chat.authorizations = nowhere
        gc.freeze()
        with Metronome() as metronome:
            print(f"http://127.0.0.1:{runner.addresses[0][1]}", chat.url, flush=True)
            while await asyncio.to_thread(sys.stdin.readline):  # Each line asks for `Vendors.take`.
                print(metronome.take_lateness_ms(), asked.pop("turns", 0), flush=True)


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1]), DELAYS[sys.argv[2]]))
