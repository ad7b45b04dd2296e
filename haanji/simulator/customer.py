"""A customer who listens to a line, and says the next thing once the agent has finished."""

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from haanji.media.clock import MediaClock
from haanji.media.samples import FRAME_MS, FRAME_SAMPLES, RATE, Samples
from haanji.media.tones import key_tone
from haanji.telephony.line import AudioLine

AUDIBLE = 200
"""The smallest sample that counts as the agent's sound: 44 dB under full scale."""
AGENT_DONE_S = 0.9
"""Longer than any pause inside one of the agent's turns."""
PATIENT_DONE_S = 2.2
HANG_UP_S = 1.8
PATIENCE_S = 12.0
"""How long to wait for an agent who says nothing."""


@dataclass(frozen=True, slots=True)
class Exchange:
    """`gap_ms` runs from the step's last sound to the reply's first, at the ear; it is negative if the
    agent cut in, and None if no reply came."""

    step: int
    gap_ms: float | None


def last_sound(samples: Samples) -> int:
    """Where a clip's speech ends: its last 10 ms within 25 dB of the loudest and 10 dB over the quietest."""
    window = RATE // 100
    padded = np.pad(samples, (0, -len(samples) % window or window * (not len(samples))))
    power = np.square(padded.reshape(-1, window), dtype=np.float64).mean(axis=1)
    floor = min(max(power.max() / 316, np.percentile(power, 10) * 10), power.max() / 10)
    return min(len(samples), (int(np.flatnonzero(power >= floor)[-1]) + 1) * window)


class Customer:
    """Steps are clips, or keys to press. To the clock the customer is a wire, bridged to the line's."""

    unheard_ms = 0

    def __init__(
        self,
        line: AudioLine,
        clock: MediaClock,
        steps: Sequence[Samples | str],
        *,
        noise_db: float | None = None,
        loss: float = 0,
        seed: int = 0,
        patient: bool = False,
    ) -> None:
        """`noise_db` is the speech's level over white noise; `loss` the share of frames that go missing.

        A `patient` customer waits out the gaps that a busy machine can leave inside the agent's turn.
        """
        self.exchanges: list[Exchange] = []
        self.greeting_ms: float | None = None
        self._line, self._clock = line, clock
        self._done_s = PATIENT_DONE_S if patient else AGENT_DONE_S
        self._clips = deque(_keys(step) if isinstance(step, str) else step for step in steps)
        self._random = np.random.default_rng(seed)
        self._loss = loss
        self._noise = 0.0 if noise_db is None else _level(self._clips) / 10 ** (noise_db / 20)
        self._saying: Samples = np.zeros(0, np.int16)
        self._answered_at: float | None = None
        self._last_sound_at: float | None = None
        self._quiet_from = 0.0
        self._heard_agent = False
        self._finished = asyncio.Event()

    async def run(self) -> list[Exchange]:
        """Talk until the agent hangs up, or has answered the last step and waits."""
        bridge = self._clock.bridge(self._line.wire, self, on_error=lambda error: self._finished.set())
        self._line.ended.add_done_callback(lambda ended: self._finished.set())
        try:
            await self._line.answer()
            await self._finished.wait()
        finally:
            bridge.close()
            await self._line.hangup()
        return self.exchanges

    def send(self, frame: Samples | None, now: float) -> None:
        """Hear a frame."""
        if frame is None or frame.max() < AUDIBLE:
            return
        self._quiet_from = max(self._quiet_from, now + FRAME_MS / 1000)
        if self._heard_agent:
            return
        self._heard_agent = True
        first_sound_at = now + int(np.argmax(frame >= AUDIBLE)) / RATE
        if self._last_sound_at is not None:
            gap_ms = (first_sound_at - self._last_sound_at) * 1000
            self.exchanges[-1] = Exchange(self.exchanges[-1].step, gap_ms)
        elif self._answered_at is not None:
            self.greeting_ms = (first_sound_at - self._answered_at) * 1000

    def receive(self, now: float) -> Samples | None:
        """Say a frame."""
        if self._answered_at is None:
            self._answered_at = self._quiet_from = now
        if not len(self._saying):
            self._take_turn(now)
        frame, self._saying = self._saying[:FRAME_SAMPLES], self._saying[FRAME_SAMPLES:]
        if self._loss and self._random.random() < self._loss:
            return None
        if self._noise:
            noisy = self._random.normal(0, self._noise, FRAME_SAMPLES)
            noisy[: len(frame)] += frame
            return noisy.clip(-32768, 32767).astype(np.int16)
        return frame if len(frame) else None

    def clear(self) -> None:
        """An ear has no buffer."""

    def _take_turn(self, now: float) -> None:
        quiet_s = now - self._quiet_from
        if not self._clips:
            # A farewell is followed by the agent's own hang-up, so give it time to come.
            if quiet_s > (self._done_s + HANG_UP_S if self._heard_agent else PATIENCE_S):
                self._finished.set()
        elif quiet_s > (self._done_s if self._heard_agent else PATIENCE_S):
            clip = self._clips.popleft()
            self._saying = np.pad(clip, (0, -len(clip) % FRAME_SAMPLES))
            self._last_sound_at = now + last_sound(clip) / RATE
            self._quiet_from = now + len(clip) / RATE
            self._heard_agent = False
            self.exchanges.append(Exchange(len(self.exchanges), None))


def _keys(keys: str) -> Samples:
    pause = np.zeros(RATE // 10, np.int16)
    return np.concatenate([part for key in keys for part in (key_tone(key), pause)])


def _level(clips: Sequence[Samples]) -> float:
    sound = np.concatenate([np.ones(1), *clips])
    return float(np.sqrt(np.mean(sound[np.abs(sound) >= np.abs(sound).max() / 30] ** 2)))
