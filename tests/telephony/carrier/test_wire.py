"""The heard position on a stream, in virtual time."""

import json
from base64 import b64decode

import numpy as np
import pytest

from haanji.media.playout import Playout, Utterance
from haanji.telephony.streams.dialects import EXOTEL, TWILIO
from haanji.telephony.streams.wire import StreamWire
from tests.doubles.carrier import CallerWire


class Stream:
    """A playout, our wire and a carrier that plays `delay_ms` late."""

    streaming = False

    def __init__(self, delay_ms=0, dialect=TWILIO, chunk_ms=20):
        self.wire, self.far, self.dialect = StreamWire(dialect, chunk_ms), CallerWire(self), dialect
        self.far.delay_frames = delay_ms // 20
        self.wire.attach(self.deliver, "MZ1")
        self.playout = Playout(self.wire, lambda event: None, lambda ms: None)
        self.now_ms = self.messages = 0

    def deliver(self, *texts):
        for message in map(json.loads, texts):
            self.messages += 1
            if message["event"] == "media":
                self.far.add_audio(self.dialect.decode(b64decode(message["media"]["payload"])))
            elif message["event"] == "mark":
                self.far.add(message["mark"]["name"])
            else:
                self.shaken_loose = self.far.drop()

    def send_mark(self, name):
        self.wire.marked(name)

    def speak(self, ms):
        utterance = Utterance()
        utterance.append(np.full(ms * 8, 3000, np.int16))
        utterance.finish()
        self.playout.add(utterance)
        return utterance

    def run(self, ms=20):
        for _ in range(ms // 20):
            self.now_ms += 20
            self.far.receive(0)
            self.playout.settle(self.now_ms)
            self.wire.send(self.playout.next_frame(self.now_ms), 0)


@pytest.mark.parametrize(
    "carrier", [{}, {"delay_ms": 120}, {"delay_ms": 600}, {"dialect": EXOTEL, "chunk_ms": 200}]
)
def test_the_position_follows_the_ear_and_is_never_ahead(carrier):
    stream = Stream(**carrier)
    utterance = stream.speak(3100)
    while not utterance.complete:
        stream.run()
        behind_ms = min(stream.far.frames_heard * 20, 3100) - utterance.heard_ms
        assert 0 <= behind_ms <= (60 if stream.far.frames_heard > 10 else 200)
    assert stream.far.frames_heard * 20 == (3200 if "chunk_ms" in carrier else 3100)  # With its padding.


def test_a_farewell_is_wholly_heard_behind_a_second_of_buffer():
    stream = Stream(delay_ms=1000)
    farewell = stream.speak(4000)
    while not farewell.complete:
        stream.run()
    assert stream.far.frames_heard * 20 == 4000
    assert stream.now_ms <= 5100


@pytest.mark.parametrize("lost_from_ms", [0, 1800])
def test_lost_marks_cannot_jam_the_call(lost_from_ms):
    stream = Stream(delay_ms=100)
    utterance = stream.speak(2000)
    stream.run(lost_from_ms)
    stream.far.loses_marks = True
    stream.run(2100 - lost_from_ms)
    assert not utterance.complete
    stream.run(1000)
    assert utterance.complete


def test_marks_that_a_clear_shakes_loose_prove_nothing():
    stream = Stream(delay_ms=600)
    cut = stream.speak(3000)
    stream.run(1000)
    stream.playout.stop()
    following = stream.speak(1000)
    stream.run(300)
    for name in [*stream.shaken_loose, "999999", "nonsense"]:
        stream.wire.marked(name)
    stream.run()
    assert stream.shaken_loose
    assert 340 <= cut.heard_ms <= 400
    assert following.heard_ms == 0


def test_silence_is_not_sent():
    stream = Stream()
    stream.run(5000)
    assert stream.messages == 0
