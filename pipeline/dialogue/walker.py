"""Walks the flow from one question to the next, running tools on the way."""

from typing import Any

from haanji.pipeline.dialogue.collector import FieldCollector
from haanji.pipeline.dialogue.contract import Hangup, Transfer
from haanji.pipeline.dialogue.options import candidates
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import Action, State, Wait
from haanji.pipeline.dialogue.tool_runner import ToolRunner
from haanji.pipeline.dialogue.turn import Turn
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.language.lexicon import NEGATORS
from haanji.pipeline.profile.profile import HUMAN
from haanji.pipeline.profile.steps import (
    BranchStep,
    CollectStep,
    FreeStep,
    OpenStep,
    Step,
    ToolStep,
    TransferStep,
)
from haanji.pipeline.record import CallLog
from haanji.pipeline.toolbox import ActionResult, Toolbox

MOST_OFFERED = 4
MAX_STEPS = 50
"""In one turn. More can only be a loop."""


class Walker:
    def __init__(self, script: Script, state: State, toolbox: Toolbox, log: CallLog, turn: Turn) -> None:
        self.script, self.state, self.toolbox, self.log, self.turn = script, state, toolbox, log, turn
        self.fields = FieldCollector(script, state, log)
        self._tools = ToolRunner(script, state, toolbox, log, turn)
        self._unspent = ""
        """The words that chose a route, until a step has looked in them for one of a tool's options."""

    def line(self, name: str) -> None:
        self.turn.add(self.script.line(self.state, name))

    def tell(self, words: str) -> None:
        """Say words that came from a tool or a document, and so are not a template."""
        self.turn.add(self.script.phrases(words, self.state.lang))

    def ask_again(self, *, whole: bool = False) -> None:
        state = self.state
        if state.wait in (Wait.FAREWELL, Wait.NOTHING):
            self.turn.add([Hangup()])
            return
        self.turn.introduces = whole = whole or state.unheard
        self.turn.add(self.script.question(state, whole=whole))
        state.unheard = False

    async def clarify(self, line: str = "") -> None:
        """Ask again, with `line` or an apology. After too many tries, give up."""
        state, script = self.state, self.script
        state.unclear += 1
        if state.unclear > script.flow.clarifications or script.step(state).optional:
            await self.give_up("the caller was not understood")
            return
        if state.wait is Wait.FIELD and (which := self._narrowed(state.slot, self.turn.words, asked=True)):
            self.ask(Wait.FIELD, state.slot, which)
            return
        self.tell(line or script.render(state, script.profile.lines["clarify"]))
        if state.unclear == script.flow.clarifications and script.is_yes_no(state):
            self.line("yes_or_no")
        self.ask_again()

    async def give_up(self, reason: str) -> None:
        if self.state.settled:  # An optional step never undoes the outcome.
            declined = self.script.step(self.state).no
            await self.go(declined) if declined else self._end()
            return
        target = self.script.flow.give_up
        if target and target not in self.state.path:
            await self.go(target)
            return
        await self.toolbox.set_outcome(HUMAN, reason=reason)
        self.line("give_up")
        self._end()

    def fill(self, found: dict[str, Any], words: str = "") -> None:
        self.fields.fill(found, words or self._own_words())

    def forget(self, names: list[str]) -> None:
        self.fields.forget(names)

    def transfer(self, address: str, summary: str = "") -> None:
        """With a summary it is warm: the person hears that first, and accepts or declines."""
        script, state = self.script, self.state
        briefing = f"{summary} {script.render(state, script.profile.lines['accept_transfer'])}"
        self.turn.add([Transfer(address, script.whole(state, briefing) if summary else None)])

    async def go(self, target: str, found: dict[str, Any] | None = None, words: str = "") -> None:
        """Take steps from `target` until one waits for the caller. `found` survives any `forget`."""
        state, flow = self.state, self.script.flow
        if state.settled:
            target = await self._past_optional(target)
        if found is not None:
            state.step, state.named = target, ()
            self._unspent = words or self._own_words()
            self.fill(found, words)
        for _ in range(MAX_STEPS):
            step = flow.steps[target]
            state.step, state.unclear = target, 0
            state.settled |= step.optional
            if flow.withhold:
                state.trusted |= target in flow.withhold.until
            begins = step.ask or isinstance(step, OpenStep) or _takes_changes(step)
            state.path = (target,) if begins else (*state.path, target)[-MAX_STEPS:]
            self.fields.withdraw(name for name in step.forget if name not in (found or ()))
            for name, text in step.assign.items():
                self.fields.store(name, self.script.render(state, text), self._own_words())
            if step.outcome:
                self._check_renders(target)
                await self.toolbox.set_outcome(step.outcome, reason=f"the flow reached `{target}`")
            if not (target := await self._arrive(step)):
                return
        raise HaanjiError(f"the flow took {MAX_STEPS} steps without a question, up to `{state.step}`")

    def _own_words(self) -> str:
        """The caller's words, unless they are a secret."""
        return "" if self.script.slot(self.state.slot).secret else self.turn.words

    def _check_renders(self, name: str) -> None:
        """Raises if the words that go with an outcome cannot be made, so that it is not set without them."""
        for step in (self.script.flow.steps[one] for one in self.script.flow.plain_path(name)):
            if step.assign and step is not self.script.flow.steps[name]:
                return
            self.script.render(self.state, step.say)
            self.script.render(self.state, step.ask)
            if not step.only_speaks:
                return

    async def _past_optional(self, target: str) -> str:
        """After an optional question only an objection unsettles the outcome. "I'm busy" just declines."""
        step, anytime = self.script.step(self.state), self.script.flow.anytime
        if step.optional and target == anytime.get("callback"):
            return step.no
        routed = target in (*anytime.values(), *step.on.values())
        if routed and target not in (step.yes, step.no, step.next):
            self.state.settled = False
            await self.toolbox.set_outcome(HUMAN, reason="the caller objected after the outcome")
        return target

    async def resume(self) -> None:
        """Carry on with this step, now that it has an answer."""
        step = self.script.step(self.state)
        self.state.unclear = 0
        if isinstance(step, ToolStep):
            target = await self._run_tool(step)
        else:
            target = self._collect(step) if isinstance(step, CollectStep) else self._onward(step)
        if target:
            await self.go(target)

    async def leave(self) -> None:
        """Take this step's `next`, or end the call."""
        if target := self.script.step(self.state).next:
            await self.go(target)
        else:
            self._end()

    async def accept(self) -> ActionResult | None:
        """The caller said yes to a read-back or an action. Returns the result of a model's action."""
        state = self.state
        if state.wait is Wait.READ_BACK:
            state.checked |= {state.slot}
            await self.resume()
        elif state.action is None:
            await self.leave()
        else:
            action = state.action
            self.toolbox.consent(action.tool)
            if action.source == "model":
                self.wait(Wait.OPEN)
                return await self.run(action)
            step = self.script.step(state)
            if isinstance(step, ToolStep) and (target := await self._run_tool(step, action)):
                await self.go(target)
        return None

    async def reject(self, wrong: list[str]) -> None:
        """The caller said no to a read-back or an action."""
        state, step = self.state, self.script.step(self.state)
        if state.wait is Wait.CONSENT and isinstance(step, OpenStep):
            self.wait(Wait.OPEN)
            self.line("not_done")
        elif state.wait in (Wait.CONSENT, Wait.SUMMARY) and step.no:
            await self.go(step.no)
        elif state.wait is Wait.CONSENT:
            self.line("not_done")
            await self.go(state.path[0]) if state.path[0] != state.step else self._end()
        elif state.wait is Wait.SUMMARY and len(step.wanted) > 1:
            self.ask(Wait.CHANGE)
        elif state.wait is Wait.CHANGE and _takes_changes(step):
            declines = any(word.role in NEGATORS for word in self.script.words(state, self.turn.words))
            await self.go(step.no) if declines and step.no else await self.clarify()
        else:
            self.fields.withdraw(wrong or ([state.slot] if state.wait is Wait.READ_BACK else step.wanted))
            await self.resume()

    async def request(self, then: str, *, early: bool) -> None:
        result = await self._tools.request(early=early)
        state, step = self.state, self.script.step(self.state)
        failed = result.guardrail == "extraction_failed"
        if then and (failed or result.expectation is None):
            self.tell("" if failed else result.say)
            await self.go(then)
            return
        if failed:
            state.unclear += 1
            if state.unclear > self.script.flow.clarifications:
                await self.give_up("the caller was not understood")
                return
        else:
            state.unclear = 0
        self.tell(result.say)
        state.wanted, state.question = result.expectation, result.say if result.expectation else ""
        state.unheard, self.turn.introduces = False, result.expectation is not None
        if result.expectation is None and not state.unclear and (step.next or step.end):
            await self.leave()

    async def run(self, action: Action) -> ActionResult:
        return await self._tools.run(action)

    def wait(self, wait: Wait, slot: str = "", question: str = "", action: Action | None = None) -> None:
        state = self.state
        state.wait, state.slot, state.question, state.action = wait, slot, question, action
        state.wanted, state.unheard = None, False

    def ask(self, wait: Wait, slot: str = "", question: str = "", action: Action | None = None) -> None:
        self.wait(wait, slot, question, action)
        self.ask_again(whole=True)
        if wait is Wait.FIELD and (choices := self.script.choices(self.state, slot)):
            offered = [{"value": value, "label": names[0]} for value, names in choices.items()]
            self.log.event("choices", field=slot, choices=offered)

    def _end(self) -> None:
        if not self.turn.phrases:
            self.line("goodbye")
        self.wait(Wait.FAREWELL)
        self.turn.add([Hangup()])

    def _onward(self, step: Step) -> str:
        if step.end:
            self._end()
        return step.next

    async def _arrive(self, step: Step) -> str:
        """Do what a step does. Returns the next step, or nothing if this one waits."""
        script, state = self.script, self.state
        if step.is_question:
            self.ask(Wait.ANSWER)
            return ""
        self.turn.add(script.say(state, step.say))
        match step:
            case FreeStep():
                self.wait(Wait.OPEN if isinstance(step, OpenStep) else Wait.REQUEST)
                self.turn.add(script.say(state, step.ask))
                return ""
            case CollectStep():
                return self._collect(step)
            case ToolStep():
                return await self._run_tool(step)
            case TransferStep() if address := script.render(state, step.transfer):
                self.wait(Wait.TRANSFER)
                self.transfer(address, script.render(state, step.summary))
                return ""
            case BranchStep():
                taken = (branch.next for branch in step.branch if script.evaluate(state, branch.when))
                return next(taken, "") or self._onward(step)
        return self._onward(step)

    def _collect(self, step: CollectStep) -> str:
        words, self._unspent = self._unspent, ""
        question = self.fields.next_question(step, words)
        if question is None:
            self.state.named = ()
            return self._onward(step)
        wait, name = question
        self.ask(wait, name, self._narrowed(name, words, asked=False) if wait is Wait.FIELD else "")
        return ""

    def _narrowed(self, name: str, words: str, *, asked: bool) -> str:
        """The question "which of these?", if the words suit several of a field's options but not all."""
        script, state = self.script, self.state
        if not (words and (options := script.choices(state, name))):
            return ""
        left = candidates(script, state, words, name, asked=asked)
        if not 1 < len(left) < len(options) or len(left) > MOST_OFFERED:
            return ""
        return script.offer(state, script.profile.lines["which_one"], [options[value][0] for value in left])

    async def _run_tool(self, step: ToolStep, action: Action | None = None) -> str:
        action = action or self._tools.action_of(step)
        result = await self.run(action)
        if result.status == "confirm":
            self.ask(Wait.CONSENT, question=result.say, action=action)
            return ""
        if result.status == "ask" and result.missing:
            name = result.missing[0]
            refused = name in action.arguments or name not in self.script.profile.spec.fields
            self.forget([name])
            self.ask(Wait.FIELD, name, result.say if refused else "")
            return ""
        self.forget([name for name in self.state.values if self.script.slot(name).secret])
        if moved := self._tools.moved_callback(action, result):
            self.line("earliest_call")
            self.fill(moved)
        if result.status in step.on or result.status not in ("blocked", "failed", "ask"):
            self.tell(result.say)
            return step.on.get(result.status) or self._onward(step)
        if result.status == "blocked":
            self.tell(result.say)
        await self.give_up(f"{step.tool} was {result.status}" if result.say else f"{step.tool} failed")
        return ""


def _takes_changes(step: Step) -> bool:
    return isinstance(step, CollectStep) and step.changes
