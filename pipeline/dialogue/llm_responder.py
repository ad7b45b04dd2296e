"""Answers the turns that the script cannot: with a model, or with no model from the FAQ."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq
from typing import Any

from haanji.pipeline.dialogue import call_tools
from haanji.pipeline.dialogue.call_tools import CHOOSE, END_CALL, WAIT, Handled, exits, refused
from haanji.pipeline.dialogue.contract import Cue, Hangup, Heard
from haanji.pipeline.dialogue.draft import Drafts, look_up
from haanji.pipeline.dialogue.history import History
from haanji.pipeline.dialogue.knowledge import Knowledge, Passage
from haanji.pipeline.dialogue.narrator import Narrator
from haanji.pipeline.dialogue.progress import Progress
from haanji.pipeline.dialogue.prompt import build_prompt, own_tools
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import Action, Move, State, Wait
from haanji.pipeline.dialogue.walker import Walker
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.pins import MASK
from haanji.pipeline.llm.contract import (
    ChatModel,
    Message,
    ModelError,
    ToolCall,
    new_call_id,
)
from haanji.pipeline.toolbox import ActionResult, ToolSpec
from haanji.telephony.events import EndReason

MAX_ROUNDS = 5
"""Model requests in one turn, each after the last one's tools."""
MAX_CALLS = 8
REASSURE_S = 3.0
"""A model that is still reasoning after this long gets "One moment" said for it."""
SCREENER = "A call screener asks who is calling and why. Say so in one sentence, with no private details"
NO_TRANSFER = "Nobody took the transfer, and the caller has been told. Offer to take a message"


@dataclass(slots=True)
class _Reply:
    """One request to the model, and what came of it."""

    sent: list[Message] = field(default_factory=list)
    offered: list[ToolSpec] = field(default_factory=list)
    raw: str = ""
    said: str = ""
    calls: list[ToolCall] = field(default_factory=list)


class LlmResponder:
    def __init__(self, history: History, model: ChatModel | None, knowledge: Knowledge | None) -> None:
        self.history, self.model, self.knowledge = history, model, knowledge
        self._drafts = Drafts(knowledge)
        self._progress = Progress()
        self._logged: list[Message] = []
        self._asked: ToolCall | None = None
        """The model's call that waits for the caller's yes."""

    def speculate(self, script: Script, state: State, heard: Heard, specs: Sequence[ToolSpec]) -> None:
        if self.model:
            history = self.history.with_turn(heard.text, continues=heard.continues)
            self._drafts.guess(
                self.model, build_prompt(script, state, history, specs), heard.text, state.lang
            )

    def drop(self) -> None:
        self._drafts.drop()

    async def close(self) -> None:
        await self._drafts.close()

    async def reply(self, walker: Walker, move: Move) -> None:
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
        await self._from_faq(walker, move)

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

    async def _from_faq(self, walker: Walker, move: Move) -> None:
        state, script = walker.state, walker.script
        passages = await look_up(self.knowledge, walker.turn.words, state.lang)
        best = next((passage for passage in passages if passage.answer), None)
        if best and (move.question or state.wait is Wait.OPEN or not script.step(state).yes):
            _cite(walker, [best])
            walker.tell(best.answer)
            state.unclear, state.wanted = 0, None
            walker.line("anything_else") if state.wait is Wait.OPEN else walker.ask_again()
        elif state.wait is Wait.OPEN and _is_only_polite(script, walker.turn.words):
            invites = script.profile.understander.understand(walker.turn.words.split()[-1]).answer == "yes"
            walker.ask_again() if invites and script.step(state).ask else walker.line("anything_else")
        elif state.wait is Wait.FAREWELL:
            walker.line("unknown")
            walker.ask_again()
        else:
            unknown = script.profile.lines["unknown"] if move.question or state.wait is Wait.OPEN else ""
            await walker.clarify(script.render(state, move.text or unknown))

    async def _ask(self, model: ChatModel, walker: Walker, *, may_ask: bool) -> _Reply:
        """Makes one request, and speaks its words as they come."""
        state, turn = walker.state, walker.turn
        if turn.abandoned:
            return _Reply()
        prompt = build_prompt(walker.script, state, self.history.messages, walker.toolbox.specs)
        draft = self._drafts.take(model, prompt, turn.words, state.lang)
        turn.on_abandon = draft.task.cancel
        reply, narrator = _Reply(offered=prompt.tools), Narrator(walker, may_ask=may_ask)
        reassuring = asyncio.get_running_loop().call_later(REASSURE_S, self._reassure, walker, narrator)
        try:
            async for part in draft.read():
                if isinstance(part, ToolCall):
                    reply.calls.append(part)
                else:
                    reply.raw += part
                    narrator.feed(part)
            narrator.finish()
        finally:
            reassuring.cancel()
            narrator.end_sentence()
        _cite(walker, draft.passages)
        if draft.passages:
            self._progress.made()
        reply.sent, reply.said = draft.messages, " ".join(narrator.said)
        reply.calls = [] if turn.abandoned else reply.calls[:MAX_CALLS]
        return reply

    @staticmethod
    def _reassure(walker: Walker, narrator: Narrator) -> None:
        if not narrator.said:
            walker.turn.interject(walker.script.line(walker.state, "working"))

    def _log_request(self, walker: Walker, reply: _Reply) -> None:
        """Logs only the messages that the last request did not have, or a long call's log would swell."""
        if not reply.sent:
            return
        system, history = reply.sent[:1], reply.sent[1:]
        known = sum(takewhile(bool, map(eq, history, self._logged[1:])))
        prompt = (system if system != self._logged[:1] else []) + history[known:]
        self._logged = reply.sent
        calls = [{"name": call.name, "arguments": call.arguments} for call in reply.calls]
        redact = walker.toolbox.secrets.redact
        walker.log.event(
            "llm", prompt=redact(prompt), reply=redact({"content": reply.raw, "tool_calls": calls})
        )

    async def _advise(self, model: ChatModel, walker: Walker, move: Move) -> None:
        """In a scripted step: answer the remark or take an exit, and otherwise go back to the question."""
        state, script = walker.state, walker.script
        reply = await self._ask(model, walker, may_ask=False)
        self._log_request(walker, reply)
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
            await self._from_faq(walker, move)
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
                reply = await self._ask(model, walker, may_ask=True)
            except ModelError as error:
                if not (acted and acted.status == "done"):
                    raise
                walker.log.event("model_failed", detail=str(error))
                break  # The action stands, so the call must not be failed and made again.
            if reply.said:
                state.unclear, state.wanted = 0, Expectation()
                if acted and _ends_step(walker, acted):
                    reply.calls = [ToolCall(new_call_id(), END_CALL.name, {})]
                acted = None
            results, over = await self._run_calls(walker, reply, after_tools=ran_tools)
            self._log_request(walker, reply)
            if over:
                return
            if not reply.calls:
                break
            acted, ran_tools = (results[-1], True) if results else (acted, ran_tools)
        if acted and acted.status == "done":
            walker.tell(acted.say)
            await walker.leave() if _ends_step(walker, acted) else walker.line("anything_else")
        elif not (turn.phrases or turn.abandoned):
            await walker.clarify()

    async def _run_calls(
        self, walker: Walker, reply: _Reply, *, after_tools: bool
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


def _end(walker: Walker, line: str, reason: EndReason) -> None:
    walker.line(line)
    walker.wait(Wait.NOTHING)
    walker.turn.add([Hangup(reason)])


def _is_only_polite(script: Script, words: str) -> bool:
    """A "yes" or a "thank you" is no question, so it must not get "I don't know"."""
    meaning = script.profile.understander.understand(words)
    nothing_asked = not (meaning.unknown or meaning.question or meaning.intents)
    return bool(words.strip()) and nothing_asked and meaning.answer in (None, "yes")


def _cite(walker: Walker, passages: Sequence[Passage]) -> None:
    if passages:
        walker.log.event("knowledge", sources=[passage.source for passage in passages])
