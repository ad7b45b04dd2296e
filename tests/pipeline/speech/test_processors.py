"""A profile's own Pipecat processors, in real sessions in virtual time."""

import asyncio

import numpy as np
import pytest
from pipecat.frames import frames
from pipecat.observers.base_observer import BaseObserver
from pipecat.processors.aggregators.sentence import SentenceAggregator
from pipecat.processors.audio.audio_buffer_processor import AudioBufferProcessor
from pipecat.processors.frame_processor import FrameProcessor

from haanji import HaanjiError, processors
from haanji.pipeline.dialogue.contract import Say
from haanji.pipeline.processors import PLACES, make_processors
from haanji.pipeline.voice import pipeline_runner, stages
from haanji.telephony.events import Answered, EndReason, Words
from tests.pipeline.voice.conftest import loud_is_speech, no_task_is_left  # noqa: F401
from tests.pipeline.voice.stage import GREETING, READ_BACK, Call, Script, greeted

MAIN_FRAME = {
    "audio_in": frames.InputAudioRawFrame,
    "transcripts": frames.TranscriptionFrame,
    "replies": frames.LLMTextFrame,
    "audio_out": frames.TTSAudioRawFrame,
}


class Edit(FrameProcessor):
    """Gives frames of one kind to `change`, which returns the frame to pass on, if any."""

    def __init__(self, kind=frames.Frame, change=lambda frame: frame, **options):
        super().__init__(**options)
        self.kind, self.change, self.seen = kind, change, []

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, self.kind):
            self.seen.append(frame)
            frame = self.change(frame)
            frame = await frame if asyncio.iscoroutine(frame) else frame
        if frame is not None:
            await self.push_frame(frame, direction)


def swap(old, new):
    def change(frame):
        frame.text = frame.text.replace(old, new)
        return frame

    return change


def script(*replies, **places):
    dialogue = Script(replies)
    factories = [processors(place)(lambda call, made=made: made) for place, made in places.items()]
    dialogue.processors = lambda: make_processors(factories, None)
    return dialogue


@pytest.mark.parametrize("kind", ["local", "stream"])
async def test_a_transcript_processor_changes_what_is_understood_and_sees_each_turn_once(kind):
    edit = Edit(frames.TranscriptionFrame, swap("aye", "yes"))
    async with greeted(dialogue=script(transcripts=[edit])) as call:
        call.ears.kind = kind
        await call.answer("aye")
        await call.hear_out()
        call.line.emit(Words("aye aye"))
        await call.wait(100)
    assert [heard.text for heard in call.dialogue.heard] == call.said("caller") == ["yes", "yes yes"]
    assert len(edit.seen) == 2


async def test_a_dropped_transcript_is_never_a_turn():
    async with greeted(dialogue=script(transcripts=[Edit(frames.TextFrame, lambda frame: None)])) as call:
        await call.say("yes")
        await call.wait(2000)
    assert not call.dialogue.heard and not call.said("caller")


async def test_a_reply_processor_changes_what_is_spoken_and_recorded():
    pieces = [
        Say(text, text, "en-IN", continues=text == "It costs two") for text in ("It costs two", "bucks.")
    ]
    edits = [SentenceAggregator(), Edit(frames.TextFrame, swap("two bucks", "₹170"))]
    async with Call(script(pieces, replies=edits)) as call:
        spoken, speak = [], call.speech.speak
        call.speech.speak = lambda phrase, *rest: (spoken.append(phrase.spoken), speak(phrase, *rest))
        call.line.emit(Answered())
        await call.hear_out()
        await call.answer("yes")
        await call.hear_out()
    assert call.said("agent") == [GREETING, "It costs ₹170."]
    assert spoken[-1] == "It costs one hundred seventy rupees."


async def test_the_vad_and_the_recogniser_hear_what_an_audio_processor_leaves():
    def mute(frame):
        return frames.InputAudioRawFrame(bytes(len(frame.audio)), 8000, 1) if muted else frame

    muted, edit = True, Edit(frames.InputAudioRawFrame, lambda frame: mute(frame))
    async with greeted(dialogue=script(audio_in=[edit])) as call:
        await call.say("no")
        await call.wait(1000)
        assert not call.ears.utterances
        muted = False
        await call.answer("yes")
        assert len(edit.seen) == pytest.approx(call.now_ms / 20, abs=5)  # Silence too.
    assert call.said("caller") == ["yes"]


async def test_the_caller_hears_what_an_audio_processor_makes_of_each_phrase():
    def quieter_at_16_khz(frame):
        samples = np.frombuffer(frame.audio, np.int16).repeat(2) // 10
        return frames.OutputAudioRawFrame(samples.tobytes(), 16000, 1)

    edit = Edit(frames.TTSAudioRawFrame, quieter_at_16_khz)
    async with greeted(dialogue=script(READ_BACK, audio_out=[edit])) as call:
        await call.answer("yes")
        await call.wait(1000)
        await call.answer("stop")
        await call.hear_out()
    assert 250 < np.abs(np.concatenate(call.wire._heard)).max() < 400
    assert [turn.interrupted for turn in call.log.turns if turn.role == "agent"] == [False, True, False]
    assert call.said("agent")[-1] == "Anything else I can do for you?"


async def test_pipecats_own_recorder_gets_both_sides():
    recorder, tracks = AudioBufferProcessor(num_channels=2), []
    recorder.add_event_handler("on_track_audio_data", lambda _, user, bot, *rest: tracks.extend((user, bot)))
    async with Call(script(audio_out=[recorder])) as call:
        await recorder.start_recording()
        call.line.emit(Answered())
        await call.hear_out()
        await call.answer("yes")
    assert len(tracks) == 2 and all(np.frombuffer(track, np.int16).max() > 1000 for track in tracks)


async def test_an_observer_sees_the_standard_frames_of_a_whole_call_and_no_backchannel_as_a_turn():
    class Observer(BaseObserver):
        async def on_push_frame(self, data):
            if data.first_push and data.direction.name == "DOWNSTREAM":
                seen.append(type(data.frame))

    seen = []
    async with greeted(dialogue=script(READ_BACK, replies=[Observer()])) as call:
        await call.answer("yes")
        await call.wait(600)
        await call.say("haan")
        await call.wait(1000)
        await call.answer("stop")
        await call.wait(200)
    kinds = "VADUserStartedSpeaking VADUserStoppedSpeaking BotStartedSpeaking BotStoppedSpeaking Interruption"
    kinds += " TTSStarted TTSText TTSStopped LLMFullResponseStart LLMFullResponseEnd Start"
    assert {*MAIN_FRAME.values(), *(getattr(frames, f"{kind}Frame") for kind in kinds.split())} <= set(seen)
    assert seen.index(frames.VADUserStoppedSpeakingFrame) < seen.index(frames.TranscriptionFrame)
    turns = [kind for kind in seen if kind.__name__.startswith("UserS")]
    assert turns == [frames.UserStartedSpeakingFrame, frames.UserStoppedSpeakingFrame] * 2


def broken(frame):
    raise ValueError("no such word")


async def stuck(frame):
    await asyncio.Future()


async def failed_call(dialogue):
    async with Call(dialogue) as call:
        call.line.emit(Answered())
        await call.hear_out()
        await call.say("yes")
        await call.wait(20_000)
    assert call.ending.reason is EndReason.FAILED
    return call


@pytest.mark.parametrize("direct", [False, True])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [(broken, "raised ValueError: no such word"), pytest.param(stuck, "hung", marks=pytest.mark.slow)],
)
@pytest.mark.parametrize("place", PLACES)
async def test_a_processor_that_fails_ends_its_call_with_an_apology(monkeypatch, place, fault, cause, direct):
    def once_answered(frame):
        return fault(frame) if place != "audio_in" or len(culprit.seen) > 30 else frame

    monkeypatch.setattr(stages, "HUNG_S", 1.0)
    monkeypatch.setattr(pipeline_runner, "CLOSE_TIMEOUT_S", 0.1)
    culprit = Edit(MAIN_FRAME[place], once_answered, name="Culprit", enable_direct_mode=direct)
    call = await failed_call(script(**{place: [Edit(), culprit, Edit()]}))
    assert f"the processor Culprit {cause}" in call.ending.detail
    assert call.said("agent")[-1] == "Sorry, goodbye."


@pytest.mark.slow
async def test_a_processor_that_swallows_every_frame_is_named(monkeypatch):
    monkeypatch.setattr(pipeline_runner, "START_TIMEOUT_S", 4.0)
    monkeypatch.setattr(pipeline_runner, "CLOSE_TIMEOUT_S", 0.1)
    call = await failed_call(script(replies=[Edit(), Edit(change=lambda frame: None, name="Culprit")]))
    assert "Culprit hung, or did not pass StartFrame on" in call.ending.detail


async def test_an_observer_that_raises_ends_its_call():
    class Observer(BaseObserver):
        async def on_push_frame(self, data):
            if isinstance(data.frame, frames.TranscriptionFrame):
                broken(data)

    call = await failed_call(script(replies=[Observer(name="Culprit")]))
    assert call.ending.detail == "the observer Culprit raised ValueError: no such word"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda call: [Edit], "is not an instance"),
        (lambda call: Edit(), "must return a list"),
        (lambda call: [Edit()] * 2, "make a new one"),
        (broken, "@processors broken failed: ValueError: no such word"),
    ],
)
def test_a_bad_factory_is_explained(make, cause):
    with pytest.raises(HaanjiError, match=cause):
        make_processors([processors("replies")(make)], None)


def test_a_misspelt_place_is_refused():
    with pytest.raises(HaanjiError, match="'transcripts'"):
        processors("transcript")
