"""`SipPhone` on real sockets, with another endpoint as its trunk."""

import asyncio
import socket
from contextlib import asynccontextmanager

import numpy as np
import pytest
from pipecat.frames.frames import (
    EndFrame,
    InputAudioRawFrame,
    InputDTMFFrame,
    OutputDTMFFrame,
    OutputDTMFUrgentFrame,
)

from haanji import HaanjiError
from haanji.pipecat import CallFailed, SipPhone
from haanji.telephony.events import EndReason
from tests.pipeline.bots.rig import Tap, phrase, run, worker_for
from tests.support import until
from tests.telephony.sip.audio import frames_of
from tests.telephony.sip.live import free_ports, phone

NUMBER = "+91 98000-00001"


@asynccontextmanager
async def phones(far=None, **options):
    port = free_ports()
    async with (
        phone(400, uri=f"127.0.0.1:{port}", **far or {}) as trunk,
        SipPhone(port=port, trunk=f"sip:127.0.0.1:{trunk.endpoint.port}", **options) as ours,
    ):
        yield ours, trunk


def start(transport):
    tap = Tap()
    worker = worker_for(transport.input(), tap, transport.output(), audio_in_sample_rate=8000)
    return worker, tap, asyncio.create_task(run(worker))


def heard(tap):
    audio = b"".join(frame.audio for frame in tap.of(InputAudioRawFrame))
    return frames_of(400, np.frombuffer(audio, np.int16))


@pytest.mark.parametrize("outbound", [True, False])
async def test_a_call_carries_audio_and_keys_both_ways_and_ends_after_the_bots_last_sound(outbound):
    async with phones(caller_id="+918040000000") as (ours, trunk):
        if outbound:
            transport, far = await ours.dial(NUMBER), await trunk.rung()
            assert (far.line.info.local, far.line.info.remote) == ("+919800000001", "+918040000000")
        else:
            far, transport = await trunk.dial(), await anext(ours.incoming())
            assert not far.line.was_answered
        worker, tap, running = start(transport)
        await until(lambda: heard(tap) > 10)
        far.line.send_digits("7*")
        await until(lambda: [frame.button.value for frame in tap.of(InputDTMFFrame)] == ["7", "*"])
        await worker.queue_frames([OutputDTMFUrgentFrame.from_string("4"), OutputDTMFFrame.from_string("2#")])
        await worker.queue_frames([*phrase(600), EndFrame()])
        await running
        assert (await far.line.wait_ended()).reason is EndReason.CALLER_HANGUP
        assert far.digits == "42#" and frames_of(700, far.pump.heard) >= 20


@pytest.mark.parametrize(("status", "reason"), [(486, "busy"), (404, "bad_number"), (None, "no_answer")])
async def test_a_call_that_is_not_answered_says_why(status, reason):
    async with phones() as (ours, trunk):
        trunk.may_answer = lambda: far.line.ended.done() if far else False
        far, dialling = None, asyncio.create_task(ours.dial(NUMBER, ring_timeout_s=30 if status else 1))
        far = await trunk.rung()
        if status:
            far.line.reject(status)
        with pytest.raises(CallFailed, match=reason) as failure:
            await dialling
        assert failure.value.reason == reason and str(status or "nobody") in failure.value.detail


async def test_giving_up_on_a_dial_stops_the_ringing():
    async with phones() as (ours, trunk):
        trunk.may_answer = lambda: False
        dialling = asyncio.create_task(ours.dial(NUMBER))
        far = await trunk.rung()
        dialling.cancel()
        assert (await far.line.wait_ended()).reason is EndReason.CALLER_HANGUP


async def test_closing_the_phone_ends_its_calls_their_pipelines_and_the_wait_for_more():
    async def serve():
        async with asyncio.TaskGroup() as bots:
            async for transport in ours.incoming():
                bots.create_task(run(worker_for(transport.input(), transport.output())))

    async with phones() as (ours, trunk):
        serving = asyncio.create_task(serve())
        callers = [await trunk.dial() for _ in range(3)]
        await until(lambda: all(far.line.was_answered for far in callers))
    await asyncio.wait_for(serving, 30)
    assert {far.line.ended.result().reason for far in callers} == {EndReason.CALLER_HANGUP}


async def test_a_bridged_transfer_ends_the_bot_and_outlasts_the_script():
    async def script():
        async with SipPhone(port=0, trunk=f"127.0.0.1:{trunk.endpoint.port}") as ours:
            transport = await ours.dial(NUMBER)
            _, _, running = start(transport)
            assert not await transport.transfer("the front desk") and not transport.ended
            assert await transport.transfer("+918040000009")
            await running
        return transport.ended.reason

    async with phone(400) as trunk:
        scripted = asyncio.create_task(script())
        caller, desk = await trunk.rung(), await trunk.rung()
        await desk.hears(400)
        assert desk.line.info.local == "+918040000009" and not scripted.done()
        await caller.line.hangup()
        assert await asyncio.wait_for(scripted, 30) == "transferred"


async def test_registering_needs_the_right_password():
    registrar = {"inbound_username": "bot", "inbound_password": "secret"}
    async with phones(registrar, username="bot", password="secret", register=True) as (ours, _):
        await (await ours.dial(NUMBER)).hangup()
    with pytest.raises(HaanjiError, match="password"):
        async with phones(registrar, username="bot", password="wrong", register=True):
            pass


async def test_mistakes_are_named():
    with pytest.raises(TypeError, match="did you mean 'caller_id'"):
        SipPhone(trunk="127.0.0.1:9", callerid="1")
    with pytest.raises(ValueError, match="trunk: not a SIP address"):
        SipPhone(trunk="http://127.0.0.1/")
    with pytest.raises(RuntimeError, match="async with"):
        await SipPhone(trunk="127.0.0.1:9").dial(NUMBER)
    with socket.socket(type=socket.SOCK_DGRAM) as taken, pytest.raises(HaanjiError, match="port"):
        taken.bind(("127.0.0.1", 0))
        async with SipPhone(trunk="127.0.0.1:9", port=taken.getsockname()[1]):
            pass
    async with phones() as (ours, _):
        with pytest.raises(ValueError, match="neither a phone number"):
            await ours.dial("1\r\nVia: x")
