"""A dialogue on a call that is not a trial, so with real tables and no samples."""

from contextlib import asynccontextmanager
from dataclasses import replace

from haanji.control.gateway.core import Gateway
from haanji.pipeline.dialogue.core import FlowDialogue
from haanji.pipeline.record import MemoryLog
from tests.control.gateway.support import live
from tests.pipeline.dialogue.talk import MONDAY_NOON, Talk


@asynccontextmanager
async def live_call(store, name, settings=None, model=None):
    opened = await live(store, name)
    call, log = replace(opened.call, started_at=MONDAY_NOON), MemoryLog()
    toolbox = Gateway(opened.profile, call, opened.ledger, settings=settings, clock=lambda: MONDAY_NOON)
    talk = Talk(FlowDialogue(opened.profile, call, toolbox, log, model=model), toolbox, log)
    await talk.cue("greeting")
    yield talk
    await talk.dialogue.close()
