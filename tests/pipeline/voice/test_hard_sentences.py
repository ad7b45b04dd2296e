"""Callers' sentences that the local recogniser finds hard on a phone line. A known miss is marked as one."""

import pytest

from haanji.media.g711 import PCMU
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.words import words
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.settings import CUSTOMER_VOICE, SpeechSettings

pytestmark = pytest.mark.slow

KNOWN_MISS = pytest.mark.xfail(reason='Moonshine mishears "chair car" at 8 kHz', raises=AssertionError)
CLASSES = Expectation("choice", phrases=("sleeper", "third AC", "second AC", "chair car", "second sitting"))


@pytest.mark.parametrize(
    ("sentence", "expectation", "needed"),
    [
        pytest.param("Chair car.", CLASSES, "chair car", marks=KNOWN_MISS),
        pytest.param("In the chair car please.", CLASSES, "chair car", marks=KNOWN_MISS),
        ("When do my points expire?", Expectation(), "points expire"),
    ],
)
async def test_the_words_that_matter_are_heard(sentence, expectation, needed):
    async with SpeechEngine(SpeechSettings(), real_time=False) as engine:
        clip = await engine.synthesize(sentence, voice=CUSTOMER_VOICE)
        heard = await engine.transcribe(PCMU.decode(PCMU.encode(clip)), expectation=expectation)
    assert needed in " ".join(words(heard))
