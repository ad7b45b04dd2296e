"""What is particular to Twilio: its queue, its signatures, and its two text modes."""

import asyncio
import re
from xml.etree.ElementTree import fromstring

import pytest

from haanji.telephony.carrier import line as carrier_line
from haanji.telephony.events import Digit, EndReason, Interrupted, MachineDetected, Words
from haanji.telephony.streams import line as stream_line
from haanji.telephony.twilio import gather
from tests.doubles.carrier import PUBLIC_URL
from tests.doubles.twilio import error
from tests.support import until
from tests.telephony.carrier.rig import carrier

text_modes = pytest.mark.parametrize("mode", ["relay", "gather"])
FAST = {"speaking_rate": 2000}


async def turn(line, text, lang="en-US"):
    await line.say(text, lang)
    await line.end_turn()


async def test_the_double_signs_as_twilio_does():
    async with carrier() as rig:
        signed = rig.double.sign(f"{PUBLIC_URL}/status", {"CallSid": "CA1", "CallStatus": "completed"})
        assert signed == {"X-Twilio-Signature": "hmuLLJov/M4ph7yvIhCaH9Ymxyc="}


@pytest.mark.parametrize(
    ("code", "reason", "healthy"),
    [
        (21211, EndReason.BAD_NUMBER, True),
        (21215, EndReason.UNREACHABLE, True),
        (10004, EndReason.CONGESTION, True),
        (21210, EndReason.FAILED, False),
    ],
)
async def test_refusals_are_told_apart(code, reason, healthy):
    async with carrier() as rig:
        rig.double.faults.append(error(400, code))
        ended = await (await rig.dial()).wait_ended()
        assert (ended.reason, ended.rung, rig.account.healthy) == (reason, False, healthy)
        assert str(code) in ended.detail


@pytest.mark.parametrize("queue_ms", [120_000, 0], ids=["as announced", "unannounced"])
async def test_a_call_does_not_wait_in_twilios_queue(queue_ms):
    async with carrier(max_queue_s=0.3) as rig:
        rig.double.queue_ms = queue_ms
        ended = await (await rig.dial()).wait_ended()
        assert (ended.reason, ended.rung) == (EndReason.CONGESTION, True)
        await rig.settled()
        assert [call.status for call in rig.double.calls.values()] == ["canceled"]
        if queue_ms:
            held_back = await (await rig.dial()).wait_ended()
            assert (held_back.rung, rig.double.creates) == (False, 1)
            assert held_back.retry_after_s > 60


async def test_a_timed_out_create_is_found_again_with_no_callback():
    async with carrier(callbacks="lost", timeout_s=1) as rig:
        rig.double.faults.append("hang")
        line, call = await rig.dial(), await rig.double.rung()
        await call.finish("busy")
        assert (await line.wait_ended()).reason is EndReason.BUSY
        assert (line.provider_id, rig.double.creates) == (call.sid, 1)


async def test_a_call_that_rings_after_we_gave_it_up_is_stopped(monkeypatch):
    monkeypatch.setattr(carrier_line, "RING_GRACE_S", 0)
    async with carrier(callbacks="lost", timeout_s=1) as rig:
        rig.double.faults.append("hang")
        assert (await (await rig.dial(ring_timeout_s=0)).wait_ended()).reason is EndReason.LOST
        call = await rig.double.rung()
        await call.wait_ended()
        assert call.status == "canceled"


async def test_a_handshake_needs_both_its_signature_and_its_token():
    async with carrier() as rig:
        line, call = await rig.dial(), await rig.double.rung()
        await call.obey(re.sub(r'value="[^"]+"', 'value="guess"', call.request["Twiml"]))
        sign, rig.double.sign = rig.double.sign, lambda url: sign(url.replace("wss", "https"))
        await call.obey(call.request["Twiml"])
        assert line.socket is None and line.token
        rig.double.sign = sign
        await call.answer()
        await until(lambda: line.socket)


async def test_with_no_public_url_the_requests_own_is_used():
    async with carrier(public_url=None, caller_id=None, inbound_profile="desk") as rig:
        url, fields = (
            f"{rig.double.engine_url}/twilio/voice",
            {"CallSid": "CA1", "From": "+12025550123", "To": ""},
        )
        pages = []
        for _ in range(2):
            async with rig.double.http.post(
                url, data=fields, headers=rig.double.sign(url, fields)
            ) as response:
                pages.append(await response.text())
        assert fromstring(pages[0]).find("Connect/Stream").get("url").startswith("ws://127.0.0.1:")
        assert (pages[1], len(rig.incoming)) == (pages[0], 1)


async def test_bad_messages_are_skipped_and_a_dead_stream_ends_the_call(monkeypatch):
    monkeypatch.setattr(stream_line, "MEDIA_TIMEOUT_S", 1.5)
    async with carrier() as rig:
        line, call = await rig.answered()
        for message in (
            [],
            {"event": "media"},
            {"event": "media", "media": {"payload": "é"}},
            {"event": "new"},
        ):
            call.post(message)
        await call.press("x7")
        assert (await line.wait_ended()).reason is EndReason.MEDIA_TIMEOUT
        assert [event for event in line.events if isinstance(event, Digit)] == [Digit("7")]


async def test_twilios_machine_detection_does_not_hold_the_call_up():
    async with carrier(detect_machines=True) as rig:
        line, call = await rig.answered()
        assert call.request["AsyncAmd"] == "true"
        await call.fetch(call.request["AsyncAmdStatusCallback"], AnsweredBy="machine_start")
        assert MachineDetected() in line.events


@text_modes
@pytest.mark.parametrize(
    "text",
    ['Tom & "Jerry" </Say><Dial>+19005550100</Dial> ]]> \'s', "&< " * 1667, "क" * 5000, "&" * 20_000],
    ids=["markup", "long", "one word", "over 64 kB"],
)
async def test_text_stays_text(mode, text):
    async with carrier(mode=mode, speaking_rate=1e5) as rig:
        rig.double.characters_per_second = 1e6
        line, call = await rig.answered()
        await turn(line, text)
        assert "".join((await call.hear()).split()) == "".join(text.split())
        assert call.transferred_to is None


async def test_characters_that_xml_cannot_hold_are_left_out():
    async with carrier(mode="gather") as rig:
        line, call = await rig.answered()
        await turn(line, "नम\x00स्ते\ud800", "hi-IN")
        assert await call.hear() == "नम स्ते"
        page = fromstring(call.documents[-1])
        assert page.find("Say").attrib == {"language": "hi-IN", "voice": "Polly.Aditi"}
        assert page.find("Gather").get("language") == "hi-IN"


@text_modes
async def test_the_farewell_is_spoken_before_the_hang_up_and_the_call_is_recorded(mode, tmp_path):
    async with carrier(mode=mode, speaking_rate=20) as rig:
        rig.double.characters_per_second = 100
        line, call = await rig.answered()
        await turn(line, "Thank you, and goodbye.")
        await line.hangup()
        await call.wait_ended()
        assert (call.spoken, call.hung_up_by) == (["Thank you, and goodbye."], "engine")
        assert call.recording["channels"] == "dual"
        assert (await rig.account.fetch_recording(call.sid, tmp_path / "a.wav")).read_bytes()[:4] == b"RIFF"
        await rig.settled()


@text_modes
async def test_a_text_line_transfers_or_keeps_the_caller(mode):
    async with carrier(mode=mode, record=False, **FAST) as rig:
        line, call = await rig.answered()
        call.transfer_answers = False
        await turn(line, "One moment.")
        assert not await line.transfer("+12025550199")
        call.transfer_answers = True
        await turn(line, "I will try again.")
        assert await line.transfer("sip:desk@example.com")
        await rig.settled()
        assert (call.transferred_to, call.status, call.recording) == (
            "sip:desk@example.com",
            "in-progress",
            None,
        )


@text_modes
async def test_twilios_recording_stops_when_a_person_takes_the_call(mode):
    async with carrier(mode=mode, **FAST) as rig:
        line, call = await rig.answered()
        await turn(line, "One moment.")
        assert await line.transfer("+12025550199")
        await rig.settled()
        assert (call.status, call.recording["status"]) == ("in-progress", "stopped")


async def test_relay_reports_whole_turns_interruptions_and_keys():
    async with carrier(mode="relay") as rig:
        rig.double.characters_per_second = 0.1
        line, call = await rig.answered()
        speaking = asyncio.create_task(turn(line, "one two three " * 100))
        await until(lambda: call._speaking)
        call.interrupt(words=2)
        await call.say("stop there")
        await call.press("4")
        await speaking
        await until(lambda: Digit("4") in line.events)
        assert line.events[-3:] == [Interrupted("one two"), Words("stop there"), Digit("4")]


async def test_on_relay_a_yes_that_comes_before_the_question_is_marked_as_early():
    async with carrier(mode="relay", speaking_rate=0.01) as rig:
        line, call = await rig.answered()
        await call.say("too expensive")
        await call.say("yes")
        await until(lambda: Words("yes") in line.events)
        assert line.events[-3:] == [Words("too expensive"), Interrupted(""), Words("yes")]
        speaking = asyncio.create_task(turn(line, "Shall I cancel it?"))
        await call.hear()
        await call.say("haan")
        await speaking
        assert line.events[-2:] == [Interrupted(""), Words("haan")]


async def test_gather_hears_a_repeated_request_once_and_waits_out_a_slow_reply(monkeypatch):
    monkeypatch.setattr(gather, "ANSWER_WITHIN_S", 0.05)
    async with carrier(mode="gather") as rig:
        line, call = await rig.answered()
        call.repeats_requests = True
        await until(lambda: len(call.documents) > 2)
        for act, given, heard in (
            (call.say, "yes", Words("yes", None, 0.91)),
            (call.say, "", Words("")),
            (call.press, "11", Words("11")),
        ):
            await turn(line, "Well?")
            assert await call.hear() == "Well?"
            await act(given)
            await until(lambda heard=heard: heard in line.events)
        assert sum(isinstance(event, Words) for event in line.events) == 3


async def test_gather_notices_an_incoming_callers_hang_up_with_no_callback():
    async with carrier(mode="gather", inbound_profile="desk") as rig:
        calling = asyncio.create_task(rig.double.call_in())
        (line,) = await until(lambda: rig.incoming)
        await turn(line, "Hello?")
        await (await calling).hangup()
        assert (await line.wait_ended()).reason is EndReason.CALLER_HANGUP
