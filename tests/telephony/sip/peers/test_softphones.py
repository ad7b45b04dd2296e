import json
import sys
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from haanji.telephony.events import EndReason, Hold
from tests.support import missing_peer, until
from tests.telephony.sip.audio import frames_of
from tests.telephony.sip.live import certificate, free_ports, phone, running

pytestmark = pytest.mark.slow


@asynccontextmanager
async def softphone(name, folder, **options):
    find_spec(name) or missing_peer(name)
    script = Path(__file__).with_name("softphone.py")
    async with running(sys.executable, script, name, json.dumps(options), folder=folder) as process:
        await until((folder / "ready").exists)
        yield lambda command: process.stdin.write(f"{command}\n".encode())


async def it_hears_us(folder):
    def frames():
        path = folder / "heard.raw"
        return frames_of(700, np.fromfile(path, np.int16)) if path.exists() else 0

    wanted = frames() + 25
    await until(lambda: frames() >= wanted)


@pytest.mark.parametrize("transport", ["udp", "tcp", "tls"])
@pytest.mark.parametrize("it_calls", [False, True])
async def test_baresip(transport, it_calls, tmp_path):
    port, pem, tls = free_ports(2), certificate(tmp_path), transport == "tls"
    uri = f"sip:127.0.0.1:{port + tls};transport={transport}"
    async with phone(sip={"tls_certificate": pem}, uri=uri, ca_file=pem) as us:
        us.may_answer = (tmp_path / "dialled").exists  # baresip-python misses an answer that comes sooner.
        ours = us.endpoint.tls_port if tls else us.endpoint.port
        options = {
            "port": port,
            "their_port": ours,
            "transport": transport,
            "pem": str(pem),
            "calls": it_calls,
        }
        async with softphone("baresip", tmp_path, **options) as tell:
            leg = await (us.rung() if it_calls else us.dial())
            await leg.hears(400)
            await it_hears_us(tmp_path)
            assert leg.line.report()["quality"]["srtp"] == tls

            tell("send_dtmf 1#")
            leg.line.send_digits("9*")
            digits = tmp_path / "digits"
            await until(lambda: leg.digits == "1#" and digits.exists() and digits.read_text() == "9*")

            tell("hold")
            await until(lambda: Hold(True) in leg.events)
            await until(lambda: "ACK" in leg.line.report()["trace"][-1]["text"][:3])
            tell("resume")
            await until(lambda: Hold(False) in leg.events)
            await leg.hears(400)
            await it_hears_us(tmp_path)

            if it_calls:
                await until((tmp_path / "rtcp").exists)
                await until(lambda: leg.line.report()["quality"]["remote_jitter_ms"] is not None)
                await leg.line.hangup()
                await until(lambda: leg.line.report()["trace"][-1]["text"].startswith("SIP/2.0 200"))
            else:
                tell("hangup")
                assert (await leg.line.wait_ended()).reason is EndReason.CALLER_HANGUP


@pytest.mark.parametrize("it_calls", [False, True])
async def test_pyvoip(it_calls, tmp_path):
    port = free_ports(4)
    # When pyVoIP agrees to A-law, it sends mu-law all the same.
    async with phone(uri=f"127.0.0.1:{port}", codecs="PCMU") as us:
        options = {"port": port, "their_port": us.endpoint.port, "rtp_port": port + 2, "calls": it_calls}
        async with softphone("pyVoIP", tmp_path, **options) as tell:
            leg = await (us.rung() if it_calls else us.dial())
            await leg.hears(400)
            await it_hears_us(tmp_path)
            tell("hangup")
            assert (await leg.line.wait_ended()).reason is EndReason.CALLER_HANGUP
