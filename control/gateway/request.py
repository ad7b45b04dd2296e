"""One request on its way through the gateway: caller, policy, duplicate check, effect."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from haanji.control.gateway import checks
from haanji.control.gateway.checks import Stop, storable
from haanji.control.gateway.consent import Proof, Subject, check_not_made_up, confirmation
from haanji.control.gateway.entry import Entry
from haanji.control.gateway.ledger import Approval, Ledger
from haanji.control.gateway.messages import filled
from haanji.control.gateway.retries import Retries, digest
from haanji.pipeline.actions.context import Caller, Result, ToolContext, in_language
from haanji.pipeline.actions.policy import Guardrail, Rule
from haanji.pipeline.actions.tool import CallerLookup, Tool
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.secrets import Secrets


async def find_caller(profile: Profile, ledger: Ledger, ctx: ToolContext) -> Caller | None:
    for lookup in profile.members(CallerLookup):
        async with ledger.tables(writable=False) as tables:
            return await lookup.function(replace(ctx, tables=tables))
    return None


async def find_facts(
    tool: Tool, ledger: Ledger, ctx: ToolContext, arguments: Mapping[str, Any]
) -> dict[str, Any]:
    if tool.find_facts is None:
        return {}
    async with ledger.tables(writable=False) as tables:
        return dict(await tool.find_facts(replace(ctx, tables=tables), dict(arguments)))


@dataclass(slots=True)
class ToolRequest:
    """Fills in `entry` as it goes. Everything that stops it is a `Stop`, `Ask` or `Refused`."""

    entry: Entry
    tool: Tool
    profile: Profile
    ctx: ToolContext
    ledger: Ledger
    retries: Retries
    secrets: Secrets
    proof: Proof
    approval: Approval | None = None
    _tries_left: int = 0

    @property
    def rule(self) -> Rule:
        return self.profile.policy.rule(self.tool)

    @property
    def checks_identity(self) -> bool:
        identity = self.profile.policy.identity
        return identity is not None and identity.tool == self.tool.name

    async def run(self, given: Mapping[str, Any]) -> None:
        entry, rule, ctx, policy = self.entry, self.rule, self.ctx, self.profile.policy
        ctx.caller = await find_caller(self.profile, self.ledger, ctx)
        if ctx.caller:
            entry.caller, entry.caller_name = ctx.caller.id, checks.clean(ctx.caller.name)
        entry.step("caller", id=entry.caller, verified=ctx.verified)

        checks.known_caller(policy, rule, ctx.caller)
        if not rule.escalate and (hit := checks.screened(policy, [entry.words, *given.values()])):
            raise Stop("blocked", hit)
        checks.role(rule, ctx.caller)
        await self._identity()
        arguments = checks.typed(self.tool, rule, given)
        plain = checks.masked(self.tool, {k: v for k, v in arguments.items() if v is not None})
        entry.arguments = self.secrets.redact(plain)
        entry.step("fields", names=list(entry.arguments))
        if rule.limits and not rule.read_only and self.ledger.schema:
            await self.ledger.lock(f"{entry.profile} limits")  # Two calls must not spend the same budget.
        ctx.facts = await find_facts(self.tool, self.ledger, ctx, arguments)
        values = {**arguments, **ctx.facts}
        checks.scope(rule, ctx.caller, values)
        entry.facts = storable(ctx.facts)
        await self._not_a_repeat(arguments, values)
        if not self.approval:
            self._consent(arguments)
        entry.exceeded = checks.exceeded(rule, ctx.caller, values)
        if entry.exceeded and entry.arguments != plain:  # A secret is not stored, so it cannot wait.
            raise Stop("blocked", entry.exceeded[0]["guardrail"], data={"cause": "it holds a secret"})
        checks.limits(entry.exceeded, self.approval.seen if self.approval else [])
        if ctx.call.trial and self.tool.outside and not rule.read_only and self.tool.trial is False:
            raise Stop("blocked", Guardrail.NOT_IN_TRIAL)
        entry.step("policy", decision="execute")
        self._note(await self._effect(arguments))

    async def _identity(self) -> None:
        identity = self.profile.policy.identity
        if identity and self.checks_identity:
            since = self.entry.at - timedelta(minutes=identity.lock_minutes)
            self._tries_left = identity.tries - await self.ledger.identity_tries(self.entry, since)
            if self._tries_left <= 0:
                raise Stop("blocked", Guardrail.IDENTITY_LOCKED)
        elif self.rule.verified and not self.ctx.verified and not self.approval:
            raise Stop(
                "blocked", Guardrail.IDENTITY_REQUIRED, data={"verify_with": identity and identity.tool}
            )

    async def _not_a_repeat(self, arguments: Mapping[str, Any], values: Mapping[str, Any]) -> None:
        entry, retries, duplicates = self.entry, self.retries, self.rule.duplicates
        if self.approval:
            entry.key, self.ctx.key = self.approval.held.key, self.approval.held.id
            return
        if self.rule.read_only or self.checks_identity:
            self.ctx.key = entry.id
            return
        if retries.conversation:
            retries.writes = await self.ledger.writes(entry, retries.conversation)
        if duplicates:
            entry.key = digest(entry.profile, entry.tool, [values[name] for name in duplicates.fields])
            first = await self.ledger.earlier(entry, entry.at - timedelta(hours=duplicates.within_hours))
        else:
            entry.key = retries.key(entry, arguments)
            first = retries.first_try(entry)
        self.ctx.key = retries.idempotency_key(entry)
        if first is None:
            return
        entry.step("duplicate", of=first.id)
        if duplicates or first.status == "started":
            raise Stop("blocked", Guardrail.DUPLICATE_REQUEST, data=first.data)
        entry.outcome = first.outcome
        raise Stop(first.status, Guardrail.DUPLICATE_REQUEST, first.say, data=first.data)

    def _consent(self, arguments: Mapping[str, Any]) -> None:
        entry, confirm = self.entry, confirmation(self.rule)
        subject = Subject(self.profile, entry.tool, entry.lang)
        if entry.source != "flow":
            check_not_made_up(self.proof, subject, arguments)
        if confirm is None or (confirm.flow_asks and entry.source == "flow"):
            return
        if not self.proof.agrees(subject):
            say = filled(confirm.question, entry.lang, {**entry.arguments, **entry.facts})
            raise Stop("confirm", Guardrail.CONFIRMATION_REQUIRED, say)
        entry.step("consent", shown_by=self.proof.shown_by)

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
