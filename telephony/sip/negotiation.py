"""Offer and answer for one audio stream (RFC 3264), with SRTP keys in the SDP (RFC 4568)."""

import base64
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from haanji.media.rtp.srtp import KEY_BYTES, SUITES, SrtpKeys
from haanji.telephony.sip import sdp
from haanji.telephony.sip.address import ParseError, number, reachable
from haanji.telephony.sip.sdp import Stream

_OFFERED_SUITE = "AES_CM_128_HMAC_SHA1_80"
_EVENTS = "TELEPHONE-EVENT/8000"
_STATIC_TYPES = {"PCMU": 0, "PCMA": 8}
_MIRROR = {"sendonly": "recvonly", "recvonly": "sendonly"}
# A key may state its lifetime. One with an MKI or session parameters changes the packets, and is passed over.
_CRYPTO = re.compile(r"([0-9]{1,9})\s+(\S+)\s+inline:([A-Za-z0-9+/]{40})(?:\|(?:2\^)?[0-9]+)?(?:\s+WSH=\S+)?")


class NotAcceptable(ValueError):
    """The peer's description leaves no audio that we can carry."""


@dataclass(frozen=True, slots=True)
class MediaPlan:
    """What the two sides have agreed."""

    host: str
    port: int
    rtcp_port: int | None
    signalling_host: str
    codec: str
    payload_type: int
    digit_type: int | None
    ptime_ms: int
    sending: bool
    receiving: bool
    keys: SrtpKeys | None


class Negotiation:
    def __init__(self, codecs: Sequence[str], srtp: bool, rng: random.Random) -> None:
        self.host = ""
        self.port = 0
        self._codecs = codecs
        self._srtp = srtp
        self._key = rng.randbytes(KEY_BYTES)
        self._session_id = self._version = rng.getrandbits(31)
        self._sent: list[Stream] = []
        self._audio_index = 0

    def offer(self) -> bytes:
        """A later offer keeps the streams and payload types of the last description (§8)."""
        if self._sent:
            streams = list(self._sent)
            streams[self._audio_index] = replace(streams[self._audio_index], direction="sendrecv")
            return self._describe(streams)
        codecs = {codec: _STATIC_TYPES[codec] for codec in self._codecs}
        suites = {1: _OFFERED_SUITE} if self._srtp else {}
        return self._describe([self._audio("RTP/SAVP" if self._srtp else "RTP/AVP", codecs, 101, suites)])

    def check(self, offer: bytes) -> None:
        """Raise `NotAcceptable` if `answer` would."""
        self._choose(offer, "")

    def answer(self, offer: bytes, source: str) -> tuple[bytes, MediaPlan]:
        theirs, index, plan, crypto_tag = self._choose(offer, source)
        suites = {crypto_tag: plan.keys.suite} if plan.keys else {}
        ours = [Stream(stream.kind, 0, stream.protocol, stream.formats[:1]) for stream in theirs]
        ours[index] = self._audio(
            theirs[index].protocol, {plan.codec: plan.payload_type}, plan.digit_type, suites
        )
        ours[index].direction = _MIRROR.get(theirs[index].direction, theirs[index].direction)
        self._audio_index = index
        self._srtp = plan.keys is not None  # An encrypted call never goes back to plain audio.
        return self._describe(ours), plan

    def accept(self, answer: bytes, source: str) -> MediaPlan:
        return self._choose(answer, source)[2]

    def _choose(self, description: bytes, source: str) -> tuple[list[Stream], int, MediaPlan, int]:
        try:
            streams = sdp.parse(description)
        except ParseError as error:
            raise NotAcceptable(str(error)) from None
        problem = NotAcceptable("the SDP has no audio stream")
        for index, stream in enumerate(streams):
            if stream.kind == "audio" and stream.port:
                try:
                    return streams, index, *self._plan(stream, source)
                except NotAcceptable as error:
                    problem = error
        raise problem

    def _plan(self, stream: Stream, source: str) -> tuple[MediaPlan, int]:
        if stream.protocol.upper() not in ("RTP/AVP", "RTP/SAVP"):
            raise NotAcceptable("the audio is neither RTP/AVP nor RTP/SAVP")
        types = stream.payload_types()
        codec = next((name[:4] for name in types if name[:4] in self._codecs and name[4:] == "/8000"), None)
        if codec is None:
            raise NotAcceptable(f"no common codec: the other side has none of {', '.join(self._codecs)}")
        secure = self._srtp or stream.protocol.upper() == "RTP/SAVP"
        crypto_tag, keys = self._keys(stream) if secure else (0, None)
        ptime_ms = min(number(stream.first("ptime")) or 20, number(stream.first("maxptime")) or 60)
        rtcp_port = number(stream.first("rtcp")) or 0
        plan = MediaPlan(
            host=reachable(stream.host, source),
            port=stream.port,
            rtcp_port=rtcp_port if 0 < rtcp_port < 65536 else None,
            signalling_host=source,
            codec=codec,
            payload_type=types[f"{codec}/8000"],
            digit_type=types.get(_EVENTS),
            ptime_ms=ptime_ms if ptime_ms in (10, 20, 30, 40, 60) else 20,
            # An address of zeros is the old way to say hold (§8.4).
            sending=stream.direction in ("sendrecv", "recvonly") and stream.host != "0.0.0.0",
            receiving=stream.direction in ("sendrecv", "sendonly"),
            keys=keys,
        )
        return plan, crypto_tag

    def _keys(self, stream: Stream) -> tuple[int, SrtpKeys]:
        for match in map(_CRYPTO.fullmatch, stream.all("crypto")):
            if match and match[2] in SUITES:
                return int(match[1]), SrtpKeys(match[2], self._key, base64.b64decode(match[3]))
        raise NotAcceptable("SRTP is required, and the other side gave no key that we can use")

    def _audio(
        self, protocol: str, codecs: dict[str, int], digit_type: int | None, suites: dict[int, str]
    ) -> Stream:
        formats = [str(payload_type) for payload_type in codecs.values()]
        attributes = [("rtpmap", f"{payload_type} {codec}/8000") for codec, payload_type in codecs.items()]
        if digit_type is not None:
            formats.append(str(digit_type))
            attributes += [("rtpmap", f"{digit_type} telephone-event/8000"), ("fmtp", f"{digit_type} 0-15")]
        key = base64.b64encode(self._key).decode()
        attributes += [("crypto", f"{tag} {suite} inline:{key}") for tag, suite in suites.items()]
        return Stream("audio", self.port, protocol, formats, attributes=[*attributes, ("ptime", "20")])

    def _describe(self, streams: list[Stream]) -> bytes:
        if streams != self._sent:  # The version moves only with the content (§8).
            self._version += 1
            self._sent = streams
        return sdp.write(streams, self.host, self._session_id, self._version)
