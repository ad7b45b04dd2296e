"""A scripted trunk on the in-memory network, with real RTP on loopback, facing a real endpoint."""

import asyncio
import itertools
import socket
import struct
from contextlib import asynccontextmanager, suppress

from haanji.telephony.events import Answered
from haanji.telephony.route import Dial
from haanji.telephony.sip import sdp
from haanji.telephony.sip.address import Peer
from haanji.telephony.sip.endpoint import SipEndpoint
from haanji.telephony.sip.message import Request, parse
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from tests.telephony.sip.audio import Pump, decode, encode, frames_of, tone
from tests.telephony.sip.network import HOST, network

US = Peer("udp", HOST, 5060)
PHONE = "+919800000001"
DIAL = Dial("attempt", PHONE, "profile", "en-IN")


class Carrier:
    def __init__(self, port=5070, host=HOST):
        self.peer = Peer("udp", host, port)
        self.inbox = []
        self.history = []
        self.dialog = {}
        self.our_rtp_port = None
        self.rtp = None
        self._counter = itertools.count(1)
        self._frames = 0
        network().ports[host, port] = self._receive

    def _receive(self, data, source):
        message = parse(data)
        if message.sdp:
            self.our_rtp_port = next(stream.port for stream in sdp.parse(message.sdp) if stream.port)
        if data not in map(bytes, self.history):
            self.inbox.append(message)
        self.history.append(message)

    def seen(self, what, among=None):
        """Messages by method or status, retransmissions included."""
        among = self.history if among is None else among
        return [m for m in among if what == (m.method if isinstance(m, Request) else m.status)]

    async def expect(self, what, within_s=3):
        for step in range(int(within_s * 20) + 1):
            if found := self.seen(what, self.inbox):
                self.inbox.remove(found[0])
                return found[0]
            await asyncio.sleep(0.05 if step else 0.011)
        raise AssertionError(f"no {what}; got {[m.start_line for m in self.inbox]}")

    def send(self, message):
        network().carry(bytes(message), self.peer, US)
        return message

    def move_media(self):
        self.close()
        self.rtp = socket.socket(type=socket.SOCK_DGRAM)
        self.rtp.bind((HOST, 0))
        self.rtp.setblocking(False)

    def close(self):
        if self.rtp:
            self.rtp.close()

    def sdp(self, *attributes, formats="8 101", host=HOST, protocol="RTP/AVP"):
        if not self.rtp:
            self.move_media()
        lines = ["v=0", f"o=- 1 1 IN IP4 {HOST}", "s=-", f"c=IN IP4 {host}", "t=0 0"]
        lines += [f"m=audio {self.rtp.getsockname()[1]} {protocol} {formats}"]
        lines += [f"a={a}" for a in ("rtpmap:101 telephone-event/8000", *attributes)]
        return "\r\n".join([*lines, ""]).encode()

    def reply(self, request, status, headers=None, sdp=b"", tag="them"):
        contact = f"<sip:far@{self.peer.host}:{self.peer.port}>"
        response = request.response(status, tag, {"contact": contact, **(headers or {})})
        response.attach_sdp(sdp)
        if request.method == "INVITE":
            self.dialog = {"from": response.get("to"), "to": request.get("from"), "call-id": request.call_id}
        return self.send(response)

    def request(self, method, headers=None, sdp=b"", body=b"", uri="sip:+918040000000@127.0.0.1", cseq=None):
        number = next(self._counter)
        usual = {
            "via": f"SIP/2.0/UDP {self.peer.host}:{self.peer.port};branch=z9hG4bK{number};rport",
            "from": f"<sip:{PHONE}@carrier.example>;tag=them",
            "to": f"<{uri}>",
            "call-id": f"call-{self.peer.port}-{number}",
            "cseq": f"{cseq or number} {method}",
            "contact": f"<sip:far@{self.peer.host}:{self.peer.port}>",
        }
        request = Request(method, uri, usual | self.dialog | (headers or {}), body)
        request.attach_sdp(sdp)
        return self.send(request)

    def ack(self, response, sdp=b""):
        headers = response.copy_of("from", "to", "call-id")
        if response.status < 300:
            self.dialog = headers
        else:
            headers |= response.copy_of("via")
        return self.request("ACK", headers, sdp, cseq=response.cseq[0])

    async def reinvite(self, offer=b"", answer=b"", headers=None):
        self.request("INVITE", headers, offer)
        response = await self.expect(200)
        self.ack(response, answer)
        await asyncio.sleep(0.05)
        return response

    def send_rtp(self, payload, payload_type=8, frames=1):
        header = struct.pack("!BBHII", 0x80, payload_type, next(self._counter), self._frames * 160, 7)
        self._frames += frames
        self.rtp.sendto(header + payload, (HOST, self.our_rtp_port))

    def received_rtp(self):
        packets = []
        with suppress(BlockingIOError):
            while True:
                packets.append(self.rtp.recv(2000))
        return packets

    async def talk(self, line, payload_type=8, packet_frames=1):
        """Exchange tones for 1.2 s. Gives the frames that we heard, and that the carrier heard."""
        pump = Pump(line, 700)
        for _ in range(60 // packet_frames):
            self.send_rtp(
                encode(tone(400, packet_frames, self._frames), payload_type), payload_type, packet_frames
            )
            await asyncio.sleep(0.02 * packet_frames)
        pump.task.cancel()
        theirs = b"".join(packet[12:] for packet in self.received_rtp() if packet[1] & 0x7F == payload_type)
        return frames_of(400, pump.heard), frames_of(700, decode(theirs, payload_type)) if theirs else 0

    async def assert_audio(self, line, **how):
        assert min(await self.talk(line, **how)) >= 45


class Rig:
    def __init__(self):
        self.carrier = Carrier()
        self.endpoint = None
        self.events = []
        self.offered = []
        self.full = False

    def incoming(self, line, profile):
        if not self.full:
            self.offered.append((line, profile))
            line.listen(self.events.append)
        return not self.full

    async def dial(self, dial=DIAL):
        line = await self.endpoint.routes["main"].dial(dial)
        line.listen(self.events.append)
        return line

    async def call(self, headers=None, sdp=None):
        """An outgoing call, answered."""
        line = await self.dial()
        self.carrier.reply(await self.carrier.expect("INVITE"), 200, headers, sdp or self.carrier.sdp())
        await self.carrier.expect("ACK")
        assert Answered() in self.events
        return line

    async def ring_us(self, headers=None, sdp=None, **options):
        self.carrier.request("INVITE", headers, self.carrier.sdp() if sdp is None else sdp, **options)
        await self.carrier.expect(100)
        return self.offered[-1][0]


def assert_nothing_left(endpoint):
    agent = endpoint.agent
    assert not (agent.calls or agent.awaiting_ack or agent.layer.clients or agent.layer.servers)
    assert not (agent.half_open or endpoint.lines)
    assert len(agent.layer.schedule) == 0


@asynccontextmanager
async def rig(sip=None, **trunk):
    """Whatever a test does, everything must have been let go of some time after the endpoint closes."""
    made = Rig()
    usual = {"uri": "sip:127.0.0.1:5070", "caller_id": "+918040000000", "inbound_profile": "support"}
    settings = TrunkSettings(**usual | {"options_interval_s": 0} | trunk)
    sip = SipSettings(**{"media_timeout_s": 10_000, **(sip or {})})
    made.endpoint = SipEndpoint(sip, {"main": settings}, made.incoming)
    await made.endpoint.start()
    try:
        yield made
    finally:
        await made.endpoint.close()
        made.carrier.close()
    for later_s in range(0, 200, 10):
        made.endpoint.agent.advance(asyncio.get_running_loop().time() + later_s)
    assert_nothing_left(made.endpoint)
