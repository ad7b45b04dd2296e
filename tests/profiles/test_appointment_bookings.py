import json
from datetime import UTC, datetime, timedelta

import pytest

from haanji.pipeline.hooks import Dispatched, Rejected, Trigger, Webhook
from tests.pipeline.dialogue.talk import bundled


class Host:
    def __init__(self):
        self.requests, self.withdrawn = [], []

    async def dispatch(self, request):
        bundled("appointment-remind").check_payload(request.payload, request.lang)
        self.requests.append(request)
        return Dispatched("id", "queued", True)

    async def withdraw(self, reference, *, reason):
        self.withdrawn.append(reference)
        return 1


async def post(host, at, **changes):
    body = {"id": 17, "phone": "+919800000001", "customer_name": "Asha", "business_name": "Demo Clinic"}
    body |= {"appointment_at": at.isoformat(), **changes}
    (trigger,) = bundled("appointment-remind").members(Trigger)
    return await trigger.run(host, Webhook(json.dumps(body).encode(), {}))


async def test_a_booking_is_rung_a_day_ahead_and_can_be_withdrawn():
    host, at = Host(), datetime.now(UTC) + timedelta(days=3)
    await post(host, at)
    await post(host, at, cancelled=True)
    (request,) = host.requests
    assert (at - request.not_before, at - request.not_after) == (timedelta(hours=24), timedelta(hours=1))
    assert host.withdrawn == [request.reference]


@pytest.mark.parametrize(
    ("changes", "cause"), [({}, "too late"), ({"appointment_at": "2099-01-01T10:00"}, "timezone")]
)
async def test_a_booking_that_cannot_be_reminded_of_is_refused(changes, cause):
    with pytest.raises(Rejected, match=cause):
        await post(Host(), datetime.now(UTC) + timedelta(minutes=30), **changes)
