"""A real session, pipeline and playout in virtual time, with a caller whose words are known.

Each word is a burst of noise whose exact loudness names it, so the recogniser here gets words only from the
audio that really reached it. Real voices and real recognition are measured in bench/test_turns.py.
"""

import asyncio
from collections import Counter
from contextlib import asynccontextmanager
from itertools import groupby

import numpy as np
from pipecat.frames.frames import InputAudioRawFrame
from pipecat.processors.frame_processor import FrameProcessor

from haanji.media.g711 import PCMU
from haanji.media.memory import MemoryWire
from haanji.media.samples import FRAME_MS, FRAME_SAMPLES, SAMPLES_PER_MS
from haanji.pipeline.dialogue.contract import Hangup, Say
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.cues import join_pieces
from haanji.pipeline.language.understand import understand
from haanji.pipeline.processors import CallProcessors
from haanji.pipeline.record import MemoryLog
from haanji.pipeline.secrets import Secrets
from haanji.pipeline.speech.contract import (
    FlushFrame,
    HeardFrame,
    PartialFrame,
    SttFailedFrame,
    UtteranceFrame,
)
from haanji.pipeline.turns.settings import TurnSettings
from haanji.pipeline.voice.rehearsal import Humming, MemoryLine, Rehearsal
from haanji.telephony.events import Answered, EndReason
from haanji.telephony.line import LineInfo

LEVELS = np.unique(PCMU.decode(PCMU.encode(np.arange(400, 32000, dtype=np.int16))))
USUAL_LEVEL = 4000
GREETING = "Hello, this is an automated call. Do you have a minute?"
READ_BACK = [
    "You ordered one pair of aviator sunglasses for two thousand rupees.",
    "They go to fourteen Station Road in Pune.",
    "Shall I confirm the order?",
]
WHOLE_READ_BACK = " ".join(READ_BACK)


def say(text):
    return Say(text, text, "en-IN")


class Ears(FrameProcessor):
    """`kind` is `local`, which hears the whole utterance whenever it is asked, `stream`, which shows partial
    results and hears each commit's audio alone, or `blind`, a stream with no partial results."""

    def __init__(self):
        super().__init__(enable_direct_mode=True)
        self.vocabulary = {}
        self.kind, self.state = "local", "working"
        self.confidence, self.stop = None, ""
        self.utterances, self.commits = 0, []
        self._audio, self._committed, self._partial, self._number = b"", "", "", 0

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, UtteranceFrame):
            self._audio, self._committed, self._partial, self._number = b"", "", "", frame.utterance
            self.utterances += 1
        elif isinstance(frame, InputAudioRawFrame):
            self._audio += frame.audio
            if self.kind == "stream" and (text := self._so_far()) != self._partial:
                self._partial = text
                await self.push_frame(PartialFrame(self._number, text))
        elif not isinstance(frame, FlushFrame):
            await self.push_frame(frame, direction)
        elif self.state == "failed":
            await self.push_frame(SttFailedFrame("the socket closed"))
        elif self.state == "working":
            await self.push_frame(self._answer(frame))

    def _answer(self, flush):
        final = not flush.peek or (self.kind == "local" and flush.paused)
        text = self._committed if self.kind == "blind" and flush.peek else self._so_far()
        if not flush.peek:
            self.commits.append(self._words())
            text += self.stop
            if self.kind != "local":
                self._audio, self._committed = b"", text
        return HeardFrame(flush.flush_id, text, confidence=self.confidence, final=final)

    def _so_far(self):
        return join_pieces(self._committed, self._words())

    def _words(self):
        frames = np.abs(np.frombuffer(self._audio, np.int16)).reshape(-1, FRAME_SAMPLES)
        heard = []
        for level, run in groupby(int(row[0]) if row.min() == row.max() else 0 for row in frames):
            if level in self.vocabulary:
                word, duration_ms = self.vocabulary[level]
                if len(list(run)) * FRAME_MS >= 0.6 * duration_ms:
                    heard.append(word)
        return " ".join(filter(None, heard))


class Speech(Humming):
    def __init__(self):
        self.recogniser = Ears()
        self.prepared = []
        self.closed = False
        self.state = "working"
        self.stuck = []

    @property
    def stt(self):
        return self.recogniser

    def prepare(self, phrases):
        self.prepared += phrases

    def speak(self, phrase, sink, on_failure):
        if self.state == "working" or phrase in self.prepared:
            super().speak(phrase, sink, on_failure)
        elif self.state == "stuck":
            self.stuck.append(sink)
        else:
            asyncio.get_running_loop().call_soon(lambda: (on_failure("no voice is left"), sink.finish()))

    async def close(self):
        self.closed = True


class Script:
    """A dialogue that gives its replies in order, whatever it hears, and remembers what it was told.

    A reply is a list of texts, acts, expectations and events to wait for.
    """

    lang = "en-IN"
    vocabulary = None

    def __init__(self, replies, greeting=GREETING):
        self.greeting, self.secrets = greeting, Secrets()
        self.expectation = Expectation("yes_no")
        self.replies = list(replies)
        self.heard, self.speculated, self.history = [], [], []
        self.cues = Counter()
        self.unresolved = None

    def processors(self):
        return CallProcessors()

    def upcoming(self):
        return [say("Sorry, goodbye.")]

    def is_clear(self, heard):
        return understand(heard.text).clear

    def speculate(self, heard, *, final=False):
        self.speculated.append(heard.text)

    def respond(self, heard):
        self.heard.append(heard)
        return self._reply(self.replies.pop(0) if self.replies else ["Anything else I can do for you?"])

    def cue(self, cue):
        self.cues[cue] += 1
        nudge = ["Are you there? Shall I go on with it?"]
        replies = {
            "greeting": [self.greeting],
            "silence": nudge if self.cues[cue] == 1 else ["Goodbye.", Hangup(EndReason.SILENCE)],
            "screener": ["This is Priya, about an order."],
            "apology": ["Sorry, goodbye."],
            "time_limit": ["We are out of time."],
            "transfer_failed": ["Nobody is free. May we call back?"],
        }
        return self._reply(replies[cue])

    def played(self, text, *, interrupted):
        self.history.append((text, interrupted))

    async def close(self, last_words=None, *, unresolved_speech=False):
        self.last_words, self.unresolved = last_words, unresolved_speech
        return False

    async def _reply(self, items):
        for item in items:
            if isinstance(item, Expectation):
                self.expectation = item
            elif isinstance(item, asyncio.Event):
                await item.wait()
            elif isinstance(item, Exception):
                raise item
            else:
                yield say(item) if isinstance(item, str) else item


class Call(Rehearsal):
    def __init__(self, dialogue, wire=None, direction="outbound", recorder=None, log=None, **settings):
        self.dialogue, self.speech, self.log = dialogue, Speech(), log or MemoryLog()
        self.ears, self.wire = self.speech.recogniser, wire or MemoryWire()
        self._noise, self._level = np.random.default_rng(7), 0
        line = MemoryLine(self.wire, LineInfo("test", direction, "+919800000001"))
        super().__init__(line, dialogue, self.speech, self.log, TurnSettings(**settings), recorder)

    @property
    def agent(self):
        return self.session.turns.agent

    def begin_saying(self, text, word_ms=300, db=0):
        """An underscore is a sound with no word in it, such as a cough."""
        for word in text.split():
            wanted, sound = USUAL_LEVEL * 10 ** (db / 20), (word.strip("_"), word_ms)
            free = (level for level in LEVELS.tolist() if self.ears.vocabulary.get(level, sound) == sound)
            free = (level for level in free if level != self._level)
            self._level = level = min(free, key=lambda level: abs(np.log(level / wanted)))
            self.ears.vocabulary[level] = sound
            self.wire.feed((self._noise.choice([-1, 1], word_ms * SAMPLES_PER_MS) * level).astype(np.int16))

    async def say(self, text, word_ms=300, db=0):
        self.begin_saying(text, word_ms, db)
        await self.wait(self.wire.pending_ms)

    async def answer(self, text, db=0):
        """Speak, and wait until the reply has begun."""
        before = self.agent
        await self.say(text, db=db)
        assert await self.until(lambda: self.agent is not before and self.agent.started_ms, 6000)

    async def gap_ms(self, timeout_ms=6000):
        """From now until the caller hears a sound."""
        since_ms = self.now_ms
        await self.until(lambda: self.sounding, timeout_ms)
        return self.now_ms - since_ms

    async def stop_ms(self):
        since_ms = self.now_ms
        await self.until(lambda: not self.sounding, 6000)
        return self.now_ms - since_ms

    async def until_left(self, left_ms):
        await self.until(lambda: self.agent.ends_ms and self.agent.ends_ms - self.now_ms <= left_ms, 60_000)

    @property
    def sounding(self):
        return any(frame.any() for frame in self.wire._heard[-1:])

    def said(self, role):
        return [turn.text for turn in self.log.turns if turn.role == role]

    def events(self, kind):
        return [event for event in self.log.events if event["kind"] == kind]


@asynccontextmanager
async def greeted(*replies, dialogue=None, **options):
    """A call whose greeting has just been heard."""
    async with Call(dialogue or Script(replies), **options) as call:
        call.line.emit(Answered())
        await call.hear_out()
        await call.wait(200)
        yield call


@asynccontextmanager
async def reading_back(*replies, **options):
    """A call that is two seconds into a read-back of seven."""
    async with greeted(READ_BACK, *replies, **options) as call:
        await call.answer("yes")
        await call.wait(2000)
        call.dialogue.heard.clear()
        yield call
