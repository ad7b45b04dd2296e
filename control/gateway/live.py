"""The ledger of real calls, in Postgres."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from weakref import WeakKeyDictionary

import asyncpg

from haanji.control.calls.outcome import block_number, commit_outcome, withdraw_block
from haanji.control.gateway.entry import ENTRY, Entry
from haanji.control.gateway.ledger import Approval, Ledger
from haanji.control.gateway.tables import create_tables, schema_of
from haanji.control.outbox.queue import RESULT, enqueue
from haanji.control.store import Conflict, Store
from haanji.pipeline.profile.profile import Profile

PATIENCE_S = 3
_AFTER_THE_CALL = 1_000_000
_OPT_OUT_WITHDRAWN = ("do_not_call", "flow", {"withdrawn": True})  # No model or hosted agent may do that.
_created: WeakKeyDictionary[Store, set[str]] = WeakKeyDictionary()

_INSERT = """
insert into audit (id, at, call_id, attempt_id, profile, phone, tool, key, status, guardrail, entry)
values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
on conflict (id) do update set status = $9, guardrail = $10, entry = $11 where audit.status = 'started'
returning true"""
_STANDS = """audit.key <> '' and audit.guardrail is distinct from 'duplicate_request'
  and (audit.status in ('done', 'escalated', 'started') or approvals.status = 'pending')"""
_EARLIER = f"""
select entry from audit left join approvals using (id) where key = $1 and at >= $2 and {_STANDS}
order by at limit 1"""
_WRITES = f"""
select entry from audit left join approvals using (id) join calls on calls.id = audit.call_id
where audit.phone = $1 and at >= $2 and {_STANDS} and calls.reference = $3 and audit.profile = $4
order by audit.id"""


async def amend_entry(connection: asyncpg.Connection, entry: dict[str, Any]) -> None:
    await connection.execute("update audit set entry = $2 where id = $1", entry["id"], entry)


async def write_entry(
    connection: asyncpg.Connection,
    entry: dict[str, Any],
    sequence: int = 0,
    decision: list[str] | None = None,
) -> bool:
    """Store an audit row with all that follows from it. A journal write, so safe to repeat."""
    row = ENTRY.validate_python(entry)
    stands = True
    if row.sets_outcome:
        stands = await commit_outcome(connection, row.attempt_id, row.outcome, sequence, row.callback_at)
    if not stands:
        row.lose_outcome()
        entry = ENTRY.dump_python(row, mode="json")
    columns = (row.id, row.at, row.call_id, row.attempt_id, row.profile, row.phone, row.tool, row.key)
    if not await connection.fetchval(_INSERT, *columns, row.status, row.guardrail, entry):
        return stands
    if row.do_not_call and (row.tool, row.source, row.arguments) == _OPT_OUT_WITHDRAWN:
        await withdraw_block(connection, row.phone, row.attempt_id)
    elif row.do_not_call:
        await block_number(connection, row.phone)
    if row.is_held and decision is None:
        await connection.execute("insert into approvals (id) values ($1)", row.id)
        await enqueue(connection, RESULT, row.call_id, {"event": "approval.requested", "action": entry})
    if row.status == "escalated" and row.ran:
        await enqueue(connection, RESULT, row.call_id, {"event": "action.escalated", "action": entry})
    if decision and (row.ran or row.status == "started"):
        await connection.execute(
            """update approvals set status = 'approved', decided_by = $2, note = $3, decided_at = moment(),
               result_id = $4 where id = $1""",
            *(*decision, row.id),
        )
    return stands


class LiveLedger(Ledger):
    def __init__(self, store: Store, profile: Profile) -> None:
        self.schema = schema_of(profile)
        self._store = store
        self._profile = profile
        self._open: asyncpg.Connection | None = None
        self._outcomes = 0
        self._decision: list[str] | None = None

    async def connection(self) -> asyncpg.Connection:
        if self._open is None:
            async with asyncio.timeout(PATIENCE_S):
                await self._create_tables()
                self._open = await self._store.pool.acquire()
                await self._open.execute("BEGIN")
        return self._open

    async def _create_tables(self) -> None:
        created = _created.setdefault(self._store, set())
        if self.schema and self.schema not in created:
            async with self._store.transaction() as connection:
                await create_tables(connection, self._profile, self.schema)
            created.add(self.schema)

    async def lock(self, name: str) -> None:
        await (await self.connection()).execute("select pg_advisory_xact_lock(hashtextextended($1, 0))", name)

    async def earlier(self, entry: Entry, since: datetime) -> Entry | None:
        await self.lock(entry.key)
        found = await (await self.connection()).fetchval(_EARLIER, entry.key, since)
        return ENTRY.validate_python(found) if found else None

    async def writes(self, entry: Entry, conversation: str) -> list[Entry]:
        await self.lock(f"{entry.profile} {conversation}")
        given = (entry.phone, entry.at - timedelta(days=30), conversation, entry.profile)
        return [
            ENTRY.validate_python(row[0]) for row in await (await self.connection()).fetch(_WRITES, *given)
        ]

    def amend(self, entry: Entry) -> None:
        self._store.journal.post(amend_entry, entry=ENTRY.dump_python(entry, mode="json"))

    async def identity_tries(self, entry: Entry, since: datetime) -> int:
        await self.lock(f"{entry.profile} {entry.phone}")
        query = """select count(*) from audit where phone = $1 and at >= $2 and profile = $3
                   and (guardrail = 'identity_failed' or (status = 'started' and tool = $4))"""
        connection = await self.connection()
        return int(await connection.fetchval(query, entry.phone, since, entry.profile, entry.tool))

    async def claim(self, approval: Approval) -> None:
        """Hold a pending approval until `close`, which marks it approved only if its action ran."""
        query = "select status from approvals where id = $1 for update"
        status = await (await self.connection()).fetchval(query, approval.held.id)
        if status != "pending":
            raise Conflict(f"that request is already {status or 'erased'}")
        self._decision = [approval.held.id, approval.by, approval.note]
        self._outcomes = _AFTER_THE_CALL

    async def reserve(self, entry: Entry) -> None:
        await self.close(entry)

    async def close(self, entry: Entry) -> bool:
        self._outcomes += entry.sets_outcome
        data = {"entry": ENTRY.dump_python(entry, mode="json"), "sequence": self._outcomes}
        if self._open is not None:
            async with asyncio.timeout(PATIENCE_S):
                stands = await write_entry(self._open, **data, decision=self._decision)
                if stands:
                    await self._open.execute("COMMIT")
                    connection, self._open = self._open, None
                    await self._store.pool.release(connection)
                    return True
            await self.abandon()  # The tool's writes go with its outcome. The row below records the loss.
        return await self._store.journal.commit(write_entry, **data) is not False

    async def abandon(self) -> None:
        connection, self._open = self._open, None
        if connection is None:
            return
        try:
            await connection.execute("ROLLBACK", timeout=1)
            await self._store.pool.release(connection, timeout=1)
        except Exception:
            with suppress(asyncpg.InterfaceError):  # The pool has already taken a closed one back.
                connection.terminate()
