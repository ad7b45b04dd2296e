import asyncio

import numpy as np
import pytest
from pipecat.audio.mixers.base_audio_mixer import BaseAudioMixer
from pipecat.frames.frames import (
    BotStartedSpeakingFrame,
    BotStoppedSpeakingFrame,
    EndFrame,
    InputAudioRawFrame,
    InputDTMFFrame,
    InterruptionFrame,
    OutputAudioRawFrame,
    OutputDTMFFrame,
    VADUserStartedSpeakingFrame,
    VADUserStoppedSpeakingFrame,
)
from pipecat.transports.base_transport import TransportParams

from haanji.media.events import Tone
from haanji.media.tones import key_tone
from haanji.telephony.events import Answered, Digit, Ended, EndReason
from tests.media.rig import Stepper, at_level, clips, silence, sine
from tests.pipeline.bots.rig import Call, phrase, sounding_ms
from tests.telephony.sip.audio import frames_of


@pytest.mark.parametrize("rate", [8000, 16000, 24000, 44100])
async def test_the_caller_is_heard_at_the_pipelines_rate_without_delay(rate):
    async with Call().running(audio_in_sample_rate=rate) as call:
        call.wire.feed(sine(400, 1000))
        await call.wait(1000)
    frames = call.tap.of(InputAudioRawFrame)
    audio = np.frombuffer(b"".join(frame.audio for frame in frames), np.int16)
    assert {frame.sample_rate for frame in frames} == {rate} and len(frames) == 50
    assert len(audio) == pytest.approx(rate, abs=rate * 0.003)
    assert np.abs(np.fft.rfft(audio, rate)).argmax() == 400


@pytest.mark.parametrize("rate", [8000, 22050, 24000])
@pytest.mark.parametrize("as_speech", [True, False])
async def test_an_end_frame_hangs_up_after_the_last_sample(rate, as_speech):
    async with Call(buffer_ms=200).running(audio_out_sample_rate=rate) as call:
        raw = [OutputAudioRawFrame(sine(700, 1030, rate=rate).tobytes(), rate, 1)]
        await call.worker.queue_frames([*(phrase(1030, rate=rate) if as_speech else raw), EndFrame()])
        await call.until(call.line.ended.done)
    assert sounding_ms(call.wire.heard()) == (1030, 0)
    assert call.transport.ended.reason is EndReason.COMPLETED


async def test_long_speech_has_no_gap():
    async with Call().running() as call:
        await call.worker.queue_frames(phrase(11_000))
        await call.until(lambda: call.tap.of(BotStoppedSpeakingFrame))
    assert sounding_ms(call.wire.heard()) == (11_000, 0)


@pytest.mark.parametrize("buffer_ms", [0, 400])
async def test_the_bot_is_speaking_until_the_caller_has_heard_it(buffer_ms):
    async with Call(buffer_ms).running() as call:
        await call.worker.queue_frames(phrase(1000))
        await call.until(lambda: call.tap.of(BotStoppedSpeakingFrame))
    first_ms, last_ms = np.flatnonzero(np.abs(call.wire.heard()) > 2000)[[0, -1]] / 8
    assert 0 <= first_ms - buffer_ms - call.tap.time_of(BotStartedSpeakingFrame) + 20 <= 60
    assert 0 <= call.tap.time_of(BotStoppedSpeakingFrame) - last_ms <= 80


@pytest.mark.parametrize("buffer_ms", [0, 400])
async def test_an_interruption_silences_the_bot_at_once_and_it_can_speak_again(buffer_ms):
    async with Call(buffer_ms).running() as call:
        await call.worker.queue_frames(phrase(5000))
        await call.wait(1000)
        await call.worker.queue_frame(InterruptionFrame())
        await call.wait(600)
        assert np.flatnonzero(call.wire.heard() > 2000)[-1] / 8 <= 1060
        assert call.tap.of(BotStoppedSpeakingFrame)
        await call.worker.queue_frames(phrase(400, hz=1000))
        await call.wait(1000)
    assert frames_of(1000, call.wire.heard()) >= 19


async def test_uninterruptible_speech_is_played_whole():
    async with Call().running() as call:
        frames = phrase(1000)
        frames[1].interruptible = False
        await call.worker.queue_frames(frames)
        await call.wait(400)
        await call.worker.queue_frame(InterruptionFrame())
        await call.wait(1000)
    assert sounding_ms(call.wire.heard()) == (1000, 0)


async def test_a_mixer_plays_at_the_pace_of_the_line():
    class Hum(BaseAudioMixer):
        mixed = 0

        async def start(self, sample_rate): ...
        async def stop(self): ...
        async def process_frame(self, frame): ...
        async def mix(self, audio):
            self.mixed += 1
            return sine(400, 40, rate=24000).tobytes()

    hum = Hum()
    async with Call(params=TransportParams(audio_out_mixer=hum)).running() as call:
        await call.wait(2000)
    assert frames_of(400, call.wire.heard()) >= 95 and hum.mixed <= 55


async def test_keys_arrive_once_whether_signalled_or_as_tones():
    async with Call().running() as call:
        call.line.emit(Digit("5"))
        call.wire.feed(np.concatenate([key_tone("5"), silence(600), key_tone("#"), silence(100)]))
        call.line.emit(Digit("A"))  # Pipecat has no such key.
        await call.wait(1200)
    assert [frame.button.value for frame in call.tap.of(InputDTMFFrame)] == ["5", "#"]


async def test_keys_are_sent_as_tones_after_the_speech_before_them():
    async with Call().running() as call:
        await call.worker.queue_frames([*phrase(400, hz=300), OutputDTMFFrame.from_string("11#"), EndFrame()])
        await call.until(call.line.ended.done)
    stepper = Stepper()
    far_end = stepper.call()
    far_end.wire.feed(call.wire.heard())
    stepper.run(far_end.wire.pending_ms + 100)
    keys = [event for event in far_end.events(Tone) if event.digit]
    assert [key.digit for key in keys] == ["1", "1", "#"] and keys[0].at_ms > 500


@pytest.mark.parametrize("vad", [True, False])
async def test_the_clocks_vad_marks_real_words_only_when_asked(vad):
    word = at_level(clips("speech-commands/yes", step=1000)[0], -24)
    async with Call().running(vad=vad) as call:
        call.wire.feed(np.concatenate([silence(500), word, silence(1500), word]))
        await call.wait(call.wire.pending_ms + 600)
    heard_ms = sum(frame.num_frames for frame in call.tap.of(InputAudioRawFrame)) / 16
    assert call.now_ms - 100 < heard_ms <= call.now_ms
    marks = call.tap.of(VADUserStartedSpeakingFrame | VADUserStoppedSpeakingFrame)
    assert [type(mark) for mark in marks] == [
        VADUserStartedSpeakingFrame,
        VADUserStoppedSpeakingFrame,
    ] * 2 * vad


async def test_what_was_pressed_and_said_before_the_pipeline_started_is_kept():
    call = Call()
    call.line.emit(Answered())
    await call.wait(3000)
    call.line.emit(Digit("1"))
    call.wire.feed(sine(300, 1000))
    await call.wait(2000)
    async with call.running(audio_in_sample_rate=8000):
        await call.until(lambda: len(call.tap.of(InputAudioRawFrame)) >= 115)
    audio = np.frombuffer(b"".join(frame.audio for frame in call.tap.of(InputAudioRawFrame)), np.int16)
    assert frames_of(300, audio[: 115 * 160]) == 50 and call.tap.of(InputDTMFFrame)


@pytest.mark.parametrize("caller_leaves", [True, False])
async def test_the_usual_events_fire(caller_leaves):
    call, events = Call(), []
    for name in ("on_client_connected", "on_client_disconnected"):
        call.transport.add_event_handler(name, lambda _, client, name=name: events.append((name, client)))
    async with call.running():
        await call.until(lambda: events)
        if caller_leaves:
            call.line.emit(Ended(EndReason.CALLER_HANGUP))
            await call.wait(100)
        await call.worker.queue_frames([*phrase(60_000 if caller_leaves else 100), EndFrame()])
        await call.until(call.task.done)
    expected = ["on_client_connected", "on_client_disconnected"][: 1 + caller_leaves]
    assert events == [(name, call.line.info) for name in expected]


async def test_with_no_handler_a_hang_up_ends_the_pipeline():
    async with Call().running() as call:
        await call.worker.queue_frames(phrase(60_000))
        await call.wait(200)
        call.line.emit(Ended(EndReason.CALLER_HANGUP))
        await asyncio.wait_for(asyncio.shield(call.task), 30)
    assert call.clock.calls == 0 and asyncio.all_tasks() == {asyncio.current_task()}
