import contextlib
import os
import random
import struct
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from haanji.media.g711 import PCMA, PCMU
from haanji.media.rtp import rtcp
from haanji.media.rtp.packet import PacketError, RtpPacket
from haanji.media.rtp.session import RtpConfig, RtpSession
from haanji.media.rtp.srtp import KEY_BYTES, SUITES, SrtpKeys
from haanji.media.samples import SILENCE
from tests.media.rig import rms, sine
from tests.support import missing_peer

# These sessions have no sockets, so the addresses are only labels.
PEER, NEIGHBOUR, STRANGER = ("127.0.0.1", 4000), ("127.0.0.1", 5000), ("127.0.0.9", 4000)
TONE = sine(400, 20)


class Leg:
    """A session, and a hand-driven peer."""

    def __init__(self, remote=PEER, **options):
        self.config = RtpConfig(remote, **options)
        self.session = RtpSession()
        self.session.configure(self.config)
        self.keys = []
        self.session.on_digit = self.keys.append
        self.count = 0

    @property
    def now(self):
        return self.count * 0.02

    def audio(self, source=PEER, ssrc=7, codec=PCMU, shift=0, skew=0):
        self.count += 1
        timestamp = self.count * 160 + shift + skew
        packet = RtpPacket(codec.payload_type, self.count + shift, timestamp, ssrc, codec.encode(TONE))
        self.session.accept(packet.serialize(), source, self.now)
        return self.session.next_frame(self.now)

    def event(self, key, timestamp, duration, end=False):
        self.count += 1
        payload = struct.pack("!BBH", "0123456789*#".index(key), 0x80 * end, duration)
        self.session.accept(RtpPacket(101, self.count, timestamp, 7, payload).serialize(), PEER, self.now)

    @property
    def target(self):
        return self.session.packetize(None)[0][1]


def is_tone(frame):
    return frame is not None and rms(frame - TONE) < 150


def capture(name):
    """The UDP payloads in one of SIPp's captures."""
    path = Path("/usr/share/sip-tester") / name
    if not path.exists():
        missing_peer("SIPp's captures")
    data, offset = path.read_bytes(), 24
    while offset < len(data):
        (size,) = struct.unpack_from("<I", data, offset + 8)
        udp = data[offset + 16 + 34 : offset + 16 + size]
        yield udp[8 : int.from_bytes(udp[4:6])]
        offset += 16 + size


def test_sipps_a_law_capture_decodes():
    leg, packets = Leg(codec=PCMA, payload_type=8), list(capture("g711a.pcap"))
    for data in packets:
        leg.session.accept(data, PEER, 0)
    expected = PCMA.decode(b"".join(data[12:] for data in packets))[:8000]
    assert np.array_equal(np.concatenate([leg.session.next_frame(0) for _ in range(50)]), expected)
    assert rms(expected) > 50 and leg.session.stats()["packets_lost"] == 0


@pytest.mark.parametrize(
    ("name", "key"), [*zip("0123456789", "0123456789", strict=True), ("star", "*"), ("pound", "#")]
)
def test_sipps_digit_captures_decode(name, key):
    leg = Leg()
    for data in capture(f"dtmf_2833_{name}.pcap"):
        leg.session.accept(data, PEER, 0)
    assert leg.keys == [key]


def test_awkward_key_presses_each_count_once():
    leg = Leg()
    for key, timestamp, frames in [("1", 0, 5), ("1", 1600, 85), ("2", 20_000, 5), ("#", 20_000, 5)]:
        for frame in range(1, frames):
            leg.event(key, timestamp, frame * 160)
        for _ in range(3):
            leg.event(key, timestamp, frames * 160, end=True)
    leg.event("1", 1600, 800, end=True)
    assert "".join(leg.keys) == "112#"


def test_a_press_in_segments_is_one_key_and_a_lost_end_hides_no_key():
    leg = Leg()
    leg.event("5", 0, 65535)
    leg.event("5", 65535, 160)
    leg.event("5", 70_000, 160)
    assert leg.keys == ["5", "5"]


def test_a_tone_left_in_the_audio_beside_its_event_is_muted():
    leg = Leg()
    leg.event("5", 0, 160)
    assert leg.audio() is None


def test_headers_with_sources_extension_and_padding_parse():
    data = struct.pack("!BBHII", 0xB1, 0x88, 1, 2, 3) + b"csrc" + b"\xbe\xde\0\1abcd" + b"voice" + b"\0\0\3"
    assert RtpPacket.parse(data) == RtpPacket(8, 1, 2, 3, b"voice", True)
    for cut in range(24):
        with pytest.raises(PacketError):
            RtpPacket.parse(data[:cut])


def test_any_packet_survives_a_round_trip():
    rng = random.Random(1)
    for _ in range(500):
        fields = (rng.getrandbits(bits) for bits in (7, 16, 32, 32))
        packet = RtpPacket(*fields, rng.randbytes(rng.randrange(200)), rng.random() < 0.5)
        assert RtpPacket.parse(packet.serialize()) == packet


def test_damaged_packets_are_counted_and_the_call_goes_on():
    rng, leg, peer = random.Random(2), Leg(), Leg()
    peer.session.send_digits("123")
    peer.audio()
    samples = [peer.session.packetize(TONE)[0][0] for _ in range(40)] + [peer.session.report(0, 0)[0]] * 10
    for count in range(5000):
        data = bytearray(rng.choice(samples))
        for _ in range(rng.randrange(3)):
            data[rng.randrange(16)] = rng.randrange(256)
        data = bytes(data[: rng.choice([None, rng.randrange(40)])])
        with contextlib.suppress(PacketError):
            rtcp.Report.parse(data, 7)
        leg.session.accept(data, PEER, 0)
        frame = leg.session.next_frame(0)
        assert frame is None or frame.shape == (160,)
        if count % 100 == 0:
            assert leg.session.report(0, 0)
    assert leg.session.dropped["malformed"] > 100
    assert is_tone([leg.audio() for _ in range(20)][-1])


def test_replies_move_to_the_real_source_within_100_ms():
    leg = Leg()
    assert leg.target == PEER
    frames = [leg.audio(NEIGHBOUR) for _ in range(3)]
    assert leg.target == NEIGHBOUR and is_tone(frames[-1])


@pytest.mark.parametrize("source", [STRANGER, NEIGHBOUR])
def test_a_stranger_cannot_take_over_even_while_the_peer_is_silent(source):
    leg = Leg()
    leg.audio()
    frames = [leg.audio(source, ssrc=9) for _ in range(200)]
    assert leg.target == PEER and frames[-1] is None
    assert leg.session.dropped["stranger"] == 200 and leg.session.packets_received == 1


def test_a_stranger_who_comes_first_is_refused():
    leg = Leg()
    assert [leg.audio(STRANGER) for _ in range(50)] == [None] * 50 and leg.target == PEER


def test_a_peer_behind_nat_is_found_on_its_signalling_host_though_a_stranger_sends_first():
    private = ("192.168.1.5", 4000)
    leg = Leg(private, signalling_host="127.0.0.1")
    for source, ssrc, target in [(STRANGER, 9, private), (PEER, 7, PEER), (STRANGER, 9, PEER)]:
        for _ in range(30):
            leg.audio(source, ssrc)
        assert leg.target == target


def test_a_stream_that_carries_on_from_a_new_port_is_followed():
    leg = Leg()
    leg.audio()
    frames = [leg.audio(NEIGHBOUR) for _ in range(15)]
    assert leg.target == NEIGHBOUR and is_tone(frames[-1])


def test_stragglers_do_not_undo_a_signalled_move():
    leg = Leg()
    leg.audio()
    leg.session.configure(replace(leg.config, remote=NEIGHBOUR, codec=PCMA, payload_type=8))
    for _ in range(5):
        leg.audio(PEER)
    ((data, target),) = leg.session.packetize(TONE)
    assert target == NEIGHBOUR and is_tone(PCMA.decode(RtpPacket.parse(data).payload))
    assert is_tone(leg.audio(NEIGHBOUR, ssrc=8, codec=PCMA))


@pytest.mark.parametrize(
    "change", [{"ssrc": 8, "shift": 999}, {"shift": 30_000}, {"skew": -90_000}, {"codec": PCMA}]
)
def test_a_change_of_stream_loses_no_audio(change):
    leg = Leg()
    frames = [leg.audio() for _ in range(5)] + [leg.audio(**change) for _ in range(5)]
    assert all(map(is_tone, frames)) and leg.session.stats()["packets_lost"] == 0


def test_sequence_numbers_and_timestamps_wrap():
    leg = Leg()
    assert all(is_tone(leg.audio(shift=65_530, skew=2**32 - 66_500)) for _ in range(20))
    assert leg.session.stats()["packets_lost"] == 0


def test_hold_stops_audio_and_resumes_on_the_same_timeline():
    leg = Leg()
    before = RtpPacket.parse(leg.session.packetize(TONE)[0][0])
    leg.session.configure(replace(leg.config, send=False, receive=False))
    assert [(leg.audio(), leg.session.packetize(TONE)) for _ in range(10)] == [(None, [])] * 10
    leg.session.configure(leg.config)
    after = RtpPacket.parse(leg.session.packetize(TONE)[0][0])
    assert (after.sequence - before.sequence, after.timestamp - before.timestamp) == (1, 11 * 160)
    assert after.marker and is_tone(leg.audio()) and leg.session.packets_received == 11


def test_comfort_noise_keeps_the_call_alive_and_is_not_loss():
    leg = Leg()
    leg.audio()
    leg.count += 1
    leg.session.accept(RtpPacket(13, leg.count, 320, 7, b"\x40").serialize(), PEER, leg.now)
    assert [leg.session.next_frame(leg.now) for _ in range(51)][-1] is None
    assert is_tone(leg.audio(skew=8000))
    stats = leg.session.stats()
    assert (leg.session.packets_received, stats["packets_lost"], stats["dropped"]) == (3, 0, {})


@pytest.mark.parametrize("ptime_ms", [10, 30, 40])
def test_the_agreed_packet_time_is_sent(ptime_ms):
    session = Leg(ptime_ms=ptime_ms).session
    packets = [RtpPacket.parse(data) for _ in range(6) for data, _ in session.packetize(TONE)]
    assert b"".join(packet.payload for packet in packets) == PCMU.encode(TONE) * 6
    assert set(np.diff([packet.timestamp for packet in packets])) == {ptime_ms * 8}


def test_loss_duplicates_and_jitter_are_measured_and_reported_back():
    sender, receiver = Leg().session, Leg().session
    for count in range(201):
        ((data, _),) = sender.packetize(TONE)
        for _ in range({3: 0, 5: 2}.get(count % 10, 1)):
            receiver.accept(data, PEER, count * 0.02 + count % 2 * 0.01)
    stats = receiver.stats()
    assert (stats["packets_lost"], stats["loss_percent"], stats["dropped"]) == (20, 9.95, {"duplicate": 20})
    assert stats["jitter_ms"] == pytest.approx(9, abs=1)
    data, target = receiver.report(4, 1e9)
    assert target == ("127.0.0.1", 4001)
    sender.accept(data, target, 4)
    assert sender.stats()["remote_packets_lost"] == 20


def test_another_stack_reads_our_reports():
    from aiortc.rtp import RtcpPacket

    leg = Leg()
    leg.audio()
    leg.session.packetize(TONE)
    report, description = RtcpPacket.parse(leg.session.report(0, 1e9)[0])
    assert (report.sender_info.packet_count, report.sender_info.octet_count) == (1, 160)
    assert report.reports[0].ssrc == 7 and description.chunks[0].ssrc == report.ssrc


@pytest.mark.parametrize("suite", SUITES)
def test_srtp_hides_audio_and_refuses_forgeries_and_replays(suite):
    ours, theirs = os.urandom(KEY_BYTES), os.urandom(KEY_BYTES)
    sender, receiver = Leg(srtp=SrtpKeys(suite, ours, theirs)), Leg(srtp=SrtpKeys(suite, theirs, ours))
    ((data, _),) = sender.session.packetize(TONE)
    assert PCMU.encode(TONE)[:16] not in data
    receiver.session.accept(data, PEER, 0)
    assert is_tone(receiver.session.next_frame(0))
    receiver.session.configure(receiver.config)
    for bad in (
        data,
        data[:-1] + bytes([data[-1] ^ 1]),
        Leg().session.packetize(SILENCE)[0][0],
        b"",
        b"\x80\xc8",
    ):
        receiver.session.accept(bad, PEER, 0)
    receiver.session.accept(sender.session.report(0, 1e9)[0], PEER, 0)
    assert (receiver.session.packets_received, receiver.session.dropped) == (2, {"unauthentic": 5})


def test_bad_keys_are_named():
    with pytest.raises(ValueError, match="30 bytes"):
        SrtpKeys(next(iter(SUITES)), b"short", b"short")
    with pytest.raises(ValueError, match="'x' is not a telephone key"):
        Leg().session.send_digits("1x")
