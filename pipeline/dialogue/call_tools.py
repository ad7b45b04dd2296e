"""The built-in tools of an open step, which act on the call itself and not on the profile's data."""

import re
from dataclasses import dataclass
from typing import Any

from haanji.pipeline.dialogue.contract import Hangup, PressKeys, StopRecording
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import Action, State, Wait
from haanji.pipeline.dialogue.walker import Walker
from haanji.pipeline.llm.clauses import without_markup
from haanji.pipeline.llm.contract import ToolCall
from haanji.pipeline.profile.profile import HUMAN
from haanji.pipeline.toolbox import ToolSpec

MAX_SUMMARY_WORDS = 60
_KEYS = re.compile(r"[0-9*#]{1,32}")


def _spec(name: str, description: str, **properties: dict[str, Any]) -> ToolSpec:
    required = {"required": list(properties)} if properties else {}
    return ToolSpec(name, description, {"type": "object", "properties": properties, **required})


END_CALL = _spec("end_call", "Hang up, once nothing is left to do. Say goodbye in the same reply.")
OPT_OUT = _spec("opt_out", "Put this number on the do-not-call list. Only if they ask not to be rung again.")
STOP_RECORDING = _spec("stop_recording", "Discard the recording. Only if they ask not to be recorded.")
PRESS_KEYS = _spec(
    "press_keys",
    "Press keys in a phone menu. Say nothing with it.",
    keys={"type": "string", "description": "Digits, * and #"},
)
WAIT = _spec("wait_on_hold", "Stay silent until someone speaks to you: on hold, or while a recording plays.")
TRANSFER_CALL = "transfer_call"
CHOOSE = "choose"


def exits(script: Script, state: State) -> dict[str, str]:
    """The steps that a model may choose, by the name that it knows each by."""
    step, known = script.step(state), script.profile.intents
    if state.wait is Wait.FAREWELL:
        return {}
    answers = {"yes": step.yes, "no": step.no} if state.wait is Wait.ANSWER else {}
    intents = {name: target for name, target in (script.flow.anytime | step.on).items() if name in known}
    return {name: target for name, target in (answers | intents).items() if target and target != state.step}


def call_tools(script: Script, state: State) -> list[ToolSpec]:
    spec = script.profile.spec
    tools = [END_CALL, OPT_OUT, STOP_RECORDING]
    if spec.is_prompt_agent or spec.transfer or "human" in exits(script, state):
        summary = {"type": "string", "description": "Who is on the line and what they want, in one sentence"}
        names = list(spec.transfer_targets)
        choice = {"to": {"type": "string", "enum": names}} if len(names) > 1 else {}
        purpose = "Hand the caller over to a person, when they ask for one or you cannot help."
        tools.append(_spec(TRANSFER_CALL, purpose, summary=summary, **choice))
    if spec.is_prompt_agent or (spec.needs_model and script.call.direction == "outbound"):
        tools += [PRESS_KEYS, WAIT]
    return tools


@dataclass(frozen=True, slots=True)
class Handled:
    result: dict[str, Any]
    """What the model is told."""
    ends_turn: bool = False


def refused(why: str) -> Handled:
    return Handled({"status": "failed", "error": why})


_LAST = Handled({"status": "done"}, ends_turn=True)
_TOLD = Handled({"status": "done", "note": "The caller has been told."})


async def run_call_tool(walker: Walker, call: ToolCall, *, after_tools: bool) -> Handled:
    """`after_tools` says that the model has read a tool's reply since the caller last spoke."""
    heard = walker.turn.heard
    if call.name in (OPT_OUT.name, STOP_RECORDING.name):
        # These cannot be undone, so only the caller's own words lead to them, never a tool's reply.
        if heard is None or heard.doubtful or after_tools:
            return refused("Ask whether they want this, and call it again as soon as they say so.")
        return await _opt_out(walker) if call.name == OPT_OUT.name else _stop_recording(walker)
    if call.name == TRANSFER_CALL:
        return await _transfer(walker, call)
    if call.name == PRESS_KEYS.name:
        return _press_keys(walker, call)
    if call.name == END_CALL.name:
        await _end_call(walker)
    return _LAST


async def _end_call(walker: Walker) -> None:
    if not walker.script.profile.spec.is_prompt_agent:
        await walker.leave()
        return
    if not walker.turn.phrases:
        walker.line("goodbye")
    walker.turn.add([Hangup()])  # The step stays open, so "one more thing" goes to the model too.


async def _opt_out(walker: Walker) -> Handled:
    result = await walker.run(Action("do_not_call", {}, "model"))
    if result.status != "done":
        return Handled(result.brief())
    walker.turn.opted_out = True
    walker.line("do_not_call")
    if walker.script.call.direction == "inbound":
        return _TOLD
    if walker.toolbox.outcome is None and HUMAN in walker.script.profile.spec.outcomes:
        await walker.toolbox.set_outcome(HUMAN, reason="the caller asked not to be called")
    walker.line("goodbye")
    walker.wait(Wait.NOTHING)
    walker.turn.add([Hangup()])
    return _LAST


def _stop_recording(walker: Walker) -> Handled:
    walker.turn.add([StopRecording()])
    walker.line("no_recording")
    return _TOLD


def _press_keys(walker: Walker, call: ToolCall) -> Handled:
    keys = re.sub(r"[\s,-]", "", str(call.arguments.get("keys", "")))
    if not _KEYS.fullmatch(keys):
        return refused("`keys` holds 1 to 32 of the keys 0 to 9, * and #.")
    walker.turn.add([PressKeys(keys)])
    walker.log.event("keys_pressed", keys=keys)
    return _LAST


async def _transfer(walker: Walker, call: ToolCall) -> Handled:
    """The address always comes from the profile. A model only picks among its names."""
    script, state, spec = walker.script, walker.state, walker.script.profile.spec
    summary = without_markup(str(call.arguments.get("summary") or "")) or walker.turn.words
    summary = " ".join(summary.split()[:MAX_SUMMARY_WORDS])
    if spec.transfer is None:
        if step := exits(script, state).get("human"):
            await walker.go(step)
            return _LAST
        await _leave_for_a_person(walker, summary)
        return refused("Nobody can be put through. Say that a colleague will follow up, and take a message.")
    targets = spec.transfer_targets
    name = str(call.arguments.get("to")) if len(targets) > 1 else next(iter(targets))
    if name not in targets:
        return refused(f"`to` is one of: {', '.join(targets)}.")
    if not walker.turn.phrases:
        walker.line("working")
    walker.transfer(script.render(state, targets[name]), summary if spec.transfer.warm else "")
    walker.log.event("transfer_asked", to=name, summary=summary)
    note = "It starts once you have been heard out. If the caller speaks first, call it again."
    return Handled({"status": "pending", "note": note}, ends_turn=True)


async def transfer_failed(walker: Walker) -> None:
    walker.line("transfer_failed")
    await _leave_for_a_person(walker, "nobody took the transfer")


async def _leave_for_a_person(walker: Walker, reason: str) -> None:
    """Whatever message follows, someone has to read it. An outcome that a tool gave stands."""
    walker.log.event("remark", words=reason, step=walker.state.step, why="unplaced")
    if walker.toolbox.outcome is None:
        await walker.toolbox.set_outcome(HUMAN, reason=reason)
