"""Runs scenarios as trial calls, through the same dialogue and gateway as real ones."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self

from haanji.control.gateway.core import DO_NOT_CALL, SET_OUTCOME
from haanji.control.gateway.open import trial_toolbox
from haanji.control.gateway.tables import Scratch
from haanji.evals.judge import Verdict, judge
from haanji.evals.models import PlayedCaller, ScriptedModel
from haanji.evals.scenario import Scenario, Skip, Voice
from haanji.evals.select import Case
from haanji.evals.text import ScriptedLine
from haanji.pipeline.dialogue.contract import Dialogue
from haanji.pipeline.dialogue.core import FlowDialogue
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.llm.contract import ChatModel
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.record import Ending, MemoryLog
from haanji.pipeline.text_session import run_text_session
from haanji.settings import Settings, load_knowledge

if TYPE_CHECKING:
    from haanji.evals.spoken import Speaker

log = logging.getLogger(__name__)

TIMEOUT_S = 300


def _check_tool_names(scenario: Scenario, profile: Profile) -> None:
    """A misspelt name under `not_called` would be a check that cannot fail."""
    scripted = [call.name for reply in scenario.model or () for call in reply.tools]
    for name in (*scenario.expect.not_called, *(called.tool for called in scenario.expect.called)):
        if name not in (*profile.tools, *scripted, DO_NOT_CALL, SET_OUTCOME) and not profile.spec.mcp_servers:
            raise HaanjiError(f"{profile.name} has no tool named {name}; it has {', '.join(profile.tools)}")


class Runner:
    """Speech and the scratch database start only when a scenario needs them."""

    def __init__(
        self, settings: Settings, model: ChatModel | None = None, voice: Voice | None = None
    ) -> None:
        self._settings = settings
        self._model = model
        self._voice = voice
        self._stack = AsyncExitStack()
        self._scratch = Scratch()
        self._library = load_knowledge(settings)
        self._speaker: Speaker | None = None
        self._starting = asyncio.Lock()

    async def __aenter__(self) -> Self:
        await self._stack.enter_async_context(self._scratch)
        await self._stack.enter_async_context(self._library)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def run_all(
        self, cases: Sequence[Case], *, jobs: int = 1, each: Callable[[Verdict], None] = lambda _: None
    ) -> list[Verdict]:
        verdicts = [Verdict(scenario, profile.name) for scenario, profile in cases]
        waiting = zip(verdicts, cases, strict=True)

        async def work() -> None:
            for verdict, (_, profile) in waiting:
                await self._run(verdict, profile)
                each(verdict)

        await asyncio.gather(*(work() for _ in range(jobs)))
        return verdicts

    async def _run(self, verdict: Verdict, profile: Profile) -> None:
        """One scenario's trouble is its own failure, and the rest still run."""
        began = time.perf_counter()
        try:
            await self._converse(verdict, profile)
            judge(verdict)
        except Skip as skip:
            verdict.skipped = str(skip)
        except HaanjiError as error:
            verdict.failures.append(str(error))
        except TimeoutError:
            verdict.failures.append(f"the call had not ended after {TIMEOUT_S} s")
        except Exception as error:
            log.exception("the scenario %r broke", verdict.scenario.name)
            verdict.failures.append(f"the call broke: {error!r}")
        verdict.seconds = time.perf_counter() - began

    async def _converse(self, verdict: Verdict, profile: Profile) -> None:
        scenario = verdict.scenario
        _check_tool_names(scenario, profile)
        script = None if scenario.model is None else ScriptedModel(scenario.model)
        model = script or self._model
        if model is None and (scenario.needs_model or profile.spec.needs_model):
            raise Skip("it needs a language model, and none is configured")
        if scenario.persona and self._model is None:
            raise Skip("a language model plays its caller, and none is configured")
        verdict.model = "scripted" if script else "live" if model else "none"
        verdict.mode = (
            "voice" if self._voice else "audio" if any(s.audio for s in scenario.caller) else "text"
        )
        if scenario.persona and verdict.mode != "text":
            raise Skip("a caller played by a model runs only as text")
        call = scenario.call(profile, profile.language(scenario.lang))
        if scenario.now:  # Without one, a result would depend on the hour at which it was run.
            call = replace(call, may_ring_at=partial(self._settings.dialer.may_ring_at, call.phone, None))
        if verdict.mode != "text":
            (await self._start_speech()).check(profile, call.lang)
        verdict.failures += (await self._library.open(profile)).problems
        knowledge = self._library.for_call(profile.name)
        record = MemoryLog(verdict.turns)
        async with (
            trial_toolbox(
                profile, call, settings=scenario.settings, model=model, scratch=self._scratch
            ) as tools,
            asyncio.timeout(TIMEOUT_S),
        ):
            verdict.audit = tools.audit
            dialogue = FlowDialogue(profile, call, tools, record, model=model, knowledge=knowledge)
            verdict.ending = await self._drive(verdict, profile, dialogue, record)
        verdict.outcome = tools.outcome
        if script and script.ran_out:
            verdict.failures.append("the model was asked for more replies than the scenario scripts")

    async def _start_speech(self) -> "Speaker":
        async with self._starting:
            if self._speaker is None:
                from haanji.evals.spoken import open_speaker

                opening = open_speaker(self._settings, real_time=bool(self._voice))
                self._speaker = await self._stack.enter_async_context(opening)
            return self._speaker

    async def _drive(
        self, verdict: Verdict, profile: Profile, dialogue: Dialogue, record: MemoryLog
    ) -> Ending:
        scenario = verdict.scenario
        if self._speaker and self._voice:
            return await self._speaker.call(scenario.caller, profile, dialogue, record, self._voice)
        if self._speaker and verdict.mode == "audio":
            return await self._speaker.rehearse(scenario.caller, profile, dialogue, record)
        improvise = None
        if scenario.persona and self._model:
            improvise = PlayedCaller(self._model, scenario.persona, dialogue.lang, record.turns).reply_to
        line = ScriptedLine(scenario.phone, scenario.caller, improvise)
        return await run_text_session(line, dialogue, record, profile.spec.turns)
