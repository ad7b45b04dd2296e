"""The streaming path against a server that we did not write."""

import asyncio
from pathlib import Path

import aiohttp
import pytest

from haanji.pipeline.llm.chat import open_model
from haanji.pipeline.llm.clauses import ClauseSplitter
from haanji.pipeline.llm.doctor import check_keys
from haanji.pipeline.llm.settings import ModelSettings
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
    options = f"--host 127.0.0.1 --port {port} --threads 1 --ctx-size 1024 --parallel 1".split()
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


async def test_a_real_server_streams_extracts_and_passes_the_key_check(server):
    own = {"url": server, "name": "smollm", "options": {"temperature": 0}}
    settings = ModelSettings(compatible=own, first_token_s=90, stall_s=90, reply_s=120, max_tokens=32)
    model = open_model(settings, {})
    question = [{"role": "user", "content": "What is the capital of France?"}]
    schema = {"type": "object", "properties": {"city": {"enum": ["Paris", "Pune"]}}, "required": ["city"]}
    try:
        await model.warm()
        deltas = [delta async for delta in model.stream(question)]
        found = await model.extract(question, {**schema, "additionalProperties": False})
    finally:
        await model.close()
    splitter = ClauseSplitter()
    clauses = [clause for delta in deltas for clause in splitter.feed(delta)] + splitter.finish()
    assert len(deltas) > 3
    assert "Paris" in " ".join(clauses)
    assert found in ({"city": "Paris"}, {"city": "Pune"})
    assert [check.ok for check in await check_keys(settings, {})] == [True]
