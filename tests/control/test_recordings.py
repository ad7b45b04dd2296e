import json
from datetime import timedelta

import pytest

from haanji.control.calls.blocklist import block
from haanji.control.recordings.carriers import request_copy
from haanji.control.recordings.erase import forget, sweep
from haanji.control.settings import RecordingSettings, RetentionSettings
from haanji.control.store import Conflict
from haanji.pipeline.hooks import Withdrawn
from haanji.pipeline.record import Turn
from tests.control.rig import PHONE, PROFILE, decides
from tests.seaweed import s3_settings, seaweed

AUDIO = bytes(range(256)) * 40


async def recorded(rig, phone=PHONE, **ending):
    rig.script = [
        decides("confirmed", audio=AUDIO, turns=[Turn("caller", "हाँ", start_ms=40, end_ms=300)], **ending)
    ]
    call = await rig.dispatch(phone, reference=f"order-{phone[-1]}")
    await rig.run()
    return (await rig.call(call))["attempts"][0]


def files(folder):
    return list(folder.rglob("*.flac"))


async def test_a_recording_is_linked_served_and_exported(rig):
    attempt = await recorded(rig)
    async with rig.client() as client:
        (item,) = map(json.loads, (await client.get("/export")).text.splitlines())
        part = await client.get(item["audio"], headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, AUDIO[10:20])
    assert (item["outcome"], item["turns"][0]["end_ms"]) == ("confirmed", 300)
    assert PHONE not in json.dumps(item)
    assert files(rig.store.data_dir) == [rig.plane.recordings.local_path(attempt["recording"])]


async def test_a_refused_recording_is_deleted(rig):
    assert (await recorded(rig, may_keep_recording=False))["recording"] is None
    assert files(rig.store.data_dir) == []


async def test_a_recording_that_cannot_be_stored_does_not_harm_the_call(rig):
    (rig.store.data_dir / "recordings" / str(rig.now.year)).write_text("a file in the folder's place")
    attempt = await recorded(rig)
    assert (attempt["end_reason"], attempt["recording"]) == ("completed", None)


async def test_forget_leaves_only_the_do_not_call_entry(make_rig, tmp_path):
    rig = make_rig(recordings=RecordingSettings(url=(tmp_path / "store").as_uri()))
    await recorded(rig)
    kept = await recorded(rig, "+919800000002")
    await rig.plane.outbox.deliver_due()
    await recorded(rig)
    await block(rig.store, PHONE)
    problems = [{"row": 2, "problem": "'9800000001 or 98' is not valid"}, {"row": 3, "problem": "no name"}]
    await rig.store.pool.execute(
        "insert into campaigns (id, profile, name, fields, problems)"
        " values (gen_random_uuid(), '', '', '{}', $1)",
        problems,
    )
    assert (await forget(rig.store, PHONE)).calls == 2
    await rig.plane.outbox.deliver_due()
    assert files(tmp_path) == [tmp_path / "store" / kept["recording"]]
    pool = rig.store.pool
    tables = await pool.fetchval("select array_agg(tablename) from pg_tables where schemaname = 'public'")
    query = "select count(*) from {} t where t::text like '%9800000001%'"
    assert [table for table in tables if await pool.fetchval(query.format(table))] == ["do_not_call"]
    assert await pool.fetchval("select count(*) from turns") == 1
    assert await pool.fetchval("select problems from campaigns") == [
        {"row": 2, "problem": "erased"},
        problems[1],
    ]
    with pytest.raises(Withdrawn):
        await rig.dispatch(reference="order-1")


@pytest.mark.parametrize("status", ["pending", "delivered", "failed"])
async def test_forget_erases_a_carriers_recording_whatever_became_of_its_copy(rig, status):
    call = await rig.dispatch()
    async with rig.store.transaction() as connection:
        await request_copy(connection, call_id=call, provider_id="CA1", keep=True)
        await connection.execute("update outbox set status = $1", status)
    await forget(rig.store, PHONE)
    left = await rig.store.pool.fetch("select status, data from outbox")
    assert list(map(tuple, left)) == [("pending", {"provider_id": "CA1", "keep": False})]


async def test_forget_reaches_an_undiallable_call_that_quotes_the_number(rig):
    for reference, typed in (("#1", "0 0 98000-00001"), ("#2", "0 0 98000-00002")):
        await rig.plane.dispatcher.give_up(PROFILE, reference, {}, None, f"{typed!r} is not valid")
    await forget(rig.store, PHONE)
    assert await rig.store.pool.fetchval("select array_agg(reference) from calls") == ["#2"]


CLUB = """
create schema profile_club; set local search_path = profile_club;
create table members (phone text primary key, name text);
create table visits (phone text references members, day integer);
create table "Old list" (phone bigint);
create table loans (member text references members, borrower text);
insert into members values ('+919800000001', 'Asha'), ('+919800000002', 'Ravi');
insert into visits select phone, 1 from members;
insert into "Old list" values (9800000001), (449800000001);
insert into loans select phone, name from members;
create table notes as select 'ring 98000 00001 first' as note"""
CLUB_FORGETS = """
create function profile_club.forget(number text) returns void language plpgsql as $$
begin update loans set member = null, borrower = 'erased' where member = number; end $$"""


async def test_forget_reaches_profiles_tables_or_says_what_is_in_the_way(rig):
    pool, call = rig.store.pool, await rig.dispatch()
    await pool.execute(CLUB)
    with pytest.raises(Conflict, match=r"nothing was erased.*loans"):
        await forget(rig.store, PHONE)
    assert await rig.call(call)
    await pool.execute(CLUB_FORGETS)
    async with rig.client() as client:
        told = (await client.post("/forget", json={"phone": "098000 00001"})).json()
    assert (told["calls"], told["still_in"]) == (1, ["profile_club.notes"])
    for table, left in {
        "members": ["(+919800000002,Ravi)"],
        "visits": ["(+919800000002,1)"],
        '"Old list"': ["(449800000001)"],
        "loans": ["(+919800000002,Ravi)", "(,erased)"],
    }.items():
        assert sorted(await pool.fetchval(f"select array_agg(t::text) from profile_club.{table} t")) == left


async def test_forget_waits_for_a_call_in_progress(rig):
    await rig.dispatch()
    await rig.scheduler._queue.claim()
    with pytest.raises(Conflict):
        await forget(rig.store, PHONE)


async def test_retention_erases_audio_and_then_calls(rig):
    await recorded(rig)
    waiting = await rig.dispatch()
    start, left = rig.now, []
    for days in (6, 8, 31):
        await rig.at(start + timedelta(days=days))
        await sweep(rig.store, RetentionSettings(recordings_days=7, calls_days=30))
        await rig.plane.outbox.deliver_due()
        left.append(
            (len(files(rig.store.data_dir)), await rig.store.pool.fetchval("select count(*) from turns"))
        )
    assert left == [(1, 1), (0, 1), (0, 0)]
    assert (await rig.state(waiting))[0] == "queued"


@pytest.mark.slow
async def test_a_failed_upload_keeps_the_file_until_s3_is_back(make_rig, tmp_path):
    settings = s3_settings()
    rig = make_rig(recordings=RecordingSettings(**settings))
    attempt = await recorded(rig)
    await rig.plane.outbox.deliver_due()
    async with rig.client() as client:
        assert [each["kind"] for each in (await client.get("/deliveries")).json()["deliveries"]] == [
            "upload_recording"
        ]
        assert len(files(rig.store.data_dir)) == 1
        async with seaweed(tmp_path / "s3", settings) as bucket:
            await rig.after(minutes=1)
            await rig.plane.outbox.deliver_due()
            assert files(rig.store.data_dir) == []
            assert (await client.get(f"/attempts/{attempt['id']}/recording")).content == AUDIO
            assert len(await bucket.list().collect_async()) == 1
            await client.post("/forget", json={"phone": PHONE})
            await rig.plane.outbox.deliver_due()
            assert await bucket.list().collect_async() == []
