import io
import random

import numpy as np
import pytest
import soundfile

from haanji.media.g711 import PCMA, PCMU
from haanji.media.memory import MemoryWire
from haanji.media.resample import Resampler, resample
from tests.media.rig import Stepper, sine, utterance
from tests.support import public_data


@pytest.mark.parametrize(("codec", "law"), [(PCMA, "a"), (PCMU, "u")])
def test_g711_is_exact_against_the_itu_vectors(codec, law):
    folder = public_data("itu-g711")
    codes = np.fromfile(folder / f"sweep-r.{law}", "<i2").astype(np.uint8).tobytes()
    assert codec.encode(np.fromfile(folder / "sweep.src", "<i2")) == codes
    assert np.array_equal(codec.decode(codes), np.fromfile(folder / f"sweep-r.{law}-{law}", "<i2"))


@pytest.mark.parametrize("codec", [PCMA, PCMU])
def test_g711_error_is_in_proportion_to_the_sample(codec):
    samples = np.arange(-32768, 32768)
    error = codec.decode(codec.encode(samples.astype(np.int16))) - samples
    assert np.all(np.abs(error) <= np.abs(samples) / 30 + 16)


def wav(samples, rate, subtype="PCM_16"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format="WAV")
    return file.getvalue()


def stream(resampler, data, seed=0):
    rng, offset, parts = random.Random(seed), 0, []
    while offset < len(data):
        size = rng.choice([1, 3, 7, 333, 4801])
        parts.append(resampler.feed(data[offset : offset + size]))
        offset += size
    return np.concatenate([*parts, resampler.flush()])


@pytest.mark.parametrize("codec", [PCMA, PCMU])
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("rate", [8000, 16000, 22050, 24000])
def test_any_voice_format_keeps_its_pitch_and_length_at_the_ear(rate, header, codec):
    tone = sine(440, 1000, rate=rate)
    samples = stream(Resampler(48000), wav(tone, rate)) if header else stream(Resampler(rate), tone.tobytes())
    stepper = Stepper()
    call = stepper.call(MemoryWire(codec), listen=False)
    call.playout.add(utterance(samples))
    stepper.run(2000)
    heard = call.wire.heard()
    assert np.flatnonzero(np.abs(heard) > 100)[-1] == pytest.approx(8000, abs=8)
    assert np.abs(np.fft.rfft(heard)).argmax() / 2 == 440


def test_uneven_chunks_leave_no_click():
    tone = sine(300, 30_000, rate=24000)
    difference = stream(Resampler(24000), tone.tobytes()).astype(int) - resample(tone, 24000)
    assert np.abs(difference[200:-200]).max() <= 4


def test_a_wav_stream_in_another_format_is_refused():
    with pytest.raises(ValueError, match="2 channels"):
        Resampler(8000).feed(wav(np.zeros((80, 2), np.int16), 8000))
    with pytest.raises(ValueError, match="32 bits"):
        Resampler(8000).feed(wav(np.zeros(80), 8000, "FLOAT"))


def test_a_damaged_wav_header_gives_audio_or_a_value_error():
    rng, refused = random.Random(1), 0
    for _ in range(300):
        data = bytearray(wav(sine(300, 20, rate=16000), 16000))
        data[rng.randrange(44)] = rng.randrange(256)
        try:
            assert Resampler(16000).feed(bytes(data)).dtype == np.int16
        except ValueError:
            refused += 1
    assert 0 < refused < 300
