"""The console in a real browser, on a whole engine with local speech."""

import re
from urllib.parse import urlsplit

import numpy as np
import pytest
import pytest_asyncio
import soundfile
from playwright.async_api import expect

from haanji.control.calls.records import get_call, list_calls
from haanji.media.resample import resample
from haanji.media.samples import RATE
from haanji.pipeline.speech.settings import CUSTOMER_VOICE
from haanji.simulator.rig import loopback
from tests.control.console.browser import (
    button,
    chromium,
    new_page,
    sign_in,
    signed_in,
    start_trial,
    type_reply,
)
from tests.control.console.sample import add_calls
from tests.haanji.operations.servers import nginx
from tests.support import public_data

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

MARKUP = '<img src=x onerror="document.title=1"><b>x</b>'
SHORT_ORDER = {"Product": "Kurta", "Address": "Pune", "Amount": "900"}
# As where UDP is blocked: the answer holds no address to send to.
NO_UDP = """() => {
  const accept = RTCPeerConnection.prototype.setRemoteDescription;
  RTCPeerConnection.prototype.setRemoteDescription = function ({ type, sdp }) {
    return accept.call(this, { type, sdp: sdp.replace(/^a=(end-of-)?candidate.*\\r\\n/gm, "") });
  };
}"""

# Keeps what the browser really does to the microphone.
KEEP_MICROPHONE = """() => {
  const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = async (wanted) => {
    const stream = await open(wanted);
    window.microphone = stream.getAudioTracks()[0].getSettings();
    return stream;
  };
}"""

# Keeps how loud the agent has been, as the browser plays it by either way.
LISTEN = """() => {
  window.loudness = 0;
  const addTrack = RTCPeerConnection.prototype.addTrack;
  RTCPeerConnection.prototype.addTrack = function (...given) {
    const look = (stats) => stats.forEach((each) => {
      if (each.type === "inbound-rtp") loudness = Math.max(loudness, each.audioLevel ?? 0);
    });
    setInterval(() => this.connectionState === "connected" && this.getStats().then(look), 200);
    return addTrack.apply(this, given);
  };
  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function (when) {
    if (this.context.state === "running") loudness = Math.max(loudness, ...this.buffer.getChannelData(0));
    start.call(this, when);
  };
}"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def engine(tmp_path_factory):
    async with loopback(tmp_path_factory.mktemp("console"), dialer={"mode": "live"}, trunks={}) as (
        engine,
        _,
    ):
        yield engine


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def microphone(engine, tmp_path_factory):
    """Chromium plays it over and over, so the caller says yes every few seconds."""
    yes = await engine.speech.synthesize("Yes please.", voice=CUSTOMER_VOICE)
    path = tmp_path_factory.mktemp("microphone") / "yes.wav"
    soundfile.write(path, resample(np.concatenate([np.zeros(3 * RATE, np.int16), yes]), RATE, 48_000), 48_000)
    return path


async def test_a_spoken_call_reaches_its_outcome_and_its_recording_plays(engine, microphone):
    async with signed_in(engine, microphone) as page:
        await page.evaluate(LISTEN)
        await start_trial(page, "voice call", **SHORT_ORDER)
        await expect(page.get_by_text("Voice over WebRTC")).to_be_visible()
        greeting = page.locator(".turn.agent .bubble").first
        first_words = await greeting.inner_text()
        await expect(page.locator(".farewell")).to_contain_text("Confirmed")
        assert await page.evaluate("loudness") > 0.05
        assert len(first_words) < len(await greeting.inner_text()), "captions follow the speech"
        await expect(page.locator(".tool")).to_contain_text("confirm_order")
        await expect(page.locator(".gap").first).to_have_text(re.compile(r"\d+ m?s"))

        await page.get_by_role("link", name="Open this call’s page").click()
        await expect(page.locator(".wave .ahead path")).to_have_count(2)
        await expect(page.locator(".timeline").last).to_contain_text("Policy")
        await button(page, "Play").click()
        await expect(page.locator(".player .tools")).to_contain_text(re.compile(r"0:0[1-9] /"))
        await button(page, "Pause").click()
        (call,) = await list_calls(engine.store, limit=1)
        answer = [turn for turn in call["attempts"][0]["turns"] if turn["role"] == "caller"][-1]
        await page.locator(".turn.caller .time").last.click()
        await button(page, "Pause").click()
        assert (
            await page.evaluate("document.querySelector('audio').currentTime")
            >= answer["start_ms"] / 1000 - 0.01
        )
        await page.get_by_label("Position in the recording").focus()
        await page.keyboard.press("Home")
        await page.keyboard.press("ArrowRight")
        assert await page.evaluate("document.querySelector('audio').currentTime") == pytest.approx(
            2, abs=0.05
        )
        for _ in range(call["attempts"][0]["turns"][0]["start_ms"] // 2000):  # On, into the greeting.
            await page.keyboard.press("ArrowRight")
        await expect(page.locator(".turn").first).to_have_attribute("aria-current", "true")
    report = (await get_call(engine.store, call["id"]))["attempts"][0]["report"]
    assert min(report["quality"]["packets_sent"], report["quality"]["packets_received"]) > 100


async def test_without_udp_the_call_moves_to_the_socket_where_typing_works_too(engine, microphone):
    before = await engine.store.pool.fetchval("select count(*) from calls")
    async with signed_in(engine, microphone) as page:
        await page.evaluate(NO_UDP)
        await page.evaluate(LISTEN)
        await start_trial(page, "voice call", **SHORT_ORDER)
        await expect(page.get_by_text("Voice over WebSocket")).to_be_visible()
        # The microphone's loop may put its "yes" over the end of the greeting, where it is no turn.
        await expect(page.locator(".turn.caller").first).to_contain_text(re.compile("yes|please", re.I))
        await button(page, "Mute the microphone").click()
        await type_reply(page, "I want to talk to a real person")
        await expect(page.locator(".farewell")).to_contain_text("Human")
        assert await page.evaluate("loudness") > 0.05
    assert await engine.store.pool.fetchval("select count(*) from calls") == before + 1


async def test_a_persons_recorded_yes_confirms_over_https_behind_nginx(engine, tmp_path):
    samples, rate = soundfile.read(
        sorted(public_data("speech-commands").glob("**/*yes*/*.flac"))[0], dtype="int16"
    )
    soundfile.write(tmp_path / "yes.wav", np.concatenate([np.zeros(3 * rate, np.int16), samples]), rate)
    port = urlsplit(engine.url).port
    async with chromium(tmp_path / "yes.wav") as browser, nginx(tmp_path / "nginx", port, [port]) as plain:
        url = f"https://127.0.0.1:{urlsplit(plain).port + 1}"
        async with new_page(browser, url, "phone", ignore_https_errors=True) as page:
            await sign_in(page, engine.token)
            assert [cookie["secure"] for cookie in await page.context.cookies()] == [True]
            await page.evaluate(KEEP_MICROPHONE)
            await start_trial(page, "voice call", **SHORT_ORDER)
            await expect(page.locator(".farewell")).to_contain_text("Confirmed")
            # Gain control makes a first word up to 9 dB louder, so the next would seem to be someone else's.
            assert await page.evaluate("microphone.autoGainControl") is False
            assert await page.evaluate("microphone.echoCancellation") is True
            await page.get_by_role("link", name="Open this call’s page").click()
            await expect(button(page, "Play")).to_be_enabled()
            await button(page, "Sign out").click()
            await expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


async def test_markup_stays_text_and_a_text_chat_opens_no_microphone(engine):
    async with signed_in(engine) as page:
        await page.evaluate(
            "() => { navigator.mediaDevices.getUserMedia = () => console.error('microphone') }"
        )
        await start_trial(page, "text chat", Customer_name=MARKUP)
        await type_reply(page, MARKUP)
        await expect(page.locator(".turn.caller .bubble")).to_have_text(MARKUP)
        assert engine.clock.calls == 0

        watcher = await page.context.browser.new_page(
            base_url=engine.url, storage_state=await page.context.storage_state()
        )
        await watcher.goto("/#/calls?status=active")
        await expect(watcher.locator("tbody")).to_contain_text(MARKUP)
        assert await watcher.locator("main img, main b").count() == 0
        await watcher.get_by_role("link", name="Browser trial").click()
        await expect(watcher.locator(".turn.caller .bubble")).to_have_text(MARKUP)
        await type_reply(page, "हाँ जी")
        await expect(watcher.locator(".turn.caller .bubble").last).to_have_text("हाँ जी")
        await button(watcher, "Hang up").click()
        await button(watcher.get_by_role("dialog"), "Hang up").click()
        await expect(page.locator(".farewell")).to_be_visible()
        for each in (page, watcher):
            assert await each.locator("main img, main b").count() == 0


async def test_a_choice_is_a_button(engine):
    async with signed_in(engine) as page:
        await start_trial(page, "text chat", "appointment-remind")
        await expect(page.locator(".turn.agent")).to_be_visible()
        await type_reply(page, "I need to reschedule")
        await page.locator(".choices button").last.click()
        await expect(page.locator("aside")).to_contain_text("Collected")


async def test_a_campaign_is_previewed_imported_and_paused(engine, tmp_path):
    sheet = tmp_path / "orders.csv"
    rows = [
        "phone,customer_name,order_name,product,amount,address",
        "9800000021,आशा,#1,Kurta,900,Pune",
        "12,B,#2,C,1,D",
    ]
    sheet.write_text("\n".join(rows), encoding="utf-8")
    async with signed_in(engine) as page:
        await page.goto("/#/campaigns/new")
        await page.get_by_label("CSV or Excel file").set_input_files(sheet)
        await expect(page.get_by_role("cell", name="आशा")).to_be_visible()
        await expect(page.get_by_role("heading", name="Refused rows")).to_be_visible()
        assert await engine.store.pool.fetchval("select count(*) from campaigns") == 0
        await button(page, "Import 1 call").click()
        await button(page.get_by_role("dialog"), "Import 1 call").click()
        await button(page, "Pause").click()
        await expect(page.get_by_role("heading", level=1)).to_contain_text("Paused")


async def test_every_page_fits_a_phone(engine):
    await add_calls(engine.store, 120, days=5)
    async with signed_in(engine) as page:
        await page.set_viewport_size({"width": 360, "height": 740})
        for name in (
            "Try it",
            "Calls",
            "Queue",
            "Campaigns",
            "Follow-ups",
            "Approvals",
            "Deliveries",
            "Evals",
            "API",
            "Overview",
        ):
            await page.get_by_label("Pages").get_by_role("link", name=name).press("Enter")
            await expect(page.get_by_role("heading", level=1)).to_contain_text(name, ignore_case=True)
            assert await page.evaluate("document.documentElement.scrollWidth") <= 360, name
