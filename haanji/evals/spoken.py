"""Scenarios with sound: `audio` steps in virtual time, and whole calls over loopback SIP."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import soundfile

from haanji.evals.scenario import Skip, Step
from haanji.media.clock import MediaClock
from haanji.media.resample import resample
from haanji.media.samples import Samples
from haanji.pipeline.dialogue.contract import Dialogue
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.speakable import speakable
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.record import CallLog, Ending
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.settings import CUSTOMER_VOICE
from haanji.pipeline.voice.rehearsal import Step as RehearsalStep
from haanji.pipeline.voice.rehearsal import rehearse
from haanji.pipeline.voice.session import VoiceSession
from haanji.telephony.events import Digit, Words

if TYPE_CHECKING:
    from haanji.evals.scenario import Voice
    from haanji.settings import Settings

MAX_CLIP_S = 120


def read_clip(path: Path) -> Samples:
    """Any file that libsndfile reads, as 8 kHz mono."""
    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            if sound.frames > MAX_CLIP_S * sound.samplerate:
                raise HaanjiError(f"{path}: the clip is longer than the limit of {MAX_CLIP_S} s")
            mono = sound.read(dtype="float32", always_2d=True).mean(axis=1)
            rate = sound.samplerate
    except OSError as error:
        raise HaanjiError(f"{path}: {error.strerror}") from None
    except soundfile.LibsndfileError as error:
        raise HaanjiError(f"{path}: {error.error_string} Use WAV, FLAC, Ogg or MP3.") from None
    if not len(mono):
        raise HaanjiError(f"{path}: the clip is empty")
    return resample((mono * 32768).round().clip(-32768, 32767).astype(np.int16), rate)


class Speaker:
    def __init__(self, engine: SpeechEngine, clock: MediaClock) -> None:
        self._engine = engine
        self._clock = clock

    def check(self, profile: Profile, lang: str) -> None:
        try:
            self._engine.check(lang, profile.spec.speech)
        except HaanjiError as error:
            raise Skip(str(error)) from None

    async def rehearse(
        self, steps: Sequence[Step], profile: Profile, dialogue: Dialogue, log: CallLog
    ) -> Ending:
        taken: list[RehearsalStep] = []
        for step in steps:
            if step.audio:
                taken.append(await asyncio.to_thread(read_clip, step.audio))
            else:
                taken += map(Digit, step.press) if step.press else [Words(step.say or "")]
        speech = self._engine.for_call(dialogue.lang, profile.spec.speech, log)
        return await rehearse(dialogue, speech, log, profile.spec.turns, taken)

    async def _sound(self, step: Step, lang: str) -> Samples | str:
        if step.audio:
            return await asyncio.to_thread(read_clip, step.audio)
        if step.say and step.say.strip():
            if not lang.startswith("en"):
                raise Skip(f"the simulated caller has no voice for {lang}: give it `audio` steps")
            return await self._engine.synthesize(speakable(step.say, lang), lang, CUSTOMER_VOICE)
        return step.press or np.zeros(1, np.int16)

    async def call(
        self, steps: Sequence[Step], profile: Profile, dialogue: Dialogue, log: CallLog, voice: "Voice"
    ) -> Ending:
        from haanji.simulator.customer import Customer
        from haanji.simulator.phone import loopback_lines

        sounds = [await self._sound(step, dialogue.lang) for step in steps]
        async with loopback_lines() as (agent_line, customer_line):
            speech = self._engine.for_call(dialogue.lang, profile.spec.speech, log)
            session = VoiceSession(agent_line, dialogue, speech, self._clock, log, profile.spec.turns)
            customer = Customer(customer_line, self._clock, sounds, noise_db=voice.noise_db, loss=voice.loss)
            return (await asyncio.gather(session.run(), customer.run()))[0]


@asynccontextmanager
async def open_speaker(settings: "Settings", *, real_time: bool) -> AsyncIterator[Speaker]:
    clock = MediaClock()
    async with SpeechEngine(settings.speech, settings.keys, real_time=real_time) as engine:
        if real_time:
            clock.start()
        try:
            yield Speaker(engine, clock)
        finally:
            clock.close()
