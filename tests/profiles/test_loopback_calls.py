"""Each bundled profile on one real SIP call, spoken and heard by the local models."""

import asyncio
import json
import re
from contextlib import AsyncExitStack

import aiohttp
import numpy as np
import pytest

from haanji.control.calls.records import follow, list_calls
from haanji.control.gateway.tables import create_tables, schema_of
from haanji.media.tones import key_tone
from haanji.pipeline.speech.settings import CUSTOMER_VOICE
from haanji.simulator.customer import Customer
from haanji.simulator.phone import Phone
from haanji.simulator.rig import loopback
from haanji.telephony.route import Dial
from haanji.telephony.sip.endpoint import SipEndpoint
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from tests.doubles.chat import ChatDouble, Reply
from tests.doubles.trains import found, search_double, train
from tests.support import until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

INCOMING = "loyalty-support"
TRAIN = train(
    "12138",
    "HOWRAH MAIL",
    fromStnCode="HWH",
    toStnCode="CSMT",
    avlClasses=["SL"],
    availabilityCache={"SL": {"availability": "AVL 42"}},
)
YES = ["Yes please.", "Yes, that is right.", "Yes."]
# The caller's number, their answers to each question in turn, the outcome, and words of the agent's.
CALLS = {
    "appointment-remind": ("+919800000011", {"minute?": YES, "make it?": YES}, "confirmed", ["confirmed"]),
    "cod-confirm": ("+919800000012", {"minute?": YES, "?": YES}, "confirmed", ["confirmed"]),
    "concierge": ("+919800000013", {"?": ["We are open until five."] * 2}, "completed", ["for your help"]),
    "loyalty-support": (
        "+919800000001",
        {"PIN.": ["4821"] * 2, "": ["Do my points expire after a year?", "What is my balance?"]},
        None,
        ["24 months", "1,250 points"],
    ),
    "rail-enquiry": (
        "+919800000014",
        {
            "from?": ["I am leaving from Calcutta.", "From Calcutta please.", "Calcutta."],
            "going": ["I am going to Bombay.", "To Mumbai please.", "Bombay."],
            "day": ["I want to go next Friday.", "On Monday please.", "Tomorrow."],
            "class?": ["I want the sleeper class."],
            "sitting?": ["Sleeper please.", "Sleeper."],
            "right?": YES,
            "choice?": YES,
        },
        "chosen",
        ["Howrah Mail", "42 seats"],
    ),
    "receptionist": (
        "+919800000016",
        {"": ["How much does a consultation cost?", "What is the cost of a consultation?"]},
        None,
        ["600"],
    ),
    "recipe-coach": (
        "+919800000015",
        {"": ["What oven temperature for banana bread?", "Banana bread oven temperature."]},
        None,
        ["175 degrees", "page 11"],
    ),
    "site-procurement": (
        "+919800000003",
        {"help?": ["How much cement is in stock?"] * 2, "site": ["It is for Riverside.", "Riverside."]},
        None,
        ["120 bags"],
    ),
}


def reply(request):
    """The model ends the concierge's call, and otherwise reads out the best passage that it was given."""
    if "complete_call" in str(request.get("tools")):
        return Reply(tools=[("complete_call", {"summary": "Open until five"})])
    _, _, given = request["messages"][-1]["content"].partition("the caller's words: ")
    if not given:
        return "Sorry."
    best = json.JSONDecoder().raw_decode(given)[0][0]
    return f"From {best['source']}: {best['text'].rpartition('?')[2]}"


class Caller(Customer):
    """Answers the question in the agent's logged turn, so it survives a loaded machine or a misheard word."""

    def __init__(self, line, clock, answers):
        super().__init__(line, clock, [])
        self._answers, self._turns, self._done = answers, 0, False
        self.greeted = asyncio.Event()

    def read(self, turns):
        said = [turn["text"] for turn in turns if turn["role"] == "agent"]
        if len(said) > self._turns and turns[-1]["role"] == "agent" and not turns[-1]["interrupted"]:
            self._turns, question = len(said), re.split(r"(?<=[.?]) ", said[-1])[-1]
            clips = next((clips for words, clips in self._answers.items() if words in question), None)
            self._done = not clips
            self.greeted.set()
            self._clips.clear()
            self._clips.extend([clips.pop(0)] if clips else [])

    def _take_turn(self, now):
        if self._clips or self._done:
            super()._take_turn(now)


async def talk(engine, name, caller):
    """Hold a call, and return its record."""

    async def find():
        return next((one for one in await list_calls(engine.store, limit=10) if one["profile"] == name), None)

    talking = asyncio.create_task(caller.run())
    async for record in follow(engine.store, (await until(find))["id"]):
        for attempt in record["attempts"]:
            caller.read(attempt["turns"])
            if attempt["end_reason"]:
                await talking
                return record
    return None


async def sound_of(engine, words):
    if words.isdecimal():
        return np.concatenate([np.pad(key_tone(key), (0, 800)) for key in words])
    return await engine.speech.synthesize(words, voice=CUSTOMER_VOICE)


async def ring_in(engine, number):
    trunk = TrunkSettings.model_validate(
        {"uri": f"sip:127.0.0.1:{engine.routes.sip.port}", "caller_id": number}
    )
    caller = SipEndpoint(SipSettings.model_validate({"port": 0}), {"engine": trunk}, lambda *_: False)
    await caller.start()
    return caller, await caller.routes["engine"].dial(Dial("call", "+918040000000", profile="", lang=""))


async def test_every_bundled_profile_holds_a_call(tmp_path, database_url):
    async with (
        ChatDouble([reply]) as model,
        search_double(found(TRAIN)) as (search_url, _),
        Phone() as phone,
        loopback(
            tmp_path,
            database_url=database_url,
            knowledge={},
            model=model.settings(),
            profiles={"rail-enquiry": {"search_url": search_url}},
            dialer={"test_numbers": [number for number, *_ in CALLS.values()]},
            trunks={
                "main": phone.trunk | {"max_calls": 8, "calls_per_second": 8, "inbound_profile": INCOMING}
            },
            worker={"max_load": 1},
        ) as (engine, _),
        aiohttp.ClientSession(engine.url, headers={"Authorization": f"Bearer {engine.token}"}) as http,
    ):
        assert engine.catalog.names() == list(CALLS)
        steps = {}
        for profile in engine.catalog.working():
            if schema := schema_of(profile):
                async with engine.store.transaction() as connection:
                    await create_tables(connection, profile, schema, sample=True)
            steps[profile.name] = {
                question: [await sound_of(engine, words) for words in answers]
                for question, answers in CALLS[profile.name][1].items()
            }
        calls = []
        async with AsyncExitStack() as stack, asyncio.TaskGroup() as customers:
            for name in sorted(steps, key=lambda name: -len(steps[name])):
                if name == INCOMING:
                    endpoint, line = await ring_in(engine, CALLS[name][0])
                    stack.push_async_callback(endpoint.close)
                else:
                    payload = engine.catalog.get(name).example_payload()
                    request = {"profile": name, "phone": CALLS[name][0], "lang": "en", "payload": payload}
                    async with http.post("/calls/dispatch", json=request) as response:
                        assert response.status == 202, await response.text()
                    line = await phone.rung()
                caller = Caller(line, engine.clock, steps[name])
                calls.append(customers.create_task(talk(engine, name, caller)))
                await caller.greeted.wait()  # Eight greetings at once can starve the voice.

    records = [call.result() for call in calls]
    assert sorted(record["profile"] for record in records) == list(CALLS)
    wrong = []
    for record in records:
        _, _, outcome, words = CALLS[record["profile"]]
        turns = [(turn["role"], turn["text"]) for turn in record["attempts"][0]["turns"]]
        said = " ".join(text for role, text in turns if role == "agent")
        if record["outcome"] != outcome or not all(part in said for part in words):
            wrong.append(f"{record['profile']} ended as {record['outcome']}: {turns}")
    assert not wrong, "\n".join(wrong)
