"""A profile's `transcripts` and `replies` processors on a line that carries words and no audio."""

import asyncio
from contextlib import aclosing
from pathlib import Path

from haanji.pipeline.dialogue.contract import Reply
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.processors import CallProcessors
from haanji.pipeline.voice.pipeline_runner import PipelineRunner
from haanji.pipeline.voice.stages import PipelineStage
from haanji.pipeline.voice.text_frames import Replies, Transcripts


class TextPipeline:
    """Both methods raise HaanjiError once a processor has failed."""

    def __init__(self, added: CallProcessors, vocabulary: Path | None) -> None:
        self._failures: list[str] = []
        self._runner = runner = PipelineRunner(self._failures.append)
        source, turns, output = PipelineStage("input"), PipelineStage("turns"), PipelineStage("output")
        transcripts, replies = added.places["transcripts"], added.places["replies"]
        self._transcripts = Transcripts(runner.place(source, transcripts, turns))
        self._replies = Replies(runner.place(turns, replies, output), vocabulary)
        runner.start([source, *transcripts, turns, *replies, output], added)

    async def transcript(self, text: str, lang: str | None) -> str:
        results: asyncio.Queue[str] = asyncio.Queue()
        self._transcripts.begin_utterance()
        self._transcripts.process(text, lang, results.put_nowait)
        text = await results.get()
        self._check()
        return text

    async def replies(self, reply: Reply) -> Reply:
        async with aclosing(self._replies.process(reply)) as acts:
            async for act in acts:
                self._check()
                yield act

    async def close(self) -> None:
        await self._runner.close()

    def _check(self) -> None:
        if self._failures:
            raise HaanjiError(self._failures[0])
