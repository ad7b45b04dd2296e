import asyncio
from contextlib import aclosing, asynccontextmanager
from enum import StrEnum
from typing import ClassVar

import pytest
from pipecat.frames import frames
from pipecat.services.llm_service import LLMService
from pipecat.services.settings import LLMSettings
from pydantic import BaseModel, ValidationError

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.llm.chat import open_model
from haanji.pipeline.llm.contract import ModelError, ToolCall, assistant_message
from haanji.pipeline.llm.doctor import check_keys
from haanji.pipeline.llm.settings import ModelSettings
from haanji.pipeline.toolbox import ToolSpec
from haanji.settings import make_settings
from tests.doubles.chat import ChatDouble, Reply

RESPONSES = "pipecat.services.openai.responses.llm:OpenAIResponsesHttpLLMService"


class Size(StrEnum):
    SMALL = "small"


class Order(BaseModel):
    size: Size


TOOL = ToolSpec("order", "Order a drink.", Order.model_json_schema())


class Parrot(LLMService):
    """A user's own service. It writes in the background, and takes no notice of interruptions."""

    made: ClassVar = []

    def __init__(self, *, api_key="", word_s=0.0):
        super().__init__(settings=LLMSettings(model="parrot"))
        self._key, self._word_s = api_key, word_s
        self.made.append(self)

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if not isinstance(frame, frames.LLMContextFrame):
            await self.push_frame(frame, direction)
        elif (words := frame.context.messages[-1]["content"]) == "break":
            raise RuntimeError(f"bad key {self._key}")
        elif words != "hang":
            self.create_task(self._repeat(words))

    async def _repeat(self, words):
        await self.push_frame(frames.LLMFullResponseStartFrame())
        if words == "tool":
            await self.run_function_calls([frames.FunctionCallFromLLM("order", "c1", {}, None)])
        for word in words.split():
            await asyncio.sleep(self._word_s)
            await self.push_frame(frames.LLMTextFrame(word))
        await self.push_frame(frames.LLMFullResponseEndFrame())


def parrot(**arguments):
    return {"llm": f"{__name__}:Parrot", "llm_args": arguments}


def responses(double):
    return {
        "llm": RESPONSES,
        "llm_args": {"api_key": "k-123", "base_url": double.url, "settings": {"model": "m"}},
    }


@asynccontextmanager
async def opened(**settings):
    model = open_model(ModelSettings(**{"first_token_s": 20, "stall_s": 20} | settings), {})
    try:
        yield model
    finally:
        await model.close()


def said(words):
    return [{"role": "system", "content": "Be brief."}, {"role": "user", "content": words}]


async def reply(model, messages):
    return [part async for part in model.stream(messages, [TOOL])]


async def test_a_service_with_no_preset_calls_a_tool_and_fails_over_to_a_preset():
    replies = [Reply("One moment.", tools=[("order", {"size": "small"})]), "Ordered.", Reply(status=400)]
    async with ChatDouble(replies) as vendor, ChatDouble(["Fallback."]) as preset:
        own = {"url": preset.url, "name": "x"}
        async with opened(mine=responses(vendor), compatible=own, providers=["mine", "compatible"]) as model:
            *words, call = await reply(model, said("A small one"))
            assert (words, call) == (["One", " moment."], ToolCall("call_0", "order", {"size": "small"}))
            history = [*said("A small one"), assistant_message("", [call]), call.result({"number": 42})]
            assert await reply(model, history) == ["Ordered."]
            assert await reply(model, history) == ["Fallback."]
    first, second, _ = vendor.requests
    assert first["model"] == "m" and first["tools"][0]["parameters"]["properties"]["size"]["enum"] == [
        "small"
    ]
    assert "42" in second["input"][-1]["output"]


async def test_the_doctor_proves_a_service_or_says_what_is_wrong():
    async with ChatDouble([Reply(tools=[("opening_hours", {})]), "Nine to five."]) as vendor:
        tables = {"good": responses(vendor), "typo": parrot(colour=1), "absent": {"llm": "no_such:Service"}}
        good, typo, absent = await check_keys(ModelSettings(**tables), {})
    assert good.ok and "took its result" in good.detail
    assert not typo.ok and "colour" in typo.detail
    assert not absent.ok and "cannot import no_such" in absent.detail


async def test_calls_that_share_a_service_never_hear_each_other():
    async with opened(mine=parrot(word_s=0.005)) as model:
        async with aclosing(model.stream(said("private " * 20))) as abandoned:
            await anext(abandoned)
        for _ in range(3):
            replies = await asyncio.gather(*(reply(model, said(f"{n} " * 9)) for n in range(4)))
            assert replies == [[str(n)] * 9 for n in range(4)]


async def test_a_service_that_raises_or_hangs_costs_only_that_request():
    async with opened(mine=parrot(api_key="k-123"), first_token_s=2) as model:
        with pytest.raises(ModelError, match=r"mine failed.*bad key") as failure:
            await reply(model, said("break"))
        assert "k-123" not in str(failure.value)
        with pytest.raises(ModelError, match="mine did not answer in time"):
            await reply(model, said("hang"))
        assert await reply(model, said("well")) == ["well"]


async def test_a_table_in_the_settings_is_enough_and_one_instance_serves_turn_after_turn(tmp_path):
    Parrot.made.clear()
    model = open_model(make_settings({"model": {"mine": parrot(), "first_token_s": 20}}, tmp_path).model, {})
    replies = [await reply(model, said("tool")) for _ in range(3)]
    await model.close()
    assert replies == [["tool", ToolCall("c1", "order", {})]] * 3 and len(Parrot.made) == 1


async def test_a_service_extracts_json():
    async with ChatDouble(['Here: {"n": 2}']) as vendor, opened(mine=responses(vendor)) as model:
        assert await model.extract(said("Two"), {"required": ["n"]}) == {"n": 2}
    assert "required" in str(vendor.requests[0]["input"])


def test_wrong_settings_are_named():
    with pytest.raises(ValidationError, match=r"names 'mien', but there are only .* mine"):
        ModelSettings(mine=parrot(), providers=["mien"])
    with pytest.raises(HaanjiError, match="not a Pipecat LLMService"):
        open_model(ModelSettings(mine={"llm": "json:JSONDecoder"}), {})


async def test_a_service_that_was_only_warmed_closes_at_once():
    before = asyncio.all_tasks()
    async with opened(mine=parrot()) as model:
        await model.warm()
    assert asyncio.all_tasks() == before
