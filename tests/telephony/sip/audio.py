"""Tones to send through a call, and how to tell that they arrived. G.711 here is libsndfile's, not ours."""

import asyncio
import io

import numpy as np
import soundfile

from haanji.media.samples import FRAME_SAMPLES, RATE

SUBTYPES = {0: "ULAW", 8: "ALAW"}


def tone(hz, frames, first=0):
    times = np.arange(first * FRAME_SAMPLES, (first + frames) * FRAME_SAMPLES) / RATE
    return (8000 * np.sin(2 * np.pi * hz * times)).astype(np.int16)


def encode(samples, payload_type):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, RATE, format="RAW", subtype=SUBTYPES[payload_type])
    return buffer.getvalue()


def decode(data, payload_type):
    options = {"format": "RAW", "subtype": SUBTYPES[payload_type], "samplerate": RATE, "channels": 1}
    return soundfile.read(io.BytesIO(data), dtype="int16", **options)[0]


def frames_of(hz, samples, purity=0.95):
    """How many 20 ms frames are loud and nearly all `hz`. The wrong codec or key leaves none."""
    frames = np.asarray(samples, float)[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES]
    frames = frames.reshape(-1, FRAME_SAMPLES)
    power = np.abs(np.fft.rfft(frames)) ** 2
    pure = power[:, hz * FRAME_SAMPLES // RATE] > purity * power.sum(axis=1)
    return int(np.sum(pure & (frames.std(axis=1) > 4000)))


class Pump:
    """Does the shared clock's job for one line: plays it a tone and keeps what it hears."""

    def __init__(self, line, hz):
        self._heard = [np.zeros(0, np.int16)]
        self.task = asyncio.create_task(self._run(line, hz))

    @property
    def heard(self):
        return np.concatenate(self._heard)

    async def _run(self, line, hz):
        loop = asyncio.get_running_loop()
        started, index = loop.time(), 0
        while not line.ended.done():
            if (frame := line.wire.receive(loop.time())) is not None:
                self._heard.append(frame.copy())
            line.wire.send(tone(hz, 1, index), loop.time())
            index += 1
            await asyncio.sleep(started + index * 0.02 - loop.time())
