"""A whole Hindi call in audio, through Pipecat's own Whisper and Kokoro services, in virtual time.

It needs the set-up in docs/hindi.md, and HINDI_MODELS set to its folder. The settings are that page's own.
The customer is another Kokoro voice. The call takes a few minutes of CPU.
"""

import asyncio
import os
import re
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest

from bench.turn_trials import PhoneWire, say
from haanji.logs import configure_logging
from haanji.media.samples import RATE
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.settings import SpeechChoice, SpeechSettings
from haanji.pipeline.turns.settings import TurnSettings
from haanji.pipeline.voice.rehearsal import Humming, MemoryLine, Rehearsal
from haanji.telephony.events import Answered
from tests.pipeline.dialogue.talk import talking
from tests.pipeline.speech.rig import calling
from tests.support import ROOT

# What the customer says when first asked a question that holds this word. Asked again, they say just yes.
ANSWERS = {"मिनट": "हाँ जी, बोलिए।", "कन्फ़र्म": "हाँ, ऑर्डर कन्फ़र्म कर दीजिए।", "बदलना": "जी नहीं।"}
PLAIN_YES = "जी हाँ।"
MOST_TURNS = 6
pytestmark = [
    pytest.mark.skipif("HINDI_MODELS" not in os.environ, reason="HINDI_MODELS names no folder of models"),
    pytest.mark.timeout(3600),
]


def documented_settings():
    (text,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "hindi.md").read_text(), re.DOTALL)
    folder = Path(os.environ["HINDI_MODELS"]).absolute()
    return SpeechSettings(**tomllib.loads(text.replace("/srv/models", str(folder)))["speech"])


class Spoken(Humming):
    """The real voice. It renders nothing ahead, so that only what is said is paid for."""

    def __init__(self, speech):
        super().__init__(speech)
        self.sinks = []

    def speak(self, phrase, sink, on_failure):
        self.sinks.append(sink)
        self._speech.speak(phrase, sink, on_failure)


class Call(Rehearsal):
    """The clock also stands still while the voice works."""

    voice_cpu_s = 0.0

    def __init__(self, talk, speech):
        self.speech = Spoken(speech)
        super().__init__(MemoryLine(PhoneWire(20)), talk.dialogue, self.speech, talk.log, TurnSettings())
        self.recognition_ms = 1000  # What a fast machine would take.

    async def _catch_up(self):
        await super()._catch_up()
        began = time.process_time()
        while not (self.over or all(sink.finished or sink.stopped for sink in self.speech.sinks)):
            await asyncio.sleep(0.05)
        self.voice_cpu_s += time.process_time() - began


async def hold_call():
    async with SpeechEngine(documented_settings(), real_time=False) as engine:
        async with calling(engine, "hi-IN", SpeechChoice(speakers={"onprem": "hm_omega"})) as customer:
            lines = [*ANSWERS.values(), PLAIN_YES]
            clips = {line: np.pad((await customer.say(line)).samples, 400) for line in lines}
        unused = dict(ANSWERS)
        began = time.process_time()
        async with (
            talking(lang="hi", greet=False) as talk,
            Call(talk, engine.for_call("hi-IN", None, talk.log)) as call,
        ):
            call.line.emit(Answered())
            await call.hear_out()
            await call.wait(200)
            for _ in range(MOST_TURNS):
                if talk.toolbox.outcome or call.over:
                    break
                question = next(turn.text for turn in reversed(talk.log.turns) if turn.role == "agent")
                word = next((word for word in unused if word in question), None)
                await say(call, clips[unused.pop(word, PLAIN_YES)])
    spoken_s = sum(sink.samples_read for sink in call.speech.sinks) / RATE
    heard = sum(turn.role == "caller" for turn in talk.log.turns)
    return {
        "outcome": talk.toolbox.outcome,
        "turns": heard,
        "transcript": [f"{turn.role}: {turn.text or turn.tool_name}" for turn in talk.log.turns],
        "voice_cpu_s_per_second": round(call.voice_cpu_s / spoken_s, 2),
        "other_cpu_s_per_turn": round((time.process_time() - began - call.voice_cpu_s) / max(heard, 1), 1),
    }


def test_a_hindi_call(benchmark):
    configure_logging()
    figures = benchmark.pedantic(lambda: asyncio.run(hold_call()), rounds=1)
    benchmark.extra_info.update(figures)
    assert figures["outcome"] == "confirmed", "\n".join(figures["transcript"])
