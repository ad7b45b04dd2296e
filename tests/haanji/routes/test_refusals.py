"""What the dialler does with a carrier's refusal."""

import pytest

from haanji.control.calls.records import get_call
from tests.doubles.carrier import Refusal
from tests.doubles.streams import exotel_error
from tests.haanji.routes.rig import world
from tests.support import until

pytestmark = pytest.mark.slow


async def finished(place, call_id):
    async def done():
        record = await get_call(place.engine.store, call_id)
        return record["status"] == "done" and record

    record = await until(done)
    return record["reason"], [(attempt["route"], attempt["rung"]) for attempt in record["attempts"]]


async def test_a_refused_call_moves_on_or_ends_as_its_cause_deserves(tmp_path, database_url):
    changes = {"vobiz": {"prefixes": ["+9196", "+9194"], "priority": 2}}
    async with world(tmp_path, database_url, changes=changes) as place:
        twilio, plivo, vobiz, exotel = map(place.doubles.get, ("twilio", "plivo", "vobiz", "exotel"))

        twilio.trial = True
        assert await finished(place, await place.dispatch("twilio")) == ("failed", [("twilio", False)])
        assert twilio.creates == 1

        exotel.faults.append(exotel_error(403, "Call can not be made because of TRAI NDNC regulations"))
        assert await finished(place, await place.dispatch("exotel")) == ("blocked", [("exotel", False)])
        assert vobiz.creates == 0

        plivo.faults.append(Refusal("Unknown Caller ID", 3030))
        call_id = await place.dispatch("plivo")
        await (await vobiz.rung()).finish("busy")
        record = await place.record(call_id, lambda attempt: attempt["end_reason"] == "busy")
        assert [(one["route"], one["rung"]) for one in record["attempts"]] == [
            ("plivo", False),
            ("vobiz", True),
        ]
