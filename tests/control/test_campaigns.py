import asyncio
import csv
import io
from datetime import timedelta

import pytest
import xlsxwriter

from haanji.control.campaigns.importer import ImportOptions, import_campaign
from haanji.control.campaigns.manage import list_campaigns, merge_counts
from haanji.control.recordings.erase import forget
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import CallRequest
from tests.control.rig import ORDER, PROFILE, decides, ends

HEADER = "phone,customer_name,order_name,product,amount,address\n"
CLEAN = HEADER + '+919876543210,आशा,#1,Watch,2350,"14 MG Road, Pune"\n+919876543211,Ravi,#2,Cap,499.5,Delhi\n'
MESSY = {
    "excel": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title and gaps": "Phone\n,,\n\n" + CLEAN.replace("\n+", "\n,,,,,\n\n+") + HEADER,
    "semicolons": (
        "sep=;\nAddress;Mobile No.;Customer;Order Name;Product name;Amount (₹);Email address\n"
        "14 MG Road, Pune;098765 43210;आशा;#1;Watch;₹2,350;a@example.com\n"
        "Delhi;'919876543211; Ravi ;#2;Cap;499.50\n"
    ),
    "tabs": CLEAN.replace(",", "\t").replace("Road\t", "Road,").replace("customer_name", "CustomerName"),
}


@pytest.fixture
def load(rig, tmp_path):
    async def load(content, into=rig, **options):
        (tmp_path / "list").write_bytes(content.encode() if isinstance(content, str) else content)
        return await import_campaign(into.plane, tmp_path / "list", ImportOptions(profile=PROFILE, **options))

    return load


def workbook(hidden=(), **sheets):
    """`hidden` has rows' numbers as a spreadsheet shows them. Each sheet starts at B2."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)
            for number in hidden:
                sheet.set_row(number - 1, options={"hidden": True})
    return file.getvalue()


async def test_a_blank_tenant_is_none(rig, load):
    """The overview's totals use a blank one for the sum of all, and would count its calls twice."""
    await load(CLEAN, tenant="")
    assert await rig.store.pool.fetchval("select array_agg(tenant) from calls") == [None, None]


async def test_the_same_list_saved_in_other_ways_rings_nobody_twice(rig, load):
    assert (await load(CLEAN)).accepted == 2
    rows = [
        ["March orders"],
        HEADER.strip().split(","),
        [919876543210, "आशा", "#1", "Watch", 2350, "14 MG Road, Pune"],
        [9876543211, "Ravi", "#2", "Cap", 499.5, "Delhi"],
    ]
    for name, content in (MESSY | {"xlsx": workbook(Notes=[["Read me"]], Empty=[], List=rows)}).items():
        summary = await load(content)
        assert (summary.id, summary.repeated, summary.problems) == (None, 2, []), name
    assert await rig.run() == 2
    assert (await load(CLEAN, again=True)).accepted == 2


async def test_bad_rows_are_refused_by_number_and_the_rest_go_on(load):
    bad = ["9.19E+11,A,#3,Cap,1,Pune", "919877000000,A,#4,Cap,1,Pune", "9876543212,#N/A,#5,Cap,1,Pune"]
    summary = await load(
        CLEAN + "\n".join([*bad, "9876543213,A,#6,Cap,2,350,Pune", "9876543214,A,#7,Cap,2.350,Pune"])
    )
    assert (summary.accepted, summary.refused) == (2, 5)
    causes = {4: "rounded", 5: "rounded", 6: "#N/A", 7: "more cells", 8: "thousands"}
    assert [each["row"] for each in summary.problems if causes[each["row"]] in each["problem"]] == [*causes]
    rounded = await load(workbook(List=[HEADER.strip().split(","), [9.19e11, "A", "#3", "Cap", 1, "Pune"]]))
    assert (rounded.accepted, rounded.problems[0]["row"]) == (0, 3)


async def test_hindi_that_a_plain_csv_lost_is_refused_and_not_rung_again(load):
    await load(CLEAN)
    summary = await load(CLEAN.encode("cp1252", "replace"))
    assert (summary.accepted, summary.refused) == (0, 1)
    assert "CSV UTF-8" in summary.problems[0]["problem"]
    assert (await load(HEADER + "9876543212,A,#3,Why not?? mug,1,Pune")).accepted == 1


async def test_a_file_that_cannot_be_read_whole_queues_nothing(rig, load):
    many = HEADER + "".join(f"98765{n:05},A,#1,Cap,1,Pune\n" for n in range(600))
    for content, cause in [
        (b"", "heading such as Phone"),
        (HEADER, "no rows"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (many + '9876543210,"A,#1\n', "row 602 has a stray quotation mark"),
        (CLEAN.replace("customer_name", "Name"), "--column customer_name="),
        (CLEAN.replace("phone", "Mobile,Contact"), "could be 'Mobile' and 'Contact'"),
        (b"PK\x03\x04 not a workbook", "cannot be read"),
        (workbook(A=[["Phone"]], B=[["Phone"]]), "--sheet"),
    ]:
        with pytest.raises(HaanjiError, match=cause):
            await load(content)
    assert await rig.run() == 0
    renamed = CLEAN.replace("customer_name", "Name").encode("utf-16")
    assert (await load(renamed, encoding="utf-16", column=["customer_name=name"])).accepted == 2


async def test_a_preview_or_a_dry_run_uses_nothing_up(rig, make_rig, load):
    preview = await load(CLEAN, preview=True)
    assert (preview.id, preview.accepted, preview.sample[0]["payload"]["amount"]) == (None, 2, 2350)
    dry = make_rig(dialer={"mode": "dry_run"})
    assert [(await load(CLEAN, into=dry)).dry_run for _ in range(2)] == [2, 0]
    assert await rig.run() == 0
    assert (await load(CLEAN)).accepted == 2


async def test_pause_resume_cancel_and_results(rig):
    hostile = CLEAN + '9876543212,"=HYPERLINK(""x"")",007,a;@SUM(1),1,Pune\nnone,A,#1,Cap,1,Pune\n'
    async with rig.client() as client:
        started = await client.post("/campaigns", params={"profile": PROFILE}, content=hostile.encode())
        path = f"/campaigns/{started.json()['id']}"
        await client.post(f"{path}/pause")
        assert await rig.run() == 0
        await client.post(f"{path}/resume")
        single = await rig.dispatch()
        rig.script = [ends("completed"), ends("busy")]
        assert await rig.run() == 4
        assert rig.dialled[0].call.id == single
        progress = (await client.post(f"{path}/cancel")).json()
        assert (progress["calls"], progress["outcomes"]) == ({"done": 2, "cancelled": 1}, {"confirmed": 2})
        assert (await client.post(f"{path}/resume")).status_code == 409
        assert await rig.after(hours=1) == 0
        results = (await client.get(f"{path}/results.csv")).content
        again = await client.post("/campaigns", params={"profile": PROFILE}, content=results)
    rows = list(csv.DictReader(io.StringIO(results.decode("utf-8-sig"))))
    assert [rows[2][name] for name in ("phone", "customer_name", "order_name")] == [
        *("'+919876543212", '\'=HYPERLINK("x")', "'007")
    ]
    assert (rows[0]["customer_name"], rows[3]["row"], rows[3]["status"]) == ("आशा", "5", "refused")
    assert (again.json()["accepted"], again.json()["repeated"]) == (0, 3)


async def test_progress_follows_every_change_without_reading_the_calls(rig, load):
    campaign = (await load(CLEAN + "9876543212,A,#3,Cap,1,Pune\n")).id

    async def progress():
        async with rig.store.transaction() as connection:
            await connection.execute("lock table calls")
            (found,) = await asyncio.wait_for(list_campaigns(rig.store), 30)
        return found["state"], found["calls"], found["outcomes"]

    assert await progress() == ("running", {"queued": 3}, {})
    rig.script = [
        decides("cancelled", "callback", callback_at=rig.now + timedelta(hours=2)),
        ends("completed"),
    ]
    await rig.run()
    for _ in range(2):
        assert await progress() == ("running", {"done": 3, "queued": 1}, {"callback": 1, "confirmed": 1})
        await merge_counts(rig.store)
    assert await rig.store.pool.fetchval("select count(*) from campaign_counts") == 4
    await forget(rig.store, rig.dialled[0].call.phone)
    assert await progress() == ("finished", {"done": 2}, {"confirmed": 1})
    await rig.store.pool.execute("delete from calls where campaign_id = $1", campaign)
    await merge_counts(rig.store)
    assert await rig.store.pool.fetchval("select count(*) from campaign_counts") == 0


@pytest.mark.parametrize("written", ["#1042", "1042"])
async def test_an_order_in_both_a_trigger_and_a_file_is_rung_once(rig, load, written):
    def trigger(phone):
        request = CallRequest(phone, ORDER | {"order_name": "#1042"}, reference=f"order/{phone}")
        return rig.plane.hooks.host(PROFILE).dispatch(request)

    await trigger("+919876543210")
    rows = [f"+91987654321{n},Asha,{written},Watch,2350,Pune" for n in (0, 1)]
    summary = await load("\n".join(["phone,customer_name,order_name,product,amount,address", *rows]))
    assert (summary.accepted, summary.repeated_rows) == (1, [2])
    assert not (await trigger("+919876543211")).new
    assert await rig.after(hours=1) == 2
