import asyncio

import pytest

from haanji.telephony.events import EndReason
from tests.support import program
from tests.telephony.sip.live import free_ports, phone, running

pytestmark = pytest.mark.slow


def sipp(folder, port, *options):
    addresses = ["-i", "127.0.0.1", "-p", port, "-mi", "127.0.0.1", "-mp", port + 2, "-ci", "127.0.0.1"]
    command = [program("sipp"), *addresses, "-m", 1, "-nostdin", "-trace_err", *options]
    return running(*command, folder=folder, port=port + 2)


@pytest.mark.parametrize("transport", ["udp", "tcp"])
async def test_we_call_sipp_and_hear_our_echo(transport, tmp_path):
    port = free_ports(6)
    async with (
        sipp(tmp_path, port, "-sn", "uas", "-rtp_echo", "-t", f"{transport[0]}1") as process,
        phone(uri=f"127.0.0.1:{port};transport={transport}") as us,
    ):
        leg = await us.dial()
        await leg.hears(700)
        await leg.line.hangup()
        assert await asyncio.wait_for(process.wait(), 30) == 0


@pytest.mark.parametrize("transport", ["udp", "tcp"])
async def test_sipp_calls_us_and_we_hear_our_echo(transport, tmp_path):
    async with phone() as us:
        options = [
            "-sn",
            "uac",
            "-rtp_echo",
            "-d",
            3000,
            "-t",
            f"{transport[0]}1",
            f"127.0.0.1:{us.endpoint.port}",
        ]
        async with sipp(tmp_path, free_ports(6), *options) as process:
            leg = await us.rung()
            await leg.hears(700)
            assert await asyncio.wait_for(process.wait(), 30) == 0
            assert leg.line.ended.result().reason is EndReason.CALLER_HANGUP
