import contextlib
import socket

import pytest

from haanji.media.events import Tone
from haanji.media.rtp.ports import PortPool
from haanji.media.rtp.session import RtpConfig
from haanji.media.rtp.wire import RtpWire
from tests.media.rig import Stepper, sine

HOST = "127.0.0.1"


@pytest.fixture
def wires():
    pool = PortPool(HOST)
    one, other = RtpWire(pool), RtpWire(pool)
    yield one, other
    for wire in (one, other, one):
        wire.close()
    assert pool.in_use == 0


def connect(one, other, **options):
    one.configure(RtpConfig((HOST, other.port), **options))
    other.configure(RtpConfig((HOST, one.port), **options))


@pytest.mark.parametrize("dtmf_type", [96, None])
def test_digits_cross_as_events_or_as_tones(wires, dtmf_type):
    connect(*wires, dtmf_type=dtmf_type)
    stepper, keys = Stepper(), []
    _, far = map(stepper.call, wires)
    wires[1].on_digit = keys.append
    wires[0].send_digits("112#")
    stepper.run(1200)
    tones = [tone.digit for tone in far.events(Tone)]
    assert (keys, tones) == ((list("112#"), []) if dtmf_type else ([], list("112#")))


def test_reports_flow_and_a_silent_peer_shows_in_the_count(wires):
    connect(*wires)
    stepper = Stepper()
    _, far = (stepper.call(wire, listen=False) for wire in wires)
    stepper.run(9000)
    assert wires[0].stats()["remote_packets_lost"] == 0
    far.channel.close()
    wires[1].close()
    stepper.run(600)
    count = wires[0].packets_received
    stepper.run(1000)
    assert wires[0].packets_received == count > 440 and stepper.clock.calls == 1


def test_audio_that_queued_before_the_clock_came_is_not_kept_as_delay(wires):
    connect(*wires)
    for _ in range(50):
        wires[0].send(sine(400, 20), 0)
    wires[1].receive(1.0)
    assert wires[1].stats()["buffer_ms"] == 0


def test_bad_datagrams_are_counted(wires):
    connect(*wires)
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for data in (b"", b"hello, is that RTP?", b"\x80" * 9000):
            sender.sendto(data, (HOST, wires[0].port))
    assert wires[0].receive(0) is None
    assert wires[0].stats()["dropped"] == {"malformed": 2, "oversized": 1}


def test_a_range_skips_taken_ports_runs_out_clearly_and_is_reused(wires):
    first = wires[0].port
    pool, opened = PortPool(HOST, first, first + 21), []
    with pytest.raises(OSError, match="no RTP port is free"), contextlib.ExitStack() as stack:
        for _ in range(11):
            opened.append(RtpWire(pool))
            stack.callback(opened[-1].close)
    assert opened and all(first < wire.port <= first + 20 and wire.port % 2 == 0 for wire in opened)
    assert pool.in_use == 0
    RtpWire(pool).close()
