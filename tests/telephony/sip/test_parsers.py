import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from haanji.telephony.sip import digest, sdp
from haanji.telephony.sip.address import Address, ParseError, Uri, reachable, user_of
from haanji.telephony.sip.message import MAX_HEADERS, MAX_MESSAGE_BYTES, PING, Framer, Request, parse
from haanji.telephony.sip.negotiation import Negotiation, NotAcceptable
from haanji.telephony.sip.trace import redact
from tests.support import public_data

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)

SDP = (
    b"v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
    b"m=audio 4000 RTP/SAVP 8 0 96\r\na=rtpmap:96 telephone-event/8000\r\na=ptime:30\r\n"
    b"a=crypto:7 AES_CM_128_HMAC_SHA1_80 inline:" + b"K" * 40 + b"|2^31\r\nm=video 4002 RTP/AVP 31\r\n"
)
INVITE = (
    b"INVITE sip:+918040000000@127.0.0.1 SIP/2.0\r\nVia: SIP/2.0/UDP 127.0.0.1:5070;branch=z9hG4bK1;rport\r\n"
    b'From: "A, <B>" <sip:a@example.com>;tag=1\r\nTo: <tel:+918040000000>\r\nCall-ID: c\r\nCSeq: 1 INVITE\r\n'
    b"Contact: <sip:a@127.0.0.1:5070>\r\nRecord-Route: <sip:127.0.0.1:5070;lr>\r\nSession-Expires: 90\r\n"
    b"Content-Type: application/sdp\r\nContent-Length: %d\r\n\r\n%s" % (len(SDP), SDP)
)


@st.composite
def damaged(draw, original):
    data = bytearray(original)
    pieces = st.sampled_from([b'"', b"<", b";", b",", b"\r\n", b"\n ", b":", b"9" * 12, "²".encode()])
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 12))] = draw(st.binary(max_size=3) | pieces)
    return bytes(data)


def test_all_valid_torture_messages_parse_and_survive_a_round_trip():
    files = sorted(public_data("rfc4475-valid").glob("*.dat"))
    assert len(files) == 13
    parsed = {file.stem: parse(file.read_bytes()) for file in files}
    for message in parsed.values():
        again = parse(bytes(message))
        assert (again.start_line, again.cseq, again.via) == (message.start_line, message.cseq, message.via)
        assert again.body == message.body
    wsinv = parsed["wsinv"]
    assert (wsinv.cseq, wsinv.sender.tag, wsinv.recipient.tag) == ((9, "INVITE"), "98asjd8", "1918181833n")
    assert len(wsinv.values("via")) == 3
    assert sdp.parse(wsinv.sdp)[0].port == 49217
    assert parsed["dblreq"].body == b""
    assert parsed["noreason"].phrase == ""
    assert Uri.parse(parsed["semiuri"].uri).user == "user;par=u@example.net"
    assert len(parsed["longreq"].values("via")) == 34


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (INVITE[:-1], "shorter"),
        (INVITE[:100], "do not end"),
        (INVITE.replace(b"1 INVITE", b"1 BYE"), "another method"),
        (INVITE.replace(b"Call-ID: c\r\n", b""), "Call-ID"),
        (INVITE.replace(b"Length: ", b"Length: -"), "Content-Length"),
        (INVITE.replace(b"Call-ID: c", b"Call-ID: c\rX: y"), "carriage"),
        (INVITE.replace(b"5070;branch", b"70000;branch"), "out of range"),
        (INVITE.replace(b"To:", b"X: y\r\n" * MAX_HEADERS + b"To:"), "too many"),
        (INVITE + b" " * MAX_MESSAGE_BYTES, "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_messages_are_refused_by_name(data, cause):
    with pytest.raises(ParseError, match=cause):
        parse(data)


@quick
@given(damaged(INVITE) | st.binary(max_size=200))
def test_a_damaged_message_is_refused_or_can_be_answered(data):
    try:
        message = parse(data)
    except ParseError:
        return
    assert parse(bytes(message)).call_id == message.call_id
    assert parse(bytes(message.response(200))).cseq == message.cseq


@quick
@given(damaged(SDP))
def test_a_damaged_offer_is_refused_or_gets_a_well_formed_answer(offer):
    negotiation = Negotiation(["PCMA", "PCMU"], False, random.Random(0))
    negotiation.host, negotiation.port = "127.0.0.1", 10000
    with suppress(NotAcceptable):
        answer, plan = negotiation.answer(offer, "127.0.0.1")
        streams = sdp.parse(answer)
        assert len(streams) == len(sdp.parse(offer))
        assert [s.payload_types()[f"{plan.codec}/8000"] for s in streams if s.port] == [plan.payload_type]


@quick
@given(st.lists(st.integers(1, 700), min_size=1, max_size=8))
def test_a_stream_gives_the_same_messages_however_it_is_cut(sizes):
    stream, framer, found = INVITE + b"\r\n" + INVITE + PING + INVITE, Framer(), []
    while stream:
        sizes.append(size := sizes.pop(0))
        found += framer.feed(stream[:size])
        stream = stream[size:]
    assert [message for message in found if message != PING] == [INVITE] * 3


@pytest.mark.parametrize(
    "data", [b"A" * (MAX_MESSAGE_BYTES + 1), b"BYE x SIP/2.0\r\nl: 999999\r\n\r\n"], ids=len
)
def test_a_stream_cannot_make_us_buffer_without_limit(data):
    with pytest.raises(ParseError, match="too large"):
        list(Framer().feed(data))


@quick
@given(st.text(st.characters(codec="utf-8"), min_size=1))
def test_any_text_stays_text_in_a_uri(user):
    request = Request("REFER", "sip:x", {"refer-to": f"<{Uri('example.com', user=user)}>"})
    assert bytes(request).count(b"\n") == 4
    assert Uri.parse(Address.parse(request.get("refer-to")).uri) == Uri("example.com", user=user)


def test_a_line_break_cannot_be_sent_in_a_header():
    with pytest.raises(ValueError, match="line break"):
        bytes(Request("BYE", "sip:x", {"subject": "a\r\nRoute: <sip:y>"}))


def test_sdp_is_found_in_a_multipart_body():
    body = (
        b"--b\r\nContent-Type: application/isup\r\n\r\n\x01\r\n--b\r\nContent-Type: application/sdp\r\n\r\n"
    )
    request = Request(
        "INVITE", "sip:x", {"content-type": 'multipart/mixed;boundary="b"'}, body + SDP + b"--b--"
    )
    assert request.sdp == SDP


@pytest.mark.parametrize(
    "uri", ["tel:+9180;phone-context=x", "sip:%2B9180@h", "sip:+9180;npdi@h;user=phone", "sip:+91%0080:pw@h"]
)
def test_numbers_are_read_from_any_form_of_uri(uri):
    assert user_of(uri) == "+9180"


@pytest.mark.parametrize(
    ("advertised", "source", "used"),
    [
        ("10.0.0.5", "10.0.0.1", "10.0.0.5"),
        ("10.0.0.5", "1.2.3.4", "1.2.3.4"),
        ("127.0.0.1", "10.0.0.1", "10.0.0.1"),
        ("224.0.0.1", "10.0.0.1", "10.0.0.1"),
        ("pbx.example", "10.0.0.1", "10.0.0.1"),
        ("1.2.3.5", "1.2.3.4", "1.2.3.5"),
    ],
)
def test_an_address_that_only_the_peer_can_reach_gives_way_to_its_source(advertised, source, used):
    assert reachable(advertised, source) == used


@pytest.mark.parametrize(
    ("algorithm", "response"),
    [
        ("MD5", "8ca523f5e9506fed4657c9700eebdbec"),
        ("SHA-256", "753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1"),
    ],
)
def test_digest_agrees_with_rfc_7616(algorithm, response):
    fields = {
        "username": "Mufasa",
        "realm": "http-auth@example.org",
        "uri": "/dir/index.html",
        "algorithm": algorithm,
        "nonce": "7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v",
        "nc": "00000001",
        "cnonce": "f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ",
        "qop": "auth",
    }
    assert digest.compute(fields, "Circle of Life", "GET") == response


def test_a_trace_keeps_no_credentials_or_keys():
    headers = (
        b'proxy-AUTHORIZATION : Digest username="u",\r\n response="hidden"\r\nX-Telnyx-Token: hidden\r\n'
    )
    text = redact(INVITE.replace(b"To:", headers + b"Subject: <sip:u:hidden@h>\0\r\nTo:"))
    assert "hidden" not in text and "KKKK" not in text and "\0" not in text
    assert "To: <tel:+918040000000>" in text and "m=video" in text


@pytest.mark.parametrize("body", [b"Signal=7\r\nDuration=160\r\n", b"7"])
def test_a_trace_keeps_no_key_that_was_pressed(body):
    head = b"INFO sip:a@127.0.0.1 SIP/2.0\r\nContent-Type: application/dtmf-relay\r\n\r\n"
    assert redact(head + body) == head.decode().replace("\r", "") + "[removed]"
