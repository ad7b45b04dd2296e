"""The dialogue runs on the loop that carries every call's audio, so each of its parts has to be brief."""

import asyncio
import statistics
import time

import pytest

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.language.reader import reader_for
from tests.pipeline.dialogue.talk import bundled, talking
from tests.pipeline.dialogue.test_fresh_answers import answers


@pytest.mark.parametrize("lang", ["en", "hi"])
def test_a_whole_confirmation(benchmark, lang):
    async def call():
        async with talking(lang=lang, greet=False) as talk:
            talk.dialogue.upcoming()
            await talk.cue("greeting")
            for _ in range(2):
                talk.dialogue.is_clear(Heard("yes"))
                await talk.say("yes")
                talk.dialogue.upcoming()
            return talk.outcome

    with asyncio.Runner() as runner:
        assert benchmark(lambda: runner.run(call())) == "confirmed"
    benchmark.extra_info["call_ms"] = round(benchmark.stats["median"] * 1000, 2)
    assert benchmark.extra_info["call_ms"] < 5


def test_checking_a_payload(benchmark):
    profile = bundled("cod-confirm")
    payload = profile.example_payload() | {"store_name": None}
    assert benchmark(profile.check_payload, payload, "hi-IN")["amount"] == 2350
    benchmark.extra_info["check_us"] = round(benchmark.stats["median"] * 1e6)
    assert benchmark.extra_info["check_us"] < 40  # A campaign checks 100,000 rows within its ten seconds.


def test_a_turn_that_needs_the_learned_reader(benchmark):
    """What the reader adds to a turn: the encoder, both classifiers, and the trip to its thread and back."""
    reader = reader_for(bundled("cod-confirm").understander)
    turns = [words for kind in answers().values() for words in kind]
    turns += [" ".join(turns[at : at + 6]) for at in range(0, len(turns), 10)]  # Some callers go on and on.
    taken_ms = []

    async def read_all():
        for words in turns:
            began = time.perf_counter()
            assert await reader.read(words, "hi-IN")
            taken_ms.append((time.perf_counter() - began) * 1000)

    assert reader.prepare().result()
    benchmark.pedantic(lambda: asyncio.run(read_all()), rounds=2)
    cuts = statistics.quantiles(taken_ms, n=20)
    benchmark.extra_info.update(p50_ms=round(cuts[9], 1), p95_ms=round(cuts[18], 1))
    assert benchmark.extra_info["p95_ms"] < 25
