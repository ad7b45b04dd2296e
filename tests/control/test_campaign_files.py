"""Files as people really save them, and what a campaign keeps and gives back, through the HTTP API."""

import csv
import io
import zipfile
from datetime import timedelta

import pytest
import xlsxwriter
import xlwt
from python_calamine import CalamineWorkbook

from haanji.control.calls.blocklist import block
from haanji.control.calls.records import list_calls
from haanji.control.recordings.erase import forget
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.record import Turn
from tests.control.rig import PROFILE, decides, ends
from tests.control.test_campaigns import CLEAN, HEADER, workbook
from tests.support import ROOT

ROWS = list(csv.reader(io.StringIO(CLEAN)))
INVITE = """
persona: Sam
languages: [en-IN]
payload:
  name: {}
  venue: {default: the town hall}
  fee: {type: number, required: false, description: In USD}
flow:
  steps:
    invite: {say: "{{ name }}, come to {{ venue }}.", end: true}
"""


@pytest.fixture
async def http(rig):
    async with rig.client() as client:
        yield client


async def load(http, content, profile=PROFILE, **options):
    return (await http.post("/campaigns", params={"profile": profile, **options}, content=content)).json()


async def results(http, summary):
    content = (await http.get(f"/campaigns/{summary['id']}/results.csv")).content
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


async def test_hidden_rows_are_skipped_and_named(http):
    summary = await load(http, workbook(hidden=[3], List=ROWS))
    assert [row["payload"]["customer_name"] for row in summary["sample"]] == ["Ravi"]
    assert summary["skipped_rows"] == [{"row": 3, "reason": "it is hidden in the workbook"}]


@pytest.mark.parametrize("hidden", [False, True])
async def test_an_xls_file_is_refused_only_if_it_hides_a_row(http, hidden):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("List")
    for number, row in enumerate(ROWS):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    sheet.row(2).hidden = hidden
    book.save(file)
    reply = await load(http, file.getvalue())
    assert "has hidden rows" in str(reply) if hidden else reply["accepted"] == 2


@pytest.mark.parametrize(
    ("more", "row", "cause"),
    [
        ("", "9876543212,A,#3,Cap,2,350,", "split at its comma"),
        ("", "9876543212,A,#3,Cap,2,350", "split at its comma"),
        (",notes", "9876543212,A,#3,Cap,2,350,Pune,", "more cells"),
        (",notes", "9876543212,A,#3,Cap,Rs 1,25,000,Pune", "more cells"),
        (",notes", "9876543212,A,#3,Cap,2,350,Pune", "split at its comma"),
        (",notes", "9876543212,A,#3,Cap,499,14 MG Road, Pune,", "more cells"),
        ("", "9876543212,A,4.0213E+15,Cap,499,Pune", "rounded"),
    ],
)
async def test_cells_that_moved_or_were_rounded_are_refused(http, more, row, cause):
    summary = await load(http, CLEAN.replace("address", f"address{more}") + row)
    assert (summary["accepted"], cause in summary["problems"][0]["problem"]) == (2, True), summary


async def test_a_separator_after_every_row_and_an_address_of_several_lines_are_harmless(http):
    lines = '9876543212,A,#3,Cap,499,"Flat 2, Tower B, Lane 4,\nMG Road, Camp, Pune, 9876543299",x,\n'
    summary = await load(http, HEADER.replace("\n", ",notes\n") + lines + "9876543213,B,#4,Cap,499,Pune,,\n")
    assert (summary["accepted"], summary["problems"]) == (2, [])


@pytest.mark.parametrize("last", ['C",#3,Cap,1,Pune', 'C,#3,TV 32",1,Pune', 'C,#3,Cap,1,Pune"'])
async def test_two_stray_quotes_do_not_merge_customers(http, last):
    rows = f'9876543210,"A,#1,Cap,1,Pune\n9876543211,B,#2,Cap,1,Pune\n9876543212,{last}\n'
    assert "row 2 has a stray quotation mark" in (await load(http, HEADER + rows))["detail"]


@pytest.mark.parametrize("names", [("0042", "42"), ("42", "0042"), ("42.0", "42"), ("'007", "7")])
async def test_an_order_number_that_a_spreadsheet_rewrote_is_not_rung_twice(http, names):
    summaries = [await load(http, f"{HEADER}9876543210,A,{name},Cap,1,Pune") for name in names]
    assert [each["accepted"] for each in summaries] == [1, 0]


async def test_amounts_and_their_units(http):
    for heading in ("Amount (USD)", "Amount (paise)", "amount [$]", "Amount (MYR)", "Amount (₹ lakhs)"):
        assert "convert its values" in (await load(http, CLEAN.replace("amount", heading)))["detail"]
    for amount in ("2350 Rs", "2350 INR", '"Rs. 2,350/-"', "2350₹", "2350 rupees"):
        content = f"{HEADER.replace('amount', 'Amount (INR)')}9876543210,A,#1,Cap,{amount},Pune"
        assert (await load(http, content, preview=True))["sample"][0]["payload"]["amount"] == 2350


async def test_phone_contacts_defaults_and_joined_columns(make_rig, tmp_path):
    (tmp_path / "invite").mkdir()
    (tmp_path / "invite/profile.yaml").write_text(INVITE)
    google = (
        "First Name,Last Name,Phone 1 - Label,Phone 1 - Value,Phone 2 - Label,Phone 2 - Value\n"
        "Ira,Jha,Mobile,+91 98000 00001 ::: 98000 00009,Home,\nOm,,Mobile,,Mobile,098000 00002\n"
    )
    outlook = "First Name,Last Name,Home Phone,Mobile Phone\nIra,Jha,9800000009,9800000001\nOm,,9800000002,\n"
    own = "Given,Family,Phone,Fee (USD)\nIra,Jha,9800000001,\nOm,,9800000002,\n"
    async with make_rig(profiles=Catalog([tmp_path])).client() as http:
        for content, options in ((google, {}), (outlook, {}), (own, {"column": "name=Given+Family"})):
            summary = await load(http, content, "invite", preview=True, **options)
            assert [(row["phone"], row["payload"]) for row in summary["sample"]] == [
                ("+919800000001", {"name": "Ira Jha", "venue": "the town hall"}),
                ("+919800000002", {"name": "Om", "venue": "the town hall"}),
            ]
        headless = "Ira,Mobile,9800000001\nOm,Mobile,9800000002\n"
        assert "add a header row" in (await load(http, headless, "invite"))["detail"]
        given = await load(http, google, "invite", set="venue=the park")
        assert given["sample"][0]["payload"]["venue"] == "the park"


def bomb(kind):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ROWS[0])
        if kind == "far cell":
            sheet.write(1_000_000, 16_000, "x")
        for row in range(1, {"shared text": 5000, "a little shared text": 200}.get(kind, 0)):
            sheet.write_row(row, 0, ["x" * 32_000] * 6)
    if kind == "padding":
        with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("xl/worksheets/sheet2.xml", b" " * 50_000_000)
    return file.getvalue()


BOMBS = ("shared text", "a little shared text", "far cell", "padding")


@pytest.mark.parametrize("kind", BOMBS)
async def test_a_small_workbook_that_unpacks_to_a_huge_one_is_refused(http, kind):
    assert "unpacks to far more" in (await load(http, bomb(kind)))["detail"]


async def test_errors_offer_choices_and_give_no_command_line_advice(http):
    for content, option, choice in [
        (workbook(March=ROWS, April=ROWS), "sheet", "April"),
        (CLEAN.encode("utf-16"), "encoding", "utf-16"),
        (CLEAN.replace("customer_name", "Who"), "column", "Who"),
    ]:
        error = await load(http, content)
        assert (error["option"], choice in error["choices"], "--" in error["detail"]) == (option, True, False)
    assert (await load(http, workbook(March=ROWS, April=ROWS[:2]), sheet="April"))["accepted"] == 1


async def test_the_preview_names_repeats_and_numbers_that_are_never_rung(rig, http):
    await load(http, CLEAN)
    await block(rig.store, "+919876543212")
    new = "9876543213,B,#4,Cap,1,Pune\n"
    summary = await load(http, f"{CLEAN}9876543212,A,#3,Cap,1,Pune\n{new}{new}", preview=True)
    assert (summary["will_ring"], summary["do_not_call_rows"], summary["repeated_rows"]) == (
        1,
        [4],
        [2, 3, 6],
    )


async def test_rows_called_off_before_they_rang_can_be_imported_again(rig, http):
    await load(http, HEADER + "9876543212,A,#3,Cap,1,Pune")
    rig.script = [ends("busy")]
    await rig.run()
    await load(http, CLEAN)
    for call in await list_calls(rig.store):
        await http.post(f"/calls/{call['id']}/cancel")
    again = await load(http, CLEAN + "9876543212,A,#3,Cap,1,Pune")
    assert (again["accepted"], again["repeated_rows"]) == (2, [4])


async def test_forget_leaves_nothing_of_a_persons_rows(rig, http):
    rows = "98765-43210,Zoya,#3,Cap,7 Secret Lane,x\n9876543219,Om,#4,Cap,many,Pune\n"
    summary = await load(http, CLEAN + rows + "९८७६५४३२१०,Zoya,#5,Cap,0,7 Secret Lane\n")
    await forget(rig.store, "+919876543210")
    pool = rig.store.pool
    for table in ("campaigns", "campaign_rows", "calls"):
        query = f"select count(*) from {table} t where t::text ~ 'Secret|Zoya|MG Road|43210'"
        assert await pool.fetchval(query) == 0, table
    assert [row["customer_name"] for row in await results(http, summary)] == ["Ravi", "Om"]
    await pool.execute("delete from campaigns")
    assert await pool.fetchval("select count(*) from campaign_rows") == 0


async def test_results_give_back_the_files_own_columns_with_what_happened(rig, http):
    content = "Mobile,Customer,Order,Product,Amount,Address,status,Agent\n" + "".join(
        f"{phone},A,#{n},Cap,499,Pune,new,=Team {n}\n"
        for n, phone in enumerate(["9876543210", "9876543211", "9876543212", "12"])
    )
    summary = await load(http, content)

    def tool(name, reason):
        return Turn("tool", tool_name=name, tool_arguments={"reason": reason}, tool_result={"status": "done"})

    async def corrects(rig, claim):
        claim.log.event("field", name="landmark", value="gate two", words="leave it at gate two")
        return await decides("human", turns=[Turn("caller", "get me a person"), tool("help", "")])(rig, claim)

    later = rig.now + timedelta(hours=5)
    rig.script = [decides("cancelled", turns=[tool("cancel", "too costly")]), corrects]
    rig.script.append(decides("callback", callback_at=later))
    await rig.run()
    rows = await results(http, summary)
    told = {row["outcome"]: row for row in rows}
    assert [row["Agent"] for row in rows] == [f"'=Team {n}" for n in range(4)]
    assert (told["cancelled"]["reason"], told["human"]["reason"]) == ("too costly", "get me a person")
    assert (told["human"]["landmark"], told["human"]["remarks"]) == ("gate two", "leave it at gate two")
    assert list(map(told["callback"].get, ("call_status", "attempts", "callback_at"))) == [
        *("callback_waiting", "1", later.isoformat())
    ]
    assert list(map(told[""].get, ("Mobile", "Order", "status", "call_status"))) == [
        "12",
        "#3",
        "new",
        "refused",
    ]
    path = f"/campaigns/{summary['id']}"
    assert (await http.get(path)).json()["rows"] == {"total": 3, "finished": 2}
    await rig.after(hours=5)
    assert (await http.get(path)).json()["rows"] == {"total": 3, "finished": 3}
    book = (await http.get(f"{path}/results.xlsx")).content
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(book)).get_sheet_by_index(0, load_merged_cells=False)
    header, *cells = sheet.to_python()
    (again,) = [row for each in cells if (row := dict(zip(header, each, strict=True)))["attempts"] == 2]
    assert (again["outcome"], again["callback_at"]) == ("confirmed", later.replace(tzinfo=None))
    assert again["Agent"].startswith("=Team")
    assert (await load(http, book))["repeated"] == 3


async def test_a_campaign_whose_rows_were_not_kept_still_has_results(rig, http):
    summary = await load(http, CLEAN + "12,A,#3,Cap,1,Pune")
    await rig.store.pool.execute("delete from campaign_rows; update campaigns set header = '{}'")
    assert [(row["row"], row["customer_name"], row["status"]) for row in await results(http, summary)] == [
        *(("2", "आशा", "queued"), ("3", "Ravi", "queued"), ("4", "", "refused"))
    ]


async def test_campaigns_are_paged(http):
    ids = [(await load(http, CLEAN, again=True))["id"] for _ in range(3)]
    first = (await http.get("/campaigns", params={"limit": 2})).json()
    rest = (await http.get("/campaigns", params={"before": first["next"]})).json()
    assert ([each["id"] for each in first["campaigns"] + rest["campaigns"]], rest["next"]) == (
        ids[::-1],
        None,
    )


async def test_the_guides_own_layout_skips_rows(make_rig, tmp_path):
    (tmp_path / "invite").mkdir()
    (tmp_path / "invite/profile.yaml").write_text(INVITE)
    guide = (ROOT / "docs/campaigns.md").read_text()
    (tmp_path / "invite/lists.py").write_text(guide.partition("```python")[2].partition("```")[0])
    async with make_rig(profiles=Catalog([tmp_path])).client() as http:
        summary = await load(http, "Name,Phone,Attended\nOm,9800000001,yes\nIra,9800000002,no\n", "invite")
    assert (summary["accepted"], summary["skipped_rows"]) == (1, [{"row": 2, "reason": "they came already"}])
