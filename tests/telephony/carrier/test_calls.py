"""Placing, following and ending calls, on every carrier that streams."""

import asyncio

import numpy as np
import pytest
from aiohttp import web

from haanji.media.g711 import PCMU
from haanji.telephony.carrier import line as carrier_line
from haanji.telephony.events import Answered, Digit, Ended, EndReason
from haanji.telephony.line import LineInfo
from haanji.telephony.replies import ReplyTooLarge
from haanji.telephony.route import Dial
from tests.doubles.carrier import CALLER, PUBLIC_URL, oversized
from tests.support import free_port, until
from tests.telephony.carrier.rig import KINDS, carrier

every_carrier = pytest.mark.parametrize("kind", KINDS)
DIAL = Dial("attempt", CALLER, "profile", "en-US")
TONE = PCMU.decode(PCMU.encode((8000 * np.sin(np.arange(160) * 0.3)).astype(np.int16)))


@every_carrier
async def test_audio_marks_and_keys_go_both_ways(kind):
    async with carrier(kind) as rig:
        line, call = await rig.answered()
        for frame in [TONE] * 10 + [None]:
            line.wire.send(frame, 0)
            call.wire.send(TONE, 0)
        await call.press("1#")
        await until(lambda: call.wire.frames_waiting == 10 and Digit("#") in line.events)
        assert line.wire.unheard_ms == 200
        assert np.array_equal(line.wire.receive(0), TONE)
        assert np.array_equal(call.wire.receive(0), TONE)
        await until(lambda: call.wire.receive(0) is None and line.wire.unheard_ms == 0)

        line.wire.clear()
        await until(lambda: call.wire.clears == 1)
        await line.hangup()
        await call.wait_ended()
        assert (call.hung_up_by, line.report()["provider_id"]) == ("engine", call.sid)
        await rig.settled()


@every_carrier
@pytest.mark.parametrize("callbacks", ["prompt", "disorderly", "lost"])
async def test_the_ending_is_the_same_whatever_the_callbacks_do(kind, callbacks):
    async with carrier(kind, callbacks) as rig:
        for status, reason in (("no-answer", EndReason.NO_ANSWER), ("busy", EndReason.BUSY)):
            line = await rig.dial()
            await (await rig.double.rung()).finish(status)
            ended = await line.wait_ended()
            assert (ended.reason, ended.rung) == (reason, True)
        line, call = await rig.answered()
        await call.hangup()
        assert (await line.wait_ended()).reason is EndReason.CALLER_HANGUP
        assert line.events.count(Answered()) == 1
        await rig.settled()


@every_carrier
async def test_only_a_certain_refusal_counts_as_not_rung(kind, monkeypatch):
    async with carrier(kind) as rig:
        rig.double.faults += [web.json_response({}, status=status) for status in (429, 401, 503)]
        full, refused = [await (await rig.dial()).wait_ended() for _ in range(2)]
        assert (full.reason, full.rung, full.retry_after_s) == (EndReason.CONGESTION, False, 5)
        assert (refused.reason, refused.rung, rig.account.healthy) == (EndReason.FAILED, False, False)

        monkeypatch.setattr(carrier_line, "RING_GRACE_S", 0.2)
        monkeypatch.setattr(carrier_line, "LINGER_S", 0)
        unknown = await (await rig.dial(ring_timeout_s=0)).wait_ended()
        await rig.settled()
        assert (unknown.reason, unknown.rung, rig.double.creates) == (EndReason.LOST, True, 3)


@every_carrier
async def test_a_carrier_that_cannot_be_reached_rang_nobody(kind):
    async with carrier(kind, api_url=f"http://127.0.0.1:{free_port()}") as rig:
        ended = await (await rig.dial()).wait_ended()
        assert not ended.rung
        assert "cannot reach" in ended.detail


@every_carrier
async def test_a_create_that_times_out_is_not_repeated_and_its_call_is_still_taken(kind):
    async with carrier(kind, "lost", timeout_s=1) as rig:
        rig.double.faults.append("hang")
        line, call = await rig.dial(), await rig.double.rung()
        await until(lambda: not rig.account.healthy)
        await call.answer()
        await until(lambda: Answered() in line.events)
        assert (rig.double.creates, line.provider_id) == (1, call.sid)


@pytest.mark.parametrize("kind", ["twilio", "plivo", "vobiz"])
async def test_hanging_up_while_the_create_is_in_flight_stops_the_ringing(kind):
    async with carrier(kind) as rig:
        line = await rig.dial()
        await line.hangup()
        call = await rig.double.rung()
        await call.wait_ended()
        assert call.hung_up_by == "engine"
        assert (await line.wait_ended()).rung


async def test_an_answer_with_no_stream_ends_with_the_cause(monkeypatch):
    monkeypatch.setattr(carrier_line, "CONNECT_S", 0.1)
    async with carrier() as rig:
        line, call = await rig.dial(), await rig.double.rung()
        call.status = "in-progress"
        assert f"never connected to {PUBLIC_URL}" in (await line.wait_ended()).detail
        await call.wait_ended()


@pytest.mark.parametrize("kind", ["twilio", "plivo", "vobiz"])
async def test_a_failed_transfer_brings_the_caller_back_and_a_good_one_is_left_up(kind):
    async with carrier(kind) as rig:
        line, call = await rig.answered()
        assert not await line.transfer("<Hangup/>")
        call.transfer_answers = False
        assert not await line.transfer("+1 (202) 555-0199")
        await call.press("5")
        await until(lambda: Digit("5") in line.events)

        call.transfer_answers = True
        assert await line.transfer("+1 (202) 555-0199")
        await line.hangup()
        await rig.settled()
        assert (call.transferred_to, call.status) == ("+12025550199", "in-progress")


async def test_exotel_keeps_the_caller_as_it_cannot_transfer():
    async with carrier("exotel") as rig:
        line, _ = await rig.answered()
        assert not await line.transfer("+12025550199")
        assert not line.ended.done()


@every_carrier
async def test_incoming_calls_are_taken_while_there_is_room(kind):
    async with carrier(kind, inbound_profile="desk") as rig:
        call = await rig.double.call_in()
        await until(lambda: rig.incoming and rig.incoming[0].socket)
        assert rig.incoming[0].info.remote == ("+919800000002" if kind == "exotel" else CALLER)
        rig.full = True
        await (await rig.double.call_in()).wait_ended()
        await call.hangup()
        assert (await rig.incoming[0].wait_ended()).reason is EndReason.CALLER_HANGUP
        await rig.settled()


@pytest.mark.parametrize("kind", ["twilio", "plivo", "vobiz"])
async def test_an_unsigned_call_is_refused(kind):
    async with carrier(kind, inbound_profile="desk") as rig:
        fields = {"CallSid": "CA1", "CallUUID": "1"}
        for headers in ({}, rig.double.sign(f"{PUBLIC_URL}/elsewhere", fields)):
            async with rig.double.http.post(
                f"{rig.double.engine_url}/{kind}/voice", data=fields, headers=headers
            ) as response:
                assert response.status == 403
        assert not rig.incoming


async def test_exotel_needs_its_password():
    async with carrier("exotel", inbound_profile="desk") as rig:
        await (await rig.double.call_in("guess")).wait_ended()
        assert not rig.incoming


@every_carrier
async def test_a_stream_cannot_be_opened_twice(kind):
    async with carrier(kind) as rig:
        line, call = await rig.answered()
        socket, first = line.socket, call.socket
        await asyncio.wait_for(call.obey(call.documents[0]) if call.documents else call.answered(), 30)
        assert line.socket is socket
        await first.close()


@every_carrier
async def test_every_url_names_the_worker_and_credentials_can_be_checked(kind):
    async with carrier(kind) as rig:
        _, call = await rig.answered()
        given = " ".join([*map(str, call.request.values()), *call.documents])
        assert given.count("voice.example") == given.count("/w/7") > 1
        assert await rig.account.examine()


@every_carrier
async def test_a_reply_of_unbounded_size_is_refused_with_the_cause(kind):
    async with carrier(kind) as rig:
        rig.double.faults.append(oversized())
        line = rig.account.new_line("profile", LineInfo(kind, "outbound", CALLER), PUBLIC_URL, DIAL)
        with pytest.raises(ReplyTooLarge, match="sent a reply of more than 10,000,000 bytes"):
            await rig.account.place(line)  # It is not `Refused`, as the call may have been placed.


@pytest.mark.parametrize("kind", ["plivo", "vobiz"])
@pytest.mark.parametrize(
    ("cause", "reason"),
    [
        ("Destination Out Of Service", EndReason.UNREACHABLE),
        ("Destination Country Barred", EndReason.FAILED),
        ("Canceled (Out Of Credits)", EndReason.FAILED),
        ("Canceled", EndReason.NO_ANSWER),
        ("A cause of next year", EndReason.FAILED),
    ],
)
async def test_a_call_that_rang_unanswered_ends_with_the_carriers_cause(kind, cause, reason):
    async with carrier(kind) as rig:
        line, call = await rig.dial(), await rig.double.rung()
        call.cause_name, rig.double.callbacks = cause, "lost"  # So that the cause is read from its record.
        await call.finish("cancel")
        assert await line.wait_ended() == Ended(reason, cause, rung=True)
