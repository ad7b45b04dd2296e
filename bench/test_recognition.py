"""Local recognition on real voices through G.711: what it gets right, and what a short answer costs."""

import time

import numpy as np
import pytest
import soundfile

from haanji.media.g711 import PCMU
from haanji.media.samples import FRAME_SAMPLES
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.speech.local.answers import ASSENT
from haanji.pipeline.speech.local.recogniser import Recogniser
from haanji.pipeline.speech.models import RECOGNISER_FILES, fetch
from tests.support import public_data

YES_NO, DIGITS = Expectation("yes_no"), Expectation("digits", 6)
NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser([str(fetch(*file)) for file in RECOGNISER_FILES])


def over_the_phone(path, random=None):
    """With `random`, also at 15 dB SNR and with 3% of the packets lost and not concealed."""
    clip = np.pad(soundfile.read(path, dtype="int16")[0], 800).astype(float)
    if random:
        frames = clip[: len(clip) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
        power = frames.var(axis=1)
        frames += random.normal(0, np.sqrt(power[power > power.max() / 100].mean() / 10**1.5), frames.shape)
        frames[random.random(len(frames)) < 0.03] = 0
    return PCMU.decode(PCMU.encode(clip.clip(-32768, 32767).astype(np.int16))).tobytes()


def hear_all(benchmark, recogniser, paths, expectation, random=None):
    clips, texts, costs_ms = [over_the_phone(path, random) for path in paths], [], []

    def run():
        for clip in clips:
            started = time.process_time()
            texts.append(recogniser.hear(clip, expectation)[0].lower().strip(".,!?"))
            costs_ms.append(1000 * (time.process_time() - started))

    benchmark.pedantic(run, rounds=1)
    p50, p95 = np.percentile(costs_ms, [50, 95]).round(1)
    benchmark.extra_info.update(clips=len(clips), p50_ms=p50, p95_ms=p95, mean_ms=round(np.mean(costs_ms), 1))
    return texts


def commands(folder):
    return sorted((public_data("speech-commands") / folder).glob("*.flac"))


def assents(texts):
    return sum(bool(set(text.replace(",", "").split()) & set(ASSENT)) for text in texts)


@pytest.mark.parametrize("noisy", [False, True], ids=["clean", "15dB-3pc-loss"])
def test_yes(benchmark, recogniser, noisy):
    texts = hear_all(
        benchmark, recogniser, commands("yes"), YES_NO, np.random.default_rng(0) if noisy else None
    )
    benchmark.extra_info.update(right=assents(texts), opposite=texts.count("no"))
    if not noisy:
        assert assents(texts) >= 0.97 * len(texts)
        assert benchmark.extra_info["p50_ms"] <= 30


@pytest.mark.parametrize(
    ("folder", "expected", "least"),
    [("no", "no", 0.95), ("stop", "stop", 0.8), ("noise", "", 1), ("unknown", None, 0)],
)
def test_nothing_else_is_a_yes(benchmark, recogniser, folder, expected, least):
    texts = hear_all(benchmark, recogniser, commands(folder), YES_NO)
    benchmark.extra_info.update(right=texts.count(expected), taken_as_yes=assents(texts))
    assert assents(texts) == 0
    assert texts.count(expected) >= least * len(texts)


def test_no_through_noise(benchmark, recogniser):
    texts = hear_all(benchmark, recogniser, commands("no"), YES_NO, np.random.default_rng(0))
    benchmark.extra_info.update(right=texts.count("no"), taken_as_yes=assents(texts))
    assert assents(texts) == 0


def test_digits(benchmark, recogniser):
    paths = sorted(public_data("fsdd").glob("*.flac"))
    texts = hear_all(benchmark, recogniser, paths, DIGITS)
    right = sum(text == NAMES[int(path.name[0])] for text, path in zip(texts, paths, strict=True))
    wrong = sum(text.partition(" ")[0] in NAMES for text in texts) - right
    benchmark.extra_info.update(right=right, another_digit=wrong)
    assert right >= 0.95 * len(paths)
    assert wrong <= 0.01 * len(paths)
