import pytest

from haanji.telephony.line import TransferSummary
from tests.support import until
from tests.telephony.carrier.rig import carrier

DESK = "+12025550199"
SUMMARY = TransferSummary("Asha asks about <Hangup/> & refunds. Press 1.", "en-IN")


@pytest.mark.parametrize("mode", ["stream", "relay"])
async def test_twilio_joins_the_calls_only_when_the_person_accepts(mode):
    async with carrier(mode=mode) as rig:
        line, call = await rig.answered()
        call.transfer_answers = False
        assert not await line.transfer(DESK, SUMMARY)
        call.transfer_answers = True
        for call.person_keys, plays in [("", 2), ("2", 1), ("#", 1), (None, 1)]:
            call.whispered.clear()
            assert not await line.transfer(DESK, SUMMARY)
            assert call.whispered == [SUMMARY.text] * plays and line.socket and not call.transferred_to
        call.person_keys, call.repeats_requests = "1", True
        assert await line.transfer(DESK, SUMMARY)
        await rig.settled()
        await until(lambda: call.transferred_to == DESK)
        assert call.status == "in-progress"
