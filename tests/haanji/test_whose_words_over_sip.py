"""Whose words count, over real SIP and RTP with real recognition. The agent hums, to keep the calls short."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

import numpy as np
import pytest

from haanji.media.clock import MediaClock
from haanji.media.utterance import Utterance
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.settings import CUSTOMER_VOICE, SpeechSettings
from haanji.pipeline.turns.settings import TurnSettings
from haanji.pipeline.voice.rehearsal import Humming
from haanji.pipeline.voice.session import VoiceSession
from haanji.simulator.phone import loopback_lines
from haanji.telephony.events import EndReason
from tests.pipeline.dialogue.talk import talking

pytestmark = pytest.mark.slow


class Brisk(Humming):
    def speak(self, phrase, sink, on_failure):
        super().speak(replace(phrase, text="three short words"), sink, on_failure)


class SipCall:
    def __init__(self, engine, clock, line, session, talk):
        self._engine, self.line, self.turns, self.talk = engine, line, session.turns, talk
        self._playout = clock.open(line.wire, lambda event: None, listen=False).playout
        self.running = asyncio.create_task(session.run())

    async def clip(self, words, db=0):
        """The words, with a moment's silence after them."""
        samples = await self._engine.synthesize(words, voice=CUSTOMER_VOICE) * 10 ** (db / 20)
        return np.pad(samples[: np.flatnonzero(np.abs(samples) > samples.max() / 100)[-1]], (0, 320))

    async def play(self, clip):
        self._playout.add(utterance := Utterance())
        utterance.append(clip.astype(np.int16))
        utterance.finish()
        await self.until(lambda: utterance.complete)

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not (condition() or self.running.done()):
                await asyncio.sleep(0.005)

    async def hear_out(self, asked=None):
        await self.until(lambda: self.turns.agent is not asked and self.turns.agent.started_ms)
        await self.until(lambda: self.turns.agent.over)

    async def answer(self, clip):
        asked = self.turns.agent
        await self.play(clip)
        await self.hear_out(asked)

    async def hang_up(self):
        await self.line.hangup()
        return await self.running


@pytest.fixture
async def ringing(monkeypatch):
    monkeypatch.setattr("haanji.pipeline.voice.session.LAST_WORDS_TIMEOUT_S", 30)  # A machine may be busy.

    @asynccontextmanager
    async def call():
        async with loopback_lines() as (ours, theirs), talking(greet=False) as talk:
            speech = Brisk(engine.for_call("en-IN", None, talk.log))
            session = VoiceSession(ours, talk.dialogue, speech, clock, talk.log, TurnSettings(silence_s=60))
            sip_call = SipCall(engine, clock, theirs, session, talk)
            try:
                yield sip_call
            finally:
                await sip_call.hang_up()

    clock = MediaClock()
    async with SpeechEngine(SpeechSettings(), real_time=False) as engine:
        await engine.transcribe(np.zeros(800, np.int16))
        clock.start()
        yield call
        clock.close()


async def test_a_faint_yes_is_asked_again_and_the_callers_own_counts_even_with_a_bye_right_after(ringing):
    async with ringing() as call:
        own, faint = await call.clip("Yes."), await call.clip("Yes.", db=-15)
        await call.line.answer()
        await call.hear_out()
        await call.answer(own)
        await call.answer(faint)
        assert call.talk.outcome is None
        await call.play(own)
        await call.hang_up()
    assert call.talk.outcome == "confirmed"


async def test_an_opt_out_over_the_greeting_counts_after_a_hang_up(ringing):
    async with ringing() as call:
        opt_out = await call.clip("Please do not call me again.")
        await call.line.answer()
        await call.until(lambda: call.turns.agent.started_ms)
        await call.play(opt_out)
        await call.hang_up()
    assert len(call.talk.done("do_not_call")) == 1


async def test_a_driver_is_a_person_and_the_mailbox_behind_a_screener_is_not(ringing):
    async with ringing() as call:
        driving = await call.clip("I can't take your call now because I'm driving.")
        await call.line.answer()
        await call.hear_out()
        await call.answer(driving)
        assert (await call.hang_up()).reason in (EndReason.CALLER_HANGUP, EndReason.COMPLETED)
    async with ringing() as call:
        ask = await call.clip("The person you are calling is busy. Please say your name.")
        away = await call.clip("This person is not available. Please leave a message after the tone.")
        await call.line.answer()
        await call.answer(ask)
        await call.play(away)
        await call.until(lambda: False)
        assert (await call.running).reason is EndReason.VOICEMAIL
    assert "sunglasses" not in repr(call.talk.log.turns)
