"""The gateway for one call. Flows, models, hosted routes and approvals all come through `act`."""

import asyncio
import logging
import weakref
from collections.abc import Callable, Coroutine, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from haanji.control.gateway import checks
from haanji.control.gateway.checks import Stop
from haanji.control.gateway.collector import RequestCollector
from haanji.control.gateway.consent import Consents
from haanji.control.gateway.entry import MASK, TOOK_EFFECT, Entry
from haanji.control.gateway.ledger import Approval, Ledger
from haanji.control.gateway.messages import message, question
from haanji.control.gateway.request import ToolRequest
from haanji.control.ids import new_id
from haanji.pipeline.actions.context import Ask, Refused, ToolContext, in_language
from haanji.pipeline.actions.policy import Guardrail, Rule
from haanji.pipeline.actions.tool import CallerLookup, Tool
from haanji.pipeline.language.pins import without_pin
from haanji.pipeline.profile.profile import HUMAN, Profile
from haanji.pipeline.record import CallInfo
from haanji.pipeline.toolbox import ActionResult, Source, ToolSpec
from haanji.telephony.events import HostedTurn

if TYPE_CHECKING:
    from haanji.pipeline.llm.contract import ChatModel

log = logging.getLogger(__name__)

DO_NOT_CALL = "do_not_call"
SET_OUTCOME = "set_outcome"
TIMEOUT_S = 8
OUTSIDE_TIMEOUT_S = 40
_NO_RULE = Rule()


class Gateway:
    """Implements `haanji.pipeline.toolbox.Toolbox`. Get one from `haanji.control.gateway.open`."""

    def __init__(
        self,
        profile: Profile,
        call: CallInfo,
        ledger: Ledger,
        *,
        settings: Mapping[str, Any] | None = None,
        model: "ChatModel | None" = None,
        conversation: str | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        """`conversation` names an outside call whose requests each come on their own, as Bland's do."""
        self.profile = profile
        self.policy = profile.spec.policy
        self.tools: Mapping[str, Tool] = profile.tools
        self.call = call
        self.lang = call.lang
        self.ledger = ledger
        self.audit: list[Entry] = []
        self.outcome: str | None = None
        self.verified = False
        self._settings = settings or {}
        self._conversation = conversation
        self._clock = clock
        self._state: dict[str, Any] = {}
        self._standing: dict[str, Entry] = {}
        self._consents = Consents()
        self._lookup = next(iter(profile.members(CallerLookup)), None)
        self._collector = RequestCollector(
            weakref.proxy(self), model
        )  # No cycle, so that it is freed with its call.
        self.turn = asyncio.Lock()
        self._running: set[asyncio.Task[Entry]] = set()

    @property
    def specs(self) -> list[ToolSpec]:
        return [tool.spec for tool in self.tools.values()]

    async def run(
        self, name: str, arguments: dict[str, Any], *, source: Source, words: str = ""
    ) -> ActionResult:
        return (await self.act(name, arguments, source=source, words=words)).result()

    async def request(self, words: str, *, early: bool = False) -> ActionResult:
        return await self._collector.hear(words, early=early)

    def consent(self, name: str) -> None:
        self._consents.grant(name)

    async def set_outcome(self, outcome: str | None, *, reason: str) -> None:
        entry = self.entry(SET_OUTCOME, "flow", "", {"outcome": outcome, "reason": reason})
        entry.outcome, entry.sets_outcome = outcome, True
        await self._finish(self._decided(entry, None))

    def context(self) -> ToolContext:
        now = self._clock().astimezone(self.call.zone)
        return ToolContext(self.call, self.lang, now, self._settings, self._state, verified=self.verified)

    def entry(self, name: str, source: Source, words: str, arguments: Mapping[str, Any]) -> Entry:
        call, tool = self.call, self.tools.get(name)
        entry = Entry(
            *(new_id(), self._clock(), call.id, call.attempt_id, call.profile, call.phone),
            lang=self.lang,
            source=source,
            tool=checks.clean(name),
            words=MASK if tool and tool.secrets and words else without_pin(checks.clean(words)),
            arguments=checks.masked(tool, arguments),
        )
        entry.step("received", source=source)
        return entry

    async def act(
        self,
        name: str,
        arguments: Mapping[str, Any],
        *,
        source: Source,
        words: str = "",
        extracted_by: str = "supplied",
        transcript: Sequence[HostedTurn] | None = None,
        approval: Approval | None = None,
    ) -> Entry:
        """Check, run and audit a tool. A hosted route gives its `transcript`, which consent is read from."""
        is_object = isinstance(arguments, Mapping)
        entry = self.entry(name, source, words, arguments if is_object else {})
        entry.step("intent", tool=entry.tool, by=extracted_by)
        if name == DO_NOT_CALL and name not in self.tools:
            entry.do_not_call = True
            return await self._finish(self._decided(entry, None))
        if name not in self.tools or not is_object:
            cause = Guardrail.INVALID_ARGUMENTS if name in self.tools else Guardrail.UNKNOWN_TOOL
            return await self.refuse(entry, Stop("blocked", cause))
        return await self._finish(self._attempt(entry, arguments, transcript, approval))

    async def refuse(self, entry: Entry, stop: Stop) -> Entry:
        """Audit a request that never got as far as a tool."""
        return await self._finish(self._decided(entry, stop))

    async def _finish(self, work: Coroutine[Any, Any, Entry]) -> Entry:
        """An interruption or a hang-up must not stop an action half way."""
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)

    async def _decided(self, entry: Entry, stop: Stop | None) -> Entry:
        async with self.turn:
            if stop:
                self._stop(entry, stop)
            else:
                entry.status, entry.wrote = "done", True
                entry.step("policy", decision="execute")
                entry.step("effect", wrote=True)
            await self._commit(entry)
        return entry

    async def _attempt(
        self,
        entry: Entry,
        arguments: Mapping[str, Any],
        transcript: Sequence[HostedTurn] | None,
        approval: Approval | None,
    ) -> Entry:
        tool, rule = self.tools[entry.tool], self.policy.tools.get(entry.tool, _NO_RULE)
        async with self.turn:
            ctx = self.context()
            ctx.words = entry.words
            action = ToolRequest(
                *(entry, tool, rule, self.policy, ctx, self.ledger, self._consents, self._standing),
                transcript=transcript,
                approval=approval,
                conversation=self._conversation,
            )
            try:
                async with asyncio.timeout(OUTSIDE_TIMEOUT_S if tool.outside else TIMEOUT_S):
                    await action.run(arguments, self._lookup)
                if entry.sets_outcome and entry.outcome not in (*self.profile.spec.outcomes, HUMAN):
                    raise ValueError(f"the outcome {entry.outcome} is not among the profile's `outcomes`")
            except Stop as stop:
                self._stop(entry, stop)
            except Refused as refused:
                self._stop(entry, Stop("blocked", refused.guardrail, refused.say))
            except Ask as ask:
                self._stop(entry, Stop("ask", Guardrail.INVALID_ARGUMENTS, ask.say, (ask.name,)))
            except Exception as error:
                await self._fail(entry, error)
            await self._commit(entry)
            if entry.status in TOOK_EFFECT:
                self._state, self.verified = ctx.state, ctx.verified
        return entry

    def _stop(self, entry: Entry, stop: Stop) -> None:
        entry.status, entry.guardrail = stop.status, stop.guardrail
        entry.missing, entry.data = stop.missing, stop.data
        entry.step("policy", decision=stop.status, guardrail=stop.guardrail)
        if stop.status == "approval":
            entry.data = stop.data or {"approval_id": entry.id}
        elif stop.status == "ask":
            self._consents.asking(entry.tool, stop.missing)
        if stop.say:
            entry.say = checks.clean(in_language(stop.say, self.lang))
        elif stop.missing:
            entry.say = question(self.policy, self.lang, stop.missing[0])
        elif stop.status not in TOOK_EFFECT:
            values = {"action": entry.tool.replace("_", " "), **entry.arguments, **entry.facts, **entry.data}
            entry.say = message(self.policy, self.lang, stop.guardrail, stop.status, values=values)

    async def _fail(self, entry: Entry, error: Exception) -> None:
        log.error("the tool %s of %s failed", entry.tool, entry.profile, exc_info=error)
        await self.ledger.abandon()
        entry.wrote = entry.sets_outcome = entry.do_not_call = False
        entry.outcome = entry.callback_at = None
        entry.follow_up = ""
        entry.step("error", kind=type(error).__name__)
        self._stop(entry, Stop("failed", None))

    async def _commit(self, entry: Entry) -> None:
        entry.follow_up = entry.follow_up or entry.say
        entry.step("audit", id=entry.id)
        entry.step("follow_up", text=entry.follow_up)
        try:
            stands = await self.ledger.close(entry)
        except Exception as error:  # The tool's writes went down with the transaction.
            del entry.timeline[-2:]
            await self._fail(entry, error)
            entry.step("audit", id=entry.id)
            entry.step("follow_up", text=entry.follow_up)
            stands = await self.ledger.close(entry)
        if not stands:
            entry.lose_outcome()
        self.audit.append(entry)
        if entry.sets_outcome:
            self.outcome = entry.outcome
            # A correction undoes the earlier outcome, so asking for that one again is not a repeat.
            self._standing = {key: e for key, e in self._standing.items() if not e.sets_outcome}
        if entry.key and (entry.wrote or entry.status == "approval"):
            self._standing.setdefault(entry.key, entry)
