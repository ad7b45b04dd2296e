from datetime import datetime

import pytest

from haanji.control.calls.attempts import end_attempt, open_call
from haanji.control.calls.outcome import commit_outcome
from haanji.control.console import search
from haanji.control.ids import new_id
from haanji.pipeline.record import Turn
from tests.control.console.conversations import converse
from tests.control.console.sample import add_calls
from tests.control.rig import decides, ends
from tests.postgres import set_clock


async def test_the_overview_agrees_with_the_calls(start, store):
    site = await start(prices={"per_minute": 2, "routes": {"main": 0.5}})
    await add_calls(store, 400, days=5)
    for filters, where in [
        ({}, "true"),
        ({"tenant": "sample-shop-b"}, "tenant = 'sample-shop-b'"),
        ({"profile": "appointment-remind"}, "profile = 'appointment-remind'"),
    ]:
        overview = await site.get("/console/overview", **filters)
        calls, answered, confirmed, gaps = await store.pool.fetchrow(
            f"""select count(*), count(*) filter (where answered),
                       count(*) filter (where outcome = 'confirmed'),
                       percentile_disc(array[0.5, 0.95]) within group (order by gap_ms)
                from calls c join attempts a on call_id = c.id
                left join turns on attempt_id = a.id and gap_ms is not null where {where}"""
        )
        total = overview["total"]
        assert (total["calls"], total["rung"], total["answered"]) == (calls, calls, answered)
        assert (total["outcomes"]["confirmed"], total["cost"]) == (confirmed, answered * 0.5)
        assert total["p50"] == pytest.approx(gaps[0], abs=5)
        assert total["p95"] == pytest.approx(gaps[1], abs=25)
        for rows in ("series", "profiles", "tenants"):
            assert sum(row["calls"] or 0 for row in overview[rows]) == calls


async def add_call(store, reason="completed", **call):
    ids = {"call_id": new_id(), "attempt_id": new_id()}
    async with store.transaction() as connection:
        await open_call(connection, **ids, **{"profile": "p", "phone": "", "lang": "en", "route": "r"} | call)
        if reason:
            await end_attempt(connection, attempt_id=ids["attempt_id"], reason=reason)
    return ids


async def test_a_late_outcome_moves_a_call_and_does_not_count_it_twice(site, store):
    attempt_id = (await add_call(store, "lost"))["attempt_id"]
    assert (await site.get("/console/overview"))["total"]["outcomes"] == {"": 1}
    async with store.transaction() as connection:
        await commit_outcome(connection, attempt_id, "confirmed", 0)
        for _ in range(2):
            await end_attempt(connection, attempt_id=attempt_id, reason="completed")
    total = (await site.get("/console/overview"))["total"]
    assert (total["outcomes"], total["minutes"], total["rung"], total["cost"]) == (
        {"confirmed": 1},
        1,
        0,
        None,
    )


@pytest.mark.parametrize(("zone", "offset"), [(None, "+05:30"), ("America/New_York", "-04:00")])
async def test_days_begin_at_local_midnight(start, store, zone, offset):
    site = await start(time_zone=zone)
    for moment in (
        "2027-03-15T23:50",
        "2027-03-16T00:10",
        "2027-03-16T00:20",
    ):  # New York's clocks just changed.
        await set_clock(store, datetime.fromisoformat(moment + offset))
        await add_call(store)
    for period, length in (("7d", 7), ("24h", 24)):
        series = (await site.get("/console/overview", period=period))["series"]
        assert [point["calls"] for point in series] == [None] * (length - 2) + [1, 2]


@pytest.mark.parametrize("recent", [5000, 20])
async def test_search_pages_through_every_match(site, store, monkeypatch, recent):
    monkeypatch.setattr(search, "_RECENT", recent)
    await add_calls(store, 400, days=5)
    for wanted, where in [
        ({}, "true"),
        ({"profile": "appointment-remind"}, "profile = 'appointment-remind'"),
        ({"q": "नमूना"}, "payload ->> 'customer_name' like 'नमूना%'"),
        (
            {"q": "बोलिए, KURTA", "outcome": "confirmed"},
            "payload::text like '%kurta%' and outcome = 'confirmed'",
        ),
        ({"q": "98000 00017"}, "phone = '+919800000017'"),
        ({"q": "0017"}, "phone like '%0017%'"),
        ({"q": "#1399"}, "reference = 'order-399'"),
        ({"q": "order-123", "profile": "cod-confirm", "kind": "outbound"}, "reference = 'order-123'"),
    ]:
        found, page = [], {}
        while page is not None:
            answer = await site.get("/console/calls", **wanted, **page)
            found += [call["id"] for call in answer["calls"]]
            page = answer["next"] and {"before": answer["next"]}
        rows = await store.pool.fetch(f"select id from calls where {where} order by id desc")
        expected = [row["id"] for row in rows]
        assert expected and found == expected


async def test_search_finds_live_calls_and_forgets_erased_ones(site, store):
    live = await add_call(store, None, phone="+919800000007", payload={"name": "Zoya"})
    await add_call(store, phone="+919800000008", payload={"name": "Zoya"})
    assert len((await site.get("/console/calls", q="zoya"))["calls"]) == 2
    (await site.owner.post("/forget", json={"phone": "+919800000008"})).raise_for_status()
    assert await store.pool.fetchval("select count(*) from call_words") == 0
    for text in ("zoya", live["call_id"].upper()):
        assert [call["id"] for call in (await site.get("/console/calls", q=text))["calls"]] == [
            live["call_id"]
        ]
    for text in ("%", "_", "'; drop table calls; --", "\\", "$1 $?"):
        assert (await site.get("/console/calls", q=text, profile="other"))["calls"] == []


async def test_health_shows_a_provider_that_failed(site, store):
    attempt_id = (await add_call(store))["attempt_id"]
    data = {"provider": "sarvam", "reason": "too slow"}
    await store.pool.execute("insert into events values ($1, 0, 'failover', null, $2)", attempt_id, data)
    providers = (await site.get("/console/health"))["providers"]
    assert [tuple(provider.values()) for provider in providers] == [
        ("local", 0, None),
        ("sarvam", 1, "too slow"),
    ]


async def test_parts_of_words_and_numbers_find_finished_and_queued_calls_alike(site, store, monkeypatch):
    await add_call(store, phone="+919812345678", payload={"name": "Zoya Merchant"})
    await add_call(store, None, phone="+919712345678", payload={"name": "Zoya Merchant"})
    await add_call(store, phone="+919800000003", payload={"name": "Asha"})

    async def found(text):
        answer = await site.get("/console/calls", q=text)
        return len(answer["calls"]), answer["partial"]

    for text in ("merch", "oya chant", "345678", "12345"):
        assert await found(text) == (2, False)
    assert await found("name") == await found("inbound") == (0, False)
    monkeypatch.setattr(search, "NEWEST", 1)
    assert [await found(text) for text in ("merch", "merchant", "345678")] == [
        (1, True),
        (2, True),
        (2, True),
    ]


async def test_a_row_has_the_time_of_the_dial_and_the_talk_and_a_dead_trunk_is_no_missed_ring(start, rig):
    talk = [Turn("agent", "Hello", start_ms=0, end_ms=4000)]
    rig.script = [ends("failed", answered=False), ends("no_answer", answered=False), decides(turns=talk)]
    await rig.dispatch()
    await rig.run()
    await rig.after(hours=2)
    await rig.after(hours=4)
    site = await start(rig=rig)
    (row,) = (await site.get("/console/calls", outcome="none"))["calls"]
    assert (row["attempts"], row["seconds"], datetime.fromisoformat(row["dialled_at"])) == (2, 4, rig.now)
    total = (await site.get("/console/overview"))["total"]
    assert (total["rung"], total["answered"]) == (2, 1)


async def test_the_overview_compares_versions_and_counts_reasons(start, rig):
    await converse(rig, "Yes", "Yes, confirm it")
    await converse(rig, "Yes", "Cancel it, I ordered it by mistake", "Yes")
    await converse(rig, "Purple monkey dishwasher", "Yes", "Yes, confirm it")
    ids = await add_call(rig.store, None, profile="cod-confirm", profile_version="older")
    async with rig.store.transaction() as connection:
        await connection.execute(
            "insert into turns (attempt_id, index, role, text, interrupted, gap_ms)"
            " values ($1, 0, 'agent', '', false, 304)",
            ids["attempt_id"],
        )
        await end_attempt(connection, attempt_id=ids["attempt_id"], reason="completed")
    overview = await (await start(rig=rig)).get("/console/overview")
    versions = {each["version"]: each for each in overview["versions"]}
    now, older = versions[rig.plane.catalog.get("cod-confirm").version], versions["older"]
    assert (now["outcomes"], now["misses"], now["turns"]) == ({"confirmed": 2, "cancelled": 1}, 1, 8)
    assert (older["calls"], older["outcomes"], older["p50"]) == (1, {"": 1}, 305)
    ((kind, count),) = overview["total"]["reasons"].items()
    assert "mistake" in kind and count == 1
