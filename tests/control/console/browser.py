"""Debian's Chromium, which can reach nothing but loopback."""

import re
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

from tests.support import program

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter",
    "--allow-loopback-in-peer-connection",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
]
PATIENCE_MS = 90_000
SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 740}}
# Chromium logs these itself, though the page handles them.
HANDLED = re.compile(r"Failed to load resource: .*(status of (401|409|422)|ERR_INTERNET_DISCONNECTED)")


@asynccontextmanager
async def chromium(microphone=None):
    expect.set_options(timeout=PATIENCE_MS)
    flags = [*FLAGS, f"--use-file-for-fake-audio-capture={microphone}"] if microphone else FLAGS
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program("chromium"), args=flags)
        yield browser
        await browser.close()


@asynccontextmanager
async def new_page(browser, url, size="desktop", **options):
    """Any script error or refusal by the content policy fails the test."""
    page = await browser.new_page(base_url=url, locale="en-IN", viewport=SIZES[size], **options)
    page.set_default_timeout(PATIENCE_MS)
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    try:
        yield page
    finally:
        await page.close()
    assert [fault for fault in faults if not HANDLED.match(fault)] == []


async def sign_in(page, secret):
    await page.goto("/")
    await page.get_by_label("Owner’s token").fill(secret)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", name="Overview")).to_be_visible()


@asynccontextmanager
async def signed_in(engine, microphone=None):
    """A page of the console, in a browser of its own."""
    async with chromium(microphone) as browser, new_page(browser, engine.url) as page:
        await sign_in(page, engine.token)
        yield page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def confirm(page, name):
    await button(page.get_by_role("dialog"), name).click()


async def start_trial(page, kind, profile="cod-confirm", **sample):
    await page.goto(f"/#/try?profile={profile}&lang=en-IN")
    for label, value in sample.items():
        await page.get_by_label(label.replace("_", " ")).fill(value)
    await button(page, f"Start a {kind}").click()


async def type_reply(page, text):
    await page.get_by_label("Type a reply").fill(text)
    await page.keyboard.press("Enter")
