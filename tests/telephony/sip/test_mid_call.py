import asyncio
import socket
import struct

import pytest

from haanji.telephony.events import Answered, Digit, EndReason, Hold
from tests.telephony.sip.audio import Pump, encode, frames_of, tone
from tests.telephony.sip.carrier import Carrier, rig
from tests.telephony.sip.network import HOST, now, virtual


@virtual
async def test_hold_resume_a_new_port_no_sdp_update_and_refresh_stay_one_call():
    async with rig({"media_timeout_s": 30}) as r:
        line, carrier = await r.call(), r.carrier
        assert b"a=recvonly" in (await carrier.reinvite(carrier.sdp("sendonly"))).sdp
        assert (await carrier.talk(line))[1] == 0
        await asyncio.sleep(120)  # A silent hold is not a media timeout.
        assert b"a=sendrecv" in (await carrier.reinvite(carrier.sdp())).sdp
        await carrier.assert_audio(line)

        carrier.move_media()
        await carrier.reinvite(carrier.sdp(formats="0 101"))
        await carrier.assert_audio(line, payload_type=0)

        await carrier.reinvite(carrier.sdp(formats="0 101", host="0.0.0.0"))
        assert b"a=sendrecv" in (await carrier.reinvite(answer=carrier.sdp(formats="0 101"))).sdp
        await carrier.assert_audio(line, payload_type=0)

        carrier.move_media()
        carrier.request("UPDATE", sdp=carrier.sdp())
        updated = await carrier.expect(200)
        refreshed = await carrier.reinvite(
            carrier.sdp(), headers={"session-expires": "90", "supported": "timer"}
        )
        assert (refreshed.sdp, refreshed.get("session-expires")) == (updated.sdp, "90;refresher=uac")
        await carrier.assert_audio(line)
        assert r.events == [Answered(), Hold(True), Hold(False), Hold(True), Hold(False)]


@virtual
async def test_an_offer_that_we_cannot_take_leaves_the_call_as_it_was():
    async with rig() as r:
        line = await r.call()
        r.carrier.request("INVITE", sdp=r.carrier.sdp(formats="18"))
        r.carrier.ack(await r.carrier.expect(488))
        await r.carrier.assert_audio(line)


@virtual
async def test_a_422_raises_the_session_interval():
    async with rig() as r:
        await r.dial()
        r.carrier.reply(await r.carrier.expect("INVITE"), 422, {"min-se": "3600"})
        invite = await r.carrier.expect("INVITE")
        assert (invite.get("session-expires"), invite.get("min-se")) == ("3600", "3600")


@pytest.mark.parametrize("method", ["UPDATE", "INVITE"])
@virtual
async def test_we_refresh_at_half_time_and_end_the_call_when_it_is_gone(method):
    async with rig() as r:
        timer = {"session-expires": "90;refresher=uac", "allow": f"BYE, {method}"}
        line = await r.call(timer)
        for status in (200, 200, 481):
            started, refresh = now(), await r.carrier.expect(method, 50)
            assert round(now() - started) == 45
            r.carrier.reply(refresh, status, timer, r.carrier.sdp() if refresh.sdp else b"")
        assert (await line.wait_ended()).reason is EndReason.LOST


@virtual
async def test_a_session_that_the_peer_stops_refreshing_ends():
    async with rig() as r:
        line = await r.call({"session-expires": "90;refresher=uas"})
        await asyncio.sleep(45)
        r.carrier.request("UPDATE", {"session-expires": "90;refresher=uac", "supported": "timer"})
        started = now()
        await r.carrier.expect("BYE", 90)
        assert (round(now() - started), (await line.wait_ended()).reason) == (60, EndReason.LOST)


@virtual
async def test_glare_is_refused_on_both_sides_and_we_try_again():
    async with rig() as r:
        line, carrier = await r.call({"session-expires": "90;refresher=uac"}), r.carrier
        ours = await carrier.expect("INVITE", 50)
        carrier.request("INVITE", sdp=carrier.sdp())
        carrier.ack(await carrier.expect(491))
        carrier.reply(ours, 491)
        started, again = now(), await carrier.expect("INVITE", 5)
        assert 2.1 <= now() - started <= 4.1
        carrier.reply(again, 200, sdp=carrier.sdp())
        await carrier.assert_audio(line)


@virtual
async def test_longer_packets_and_comfort_noise():
    async with rig({"media_timeout_s": 10}) as r:
        line = await r.call(sdp=r.carrier.sdp("ptime:40", formats="8 13 101"))
        await r.carrier.assert_audio(line, packet_frames=2)
        pump = Pump(line, 700)
        for _ in range(4):  # Silence suppression: a noise level now and then, and nothing else.
            r.carrier.send_rtp(b"\x50", 13, frames=200)
            await asyncio.sleep(4)
            r.carrier.received_rtp()
        pump.task.cancel()
        await r.carrier.assert_audio(line, packet_frames=2)


@virtual
async def test_audio_goes_to_where_it_comes_from_and_a_second_source_cannot_take_over():
    async with rig() as r:
        line, carrier = await r.call(), r.carrier
        carrier.move_media()  # Not the port that the SDP named.
        assert (await carrier.talk(line))[1] >= 55
        with socket.socket(type=socket.SOCK_DGRAM) as other:
            other.bind((HOST, 0))
            other.setblocking(False)
            pump = Pump(line, 700)
            for index in range(50):
                header = struct.pack("!BBHII", 0x80, 8, index, index * 160, 99)
                other.sendto(header + encode(tone(1000, 1, index), 8), (HOST, carrier.our_rtp_port))
                carrier.send_rtp(encode(tone(400, 1), 8))
                await asyncio.sleep(0.02)
            assert frames_of(1000, pump.heard) == 0 and frames_of(400, pump.heard) >= 40
            with pytest.raises(BlockingIOError):
                other.recv(2000)


@pytest.mark.parametrize(("talked", "words"), [(False, "no audio ever"), (True, "stopped")])
@virtual
async def test_a_call_without_media_ends_with_a_clear_reason(talked, words):
    async with rig({"media_timeout_s": 5}) as r:
        line = await r.call()
        if talked:
            await r.carrier.talk(line)
        Pump(line, 700)
        await r.carrier.expect("BYE", 7)
        ended = await line.wait_ended()
        assert ended.reason is EndReason.MEDIA_TIMEOUT and words in ended.detail


@virtual
async def test_digits_by_info_in_and_out():
    async with rig() as r:
        line, carrier = await r.call(sdp=r.carrier.sdp(formats="8")), r.carrier
        relay = {"content-type": "application/dtmf-relay"}
        carrier.send(carrier.request("INFO", relay, body=b"Signal=1\r\nDuration=100\r\n"))
        carrier.request("INFO", relay, body=b"Duration=100\r\nsignal = 11\r\n")
        carrier.request("INFO", {"content-type": "application/dtmf"}, body=b"*")
        line.send_digits("4#")
        for key in (b"4", b"#"):
            info = await carrier.expect("INFO")
            assert info.body.startswith(b"Signal=" + key)
            carrier.reply(info, 200)
        assert r.events[1:] == [Digit("1"), Digit("#"), Digit("*")]


@virtual
async def test_rtp_digits_are_neither_lost_nor_doubled():
    async with rig() as r:
        line, carrier = await r.call(), r.carrier
        Pump(line, 700)
        for event, frames, advance in ((1, 5, 10), (1, 85, 90), (2, 5, 0), (11, 5, 10)):
            for frame in range(1, frames):
                carrier.send_rtp(struct.pack("!BBH", event, 10, frame * 160), 101, frames=0)
                await asyncio.sleep(0.02)
            for last in (0, 0, 1):
                carrier.send_rtp(struct.pack("!BBH", event, 0x8A, frames * 160), 101, frames=advance * last)
            await asyncio.sleep(0.1)
        assert "".join(event.key for event in r.events[1:]) == "112#"


@virtual
async def test_a_contact_with_a_host_name_is_looked_up_and_no_request_waits_for_it():
    async with rig() as r:
        named, line = Carrier(5071), await r.dial()
        invite = await r.carrier.expect("INVITE")
        answer = r.carrier.reply(invite, 200, {"contact": "<sip:far@localhost:5071>"}, r.carrier.sdp())
        await r.carrier.expect("ACK")
        r.carrier.send(answer)
        await named.expect("ACK")
        line.drop()
        await named.expect("BYE")
        assert not r.carrier.seen("BYE")
