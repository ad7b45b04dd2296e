"""`haanji doctor --call`, ringing baresip through Kamailio and through a firewall of our own."""

import asyncio
import re
from contextlib import AsyncExitStack, asynccontextmanager

import numpy as np
import pytest
import soundfile

from haanji.doctor import call as doctor_call
from haanji.doctor.diagnosis import CallEvidence, diagnose
from haanji.doctor.report import report_text
from haanji.doctor.script import CheckScript
from haanji.media.clock import MediaClock
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.record import Ending, MemoryLog
from haanji.settings import HttpSettings, make_settings
from haanji.simulator.customer import Customer
from haanji.telephony.events import EndReason
from haanji.web import listen
from tests.doubles.carrier import PUBLIC_URL
from tests.doubles.speech import SpeechDouble
from tests.doubles.streams import PlivoDouble
from tests.support import ROOT, free_port, program, until
from tests.telephony.sip.live import baresip, free_ports, heard_by, phone, running

pytestmark = pytest.mark.slow
PHONE, CALLER_ID, PASSWORD = "+919800000001", "+918040000000", "open-sesame"
SPEECH = soundfile.read(ROOT / "pipeline/speech/hello.wav", dtype="int16")[0]
CARRIER = """#!KAMAILIO
log_stderror=yes
children=1
disable_tcp=yes
auto_aliases=no
dns=no
rev_dns=no
listen=udp:127.0.0.1:{port}
loadmodule "tm.so"
loadmodule "sl.so"
loadmodule "pv.so"
loadmodule "textops.so"
loadmodule "auth.so"
request_route {{
    if (is_method("ACK")) exit;
    if (is_method("OPTIONS")) {{ sl_send_reply("200", "OK"); exit; }}
    if (!pv_auth_check("carrier", "{password}", "0", "0")) {{ auth_challenge("carrier", "0"); exit; }}
    if ($fU == "+918040000001") {{ sl_send_reply("403", "Forbidden"); exit; }}
    if ($fU != "{caller_id}") {{ sl_send_reply("403", "Invalid Caller ID"); exit; }}
    $rp = {phone_port};
    t_relay();
}}
"""


@asynccontextmanager
async def carrier(folder, phone_port):
    """Kamailio, which checks the password and the caller id. Yields its port."""
    port, config = free_ports(), folder / "carrier.cfg"
    config.write_text(
        CARRIER.format(port=port, password=PASSWORD, caller_id=CALLER_ID, phone_port=phone_port)
    )
    command = program("kamailio"), "-DD", "-E", "-f", config, "-Y", folder, "-w", folder
    async with running(*command, folder=folder, port=port):
        yield port


class Listener(asyncio.DatagramProtocol):
    """Unlike its base, it takes a `datagram_received` of its own."""


@asynccontextmanager
async def firewall(phone_port, blocked):
    """Passes SIP, and puts itself in the path of the audio, to drop it one way. Yields its SIP port."""
    loop, first = asyncio.get_running_loop(), free_ports(6)
    facing, media, engine, sockets = {"in": first + 2, "out": first + 4}, {}, [], {}

    def on_sip(data, source):
        way = "in" if source[1] == phone_port else "out"
        head, _, body = data.partition(b"\r\n\r\n")
        if found := re.search(rb"m=audio (\d+)", body):
            back = "out" if way == "in" else "in"
            media[back] = int(found[1])
            body = re.sub(rb"a=rtcp.*\n", b"", body).replace(found[0], b"m=audio %d" % facing[back])
            head = re.sub(rb"(?i)content-length: *\d+", b"Content-Length: %d" % len(body), head)
        if way == "out":
            engine.append(source)
            if head.startswith(b"INVITE"):  # So that baresip's re-INVITE passes here too.
                head += b"\r\nRecord-Route: <sip:127.0.0.1:%d;lr>" % first
        sockets[first].sendto(
            head + b"\r\n\r\n" + body, engine[0] if way == "in" else ("127.0.0.1", phone_port)
        )

    def on_audio(way, data):
        if way != blocked and way in media:
            sockets[facing["out" if way == "in" else "in"]].sendto(data, ("127.0.0.1", media[way]))

    handlers = {first: on_sip} | {port + 1: lambda *_: None for port in facing.values()}
    handlers |= {port: lambda data, _, way=way: on_audio(way, data) for way, port in facing.items()}
    async with AsyncExitStack() as stack:
        for port, handler in handlers.items():
            sockets[port], protocol = await loop.create_datagram_endpoint(Listener, ("127.0.0.1", port))
            protocol.datagram_received = handler
            stack.callback(sockets[port].close)
        yield first


def values_for(speech, port, **trunk):
    trunk = {"uri": f"127.0.0.1:{port}", "caller_id": CALLER_ID, "username": "shop-account"} | trunk
    return {
        "sip": {"port": 0},
        "trunks": {"main": {"password": PASSWORD} | trunk},
        "dialer": {"test_numbers": [PHONE]},
        "speech": speech.settings(recognition="sarvam", voice="sarvam").model_dump(exclude_unset=True),
    }


def settings_of(values, speech, folder):
    return make_settings(values, folder, {name: key.get_secret_value() for name, key in speech.keys.items()})


async def check(settings, route="main"):
    """The call's evidence, and its findings by subject."""
    call = await doctor_call.place_test_call(settings, PHONE, route)
    return call, {one.subject.removeprefix("call "): one for one in diagnose(call, settings)}


def failures(found):
    return {subject: one.text for subject, one in found.items() if one.verdict == "FAIL"}


async def person(folder, tell, hears=True):
    """Speaks after the first request and presses 5 after the second. One who hears nothing just talks."""

    def sound():
        return np.flatnonzero(np.abs(heard_by(folder)) > 500)

    async def listen_to_request():
        before = len(sound())
        await until(lambda: len(loud := sound()) > before and len(heard_by(folder)) - loud[-1] > 4000, 60)

    SPEECH.tofile(folder / "speech.raw")
    if hears:
        await listen_to_request()
        tell("say speech.raw")
        await listen_to_request()
        tell("send_dtmf 5")
    else:
        await until(lambda: (folder / "heard.raw").exists())
        for _ in range(2):
            await asyncio.sleep(3)
            tell("say speech.raw")


@asynccontextmanager
async def answering(folder, port, hears=True):
    async with baresip(folder, port, hz=0) as tell:
        talking = asyncio.create_task(person(folder, tell, hears))
        try:
            yield
        finally:
            talking.cancel()


@pytest.fixture
async def speech():
    async with SpeechDouble(script=["Purple elephant."], word_ms=100, first_audio_s=0.2) as double:
        yield double


async def test_a_good_call_passes_beside_a_running_server_and_its_report_is_masked(tmp_path, speech):
    port = free_ports(2)
    async with carrier(tmp_path, port) as trunk, answering(tmp_path / "phone", port), phone() as server:
        values = values_for(speech, trunk) | {"sip": {"port": server.endpoint.port}}
        settings = settings_of(values, speech, tmp_path)
        call, found = await check(settings)
    assert {subject: one.verdict for subject, one in found.items()} == {"call": "note"} | dict.fromkeys(
        ("signalling", "audio in", "audio out", "keys", "recognition", "voice"), "ok"
    ), found
    assert "is taken" in found["call"].text and found["keys"].text.endswith("5")
    assert int(re.search(r"([\d,]+) ms to its first", found["voice"].text)[1].replace(",", "")) >= 150
    report = report_text(settings, list(found.values()), call)
    assert "SIP/2.0 407" in report and "Purple elephant" in report
    assert not re.search(rf"0000001|0000000|{PASSWORD}|shop-account|response=", report)


@pytest.mark.parametrize(
    ("blocked", "subject", "cause"),
    [("in", "audio in", "a firewall blocks the RTP port"), ("out", "audio out", "one-way audio")],
)
async def test_audio_that_is_blocked_one_way_is_diagnosed(blocked, subject, cause, tmp_path, speech):
    port, speech.script = free_ports(2), ["Is anybody there?"]
    async with answering(tmp_path, port, hears=blocked == "in"), firewall(port, blocked) as trunk:
        _, found = await check(settings_of(values_for(speech, trunk), speech, tmp_path))
    assert list(failures(found)) == [subject], found
    assert cause in found[subject].text


async def test_a_wrong_password_and_a_refused_caller_id_are_told_apart(tmp_path, speech):
    port = free_ports(2)
    async with carrier(tmp_path, port) as trunk, answering(tmp_path / "phone", port):
        for change, cause in [
            ({"password": "stale"}, "the username, password or token is wrong"),
            ({"caller_id": "+918040000002"}, "the caller id was refused"),
            ({"caller_id": "+918040000001"}, "the caller id, which must be"),
        ]:
            _, found = await check(settings_of(values_for(speech, trunk, **change), speech, tmp_path))
            assert list(found) == ["signalling"]
            assert f"Likely cause: {cause}" in failures(found)["signalling"]


async def test_a_carriers_stream_is_tested_unless_a_server_has_its_port(tmp_path, speech):
    async with PlivoDouble() as plivo:
        http = {"port": free_port(), "public_url": PUBLIC_URL}
        values = values_for(speech, 9) | {"trunks": {}, "http": http, "plivo": plivo.settings()}
        settings = settings_of(values, speech, tmp_path)
        with listen(HttpSettings(**http)), pytest.raises(HaanjiError, match="Stop `haanji serve`"):
            await check(settings, "plivo")
        assert not plivo.creates

        plivo.engine_url, clock = f"http://127.0.0.1:{http['port']}", MediaClock()
        checking = asyncio.create_task(check(settings, "plivo"))
        call = await plivo.rung()
        clock.start()
        try:
            await Customer(call, clock, [SPEECH, "7"], patient=True).run()
        finally:
            clock.close()
        _, found = await checking
    assert {one.verdict for one in found.values()} == {"ok"}, found


def test_only_a_test_number_on_a_route_that_exists_is_rung(tmp_path):
    values = {"trunks": {"main": {"uri": "127.0.0.1:9"}}, "dialer": {"test_numbers": [PHONE], "mode": "live"}}
    settings = make_settings(values, tmp_path)
    assert doctor_call.choose_route(settings, "098000 00001", None) == (PHONE, "main")
    with pytest.raises(HaanjiError, match=r"add \+919800000002 to dialer.test_numbers"):
        doctor_call.choose_route(settings, "+919800000002", None)
    with pytest.raises(HaanjiError, match="those that can: main"):
        doctor_call.choose_route(settings, PHONE, "mian")


def evidence(ending, *messages):
    report = {"quality": {"packets_received": 0}, "trace": [{"text": text} for text in messages]}
    return CallEvidence("main", ending, 9, report, CheckScript(), MemoryLog(), "", 0, 3, [])


def test_causes_that_loopback_cannot_stage_are_read_from_the_evidence(tmp_path):
    """Nothing is sent: these addresses are only text."""
    settings = make_settings({"trunks": {"main": {"uri": "127.0.0.1:9"}}}, tmp_path)
    behind_nat = "INVITE sip:x\nc=IN IP4 192.168.1.5", "SIP/2.0 200 OK\nc=IN IP4 54.0.0.1"
    for call, cause in [
        (
            evidence(Ending(EndReason.MEDIA_TIMEOUT), *behind_nat),
            "NAT. The carrier was told to send to 192.168",
        ),
        (evidence(Ending(EndReason.FAILED, "488 Not Acceptable Here", False)), "the two ends share no codec"),
        (evidence(Ending(EndReason.FAILED, "no response from udp:127.0.0.1:9", False)), "a firewall"),
    ]:
        (failure,) = (one.text for one in diagnose(call, settings) if one.verdict == "FAIL")
        assert f"Likely cause: {cause}" in failure
