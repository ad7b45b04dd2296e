"""The one dialogue core. Every kind of line runs a profile through it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from haanji.pipeline.dialogue.checks import after_hang_up
from haanji.pipeline.dialogue.contract import Cue, Hangup, Heard, Reply, Say, StopRecording
from haanji.pipeline.dialogue.decide import decide
from haanji.pipeline.dialogue.history import History
from haanji.pipeline.dialogue.knowledge import Knowledge
from haanji.pipeline.dialogue.llm_responder import LlmResponder
from haanji.pipeline.dialogue.move_runner import MoveRunner
from haanji.pipeline.dialogue.reading import Readers
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import Action, Decision, Do, State, Wait
from haanji.pipeline.dialogue.turn import Turn
from haanji.pipeline.dialogue.turn_record import TurnRecord
from haanji.pipeline.dialogue.walker import Walker
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.reader import Guess, reader_for
from haanji.pipeline.llm.contract import ChatModel
from haanji.pipeline.processors import CallProcessors, ProcessorFactory, make_processors
from haanji.pipeline.profile.profile import HUMAN, Profile
from haanji.pipeline.record import CallInfo, CallLog
from haanji.pipeline.secrets import Secrets
from haanji.pipeline.toolbox import Toolbox
from haanji.telephony.events import EndReason

logger = logging.getLogger(__name__)
READER_PATIENCE_S = 1.5
"""How long a real caller is kept waiting for a learned reader that is still loading."""


@dataclass(frozen=True, slots=True)
class _Decided:
    """The last turn, kept in case the caller turns out not to have finished it."""

    before: State
    recap: list[Say]
    outcome: str | None
    decision: Decision
    turn: Turn


class FlowDialogue:
    def __init__(
        self,
        profile: Profile,
        call: CallInfo,
        toolbox: Toolbox,
        log: CallLog,
        *,
        model: ChatModel | None = None,
        knowledge: Knowledge | None = None,
    ) -> None:
        if profile.bot:
            raise HaanjiError(
                f"{profile.name} is a Pipecat bot, so it can only be tried on a call with audio"
            )
        self._script = Script(profile, call, toolbox.settings)
        self._state = State(profile.language(call.lang), profile.spec.flow.first)
        self._toolbox, self._log = toolbox, log
        self._history = History(profile.spec.flow.history)
        self._responder = LlmResponder(self._history, model, knowledge)
        self._turn = Turn()
        self._work: asyncio.Task[None] | None = None
        self._last: _Decided | None = None
        self._moves = MoveRunner(self._script, toolbox, self._responder)
        self._recording_refused = False
        self._hung_up = False
        self._wants_change = False
        toolbox.secrets.watch(log.redact)

    @property
    def secrets(self) -> Secrets:
        return self._toolbox.secrets

    @property
    def lang(self) -> str:
        return self._state.lang

    @property
    def vocabulary(self) -> Path | None:
        return self._script.profile.vocabulary

    @property
    def expectation(self) -> Expectation:
        state, script = self._state, self._script
        if state.check or script.is_yes_no(state):
            return Expectation("yes_no")
        if state.wait is Wait.FIELD:
            return script.expectation(state)
        if state.wait is Wait.OPEN and self.secrets.asked:
            return Expectation("digits", secret=True)
        return state.wanted or Expectation()

    def processors(self) -> CallProcessors:
        return make_processors(self._script.profile.members(ProcessorFactory), self._script.call)

    def upcoming(self) -> list[Say]:
        return self._script.upcoming(self._state)

    def is_clear(self, heard: Heard) -> bool:
        return self._decide(heard).clear

    def speculate(self, heard: Heard, *, final: bool = False) -> None:
        model, heard = self._responder.model, self._without_secrets(heard)
        if model is None or (self._work and not self._work.done()):
            return
        with suppress(HaanjiError):  # The turn itself will meet the same fault, and deal with it.
            decision = self._decide(heard)
            if decision.move.do is not Do.CONSULT:
                self._responder.drop()
                return
            state = replace(self._state_before(heard), lang=decision.lang)
            self._responder.speculate(self._script, state, heard, self._toolbox.specs, final=final)

    def respond(self, heard: Heard) -> Reply:
        heard = self._without_secrets(heard)
        return self._reply(Turn(heard), lambda turn: self._answer(turn, heard))

    def cue(self, cue: Cue) -> Reply:
        return self._reply(Turn(), lambda turn: self._take_cue(turn, cue))

    def played(self, text: str, *, interrupted: bool) -> None:
        self._history.agent(text, interrupted=interrupted)
        self.secrets.agent_said(text, about_a_field=self._state.wait in (Wait.FIELD, Wait.READ_BACK))
        if self._turn.introduces:
            lead_in = sum(len(say.text.split()) for say in self._turn.phrases[:-1])
            self._state.unheard = interrupted and len(text.split()) <= lead_in

    async def close(self, last_words: Heard | None = None, *, unresolved_speech: bool = False) -> bool:
        self._hung_up = True
        if last_words:
            await self.respond(last_words).aclose()
        self._turn.abandon()  # With nobody listening, no model is asked and tools still run.
        if self._work:
            await asyncio.shield(self._work)
        await self._responder.close()
        state = self._state
        if unresolved_speech and state.wait is not Wait.NOTHING and not state.settled:
            await self._moves.doubt("the call ended while the caller was objecting")
        if self._leaves_a_change_open():
            await self._toolbox.set_outcome(HUMAN, reason="the call ended before a change was settled")
        return self._recording_refused

    def _leaves_a_change_open(self) -> bool:
        """Another attempt would know nothing of it, and could have the old details confirmed."""
        script, state = self._script, self._state
        unsettled = self._toolbox.outcome is None and HUMAN in script.profile.spec.outcomes
        retried = script.call.direction == "outbound"
        return unsettled and retried and self._wants_change and not script.withheld(state)

    def _without_secrets(self, heard: Heard) -> Heard:
        """A PIN given unasked reaches no model, tool or field. It is asked for when it is needed."""
        if self._wants_secret(self._state_before(heard)):
            return heard
        return replace(heard, text=self.secrets.for_model(heard.text))

    def _wants_secret(self, state: State) -> bool:
        return self._script.slot(state.slot).secret or bool(state.wanted and state.wanted.secret)

    def _state_before(self, heard: Heard) -> State:
        return self._last.before if heard.continues and self._last else self._state

    def _decide(self, heard: Heard, guess: Guess | None = None) -> Decision:
        opted_out = bool(heard.continues and self._last and self._last.decision.opt_out)
        readers = Readers(guess, has_model=self._responder.model is not None and not self._hung_up)
        return decide(self._script, self._state_before(heard), heard, readers, opted_out=opted_out)

    async def _read(self, heard: Heard) -> Decision:
        """The rules first, and the learned reader only if they leave something unaccounted for."""
        decision = self._decide(heard)
        if decision.needs_reader:
            patience_s = None if self._script.call.trial else READER_PATIENCE_S
            reader = reader_for(self._script.profile.understander)
            if guess := await reader.read(heard.text, self._state_before(heard).lang, patience_s=patience_s):
                decision = self._decide(heard, guess)
        return after_hang_up(decision) if self._hung_up else decision

    def _walker(self, turn: Turn) -> Walker:
        return Walker(self._script, self._state, self._toolbox, self._log, turn)

    def _reply(self, turn: Turn, work: Callable[[Turn], Awaitable[None]]) -> Reply:
        """The work starts now, so that a turn counts even if its reply is never read."""
        self._turn.abandon()
        self._turn = turn
        self._history.start_reply()
        self._work = asyncio.create_task(self._run(self._work, turn, work))
        return turn.read()

    async def _run(
        self, earlier: asyncio.Task[None] | None, turn: Turn, work: Callable[[Turn], Awaitable[None]]
    ) -> None:
        try:
            if earlier:
                await earlier
            await work(turn)
        except Exception:  # A fault in a profile ends this call politely, and no other.
            logger.exception("The profile %s failed at %s", self._script.profile.name, self._state.step)
            self._state.wait = Wait.NOTHING
            with suppress(HaanjiError):
                self._walker(turn).line("apology")
            turn.add([Hangup(EndReason.FAILED)])
        finally:
            self._recording_refused |= StopRecording() in turn.acts
            self._responder.drop()
            turn.finish()

    async def _answer(self, turn: Turn, heard: Heard) -> None:
        last = self._last if heard.continues else None
        decision = await self._read(heard)
        if last and heard.doubtful:  # Voices trail off, and a faint "please" takes nothing from a clear yes.
            as_if_sure = await self._read(replace(heard, doubtful=False))
            decision = as_if_sure if _same(last.decision, as_if_sure) else decision
        self._toolbox.new_request(continues=heard.continues)
        secret = self._wants_secret(self._state_before(heard))
        self._history.caller("[hidden]" if secret else heard.text, continues=heard.continues)
        if last and _same(last.decision, decision):
            self._replay(last.turn, turn)
            return
        if last:
            if self._toolbox.outcome != last.outcome:
                await self._moves.doubt("the caller went on, and changed their answer")
            if last.turn.opted_out and not decision.opt_out:  # "Don't call me... before six."
                await self._walker(turn).run(Action("do_not_call", {"withdrawn": True}))
            self._state, self._moves.recap = last.before, last.recap
        self._last = _Decided(self._state.copy(), self._moves.recap, self._toolbox.outcome, decision, turn)
        if decision.lang != self._state.lang:
            self._state.lang = self._toolbox.lang = decision.lang
            self._moves.recap = []
            self._log.event("language", lang=decision.lang)
        walker = self._walker(turn)
        record = TurnRecord(walker, "****" if secret else self.secrets.mask(heard.text))
        record.remark(decision.verdict.remark)  # Before any tool, in case the call ends with it.
        step = self._state.step
        await self._moves.carry_out(walker, decision, heard)
        self._note_change(decision, moved=self._state.step != step)
        record.reading(decision, has_model=self._responder.model is not None)

    def _note_change(self, decision: Decision, *, moved: bool) -> None:
        """Words that a model answered, with no move to another step, are not held to be a change."""
        if decision.move.do is Do.CONSULT and self._responder.model and not (moved or self._hung_up):
            return
        if decision.verdict.remark in ("correction", "condition") or decision.remark is not None:
            nothing_to_change = decision.verdict.meaning == "no" and not decision.remark
            self._wants_change = not nothing_to_change

    async def _take_cue(self, turn: Turn, cue: Cue) -> None:
        self._last = None
        await self._moves.take_cue(self._walker(turn), cue)

    def _replay(self, earlier: Turn, turn: Turn) -> None:
        turn.add(earlier.acts)
        turn.introduces = earlier.introduces
        self._state.unheard &= not earlier.introduces


def _same(earlier: Decision, later: Decision) -> bool:
    """Whether longer words lead to the very same thing, so that nothing has to be done twice."""
    depends_on_words = later.move.do in (Do.CONSULT, Do.REQUEST)
    return replace(earlier, clear=later.clear) == later and not depends_on_words
