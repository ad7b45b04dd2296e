"""The same conversations over every route, with the same record, gateway and outcome.

Audio routes run in real time, so each conversation runs on all routes at once. The first uses local
recognition and voice. The rest use the speech vendor's double, as five callers at once can outrun the local
recogniser on a busy machine.
"""

import asyncio

import numpy as np
import pytest

from haanji.control.gateway.audit import audit_of
from haanji.pipeline.speech.settings import CUSTOMER_VOICE
from haanji.simulator.customer import AUDIBLE, Customer
from tests.doubles.chat import ChatDouble, Reply
from tests.haanji.routes.rig import carrier_of, world
from tests.support import until

pytestmark = pytest.mark.slow

AUDIO = ("sip", "twilio", "plivo", "vobiz", "exotel")
ROUTES = (*AUDIO, "relay", "gather", "retell")
DISORDERLY, LOST = {"callbacks": "disorderly"}, {"callbacks": "lost"}
YES = ("Yes please.", "yes")
CANCEL = [YES, ("No.", "no"), ("Too expensive.", "given"), YES]
"""The words, and what Retell's model takes them for."""


class PatientCustomer(Customer):
    """Waits for the engine's own account of its turn, since a busy machine leaves gaps inside a turn."""

    may_speak = False
    frames_heard = 0

    def send(self, frame, now):
        super().send(frame, now)
        self.frames_heard += frame is not None and frame.max() >= AUDIBLE

    def _take_turn(self, now):
        if self.may_speak and self._clips:
            self.may_speak, self._quiet_from = False, -np.inf
            super()._take_turn(now)


async def voiced(place, count):
    """The double takes each stretch of sound for its script's next line, so each turn is a single word."""
    return [await place.engine.speech.synthesize("Yes.", voice=CUSTOMER_VOICE)] * count


async def talk(place, route, call_id, call, steps):
    if route in AUDIO:
        clips = await voiced(place, len(steps))
        customer = PatientCustomer(call, place.engine.clock, clips)
        talking = asyncio.create_task(customer.run())
        for count in range(len(steps)):
            await place.record(call_id, lambda attempt, count=count: questions(attempt) > count)
            customer.may_speak = True
        await talking
        return
    await call.answer()
    for words, edge in steps:
        if route == "retell":
            await call.say(words, edge, reason="too expensive")
        else:
            assert (await call.hear()).endswith("?")
            await call.say(words)
    await asyncio.shield(call.ended)


def questions(attempt):
    return sum(turn["role"] == "agent" and turn["text"].endswith("?") for turn in attempt["turns"])


def said(record, role):
    return [turn for turn in record["attempts"][0]["turns"] if turn["role"] == role]


async def on_every_route(place, conversation, routes=ROUTES, **dispatch):
    """Gives each route's record."""
    rung = {route: await place.ring(route, **dispatch) for route in routes}
    await asyncio.gather(*(conversation(route, *rung[route]) for route in routes))
    records = {route: await place.record(rung[route][0]) for route in routes}
    for route, record in records.items():  # Shown when a test fails.
        attempt = record["attempts"][0]
        print(route, [(turn["start_ms"], turn["text"][:40]) for turn in attempt["turns"]], attempt["events"])
    assert [record["attempts"][0]["route"] for record in records.values()] == list(map(carrier_of, routes))
    return records


def endings(records):
    return {
        route: (record["outcome"], *(a["end_reason"] for a in record["attempts"]))
        for route, record in records.items()
    }


@pytest.fixture
async def place(tmp_path, database_url, request):
    async with world(tmp_path, database_url, **getattr(request, "param", {})) as place:
        await place.publish("cod-confirm-retell", "en-IN")
        yield place


@pytest.mark.parametrize("place", [{"local_speech": True}], indirect=True)
async def test_confirm(place):
    records = await on_every_route(place, lambda *call: talk(place, *call, [YES, YES]))
    assert endings(records) == dict.fromkeys(ROUTES, ("confirmed", "completed"))
    for route, record in records.items():
        assert len(said(record, "caller")) == 2, route
        assert [turn["tool_name"] for turn in said(record, "tool")] == ["confirm_order"], route
        farewell = said(record, "agent")[-1]
        assert farewell["text"].endswith("Have a good day!") and not farewell["interrupted"], route
        await place.record(record["id"], lambda attempt: attempt["recording"])


@pytest.mark.parametrize("place", [DISORDERLY], indirect=True)
async def test_cancelling_takes_a_reason_and_a_second_yes(place):
    place.speech.script = [words for words, _ in CANCEL]
    records = await on_every_route(place, lambda *call: talk(place, *call, CANCEL))
    assert endings(records) == dict.fromkeys(ROUTES, ("cancelled", "completed"))
    for route, record in records.items():
        (done,) = (
            entry for entry in await audit_of(place.engine.store, record["id"]) if entry["status"] == "done"
        )
        assert done["tool"] == "cancel_order", route
        assert "expensive" in done["arguments"]["reason"], route


@pytest.mark.parametrize("place", [LOST], indirect=True)
async def test_a_hang_up_in_the_middle_of_a_tool_keeps_its_outcome(place, tmp_path):
    async def conversation(route, call_id, call):
        (gate := tmp_path / call_id).touch()
        talking = asyncio.create_task(talk(place, route, call_id, call, [YES, YES]))
        await until(gate.with_suffix(".waiting").exists, 90)
        await call.hangup()
        await asyncio.sleep(0.5)
        gate.unlink()
        await talking

    records = await on_every_route(place, conversation)
    assert endings(records) == dict.fromkeys(ROUTES, ("confirmed", "caller_hangup"))
    for route, record in records.items():
        assert [
            entry["tool"]
            for entry in await audit_of(place.engine.store, record["id"])
            if entry["status"] == "done"
        ] == ["confirm_order"], route


async def test_barge_in_stops_the_agent_and_only_what_was_heard_is_kept(place):
    """Gather cannot be interrupted, and Retell does its own turn-taking."""
    words, clears = "Wrong number.", {}
    place.speech.script, place.speech.word_ms = [YES[0], words], 300
    clips = await voiced(place, 2)

    async def conversation(route, call_id, call):
        if route == "relay":
            await call.answer()
            await call.hear()
            call.carrier.characters_per_second = 1
            await call.say(YES[0])
            await until(lambda: "confirm" in call.unspoken)
            call.interrupt(words=6)
            await call.say(words)
            await call.wait_ended()
            return
        customer = PatientCustomer(call, place.engine.clock, clips)
        talking = asyncio.create_task(customer.run())
        await place.record(call_id, questions)
        customer.may_speak, before = True, customer.frames_heard
        await until(lambda: customer.frames_heard > before + 70)
        customer.may_speak = True
        await talking
        if route != "sip":
            clears[route] = call.wire.clears

    routes = (*AUDIO, "relay")
    records = await on_every_route(place, conversation, routes)
    assert endings(records) == dict.fromkeys(routes, ("human", "completed"))
    for route, record in records.items():
        read_back = said(record, "agent")[1]
        assert read_back["interrupted"] and read_back["text"].startswith("Thank you. Your order"), route
        assert "confirm" not in read_back["text"], route
    assert all(clears.values()), clears


@pytest.mark.parametrize("place", [DISORDERLY, LOST], indirect=True)
async def test_no_answer_is_one_attempt_and_a_later_retry(place):
    async def conversation(route, call_id, call):
        if route == "sip":
            await asyncio.sleep(0.1)
            call.reject(480, cause=19)
        elif route == "retell":
            await call.end("dial_no_answer", "not_connected")
        else:
            await call.finish("no-answer")

    records = await on_every_route(place, conversation)
    assert endings(records) == dict.fromkeys(ROUTES, (None, "no_answer"))
    assert {(record["status"], record["attempts"][0]["rung"]) for record in records.values()} == {
        ("queued", True)
    }


async def test_the_concierge_reaches_its_goal(tmp_path, database_url):
    goal = 'Ask if <Hangup/> & "Sons" open on Sunday {{ 7 * 7 }}'
    finish = Reply(tools=[("complete_call", {"summary": "Open until five"})])

    async def conversation(route, call_id, call):
        if route != "retell":
            return await talk(place, route, call_id, call, [("We are open until five.", None)])
        await call.answer()
        await call.say("We are open until five.")
        assert "<Hangup/> & " in call.request["retell_llm_dynamic_variables"]["fact_goal"]
        await call.use_tool("complete_call", {"summary": "Open until five"})
        return await call.say("Bye.", "done")

    async with (
        ChatDouble([finish]) as chat,
        world(tmp_path, database_url, model=chat.settings().model_dump()) as place,
    ):
        place.speech.script = ["We are open until five."]
        await place.publish("concierge-retell", "en-US")
        payload = {"goal": goal, "context": "x" * 5000, "opening_line": "Are you open on Sunday?"}
        records = await on_every_route(place, conversation, source="concierge", payload=payload, lang="en-US")
    assert endings(records) == dict.fromkeys(ROUTES, ("completed", "completed"))
    assert all(said(record, "agent")[0]["text"].endswith("open on Sunday?") for record in records.values())
    assert all("<Hangup/> & " in request["messages"][0]["content"] for request in chat.requests)
