"""The gateway for one call. Flows, models, hosted routes and approvals all come through `act`."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Coroutine, Mapping
from datetime import UTC, datetime
from functools import partial
from typing import Any

from haanji.control.gateway import checks
from haanji.control.gateway.checks import Stop
from haanji.control.gateway.consent import DialogueProof, Proof
from haanji.control.gateway.entry import MASK, TOOK_EFFECT, Entry
from haanji.control.gateway.ledger import Approval, Ledger
from haanji.control.gateway.mcp_tools import usable_tools
from haanji.control.gateway.messages import message, question
from haanji.control.gateway.request import ToolRequest
from haanji.control.gateway.retries import Retries, digest
from haanji.control.ids import new_id
from haanji.pipeline.actions.context import Ask, Refused, ServiceError, ToolContext, in_language
from haanji.pipeline.actions.policy import Guardrail
from haanji.pipeline.actions.tool import Tool
from haanji.pipeline.profile.profile import HUMAN, Profile
from haanji.pipeline.record import CallInfo
from haanji.pipeline.secrets import Redact, Secrets
from haanji.pipeline.toolbox import ActionResult, Source, ToolSpec

log = logging.getLogger(__name__)

DO_NOT_CALL = "do_not_call"
SET_OUTCOME = "set_outcome"
TIMEOUT_S = 8
OUTSIDE_TIMEOUT_S = 40
_WANT_IDENTITY = (Guardrail.IDENTITY_REQUIRED, Guardrail.IDENTITY_FAILED)


class Gateway:
    """Checks, runs and audits one call's tools. Get one from `haanji.control.gateway.open`."""

    def __init__(
        self,
        profile: Profile,
        call: CallInfo,
        ledger: Ledger,
        *,
        settings: Mapping[str, Any] | None = None,
        retries: Retries | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self.profile = profile
        self.policy = profile.spec.policy
        self.tools: Mapping[str, Tool] = profile.tools
        self.call = call
        self.lang = call.lang
        self.ledger = ledger
        self.audit: list[Entry] = []
        self.outcome: str | None = None
        self.verified = False
        self.settings: Mapping[str, Any] = {**profile.spec.settings, **(settings or {})}
        self.retries = retries or Retries()
        self.secrets = _secrets_of(profile)
        self.secrets.watch(partial(_hide_in_audit, self.audit, ledger))
        self.lock = asyncio.Lock()
        """Held by the one action that is using the ledger."""
        self._clock = clock
        self._state: dict[str, Any] = {}
        self._proof = DialogueProof()
        self._running: set[asyncio.Task[Entry]] = set()

    @property
    def specs(self) -> list[ToolSpec]:
        return [tool.spec for tool in self.tools.values()]

    async def connect(self) -> None:
        """Add the tools of the profile's MCP servers."""
        self.tools = await usable_tools(self.profile, self.settings)

    async def run(
        self, name: str, arguments: dict[str, Any], *, source: Source, words: str = ""
    ) -> ActionResult:
        return (await self.act(name, arguments, source=source, words=words)).result()

    def new_request(self, *, continues: bool = False) -> None:
        if not continues:
            self.retries.turn = new_id()

    def consent(self, name: str) -> None:
        self._proof.grant(name)

    async def set_outcome(self, outcome: str | None, *, reason: str) -> None:
        entry = self.entry(SET_OUTCOME, "flow", "", {"outcome": outcome, "reason": reason})
        entry.outcome, entry.sets_outcome = outcome, True
        await self._finish(self._decided(entry, None))

    def context(self) -> ToolContext:
        now = self._clock().astimezone(self.call.zone)
        return ToolContext(self.call, self.lang, now, self.settings, self._state, verified=self.verified)

    def entry(self, name: str, source: Source, words: str, arguments: Mapping[str, Any]) -> Entry:
        call, tool = self.call, self.tools.get(name)
        entry = Entry(
            *(new_id(), self._clock(), call.id, call.attempt_id, call.profile, call.phone),
            lang=self.lang,
            source=source,
            tool=checks.clean(name),
            words=MASK if tool and tool.secrets and words else self.secrets.mask(checks.clean(words)),
            arguments=checks.masked(tool, arguments),
            turn=self.retries.turn,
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
        proof: Proof | None = None,
        approval: Approval | None = None,
    ) -> Entry:
        """Check, run and audit a tool. A hosted route brings its own `proof` of consent."""
        is_object = isinstance(arguments, Mapping)
        arguments = self._revealed(name, arguments) if is_object else {}
        entry = self.entry(name, source, words, arguments)
        entry.step("intent", tool=entry.tool, by=extracted_by)
        if name == DO_NOT_CALL and name not in self.tools:
            entry.do_not_call = True
            return await self._finish(self._decided(entry, None))
        if name not in self.tools or not is_object:
            cause = Guardrail.INVALID_ARGUMENTS if name in self.tools else Guardrail.UNKNOWN_TOOL
            return await self.refuse(entry, Stop("blocked", cause))
        return await self._finish(self._attempt(entry, arguments, proof or self._proof, approval))

    def _revealed(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments with placeholders swapped back. Those typed as secrets are hidden from here on."""
        given = {key: self.secrets.reveal(value) for key, value in arguments.items()}
        for key in self.tools[name].secrets if name in self.tools else ():
            if isinstance(value := given.get(key), str | int) and not checks.is_blank(value):
                self.secrets.remember(str(value).strip())
        return given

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
        async with self.lock:
            if stop:
                self._stop(entry, stop)
            else:
                entry.status, entry.wrote = "done", True
                entry.step("policy", decision="execute")
                entry.step("effect", wrote=True)
            await self._commit(entry)
        return entry

    async def _attempt(
        self, entry: Entry, arguments: Mapping[str, Any], proof: Proof, approval: Approval | None
    ) -> Entry:
        tool = self.tools[entry.tool]
        async with self.lock:
            ctx = self.context()
            ctx.words = entry.words
            self._proof.begin(entry.tool, digest(arguments), entry.words)
            request = ToolRequest(
                entry, tool, self.profile, ctx, self.ledger, self.retries, self.secrets, proof, approval
            )
            try:
                async with asyncio.timeout(OUTSIDE_TIMEOUT_S if tool.outside else TIMEOUT_S):
                    await request.run(arguments)
                self._check_outcome(entry)
            except Stop as stop:
                self._stop(entry, stop)
            except Refused as refused:
                self._stop(entry, Stop("blocked", refused.guardrail, refused.say))
            except Ask as ask:
                self._stop(entry, Stop("ask", Guardrail.INVALID_ARGUMENTS, ask.say, (ask.name,)))
            except ServiceError as error:
                self._stop(entry, self._passed_on(error))
            except Exception as error:
                await self._fail(entry, error)
            await self._commit(entry)
            if entry.status in TOOK_EFFECT:
                self._state, self.verified = ctx.state, ctx.verified
        if entry.guardrail in _WANT_IDENTITY or tool.secrets.intersection(entry.missing):
            self.secrets.expect()
        return entry

    def _check_outcome(self, entry: Entry) -> None:
        spec = self.profile.spec
        takes_any = spec.is_prompt_agent and not spec.outcomes
        if entry.sets_outcome and entry.outcome not in (*spec.outcomes, HUMAN) and not takes_any:
            raise ValueError(f"the outcome {entry.outcome} is not among the profile's `outcomes`")

    def _passed_on(self, error: ServiceError) -> Stop:
        status, data = error.http_status or 0, checks.storable(error.data)
        if status == 404:
            return Stop("blocked", None, message(self.profile, self.lang, "not_found"), data=data)
        ours = status in (401, 403) or status >= 500 or "failed" in self.policy.messages
        return Stop(
            "failed", None, "" if ours else message(self.profile, self.lang, "not_accepted"), data=data
        )

    def _stop(self, entry: Entry, stop: Stop) -> None:
        entry.status, entry.guardrail = stop.status, stop.guardrail
        entry.missing, entry.data = stop.missing, stop.data
        entry.step("policy", decision=stop.status, guardrail=stop.guardrail)
        if stop.status == "approval":
            entry.data = stop.data or {"approval_id": entry.id}
        elif stop.status == "confirm":
            self._proof.wait_for_yes()
        elif stop.status == "ask":
            self._proof.asking(entry.tool, stop.missing)
        if stop.say:
            entry.say = checks.clean(in_language(stop.say, self.lang))
        elif stop.missing:
            entry.say = question(self.profile, self.lang, stop.missing[0])
        elif stop.status not in TOOK_EFFECT:
            values = {"action": entry.tool.replace("_", " "), **entry.arguments, **entry.facts, **entry.data}
            entry.say = message(self.profile, self.lang, stop.guardrail, stop.status, values=values)

    async def _fail(self, entry: Entry, error: Exception) -> None:
        cause = self.secrets.redact("".join(traceback.format_exception(error)))
        log.error("the tool %s of %s failed\n%s", entry.tool, entry.profile, cause)
        await self.ledger.abandon()
        entry.wrote = entry.sets_outcome = entry.do_not_call = False
        entry.outcome = entry.callback_at = None
        entry.follow_up = ""
        entry.step("error", kind=type(error).__name__)
        self._stop(entry, Stop("failed", None))

    async def _commit(self, entry: Entry) -> None:
        entry.say = self.profile.gendered(entry.say)
        entry.follow_up = entry.follow_up or entry.say
        entry.step("audit", id=entry.id)
        entry.step("follow_up", text=entry.follow_up)
        entry.hide(self.secrets.redact)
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
        self.retries.note(entry)


def _secrets_of(profile: Profile) -> Secrets:
    tools, spec = profile.tools.values(), profile.spec
    names = [*spec.payload, *spec.fields, *(name for tool in tools for name in tool.arguments.model_fields)]
    in_tools = bool(spec.mcp_servers) or any(tool.secrets for tool in tools)
    return Secrets(profile.vocabulary, in_tools=in_tools, names=names)


def _hide_in_audit(audit: list[Entry], ledger: Ledger, redact: Redact) -> None:
    for entry in audit:
        if entry.hide(redact):
            ledger.amend(entry)
