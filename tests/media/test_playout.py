import numpy as np
import pytest

from haanji.media.buffered import BufferedWire
from haanji.media.events import UtteranceHeard, UtteranceStarted
from haanji.media.g711 import PCMU
from haanji.media.memory import MemoryWire
from haanji.media.playout import Utterance
from tests.media.rig import Stepper, rms, sine, utterance

TWENTY_WORDS = " ".join(f"w{n:02}" for n in range(20))


def playing(wire=None):
    stepper = Stepper()
    return stepper, stepper.call(wire, listen=False)


def test_chunks_of_any_size_play_without_a_seam():
    stepper, call = playing()
    tone, phrase = sine(440, 1010), Utterance()
    for chunk in np.split(tone, [1, 160, 320, 333, 2000, 2001, 5000]):
        phrase.append(chunk)
    phrase.finish()
    call.playout.add(phrase)
    stepper.run(1100)
    assert np.array_equal(call.wire.heard()[: len(tone)], PCMU.decode(PCMU.encode(tone)))
    assert (phrase.heard_ms, phrase.complete, call.playout.busy) == (1010, True, False)


def test_cached_audio_is_not_copied():
    cached = sine(440, 100)
    assert np.shares_memory(utterance(cached).read(), cached)


def test_a_phrase_still_being_made_holds_back_the_next():
    stepper, call = playing()
    first, second = Utterance(), utterance(sine(440, 100))
    call.playout.add(first)
    call.playout.add(second)
    first.append(sine(440, 100))
    stepper.run(500)
    assert (first.heard_ms, second.start_ms) == (100, None)
    first.finish()
    stepper.run(200)
    assert [event.utterance for event in call.events(UtteranceHeard)] == [first, second]


def test_a_farewell_is_heard_only_once_a_buffering_carrier_has_played_it():
    stepper, call = playing(MemoryWire(buffer_ms=1000))
    call.playout.add(utterance(sine(440, 4000)))
    stepper.run(6000)
    last_sound_ms = 20 + np.flatnonzero(call.wire.heard())[-1] / 8
    assert call.told_at(UtteranceHeard) == [pytest.approx(last_sound_ms, abs=20)]
    assert call.told_at(UtteranceStarted) == [20]


@pytest.mark.parametrize("buffer_ms", [0, 600])
@pytest.mark.parametrize("marks", [False, True])
def test_an_interruption_keeps_only_the_words_heard(marks, buffer_ms):
    stepper, call = playing(MemoryWire(buffer_ms=buffer_ms))
    phrase = utterance(sine(440, 6000), TWENTY_WORDS)
    for n in range(20 if marks else 0):
        phrase.mark_word(n * 200)
    call.playout.add(phrase)
    stepper.run(buffer_ms + 20 + (1000 if marks else 1500))
    assert call.playout.stop() == [phrase]
    stepper.run(1000)
    assert phrase.heard_text == "w00 w01 w02 w03 w04"
    assert not call.events(UtteranceHeard)


def test_a_half_made_phrase_is_not_taken_for_the_whole():
    stepper, call = playing()
    phrase = Utterance(TWENTY_WORDS)
    phrase.append(sine(440, 1000))
    call.playout.add(phrase)
    stepper.run(2000)
    assert 3 <= phrase.words_heard <= 5


def test_a_phrase_without_audio_ends_with_no_words_heard():
    stepper, call = playing()
    phrase = Utterance("never spoken")
    phrase.finish()
    call.playout.add(phrase)
    stepper.run(60)
    assert (len(call.events(UtteranceHeard)), phrase.heard_text, call.playout.busy) == (1, "", False)


def test_stop_fades_clears_the_wire_and_ignores_late_audio():
    stepper, call = playing()
    phrase = Utterance()
    phrase.append(sine(440, 1000))
    call.playout.add(phrase)
    stepper.run(200)
    call.playout.stop()
    phrase.append(sine(440, 1000))
    phrase.finish()
    stepper.run(500)
    fade, after = np.split(call.wire.heard()[1600:], [160])
    assert rms(fade[:40]) > 4000 and rms(fade[-20:]) < 300
    assert not after.any() and call.wire.clears == 1


@pytest.mark.parametrize("buffer_ms", [0, 400])
def test_resume_repeats_the_cut_phrase_and_no_other(buffer_ms):
    stepper, call = playing(MemoryWire(buffer_ms=buffer_ms))
    phrases = [utterance(sine(hz, 400)) for hz in (400, 800, 1200)]
    for phrase in phrases:
        call.playout.add(phrase)
    stepper.run(buffer_ms + 600)
    call.playout.pause()
    stepper.run(400)
    before = len(call.wire.heard())
    call.playout.resume()
    stepper.run(buffer_ms + 900)
    resumed = call.wire.heard()[before + buffer_ms * 8 :][:6400]
    assert np.array_equal(resumed, PCMU.decode(PCMU.encode(np.append(sine(800, 400), sine(1200, 400)))))
    assert [event.utterance for event in call.events(UtteranceHeard)] == phrases


class Carrier(BufferedWire):
    def transmit(self, frame):
        pass


def test_a_mark_says_when_audio_was_heard():
    stepper, call = playing(Carrier(marks=True))
    call.playout.add(utterance(sine(440, 400)))
    stepper.run(600)
    assert call.playout.busy
    call.wire.confirm(call.wire.sent_ms)
    stepper.run(20)
    assert not call.playout.busy


def test_a_lost_mark_does_not_jam_the_call():
    stepper, call = playing(Carrier(marks=True))
    call.playout.add(utterance(sine(440, 400)))
    stepper.run(1400)
    assert call.events(UtteranceHeard)


def test_pushed_audio_of_any_length_comes_out_whole():
    wire, tone = Carrier(), sine(440, 400)
    for chunk in np.split(tone, [7, 800, 801, 2400]):
        wire.feed(chunk)
    assert np.array_equal(np.concatenate([wire.receive(0) for _ in range(20)]), tone)
