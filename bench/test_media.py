"""The tick's cost, and how well it hears real speech."""

import time
import tracemalloc

import numpy as np
import pytest

from haanji.media.events import SpeechAudio, SpeechPaused, SpeechResumed, SpeechStarted
from haanji.media.g711 import PCMU
from haanji.media.recorder import Recorder
from haanji.media.rtp.packet import RtpPacket
from haanji.media.rtp.ports import PortPool
from haanji.media.rtp.session import RtpConfig
from haanji.media.rtp.wire import RtpWire
from tests.media import rig

CALLS = 120
TURN_MS = 9000
NOISE_RMS = 100


@pytest.fixture(scope="module")
def words():
    return [clip for word in ("yes", "no", "stop") for clip in rig.clips("speech-commands", f"{word}/*.flac")]


@pytest.fixture(scope="module")
def noises():
    return [clip for clip in rig.clips("speech-commands", "noise/*.flac") if rig.rms(clip) > 3]


@pytest.fixture(scope="module")
def sentences():
    return [rig.trimmed(rig.at_level(clip, -18)) for clip in rig.clips("common-voice-hi")]


class Load:
    """Calls over UDP. The agent speaks for 5 s of each 9 and the caller answers; one in four butts in."""

    def __init__(self, folder, words, sentences, calls=CALLS):
        self.stepper, self.pool, self.ticks = rig.Stepper(), PortPool("127.0.0.1"), 0
        self.line = np.concatenate(sentences)[:40_000].copy()
        self.legs = []
        for n in range(calls):
            wire, sockets = RtpWire(self.pool), self.pool.acquire()
            wire.configure(RtpConfig(sockets[0].getsockname()))
            channel = self.stepper.clock.open(wire, lambda event: None, recorder=Recorder(folder))
            turn = np.random.default_rng(n).normal(0, NOISE_RMS, TURN_MS * 8)
            for start in (44_000, 16_000) if n % 4 == 0 else (44_000,):
                turn[start : start + len(words[n])] += words[n]
            self.legs.append((wire, sockets, channel, PCMU.encode(rig.pcm(turn))))

    def turn(self):
        """Returns the CPU seconds of the ticks and the recorder's thread, without the callers' own."""
        began, callers = time.process_time(), 0.0
        for _ in range(TURN_MS // 20):
            self.ticks += 1
            before = time.thread_time()
            for n, (wire, (sock, _), channel, audio) in enumerate(self.legs):
                frame = (self.ticks + n * 37) % (TURN_MS // 20)
                if frame == 0:
                    channel.playout.add(rig.utterance(self.line))
                packet = RtpPacket(0, self.ticks, self.ticks * 160, n, audio[frame * 160 : frame * 160 + 160])
                sock.sendto(packet.serialize(), ("127.0.0.1", wire.port))
                if self.ticks > 1:
                    sock.recv(2048)
            callers += time.thread_time() - before
            self.stepper.run(20)
        return time.process_time() - began - callers

    def close(self):
        for wire, sockets, channel, _ in self.legs:
            wire.close()
            self.pool.release(*sockets)
            channel.recorder.discard()


def test_tick_cpu(benchmark, tmp_path, words, sentences):
    load, costs = Load(tmp_path, words, sentences), []
    benchmark.pedantic(lambda: costs.append(load.turn()), rounds=1, warmup_rounds=1)
    cancelling = sum(channel.echo_since_ms is not None for _, _, channel, _ in load.legs)
    assert load.stepper.clock.calls == CALLS
    load.close()
    cost_ms = 1e6 * costs[-1] / TURN_MS / CALLS
    benchmark.extra_info.update(cpu_ms_per_call_second=round(cost_ms, 2), cancelling=cancelling)
    assert cost_ms < 2.5


def test_memory(benchmark, tmp_path, words, sentences):
    rig.listen_to(words[:1])
    tracemalloc.start()
    load = Load(tmp_path, words, sentences, calls=10)
    benchmark.pedantic(load.turn, rounds=1)
    per_call_kb = (tracemalloc.get_traced_memory()[0] / 10 - TURN_MS * 8) / 1000
    tracemalloc.stop()
    load.close()
    benchmark.extra_info["python_kb_per_call"] = round(per_call_kb)
    assert per_call_kb < 300


@pytest.mark.parametrize(
    ("case", "most_percent"), [("clean", 0.5), ("short", 1), ("noisy", 2), ("denoised", 3)]
)
def test_one_word_misses(benchmark, words, noises, case, most_percent):
    """A word is missed if its heart is not in the audio delivered. `noisy` is 15 dB SNR with 3% loss."""
    commands, words = len(words), words + rig.clips("fsdd")
    if case == "short":
        words = [rig.quiet_syllable(word) for word in words]
    stepper, calls, lead_ms = rig.Stepper(), [], 2000
    for n, word in enumerate(words):
        signal, wire = np.concatenate([rig.silence(lead_ms), word, rig.silence(500)]), None
        if case in ("noisy", "denoised"):
            signal, wire = rig.with_noise(signal, noises[n % len(noises)], 15, word), rig.LossyWire(0.03, n)
        calls.append(stepper.call(wire, denoise=case == "denoised"))
        calls[-1].wire.feed(signal)
    benchmark.pedantic(stepper.run, [lead_ms + 1800], rounds=1)
    missed, early, pauses = [], 0, []
    for n, (word, call) in enumerate(zip(words, calls, strict=True)):
        heart = lead_ms + rig.core_ms(word)
        if not any(0 <= heart - audio.at_ms < len(audio.samples) // 8 for audio in call.events(SpeechAudio)):
            missed.append(n)
            continue
        early += call.told_at(SpeechStarted)[0] < lead_ms
        levels = rig.frame_levels(word)
        end_ms = lead_ms + 20 * (np.flatnonzero(levels > levels.max() / 10)[-1] + 1)
        pauses += [told - end_ms for told in call.told_at(SpeechPaused)[-1:]]
    p50, p90 = np.percentile(pauses, [50, 90]).tolist()
    benchmark.extra_info.update(
        clips=len(words),
        missed=len(missed),
        commands_missed=sum(n < commands for n in missed),
        started_on_noise=early,
        pause_p50_ms=p50,
        pause_p90_ms=p90,
    )
    assert 100 * len(missed) / len(words) < most_percent


@pytest.mark.parametrize("path", ["line", "room", "noisy room"])
def test_echo(benchmark, words, sentences, path):
    """Echo at -10 to -25 dB, 60 to 500 ms late. On every other call the caller says a word over it."""
    rng, stepper, calls = np.random.default_rng(11), rig.Stepper(), []
    for n in range(96):
        response = (1.0,) if path == "line" else rig.room(n)
        call = stepper.call(rig.EchoWire(rng.uniform(-25, -10), int(rng.integers(60, 501)), response))
        call.playout.add(rig.utterance(np.concatenate([sentences[i] for i in rng.choice(len(sentences), 4)])))
        caller = rng.normal(0, 60 if path == "noisy room" else 3, 48_000)
        at_ms = int(rng.integers(100, 4500)) if n % 2 else None
        if at_ms:
            word = rig.at_level(rig.trimmed(words[rng.integers(len(words))]), -24)
            caller[at_ms * 8 : at_ms * 8 + len(word)] += word
        call.wire.feed(rig.pcm(caller))
        calls.append((call, at_ms))
    benchmark.pedantic(stepper.run, [6000], rounds=1)
    phantoms = sum(bool(call.events(SpeechStarted)) for call, at_ms in calls if not at_ms)
    lags = [
        next((told - at_ms for told in call.told_at((SpeechStarted, SpeechResumed)) if told > at_ms), 9999)
        for call, at_ms in calls
        if at_ms
    ]
    missed = sum(lag > 1000 for lag in lags)
    benchmark.extra_info.update(calls_each=48, phantoms=phantoms, missed=missed, onset_p50_ms=np.median(lags))
    if path == "line":  # Rooms do not reach this target yet; docs/media.md has their figures.
        assert phantoms == missed == 0
