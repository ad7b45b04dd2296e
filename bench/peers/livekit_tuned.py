"""LiveKit Agents tuned for a scripted phone call.

A fixed endpoint with no turn model; the model and the voice both started before the turn is certain;
each sentence sent to the voice at once, as its plugin takes no single words;
scripted lines played from a cache; one thread for the VAD of every call.
"""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from livekit import rtc
from livekit.agents import Agent, AgentSession, inference, tokenize

from bench.calls import script
from bench.peers.line_cache import LineCache
from bench.peers.livekit_server import KEY, SPEECH_URL, serve
from haanji.media.samples import RATE

LINES = LineCache(SPEECH_URL, KEY)
VAD_THREAD = ThreadPoolExecutor(1)


class Scripted(Agent):
    def __init__(self, order):
        super().__init__(instructions=script.INSTRUCTIONS + json.dumps(order))
        self._order = order
        self._rendering = asyncio.create_task(LINES.render(script.lines(order)))

    def llm_node(self, chat_ctx, tools, model_settings):
        heard = [item.text_content for item in chat_ctx.messages() if item.role == "user"]
        if line := script.scripted(self._order, heard):
            return _just(line)
        return Agent.default.llm_node(self, chat_ctx, tools, model_settings)

    async def tts_node(self, text, model_settings):
        first = await anext(text, "")
        if audio := LINES.get(first):
            yield rtc.AudioFrame(audio, RATE, 1, len(audio) // 2)
            return
        async for frame in Agent.default.tts_node(self, _joined(first, text), model_settings):
            yield frame


async def _just(line):
    yield line


async def _joined(first, rest):
    yield first
    async for part in rest:
        yield part


def make_session(order, **services):
    wait_s = script.peer_wait_s()
    session = AgentSession(
        **services,
        vad=inference.VAD(min_silence_duration=min(wait_s, 0.25), executor=VAD_THREAD),
        turn_handling={
            "turn_detection": "vad",
            "endpointing": {"min_delay": wait_s},
            "interruption": {"mode": "vad", "min_duration": 0.1},
            "preemptive_generation": {"preemptive_tts": True},
        },
        tts_text_transforms=None,
        aec_warmup_duration=None,
    )
    return session, Scripted(order)


if __name__ == "__main__":
    serve(
        make_session, tokenizer=tokenize.blingfire.SentenceTokenizer(min_sentence_len=1, stream_context_len=1)
    )
