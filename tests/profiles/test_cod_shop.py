"""cod-confirm as a shop configures it: corrections, answers, reasons and the prepaid offer."""

import re
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.pipeline.dialogue.talk import make_profile, talking
from tests.pipeline.dialogue.test_fields import fields_of
from tests.profiles.live import live_call

ADDRESS = {"address": "Flat 302, Lotus Apartments, MG Road, Sector 7, Pune 411001"}
GUIDE = Path(__file__).parents[2] / "docs" / "cod-confirm.md"
OFFER = "extends: cod-confirm\nsettings: {payment_link_url: 'http://127.0.0.1:9/link'}"


def moved(old, new):
    return {"new_address": ADDRESS["address"].replace(old, new)}


@pytest.mark.parametrize(
    ("turns", "fields"),
    [
        (["nahi 302 nahi 203"], moved("302", "203")),
        (["फ्लैट नंबर दो सौ तीन है"], moved("302", "203")),
        (["Wrong address", "It's sector nine"], moved("Sector 7", "Sector 9")),
        (["It's Rose Apartments, not Lotus"], moved("Lotus", "Rose")),
        (["Change the address", "House 12, Park Street", "No, 21"], {"new_address": "House 21, Park Street"}),
        (["Wrong address", "Third floor"], {"other_change": "Third floor"}),
        (
            ["Wrong address", "It's behind the old Hanuman temple"],
            {"landmark": "It's behind the old Hanuman temple"},
        ),
        (["I wanted the black one, not brown"], {"item_change": "I wanted the black one, not brown"}),
        (
            ["No, my new address is 5 Park Street, Kolkata 700016"],
            {"new_address": "5 Park Street, Kolkata 700016"},
        ),
        (["The pin code is wrong", "four one one zero four five"], {"pin_code": "411045"}),
        (["Yes, but call on my other number, +91 98765 43210"], {"other_phone": "9876543210"}),
        (["Yes but deliver it on Friday", "No, Saturday"], {"delivery_day": "2027-03-06"}),
        (["Yes, but it's opposite City Mall"], {"landmark": "it's opposite City Mall"}),
        (["haan par size XL kar do"], {"item_change": "size XL kar do"}),
        (
            ["I have ordered this twice, keep only one"],
            {"duplicate": "I have ordered this twice, keep only one"},
        ),
        (["Yes, but leave it at gate two"], {"other_change": "leave it at gate two"}),
        (["हाँ, पर दूसरी मंज़िल लिख दो"], {"other_change": "दूसरी मंज़िल लिख दो"}),
    ],
)
async def test_a_correction_is_read_back_and_goes_to_a_person(turns, fields):
    async with talking(payload=ADDRESS) as talk:
        reply = await talk.say("Yes", *turns)
        assert talk.outcome == "human" and reply.endswith(("Is that right?", "क्या यह सही है?"))
        assert talk.events("field")[-1]["words"] == turns[-1]
        await talk.say("Yes", "Yes")
        assert fields_of(talk) == {"wants_change": "yes", **fields, "rest_correct": "yes"}
        assert talk.hung_up and talk.outcome == "human" and not talk.done("confirm_order")


async def test_a_second_correction_joins_the_first_and_a_refused_one_is_dropped():
    async with talking(payload=ADDRESS) as talk:
        await talk.say("Yes", "Yes, but leave it at gate two", "Yes", "No", "Ring the bell", "Yes", "No")
        await talk.say("The flat number is 203", "No")
        assert fields_of(talk) == {
            "wants_change": "yes",
            "other_change": "leave it at gate two; Ring the bell",
        }


async def test_thinking_better_of_cancelling_does_not_lose_a_correction():
    async with talking() as talk:
        await talk.say("Yes", "The address is wrong", "Cancel it", "Too costly", "No, keep it", "Yes")
        assert talk.outcome == "human" and not talk.done("confirm_order")


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("galti se ho gaya tha, cancel kar do", "mistake"),
        ("Cancel it, I got it cheaper on Amazon", "bought_elsewhere"),
        ("नहीं चाहिए, पैसे नहीं हैं अभी", "no_money"),
        ("Cancel it, my cousin gifted me headphones yesterday", "other"),
    ],
)
async def test_a_reason_is_not_asked_for_twice(words, kind):
    async with talking() as talk:
        await talk.say("Yes", words, "Yes")
        assert talk.outcome == "cancelled" and fields_of(talk) == {"reason": words, "reason_kind": kind}


@pytest.mark.parametrize(
    ("setting", "question", "answer"),
    [
        ("delivery_days: 3 to 5", "When will it arrive?", "3 to 5 days"),
        ("delivery_charge: Rs 49", "How much is the delivery charge?", "₹49"),
        ("delivery_charge: 0", "How much is the delivery charge?", "free"),
        ("return_days: 7", "Can I return it?", "within 7 days"),
        ("upi_on_delivery: true", "Can I pay by UPI?", "Yes, you can"),
        ("upi_on_delivery: false", "Can I pay by UPI?", "only cash"),
        ("store_name: Kala", "Can I pay by UPI?", "pass your question on"),
    ],
)
async def test_a_question_is_answered_from_the_settings_or_passed_on(tmp_path, setting, question, answer):
    async with talking(make_profile(tmp_path, f"extends: cod-confirm\nsettings:\n  {setting}")) as talk:
        assert answer in await talk.say("Yes", question)
        assert [remark["words"] for remark in talk.events("remark")] == [question] * ("pass" in answer)


@pytest.mark.parametrize(
    ("turns", "outcome", "prepaid"),
    [
        (["Yes"], "confirmed", "accepted"),
        (["No", "No no"], "confirmed", "declined"),
        (["nahi cash hi dunga"] * 3, "confirmed", "declined"),
        (["I'm busy, call me later", "I said I'm busy"], "confirmed", "declined"),
        (["Hmm, maybe"], "confirmed", "declined"),
        ([], "confirmed", None),
        (["Wait, don't confirm it"], "human", None),
        (["Actually, cancel the order"], "human", None),
        (["Cancel the order", "Too costly", "Yes"], "cancelled", None),
    ],
)
async def test_the_offer_undoes_the_outcome_only_for_an_objection(tmp_path, turns, outcome, prepaid):
    async with talking(make_profile(tmp_path, OFFER)) as talk:
        assert "payment link" in await talk.say("Yes", "Yes")
        await talk.say(*turns)
    assert (talk.outcome, fields_of(talk).get("prepaid")) == (outcome, prepaid)
    assert len(talk.done("send_payment_link")) == (prepaid == "accepted")


async def test_the_guides_shop_is_short_and_works(tmp_path):
    text = re.search(r"```yaml\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1]
    assert len(text.splitlines()) <= 25
    async with talking(make_profile(tmp_path, text), "mr") as talk:
        assert "Kala Kendra" in talk.reply and "राहुल" in talk.reply
        assert "लिंक" in await talk.say("हो", "हो")


@pytest.mark.parametrize(("status", "prepaid"), [(200, "accepted"), (500, "link_failed")])
async def test_the_link_is_asked_of_the_shops_server(store, status, prepaid):
    posted = []

    async def link(request):
        posted.append(await request.json())
        return web.json_response({}, status=status)

    app = web.Application()
    app.router.add_post("/link", link)
    async with (
        TestServer(app, host="127.0.0.1") as server,
        live_call(store, "cod-confirm", {"payment_link_url": str(server.make_url("/link"))}) as talk,
    ):
        await talk.say("हाँ", "हाँ", "हाँ")
    assert [(body["order_name"], body["amount"]) for body in posted] == [("#1042", 2350)]
    assert (talk.outcome, fields_of(talk)["prepaid"]) == ("confirmed", prepaid)
