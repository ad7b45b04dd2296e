"""Every profile's documents, for one process. Indexes are opened before calls; a call only searches."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import SecretStr

from haanji.pipeline.dialogue.knowledge import Knowledge
from haanji.pipeline.knowledge.documents import files_in, folder_of
from haanji.pipeline.knowledge.settings import KnowledgeSettings
from haanji.pipeline.profile.profile import Profile

if TYPE_CHECKING:
    from haanji.pipeline.knowledge.index import Index
    from haanji.pipeline.knowledge.indexer import Indexer

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Report:
    passages: int = 0
    problems: list[str] = field(default_factory=list)
    """What the agent has to do without: a file, or matching by meaning."""
    notes: list[str] = field(default_factory=list)

    def log(self, profile: str) -> None:
        for level, lines in ((logging.ERROR, self.problems), (logging.WARNING, self.notes)):
            for line in lines:
                logger.log(level, "The knowledge of %s: %s", profile, line)


class Library:
    """Loads no model, and imports nothing heavy, until a profile has documents."""

    def __init__(
        self,
        settings: KnowledgeSettings,
        keys: Mapping[str, SecretStr],
        folder: Path,
        models_dir: Path | None,
    ) -> None:
        """`folder` is where indexes are stored."""
        self._settings, self._keys, self._folder, self._models_dir = settings, keys, folder, models_dir
        self._indexer: Indexer | None = None
        self._indexes: dict[str, tuple[Index, Path | None]] = {}
        """Each with the folder of its profile's own languages."""
        self._reports: dict[str, Report] = {}
        self._opening = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        if self._indexer:
            await self._indexer.close()

    async def open(self, profile: Profile) -> Report:
        """Load a profile's index, building it first if need be. What goes wrong is in the report."""
        async with self._opening:
            if profile.name not in self._reports:
                wanted = self._settings.enabled and files_in(folder_of(profile))
                self._reports[profile.name] = await self._open(profile) if wanted else Report()
            return self._reports[profile.name]

    async def _open(self, profile: Profile) -> Report:
        from haanji.pipeline.knowledge.indexer import Indexer

        self._indexer = self._indexer or Indexer(self._settings, self._keys, self._folder, self._models_dir)
        problems: list[str] = []
        notes: list[str] = []
        index = await self._indexer.index(folder_of(profile), profile.vocabulary, problems, notes)
        self._indexes[profile.name] = (index, profile.vocabulary)
        return Report(len(index.chunks), index.documents.problems + problems, index.documents.notes + notes)

    def for_call(self, profile: str) -> Knowledge | None:
        index, languages = self._indexes.get(profile, (None, None))
        return self._indexer.reader(index, languages) if self._indexer and index and index.chunks else None
