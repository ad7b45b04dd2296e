"""Carries out what was decided about a turn, and the cues that come with no turn."""

from haanji.pipeline.dialogue.contract import Cue, Hangup, Heard, Say, StopRecording
from haanji.pipeline.dialogue.llm_responder import LlmResponder
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import Action, Check, Decision, Do, Move, Wait
from haanji.pipeline.dialogue.walker import Walker
from haanji.pipeline.profile.profile import HUMAN
from haanji.pipeline.profile.steps import OpenStep
from haanji.pipeline.toolbox import Toolbox
from haanji.telephony.events import EndReason

ENDINGS = {"apology": EndReason.PROVIDER_FAILED, "time_limit": EndReason.TIME_LIMIT}


class MoveRunner:
    """Turns one call's decisions into speech, tool calls and changes of step."""

    def __init__(self, script: Script, toolbox: Toolbox, responder: LlmResponder) -> None:
        self._script, self._toolbox, self._responder = script, toolbox, responder
        self.recap: list[Say] = []
        """What to say again if the caller asks for that."""
        self._silences = 0
        self._answered = False

    async def carry_out(self, walker: Walker, decision: Decision, heard: Heard) -> None:
        state = walker.state
        state.check, self._silences, self._answered = None, 0, True
        if decision.remark is not None:
            state.remark = decision.remark
        if decision.no_recording:
            walker.turn.add([StopRecording()])
            walker.line("no_recording")
        if decision.opt_out:
            await walker.run(Action("do_not_call", {}))
            walker.turn.opted_out = True
            walker.line("do_not_call")
        await self._move(walker, decision.move, heard)

    async def doubt(self, reason: str) -> None:
        """Withdraw the outcome at once. If the call or the worker dies now, a person will look at it."""
        if self._toolbox.outcome not in (None, HUMAN):
            await self._toolbox.set_outcome(HUMAN, reason=reason)

    async def _move(self, walker: Walker, move: Move, heard: Heard) -> None:
        state, turn = walker.state, walker.turn
        undoable = self._toolbox.outcome not in (None, HUMAN)
        if move.do in (Do.GO, Do.REOPEN) and state.wait is Wait.FAREWELL:
            await self.doubt("the caller corrected themselves")
        if move.do in (Do.GO, Do.ACCEPT) and state.wait in (Wait.ANSWER, Wait.CONSENT):
            step = self._script.step(state)
            state.about = step.about if move.do is Do.ACCEPT or move.step == step.yes else ""
        match move.do:
            case Do.GO:
                await walker.go(move.step, move.found, move.words)
            case Do.FILL:
                walker.fill(move.found)
                await walker.resume()
            case Do.ACCEPT:
                if result := await walker.accept():
                    await self._responder.after_action(walker, result)
            case Do.REJECT:
                await walker.reject(list(move.found))
            case Do.REQUEST:
                await walker.request(move.step, early=heard.early or heard.continues or state.unheard)
            case Do.CONSULT:
                await self._responder.reply(walker, move)
            case Do.HAND_OVER:
                await walker.give_up("the caller wants something changed")
            case Do.REOPEN if move.step and undoable:
                await walker.go(move.step)
            case Do.REOPEN:
                await self._reopen(walker)
            case _:
                await self._stay(walker, move)
                return
        if state.wait is Wait.OPEN and not turn.phrases and move.do is not Do.CONSULT:
            await self._responder.reply(walker, move)
        self.recap = turn.phrases if not state.unclear else []

    async def _stay(self, walker: Walker, move: Move) -> None:
        """Moves that leave the question as it is."""
        state, script, turn = walker.state, self._script, walker.turn
        match move.do:
            case Do.ASIDE:
                turn.add(script.say(state, move.text))
                walker.ask_again()
                if not turn.phrases:
                    walker.line("here")
                self.recap = turn.phrases if move.text else self.recap
            case Do.REPEAT if self.recap and not state.unheard:
                turn.add(self.recap)
                if state.wait is Wait.FAREWELL:
                    walker.ask_again()
            case Do.REPEAT | Do.RESTATE:
                walker.ask_again(whole=True)
                if not turn.phrases and state.wait is not Wait.FAREWELL:
                    walker.line("here")
            case Do.PAUSE:
                walker.line("wait")
                state.unheard = True  # The "okay" of someone who is back is not an answer.
            case Do.CLARIFY:
                await walker.clarify(script.render(state, move.text))
            case Do.CHECK if move.check:
                await self._check(walker, move.check)
            case Do.LEAVE:
                if state.wait not in (Wait.FAREWELL, Wait.NOTHING):
                    if self._toolbox.outcome is None and HUMAN in script.profile.spec.outcomes:
                        await self._toolbox.set_outcome(HUMAN, reason="the caller asked not to be called")
                    walker.line("goodbye")
                    walker.wait(Wait.NOTHING)
                turn.add([Hangup()])

    async def _check(self, walker: Walker, check: Check) -> None:
        state = walker.state
        state.unclear += 1
        if state.unclear > self._script.flow.clarifications + 1:
            await walker.give_up("the caller was not understood")
            return
        state.check = check
        walker.line(check.line)

    async def _reopen(self, walker: Walker) -> None:
        state = walker.state
        name = state.path[0]
        step = self._script.flow.steps[name]
        if isinstance(step, OpenStep):
            state.step, state.path = name, (name,)
            walker.wait(Wait.OPEN)
            return
        walker.line("correction")
        walker.forget([field for one in state.path for field in self._script.flow.steps[one].wanted])
        if not step.is_question:
            await walker.go(name)
            return
        state.step, state.path, state.unclear = name, (name,), 0
        walker.wait(Wait.ANSWER)
        walker.ask_again()

    async def take_cue(self, walker: Walker, cue: Cue) -> None:
        state, turn = walker.state, walker.turn
        state.check = None  # Whatever is said next, a yes no longer answers it.
        if cue == "apology" and not self._answered and self._toolbox.outcome:
            await self._toolbox.set_outcome(None, reason="the opening words could not be spoken")
        if await self._responder.take_cue(walker, cue):
            return
        over = state.wait in (Wait.FAREWELL, Wait.NOTHING)
        match cue:
            case "greeting":
                await walker.go(self._script.flow.first)
                if state.wait is Wait.OPEN and not turn.phrases:
                    await self._responder.reply(walker, Move(Do.CONSULT))
                self.recap = turn.phrases
            case "screener":
                walker.line("screener")
                state.unheard = True
            case "transfer_failed":
                walker.line("transfer_failed")
                await walker.leave()
            case _ if over:
                turn.add([Hangup()])
            case "silence" if self._silences < self._script.flow.nudges:
                self._silences += 1
                asks = self._script.question(state, whole=False) and state.wait is not Wait.OPEN
                walker.line("nudge" if asks else "still_there")
                if asks:
                    walker.ask_again()
            case "silence":
                walker.line("silence")
                state.unheard = True
                turn.add([Hangup(EndReason.SILENCE)])
            case _:
                walker.line(cue)
                walker.wait(Wait.NOTHING)
                turn.add([Hangup(ENDINGS[cue])])
