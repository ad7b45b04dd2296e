"""The dialogue runs on the loop that carries every call's audio, so each of its parts has to be brief."""

import asyncio

import pytest

from haanji.pipeline.dialogue.contract import Heard
from tests.pipeline.dialogue.talk import bundled, talking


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
