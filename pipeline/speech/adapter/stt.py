"""Hosts a Pipecat STT service: a streaming one for a whole call, or a segmented one for each request."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import numpy as np
from pipecat.audio.utils import pcm_to_wav
from pipecat.frames.frames import (
    Frame,
    InputAudioRawFrame,
    InterimTranscriptionFrame,
    STTMetadataFrame,
    TranscriptionFrame,
    UserStartedSpeakingFrame,
    UserStoppedSpeakingFrame,
    VADUserStartedSpeakingFrame,
    VADUserStoppedSpeakingFrame,
)
from pipecat.services.stt_service import SegmentedSTTService, STTService

from haanji.media.resample import resample
from haanji.media.samples import RATE, SAMPLES_PER_MS
from haanji.pipeline.failover import ProviderError, describe
from haanji.pipeline.speech.adapter.host import Hosts, ServiceHost
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.recognition import CallerUtterance, Transcription

_BYTES_PER_MS = 2 * SAMPLES_PER_MS
_SHORTEST_COMMIT = 320 * _BYTES_PER_MS  # Vendors refuse to commit very little audio.
_LARGEST_SEND = 500 * _BYTES_PER_MS
_SILENCE = bytes(250 * _BYTES_PER_MS)
_SEGMENT_TAIL_MS = 300  # Models drop a last word that touches the end of the recording.
_MARGIN = 10 * SAMPLES_PER_MS
_UPKEEP_S = 0.6
_POLL_S = 0.1
_UNMARKED_S = 1.0
_IDLE_S = 1.5


def _words(frame: TranscriptionFrame | InterimTranscriptionFrame) -> Transcription:
    confidence = frame.result.get("confidence") if isinstance(frame.result, dict) else None
    lang = frame.language and str(frame.language)
    return Transcription.of(frame.text, lang, confidence if isinstance(confidence, float) else None)


class SegmentedStt(ServiceHost[SegmentedSTTService]):
    """Gives the service whole recordings. It has answered when `run_stt` ends, with words or without."""

    _heard = Transcription()

    async def transcribe(self, pcm: bytes) -> Transcription:
        service = await self.service()
        samples = np.pad(np.frombuffer(pcm, np.int16), (0, _SEGMENT_TAIL_MS * SAMPLES_PER_MS))
        audio = resample(samples, RATE, service.sample_rate).tobytes()
        if service.wants_wav_segments:
            audio = pcm_to_wav(audio, service.sample_rate)
        self._heard = Transcription()
        await service.process_generator(service.run_stt(audio))
        self.check()
        return self._heard

    def on_frame(self, frame: Frame) -> None:
        if isinstance(frame, TranscriptionFrame):
            # Such a service reports the language that it was told, not one that it heard.
            words = _words(frame)
            self._heard = self._heard.then(Transcription(words.text, None, words.confidence))


class StreamingStt(ServiceHost[STTService]):
    """Implements `SttSession`. Speech is sent as it comes, and a commit is Pipecat's "user stopped speaking".

    A commit is answered by a `finalized` transcript. Many services never mark one, so a final transcript with
    no interim after it also counts, once no more has come for a while.
    """

    streams = True

    def __init__(
        self, hosts: Hosts, provider: Provider, make: Callable[[], Awaitable[STTService]], deadline_s: float
    ) -> None:
        super().__init__(hosts, provider, make)
        self.on_change: Callable[[], None] | None = None
        self._longest_wait_s = self._p99_s = 0.4 * deadline_s  # Before the next provider would be asked.
        self._finalizes = provider.custom is None
        self._never_marks = False  # This is known only once a commit has been waited out.
        self._now = asyncio.get_running_loop().time
        self._utterance: CallerUtterance | None = None
        self._overlap = bytes(4 * _MARGIN)
        self._sent = self._committed = 0
        self._sent_at = self._now()
        self._finals, self._interim = Transcription(), Transcription()
        self._final_at: float | None = None
        self._commit_at: float | None = None

    @property
    def silent(self) -> bool:
        return self.ready and self._commit_at is not None and not self._interim.text

    def partial(self, utterance: CallerUtterance) -> Transcription:
        return self._finals.then(self._interim) if utterance is self._utterance else Transcription()

    async def follow(self, utterance: CallerUtterance, end: int) -> None:
        news = utterance is not self._utterance or end > self._sent
        # Silence is not sent, and a vendor that we do not know may hang up on a stream that has none.
        idle = (
            self.provider.custom and self._sent == self._committed and self._now() > self._sent_at + _IDLE_S
        )
        if not (self.ready and (news or idle)):
            return
        try:
            async with asyncio.timeout(_UPKEEP_S):
                await (self._stream(utterance, end) if news else self._feed(_SILENCE))
        except BaseException as error:
            self.close(describe(error))  # What was sent is unknown, so a new connection replays it all.
            raise

    async def peek(self, utterance: CallerUtterance, end: int) -> Transcription:
        try:
            await self.follow(utterance, end)
        except Exception as error:
            raise ProviderError(describe(error)) from error
        return self.partial(utterance)

    async def commit(self, utterance: CallerUtterance, end: int) -> Transcription:
        """Only final transcripts are returned, so half a sentence never gets out."""
        await self._stream(utterance, end)
        await self._finalize()
        self.check()  # Some services pass off what they have as final, just before they report an error.
        return self._finals

    def close(self, reason: str = "the connection is closed") -> None:
        self.on_change = None
        super().close(reason)

    def on_frame(self, frame: Frame) -> None:
        if isinstance(frame, InterimTranscriptionFrame):
            self._interim = _words(frame)
        elif isinstance(frame, TranscriptionFrame):
            self._finals, self._interim = self._finals.then(_words(frame)), Transcription()
            self._final_at = self._now()
            if frame.finalized and self._commit_at is not None:
                self._finalizes, self._commit_at, self._final_at = True, None, None
        else:
            if isinstance(frame, STTMetadataFrame) and frame.ttfs_p99_latency:
                self._p99_s = min(frame.ttfs_p99_latency, self._longest_wait_s)
            return
        if self.on_change:
            self.on_change()

    async def _stream(self, utterance: CallerUtterance, end: int) -> None:
        if utterance is not self._utterance:
            await self._finalize()  # This clears what was left of an utterance that was never committed.
            self._utterance, self._sent, self._committed = utterance, 0, 0
            self._finals, self._interim, self._overlap = Transcription(), Transcription(), bytes(4 * _MARGIN)
        if self._sent == self._committed < end:
            self._final_at = None
            await self._announce(VADUserStartedSpeakingFrame, UserStartedSpeakingFrame)
        while self._sent < end:
            start, self._sent = self._sent, min(self._sent + _LARGEST_SEND, end)
            await self._feed(bytes(utterance.audio[start : self._sent]))

    async def _announce(self, of_vad: type[Frame], of_turn: type[Frame]) -> None:
        await self.send(of_vad())
        if self.provider.custom:  # It may be waiting for either.
            await self.send(of_turn())

    async def _feed(self, pcm: bytes) -> None:
        rate = (await self.service()).sample_rate
        if rate != RATE:
            # A streaming resampler would hold up to 120 ms back. Overlapping pieces hold only their margin.
            window, margin = self._overlap + pcm, _MARGIN * rate // RATE
            self._overlap = window[-len(self._overlap) :]
            pcm = resample(np.frombuffer(window, np.int16), RATE, rate)[margin:-margin].tobytes()
        self._sent_at = self._now()
        await self.send(InputAudioRawFrame(pcm, rate, 1))

    async def _finalize(self) -> None:
        if length := self._sent - self._committed:
            if length < _SHORTEST_COMMIT:
                await self._feed(bytes(_SHORTEST_COMMIT - length))
            self._committed, self._commit_at = self._sent, self._now()
            await self._announce(VADUserStoppedSpeakingFrame, UserStoppedSpeakingFrame)
        while self._commit_at is not None:
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_S):
                    await self.until(lambda: self._commit_at is None)
            if self._has_settled():
                self._commit_at = self._final_at = None
                self._never_marks = True
            elif not self._finalizes and (self._interim.text or not self._answered):
                await self._feed(_SILENCE)  # A service that finds the end of speech by itself must hear one.

    @property
    def _answered(self) -> bool:
        return self._final_at is not None and self._final_at >= (self._commit_at or 0)

    def _has_settled(self) -> bool:
        if self._commit_at is None or self._final_at is None or self._interim.text:
            return False
        if self._finalizes:  # Its mark is overdue, or there was too little audio left for one.
            wait_s = min(max(self._p99_s, _UNMARKED_S), self._longest_wait_s)
        else:
            wait_s = 0 if self._never_marks and self._answered else self._p99_s
        return self._now() >= max(self._final_at + _POLL_S / 2, self._commit_at + wait_s)
