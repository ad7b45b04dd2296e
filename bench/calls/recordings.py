"""What the callers say: real recordings over faint line noise, ready to send."""

import itertools
import json
from dataclasses import dataclass
from functools import cache

import numpy as np
import soundfile

from bench.calls.script import answer_in
from haanji.media.g711 import PCMU
from haanji.media.samples import FRAME_SAMPLES, RATE
from tests.support import public_data

NOISE_RMS = 20
PEAK = 16_000
STEP = RATE // 100
LONGEST_PAUSE_MS = 1000
YESES, NOES = 60, 30


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    kind: str
    """`scripted` if a script can answer it, or `model`."""
    text: str
    frames: tuple
    voiced: np.ndarray
    """For each 10 ms, whether it holds speech."""

    @property
    def first_sound_s(self):
        return int(self.voiced.argmax()) / 100

    @property
    def last_sound_s(self):
        return (len(self.voiced) - int(self.voiced[::-1].argmax())) / 100


def _frames(samples, seed):
    noisy = samples + np.random.default_rng(seed).normal(0, NOISE_RMS, len(samples))
    audio = PCMU.encode(noisy.clip(-32768, 32767).astype(np.int16))
    return tuple(audio[at : at + FRAME_SAMPLES] for at in range(0, len(audio), FRAME_SAMPLES))


LINE_NOISE = _frames(np.zeros(3 * RATE), 0)


def _voiced(samples, one_word):
    """Speech is within 25 dB of the loudest 10 ms and clear of the background. A click is not speech, and
    nor is whatever lies apart from a single word."""
    power = samples[: len(samples) // STEP * STEP].reshape(-1, STEP).var(axis=1)
    floor = min(power.max() / 10, max(power.max() / 316, 4 * np.percentile(power, 20)))
    loud = np.flatnonzero(power >= floor)
    runs = [run for run in np.split(loud, np.flatnonzero(np.diff(loud) > 6) + 1) if len(run) > 5]
    return max(runs, key=lambda run: power[run].sum()) if one_word else np.concatenate(runs)


def _recording(name, kind, text, samples, level=True):
    """With `level`, it is brought to the loudness that a phone's gain control gives."""
    steps = _voiced(samples, one_word=" " not in text)
    length = (steps[-1] // 2 + 11) * FRAME_SAMPLES
    samples = np.pad(samples.astype(float), (0, length))[:length]
    voiced = np.isin(np.arange(length // STEP), steps)
    gain = PEAK / np.abs(samples).max() if level else 1
    return Recording(name, kind, text, _frames(samples * gain, list(name.encode())), voiced)


@cache
def answers(word, count=None, level=True):
    """One word, from as many different speakers as there are."""
    paths = sorted((public_data("speech-commands") / word).glob("*.flac"))
    speakers = [list(own) for _, own in itertools.groupby(paths, lambda path: path.name.partition("_")[0])]
    paths = [path for round_ in itertools.zip_longest(*speakers) for path in round_ if path]
    said = f"{word.capitalize()}."
    return [
        _recording(f"{word}/{path.stem}", "scripted", said, soundfile.read(path, dtype="int16")[0], level)
        for path in paths[:count]
    ]


@cache
def phone_turns():
    """Every turn of the Harper Valley phone calls, with its own pauses. A short yes or no is `scripted`."""
    found = []
    for path in sorted(public_data("harper-valley").glob("*.json")):
        for role, start_ms, end_ms, text in turns_of(json.loads(path.read_bytes())):
            if (audio := path.with_suffix(f".{role}.flac")).exists():
                span = {"start": max(start_ms - 100, 0) * 8, "stop": (end_ms + 200) * 8}
                samples = soundfile.read(audio, dtype="int16", **span)[0]
                kind = "scripted" if answer_in(text) else "model"
                found.append(_recording(f"{audio.stem}@{start_ms}", kind, text, samples))
    return found


def sentences():
    return [turn for turn in phone_turns() if turn.kind == "model"]


def scripted_answers(answer):
    """The one word from many speakers, and the phone calls' own ways of saying it."""
    spoken = [turn for turn in phone_turns() if answer_in(turn.text) == answer]
    return spoken + answers(answer, {"yes": YESES, "no": NOES}[answer])


def turns_of(segments):
    """A speaker's segments are one turn until the other speaks, or the pause is too long to wait through."""
    turns = []
    for segment in segments:
        role, start_ms = segment["speaker_role"], segment["start_ms"]
        text = " ".join(word for word in segment["human_transcript"].split() if word[0] not in "[<")
        if not text:
            continue
        end_ms = start_ms + segment["duration_ms"]
        if turns and turns[-1][0] == role and start_ms - turns[-1][2] <= LONGEST_PAUSE_MS:
            _, start_ms, _, before = turns.pop()
            text = f"{before} {text}"
        turns.append((role, start_ms, end_ms, text))
    return turns
