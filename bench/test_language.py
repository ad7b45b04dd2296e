"""The cost of understanding a turn, making text speakable, and taking in a model's reply."""

import asyncio
import itertools
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from haanji.pipeline.language.speakable import speakable
from haanji.pipeline.language.understand import understand
from haanji.pipeline.language.when import parse_callback
from haanji.pipeline.language.words import RECENT_TURNS
from haanji.pipeline.llm.chat import open_model
from haanji.pipeline.llm.clauses import ClauseSplitter
from haanji.pipeline.llm.settings import ModelSettings
from tests.support import ROOT

NOW = datetime(2027, 1, 5, 15, tzinfo=UTC)
RAMBLE = "हाँ जी मैंने order किया था but I am not at home this week so please don't send it before Monday "
JOBS = {
    "one word": lambda: understand(afresh("हाँ")),
    "twenty words": lambda: understand(afresh(RAMBLE)),
    "callback time": lambda: parse_callback("abhi nahi, kal shaam saadhe paanch baje call karna", NOW),
    "speakable": lambda: speakable("ऑर्डर #1042, ₹2,350, 14 MG Road, Pune 411001 पर कल 17:30 बजे।", "hi-IN"),
}
REPLY = "Your order ships today, and it should reach you in three days. " * 4
SPACES = itertools.cycle(range(2 * RECENT_TURNS))


def afresh(text):
    """The same words, in a form that the cache of recent turns no longer holds."""
    return text + " " * next(SPACES)


@pytest.mark.parametrize("job", JOBS)
def test_a_turn_takes_under_a_millisecond(benchmark, job):
    benchmark.pedantic(JOBS[job], rounds=300, warmup_rounds=2)
    benchmark.extra_info["median_us"] = median_us = round(benchmark.stats["median"] * 1e6)
    assert median_us < 1000


def test_cpu_per_model_reply_beside_the_sdks_typed_client(benchmark):
    import openai

    messages = [{"role": role, "content": REPLY} for role in ("user", "assistant") * 6]

    async def compare(url):
        model = open_model(ModelSettings(compatible={"url": url, "name": "double"}, first_token_s=20), {})
        client = openai.AsyncOpenAI(base_url=url, api_key="none")

        async def ours():
            splitter = ClauseSplitter()
            async for delta in model.stream(messages):
                splitter.feed(delta)

        async def typed():
            async for _ in await client.chat.completions.create(
                model="double", messages=messages, stream=True
            ):
                pass

        spent = {ours: 0.0, typed: 0.0}
        for lap in range(21):
            for way in spent:
                started = time.process_time()
                await way()
                spent[way] += (time.process_time() - started) * bool(lap)
        await model.close()
        await client.close()
        return {f"{way.__name__}_cpu_ms": round(seconds / 20 * 1000, 2) for way, seconds in spent.items()}

    options = ["--first-token", "0", "--word", "0.002", "--reply", REPLY]
    with subprocess.Popen(
        [sys.executable, "-m", "tests.doubles.chat", *options], stdout=subprocess.PIPE, cwd=ROOT
    ) as double:
        try:
            url = double.stdout.readline().decode().strip()
            figures = benchmark.pedantic(lambda: asyncio.run(compare(url)), rounds=1)
        finally:
            double.kill()
    benchmark.extra_info.update(figures, words=len(REPLY.split()))
    assert figures["ours_cpu_ms"] < figures["typed_cpu_ms"]
