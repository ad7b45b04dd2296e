"""The STT stage of a call's pipeline. It answers each flush from whichever provider is working."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from pipecat.frames.frames import Frame, InputAudioRawFrame
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor, FrameProcessorSetup

from haanji.media.samples import RATE, SAMPLES_PER_MS
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.failover import ProviderError, describe
from haanji.pipeline.speech.chains import Chains
from haanji.pipeline.speech.contract import (
    FlushFrame,
    HeardFrame,
    PartialFrame,
    SttFailedFrame,
    UtteranceFrame,
)
from haanji.pipeline.speech.limits import Limits
from haanji.pipeline.speech.providers import Provider
from haanji.pipeline.speech.recognition import CallerUtterance, SttSession, Transcription
from haanji.pipeline.tasks import BackgroundTasks

_LONGEST_BYTES = 2 * 300 * RATE
# A message costs the same CPU however little it holds. So after an utterance's first words, which decide an
# interruption, the rest goes in batches. A flush sends what is left at once, and so does the pause after it.
_EAGER_BYTES, _BATCH_BYTES = 2 * 600 * SAMPLES_PER_MS, 2 * 180 * SAMPLES_PER_MS
_PAUSE_BYTES = 2 * 240 * SAMPLES_PER_MS
_LONGEST_NOISE_BYTES = 2 * 2 * RATE  # A bundled vendor that says nothing of more than this has failed.
_RECONNECT_CHECK_S = 2
_SLOW_MODEL_PAUSE_S = 0.2
_PEEK_SHARE = 0.25  # of the caller's patience. The rest is left for the commit that follows.
_LATE_SHARE = 0.9


@dataclass(frozen=True, slots=True)
class _Request:
    flush: FlushFrame
    utterance: CallerUtterance
    end: int
    asked_at: float


class SttProcessor(FrameProcessor):
    """Frames are only noted as they pass. One task talks to the providers, so answers keep their order."""

    def __init__(self, chains: Chains, connect: Callable[[Provider], SttSession], lang: str, limits: Limits):
        super().__init__(enable_direct_mode=True)
        self._chains = chains
        self._connect = connect
        self._limits = limits
        self._lang = lang
        self._now = asyncio.get_running_loop().time
        self._utterance = CallerUtterance(Expectation(), lang)
        self._eager_until = _EAGER_BYTES
        self._reported = ""
        self._requests: deque[_Request] = deque()
        self._wake = asyncio.Event()
        self._session: SttSession | None = None
        self._connected_at = 0.0
        self._silences = 0
        self._tasks = BackgroundTasks()

    def expect(self, lang: str) -> None:
        """The agent has changed language: connect now, while it speaks."""
        if lang != self._lang:
            self._lang = lang
            self._wake.set()

    async def setup(self, setup: FrameProcessorSetup) -> None:  # type: ignore[override]
        await super().setup(setup)
        self._tasks.start(self._work())

    async def cleanup(self) -> None:
        await self.close()
        await super().cleanup()  # type: ignore[no-untyped-call]

    async def close(self) -> None:
        await self._tasks.cancel()
        self._use(None)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        audio = self._utterance.audio
        if isinstance(frame, InputAudioRawFrame):
            if (before := len(audio)) >= _LONGEST_BYTES:
                return
            audio += frame.audio
            if before >= self._eager_until and before // _BATCH_BYTES == len(audio) // _BATCH_BYTES:
                return
        elif isinstance(frame, UtteranceFrame):
            self._utterance, self._lang = (
                CallerUtterance(frame.expectation, frame.lang, frame.utterance),
                frame.lang,
            )
            self._eager_until, self._reported = _EAGER_BYTES, ""
        elif isinstance(frame, FlushFrame):
            self._requests.append(_Request(frame, self._utterance, len(audio), self._now()))
            self._eager_until = max(self._eager_until, len(audio) + _PAUSE_BYTES)
        else:
            await self.push_frame(frame, direction)
            return
        self._wake.set()

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        timer = loop.call_later(_RECONNECT_CHECK_S, self._wake.set)
        check_at = 0.0
        try:
            while True:
                self._wake.clear()
                with suppress(Exception):  # The next commit reports it, or fails over.
                    await self._keep_up()
                while self._requests:
                    await self.push_frame(await self._answer(self._requests.popleft()))
                    self._wake.set()
                await self._report_partial()
                if self._now() >= check_at:
                    timer.cancel()
                    check_at = self._now() + _RECONNECT_CHECK_S / 2
                    timer = loop.call_later(_RECONNECT_CHECK_S, self._wake.set)
                await self._wake.wait()
        finally:
            timer.cancel()

    async def _keep_up(self) -> None:
        """Holds a connection open, and streams the caller's speech into it."""
        utterance, provider = self._utterance, self._chains.order(self._lang)[0]
        if not (session := self._connected(provider)):
            just_failed = self._session and self._session.provider == provider
            if just_failed and self._now() - self._connected_at < _RECONNECT_CHECK_S:
                return
            session, self._connected_at = self._connect(provider), self._now()
            self._use(session)
        if not self._requests and utterance.lang == self._lang:
            await session.follow(utterance, len(utterance.audio))

    async def _report_partial(self) -> None:
        if self._session and self._session.streams:
            words = self._session.partial(self._utterance)
            if words.text and words.text != self._reported:
                self._reported = words.text
                await self.push_frame(
                    PartialFrame(self._utterance.number, words.text, words.lang, words.confidence)
                )

    async def _answer(self, request: _Request) -> Frame:
        flush, utterance = request.flush, request.utterance
        try:
            session = self._connected(self._chains.order(utterance.lang)[0])
            overtaken = any(later.utterance is utterance for later in self._requests)
            whole = flush.paused and session and not session.streams
            if whole and session and session.provider.custom and session.provider.is_local and not overtaken:
                # Such a model takes seconds and cannot be stopped, so see first whether the caller goes on.
                await asyncio.sleep(_SLOW_MODEL_PAUSE_S)
                overtaken = len(utterance.audio) > request.end
            # Digits are recognised pause by pause, so none of those peeks may be skipped.
            if final := not flush.peek or bool(
                whole and (not overtaken or utterance.expectation.kind == "digits")
            ):
                words = await self._commit(request)
            elif session:
                words = session.partial(utterance) if overtaken else await self._peek(session, request)
            else:
                words = Transcription()
        except (HaanjiError, ProviderError, TimeoutError) as error:
            return SttFailedFrame(f"recognition: {describe(error)}")
        if utterance is self._utterance:
            self._reported = words.text
        return HeardFrame(flush.flush_id, words.text, words.lang, words.confidence, final)

    async def _peek(self, session: SttSession, request: _Request) -> Transcription:
        with suppress(HaanjiError, ProviderError, TimeoutError):
            async with self._limits.patience(_PEEK_SHARE, waited_s=self._now() - request.asked_at):
                return await session.peek(request.utterance, request.end)
        return Transcription()

    async def _commit(self, request: _Request) -> Transcription:
        asked: list[SttSession] = []

        async def ask(provider: Provider, afresh: bool) -> tuple[SttSession, Transcription]:
            if not afresh and (session := self._connected(provider)):
                self._session = None
            else:
                session = self._connect(provider)
            asked.append(session)
            return session, await session.commit(request.utterance, request.end)

        def heard_nothing(provider: Provider) -> bool:
            return any(each.provider == provider and each.silent for each in asked)

        chain = self._chains.order(request.utterance.lang)
        try:
            async with self._limits.patience(waited_s=self._now() - request.asked_at):
                session, words = await self._chains.ask(
                    chain, ask, self._limits.deadline_s, heard_nothing, lambda answer: bool(answer[1].text)
                )
            self._silences = 0
            asked.remove(session)
            self._use(session)
            return words
        except ProviderError:
            if not (quiet := next((each for each in asked if each.silent), None)):
                raise
            self._silences += 1
            if self._silences > 1:  # Only a test with a real word tells a noisy line from a deaf provider.
                self._chains.health.test(chain)
            words = await self._late_words(quiet, request)
            if self._chains.health.fault(chain):
                raise
            return words
        finally:
            for loser in asked:  # Its late answer must not be taken for the next one.
                loser.close()

    async def _late_words(self, session: SttSession, request: _Request) -> Transcription:
        """A bundled vendor should answer even a noise, so it is waited for as long as can be."""
        limit = request.asked_at + (self._limits.patience_s or 0) * _LATE_SHARE
        while session.provider.custom is None and not self._requests and self._now() < limit:
            with suppress(TimeoutError):
                async with asyncio.timeout(0.1):
                    return await session.commit(request.utterance, request.end)
        if not session.silent or (session.provider.custom is None and request.end > _LONGEST_NOISE_BYTES):
            raise ProviderError(f"{session.provider.name}: no answer in time")
        # The sound may have been a correction, so any words before it are too doubtful to act on.
        return replace(session.partial(request.utterance), confidence=0.0)

    def _connected(self, provider: Provider) -> SttSession | None:
        current = self._session
        return current if current and current.provider == provider and current.alive else None

    def _use(self, session: SttSession | None) -> None:
        if self._session:
            self._session.close()
        self._session = session
        if session:
            session.on_change = self._wake.set
