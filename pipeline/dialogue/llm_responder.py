"""Turns that the script cannot answer: a model's, or with no model, the FAQ's."""

import asyncio
from collections.abc import Sequence

from haanji.pipeline.dialogue.contract import Hangup, Say
from haanji.pipeline.dialogue.draft import Draft, look_up
from haanji.pipeline.dialogue.history import History
from haanji.pipeline.dialogue.knowledge import Knowledge, Passage
from haanji.pipeline.dialogue.prompt import CHOOSE, END_CALL, Prompt, build_prompt, exits
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import Action, Move, Wait
from haanji.pipeline.dialogue.walker import Walker
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.speakable import speakable
from haanji.pipeline.llm.clauses import ClauseSplitter
from haanji.pipeline.llm.contract import ChatModel, ModelError, ToolCall, assistant_message
from haanji.pipeline.toolbox import ActionResult
from haanji.telephony.events import EndReason

MAX_ROUNDS = 4
"""Model requests in one turn, each after the last one's tools."""
MAX_CALLS = 8
OPENER_WORDS = 3
"""Models begin many replies with the same few words, such as "Of course,"."""
SENTENCE_ENDS = (".", "!", "?", "।")


class LlmResponder:
    def __init__(self, history: History, model: ChatModel | None, knowledge: Knowledge | None) -> None:
        self.history, self.model, self.knowledge = history, model, knowledge
        self._draft: Draft | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, model: ChatModel, llm_prompt: Prompt, question: str, lang: str) -> Draft:
        """The draft for a prompt: the one that speculation began, if nothing has changed since."""
        if self._draft is None or self._draft.llm_prompt != llm_prompt:
            self.drop()
            self._draft = Draft(model, self.knowledge, llm_prompt, question, lang)
            self._tasks.add(self._draft.task)
            self._draft.task.add_done_callback(self._tasks.discard)
        return self._draft

    def drop(self) -> None:
        if self._draft:
            self._draft.task.cancel()
        self._draft = None

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def reply(self, walker: Walker, move: Move) -> None:
        is_open = walker.state.wait is Wait.OPEN
        if self.model:
            try:
                await (
                    self._converse(self.model, walker) if is_open else self._advise(self.model, walker, move)
                )
                return
            except ModelError as error:
                walker.log.event("model_failed", detail=str(error))
                if is_open and walker.script.profile.spec.needs_model:
                    walker.line("apology")
                    walker.wait(Wait.NOTHING)
                    walker.turn.add([Hangup(EndReason.PROVIDER_FAILED)])
                    return
        await self._from_faq(walker, move)

    async def after_action(self, walker: Walker, result: ActionResult) -> None:
        """Report on a model's action that has just had the caller's yes."""
        call = ToolCall(f"consented_{len(self.history.messages)}", result.tool, result.arguments)
        self.history.messages += [assistant_message("", [call]), call.result(result.brief())]
        if await self._settles(walker, result) or not self.model:
            return
        try:
            await self._converse(self.model, walker)
        except ModelError as error:  # The action stands, so the call must not be failed and made again.
            walker.log.event("model_failed", detail=str(error))
            walker.tell(result.say)
            walker.line("anything_else")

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

    async def _speak(self, model: ChatModel, walker: Walker, *, may_ask: bool) -> tuple[bool, list[ToolCall]]:
        """One request. Returns whether it said anything, and the tools it asked for."""
        state, turn = walker.state, walker.turn
        if turn.abandoned:
            return False, []
        llm_prompt = build_prompt(walker.script, state, self.history.messages, walker.toolbox.specs)
        draft = self.start(model, llm_prompt, turn.words, state.lang)
        self._draft, turn.on_abandon = None, draft.task.cancel
        splitter, calls = ClauseSplitter(), []
        cap, spoken, mid_sentence = walker.script.flow.spoken_words, 0, False

        def say(clauses: list[str]) -> None:
            nonlocal spoken, mid_sentence
            for clause in clauses:
                too_long = spoken >= (2 * cap if mid_sentence else cap)
                if not too_long and (may_ask or not clause.endswith("?")):
                    for_voice = speakable(clause, state.lang, walker.script.languages)
                    opener = not spoken and len(clause.split()) <= OPENER_WORDS
                    turn.add([Say(clause, for_voice, state.lang, recurs=opener)])
                    spoken, mid_sentence = spoken + len(clause.split()), not clause.endswith(SENTENCE_ENDS)

        async for part in draft.read():  # Past the cap we still read on, for the tool calls.
            if isinstance(part, ToolCall):
                calls.append(part)
            else:
                say(splitter.feed(part))
        say(splitter.finish())
        _cite(walker, draft.passages)
        return spoken > 0, [] if turn.abandoned else calls[:MAX_CALLS]

    async def _advise(self, model: ChatModel, walker: Walker, move: Move) -> None:
        """In a scripted step: answer the remark or take an exit, and otherwise go back to the question."""
        state, script = walker.state, walker.script
        spoke, calls = await self._speak(model, walker, may_ask=False)
        if walker.turn.abandoned:
            return
        option = next((str(call.arguments.get("option")) for call in calls if call.name == CHOOSE), "")
        target = exits(script, state).get(option)
        # A yes or no that acts with no further question has to be the caller's own.
        commits = target and option in ("yes", "no") and script.flow.commits(target)
        if target and not (option == "yes" and state.unheard) and not commits:
            await walker.go(target)
        elif target:
            await walker.clarify(script.render(state, script.profile.lines["be_sure"]))
        elif not spoke:
            await self._from_faq(walker, move)
        else:
            state.unclear += not move.question
            if state.unclear > script.flow.clarifications and state.wait is not Wait.FAREWELL:
                await walker.give_up("the caller was not understood")
            else:
                walker.ask_again()

    async def _converse(self, model: ChatModel, walker: Walker) -> None:
        """In an open step: the model speaks and uses the step's tools until it has had its say."""
        state, step = walker.state, walker.script.step(walker.state)
        offered = step.open.tools if step.open else []
        for _ in range(MAX_ROUNDS):
            spoke, calls = await self._speak(model, walker, may_ask=True)
            if spoke:
                state.unclear, state.wanted = 0, Expectation()
            if not calls:
                break
            for call in calls:
                if call.name == END_CALL.name and call is calls[-1]:
                    await walker.leave()
                    return
                target = exits(walker.script, state).get(str(call.arguments.get("option")))
                if call.name == CHOOSE and target:
                    await walker.go(target)
                    return
                if call.error or call.name not in offered:
                    failure = {"status": "failed", "error": call.error or "that tool cannot be used now"}
                    self.history.messages += [assistant_message("", [call]), call.result(failure)]
                    continue
                action = Action(call.name, call.arguments, "model")
                result = await walker.run(action)
                masked = ToolCall(call.id, call.name, result.arguments)
                self.history.messages += [assistant_message("", [masked]), call.result(result.brief())]
                if result.status == "confirm":
                    walker.ask(Wait.CONSENT, question=result.say, action=action)
                    return
                if await self._settles(walker, result):
                    return
        if not (walker.turn.phrases or walker.turn.abandoned):
            await walker.clarify()

    @staticmethod
    async def _settles(walker: Walker, result: ActionResult) -> bool:
        """A tool that gives the call its outcome ends an open step that has somewhere to go."""
        step = walker.script.step(walker.state)
        if not (result.outcome and (step.next or step.end)):
            return False
        walker.tell(result.say)
        await walker.leave()
        return True


def _is_only_polite(script: Script, words: str) -> bool:
    """A "yes" or a "thank you" is no question, so it must not get "I don't know"."""
    meaning = script.profile.understander.understand(words)
    nothing_asked = not (meaning.unknown or meaning.question or meaning.intents)
    return bool(words.strip()) and nothing_asked and meaning.answer in (None, "yes")


def _cite(walker: Walker, passages: Sequence[Passage]) -> None:
    if passages:
        walker.log.event("knowledge", sources=[passage.source for passage in passages])
