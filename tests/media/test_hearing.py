import numpy as np
import pytest

from haanji.media.events import SpeechAudio, SpeechEnded, SpeechPaused, SpeechResumed, SpeechStarted, Tone
from haanji.media.tones import KEYPAD, key_tone
from tests.media.rig import (
    Stepper,
    at_level,
    clips,
    listen_to,
    pcm,
    quiet_syllable,
    rms,
    silence,
    sine,
    trimmed,
)


@pytest.fixture(scope="module")
def words():
    return [trimmed(clip) for clip in clips("fsdd", "[159]_*.flac", step=6)]


def hiss(ms, level, seed=0):
    return pcm(np.random.default_rng(seed).normal(0, level, ms * 8))


def test_a_word_is_delivered_whole_with_true_times(words):
    calls = listen_to([np.concatenate([silence(1000), word]) for word in words], tail_ms=1200)
    for word, call in zip(words, calls, strict=True):
        end_ms = 1000 + len(word) // 8
        (started,), (ended,) = call.events(SpeechStarted), call.events(SpeechEnded)
        assert started.at_ms == pytest.approx(1000, abs=20)
        assert call.events(SpeechPaused)[-1].at_ms == ended.at_ms == pytest.approx(end_ms, abs=20)
        assert call.told_at(SpeechPaused)[-1] - ended.at_ms in (60, 80)
        audio = call.events(SpeechAudio)
        assert audio[0].at_ms == started.at_ms - 300
        delivered = np.concatenate([chunk.samples for chunk in audio])[(1000 - audio[0].at_ms) * 8 :]
        assert rms(delivered[: len(word)] - word) < rms(word) / 20


def test_a_pause_within_an_utterance_loses_no_audio(words):
    (call,) = listen_to([np.concatenate([words[0], silence(700), words[1]])], tail_ms=1200)
    kinds = [type(event) for _, event in call.log if not isinstance(event, SpeechAudio)]
    assert kinds == [SpeechStarted, SpeechPaused, SpeechResumed, SpeechPaused, SpeechEnded]
    audio = call.events(SpeechAudio)
    assert [a.at_ms + len(a.samples) // 8 for a in audio[:-1]] == [a.at_ms for a in audio[1:]]


def test_a_quiet_150_ms_answer_is_heard(words):
    calls = listen_to([np.concatenate([silence(500), quiet_syllable(word)]) for word in words])
    assert all(call.events(SpeechStarted) and call.events(SpeechPaused) for call in calls)


def test_the_model_is_not_deaf_after_long_noise_music_or_silence(words):
    tune = np.concatenate(
        [sine(hz, 250, 1500) + sine(hz * 1.5, 250, 1500) for hz in (262, 330, 392, 294) * 20]
    )
    answer = np.concatenate([silence(300), at_level(words[0], -32)])
    for call in listen_to(
        [np.concatenate([lead, answer]) for lead in (hiss(20_000, 300), tune, silence(20_000))]
    ):
        assert call.events(SpeechAudio)[-1].at_ms > 20_300


def test_line_noise_is_not_speech():
    assert not any(call.log for call in listen_to([hiss(3000, level, level) for level in (5, 60, 400, 3000)]))


def test_silence_never_reaches_the_model(monkeypatch):
    stepper = Stepper()
    call = stepper.call()
    stepper.run(20)
    monkeypatch.setattr("haanji.media.vad.silero", lambda: pytest.fail("the model ran"))
    call.wire.feed(hiss(2000, 5))
    stepper.run(3000)
    assert not call.log


def test_calls_coming_and_going_do_not_disturb_another(words):
    signal = np.concatenate([silence(200), words[0]])
    stepper = Stepper()
    leaving, staying = stepper.call(), stepper.call()
    leaving.wire.feed(words[1])
    staying.wire.feed(signal)
    stepper.run(300)
    leaving.channel.close()
    joined = stepper.call()
    stepper.run(1000)
    (alone,) = listen_to([signal])
    assert staying.events((SpeechStarted, SpeechPaused)) == alone.events((SpeechStarted, SpeechPaused))
    assert not joined.log


def test_denoising_lowers_the_noise_around_a_word(words):
    signal = (
        hiss(5000, 200) + np.concatenate([silence(3000), at_level(words[0], -20), silence(2000)])[:40_000]
    )
    plain, denoised = (listen_to([signal], denoise=on)[0].events(SpeechAudio)[0] for on in (False, True))
    assert rms(denoised.samples[:800]) < rms(plain.samples[:800]) / 2


@pytest.mark.parametrize(("length_ms", "offset_ms"), [(60, 0), (60, 7), (100, 13), (1700, 0)])
def test_keys_in_the_audio_are_digits_and_not_speech(length_ms, offset_ms):
    keys = "11" + KEYPAD if length_ms < 1000 else "5"
    presses = [part for key in keys for part in (key_tone(key, length_ms), silence(60))]
    (call,) = listen_to([np.concatenate([silence(200 + offset_ms), *presses])])
    assert "".join(tone.digit for tone in call.events(Tone)) == keys
    assert not call.events(SpeechStarted)


def test_an_off_pitch_uneven_noisy_key_is_read():
    press = sine(941 * 1.015, 100, 3000) + sine(1477 * 0.985, 100, 1700) + hiss(100, 200)
    assert [tone.digit for tone in listen_to([press])[0].events(Tone)] == ["#"]


@pytest.mark.parametrize("hz", [425, 850, 1000, 1400, 2000])
def test_a_beep_is_reported_with_its_pitch_and_length(hz):
    (call,) = listen_to([np.concatenate([silence(205), sine(hz, 400, 4000) + hiss(400, 100)])])
    (tone,) = call.events(Tone)
    assert (tone.digit, tone.hz) == (None, pytest.approx(hz, rel=0.01))
    assert (tone.at_ms, tone.duration_ms) == pytest.approx((605, 400), abs=40)
    assert not call.events(SpeechStarted)


def test_real_speech_holds_no_keys_or_beeps():
    assert not [tone for call in listen_to(clips("common-voice-hi", step=2)) for tone in call.events(Tone)]
