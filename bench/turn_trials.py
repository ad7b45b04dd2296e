"""Single trials of turn-taking on recordings: a real session, G.711, VAD and recogniser, in virtual time."""

import asyncio
from collections import deque
from contextlib import asynccontextmanager
from dataclasses import replace
from statistics import median

import numpy as np
import soundfile

from haanji.logs import configure_logging
from haanji.media.g711 import PCMU
from haanji.media.jitter import JitterBuffer
from haanji.media.memory import MemoryWire
from haanji.media.samples import FRAME_MS, FRAME_SAMPLES, SAMPLES_PER_MS, SILENCE
from haanji.pipeline.record import MemoryLog
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.settings import SpeechSettings
from haanji.pipeline.turns.settings import TurnSettings
from haanji.pipeline.voice.rehearsal import Humming, MemoryLine, Rehearsal
from haanji.telephony.events import Answered
from tests.pipeline.dialogue.talk import talking
from tests.pipeline.voice.stage import Script
from tests.support import public_data


def clips(name, pattern):
    return [soundfile.read(path, dtype="int16")[0] for path in sorted(public_data(name).glob(pattern))]


def sound_ms(clip):
    """The first and last 10 ms that come within 25 dB of the loudest, and stand clear of the background."""
    power = clip[: len(clip) // 80 * 80].astype(float).reshape(-1, 80).var(axis=1)
    loud = np.flatnonzero(power >= min(power.max() / 2, max(power.max() / 316, 8 * np.percentile(power, 10))))
    return 10 * int(loud[0]), 10 * int(loud[-1] + 1)


def speech_rms(clip):
    start_ms, end_ms = sound_ms(clip)
    return float(clip[start_ms * SAMPLES_PER_MS : end_ms * SAMPLES_PER_MS].std())


def share(flags):
    return round(100 * sum(map(bool, flags)) / len(flags), 1)


def p50(values):
    values = [value for value in values if value is not None]
    return round(median(values)) if values else None


class PhoneWire(MemoryWire):
    """Adds what a line adds: steady noise, echo of the agent, and lost packets behind a jitter buffer."""

    def __init__(self, noise_rms=0.0, loss=0.0, echo_db=None, echo_ms=FRAME_MS, seed=0):
        super().__init__()
        self._random = np.random.default_rng(seed)
        self._noise_rms, self._loss = noise_rms, loss
        self._gain = 0 if echo_db is None else 10 ** (echo_db / 20)
        self._sent = deque([SILENCE] * (echo_ms // FRAME_MS))
        self._jitter, self._timestamp = JitterBuffer(), 0

    def send(self, frame, now):
        super().send(frame, now)
        self._sent.append(SILENCE if frame is None else PCMU.decode(PCMU.encode(frame)))

    def receive(self, now):
        spoken = super().receive(now)
        echo = self._sent.popleft() if self._sent else SILENCE  # Nothing is sent after a hang-up.
        mixed = (SILENCE if spoken is None else spoken) + self._gain * echo.astype(float)
        if self._noise_rms:
            mixed += self._random.normal(0, self._noise_rms, FRAME_SAMPLES)
        frame = PCMU.decode(PCMU.encode(mixed.clip(-32768, 32767).astype(np.int16)))
        if not self._loss:
            return frame
        if self._random.random() >= self._loss:
            self._jitter.push(self._timestamp, frame)
        self._timestamp += FRAME_SAMPLES
        return self._jitter.pull()


class Recorded(Humming):
    """Plays the phrases that it has audio for."""

    def __init__(self, speech, audio):
        super().__init__(speech)
        self._audio = audio

    def speak(self, phrase, sink, on_failure):
        if phrase.text in self._audio:
            sink.append(self._audio[phrase.text])
            sink.finish()
        else:
            super().speak(phrase, sink, on_failure)


class Brisk(Humming):
    """Gets through a long reply quickly, for trials of what comes after it."""

    def speak(self, phrase, sink, on_failure):
        super().speak(replace(phrase, text="a phrase"), sink, on_failure)


class Trial(Rehearsal):
    def __init__(self, engine, opening, expectation, wire, audio, settings):
        self.log, self.wire = MemoryLog(), wire or MemoryWire()
        self.dialogue = Script([], greeting=opening)
        self.dialogue.expectation = expectation or self.dialogue.expectation
        speech = Recorded(engine.for_call("en-IN", None, self.log), audio or {})
        super().__init__(MemoryLine(self.wire), self.dialogue, speech, self.log, TurnSettings(**settings))

    @property
    def turns(self):
        return self.session.turns

    def events(self, *kinds):
        return [event for event in self.log.events if event["kind"] in kinds]


@asynccontextmanager
async def trial(engine, opening="Ready?", expectation=None, wire=None, audio=None, **settings):
    """A call that has been greeted with `opening`."""
    async with Trial(engine, opening, expectation, wire, audio, settings) as call:
        call.line.emit(Answered())
        await call.hear_out()
        await call.wait(200)
        yield call


@asynccontextmanager
async def order_call(engine, *, greeted=True):
    """The real order-confirmation profile, just after its greeting or else just answered."""
    async with talking(greet=False) as talk:
        speech, line = Brisk(engine.for_call("en-IN", None, talk.log)), MemoryLine(MemoryWire())
        async with Rehearsal(line, talk.dialogue, speech, talk.log, TurnSettings()) as call:
            line.emit(Answered())
            if greeted:
                await call.hear_out()
            await call.wait(200)
            yield talk, call


async def say(call, clip):
    """Plays a clip, and hears out any reply to it."""
    call.line.wire.feed(clip)
    await call.wait(call.line.wire.pending_ms + 200)
    await call.until(lambda: not call.session.turns.speech_pending, 6000)
    await call.until(lambda: call.session.turns.agent.over, 20_000)
    await call.wait(200)


def at_rms(clip, rms):
    return (clip * (rms / speech_rms(clip))).clip(-32768, 32767).astype(np.int16)


async def each(run, cases):
    """A few at once, so that the recogniser's process works while this one does."""
    places = asyncio.Semaphore(3)

    async def one(case):
        async with places:
            return await run(case)

    return await asyncio.gather(*map(one, cases))


def measure(benchmark, trials):
    """Run `trials(engine)` once, and report the figures that it returns."""

    async def main():
        async with SpeechEngine(SpeechSettings(), real_time=False) as engine:
            return await trials(engine)

    configure_logging()
    figures = benchmark.pedantic(lambda: asyncio.run(main()), rounds=1)
    benchmark.extra_info.update(figures)
    print(figures)
    return figures
