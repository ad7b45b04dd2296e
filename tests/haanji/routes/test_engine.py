"""Fallback, late recordings and faults, through a whole engine."""

import asyncio
import json

import pytest
import soundfile
from aiohttp import web

from haanji.control.calls.records import get_call
from haanji.doctor import examine
from haanji.engine import Engine
from haanji.pipeline.errors import HaanjiError
from haanji.settings import make_settings
from haanji.simulator.customer import Customer
from tests.doubles.carrier import PUBLIC_URL
from tests.doubles.chat import ChatDouble, Reply
from tests.doubles.retell import sign
from tests.doubles.twilio import TwilioDouble, error
from tests.haanji.routes.rig import ORDER, world
from tests.support import until

pytestmark = pytest.mark.slow


def routes_of(record):
    return [(attempt["route"], attempt["rung"]) for attempt in record["attempts"]]


async def test_retell_takes_over_only_when_nobody_was_rung(tmp_path, database_url):
    changes = {"retell": {"fallback": True, "prefixes": []}}
    async with world(tmp_path, database_url, changes=changes) as place:
        twilio, retell = place.doubles["twilio"], place.doubles["retell"]
        await place.publish("cod-confirm-audio", "en-IN")

        call_id, call = await place.ring("twilio")
        await call.finish("failed")
        record = await place.record(call_id)
        assert (routes_of(record), record["status"], retell.creates) == ([("twilio", True)], "queued", 0)

        twilio.faults.append(error(401, 20003))
        retell.faults.append(web.json_response({}, status=502))
        call_id, call = await place.dispatch("twilio"), await retell.rung()
        await call.answer()
        await call.say("Yes", "yes")
        await call.say("Yes", "yes")
        record = await place.record(call_id)
        assert (routes_of(record), record["outcome"]) == ([("twilio", False), ("retell", True)], "confirmed")
        assert call.request["idempotency_key"] == record["attempts"][1]["id"]
        assert "nine hundred rupees" in " ".join(turn["text"] for turn in record["attempts"][1]["turns"])

        creates = twilio.creates
        await place.dispatch("twilio")
        await retell.rung()
        assert twilio.creates == creates


async def test_retell_is_held_to_the_gateway(tmp_path, database_url):
    async with world(
        tmp_path, database_url, changes={"retell": {"timeout_s": 2}}, local_speech=True
    ) as place:
        engine, retell = place.engine, place.doubles["retell"]
        assert engine.routes.table.routes_for([], "+919300000001") == []
        missing = await place.dispatch("retell")
        assert "haanji retell apply" in (await place.record(missing))["attempts"][0]["detail"]
        await engine.plane.dispatcher.cancel(missing)
        await place.publish("cod-confirm-retell", "hi-IN")

        retell.faults.append("hang")
        call_id, call = await place.ring("retell", lang="hi-IN")  # No Hindi speech of our own is needed.
        await until(lambda: any(line.provider_id for line in engine.routes.accounts["retell"].lines.values()))
        assert len(retell.calls) == 1
        await call.answer()
        await call.say("cancel kar do")
        assert (await call.use_tool("cancel_order", {"reason": "made up"}))["status"] == "ask"
        call.note("agent", "आपको यह ऑर्डर क्यों नहीं चाहिए?")
        await call.say("bahut mehenga hai")
        assert (await call.use_tool("cancel_order", {"reason": "bahut mehenga"}))["status"] == "confirm"

        body = json.dumps({"name": "set_outcome_cancelled", "args": {}, "call": call.resource()})
        for signature, status in (
            (sign(body, "other-key"), 403),
            (sign(body, at_ms=1), 403),
            (sign(body), 200),
        ):
            async with retell.http.post(
                retell.reach(f"{PUBLIC_URL}/retell/tool"),
                data=body,
                headers={"X-Retell-Signature": signature},
            ) as response:
                assert response.status == status
        await call.end("user_requested_dnc")
        record = await place.record(call_id)
        assert (record["outcome"], record["attempts"][0]["detail"]) == (None, "user_requested_dnc")
        assert record["attempts"][0]["turns"][-1]["tool_name"] == "do_not_call"

        call_id, call = await place.ring("retell", lang="hi-IN")
        await call.answer()
        await engine.plane.dispatcher.cancel(call_id)
        await call.ended
        assert call.reason == "manual_stopped"


async def test_text_lines_through_the_engine(tmp_path, database_url):
    async with (
        ChatDouble([Reply(status=500)]) as chat,
        world(tmp_path, database_url, model=chat.settings().model_dump()) as place,
    ):
        await a_late_recording_is_copied_after_the_outcome(place)
        await a_refused_recording_is_erased_at_twilio(place)
        await silence_ends_the_call(place)
        await a_dead_model_gets_an_apology(place)
        await markup_in_a_name_is_spoken_and_too_long_a_name_refused(place)


async def converse(call, *turns):
    await call.answer()
    for words in turns:
        await call.hear()
        await call.say(words)
    await call.wait_ended()


async def a_late_recording_is_copied_after_the_outcome(place):
    place.doubles["twilio"].recordings_ready = False
    call_id, call = await place.ring("relay")
    await converse(call, "yes", "yes")
    record = await place.record(call_id)
    assert (record["status"], record["outcome"], record["attempts"][0]["recording"]) == (
        "done",
        "confirmed",
        None,
    )
    await until(
        lambda: place.engine.store.pool.fetchval(
            "select count(*) from outbox where error like '%not finished%'"
        )
    )
    place.doubles["twilio"].recordings_ready = True
    name = (await place.record(call_id, lambda attempt: attempt["recording"]))["attempts"][0]["recording"]
    assert soundfile.info(place.engine.plane.recordings.local_path(name)).channels == 2


async def a_refused_recording_is_erased_at_twilio(place):
    call_id, call = await place.ring("gather")
    await converse(call, "Don't record this call", "yes", "yes")
    await until(lambda: call.recording is None)
    assert (await get_call(place.engine.store, call_id))["attempts"][0]["recording"] is None


async def silence_ends_the_call(place):
    call_id, call = await place.ring("gather")
    await converse(call, "", "", "")
    assert (await place.record(call_id))["attempts"][0]["end_reason"] == "silence"
    assert call.hung_up_by == "engine"


async def a_dead_model_gets_an_apology(place):
    _, call = await place.ring("gather", "concierge", {"goal": "Ask their hours"}, "en-US")
    await call.answer()
    await call.hear()
    await call.say("What are your hours?")
    await asyncio.wait_for(call.wait_ended(), 60)
    assert "technical trouble" in " ".join(call.spoken)


async def markup_in_a_name_is_spoken_and_too_long_a_name_refused(place):
    _, call = await place.ring("gather", payload=ORDER | {"customer_name": 'A & "B" </Say><Hangup/>'})
    await call.answer()
    assert (await call.hear()).endswith("Do you have a minute?")
    with pytest.raises(HaanjiError, match=r"customer_name.*120"):
        await place.dispatch("gather", payload=ORDER | {"customer_name": "x" * 5000})


async def test_an_account_with_no_caller_id_takes_calls_and_passes_doctor(tmp_path, database_url):
    async with TwilioDouble() as twilio:
        table = twilio.settings(caller_id=None, inbound_profile="loyalty-support")
        values = {
            "database_url": database_url,
            "http": {"port": 0, "public_url": PUBLIC_URL},
            "twilio": table,
        }
        settings = make_settings(values, tmp_path)
        assert [one.verdict for one in await examine(settings) if one.subject == "twilio"] == ["ok", "note"]
        wrong = make_settings(values | {"twilio": table | {"auth_token": "stale"}}, tmp_path)
        assert any(one.verdict == "FAIL" and "20003" in one.text for one in await examine(wrong))

        async with Engine(settings) as engine:
            twilio.engine_url = engine.url
            call = await twilio.call_in()
            customer = Customer(call, engine.clock, [])
            talking = asyncio.create_task(customer.run())
            await until(lambda: customer.greeting_ms)
            await call.hangup()
            await talking
            assert not engine.routes.table.entries
