import asyncio
from datetime import datetime, timedelta

import pytest

from haanji.control.calls.attempts import end_attempt
from haanji.control.calls.blocklist import block
from haanji.control.calls.records import follow, list_calls
from haanji.control.dialer.claim import Finished, RouteLimits
from haanji.control.dialer.leases import Leases
from haanji.control.dialer.queue import Taken
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.record import Ending, Turn
from haanji.telephony.events import EndReason
from tests.control.rig import NOON, PHONE, PROFILE, decides, ends
from tests.support import until

CONGESTED = ends("congestion", answered=False, rung=False)


async def due(rig, call_id):
    return datetime.fromisoformat((await rig.call(call_id))["due_at"])


async def test_three_attempts_with_growing_waits(rig):
    rig.script = [ends("no_answer"), ends("busy"), ends("voicemail")]
    call = await rig.dispatch()
    rings = [await rig.after(minutes=minutes) for minutes in (0, 29, 1, 59, 1, 240)]
    assert rings == [1, 0, 1, 0, 1, 0]
    assert await rig.state(call) == ("done", "voicemail")


async def test_a_call_that_lost_every_provider_is_queued_again_and_costs_no_attempt(rig):
    rig.script = [ends("provider_failed"), *[ends("no_answer")] * 3]
    call = await rig.dispatch()
    assert await rig.run() == 1
    assert await rig.state(call) == ("queued", "provider_failed")
    assert [await rig.after(minutes=minutes) for minutes in (30, 30, 60, 240)] == [1, 1, 1, 0]
    assert await rig.state(call) == ("done", "no_answer")


async def test_a_retry_due_in_the_evening_waits_for_the_morning(rig):
    await rig.at(NOON.replace(hour=19, minute=35))
    rig.script = [ends("no_answer")]
    call = await rig.dispatch()
    assert [await rig.run(), await rig.after(minutes=30)] == [1, 0]
    assert await rig.state(call) == ("queued", "quiet_hours")
    assert await due(rig, call) == NOON.replace(hour=10) + timedelta(days=1)
    assert await rig.after(hours=14) == 1


async def test_quiet_hours_are_the_callees(make_rig):
    rig = make_rig(dialer={"allowed_countries": ["IN", "US"]})
    await rig.dispatch("+12125550123")
    await rig.dispatch(zone="America/New_York")
    assert [await rig.run(), await rig.after(hours=10)] == [0, 2]


async def test_night_falling_just_after_the_last_check_stops_the_dial(rig):
    call = await rig.dispatch()
    taken = await rig.scheduler._queue.claim()
    await rig.store.pool.execute(
        f"""create sequence dusk;
        create or replace function moment() returns timestamptz language sql as $$
            select nextval('dusk') where current_query() like '%with turn%';
            select timestamptz '{NOON}' + is_called::integer * interval '8 h' from dusk $$"""
    )
    await rig.scheduler._place(taken, asyncio.Event())
    await rig.synced()
    await rig.run()
    assert (rig.dialled, await rig.state(call)) == ([], ("queued", "quiet_hours"))


@pytest.mark.parametrize("change", ["night", "do_not_call", "cancel", "withdraw"])
async def test_the_rules_are_checked_again_between_the_claim_and_the_dial(rig, change):
    call = await rig.dispatch(reference="order")
    taken = await rig.scheduler._queue.claim()
    await {
        "night": lambda: rig.at(NOON.replace(hour=20)),
        "do_not_call": lambda: block(rig.store, PHONE),
        "cancel": lambda: rig.plane.dispatcher.cancel(call),
        "withdraw": lambda: rig.plane.dispatcher.withdraw(PROFILE, "order", None, "gone"),
    }[change]()
    await rig.scheduler._place(taken, asyncio.Event())
    await rig.synced()
    await rig.run()
    assert rig.dialled == []
    assert (await rig.call(call))["attempts"] == []
    assert (await rig.state(call))[0] == {"night": "queued", "do_not_call": "done"}.get(change, "cancelled")


async def test_a_dry_run_leaves_no_backlog_and_test_numbers_still_ring(make_rig):
    dry = make_rig(dialer={"mode": "dry_run", "test_numbers": ["98000 00002"], "daily_cap": 1})
    await dry.at(NOON.replace(hour=23))
    rehearsed = await dry.dispatch()
    for _ in range(3):
        await dry.dispatch("+919800000002")
    assert await dry.run() == 3
    assert (await dry.state(rehearsed))[0] == "dry_run"
    assert await make_rig().after(days=1) == 0


async def test_a_backlog_that_waited_too_long_is_dropped(rig):
    call = await rig.dispatch()
    assert await rig.after(days=3) == 0
    assert await rig.state(call) == ("done", "expired")


async def test_the_daily_cap_counts_every_call_to_a_number(make_rig):
    rig = make_rig(dialer={"daily_cap": 2})
    calls = [await rig.dispatch() for _ in range(3)]
    assert await rig.run() == 2
    assert ("queued", "daily_cap") in [await rig.state(call) for call in calls]
    assert [await rig.after(hours=23), await rig.after(hours=1)] == [0, 1]


async def test_other_countries_are_refused(rig):
    with pytest.raises(HaanjiError, match="allowed_countries"):
        await rig.dispatch("+12125550123")


async def test_competing_claims_keep_to_the_cap_and_one_call_a_number(make_rig):
    workers = [make_rig(routes={"main": RouteLimits(3, 1000)}) for _ in range(8)]
    for number in (1, 1, 1, 2, 2, 3, 4, 5):
        await workers[0].dispatch(f"+91980000000{number}")
    for _ in range(3):
        await asyncio.gather(*(worker.scheduler._queue.claim() for worker in workers))
    phones = await workers[0].store.pool.fetchval("select array_agg(phone) from attempts")
    assert len(phones) == len(set(phones)) == 3


async def test_dials_are_spaced_across_workers(make_rig):
    workers = [make_rig(routes={"main": RouteLimits(10, 20)}) for _ in range(3)]
    pool = workers[0].store.pool
    await pool.execute("create or replace function moment() returns timestamptz return clock_timestamp()")
    for worker in workers:
        worker.plane.dialer.test_numbers = [f"+91980000000{n}" for n in range(6)]
    for phone in workers[0].plane.dialer.test_numbers:
        await workers[0].dispatch(phone)
    await asyncio.gather(*(worker.run() for worker in workers))
    times = await pool.fetchval("select array_agg(started_at order by started_at) from attempts")
    assert len(times) == 6
    assert times[-1] - times[0] >= timedelta(seconds=4 / 20)


async def test_a_carrier_fault_moves_to_the_next_route_and_costs_no_attempt(make_rig):
    rig = make_rig(routes={"a": RouteLimits(1, 1000), "b": RouteLimits(1, 1000)})
    rig.script = [CONGESTED] * 4 + [ends("media_timeout")] + [ends("no_answer")] * 2
    call = await rig.dispatch()
    assert [await rig.after(seconds=s) for s in (0, 14, 1, 29, 1)] == [2, 0, 2, 0, 1]
    assert [claim.route for claim in rig.dialled] == list("ababa")
    assert [await rig.after(hours=1) for _ in range(3)] == [1, 1, 1]
    assert await rig.state(call) == ("done", "confirmed")


@pytest.mark.parametrize(("last_resort", "overflows"), [(False, True), (True, False)])
async def test_a_full_route_overflows_unless_the_next_is_a_last_resort(make_rig, last_resort, overflows):
    rig = make_rig(routes={"a": RouteLimits(1, 1000), "b": RouteLimits(1, 1000, last_resort)})
    await rig.dispatch()
    await rig.dispatch("+919800000002")
    assert (await rig.scheduler._queue.claim()).route == "a"
    assert isinstance(await rig.scheduler._queue.claim(), Taken) == overflows


async def test_a_callback_is_a_new_call_at_the_time_asked(rig):
    rig.script = [decides("callback", callback_at=NOON + timedelta(hours=3))]
    first = await rig.dispatch(reference="order")
    assert [await rig.after(minutes=minutes) for minutes in (0, 179, 1)] == [1, 0, 1]
    second, _ = await list_calls(rig.store)
    assert (second["parent_id"], second["reference"], second["outcome"]) == (first, "order", "confirmed")


async def test_a_correction_replaces_the_outcome_and_effects_wait_for_the_end(rig):
    async def play(rig, claim):
        attempt = claim.call.attempt_id
        await rig.commit(attempt, "callback", 0, NOON + timedelta(hours=1))
        await rig.commit(attempt, "confirmed", 2)
        await rig.commit(attempt, "cancelled", 1)
        assert (await rig.call(claim.call.id))["deliveries"] == []
        return Finished(Ending(EndReason.CALLER_HANGUP))

    rig.script = [play]
    call = await rig.dispatch()
    assert [await rig.run(), await rig.after(hours=2)] == [1, 0]
    record = await rig.call(call)
    assert (record["outcome"], record["attempts"][0]["end_reason"]) == ("confirmed", "caller_hangup")
    assert len(record["deliveries"]) == 2


async def abandon(rig):
    """Dial as a worker that then dies, and let another find out."""
    taken = await rig.scheduler._queue.claim()
    await rig.scheduler._queue.wait_to_dial(taken)
    return taken.attempt_id


async def reap(rig):
    await rig.at(rig.now + timedelta(seconds=16))
    leases = Leases(rig.store)
    await leases.reap(0)
    await leases.reap(6)


async def test_a_lost_attempt_with_an_outcome_is_never_redialled(rig):
    call = await rig.dispatch()
    await rig.commit(await abandon(rig), "confirmed")
    await reap(rig)
    assert (await rig.call(call))["attempts"][0]["end_reason"] == "lost"
    assert await rig.after(hours=2) == 0
    assert await rig.state(call) == ("done", "confirmed")


async def test_a_late_outcome_closes_the_call_unless_another_came_first(rig):
    call = await rig.dispatch()
    lost = await abandon(rig)
    await reap(rig)
    assert await rig.state(call) == ("queued", "lost")
    assert await rig.commit(lost, "cancelled")
    assert await rig.after(hours=1) == 0

    call = await rig.dispatch()
    lost = await abandon(rig)
    await reap(rig)
    assert await rig.after(hours=1) == 1
    assert not await rig.commit(lost, "cancelled")
    async with rig.store.transaction() as connection:
        await end_attempt(connection, attempt_id=lost, reason="caller_hangup")
    assert await rig.state(call) == ("done", "confirmed")
    assert len((await rig.call(call))["deliveries"]) == 2


async def test_a_clock_jump_does_not_lose_a_live_call(rig):
    call = await rig.dispatch()
    attempt = await abandon(rig)
    await rig.at(NOON + timedelta(hours=1))
    leases = Leases(rig.store)
    await leases.reap(0)
    await leases.renew({attempt: asyncio.Event()})
    await leases.reap(6)
    assert (await rig.state(call))[0] == "active"


async def test_a_running_scheduler_can_be_followed_hung_up_and_drained(rig):
    async def talk(rig, claim):
        claim.log.turn(Turn("agent", "Hello\0 there", confidence=float("nan")))
        claim.log.event("backchannel", 120, text="haan")
        await claim.hangup.wait()
        return Finished(Ending(EndReason.OPERATOR_HANGUP))

    rig.script = [talk, talk]
    async with rig.scheduler.running():
        call = await rig.dispatch()
        async for record in follow(rig.store, call):
            if record["status"] == "active" and record["attempts"] and record["attempts"][0]["turns"]:
                await rig.plane.dispatcher.cancel(call)
        assert record["status"] == "cancelled"
        assert record["attempts"][0]["turns"][0]["text"] == "Hello there"
        assert record["attempts"][0]["events"] == [{"kind": "backchannel", "at_ms": 120, "text": "haan"}]
        cut_short = await rig.dispatch()
        await until(lambda: len(rig.dialled) == 2)
    await rig.synced()
    assert await rig.state(cut_short) == ("queued", "operator_hangup")


@pytest.mark.parametrize(("trial", "deliveries"), [(False, 2), (True, 0)])
async def test_incoming_and_trial_calls_are_recorded_and_never_redialled(rig, trial, deliveries):
    async def crash(claim):
        raise RuntimeError("boom")

    claim = rig.scheduler.adopt(
        crash, profile=PROFILE, phone="anonymous", lang="en-IN", route="main", trial=trial
    )
    await rig.scheduler.drain(30)
    await rig.synced()
    record = await rig.call(claim.call.id)
    assert (record["status"], record["attempts"][0]["detail"]) == ("done", "RuntimeError: boom")
    assert len(record["deliveries"]) == deliveries


async def test_channels_held_by_a_bridge_count_on_every_worker_until_let_go_or_its_worker_dies(make_rig):
    one, other = (make_rig(routes={"main": RouteLimits(2, 1000)}) for _ in range(2))

    async def hold(channels):
        one.held = channels
        await one.scheduler._held.publish()

    await one.dispatch()
    one.held = {"main": 2}
    assert await one.run() == 0
    await hold({"main": 2})
    assert await other.run() == 0
    await hold({})
    assert await other.run() == 1
    await one.dispatch()
    await hold({"main": 2})
    assert [await other.run(), await other.after(seconds=20)] == [0, 1]


@pytest.mark.parametrize(
    ("sent", "stored"), [("09800000001", PHONE), ("919800000001", PHONE), ("101", "101"), ("", "")]
)
async def test_an_incoming_number_is_stored_as_it_would_be_dialled(rig, sent, stored):
    claim = rig.scheduler.adopt(
        lambda claim: ends("completed")(rig, claim), profile=PROFILE, phone=sent, lang="en-IN", route="main"
    )
    await rig.scheduler.drain(30)
    await rig.synced()
    assert (claim.call.phone, (await rig.call(claim.call.id))["phone"]) == (stored, stored)


async def test_a_carriers_retry_after_cannot_put_a_call_off_for_ever(rig):
    await rig.dispatch()
    rig.script = [ends("busy", retry_after_s=10**9)]
    assert [await rig.run(), await rig.after(hours=23), await rig.after(hours=1)] == [1, 0, 1]
