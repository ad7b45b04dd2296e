"""The gateway on a real Postgres."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace

import asyncpg
import pytest

from haanji.control.calls.attempts import append, end_attempt
from haanji.control.gateway.audit import audit_of, verify
from haanji.control.gateway.open import live_toolbox
from haanji.control.ids import new_id
from tests.control.gateway.support import (
    CEMENT,
    FINANCE,
    SUPERVISOR,
    agreed,
    live,
    make_profile,
    requisitions,
)
from tests.support import until

NOTES = """
@tool
async def note(ctx: ToolContext, text: str):
    await ctx.db.execute("insert into calls values ($1)", text)
    if text == "refuse":
        raise Refused("No.")
    if text == "break":
        await ctx.db.execute("select 1 / 0")

@tool
async def peek(ctx: ToolContext):
    await ctx.db.execute("insert into calls values ('peeked')")

@tool
async def settle(ctx: ToolContext):
    return Result(outcome="human")
"""


def notes(tmp_path):
    spec = "policy: {tools: {peek: {read_only: true}}}\n"
    return make_profile(tmp_path, spec, NOTES, "create table if not exists calls (text text)")


@asynccontextmanager
async def outage(postgres_url, database_url):
    name = database_url.rpartition("/")[2].partition("?")[0]
    admin = await asyncpg.connect(postgres_url)
    await admin.execute(f"alter database {name} allow_connections false")
    await admin.execute(
        "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = $1", name
    )
    yield
    await admin.execute(f"alter database {name} allow_connections true")
    await admin.close()


async def test_only_a_tool_that_ends_well_leaves_its_writes(store, tmp_path):
    gateway = await live(store, notes(tmp_path))
    for text in ("refuse", "break", "kept"):
        await gateway.run("note", {"text": text}, source="flow")
    await gateway.run("peek", {}, source="flow")
    assert [row[0] for row in await store.pool.fetch("select text from profile_made.calls")] == ["kept"]
    stored = await audit_of(store, gateway.call.id)
    assert [entry["status"] for entry in stored] == ["blocked", "failed", "done", "failed"]


async def test_a_write_is_undone_if_its_audit_row_cannot_be_stored(firm):
    await firm.pool.execute("alter table audit add check (status <> 'done')")
    gateway = await live(firm, "site-procurement")
    assert (await agreed(gateway, "request_material", CEMENT)).status == "failed"
    assert await requisitions(firm) == 0
    assert (await audit_of(firm, gateway.call.id))[-1]["status"] == "failed"


async def test_competing_calls_make_one_requisition(firm):
    calls = [await live(firm, "site-procurement") for _ in range(5)]
    results = await asyncio.gather(*(agreed(gateway, "request_material", CEMENT) for gateway in calls))
    assert sorted(str(result.guardrail) for result in results) == ["None", *["duplicate_request"] * 4]
    assert await requisitions(firm) == 1


async def test_competing_calls_cannot_overspend_a_site(firm):
    calls = [await live(firm, "site-procurement", SUPERVISOR) for _ in range(3)]
    wanted = [{**CEMENT, "site": "Lakeview", "quantity": 50 + n} for n in range(3)]
    results = await asyncio.gather(*map(agreed, calls, ["request_material"] * 3, wanted))
    assert sorted(result.status for result in results) == ["approval", "approval", "done"]


async def test_wrong_pins_count_across_calls_and_are_never_stored(firm):
    for pin, guardrail in [*((f"717{n}", "identity_failed") for n in range(3)), ("4821", "identity_locked")]:
        gateway = await live(firm, "site-procurement", FINANCE)
        result = await gateway.run("verify_pin", {"pin": pin}, source="model", words=f"it is {pin}")
        assert result.guardrail == guardrail
        stored = (await audit_of(firm, gateway.call.id))[0]
        assert (stored["arguments"], stored["words"]) == ({"pin": "****"}, "****")
    assert not gateway.verified


async def test_an_emergency_is_reported_at_once(firm):
    gateway = await live(firm, "site-procurement")
    assert (await gateway.request("there is a fire in the store")).status == "escalated"
    sent = await firm.pool.fetchval("select data from outbox")
    assert sent["event"] == "action.escalated"
    assert "URGENT at Riverside" in sent["action"]["follow_up"]


async def test_outcome_callback_and_do_not_call_are_committed(store):
    gateway = await live(store, "cod-confirm")
    await gateway.run("request_callback", {}, source="flow")
    assert await store.pool.fetchval("select outcome from calls where callback_at > now()") == "callback"
    await gateway.run("do_not_call", {}, source="flow")
    await gateway.set_outcome("human", reason="unclear")
    assert tuple(await store.pool.fetchrow("select outcome, callback_at from calls")) == ("human", None)
    assert await store.pool.fetchval("select phone from do_not_call") == gateway.call.phone


@pytest.mark.parametrize(
    ("blocked_before", "source", "left"), [(False, "flow", 0), (True, "flow", 1), (False, "model", 1)]
)
async def test_only_the_flow_withdraws_an_opt_out_and_only_its_own(store, blocked_before, source, left):
    gateway = await live(store, "cod-confirm")
    if blocked_before:
        await store.pool.execute("insert into do_not_call values ($1, '2020-01-01')", gateway.call.phone)
    await gateway.run("do_not_call", {}, source="flow")
    await gateway.run("do_not_call", {"withdrawn": True}, source=source)
    assert await store.pool.fetchval("select count(*) from do_not_call") == left


async def test_the_first_attempts_outcome_stands(store):
    first = await live(store, "cod-confirm")
    second = live_toolbox(first.profile, replace(first.call, attempt_id=new_id()), store)
    query = "insert into attempts (id, call_id, route, dialled) values ($1, $2, 'test', true)"
    await store.pool.execute(query, second.call.attempt_id, first.call.id)
    await first.run("confirm_order", {}, source="flow")
    late = await agreed(second, "cancel_order", {"reason": "late"})
    assert (late.status, late.guardrail, second.outcome) == ("blocked", "outcome_taken", None)
    assert await store.pool.fetchval("select outcome from calls") == "confirmed"
    assert (await audit_of(store, first.call.id))[-1]["guardrail"] == "outcome_taken"


async def test_an_outage_loses_no_outcome_and_no_audit_row(store, tmp_path, postgres_url, database_url):
    cod, tabled = await live(store, "cod-confirm"), await live(store, notes(tmp_path))
    async with outage(postgres_url, database_url):
        assert (await cod.run("confirm_order", {}, source="flow")).outcome == "confirmed"
        assert (await tabled.run("note", {"text": "x"}, source="flow")).status == "failed"
        assert (await tabled.run("settle", {}, source="flow")).outcome == "human"
    await until(lambda: not store.journal.behind)
    assert {row[0] for row in await store.pool.fetch("select outcome from calls")} == {"confirmed", "human"}
    assert await store.pool.fetchval("select count(*) from audit") == 3
    assert (await tabled.run("note", {"text": "x"}, source="flow")).status == "done"


async def test_verify_finds_what_a_trace_lacks(store):
    gateway = await live(store, "cod-confirm")
    await gateway.run("confirm_order", {}, source="flow")
    turn = {"index": 0, "role": "tool", "text": "", "interrupted": False, "tool_name": "confirm_order"}
    async with store.transaction() as connection:
        turns = [{**turn, "attempt_id": gateway.call.attempt_id}]
        await append(connection, call_id=gateway.call.id, turns=turns, events=[])
        await end_attempt(connection, attempt_id=gateway.call.attempt_id, reason="completed")

    async def gaps():
        return " ".join([gap async for _, _, found in verify(store) for gap in found])

    assert await gaps() == ""
    await store.pool.execute("update audit set entry = entry #- '{timeline,5}'")
    assert "lacks effect" in await gaps()
    await store.pool.execute("delete from audit")
    assert "in the audit 0" in await gaps()
    assert "no audited action gave the outcome confirmed" in await gaps()
