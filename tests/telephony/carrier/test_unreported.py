"""Transfers that go unreported, and callbacks that go unsigned. The doubles cite their sources."""

import pytest

from haanji.telephony.carrier import line as carrier_line
from haanji.telephony.events import EndReason
from tests.doubles.carrier import PUBLIC_URL
from tests.support import until
from tests.telephony.carrier.rig import carrier

DESK = "+12025550199"


async def test_a_transfer_whose_url_is_never_fetched_is_not_recorded():
    async with carrier("plivo") as rig:
        line, call = await rig.answered()
        rig.double.fetches_transfers = False
        assert not await line.transfer(DESK)
        assert (await line.wait_ended()).reason is not EndReason.TRANSFERRED
        assert not call.transferred_to


@pytest.mark.parametrize("signature", ["V2", None])
async def test_vobiz_calls_and_transfers_work_however_the_account_signs(signature):
    async with carrier("vobiz") as rig:
        rig.double.signature = signature
        line, call = await rig.answered()
        assert await line.transfer(DESK)
        await rig.settled()
        await call.hangup()  # Its callback comes after the line has gone.


async def test_only_a_calls_own_url_vouches_for_an_unsigned_request():
    async def status_of(url, headers):
        async with rig.double.http.post(
            rig.double.reach(url), data=call.fields(), headers=headers
        ) as response:
            return response.status

    for kind, unsigned in (("vobiz", 200), ("plivo", 403)):
        async with carrier(kind, inbound_profile="desk") as rig:
            line, call = await rig.dial(), await rig.double.rung()
            own = call.request["ring_url"]
            assert await status_of(own, {}) == unsigned
            assert await status_of(own.replace(line.key, "guess"), {}) == 403
            assert await status_of(own.replace("/status/", "/voice/"), {}) == 403
            for rig.double.signature in ("V2", "V3"):
                assert await status_of(own, rig.double.sign(f"{PUBLIC_URL}/elsewhere", {})) == 403


@pytest.mark.parametrize("kind", ["twilio", "plivo", "vobiz"])
async def test_a_transfer_that_nobody_reports_is_lost_and_is_left_up(kind, monkeypatch):
    async with carrier(kind) as rig:
        line, call = await rig.answered()
        monkeypatch.setattr(carrier_line, "TRANSFER_RING_S", 0)
        monkeypatch.setattr(carrier_line, "RING_GRACE_S", 0.5)
        call.reports_transfer = False
        assert not await line.transfer(DESK)
        await rig.settled()
        await until(lambda: call.transferred_to)
        assert (line.ended.result().reason, call.status) == (EndReason.LOST, "in-progress")


async def test_twilio_is_asked_about_a_transfer_whose_callback_was_lost():
    async with carrier() as rig:
        line, call = await rig.answered()
        call.reports_transfer, call.lists_transfer = False, True
        assert await line.transfer(DESK)
