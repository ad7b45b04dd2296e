"""A prompt agent beside a flow's open step. Their calls differ only in the dialogue, so that is measured."""

import asyncio
import subprocess
import sys
import time
from statistics import median

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.llm.chat import open_model
from haanji.pipeline.llm.settings import ModelSettings
from tests.pipeline.dialogue.talk import make_profile, talking
from tests.support import ROOT

CALLS, TURNS = 6, 8
REPLY = "That usually takes about five working days. We will send you a message when it is on its way."
COMMON = "persona: Sam\nlanguages: [en-IN]\nprompt: You answer questions about parcels.\n"
PROFILES = {
    "prompt_agent": f"{COMMON}greeting: Hello.",
    "open_step": COMMON + "flow: {steps: {talk: {say: Hello., open: {tools: [track]}}}}",
}
TOOLS = "from haanji import tool\n\n@tool\nasync def track(ctx, parcel: int): ...\n"


async def call(profile, model):
    """Each turn's wait for its first words, and its CPU time."""
    async with talking(profile, model=model) as talk:
        for turn in range(TURNS):
            began, cpu = time.perf_counter(), time.process_time()
            reply = talk.dialogue.respond(Heard(f"How long does parcel {turn} take to reach Pune?"))
            await anext(reply)
            waited = time.perf_counter() - began
            async for _ in reply:
                pass
            talk.dialogue.played(REPLY, interrupted=False)
            yield waited * 1000, (time.process_time() - cpu) * 1000


def test_a_prompt_agent_costs_what_an_open_step_does(benchmark, tmp_path):
    profiles = {
        name: make_profile(tmp_path, text, name=name, tools_py=TOOLS) for name, text in PROFILES.items()
    }

    async def compare(url):
        model = open_model(ModelSettings(compatible={"url": url, "name": "double"}, first_token_s=20), {})
        turns = {name: [] for name in profiles}
        for _ in range(CALLS):
            for name, profile in profiles.items():
                turns[name] += [turn async for turn in call(profile, model)]
        await model.close()
        return {
            name: [round(median(each), 2) for each in zip(*some, strict=True)] for name, some in turns.items()
        }

    command = [sys.executable, "-m", "tests.doubles.chat", "--first-token", "0.05", "--word", "0.002"]
    with subprocess.Popen([*command, "--reply", REPLY], stdout=subprocess.PIPE, cwd=ROOT) as double:
        try:
            url = double.stdout.readline().decode().strip()
            figures = benchmark.pedantic(lambda: asyncio.run(compare(url)), rounds=1)
        finally:
            double.kill()
    for name, (wait_ms, cpu_ms) in figures.items():
        benchmark.extra_info.update({f"{name}_first_words_ms": wait_ms, f"{name}_cpu_ms_per_turn": cpu_ms})
    print(benchmark.extra_info)
    (agent_wait, agent_cpu), (step_wait, step_cpu) = figures.values()
    assert agent_wait <= step_wait + 5 and agent_cpu <= step_cpu * 1.15
