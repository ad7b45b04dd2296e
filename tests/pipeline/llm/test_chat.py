import random
from contextlib import AsyncExitStack, aclosing

import pytest
from pydantic import SecretStr, ValidationError

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.llm.chat import open_model
from haanji.pipeline.llm.contract import ModelError, ToolCall, assistant_message
from haanji.pipeline.llm.doctor import check_keys
from haanji.pipeline.llm.settings import ModelSettings
from haanji.pipeline.toolbox import ToolSpec
from tests.doubles.chat import NUMBERINGS, SIGNATURE, ChatDouble, Reply
from tests.support import free_port, until

ASK = [{"role": "user", "content": "Hello"}]
TOOL = ToolSpec("cancel_order", "Cancel.", {"type": "object", "properties": {"reason": {"type": "string"}}})
KEYS = {"OPENAI_API_KEY": SecretStr("openai-key"), "GROQ_API_KEY": SecretStr("groq-key")}


@pytest.fixture
async def vendors():
    """A model that tries OpenAI and then Groq, and the doubles that stand in for them."""
    async with AsyncExitStack() as stack:

        async def start(first, second=("From Groq.",), **more):
            openai = await stack.enter_async_context(ChatDouble(first, key="openai-key"))
            groq = await stack.enter_async_context(ChatDouble(second, key="groq-key"))
            servers = {"openai": {"url": openai.url, "strong": "big"}, "groq": {"url": groq.url}}
            model = open_model(ModelSettings(**{**servers, "first_token_s": 20, "stall_s": 20, **more}), KEYS)
            stack.push_async_callback(model.close)
            return model, openai, groq

        yield start


async def reply(model, /, **options):
    return [item async for item in model.stream(ASK, [TOOL], **options)]


async def test_text_streams_and_tool_calls_come_whole(vendors):
    calls = [("cancel_order", {"reason": "बहुत महँगा है"}), ("end_call", "")]
    model, openai, _ = await vendors([Reply("One moment.", tools=calls)])
    assert await reply(model) == [
        "One",
        " moment.",
        ToolCall("call_0", "cancel_order", {"reason": "बहुत महँगा है"}),
        ToolCall("call_1", "end_call", {}),
    ]
    request = openai.requests[0]
    assert (request["model"], request["reasoning_effort"]) == ("gpt-6-luna", "none")
    assert request["tools"][0]["function"]["name"] == "cancel_order"


@pytest.mark.parametrize(
    ("arguments", "finish"), [('{"reason": "to', "length"), ("", "length"), ("[1]", None)]
)
async def test_broken_arguments_are_reported(vendors, arguments, finish):
    model, *_ = await vendors([Reply(tools=[("cancel_order", arguments)], finish=finish)])
    (call,) = await reply(model)
    assert (call.name, call.arguments) == ("cancel_order", {})
    assert ("token limit" if finish else "JSON") in call.error


@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=429),
        Reply(status=500),
        Reply("a", drop_after=0),
        Reply("a", error_after=0),
        Reply(""),
        Reply(tools=[("x", {})], drop_after=2),
    ],
)
async def test_a_failed_provider_is_replaced_and_then_rested(vendors, fault):
    model, openai, _ = await vendors([fault])
    assert await reply(model) == await reply(model) == ["From", " Groq."]
    assert len(openai.requests) == 1


async def test_every_provider_has_a_deadline(vendors):
    stall = [Reply("a", stall_after=0)]
    model, *_ = await vendors(stall, stall, first_token_s=1)
    with pytest.raises(ModelError, match=r"(?=.*openai did not answer in time)(?=.*groq did not)"):
        await reply(model)


@pytest.mark.parametrize("fault", [{"stall_after": 1}, {"drop_after": 1}, {"error_after": 1}])
async def test_words_already_given_are_never_repeated(vendors, fault):
    model, _, groq = await vendors([Reply("a b c", **fault)], stall_s=0.2)
    stream = model.stream(ASK)
    assert await anext(stream) == "a"
    with pytest.raises(ModelError):
        await anext(stream)
    assert not groq.requests


async def test_a_lone_provider_gets_a_second_try(vendors):
    model, *_ = await vendors([Reply(status=503), "Back."], providers=["openai"])
    assert await reply(model) == ["Back."]


async def test_a_stronger_model_by_role_or_name(vendors):
    model, openai, groq = await vendors(["a", "b", Reply(status=429)])
    for name in ("strong", "special", "special"):
        await reply(model, model=name)
    assert [request["model"] for request in openai.requests] == ["big", "special", "special"]
    assert "reasoning_effort" not in openai.requests[0]
    assert groq.requests[0]["model"] == "openai/gpt-oss-120b"


async def test_replies_reuse_the_warmed_connection(vendors):
    model, openai, _ = await vendors(["Hi."])
    await model.warm()
    await reply(model)
    await reply(model)
    assert len(openai.connections) == 1


async def test_closing_a_stream_aborts_it_and_warms_another_connection(vendors):
    model, openai, _ = await vendors([Reply("a b", stall_after=1)])
    await model.warm()
    async with aclosing(model.stream(ASK)) as stream:
        await anext(stream)
    await until(lambda: openai.abandoned and len(openai.connections) == 2)


async def test_extraction_survives_a_drop_and_a_code_fence(vendors):
    model, _, groq = await vendors(
        [Reply('{"n": 1}', drop_after=1)], ['<think>{x}</think>```{"n": 2}```', "No."]
    )
    assert await model.extract(ASK, {"type": "object"}) == {"n": 2}
    assert groq.requests[0]["response_format"]["json_schema"]["schema"] == {"type": "object"}
    with pytest.raises(ModelError, match="JSON"):
        await model.extract(ASK, {"type": "object"})


async def test_an_own_server_gets_no_vendors_key_and_no_cloud_fallback(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "openai-key")
    async with ChatDouble([Reply(status=429)]) as own, ChatDouble() as cloud:
        model = open_model(own.settings(openai={"url": cloud.url}, groq={"url": cloud.url}), KEYS)
        with pytest.raises(ModelError, match="429"):
            await reply(model)
        await model.close()
    assert own.authorizations == ["Bearer none"]
    assert not cloud.requests


def test_settings_that_cannot_work_are_named():
    assert open_model(ModelSettings(), {}) is None
    assert open_model(ModelSettings(providers=[]), KEYS) is None
    with pytest.raises(HaanjiError, match="GROQ_API_KEY"):
        open_model(ModelSettings(providers="groq"), {})
    with pytest.raises(ValidationError, match="`url` and `name`"):
        ModelSettings(compatible={"url": "http://127.0.0.1:1/v1"})


async def test_the_key_check_tells_good_from_refused_from_unreachable():
    async with ChatDouble(key="openai-key") as double:
        settings = ModelSettings(
            providers=["openai", "groq", "compatible"],
            openai={"url": double.url},
            groq={"url": double.url},
            compatible={"url": f"http://127.0.0.1:{free_port()}/v1", "name": "x"},
        )
        good, refused, unreachable = await check_keys(settings, KEYS)
    assert (good.ok, refused.ok, unreachable.ok) == (True, False, False)
    assert "refused the key" in refused.detail
    assert "groq-key" not in refused.detail
    assert "could not be reached" in unreachable.detail


async def test_a_silent_provider_is_overtaken_and_then_rested(vendors):
    model, openai, _ = await vendors([Reply("a", stall_after=0)], first_token_s=3)
    assert await reply(model) == await reply(model) == ["From", " Groq."]
    assert len(openai.requests) == 1


@pytest.mark.parametrize("numbering", NUMBERINGS)
async def test_calls_come_whole_however_a_server_numbers_their_pieces(vendors, numbering):
    calls = [("add", {"item": "a cold drink"}), ("add", {"item": "a cold drink"}), ("total", {}), ("add", {})]
    model, *_ = await vendors([Reply(tools=calls, numbering=numbering)])
    got = await reply(model)
    assert [(call.name, call.arguments) for call in got] == calls
    assert len({call.id for call in got}) == len(calls)


async def test_reasoning_is_no_stall_and_is_not_spoken():
    async with ChatDouble([Reply("Yes.", reasoning="hmm " * 50)], word_s=0.05) as double:
        model = open_model(double.settings(first_token_s=2, stall_s=2), {})
        assert await reply(model) == ["Yes."]
        await model.close()


async def test_a_provider_that_fails_while_reasoning_is_replaced(vendors):
    model, *_ = await vendors([Reply("No.", reasoning="let me see", drop_after=2)])
    assert await reply(model) == ["From", " Groq."]


async def test_a_stronger_model_gets_the_reasoning_effort_that_it_accepts(vendors):
    model, openai, groq = await vendors(["Yes."])
    for name in ("gpt-6-astra", "gpt-6-sol", "gpt-6-sol"):
        assert await reply(model, model=name) == ["Yes."]
    assert [request.get("reasoning_effort") for request in openai.requests] == [None, None, "none", "none"]
    assert not groq.requests


async def test_geminis_signature_goes_back_to_it_and_to_no_other():
    replies = [Reply(tools=[("a", {}), ("b", {})]), "Done.", "Done.", Reply(status=429)]
    async with ChatDouble(replies) as gemini, ChatDouble(["From Groq."]) as groq:
        own = {"url": gemini.url, "name": "gemini-3-flash"}
        settings = gemini.settings(compatible=own, groq={"url": groq.url}, providers="compatible groq")
        model = open_model(settings, KEYS)

        async def after(calls):
            messages = [*ASK, assistant_message("", calls), *(call.result({}) for call in calls)]
            return "".join([part async for part in model.stream(messages, [TOOL])])

        signed = await reply(model)
        assert await after(signed) == await after([ToolCall("another", "a", {})]) == "Done."
        assert await after(signed) == "From Groq."
        await model.close()
    assert gemini.requests[1]["messages"][1]["tool_calls"][0]["extra_content"] == SIGNATURE


async def test_any_history_suits_a_strict_template_and_loses_no_words(vendors):
    model, openai, groq = await vendors(["Yes."])
    chance = random.Random(7)
    for _ in range(40):
        history, said = [{"role": "system", "content": "Be brief."}], []
        for number in range(chance.randrange(8)):
            role, call = chance.choice(["user", "assistant", "tool"]), ToolCall(f"c{number}", "a", {})
            said.append(f"word{number}")
            if role == "tool":
                history += [assistant_message("", [call]), call.result({"data": said[-1]})]
            else:
                history.append({"role": role, "content": said[-1]})
        assert [part async for part in model.stream(history)] == ["Yes."]
        assert all(word in str(openai.requests[-1]) for word in said)
    assert not groq.requests


@pytest.mark.parametrize(
    ("replies", "ok", "detail"),
    [
        ([Reply(tools=[("opening_hours", {})]), "Nine to five."], True, "took its result"),
        ([Reply(tools=[("opening_hours", {})]), Reply(status=400)], False, "failed when given its result"),
        (["No idea."], True, "did not call the tool"),
    ],
)
async def test_the_doctor_makes_a_tool_round_trip_after_a_greeting(replies, ok, detail):
    async with ChatDouble(replies) as double:
        (check,) = await check_keys(ModelSettings(compatible={"url": double.url, "name": "gemini-3"}), {})
    assert check.ok == ok and detail in check.detail
    assert "how can I help" in str(double.requests[0]["messages"])
