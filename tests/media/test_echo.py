import numpy as np
import pytest

from haanji.media.events import SpeechAudio, SpeechPaused, SpeechStarted
from tests.media.rig import EchoWire, Stepper, at_level, clips, rms, room, silence, trimmed, utterance

PATHS = [(-10, 60), (-10, 500), (-17, 233), (-25, 60), (-25, 500)]


@pytest.fixture(scope="module")
def agent():
    sentences = [trimmed(at_level(clip, -18)) for clip in clips("common-voice-hi", step=7)]
    return np.concatenate(sentences)[:32_000]


@pytest.fixture(scope="module")
def no():
    """A recording with nothing before the word, so that its start is known."""
    words = map(trimmed, clips("speech-commands", "no/*.flac", step=10))
    return at_level(next(word for word in words if len(word) < 4000), -22)


def speaking(wire, agent):
    stepper = Stepper()
    call = stepper.call(wire)
    call.playout.add(utterance(agent))
    return stepper, call


@pytest.mark.parametrize("response", [(1.0,), room(1)], ids=["line", "room"])
@pytest.mark.parametrize(("gain_db", "delay_ms"), PATHS)
def test_echo_makes_no_speech_from_the_first_second(agent, gain_db, delay_ms, response):
    stepper, call = speaking(EchoWire(gain_db, delay_ms, response), agent)
    stepper.run(5000)
    assert not call.events(SpeechStarted)
    assert call.channel.echo_since_ms < delay_ms + 600


@pytest.mark.parametrize("at_ms", [900, 2500])
@pytest.mark.parametrize(("gain_db", "delay_ms"), PATHS)
def test_a_real_no_over_echo_is_delivered(agent, no, gain_db, delay_ms, at_ms):
    stepper, call = speaking(EchoWire(gain_db, delay_ms), agent)
    call.wire.feed(np.concatenate([silence(at_ms), no]))
    stepper.run(at_ms + 1200)
    (told_ms,) = call.told_at(SpeechStarted)
    assert at_ms < told_ms < at_ms + 350
    assert call.events(SpeechPaused)[-1].at_ms < at_ms + len(no) // 8 + 100
    delivered = np.concatenate([chunk.samples for chunk in call.events(SpeechAudio)])
    assert rms(delivered) ** 2 * len(delivered) > rms(no) ** 2 * len(no) / 2


def test_talking_over_the_agent_on_a_clean_line_leaves_the_canceller_out(agent):
    stepper = Stepper()
    calls = [stepper.call() for _ in range(6)]
    for call, speech in zip(calls, clips("common-voice-hi")[1::7], strict=False):
        call.playout.add(utterance(agent))
        call.wire.feed(speech)
    stepper.run(4000)
    assert all(call.events(SpeechStarted) and call.channel.echo_since_ms is None for call in calls)


def test_the_canceller_follows_an_echo_that_moves(agent):
    stepper, call = speaking(EchoWire(-15, 200), np.tile(agent, 2))
    stepper.run(2000)
    call.wire.delay += 160
    stepper.run(6000)
    assert not call.events(SpeechStarted)
