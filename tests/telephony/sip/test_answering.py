import asyncio

import pytest

from haanji.telephony.events import Answered, EndReason
from haanji.telephony.sip import admission, agent, digest, sdp
from haanji.telephony.sip.message import Request
from tests.telephony.sip.carrier import PHONE, US, Carrier, rig
from tests.telephony.sip.network import network, virtual


@virtual
async def test_the_answer_is_repeated_until_acknowledged():
    async with rig() as r:
        route = "<sip:127.0.0.1:5070;lr>"
        line = await r.ring_us({"record-route": route}, r.carrier.sdp() + b"m=video 9 RTP/AVP 31\r\n")
        assert (line.info.remote, line.info.local, r.offered[0][1]) == (PHONE, "+918040000000", "support")
        line.ring()
        await r.carrier.expect(180)
        await line.answer()
        await asyncio.sleep(2)
        assert (len(r.carrier.seen(200)), r.events) == (3, [])
        answer = await r.carrier.expect(200)
        assert answer.get("record-route") == route and "rport=5070;received=127.0.0.1" in answer.get("via")
        assert [(s.kind, bool(s.port)) for s in sdp.parse(answer.sdp)] == [("audio", True), ("video", False)]
        r.carrier.ack(answer)
        await r.carrier.assert_audio(line)
        assert (len(r.carrier.seen(200)), r.events) == (3, [Answered()])


@virtual
async def test_an_invite_without_sdp_gets_our_offer():
    async with rig() as r:
        line = await r.ring_us(sdp=b"")
        await line.answer()
        r.carrier.ack(await r.carrier.expect(200), r.carrier.sdp(formats="0"))
        await r.carrier.assert_audio(line, payload_type=0)


@pytest.mark.parametrize("late_offer", [False, True])
@virtual
async def test_required_reliable_ringing_holds_the_answer_back_until_prack(late_offer):
    async with rig() as r:
        line = await r.ring_us({"require": "100rel"}, b"" if late_offer else None)
        line.ring(early_media=True)
        await line.answer()
        await asyncio.sleep(1)
        first, _ = r.carrier.seen(180 if late_offer else 183)
        assert first.sdp and not r.carrier.seen(200)
        headers = first.copy_of("from", "to", "call-id") | {"rack": f"{first.get('rseq')} 1 INVITE"}
        r.carrier.request("PRACK", headers, r.carrier.sdp() if late_offer else b"")
        assert (await r.carrier.expect(200)).cseq[1] == "PRACK"
        r.carrier.ack(await r.carrier.expect(200))
        await r.carrier.assert_audio(line)


@virtual
async def test_an_answer_that_is_never_acknowledged_ends_with_bye():
    async with rig() as r:
        line = await r.ring_us()
        await line.answer()
        await r.carrier.expect("BYE", 33)
        assert (await line.wait_ended()).reason is EndReason.LOST


@virtual
async def test_our_bye_waits_for_the_ack():
    async with rig() as r:
        line = await r.ring_us()
        await line.answer()
        await line.hangup()
        assert line.ended.done() and not r.carrier.seen("BYE")
        r.carrier.ack(await r.carrier.expect(200))
        await r.carrier.expect("BYE")


@virtual
async def test_cancel_ends_a_ringing_call():
    async with rig() as r:
        line = await r.ring_us()
        r.carrier.request("CANCEL", r.carrier.history[0].copy_of("via", "call-id"), cseq=1)
        await r.carrier.expect(200)
        r.carrier.ack(await r.carrier.expect(487))
        await line.answer()
        await asyncio.sleep(5)
        assert line.ended.result().reason is EndReason.CALLER_HANGUP
        assert len(r.carrier.history) == 3


@pytest.mark.parametrize(
    ("called", "profile"),
    [("+918040000001", "sales"), ("08040000001", "sales"), ("200", "desk"), ("1200", "support")],
)
@virtual
async def test_calls_are_routed_by_called_number(called, profile):
    async with rig(inbound_numbers={"+91 80 4000 0001": "sales", "200": "desk"}) as r:
        await r.ring_us(uri=f"sip:{called}@127.0.0.1")
        assert r.offered[0][1] == profile


@pytest.mark.parametrize(
    ("trunk", "headers", "formats", "status"),
    [
        ({"inbound_profile": None}, {}, "8", 403),
        ({"inbound_profile": None, "inbound_numbers": {"100": "desk"}}, {}, "8", 404),
        ({}, {}, "18", 488),
        ({"srtp": True}, {}, "8", 488),
        ({}, {"require": "precondition"}, "8", 420),
        ({}, {"session-expires": "30"}, "8", 422),
        ({}, {"to": "<sip:x@y>;tag=unknown"}, "8", 481),
    ],
)
@virtual
async def test_calls_that_we_cannot_take_are_refused(trunk, headers, formats, status):
    async with rig(**trunk) as r:
        r.carrier.request("INVITE", headers, r.carrier.sdp(formats=formats))
        await r.carrier.expect(status)
        assert not r.offered


@pytest.mark.parametrize("why", ["full", "draining", "half open"])
@virtual
async def test_at_capacity_we_answer_503(why, monkeypatch):
    async with rig() as r:
        await r.ring_us()
        r.full, r.endpoint.draining = why == "full", why == "draining"
        monkeypatch.setattr(agent, "MAX_HALF_OPEN", 1 if why == "half open" else 9)
        r.carrier.request("INVITE", sdp=r.carrier.sdp())
        await r.carrier.expect(503)
        assert len(r.offered) == len(r.endpoint.lines) == 1


@virtual
async def test_a_stranger_is_refused_at_a_limited_rate_and_costs_no_state():
    async with rig(inbound_sources="127.0.1.0/24") as r:
        stranger, listed = Carrier(host="127.0.0.9"), Carrier(host="127.0.1.9")
        for _ in range(100):
            stranger.request("INVITE", sdp=r.carrier.sdp(), uri="sip:+19005550100@127.0.0.1:5070")
        await asyncio.sleep(5)
        assert len(stranger.seen(403)) == len(stranger.history) == 2 * admission.OTHER_REQUESTS_PER_S
        assert not (r.offered or r.carrier.history or r.endpoint.agent.layer.servers)
        listed.request("INVITE", sdp=r.carrier.sdp())
        await listed.expect(100)


@pytest.mark.parametrize(
    ("password", "host", "wait_s", "status"),
    [
        ("right", "127.0.0.9", 0, 100),
        ("wrong", "127.0.0.9", 0, 403),
        ("right", "127.0.0.8", 0, 401),
        ("right", "127.0.0.9", 61, 401),
    ],
)
@virtual
async def test_digest_lets_a_trunk_in_from_anywhere_but_cannot_be_replayed(password, host, wait_s, status):
    async with rig(inbound_username="pbx", inbound_password="right") as r:
        caller = Carrier(host="127.0.0.9")
        first = caller.request("INVITE", sdp=r.carrier.sdp())
        client, signed = (
            digest.Client("pbx", password),
            Request("INVITE", first.uri, first.copy_of("call-id")),
        )
        assert client.take(await caller.expect(401))
        client.sign(signed, "cnonce")
        await asyncio.sleep(wait_s)
        again = Carrier(host=host)
        again.request("INVITE", signed.headers, r.carrier.sdp(), cseq=2)
        await again.expect(status)
        assert bool(r.offered) == (status == 100)


@virtual
async def test_junk_is_counted_and_a_refer_is_not_followed():
    async with rig() as r:
        line = await r.call()
        for junk in (b"\xff" * 99, b"INVITE sip:x SIP/2.0\r\n\r\n", b"\r\n\r\n"):
            network().carry(junk, r.carrier.peer, US)
        r.carrier.request("REFER", {"refer-to": "<sip:+19005550100@127.0.0.1:5070>"})
        await r.carrier.expect(403)
        r.carrier.request("BYE", {"from": "<sip:x@y>;tag=guessed"})
        await r.carrier.expect(481)
        await r.carrier.assert_audio(line)
        assert (r.endpoint.counters["malformed"], len(r.carrier.seen("INVITE"))) == (2, 1)


@virtual
async def test_a_reinvite_that_overtakes_the_ack_is_accepted():
    async with rig() as r:
        line = await r.ring_us()
        await line.answer()
        r.carrier.dialog = (await r.carrier.expect(200)).copy_of("from", "to", "call-id")
        await r.carrier.reinvite(r.carrier.sdp(formats="0"))
        await r.carrier.assert_audio(line, payload_type=0)
        assert r.events == [Answered()]
