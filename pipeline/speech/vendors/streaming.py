"""A call's link to a recogniser that takes speech as it comes and transcribes it on a commit."""

import asyncio

from pipecat.frames.frames import InputAudioRawFrame, VADUserStartedSpeakingFrame, VADUserStoppedSpeakingFrame
from pipecat.processors.frame_processor import FrameDirection

from haanji.media.samples import SAMPLES_PER_MS
from haanji.pipeline.speech.failover import SpeechError, describe
from haanji.pipeline.speech.listening import Utterance, Words
from haanji.pipeline.speech.vendors.connection import Connection
from haanji.pipeline.speech.vendors.hosted import HostedRecogniser

_DOWN = FrameDirection.DOWNSTREAM
_SHORTEST_COMMIT = 2 * 320 * SAMPLES_PER_MS  # bytes. Vendors refuse to commit very little audio.
_LARGEST_SEND = 2 * 500 * SAMPLES_PER_MS
_UPKEEP_S = 0.6
_NOISE_SHARE = 0.85  # of the deadline


class StreamListener:
    def __init__(self, connection: Connection[HostedRecogniser], deadline_s: float) -> None:
        self._connection = connection
        self._deadline_s = deadline_s
        self._utterance: Utterance | None = None
        self._sent = self._committed = 0

    @property
    def alive(self) -> bool:
        return self._connection.alive

    async def follow(self, utterance: Utterance, end: int) -> None:
        if self._connection.ready and (utterance is not self._utterance or end > self._sent):
            try:
                async with asyncio.timeout(_UPKEEP_S):
                    await self._send(await self._connection.service(), utterance, end)
            except Exception as error:
                self.close()
                raise SpeechError(describe(error)) from error
            except asyncio.CancelledError:
                self.close()  # What was sent is unknown, so a new link replays it all.
                raise

    async def peek(self, utterance: Utterance, end: int) -> Words:
        await self.follow(utterance, end)
        if not self._connection.ready or utterance is not self._utterance:
            return Words()
        service = await self._connection.service()
        return service.finals.then(Words(service.interim.strip()))

    async def words(self, utterance: Utterance, end: int) -> Words:
        """Only the vendor's answer to the commit completes them, so half a transcript never gets out."""
        service = await self._connection.service()
        await self._send(service, utterance, end)
        try:
            async with asyncio.timeout(self._deadline_s * _NOISE_SHARE):
                await self._commit(service)
        except TimeoutError:
            if not service.responsive or service.interim:
                await service.result()
            else:
                self.close()  # It heard no words. An answer that came later would be taken for the next.
        return service.finals

    def close(self) -> None:
        self._connection.close()

    async def _send(self, service: HostedRecogniser, utterance: Utterance, end: int) -> None:
        if utterance is not self._utterance:
            await self._commit(service)  # Clears what was left of an utterance that was never flushed.
            self._utterance, self._sent, self._committed = utterance, 0, 0
            service.finals, service.interim = Words(), ""
        if self._sent == self._committed < end:
            await service.process_frame(VADUserStartedSpeakingFrame(), _DOWN)
        while self._sent < end:
            start, self._sent = self._sent, min(self._sent + _LARGEST_SEND, end)
            await _feed(service, bytes(utterance.audio[start : self._sent]))

    async def _commit(self, service: HostedRecogniser) -> None:
        if not (length := self._sent - self._committed):
            return
        if length < _SHORTEST_COMMIT:
            await _feed(service, bytes(_SHORTEST_COMMIT - length))
        self._committed, service.committing, service.responsive = self._sent, True, False
        await service.process_frame(VADUserStoppedSpeakingFrame(), _DOWN)
        await service.result()


async def _feed(service: HostedRecogniser, pcm: bytes) -> None:
    await service.process_audio_frame(InputAudioRawFrame(pcm, service.sample_rate, 1), _DOWN)
    service.check()
