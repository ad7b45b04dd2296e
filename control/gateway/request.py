"""One request on its way through the gateway: caller, policy, duplicate check, effect."""

import copy
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from haanji.control.gateway import checks
from haanji.control.gateway.checks import Stop, storable
from haanji.control.gateway.consent import Consents, confirmation, transcript_consents
from haanji.control.gateway.entry import Entry
from haanji.control.gateway.ledger import Approval, Ledger
from haanji.control.gateway.messages import filled
from haanji.pipeline.actions.context import Result, ToolContext, in_language
from haanji.pipeline.actions.policy import Guardrail, Policy, Rule
from haanji.pipeline.actions.tool import CallerLookup, Tool
from haanji.telephony.events import HostedTurn


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(storable(parts), sort_keys=True).casefold().encode()).hexdigest()[:32]


@dataclass(slots=True)
class ToolRequest:
    """Fills in `entry` as it goes. Everything that stops it is a `Stop`, `Ask` or `Refused`."""

    entry: Entry
    tool: Tool
    rule: Rule
    policy: Policy
    ctx: ToolContext
    ledger: Ledger
    consents: Consents
    standing: Mapping[str, Entry]
    """This call's earlier writes, by key."""
    transcript: Sequence[HostedTurn] | None = None
    approval: Approval | None = None
    conversation: str | None = None
    _tries_left: int = 0

    @property
    def checks_identity(self) -> bool:
        return self.policy.identity is not None and self.policy.identity.tool == self.tool.name

    async def run(self, given: Mapping[str, Any], lookup: CallerLookup | None) -> None:
        entry, rule, ctx = self.entry, self.rule, self.ctx
        request = digest(given)
        agreed = self.consents.begin(entry.tool, request, entry.words)
        if lookup:
            async with self.ledger.tables(writable=False) as tables:
                ctx.caller = await lookup.function(replace(ctx, tables=tables))
            entry.caller = ctx.caller.id if ctx.caller else None
        entry.step("caller", id=entry.caller, verified=ctx.verified)

        checks.known_caller(self.policy, rule, ctx.caller)
        if not rule.escalate and (hit := checks.screened(self.policy, [entry.words, *given.values()])):
            raise Stop("blocked", hit)
        checks.role(rule, ctx.caller)
        await self._identity()
        arguments = checks.typed(self.tool, rule, given)
        entry.arguments = checks.masked(self.tool, {k: v for k, v in arguments.items() if v is not None})
        entry.step("fields", names=list(entry.arguments))
        if rule.limits and not rule.read_only and self.ledger.schema:
            await self.ledger.lock(f"{entry.profile} limits")  # Two calls must not spend the same budget.
        if self.tool.find_facts:
            async with self.ledger.tables(writable=False) as tables:
                ctx.facts = await self.tool.find_facts(replace(ctx, tables=tables), dict(arguments))
        values = {**arguments, **ctx.facts}
        checks.scope(rule, ctx.caller, values)
        entry.facts = storable(ctx.facts)
        await self._not_a_repeat(values)
        if not self.approval:
            self._consent(request, arguments, agreed)
        held = {**self.approval.held.arguments, **self.approval.held.facts} if self.approval else {}
        checks.limits(rule, ctx.caller, values, held)
        entry.step("policy", decision="execute")
        self._note(await self._effect(arguments))

    async def _identity(self) -> None:
        identity = self.policy.identity
        if identity and self.checks_identity:
            since = self.entry.at - timedelta(minutes=identity.lock_minutes)
            self._tries_left = identity.tries - await self.ledger.identity_tries(self.entry, since)
            if self._tries_left <= 0:
                raise Stop("blocked", Guardrail.IDENTITY_LOCKED)
        elif self.rule.verified and not self.ctx.verified and not self.approval:
            raise Stop(
                "blocked", Guardrail.IDENTITY_REQUIRED, data={"verify_with": identity and identity.tool}
            )

    async def _not_a_repeat(self, values: Mapping[str, Any]) -> None:
        entry, duplicates = self.entry, self.rule.duplicates
        if self.approval:
            entry.key = self.ctx.key = self.approval.held.key
            return
        if self.rule.read_only or self.checks_identity:
            self.ctx.key = entry.id
            return
        call = self.conversation or entry.call_id
        if duplicates:
            same = [values[name] for name in duplicates.fields]
            entry.key = digest(entry.profile, entry.tool, same)
            self.ctx.key = digest(entry.key, call)
        else:
            entry.key = self.ctx.key = digest(call, entry.profile, entry.tool, entry.arguments)
        first = self.standing.get(entry.key)
        if first is None and (duplicates or self.conversation):
            hours = duplicates.within_hours if duplicates else 24 * 30
            first = await self.ledger.earlier(entry, entry.at - timedelta(hours=hours))
        if first is None:
            return
        entry.step("duplicate", of=first.id)
        if first.status == "started":
            raise Stop("blocked", Guardrail.DUPLICATE_REQUEST)
        if duplicates:
            raise Stop("blocked", Guardrail.DUPLICATE_REQUEST, data=first.data)
        entry.outcome = first.outcome
        raise Stop(first.status, Guardrail.DUPLICATE_REQUEST, first.say, data=first.data)

    def _consent(self, request: str, arguments: Mapping[str, Any], agreed: bool) -> None:
        entry, rule, confirm = self.entry, self.rule, confirmation(self.rule)
        if self.transcript is not None:
            if confirm or rule.from_caller:
                agreed = transcript_consents(self.transcript, entry.tool, rule, arguments)
        elif entry.source != "flow" and not agreed:
            self.consents.check_not_made_up(entry.tool, rule, arguments)
        if confirm is None or (confirm.flow_asks and entry.source == "flow"):
            return
        if not agreed:
            self.consents.wait_for_yes(entry.tool, request)
            say = filled(confirm.question, entry.lang, {**entry.arguments, **entry.facts})
            raise Stop("confirm", Guardrail.CONFIRMATION_REQUIRED, say)
        entry.step("consent", shown_by="dialogue" if self.transcript is None else "transcript")

    async def _effect(self, arguments: dict[str, Any]) -> Result:
        self.ctx.state = copy.deepcopy(self.ctx.state)
        if self.tool.outside:
            if self.rule.read_only and not self.checks_identity:
                await self.ledger.abandon()
            else:
                await self.ledger.reserve(self.entry)
            return await self.tool.run(self.ctx, arguments)
        async with self.ledger.tables(writable=not self.rule.read_only) as tables:
            return await self.tool.run(replace(self.ctx, tables=tables), arguments)

    def _note(self, result: Result) -> None:
        entry = self.entry
        if self.checks_identity:
            if not result.verified:
                data = {**storable(result.data), "tries_left": self._tries_left - 1}
                raise Stop("blocked", Guardrail.IDENTITY_FAILED, result.say, data=data)
            self.ctx.verified = True
        entry.status = "escalated" if self.rule.escalate else "done"
        entry.guardrail = Guardrail.EMERGENCY_ESCALATION if self.rule.escalate else None
        entry.wrote = not (self.rule.read_only or self.checks_identity)
        entry.data = storable(result.data)
        entry.say = checks.clean(in_language(result.say, entry.lang))
        entry.follow_up = checks.clean(result.follow_up)
        entry.outcome, entry.sets_outcome = result.outcome, result.outcome is not None
        entry.do_not_call = result.do_not_call
        if when := result.callback_at:
            entry.callback_at = when if when.tzinfo else when.replace(tzinfo=self.ctx.call.zone)
        entry.step("effect", wrote=entry.wrote)
