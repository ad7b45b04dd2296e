"""A fault in our own set-up stops only the calls that it would spoil, and costs their customers nothing."""

import shutil

import pytest

from haanji.control.hooks import declared_triggers
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import CallRequest
from haanji.pipeline.profile.catalog import Catalog
from tests.control.rig import ORDER, PHONE, PROFILE, ends, rigs

REMINDER = """
persona: Sam
languages: [en-IN]
outcomes: [told]
payload: {%s}
flow:
  steps:
    tell: {say: "Your %s is ready.", outcome: told, end: true}
"""
TRIGGER = """
from haanji import trigger


@trigger("%s")
async def started(host, webhook):
    return {}
"""


@pytest.fixture
async def make(store):
    async with rigs(store) as make:
        yield make


def write(folder, payload="item: {}", spoken="{{ item }}", name="reminder", trigger=None):
    (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / name / "profile.yaml").write_text(REMINDER % (payload, spoken))
    if trigger:
        (folder / name / "hooks.py").write_text(TRIGGER % trigger)
    return Catalog([folder])


async def remind(rig, phone="+919800000002"):
    return (await rig.plane.dispatcher.dispatch("reminder", CallRequest(phone, {"item": "coat"}))).id


@pytest.mark.parametrize(("harm", "cause"), [("broken", "profile.yaml"), ("removed", "no profile named")])
async def test_calls_of_a_lost_profile_wait_while_others_are_dialled(make, tmp_path, harm, cause):
    folder = tmp_path / "profiles"
    before = make(profiles=write(folder))
    waiting = [await remind(before, f"+9198000001{number:02}") for number in range(20)]
    order = await before.dispatch()
    if harm == "broken":
        (folder / "reminder/profile.yaml").write_text("persona: [")
    else:
        shutil.rmtree(folder / "reminder")

    rig = make(profiles=Catalog([folder]))
    assert await rig.run() == 1
    assert await rig.state(order) == ("done", "confirmed")
    for call_id in waiting:
        status, reason = await rig.state(call_id)
        assert status == "queued" and cause in reason
    assert await make(profiles=write(folder)).run() == 20


async def test_a_renamed_payload_field_stops_the_call_before_it_rings(make, tmp_path):
    call_id = await remind(make(profiles=write(tmp_path / "profiles")))
    rig = make(profiles=write(tmp_path / "profiles", "thing: {default: order}", "{{ thing }}"))
    assert await rig.run() == 0
    record = await rig.call(call_id)
    assert (record["status"], record["outcome"], record["attempts"]) == ("queued", None, [])
    assert "`item` is not a field" in record["reason"]


@pytest.mark.parametrize(
    ("payload", "spoken", "dialled_with"),
    [
        ("", "order", {"item": "coat"}),
        ("item: {}, desk: {default: front}", "{{ item }}", {"item": "coat", "desk": "front"}),
    ],
)
async def test_an_edit_that_the_stored_payload_still_fits_is_dialled(
    make, tmp_path, payload, spoken, dialled_with
):
    await remind(make(profiles=write(tmp_path / "profiles")))
    rig = make(profiles=write(tmp_path / "profiles", payload, spoken))
    assert await rig.run() == 1
    assert rig.dialled[0].call.payload == dialled_with
    record = await rig.call(rig.dialled[0].call.id)
    assert record["profile_version"] == rig.plane.catalog.get("reminder").version


async def test_a_hooks_call_in_a_language_with_no_key_is_kept_until_there_is_one(make):
    def ready(profile, lang):
        if lang == "hi-IN":
            raise HaanjiError("set SARVAM_API_KEY")

    rig = make(ready=ready)
    host = rig.plane.hooks.host(PROFILE)
    hindi = await host.dispatch(CallRequest(PHONE, ORDER, lang="hi-IN"))
    english = await host.dispatch(CallRequest("+919800000002", ORDER, lang="en-IN"))
    assert await rig.after(hours=1) == 1
    assert await rig.state(english.id) == ("done", "confirmed")
    assert await rig.state(hindi.id) == ("queued", "cannot be dialled: set SARVAM_API_KEY")
    assert await make().run() == 1


async def test_nobody_is_rung_while_speech_is_down(make):
    outage = ["the local recogniser has stopped"]
    rig = make(outage=lambda profile, lang: next(iter(outage), None))
    call_id = await rig.dispatch()
    assert await rig.run() == 0
    assert await rig.state(call_id) == ("queued", "cannot be dialled: the local recogniser has stopped")
    outage.clear()
    assert await rig.run() == 1


@pytest.mark.parametrize(("ending", "ours"), [("provider_failed", True), ("no_answer", False)])
async def test_hooks_are_told_whose_fault_it_was(make, ending, ours):
    rig = make()
    rig.script = [ends(ending)] * 3
    call_id = await rig.dispatch()
    for _ in range(3):
        await rig.after(hours=2)
    record = await rig.call(call_id)
    assert (record["status"], rig.plane.hooks.call(record).our_fault) == ("done", ours)


def test_one_users_trigger_replaces_a_bundled_one_and_two_are_an_error(tmp_path):
    path = "shopify/orders-create"
    assert declared_triggers(write(tmp_path, name="live", trigger=path))[path][1].name == "live"
    with pytest.raises(HaanjiError, match=f"live and live-copy both serve /webhook/{path}"):
        declared_triggers(write(tmp_path, name="live-copy", trigger=path))
