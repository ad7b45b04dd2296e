"""The streaming path against a server that we did not write."""

import asyncio
from pathlib import Path

import aiohttp
import pytest

from haanji.pipeline.llm.analysis import analyse
from haanji.pipeline.llm.chat import open_model
from haanji.pipeline.llm.clauses import without_markup
from haanji.pipeline.llm.contract import ToolCall, assistant_message
from haanji.pipeline.llm.settings import ModelSettings
from haanji.pipeline.profile.prompt_agent import Analysis
from haanji.pipeline.toolbox import ToolSpec
from tests.pipeline.llm import smollm
from tests.support import free_port, program, until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@pytest.fixture
async def server(tmp_path):
    binary = program("llama-server")
    import gguf
    from huggingface_hub import snapshot_download

    weights, port = tmp_path / "smollm.gguf", free_port()
    smollm.convert(gguf, Path(snapshot_download(smollm.REPO, allow_patterns=smollm.FILES)), weights)
    options = f"--host 127.0.0.1 --port {port} --threads 1 --ctx-size 2048 --parallel 1".split()
    options += ["--jinja", "--chat-template-file", Path(__file__).with_name("tools.jinja")]
    process = await asyncio.create_subprocess_exec(binary, "--model", weights, *options)

    async def ready():
        assert process.returncode is None, "llama-server stopped"
        try:
            async with aiohttp.request("GET", f"http://127.0.0.1:{port}/health") as response:
                return response.ok
        except aiohttp.ClientError:
            return False

    try:
        await until(ready, 120)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
        weights.unlink()


def settings(url, **options):
    own = {"url": url, "name": "smollm", "options": {"temperature": 0, **options}}
    return ModelSettings(compatible=own, first_token_s=120, stall_s=120, reply_s=240, max_tokens=60)


async def test_a_real_server_streams_calls_tools_and_analyses(server):
    """The model is too small to choose a tool, so it is shown one call and made to write another."""
    free, forced = (open_model(settings(server, **more), {}) for more in ({}, {"tool_choice": "required"}))
    call = [assistant_message("Hello."), {"role": "user", "content": "What is the capital of France?"}]
    city = {"type": "object", "properties": {"city": {"enum": ["Paris", "Pune"]}}, "required": ["city"]}
    tool = ToolSpec("weather", "The weather in a city.", city | {"additionalProperties": False})
    shown = ToolCall("abcdefghi", "weather", {"city": "Pune"})
    asked = [
        {"role": "user", "content": "What is the weather in Pune?"},
        assistant_message("", [shown]),
        shown.result({"weather": "rainy"}),
        assistant_message("It is rainy."),
        {"role": "user", "content": "What is the weather in Paris?"},
    ]
    wanted = Analysis(summary="five words.", fields={"city": {"choices": ["Paris", "Pune"]}})
    turns = [{"role": "caller", "text": "A table in Paris, please."}, {"role": "agent", "text": "Booked."}]
    try:
        deltas = [delta async for delta in free.stream(call)]
        used = [part async for part in forced.stream(asked, [tool]) if isinstance(part, ToolCall)][:1]
        history = [*asked, assistant_message("", used), *(one.result({"weather": "sunny"}) for one in used)]
        told = "".join([delta async for delta in free.stream(history)])
        found = await analyse(free, wanted, {}, turns)
    finally:
        await free.close()
        await forced.close()
    assert len(deltas) > 3 and "Paris" in without_markup("".join(deltas))
    assert [(one.name, one.arguments) for one in used] == [("weather", {"city": "Paris"})]
    assert "sunny" in told
    assert found["summary"] and found["fields"]["city"] in ("Paris", "Pune", None)
