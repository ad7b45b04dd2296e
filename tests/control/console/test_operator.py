"""An operator's day in a real browser, at a desk and on a phone. The rig plays the customers."""

import os
import re
from contextlib import AsyncExitStack
from datetime import timedelta
from pathlib import Path

import pytest
import pytest_asyncio
import xlsxwriter
from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import expect

from haanji.control.access.keys import add_key
from haanji.control.calls.blocklist import block
from haanji.control.dialer.claim import RouteLimits
from haanji.control.settings import RecordingSettings, ResultWebhookSettings, TenantSettings
from haanji.control.store import open_store
from tests.control.console.browser import SIZES, button, chromium, confirm, new_page, sign_in, type_reply
from tests.control.console.conftest import serve_console
from tests.control.console.conversations import WRONG_ADDRESS, converse
from tests.control.gateway.support import STEEL, agreed, live, load_sample, requisitions
from tests.control.rig import PHONE, PROFILE, TOKEN, decides, rigs
from tests.seaweed import s3_settings, seaweed

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

HEADER = ["phone", "customer_name", "order_name", "product", "amount", "address"]
MARKUP = '<img src=x onerror="document.title=1"><b>x</b>'
LOOK_AGAIN = "dispatchEvent(new Event('changed'))"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest_asyncio.fixture(params=SIZES, loop_scope="module")
async def start(request, browser, database_url, tmp_path):
    """Gives a signed-in page and the rig behind it. Only the test dials."""
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(open_store(tmp_path / "data", database_url))
        make_rig = await stack.enter_async_context(rigs(store))

        async def start(console=(), key=None, **options):
            rig = make_rig(**options)
            site = await stack.enter_async_context(
                serve_console(store, rig=rig, dials=False, **dict(console))
            )
            page = await stack.enter_async_context(new_page(browser, site.url, request.param))
            await sign_in(page, (await add_key(store, *key))["key"] if key else TOKEN)
            return page, rig

        yield start


async def go(page, name):
    await page.get_by_label("Pages").get_by_role("link", name=name).press("Enter")
    await expect(page.get_by_role("heading", level=1)).to_contain_text(name, ignore_case=True)


async def fits(page):
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def sheet(*phones):
    return "\n".join([",".join(HEADER), *(f"{phone},Asha,#{phone},Kurta,900,Pune" for phone in phones)])


async def test_a_clients_operator_works_through_the_day(start):
    page, rig = await start(
        key=("Meena", "operator", "acme"), tenants={"acme": TenantSettings(profiles=[PROFILE])}
    )
    await converse(rig, *WRONG_ADDRESS, tenant="acme")
    await converse(
        rig, "Yes", f"I want to talk to a real person {MARKUP}", tenant="acme", phone="+919800000002"
    )
    await converse(rig, "Yes", "I want to talk to a real person", tenant="bolt", phone="+919800000003")
    await go(page, "Follow-ups")
    menu, cards = page.get_by_label("Pages"), page.locator("article")
    await expect(menu.get_by_role("link", name="Follow-ups")).to_contain_text("2")
    await expect(menu.get_by_role("link", name="Evals")).to_be_hidden()
    await expect(cards).to_have_count(2)
    await expect(cards.first).to_contain_text(MARKUP)
    async with page.expect_response(re.compile("/recording")) as audio:
        await button(cards.first, "Listen").first.click()
    assert (await audio.value).ok
    await fits(page)
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Export").click()
    assert "41 Nehru Road" in Path(await (await download.value).path()).read_text()

    await cards.first.get_by_label("Note").fill("Rang her back")
    await button(cards.first, "Done").click()
    await expect(cards).to_have_count(1)
    await button(page, "Apply the corrected address and confirm").click()
    await confirm(page, "Apply")
    await expect(page.get_by_text("Nothing needs a person")).to_be_visible()
    await page.get_by_role("link", name="Done").click()
    await expect(cards.first).to_contain_text(re.compile("Done by Meena.*Rang her back"))
    await page.get_by_label("Kind").select_option("correction")
    await expect(cards).to_have_count(1)

    analysis = {"summary": "A new address was given.", "goal_met": False, "fields": {"mood": "calm"}}
    await rig.store.pool.execute("update calls set analysis = $1", analysis)
    asked = {"prompt": [{"role": "system", "content": "Be brief."}], "reply": {"content": MARKUP}}
    await rig.store.pool.execute("insert into events select id, -1, 'llm', null, $1 from attempts", asked)
    await cards.get_by_role("link").click()
    await expect(page.get_by_role("heading", level=1)).to_contain_text("Confirmed")
    await expect(page.locator(".turn.caller").nth(1)).to_contain_text(re.compile("Step .*Read as “change”"))
    await page.get_by_text("The model’s prompt and raw reply").click()
    await expect(page.locator(".model")).to_contain_text("system: Be brief.")
    for text in ("A new address was given.", "Goal not met", "calm", "Remarks", "41 Nehru Road"):
        await expect(page.locator("aside")).to_contain_text(text)
    await fits(page)

    await page.context.set_offline(True)
    await button(page, "Sign out").click()
    await expect(page.get_by_text("You are still signed in")).to_be_visible()
    await page.context.set_offline(False)
    await button(page, "Sign out").click()
    await expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


async def test_a_viewer_sees_figures_and_follow_ups_and_has_no_buttons(start):
    page, rig = await start(key=("Ravi", "viewer"))
    await converse(rig, "Yes", "Cancel it, I ordered it by mistake", "Yes")
    await rig.store.pool.execute("update tally_log set version = 'older'")
    await converse(rig, *WRONG_ADDRESS)
    await rig.dispatch()
    await page.reload()
    await expect(page.locator("section", has_text="Why customers cancelled")).to_contain_text("Mistake1")
    await expect(page.locator("section", has_text="Versions of").locator("tbody tr")).to_have_count(2)
    await fits(page)
    for name in ("Queue", "Follow-ups"):
        await go(page, name)
        await expect(page.locator("main")).to_contain_text("Asha")
        assert await page.locator("main button:not([aria-label=Listen])").count() == 0


async def test_the_queue_lists_every_call_with_its_true_reason_and_calling_off_cuts_nobody_off(start):
    page, rig = await start(routes={"main": RouteLimits(1, 1000)})
    rig.script = [decides("callback", callback_at=rig.now + timedelta(hours=2))]
    await rig.dispatch()
    await rig.run()
    await rig.dispatch("+919800000002", not_before=rig.now + timedelta(days=300))
    first = await rig.dispatch("+919800000003")
    await rig.dispatch("+919800000004")
    async with rig.client() as client:
        await client.post(
            f"/campaigns?profile={PROFILE}&paused=true", content=sheet(*range(9800000100, 9800000160))
        )
    await go(page, "Queue")
    rows = page.locator("tbody tr")
    await expect(rows).to_have_count(50)
    await button(rows.first, "Call off").click()
    assert (await rig.scheduler._queue.claim()).call_id == first
    await confirm(page, "Call off")
    await expect(page.get_by_text("has been dialled meanwhile")).to_be_visible()
    assert not await rig.store.pool.fetchval("select bool_or(hangup_requested) from attempts")
    await expect(rows.first.get_by_text("Every line is in use")).to_be_visible()
    await page.get_by_role("link", name="Later").click()
    await expect(rows).to_have_count(13)
    for at, reason in ((0, "campaign is paused"), (11, "asked to be rung back"), (12, "set for later")):
        await expect(rows.nth(at).get_by_text(reason)).to_be_visible()
    await fits(page)
    await rows.first.get_by_role("link").click()
    await expect(page.get_by_text("Its campaign is paused.", exact=True)).to_be_visible()

    await rig.store.pool.execute(
        "insert into campaigns (id, profile, name, fields)"
        " select lpad(n::text, 32, '0')::uuid, 'p', 'Old', '{}' from generate_series(1, 52) n"
    )
    await go(page, "Campaigns")
    await page.get_by_role("link", name="Older").click()
    await expect(rows).to_have_count(3)


async def test_an_upload_can_be_corrected_and_says_what_will_not_be_rung(start, tmp_path):
    page, rig = await start()
    await block(rig.store, "+919800000022")
    await page.goto("/#/campaigns/new")
    chooser, main = page.get_by_label("CSV or Excel file"), page.locator("main")
    with xlsxwriter.Workbook(tmp_path / "two.xlsx") as book:
        for name in ("Monday", "Tuesday"):
            tab = book.add_worksheet(name)
            tab.write_row(0, 0, HEADER)
            tab.write_row(1, 0, ["9800000030", f"Of {name}", "#1", "Kurta", 900, "Pune"])
    await chooser.set_input_files(tmp_path / "two.xlsx")
    await expect(main).to_contain_text("Choose a sheet above")
    await expect(main).not_to_contain_text("--")
    await page.get_by_role("combobox", name="Sheet").select_option("Tuesday")
    await expect(main).to_contain_text("Of Tuesday")

    file = tmp_path / "orders.csv"
    file.write_text(sheet(9800000021, 9800000021, 9800000022, 12))
    await chooser.set_input_files(file)
    await expect(page.locator(".figures")).to_contain_text(re.compile(r"Will be rung1o.*Refused1"))
    await expect(page.locator(".facts")).to_have_text("RepeatsRow 3On the do-not-call listRow 4")
    await fits(page)
    file.write_text(sheet(9800000021))
    os.utime(file, (0, file.stat().st_mtime + 60))
    await button(page, "Import paused").click()
    await expect(main).to_contain_text("The file has changed")
    await chooser.set_input_files(file)
    await expect(button(page, "Import 1 call")).to_be_visible()
    await page.get_by_label("Name", exact=True).press_sequentially("May")
    await button(page, "Import 1 call").click()
    await confirm(page, "Import 1 call")
    await expect(page.get_by_role("heading", level=1)).to_contain_text("May")

    rig.script = [decides("callback", callback_at=rig.now + timedelta(hours=1))]
    assert await rig.run() + await rig.after(hours=2) == 2
    await page.evaluate(LOOK_AGAIN)
    await expect(page.locator(".figures")).to_contain_text("Finished1 of 1")


async def test_approvals_say_who_and_how_much_and_a_note_survives_a_new_request(start):
    page, rig = await start(key=("Meena", "operator"))
    await load_sample(rig.store)
    before, gateway = await requisitions(rig.store), await live(rig.store, "site-procurement")
    await agreed(gateway, "request_material", STEEL)
    await go(page, "Approvals")
    cards = page.locator("article")
    await expect(cards).to_contain_text(gateway.audit[-1].caller_name)
    await expect(cards).to_contain_text("over the caller's")
    await page.get_by_label("Note").press_sequentially("Fine ")
    await agreed(await live(rig.store, "site-procurement"), "request_material", STEEL | {"quantity": 6})
    await page.evaluate(LOOK_AGAIN)
    await expect(cards).to_have_count(2)
    await page.keyboard.type("by me")
    await button(cards.last, "Approve").click()
    await expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"Cost[\d,]{5}"))
    await fits(page)
    await confirm(page, "Approve")
    await expect(cards).to_have_count(1)
    await button(page, "Reject").click()
    await confirm(page, "Reject")
    await expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    await page.get_by_role("link", name="Approved").click()
    await expect(cards).to_contain_text(re.compile("Approved by Meena.*Fine by me"))
    assert await requisitions(rig.store) == before + 1

    await agreed(gateway, "report_issue", {"site": "Riverside", "description": "A worker is injured"})
    await go(page, "Calls")
    await expect(page.locator("tbody")).to_contain_text("Escalation")
    await page.get_by_role("link", name="1 escalation open").click()
    await expect(cards).to_contain_text("A worker is injured")


async def test_a_search_is_kept_and_a_failed_delivery_says_whose_it_is(start):
    async with TestServer(web.Application()) as server:  # It answers 404.
        url = str(server.make_url("/"))
        page, rig = await start(result_webhook=ResultWebhookSettings(url=url, secret="s"))
        await converse(rig, "Yes", "Yes", phone="+919812345678")
        rig.script = [decides()]
        await rig.dispatch(PHONE)
        await rig.run()
        await rig.plane.outbox.deliver_due()
    await go(page, "Deliveries")
    rows = page.locator("tbody tr")
    await expect(rows.last).to_contain_text(
        re.compile("45678Asha · #1.*Result webhook: call finished, confirmed")
    )
    await fits(page)
    await go(page, "Calls")
    await page.get_by_label("Outcome").select_option("No outcome")
    await expect(rows).to_have_text([re.compile("00001")])
    await page.get_by_label("Outcome").select_option("")
    await page.get_by_label("Search").fill("ash 123456")
    await expect(rows).to_have_text([re.compile("45678")])
    await fits(page)
    for back in (page.go_back, page.locator(".crumb").click):
        await rows.get_by_role("link").click()
        await expect(page.get_by_role("heading", name="Transcript")).to_be_visible()
        await back()
        await expect(page.get_by_label("Search")).to_have_value("ash 123456")


async def test_a_text_chat_reads_as_text_and_keeps_its_sample(start):
    page, _ = await start()
    await page.goto("/#/try?profile=cod-confirm&lang=hi-IN")
    await page.get_by_label("Amount").fill("1480")
    await page.get_by_role("combobox", name="Language").select_option("en-IN")
    await expect(page.get_by_text("Speak as you would")).to_be_visible()
    await button(page, "Start a text chat").click()
    await expect(page.locator(".turn.agent")).to_contain_text("minute")
    await type_reply(page, "y")
    await expect(page.locator(".turn.agent").last).to_contain_text(re.compile("1,?480.*confirm"))
    await type_reply(page, "Cancel it, I ordered it by mistake")
    await expect(page.locator(".tool .badge").first).to_have_text("Waiting for a yes")


async def test_the_public_page_promises_nothing_and_warns_of_its_limit(start):
    page, _ = await start({"public": {"profile": PROFILE, "max_call_s": 60}})
    await page.clock.install()
    await page.goto("/public/")
    await button(page, "Start a text chat").click()
    await expect(page.locator(".turn.agent")).to_be_visible()
    await expect(page.get_by_text("about to reach its time limit")).to_be_hidden()
    await page.clock.fast_forward(35_000)
    await expect(page.get_by_text("about to reach its time limit")).to_be_visible()
    await fits(page)
    await type_reply(page, "I want to talk to a real person")
    await expect(page.locator(".farewell")).to_contain_text("nobody will ring you")
    assert await page.locator(".badge, .gap, .tool").count() == 0


@pytest.mark.parametrize("start", ["desktop"], indirect=True)
async def test_retry_sends_a_recording_to_an_object_store_that_was_away(start, tmp_path):
    settings = s3_settings()
    page, rig = await start(recordings=RecordingSettings(**settings))
    await converse(rig, "Yes", "Yes")
    await rig.plane.outbox.deliver_due()
    await go(page, "Deliveries")
    await expect(page.locator("tbody")).to_contain_text("Recording upload")
    async with seaweed(tmp_path / "s3", settings) as bucket:
        await rig.plane.outbox.deliver_due()  # The clock stands still, so only the button makes it due.
        assert await bucket.list().collect_async() == []
        await button(page, "Retry").click()
        await expect(page.get_by_text("Trying again")).to_be_visible()
        await rig.plane.outbox.deliver_due()
        assert len(await bucket.list().collect_async()) == 1
        assert list(rig.store.data_dir.rglob("*.flac")) == []
        await expect(page.get_by_text("No delivery has failed")).to_be_visible()
        await go(page, "Calls")
        await page.locator("tbody a").click()
        await expect(button(page, "Play")).to_be_enabled()
