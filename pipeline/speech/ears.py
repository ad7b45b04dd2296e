"""The processor that answers a call's flushes, whichever recogniser is working."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from pipecat.frames.frames import Frame, InputAudioRawFrame
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor, FrameProcessorSetup

from haanji.media.samples import RATE, SAMPLES_PER_MS
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.speech.chains import Chains
from haanji.pipeline.speech.contract import EarsFailedFrame, FlushFrame, HeardFrame, UtteranceFrame
from haanji.pipeline.speech.failover import BackgroundTasks, Limits, SpeechError, describe, first_answer
from haanji.pipeline.speech.listening import Listener, Utterance, Words
from haanji.pipeline.speech.providers import Provider

_LONGEST_BYTES = 2 * 300 * RATE
# A message costs the same CPU however little it holds. So after an utterance's first words, which decide an
# interruption, the rest goes in batches. A flush sends what is left at once.
_EAGER_BYTES, _BATCH_BYTES = 2 * 600 * SAMPLES_PER_MS, 2 * 180 * SAMPLES_PER_MS
_RECONNECT_CHECK_S = 2
_PEEK_SHARE = 0.25  # of the caller's patience. The rest is left for the flush that follows.


class Ears(FrameProcessor):
    """Frames are only noted as they pass. One task talks to the recognisers, so answers keep their order."""

    def __init__(self, chains: Chains, listen: Callable[[Provider], Listener], lang: str, limits: Limits):
        super().__init__(enable_direct_mode=True)
        self._chains = chains
        self._listen = listen
        self._limits = limits
        self._lang = lang
        self._utterance = Utterance(Expectation(), lang)
        self._flushes: list[tuple[Utterance, int, FlushFrame, float]] = []
        self._wake = asyncio.Event()
        self._link: tuple[Provider, Listener] | None = None
        self._linked_at = 0.0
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
        if isinstance(frame, InputAudioRawFrame):
            if (before := len(self._utterance.audio)) >= _LONGEST_BYTES:
                return
            self._utterance.audio += frame.audio
            if (
                before >= _EAGER_BYTES
                and before // _BATCH_BYTES == len(self._utterance.audio) // _BATCH_BYTES
            ):
                return
        elif isinstance(frame, UtteranceFrame):
            self._utterance, self._lang = Utterance(frame.expectation, frame.lang), frame.lang
        elif isinstance(frame, FlushFrame):
            now = asyncio.get_running_loop().time()
            self._flushes.append((self._utterance, len(self._utterance.audio), frame, now))
        else:
            await self.push_frame(frame, direction)
            return
        self._wake.set()

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            self._wake.clear()
            with suppress(Exception):  # The next flush reports it, or fails over.
                await self._keep_up(loop.time())
            while self._flushes:
                utterance, end, flush, asked_at = self._flushes.pop(0)
                answer = self._peek if flush.peek else self._answer
                await self.push_frame(await answer(utterance, end, flush.flush_id, loop.time() - asked_at))
            timer = loop.call_later(_RECONNECT_CHECK_S, self._wake.set)
            try:
                await self._wake.wait()
            finally:
                timer.cancel()

    async def _keep_up(self, now: float) -> None:
        """Hold a connection open, and stream the caller's speech into it."""
        utterance, end = self._utterance, len(self._utterance.audio)
        provider = self._chains.order(self._lang)[0]
        if not (listener := self._listener(provider)):
            if self._link and self._link[0] == provider and now - self._linked_at < _RECONNECT_CHECK_S:
                return
            listener, self._linked_at = self._listen(provider), now
            self._use((provider, listener))
        if not self._flushes and utterance.lang == self._lang:
            await listener.follow(utterance, end)

    async def _peek(self, utterance: Utterance, end: int, flush_id: int, waited_s: float) -> Frame:
        words = Words()
        with suppress(HaanjiError, SpeechError, TimeoutError):
            if listener := self._listener(self._chains.order(utterance.lang)[0]):
                async with self._limits.patience(_PEEK_SHARE, waited_s=waited_s):
                    words = await listener.peek(utterance, end)
        return HeardFrame(flush_id, words.text, words.lang, words.confidence)

    async def _answer(self, utterance: Utterance, end: int, flush_id: int, waited_s: float) -> Frame:
        async def ask(provider: Provider, afresh: bool) -> tuple[Provider, Listener, Words]:
            if not afresh and (listener := self._listener(provider)):
                self._link = None
            else:
                listener = self._listen(provider)
            asked.append(listener)
            return provider, listener, await listener.words(utterance, end)

        asked: list[Listener] = []
        try:
            chain = self._chains.order(utterance.lang)
            async with self._limits.patience(waited_s=waited_s):
                provider, listener, words = await first_answer(
                    chain, ask, self._limits.deadline_s, self._chains.fail_over
                )
            asked.remove(listener)
            self._use((provider, listener))
            return HeardFrame(flush_id, words.text, words.lang, words.confidence)
        except (HaanjiError, SpeechError, TimeoutError) as error:
            return EarsFailedFrame(f"recognition: {describe(error)}")
        finally:
            for loser in asked:  # Its late answer must not be taken for the next one.
                loser.close()

    def _listener(self, provider: Provider) -> Listener | None:
        return self._link[1] if self._link and self._link[0] == provider and self._link[1].alive else None

    def _use(self, link: tuple[Provider, Listener] | None) -> None:
        if self._link:
            self._link[1].close()
        self._link = link
