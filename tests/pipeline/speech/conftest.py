from contextlib import AsyncExitStack

import pytest

from haanji.pipeline.speech.engine import SpeechEngine
from tests.doubles.speech import SpeechDouble


@pytest.fixture
async def double():
    async with SpeechDouble() as double:
        yield double


@pytest.fixture
async def start(double):
    """Starts an engine on the double, with no local models and a deadline that a busy machine cannot miss."""
    async with AsyncExitStack() as stack:

        async def start(disk_cache=None, deadline_s=30, **settings):
            chosen = {"recognition": "sarvam", "voice": "sarvam"} | settings
            if "compatible" in str(chosen) and "compatible" not in chosen:
                chosen["compatible"] = double.compatible()
            patient = double.settings(**chosen).model_copy(update={"deadline_s": deadline_s})
            return await stack.enter_async_context(
                SpeechEngine(patient, double.keys, disk_cache, real_time=False)
            )

        yield start
