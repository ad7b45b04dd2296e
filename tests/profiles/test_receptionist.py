import json
from dataclasses import asdict

from haanji.pipeline.dialogue.contract import Transfer
from haanji.pipeline.llm.analysis import analyse
from haanji.pipeline.llm.chat import open_model
from tests.doubles.chat import ChatDouble, Reply
from tests.pipeline.dialogue.talk import bundled
from tests.profiles.live import live_call


def book(hour, name, email):
    return Reply(tools=[("book", {"slot": f"2027-03-02T{hour}:00", "name": name, "email": email})])


def repeat_result(request):
    result = json.loads(request["messages"][-1]["content"])
    return result.get("say") or " ".join(result["data"]["free"][:2])


async def test_a_slot_taken_during_the_call_is_replaced_and_the_caller_is_put_through(store):
    replies = [
        Reply(tools=[("find_slots", {"day": "2027-03-02"})]),
        repeat_result,
        book("10", "Ravi", "ravi@example.com"),
        "Booked.",
        book("10", "Asha Rao", "asha@example.com"),
        repeat_result,
        book("11", "Asha Rao", "asha@example.com"),
        "Booked.",
        Reply(tools=[("transfer_call", {"summary": "Asha Rao asks about insurance."})]),
        '{"summary": "Asha booked.", "goal_met": true, "fields": {"reason": "A cough", "urgent": false}}',
    ]
    async with ChatDouble(replies) as double:
        model = open_model(double.settings(), {})
        async with live_call(store, "receptionist", model=model) as asha:
            assert "T10:00" in await asha.say("What have you got tomorrow?")
            async with live_call(store, "receptionist", model=model) as ravi:
                assert await ravi.say("Ten tomorrow, for Ravi, ravi at example dot com", "Yes") == "Booked."
            assert "asha@example.com" in await asha.say("Ten please, Asha Rao, asha at example dot com")
            assert "taken" in await asha.say("Yes") and asha.outcome is None
            assert await asha.say("Eleven then", "Yes") == "Booked." and asha.outcome == "booked"
            await asha.say("Can someone tell me about insurance?")
        turns = [asdict(turn) for turn in asha.log.turns]
        found = await analyse(model, bundled("receptionist").spec.analysis, {}, turns)
        await model.close()
    assert {event["name"]: event["value"] for event in asha.events("field")}["email"] == "asha@example.com"
    assert isinstance(asha.acts[-1], Transfer) and "insurance" in asha.acts[-1].summary.text
    assert found["fields"] == {"reason": "A cough", "urgent": False}


def test_it_is_thirty_lines_besides_its_prompt_faq_and_tests():
    files = [
        path
        for kind in ("*.py", "*.sql", "profile.yaml")
        for path in bundled("receptionist").folder.glob(kind)
    ]
    assert sum(len(path.read_text().splitlines()) for path in files) <= 30
