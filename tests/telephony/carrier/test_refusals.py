"""Calls that a carrier will not place, and what is worth trying again. The doubles cite their sources."""

import asyncio

import pytest
from aiohttp import web

from haanji.telephony.events import EndReason
from haanji.telephony.retell.account import agent_name
from haanji.telephony.route import Dial, RouteError
from tests.doubles.carrier import CALLER, Refusal
from tests.doubles.streams import exotel_error
from tests.doubles.twilio import error
from tests.telephony.carrier.rig import KINDS, carrier


async def refused(rig, fault=None):
    """The reason, whether it counts as a ring, and whether the refusal is permanent."""
    rig.double.faults += [fault] * (fault is not None)
    line = await rig.dial()
    ended = await line.wait_ended()
    return ended.reason, ended.rung, "permanent_refusal" in line.report()


@pytest.mark.parametrize("mode", ["stream", "gather"])
async def test_a_twilio_trial_is_named_and_is_not_worth_another_try(mode):
    async with carrier(mode=mode) as rig:
        rig.double.trial = True
        with pytest.raises(RouteError, match=r"trial account.*[Uu]pgrade"):
            await rig.account.examine()
        assert await refused(rig) == (EndReason.FAILED, False, True)


async def test_twilios_other_refusals_are_permanent_only_if_waiting_cannot_help():
    async with carrier() as rig:
        for fault, reason, permanent in [
            (error(400, 21210), EndReason.FAILED, True),
            (error(400, 21215), EndReason.UNREACHABLE, True),
            (error(401, 20003, "This feature is not available on a Trial account"), EndReason.FAILED, True),
            (error(400, 10004), EndReason.CONGESTION, False),
            (error(401, 20003), EndReason.FAILED, False),
        ]:
            assert await refused(rig, fault) == (reason, False, permanent)


@pytest.mark.parametrize("kind", KINDS)
async def test_a_bad_request_is_permanent_and_an_empty_balance_is_not(kind):
    async with carrier(kind) as rig:
        for status, text, permanent in [
            (400, "from is not a number of yours", True),
            (400, "Insufficient balance", False),
            (402, "Pay up", False),
        ]:
            fault = web.json_response({"code": 1, "message": text}, status=status)
            assert await refused(rig, fault) == (EndReason.FAILED, False, permanent)


@pytest.mark.parametrize("kind", ["plivo", "vobiz"])
@pytest.mark.parametrize("callbacks", ["prompt", "lost"])
async def test_plivos_causes_that_come_before_any_ring_are_not_rings(kind, callbacks):
    async with carrier(kind, callbacks) as rig:
        for cause, code, reason, permanent in [
            ("Violates Media Anchoring", 2070, EndReason.FAILED, True),
            ("violates_media_anchoring", None, EndReason.FAILED, True),
            ("Concurrency Limit Breached", 5030, EndReason.CONGESTION, False),
            ("Unknown Caller ID", 3030, EndReason.FAILED, True),
            ("Cancelled (Out Of Credits)", 1010, EndReason.FAILED, False),
            ("Canceled (Out Of Credits)", None, EndReason.FAILED, False),
            ("Destination Prefix Barred", 2050, EndReason.FAILED, True),
            ("Destination Country Barred", None, EndReason.FAILED, True),
            ("Its name next year", 2050, EndReason.FAILED, True),
        ]:
            assert await refused(rig, Refusal(cause, code)) == (reason, False, permanent), cause
        assert await refused(rig, Refusal("Network Error", 5000)) == (EndReason.FAILED, True, False)


async def test_retells_refusals_are_not_rings_unless_the_call_was_up():
    async with carrier("retell") as rig:
        rig.double.flows["f"] = {"nodes": []}
        rig.double.agents["a"] = {
            "agent_id": "a",
            "agent_name": agent_name("profile", "en-US"),
            "response_engine": {"conversation_flow_id": "f"},
        }
        for word in ("credit_exhausted", "budget_reached", "network_blocked", "sip_routing_error"):
            for status in ("error", "not_connected", "ended"):
                rig.double._by_key.clear()
                assert await refused(rig, Refusal(word, status=status)) == (EndReason.FAILED, False, False)
        rig.double._by_key.clear()
        line, call = await rig.dial(), await rig.double.rung()
        call.note("user", "Hello")
        await call.end("credit_exhausted", "error")
        assert (await line.wait_ended()).rung


async def test_a_do_not_disturb_number_is_blocked_and_the_route_stays_up():
    async with carrier("exotel") as rig:
        fault = exotel_error(403, "Call to [09800000001] can not be made because of TRAI NDNC regulations")
        assert (await refused(rig, fault))[:2] == (EndReason.BLOCKED, False)
        assert rig.account.healthy
        assert (await refused(rig, exotel_error(403, "Your KYC is pending")))[0] is EndReason.FAILED


async def test_many_ringing_calls_leave_exotels_requests_for_dialling():
    async with carrier("exotel", poll_s=0.01) as rig:
        lines = [await rig.dial() for _ in range(40)]
        await asyncio.sleep(1.5)
        assert rig.double.creates == len(lines)
        assert len(rig.double.requests) <= len(lines) + 2


async def test_exotels_retry_after_rests_the_route_and_stops_the_polling():
    async with carrier("exotel") as rig:
        await rig.dial()
        await rig.double.rung()
        rig.double.requests *= 200
        assert (await (await rig.dial()).wait_ended()).retry_after_s == 30
        requests = len(rig.double.requests)
        await asyncio.sleep(1.3)
        assert len(rig.double.requests) == requests


async def test_one_tenants_refused_caller_id_leaves_the_route_up():
    async with carrier() as rig:
        rig.double.faults.append(error(400, 21210))
        line = await rig.account.dial(Dial("attempt", CALLER, "profile", "en-US", caller_id="+12025550177"))
        assert not (await line.wait_ended()).rung
        assert rig.account.healthy
