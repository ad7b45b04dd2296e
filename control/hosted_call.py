"""An attempt whose conversation is run by an outside service. Its tools still go through our gateway."""

import asyncio
from collections.abc import Sequence
from typing import Any

from haanji.control.gateway.core import Gateway
from haanji.control.gateway.hosted_tools import answer
from haanji.control.gateway.review import heed_objection, heed_refusals
from haanji.pipeline.profile.profile import HUMAN, Profile
from haanji.pipeline.record import CallLog, Ending, Turn
from haanji.pipeline.toolbox import Source
from haanji.telephony.events import (
    OUTCOME_TOOL,
    Answered,
    Ended,
    HostedTranscript,
    HostedTurn,
    LineEvent,
    ToolRequested,
)
from haanji.telephony.line import Line


def flow_outcomes(profile: Profile) -> set[str]:
    """Outcomes that the flow sets with no tool. Any other has to pass its tool's rules."""
    if profile.bot:  # Only the author's own code can ask for these.
        return {HUMAN, *profile.spec.outcomes}
    return {HUMAN, *(step.outcome for step in profile.spec.flow.steps.values() if step.outcome)}


async def _reply(gateway: Gateway, request: ToolRequested, log: CallLog, source: Source) -> dict[str, Any]:
    outcome = request.name.removeprefix(OUTCOME_TOOL)
    if outcome == request.name or outcome not in flow_outcomes(gateway.profile):
        return await answer(gateway, request, log, source)
    await gateway.set_outcome(outcome, reason="the hosted flow reached it")
    return {"status": "done"}


async def run_hosted(line: Line, gateway: Gateway, log: CallLog) -> Ending:
    events: asyncio.Queue[LineEvent] = asyncio.Queue()
    line.listen(events.put_nowait)
    gateway.secrets.watch(log.redact)
    source: Source = "retell" if line.info.route == "retell" else "model"
    answered, logged = False, 0
    latest: Sequence[HostedTurn] = ()
    settled_on: Sequence[HostedTurn] = ()

    def catch_up(transcript: HostedTranscript) -> None:
        nonlocal logged, latest
        latest = transcript.turns if len(transcript.turns) >= logged else latest
        for turn in transcript.turns[logged:]:
            log.turn(
                Turn(
                    "agent" if turn.role == "agent" else "caller",
                    gateway.secrets.hear(turn.role, turn.text),
                    start_ms=turn.start_ms,
                    end_ms=turn.end_ms,
                    interrupted=turn.interrupted,
                )
            )
        logged = max(logged, len(transcript.turns))

    while True:
        match event := await events.get():
            case Answered():
                answered = True
            case HostedTranscript():
                catch_up(event)
            case ToolRequested():
                catch_up(event.transcript)
                reply = await _reply(gateway, event, log, source)
                if gateway.audit[-1].sets_outcome:
                    settled_on = event.transcript.turns
                if not event.reply.done():
                    event.reply.set_result(reply)
            case Ended():
                await heed_objection(gateway, settled_on, latest)
                keep = await heed_refusals(gateway, latest, log)
                answered |= logged > 0
                return Ending(
                    event.reason,
                    event.detail,
                    answered,
                    event.rung,
                    event.retry_after_s,
                    may_keep_recording=keep,
                )
