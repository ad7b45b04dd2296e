"""A fuzz target for everything that reads the network: SIP, SDP and RTP, in memory and with no socket.

With atheris installed: `python -m tests.telephony.sip.fuzz CORPUS_FOLDER -max_total_time=60`.
"""

import logging
import random
import sys
from contextlib import suppress
from pathlib import Path

SEED_RTP = b"\x80\x08\x00\x01\x00\x00\x00\xa0\x00\x00\x00\x07" + b"\xd5" * 160
SEED_RTCP = b"\x81\xc8\x00\x0c\x00\x00\x00\x07" + bytes(44)
NEXT = b"\n--\n"


class Reraise(logging.Handler):
    """The user agent logs a bug and carries on. Here it must stop the run."""

    def emit(self, record):
        if record.exc_info:
            raise SystemExit(logging.Formatter().formatException(record.exc_info))


def start_call():
    """A user agent whose INVITE is out. Its identifiers are the same each time, so input can match them."""
    from haanji.telephony.sip.address import Peer
    from haanji.telephony.sip.agent import UserAgent
    from haanji.telephony.sip.dialing import Dialing
    from haanji.telephony.sip.settings import SipSettings, TrunkSettings

    settings = TrunkSettings(
        uri="127.0.0.1:5070", inbound_profile="p", username="u", password="p", options_interval_s=0
    )
    agent = UserAgent(SipSettings(), {"t": settings}, lambda _: ("127.0.0.1", 5060), random.Random(0))
    trunk = agent.trunks["t"]
    trunk.locate([Peer("udp", "127.0.0.1", 5070)])
    Dialing(agent.new_call(trunk), trunk.uri_for("100"), 30)
    return agent, trunk.peers[0]


def seeds():
    from haanji.telephony.sip.message import Request, parse
    from tests.telephony.sip.test_parsers import INVITE, SDP

    invite = parse(start_call()[0].layer.outbox[0][0])

    def response(status, headers, sdp=SDP):
        made = invite.response(status, "t", {"contact": "<sip:127.0.0.1:5070>", **headers})
        made.attach_sdp(sdp)
        return bytes(made)

    def request(method, body, headers):
        dialog = {"from": f"{invite.get('to')};tag=t", "to": invite.get("from"), "call-id": invite.call_id}
        return bytes(
            Request(method, "sip:x", {"via": "SIP/2.0/UDP h", "cseq": f"5 {method}"} | dialog | headers, body)
        )

    answer = response(200, {"record-route": "<sip:127.0.0.1;lr>", "session-expires": "90;refresher=uac"})
    offer = {"content-type": "application/sdp", "session-expires": "90"}
    return [
        INVITE,
        SEED_RTP + NEXT + SEED_RTCP + NEXT + b"\x80\x65" + SEED_RTP[2:16],
        response(407, {"proxy-authenticate": 'Digest realm="r", nonce="n", qop="auth", algorithm=MD5'}, b""),
        response(480, {"reason": "Q.850;cause=34", "retry-after": "5"}, b""),
        response(183, {"require": "100rel", "rseq": "1"}) + NEXT + request("UPDATE", SDP, offer),
        answer + NEXT + request("INVITE", SDP, offer) + NEXT + request("ACK", b"", {}),
        answer + NEXT + request("INFO", b"Signal=1", {"content-type": "application/dtmf-relay"}),
        answer + NEXT + request("BYE", b"", {"reason": "Q.850;cause=16"}),
    ]


def one_input(data):
    """Whatever arrives, nothing raises, we send only what we can read, and every call can be ended."""
    from haanji.media.rtp.session import RtpConfig, RtpSession
    from haanji.telephony.sip.address import ParseError
    from haanji.telephony.sip.leg import Offered
    from haanji.telephony.sip.message import Framer, parse
    from haanji.telephony.sip.trace import redact

    (agent, peer), session = start_call(), RtpSession()
    session.configure(RtpConfig(("127.0.0.1", 4000)))
    with suppress(ParseError):
        list(Framer().feed(data))
    redact(data).encode()
    for packet in data.split(NEXT)[:6]:
        session.accept(packet, ("127.0.0.1", 4000), 0)
        session.next_frame(0)
        agent.receive(packet, peer)
        while agent.events:
            call, event = agent.events.popleft()
            if isinstance(event, Offered):
                (event.caller + event.called).encode()
                call.setup.ring(True)
                call.setup.answer()
    session.report(0, 0)
    agent.advance(50)
    for call in list(agent.calls.values()):
        call.hangup()
    while agent.deadline is not None:
        agent.advance(agent.deadline)
    assert not (
        agent.calls or agent.half_open or agent.awaiting_ack or agent.layer.clients or agent.layer.servers
    )
    for sent in {sent for sent, _ in agent.layer.outbox}:
        parse(sent)


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["telephony", "media"]):
        one_input(b"")
    logging.getLogger().addHandler(Reraise())
    for index, seed in enumerate(seeds()):
        (Path(sys.argv[1]) / f"seed-{index}").write_bytes(seed)
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
