import asyncio

import numpy as np
import pytest

from haanji.media.tones import key_tone
from haanji.media.utterance import Utterance
from haanji.telephony.events import EndReason
from haanji.telephony.line import TransferSummary
from tests.media.rig import utterance
from tests.telephony.sip.audio import decode, encode, frames_of, tone
from tests.telephony.sip.carrier import Carrier, rig
from tests.telephony.sip.network import virtual

DESK = "+918040000009"


def notify(carrier, status):
    state = "active" if status < 200 else "terminated;reason=noresource"
    headers = {"event": "refer", "subscription-state": state, "content-type": "message/sipfrag"}
    carrier.request("NOTIFY", headers, body=b"SIP/2.0 %d X\r\n" % status)


@virtual
async def test_we_hang_up_only_once_the_transfer_has_worked():
    async with rig() as r:
        line = await r.call()
        transfer = asyncio.create_task(line.transfer(DESK))
        refer = await r.carrier.expect("REFER")
        assert refer.get("refer-to") == f"<sip:{DESK}@127.0.0.1:5070>"
        r.carrier.reply(refer, 202)
        notify(r.carrier, 180)
        await asyncio.sleep(25)
        assert not r.carrier.seen("BYE")
        notify(r.carrier, 200)
        await r.carrier.expect("BYE")
        assert await transfer and line.ended.result().reason is EndReason.TRANSFERRED


@pytest.mark.parametrize(("status", "notices"), [(603, ()), (202, (100, 486)), (202, (100,)), (202, ())])
@virtual
async def test_after_a_failed_transfer_the_caller_is_still_there(status, notices):
    async with rig(transfer="refer" if status == 603 else "auto") as r:
        line = await r.call()
        transfer = asyncio.create_task(line.transfer(DESK))
        r.carrier.reply(await r.carrier.expect("REFER"), status)
        for notice in notices:
            notify(r.carrier, notice)
            await r.carrier.expect(200)
        assert await transfer is False
        assert not r.carrier.seen("BYE") and len(r.carrier.seen("INVITE")) == 1
        await r.carrier.assert_audio(line)


@pytest.mark.parametrize("target", ["", "reception", "sip:a@b>\r\nRoute: <sip:c>"])
@virtual
async def test_a_target_that_is_no_address_fails_without_a_request(target):
    async with rig() as r:
        assert await (await r.call()).transfer(target) is False
        await asyncio.sleep(1)
        assert len(r.carrier.history) == 2


async def refused_refer(r):
    line = await r.call()
    transfer = asyncio.create_task(line.transfer(DESK))
    r.carrier.reply(await r.carrier.expect("REFER"), 603)
    caller_port, invite = r.carrier.our_rtp_port, await r.carrier.expect("INVITE")
    desk = Carrier(5071)
    desk.our_rtp_port, r.carrier.our_rtp_port = r.carrier.our_rtp_port, caller_port
    assert DESK in invite.uri
    return line, transfer, invite, desk


@pytest.mark.parametrize("caller_leaves", [True, False])
@virtual
async def test_where_refer_is_refused_two_legs_are_bridged_until_either_ends(caller_leaves):
    async with rig() as r:
        line, transfer, invite, desk = await refused_refer(r)
        desk.reply(invite, 200, sdp=desk.sdp(formats="0"))
        assert await transfer and line.ended.result().reason is EndReason.TRANSFERRED
        await line.hangup()  # The session's clean-up must not cut them off.
        assert r.endpoint.bridged_channels() == {"main": 2}
        for index in range(60):
            r.carrier.send_rtp(encode(tone(400, 1, index), 8))
            desk.send_rtp(encode(tone(1000, 1, index), 0), 0)
            line.wire.receive(asyncio.get_running_loop().time())  # Nor may a clock that has yet to let go.
            line.wire.send(tone(700, 1), asyncio.get_running_loop().time())
            await asyncio.sleep(0.02)
        assert frames_of(400, decode(b"".join(p[12:] for p in desk.received_rtp()), 0)) >= 45
        at_caller = decode(b"".join(p[12:] for p in r.carrier.received_rtp()), 8)
        assert frames_of(1000, at_caller) >= 45 and frames_of(700, at_caller) == 0
        leaver, other = (r.carrier, desk) if caller_leaves else (desk, r.carrier)
        leaver.request("BYE")
        await other.expect("BYE")
        desk.close()


async def ringback(r, line):
    """The frames of tone in three seconds during which the conversation is silent."""
    for _ in range(150):
        line.wire.send(None, asyncio.get_running_loop().time())
    return frames_of(400, decode(b"".join(p[12:] for p in r.carrier.received_rtp()), 8))


@virtual
async def test_the_caller_hears_the_desk_ring_and_stays_with_us_if_it_is_busy():
    async with rig() as r:
        line, transfer, invite, desk = await refused_refer(r)
        desk.reply(invite, 180)
        assert 35 <= await ringback(r, line) <= 40
        assert r.endpoint.bridged_channels() == {"main": 1}
        desk.reply(invite, 486)
        assert await transfer is False
        assert (await ringback(r, line), r.endpoint.bridged_channels()) == (0, {})
        await r.carrier.assert_audio(line)


@pytest.mark.parametrize("cancelled", [False, True])
@virtual
async def test_the_desk_stops_ringing_when_the_caller_or_the_session_gives_up(cancelled):
    async with rig() as r:
        _, transfer, invite, desk = await refused_refer(r)
        desk.reply(invite, 180)
        transfer.cancel() if cancelled else r.carrier.request("BYE")
        await r.carrier.expect("CANCEL")
        assert transfer.cancelled() or await transfer is False


async def offered_warmly(r, audio):
    line = await r.call()
    transfer = asyncio.create_task(line.transfer(DESK, TransferSummary("Press 1.", "en", audio)))
    caller_port, invite = r.carrier.our_rtp_port, await r.carrier.expect("INVITE")
    desk = Carrier(5071)
    desk.our_rtp_port, r.carrier.our_rtp_port = r.carrier.our_rtp_port, caller_port
    assert not r.carrier.seen("REFER")
    return line, transfer, invite, desk


def press(desk, key):
    desk.request("INFO", {"content-type": "application/dtmf-relay"}, body=f"Signal={key}".encode())


@pytest.mark.parametrize("as_tone", [False, True])
@virtual
async def test_a_warm_transfer_joins_the_calls_only_when_the_person_presses_1(as_tone):
    async with rig() as r:
        line, transfer, invite, desk = await offered_warmly(r, utterance(tone(700, 25)))
        desk.reply(invite, 200, sdp=desk.sdp())
        await asyncio.sleep(1.5)
        assert frames_of(700, decode(b"".join(p[12:] for p in desk.received_rtp()), 8)) == 25
        assert not transfer.done() and await ringback(r, line) >= 35
        if as_tone:
            for frame in np.pad(key_tone("1"), (800, 1600)).reshape(-1, 160):
                desk.send_rtp(encode(frame, 8))
                await asyncio.sleep(0.02)
        else:
            press(desk, "1")
        assert await transfer and r.endpoint.bridged_channels() == {"main": 2}
        desk.close()


@pytest.mark.parametrize("how", ["no answer", "busy", "voicemail", "declines", "hangs up", "no voice"])
@virtual
async def test_a_warm_transfer_that_nobody_accepts_leaves_the_caller_with_us(how):
    async with rig() as r:
        audio = Utterance() if how == "no voice" else utterance(tone(700, 25))
        line, transfer, invite, desk = await offered_warmly(r, audio)
        desk.reply(invite, {"no answer": 180, "busy": 486}.get(how, 200), sdp=desk.sdp())
        await asyncio.sleep(1)
        if how == "declines":
            press(desk, "2")
        elif how == "hangs up":
            desk.request("BYE")
        assert await asyncio.wait_for(transfer, 32) is False
        await asyncio.sleep(2)
        assert bool(desk.seen("BYE")) == (how in ("voicemail", "declines", "no voice"))
        assert not r.carrier.seen("BYE") and not r.endpoint.bridged_channels()
        await r.carrier.assert_audio(line)
        desk.close()


@virtual
async def test_a_phone_at_another_ip_address_is_rung_directly_and_never_given_the_trunks_password():
    async with rig(transfer="bridge", username="shop", password="secret", headers={"X-Account": "7"}) as r:
        line, desk = await r.call(), Carrier(5071)
        transfer = asyncio.create_task(line.transfer("sip:desk@127.0.0.1:5071"))
        invite = await desk.expect("INVITE")
        desk.reply(invite, 401, {"www-authenticate": 'Digest realm="x", nonce="1"'})
        assert await transfer is False
        assert len(desk.seen("INVITE")) == 1 and not invite.get("x-account")
