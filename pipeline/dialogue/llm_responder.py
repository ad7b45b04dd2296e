"""Has a model answer the turns that the script cannot, and runs the tools that it calls."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from haanji.pipeline.dialogue import call_tools
from haanji.pipeline.dialogue.call_tools import CHOOSE, END_CALL, WAIT, Handled, exits, refused
from haanji.pipeline.dialogue.contract import Cue, Hangup, Heard
from haanji.pipeline.dialogue.faq_responder import answer_from_faq
from haanji.pipeline.dialogue.history import History
from haanji.pipeline.dialogue.knowledge import Knowledge
from haanji.pipeline.dialogue.llm_requests import LlmReply, LlmRequests
from haanji.pipeline.dialogue.progress import Progress
from haanji.pipeline.dialogue.prompt import build_prompt, own_tools
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import Action, Move, State, Wait
from haanji.pipeline.dialogue.walker import Walker
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.pins import MASK
from haanji.pipeline.llm.contract import (
    ChatModel,
    ModelError,
    ToolCall,
    new_call_id,
)
from haanji.pipeline.toolbox import ActionResult, ToolSpec
from haanji.telephony.events import EndReason

MAX_ROUNDS = 5
"""Model requests in one turn, each after the last one's tools."""
SCREENER = "A call screener asks who is calling and why. Say so in one sentence, with no private details"
NO_TRANSFER = "Nobody took the transfer, and the caller has been told. Offer to take a message"


class LlmResponder:
    def __init__(self, history: History, model: ChatModel | None, knowledge: Knowledge | None) -> None:
        self.history, self.model, self.knowledge = history, model, knowledge
        self._requests = LlmRequests(knowledge)
        self._progress = Progress()
        self._asked: ToolCall | None = None
        """The model's call that waits for the caller's yes."""

    def speculate(
        self, script: Script, state: State, heard: Heard, specs: Sequence[ToolSpec], *, final: bool
    ) -> None:
        if self.model:
            state = replace(state, wait=Wait.OPEN) if _awaits_yes_for_model(state) else state
            history = self.history.with_turn(heard.text, continues=heard.continues)
            prompt = build_prompt(script, state, history, specs)
            self._requests.drafts.guess(self.model, prompt, heard.text, state.lang, final=final)

    def drop(self) -> None:
        self._requests.drafts.drop()

    async def close(self) -> None:
        await self._requests.drafts.close()

    async def reply(self, walker: Walker, move: Move) -> None:
        if self.model and _awaits_yes_for_model(walker.state):
            walker.wait(Wait.OPEN)  # As in "No, make it eleven". Its next try is asked about afresh.
        is_open, needs_model = walker.state.wait is Wait.OPEN, walker.script.profile.spec.needs_model
        if is_open and needs_model and self._progress.is_lost(talked_over=self.history.talked_over):
            walker.log.event("went_nowhere")
            _end(walker, "time_limit", EndReason.TIME_LIMIT)
            return
        if self.model:
            try:
                await (
                    self._converse(self.model, walker) if is_open else self._advise(self.model, walker, move)
                )
                return
            except ModelError as error:
                walker.log.event("model_failed", detail=str(error))
                if is_open and needs_model:
                    _end(walker, "apology", EndReason.PROVIDER_FAILED)
                    return
        await answer_from_faq(self.knowledge, walker, move)

    async def take_cue(self, walker: Walker, cue: Cue) -> bool:
        """Whether this cue was the model's to deal with."""
        spec = walker.script.profile.spec
        if not self.model or walker.state.wait is not Wait.OPEN:
            return False
        if cue == "transfer_failed":
            await call_tools.transfer_failed(walker)
            self.history.note(NO_TRANSFER)
        elif cue == "screener" and spec.needs_model and "screener" not in spec.lines:
            self.history.note(SCREENER)
        else:
            return cue == "silence" and self._progress.on_hold
        try:
            await self._converse(self.model, walker)
        except ModelError as error:
            walker.log.event("model_failed", detail=str(error))
            walker.line("screener" if cue == "screener" else "anything_else")
        return True

    async def after_action(self, walker: Walker, result: ActionResult) -> None:
        """Report on a model's action that has just had the caller's yes."""
        signed = self._asked.extra_content if self._asked else None
        call = ToolCall(new_call_id(), result.tool, result.arguments, extra_content=signed)
        self.history.tools("", [(call, result.brief())], walker.toolbox.secrets.redact)
        _note_fields(walker, result)
        if self.model and not await _settles(walker, result):
            await self._converse(self.model, walker, result)

    async def _advise(self, model: ChatModel, walker: Walker, move: Move) -> None:
        """In a scripted step: answer the remark or take an exit, and otherwise go back to the question."""
        state, script = walker.state, walker.script
        reply = await self._requests.ask(model, walker, self.history.messages, may_ask=False)
        self._requests.log(walker, reply)
        if walker.turn.abandoned:
            return
        option = next((str(call.arguments.get("option")) for call in reply.calls if call.name == CHOOSE), "")
        target = exits(script, state).get(option)
        # A yes or no that acts with no further question has to be the caller's own.
        commits = target and option in ("yes", "no") and script.flow.commits(target)
        if target and not (option == "yes" and state.unheard) and not commits:
            await walker.go(target)
        elif target:
            await walker.clarify(script.render(state, script.profile.lines["be_sure"]))
        elif not reply.said:
            await answer_from_faq(self.knowledge, walker, move)
        else:
            state.unclear += not move.question
            if state.unclear > script.flow.clarifications and state.wait is not Wait.FAREWELL:
                await walker.give_up("the caller was not understood")
            else:
                walker.ask_again()

    async def _converse(self, model: ChatModel, walker: Walker, acted: ActionResult | None = None) -> None:
        """In an open step: the model speaks and uses tools until it has had its say.

        `acted` is the last action of this turn, which the caller has yet to be told of.
        """
        state, turn, ran_tools = walker.state, walker.turn, acted is not None
        for _ in range(MAX_ROUNDS):
            try:
                reply = await self._requests.ask(model, walker, self.history.messages, may_ask=True)
            except ModelError as error:
                if not acted:
                    raise
                walker.log.event("model_failed", detail=str(error))
                break  # The action stands, so the call must not be failed and made again.
            if reply.cited:
                self._progress.made()
            if reply.said and acted and _ends_step(walker, acted):
                self._requests.log(walker, reply)
                await walker.leave()
                return
            if reply.said:
                state.unclear, state.wanted, acted = 0, Expectation(), None
            results, over = await self._run_calls(walker, reply, after_tools=ran_tools)
            self._requests.log(walker, reply)
            if over:
                return
            if not reply.calls:
                break
            acted, ran_tools = (results[-1], True) if results else (acted, ran_tools)
        if acted:
            await _tell_without_model(walker, acted)
        elif not (turn.phrases or turn.abandoned):
            await walker.clarify()

    async def _run_calls(
        self, walker: Walker, reply: LlmReply, *, after_tools: bool
    ) -> tuple[list[ActionResult], bool]:
        """Returns the results of the profile's tools, and whether the turn is over."""
        own = {tool.name for tool in own_tools(walker.script, walker.state, walker.toolbox.specs)}
        results: list[ActionResult] = []
        told: list[tuple[ToolCall, dict[str, Any]]] = []
        over = False
        for call in sorted(reply.calls, key=lambda call: call.name == END_CALL.name):
            if call.error or call.name not in {tool.name for tool in reply.offered}:
                handled = refused(call.error or "that tool cannot be used now")
            elif call.name in own:
                if any((call.name, call.arguments) == (one.name, one.arguments) for one, _ in told):
                    walker.toolbox.new_request()  # Two colas in one reply are two colas, and no retry.
                results.append(result := await walker.run(Action(call.name, call.arguments, "model")))
                handled = Handled(result.brief(), await self._takes_over(walker, call, result))
                self._progress.made()
            elif call.name == END_CALL.name and results:
                handled = refused("First tell the caller what came of the other tools.")
            elif call.name == CHOOSE:
                handled = await _take_exit(walker, call)
            else:
                handled = await call_tools.run_call_tool(walker, call, after_tools=after_tools)
                self._progress.on_hold = call.name == WAIT.name
            told.append((call, handled.result))
            if over := handled.ends_turn:
                break
        self.history.tools(reply.said, told, walker.toolbox.secrets.redact)
        return results, over

    async def _takes_over(self, walker: Walker, call: ToolCall, result: ActionResult) -> bool:
        """Whether the script speaks next: to ask for the caller's yes, or because the step is done."""
        if result.status == "confirm":
            self._asked = call
            walker.ask(Wait.CONSENT, question=result.say, action=Action(call.name, call.arguments, "model"))
            return True
        _note_fields(walker, result)
        return await _settles(walker, result)


async def _take_exit(walker: Walker, call: ToolCall) -> Handled:
    target = exits(walker.script, walker.state).get(str(call.arguments.get("option")))
    if not target:
        return refused("that is not one of the options")
    await walker.go(target)
    return Handled({"status": "done"}, ends_turn=True)


def _note_fields(walker: Walker, result: ActionResult) -> None:
    """A prompt agent has no `fields`. What it collected is what it gave the tool that settled the call."""
    if result.outcome and walker.script.profile.spec.is_prompt_agent:
        for name, value in result.arguments.items():
            if value != MASK:
                walker.log.event("field", name=name, value=value)


def _ends_step(walker: Walker, result: ActionResult) -> bool:
    """A tool that gives the call its outcome ends an open step that has somewhere to go."""
    step = walker.script.step(walker.state)
    return bool(result.outcome and (step.next or step.end))


async def _settles(walker: Walker, result: ActionResult) -> bool:
    """Leaves the step, unless that would hang up on a caller whom only the model can tell the result."""
    after = walker.script.flow.steps.get(walker.script.step(walker.state).next)
    told = result.say or (after and (after.say or not after.end))
    if not (told and _ends_step(walker, result)):
        return False
    walker.tell(result.say)
    await walker.leave()
    return True


async def _tell_without_model(walker: Walker, result: ActionResult) -> None:
    walker.tell(result.say)
    if _ends_step(walker, result):
        await walker.leave()
    elif not (result.status == "ask" and result.say):
        walker.line("anything_else")


def _awaits_yes_for_model(state: State) -> bool:
    return state.wait is Wait.CONSENT and state.action is not None and state.action.source == "model"


def _end(walker: Walker, line: str, reason: EndReason) -> None:
    walker.line(line)
    walker.wait(Wait.NOTHING)
    walker.turn.add([Hangup(reason)])
