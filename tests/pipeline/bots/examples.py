"""The examples in docs/pipecat.md, and real speech for their callers."""

import re

from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.settings import CUSTOMER_VOICE, SpeechSettings
from tests.support import ROOT


def example(containing):
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/pipecat.md").read_text(), re.DOTALL)
    (block,) = [block for block in blocks if containing in block]
    return block


async def spoken(text):
    async with SpeechEngine(SpeechSettings(), real_time=False) as engine:
        return await engine.synthesize(text, voice=CUSTOMER_VOICE)
