"""Keeping a folder's stored index up to date. All the work is done in threads."""

import asyncio
import hashlib
import logging
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import SecretStr

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.knowledge.bm25 import Bm25, Floats
from haanji.pipeline.knowledge.documents import Documents, fingerprint, read_folder
from haanji.pipeline.knowledge.embeddings import Embedder, LocalEmbedder, OpenAiEmbedder, model_name
from haanji.pipeline.knowledge.index import Index, Stamp
from haanji.pipeline.knowledge.reader import Reader
from haanji.pipeline.knowledge.settings import KnowledgeSettings
from haanji.pipeline.language import packs

logger = logging.getLogger(__name__)
T = TypeVar("T")

CHUNKING = 2
"""Raise this with any change to how files become passages or terms, so that stored indexes are rebuilt."""
THREADS = min(os.cpu_count() or 1, 4)
_SLOW_TO_EMBED = 500


class Indexer:
    def __init__(
        self,
        settings: KnowledgeSettings,
        keys: Mapping[str, SecretStr],
        folder: Path,
        models_dir: Path | None,
    ) -> None:
        self._settings, self._keys, self._folder, self._models_dir = settings, keys, folder, models_dir
        self._threads = ThreadPoolExecutor(THREADS, "knowledge")
        self._embedder: Embedder | None = None
        self._no_embedder = ""

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._embedder:
            await self._embedder.close()

    def reader(self, index: Index, languages: Path | None) -> Reader:
        return Reader(index, self._embedder, self._threads, self._settings.min_fit, languages)

    async def index(
        self, source: Path, languages: Path | None, problems: list[str], notes: list[str]
    ) -> Index:
        """With no embeddings to be had, an index of words alone is still better than none."""
        most_words = self._settings.passage_words
        path = self._folder / f"{source.parent.name}-{hashlib.sha256(bytes(source)).hexdigest()[:8]}.npz"
        content, stored = await self._run(lambda: (fingerprint(source), Index.load(path)))
        language_data = hashlib.sha256(
            repr([table for _, table in packs.load("knowledge", languages)]).encode()
        )
        stamp = Stamp(
            content, model_name(self._settings), f"{CHUNKING} {most_words} {language_data.hexdigest()}"
        )
        await self._start_embedder()
        if self._no_embedder:
            problems.append(f"it is searched by words alone: {self._no_embedder}")
        if stored and stored.stamp == stamp:
            return stored
        logger.info("Indexing %s", source)
        documents = await self._run(lambda: read_folder(source, most_words, languages))
        words = await self._run(lambda: Bm25.build([chunk.whole for chunk in documents.chunks], languages))
        known = stored.embedded() if stored and stored.stamp.model == stamp.model else {}
        vectors, whole = np.zeros((0, 0), np.float32), not self._no_embedder
        try:
            if self._embedder and documents.chunks:
                vectors = await _embed(self._embedder, documents, known)
        except HaanjiError as error:
            problems.append(f"it is searched by words alone: {error}")
            whole = False
        index = Index(stamp, documents, words, vectors)
        try:
            if whole:  # Otherwise the next start tries again, and still has the old vectors to draw on.
                await self._run(lambda: index.save(path))
        except OSError as error:
            notes.append(f"{path}: {error.strerror}, so the index is built again at every start")
        return index

    async def _run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def _start_embedder(self) -> None:
        if self._embedder or self._no_embedder:
            return
        try:
            if self._settings.embeddings == "local":
                self._embedder = await self._run(lambda: LocalEmbedder(self._models_dir, self._threads))
            elif self._settings.embeddings == "openai":
                self._embedder = OpenAiEmbedder(self._settings, self._keys.get("OPENAI_API_KEY"))
        except HaanjiError as error:
            self._no_embedder = str(error)


async def _embed(embedder: Embedder, documents: Documents, known: dict[str, Floats]) -> Floats:
    """Only the texts that are new, so that one edit to a long book costs one passage."""
    views = [view for chunk in documents.chunks for view in chunk.views]
    new = [view for view in dict.fromkeys(views) if view not in known]
    if len(new) > _SLOW_TO_EMBED:
        logger.warning("Embedding %d new passages, which takes a while and is done once", len(new))
    batches = (new[start : start + embedder.batch] for start in range(0, len(new), embedder.batch))

    async def work() -> None:
        for batch in batches:
            known.update(zip(batch, await embedder.embed(batch, patient=True), strict=True))

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(THREADS):
                workers.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return np.stack([known[view] for view in views])
