"""The local models of one engine. Each is fetched and started when it is first needed."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import AsyncIterator

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.failover import ProviderError
from haanji.pipeline.speech.local.processes import ModelProcesses
from haanji.pipeline.speech.models import RECOGNISER_FILES, fetch, fetch_voice
from haanji.pipeline.speech.settings import CUSTOMER_VOICE, SpeechSettings

_RECOGNISER, _VOICE = "haanji.pipeline.speech.local.recogniser", "haanji.pipeline.speech.local.piper"
_CLAUSES_KEPT = 128  # About 5 MB.
# A clause ends at the first mark after a few words, or else at a space before it gets slow to render.
_CLAUSE = re.compile(
    r"\S.{7,200}?[,;:.!?।](?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?=\s.{8})|\S.{0,200}(?!\S)|\S{1,200}"
)


def clauses(text: str) -> list[str]:
    """Piper renders nothing until it has rendered everything, so it is given one clause at a time."""
    return _CLAUSE.findall(" ".join(text.split()))


class LocalModels:
    def __init__(self, settings: SpeechSettings) -> None:
        self._settings = settings
        self._voice_files: dict[str, list[str]] = {}
        self._fetching = asyncio.Lock()
        self._clauses: OrderedDict[tuple[str, str], bytes] = OrderedDict()
        self.recogniser: ModelProcesses | None = None
        self.voices: tuple[ModelProcesses, ModelProcesses] | None = None

    async def launch(self, voice: str) -> ModelProcesses:
        """The processes of a voice, or with "" of the recogniser. They may still be loading."""
        return (await self._launch_voice(voice))[0] if voice else await self._launch_recogniser()

    async def start(self, voice: str) -> None:
        """Launch a model, and wait until it has loaded."""
        await _loaded(await self.launch(voice))

    async def _launch_recogniser(self) -> ModelProcesses:
        if self.recogniser is None:
            folder = self._settings.models_dir
            async with self._fetching:
                paths = await asyncio.to_thread(lambda: [fetch(*file, folder) for file in RECOGNISER_FILES])
            count = self._settings.local_processes
            self.recogniser = self.recogniser or ModelProcesses(_RECOGNISER, paths, count)
        return self.recogniser

    async def _launch_voice(self, voice: str) -> tuple[ModelProcesses, ModelProcesses]:
        """The processes for phrases that someone waits for, and those that use only spare CPU."""
        if voice not in self._voice_files:
            async with self._fetching:
                paths = await asyncio.to_thread(fetch_voice, voice, self._settings.models_dir)
            self._voice_files[voice] = [str(path) for path in paths]
        if self.voices is None:
            arguments = _VOICE, self._voice_files[voice], self._settings.local_processes
            self.voices = ModelProcesses(*arguments), ModelProcesses(*arguments, background=True)
        return self.voices

    async def transcribe(self, pcm: bytes, expectation: Expectation) -> tuple[str, float | None]:
        """The words, and how sure the model is of them."""
        recogniser = await _loaded(await self._launch_recogniser())
        heard: tuple[str, float | None] = await recogniser.ask(pcm, expectation)
        return heard

    async def render(self, voice: str, text: str, awaited: asyncio.Event) -> AsyncIterator[bytes]:
        """8 kHz PCM, clause by clause: at low priority until someone sets `awaited`.

        Recent clauses are kept, as most of a line that names the customer is the same for everyone.
        """
        urgent, background = await self._launch_voice(voice)
        await _loaded(urgent)

        async def when_awaited(*request: object) -> bytes:
            await awaited.wait()
            pcm: bytes = await urgent.ask(*request)
            return pcm

        async def render_clause(clause: str) -> bytes:
            # The simulated customer says a thing the same way each time, so that a run can be repeated.
            request = *self._voice_files[voice], clause, voice == CUSTOMER_VOICE
            # A busy machine starves the background process, so a waiting caller never depends on it.
            racers = [asyncio.create_task(when_awaited(*request))]
            if not awaited.is_set():
                racers.append(asyncio.create_task(background.ask(*request)))
            try:
                return await next(asyncio.as_completed(racers))
            finally:
                for racer in racers:
                    racer.cancel()

        for clause in clauses(text):
            pcm = self._clauses.pop((voice, clause), None) or await render_clause(clause)
            self._clauses[voice, clause] = pcm
            if len(self._clauses) > _CLAUSES_KEPT:
                self._clauses.popitem(last=False)
            yield pcm

    def fault(self, voice: str) -> str | None:
        """Why a voice, or with "" the recogniser, cannot answer a caller now."""
        processes = (self.voices and self.voices[0]) if voice else self.recogniser
        return processes.fault if processes else None

    def recogniser_worked_s(self) -> float:
        return self.recogniser.worked_s if self.recogniser else 0

    def voice_worked_s(self) -> float:
        """On phrases that someone waited for."""
        return self.voices[0].worked_s if self.voices else 0

    async def close(self) -> None:
        groups = [self.recogniser, *(self.voices or ())]
        await asyncio.gather(*(group.close() for group in groups if group))


async def _loaded(processes: ModelProcesses) -> ModelProcesses:
    try:
        await processes.ready()
    except ProviderError as error:
        raise HaanjiError(f"The local speech model {error}") from error
    return processes
