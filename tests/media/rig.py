"""Calls on a stepped clock, and sounds to play into them."""

import numpy as np
import soundfile

from haanji.media.clock import MediaClock
from haanji.media.g711 import PCMU
from haanji.media.jitter import JitterBuffer
from haanji.media.memory import MemoryWire
from haanji.media.playout import Utterance
from haanji.media.resample import resample
from haanji.media.samples import FRAME_MS, FRAME_SAMPLES, RATE
from tests.support import public_data


def pcm(signal):
    return np.clip(np.round(signal), -32768, 32767).astype(np.int16)


def silence(ms):
    return np.zeros(ms * 8, np.int16)


def sine(hz, ms, amplitude=8000, rate=RATE):
    return pcm(amplitude * np.sin(2 * np.pi * hz * np.arange(ms * rate // 1000) / rate))


def rms(signal):
    return float(np.sqrt(np.mean(np.square(signal, dtype=float))))


def frame_levels(signal):
    frames = signal[: len(signal) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    return frames.std(axis=1)


def active_rms(signal):
    levels = frame_levels(signal)
    return rms(levels[levels > levels.max() / 10])


def at_level(signal, db):
    """The signal with its sounding part at `db` below full scale."""
    return pcm(signal * (32768 * 10 ** (db / 20) / active_rms(signal)))


def load(path):
    samples, rate = soundfile.read(path, dtype="int16")
    return resample(samples, rate)


def clips(folder, pattern="*.flac", step=1):
    return [load(path) for path in sorted(public_data(folder).glob(pattern))[::step]]


def utterance(samples, text=""):
    result = Utterance(text)
    result.append(samples)
    result.finish()
    return result


class Stepper:
    def __init__(self):
        self.clock = MediaClock()
        self.now = 0.0

    def run(self, ms):
        for _ in range(ms // FRAME_MS):
            self.now += FRAME_MS / 1000
            self.clock.tick(self.now)

    def call(self, wire=None, **options):
        return Call(self.clock, wire or MemoryWire(), **options)


class Call:
    def __init__(self, clock, wire, **options):
        self.wire = wire
        self.log = []
        self.channel = clock.open(
            wire, lambda event: self.log.append((self.channel.now_ms, event)), **options
        )
        self.playout = self.channel.playout

    def events(self, kind):
        return [event for _, event in self.log if isinstance(event, kind)]

    def told_at(self, kind):
        return [at_ms for at_ms, event in self.log if isinstance(event, kind)]


def listen_to(signals, tail_ms=400, **options):
    """Play each signal into a call of its own, all on one clock."""
    stepper = Stepper()
    calls = [stepper.call(**options) for _ in signals]
    for call, signal in zip(calls, signals, strict=True):
        call.wire.feed(signal)
    stepper.run(max(map(len, signals)) // 8 + tail_ms)
    return calls


def with_noise(signal, noise, snr_db, reference=None):
    level = active_rms(signal if reference is None else reference) / 10 ** (snr_db / 20)
    return pcm(signal + np.resize(noise, len(signal)) * (level / max(rms(noise), 1)))


class LossyWire(MemoryWire):
    """Loses a share of the caller's packets, ahead of a real jitter buffer."""

    def __init__(self, loss, seed):
        super().__init__()
        self._loss = loss
        self._random = np.random.default_rng(seed)
        self._jitter = JitterBuffer()
        self._timestamp = 0

    def receive(self, now):
        frame = super().receive(now)
        if frame is not None and self._random.random() >= self._loss:
            self._jitter.push(self._timestamp, frame)
        self._timestamp += FRAME_SAMPLES
        return self._jitter.pull()


def room(seed):
    """A loudspeaker in a small room: as much energy in 120 ms of reflections as in the direct sound."""
    tail = np.random.default_rng(seed).normal(size=960) * np.exp(-np.arange(960) / 240)
    tail[:16] = 0
    tail /= np.linalg.norm(tail)
    tail[0] = 1
    return tail / np.sqrt(2)


class EchoWire(MemoryWire):
    """Returns the agent's audio late and quieter, under whatever the caller says."""

    def __init__(self, gain_db, delay_ms, response=(1.0,)):
        super().__init__()
        self._response = np.asarray(response) * 10 ** (gain_db / 20)
        self.delay = delay_ms * 8 - FRAME_SAMPLES
        self._coming = np.zeros(RATE)

    def send(self, frame, now):
        super().send(frame, now)
        if frame is not None:
            echo = np.convolve(PCMU.decode(PCMU.encode(frame)), self._response)
            self._coming[self.delay : self.delay + len(echo)] += echo

    def receive(self, now):
        echo, self._coming = (
            self._coming[:FRAME_SAMPLES],
            np.append(self._coming[FRAME_SAMPLES:], silence(20)),
        )
        caller = super().receive(now)
        return PCMU.decode(PCMU.encode(pcm(echo if caller is None else echo + caller)))


def trimmed(clip):
    """From the first to the last frame within 20 dB of the loudest."""
    levels = frame_levels(clip)
    loud = np.flatnonzero(levels > levels.max() / 10)
    return clip[loud[0] * FRAME_SAMPLES : (loud[-1] + 1) * FRAME_SAMPLES]


def core_ms(clip):
    """The middle of the clip's loudest 140 ms. Counting in decibels keeps a click from winning."""
    return FRAME_MS * int(np.convolve(np.log(frame_levels(clip) + 1), np.ones(7), "same").argmax())


def quiet_syllable(clip):
    """150 ms from the heart of a word, at -40 dB."""
    clip = np.append(clip, silence(150))
    start = min(max(core_ms(clip) * 8 - 600, 0), len(clip) - 1200)
    ramp = np.minimum(np.arange(1200) / 120, 1)
    return at_level(clip[start : start + 1200] * ramp * ramp[::-1], -40)
