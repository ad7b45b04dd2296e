import asyncio
import hashlib
from dataclasses import replace

import pytest

from haanji.telephony.events import Answered, EndReason, Ringing
from haanji.telephony.sip.address import Peer, parameters
from tests.telephony.sip.carrier import DIAL, PHONE, Carrier, rig
from tests.telephony.sip.network import HOST, now, virtual

ACCOUNT = {"username": "shop", "auth_name": "login-7", "password": "secret"}


@pytest.mark.parametrize(("formats", "payload_type"), [("8 101", 8), ("0", 0)])
@virtual
async def test_a_call_rings_carries_audio_and_ends(formats, payload_type):
    async with rig(dial_strip="+91", dial_prefix="0") as r:
        line = await r.dial()
        invite = await r.carrier.expect("INVITE")
        assert invite.uri == "sip:09800000001@127.0.0.1:5070"
        assert invite.sender.uri == "sip:+918040000000@127.0.0.1"
        r.carrier.reply(invite, 180)
        r.carrier.reply(invite, 200, sdp=r.carrier.sdp(formats=formats))
        await r.carrier.expect("ACK")
        await r.carrier.assert_audio(line, payload_type=payload_type)
        hangup = asyncio.create_task(line.hangup())
        r.carrier.reply(await r.carrier.expect("BYE"), 200)
        await hangup
        assert r.events[:2] == [Ringing(), Answered()]
        assert (r.events[2].reason, line.info.remote) == (EndReason.COMPLETED, PHONE)
        assert [entry["direction"] for entry in line.report()["trace"]] == [
            "out",
            "in",
            "in",
            "out",
            "out",
            "in",
        ]


@pytest.mark.parametrize(
    ("before", "wait_s", "status", "cause", "reason", "rung"),
    [
        (None, 0, 480, None, "congestion", True),
        (None, 0, 480, 34, "congestion", False),
        (100, 20, 480, None, "unreachable", True),
        (180, 0, 480, None, "no_answer", True),
        (183, 0, 480, None, "unreachable", True),
        (None, 0, 480, 20, "unreachable", True),
        (None, 0, 480, 21, "declined", True),
        (None, 0, 486, None, "busy", True),
        (None, 0, 486, 34, "congestion", False),
        (None, 0, 503, None, "congestion", False),
        (None, 0, 503, 17, "busy", True),
        (180, 0, 503, None, "congestion", True),
        (100, 20, 503, None, "congestion", True),  # Its 180 may have been lost.
        (None, 0, 408, None, "no_answer", True),
        (None, 0, 603, None, "declined", True),
        (None, 0, 607, 21, "blocked", True),
        (None, 0, 404, None, "bad_number", False),
        (None, 0, 403, 21, "failed", False),
        (180, 0, 403, None, "declined", True),
        (None, 0, 488, None, "failed", False),
        (None, 0, 302, None, "failed", False),
    ],
)
@virtual
async def test_refusals_tell_the_customers_failure_from_the_carriers(
    before, wait_s, status, cause, reason, rung
):
    async with rig() as r:
        line = await r.dial()
        invite = await r.carrier.expect("INVITE")
        if before:
            r.carrier.reply(invite, before)
        await asyncio.sleep(wait_s)
        headers = {"retry-after": "30 (full)"} | (
            {"reason": f'Q.850;cause={cause};text="x, y"'} if cause else {}
        )
        r.carrier.reply(invite, status, headers)
        ended = await line.wait_ended()
        assert (ended.reason, ended.rung, ended.retry_after_s) == (reason, rung, 30)
        assert (await r.carrier.expect("ACK")).via.branch == invite.via.branch


@virtual
async def test_silence_is_retransmitted_to_and_never_taken_as_proof_that_nothing_rang():
    async with rig() as r:
        spare = Carrier(5071)
        r.endpoint.agent.trunks["main"].peers.append(spare.peer)
        started, line = now(), await r.dial()
        ended = await line.wait_ended()
        assert (ended.reason, ended.rung, round(now() - started)) == (EndReason.FAILED, True, 32)
        assert (len(r.carrier.seen("INVITE")), spare.history) == (7, [])


@pytest.mark.parametrize("rang", [False, True])
@virtual
async def test_a_503_moves_to_the_next_server_only_if_nothing_rang(rang):
    async with rig() as r:
        spare = Carrier(5071)
        r.endpoint.agent.trunks["main"].peers.append(Peer("udp", HOST, 5071))
        line = await r.dial()
        invite = await r.carrier.expect("INVITE")
        if rang:
            r.carrier.reply(invite, 180)
        r.carrier.reply(invite, 503)
        await asyncio.sleep(0.2)
        assert (bool(spare.seen("INVITE")), line.ended.done()) == (not rang, rang)


def assert_signed(request, header, nonce, name="md5"):
    def digest(*parts):
        return hashlib.new(name, ":".join(parts).encode()).hexdigest()

    fields = parameters(request.get(header).removeprefix("Digest "), ",")
    counted = (fields["nc"], fields["cnonce"], "auth") if "qop" in fields else ()
    secret, target = digest("login-7", fields["realm"], "secret"), digest("INVITE", request.uri)
    assert fields["response"] == digest(secret, nonce, *counted, target)


@virtual
async def test_proxy_and_server_challenges_and_a_stale_nonce_are_all_answered():
    async with rig(**ACCOUNT) as r:
        line, carrier = await r.dial(), r.carrier
        proxy = 'Digest realm="p", nonce="{}", qop="auth,auth-int", opaque="o"'
        carrier.reply(await carrier.expect("INVITE"), 407, {"proxy-authenticate": proxy.format("old")})
        stale = proxy.format("new") + ", stale=TRUE"
        carrier.reply(await carrier.expect("INVITE"), 407, {"proxy-authenticate": stale})
        offers = ['Digest realm="s", nonce="n", algorithm=' + name for name in ("SHA-3", "SHA-256", "MD5")]
        carrier.reply(await carrier.expect("INVITE"), 401, {"www-authenticate": offers})
        invite = await carrier.expect("INVITE")
        assert_signed(invite, "proxy-authorization", "new")
        assert_signed(invite, "authorization", "n", "sha256")
        carrier.dialog = {}
        carrier.request("OPTIONS")
        await carrier.expect(200)
        carrier.reply(invite, 200, sdp=carrier.sdp())
        await carrier.assert_audio(line)
        assert "response=" not in str(line.report()) and "[removed]" in str(line.report())

        hangup = asyncio.create_task(line.hangup())
        first = await carrier.expect("BYE")
        carrier.reply(first, 407, {"proxy-authenticate": proxy.format("bye")})
        second = await carrier.expect("BYE")
        assert invite.cseq[0] < first.cseq[0] < second.cseq[0] and second.get("proxy-authorization")
        await hangup


@pytest.mark.parametrize(
    ("account", "tries", "words"), [(ACCOUNT, 2, "rejected the"), ({}, 1, "none is set")]
)
@virtual
async def test_a_wrong_password_stops_after_one_retry(account, tries, words):
    async with rig(**account) as r:
        line = await r.dial()
        for nonce in range(tries):
            challenge = {"www-authenticate": f'Digest realm="r", nonce="{nonce}"'}
            r.carrier.reply(await r.carrier.expect("INVITE"), 401, challenge)
        await asyncio.sleep(5)
        ended = line.ended.result()
        assert (ended.reason, ended.rung, len(r.carrier.seen("INVITE"))) == (EndReason.FAILED, False, tries)
        assert words in ended.detail and "password" in ended.detail


@virtual
async def test_an_answer_that_crosses_our_cancel_gets_ack_then_bye():
    async with rig() as r:
        line = await r.dial(replace(DIAL, ring_timeout_s=5))
        invite = await r.carrier.expect("INVITE")
        r.carrier.reply(invite, 180)
        r.carrier.reply(await r.carrier.expect("CANCEL", 6), 200)
        r.carrier.reply(invite, 200, sdp=r.carrier.sdp())
        await r.carrier.expect("BYE")
        assert [m.method for m in r.carrier.history[-2:]] == ["ACK", "BYE"]
        assert (await line.wait_ended()).reason is EndReason.NO_ANSWER
        assert Answered() not in r.events


@virtual
async def test_hanging_up_before_any_response_ends_at_once_and_cancels_when_it_may():
    async with rig() as r:
        line, started = await r.dial(), now()
        invite = await r.carrier.expect("INVITE")
        await line.hangup()
        assert now() - started < 2 and line.ended.result().rung
        assert not r.carrier.seen("CANCEL")
        r.carrier.reply(invite, 180)
        assert (await r.carrier.expect("CANCEL")).via.branch == invite.via.branch


@virtual
async def test_every_repeated_answer_is_acknowledged_along_the_route_and_repeated_byes_get_200():
    async with rig() as r:
        near, carrier = Carrier(5072), r.carrier
        line = await r.dial()
        routes = ["<sip:127.0.0.1:5073;lr>", "<sip:127.0.0.1:5072;lr;ftag=x>"]
        answer = carrier.reply(
            await carrier.expect("INVITE"), 200, {"record-route": ", ".join(routes)}, carrier.sdp()
        )
        await asyncio.sleep(0.5)
        carrier.send(answer)
        await asyncio.sleep(40)
        first, second = near.seen("ACK")
        assert bytes(first) == bytes(second)
        assert (first.uri, first.values("route")) == ("sip:far@127.0.0.1:5070", routes[::-1])
        await carrier.assert_audio(line)
        bye = carrier.request("BYE")
        await asyncio.sleep(1)
        carrier.send(bye)
        await asyncio.sleep(1)
        assert len(carrier.seen(200)) == 2
        assert line.ended.result().reason is EndReason.CALLER_HANGUP


@virtual
async def test_a_strict_router_gets_the_request_uri():
    async with rig() as r:
        await r.call({"record-route": "<sip:127.0.0.1:5070>"})
        (ack,) = r.carrier.seen("ACK")
        assert (ack.uri, ack.values("route")) == ("sip:127.0.0.1:5070", ["<sip:far@127.0.0.1:5070>"])


@virtual
async def test_the_first_fork_to_answer_wins_and_the_other_is_ended():
    async with rig() as r:
        line, mailbox = await r.dial(), Carrier(5071)
        invite = await r.carrier.expect("INVITE")
        mailbox.reply(invite, 183, sdp=mailbox.sdp(formats="0"), tag="mailbox")
        r.carrier.reply(invite, 200, sdp=r.carrier.sdp(), tag="phone")
        mailbox.reply(invite, 200, sdp=mailbox.sdp(formats="0"), tag="mailbox")
        assert (await mailbox.expect("BYE")).recipient.tag == "mailbox"
        assert mailbox.seen("ACK") and not r.carrier.seen("BYE")
        await r.carrier.assert_audio(line)
        mailbox.close()


@virtual
async def test_reliable_early_media_is_heard_but_is_not_an_answer():
    async with rig() as r:
        line, carrier = await r.dial(), r.carrier
        invite = await carrier.expect("INVITE")
        progress = carrier.reply(invite, 183, {"require": "100rel", "rseq": "41"}, carrier.sdp())
        carrier.send(progress)
        prack = await carrier.expect("PRACK")
        carrier.reply(prack, 200)
        assert (await carrier.talk(line))[0] >= 45
        assert (prack.get("rack"), len(carrier.seen("PRACK"))) == ("41 1 INVITE", 1)
        assert r.events == [Ringing(early_media=True)]

        carrier.move_media()  # As an IMS network does, between its caller tune and the phone.
        carrier.request("UPDATE", sdp=carrier.sdp(formats="0"))
        assert (await carrier.expect(200)).sdp
        carrier.reply(invite, 200)
        await carrier.assert_audio(line, payload_type=0)
        assert r.events[-1] == Answered()


@pytest.mark.parametrize(("srtp", "formats", "words"), [(False, "18", "codec"), (True, "8", "SRTP")])
@virtual
async def test_an_answer_that_we_cannot_use_is_acknowledged_and_ended(srtp, formats, words):
    async with rig(srtp=srtp) as r:
        line = await r.dial()
        r.carrier.reply(await r.carrier.expect("INVITE"), 200, sdp=r.carrier.sdp(formats=formats))
        ended = await line.wait_ended()
        assert (ended.reason, ended.rung) == (EndReason.FAILED, True) and words in ended.detail
        assert r.carrier.seen("ACK") and r.carrier.seen("BYE")


@virtual
async def test_the_advertised_address_and_the_proxy_are_used():
    async with rig({"advertised_host": "192.0.2.9"}, uri="sip:carrier.example", proxy="127.0.0.1:5070") as r:
        await r.dial()
        invite = await r.carrier.expect("INVITE")
        assert (invite.uri, invite.get("route")) == (
            f"sip:{PHONE}@carrier.example",
            "<sip:127.0.0.1:5070;lr>",
        )
        assert invite.via.host == "192.0.2.9" and "@192.0.2.9:5060" in invite.get("contact")
        assert b"c=IN IP4 192.0.2.9" in invite.sdp


@virtual
async def test_a_bug_while_handling_one_call_ends_only_that_call(monkeypatch):
    async with rig() as r:
        first = await r.call()
        second = await r.call()
        monkeypatch.setattr("haanji.telephony.sip.info.receive", lambda *_: 1 / 0)
        r.carrier.request("INFO")
        await r.carrier.expect(500)
        assert (await second.wait_ended()).reason is EndReason.FAILED
        assert not first.ended.done()
