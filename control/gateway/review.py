"""Reads a hosted call's final transcript for what the host's model may have missed."""

import asyncio
from collections.abc import Sequence

from haanji.control.gateway.consent import Subject, confirmation
from haanji.control.gateway.core import DO_NOT_CALL, Gateway
from haanji.pipeline.dialogue.decide import MAX_CHARACTERS
from haanji.pipeline.language.cues import listener_kind
from haanji.pipeline.profile.profile import HUMAN
from haanji.pipeline.record import CallLog, Turn
from haanji.telephony.events import HostedTurn


async def heed_refusals(gateway: Gateway, turns: Sequence[HostedTurn], log: CallLog) -> bool:
    """Act on an opt-out that the host's model missed. Returns whether the recording may be kept."""
    may_record, opted_out, before = not gateway.secrets.heard_any, False, ""
    reader = gateway.profile.understander.in_language(gateway.lang)
    for text in (turn.text[:MAX_CHARACTERS] for turn in turns if turn.role != "agent"):
        intents = reader.understand(text, yes_no=False).intents
        named = {DO_NOT_CALL, "no_recording"}.intersection(intents)
        asked = {intent for intent in named if reader.asks_for(text, intent)}
        if asked != named:  # It is too late to check, so a person does.
            log.event("remark", words=gateway.secrets.mask(text), step="", why="unplaced")
        may_record &= "no_recording" not in asked
        if opted_out and "callback" in (
            *intents,
            *reader.understand(f"{before} {text}", yes_no=False).intents,
        ):
            opted_out = False  # "Don't call me... before six."
        opted_out |= DO_NOT_CALL in asked
        before = text
        await asyncio.sleep(0)  # A long call's transcript must not hold up the tick.
    if opted_out and not any(entry.do_not_call or entry.callback_at for entry in gateway.audit):
        entry = await gateway.act(DO_NOT_CALL, {}, source="flow")
        log.turn(Turn("tool", tool_name=entry.tool, tool_arguments={}, tool_result=entry.result().brief()))
    return may_record


async def heed_objection(gateway: Gateway, seen: Sequence[HostedTurn], turns: Sequence[HostedTurn]) -> None:
    """An outcome that needed a yes is for a person if the caller then objected, before any new question.

    `seen` is the transcript as it stood when the outcome was set. Its last turn may have gone on since.
    """
    tool = next((entry.tool for entry in reversed(gateway.audit) if entry.sets_outcome), "")
    if not ((rule := gateway.policy.tools.get(tool)) and confirmation(rule)):
        return
    yes = max((index for index, turn in enumerate(seen) if turn.role != "agent"), default=0)
    for turn in turns[yes:]:
        if turn.role == "agent":
            if "?" in turn.text:
                return
        elif _objects(turn.text[:MAX_CHARACTERS], Subject(gateway.profile, tool, gateway.lang)):
            await gateway.set_outcome(
                HUMAN, reason="the caller objected, and the hosted call did not settle it"
            )
            return
        await asyncio.sleep(0)


def _objects(words: str, subject: Subject) -> bool:
    answer = subject.answer(words)
    return answer is False or (
        answer is None and listener_kind(words, subject.profile.vocabulary) == "objection"
    )
