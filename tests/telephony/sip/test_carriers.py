"""What particular carriers and stacks ask for. Each scripted trunk follows the source that its test names."""

import asyncio
import hashlib

import pytest
from pydantic import ValidationError

from haanji.telephony.events import EndReason, Ringing
from haanji.telephony.sip.address import Address, Uri, parameters
from haanji.telephony.sip.settings import TrunkSettings
from tests.support import until
from tests.telephony.sip.carrier import PHONE, Carrier, rig
from tests.telephony.sip.live import certificate, phone, stream_trunk
from tests.telephony.sip.network import virtual


def like_pjsip(invite):
    """github.com/pjsip/pjproject/issues/1735: a `sips:` request needs a `sips:` Contact."""
    if invite.uri.startswith("sips:") and not invite.get("contact").startswith("<sips:"):
        return invite.response(480, "pj", {"warning": '381 pjsip "SIPS Required"'})
    return invite.response(486, "pj")


async def test_a_sips_trunk_is_dialled_over_tls_with_an_invite_that_pjsip_takes(tmp_path):
    pem = certificate(tmp_path)
    async with (
        stream_trunk(like_pjsip, pem) as (port, seen),
        phone(uri=f"sips:127.0.0.1:{port}", ca_file=pem) as us,
    ):
        assert (await (await us.dial()).line.wait_ended()).reason is EndReason.BUSY
    assert seen[0].uri == f"sip:{PHONE}@127.0.0.1:{port};transport=tls"
    assert b"sips:" not in bytes(seen[0]) and b"RTP/SAVP" in seen[0].body


async def test_a_caller_that_asks_for_sips_gets_a_sips_contact(tmp_path):
    """The same issue: PJSIP hangs up on a 200 whose Contact is not secure."""
    pem = certificate(tmp_path)
    async with phone(sip={"tls_certificate": pem}, srtp=True) as callee:
        port = callee.endpoint.tls_port
        async with phone(uri=f"sips:127.0.0.1:{port}", ca_file=pem) as caller:
            trunk = caller.endpoint.agent.trunks["t"]
            line = caller.endpoint.place(trunk, Uri("127.0.0.1", port, "100", secure=True), "100", 30)
            await until(lambda: line.was_answered)
            assert line.call.dialog.target.startswith("sips:")


@virtual
async def test_a_warnings_text_is_shown_and_sips_required_rang_nobody():
    async with rig() as r:
        line = await r.dial()
        r.carrier.reply(await r.carrier.expect("INVITE"), 480, {"warning": '381 pbx "SIPS Required"'})
        ended = await line.wait_ended()
        assert (ended.reason, ended.rung) == (EndReason.FAILED, False) and "SIPS Required" in ended.detail


def like_exotel(invite):
    """developer.exotel.com/docs/vsip/tcp-integration: TCP only, and From names the account's domain."""
    return invite.response(486 if Uri.parse(invite.sender.uri).host == "shop1.pstn.exotel.com" else 403, "x")


@pytest.mark.parametrize("through_proxy", [False, True])
async def test_exotel_is_dialled_at_its_edge_over_tcp_from_the_accounts_domain(through_proxy):
    async with stream_trunk(like_exotel) as (port, _):
        edge, domain = f"127.0.0.1:{port}", "shop1.pstn.exotel.com"
        trunk = {"uri": domain, "proxy": edge} if through_proxy else {"uri": edge, "from_domain": domain}
        async with phone(preset="exotel", **trunk) as us:
            assert (await (await us.dial()).line.wait_ended()).reason is EndReason.BUSY


@pytest.mark.parametrize(
    ("uri", "proxy", "hop"),
    [
        ("a.pstn.exotel.com", "edge", "sip:edge:5070;transport=tcp"),
        ("sips:a.pstn.exotel.com", "edge", "sip:edge:443;transport=tls"),
        ("a.pstn.exotel.com", "edge:443", "sip:edge:443;transport=tls"),
    ],
)
def test_exotels_ports_apply_to_a_proxy(uri, proxy, hop):
    assert str(TrunkSettings(preset="exotel", uri=uri, proxy=proxy).next_hop) == hop


@pytest.mark.parametrize(
    "trunk",
    [{"uri": "sip:127.0.0.1:5070;user=phone"}, {"uri_params": {"user": "phone"}}, {"preset": "airtel"}],
)
@virtual
async def test_airtel_gets_user_phone_on_all_three_addresses(trunk):
    """github.com/livekit/sip/issues/615."""
    async with rig(**trunk) as r:
        await r.dial()
        invite = await r.carrier.expect("INVITE")
        uris = invite.uri, invite.recipient.uri, invite.sender.uri, Address.parse(invite.get("contact")).uri
        assert [Uri.parse(uri).params for uri in uris] == [{"user": "phone"}] * 3 + [{}]


@virtual
async def test_extra_headers_are_sent_but_kept_out_of_the_trace():
    async with rig(headers={"X-Account": "hunter2"}) as r:
        line = await r.dial()
        assert (await r.carrier.expect("INVITE")).get("x-account") == "hunter2"
        assert "hunter2" not in str(line.report()) and "X-Account" in str(line.report())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"headers": {"X-A": "hunter2\r\nVia: x"}}, "one line"),
        ({"headers": {"X A:": "1"}}, "a header's name"),
        ({"headers": {"Call-ID": "1"}}, "writes the Call-ID header itself"),
        ({"uri_params": {"user": "phone>;x"}}, "uri_params"),
        ({"uri_params": {"transport": "tcp"}}, "belongs in uri"),
        ({"from_domain": "a>b"}, "from_domain"),
    ],
)
def test_settings_that_would_break_a_request_are_refused(given, cause):
    with pytest.raises(ValidationError, match=cause) as error:
        TrunkSettings(uri="sip:h", **given)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("before", "wait_s", "after", "last", "reason", "rung"),
    [
        (None, 4, None, 480, "congestion", False),
        (183, 1, None, 480, "congestion", False),
        (None, 0, None, None, "congestion", False),
        (183, 20, None, 480, "congestion", True),  # It may have rung behind a caller tune.
        (180, 1, None, 480, "congestion", True),
        (None, 0, 180, 480, "no_answer", True),  # The network found another way.
        (None, 0, 183, 480, "unreachable", True),
        (None, 0, None, 486, "busy", True),
    ],
)
@virtual
async def test_a_networks_fault_named_on_a_183_is_not_the_customers(
    before, wait_s, after, last, reason, rung
):
    """Q.850's cause 41 is a temporary failure of the network. Jio is reported to send it this way."""
    async with rig() as r:
        line = await r.dial()
        invite = await r.carrier.expect("INVITE")
        r.carrier.reply(invite, before or 100)
        await asyncio.sleep(wait_s)
        r.carrier.reply(invite, 183, {"reason": "Q.850;cause=41"}, r.carrier.sdp())
        await asyncio.sleep(8)
        for status in filter(None, (after, last)):
            r.carrier.reply(invite, status)
        ended = await line.wait_ended()
        assert (ended.reason, ended.rung) == (reason, rung) and Ringing(early_media=True) not in r.events


@pytest.mark.parametrize(
    ("offered", "used", "status"),
    [(None, "MD5", 100), (None, "SHA-256", 100), ("SHA-256", "SHA-256", 100), ("SHA-256", "MD5", 401)],
)
@virtual
async def test_a_caller_may_answer_with_any_digest_that_we_offer(offered, used, status):
    """RFC 8760."""
    sip = {"digest_algorithms": offered} if offered else {}
    async with rig(sip, inbound_username="pbx", inbound_password="right") as r:
        caller = Carrier(host="127.0.0.9")
        first = caller.request("INVITE", sdp=r.carrier.sdp())
        headers = (await caller.expect(401)).headers["www-authenticate"]
        challenges = [parameters(header.removeprefix("Digest "), ",") for header in headers]
        assert ",".join(one["algorithm"] for one in challenges) == (offered or "MD5,SHA-256")

        def digest(*parts):
            return hashlib.new(used.replace("-", ""), ":".join(parts).encode()).hexdigest()

        nonce, secret = challenges[0]["nonce"], digest("pbx", "haanji", "right")
        proof = digest(secret, nonce, "00000001", "c", "auth", digest("INVITE", first.uri))
        signed = (
            f'Digest username="pbx", realm="haanji", nonce="{nonce}", uri="{first.uri}", algorithm={used}, '
            f'qop=auth, nc=00000001, cnonce="c", response="{proof}"'
        )
        caller.request(
            "INVITE", {**first.copy_of("call-id"), "authorization": signed}, r.carrier.sdp(), cseq=2
        )
        await caller.expect(status)
