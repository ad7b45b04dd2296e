"""Runs one attempt: the line, the conversation that suits it, and the recording."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from haanji.control.bot_call import run_bot
from haanji.control.dialer.claim import Claim, Finished
from haanji.control.gateway.entry import ENTRY
from haanji.control.gateway.open import CallToolbox, live_toolbox, trial_toolbox
from haanji.control.gateway.settings import tool_settings
from haanji.control.hosted_call import run_hosted
from haanji.control.outbox.worker import describe
from haanji.control.recordings.carriers import request_copy
from haanji.control.routing import RoutingTable
from haanji.control.settings import RecordingSettings
from haanji.control.store import Store
from haanji.media.clock import MediaClock
from haanji.media.recorder import Recorder
from haanji.pipeline.dialogue.core import FlowDialogue
from haanji.pipeline.knowledge.library import Library
from haanji.pipeline.llm.contract import ChatModel
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.hosted_texts import hosted_texts
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.record import CallInfo, Ending, current_call_id
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.text_session import run_text_session
from haanji.pipeline.voice.session import VoiceSession
from haanji.telephony.events import EndReason
from haanji.telephony.line import AudioLine, Line, TextLine
from haanji.telephony.route import Dial

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Runner:
    store: Store
    catalog: Catalog
    routing: RoutingTable
    clock: MediaClock
    speech: SpeechEngine
    model: ChatModel | None
    sections: Mapping[str, Any]
    recordings: RecordingSettings
    scratch: Path
    knowledge: Library

    async def dial(self, claim: Claim) -> Finished:
        call, entry = claim.call, self.routing.entries[claim.route]
        words = (
            hosted_texts(self.catalog.get(call.profile), call.lang).variables(call) if entry.hosted else {}
        )
        dial = Dial(
            call.attempt_id, call.phone, call.profile, call.lang, variables=words, caller_id=claim.caller_id
        )
        return await self.converse(await entry.route.dial(dial), claim)

    async def converse(self, line: Line, claim: Claim) -> Finished:
        """Whatever goes wrong here ends this call alone, and hangs it up."""
        current_call_id.set(claim.call.id)
        recorder = Recorder(self.scratch) if self.recordings.enabled and isinstance(line, AudioLine) else None
        try:
            ending = await self._talk(line, claim, recorder)
        except Exception as error:
            logger.exception("The call failed")
            await line.hangup()
            rung = not line.ended.done() or line.ended.result().rung
            # Whether the caller refused to be recorded was lost with the session.
            ending = Ending(
                EndReason.FAILED, describe(error), line.was_answered, rung, may_keep_recording=False
            )
        finally:
            await line.hangup()
        logger.info("The call ended: %s %s", ending.reason, ending.detail)
        return Finished(ending, line.report(), await self._recording(line, claim.call, recorder, ending))

    async def _talk(self, line: Line, claim: Claim, recorder: Recorder | None) -> Ending:
        call, log = claim.call, claim.log
        profile = self.catalog.get(call.profile)
        turns = profile.spec.turns
        async with self._toolbox(profile, claim) as toolbox, asyncio.TaskGroup() as beside:
            stop: Callable[[], Awaitable[None] | None] = line.hangup
            if isinstance(line, AudioLine | TextLine) and not profile.bot:
                knowledge = self.knowledge.for_call(profile.name)
                dialogue = FlowDialogue(profile, call, toolbox, log, model=self.model, knowledge=knowledge)
            if profile.bot:
                talk = run_bot(line, toolbox, self.clock, log, recorder)
            elif isinstance(line, AudioLine):
                speech = self.speech.for_call(call.lang, profile.spec.speech, log)
                session = VoiceSession(line, dialogue, speech, self.clock, log, turns, recorder)
                talk, stop = session.run(), lambda: session.stop(EndReason.OPERATOR_HANGUP)
            elif isinstance(line, TextLine):
                talk = run_text_session(line, dialogue, log, turns)
            else:
                talk = run_hosted(line, toolbox, log)
            helpers = [beside.create_task(_when(claim.hangup, stop))]
            if self.model:
                helpers.append(beside.create_task(self.model.warm()))
            ending = await talk
            for helper in helpers:
                helper.cancel()
        return ending

    @asynccontextmanager
    async def _toolbox(self, profile: Profile, claim: Claim) -> AsyncIterator[CallToolbox]:
        call, settings = claim.call, tool_settings(profile, self.sections)
        if call.trial:
            async with trial_toolbox(profile, call, settings=settings, model=self.model) as toolbox:
                yield toolbox
            audit = [ENTRY.dump_python(entry, mode="json") for entry in toolbox.audit]
            claim.log.event("trial", outcome=toolbox.outcome, audit=audit)  # A trial commits neither.
        else:
            toolbox = live_toolbox(profile, call, self.store, settings=settings, model=self.model)
            await toolbox.connect()
            yield toolbox

    async def _recording(
        self, line: Line, call: CallInfo, recorder: Recorder | None, ending: Ending
    ) -> Path | None:
        wanted = self.recordings.enabled and ending.answered and ending.may_keep_recording
        if recorder:
            if not wanted:
                recorder.discard()
            return await recorder.finish(self.scratch / f"{call.attempt_id}.{self.recordings.format}")
        if line.recorded and ending.answered:
            self.store.journal.post(
                request_copy,
                call_id=call.id,
                attempt_id=call.attempt_id,
                started_at=call.started_at,
                route=line.info.route,
                provider_id=line.report()["provider_id"],
                keep=wanted,
            )
        return None


async def _when(event: asyncio.Event, act: Callable[[], Awaitable[None] | None]) -> None:
    await event.wait()
    if pending := act():
        await asyncio.shield(pending)
