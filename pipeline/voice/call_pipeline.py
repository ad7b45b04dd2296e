"""One call's Pipecat pipeline.

    input, [audio_in], vad, stt, transcriber, [transcripts], turns, [replies], tts, [audio_out], output

A profile's processors stand at the places in brackets. Frames travel through a place only if something has
asked to see them. Otherwise silence stays in the media clock, words go straight to the turn logic, and a
phrase's audio goes straight to playout. With no processors at all, only `stt` and `turns` are built.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from pipecat.frames import frames
from pipecat.frames.frames import Frame
from pipecat.processors.frame_processor import FrameProcessor

from haanji.media.events import (
    ChannelEvent,
    SpeechEnded,
    SpeechResumed,
    SpeechStarted,
    UtteranceHeard,
    UtteranceStarted,
)
from haanji.media.wire import Wire
from haanji.pipeline.dialogue.contract import Reply, Say
from haanji.pipeline.processors import PLACES, CallProcessors
from haanji.pipeline.speech.contract import (
    AudioSink,
    CallSpeech,
    FlushFrame,
    HeardFrame,
    PartialFrame,
    SttFailedFrame,
    UtteranceFrame,
)
from haanji.pipeline.voice.audio_frames import AgentAudio, CallerAudio
from haanji.pipeline.voice.pipeline_runner import PipelineRunner
from haanji.pipeline.voice.stages import PipelineStage
from haanji.pipeline.voice.text_frames import Replies, Transcripts

Listener = Callable[[HeardFrame | PartialFrame | SttFailedFrame], None]


class CallPipeline:
    """Stands between a voice session and its speech. `on_failure` hears why a profile's processors failed."""

    def __init__(
        self,
        speech: CallSpeech,
        wire: Wire,
        added: CallProcessors,
        vocabulary: Path | None,
        listener: Listener,
        on_failure: Callable[[str], None],
    ) -> None:
        self.wire = wire
        """The line's audio as the VAD must hear it."""
        self._speech = speech
        self._listener = listener
        self._watched = bool(added)
        self._runner = runner = PipelineRunner(on_failure)
        self.started = runner.started
        self._caller_has_floor = self._caller_speaks = self._agent_speaks = False
        self._transcripts: Transcripts | None = None
        self._replies: Replies | None = None
        self._audio_out: AgentAudio | None = None
        if added:
            runner.start(self._build(added, vocabulary), added)
        else:
            runner.start([speech.stt, PipelineStage("turns", self._take_words)], added)

    @property
    def busy(self) -> bool:
        return self._runner.busy

    def send(self, frame: Frame) -> None:
        """Gives the STT stage a frame. It gets only the speech, so that no silence is paid for."""
        if self._transcripts and isinstance(frame, UtteranceFrame):
            self._transcripts.begin_utterance()
        elif self._caller_speaks and isinstance(frame, FlushFrame) and (frame.paused or not frame.peek):
            self._caller_is_speaking(False)  # As in Pipecat, that comes before the final words.
        self._runner.send(self._speech.stt.queue_frame, frame)

    def typed(self, text: str, lang: str | None, then: Callable[[str], None]) -> None:
        """Calls `then` with words that came as text, once the profile's processors have seen them."""
        if self._transcripts:
            self._transcripts.begin_utterance()
            self._transcripts.process(text, lang, then)
        else:
            then(text)

    def replies(self, reply: Reply) -> Reply:
        return self._replies.process(reply) if self._replies else reply

    def prepare(self, phrases: Sequence[Say]) -> None:
        self._speech.prepare(phrases)

    def speak(self, phrase: Say, sink: AudioSink, on_failure: Callable[[str], None]) -> None:
        self._speech.speak(phrase, self._audio_out.sink(sink) if self._audio_out else sink, on_failure)

    def hush(self) -> None:
        self._speech.hush()
        if self._watched:
            self._runner.send(self._turns.push_frame, frames.InterruptionFrame())
            self._agent_is_speaking(False)
        if self._audio_out:
            self._audio_out.hush()

    def sound(self, event: ChannelEvent, *, agent_has_more: bool) -> None:
        if not self._watched:
            return
        match event:
            case SpeechStarted() | SpeechResumed() | SpeechEnded():
                self._caller_is_speaking(not isinstance(event, SpeechEnded))
            case UtteranceStarted() | UtteranceHeard():
                self._agent_is_speaking(agent_has_more)

    def caller_has_floor(self, has_it: bool) -> None:
        if self._watched and has_it != self._caller_has_floor:
            self._caller_has_floor = has_it
            kind = frames.UserStartedSpeakingFrame if has_it else frames.UserStoppedSpeakingFrame
            self._broadcast(self._turns, kind())

    async def close(self) -> None:
        self._listener = lambda frame: None  # The session holds this object, so that would be a cycle.
        await self._runner.close()

    def remains(self) -> list[object]:
        return self._runner.remains

    def _build(self, added: CallProcessors, vocabulary: Path | None) -> list[FrameProcessor]:
        runner = self._runner
        source, transcriber, tts = (
            PipelineStage("input"),
            PipelineStage("transcriber", self._take_words),
            PipelineStage("tts"),
        )
        self._vad, self._turns, self._output = (
            PipelineStage("vad"),
            PipelineStage("turns"),
            PipelineStage("output"),
        )
        ends = (source, self._vad), (transcriber, self._turns), (self._turns, tts), (tts, self._output)
        places = {
            name: runner.place(first, added.places[name], last)
            for name, (first, last) in zip(PLACES, ends, strict=True)
        }
        # The caller's audio goes on to the end, for processors that record both sides.
        if added.watch("audio_in") or added.watch("audio_out"):
            pass_on = partial(runner.send, tts.push_frame) if added.places["audio_out"] else lambda _: None
            self.wire = CallerAudio(
                self.wire, places["audio_in"], pass_on, changes=bool(added.places["audio_in"])
            )
        if added.watch("transcripts"):
            self._transcripts = Transcripts(places["transcripts"])
        if added.watch("replies"):
            self._replies = Replies(places["replies"], vocabulary)
        if added.watch("audio_out"):
            self._audio_out = AgentAudio(places["audio_out"])
        audio_in, transcripts, replies, audio_out = added.places.values()
        heard = [source, *audio_in, self._vad, self._speech.stt, transcriber, *transcripts]
        return [*heard, self._turns, *replies, tts, *audio_out, self._output]

    def _take_words(self, frame: Frame) -> bool:
        if not isinstance(frame, HeardFrame | PartialFrame | SttFailedFrame):
            return False
        if self._transcripts and not isinstance(frame, SttFailedFrame):
            self._transcripts.hear(frame, self._listener)
        else:
            self._listener(frame)
        return True

    def _caller_is_speaking(self, speaking: bool) -> None:
        if speaking != self._caller_speaks:
            self._caller_speaks = speaking
            kind = frames.VADUserStartedSpeakingFrame if speaking else frames.VADUserStoppedSpeakingFrame
            self._broadcast(self._vad, kind())

    def _agent_is_speaking(self, speaking: bool) -> None:
        if speaking != self._agent_speaks:
            self._agent_speaks = speaking
            kind = frames.BotStartedSpeakingFrame if speaking else frames.BotStoppedSpeakingFrame
            self._broadcast(self._output, kind())

    def _broadcast(self, stage: PipelineStage, frame: Frame) -> None:
        self._runner.send(stage.broadcast_frame_instance, frame)
        self._runner.check()
