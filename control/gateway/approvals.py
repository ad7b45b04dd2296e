"""Requests that wait for a person's decision."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Literal

from haanji.control.gateway import checks
from haanji.control.gateway.core import OUTSIDE_TIMEOUT_S, TIMEOUT_S, Gateway
from haanji.control.gateway.entry import ENTRY, Entry
from haanji.control.gateway.ledger import Approval
from haanji.control.gateway.live import LiveLedger
from haanji.control.gateway.request import find_caller, find_facts
from haanji.control.gateway.retries import digest
from haanji.control.gateway.settings import tool_settings
from haanji.control.ids import is_id
from haanji.control.phones import zones_of
from haanji.control.store import Conflict, NotFound, Store
from haanji.pipeline.actions.context import Ask, Refused, in_language
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.record import CallInfo

log = logging.getLogger(__name__)
State = Literal["pending", "approved", "rejected"]

_SELECT = """
select approvals.*, held.entry as held, result.entry as result, calls.payload, calls.zone, calls.direction
from approvals join audit held using (id) join calls on calls.id = held.call_id
left join audit result on result.id = approvals.result_id"""
_SHOWN = (
    "call_id",
    "profile",
    "phone",
    "caller",
    "caller_name",
    "tool",
    "arguments",
    "facts",
    "guardrail",
    "words",
)
_POLL_S = 0.05


@dataclass(frozen=True, slots=True)
class Approvals:
    store: Store
    catalog: Catalog
    sections: Mapping[str, Any]

    async def page(
        self,
        status: State | None = "pending",
        *,
        before: str | None = None,
        limit: int = 100,
        tenant: str | None = None,
    ) -> list[dict[str, Any]]:
        """Newest first. `before` is the last id of the page before. A pending one has today's facts."""
        if before and not is_id(before):
            raise NotFound(f"there is no approval {before[:40]!r}")
        rows = await self.store.pool.fetch(
            f"""{_SELECT} where ($1::text is null or approvals.status = $1)
                and ($2::uuid is null or approvals.id < $2) and ($4::text is null or calls.tenant = $4)
                order by approvals.id desc limit $3""",
            *(status, before, limit, tenant),
        )
        return [await self._card(row) for row in rows]

    async def approve(self, approval_id: str, *, by: str, note: str = "", seen: str = "") -> dict[str, Any]:
        """Run the held action, once, with its caller and facts checked as they stand now.

        If the request has got worse since it was held, `seen` must be that of its current card.
        """
        row = await self._row(approval_id)
        held = ENTRY.validate_python(row["held"])
        async with self._deciding(held.profile):
            card = await self._card(await self._row(approval_id))
            shown = card["exceeded"] if seen == card["seen"] else card["exceeded_when_held"]
            approval, (gateway, ledger) = Approval(held, by, note, shown), await self._gateway(row)
            try:
                await ledger.claim(approval)
            except BaseException:
                await ledger.abandon()
                raise
            entry = await gateway.act(held.tool, held.arguments, source="approval", approval=approval)
        now = await self._card(await self._row(approval_id))
        if entry.status == "approval":
            raise Conflict(
                f"its amount has gone up or its limit down, so the request is still pending: {now['cause']} "
                "Look at it again before you approve it"
            )
        if not entry.ran:
            cause = entry.guardrail or entry.status
            raise Conflict(f"{held.tool} did not complete ({cause}), and the request is {now['status']}")
        return now

    async def reject(self, approval_id: str, *, by: str, note: str = "") -> dict[str, Any]:
        await self._row(approval_id)
        changed = await self.store.pool.fetchval(
            """update approvals set status = 'rejected', decided_by = $2, note = $3, decided_at = moment()
               where id = $1 and status = 'pending' returning true""",
            *(approval_id, by, note),
        )
        now = await self._card(await self._row(approval_id))
        if not changed:
            raise Conflict(f"that request is already {now['status']}")
        return now

    async def _row(self, approval_id: str) -> Any:
        query = f"{_SELECT} where approvals.id = $1"
        if not (row := is_id(approval_id) and await self.store.pool.fetchrow(query, approval_id)):
            raise NotFound(f"there is no approval {approval_id[:40]!r}")
        return row

    @asynccontextmanager
    async def _deciding(self, profile: str) -> AsyncIterator[None]:
        """One decision at a time for a profile, even while it calls an outside system.

        Those who wait hold no connection, so that they cannot starve the one whose turn it is.
        """
        query = "select pg_try_advisory_xact_lock(hashtextextended($1, 0))"
        for _ in range(round(2 * OUTSIDE_TIMEOUT_S / _POLL_S)):
            async with self.store.transaction() as connection:
                if await connection.fetchval(query, f"{profile} approvals"):
                    yield
                    return
            await asyncio.sleep(_POLL_S)
        raise Conflict("another approval is still running; try again")

    async def _gateway(self, row: Mapping[str, Any]) -> tuple[Gateway, LiveLedger]:
        held = ENTRY.validate_python(row["held"])
        profile, zone = self.catalog.get(held.profile), zones_of(held.phone, row["zone"], "IN")[0]
        ids = (held.call_id, held.attempt_id, held.profile, held.phone, held.lang)
        call = CallInfo(*ids, row["payload"], held.at, zone, row["direction"])
        ledger = LiveLedger(self.store, profile)
        gateway = Gateway(profile, call, ledger, settings=tool_settings(profile, self.sections))
        await gateway.connect()
        return gateway, ledger

    async def _card(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """A request as a person sees it. One that was approved has the facts that it ran on."""
        held, result = ENTRY.validate_python(row["held"]), row["result"]
        card = {
            **{name: row[name] for name in ("id", "status", "decided_by", "note")},
            "decided_at": row["decided_at"] and row["decided_at"].isoformat(),
            "at": row["held"]["at"],
            **{name: getattr(held, name) for name in _SHOWN},
            "exceeded": held.exceeded,
            "exceeded_when_held": held.exceeded,
            "problem": None,
            "result": result and {name: result[name] for name in ("status", "data", "follow_up")},
        }
        if result:
            card |= {"facts": result["facts"], "exceeded": result.get("exceeded", [])}
        elif row["status"] == "pending":
            card |= await self._as_it_stands(row, held)
        over = card["exceeded"] or card["exceeded_when_held"]
        return card | {
            "cause": " ".join(map(_explain, card["exceeded"]))
            or ("It is no longer over any limit." if over else ""),
            "cost": over[0]["amount"] if over else None,
            "seen": digest(held.id, card["exceeded"])[:8],
        }

    async def _as_it_stands(self, row: Mapping[str, Any], held: Entry) -> dict[str, Any]:
        """The caller, facts and limits worked out again, or the `problem` that prevents it."""
        try:
            gateway, ledger = await self._gateway(row)
            tool, ctx = gateway.tools[held.tool], gateway.context()
            rule = gateway.policy.rule(tool)
            try:
                async with asyncio.timeout(TIMEOUT_S):
                    ctx.caller = await find_caller(gateway.profile, ledger, ctx)
                    checks.known_caller(gateway.policy, rule, ctx.caller)
                    checks.role(rule, ctx.caller)
                    arguments = checks.typed(tool, rule, held.arguments)
                    facts = await find_facts(tool, ledger, ctx, arguments)
            finally:
                await ledger.abandon()
            checks.scope(rule, ctx.caller, arguments | facts)
            return {
                "caller_name": ctx.caller.name if ctx.caller else "",
                "facts": checks.storable(facts),
                "exceeded": checks.exceeded(rule, ctx.caller, arguments | facts),
                # Rows from before `exceeded` was stored have only their facts.
                "exceeded_when_held": held.exceeded
                or checks.exceeded(rule, ctx.caller, arguments | held.facts),
            }
        except (checks.Stop, Refused, Ask) as stop:
            cause = (
                in_language(stop.say, "en") or getattr(stop, "guardrail", None) or "an argument is unusable"
            )
            return {"problem": f"It would now be refused: {cause}"}
        except Exception as error:
            log.warning("The facts of approval %s could not be worked out: %r", held.id, error)
            return {"problem": "Its facts could not be worked out again, so these are from when it was held."}


def _explain(limit: Mapping[str, Any]) -> str:
    name = limit["max"].replace("_", " ") if isinstance(limit["max"], str) else "limit"
    whose = "caller's " if limit["own"] else ""
    amount, allowed = (f"{limit[key]:,.2f}".removesuffix(".00") for key in ("amount", "allowed"))
    return f"The {limit['field'].replace('_', ' ')}, {amount}, is over the {whose}{name} of {allowed}."
