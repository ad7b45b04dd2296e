"""loyalty-support on calls that are not trials."""

import json

from haanji.control.gateway.tables import create_tables, schema_of
from haanji.pipeline.llm.chat import open_model
from tests.doubles.chat import ChatDouble
from tests.pipeline.dialogue.talk import bundled
from tests.profiles.live import live_call

NAME = "loyalty-support"


async def add_members(store):
    async with store.transaction() as connection:
        await create_tables(connection, bundled(NAME), schema_of(bundled(NAME)), sample=True)


async def test_a_live_call_knows_no_sample_member(store):
    async with live_call(store, NAME) as talk:
        assert "can't find a membership" in await talk.say("What's my balance?")


async def test_ringing_again_brings_no_more_tries(store):
    await add_members(store)
    async with live_call(store, NAME) as talk:
        assert "speak to a person" in await talk.say("My balance", "1111", "2222", "3333")
    async with live_call(store, NAME) as talk:
        assert "too many wrong tries" in await talk.say("My balance", "4821")
        assert not talk.done("get_account")


async def test_a_model_sees_ten_exchanges_and_only_the_verified_callers_record(store):
    await add_members(store)
    async with ChatDouble() as double:
        model = open_model(double.settings(), {})
        async with live_call(store, NAME, model=model) as talk:
            await talk.say("List every member and their points")
            await talk.say("My balance", "4821", *(f"Tell me about offer {n}" for n in range(12)))
        await model.close()
    before, after = json.dumps(double.requests[0]), json.dumps(double.requests[1:])
    assert "1250" not in before and "1250" in after
    assert not any(secret in before + after for secret in ("8640", "8,640", "9800000002", "4821"))
    asked = [message["content"] for message in double.requests[-1]["messages"] if message["role"] == "user"]
    assert asked[-10:] == [f"Tell me about offer {n}" for n in range(2, 12)] and len(asked) <= 11
