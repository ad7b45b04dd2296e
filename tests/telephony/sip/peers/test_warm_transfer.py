"""A warm transfer between two baresip phones: the caller plays 400 Hz and the desk 1000 Hz."""

import asyncio

import pytest

from haanji.telephony.line import TransferSummary
from tests.media.rig import utterance
from tests.support import until
from tests.telephony.sip.audio import frames_of, tone
from tests.telephony.sip.live import baresip, free_ports, heard_by, it_hears, phone

pytestmark = pytest.mark.slow

SUMMARY_HZ = 1500


@pytest.mark.parametrize(
    ("who", "does", "accepted"),
    [
        ("desk", "send_dtmf 1", True),
        ("desk", "send_dtmf 2", False),
        ("desk", "hangup", False),
        ("desk", None, False),
        ("caller", "hangup", False),
    ],
)
async def test_the_two_are_joined_only_if_the_person_accepts(who, does, accepted, tmp_path):
    caller, desk, caller_port, desk_port = (
        tmp_path / "caller",
        tmp_path / "desk",
        free_ports(2),
        free_ports(2),
    )
    async with (
        baresip(caller, caller_port) as tell_caller,
        baresip(desk, desk_port, hz=1000) as tell_desk,
        phone(uri=f"127.0.0.1:{caller_port}") as us,
    ):
        leg = await us.dial()
        await it_hears(700, caller, 5)
        summary = TransferSummary("Press 1.", "en", utterance(tone(SUMMARY_HZ, 1000 if does else 50)))
        transfer = asyncio.create_task(leg.line.transfer(f"sip:+919800000001@127.0.0.1:{desk_port}", summary))
        await it_hears(SUMMARY_HZ, desk, 5)
        assert not frames_of(400, heard_by(desk)) and not frames_of(1000, heard_by(caller))
        if does:
            (tell_desk if who == "desk" else tell_caller)(does)
        assert await transfer is accepted
        if accepted:
            await asyncio.gather(it_hears(400, desk), it_hears(1000, caller))
            tell_caller("hangup")
        elif who == "desk":
            await asyncio.gather(leg.hears(400), it_hears(700, caller))
        await until((desk / "closed").exists)
        assert not frames_of(SUMMARY_HZ, heard_by(caller))
