import asyncio

import pytest

from haanji.control.calls.records import list_calls
from haanji.control.dialer.claim import Finished
from haanji.control.gateway.audit import verify
from haanji.control.gateway.open import live_toolbox
from haanji.pipeline.dialogue.core import FlowDialogue
from haanji.pipeline.language.reader import reader_for
from haanji.pipeline.text_session import run_text_session
from tests.control.rig import PHONE, PROFILE, decides, rigs
from tests.haanji.test_cli import haanji
from tests.pipeline.test_text_session import Caller
from tests.profiles.shop import cod_module, shop_sections

HOME = {"first_name": "Asha", "last_name": "Rao", "address1": "Flat 302, Lake View", "address2": "MG Road"}
HOME |= {"city": "Pune", "province_code": "MH", "zip": "411001", "country_code": "IN", "phone": PHONE}


@pytest.fixture
async def shop():
    async with cod_module("shopify.standin").StandIn().serving() as shop:
        yield shop


@pytest.fixture
async def rig(store, shop):
    async with rigs(store) as make:
        rig = make(sections=shop_sections(demo=shop.settings(lang="en-IN")))
        async with rig.client() as rig.http:
            yield rig


def corrects(**fields):
    async def play(rig, claim):
        for name, value in fields.items():
            claim.log.event("field", name=name, value=value, words=f"it is {value}")
        return await decides("human")(rig, claim)

    return play


async def called(rig, shop, play):
    """The order, and the path of its call's actions."""
    order = shop.place_order(PHONE, shipping_address=dict(HOME))
    path, body, headers = shop.webhook("orders/create", order)
    call_id = (await rig.http.post(path, content=body, headers=headers)).json()["call_id"]
    rig.script = [play]
    assert await rig.after(minutes=10) == 1
    await rig.plane.outbox.deliver_due()
    assert (order["tags"], order["shipping_address"]) == ("cod-agent-needed", HOME)
    return order, f"/calls/{call_id}/actions"


@pytest.mark.parametrize(
    ("fields", "changes"),
    [
        ({"new_address": "Flat 203, Lake View, MG Road, Pune, 411001"}, {"address1": "Flat 203, Lake View"}),
        ({"new_address": "9 Hill Road"}, {"address1": "9 Hill Road", "address2": ""}),
        (
            {"landmark": "near the temple", "pin_code": "411004"},
            {"address2": "MG Road, near the temple", "zip": "411004"},
        ),
        ({"other_phone": "9800000002"}, {"phone": "+919800000002"}),
    ],
)
async def test_a_person_applies_a_correction_and_confirms_in_one_step(rig, shop, fields, changes):
    order, actions = await called(rig, shop, corrects(**fields, delivery_day="2027-03-05"))
    (offer,) = (await rig.http.get(actions)).json()["actions"]
    done = (await rig.http.post(f"{actions}/{offer['name']}")).json()
    assert "by hand: delivery day: 2027-03-05" in done["message"]
    assert (order["tags"], order["shipping_address"]) == ("cod-confirmed", HOME | changes | {"company": None})
    (call,) = await list_calls(rig.store, profile=PROFILE)
    (event,) = [
        e for e in (await rig.call(call["id"]))["attempts"][0]["events"] if e["kind"] == "operator_action"
    ]
    assert (call["outcome"], event["outcome_before"], event["by"]) == ("confirmed", "human", "owner")
    assert (await rig.http.post(f"{actions}/{offer['name']}")).status_code == 409


def says(*turns):
    """A real conversation, from the words that a recogniser gives, through the gateway."""

    async def play(rig, claim):
        profile = rig.plane.catalog.get(PROFILE)
        await reader_for(profile.understander).read("hello", "en-IN", patience_s=None)  # Wait for it to load.
        dialogue = FlowDialogue(profile, claim.call, live_toolbox(profile, claim.call, rig.store), claim.log)
        return Finished(await run_text_session(Caller(turns), dialogue, claim.log))

    return play


async def test_from_a_spoken_correction_to_the_changed_order(rig, shop, database_url, tmp_path):
    order, actions = await called(rig, shop, says("Yes", "No, the flat number is 203, not 302", "Yes", "Yes"))
    assert "Flat 203" in shop.metafields[order["admin_graphql_api_id"]]["haanji.cod_call"]
    settings = "".join(f'{name} = "{value}"\n' for name, value in shop.settings().items())
    (tmp_path / "haanji.toml").write_text(f'database_url = "{database_url}"\n[shops.demo]\n{settings}')
    done = await asyncio.to_thread(haanji, "apply", actions.split("/")[2], "confirm-corrected", cwd=tmp_path)
    assert "has its new address, and is confirmed" in done.stdout, done.stderr
    assert order["shipping_address"] == HOME | {"address1": "Flat 203, Lake View", "company": None}
    assert (order["tags"], [gaps async for *_, gaps in verify(rig.store)]) == ("cod-confirmed", [[]])


async def test_a_move_to_another_city_needs_its_name(rig, shop):
    order, actions = await called(rig, shop, corrects(new_address="9 Hill Road 560001"))
    action = f"{actions}/confirm-corrected"
    for values, cause in [({}, "city and state"), ({"town": "X"}, "not 'town'")]:
        assert cause in (await rig.http.post(action, json={"values": values})).json()["detail"]
    assert order["shipping_address"] == HOME
    await rig.http.post(action, json={"values": {"city": "Bengaluru", "state": "ka"}})
    assert list(map(order["shipping_address"].get, ("address1", "city", "province_code", "zip"))) == [
        *("9 Hill Road", "Bengaluru", "KA", "560001")
    ]


@pytest.mark.parametrize("change", [{"cancelled_at": "now"}, {"fulfillment_status": "fulfilled"}])
async def test_an_order_that_is_past_changing_is_left_alone(rig, shop, change):
    order, actions = await called(rig, shop, corrects(landmark="near the temple"))
    order.update(change)
    assert (await rig.http.post(f"{actions}/confirm-corrected")).status_code == 422
    assert (order["tags"], order["shipping_address"]) == ("cod-agent-needed", HOME)


async def test_nothing_is_offered_without_a_correction_to_the_address(rig, shop):
    _, actions = await called(rig, shop, corrects(item_change="the blue one"))
    assert (await rig.http.get(actions)).json() == {"actions": []}
