import csv
import io
from datetime import timedelta

import pytest

from haanji.control.access.keys import add_key
from haanji.control.calls.follow_ups import Filters, list_follow_ups
from haanji.control.dialer.claim import Finished
from haanji.control.recordings.erase import forget, sweep
from haanji.control.settings import RetentionSettings
from haanji.pipeline.record import Ending, Turn
from haanji.telephony.events import EndReason
from tests.control.console.conversations import WRONG_ADDRESS, converse, tone
from tests.control.gateway.support import agreed, live, load_sample
from tests.control.rig import PHONE, PROFILE, decides, ends


async def listed(rig, **filters):
    return (await list_follow_ups(rig.store, Filters(**filters)))[0]


def remarks(why, *turns, reason="completed"):
    async def play(rig, claim):
        for at, text in enumerate(turns):
            claim.log.turn(Turn("caller", text, start_ms=at * 1000, end_ms=at * 1000 + 700))
        claim.log.event("remark", words=" ".join(turns), step="confirm", why=why)
        return Finished(Ending(EndReason(reason)))

    return play


@pytest.mark.parametrize(
    ("answers", "kind", "reason", "words"),
    [
        (("Yes", "I want to talk to a real person"), "hand_over", "asked for a person", "a real person"),
        (WRONG_ADDRESS, "correction", "changed", "41 Nehru Road"),
        (("Yes", "The address is wrong"), "correction", "changed", "The address is wrong"),
        (("You have the wrong number",), "bad_number", "wrong number", "You have the wrong number"),
        (("Yes", "Who makes the glass of this watch?", "Yes"), "question", "could not answer", "the glass"),
    ],
)
async def test_a_call_that_needs_a_person_is_listed_once_with_its_words(rig, answers, kind, reason, words):
    call_id = await converse(rig, *answers)
    async with rig.client() as client:
        (item,) = (await client.get("/follow-ups")).json()["follow_ups"]
        assert (item["call_id"], item["kind"], item["status"]) == (call_id, kind, "open")
        assert reason in item["reason"] and words in item["words"]
        (quote,) = [quote for quote in item["quotes"] if words in quote["text"]]
        assert quote["start_ms"] is not None and (await client.get(quote["audio"])).content == tone()


async def test_plain_calls_need_nobody(rig):
    await converse(rig, "Yes", "Yes, confirm it")
    rig.script = [ends("no_answer", answered=False)]
    await rig.dispatch("+919800000002")
    assert await rig.run() == 1
    assert await listed(rig, status="all") == []


async def test_a_request_for_a_person_that_came_to_nothing_is_listed(rig):
    async def play(rig, claim):
        claim.log.turn(Turn("caller", "get me somebody"))
        claim.log.event("reading", text="get me somebody", step="confirm", meaning="human")
        return Finished(Ending(EndReason.CALLER_HANGUP))

    rig.script = [play]
    await rig.dispatch()
    await rig.run()
    (item,) = await listed(rig, kind="hand_over")
    assert (item["reason"], item["words"]) == ("The caller asked for a person", "get me somebody")


async def test_numbers_that_cannot_be_rung_are_listed(rig):
    rig.script = [ends("bad_number", answered=False)]
    await rig.dispatch()
    await rig.run()
    await rig.plane.dispatcher.give_up(PROFILE, "order-2", {}, "acme", "'12' is not a valid phone number")
    assert [item["reason"] for item in await listed(rig, kind="bad_number")] == [
        "'12' is not a valid phone number",
        "The carrier says that the number does not exist",
    ]


async def test_an_escalation_is_listed_once_and_before_its_call_ends(rig):
    await load_sample(rig.store)
    gateway = await live(rig.store, "site-procurement")
    for _ in range(2):
        await agreed(
            gateway, "report_issue", {"site": "Riverside", "description": "A worker fell and is injured"}
        )
    (item,) = await listed(rig)
    assert item["kind"] == "escalation" and "A worker fell and is injured" in item["reason"]


async def test_a_later_attempts_remark_reopens_what_was_done(rig):
    rig.script = [
        remarks("unplaced", "the gate is", "locked", reason="silence"),
        remarks("question", "when?"),
    ]
    await rig.dispatch()
    await rig.run()
    (item,) = await listed(rig)
    assert [(q["text"], q["start_ms"], q["end_ms"]) for q in item["quotes"]] == [
        ("the gate is locked", 0, 1700)
    ]
    async with rig.client() as client:
        await client.post(f"/follow-ups/{item['id']}", json={"status": "done", "note": "Told the courier"})
    assert await listed(rig) == []
    assert await rig.after(hours=3) == 1
    (item,) = await listed(rig)
    assert (item["kind"], item["words"], item["note"]) == (
        "question",
        "the gate is locked … when?",
        "Told the courier",
    )


async def test_applying_a_correction_closes_it_in_the_keys_name(rig):
    call_id = await converse(rig, *WRONG_ADDRESS)
    key = await add_key(rig.store, "Meena", "operator")
    async with rig.client() as client:
        client.headers["Authorization"] = f"Bearer {key['key']}"
        assert (await client.post(f"/calls/{call_id}/actions/confirm-corrected")).json()["by"] == "Meena"
    (item,) = await listed(rig, status="all")
    assert (item["status"], item["changed_by"], item["outcome"]) == ("done", "Meena", "confirmed")
    assert "41 Nehru Road" in item["note"]


async def test_pages_and_the_export_have_every_match_and_text_stays_text(rig):
    for number in range(5):
        rig.script = [remarks("question", f"=SUM({number})")]
        await rig.dispatch(f"+91980000001{number}", tenant="acme" if number else None)
        await rig.run()
    async with rig.client() as client:
        first = (await client.get("/follow-ups?tenant=acme&limit=3")).json()
        rest = (await client.get(f"/follow-ups?tenant=acme&limit=3&before={first['next']}")).json()
        assert (len(first["follow_ups"]), len(rest["follow_ups"]), rest["next"]) == (3, 1, None)
        sheet = (await client.get("/follow-ups.csv?tenant=acme&limit=3")).content.decode("utf-8-sig")
        assert (await client.get("/follow-ups.xlsx")).content.startswith(b"PK")
        for bad in ("?kind=urgent", "?state=open", "/99999999999999999999"):
            assert (await client.get(f"/follow-ups{bad}")).status_code == 422
        assert (await client.post("/follow-ups/99", json={"status": "done"})).status_code == 404
    assert [row["words"] for row in csv.DictReader(io.StringIO(sheet))] == [
        f"'=SUM({n})" for n in (4, 3, 2, 1)
    ]


async def test_they_are_erased_with_their_calls(rig):
    for phone in (PHONE, "+919800000002"):
        rig.script = [decides("human")]
        await rig.dispatch(phone)
        await rig.run()
    await rig.plane.outbox.deliver_due()
    await forget(rig.store, PHONE)
    assert [item["phone"] for item in await listed(rig)] == ["+919800000002"]
    await rig.at(rig.now + timedelta(days=3))
    await sweep(rig.store, RetentionSettings(calls_days=2))
    assert await rig.store.pool.fetchval("select count(*) from follow_ups") == 0
