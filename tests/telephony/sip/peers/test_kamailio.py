import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from haanji.telephony.events import EndReason
from haanji.telephony.sip.check import check_trunk
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from tests.support import program, until
from tests.telephony.sip.carrier import DIAL
from tests.telephony.sip.live import certificate, free_ports, phone, running

pytestmark = pytest.mark.slow


@asynccontextmanager
async def kamailio(folder, transport, algorithm="MD5"):
    """Gives the trunk settings that reach it."""
    port, pem = free_ports(2), certificate(folder)
    config = Path(__file__).with_name("kamailio.cfg").read_text()
    for name, value in {"PORT": port, "SECURE": port + 1, "ALGORITHM": algorithm, "PEM": pem}.items():
        config = config.replace(name, str(value))
    (folder / "kamailio.cfg").write_text(config)
    command = program("kamailio"), "-DD", "-E", "-f", folder / "kamailio.cfg", "-Y", folder, "-w", folder
    async with running(*command, folder=folder, port=port):
        uri = f"sip:127.0.0.1:{port + (transport == 'tls')};transport={transport}"
        yield {"uri": uri, "ca_file": pem, "password": "secret", "register": True}


@pytest.mark.parametrize(("transport", "algorithm"), [("udp", "MD5"), ("tcp", "SHA-256"), ("tls", "MD5")])
async def test_registered_endpoints_call_each_other_through_it(transport, algorithm, tmp_path):
    async with (
        kamailio(tmp_path, transport, algorithm) as trunk,
        phone(700, username="100", **trunk) as one,
        phone(400, username="200", auth_name="login", **trunk) as other,
    ):
        await until(lambda: all(end.endpoint.agent.registrations[0].bound_through for end in (one, other)))
        for caller, callee, number, leaver in ((one, other, "200", 0), (other, one, "100", 1)):
            legs = await caller.dial(replace(DIAL, phone=number)), await callee.rung()
            await asyncio.gather(legs[0].hears(callee.hz), legs[1].hears(caller.hz))
            await legs[leaver].line.hangup()
            assert (await legs[1 - leaver].line.wait_ended()).reason is EndReason.CALLER_HANGUP
            trace = legs[0].line.report()["trace"]
            assert "SIP/2.0 407" in str(trace) and "Record-Route" in str(trace)
            (bye,) = {entry["text"] for entry in trace if entry["text"].startswith("BYE")}
            assert "\nRoute: " in bye if leaver == 0 else bye.count("\nVia: ") == 2
        assert (await (await one.dial()).line.wait_ended()).reason is EndReason.BAD_NUMBER


async def test_a_wrong_password_is_named_by_the_check_and_by_a_call(tmp_path):
    async with kamailio(tmp_path, "udp") as trunk:
        good = await check_trunk(SipSettings(), "t", TrunkSettings(username="100", **trunk))
        trunk |= {"username": "100", "password": "wrong"}
        bad = await check_trunk(SipSettings(), "t", TrunkSettings(**trunk))
        async with phone(**trunk) as us:
            ended = await (await us.dial()).line.wait_ended()
    assert [finding.ok for finding in good + bad] == [True, True, True, False]
    assert "username or password" in bad[-1].text and "username or password" in ended.detail
