"""Runs a turn's tools through the gateway, fills the wait for them, and records what they did."""

import asyncio
from collections.abc import Awaitable
from datetime import datetime, timedelta

from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import Action, State
from haanji.pipeline.dialogue.turn import Turn
from haanji.pipeline.profile.steps import ToolStep
from haanji.pipeline.record import CallLog
from haanji.pipeline.record import Turn as Logged
from haanji.pipeline.toolbox import ActionResult, Toolbox

REASSURE_S = 2.0
REASSURE_AGAIN_S = 7.0
_MINUTE = timedelta(minutes=1)


class ToolRunner:
    def __init__(self, script: Script, state: State, toolbox: Toolbox, log: CallLog, turn: Turn) -> None:
        self._script, self._state, self._toolbox, self._log, self._turn = script, state, toolbox, log, turn

    def action_of(self, step: ToolStep) -> Action:
        """A step's tool with its arguments: those under `with`, and else the fields of the same names."""
        names = self._script.profile.tools[step.tool].arguments.model_fields
        given = {name: self._state.values.get(name) for name in names}
        for name, expression in step.arguments.items():
            value = self._script.evaluate(self._state, expression)
            given[name] = given[name] if value is None else value
        return Action(step.tool, {name: value for name, value in given.items() if value is not None})

    async def run(self, action: Action) -> ActionResult:
        secret = any(self._script.slot(name).secret for name in action.arguments)
        words = "" if secret else self._turn.words
        running = self._toolbox.run(action.tool, action.arguments, source=action.source, words=words)
        return await self._patiently(running)

    async def request(self, *, early: bool) -> ActionResult:
        """Have the gateway work out a tool from the caller's words."""
        return await self._patiently(self._toolbox.request(self._turn.words, early=early))

    def moved_callback(self, action: Action, result: ActionResult) -> dict[str, str]:
        """The fields that named a callback in quiet hours, with the time at which the dialler will ring."""
        script = self._script
        if result.callback_at is None:
            return {}
        named = {name: script.appointment(str(value)) for name, value in action.arguments.items()}
        return {
            name: self._kept(result.callback_at)
            for name, at in named.items()
            if at and script.slot(name).type == "datetime" and script.call.may_ring_at(at) != at
        }

    def _kept(self, callback_at: datetime) -> str:
        kept = self._script.call.may_ring_at(callback_at)
        return kept.astimezone(self._script.now.tzinfo).isoformat(timespec="minutes")

    async def _patiently(self, running: Awaitable[ActionResult]) -> ActionResult:
        """Wait for the gateway without leaving dead air."""
        self._reassure_in(REASSURE_AGAIN_S if self._turn.acts else REASSURE_S)
        try:
            result = await running
        finally:
            self._reassuring.cancel()
        self._record(result)
        return result

    def _reassure_in(self, delay_s: float) -> None:
        self._reassuring = asyncio.get_running_loop().call_later(delay_s, self._reassure)

    def _reassure(self) -> None:
        self._reassure_in(REASSURE_AGAIN_S)
        self._turn.interject(self._script.line(self._state, "working"))

    def _record(self, result: ActionResult) -> None:
        if not result.tool:
            return
        if promised := result.callback_at:  # Whoever speaks this data must name a time that will be kept.
            for name, value in result.data.items():
                at = self._script.appointment(value) if isinstance(value, str) else None
                if (
                    at
                    and abs(at - promised) < _MINUTE
                    and self._script.call.may_ring_at(promised) != promised
                ):
                    result.data[name] = self._kept(promised)
        brief = result.brief()
        self._log.turn(
            Logged("tool", tool_name=result.tool, tool_arguments=result.arguments, tool_result=brief)
        )
        self._state.results.update({"result": result.data, result.tool: result.data})
