"""Takes transcripts and replies through a profile's processors, as Pipecat's own text frames."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import Any

from pipecat.frames.frames import (
    Frame,
    InterimTranscriptionFrame,
    LLMFullResponseEndFrame,
    LLMFullResponseStartFrame,
    LLMTextFrame,
    TextFrame,
    TranscriptionFrame,
    TTSSpeakFrame,
)
from pipecat.utils.time import time_now_iso8601

from haanji.pipeline.dialogue.contract import Reply, Say
from haanji.pipeline.language.speakable import speakable
from haanji.pipeline.speech.contract import HeardFrame, PartialFrame
from haanji.pipeline.voice.stages import ProcessorChain


class _TextPlace:
    def __init__(self, place: ProcessorChain, separator: str) -> None:
        self._place = place
        self._separator = separator
        self._texts: list[str] = []
        place.take = self._take

    def _process(self, frames: list[Frame], then: Callable[[str], None]) -> None:
        """Calls `then` with whatever text comes out in place of these frames."""

        def finish() -> None:
            texts, self._texts = self._texts, []
            then("" if self._place.closed else self._separator.join(texts).strip())

        self._place.send(*frames)
        self._place.mark(finish)

    def _take(self, frame: Frame) -> bool:
        if not isinstance(frame, TextFrame | TTSSpeakFrame):
            return False
        if not getattr(frame, "skip_tts", False):
            own_phrase = isinstance(frame, TTSSpeakFrame) or hasattr(frame, "text_type")
            self._texts.append(f" {frame.text} " if own_phrase else str(frame.text))
        return True


class Transcripts(_TextPlace):
    """Each frame holds all of an utterance's words so far. The same final words are shown only once."""

    def __init__(self, place: ProcessorChain) -> None:
        super().__init__(place, " ")
        self._last_final = self._last_result = ""

    def _take(self, frame: Frame) -> bool:
        return isinstance(frame, TextFrame) and super()._take(frame)  # Words to speak are not the caller's.

    def begin_utterance(self) -> None:
        self._last_final = ""

    def process(self, text: str, lang: Any, then: Callable[[str], None], *, final: bool = True) -> None:
        def remember(result: str) -> None:
            self._last_result = result
            then(result)

        if not text:
            self._process([], lambda _: then(""))
        elif text == self._last_final:
            self._process([], lambda _: then(self._last_result))
        elif final:
            self._last_final = text
            self._process([TranscriptionFrame(text, "", time_now_iso8601(), lang, finalized=True)], remember)
        else:
            self._process([InterimTranscriptionFrame(text, "", time_now_iso8601(), lang)], then)

    def hear(
        self, frame: HeardFrame | PartialFrame, then: Callable[[HeardFrame | PartialFrame], None]
    ) -> None:
        final = isinstance(frame, HeardFrame) and frame.final
        self.process(frame.text, frame.lang, lambda text: then(replace(frame, text=text)), final=final)


class Replies(_TextPlace):
    """Each sentence is one model response, so a processor that gathers text gives it up at once."""

    def __init__(self, place: ProcessorChain, vocabulary: Path | None) -> None:
        super().__init__(place, "")
        self._vocabulary = vocabulary

    async def process(self, reply: Reply) -> Reply:
        """A model's pieces are joined first, so that no word that a processor looks for is split."""
        held: Say | None = None
        async with aclosing(reply):
            async for act in reply:
                if isinstance(act, Say):
                    held = _joined(held, act) if held else act
                    if act.continues:
                        continue
                if held:
                    yield await self._rewrite(replace(held, continues=False))
                    held = None
                if not isinstance(act, Say):
                    yield act
            if held:
                yield await self._rewrite(replace(held, continues=False))

    async def _rewrite(self, phrase: Say) -> Say:
        if self._place.closed:  # The call is ending with an apology.
            return phrase
        result: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        frames = [LLMFullResponseStartFrame(), LLMTextFrame(phrase.text), LLMFullResponseEndFrame()]
        self._process(frames, lambda text: None if result.done() else result.set_result(text))
        if (text := " ".join((await result).split())) == " ".join(phrase.text.split()):
            return phrase
        return replace(phrase, text=text, spoken=speakable(text, phrase.lang, self._vocabulary), vital=False)


def _joined(first: Say, second: Say) -> Say:
    text, spoken = f"{first.text} {second.text}".strip(), f"{first.spoken} {second.spoken}".strip()
    return replace(first, text=text, spoken=spoken)
